"""Draws many small pictures in a grid that scrolls.

A tile is one such picture, such as a neuron's weights. It may have a coloured frame, and a label under it.
The canvas is a grid of terminal cells, each one pixel wide and two high, and the `Viewport` keeps the zoom
and the scroll position between frames. A card is the width that a tile and its label take, and the pitch is
the distance in cells from one tile to the next. To draw, take a `sample`, colour it, and `paint` it.
"""

from collections.abc import Callable, Mapping
from math import ceil
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import GREYS, MAT, PANEL, shade
from tuisniff.drawing.pictures import Viewport, enlarge, shrink

LEGIBLE = 7  # pixels across, below which a tile is not shrunk
LABEL_WIDTH = 5  # cells, at the least


class TileScale(NamedTuple):
    """How many times a tile is enlarged or shrunk. At least one of the two is 1."""

    enlarged: int = 1
    shrunk: int = 1


class Tiles:
    """`count` tiles of `shape`, at the largest scale at which all fit. Only those in view cost time.

    A tile's place is its position in the grid, in reading order. That is its index, unless it has an `order`.
    """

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
        parted: bool = False,
    ) -> None:
        """Lay the grid out, and scroll the tile `reveal` into view.

        `order` says which tiles to put first if they do not all fit. `columns` are kept if they fit. The
        frames of `parted` tiles have no sides where they would touch their neighbours'.
        """
        self.canvas = canvas
        self.count = count
        self._shape = shape
        self._label_rows = 1 if labelled else 0
        self._fixed_columns: int | None = None
        self._choose_scale(viewport, columns)
        if self.all_fit and not self._fixed_columns:
            self._balance_rows()
        self._share_spare_room()
        frames_touch = self._pitch_x - self._card_width <= 2
        self._frame_side = 0 if parted and frames_touch else 1

        self._order = np.arange(count) if order is None or self.all_fit else order
        self._scroll_to(viewport, reveal)
        first_row = max(self._scroll // self._pitch_y, 0)
        last_row = (self._scroll + canvas.height - 1) // self._pitch_y
        self._places = range(first_row * self.columns, min((last_row + 1) * self.columns, count))
        self.visible = self._order[self._places.start : self._places.stop]  # the indices of the tiles in view

    @property
    def scale(self) -> float:
        """The pixels to each value of a tile."""
        return self._scale.enlarged / self._scale.shrunk

    @property
    def all_fit(self) -> bool:
        """Whether every tile is in view, with its label."""
        return self._rows * self._pitch_y <= self.canvas.height

    def _choose_scale(self, viewport: Viewport, columns: int | None) -> None:
        """Take the largest scale at which all tiles fit, or else the smallest, and then zoom in from it."""
        most_shrunk = min(max(self._shape), 2 * min(self._shape)) // LEGIBLE
        too_wide = self.canvas.width // self._shape[1] + 1  # the first enlargement that cannot fit
        scales = [TileScale(shrunk=times) for times in range(most_shrunk, 1, -1)]
        scales += [TileScale(enlarged=times) for times in range(1, too_wide + 1)]

        self._set_scale(scales[0])
        if columns and columns <= self.columns:
            self._fixed_columns = columns
        fitting = 0
        for index, scale in enumerate(scales):
            self._set_scale(scale)
            fits_across = self._pitch_x * (self._fixed_columns or 1) < self.canvas.width
            if not (fits_across and self.all_fit):
                break
            fitting = index

        most_zoom = max(len(scales) - 2 - fitting, 0)
        viewport.zoom = min(max(viewport.zoom, 0), most_zoom)
        self._set_scale(scales[fitting + viewport.zoom])

    def _set_scale(self, scale: TileScale) -> None:
        """Work out the size of a tile at this scale, and the tightest grid of them."""
        self._scale = scale
        height, width = self._shape
        self._height = ceil(height * scale.enlarged / scale.shrunk)  # in pixels, two to a row of cells
        self._width = ceil(width * scale.enlarged / scale.shrunk)
        self._card_width = max(self._width, LABEL_WIDTH) if self._label_rows else self._width
        self._tile_rows = self._height // 2 + 1  # with a pixel above, for the frame
        self._pitch_x = self._card_width + 1
        self._pitch_y = self._tile_rows + self._label_rows
        room_for = max((self.canvas.width - 1) // self._pitch_x, 1)
        self.columns = min(room_for, self.count, self._fixed_columns or self.count)
        self._rows = ceil(self.count / self.columns)

    def _balance_rows(self) -> None:
        """Choose the number of rows that leaves the most even room across and down."""
        width = self.canvas.width - 1
        height = self.canvas.height

        def room(rows: int) -> float:
            columns = ceil(self.count / rows)
            return min(width / (columns * self._pitch_x), height / (rows * self._pitch_y))

        best_rows = max(range(self._rows, height // self._pitch_y + 1), key=room)
        self.columns = ceil(self.count / best_rows)
        self._rows = ceil(self.count / self.columns)

    def _share_spare_room(self) -> None:
        """Widen the gaps between tiles, by up to about half a tile, and centre the grid."""
        most = self._card_width // 2 + 2
        spare_x = max((self.canvas.width - 1) // self.columns - self._pitch_x, 0)
        spare_y = max(self.canvas.height // self._rows - self._pitch_y, 0)
        self._pitch_x += min(spare_x, most)
        self._pitch_y += min(spare_y, most // 2)

        grid_width = (self.columns - 1) * self._pitch_x + self._card_width
        grid_height = (self._rows - 1) * self._pitch_y + self._tile_rows + self._label_rows
        self._left = max((self.canvas.width - grid_width) // 2, 1)
        self._top = max((self.canvas.height - grid_height) // 2, 0)

    def _scroll_to(self, viewport: Viewport, tile: int | None) -> None:
        """Bring a tile into view, if one is given, and keep the viewport within the grid."""
        if tile is not None:
            place = int(np.argmax(self._order == tile))
            top = place // self.columns * self._pitch_y
            viewport.show((place, self._pitch_y, self.columns), (0, top, 0, self._pitch_y + 1), self.canvas)
        height = self._rows * self._pitch_y
        if not self._label_rows:
            height += 1  # for the bottom of the last row's frames
        viewport.confine(0, height, self.canvas)
        self._scroll = viewport.y - self._top  # the grid's row of cells that is at the top of the canvas

    def sample(self, values: np.ndarray) -> np.ndarray:
        """Return the tiles in view, out of all `values`, shrunk as they will be drawn."""
        return self.shrink(values[self.visible])

    def shrink(self, visible: np.ndarray) -> np.ndarray:
        """Shrink the values of the tiles in view as they will be drawn."""
        return shrink(visible.reshape(-1, *self._shape), self._scale.shrunk)

    def paint(
        self,
        colours: np.ndarray,
        frames: Mapping[int, int],
        label: Callable[[Canvas, int], object] | None = None,
    ) -> None:
        """Draw the tiles in view, given their `colours` as (tiles, height, width): a coloured `sample`.

        `frames` gives the colour around some tiles, by index. `label(canvas, index)` paints the row under
        one.
        """
        if not len(self.visible):
            return
        # Whole rows of tiles are painted on a taller sheet, and the part that is in view is copied from it.
        sheet_width = self._left + self.columns * self._pitch_x + 1
        sheet = Canvas(sheet_width, self.canvas.height + 2 * self._pitch_y + 1)
        first_row = self._places.start // self.columns
        feet = self._feet(first_row)
        sheet.pixels(0, 0, self._image(sheet, feet, colours, frames))
        if label:
            for index, (x, y) in feet.items():
                label(sheet.window(x, y, self._card_width, 1), index)

        skipped = self._scroll - first_row * self._pitch_y
        shown = self.canvas.window(0, -skipped, sheet.width)
        shown.cells[:] = sheet.window(0, skipped, shown.width, shown.height).cells

    def _feet(self, first_row: int) -> dict[int, tuple[int, int]]:
        """Return, for each tile in view, the cell at which its label starts, counted from `first_row`."""
        feet = {}
        for place, index in zip(self._places, self.visible.tolist(), strict=True):
            row, column = divmod(place, self.columns)
            x = self._left + column * self._pitch_x
            y = (row - first_row) * self._pitch_y + self._tile_rows
            feet[index] = (x, y)
        return feet

    def _image(
        self, sheet: Canvas, feet: dict[int, tuple[int, int]], colours: np.ndarray, frames: Mapping[int, int]
    ) -> np.ndarray:
        """Return the sheet's pixels: the frames, and the tiles over them."""
        image = np.full((2 * sheet.height, sheet.width), PANEL, np.uint32)
        for index, colour in frames.items():
            if index in feet:
                x, y = feet[index]
                top = 2 * y - self._height - 1
                bottom = 2 * y + 1 + self._label_rows  # a label's whole cell takes the frame's colour
                image[top:bottom, x - self._frame_side : x + self._card_width + self._frame_side] = colour
        inset = (self._card_width - self._width) // 2
        for (x, y), tile in zip(feet.values(), enlarge(colours, self._scale.enlarged), strict=True):
            image[2 * y - self._height : 2 * y, x + inset : x + inset + self._width] = tile
        return image

    def under(self, x: int, y: int) -> int | None:
        """Return the index of the tile under a cell, if there is one."""
        column = (x - self._left) // self._pitch_x
        row = (y + self._scroll) // self._pitch_y
        place = row * self.columns + column
        if 0 <= column < self.columns and 0 <= place < self.count:
            return int(self._order[place])
        return None

    def position(self) -> str:
        """Return a legend that says which places are wholly in view. It is empty if all are."""
        frame_rows = 1 if self._height % 2 == 0 else 0  # above the tile, holding only its frame
        first_row = max(ceil((self._scroll - frame_rows) / self._pitch_y), 0)
        last_row = (self._scroll + self.canvas.height - self._tile_rows) // self._pitch_y
        whole = range(first_row * self.columns, min((last_row + 1) * self.columns, self.count))
        if not whole:  # a tile is larger than the pane
            whole = self._places
        if len(self.visible) == 0 or len(whole) == self.count:
            return ""
        return f"↕ {whole.start + 1:,}–{whole.stop:,}"


def paint_thumbnails(canvas: Canvas, values: np.ndarray) -> None:
    """Draw patterns in greys, each in a grey frame."""
    tiles = Tiles(canvas, len(values), values.shape[1:], Viewport())
    tiles.paint(shade(tiles.sample(values), GREYS), dict.fromkeys(tiles.visible.tolist(), MAT))
