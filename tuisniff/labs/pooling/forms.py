"""How `/` draws the values of a pooling rule: as the columns of its layer, or of the one below."""

from dataclasses import dataclass

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.labkit.exhibits import extreme
from tuisniff.labkit.stepper.forms import Choice, Form, Forms, PerUnit, Synapses, Value
from tuisniff.labkit.stepper.grids import paint_grid
from tuisniff.labkit.stepper.palette import palette_for
from tuisniff.labkit.why import Step
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.labs.pooling.maps import layer_name, locate
from tuisniff.models.custom.tracing import Call


def _by_column(cells: np.ndarray) -> np.ndarray:
    """Of (cells, columns), each column's furthest number from 0."""
    return cells.max(axis=0) if cells.dtype == bool else extreme(cells, (0,))


@dataclass
class Cells(Form):
    """(cells, columns), drawn a column to a pixel. A column's own number is that of its `followed` cell."""

    cells: int
    followed: np.ndarray  # for each column

    def fits(self, value: Value) -> bool:
        return value.array.shape == (self.cells, len(self.followed))

    def number(self, value: Value, unit: int) -> np.generic | None:
        return value.array[self.followed[unit], unit]

    def part(self, value: Value, unit: int) -> np.ndarray | None:
        return value.array[:, unit, None] if self.cells > 1 else None

    def paint(self, canvas: Canvas, value: Value, choice: Choice) -> Text:
        columns = value._replace(array=_by_column(value.array))
        return PerUnit(len(self.followed)).paint(canvas, columns, choice)


@dataclass
class Input(Form):
    """A number for each cell of the layer below, drawn a column to a pixel."""

    cells: int
    columns: int

    def fits(self, value: Value) -> bool:
        is_from_below = value.name.endswith((".active", ".stable"))  # with one cell, the shape does not tell
        return value.array.shape == (self.cells * self.columns,) and (self.cells > 1 or is_from_below)

    def paint(self, canvas: Canvas, value: Value, choice: Choice) -> Text:
        columns = _by_column(value.array.reshape(self.columns, self.cells).T)
        palette = palette_for(columns, value.is_change)
        paint_grid(canvas, columns, palette)
        return palette.legend


@dataclass
class Votes(Form):
    """Each cell below has a row of votes. Their sums are drawn as that layer's columns."""

    below: Input

    def fits(self, value: Value) -> bool:
        return value.name.endswith("vote_strengths")

    def paint(self, canvas: Canvas, value: Value, choice: Choice) -> Text:
        return self.below.paint(canvas, value._replace(array=value.array.sum(axis=1)), choice)


def forms(step: Step[PoolingLab], call: Call) -> Forms:
    lab = step.after
    layers = lab.learner.layers
    height = min(call.repeat + 1, len(layers) - 1)
    layer = layers[height]
    count = layer.columns
    columns = PerUnit(count)
    below = Input(layers[height - 1].cells, layers[height - 1].columns)

    def segments(kind: str) -> Synapses:
        """A row for each of a column's segments that has any synapse, or any change."""

        def own(permanences: np.ndarray, column: int) -> np.ndarray:
            rows = permanences.reshape(count, -1, permanences.shape[-1])[column]
            used = rows[rows.any(axis=1)] if rows.any() else rows[:1]
            return used if len(used) > 1 else used[0]

        def sums(permanences: np.ndarray) -> np.ndarray:
            return permanences.reshape(count, -1).sum(axis=1, dtype=float)

        return Synapses(f"self.layer.{kind}_permanences", columns, sums, own)

    field = Synapses(
        "self.layer.field_permanences",
        columns,
        lambda permanences: permanences.sum(axis=0, dtype=float),
        lambda permanences, column: permanences[:, column],
    )
    now = layer.now.as_response()
    cells = Cells(layer.cells, now.winners.argmax(axis=0))
    shapes = [segments("distal"), segments("proximal"), field, Votes(below), below, columns, cells]

    # A column that is on, for choice one that has just turned on, and of those the most excited.
    turned_on = now.columns & ~step.before.learner.layers[height].now.as_response().columns
    column = int(np.lexsort((now.from_input + now.from_pooling, turned_on, now.columns))[-1])
    if step.unit is not None and locate(lab, step.unit)[0] == height:
        column = locate(lab, step.unit)[1]
    place = f"{layer_name(height, len(layers)).lower()} layer"
    return Forms(shapes, count, column, "column {}".format, place)
