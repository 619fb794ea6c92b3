"""Four pixels to a cell, in the two of their colours that stand best for all."""

from itertools import combinations

import numpy as np

from tuisniff.drawing.canvas import GLYPH, INK, PAPER, UPPER_HALF, Canvas

# By which quarters are inked, a bit each: top left, top right, bottom left, bottom right.
QUARTERS = np.array([ord(glyph) for glyph in " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"], np.uint32)
FIRST, SECOND = np.array(list(combinations(range(4), 2))).T
PAIRS = np.arange(len(FIRST), dtype=np.int16)[:, None]
BITS = np.array([1, 2, 4, 8], np.uint8)[:, None]
SHIFTS = np.array([16, 8, 0], np.uint32)[:, None, None]  # to red, green and blue
LEFT = 5
ALL = 15


def paint(canvas: Canvas, image: np.ndarray) -> None:
    """Draw an array of colours that is twice as wide as the canvas."""
    rows = len(image) // 2
    width = image.shape[1] // 2
    if len(image) % 2:
        canvas.pixels(0, rows, image[-1:, ::2])
    four = image[: 2 * rows].reshape(rows, 2, width, 2).transpose(1, 3, 0, 2).reshape(4, -1)
    red, green, blue = (four >> SHIFTS).astype(np.uint8).astype(np.int16)
    apart = abs(red[:, None] - red) + 2 * abs(green[:, None] - green) + abs(blue[:, None] - blue)
    firsts = apart[FIRST]
    seconds = apart[SECOND]
    # The least error is found with its pair's number in the lowest bits, which is far quicker than `argmin`.
    pair = (np.minimum(firsts, seconds).sum(axis=1, dtype=np.int16) << 3 | PAIRS).min(axis=0) & 7
    count = rows * width
    splits = ((firsts <= seconds) * BITS).sum(axis=1, dtype=np.uint8)
    cell = np.arange(count)
    inked = splits.take(pair.astype(np.intp) * count + cell)
    ink, paper = (four.take(which.take(pair) * count + cell) for which in (FIRST, SECOND))
    # Each split is drawn in one way, so that a cell that looks the same is not sent again.
    turned = (inked % 2 == 0) | (inked == LEFT)
    turned &= inked != ALL - LEFT
    inked = np.where(turned, ALL - inked, inked)
    ink, paper = np.where(turned, paper, ink), np.where(turned, ink, paper)
    cells = canvas.cells[:, :rows, :width]
    cells[GLYPH] = np.where(inked == ALL, UPPER_HALF, QUARTERS.take(inked)).reshape(rows, width)
    cells[INK] = ink.reshape(rows, width)
    cells[PAPER] = paper.reshape(rows, width)


def to_halves(cells: np.ndarray) -> None:
    """Leave only the left pixels of each cell that `paint` split, for a terminal that has no quarters."""
    glyphs = cells[GLYPH]
    split = (glyphs == ord("▐")) | ((glyphs >= ord("▖")) & (glyphs <= ord("▟")))
    inked = (glyphs[split][:, None] == QUARTERS).argmax(axis=1)
    ink = cells[INK][split]
    paper = cells[PAPER][split]
    cells[INK][split] = np.where(inked & 1, ink, paper)
    cells[PAPER][split] = np.where(inked & 4, ink, paper)
    glyphs[split] = UPPER_HALF
