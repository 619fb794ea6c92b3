"""Thin lines, in the two by four dots that a braille glyph gives each cell."""

from collections.abc import Sequence

import numpy as np

from tuisniff.drawing.canvas import GLYPH, INK, Canvas

BLANK = 0x2800
BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]], np.uint8)  # by row and column


def dots_of(glyph: int) -> np.ndarray | None:
    """Which of its dots a glyph has, if it is braille."""
    return (BITS & (glyph - BLANK)) > 0 if BLANK <= glyph < BLANK + 256 else None


def stroke(canvas: Canvas, across: np.ndarray, up: np.ndarray, dashed: bool = False) -> np.ndarray:
    """Each cell's dots for a line through points, given as shares of the canvas. NaN breaks the line."""
    width = 2 * canvas.width
    height = 4 * canvas.height
    levels = (1 - _in_columns(across * (width - 1), up, width).clip(0, 1)) * (height - 1)
    # Each column reaches halfway to its neighbours, so that a steep line has no holes.
    between = np.concatenate([levels[:1], (levels[:-1] + levels[1:]) / 2, levels[-1:]])
    top = np.fmin(np.rint(levels), np.ceil(np.fmin(between[:-1], between[1:])))
    bottom = np.fmax(np.rint(levels), np.floor(np.fmax(between[:-1], between[1:])))
    rows = np.arange(height, dtype=np.float32)[:, None]
    dots = (top.astype(np.float32) <= rows) & (rows <= bottom.astype(np.float32))
    if dashed:  # by whole cells, so that it shows in ASCII too
        dots &= (np.arange(width) % 4 < 2) | (bottom - top > 1)
    bits = dots.reshape(canvas.height, 4, width) * BITS.take(np.arange(width) % 2, axis=1)
    halves = bits.sum(axis=1, dtype=np.uint8)
    return halves[:, ::2] | halves[:, 1::2]


def paint(canvas: Canvas, strokes: Sequence[tuple[np.ndarray, int]]) -> None:
    """Draw strokes, each with its colour. A cell has one ink, so where they meet they take turns."""
    (dots, colour), *others = strokes
    drawn = dots > 0
    canvas.cells[INK][drawn] = colour
    for more, colour in others:
        canvas.cells[INK][(more > 0) & (~drawn | (np.arange(canvas.width) % 2 == 1))] = colour
        dots = dots | more
        drawn = dots > 0
    np.copyto(canvas.cells[GLYPH], dots + np.uint32(BLANK), where=drawn)


def _in_columns(places: np.ndarray, values: np.ndarray, width: int) -> np.ndarray:
    """The mean of the values in each column, and a straight line where there are none."""
    columns = np.rint(places)
    starts = np.concatenate([[True], columns[1:] != columns[:-1]]).nonzero()[0]
    known = np.isfinite(values)
    counts = np.add.reduceat(known, starts, dtype=float)
    means = np.add.reduceat(np.where(known, values, 0), starts) / np.where(counts > 0, counts, np.nan)
    return np.interp(np.arange(width), columns[starts], means, np.nan, np.nan)
