"""The base class of a classifier: a user's learner that is shown labels, which no other kind is.

Lab 9 is the screen that runs it, as it does a `Model`. `RuleMeta` collects the parameters that a subclass
declares.
"""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta


class Classifier(metaclass=RuleMeta):
    """A learner that names the class of a pattern. Its state is its attributes.

    `x` is a flat vector from -1 to 1, and `rng` depends on the seed and the step alone. It may have
    `code(x)`, as a `Model` may.
    """

    KIND: ClassVar = kinds.MODEL  # which lab it is for
    REQUIRED: ClassVar = ("reset", "shout", "learn")  # the methods that a subclass must write
    DATA: ClassVar = "moons"  # the bundled data that it opens on, if the user gives none

    input_shape: tuple[int, int]  # the height and width of a pattern

    def reset(self, inputs: int, classes: int, rng: np.random.Generator) -> None:
        """Make the state of a classifier that has seen nothing."""

    def shout(self, x: np.ndarray) -> np.ndarray:
        """Return a score for each class. The highest, the loudest, is its answer."""
        raise NotImplementedError

    def learn(self, x: np.ndarray, label: int, rng: np.random.Generator) -> None:
        """Learn that `x` is of the class whose index is `label`."""

    def pictures(self, x: np.ndarray) -> Mapping[str, ArrayLike]:
        """Return a picture for each pane, by name."""
        return {}

    def measures(self, patterns: np.ndarray) -> Mapping[str, float]:
        """Return a number for each curve, by name. `patterns` has a row for each that is being taught.

        Written as `measures(self, patterns, labels)`, it is also given their labels.
        """
        return {}
