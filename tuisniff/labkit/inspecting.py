"""Makes what a pane shows inspectable: a click chooses a unit, and the arrow keys move on from it.

A unit is one neuron, node or column of a learner, known by its number, and the inspector is the pane that
shows one in detail. These functions register handlers with `canvas.on`. A click's handler returns
`Inspect(unit)`, which opens the inspector. The arrows' handler returns how many units further on to move.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.view import Inspect


class PaintedArray(Protocol):
    """A `Picture`, or anything else that knows which row and column of an array lie under a cell."""

    canvas: Canvas

    def under(self, x: int, y: int) -> tuple[int, int]: ...


def inspect_on_click(canvas: Canvas, unit_at: Callable[[int, int], int | None]) -> None:
    """Make a click inspect the unit that `unit_at(x, y)` finds under that cell, if it finds one."""

    def click(x: int, y: int) -> Inspect:
        unit = unit_at(x, y)
        return Inspect(None if unit is None else int(unit))

    canvas.on("click", click)


def move_by_rows(canvas: Canvas, row_length: int) -> None:
    """Tell the arrow keys that the inspected unit is among rows of `row_length`, in the view's order."""
    canvas.on("arrows", lambda columns, rows: columns + rows * row_length)


def inspect_picture(picture: PaintedArray, unit_at: Callable[[int, int], int]) -> None:
    """Make a click on a picture inspect `unit_at(row, column)`, for that place in its array."""
    inspect_on_click(picture.canvas, lambda x, y: unit_at(*picture.under(x, y)))


def inspect_grid(picture: PaintedArray, row_length: int) -> None:
    """Make a picture inspectable whose every value is a unit, numbered in reading order."""
    inspect_picture(picture, lambda row, column: row * row_length + column)
    move_by_rows(picture.canvas, row_length)


def inspect_tiles(tiles: Tiles, units: Sequence[int], selected: int | None) -> None:
    """Make a grid of small pictures inspectable, given the unit of each.

    The arrow keys move through that grid if the `selected` unit, which is being inspected, is in it.
    """

    def unit_at(x: int, y: int) -> int | None:
        tile = tiles.under(x, y)
        return None if tile is None else units[tile]

    inspect_on_click(tiles.canvas, unit_at)
    if selected is not None and selected in units:
        move_by_rows(tiles.canvas, tiles.columns)


def inspect_rows(canvas: Canvas, units: Sequence[int]) -> None:
    """Make the top rows of a canvas inspectable, given the unit on each."""
    inspect_on_click(canvas.window(height=len(units)), lambda x, y: units[y])
