"""Draws the rows of a time series along a time axis: their values, their level and the layers' bursts.

Each layer of the series lab's detector bursts when its own measurement of the series is unfamiliar. Bursts
add to a level, which raises an alarm at a threshold. The arrays of `RecordedRows` are (rows, columns of the
table). Lines are drawn in braille, which has two columns of four dots in each cell of the terminal.
"""

import math
from typing import NamedTuple

import numpy as np

from tuisniff.drawing import braille
from tuisniff.drawing.canvas import PAPER, Canvas, Span
from tuisniff.drawing.colours import BLUE, BORDER, DIM, GOLD, PANEL, TRACK, ramp
from tuisniff.labkit.sources.series import VAST
from tuisniff.labs.series.record import FULL_BURST, RecordedRows

VALUE = BLUE
EXPECTED = DIM
LEVEL = 0xAF87FF
ALARM = 0xFF5F5F
GLOW = 0x5F0000  # behind an alarm
BURSTS = ramp(0x5F5F87, LEVEL, 0xD75FFF, levels=7)  # in the colour of the level, which they add to
# The top of the level's chart, as a multiple of the threshold. In a chart of two rows, it puts the threshold
# in the upper one.
CEILING = 1.8
PERCENTILE_SAMPLE = 2000  # the most values that a chart's usual range is estimated from
OUTLIER_DISTANCE = 15  # beyond the usual range, in widths of that range


