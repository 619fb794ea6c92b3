"""Folders of good pictures or sounds, and the reading of sound files."""

import io
import shutil

import numpy as np
import pytest
import soundfile
from PIL import Image
from scipy.io import wavfile

from tuisniff.core.errors import UserError
from tuisniff.labs.anomaly.verdict import calibrate, worst_spot
from tuisniff.stimuli.folders import good_files
from tuisniff.stimuli.recordings import load_recordings, load_suspect
from tuisniff.stimuli.sounds import read_sound
from tuisniff.stimuli.spectrograms import band_edges


def hum(rate, seed=0, pitch=440):
    """A second of a tone over hiss whose power per Hz is the same at any rate."""
    hiss = np.random.default_rng(seed).normal(0, 1e-4 * rate**0.5, rate)
    return 0.2 * np.sin(2 * np.pi * pitch * np.arange(rate) / rate) + hiss


def test_rate_depth_and_channels_make_no_difference(tmp_path):
    wavfile.write(tmp_path / "1.wav", 8000, np.int16(hum(8000) * 2**15))
    wavfile.write(tmp_path / "2.WAV", 44100, np.float32([hum(44100), -hum(44100)]).T)
    wavfile.write(tmp_path / "3.wav", 22050, np.uint8(hum(22050) * 128 + 128))
    wavfile.write(tmp_path / "10.wav", 48000, np.int32(hum(48000) * 2**31))
    good = load_recordings(tmp_path)
    assert good.names == ["1.wav", "2.WAV", "3.wav", "10.wav"]
    levels = good.images.mean(2)
    assert np.ptp(levels, axis=0).mean() < 1.5
    assert np.ptp(levels.max(1)) < 0.3
    assert np.array_equal(load_suspect(tmp_path / "2.WAV", (64, 96), good.top_pitch), good.images[1])


@pytest.mark.parametrize(
    ("name", "subtype"),
    [("a.flac", "PCM_24"), ("a.ogg", None), ("a.mp3", None), ("a.aiff", None), ("a.wav", "ULAW")],
)
def test_other_formats_sound_the_same(tmp_path, name, subtype):
    (tmp_path / "good").mkdir()
    soundfile.write(tmp_path / "good" / "a.wav", hum(16000), 16000)
    soundfile.write(tmp_path / name, hum(16000), 16000, subtype)
    good = load_recordings(tmp_path / "good")
    assert (
        np.abs(
            load_suspect(tmp_path / name, (64, 96), good.top_pitch).mean(1) - good.images[0].mean(1)
        ).mean()
        < 1.5
    )


def test_a_wrong_size_of_the_whole_file_loses_no_sample(tmp_path):
    wavfile.write(path := tmp_path / "a.wav", 8000, samples := np.int16(hum(8000) * 2**15))
    whole = path.read_bytes()
    path.write_bytes(b"RIFF" + len(whole).to_bytes(4, "little") + whole[8:])
    assert np.array_equal(read_sound(path)[1][:, 0] * 2**15, samples)


def encoded(kind, subtype=None, channels=1):
    """Three seconds at 16 kHz, whose loud start takes the most bytes."""
    samples = np.concatenate([3 * hum(16000), hum(16000) / 99, hum(16000) / 99])
    soundfile.write(file := io.BytesIO(), np.tile(samples[:, None], channels), 16000, subtype, format=kind)
    return file.getvalue()


def overwritten(data, name, offset, value):
    start = data.index(name) + offset
    return data[:start] + value + data[start + len(value) :]


COVER = np.random.default_rng(0).bytes(2**14)
ID3 = b"ID3\3\0\0\0\1\0\0" + COVER


@pytest.mark.parametrize(("before", "cut"), [(b"", 0), (ID3, 0), (b"", 9)], ids=["plain", "tagged", "cut"])
def test_an_mp3_with_no_xing_header_is_read_to_its_end(tmp_path, before, cut):
    whole = encoded("MP3")
    frames = whole[whole.index(whole[:2], whole.index(b"Xing")) :]
    (tmp_path / "a.mp3").write_bytes(before + frames[: len(frames) - cut])
    rate, samples = read_sound(tmp_path / "a.mp3")
    assert len(samples) / rate == pytest.approx(3.05, abs=0.06)


@pytest.mark.parametrize(
    ("kind", "damage"),
    [
        *((kind, lambda data: data + data) for kind in ("MP3", "OGG", "FLAC")),
        ("WAV", lambda data: overwritten(data, b"data", 4, (32000).to_bytes(4, "little"))),
        ("AIFF", lambda data: overwritten(data, b"SSND", 4, (32008).to_bytes(4))),
        ("FLAC", lambda data: overwritten(data, b"fLaC", 22, (16000).to_bytes(4))),
    ],
)
def test_a_file_with_more_sound_than_its_header_says_is_refused(tmp_path, kind, damage):
    (tmp_path / "a").write_bytes(damage(encoded(kind)))
    with pytest.raises(UserError, match="more sound than its header says"):
        read_sound(tmp_path / "a")


