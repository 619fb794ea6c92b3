"""What a rule of the orientation sheet extends."""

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

    KIND: ClassVar = kinds.SHEET
    REQUIRED: ClassVar = ("respond", "learn")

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

        It may return two sheets for the lab to draw: which nodes succeeded, and the share of its usual
        learning that each node kept.
        """
        raise NotImplementedError
