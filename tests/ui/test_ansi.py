import numpy as np
import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuisniff.drawing import colours
from tuisniff.drawing.ansi import UNKNOWN, differences, encode
from tuisniff.drawing.canvas import INK, PAPER, Canvas
from tuisniff.drawing.elementwise_cache import ElementwiseCache
from tuisniff.ui.terminal.appearance import adapt

MODES = ("truecolor", "256", "16", "none")
COLOURS = st.sampled_from([0x000000, 0xFFFFFF, 0xFFAF00, 0x123456, colours.PANEL])
WORDS = st.sampled_from(["▀▀", "a b", " ", "猫x"])
strokes = st.lists(st.tuples(st.integers(0, 11), st.integers(0, 3), WORDS, COLOURS, COLOURS), max_size=8)


def painted(strokes):
    canvas = Canvas(12, 4)
    for x, y, words, ink, paper in strokes:
        if "猫" in canvas.lines()[y]:  # no painter writes over half of a wide character
            canvas.window(0, y, height=1).fill()
        canvas.text(x, y, [(words, ink, paper)])
    return canvas


def changes(old, new):
    return encode(new, differences(old, new))


def shown(*frames):
    screen = pyte.Screen(13, 4)
    before = np.full_like(frames[0], UNKNOWN)
    for frame in frames:
        pyte.Stream(screen).feed(changes(before, frame))
        before = frame
    cells = [screen.buffer[y][x] for y in range(4) for x in range(13)]
    return [(cell.data, cell.data.strip() and cell.fg, cell.bg, cell.reverse) for cell in cells]


@given(strokes, strokes, st.sampled_from(MODES), st.booleans(), st.booleans())
def test_sending_the_changes_shows_the_same_as_sending_everything(first, second, mode, light, ascii_only):
    old, new = (adapt(painted(strokes).cells, mode, light, ascii_only) for strokes in (first, second))
    assert shown(old, new) == shown(new)
    assert changes(new, new) == ""
    assert changes(old, new).isascii() or not ascii_only


@pytest.mark.parametrize(
    ("mode", "codes"),
    [("16", "93;40"), ("256", "38;5;214;48;5;16"), ("truecolor", "38;2;255;175;0;48;2;0;0;0")],
)
def test_one_changed_cell_is_all_that_is_sent(mode, codes):
    canvas = Canvas(150, 40)
    old = adapt(canvas.cells, mode)
    canvas.pixels(120, 7, np.array([[0xFFAF00], [0]]))
    assert changes(old, adapt(canvas.cells, mode)) == f"\x1b[8;121H\x1b[{codes}m▀\x1b[0m"


def test_every_glyph_and_colour_arrives_and_the_prose_comes_first():
    canvas = Canvas(60, 30)
    chance = np.random.default_rng(0)
    canvas.pixels(0, 0, chance.integers(0, 1 << 24, (58, 60)))
    canvas.text(0, 29, "é猫😀𝑥 and words", 0xFFFFFF)
    for _ in range(2):  # the second time, from what was remembered
        text = encode(canvas.cells, np.ones((30, 60), bool), 1)
        screen = pyte.Screen(61, 30)
        pyte.Stream(screen).feed(text)
        assert text.index("words") < text.index("▀")
        assert [line[:-1] for line in screen.display] == canvas.lines()
        pixels = [[screen.buffer[y][x] for x in range(60)] for y in range(29)]
        seen = [[[int(cell.fg, 16), int(cell.bg, 16)] for cell in row] for row in pixels]
        assert np.array_equal(np.moveaxis(seen, -1, 0), canvas.cells[INK:, :29])


def test_a_memo_answers_rightly_when_it_cannot_hold_every_key():
    asked = []
    keys = np.random.default_rng(0).integers(0, 1 << 40, (2, 50_000))
    halves = ElementwiseCache(lambda new: (asked.append(len(new)), new // 2)[1])
    for _ in range(2):
        assert np.array_equal(halves(keys), keys // 2)
    assert 0 < asked[-1] < asked[-2]


@pytest.mark.parametrize(("ascii_only", "drawn"), [(False, "░▀▄█"), (True, ':"o#')])
def test_without_colour_a_pattern_keeps_its_shape(ascii_only, drawn):
    canvas = Canvas(4, 1)
    canvas.pixels(0, 0, colours.shade(np.array([[1, -1, 1, -1], [1, 1, -1, -1]]), colours.GREYS))
    canvas.cells = adapt(canvas.cells, "none", ascii_only=ascii_only)
    assert canvas.lines() == [drawn]


@pytest.mark.parametrize("role", ["DIM", "TEXT", "BRIGHT", "GOLD", "BLUE", "TEAL", "PINK", "ORANGE"])
def test_the_light_theme_darkens_words_and_leaves_pictures_alone(role):
    canvas = Canvas(2, 1)
    colour = getattr(colours, role)
    canvas.text(0, 0, "a▀", colour)
    cells = adapt(canvas.cells, "truecolor", light=True)
    ink, paper = colours.to_oklab(cells[[INK, PAPER], 0, 0])[:, 0]
    assert paper - ink > 0.3
    assert cells[INK, 0, 1] == colour
