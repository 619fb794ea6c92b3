"""A grid of coloured cells. Everything on the screen and in an exported picture is painted on one.

A cell is one character of a terminal: a glyph, in a foreground colour (its ink) on a background colour (its
paper). Colours are 0xRRGGBB. A spot is an area with a handler for the mouse or the arrow keys.
"""

import textwrap
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from rich.cells import get_character_cell_size

from tuisniff.core.errors import printable
from tuisniff.drawing import clusters
from tuisniff.drawing.colours import PANEL, TEXT

GLYPH, INK, PAPER = range(3)  # the planes of `Canvas.cells`: code point, foreground and background
SPACE = ord(" ")
UPPER_HALF = ord("▀")
OVERHANG = 0  # the glyph in the cell that a wide character spills into
UNBOUNDED = 10**6  # a width or height that reaches the far edge

Span = str | tuple[str, int] | tuple[str, int, int]  # words; their colour; the colour behind them
Text = str | Sequence[Span]


class Spot(NamedTuple):
    """A part of the canvas that answers the mouse or the arrow keys.

    For a "click" or a "drag", `act` takes a cell, counted from the spot's corner. For the "wheel", it takes
    columns and rows to scroll by. For the "arrows", it takes columns and rows to move by, and returns how
    many places on that is among the items, such as neurons, that the spot shows.
    """

    gesture: str
    x: int
    y: int
    width: int
    height: int
    act: Callable[[int, int], Any]


