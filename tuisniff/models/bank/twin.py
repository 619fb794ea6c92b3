"""A built-in rule's compiled twin. It takes the steps, and asks the rule's file everything else."""

from abc import abstractmethod
from copy import deepcopy
from typing import Any, ClassVar

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, attributes, restore_attributes
from tuisniff.models.bank.engine import Engine, in_range, typed
from tuisniff.models.custom.tracing import is_recording
from tuisniff.models.learner import as_record

UNHEARD = np.empty(0, np.float32)  # for a kernel whose shouts nobody asked for


class Twin(Engine):
    """A change to the rule's file needs the same change to its kernel. A test holds the two together."""

    RULE: ClassVar[Any]  # the class in the file
    STATE: tuple[str, ...]  # the attributes that are saved

    # Expectations are stored (inputs, neurons), so that inner loops run across neurons. They then vectorise
    # without reordering any sum, and so give the same bits on every processor. There may be spare columns.
    dendrites: np.ndarray

    @abstractmethod
    def _compiled(self, batch: np.ndarray, learning: bool, winners: np.ndarray, heard: np.ndarray) -> bool:
        """`run`, by the kernel. If it is not learning, it also fills `heard` with the last input's shouts."""

    @abstractmethod
    def _file_state(self) -> dict[str, Any]:
        """The state under the names that the file has for it. Arrays are live views."""

    @staticmethod
    def vet(settings: Settings) -> None:
        """Raise a `UserError` if the settings do not agree with one another."""

    def as_file(self) -> Any:
        """An instance of the file's class, over this twin's arrays."""
        rule = object.__new__(self.RULE)
        rule.__dict__ = self._settings | self._file_state()
        return rule

    def tune(self, settings: Settings) -> None:
        self._settings = typed(settings, self.RULE)
        self.constants = as_record(settings)

    def run(self, batch: np.ndarray, learning: bool, winners: np.ndarray) -> bool:
        if not (learning and is_recording() and in_range(batch)):
            return self._compiled(batch, learning, winners, UNHEARD)
        for t, x in enumerate(batch):
            self._rehearse(x)
            self._compiled(batch[t : t + 1], learning, winners[t : t + 1], UNHEARD)
        return True

    def _rehearse(self, x: np.ndarray) -> None:
        """Take a step by the file, on a copy of the state, so that its lines can be recorded."""
        rule = deepcopy(self.as_file())
        x = x.copy()
        shouts = rule.shout(x)
        rule.learn(x, int(shouts.argmax()), shouts, None)  # neither built-in rule draws from `rng`

    def shouts(self, x: np.ndarray) -> np.ndarray:
        heard = np.empty(self.neurons, np.float32)
        self._compiled(x[None], False, np.empty(1, np.int64), heard)
        return heard

    def expectations(self) -> np.ndarray:
        return self.dendrites[:, : self.neurons].T

    def sureness(self) -> np.ndarray:
        return self.as_file().confidence

    def naive(self) -> np.ndarray:
        return self.as_file().is_naive()

    def matches(self, x: np.ndarray, neuron: int) -> np.ndarray:
        return self.as_file().dendrite_matches(x, neuron)

    def weights(self) -> np.ndarray | None:
        return self.as_file().dendrite_weights()

    def reward(self, neurons: np.ndarray, amount: float) -> None:
        self.as_file().take_reward(neurons, amount)

    def state(self) -> State:
        return attributes(self, self.STATE)

    def restore(self, state: State) -> None:
        restore_attributes(self, self.STATE, state)
