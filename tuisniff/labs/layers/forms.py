"""How the arrays of the layers' rule are drawn: as frames, or as a map of each layer.

The `/` key steps through the lines of the learning rule's code, and draws each array that they use. A *form*
is a way to draw an array, and an array takes the first form that it fits. One neuron is followed from line to
line. The frame's pixels count as the first neurons, in layer 0.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.pictures import Viewport
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.stepper.forms import FollowedUnit, Form, Forms, LikeInput, Mapped, Synapses, Value
from tuisniff.labkit.stepper.grids import paint_grid
from tuisniff.labkit.why import Step
from tuisniff.labs.layers.inspector import neuron_name
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.maps import neuron_grid, sum_by_place
from tuisniff.labs.layers.why import neuron_to_follow
from tuisniff.models.custom.tracing import Call
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.models.layers.rings import RingCircuit
from tuisniff.models.layers.scattered import ScatteredCircuit
from tuisniff.models.primitives.stencil import Stencil


@dataclass
class Planes(Form):
    """A frame, or a stack of frames, such as one for each of the neurons that share a pixel."""

    network: IntraLearningNetwork

    def fits(self, value: Value) -> bool:
        return value.array.shape[-2:] == (self.network.size, self.network.size)

    def number(self, value: Value, unit: int) -> np.generic | None:
        """Return the number of the neuron, or of its pixel. One layer's array does not say whose it is."""
        pixels = self.network.size**2
        if value.array.ndim == 2:
            return value.array.flat[unit % pixels]
        is_of_all_layers = value.array.ndim == 4 and value.array.size == len(self.network.targets) - pixels
        return value.array.flat[unit - pixels] if is_of_all_layers else None

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        """Draw a few frames side by side or, of many, the number of greatest size at each pixel."""
        size = self.network.size
        planes = value.array.reshape(-1, size, size)
        palette = self.palette(value)
        if len(planes) * size <= canvas.width and len(planes) > 1:
            paint_grid(canvas, np.hstack(list(planes)), palette, len(planes) * size)
            return palette.legend
        greatest = np.abs(planes.astype(float)).argmax(axis=0)
        plane, pixel = divmod(followed.unit, size**2)

        def choose(clicked: int) -> object:
            return followed.choose(plane * size**2 + clicked)

        paint_grid(canvas, np.take_along_axis(planes, greatest[None], 0), palette, size, pixel, choose)
        spans = [palette.legend] if isinstance(palette.legend, str) else palette.legend
        return [f"most of {len(planes)} " if len(planes) > 1 else "", *spans]


@dataclass
class SharedWeights(Form):
    """The table of one layer's weights, drawn as a ring for each neuron, summed over what it hears there."""

    stencils: Sequence[Stencil]

    def _stencil(self, value: Value) -> Stencil | None:
        """Return a copy of the stencil that the table fits, holding that table."""
        for stencil in self.stencils:
            if value.name.endswith("table") and value.array.shape == stencil.table.shape and value.array.size:
                twin = copy(stencil)
                twin.table = value.array
                return twin
        return None

    def fits(self, value: Value) -> bool:
        return self._stencil(value) is not None

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        stencil = self._stencil(value)
        assert stencil
        sums = stencil.weights.sum(axis=1)
        radius = stencil.taps.max()
        rings = np.zeros((len(sums), 2 * radius + 1, 2 * radius + 1))
        rings[:, *(stencil.taps + radius).T] = sums
        palette = self.palette(value._replace(array=sums))
        tiles = Tiles(canvas, len(rings), rings.shape[1:], Viewport())
        tiles.paint(palette.colours(tiles.sample(rings)), {})
        return palette.legend


def forms(step: Step[LayersLab], call: Call) -> Forms:
    """Return the forms, which follow the inspected neuron or else one that has much to learn.

    `step` has copies of the lab from `before` and `after` the step. Its `unit` is the inspected neuron,
    numbered without the pixels.
    """
    lab = step.after
    network = lab.learner
    count = len(network.targets)
    name = partial(neuron_name, lab)
    if isinstance(network.circuit, RingCircuit):
        ring_forms = [Planes(network), SharedWeights(network.circuit.stencils)]
        return Forms(ring_forms, count, neuron_to_follow(step), name, hidden=("taps",))
    assert isinstance(network.circuit, ScatteredCircuit)
    listeners = network.circuit.listeners  # the neuron that each synapse belongs to

    def sums(weights: np.ndarray) -> np.ndarray:
        """Return the sum of each neuron's weights, given a weight for each synapse."""
        return np.bincount(listeners, weights, count)

    def field(weights: np.ndarray, neuron: int) -> np.ndarray:
        """Return one neuron's weights as a frame, each added where the neuron that it comes from lies."""
        return sum_by_place(network, network.inputs(neuron).neurons, weights[listeners == neuron])

    grids = {"pixels": neuron_grid(network.layers[0])}
    for number, layer in enumerate(network.layers[1:], 1):
        grids[f"layer {number}"] = neuron_grid(layer)
    maps = Mapped(count, grids)  # for an array with a number for each neuron
    weights = Synapses("self.synapses.weights", maps, sums, field)
    frame = LikeInput((lab.size, lab.size))  # for an array of the frame's size

    if step.unit is None:
        change = sums(np.abs(network.weights - step.before.learner.weights))
        followed = max(int(change.argmax()), lab.pixels)  # never a pixel
    else:
        followed = step.unit + lab.pixels
    return Forms([weights, maps, frame], count, followed, name)
