"""What the bank asks of a rule."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from tuisniff.core.parameters import Parameter, Settings
from tuisniff.core.state import Ranges, State, attributes, restore_attributes
from tuisniff.models.learner import as_record

UNHEARD = np.empty(0, np.float32)  # for a kernel whose shouts nobody asked for


def in_range(values: np.ndarray, most: float = 1) -> bool:
    """Whether all lie within `most` of 0, which NaN does not. It makes no copy of them."""
    return not values.size or bool(-most <= float(values.min()) and float(values.max()) <= most)


class Rule(ABC):
    """The neurons' memory, and how one rule changes it. Only the abstract methods need be written."""

    NAME: ClassVar[str]
    PARAMETERS: ClassVar[tuple[Parameter, ...]] = ()
    STATE: tuple[str, ...]  # the attributes that are saved
    RANGES: ClassVar[Ranges] = {}

    # Expectations are stored (inputs, neurons), so that inner loops run across neurons. They then vectorise
    # without reordering any sum, and so give the same bits on every processor. There may be spare columns.
    dendrites: np.ndarray
    columns: int | None = None

    def __init__(self, inputs: int, neurons: int, seed: int) -> None:
        self.inputs, self.neurons, self.seed = inputs, neurons, seed

    @staticmethod  # noqa: B027
    def vet(settings: Settings) -> None:
        """Raise a `UserError` if the settings do not agree with one another."""

    def tune(self, settings: Settings) -> None:
        """Take a value for each of `PARAMETERS`."""
        self.constants = as_record(settings)

    @abstractmethod
    def brainwash(self) -> None:
        """Make every neuron naive."""

    @abstractmethod
    def run(self, batch: np.ndarray, learning: bool, winners: np.ndarray) -> bool:
        """Fill in each input's winner. If a value is out of range, change nothing and return False."""

    @abstractmethod
    def shouts(self, x: np.ndarray) -> np.ndarray:
        """Each neuron's score for one input. The first of the highest is the one that responds."""

    @abstractmethod
    def sureness(self) -> np.ndarray:
        """Each neuron's confidence."""

    def naive(self) -> np.ndarray:
        """Whether each neuron has learned nothing, or has forgotten it."""
        return self.sureness() == 0

    def matches(self, x: np.ndarray, neuron: int) -> np.ndarray:
        """Each of one neuron's dendrites' match to `x`: 1 is perfect, and below 0 is disagreement."""
        return 1 - np.abs(x - self.dendrites[:, neuron])

    def reward(self, neurons: np.ndarray, amount: float) -> None:  # noqa: B027
        """Add `amount` to these neurons' confidence, as far as the rule's ceiling, if it takes rewards."""

    def state(self) -> State:
        return attributes(self, self.STATE)

    def restore(self, state: State) -> None:
        restore_attributes(self, self.STATE, state)

    def care(self) -> np.ndarray:
        """The weight of each dendrite in its neuron's shout, (neurons, inputs)."""
        return np.ones((self.neurons, self.inputs), np.float32)