class Window(NamedTuple):
    """The `span` rows in view, from `first`. It may reach past the last row that there is."""

    first: int
    span: int

    def x_of(self, row: int, width: int) -> int:
        """Return where a row falls, in a chart that is `width` cells or dots wide."""
        return (row - self.first) * width // self.span

    def row_at(self, x: int, width: int) -> int:
        """Return the first row that falls at `x` or later."""
        return self.first + math.ceil(x * self.span / width)

    def binned(self, combine: np.ufunc, values: np.ndarray, width: int) -> np.ndarray:
        """Combine the values of the rows at each x. `values` start at `first`; past their end is NaN.

        `combine` is a function such as `np.fmax`. The result has `width` entries along its first axis.
        """
        starts = np.ceil(np.arange(width) * self.span / width).astype(int)
        starts = np.minimum(starts, self.span - 1)
        filled = np.searchsorted(starts, len(values))
        bins = np.full((width, *values.shape[1:]), np.nan)
        bins[:filled] = combine.reduceat(values, starts[:filled])
        return bins

    def envelope(
        self, values: np.ndarray, ends: tuple[float, float], width: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the lowest and the highest value at each x, as shares of the way between the `ends`."""
        low, high = ends
        shares = (values.clip(low, high) - low) / (high - low)
        return self.binned(np.fmin, shares, width), self.binned(np.fmax, shares, width)


def limits(*parts: np.ndarray) -> tuple[float, float]:
    """Return the ends of a chart of values. Outliers are left off it, or the rest would be a flat line."""
    values = np.concatenate(parts)
    values = values[np.isfinite(values)].clip(-VAST, VAST)
    if not len(values):
        return 0, 1
    sample = values[:: len(values) // PERCENTILE_SAMPLE + 1]
    usual_low, usual_high = np.percentile(sample, [5, 95])
    margin = OUTLIER_DISTANCE * (usual_high - usual_low) if usual_high > usual_low else np.inf
    charted = values[(usual_low - margin <= values) & (values <= usual_high + margin)]
    low = charted.min()
    high = charted.max()
    if high == low:  # even a flat line needs a range
        high += abs(usual_high) or 1
    return float(low), float(high)


def paint_line(
    canvas: Canvas, window: Window, values: np.ndarray, ends: tuple[float, float], colour: int
) -> None:
    """Draw values as a line. A column of dots covers all its rows' range, so that no spike is lost.

    `values` start at the window's first row, and `ends` are the values at the chart's bottom and top.
    """
    if np.isnan(values).all():
        return
    lows, highs = window.envelope(values, ends, 2 * canvas.width)
    # Each column reaches halfway to its neighbours, so that the line is unbroken.
    rising_midpoints = (lows[1:] + highs[:-1]) / 2
    falling_midpoints = (lows[:-1] + highs[1:]) / 2
    bottoms = lows.copy()
    bottoms[1:] = np.fmin(bottoms[1:], rising_midpoints)
    bottoms[:-1] = np.fmin(bottoms[:-1], falling_midpoints)
    tops = highs.copy()
    tops[1:] = np.fmax(tops[1:], falling_midpoints)
    tops[:-1] = np.fmax(tops[:-1], rising_midpoints)
    _paint_band(canvas, bottoms, tops, colour)


def paint_level(canvas: Canvas, window: Window, rows: RecordedRows, column: int) -> None:
    """Draw a column's level as an area under a dashed threshold, in red where it reaches that."""
    dots_across = 2 * canvas.width
    threshold_height = 1 / CEILING
    dashes = np.where(np.arange(dots_across) % 2 == 0, threshold_height, np.nan)
    _paint_band(canvas, dashes, dashes, GOLD)

    with np.errstate(all="ignore"):
        shares = (rows.level / rows.threshold)[:, column] / CEILING
    heights = window.binned(np.fmax, shares, dots_across).clip(0, 1)
    floor = np.zeros(dots_across)
    _paint_band(canvas, floor, heights, LEVEL)
    cell_is_over = np.fmax(heights[::2], heights[1::2]) >= threshold_height
    _paint_band(canvas, floor, np.where(cell_is_over.repeat(2), heights, np.nan), ALARM)


def paint_highlights(canvas: Canvas, window: Window, alarm: np.ndarray, cursor: int) -> None:
    """Colour the background at the cursor's row, and at each row with an alarm."""
    cursor_x = window.x_of(cursor, canvas.width)
    if 0 <= cursor_x < canvas.width:
        canvas.cells[PAPER, :, cursor_x] = TRACK
    has_alarm = window.binned(np.fmax, alarm.astype(float), canvas.width) > 0
    canvas.cells[PAPER][:, has_alarm] = GLOW


def paint_lanes(canvas: Canvas, window: Window, bursts: np.ndarray) -> None:
    """Draw a lane (a horizontal strip) for each layer, lit where it burst.

    `bursts` is (rows, layers), from 0 to `FULL_BURST`. On a low canvas, lanes take half a line each.
    """
    strengths = window.binned(np.fmax, bursts / np.float32(FULL_BURST), canvas.width).T  # (layers, width)
    colours = BURSTS[np.nan_to_num(strengths * len(BURSTS)).astype(int).clip(0, len(BURSTS) - 1)]
    rows_per_lane = canvas.height // len(strengths)
    if rows_per_lane == 0:
        canvas.pixels(0, 0, np.where(strengths > 0, colours, PANEL))
        return
    for layer, (lane, inks) in enumerate(zip(strengths.tolist(), colours.tolist(), strict=True)):
        canvas.text(0, layer * rows_per_lane, list(map(_lane_cell, lane, inks)))


def _lane_cell(strength: float, ink: int) -> Span:
    """Return the character and colour for one cell of a lane: a burst, no burst, or no row yet."""
    if strength > 0:
        return "■", ink
    if strength == 0:
        return "·", BORDER
    return " ", BORDER  # NaN: the row has not been played


def band_mask(lows: np.ndarray, highs: np.ndarray, height: int) -> np.ndarray:
    """Return an image that is true, in each column, from one share of its height to another. NaN is empty."""
    top = height - 1
    heights = np.arange(top, -1, -1)[:, None]
    return (np.rint(lows * top) <= heights) & (heights <= np.rint(highs * top))


def _paint_band(canvas: Canvas, lows: np.ndarray, highs: np.ndarray, colour: int) -> None:
    """Ink each column of dots from one share of the height to another."""
    dots_across = len(lows)
    dots = band_mask(lows, highs, 4 * canvas.height).reshape(canvas.height, 4, dots_across)
    bit_of_dot = braille.BITS.take(np.arange(dots_across) % 2, axis=1)  # each dot's bit in its character
    half_cells = (dots * bit_of_dot).sum(axis=1, dtype=np.uint8)
    braille.paint(canvas, [(half_cells[:, ::2] | half_cells[:, 1::2], colour)])
