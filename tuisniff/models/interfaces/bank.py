"""The base class of a bank's rule: the numpy class, perhaps a user's, that says how the bank learns.

A bank is a group of neurons that compete for each input. A dendrite is one input of a neuron, and its
expectation is the value that the neuron expects there. A neuron's shout is its score for an input, and its
confidence is how sure it is. It is naive if it has learned nothing. `RuleMeta` collects the parameters that a
subclass declares.
"""

from typing import Any, ClassVar

import numpy as np

from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta


class Rule(metaclass=RuleMeta):
    """How the neurons of a bank compete and learn. Its state is its attributes: arrays and numbers only.

    `x` is a flat vector from -1 to 1, and `rng` depends on the seed and the step alone.
    Only `reset`, `shout` and `learn` need be written.
    """

    KIND: ClassVar = kinds.BANK  # the kind of network that it is for
    REQUIRED: ClassVar = ("reset", "shout", "learn")  # the methods that a subclass must write
    DTYPE: ClassVar[type] = float  # of `x` and of real parameters; `np.float32` is the other choice
    LIVE: ClassVar[tuple[str, ...]] = ()  # parameters that `reset` reads, but that need no fresh start

    expectations: np.ndarray  # (neurons, inputs)
    confidence: np.ndarray | None = None  # for each neuron, from 0 to 1; it may be a property
    columns: int | None = None  # if the neurons lie on a grid, how many to a row
    edges: Any = None  # pairs of neurons, a dictionary keyed by pairs, or a matrix; it may be a property

    def reset(self, neurons: int, inputs: int, rng: np.random.Generator) -> None:
        """Make `expectations`, and any other state."""

    def shout(self, x: np.ndarray) -> np.ndarray:
        """Return a score for each neuron. The one with the highest, the loudest, wins."""
        raise NotImplementedError

    def learn(self, x: np.ndarray, winner: int, rng: np.random.Generator) -> int | None:
        """Learn from `x`. If another neuron learns it in place of the `winner`, return that one's index.

        Written as `learn(self, x, winner, shouts, rng)`, it is also given what `shout` has just returned.
        """
        return None

    def is_naive(self) -> np.ndarray | None:
        """Return whether each neuron is naive. With None, a neuron is until its expectations change."""
        return None

    def dendrite_matches(self, x: np.ndarray, neuron: int) -> np.ndarray:
        """How well each of one neuron's dendrites matches `x`: 1 is perfect, and below 0 is disagreement."""
        return 1 - np.abs(x - self.expectations[neuron])

    def dendrite_weights(self) -> np.ndarray | None:
        """How much each dendrite counts in its neuron's shout, (neurons, inputs). With None, all count 1."""
        return None

    def take_reward(self, neurons: np.ndarray, amount: float) -> None:
        """Add `amount` to the confidence of the neurons with these indexes. By default nothing happens."""
