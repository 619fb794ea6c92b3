"""The base class of a layer that is run by a numpy class, perhaps a user's: a memory, or a pooling rule.

Here either is called a rule. Its `reset` makes the attributes that it learns, and its `rest` makes those that
it changes at each step. A runner holds the rule as `instance`, saves its `attributes()`, and reports its
errors: `runner.mistake(cause, text)` points at the line with that text. A rehearsal is a run without
learning, on a copy that starts at rest (with no activity), to measure the layer.
"""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from copy import copy, deepcopy
from typing import Any, ClassVar, Self

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, frozen
from tuisniff.models.custom import containers
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.hosted import STEP, HostedRunner
from tuisniff.models.custom.mistakes import Guard
from tuisniff.models.pooler.layer import HtmLayer
from tuisniff.models.primitives.pooling.buffers import KEYS_PER_STEP

RULE_KEY = KEYS_PER_STEP - 1  # of a step's seeds, the one that the kernels leave to the rule


class RuledLayer(HtmLayer):
    """A layer with its own instance of a rule, in `runner`."""

    READABLE: ClassVar[tuple[str, ...]]  # the parameters of the pooler that the rule can read
    STEP_METHOD: ClassVar[str]  # the rule's method that runs with learning off too
    READ_ONLY: ClassVar[str]  # what to tell a rule that writes to an array that it may not

    def _start_rule(self, runner: HostedRunner) -> None:
        """Make the rule's first state. `runner` has none, and is copied, so that layers can share one."""
        self.runner = copy(runner)
        self.runner.seed = self._key
        self._before_rehearsal: Any = None  # in a rehearsal, the attributes that the rule began with
        self.tune(self.settings)
        self.runner.reset(**self._given())
        self._learned_names = tuple(self.runner.attributes())  # `reset` made them, so only learning sets them
        with self.runner.making_state("rest"):
            self.runner.instance.rest()

    @abstractmethod
    def _given(self) -> dict[str, Any]:
        """Return the attributes that the rule may use, but that the layer owns."""

    @abstractmethod
    def _stop_sharing(self) -> None:
        """Replace the objects of `_given` in a copy of a layer, so that it has its own activity."""

    @property
    def read_by_reset(self) -> set[str]:
        """The names of the parameters that the rule's `reset` has read."""
        return self.runner.read_by_reset & self._rule_settings().keys()

    def _rule_settings(self) -> Settings:
        """Return the settings that the rule can read: its own, and a few of the pooler's."""
        names = *self.READABLE, *(parameter.name for parameter in self.runner.rule_class.PARAMETERS)
        return {name: self.settings[name] for name in names}

    def _first_seed(self) -> int:
        """Return the seed of the rule's random numbers at the next step. It rises by `KEYS_PER_STEP`."""
        return self._key + KEYS_PER_STEP * self.age + RULE_KEY

    @contextmanager
    def _stepping(self) -> Iterator[Guard]:
        """Guard a batch of the rule's steps, and then check the state that they have left."""
        self._update_index()  # of the connected synapses by their source, if it is stale
        self._now = None  # drops the cached copy of the activity
        is_rehearsal = self._before_rehearsal is not None
        printing = muted() if is_rehearsal else nullcontext()  # `muted` drops what the rule prints
        with printing, self.runner.guard() as guard:
            try:
                yield guard
            except ValueError as error:
                if "read-only" not in str(error):
                    raise
                raise UserError(self.READ_ONLY).with_traceback(error.__traceback__) from None
        if not self.runner.is_built_in:  # it refuses attributes that cannot be saved, or hold a NaN
            self.runner.check_state(guard, self.STEP_METHOD)
        if is_rehearsal:
            self._require_nothing_learned()

    # Rehearsing: responding from rest on a copy, so that measuring changes nothing

    def at_rest(self) -> Self:
        """Return a copy at rest, with a copy of the rule in which the learned arrays are read-only."""
        twin = super().at_rest()
        twin._stop_sharing()
        twin._copy_runner()
        attributes = {}
        for name, value in self.runner.attributes().items():
            is_learned = name in self._learned_names
            attributes[name] = containers.mapped(value, _read_only) if is_learned else deepcopy(value)
        twin.runner.replace_attributes(attributes)
        twin._before_rehearsal = attributes
        with muted(), twin.runner.guard():
            twin.runner.instance.rest()
        return twin

    def _require_nothing_learned(self) -> None:
        """Refuse a rule that, with learning off, replaced an attribute that `reset` made.

        Its rehearsals would not begin from rest, so the measures would depend on the latest input.
        """
        attributes = self.runner.attributes()
        for name in self._learned_names:
            if attributes.get(name) is not self._before_rehearsal.get(name):
                cause = f"self.{name} changes with learning off, so make it in rest(self), and not in reset"
                raise self.runner.mistake(cause, line=self.runner.line_setting(name, "reset"))

    def _copy_runner(self) -> None:
        """Stop sharing the rule's instance with the layer that this one is a copy of."""
        self.runner = copy(self.runner)
        self.runner.instance = copy(self.runner.instance)
        self.runner.given = self._given()

    # State

    def _rule_state(self) -> State:
        """Return the rule's own attributes."""
        state = self.runner.state()
        state.pop(STEP, None)  # the runner's count of steps is not needed: the layer has its own
        return state

    def _restore_attributes(self, state: State) -> None:
        """Give this copy of a layer its own instance of the rule, with the attributes of `_rule_state`."""
        if self.runner.draws:  # a rule that uses random numbers is expected to have a count of steps
            state = state | {STEP: 0}
        self._copy_runner()
        self.runner.restore(state)


def _read_only(value: Any) -> Any:
    """Return a read-only view of an array, and any other value as it is."""
    if isinstance(value, np.ndarray):
        return frozen(value.view())
    return value
