"""Draws thin lines, in the two by four dots that a braille glyph gives each cell.

A canvas is a grid of terminal cells. Its `cells[GLYPH]` holds their code points and its `cells[INK]` their
foreground colours, each as (height, width).
"""

from collections.abc import Sequence

import numpy as np

from tuisniff.drawing.canvas import GLYPH, INK, Canvas

BLANK = 0x2800  # the braille glyph that has no dots
DOTS_ACROSS = 2
DOTS_DOWN = 4
BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]], np.uint8)  # by row and column


def dots_of(glyph: int) -> np.ndarray | None:
    """Return a 4 x 2 mask of a glyph's dots, or None if it is not braille."""
    return (BITS & (glyph - BLANK)) > 0 if BLANK <= glyph < BLANK + 256 else None


def stroke(canvas: Canvas, across: np.ndarray, up: np.ndarray, dashed: bool = False) -> np.ndarray:
    """Return each cell's dots, as bits, for a line through some points.

    The result is (height, width). The points are given as shares of the canvas's width and height, from
    its bottom left. NaN breaks the line.
    """
    width = DOTS_ACROSS * canvas.width
    height = DOTS_DOWN * canvas.height
    shares = _column_means(across * (width - 1), up, width).clip(0, 1)
    top, bottom = _column_extents((1 - shares) * (height - 1))
    rows = np.arange(height, dtype=np.float32)[:, None]
    dots = (top.astype(np.float32) <= rows) & (rows <= bottom.astype(np.float32))
    if dashed:  # by whole cells, so that it shows in ASCII too
        in_even_cell = np.arange(width) % (2 * DOTS_ACROSS) < DOTS_ACROSS
        is_steep = bottom - top > 1
        dots &= in_even_cell | is_steep
    bits = dots.reshape(canvas.height, DOTS_DOWN, width) * BITS.take(np.arange(width) % DOTS_ACROSS, axis=1)
    half_cells = bits.sum(axis=1, dtype=np.uint8)
    return half_cells[:, ::2] | half_cells[:, 1::2]


def _column_extents(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first and last row of dots to fill in each column, given the line's row there.

    Each column reaches halfway to its neighbours, so that a steep line has no holes.
    """
    between = np.concatenate([levels[:1], (levels[:-1] + levels[1:]) / 2, levels[-1:]])
    top = np.fmin(np.rint(levels), np.ceil(np.fmin(between[:-1], between[1:])))
    bottom = np.fmax(np.rint(levels), np.floor(np.fmax(between[:-1], between[1:])))
    return top, bottom


def paint(canvas: Canvas, strokes: Sequence[tuple[np.ndarray, int]]) -> None:
    """Draw results of `stroke`, each with its colour. Where they meet, their colours alternate by column."""
    (dots, colour), *others = strokes
    drawn = dots > 0
    canvas.cells[INK][drawn] = colour
    for more, colour in others:
        odd_columns = np.arange(canvas.width) % 2 == 1
        canvas.cells[INK][(more > 0) & (~drawn | odd_columns)] = colour
        dots = dots | more
        drawn = dots > 0
    np.copyto(canvas.cells[GLYPH], dots + np.uint32(BLANK), where=drawn)


def _column_means(places: np.ndarray, values: np.ndarray, width: int) -> np.ndarray:
    """Return the mean of the values in each column, and interpolate where there are none.

    `places` gives each value's position, in rising order, among `width` columns of dots.
    """
    columns = np.rint(places)
    starts = np.concatenate([[True], columns[1:] != columns[:-1]]).nonzero()[0]
    known = np.isfinite(values)
    counts = np.add.reduceat(known, starts, dtype=float)
    sums = np.add.reduceat(np.where(known, values, 0), starts)
    means = sums / np.where(counts > 0, counts, np.nan)
    return np.interp(np.arange(width), columns[starts], means, left=np.nan, right=np.nan)
