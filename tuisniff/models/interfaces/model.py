"""What a model for lab 9 extends."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from tuisniff.models.custom import kinds
from tuisniff.models.custom.interface import Declaring


class Model(metaclass=Declaring):
    """Any other learner of patterns. It gets a lab of its own. Its state is as a `Rule`'s."""

    KIND: ClassVar = kinds.MODEL
    REQUIRED: ClassVar = ("reset", "learn", "pictures")

    def reset(self, inputs: int, rng: np.random.Generator) -> None: ...

    def learn(self, x: np.ndarray, rng: np.random.Generator) -> None: ...

    def pictures(self, x: np.ndarray) -> Mapping[str, np.ndarray]:
        """A pane each: an input-sized vector, a stack of them, or any matrix."""
        raise NotImplementedError

    def measures(self, patterns: np.ndarray) -> Mapping[str, float]:
        """A curve each. `patterns` holds those in use, a row each."""
        return {}