class Canvas:
    """Cells, each a glyph in ink on paper. Whatever falls outside is clipped."""

    def __init__(self, width: int, height: int, paper: int = PANEL) -> None:
        self.width = max(width, 0)
        self.height = max(height, 0)
        self.cells = np.empty((3, self.height, self.width), np.uint32)
        self.spots: list[Spot] = []
        self.origin = (0, 0)  # x and y of its corner, on the outermost canvas
        self.fill(paper)

    def window(self, x: int = 0, y: int = 0, width: int = UNBOUNDED, height: int = UNBOUNDED) -> "Canvas":
        """Return a part of this canvas, with its own coordinates. By default it reaches the far edges."""
        # A frame takes hundreds of windows, and `max` is slow.
        left = x if x > 0 else 0
        top = y if y > 0 else 0
        right = left + width if width > 0 else 0
        bottom = top + height if height > 0 else 0
        part = object.__new__(Canvas)  # it shares these cells, so it must not make its own
        part.cells = self.cells[:, top:bottom, left:right]
        _, part.height, part.width = part.cells.shape
        part.spots = self.spots
        part.origin = (self.origin[0] + left, self.origin[1] + top)
        return part

    def copy(self) -> "Canvas":
        """Return a canvas with the same cells, and no spots."""
        canvas = Canvas(self.width, self.height)
        canvas.cells[:] = self.cells
        return canvas

    def fill(self, paper: int = PANEL, glyph: str = " ", ink: int = TEXT) -> None:
        self.cells[:] = _cell(glyph, ink, paper)

    def text(self, x: int, y: int, text: Text, ink: int = TEXT) -> int:
        """Write one line, with an ellipsis if it is too long. Return the column after it."""
        if not 0 <= y < self.height:
            return x
        x = x if x > 0 else 0
        line, papers = _line(text if isinstance(text, str) else tuple(text), ink)
        end = x + line.shape[1]
        for start, stop, paper in papers:
            self.cells[PAPER, y, x + start : x + stop] = paper
        if end <= self.width:
            self.cells[:PAPER, y, x:end] = line
            return end
        row = self.cells[:PAPER, y]
        row[:, x:] = line[:, : max(self.width - x, 0)]
        ends_in_wide_character = self.width > 1 and row[GLYPH, -1] == OVERHANG
        replaced = 2 if ends_in_wide_character else 1
        row[GLYPH, -replaced:] = ord("…")
        return self.width

    def centre(self, y: int, text: Text, ink: int = TEXT) -> None:
        """Write one line in the middle of row `y`."""
        self.text((self.width - length(text)) // 2, y, text, ink)

    def paragraph(self, y: int, words: str, ink: int = TEXT) -> int:
        """Write wrapped and centred lines. Return the row after them."""
        for line in textwrap.wrap(words, max(self.width, 1)):
            self.centre(y, line, ink)
            y += 1
        return y

    def pixels(self, x: int, y: int, image: np.ndarray) -> None:
        """Draw an array of colours, two square pixels to a cell, from cell (`x`, `y`)."""
        cells = self.window(x, y, image.shape[1], (len(image) + 1) // 2).cells
        _, rows, columns = cells.shape
        image = image[: 2 * rows, :columns]
        cells[GLYPH] = UPPER_HALF
        cells[INK] = image[0::2]
        cells[PAPER, : len(image) // 2] = image[1::2]

    def on(self, gesture: str, act: Callable[[int, int], Any]) -> None:
        """Make `act` answer a gesture anywhere on this canvas. Later spots lie over earlier ones."""
        self.spots.append(Spot(gesture, *self.origin, self.width, self.height, act))

    def make_button(self, answer: object) -> None:
        """Make this canvas a button: a click anywhere on it returns `answer`."""
        self.on("click", lambda x, y: answer)

    def spot_at(self, x: int, y: int, *gestures: str) -> Spot | None:
        """Return the topmost spot under a cell that answers one of the gestures."""
        for spot in reversed(self.spots):
            if spot.gesture in gestures and 0 <= x - spot.x < spot.width and 0 <= y - spot.y < spot.height:
                return spot
        return None

    def first_spot(self, gesture: str) -> Spot | None:
        """Return the earliest spot for a gesture, wherever it is."""
        return next((spot for spot in self.spots if spot.gesture == gesture), None)

    def lines(self) -> list[str]:
        """Return each row as plain text."""
        return ["".join(map(clusters.text_of, row[row != OVERHANG])) for row in self.cells[GLYPH]]


def length(text: Text) -> int:
    """Return how many cells `text` takes."""
    line, _ = _line(text if isinstance(text, str) else tuple(text), TEXT)
    return line.shape[1]


def wrap(words: str, width: int, most: int | None = None) -> list[str]:
    """Break words into lines that fit `width` cells, and keep at `most` so many."""
    words = printable(words)
    widest = max(map(get_character_cell_size, words), default=1)
    characters_per_line = max(width // max(widest, 1), 2)
    return textwrap.wrap(words, characters_per_line, max_lines=most, placeholder="…")


@lru_cache(256)
def _cell(glyph: str, ink: int, paper: int) -> np.ndarray:
    """Return one cell, in a shape that broadcasts over a canvas."""
    return np.array([ord(glyph), ink, paper], np.uint32).reshape(3, 1, 1)


@lru_cache(4096)
def _line(text: str | tuple[Span, ...], ink: int) -> tuple[np.ndarray, list[tuple[int, int, int]]]:
    """Turn text into cells.

    Return a row of glyphs above a row of inks, and the start, stop and paper of each span that has a paper.
    """
    glyphs = []
    inks = []
    papers = []
    start = 0
    spans = [text] if isinstance(text, str) else text
    for span in spans:
        words, colour, *paper = (span, ink) if isinstance(span, str) else span
        glyphs.append(_glyphs(words))
        cells = len(glyphs[-1]) // 4
        if paper:
            papers.append((start, start + cells, paper[0]))
        inks.append(int(colour).to_bytes(4, "little") * cells)
        start += cells
    return np.frombuffer(b"".join(glyphs + inks), "<u4").reshape(2, -1), papers


@lru_cache(4096)
def _glyphs(words: str) -> bytes:
    """Return four bytes for each cell. Control characters become spaces, so users' text stays text."""
    if words.isascii() and words.isprintable():
        return words.encode("utf-32-le")
    split = clusters.split(printable(words))
    return b"".join(glyph.to_bytes(4 * cells, "little") for glyph, cells in split)  # an `OVERHANG` is 0
