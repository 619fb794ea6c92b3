"""Draws meters, bars and lines without axes, and formats counts.

A canvas is a grid of terminal cells, and its `cells` has a plane each for the glyphs, the inks (foreground
colours) and the papers (background colours). A `Span` is some text with its colour.
"""

from collections.abc import Sequence

import numpy as np

from tuisniff.drawing import braille
from tuisniff.drawing.canvas import GLYPH, INK, PAPER, Canvas, Span
from tuisniff.drawing.colours import PANEL, TRACK

EIGHTHS = np.array([ord(glyph) for glyph in " ▁▂▃▄▅▆▇█"], np.uint32)


def meter(share: float, width: int, ink: int, track: int = TRACK) -> list[Span]:
    """Return a horizontal bar of `width` cells, with a `share` of it filled, to the nearest half cell.

    The filled part has the colour `ink`, and the rest the colour `track`.
    """
    halves = round(min(max(share, 0), 1) * 2 * width)
    filled = "━" * (halves // 2) + "╸" * (halves % 2)
    return [(filled, ink), ("━" * (width - len(filled)), track)]


def chart(canvas: Canvas, series: Sequence[tuple[np.ndarray, int]], low: float = 0, high: float = 1) -> None:
    """Fill the canvas with bare lines, each given as evenly spaced values and a colour. NaN leaves a gap.

    `low` and `high` are the values at the bottom and the top. The lines are drawn in braille dots.
    """
    strokes = []
    for values, colour in series:
        if canvas.cells.size and len(values):
            points = np.resize(values, max(len(values), 2)).astype(float)  # one value makes a level line
            shares = (points - low) / ((high - low) or 1)
            strokes.append((braille.stroke(canvas, np.linspace(0, 1, len(shares)), shares), colour))
    if strokes:
        braille.paint(canvas, strokes)


def bars(canvas: Canvas, values: np.ndarray, colours: np.ndarray | int, high: float = 1) -> None:
    """Fill the canvas with an upright bar in each column, which reaches the top at the value `high`.

    `values` has one value for each column, or one for all. Even 0 gets an eighth of a cell.
    """
    shares = np.clip(values / (high or 1), 0, 1)
    eighths = np.rint(shares * (8 * canvas.height - 1) + 1).astype(int)
    eighths_below_row = 8 * np.arange(canvas.height)[::-1, None]
    filled = np.clip(eighths - eighths_below_row, 0, 8)
    canvas.cells[GLYPH] = EIGHTHS[filled]
    canvas.cells[INK] = colours
    # A full cell has paper of its own colour: many fonts leave seams around the full block.
    canvas.cells[PAPER] = np.where(filled == 8, colours, PANEL)


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 step" or "2,000 steps"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def brief(number: float) -> str:
    """Format a count in a few characters, such as "9,500", "12k" or "1.5M"."""
    for unit, size in (("G", 10**9), ("M", 10**6), ("k", 10**3)):
        if number >= 10 * size:
            return f"{number / size:.0f}{unit}"
        if number >= size and unit != "k":
            return f"{number / size:.1f}{unit}"
    return f"{number:,.0f}"
