"""Lines, bars, scales and quarter blocks."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.pictures.reading import Seen
from tuisniff.drawing import quarters
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.charts import bars, chart
from tuisniff.drawing.colours import BLUE, GOLD, GREYS, PANEL, pack, shade
from tuisniff.drawing.pictures import show
from tuisniff.drawing.plots import Level, Line, plot
from tuisniff.drawing.raster import rasterise
from tuisniff.drawing.scales import Scale, figures, step_scale, value_scale
from tuisniff.ui.terminal.appearance import adapt


def rastered(canvas):
    return pack(np.asarray(rasterise(canvas)))


@pytest.mark.parametrize(
    ("width", "untrained", "labels"),
    [
        (22, 0.05, ["commonest 17%"]),
        (60, 0.05, ["untrained 5%, commonest 17%"]),
        (16, 0.45, ["commonest"]),
        (16, 0.95, ["untrained", "commonest"]),
    ],
)
def test_two_close_levels_never_read_as_one_label(width, untrained, labels):
    canvas = Canvas(width, 4)
    levels = [
        Level(0.17, [" commonest 17%", "commonest"]),
        Level(untrained, [f" untrained {untrained:.0%}", "untrained", "naive"]),
    ]
    plot(canvas, [], Scale(0, 10), Scale(0, 1), percent=True, levels=levels)
    written = [line[len("100%┤") :].strip("╌ ") for line in canvas.lines()[:-1]]
    assert [words for words in written if words] == labels


def test_a_line_rises_with_its_values_and_breaks_at_nan():
    canvas = Canvas(4, 1)
    chart(canvas, [(np.array([-3, -1, 1, 3, np.nan, np.nan, 3, 3]), BLUE)], -3, 3)
    assert canvas.lines() == ["⡠⠊ ⠉"]


def test_a_jump_leaves_no_hole():
    canvas = Canvas(1, 3)
    chart(canvas, [(np.array([0, 1]), BLUE)])
    assert canvas.lines() == ["⢸", "⡜", "⡇"]


def test_lines_that_coincide_both_show():
    canvas = Canvas(4, 1)
    chart(canvas, [(np.ones(1), BLUE), (np.ones(1), GOLD)])
    assert Seen(canvas.cells).inks.tolist() == [[BLUE, GOLD, BLUE, GOLD]]


def test_bars_rise_with_their_values():
    canvas = Canvas(3, 1)
    bars(canvas, np.array([0, 0.5, 0.9]), BLUE)
    assert canvas.lines() == ["▁▄▇"]


def test_a_line_is_exported_and_survives_in_ascii():
    canvas = Canvas(2, 1)
    chart(canvas, [(np.array([0, 0, 1, 1]), BLUE)])
    inked = rastered(canvas)[1::4, 1::4] == BLUE
    assert inked.astype(int).tolist() == [[0, 0, 1, 1], [0, 0, 1, 0], [0, 1, 0, 0], [1, 1, 0, 0]]
    assert Seen(adapt(canvas.cells, "none", ascii_only=True)).lines == [".'"]


@pytest.mark.parametrize(
    ("values", "low", "high", "ends"),
    [
        ([-37, 12], None, None, (-40, 20)),
        ([0.2, 1.3], 0, 1, (0, 1.5)),
        ([np.float32(0.4)], 0, 0.4, (0, 0.4)),
        ([np.nan], None, None, (0, 1)),
        ([0, 0], 0, None, (0, 1)),
    ],
)
def test_a_scale_holds_its_values_between_round_ends(values, low, high, ends):
    assert value_scale(np.array(values, float), low, high)[:2] == pytest.approx(ends)


def test_labels_are_short_and_differ():
    assert figures([0, 5000, 10_000]) == ["0", "5k", "10k"]
    assert figures([19_950, 20_000, 20_050]) == ["19.95k", "20k", "20.05k"]
    assert figures([-0.1, 0.1 + 0.2]) == ["-0.1", "0.3"]


@settings(max_examples=60, deadline=None)
@given(
    st.lists(st.floats(width=32, allow_infinity=False), min_size=1, max_size=9),
    st.integers(1, 10**12),
    st.floats(0, 1),
    st.tuples(st.integers(0, 60), st.integers(0, 12)),
    st.sampled_from([None, 0, -1]),
    st.sampled_from([None, 0, 1]),
)
def test_any_values_fit_any_plot(values, end, action, size, low, high):
    values = np.array(values)
    action = int(action * end)
    across = step_scale(1, end, action)
    up = value_scale(values, low, high)
    assert across.low <= end <= across.high
    assert not (abs(up.share(values) - 0.5) > 0.501).any()
    line = Line(np.linspace(0, end, len(values)), values, BLUE, name="a line")
    plot(Canvas(*size), [line], across, up, [action])


def test_quarters_show_any_cell_of_two_colours_exactly():
    image = np.random.default_rng(0).choice([BLUE, GOLD], (20, 40)).astype(np.uint32)
    canvas = Canvas(20, 10)
    quarters.paint(canvas, image)
    assert (rastered(canvas)[::8, ::4] == image).all()
    halves = Canvas(20, 10)
    halves.pixels(0, 0, image[:, ::2])
    for colours in "16", "none":
        assert (adapt(canvas.cells, colours) == adapt(halves.cells, colours)).all()
    assert (adapt(canvas.cells, "truecolor", light=True) == adapt(canvas.cells, "truecolor")).all()


def test_a_picture_with_more_pixels_than_its_pane_keeps_twice_the_columns():
    stripes = np.tile([-1.0, 1.0], (16, 8))
    canvas = Canvas(8, 4)
    show(canvas, stripes, lambda values: shade(values, GREYS))
    assert (rastered(canvas)[::8, ::4] == shade(stripes[::2], GREYS)).all()
    assert PANEL not in rastered(canvas)
