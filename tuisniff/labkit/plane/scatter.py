"""Draws dots, lines and markers on a square of the plane in which a lab shows points.

A place is an (x, y) pair, from -1 to 1, with y upwards. A cell of the terminal holds 1 x 2 pixels, or 2 x 4
braille dots. `cells_of(places, side)` gives their rows and columns on a grid of `side` x `side` over the
plane, and `places_of` does the reverse. `canvas.cells` is (field, y, x), where `GLYPH` is the field of each
cell's character and `INK` that of its colour. A `Viewport` holds the zoom, and the scroll in cells.
"""

import numpy as np

from tuisniff.drawing.braille import BITS, BLANK
from tuisniff.drawing.canvas import GLYPH, INK, SPACE, UPPER_HALF, Canvas, Span
from tuisniff.drawing.colours import DARK, PINK
from tuisniff.drawing.pictures import Viewport
from tuisniff.stimuli.patterns.plane import cells_of, places_of

MOST_ZOOM = 3  # doublings
EDGE = 1.001  # of the plane, with some room for rounding
FARTHEST_LINE_END = 3  # or the dots of a long line would take all the memory
MOST_LINE_DOTS = 200_000  # in all, besides each line's ends
CURSOR: Span = ("╋", DARK, PINK)  # it has a ground of its own, so that it shows on any other
BRAILLE_GLYPHS = range(BLANK, BLANK + 256)


class Scatter:
    """The largest square that fits a canvas, zoomed and panned. Distances look the same either way."""

    def __init__(self, canvas: Canvas, viewport: Viewport | None = None) -> None:
        viewport = viewport or Viewport()
        viewport.zoom = min(max(viewport.zoom, 0), MOST_ZOOM)
        rows = max(min(canvas.width // 2, canvas.height), 1) * 2**viewport.zoom
        self.side = 2 * rows  # in pixels
        viewport.confine(self.side, rows, canvas)
        centred = canvas.window((canvas.width - self.side) // 2, (canvas.height - rows) // 2)
        self.canvas = centred.window(width=self.side, height=rows)
        self.left = viewport.x
        self.top = viewport.y

    @property
    def extent(self) -> tuple[int, ...]:
        """Everything that decides which places are in view, for use as a cache's key."""
        return self.side, self.left, self.top, self.canvas.width, self.canvas.height

    def places(self) -> np.ndarray:
        """Return the middle of each pixel in view, as (rows, columns, 2)."""
        rows, columns = np.mgrid[: 2 * self.canvas.height, : self.canvas.width]
        return places_of((rows + 2 * self.top, columns + self.left), self.side)

    def cells(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the x and y of each place on `self.canvas`, in view or not."""
        rows, columns = cells_of(places, self.side)
        return columns - self.left, rows // 2 - self.top

    def _in_view(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (x >= 0) & (x < self.canvas.width) & (y >= 0) & (y < self.canvas.height)

    def dots(self, places: np.ndarray, inks: np.ndarray | int) -> None:
        """Draw a dot at each place, wiping what was in its cell. A cell has one ink, that of its last dot."""
        dot_rows, dot_columns = cells_of(places, 2 * self.side)
        x = dot_columns // 2 - self.left
        y = dot_rows // 4 - self.top
        shown = self._in_view(x, y) & (np.abs(places) <= EDGE).all(axis=-1)
        cells = (y[shown], x[shown])
        bits = np.zeros(self.canvas.cells.shape[1:], np.uint32)
        # A braille character is `BLANK` plus a bit for each dot, which `BITS` gives by row and column.
        np.bitwise_or.at(bits, cells, BITS[dot_rows[shown] % 4, dot_columns[shown] % 2])
        self.canvas.cells[INK][cells] = np.broadcast_to(inks, shown.shape)[shown]
        self.canvas.cells[GLYPH][cells] = BLANK + bits[cells]

    def borders(self, regions: np.ndarray, ink: int) -> None:
        """Draw dotted lines between the pixels in view whose `regions` differ."""
        places = self.places()
        differs_to_right = regions[:, 1:] != regions[:, :-1]
        differs_below = regions[1:] != regions[:-1]
        on_border = np.concatenate([places[:, :-1][differs_to_right], places[:-1][differs_below]])
        to_corner = np.array([0.5, -0.5]) / self.side  # from a pixel's middle to its lower right dot
        self.dots(on_border + to_corner, ink)

    def lines(self, starts: np.ndarray, ends: np.ndarray, ink: int) -> None:
        """Draw a line of dots from each of `starts` to the same one of `ends`."""
        starts = np.clip(starts, -FARTHEST_LINE_END, FARTHEST_LINE_END)
        ends = np.clip(ends, -FARTHEST_LINE_END, FARTHEST_LINE_END)
        dot_counts = (np.abs(ends - starts).max(axis=1) * self.side).astype(int) + 2
        dot_counts = np.minimum(dot_counts, 2 + MOST_LINE_DOTS // max(len(starts), 1))
        first_dots = dot_counts.cumsum() - dot_counts
        # For each dot: which line it is on, and how far along that, from 0 to 1.
        line = np.repeat(np.arange(len(starts)), dot_counts)
        along = (np.arange(len(line)) - first_dots[line]) / (dot_counts[line] - 1)
        self.dots(starts[line] + along[:, None] * (ends - starts)[line], ink)

    def mark(self, places: np.ndarray, glyph: str, ink: int) -> None:
        """Draw a glyph at each place, or an arrow at the edge for one that lies beyond the plane."""
        places = places.reshape(-1, 2)
        x, y = self.cells(places)
        shown = self._in_view(x, y)
        compass = np.array([ord(each) for each in f"↖↑↗←{glyph}→↙↓↘"]).reshape(3, 3)
        across, up = np.where(np.abs(places) > EDGE, np.sign(places), 0).astype(int).T
        glyphs = compass[1 - up, 1 + across]
        self.canvas.cells[GLYPH, y[shown], x[shown]] = glyphs[shown]
        self.canvas.cells[INK, y[shown], x[shown]] = ink

    def cursor(self, place: np.ndarray) -> None:
        """Draw the drawing pad's cursor at a place."""
        xs, ys = self.cells(place.reshape(1, 2))
        if self._in_view(xs, ys).all():
            self.canvas.text(int(xs[0]), int(ys[0]), [CURSOR])

    def number(self, places: np.ndarray, inks: dict[int, int]) -> None:
        """Write the index of some places beside their markers. `inks` has the colour for each such index."""
        xs, ys = self.cells(places[list(inks)])
        for (index, ink), x, y in zip(inks.items(), xs.tolist(), ys.tolist(), strict=True):
            if 0 <= x < self.canvas.width and 0 <= y < self.canvas.height:
                self._label(x, y, str(index), ink)

    def _label(self, x: int, y: int, words: str, ink: int) -> None:
        """Write to the right of a marker or else to its left, if that touches no other marker or words."""
        for start in x + 1, x - len(words):
            if not 0 <= start <= self.canvas.width - len(words):
                continue
            left = max(start - 1, 0)
            touched = self.canvas.cells[GLYPH, y, left : start + len(words) + 1].tolist()
            del touched[x - left]  # the marker itself
            if all(glyph in (SPACE, UPPER_HALF) or glyph in BRAILLE_GLYPHS for glyph in touched):
                self.canvas.text(start, y, words, ink)
                return
