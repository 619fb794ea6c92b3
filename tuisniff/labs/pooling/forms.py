"""How the arrays of a pooling rule or a memory are drawn: mostly as the columns of a layer.

The `/` key steps through the lines of the learning rule's code, and draws each array that they use. A *form*
is a way to draw an array, and an array takes the first form that it fits. One *unit*, here a column (a group
of cells), is followed from line to line. A form's `paint` returns a legend.

A layer's *height* counts from 0 at the lowest. A *permanence* is a synapse's strength, and a *segment* is a
group of synapses: *distal* ones come from the same layer, and *proximal* ones from the layer below. The
*field* is the synapses from below that a column starts with.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import DIM, TEAL
from tuisniff.labkit.exhibits import extreme
from tuisniff.labkit.stepper.forms import FollowedUnit, Form, Forms, LikeInput, PerUnit, Synapses, Value
from tuisniff.labkit.stepper.grids import paint_grid
from tuisniff.labkit.stepper.palette import palette_for
from tuisniff.labkit.why import Step
from tuisniff.labs.pooling.base import PoolerLab
from tuisniff.labs.pooling.maps import inspected_column, layer_name
from tuisniff.models.custom.tracing import Call
from tuisniff.stimuli.sequences import GAP

MEMORY_METHODS = ("step", "rest")  # those that the lab calls. Any other call is of the rule
LISTED_NUMBERS = 32  # the longest array that is written out, number by number
VAST_TABLE = 2**15  # rows, from which only those in use are drawn
ENTRY_WIDTH = 18  # cells, for a name, a bar and a figure
NAME_WIDTH = 4
FIGURE_WIDTH = 9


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


@dataclass
class Listed(Form):
    """Draws a short array, or one with a number for each symbol, as named bars."""

    names: Sequence[str]  # of the symbols

    def fits(self, value: Value) -> bool:
        is_short = value.array.ndim == 1 and value.array.size <= LISTED_NUMBERS
        return value.array.dtype != bool and (is_short or value.array.shape == (len(self.names),))

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        """Paint a bar for each number, in order or, for the symbols, the furthest from 0 first."""
        numbers = np.nan_to_num(value.array.astype(float))
        is_by_symbol = len(numbers) == len(self.names)
        order = np.argsort(-np.abs(numbers), kind="stable") if is_by_symbol else np.arange(len(numbers))
        across = max(min(ceil(len(order) / max(canvas.height, 1)), canvas.width // ENTRY_WIDTH), 1)
        width = canvas.width // across
        shown = order[: across * canvas.height].tolist()
        most = np.abs(numbers).max(initial=0) or 1
        for place, index in enumerate(shown):
            column, y = divmod(place, canvas.height)
            entry = canvas.window(column * width, y, width - 1)
            figure = f"{value.array[index]:,}" if value.array.dtype.kind in "iu" else f"{numbers[index]:.3g}"
            ink = DIM if numbers[index] < 0 else TEAL
            entry.window(width=NAME_WIDTH).text(0, 0, self.names[index] if is_by_symbol else str(index), DIM)
            bar = meter(abs(numbers[index]) / most, entry.width - NAME_WIDTH - FIGURE_WIDTH, ink)
            entry.text(NAME_WIDTH, 0, [*bar, f" {figure}"])
        return f"{len(shown)} of {len(order):,}" if len(shown) < len(order) else ""


class InUse(Form):
    """Draws only the rows of a vast table that have changed or, if it is no change, that are not all 0."""

    def fits(self, value: Value) -> bool:
        return value.array.ndim > 0 and len(value.array) >= VAST_TABLE

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        rows = value.array.reshape(len(value.array), -1)
        in_use = np.flatnonzero(rows.any(axis=1))
        if len(in_use):
            super().paint(canvas, value._replace(array=rows[in_use[: canvas.cells.size]]), followed)
        return f"{len(in_use):,} of {len(rows):,} {'changed' if value.is_change else 'in use'}"


def _memory_forms(step: Step[PoolerLab]) -> Forms:
    """Return the forms for a call of the memory. Only an HTM has columns to follow."""
    layer = step.after.learner.lowest
    listed = Listed(["␣" if name == GAP else name for name in step.after.symbol_names()])
    if not layer.is_htm:
        return Forms([InUse(), listed], place="memory")
    columns = PerUnit(layer.columns)
    cells = Cells(layer.cells, shown_cells=layer.now.as_response().winners.argmax(axis=0))
    doubt = CellsBelow(layer.cells, layer.columns)
    return Forms(
        [
            _segments("distal", layer.columns),
            columns,
            cells,
            doubt,
            LikeInput(step.after.source.pad.shape),
            listed,
        ],
        units=layer.columns,
        unit=_column_to_follow(step, 0),
        unit_name="column {}".format,
        place="lower layer",
    )


def forms(step: Step[PoolerLab], call: Call) -> Forms:
    """Return the forms for one call of the rule, which runs once in each layer above the lowest.

    `call.repeat` counts the earlier calls in the step, so it tells which layer this one is for.
    """
    if call.method in MEMORY_METHODS:
        return _memory_forms(step)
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
        [distal, proximal, field, VoteSums(below), below, columns, cells, InUse(), Listed(())],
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


def _column_to_follow(step: Step[PoolerLab], height: int) -> int:
    """Return the inspected column, or else the most excited active one, preferring those just turned on."""
    inspected = inspected_column(step.after, step.unit, height)
    if inspected is not None:
        return inspected
    was = step.before.learner.layers[height].now.as_response()
    now = step.after.learner.layers[height].now.as_response()
    turned_on = now.columns & ~was.columns  # `columns` has a flag for each column
    excitation = now.from_input + now.from_pooling
    return int(np.lexsort((excitation, turned_on, now.columns))[-1])
