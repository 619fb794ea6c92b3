"""What a model for lab 9 extends."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta


class Model(metaclass=RuleMeta):
    """Any other learner of patterns, with a lab of its own. Its state is its arrays and numbers."""

    KIND: ClassVar = kinds.MODEL
    REQUIRED: ClassVar = ("reset", "learn", "pictures")

    def reset(self, inputs: int, rng: np.random.Generator) -> None:
        """Make the state of a model that has seen nothing. An input has `inputs` numbers."""

    def learn(self, x: np.ndarray, rng: np.random.Generator) -> None:
        """Learn from `x`, a flat vector from -1 to 1. `rng` depends on the seed and the step alone."""

    def pictures(self, x: np.ndarray) -> Mapping[str, np.ndarray]:
        """Return a picture for each pane, by name: an input-sized vector, a stack of them, or any matrix."""
        raise NotImplementedError

    def measures(self, patterns: np.ndarray) -> Mapping[str, float]:
        """Return a number for each curve, by name. `patterns` holds those in use, a row each."""
        return {}
