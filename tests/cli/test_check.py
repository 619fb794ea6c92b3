import json
import shutil
import struct

import numpy as np
import pytest
from PIL import Image
from scipy.io import wavfile

from tuisniff.cli import main
from tuisniff.labs.anomaly.detector import Detector


def record(path, seed, rate=8000, seconds=1.0, whistle=0.0, channels=1):
    time = np.arange(int(rate * seconds)) / rate
    hiss = np.random.default_rng(seed).normal(0, 1e-4 * rate**0.5, len(time))
    sound = 0.2 * np.sin(2 * np.pi * 440 * time) + whistle * np.sin(2 * np.pi * 2000 * time) + hiss
    wavfile.write(path, rate, np.int16(np.tile(sound[:, None], channels) * 2**15))
    return path


def photograph(path, seed, scratched=False):
    picture = np.linspace(60, 200, 48) + np.random.default_rng(seed).normal(0, 4, (32, 48))
    picture[8:10, 30:36] *= not scratched
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(np.uint8(picture)).save(path)
    return path


@pytest.fixture
def sounds(tmp_path):
    (tmp_path / "good").mkdir()
    for seed in range(8):
        record(tmp_path / "good" / f"{seed}.wav", seed)
    return tmp_path / "good"


@pytest.fixture
def pictures(tmp_path):
    for seed in range(8):
        photograph(tmp_path / "good" / f"{seed}.png", seed)
    return tmp_path / "good"


@pytest.fixture
def check(capsys):
    def run(*arguments):
        status = main(["check", *map(str, arguments)])
        out, errors = capsys.readouterr()
        return status, json.loads(out) if "--json" in arguments else out, errors

    return run


def test_recordings_get_verdicts_at_any_rate_and_channel_count(check, sounds, tmp_path):
    fine = record(tmp_path / "fine.wav", 20, 44100, channels=2)
    bad = record(tmp_path / "bad.wav", 21, 22050, whistle=0.02)
    wavfile.write(tmp_path / "silent.wav", 8000, np.zeros(8000, np.int16))
    status, reports, _ = check(sounds, fine, bad, tmp_path / "silent.wav", "--json")
    assert status == 0
    assert [report["verdict"] for report in reports] == ["good", "suspect", "suspect"]
    assert [report["score"] > report["threshold"] for report in reports] == [False, True, True]
    assert reports[1]["worst"]["hertz"] == pytest.approx(2000, abs=80)
    assert "all over" in reports[2]["trouble"]


def test_a_learned_file_or_another_length_gets_a_caution(check, sounds, tmp_path):
    suspects = sounds / "1.wav", record(tmp_path / "a.wav", 9, seconds=3), record(tmp_path / "b.wav", 9)
    learned, long, usual = (report["caution"] for report in check(sounds, *suspects, "--json")[1])
    assert "one of the good files" in learned
    assert "3.0 s" in long
    assert usual is None


def test_a_recording_streamed_without_its_length_is_read(check, sounds, tmp_path):
    whole = record(tmp_path / "whole.wav", 20).read_bytes()
    unknown = struct.pack("<I", 0x7FFFF000)
    (tmp_path / "piped.wav").write_bytes(whole[:4] + unknown + whole[8:40] + unknown + whole[44:])
    _, reports, _ = check(sounds, tmp_path / "whole.wav", tmp_path / "piped.wav", "--json")
    assert reports[0]["score"] == reports[1]["score"]


def test_the_map_is_hottest_on_the_fault(check, pictures, tmp_path):
    status, out, _ = check(pictures, photograph(tmp_path / "a.png", 9, True), "--out", tmp_path / "x" / "y")
    assert status == 0
    assert out.splitlines()[1].startswith("suspect")
    written = np.array(Image.open(tmp_path / "x" / "y" / "a.errors.png"), int)
    hot = np.argwhere(written[..., 0] - written[..., 2] > 100)
    assert hot.mean(0) * 32 / len(written) == pytest.approx((9, 33), abs=1.5)


def test_maps_overwrite_neither_inputs_nor_each_other(check, pictures, tmp_path):
    out = tmp_path / "out"
    names = "out/a.png", "out/a.errors.png", "out/a.bmp", "other/a.png", f"other/{'é' * 125}.png"
    suspects = [photograph(tmp_path / name, seed) for seed, name in enumerate(names, 20)]
    (out / "a-2.errors.png").symlink_to(pictures / "0.png")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    maps = [r["map"] for _ in range(2) for r in check(pictures, *suspects, "--out", out, "--json")[1]]
    assert len(set(maps)) == 10
    assert set(map(str, set(tmp_path.rglob("*.png")) - before.keys())) == set(maps)
    assert all(path.read_bytes() == content for path, content in before.items())


