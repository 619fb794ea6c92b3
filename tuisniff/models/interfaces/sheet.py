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

    There is a node for each pixel. `x` is a (size, size) frame, from 0 (dark) to 1 (lit), whose edges join
    up. `rng` depends on the seed and the step alone. The sheet's own parameters are attributes too.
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
