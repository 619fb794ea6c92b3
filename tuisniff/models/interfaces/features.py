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

    A step calls `respond`, which changes no state, and then `learn`, for each layer from the lowest up. Their
    arrays are (places, features), with a row for each place that matters in this frame. A `layer` has:

    - `drive(below, floor)`: each feature's sum of its weights for the inputs that are on. It chooses the
      places: those that hear something, and have a target or a drive above `floor`.
    - `places`: each row's place, in reading order on a square that is `side` wide.
    - `target` and `near`: a column each, of whether `below` is on at the place, and anywhere in its patch.
    - `learn(error, rate, crowding=0)`: at each place, adds `rate * error / (heard + 2)` to the weights of the
      `heard` inputs that are on. If a feature's changes at a rate of 1 would add up to `load`, its rate is
      divided by `max(1, crowding * load)`.
    - `weights`: (features below, offsets in the ring, features).
    - `features`: this layer's slice of an array that has a number for every feature of `self.layers`.
    - `rate`, `vigilance`, `fatigue`, `false_alarm`, `rivalry` and `once`: its constants, which
      models/features/wiring.py defines.

    `tuisniff.loudest` and `tuisniff.take_turns` each choose one feature at a place. The scores and the vote
    come from which features fired. A feature's tile is the mean of the frames round its most driven spike.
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
