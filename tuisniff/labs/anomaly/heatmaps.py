"""Colours and resamples an image, its prediction or its errors, to paint it as large as a pane allows.

It serves the anomaly lab, whose images are spectrograms (`is_sound`) or pictures. An image is (height,
width), or (height, width, colours). An alarm level is a pixel's error, scaled so that 1 would make the image
suspect. Colours are packed as 0xRRGGBB, and `shade(values, colours, low, high)` maps values onto them. A cell
of the terminal shows two pixels, one above the other, or four in quarter blocks. A `Viewport` holds a pane's
zoom, in doublings, and how far it is scrolled.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from tuisniff.drawing import quarters
from tuisniff.drawing.canvas import GLYPH, PAPER, Canvas
from tuisniff.drawing.colours import BRIGHT, DARK, GREYS, HEAT, pack, ramp, shade
from tuisniff.drawing.pictures import Picture, Viewport

# For spectrograms. Each step is one of a terminal's 256 colours: a blend would collapse into three or four.
LOUDNESS = np.array(
    [0x080808, 0x00005F, 0x000087, 0x0000AF, 0x005FAF, 0x0087D7, 0x00AFD7, 0x5FD7FF, 0xAFFFFF, 0xFFFFFF],
    np.uint32,
)
BRIGHTNESS = GREYS[::-1]
BACKDROP = ramp(0x080808, 0x9E9E9E, levels=16)  # the input, dim enough for errors to stand out on it
# For how far each pixel's weights have moved from their first values.
MOVED = np.array([0x121212, 0x005F5F, 0x008787, 0x00AF87, 0x00D7AF, 0x87FFD7, 0xFFFFFF], np.uint32)
COOLEST = 0.1  # the alarm level at the bottom of the colour map
HOTTEST = 1.25  # and at the top, at the least
LEAST_OVERLAID = 0.6  # lower alarm levels are left out of an overlay
MOST_ZOOM = 2  # doublings
QUARTERS_FROM = 1.5  # an image that must shrink by more than this is painted in quarter blocks


def image_colours(values: np.ndarray, is_sound: bool, range_of: np.ndarray | None = None) -> np.ndarray:
    """Return an image's packed colours. A spectrogram's cover its own range, or that of `range_of`."""
    if values.ndim == 3:
        return pack(np.rint(255 * values.clip(0, 1)))
    if not is_sound:
        return shade(values, BRIGHTNESS, 0, 1)
    return shade(values, LOUDNESS, *display_range(values if range_of is None else range_of))


def display_range(values: np.ndarray) -> tuple[float, float]:
    """Return the range of values that is worth drawing, which omits the lowest 5% and the highest 0.5%."""
    if not values.size:
        return 0, 1
    ordered = np.sort(values, axis=None)
    low = ordered[len(ordered) // 20]
    high = ordered[-1 - len(ordered) // 200]
    return float(low), float(high)


def heat(alarm: np.ndarray) -> np.ndarray:
    """Colour a map of alarm levels, in which 1 is what it takes to make an image suspect."""
    return shade(alarm, HEAT, COOLEST, _hottest(alarm))


def _hottest(alarm: np.ndarray) -> float:
    """Return the top of the colour scale. A glaring fault stretches it, so that its shape still shows."""
    return max(HOTTEST, 0.6 * float(alarm.max(initial=0)))


def overlay(alarm: np.ndarray, image: np.ndarray) -> np.ndarray:
    """Colour the alarm levels that matter, on the image in grey."""
    matters = alarm > max(LEAST_OVERLAID, _hottest(alarm) / 4)
    return np.where(matters, heat(alarm), shade(image, BACKDROP, *display_range(image)))


def _per_channel(change: Callable[[np.ndarray], np.ndarray], picture: np.ndarray) -> np.ndarray:
    """Apply `change` to each colour channel of a picture. A grey one loses its axis of colours."""
    channels = [change(channel) for channel in np.moveaxis(picture, -1, 0)]
    return np.stack(channels, -1) if len(channels) == 3 else channels[0]


def resample(values: np.ndarray, shape: tuple[int, ...], peaks: bool = False) -> np.ndarray:
    """Stretch `values` to `shape`. What shrinks is averaged, or with `peaks` keeps its largest value."""
    if values.ndim == 3:
        return _per_channel(lambda channel: resample(channel, shape, peaks), values)
    for axis, new_size in enumerate(shape):
        old_size = values.shape[axis]
        starts = np.arange(new_size) * old_size // new_size
        if new_size >= old_size:
            values = values.take(starts, axis)
        elif peaks:
            values = np.maximum.reduceat(values, starts, axis)
        elif axis == 0:
            values = _averaging_matrix(old_size, new_size) @ values
        else:
            values = values @ _averaging_matrix(old_size, new_size).T
    return values


@lru_cache(64)
def _averaging_matrix(old_size: int, new_size: int) -> np.ndarray:
    """Return how much of each new pixel each old one covers. Whole pixels alone would break thin lines up."""
    edges = np.linspace(0, old_size, new_size + 1)[:, None]
    pixels = np.arange(old_size)
    overlap = np.minimum(edges[1:], pixels + 1) - np.maximum(edges[:-1], pixels)
    return (overlap.clip(0) * new_size / old_size).astype(np.float32)


def _confine(viewport: Viewport, shape: tuple[int, ...], reveal: tuple[int, int] | None) -> None:
    """Keep a viewport within an image, and centre it on `reveal` if that or the zoom has changed.

    `reveal` is a row and a column of the image. `viewport.revealed` remembers what it was last centred on.
    """
    viewport.zoom = min(max(viewport.zoom, 0), MOST_ZOOM)
    height, width = shape
    visible_height = height // 2**viewport.zoom
    visible_width = width // 2**viewport.zoom
    if reveal and viewport.revealed != (reveal, viewport.zoom):
        viewport.revealed = reveal, viewport.zoom
        row, column = reveal
        viewport.y = (row - visible_height // 2) // 2
        viewport.x = column - visible_width // 2
    viewport.x = min(max(viewport.x, 0), width - visible_width)
    viewport.y = min(max(viewport.y, 0), (height - visible_height + 1) // 2)


def _fitted_size(canvas: Canvas, shape: tuple[int, ...], stretch: bool) -> np.ndarray:
    """Return the largest height and width, in pixels, at which an image fits a canvas."""
    scales = np.maximum((2 * canvas.height, canvas.width), 1) / shape
    if not stretch:
        scales = np.full(2, scales.min())
    return np.maximum(np.rint(scales * shape), 1).astype(int)


class Heatmap:
    """An image of some `shape`, fitted to a canvas. Its values go through `sample`, and then to `paint`.

    A picture keeps its proportions. A spectrogram has none, and may `stretch` to the whole canvas.
    The viewport scrolls in the image's own pixels (pairs of them, downwards), so unequal panes can share it.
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
        _confine(viewport, shape, reveal)
        height, width = (_fitted_size(canvas, shape, stretch) * 2**viewport.zoom).tolist()
        self._size = (height, width)  # of the whole image on the screen, in view or not
        self._scales = np.divide(self._size, shape)
        y, x = np.rint(self._scales * (viewport.y, viewport.x)).astype(int).tolist()
        self._picture = Picture(canvas, self._size, Viewport(viewport.zoom, x, y), fill=True)
        self.canvas = self._picture.canvas
        self._in_quarters = QUARTERS_FROM * width < shape[1]  # then each cell shows two columns

    def sample(self, values: np.ndarray, peaks: bool = False) -> np.ndarray:
        """Return a value for each pixel in view. With `peaks`, shrinking keeps the largest."""
        if values.ndim == 3:
            return _per_channel(self.sample, values)
        if not self._in_quarters:
            return self._picture.sample(resample(values, self._size, peaks))
        height, width = self._size
        double_width = resample(values, (height, 2 * width), peaks)
        left_halves = self._picture.sample(double_width[:, 0::2])
        right_halves = self._picture.sample(double_width[:, 1::2])
        return np.dstack([left_halves, right_halves]).reshape(-1, 2 * self.canvas.width)

    def paint(self, colours: np.ndarray) -> None:
        """Paint a packed colour for each of the values that `sample` returned."""
        if self._in_quarters:
            quarters.paint(self.canvas, colours)
        else:
            self._picture.paint(colours)

    def under(self, x: int, y: int) -> tuple[int, int]:
        """Return the image's row and column under a cell of the canvas."""
        row, column = (np.add(self._picture.under(x, y), 0.5) / self._scales).astype(int).tolist()
        return row, column

    def bracket(self, row: int, column: int) -> None:
        """Put an arrow on each side of one of the image's pixels, which marks it without hiding it."""
        y, x = self._scaled(row, column)
        gap = 2 + int(self._scales[1])
        for offset, arrow in (-gap, "▶"), (gap, "◀"):
            self._picture.mark(y, x + offset, arrow, BRIGHT)
            self.canvas.cells[PAPER][self.canvas.cells[GLYPH] == ord(arrow)] = DARK

    def cursor(self, row: int, column: int) -> None:
        """Put the user's cursor on one of the image's pixels."""
        self._picture.cursor(*self._scaled(row, column))

    def _scaled(self, row: int, column: int) -> tuple[int, int]:
        """Return where the middle of one of the image's pixels lies, at its size on the screen."""
        return int((row + 0.5) * self._scales[0]), int((column + 0.5) * self._scales[1])
