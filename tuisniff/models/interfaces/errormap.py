"""What a rule of the error map extends."""

from typing import ClassVar

import numpy as np

from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta
from tuisniff.models.primitives.images.annulus import AnnulusSynapses


class ErrorMapRule(metaclass=RuleMeta):
    """How good images are learned, and how any image is scored. Its state is its arrays and numbers.

    `x` is an image, (height, width), at a quarter of its own scale so that no difference can overflow.
    Scores have that shape too. They are 0 or more, and higher where a fault is likelier.
    The lab draws `self.mean` and `self.usual`, if the rule has them in that shape.
    """

    KIND: ClassVar = kinds.ERROR_MAP
    REQUIRED: ClassVar = ("reset", "learn", "respond", "predict")

    synapses: AnnulusSynapses  # from the ring around each pixel to that pixel's node
    inner_radius: int
    outer_radius: int

    def reset(self, height: int, width: int, rng: np.random.Generator) -> None:
        """Make the state of a rule that has seen nothing."""

    def learn(self, x: np.ndarray, showings: int, rng: np.random.Generator) -> np.ndarray | None:
        """Learn from a good image. `showings` counts them, with this one. It may return its scores."""
        raise NotImplementedError

    def respond(self, x: np.ndarray) -> np.ndarray:
        """The score of each pixel."""
        raise NotImplementedError

    def predict(self, x: np.ndarray) -> np.ndarray:
        """The good image that was expected in place of `x`, on the same scale."""
        raise NotImplementedError
