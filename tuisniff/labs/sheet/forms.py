"""How `/` draws the values of the sheet's rule: as sheets, and a node's weights as its ring."""

import numpy as np

from tuisniff.labkit.stepper.forms import Forms, PerUnit, Synapses
from tuisniff.labkit.why import Step
from tuisniff.labs.sheet.lab import SheetLab
from tuisniff.models.custom.tracing import Call


def forms(step: Step[SheetLab], call: Call) -> Forms:
    """Return the forms, which follow the inspected node or else the one that learned most."""
    size = step.after.size
    synapses = (
        step.after.learner.synapses.copy()
    )  # it is lent each recorded array of weights, to sort by node

    def sums(weights: np.ndarray) -> np.ndarray:
        synapses.weights = weights
        return synapses.incoming().sum(axis=-1)

    def field(weights: np.ndarray, node: int) -> np.ndarray:
        ring = np.full(synapses.annulus.shape, np.nan)
        synapses.weights = weights
        ring[synapses.annulus] = synapses.incoming(divmod(node, size))
        return ring

    def name(node: int) -> str:
        row, column = divmod(node, size)
        return f"node {row}, {column}"

    sheet = PerUnit(size**2, size)
    weights = Synapses("self.synapses.weights", sheet, sums, field)
    node = most_taught(step) if step.unit is None else step.unit
    return Forms([weights, sheet], size**2, node, name)


def most_taught(step: Step[SheetLab]) -> int:
    """Return the node whose weights the step raised most, with a preference for the middle of the sheet."""
    old = step.before.learner.synapses.incoming()
    new = step.after.learner.synapses.incoming()
    rise = (new - old).sum(axis=-1)
    bell = np.hanning(len(new))
    return int((rise * np.outer(bell, bell)).argmax())
