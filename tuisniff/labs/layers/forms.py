"""How the arrays of the layers' rule are drawn: as a map of the pixels, and one of each layer.

The `/` key steps through the lines of the learning rule's code, and draws each array that they use. A *form*
is a way to draw an array, and an array takes the first form that it fits. One neuron is followed from line to
line. The frame's pixels count as the first neurons, in layer 0.
"""

import numpy as np

from tuisniff.labkit.stepper.forms import Forms, LikeInput, Mapped, Synapses
from tuisniff.labkit.why import Step
from tuisniff.labs.layers.inspector import neuron_name
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.maps import neuron_grid, sum_by_place
from tuisniff.models.custom.tracing import Call


def forms(step: Step[LayersLab], call: Call) -> Forms:
    """Return the forms, which follow the inspected neuron or else the one whose weights changed most.

    `step` has copies of the lab from `before` and `after` the step. Its `unit` is the inspected neuron,
    numbered without the pixels.
    """
    lab = step.after
    network = lab.learner
    count = len(network.targets)
    listeners = network.listeners  # the neuron that each synapse belongs to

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
    return Forms([weights, maps, frame], count, followed, lambda neuron: neuron_name(lab, neuron))
