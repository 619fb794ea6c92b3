"""How `/` draws the values of the error map's rule: as images, and a node's weights as its ring."""

from copy import copy

import numpy as np

from tuisniff.labkit.stepper.forms import Forms, PerUnit, Synapses
from tuisniff.labkit.why import Step
from tuisniff.labs.anomaly.lab import AnomalyLab
from tuisniff.models.custom.tracing import Call


def forms(step: Step[AnomalyLab], call: Call) -> Forms:
    lab = step.after
    height, width = lab.good.shape

    def field(weights: np.ndarray, node: int) -> np.ndarray:
        synapses = copy(lab.learner.runner.own.synapses)
        synapses.weights = weights
        return synapses.square(*divmod(node, width))

    def name(node: int) -> str:
        row, column = divmod(node, width)
        return f"row {row}, column {column}"

    finding = lab.finding()
    row, column = finding.spot if finding else (height // 2, width // 2)
    image = PerUnit(height * width, width, pictures=("x", "self.mean"))
    weights = Synapses("self.synapses.weights", image, lambda weights: weights.sum(axis=1), field)
    node = row * width + column if step.unit is None else step.unit
    return Forms([weights, image], height * width, node, name)
