"""Draws pictures that fill their panes: enlarged by whole steps, or shrunk, then zoomed and panned.

A canvas is a grid of terminal cells. Each cell shows two square pixels, one above the other, or four narrow
ones if it is drawn with quarter-block characters. Colours are 0xRRGGBB. To draw an array, make a `Picture`,
take its `sample` of the values, colour that, and pass it to `paint`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, log2
from typing import Any

import numpy as np

from tuisniff.drawing import quarters
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import PANEL
from tuisniff.drawing.cursor import paint_cursor

Reducer = Callable[..., Any]  # np.mean, np.max or the like: it takes an `axis`
LARGEST_SCALE = 16  # pixels to a value, beyond which a picture does not zoom


@dataclass
class Viewport:
    """How far one pane is zoomed and scrolled, in cells. Whatever paints the pane keeps it in bounds."""

    zoom: int = 0  # in steps; each doubles the scale of a `Picture`
    x: int = 0
    y: int = 0
    revealed: object = None  # what `show` last scrolled to

    def scroll(self, columns: int, rows: int) -> None:
        self.x += columns
        self.y += rows

    def show(self, what: object, box: tuple[int, int, int, int], canvas: Canvas) -> None:
        """Scroll `box` (x, y, width, height) into view, once: the user may then scroll away from it.

        `what` identifies the thing in the box. Nothing moves if it is the same as at the last call.
        """
        if what != self.revealed:
            x, y, width, height = box
            self.x = min(max(self.x, x + width - canvas.width), x)
            self.y = min(max(self.y, y + height - canvas.height), y)
            self.revealed = what

    def confine(self, width: int, height: int, canvas: Canvas) -> None:
        """Limit the scrolling, so that the canvas stays within contents of `width` x `height` cells."""
        self.x = max(min(self.x, width - canvas.width), 0)
        self.y = max(min(self.y, height - canvas.height), 0)


def enlarge(image: np.ndarray, times: int) -> np.ndarray:
    """Repeat each value so many `times` along both of the last two axes."""
    return image.repeat(times, axis=-2).repeat(times, axis=-1) if times > 1 else image


def shrink(values: np.ndarray, times: int, reduce: Reducer = np.mean, across: int = 0) -> np.ndarray:
    """Reduce each block of the last two axes to one value.

    A block has `times` rows, and as many columns unless `across` is given. Edges are padded to whole blocks.
    """
    if times == 1:
        return values
    *leading, height, width = values.shape
    across = across or times
    rows = ceil(height / times)
    columns = ceil(width / across)
    if height % times or width % across:
        padding = [(0, rows * times - height), (0, columns * across - width)]
        values = np.pad(values, [(0, 0)] * len(leading) + padding, "edge")
    blocks = values.reshape(*leading, rows, times, columns, across)
    return reduce(blocks, axis=(-3, -1))


class Picture:
    """An array of `shape`, centred on a canvas at the largest scale that fits.

    Pixels stay all of one size, unless `fill` stretches the picture to the canvas, as suits a map.
    With `cells`, each value takes whole cells, so that the mouse can reach it; the picture may then scroll.
    With `fine`, one that has to shrink keeps twice the columns, in quarter blocks.
    """

    def __init__(
        self,
        canvas: Canvas,
        shape: tuple[int, ...],
        viewport: Viewport | None = None,
        *,
        fill: bool = False,
        cells: bool = False,
        fine: bool = False,
        reveal: tuple[int, int] | None = None,
    ) -> None:
        """`reveal` is a row and column of the array to scroll into view."""
        self.shape = shape
        array_height, array_width = shape
        viewport = viewport or Viewport()
        fitting_scale = _fitting_scale(canvas, shape, fill, cells)
        most_zoom = max(int(log2(LARGEST_SCALE / fitting_scale)), 0)
        viewport.zoom = min(max(viewport.zoom, 0), most_zoom)
        self.scale = fitting_scale * 2**viewport.zoom  # pixels to a value; a cell is one wide and two high

        height = max(round(array_height * self.scale), 1)
        width = max(round(array_width * self.scale), 1)
        rows = ceil(height / 2)
        if reveal:
            viewport.show((reveal, self.scale), self._box_around(*reveal), canvas)
        viewport.confine(width, rows, canvas)
        self.canvas = canvas.window((canvas.width - width) // 2, (canvas.height - rows) // 2, width, rows)

        # The array's row under each row of pixels in view, and its column under each cell and each pixel.
        self._rows = _sampled(array_height, height)[2 * viewport.y :][: 2 * self.canvas.height]
        self._columns = _sampled(array_width, width)[viewport.x :][: self.canvas.width]
        self._pixels_across_cell = 2 if fine and width < array_width else 1
        pixel_columns = _sampled(array_width, self._pixels_across_cell * width)
        first = self._pixels_across_cell * viewport.x
        self._pixel_columns = pixel_columns[first : first + self._pixels_across_cell * self.canvas.width]

    def _box_around(self, row: int, column: int) -> tuple[int, int, int, int]:
        """Return the x, y, width and height of the cells that show one value."""
        scale = self.scale
        return int(column * scale), int(row * scale / 2), int(scale) + 1, int(scale / 2) + 1

    def sample(self, values: np.ndarray, reduce: Reducer = np.mean) -> np.ndarray:
        """Return the value at each pixel in view. Where a pixel covers several, `reduce` joins them."""
        block_height = ceil(1 / self.scale - 1e-9)  # a rounding error must not add a row
        block_width = ceil(block_height / self._pixels_across_cell)
        blocks = shrink(values, block_height, reduce, block_width)
        return blocks[self._rows // block_height].take(self._pixel_columns // block_width, axis=1)

    def paint(self, colours: np.ndarray) -> None:
        """Draw a colour for each pixel of a `sample`."""
        if self._pixels_across_cell > 1:
            quarters.paint(self.canvas, colours)
        else:
            self.canvas.pixels(0, 0, colours)

    def under(self, x: int, y: int) -> tuple[int, int]:
        """Return the array's row and column under a cell of `self.canvas`, or under the nearest one."""
        row = self._rows[min(max(2 * y, 0), len(self._rows) - 1)]
        column = self._columns[min(max(x, 0), len(self._columns) - 1)]
        return int(row), int(column)

    def mark(self, row: int, column: int, glyph: str, ink: int) -> None:
        """Put a glyph on one value of the array, if that is in view."""
        if cell := self._cell_of(row, column):
            self.canvas.text(*cell, glyph, ink)

    def cursor(self, row: int, column: int, glyph: str = "◆") -> None:
        """Put the user's cursor on one value of the array, if that is in view. It shows on any colours."""
        if cell := self._cell_of(row, column):
            paint_cursor(self.canvas, *cell, glyph)

    def _cell_of(self, row: int, column: int) -> tuple[int, int] | None:
        """Return the x and y of the cell in the middle of one value, or None if that is out of view."""
        if not (self._rows.size and self._columns.size):
            return None
        slack = 1 / self.scale
        y = _middle(self._rows, row, slack)
        x = _middle(self._columns, column, slack)
        return None if y is None or x is None else (x, y // 2)


def _fitting_scale(canvas: Canvas, shape: tuple[int, ...], fill: bool, cells: bool) -> float:
    """Return the pixels to a value at which an array fits a canvas. See `Picture` for the options."""
    height, width = shape
    exact = min(max(canvas.width, 1) / width, max(2 * canvas.height, 1) / height)
    if cells:
        return max(exact // 2 * 2, 2)  # even, since a cell is two pixels high
    if fill:
        return exact
    if exact >= 1:
        return int(exact)
    return 1 / ceil(1 / exact)


@lru_cache(64)
def _sampled(values: int, pixels: int) -> np.ndarray:
    """Return which of so many values lies under the middle of each of so many pixels."""
    return (2 * np.arange(pixels) + 1) * values // (2 * pixels)


def _middle(indices: np.ndarray, index: int, slack: float) -> int | None:
    """Return the middle one of the pixels whose index is nearest to `index`, if it is within `slack`."""
    distance = np.abs(indices - index)
    nearest = np.flatnonzero(distance == distance.min())
    return int(nearest[len(nearest) // 2]) if distance.min() < slack else None


def show(
    canvas: Canvas, values: np.ndarray, colour: Callable[[np.ndarray], np.ndarray], reduce: Reducer = np.mean
) -> None:
    """Paint a whole array as large as it fits. `colour` turns an array of values into one of colours."""
    picture = Picture(canvas, values.shape, fine=True)
    picture.paint(colour(picture.sample(values, reduce)))


def mosaic(images: np.ndarray, columns: int) -> np.ndarray:
    """Join coloured images of one size into a single image, a pixel apart."""
    count, height, width = images.shape
    rows = ceil(count / columns)
    padded = np.pad(images, [(0, rows * columns - count), (0, 1), (0, 1)], constant_values=PANEL)
    joined = padded.reshape(rows, columns, height + 1, width + 1).swapaxes(1, 2)
    return joined.reshape(rows * (height + 1), -1)[:-1, :-1]
