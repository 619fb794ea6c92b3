"""Rows along a time axis: their values, their level and the layers' bursts."""

from typing import NamedTuple

import numpy as np

from tuisniff.drawing import braille
from tuisniff.drawing.canvas import PAPER, Canvas
from tuisniff.drawing.colours import BLUE, BORDER, DIM, GOLD, PANEL, TRACK, ramp
from tuisniff.labkit.sources.series import VAST
from tuisniff.labs.series.record import Stretch

VALUE = BLUE
EXPECTED = DIM
LEVEL = 0xAF87FF
ALARM = 0xFF5F5F
GLOW = 0x5F0000  # behind an alarm
BURSTS = ramp(0x5F5F87, 0xAF5F87, ALARM, 0xFFD787, levels=7)
CEILING = 1.8  # thresholds at the top of the level's chart; in two rows, the threshold then has the upper


class Window(NamedTuple):
    """The rows in view. It may reach past the last that there is."""

    first: int
    span: int

    def place(self, row: int, width: int) -> int:
        return (row - self.first) * width // self.span

    def row(self, place: int, width: int) -> int:
        """The first whose place is that or later."""
        return self.first - (-place * self.span // width)

    def joined(self, join: np.ufunc, values: np.ndarray, width: int) -> np.ndarray:
        """One value for each of so many places, from `values`, which start at `first`. NaN is past them."""
        starts = np.minimum(self.row(np.arange(width), width) - self.first, self.span - 1)  # type: ignore[arg-type]
        joined = np.full((width, *values.shape[1:]), np.nan)
        some = np.searchsorted(starts, len(values))
        joined[:some] = join.reduceat(values, starts[:some])
        return joined


def limits(*parts: np.ndarray) -> tuple[float, float]:
    """The ends of a chart of values. One that is far out is left off it, or the rest would be a flat line."""
    values = np.concatenate(parts)
    values = values[np.isfinite(values)].clip(-VAST, VAST)
    if not len(values):
        return 0, 1
    low, high = np.percentile(values[:: len(values) // 2000 + 1], [5, 95])
    reach = 15 * (high - low) or np.inf
    near = values[(low - reach <= values) & (values <= high + reach)]
    return float(near.min()), float(near.max() if near.max() > near.min() else near.max() + (abs(high) or 1))


def line(canvas: Canvas, window: Window, values: np.ndarray, ends: tuple[float, float], colour: int) -> None:
    """Where rows share a column of dots it covers their whole range, so that no spike is lost."""
    if np.isnan(values).all():
        return
    low, high = ends
    shares = (values.clip(low, high) - low) / (high - low)
    lows, highs = (window.joined(join, shares, 2 * canvas.width) for join in (np.fmin, np.fmax))
    bottom = lows.copy()
    top = highs.copy()
    for here, there in (np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:]):  # meet each neighbour halfway
        bottom[here] = np.fmin(bottom[here], (lows[here] + highs[there]) / 2)
        top[here] = np.fmax(top[here], (highs[here] + lows[there]) / 2)
    _band(canvas, bottom, top, colour)


def level(canvas: Canvas, window: Window, found: Stretch, column: int) -> None:
    with np.errstate(all="ignore"):
        shares = (found.level / found.threshold)[:, column] / CEILING
    heights = window.joined(np.fmax, shares, 2 * canvas.width).clip(0, 1)
    dashes = np.where(np.arange(2 * canvas.width) % 2, np.nan, 1 / CEILING)
    _band(canvas, dashes, dashes, GOLD)
    _band(canvas, 0 * heights, heights, LEVEL)
    over = np.where((np.fmax(heights[::2], heights[1::2]) >= 1 / CEILING).repeat(2), heights, np.nan)
    _band(canvas, 0 * over, over, ALARM)


def marks(canvas: Canvas, window: Window, alarm: np.ndarray, cursor: int) -> None:
    if 0 <= (place := window.place(cursor, canvas.width)) < canvas.width:
        canvas.cells[PAPER, :, place] = TRACK
    canvas.cells[PAPER][:, window.joined(np.fmax, alarm.astype(float), canvas.width) > 0] = GLOW


def lanes(canvas: Canvas, window: Window, bursts: np.ndarray) -> None:
    """A lane for each layer, lit where it burst. With too few rows, lanes take half a row each."""
    strength = window.joined(np.fmax, bursts / np.float32(255), canvas.width).T
    colours = BURSTS[np.nan_to_num(strength * len(BURSTS)).astype(int).clip(0, len(BURSTS) - 1)]
    if canvas.height < len(strength):
        return canvas.pixels(0, 0, np.where(strength > 0, colours, PANEL))
    pitch = canvas.height // len(strength)
    for layer, (lane, inks) in enumerate(zip(strength.tolist(), colours.tolist(), strict=True)):
        spans = [
            ("■", ink) if s > 0 else ("·" if s == 0 else " ", BORDER)
            for s, ink in zip(lane, inks, strict=True)
        ]
        canvas.text(0, layer * pitch, spans)


def _band(canvas: Canvas, lows: np.ndarray, highs: np.ndarray, colour: int) -> None:
    """Ink each column of dots from one share of the height to another."""
    top = 4 * canvas.height - 1
    heights = np.arange(top, -1, -1)[:, None]
    dots = (np.rint(lows * top) <= heights) & (heights <= np.rint(highs * top))
    bits = dots.reshape(canvas.height, 4, len(lows)) * braille.BITS.take(np.arange(len(lows)) % 2, axis=1)
    halves = bits.sum(axis=1, dtype=np.uint8)
    braille.paint(canvas, [(halves[:, ::2] | halves[:, 1::2], colour)])
