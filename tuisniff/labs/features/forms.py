"""How the arrays of the features' rule are drawn. One feature at one place of each layer is followed.

The `/` key steps through the lines of the learning rule's code, and draws each array that they use. A *form*
is a way to draw an array, and an array takes the first form that it fits. A form's `paint` returns a legend.

A *feature* is a detector whose weights are shared by all the *places* of its layer's grid, whose edges join
up (a torus). Its inputs lie on a *ring* of offsets round a place, and its *drive* is their weighted sum. A
layer *relays* a feature by passing its firing on to the layer above.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.labkit.exhibits import extreme
from tuisniff.labkit.stepper.forms import FollowedUnit, Form, Forms, Value
from tuisniff.labkit.stepper.grids import paint_grid
from tuisniff.labkit.stepper.palette import palette_for
from tuisniff.labkit.why import Step
from tuisniff.labs.features.lab import FeaturesLab
from tuisniff.models.custom.tracing import Call
from tuisniff.models.features.wiring import places_across, ring


@dataclass
class AtPlaces(Form):
    """Draws an array with a row for each place that has any input, as a map of those places.

    Each place shows the number in its row that is furthest from 0. A *unit* is a feature at a place, numbered
    by row and then by feature.
    """

    places: np.ndarray  # each row's, as a flat index into the layer's grid
    side: int  # of that grid
    features: int

    def fits(self, value: Value) -> bool:
        rows = len(self.places)
        if value.array.shape == (rows,):
            return rows not in (0, self.features)  # or it might have a number for each feature
        return value.array.shape in ((rows, self.features), (rows, 1)) and rows > 0

    def number(self, value: Value, unit: int) -> np.generic | None:
        """Return a unit's own number in the array."""
        row, feature = divmod(unit, self.features)
        numbers = self._table(value)[row]
        return numbers[feature % len(numbers)]  # a row of one number serves every feature

    def part(self, value: Value, unit: int) -> np.ndarray | None:
        """Return the numbers of all the features at a unit's place."""
        numbers = self._table(value)[unit // self.features]
        return numbers if len(numbers) > 1 else None

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        table = self._table(value)
        strongest = table.max(axis=1) if table.dtype == bool else extreme(table, (1,))
        pixels, side = self._layout
        shown = np.full(side**2, np.nan)
        shown[pixels] = strongest
        palette = palette_for(strongest, value.is_change)

        def choose(pixel: int) -> None:
            """Follow the strongest feature at the place that was clicked."""
            for row in np.flatnonzero(pixels == pixel).tolist():
                strongest_feature = int(np.abs(table[row].astype(float)).argmax())
                followed.choose(row * self.features + strongest_feature)

        followed_pixel = int(pixels[followed.unit // self.features])
        paint_grid(canvas, shown, palette, side, followed_pixel, choose)
        return palette.legend

    @cached_property
    def _layout(self) -> tuple[np.ndarray, int]:
        """Each place's pixel in the smallest square of the torus that holds them all, and its side."""
        rows, columns = np.divmod(self.places.astype(int), self.side)
        rows = _unwrapped(rows, self.side)
        columns = _unwrapped(columns, self.side)
        last = int(max(rows.max(), columns.max()))
        top = (last - rows.max()) // 2
        left = (last - columns.max()) // 2
        side = last + 1
        return (top + rows) * side + left + columns, side

    def _table(self, value: Value) -> np.ndarray:
        """Return the array in two dimensions, with a row for each place."""
        return value.array.reshape(len(self.places), -1)


def _unwrapped(positions: np.ndarray, side: int) -> np.ndarray:
    """Renumber positions round a circle of `side`, counting from the end of the widest gap between them."""
    taken = np.unique(positions)
    gaps = np.diff(taken, prepend=taken[-1] - side)
    return (positions - taken[gaps.argmax()]) % side


@dataclass
class RelayedBelow(Form):
    """Draws the pixels at which the layer below relayed any feature. The array has a bit for each feature."""

    size: int

    def fits(self, value: Value) -> bool:
        return value.array.shape == (self.size, self.size) and value.array.dtype == np.uint64

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        is_on = value.array > 0
        palette = palette_for(is_on)
        paint_grid(canvas, is_on, palette, self.size)
        return palette.legend


@dataclass
class SharedWeights(Form):
    """Draws (inputs, offsets, features) as the followed feature's ring of weights, summed over its inputs."""

    offsets: np.ndarray  # (offsets, 2): the rows and columns from a place to its inputs
    features: int

    def fits(self, value: Value) -> bool:
        return value.array.shape[1:] == (len(self.offsets), self.features)

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        reach = np.abs(self.offsets).max()
        square = np.full((2 * reach + 1, 2 * reach + 1), np.nan)
        rows, columns = (self.offsets + reach).T
        square[rows, columns] = value.array[..., followed.unit % self.features].sum(axis=0)
        palette = palette_for(square, value.is_change)
        paint_grid(canvas, square, palette, len(square))
        return palette.legend


def forms(step: Step[FeaturesLab], call: Call) -> Forms:
    """Return the forms for one call of the rule, which runs once in each layer.

    `call.repeat` counts the earlier calls in the step, so it is the layer. `step` has copies of the lab from
    `before` and `after` the step, and the inspected feature as `unit`.
    """
    network = step.after.learner
    layer = min(call.repeat, len(network.plans) - 1)
    plan = network.plans[layer]
    first = network.layers[layer].start
    side = places_across(plan, network.size)
    places, drive = _response(step, layer, plan.features)

    def name(unit: int) -> str:
        row, feature = divmod(unit, plan.features)
        y, x = divmod(int(places[row]), side)
        return f"feature {first + feature + 1} at {x},{y}"

    # Follow the inspected feature or else the one that learned most, at the place that drove it hardest.
    moved = np.abs(network.synapses(layer) - step.before.learner.synapses(layer)).sum(axis=(0, 1))
    feature = int(moved.argmax())
    if step.unit is not None and network.layer_of(step.unit) == layer:
        feature = step.unit - first
    row = int(drive[:, feature].argmax()) if len(places) else 0

    shapes = [
        RelayedBelow(network.size),
        SharedWeights(ring(plan), plan.features),
        AtPlaces(places, side, plan.features),
    ]
    return Forms(
        shapes,
        units=drive.size,
        unit=row * plan.features + feature,
        unit_name=name,
        place=f"layer {layer + 1}",
        hidden=(".places",),
    )


def _response(step: Step[FeaturesLab], layer: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the places that had input in a layer, and the (places, features) drives that they got.

    Both are read from the recorded variables of the rule's `respond`, and are empty if it has none such.
    """
    assert step.recording
    lines = [line for line in step.recording.lines if line.call == Call("respond", layer)]
    variables = lines[-1].after if lines else {}
    places = next((value for name, value in variables.items() if name.endswith(".places")), None)
    drive = variables.get("return[0]")
    if isinstance(places, np.ndarray) and isinstance(drive, np.ndarray):
        return places, drive
    return np.empty(0, int), np.empty((0, features))
