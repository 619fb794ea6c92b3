"""What a rule of the features lab extends."""

from typing import Any, ClassVar

import numpy as np

from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta


class FeatureRule(metaclass=RuleMeta):
    """How a layer of features responds and learns. Its state is its attributes: arrays and numbers only.

    A step calls `respond` and then `learn` for each layer, from the lowest up. Their arrays are
    (places, features), with a row for each of `layer.places`, which `layer.drive` chooses.
    """

    KIND: ClassVar = kinds.FEATURES
    REQUIRED: ClassVar = ("respond", "learn")

    layers: tuple[Any, ...]  # given: every `Layer`, with naive weights by the time of `reset`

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
