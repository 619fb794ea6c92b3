"""How `/` draws the values of the layers' rule: as a map of the pixels, and one of each layer."""

import numpy as np

from tuisniff.labkit.stepper.forms import Forms, LikeInput, Mapped, Synapses
from tuisniff.labkit.why import Step
from tuisniff.labs.layers.inspector import by_place, describe
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.maps import seating
from tuisniff.models.custom.tracing import Call


def forms(step: Step[LayersLab], call: Call) -> Forms:
    lab = step.after
    network = lab.learner
    count = len(network.targets)
    listeners = network.listeners

    def sums(weights: np.ndarray) -> np.ndarray:
        return np.bincount(listeners, weights, count)

    def field(weights: np.ndarray, neuron: int) -> np.ndarray:
        return by_place(network, network.inputs(neuron).neurons, weights[listeners == neuron])

    titles = ["pixels", *(f"layer {number}" for number in range(1, len(network.layers)))]
    maps = Mapped(count, dict(zip(titles, map(seating, network.layers), strict=True)))
    weights = Synapses("self.synapses.weights", maps, sums, field)

    moved = sums(np.abs(network.weights - step.before.learner.weights))
    neuron = max(int(moved.argmax()), lab.size**2) if step.unit is None else step.unit + lab.size**2
    frame = LikeInput((lab.size, lab.size))
    return Forms([weights, maps, frame], count, neuron, lambda neuron: describe(lab, neuron))
