"""Pictures that fill their panes: enlarged by whole steps, or shrunk, then zoomed and panned."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, log2
from typing import Any

import numpy as np

from tuisniff.drawing import quarters
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import PANEL

Reducer = Callable[..., Any]  # np.mean, np.max or the like: it takes an `axis`


@dataclass
class Viewport:
    """How far one pane is zoomed and scrolled, in cells. Whatever paints the pane keeps it in bounds."""

    zoom: int = 0
    x: int = 0
    y: int = 0
    revealed: object = None

    def scroll(self, columns: int, rows: int) -> None:
        self.x, self.y = self.x + columns, self.y + rows

    def show(self, what: object, box: tuple[int, int, int, int], canvas: Canvas) -> None:
        """Scroll `box` (x, y, width, height) into view, once: the user may then scroll away from it."""
        if what != self.revealed:
            x, y, width, height = box
            self.x = min(max(self.x, x + width - canvas.width), x)
            self.y = min(max(self.y, y + height - canvas.height), y)
            self.revealed = what

    def confine(self, width: int, height: int, canvas: Canvas) -> None:
        """Keep within something of `width` x `height` cells."""
        self.x = max(min(self.x, width - canvas.width), 0)
        self.y = max(min(self.y, height - canvas.height), 0)


def enlarge(image: np.ndarray, times: int) -> np.ndarray:
    return image.repeat(times, axis=-2).repeat(times, axis=-1) if times > 1 else image


def shrink(values: np.ndarray, times: int, reduce: Reducer = np.mean, across: int = 0) -> np.ndarray:
    """One value for each block of `times` rows and as many columns, or `across`, over the last two axes."""
    if times == 1:
        return values
    (*rest, height, width) = values.shape
    across = across or times
    if height % times or width % across:
        values = np.pad(values, [(0, 0)] * len(rest) + [(0, -height % times), (0, -width % across)], "edge")
    blocks = values.reshape(*rest, -(-height // times), times, -(-width // across), across)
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
        self.shape = shape
        viewport = viewport or Viewport()
        scale = min(max(canvas.width, 1) / shape[1], max(2 * canvas.height, 1) / shape[0])
        if cells:
            scale = max(scale // 2 * 2, 2)
        elif not fill:
            scale = int(scale) or 1 / ceil(1 / scale)
        viewport.zoom = min(max(viewport.zoom, 0), max(int(log2(16 / scale)), 0))
        self.scale = scale = scale * 2**viewport.zoom
        height, width = (max(round(side * scale), 1) for side in shape)
        if reveal:
            y, x = reveal
            viewport.show(
                (reveal, scale),
                (int(x * scale), int(y * scale / 2), int(scale) + 1, int(scale / 2) + 1),
                canvas,
            )
        rows = (height + 1) // 2
        viewport.confine(width, rows, canvas)
        self.canvas = canvas.window((canvas.width - width) // 2, (canvas.height - rows) // 2, width, rows)
        # The array's row and column under each pixel in view.
        self._rows = _sampled(shape[0], height)[2 * viewport.y :][: 2 * self.canvas.height]
        self._columns = _sampled(shape[1], width)[viewport.x :][: self.canvas.width]
        self._split = split = 2 if fine and width < shape[1] else 1  # pixels across a cell
        self._across = _sampled(shape[1], split * width)[split * viewport.x :][: split * self.canvas.width]

    def sample(self, values: np.ndarray, reduce: Reducer = np.mean) -> np.ndarray:
        """The value at each pixel in view. Where a pixel covers several, `reduce` joins them."""
        times = ceil(1 / self.scale - 1e-9)
        across = -(-times // self._split)
        return shrink(values, times, reduce, across)[self._rows // times].take(self._across // across, axis=1)

    def paint(self, colours: np.ndarray) -> None:
        """Draw a colour for each pixel of a `sample`."""
        if self._split > 1:
            quarters.paint(self.canvas, colours)
        else:
            self.canvas.pixels(0, 0, colours)

    def under(self, x: int, y: int) -> tuple[int, int]:
        """The array's row and column under a cell of `self.canvas`, or under the nearest one."""
        row = self._rows[min(max(2 * y, 0), len(self._rows) - 1)]
        return int(row), int(self._columns[min(max(x, 0), len(self._columns) - 1)])

    def mark(self, row: int, column: int, glyph: str, ink: int) -> None:
        """Put a glyph on one value of the array, if that is in view."""
        if self._rows.size and self._columns.size:
            slack = 1 / self.scale
            y = _middle(self._rows, row, slack)
            x = _middle(self._columns, column, slack)
            if y is not None and x is not None:
                self.canvas.text(x, y // 2, glyph, ink)


@lru_cache(64)
def _sampled(values: int, pixels: int) -> np.ndarray:
    """Which of so many values lies under the middle of each of so many pixels."""
    return (2 * np.arange(pixels) + 1) * values // (2 * pixels)


def _middle(indices: np.ndarray, index: int, slack: float) -> int | None:
    distance = np.abs(indices - index)
    nearest = np.flatnonzero(distance == distance.min())
    return int(nearest[len(nearest) // 2]) if distance.min() < slack else None


def show(
    canvas: Canvas, values: np.ndarray, colour: Callable[[np.ndarray], np.ndarray], reduce: Reducer = np.mean
) -> None:
    """Paint a whole array as large as it fits."""
    picture = Picture(canvas, values.shape, fine=True)
    picture.paint(colour(picture.sample(values, reduce)))


def mosaic(images: np.ndarray, columns: int) -> np.ndarray:
    """Coloured images of one size as a single image, a pixel apart."""
    count, height, width = images.shape
    rows = -(-count // columns)
    padded = np.pad(images, [(0, rows * columns - count), (0, 1), (0, 1)], constant_values=PANEL)
    joined = padded.reshape(rows, columns, height + 1, width + 1).swapaxes(1, 2)
    return joined.reshape(rows * (height + 1), -1)[:-1, :-1]
