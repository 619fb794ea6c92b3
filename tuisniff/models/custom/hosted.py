"""Learners whose rule is a file of plain numpy, over synapses that the learner builds and keeps.

A rule is a class that says how the synapses learn. It is built in, or is a user's own. A runner holds the
rule's instance, and its `guard` reports any error with the line of the file that caused it. A `Kind` says
which learner a rule is for, and names the built-in rules. A state is a dictionary of arrays and numbers, for
saving.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import isfinite
from typing import Any, ClassVar

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters, of_rules
from tuisniff.core.state import State
from tuisniff.models.custom import containers
from tuisniff.models.custom.files import built_in, find_rule
from tuisniff.models.custom.kinds import Kind
from tuisniff.models.custom.mistakes import Guard
from tuisniff.models.custom.runner import Runner, form_of, in_form
from tuisniff.models.learner import Learner, as_seed

STEP = "rule_step"  # the name in a state of the runner's count of steps


def built_in_parameters(kind: Kind, shared: Parameters) -> Parameters:
    """Return a learner's `shared` parameters, those of each built-in rule, and the choice of rule."""
    choice = Parameter(
        "rule", kind.default, "The file that holds the rule", choices=kind.built_in, rebuilds=True
    )
    declared = of_rules({name: built_in(name).load().PARAMETERS for name in kind.built_in})
    if len(kind.built_in) > 1:
        return Parameters(choice, *shared, *declared)
    # `formerly` is the value for saves from before there was a choice.
    return Parameters(*declared, *shared, replace(choice, formerly=kind.default))


class HostedRunner(Runner):
    """A runner whose state has the plain names of the rule's attributes, so that it can join a learner's."""

    def __init__(self, rule_class: Any, seed: int) -> None:
        super().__init__(rule_class, seed)
        self.nan_line = 0  # the first line of the latest steps at which numpy met a NaN or an overflow

    @contextmanager
    def steps(self, count: int) -> Iterator[Iterator[np.random.Generator]]:
        """Guard `count` steps of learning, and give the random numbers of each in turn."""
        with self.guard() as guard:
            yield self._generators(count, guard)
        self.nan_line = guard.nan_line
        self.check_state(guard, "learn")

    def _generators(self, count: int, guard: Guard) -> Iterator[np.random.Generator]:
        """Yield a generator for each step. It is moved to the step's numbers only if the rule draws any."""
        if self.draws:
            for _, rng in self.with_generators(range(count), guard):
                yield rng
        else:
            for index in range(count):
                guard.progress = index  # shows the guard that the rule is not stuck in a loop
                yield self._rng

    def state(self) -> State:
        """Return the rule's attributes and, if it draws random numbers, the step that it is at."""
        state: State = {STEP: self.step} if self.draws else {}
        for name, value in self.attributes().items():
            if containers.is_container(value):
                continue
            is_plain_number = type(value) in (bool, int, float) and isfinite(value)
            if isinstance(value, np.ndarray) or is_plain_number:
                state[name] = value
            else:  # as an array, which keeps its type, and any infinity
                state[f"{form_of(value)}.{name}"] = np.asarray(value)
        return state | containers.flatten(self.attributes())

    def restore(self, state: State) -> None:
        """Take on the rule's part of a state. A built-in rule's must be like the one that it has."""
        if self.is_built_in:
            _require_alike(self.state(), state)
        attributes = {}
        for key, value in state.items():
            form, _, name = key.rpartition(".")
            if containers.is_entry(key):
                continue
            if form in ("scalar", "number"):  # one of numpy's numbers or one of Python's, saved as an array
                attributes[name] = in_form(form, value)
            elif isinstance(value, np.ndarray):
                attributes[name] = value.copy()
            else:
                attributes[name] = value
        self.step = attributes.pop(STEP, 0)
        self.replace_attributes(attributes | containers.rebuild(state, attributes))


class HostedLearner(Learner):
    """A learner whose rule is a file.

    A subclass builds the synapses, hands them to `runner.reset`, and calls the rule at each step.
    """

    KIND: ClassVar[Kind]
    SHARED: ClassVar[Parameters]  # its own parameters, which every rule can read
    STATE: ClassVar[tuple[str, ...]]  # its own attributes; the rule's are saved beside them

    def __init__(self, rule: Any, seed: int, **settings: Any) -> None:
        """`rule` is a name, a file, or a class of this learner's kind."""
        rule = find_rule(self.KIND, rule)
        self.runner = HostedRunner(rule, as_seed(seed))
        self.runner.refuse_parameters(parameter.name for parameter in self.SHARED)
        self.runner.reserved = self.STATE
        if not self.runner.is_built_in:
            choice = replace(self.PARAMETERS["rule"], choices=(rule.NAME,), default=rule.NAME)
            self.PARAMETERS = Parameters(*rule.PARAMETERS, *self.SHARED, choice)
        super().__init__(seed, rule=rule.NAME, **settings)

    @property
    def read_by_reset(self) -> set[str]:
        """The parameters that the rule read in `reset`. Tuning one shows only once the learner is reset."""
        return self.runner.read_by_reset

    def state(self) -> State:
        """Return the rule's attributes together with the learner's own."""
        return self.runner.state() | super().state()

    def restore(self, state: State) -> None:
        """Take on a state that `state` gave, and hand the rule its part."""
        self.runner.restore({name: value for name, value in state.items() if name not in self.STATE})
        super().restore(state)

    def _checked_state(self) -> State:
        """Return the part of a restored state whose values `check` must find within their ranges.

        It leaves out the state of a user's rule, which may hold any numbers. The runner checks that here.
        """
        if self.runner.is_built_in:  # a bad number is then the save's fault, and no line's
            return self.state()
        self.runner.check()
        return super().state()

    def _prepare(self) -> None:
        """Give the rule the settings that it can read. It is called whenever they change."""
        readable = (*self.runner.rule_class.PARAMETERS, *self.SHARED)
        self.runner.tune({parameter.name: self.settings[parameter.name] for parameter in readable})


def _require_alike(present: State, saved: State) -> None:
    """Refuse a saved state unless it has the names, types and shapes of the present one."""
    for name, old in present.items():
        new = saved[name]
        is_alike = type(old) is type(new) and np.shape(old) == np.shape(new)
        if not is_alike or np.result_type(old) != np.result_type(new):
            raise UserError(f"the saved {name} does not fit the saved parameters")
    if unknown := saved.keys() - present.keys():
        raise UserError(f"the rule has no state called {min(unknown)[:60]}")