def test_a_bad_file_in_a_folder_of_suspects_does_not_stop_the_rest(check, pictures, tmp_path):
    folder = photograph(tmp_path / "new" / "b.png", 9).parent
    (folder / "a.png").write_text("no picture")
    status, (broken, fine), errors = check(pictures, folder, "--json")
    assert (status, fine["verdict"]) == (1, "good")
    assert errors == f"tuisniff: {broken['error']}\n"
    assert "a.png" in errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("good missing.png", "No such file"),
        ("nowhere a.png", "No such file"),
        ("a.png a.png", "give a folder"),
        ("copies a.png", "at least 3"),
        ("good a.wav", "good files are images"),
        ("good a.png --out good", "another folder"),
        ("good a.png --out a.png", "takes a folder"),
        ("good a.png --set rate=7", "rate must be"),
    ],
)
def test_a_mistake_gets_one_line(check, pictures, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    record("a.wav", 0)
    for name in "abc":
        shutil.copy(photograph(tmp_path / "copies" / f"{name}.png", 0), "a.png")
    status, out, errors = check(*arguments.split())
    assert (status, out, errors.count("\n")) == (1, "", 1)
    assert cause in errors


def paper(path, seed, paint=None, size=(48, 48)):
    picture = np.random.default_rng(seed).normal(0, 4, (48, 48, 1)) + np.array([150, 140, 90])
    if paint:
        picture[10:18, 30:38] += np.subtract(paint, (150, 140, 90))
    path.parent.mkdir(exist_ok=True, parents=True)
    Image.fromarray(np.uint8(picture)).resize(size).save(path)
    return path


def test_paint_as_bright_as_the_paper_is_found_with_good_files_of_any_shape(check, tmp_path):
    for seed in range(10):
        paper(tmp_path / "good" / f"batch {seed % 2}" / f"{seed}.png", seed)
    paper(tmp_path / "good" / "wide.png", 10, size=(150, 50))
    new = tmp_path / "new"
    (
        paper(new / "a.png", 20),
        paper(new / "b.png", 21, (230, 95, 110)),
        paper(new / "c.png", 22, size=(48, 99)),
    )
    status, (fine, painted, tall), _ = check(tmp_path / "good", new, "--json")
    assert (status, fine["verdict"], painted["verdict"]) == (0, "good", "suspect")
    assert (painted["layer"], painted["caught"]) == ("texture", 1)
    assert (painted["worst"]["row"], painted["worst"]["column"]) == pytest.approx((14, 34), abs=3)
    assert "taller" in tall["caution"]


def test_where_good_pictures_have_nothing_in_common_it_never_says_good(check, tmp_path):
    (tmp_path / "good").mkdir()
    chance = np.random.default_rng(0)
    for name in [*(f"good/{n}" for n in range(20)), "new"]:
        blocks = np.kron(chance.integers(0, 2, (6, 6)), np.ones((7, 7)))
        Image.fromarray(np.uint8(255 * blocks)).save(tmp_path / f"{name}.png")
    heading, line = check(tmp_path / "good", tmp_path / "new.png")[1].splitlines()
    assert line.startswith("unsure")
    assert "cannot tell" in line
    assert "differ too much" in line
    (report,) = check(tmp_path / "good", tmp_path / "new.png", "--json")[1]
    assert report["caught"] < 0.5
    assert f"catches {report['caught']:.0%}" in heading


def test_what_was_learned_is_reused_only_while_it_is_right(check, pictures, tmp_path, home, monkeypatch):
    lessons = []
    learn = Detector.learn
    monkeypatch.setattr(Detector, "learn", lambda *given, **more: lessons.append(1) or learn(*given, **more))
    suspects = photograph(tmp_path / "a.png", 9, True), pictures / "0.png", "--json"
    first = check(pictures, *suspects)
    assert (check(pictures, *suspects), len(lessons)) == (first, 1)

    (kept,) = (home / "checks").iterdir()
    with np.load(kept) as archive:
        np.savez(tmp_path / "edited.npz", **dict(archive) | {"standard.threshold": 1e9})
    for damaged in b"", kept.read_bytes()[:-9], (tmp_path / "edited.npz").read_bytes():
        kept.write_bytes(damaged)
        assert check(pictures, *suspects) == first
    assert len(lessons) == 4

    check(pictures, *suspects, "--set", "rate=0")
    photograph(pictures / "3.png", 30, True)
    assert check(pictures, *suspects)[1][0]["score"] < first[1][0]["score"]
    assert len(lessons) == 6


def test_recordings_are_kept_too_and_no_room_to_keep_loses_no_verdict(check, sounds, tmp_path, home):
    suspect = record(tmp_path / "a.wav", 9, seconds=3)
    first = check(sounds, suspect)
    assert check(sounds, suspect) == first
    shutil.rmtree(home / "checks")
    (home / "checks").touch()
    status, out, errors = check(sounds, suspect)
    assert (status, out) == first[:2]
    assert "not kept" in errors


@pytest.mark.parametrize(
    ("good", "others"),
    [("train/good", ["test/scratch", "test/good"]), ("ok_front", ["def_front"]), ("OK", ["not_ok"])],
)
def test_the_root_of_a_sorted_set_is_refused_and_its_good_folder_named(check, tmp_path, good, others):
    for name in good, *others:
        (tmp_path / "set" / name).mkdir(parents=True)
        photograph(tmp_path / "set" / name / "a.png", 0)
    status, out, errors = check(tmp_path / "set", photograph(tmp_path / "new.png", 1))
    assert (status, out) == (1, "")
    assert errors.endswith(f"give {tmp_path / 'set' / good}\n")


def test_nothing_is_learned_or_passed_over_in_silence(check, pictures, tmp_path):
    for seed, name in enumerate(["good_monday", "good_tuesday"], 10):
        photograph(pictures / name / "a.png", seed)
    new = tmp_path / "new"
    page = Image.open(photograph(tmp_path / "elsewhere" / "b.png", 20))
    new.mkdir()
    page.save(new / "pages.tif", save_all=True, append_images=[page])
    for name in "phone.heic", "phone.m4a", "notes.txt":
        (new / name).touch()
    for name, target in ("linked", "../elsewhere"), ("circle", "."), ("up", ".."):
        (new / name).symlink_to(target)
    status, (pages, heic, m4a, linked), errors = check(pictures, new, "--json")
    assert (status, linked["file"], linked["caution"]) == (1, str(new / "linked" / "b.png"), None)
    assert "first page" in pages["caution"]
    assert all("save it as" in report["error"] for report in (heic, m4a))
    assert "learned as good: good_monday, good_tuesday" in errors
