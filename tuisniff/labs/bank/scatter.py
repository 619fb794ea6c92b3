"""A square of the plane on a canvas: shaded ground, dots and lines over it, and markers on top."""

import numpy as np

from tuisniff.drawing.braille import BITS, BLANK
from tuisniff.drawing.canvas import GLYPH, INK, SPACE, UPPER_HALF, Canvas
from tuisniff.drawing.pictures import Viewport
from tuisniff.stimuli.patterns.plane import cells_of, places_of

CLOSEST = 3  # doublings of the zoom
BEYOND = "↖↑↗← →↙↓↘"  # for a marker outside the plane


class Scatter:
    """As large as fits, so that distances look the same either way; then zoomed and panned."""

    def __init__(self, canvas: Canvas, viewport: Viewport | None = None) -> None:
        viewport = viewport or Viewport()
        viewport.zoom = min(max(viewport.zoom, 0), CLOSEST)
        self.side = max(min(canvas.width // 2, canvas.height), 1) * 2 << viewport.zoom  # in pixels
        rows = self.side // 2
        viewport.confine(self.side, rows, canvas)
        self.canvas = canvas.window((canvas.width - self.side) // 2, (canvas.height - rows) // 2)
        self.canvas = self.canvas.window(width=self.side, height=rows)
        self.left = viewport.x
        self.top = viewport.y

    @property
    def extent(self) -> tuple[int, ...]:
        return self.side, self.left, self.top, self.canvas.width, self.canvas.height

    def places(self) -> np.ndarray:
        """The middle of each pixel in view, (rows, columns, 2)."""
        rows, columns = np.mgrid[: 2 * self.canvas.height, : self.canvas.width]
        return places_of((rows + 2 * self.top, columns + self.left), self.side)

    def cells(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of each place on `self.canvas`, in view or not."""
        rows, columns = cells_of(places, self.side)
        return columns - self.left, rows // 2 - self.top

    def dots(self, places: np.ndarray, inks: np.ndarray | int) -> None:
        """A cell has one ink, that of its last dot. Earlier dots in the cells that get any are wiped."""
        rows, columns = cells_of(places, 2 * self.side)
        x = columns // 2 - self.left
        y = rows // 4 - self.top
        shown = (x >= 0) & (x < self.canvas.width) & (y >= 0) & (y < self.canvas.height)
        shown &= (np.abs(places) <= 1.001).all(axis=-1)
        at = (y[shown], x[shown])
        bits = np.zeros(self.canvas.cells.shape[1:], np.uint32)
        np.bitwise_or.at(bits, at, BITS[rows[shown] % 4, columns[shown] % 2])
        self.canvas.cells[INK][at] = np.broadcast_to(inks, shown.shape)[shown]
        self.canvas.cells[GLYPH][at] = BLANK + bits[at]

    def borders(self, regions: np.ndarray, ink: int) -> None:
        """Dotted lines between the pixels in view whose `regions` differ."""
        places = self.places()
        beside = regions[:, 1:] != regions[:, :-1]
        below = regions[1:] != regions[:-1]
        corner = np.array([0.5, -0.5]) / self.side  # from the middle of a pixel to the last of its four dots
        self.dots(np.concatenate([places[:, :-1][beside], places[:-1][below]]) + corner, ink)

    def lines(self, starts: np.ndarray, ends: np.ndarray, ink: int) -> None:
        starts = np.clip(starts, -3, 3)
        ends = np.clip(ends, -3, 3)  # or a far one would take all the memory
        counts = (np.abs(ends - starts).max(axis=1) * self.side).astype(int) + 2
        counts = np.minimum(counts, 2 + 200_000 // max(len(counts), 1))
        line = np.repeat(np.arange(len(counts)), counts)
        along = (np.arange(len(line)) - (counts.cumsum() - counts)[line]) / (counts[line] - 1)
        self.dots(starts[line] + along[:, None] * (ends - starts)[line], ink)

    def mark(self, places: np.ndarray, glyph: str, ink: int) -> None:
        """A glyph at each place, or an arrow at the edge for one that lies beyond."""
        places = places.reshape(-1, 2)
        x, y = self.cells(places)
        shown = (x >= 0) & (x < self.canvas.width) & (y >= 0) & (y < self.canvas.height)
        across, up = (np.sign(places) * (np.abs(places) > 1.001)).astype(int).T
        glyphs = np.array([ord(one) for one in BEYOND.replace(" ", glyph)])[4 + across - 3 * up]
        self.canvas.cells[GLYPH, y[shown], x[shown]] = glyphs[shown]
        self.canvas.cells[INK, y[shown], x[shown]] = ink

    def number(self, places: np.ndarray, inks: dict[int, int]) -> None:
        """Write the index of some places beside their markers, where that hides no marker and no words."""
        across, down = self.cells(places[list(inks)])
        for (index, ink), x, y in zip(inks.items(), across.tolist(), down.tolist(), strict=True):
            if 0 <= y < self.canvas.height:
                self._label(x, y, str(index), ink)

    def _label(self, x: int, y: int, words: str, ink: int) -> None:
        for start in x + 1, x - len(words):
            if 0 <= start <= self.canvas.width - len(words):
                left = max(start - 1, 0)
                under = self.canvas.cells[GLYPH, y, left : start + len(words) + 1].tolist()
                under[x - left] = SPACE
                if all(glyph in (SPACE, UPPER_HALF) or glyph >> 8 == BLANK >> 8 for glyph in under):
                    self.canvas.text(start, y, words, ink)
                    return
