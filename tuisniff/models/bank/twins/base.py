"""The base of the compiled twins, which run the bank's built-in rules quickly.

A bank is a group of neurons that compete for each input, and its rule is a class in a Python file. A twin
holds the state and takes the steps with a kernel, a loop that numba compiles. For all else, it calls the
file's class on its own arrays. A neuron has a dendrite for each number of the input, and its expectations are
the values that it expects there. Its shout is its score for an input, and the loudest is the winner.
"""

from abc import abstractmethod
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, attributes, restore_attributes
from tuisniff.models.bank.engine import Engine, in_range, in_rules_dtype
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.tracing import is_recording
from tuisniff.models.learner import as_record

NO_SHOUTS = np.empty(0, np.float32)  # for a kernel whose shouts nobody asked for
NO_CONTEXT = nullcontext()


class Twin(Engine):
    """An engine whose kernel does what a built-in rule's file does, only faster.

    A change to the file needs the same change to the kernel. A test holds the two together.
    """

    RULE: ClassVar[Any]  # the class in the file
    STATE: tuple[str, ...]  # the attributes that are saved

    # Expectations are stored (inputs, neurons), so that inner loops run across neurons. They then vectorise
    # without reordering any sum, and so give the same bits on every processor. There may be spare columns.
    dendrites: np.ndarray

    @abstractmethod
    def _run_kernel(
        self, batch: np.ndarray, learning: bool, winners: np.ndarray, shouts_out: np.ndarray
    ) -> bool:
        """Do as `run` does. Unless `shouts_out` is empty, also fill it with the last input's shouts."""

    @abstractmethod
    def _make_naive(self) -> None:
        """Make the state of a bank that has learned nothing."""

    @abstractmethod
    def _state_views(self) -> dict[str, np.ndarray]:
        """Return live views of the state's arrays, under the names of the attributes in the rule's file."""

    @abstractmethod
    def _other_attributes(self) -> dict[str, Any]:
        """Return the present values of the rule's attributes that `_state_views` leaves out."""

    @staticmethod
    def check_settings(settings: Settings) -> None:
        """Raise a `UserError` if the settings do not agree with one another."""

    @cached_property
    def _live_rule(self) -> Any:
        """An instance of the file's class that has this twin's settings and arrays, and so stays current."""
        rule = object.__new__(self.RULE)
        vars(rule).update(self._settings, **self._state_views())
        return rule

    def _drop_live_rule(self) -> None:
        vars(self).pop("_live_rule", None)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out `_live_rule`, since a copy of it would no longer share this twin's arrays."""
        return {name: value for name, value in vars(self).items() if name != "_live_rule"}

    def _whole_rule(self) -> Any:
        """Like `_live_rule`, but with the other attributes too. Those do not stay current."""
        rule = object.__new__(self.RULE)
        vars(rule).update(vars(self._live_rule), **self._other_attributes())
        return rule

    def tune(self, settings: Settings) -> None:
        """Take a value for each of the rule's parameters."""
        self._settings = in_rules_dtype(settings, self.RULE)
        self.settings_record = as_record(settings)  # the kernel reads them from this float32 record
        self._drop_live_rule()

    def brainwash(self) -> None:
        """Make every neuron forget all that it has learned."""
        self._make_naive()
        self._drop_live_rule()

    def run(self, batch: np.ndarray, learning: bool, winners: np.ndarray) -> bool:
        """Fill `winners` with the neuron that takes each row of `batch`, and learn from each if `learning`.

        Return True or, if a value lies outside -1 to 1, change nothing and return False.
        """
        batch = _writable(batch)
        if not (learning and is_recording() and in_range(batch)):
            return self._run_kernel(batch, learning, winners, NO_SHOUTS)
        # A step is being recorded line by line, and a kernel has no lines to show.
        for t, x in enumerate(batch):
            self._step_for_recording(x)
            self._run_kernel(batch[t : t + 1], learning, winners[t : t + 1], NO_SHOUTS)
        return True

    def _step_for_recording(self, x: np.ndarray) -> None:
        """Take a step by the file, on a copy of the state, so that its lines can be recorded."""
        rule = deepcopy(self._whole_rule())
        x = x.copy()
        shouts = rule.shout(x)
        rule.learn(x, int(shouts.argmax()), shouts, None)  # neither built-in rule draws from `rng`

    def shouts(self, x: np.ndarray) -> np.ndarray:
        """Return each neuron's score for one input, without learning."""
        shouts = np.empty(self.neurons, np.float32)
        self._run_kernel(_writable(x[None]), learning=False, winners=np.empty(1, np.int64), shouts_out=shouts)
        return shouts

    def expectations(self) -> np.ndarray:
        """Return a live view of the expectations, (neurons, inputs)."""
        return self.dendrites[:, : self.neurons].T

    def confidences(self) -> np.ndarray:
        """Return how sure each neuron is, from 0 to 1."""
        with _unrecorded():
            return self._live_rule.confidence

    def naive(self) -> np.ndarray:
        """Return whether each neuron has learned nothing, or has forgotten it."""
        with _unrecorded():
            return self._live_rule.is_naive()

    def matches(self, x: np.ndarray, neuron: int) -> np.ndarray:
        """Return how well each of one neuron's dendrites matches `x`, where 1 is perfect."""
        return self._whole_rule().dendrite_matches(x, neuron)

    def weights(self) -> np.ndarray | None:
        """Return how much each dendrite counts in a shout, (neurons, inputs), or None if all count alike."""
        return self._whole_rule().dendrite_weights()

    def reward(self, neurons: np.ndarray, amount: float) -> None:
        """Add `amount` to the confidence of the neurons with these indexes."""
        self._live_rule.take_reward(neurons, amount)

    def state(self) -> State:
        """Return the live arrays and numbers that a save holds, by name."""
        return attributes(self, self.STATE)

    def restore(self, state: State) -> None:
        restore_attributes(self, self.STATE, state)
        self._drop_live_rule()


def _unrecorded() -> AbstractContextManager[None]:
    """Return a context in which the rule's lines are left out of any recording of a step.

    `muted` does that, but costs more than the calls that it wraps, so it is used only while recording.
    """
    return muted() if is_recording() else NO_CONTEXT


def _writable(batch: np.ndarray) -> np.ndarray:
    """Copy a read-only batch, for which numba would compile a second kernel."""
    return batch if batch.flags.writeable else batch.copy()
