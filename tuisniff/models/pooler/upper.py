"""A layer that pools by a rule."""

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
from tuisniff.models.pooler.layer import CLEAR, PoolerLayer
from tuisniff.models.pooler.stepping import SteppedLayer
from tuisniff.models.primitives.pooling.buffers import FeedBuffers

READABLE = ("active_columns", "new_synapses", "engage")  # the pooler's parameters that a rule can read
IS_CLEAR = "is_clear"  # the attribute of a rule that is saved as `CLEAR`


def needs_of(runner: HostedRunner) -> tuple[str, ...]:
    """A rule's `NEEDS`, checked."""
    needs = runner.kind.NEEDS
    if not isinstance(needs, tuple | list | set) or not all(need in ALL_NEEDS for need in needs):
        raise runner.mistake(f"NEEDS must be a tuple of some of {ALL_NEEDS}", "NEEDS")
    if "proximal" in needs and "field" not in needs:
        raise runner.mistake('NEEDS has "proximal", and so must have "field"', "NEEDS")
    return tuple(needs)


class UpperLayer(PoolerLayer):
    """It has an instance of the rule to itself. `runner` is a blank one, which it copies."""

    PREFIX = "upper_"

    def __init__(self, inputs: int, settings: Settings, seed: int, height: int, runner: HostedRunner) -> None:
        super().__init__(inputs, settings, seed, height, needs_of(runner))
        self.runner = copy(runner)
        self.runner.seed = self._key
        self.runner.refuse_parameters(("layer", "is_top"))
        self._stepped = SteppedLayer(self.wiring, self._scratch, self.needs)
        self._original: Any = None  # in a rehearsal, the attributes that the rule began with
        self.tune(settings)

        self.runner.reset(layer=self._stepped)
        self._learned = tuple(self.runner.attributes())  # what `reset` made, which `respond` must leave alone
        with self.runner.making_state("rest"):
            self.runner.own.rest()

    @property
    def read_by_reset(self) -> set[str]:
        return self.runner.read_by_reset & self._parameters().keys()

    def _parameters(self) -> Settings:
        names = *READABLE, *(parameter.name for parameter in self.runner.kind.PARAMETERS)
        return {name: self.settings[name] for name in names}

    def tune(self, settings: Settings) -> None:
        super().tune(settings)
        self._stepped.resume(self._constants, self._live, self.now.as_response())
        place = {"height": self.height, "is_top": self.height == settings["layers"] - 1}
        sizes = {"inputs": self.inputs, "columns": self.columns, "cells": self.cells}
        self.runner.tune(self._parameters() | place | sizes)

    def run(self, feed: FeedBuffers, learning: bool, kinds: np.ndarray) -> FeedBuffers:
        self._chain()
        self._now = None
        output = self._output_for(len(kinds))
        is_rehearsal = self._original is not None
        with muted() if is_rehearsal else nullcontext(), self.runner.guard() as guard:
            self._stepped.run(self.runner, guard, feed, bool(learning), output, kinds)
        self.runner.vet(guard, "respond")
        if is_rehearsal:
            self._require_nothing_learned()
        return output

    def _activity(self) -> Activity:
        latest = self._stepped.latest()
        return Activity.of(
            self._live, latest.charge.T.copy(), latest.from_input.copy(), latest.from_pooling.copy()
        )

    # Rehearsing

    def at_rest(self) -> Self:
        twin = super().at_rest()
        twin._stepped = copy(self._stepped)
        twin._stepped.resume(self._constants, twin._live, self._rest.as_response())
        twin._copy_runner()
        attributes = {}
        for name, value in self.runner.attributes().items():
            attributes[name] = _read_only(value) if name in self._learned else copy(value)
        twin.runner.replace_attributes(attributes)
        twin._original = attributes
        with muted(), twin.runner.guard():
            twin.runner.own.rest()
        return twin

    def _require_nothing_learned(self) -> None:
        """Or else the rehearsal did not begin from rest, and the measures would depend on the last word."""
        attributes = self.runner.attributes()
        for name in self._learned:
            if attributes.get(name) is not self._original.get(name):
                cause = f"self.{name} changes with learning off, so make it in rest(self), and not in reset"
                raise self.runner.mistake(cause, line=self.runner.line_setting(name, "reset"))

    def _copy_runner(self) -> None:
        """Stop sharing the rule's instance with the layer that this one is a copy of."""
        self.runner = copy(self.runner)
        self.runner.own = copy(self.runner.own)
        self.runner.given = {"layer": self._stepped}

    # State

    def state(self) -> State:
        own = self.runner.state()
        own.pop(STEP, None)  # a step's random numbers follow from the layer's moment
        state = super().state()
        if isinstance(own.get(IS_CLEAR), bool):
            state[CLEAR] = own.pop(IS_CLEAR)
        return state | nest("rule", own)

    def _restore_rule(self, state: State) -> None:
        own = unnest("rule", state)
        saved_names = {name.rpartition(".")[2] for name in own}
        if IS_CLEAR in self.runner.attributes() and IS_CLEAR not in saved_names:
            own[IS_CLEAR] = state[CLEAR]
        if self.runner.draws:
            own[STEP] = 0
        self._stepped = SteppedLayer(self.wiring, self._scratch, self.needs)
        self._copy_runner()
        self.runner.restore(own)


def _read_only(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return frozen(value.view())
    return value
