"""How the arrays of the sheet's rule are drawn: as sheets, and a node's weights as its ring.

The `/` key steps through the lines of the learning rule's code, and draws each array that they use. A *form*
is a way to draw an array, and an array takes the first form that it fits.

The sheet is a square grid of *nodes*, numbered in reading order, and one is followed from line to line. A
node's inputs are a ring of pixels round its own, whose mask is the `annulus`. `synapses.incoming()` returns
the weights by node, as (size, size, inputs). A `Step` holds copies of the lab from `before` and `after` the
step, and the inspected node as `unit`.
"""

import numpy as np

from tuisniff.labkit.stepper.forms import Forms, PerUnit, Synapses
from tuisniff.labkit.why import Step
from tuisniff.labs.sheet.lab import SheetLab
from tuisniff.models.custom.tracing import Call


def forms(step: Step[SheetLab], call: Call) -> Forms:
    """Return the forms, which follow the inspected node or else the one that learned most."""
    size = step.after.size
    # The functions below put an array of weights in this copy, to have it arranged by node.
    synapses = step.after.learner.synapses.copy()

    def sums(weights: np.ndarray) -> np.ndarray:
        """Return (size, size): the sum of each node's weights."""
        synapses.weights = weights
        return synapses.incoming().sum(axis=-1)

    def field(weights: np.ndarray, node: int) -> np.ndarray:
        """Return one node's weights as they lie round its pixel, with NaN off the ring."""
        ring = np.full(synapses.annulus.shape, np.nan)
        synapses.weights = weights
        ring[synapses.annulus] = synapses.incoming(divmod(node, size))
        return ring

    def name(node: int) -> str:
        row, column = divmod(node, size)
        return f"node {row}, {column}"

    sheet = PerUnit(size**2, size)  # for an array with a number for each node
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
