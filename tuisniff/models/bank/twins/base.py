"""A built-in rule's compiled twin. It takes the steps, and asks the rule's file everything else."""

from abc import abstractmethod
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, attributes, restore_attributes
from tuisniff.models.bank.engine import Engine, in_range, typed
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.tracing import is_recording
from tuisniff.models.learner import as_record

UNHEARD = np.empty(0, np.float32)  # for a kernel whose shouts nobody asked for
AS_USUAL = nullcontext()


class Twin(Engine):
    """A change to the rule's file needs the same change to its kernel. A test holds the two together."""

    RULE: ClassVar[Any]  # the class in the file
    STATE: tuple[str, ...]  # the attributes that are saved

    # Expectations are stored (inputs, neurons), so that inner loops run across neurons. They then vectorise
    # without reordering any sum, and so give the same bits on every processor. There may be spare columns.
    dendrites: np.ndarray

    @abstractmethod
    def _compiled(self, batch: np.ndarray, learning: bool, winners: np.ndarray, heard: np.ndarray) -> bool:
        """`run`, by the kernel. It also fills `heard`, unless that is empty, with the last input's shouts."""

    @abstractmethod
    def _make_naive(self) -> None: ...

    @abstractmethod
    def _arrays(self) -> dict[str, np.ndarray]:
        """Live views of the state's arrays, under the names that the file has for them."""

    @abstractmethod
    def _others(self) -> dict[str, Any]:
        """The file's other attributes, as they are now."""

    @staticmethod
    def vet(settings: Settings) -> None:
        """Raise a `UserError` if the settings do not agree with one another."""

    @cached_property
    def _view(self) -> Any:
        """An instance of the file's class that has this twin's settings and arrays, and so stays current."""
        rule = object.__new__(self.RULE)
        vars(rule).update(self._settings, **self._arrays())
        return rule

    def _drop_view(self) -> None:
        vars(self).pop("_view", None)

    def __getstate__(self) -> dict[str, Any]:
        """A copy of a view would no longer be one."""
        return {name: value for name, value in vars(self).items() if name != "_view"}

    def as_file(self) -> Any:
        """An instance of the file's class with the whole of the present state. It shares the arrays."""
        rule = object.__new__(self.RULE)
        vars(rule).update(vars(self._view), **self._others())
        return rule

    def tune(self, settings: Settings) -> None:
        self._settings = typed(settings, self.RULE)
        self.constants = as_record(settings)
        self._drop_view()

    def brainwash(self) -> None:
        self._make_naive()
        self._drop_view()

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
        with _unrecorded():
            return self._view.confidence

    def naive(self) -> np.ndarray:
        with _unrecorded():
            return self._view.is_naive()

    def matches(self, x: np.ndarray, neuron: int) -> np.ndarray:
        return self.as_file().dendrite_matches(x, neuron)

    def weights(self) -> np.ndarray | None:
        return self.as_file().dendrite_weights()

    def reward(self, neurons: np.ndarray, amount: float) -> None:
        self._view.take_reward(neurons, amount)

    def state(self) -> State:
        return attributes(self, self.STATE)

    def restore(self, state: State) -> None:
        restore_attributes(self, self.STATE, state)
        self._drop_view()


def _unrecorded() -> AbstractContextManager[None]:
    """Looking is no part of a step. Muting takes longer than a look, so it is done only when it matters."""
    return muted() if is_recording() else AS_USUAL