@pytest.mark.parametrize(
    ("kind", "subtype", "after"),
    [
        ("WAV", "PCM_24", b"LIST" + len(COVER).to_bytes(4, "little") + COVER),
        ("WAV", "FLOAT", ID3),
        ("WAV", "PCM_16", bytes(9999)),
        ("AIFF", "PCM_16", b"ID3 " + len(COVER).to_bytes(4) + COVER),
        ("MP3", None, b"APETAGEX" + COVER),
        ("OGG", "OPUS", b""),
        *(("FLAC", subtype, b"") for subtype in ("PCM_S8", "PCM_16", "PCM_24")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_tags_and_padding_are_not_taken_for_sound(tmp_path, kind, subtype, after):
    (tmp_path / "a").write_bytes(encoded(kind, subtype, channels=2) + after)
    assert read_sound(tmp_path / "a")[1].shape == pytest.approx((48000, 2), rel=0.01)


def test_a_whistle_is_found_at_its_pitch(tmp_path):
    for seed in range(8):
        wavfile.write(tmp_path / f"{seed}.wav", 8000, hum(8000, seed))
    good = load_recordings(tmp_path)
    learner, limits = calibrate(good.images)
    wavfile.write(tmp_path / "fine.wav", 16000, hum(16000, 20))
    wavfile.write(tmp_path / "bad.wav", 16000, hum(16000, 21) + 0.1 * hum(16000, 22, 2000))
    fine, bad = (
        learner.respond(load_suspect(tmp_path / name, (64, 96), good.top_pitch))
        for name in ("fine.wav", "bad.wav")
    )
    assert not limits.flags(fine)
    assert limits.flags(bad)
    assert band_edges(64, good.top_pitch)[63 - worst_spot(bad)[0]] == pytest.approx(2000, abs=120)


def test_pictures_take_the_commonest_size_and_copies_are_dropped(tmp_path):
    for shade, size in enumerate([(40, 90), (600, 400), (600, 400)]):
        Image.new("L", size, 51 * shade).save(tmp_path / f"{shade}.png")
    shutil.copy(tmp_path / "1.png", tmp_path / "copy.png")
    assert load_recordings(tmp_path).images.shape == (3, 85, 128)
    good = load_recordings(tmp_path, colour=True)
    assert good.images.shape == (3, 165, 247, 1)
    assert good.images.mean((1, 2, 3)).tolist() == [0, 51, 102]


def test_pictures_of_all_sizes_take_middling_proportions_and_colour_if_any_has_it(tmp_path):
    for number, (mode, size) in enumerate([("L", (9, 90)), ("RGB", (90, 9)), ("L", (30, 20))]):
        Image.new(mode, size, "red").save(tmp_path / f"{number}.png")
    good = load_recordings(tmp_path, colour=True)
    assert good.images.shape == (2, 20, 30, 3)
    assert good.images[:, 0, 0].tolist() == [[76, 76, 76], [255, 0, 0]]


def test_subfolders_are_learned_but_for_suspects_maps_and_hidden_ones(tmp_path):
    names = "a.png", "day 1/a.png", "day 1/late/b.png", "new/c.png", "maps/c.errors.png", ".git/d.png"
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    for suspect in "new", "new/c.png":
        found = good_files(tmp_path, [tmp_path / suspect, tmp_path / "a.png", tmp_path])
        assert found == [tmp_path / name for name in names[:3]]
    (tmp_path / "new").rename(tmp_path / "day 1" / "Test-Faulty")
    with pytest.raises(UserError, match="Test-Faulty would be learned as good"):
        good_files(tmp_path)


@pytest.mark.parametrize(
    ("name", "top_pitch", "cause"),
    [
        ("tall.png", 3600, "are recordings"),
        ("slow.wav", 0, "are images"),
        ("slow.wav", 16000, "sample rate of 8,000 Hz"),
        ("short.wav", 3600, "lasts"),
        ("cut.wav", 3600, "truncated"),
        ("unfinished.wav", 3600, "gives it no length"),
        ("text.mp3", 3600, "is not WAV, FLAC"),
        ("nan.wav", 3600, "not finite"),
        ("gone.wav", 3600, "No such file"),
    ],
)
def test_a_suspect_that_cannot_match_gets_its_cause(tmp_path, name, top_pitch, cause):
    Image.new("L", (64, 96)).save(tmp_path / "tall.png")
    for file, samples in ("slow", hum(8000)), ("short", np.zeros(9)), ("nan", hum(8000) * np.nan):
        wavfile.write(tmp_path / f"{file}.wav", 8000, samples)
    (tmp_path / "cut.wav").write_bytes((tmp_path / "slow.wav").read_bytes()[:40_058])
    whole = (tmp_path / "slow.wav").read_bytes()
    size = whole.index(b"data") + 4
    (tmp_path / "unfinished.wav").write_bytes(b"RIFF\0\0\0\0" + whole[8:size] + bytes(4) + whole[size + 4 :])
    (tmp_path / "text.mp3").write_text("no sound " * 99)
    with pytest.raises(UserError, match=f"{name}: .*{cause}|{cause}.*{name}"):
        load_suspect(tmp_path / name, (64, 96), top_pitch)


def test_an_empty_or_mixed_folder(tmp_path):
    with pytest.raises(UserError, match="holds no"):
        load_recordings(tmp_path)
    (tmp_path / "a.wav").touch()
    (tmp_path / "a.png").touch()
    with pytest.raises(UserError, match="both"):
        load_recordings(tmp_path)
