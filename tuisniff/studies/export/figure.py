"""What an exported picture shows, how large it is, and how it is painted.

The picture is of a session, which is a lab (a learner and its input) with its history. It is painted on a
`Canvas` of character cells, like the terminal. The board is the lab's part of the screen, a view is one
arrangement of it, and a pane is one titled box in it. A `Look` says which view is shown and which unit (such
as a neuron) is selected. The inspector is a panel of details about that unit.
"""

import re
from dataclasses import dataclass, field, replace
from math import ceil
from typing import NamedTuple

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Size
from tuisniff.drawing.canvas import Canvas, wrap
from tuisniff.drawing.colours import BAR, DIM, GOLD, TEXT
from tuisniff.drawing.themes import lighten
from tuisniff.labkit.view import Look
from tuisniff.sessions.recent import RecentSteps
from tuisniff.sessions.session import Session

# Sizes in cells, as (columns, rows). A cell is twice as tall as it is wide.
FEWEST = (40, 12)
MOST = (400, 120)  # a size that is no larger is taken to be in cells, and any other in pixels
# A size in pixels is divided into at least so many cells. Pictures need many; a lone chart suits larger type.
BOARD_CELLS = (136, 38)
CHART_CELLS = (80, 22)
NARROWEST_CELL = 7  # pixels


class Sizes(NamedTuple):
    """The default size of one kind of file, and its limit."""

    usual: Size  # in cells or in pixels
    largest: Size  # in pixels


class Grid(NamedTuple):
    """How an image is divided into character cells."""

    columns: int
    rows: int
    cell: int  # its width in pixels
    pixels: Size  # of the whole image, which may leave a margin around the cells

    @property
    def corner(self) -> tuple[int, int]:
        """The top left pixel of the cells, which are centred in the image."""
        width, height = self.pixels
        left = (width - self.columns * self.cell) // 2
        top = height // 2 - self.rows * self.cell
        return left, top


@dataclass(frozen=True)
class Figure:
    """The user's choices for an export: the view, the pane, the size and the theme."""

    look: Look = field(default_factory=Look)
    pane: str = ""  # the title of the only pane to show, or "" for all
    size: Size | None = None
    light: bool = False

    def grid(self, session: Session, usual: Size, largest: Size) -> Grid:
        """Return the grid for this figure's size, or else for `usual`. Refuse a size that is out of range."""
        size = self.size or usual
        if _is_in_cells(size):
            grid = _grid_of_cells(size, usual, largest)
        elif _exceeds(size, largest):
            raise _bad_size(largest)
        else:
            grid = _grid_of_pixels(size, CHART_CELLS if self._is_lone_chart(session) else BOARD_CELLS)
        fewest_columns, fewest_rows = FEWEST
        if grid.columns < fewest_columns or grid.rows < fewest_rows:
            raise _bad_size(largest)
        return grid

    def _is_lone_chart(self, session: Session) -> bool:
        """Return whether the figure is of a single pane that has an axis, and so is a chart."""
        if not self.pane:
            return False
        panes = session.sides.board.find(self.look, self.pane, *CHART_CELLS)
        return bool(panes and panes[0].axis)

    def check(self, session: Session, grid: Grid) -> None:
        """Refuse a pane that the lab lacks at this moment."""
        board = session.sides.board
        if self.pane and not board.find(self.look, self.pane, grid.columns, grid.rows):
            choices = ", ".join(board.names(self.look))
            raise UserError(
                f"there is no pane {self.pane!r} at step {session.now.step:,}; choose from {choices}"
            )

    def paint(self, session: Session, grid: Grid, below: int = 0) -> Canvas:
        """Return a canvas of the lab and a status line, with `below` rows left free for a caption.

        The theme is not yet applied; `themed` does that.
        """
        canvas = Canvas(grid.columns, grid.rows, BAR)
        window = canvas.window(height=grid.rows - below - 1)
        window.fill()

        board = session.sides.board
        look = self.look
        view = board.view(look, window.width, window.height)
        if look.selected is None or look.selected >= view.units:  # a unit may not exist at every moment
            look = replace(look, selected=None)
        RecentSteps(session).supply(look, window.width, window.height)

        lab = session.lab
        if self.pane:
            board.paint_alone(window, look, self.pane)
            sentence = ""
        else:
            inspector = None if look.selected is None else view.inspector(look.selected)
            board.paint(window, look, inspector)
            # This says what the last command did or, failing that, what the last step did or how things
            # stand.
            message = lab.last_message or board.view(look).sentence(look.running)
            sentence = " · " + re.sub("[‹›]", "", message)  # these marks surround the names of keys
        status = f"step {lab.step:,} · noise {lab.settings['noise']:g}%"
        canvas.text(1, window.height, [(status, TEXT), (sentence, DIM)])
        return canvas

    def themed(self, canvas: Canvas) -> Canvas:
        """Recolour `canvas` in place if the theme is light, and return it."""
        if self.light:
            lighten(canvas.cells)
        return canvas


def caption_rows(texts: list[str], grid: Grid) -> int:
    """Return how many rows the longest caption needs, up to a third of the picture."""
    needed = max((len(wrap(text, grid.columns - 2)) for text in texts), default=0)
    return min(needed, grid.rows // 3)


def paint_caption(canvas: Canvas, rows: int, text: str, ink: int = GOLD) -> None:
    """Wrap `text` into the last `rows` rows of the canvas."""
    top = canvas.height - rows
    for offset, line in enumerate(wrap(text, canvas.width - 2, rows)):
        canvas.text(1, top + offset, line, ink)


def _is_in_cells(size: Size) -> bool:
    width, height = size
    most_columns, most_rows = MOST
    return width <= most_columns and height <= most_rows


def _exceeds(size: Size, largest: Size) -> bool:
    """Return whether `size` has more pixels than `largest`, or a side that is longer than its width."""
    width, height = size
    largest_width, largest_height = largest
    return width * height > largest_width * largest_height or max(width, height) > largest_width


def _grid_of_cells(size: Size, usual: Size, largest: Size) -> Grid:
    """Return a grid of `size` cells, as wide in pixels as `usual` unless it is then taller than `largest`."""
    columns, rows = size
    usual_width, _ = usual
    _, largest_height = largest
    cell_to_fill_width = ceil(usual_width / max(columns, 1))
    cell_to_fit_height = largest_height // max(2 * rows, 1)
    cell = max(min(cell_to_fill_width, cell_to_fit_height), NARROWEST_CELL)
    return Grid(columns, rows, cell, pixels=(columns * cell, 2 * rows * cell))


def _grid_of_pixels(size: Size, wanted_cells: Size) -> Grid:
    """Divide `size` pixels into the largest cells that give `wanted_cells`, unless those are too narrow."""
    width, height = size
    columns, rows = wanted_cells
    cell = max(min(width // columns, height // (2 * rows)), NARROWEST_CELL)
    return Grid(width // cell, height // (2 * cell), cell, pixels=(width, height))


def _bad_size(largest: Size) -> UserError:
    """Return the error that says which sizes are allowed."""

    def spell(size: Size) -> str:
        return "{}x{}".format(*size)

    columns, rows = FEWEST
    smallest = columns * NARROWEST_CELL, 2 * rows * NARROWEST_CELL
    return UserError(
        f"choose a size in pixels, from {spell(smallest)} to {spell(largest)}, "
        f"or cells, from {spell(FEWEST)} to {spell(MOST)}"
    )
