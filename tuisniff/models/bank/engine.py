"""What the bank asks of whatever runs its rule: the rule's file, or a compiled twin of it."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.core.state import Ranges, State


def in_range(values: np.ndarray, most: float = 1) -> bool:
    """Whether all lie within `most` of 0, which NaN does not. It makes no copy of them."""
    return not values.size or bool(-most <= float(values.min()) and float(values.max()) <= most)


def typed(settings: Settings, rule: Any) -> Settings:
    """The settings as a rule reads them, with real numbers in its `DTYPE`."""
    return {name: rule.DTYPE(v) if isinstance(v, float) else v for name, v in settings.items()}


class Engine(ABC):
    """Holds the neurons' state, and runs one rule on it. The bank has checked the indexes and the shapes."""

    RANGES: ClassVar[Ranges] = {}
    BYTES: ClassVar[int] = 8  # for each dendrite, at the most, while it is built

    def __init__(self, inputs: int, neurons: int, seed: int) -> None:
        self.inputs = inputs
        self.neurons = neurons
        self.seed = seed

    @abstractmethod
    def tune(self, settings: Settings) -> None:
        """Take a value for each of the rule's parameters."""

    @abstractmethod
    def brainwash(self) -> None: ...

    @abstractmethod
    def run(self, batch: np.ndarray, learning: bool, winners: np.ndarray) -> bool:
        """Fill in each input's winner. If a value is out of range, change nothing and return False."""

    @abstractmethod
    def shouts(self, x: np.ndarray) -> np.ndarray:
        """Each neuron's score for one input. The first of the highest is the one that responds."""

    @abstractmethod
    def expectations(self) -> np.ndarray:
        """The live array, (neurons, inputs)."""

    @abstractmethod
    def sureness(self) -> np.ndarray: ...

    @abstractmethod
    def naive(self) -> np.ndarray: ...

    @abstractmethod
    def matches(self, x: np.ndarray, neuron: int) -> np.ndarray: ...

    @abstractmethod
    def weights(self) -> np.ndarray | None:
        """Those of the dendrites, or None if all count alike."""

    @abstractmethod
    def reward(self, neurons: np.ndarray, amount: float) -> None: ...

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def restore(self, state: State) -> None: ...

    def columns(self) -> int | None:
        return None

    def read_by_reset(self) -> set[str]:
        return set()
