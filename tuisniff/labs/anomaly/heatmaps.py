"""An image, its prediction or its errors, as large as a pane allows."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from tuisniff.drawing import quarters
from tuisniff.drawing.canvas import GLYPH, PAPER, Canvas
from tuisniff.drawing.colours import BRIGHT, DARK, GREYS, HEAT, pack, ramp, shade
from tuisniff.drawing.pictures import Picture, Viewport

# Each step is one of the 256 colours: a blend would collapse into three or four of them.
LOUDNESS = np.array(
    [0x080808, 0x00005F, 0x000087, 0x0000AF, 0x005FAF, 0x0087D7, 0x00AFD7, 0x5FD7FF, 0xAFFFFF, 0xFFFFFF],
    np.uint32,
)
BRIGHTNESS = GREYS[::-1]
BACKDROP = ramp(0x080808, 0x9E9E9E, levels=16)  # the input, dim enough for errors to stand out on it
MOVED = np.array([0x121212, 0x005F5F, 0x008787, 0x00AF87, 0x00D7AF, 0x87FFD7, 0xFFFFFF], np.uint32)
HOTTEST = 1.25  # the alarm level at the top of the colour map, at the least
MOST_ZOOM = 2  # doublings


def levels(values: np.ndarray, is_sound: bool, like: np.ndarray | None = None) -> np.ndarray:
    """An image's colours. A spectrogram's cover its own range, or that of one `like` it."""
    if values.ndim == 3:
        return pack(np.rint(255 * values.clip(0, 1)))
    if not is_sound:
        return shade(values, BRIGHTNESS, 0, 1)
    return shade(values, LOUDNESS, *span(values if like is None else like))


def span(values: np.ndarray) -> tuple[float, float]:
    """The range worth drawing."""
    ordered = np.sort(values, axis=None)
    return (
        (float(ordered[len(ordered) // 20]), float(ordered[-1 - len(ordered) // 200]))
        if values.size
        else (0, 1)
    )


def heat(alarm: np.ndarray) -> np.ndarray:
    """A glaring fault stretches the scale, so that its shape still shows."""
    return shade(alarm, HEAT, 0.1, _hottest(alarm))


def _hottest(alarm: np.ndarray) -> float:
    return max(HOTTEST, 0.6 * float(alarm.max(initial=0)))


def overlay(alarm: np.ndarray, image: np.ndarray) -> np.ndarray:
    """The errors that matter in colour, on the image in grey."""
    return np.where(alarm > max(0.6, _hottest(alarm) / 4), heat(alarm), shade(image, BACKDROP, *span(image)))


def by_colour(change: Callable[[np.ndarray], np.ndarray], picture: np.ndarray) -> np.ndarray:
    """A picture with each colour changed alike. A grey one loses its axis of colours."""
    planes = [change(plane) for plane in np.moveaxis(picture, -1, 0)]
    return np.stack(planes, -1) if len(planes) == 3 else planes[0]


def resample(values: np.ndarray, shape: tuple[int, ...], peaks: bool = False) -> np.ndarray:
    """`values` stretched to `shape`. What shrinks is averaged, or with `peaks` keeps its largest value."""
    if values.ndim == 3:
        return by_colour(lambda plane: resample(plane, shape, peaks), values)
    for axis, size in enumerate(shape):
        old = values.shape[axis]
        starts = np.arange(size) * old // size
        if size >= old:
            values = values.take(starts, axis)
        elif peaks:
            values = np.maximum.reduceat(values, starts, axis)
        else:
            values = values @ _shares(old, size).T if axis else _shares(old, size) @ values
    return values


@lru_cache(64)
def _shares(old: int, new: int) -> np.ndarray:
    """How much of each new pixel each old one covers. Whole pixels alone would break thin lines up."""
    edges = np.linspace(0, old, new + 1)[:, None]
    pixels = np.arange(old)
    overlap = np.minimum(edges[1:], pixels + 1) - np.maximum(edges[:-1], pixels)
    return (overlap.clip(0) * new / old).astype(np.float32)


class Heatmap:
    """A picture keeps its proportions. A spectrogram has none, and may `stretch` to the whole canvas.

    The viewport scrolls in the image's own pixels (pairs of them, downwards), so unequal ones can share it.
    """

    def __init__(
        self,
        canvas: Canvas,
        shape: tuple[int, ...],
        stretch: bool,
        viewport: Viewport | None = None,
        reveal: tuple[int, int] | None = None,
    ) -> None:
        viewport = viewport or Viewport()
        viewport.zoom = min(max(viewport.zoom, 0), MOST_ZOOM)
        height, width = (side >> viewport.zoom for side in shape)
        if reveal and viewport.revealed != (reveal, viewport.zoom):
            viewport.revealed = reveal, viewport.zoom
            viewport.y = (reveal[0] - height // 2) // 2
            viewport.x = reveal[1] - width // 2
        viewport.x = min(max(viewport.x, 0), shape[1] - width)
        viewport.y = min(max(viewport.y, 0), (shape[0] - height + 1) // 2)

        scales = np.maximum((2 * canvas.height, canvas.width), 1) / shape
        scales = scales if stretch else np.full(2, scales.min())
        self._size = tuple((np.maximum(np.rint(scales * shape), 1).astype(int) << viewport.zoom).tolist())
        self._scales = np.divide(self._size, shape)
        y, x = np.rint(self._scales * (viewport.y, viewport.x)).astype(int).tolist()
        self._picture = Picture(canvas, self._size, Viewport(viewport.zoom, x, y), fill=True)
        self.canvas = self._picture.canvas
        self._fine = 1.5 * self._size[1] < shape[1]  # then each cell shows two columns, in quarter blocks

    def paint(self, colours: np.ndarray) -> None:
        if self._fine:
            quarters.paint(self.canvas, colours)
        else:
            self._picture.paint(colours)

    def _at(self, row: int, column: int) -> tuple[int, int]:
        return int((row + 0.5) * self._scales[0]), int((column + 0.5) * self._scales[1])

    def sample(self, values: np.ndarray, peaks: bool = False) -> np.ndarray:
        if values.ndim == 3:
            return by_colour(self.sample, values)
        if not self._fine:
            return self._picture.sample(resample(values, self._size, peaks))
        wide = resample(values, (self._size[0], 2 * self._size[1]), peaks)
        return np.dstack([self._picture.sample(wide[:, half::2]) for half in (0, 1)]).reshape(
            -1, 2 * self.canvas.width
        )

    def under(self, x: int, y: int) -> tuple[int, int]:
        row, column = (np.add(self._picture.under(x, y), 0.5) / self._scales).astype(int).tolist()
        return row, column

    def bracket(self, row: int, column: int) -> None:
        """Point at a pixel from both sides, so that it stays in sight."""
        y, x = self._at(row, column)
        gap = 2 + int(self._scales[1])
        for side, arrow in (-gap, "▶"), (gap, "◀"):
            self._picture.mark(y, x + side, arrow, BRIGHT)
            self.canvas.cells[PAPER][self.canvas.cells[GLYPH] == ord(arrow)] = DARK

    def mark(self, row: int, column: int, glyph: str, ink: int) -> None:
        self._picture.mark(*self._at(row, column), glyph, ink)
