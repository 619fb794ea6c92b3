"""How `/` draws the values of the layers' rule: as a map of the pixels, and one of each layer."""

import numpy as np

from tuisniff.labkit.stepper.forms import Forms, LikeInput, Mapped, Synapses
from tuisniff.labkit.why import Step
from tuisniff.labs.layers.inspector import neuron_name
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.maps import neuron_grid, sum_by_place
from tuisniff.models.custom.tracing import Call


def forms(step: Step[LayersLab], call: Call) -> Forms:
    """Return the forms, which follow the inspected neuron or else the one whose weights changed most."""
    lab = step.after
    network = lab.learner
    count = len(network.targets)
    listeners = network.listeners  # the neuron that each synapse belongs to

    def sums(weights: np.ndarray) -> np.ndarray:
        return np.bincount(listeners, weights, count)

    def field(weights: np.ndarray, neuron: int) -> np.ndarray:
        return sum_by_place(network, network.inputs(neuron).neurons, weights[listeners == neuron])

    grids = {"pixels": neuron_grid(network.layers[0])}
    for number, layer in enumerate(network.layers[1:], 1):
        grids[f"layer {number}"] = neuron_grid(layer)
    maps = Mapped(count, grids)
    weights = Synapses("self.synapses.weights", maps, sums, field)
    frame = LikeInput((lab.size, lab.size))

    if step.unit is None:
        change = sums(np.abs(network.weights - step.before.learner.weights))
        followed = max(int(change.argmax()), lab.pixels)  # never a pixel
    else:
        followed = step.unit + lab.pixels
    return Forms([weights, maps, frame], count, followed, lambda neuron: neuron_name(lab, neuron))
