"""The base class of a feature rule: the numpy class, perhaps a user's, that says how a feature layer learns.

The features lab has a stack of convolutional layers. A feature is one of a layer's filters, a place is a
position at which they are applied, and a drive is a feature's weighted input there. The features that are
relayed are those that the next layer receives. `RuleMeta` collects the parameters that a subclass declares.
"""

from typing import Any, ClassVar

import numpy as np

from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta


class FeatureRule(metaclass=RuleMeta):
    """How a layer of features responds and learns. Its state is its attributes: arrays and numbers only.

    A step calls `respond` and then `learn` for each layer, from the lowest up. Their arrays are
    (places, features), with a row for each of `layer.places`. `layer.drive(below)` returns the drives, and
    chooses those places from among the ones that have any input on.
    """

    KIND: ClassVar = kinds.FEATURES  # the kind of network that it is for
    REQUIRED: ClassVar = ("respond", "learn")  # the methods that a subclass must write

    layers: tuple[Any, ...]  # every `FeatureLayer`, lowest first. It is set, untrained, before `reset`

    def reset(self, features: int, rng: np.random.Generator) -> None:
        """Make any state. `features` counts those of all layers, and `layer.features` slices out one's."""

    def respond(self, layer: Any, below: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the drives, which features fired, and which are relayed upwards. It must call `layer.drive`.

        `below` has a whole number for each pixel, with a bit for each feature that was relayed there.
        """
        raise NotImplementedError

    def learn(
        self, layer: Any, drive: np.ndarray, fired: np.ndarray, relayed: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Learn from what `respond` has just returned."""
