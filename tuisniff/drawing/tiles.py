"""Many small pictures in a grid that scrolls."""

from collections.abc import Callable, Mapping

import numpy as np

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import GREYS, MAT, PANEL, shade
from tuisniff.drawing.pictures import Viewport, enlarge, shrink

LEGIBLE = 7  # pixels across, below which a tile is not shrunk
LABEL_WIDTH = 5


class Tiles:
    """`count` tiles of `shape`, at the largest scale at which all fit. Only those in view cost time."""

    def __init__(
        self,
        canvas: Canvas,
        count: int,
        shape: tuple[int, ...],
        viewport: Viewport,
        *,
        labelled: bool = False,
        reveal: int | None = None,
        order: np.ndarray | None = None,
        columns: int | None = None,
    ) -> None:
        """`order` says which tiles to put first if they do not all fit. `columns` are kept if they fit."""
        self.canvas = canvas
        self.count = count
        self._shape = shape
        self._labelled = labelled
        scales = [(1, times) for times in range(min(max(shape), 2 * min(shape)) // LEGIBLE, 1, -1)]
        scales += [(times, 1) for times in range(1, 2 + canvas.width // shape[1])]
        self._grid: int | None = None
        self._measure(*scales[0])
        self._grid = columns if columns and columns <= self.columns else None
        chosen = 0
        for index, scale in enumerate(scales):
            self._measure(*scale)
            if (
                self._rows * self._pitch_y > canvas.height
                or self._pitch_x * (self._grid or 1) >= canvas.width
            ):
                break
            chosen = index
        viewport.zoom = min(max(viewport.zoom, 0), max(len(scales) - 2 - chosen, 0))
        self._measure(*scales[chosen + viewport.zoom])
        self._spread()

        crowded = self._rows * self._pitch_y > canvas.height
        self._order = order if order is not None and crowded else np.arange(count)
        if reveal is not None:
            reveal = int(np.argmax(self._order == reveal))
            viewport.show(
                (reveal, self._pitch_y, self.columns),
                (0, reveal // self.columns * self._pitch_y, 0, self._pitch_y + 1),
                canvas,
            )
        viewport.confine(0, self._rows * self._pitch_y + (not labelled), canvas)
        self._scroll = viewport.y - self._top
        first = max(self._scroll // self._pitch_y, 0)
        last = (self._scroll + canvas.height - 1) // self._pitch_y
        self._places = range(first * self.columns, min((last + 1) * self.columns, count))
        self.visible = self._order[self._places.start : self._places.stop]

    @property
    def scale(self) -> float:
        return self._up / self._down

    def _measure(self, up: int, down: int) -> None:
        self._up = up
        self._down = down
        self._height, self._width = (-(-side * up // down) for side in self._shape)
        self._card = max(self._width, LABEL_WIDTH * self._labelled)
        self._pitch_x = self._card + 1
        self._pitch_y = self._height // 2 + 1 + self._labelled  # with a pixel above, for the frame
        self.columns = min(max((self.canvas.width - 1) // self._pitch_x, 1), self.count)
        self.columns = min(self.columns, self._grid or self.count)
        self._rows = -(-self.count // self.columns)

    def _spread(self) -> None:
        """Choose the rows that leave the most even room around the tiles, and share it out."""
        width = self.canvas.width - 1
        height = self.canvas.height

        def room(rows: int) -> float:
            return min(width / (-(-self.count // rows) * self._pitch_x), height / (rows * self._pitch_y))

        if self._rows * self._pitch_y <= height and not self._grid:
            self.columns = -(-self.count // max(range(self._rows, height // self._pitch_y + 1), key=room))
            self._rows = -(-self.count // self.columns)
        most = self._card // 2 + 2
        self._pitch_x += min(max((self.canvas.width - 1) // self.columns - self._pitch_x, 0), most)
        self._pitch_y += min(max(self.canvas.height // self._rows - self._pitch_y, 0), most // 2)
        self._left = max((self.canvas.width - (self.columns - 1) * self._pitch_x - self._card) // 2, 1)
        used = (self._rows - 1) * self._pitch_y + self._height // 2 + 1 + self._labelled
        self._top = max((self.canvas.height - used) // 2, 0)

    def sample(self, values: np.ndarray) -> np.ndarray:
        """The tiles in view, out of all `values`, shrunk as they will be drawn."""
        return self.shrink(values[self.visible])

    def shrink(self, visible: np.ndarray) -> np.ndarray:
        return shrink(visible.reshape(-1, *self._shape), self._down)

    def paint(
        self,
        colours: np.ndarray,
        frames: Mapping[int, int],
        label: Callable[[Canvas, int], object] | None = None,
    ) -> None:
        """Draw a coloured `sample`. `frames` puts colours around some tiles; `label` paints under each."""
        if not len(self.visible):
            return
        first = self._places.start // self.columns
        sheet = Canvas(
            self._left + self.columns * self._pitch_x + 1, self.canvas.height + 2 * self._pitch_y + 1
        )
        image = np.full((2 * sheet.height, sheet.width), PANEL, np.uint32)
        rows = self._height // 2 + 1
        corners = {
            index: (
                self._left + i % self.columns * self._pitch_x,
                (i // self.columns - first) * self._pitch_y + rows,
            )
            for i, index in zip(self._places, self.visible.tolist(), strict=True)
        }
        framed = [(*corners[index], colour) for index, colour in frames.items() if index in corners]
        for x, y, colour in framed:
            image[2 * y - self._height - 1 : 2 * y + 1 + self._labelled, x - 1 : x + self._card + 1] = colour
        inset = (self._card - self._width) // 2
        for (x, y), tile in zip(corners.values(), enlarge(colours, self._up), strict=True):
            image[2 * y - self._height : 2 * y, x + inset : x + inset + self._width] = tile
        sheet.pixels(0, 0, image)
        if label:
            for index, (x, y) in corners.items():
                label(sheet.window(x, y, self._card, 1), index)
        skipped = self._scroll - first * self._pitch_y
        shown = self.canvas.window(0, -skipped, sheet.width)
        shown.cells[:] = sheet.window(0, skipped, shown.width, shown.height).cells

    def under(self, x: int, y: int) -> int | None:
        """The tile under a cell."""
        column = (x - self._left) // self._pitch_x
        row = (y + self._scroll) // self._pitch_y
        index = row * self.columns + column
        return int(self._order[index]) if 0 <= column < self.columns and 0 <= index < self.count else None

    def position(self) -> str:
        """Which places in the grid are wholly in view; nothing if all are."""
        rows = self._height // 2 + 1  # of a tile and its frame, without the label
        spare = 1 - self._height % 2  # a row above the tile that holds only its frame
        first = max(-((spare - self._scroll) // self._pitch_y), 0) * self.columns
        last = min(
            ((self._scroll + self.canvas.height - rows) // self._pitch_y + 1) * self.columns, self.count
        )
        if first >= last:  # a tile is larger than the pane
            first = self._places.start
            last = self._places.stop
        if len(self.visible) == 0 or last - first == self.count:
            return ""
        return f"↕ {first + 1:,}–{last:,}"


def paint_thumbnails(canvas: Canvas, values: np.ndarray) -> None:
    """Patterns in grey, each on a mat."""
    tiles = Tiles(canvas, len(values), values.shape[1:], Viewport())
    tiles.paint(shade(tiles.sample(values), GREYS), dict.fromkeys(tiles.visible.tolist(), MAT))
