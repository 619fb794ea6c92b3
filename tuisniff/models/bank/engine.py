"""What the bank asks of whatever runs its rule: the rule's file, or a compiled twin of it.

A bank is a group of neurons that compete for each input, and its rule says how they score inputs and learn. A
twin is a numba version of a built-in rule. A neuron has a dendrite for each number of the input, and its
expectations are the values that it expects there. An input's winner is the neuron that takes it.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.core.state import Ranges, State


def in_range(values: np.ndarray, limit: float = 1) -> bool:
    """Whether all lie within `limit` of 0, which NaN does not. It makes no copy of them."""
    return not values.size or bool(-limit <= float(values.min()) and float(values.max()) <= limit)


def in_rules_dtype(settings: Settings, rule: Any) -> Settings:
    """Return the settings as a rule reads them, with real numbers in its `DTYPE`."""
    return {
        name: rule.DTYPE(value) if isinstance(value, float) else value for name, value in settings.items()
    }


class Engine(ABC):
    """Holds the neurons' state, and runs one rule on it. The bank has checked the indexes and the shapes."""

    RANGES: ClassVar[Ranges] = {}  # that the arrays of a saved state must lie in
    BYTES_PER_DENDRITE: ClassVar[int] = 8  # at the most, while it is built

    def __init__(self, inputs: int, neurons: int, seed: int) -> None:
        self.inputs = inputs
        self.neurons = neurons
        self.seed = seed

    @abstractmethod
    def tune(self, settings: Settings) -> None:
        """Take a value for each of the rule's parameters."""

    @abstractmethod
    def brainwash(self) -> None:
        """Make every neuron forget all that it has learned."""

    @abstractmethod
    def run(self, batch: np.ndarray, learning: bool, winners: np.ndarray) -> bool:
        """Fill `winners` with the winner of each row of `batch`, and learn from each if `learning`.

        Return True or, if a value lies outside -1 to 1, change nothing and return False.
        """

    @abstractmethod
    def shouts(self, x: np.ndarray) -> np.ndarray:
        """Each neuron's score for one input. The first of the highest is the one that responds."""

    @abstractmethod
    def expectations(self) -> np.ndarray:
        """Return the live array of the neurons' expectations, (neurons, inputs)."""

    @abstractmethod
    def confidences(self) -> np.ndarray:
        """How sure each neuron is, from 0 to 1."""

    @abstractmethod
    def naive(self) -> np.ndarray:
        """Whether each neuron has learned nothing, or has forgotten it."""

    @abstractmethod
    def matches(self, x: np.ndarray, neuron: int) -> np.ndarray:
        """How well each of one neuron's dendrites matches `x`."""

    @abstractmethod
    def weights(self) -> np.ndarray | None:
        """How much each dendrite counts, (neurons, inputs), or None if all count alike."""

    @abstractmethod
    def reward(self, neurons: np.ndarray, amount: float) -> None:
        """Add `amount` to the confidence of the neurons with these indexes."""

    @abstractmethod
    def state(self) -> State:
        """The live arrays and numbers that a save holds."""

    @abstractmethod
    def restore(self, state: State) -> None:
        """Take on a state that `state` gave."""

    def columns(self) -> int | None:
        """If the rule lays its neurons on a grid, how many lie in a row."""
        return None

    def edges(self) -> np.ndarray | None:
        """If the rule joins its neurons, the pairs that are joined, (edges, 2)."""
        return None

    def read_by_reset(self) -> set[str]:
        """Return the parameters that the rule's `reset` read. Tuning one shows after the next `brainwash`."""
        return set()
