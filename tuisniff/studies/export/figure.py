"""What an exported picture shows, how large it is, and how it is painted."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Size
from tuisniff.drawing.canvas import Canvas, wrap
from tuisniff.drawing.colours import BAR, DIM, GOLD, TEXT
from tuisniff.drawing.themes import lighten
from tuisniff.labkit.view import Look
from tuisniff.sessions.session import Session

# The cells that a size in pixels gives at least. Pictures need many; a lone chart suits larger type.
BOARD = (136, 38)
CHART = (80, 22)
FEWEST = (40, 12)  # cells
MOST = (400, 120)  # cells. A size that is no larger is in cells, and any other in pixels
SMALLEST_TYPE = 7  # pixels across a cell


class Grid(NamedTuple):
    columns: int
    rows: int
    cell: int  # its width in pixels
    pixels: Size  # of the whole image, which may leave a margin around the cells

    @property
    def corner(self) -> tuple[int, int]:
        return (self.pixels[0] - self.columns * self.cell) // 2, self.pixels[1] // 2 - self.rows * self.cell


@dataclass(frozen=True)
class Figure:
    look: Look = field(default_factory=Look)
    pane: str = ""  # the name of the only one to show
    size: Size | None = None
    light: bool = False

    def grid(self, session: Session, usual: Size, largest: Size) -> Grid:
        """For a kind of file that has the `usual` size unless another is asked for."""
        width, height = self.size or usual
        in_cells = width <= MOST[0] and height <= MOST[1]
        if in_cells:
            cell = max(min(-(-usual[0] // max(width, 1)), largest[1] // max(2 * height, 1)), SMALLEST_TYPE)
            grid = Grid(width, height, cell, (width * cell, 2 * height * cell))
        else:
            found = session.sides.board.find(self.look, self.pane, *CHART) if self.pane else []
            columns, rows = CHART if found and found[0].axis else BOARD
            cell = max(min(width // columns, height // (2 * rows)), SMALLEST_TYPE)
            grid = Grid(width // cell, height // (2 * cell), cell, (width, height))
        if (
            grid.columns < FEWEST[0]
            or grid.rows < FEWEST[1]
            or (not in_cells and _exceeds(grid.pixels, largest))
        ):
            smallest = FEWEST[0] * SMALLEST_TYPE, FEWEST[1] * 2 * SMALLEST_TYPE
            sizes = [f"{across}x{down}" for across, down in (smallest, largest, FEWEST, MOST)]
            raise UserError("choose a size in pixels, from {} to {}, or cells, from {} to {}".format(*sizes))
        return grid

    def check(self, session: Session, grid: Grid) -> None:
        """Refuse a pane that the lab lacks at this moment."""
        board = session.sides.board
        if self.pane and not board.find(self.look, self.pane, grid.columns, grid.rows):
            choices = ", ".join(board.names(self.look))
            raise UserError(
                f"there is no pane {self.pane!r} at step {session.now.step:,}; choose from {choices}"
            )

    def paint(self, session: Session, grid: Grid, below: int = 0) -> Canvas:
        """The lab and a line on how it stands, above so many rows for a caption. It is not yet `themed`."""
        canvas = Canvas(grid.columns, grid.rows, BAR)
        lab = session.lab
        look = self.look
        board = session.sides.board
        room = canvas.window(height=grid.rows - below - 1)
        room.fill()
        view = board.view(look, room.width, room.height)
        inspected = look.selected is not None and look.selected < view.units
        shown = look if inspected else replace(look, selected=None)
        if self.pane:
            board.paint_alone(room, shown, self.pane)
        else:
            board.paint(room, shown, None if shown.selected is None else view.inspector(shown.selected))
        status = f"step {lab.step:,} · noise {lab.settings['noise']:g}%"
        sentence = (
            ""
            if self.pane
            else " · " + re.sub("[‹›]", "", lab.last_message or board.view(shown).sentence(look.running))
        )
        canvas.text(1, room.height, [(status, TEXT), (sentence, DIM)])
        return canvas

    def themed(self, canvas: Canvas) -> Canvas:
        if self.light:
            lighten(canvas.cells)
        return canvas


def caption_rows(texts: list[str], grid: Grid) -> int:
    """The room that the longest needs, within a third of the picture."""
    return min(max((len(wrap(text, grid.columns - 2)) for text in texts), default=0), grid.rows // 3)


def caption(canvas: Canvas, rows: int, text: str, ink: int = GOLD) -> None:
    for y, line in enumerate(wrap(text, canvas.width - 2, rows), canvas.height - rows):
        canvas.text(1, y, line, ink)


def _exceeds(size: Size, largest: Size) -> bool:
    return size[0] * size[1] > largest[0] * largest[1] or max(size) > largest[0]
