"""Draws four pixels to a cell, in the two of their colours that stand best for all.

A terminal cell has only a glyph, a foreground colour (its ink) and a background colour (its paper). The glyph
is a quarter-block character, which says which quarters take the ink. `cells` is (3, height, width), with the
planes `GLYPH`, `INK` and `PAPER`. Colours are 0xRRGGBB.
"""

from itertools import combinations

import numpy as np

from tuisniff.drawing.canvas import GLYPH, INK, PAPER, UPPER_HALF, Canvas

# By which quarters are inked, a bit each: top left, top right, bottom left, bottom right.
QUARTERS = np.array([ord(glyph) for glyph in " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"], np.uint32)
FIRST, SECOND = np.array(list(combinations(range(4), 2))).T  # the six pairs of a cell's four pixels
PAIRS = np.arange(len(FIRST), dtype=np.int16)[:, None]
PAIR_BITS = 3  # enough for a pair's number
BITS = np.array([1, 2, 4, 8], np.uint8)[:, None]
SHIFTS = np.array([16, 8, 0], np.uint32)[:, None, None]  # to red, green and blue
TOP_LEFT = 0b0001
BOTTOM_LEFT = 0b0100
LEFT = 0b0101
RIGHT = 0b1010
ALL = 0b1111


def paint(canvas: Canvas, image: np.ndarray) -> None:
    """Draw an array of colours that has two columns and two rows for each cell of the canvas."""
    rows = len(image) // 2
    width = image.shape[1] // 2
    if len(image) % 2:
        canvas.pixels(0, rows, image[-1:, ::2])  # an odd last row is drawn in upper half blocks
    pixels = image[: 2 * rows].reshape(rows, 2, width, 2).transpose(1, 3, 0, 2).reshape(4, -1)
    inked, ink, paper = _best_split(pixels)

    # Each split is drawn in one way, so that a cell that looks the same is not sent again: with the top left
    # inked, except that two columns are drawn with the right one inked.
    swapped = ((inked & TOP_LEFT) == 0) | (inked == LEFT)
    swapped &= inked != RIGHT
    inked = np.where(swapped, ALL - inked, inked)
    ink, paper = np.where(swapped, paper, ink), np.where(swapped, ink, paper)

    cells = canvas.cells[:, :rows, :width]
    cells[GLYPH] = np.where(inked == ALL, UPPER_HALF, QUARTERS.take(inked)).reshape(rows, width)
    cells[INK] = ink.reshape(rows, width)
    cells[PAPER] = paper.reshape(rows, width)


def _best_split(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each cell, choose the two of its pixels' colours that leave the least error.

    `pixels` has shape (4, cells). Return the bits of the quarters that take the ink, the ink and the paper.
    """
    red, green, blue = (pixels >> SHIFTS).astype(np.uint8).astype(np.int16)
    distances = abs(red[:, None] - red) + 2 * abs(green[:, None] - green) + abs(blue[:, None] - blue)
    to_first = distances[FIRST]  # (pair, quarter, cell)
    to_second = distances[SECOND]
    errors = np.minimum(to_first, to_second).sum(axis=1, dtype=np.int16)
    # The least error is found with its pair's number in the lowest bits, which is far quicker than `argmin`.
    best_pair = (errors << PAIR_BITS | PAIRS).min(axis=0) & (2**PAIR_BITS - 1)
    inked_by_pair = ((to_first <= to_second) * BITS).sum(axis=1, dtype=np.uint8)

    count = pixels.shape[1]
    cell = np.arange(count)
    inked = inked_by_pair.take(best_pair.astype(np.intp) * count + cell)
    ink = pixels.take(FIRST.take(best_pair) * count + cell)
    paper = pixels.take(SECOND.take(best_pair) * count + cell)
    return inked, ink, paper


def to_halves(cells: np.ndarray) -> None:
    """Redraw quarter blocks as half blocks, in place, for a terminal that has no quarters.

    Each cell that `paint` split keeps only its two left pixels.
    """
    glyphs = cells[GLYPH]
    split = (glyphs == ord("▐")) | ((glyphs >= ord("▖")) & (glyphs <= ord("▟")))
    inked = (glyphs[split][:, None] == QUARTERS).argmax(axis=1)
    ink = cells[INK][split]
    paper = cells[PAPER][split]
    cells[INK][split] = np.where(inked & TOP_LEFT, ink, paper)
    cells[PAPER][split] = np.where(inked & BOTTOM_LEFT, ink, paper)
    glyphs[split] = UPPER_HALF
