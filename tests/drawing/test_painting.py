"""Text, pixels, pictures and tiles on a canvas."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from tuisniff.drawing import ansi
from tuisniff.drawing.canvas import PAPER, Canvas
from tuisniff.drawing.colours import GREYS, channels, shade
from tuisniff.drawing.pictures import Picture, Viewport
from tuisniff.drawing.raster import rasterise
from tuisniff.drawing.tiles import Tiles


@given(st.text(max_size=30), st.integers(1, 20))
def test_any_text_stays_printable_and_inside_its_line(text, width):
    canvas = Canvas(width, 1)
    canvas.text(0, 0, text)
    (line,) = canvas.lines()
    assert line.isprintable()
    assert sum(map(cell_len, line)) == width


def test_pixels_are_two_to_a_cell_and_square_in_an_image():
    canvas = Canvas(2, 1)
    canvas.pixels(0, 0, np.array([[0xFF0000, 0x00FF00], [0x0000FF, 0xFFFFFF]]))
    corners = np.asarray(rasterise(canvas))[::8, ::8]
    assert corners.tolist() == [[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]]


def test_white_is_minus_one():
    assert (channels(shade([-1, 0, 1], GREYS))[:, 0]).tolist() == [255, 128, 0]


def test_a_shrunken_picture_can_keep_its_peaks():
    errors = np.zeros((64, 96))
    errors[37, 53] = 1
    for fill in False, True:
        assert Picture(Canvas(20, 7), errors.shape, fill=fill).sample(errors, np.max).max() == 1


def test_zooming_and_panning_reach_the_far_corner():
    values = np.arange(256 * 256).reshape(256, 256)
    picture = Picture(Canvas(30, 10), values.shape, Viewport(zoom=9, x=10**6, y=10**6))
    assert picture.sample(values)[-1, -1] == values[-1, -1]
    assert picture.under(29, 9) == (255, 255)


@given(st.integers(1, 64), st.integers(1, 64))
def test_the_mouse_reaches_every_value_of_a_drawing_grid(height, width):
    picture = Picture(Canvas(130, 66), (height, width), cells=True)
    assert {picture.under(0, y)[0] for y in range(picture.canvas.height)} == set(range(height))
    assert {picture.under(x, 0)[1] for x in range(picture.canvas.width)} == set(range(width))


@given(st.integers(1, 1000), st.integers(1, 64), st.integers(1, 64), st.integers(20, 150), st.data())
def test_a_revealed_tile_is_painted_where_clicks_find_it(count, height, width, columns, data):
    canvas = Canvas(columns, 14)
    wanted = data.draw(st.integers(0, count - 1))
    tiles = Tiles(canvas, count, (height, width), Viewport(), labelled=True, reveal=wanted)
    colours = tiles.shrink(np.repeat(tiles.visible + 1.0, height * width)).round().astype(np.uint32)
    tiles.paint(colours, {})
    ys, xs = np.nonzero(canvas.cells[PAPER] == wanted + 1)
    assert {tiles.under(x, y) for x, y in zip(xs, ys, strict=True)} == {wanted}


def test_26_tiles_fit_the_pane_that_80x24_leaves():
    assert Tiles(Canvas(55, 12), 26, (5, 5), Viewport(), labelled=True).position() == ""


def test_tiles_whose_frame_alone_is_out_of_view_count_as_shown():
    shown = [Tiles(Canvas(83, 17), 26, (8, 8), Viewport(y=y), labelled=True).position() for y in (0, 1)]
    assert shown == ["", ""]
    assert Tiles(Canvas(83, 16), 26, (8, 8), Viewport(y=2), labelled=True).position() == "↕ 10–26"


def test_a_letter_keeps_its_marks_and_the_cursor_is_placed_again_after_them():
    canvas = Canvas(6, 1)
    canvas.text(0, 0, "देश कि")  # an accent takes no cell, and a spacing mark takes one
    assert canvas.lines() == ["देश कि "]
    sent = ansi.encode(canvas.cells, np.ones((1, 6), bool))
    assert sent.endswith("दे\x1b[1;2Hश क\x1b[Xि\x1b[1;6H \x1b[0m")
