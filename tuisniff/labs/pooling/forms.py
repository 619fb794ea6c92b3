"""How the arrays of a pooling rule are drawn: as the columns of its layer, or of the one below.

The `/` key steps through the lines of the learning rule's code, and draws each array that they use. A *form*
is a way to draw an array, and an array takes the first form that it fits. One *unit*, here a column (a group
of cells), is followed from line to line. A form's `paint` returns a legend.

A layer's *height* counts from 0 at the lowest. A *permanence* is a synapse's strength, and a *segment* is a
group of synapses: *distal* ones come from the same layer, and *proximal* ones from the layer below. The
*field* is the synapses from below that a column starts with.
"""

from dataclasses import dataclass

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.labkit.exhibits import extreme
from tuisniff.labkit.stepper.forms import FollowedUnit, Form, Forms, PerUnit, Synapses, Value
from tuisniff.labkit.stepper.grids import paint_grid
from tuisniff.labkit.stepper.palette import palette_for
from tuisniff.labkit.why import Step
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.labs.pooling.maps import inspected_column, layer_name
from tuisniff.models.custom.tracing import Call


def _by_column(cells: np.ndarray) -> np.ndarray:
    """Reduce (cells, columns) to each column's number that is furthest from 0."""
    return cells.max(axis=0) if cells.dtype == bool else extreme(cells, (0,))


@dataclass
class Cells(Form):
    """Draws (cells, columns), a column to a pixel, in the colour of its cell that is furthest from 0.

    The number that is written out for a column is that of its cell in `shown_cells`.
    """

    cells: int
    shown_cells: np.ndarray  # for each column

    def fits(self, value: Value) -> bool:
        return value.array.shape == (self.cells, len(self.shown_cells))

    def number(self, value: Value, unit: int) -> np.generic | None:
        """Return the number of the shown cell of column `unit`."""
        return value.array[self.shown_cells[unit], unit]

    def part(self, value: Value, unit: int) -> np.ndarray | None:
        """Return the numbers of all the cells of column `unit`, as (cells, 1), or None if it has only one."""
        return value.array[:, unit, None] if self.cells > 1 else None

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        columns = value._replace(array=_by_column(value.array))
        return PerUnit(len(self.shown_cells)).paint(canvas, columns, followed)


@dataclass
class CellsBelow(Form):
    """Draws a number for each cell of the layer below, a column to a pixel."""

    cells: int
    columns: int

    def fits(self, value: Value) -> bool:
        is_from_below = value.name.endswith((".active", ".stable"))  # with one cell, the shape does not tell
        return value.array.shape == (self.cells * self.columns,) and (self.cells > 1 or is_from_below)

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        columns = _by_column(value.array.reshape(self.columns, self.cells).T)
        palette = palette_for(columns, value.is_change)
        paint_grid(canvas, columns, palette)
        return palette.legend


@dataclass
class VoteSums(Form):
    """Draws the sum of the votes of each cell below, as that layer's columns.

    A vote is a weighted link from a cell below to a column of this layer. The array is (cells below, votes).
    """

    below: CellsBelow

    def fits(self, value: Value) -> bool:
        return value.name.endswith("vote_strengths")

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        return self.below.paint(canvas, value._replace(array=value.array.sum(axis=1)), followed)


def forms(step: Step[PoolingLab], call: Call) -> Forms:
    """Return the forms for one call of the rule, which runs once in each layer above the lowest.

    `call.repeat` counts the earlier calls in the step, so it tells which layer this one is for.
    """
    layers = step.after.learner.layers
    height = min(call.repeat + 1, len(layers) - 1)
    layer = layers[height]
    columns = PerUnit(layer.columns)
    below = CellsBelow(layers[height - 1].cells, layers[height - 1].columns)
    field = Synapses(
        "self.layer.field_permanences",
        columns,
        lambda permanences: permanences.sum(axis=0, dtype=float),  # each column's total
        lambda permanences, column: permanences[:, column],  # one column's own
    )
    # `winners` is (cells, columns), and flags the cell that stands for each active column.
    cells = Cells(layer.cells, shown_cells=layer.now.as_response().winners.argmax(axis=0))
    distal = _segments("distal", layer.columns)
    proximal = _segments("proximal", layer.columns)
    return Forms(
        [distal, proximal, field, VoteSums(below), below, columns, cells],
        units=layer.columns,
        unit=_column_to_follow(step, height),
        unit_name="column {}".format,
        place=f"{layer_name(height, len(layers)).lower()} layer",
    )


def _segments(kind: str, columns: int) -> Synapses:
    """Return the form for the permanences of a layer's distal or proximal segments."""

    def sums(permanences: np.ndarray) -> np.ndarray:
        return permanences.reshape(columns, -1).sum(axis=1, dtype=float)

    def of_column(permanences: np.ndarray, column: int) -> np.ndarray:
        """Return a row for each of a column's segments that has any synapse, or any change."""
        rows = permanences.reshape(columns, -1, permanences.shape[-1])[column]
        used = rows[rows.any(axis=1)] if rows.any() else rows[:1]
        return used if len(used) > 1 else used[0]

    return Synapses(f"self.layer.{kind}_permanences", PerUnit(columns), sums, of_column)


def _column_to_follow(step: Step[PoolingLab], height: int) -> int:
    """Return the inspected column, or else the most excited active one, preferring those just turned on."""
    inspected = inspected_column(step.after, step.unit, height)
    if inspected is not None:
        return inspected
    was = step.before.learner.layers[height].now.as_response()
    now = step.after.learner.layers[height].now.as_response()
    turned_on = now.columns & ~was.columns  # `columns` has a flag for each column
    excitation = now.from_input + now.from_pooling
    return int(np.lexsort((excitation, turned_on, now.columns))[-1])
