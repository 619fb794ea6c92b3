"""The pooler's upper layers, each of which pools the activity of the layer below by a rule.

The pooler is a stack of HTM (hierarchical temporal memory) layers, and to pool is to keep the same columns on
through a sequence. A rule is a numpy class, perhaps a user's. Its `reset` makes the attributes that it
learns, and its `rest` makes those that `respond` changes. A runner holds the rule as `instance`, saves its
`attributes()`, and reports its errors: `runner.mistake(cause, text)` points at the line with that text. A
rehearsal is a run without learning, on a copy that starts at rest (with no activity), to measure the layer.
"""

from contextlib import nullcontext
from copy import copy
from typing import Any, Self

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, frozen, nest, unnest
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.hosted import STEP, HostedRunner
from tuisniff.models.interfaces.pooling import ALL_NEEDS
from tuisniff.models.pooler.activity import Activity
from tuisniff.models.pooler.layer import CLEAR_KEY, HtmLayer
from tuisniff.models.pooler.stepping import SteppedLayer
from tuisniff.models.primitives.pooling.buffers import InputBatch

READABLE_PARAMETERS = ("active_columns", "new_synapses", "engage")  # those of the pooler that a rule can read
IS_CLEAR = "is_clear"  # the attribute of a rule that is saved as `CLEAR_KEY`


def needs_of(runner: HostedRunner) -> tuple[str, ...]:
    """Return a rule's `NEEDS`, the kinds of synapse that it uses, after checking them."""
    needs = runner.rule_class.NEEDS
    if not isinstance(needs, tuple | list | set) or not all(need in ALL_NEEDS for need in needs):
        raise runner.mistake(f"NEEDS must be a tuple of some of {ALL_NEEDS}", "NEEDS")
    if "proximal" in needs and "field" not in needs:
        raise runner.mistake('NEEDS has "proximal", and so must have "field"', "NEEDS")
    return tuple(needs)


class UpperLayer(HtmLayer):
    """A layer that is run by a pooling rule. It has its own instance of the rule, in `runner`."""

    PREFIX = "upper_"  # it reads settings such as `upper_cells`, and not `cells`

    def __init__(self, inputs: int, settings: Settings, seed: int, height: int, runner: HostedRunner) -> None:
        """`runner` has no state yet. It is copied, so that several layers can be given the same one."""
        super().__init__(inputs, settings, seed, height, needs_of(runner))
        self.runner = copy(runner)
        self.runner.seed = self._key
        self.runner.refuse_parameters(("layer", "is_top"))  # the rule is given attributes with these names
        self._stepped = SteppedLayer(self.wiring, self._scratch, self.needs)  # the rule's `self.layer`
        self._before_rehearsal: Any = None  # in a rehearsal, the attributes that the rule began with
        self.tune(settings)

        self.runner.reset(layer=self._stepped)
        self._learned_names = tuple(self.runner.attributes())  # `reset` made them, so only `learn` sets them
        with self.runner.making_state("rest"):
            self.runner.instance.rest()

    @property
    def read_by_reset(self) -> set[str]:
        """The names of the parameters that the rule's `reset` has read."""
        return self.runner.read_by_reset & self._rule_settings().keys()

    def _rule_settings(self) -> Settings:
        """Return the settings that the rule can read: its own, and a few of the pooler's."""
        names = *READABLE_PARAMETERS, *(parameter.name for parameter in self.runner.rule_class.PARAMETERS)
        return {name: self.settings[name] for name in names}

    def tune(self, settings: Settings) -> None:
        """Take new settings, and pass them on to the rule, with the layer's place in the stack and size."""
        super().tune(settings)
        self._stepped.resume(self._constants, self._live, self.now.as_response())
        place = {"height": self.height, "is_top": self.height == settings["layers"] - 1}
        sizes = {"inputs": self.inputs, "columns": self.columns, "cells": self.cells}
        self.runner.tune(self._rule_settings() | place | sizes)

    def run(self, batch: InputBatch, learning: bool, kinds: np.ndarray) -> InputBatch:
        """Have the rule take a step for each input of `batch`, and return what the layer above receives.

        `kinds` is a blank (steps, columns), and gets a code for why each active column is on.
        """
        self._update_index()  # of the connected synapses by their source, if it is stale
        self._now = None  # drops the cached copy of the activity
        output = self._output_for(len(kinds))
        is_rehearsal = self._before_rehearsal is not None
        printing = muted() if is_rehearsal else nullcontext()  # `muted` drops what the rule prints
        with printing, self.runner.guard() as guard:
            self._stepped.run(self.runner, guard, batch, bool(learning), output, kinds)
        self.runner.check_state(guard, "respond")  # refuses attributes that cannot be saved, or hold a NaN
        if is_rehearsal:
            self._require_nothing_learned()
        return output

    def _activity(self) -> Activity:
        """Return a copy of the latest activity, with the excitation that the rule reported for it."""
        latest = self._stepped.latest()
        return Activity.of(
            self._live,
            pooling=latest.charge.T.copy(),  # what is left for the next step, as (columns, cells)
            from_input=latest.from_input.copy(),
            from_pooling=latest.from_pooling.copy(),
        )

    # Rehearsing: responding from rest on a copy, so that measuring changes nothing

    def at_rest(self) -> Self:
        """Return a copy at rest, with a copy of the rule in which the learned arrays are read-only."""
        twin = super().at_rest()
        twin._stepped = copy(self._stepped)
        twin._stepped.resume(self._constants, twin._live, self._rest.as_response())
        twin._copy_runner()
        attributes = {}
        for name, value in self.runner.attributes().items():
            attributes[name] = _read_only(value) if name in self._learned_names else copy(value)
        twin.runner.replace_attributes(attributes)
        twin._before_rehearsal = attributes
        with muted(), twin.runner.guard():
            twin.runner.instance.rest()
        return twin

    def _require_nothing_learned(self) -> None:
        """Refuse a rule whose `respond` replaced an attribute that `reset` made.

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
        self.runner.given = {"layer": self._stepped}

    # State

    def state(self) -> State:
        """Return the layer's state, with the rule's own attributes under `rule.`."""
        rule_state = self.runner.state()
        rule_state.pop(STEP, None)  # the runner's count of steps is not needed: the layer has its own
        state = super().state()
        if isinstance(rule_state.get(IS_CLEAR), bool):
            state[CLEAR_KEY] = rule_state.pop(IS_CLEAR)
        return state | nest("rule", rule_state)

    def _restore_rule(self, state: State) -> None:
        """Give this copy of a layer its own instance of the rule, with the attributes saved in `state`."""
        rule_state = unnest("rule", state)
        saved_names = {name.rpartition(".")[2] for name in rule_state}
        if IS_CLEAR in self.runner.attributes() and IS_CLEAR not in saved_names:
            rule_state[IS_CLEAR] = state[CLEAR_KEY]
        if self.runner.draws:  # a rule that uses random numbers is expected to have a count of steps
            rule_state[STEP] = 0
        self._stepped = SteppedLayer(self.wiring, self._scratch, self.needs)
        self._copy_runner()
        self.runner.restore(rule_state)


def _read_only(value: Any) -> Any:
    """Return a read-only view of an array, and any other value as it is."""
    if isinstance(value, np.ndarray):
        return frozen(value.view())
    return value
