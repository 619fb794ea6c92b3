import gzip
import json
import re
from base64 import b64decode
from html.parser import HTMLParser

import numpy as np
import pyte
import pytest
from PIL import Image

from tests.internals import do, start
from tuisniff.cli import main
from tuisniff.drawing.colours import PANEL, TEAL_MAT, pack
from tuisniff.drawing.raster import rasterise
from tuisniff.drawing.themes import LIGHT_SURFACES
from tuisniff.sessions import savefile
from tuisniff.studies.export import FILMS, SIZES, Figure, export
from tuisniff.studies.export.film import captioned

AWKWARD = '</script><b>$x & "猫"\x1b[31m'
SMALL = Figure(size=(80, 24))


@pytest.fixture
def session():
    session = start("bank")
    session.advance(3)
    session.note("Who wins?", "The loudest")
    session.advance(3)
    session.name = AWKWARD
    session.note(AWKWARD)
    return session


def film(session, ending):
    return list(captioned(session, SMALL, SMALL.grid(session, *SIZES[ending]), session.timeline.end, bool))


@pytest.fixture
def picture(tmp_path, monkeypatch):
    def exported(line):
        assert main(["export", *line.split(), "out.png"]) == 0
        return pack(np.asarray(Image.open("out.png")))

    monkeypatch.chdir(tmp_path)
    return exported


def test_an_example_exports_what_it_learned_unless_a_step_is_chosen(picture):
    learned, early, naive = (
        (picture(f"bank --pane neurons --size 640x360 {step}") == TEAL_MAT).mean()
        for step in ("", "--step 16", "--step 0")
    )
    assert learned > early > 10 * naive


@pytest.mark.parametrize(("size", "shape"), [("801x601", (601, 801)), ("80x24", (1152, 1920))])
def test_a_size_is_in_pixels_or_cells_and_the_theme_is_kept(picture, size, shape):
    image = picture(f"bank --step 9 --size {size} --theme Light")
    assert image.shape == shape
    assert np.mean(image == LIGHT_SURFACES[PANEL]) > 0.3
    assert PANEL not in image


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--step 9999", "ends at step"),
        ("--pane nothing", "Neurons, "),
        ("--size 9x9", "from 40x12"),
        ("--size 90000x500", "7680x4320"),
        ("--theme blue", "dark, light"),
    ],
)
def test_a_figure_that_cannot_be_made_is_refused(tmp_path, capsys, options, words):
    assert main(["export", "bank", str(tmp_path / "out.png"), *options.split()]) == 1
    assert words in capsys.readouterr().err
    assert not (tmp_path / "out.png").exists()


def test_a_table_can_end_at_a_step(session, tmp_path):
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    assert main(["export", str(tmp_path / "a.sniff"), str(tmp_path / "a.csv"), "--step", "2"]) == 0
    assert (tmp_path / "a.csv").read_text().splitlines()[-1].startswith("2,")


@pytest.mark.parametrize("lab", ["bank", "sheet", "pooling"])
def test_every_pane_can_be_had_alone_and_compared_sides_show_both(lab):
    session = start(lab)
    small = Figure(size=(60, 16))
    grid = small.grid(session, *SIZES[".png"])
    for name in session.sides.board.names(small.look):
        lines = Figure(pane=name.upper()).paint(session, grid).lines()
        assert (lines[0].count("╭"), lines[0][-1], lines[-2][0]) == (1, "╮", "╰")
    if lab == "bank":
        do(session, "compare", neurons=3)
        assert re.search("╭ A .*╭ B ", Figure(pane="neurons").paint(session, grid).lines()[0])


def test_a_gif_shows_each_frame_and_lingers_on_a_question_and_its_answer(session, tmp_path):
    export(session, tmp_path / "a.gif", SMALL)
    frames = film(session, ".gif")
    gif = Image.open(tmp_path / "a.gif")
    assert [frame.canvas.lines()[-1].strip() for frame in frames[2:5]] == ["", "Who wins?", "The loudest"]
    assert gif.n_frames == len(frames) == 8
    for index, frame in enumerate(frames):
        gif.seek(index)
        error = np.asarray(gif.convert("RGB"), int) - np.asarray(rasterise(frame.canvas, gif.width // 80))
        assert abs(error).max() < 48
        assert abs(error).mean() < 2
        assert (gif.info["duration"] > 1000) == (index in (3, 4, 7))


def test_a_cast_plays_in_a_terminal(session, tmp_path):
    export(session, tmp_path / "a.cast", SMALL)
    header, *events = map(json.loads, (tmp_path / "a.cast").read_text("utf-8").splitlines())
    assert (header["version"], header["width"], header["height"]) == (2, 80, 24)
    assert [time for time, _, _ in events] == sorted(time for time, _, _ in events)
    assert next(text for _, kind, text in events if kind == "m") == "Who wins?"
    screen = pyte.Screen(80, 24)
    stream = pyte.Stream(screen)
    output = [text for _, kind, text in events if kind == "o"]
    for text, frame in zip(output[1:-1], film(session, ".cast"), strict=True):
        stream.feed(text)
        assert screen.display == frame.canvas.lines()
        assert [int(screen.buffer[3][x].bg, 16) for x in range(80)] == frame.canvas.cells[2, 3].tolist()
    assert '</script><b>$x & "猫" [31m' in screen.display[-1]


@pytest.mark.parametrize("ending", FILMS)
def test_a_film_runs_to_the_end_of_the_timeline_though_the_session_is_rewound(session, tmp_path, ending):
    def exported(step=None):
        session.seek(session.timeline.moment_at(2))
        assert session.now.step == 2
        path = tmp_path / f"film{ending}"
        export(session, path, SMALL, step)
        return path.read_bytes()

    assert session.timeline.end.step == 6
    by_default = exported()
    assert by_default == exported(step=6)
    assert by_default != exported(step=2)


def test_a_player_that_pauses_at_a_marker_shows_its_note(session, tmp_path):
    export(session, tmp_path / "a.cast", SMALL)
    screen = pyte.Screen(80, 24)
    stream = pyte.Stream(screen)
    for _, kind, text in map(json.loads, (tmp_path / "a.cast").read_text("utf-8").splitlines()[1:]):
        if kind == "o":
            stream.feed(text)
        else:
            assert text[:9] in screen.display[-1]


def test_a_page_holds_every_frame_asks_for_nothing_and_keeps_text_as_text(session, tmp_path):
    export(session, tmp_path / "a.html", SMALL)
    page = (tmp_path / "a.html").read_text("utf-8")
    tags = []
    texts = []
    parser = HTMLParser()
    parser.handle_starttag = lambda *tag: tags.append(tag)
    parser.handle_data = texts.append
    parser.feed(page)
    assert [name for name, _ in tags if name in ("script", "b")] == ["script"]
    assert not re.search(r"https?:|\b(src|href)=", page)
    assert texts.count(AWKWARD.replace("\x1b", " ")) == 3  # the title, the heading and the note
    assert "The loudest" in texts
    packed = gzip.decompress(b64decode(re.search(r'atob\("(.*?)"', page)[1]))
    last = np.frombuffer(packed, "<u4", 7 * 3 * 24 * 80).reshape(7, 3, 24, 80)[-1]
    assert (last[1:] == SMALL.paint(session, SMALL.grid(session, *SIZES[".html"])).cells[1:]).all()
