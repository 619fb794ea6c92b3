"""The base class of a model: a user's learner that is not a rule for one of the built-in networks.

Lab 9 is the screen that runs it. It shows the model patterns, which are its inputs, draws each of its
pictures in a pane, and plots each of its measures as a curve. `RuleMeta` collects the parameters that a
subclass declares.
"""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta


class Model(metaclass=RuleMeta):
    """Any other learner of patterns, with a lab of its own. Its state is its attributes.

    It may also have `code(x)`, which returns the numbers that stand for an input, for the lab to read out.
    """

    KIND: ClassVar = kinds.MODEL  # which lab it is for
    REQUIRED: ClassVar = ("reset", "learn")  # the methods that a subclass must write
    DATA: ClassVar = ""  # the bundled data that it opens on, if the user gives none

    input_shape: tuple[int, int]  # the height and width of a pattern

    def reset(self, inputs: int, rng: np.random.Generator) -> None:
        """Make the state of a model that has seen nothing. An input has `inputs` numbers."""

    def learn(self, x: np.ndarray, rng: np.random.Generator) -> None:
        """Learn from `x`, a flat vector from -1 to 1. `rng` depends on the seed and the step alone."""

    def pictures(self, x: np.ndarray) -> Mapping[str, ArrayLike]:
        """Return a picture for each pane, by name: an input-sized vector, a stack of them, or any matrix."""
        return {}

    def measures(self, patterns: np.ndarray) -> Mapping[str, float]:
        """Return a number for each curve, by name. `patterns` has a row for each pattern in use."""
        return {}
