"""The base class of a sheet's rule: the numpy class, perhaps a user's, that says how the sheet learns.

The orientation sheet is a square grid of neurons, or nodes. Each learns to predict its own pixel from its
annulus, a ring of pixels round it. A node succeeds if it fires when its pixel is lit. The lab is the screen
that shows the sheet. `RuleMeta` collects the parameters that a subclass declares.
"""

from typing import ClassVar

import numpy as np

from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta
from tuisniff.models.primitives.rings import RingSynapses


class SheetRule(metaclass=RuleMeta):
    """How the nodes of a sheet answer and learn. Its state is its attributes: arrays and numbers only.

    There is a node for each pixel, so every array is a sheet, (size, size). `x` runs from 0 (dark) to 1
    (lit). The edges join up, so give scipy's filters `mode="wrap"`. `rng` depends on the seed and the step
    alone. A rule is given:

    - `self.synapses.drive(x)`: each node's weighted sum of the annulus of pixels round its own.
    - `self.synapses.learn(x, lesson, decay=0, rest=0)`: adds `lesson + decay * (rest - weight)`, times its
      pixel, to each weight. `lesson` is a sheet.
    - `self.synapses.incoming()`: a copy of each node's weights, (size, size, inputs). `set_incoming(weights)`
      puts them back. Both are slow.
    - `self.size`, `.annulus_inner`, `.annulus_outer` and `.naive_weight`: the sheet's own parameters.
    - `tuisniff.around(values, inner, outer)`: each node's sum of the `values` from `inner` to `outer` away.

    The map and every measure come from `respond`. If that only does arithmetic on the drive, node by node,
    with numpy's operators, ufuncs, `clip` and `where`, then all nodes are probed at once. Any other
    `respond`, such as one that picks winners, is shown whole lines, about 16 for each row of the sheet. That
    is slower, and on a grown map gives the same selectivity and spacing to within 2%.

    The view of suppression runs `learn` on a copy, and draws what it returns. A wipe makes weights naive and
    leaves the rule's own state alone, while a brainwash also calls `reset`.
    """

    KIND: ClassVar = kinds.SHEET  # the kind of network that it is for
    REQUIRED: ClassVar = ("respond", "learn")  # the methods that a subclass must write

    synapses: RingSynapses  # each node's weights from the annulus round its own pixel

    def reset(self, size: int, rng: np.random.Generator) -> None:
        """Make any state other than the weights."""

    def respond(self, x: np.ndarray) -> np.ndarray:
        """Each node's output, (size, size), usually from 0 to 1. It changes no state."""
        raise NotImplementedError

    def learn(
        self, x: np.ndarray, output: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """Learn from `x`, to which `respond` gave `output`.

        It may return two (size, size) arrays for the lab to draw: which nodes succeeded, and the share of its
        usual learning that each node kept.
        """
        raise NotImplementedError
