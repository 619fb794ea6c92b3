"""The pooler's upper layers, each of which pools the activity of the layer below by a rule.

The pooler is a stack of HTM (hierarchical temporal memory) layers, and to pool is to keep the same columns on
through a sequence. A rule is a numpy class, perhaps a user's. A runner holds it, and reports its errors:
`runner.mistake(cause, text)` points at the line with that text.
"""

from copy import copy
from typing import Any

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, nest, unnest
from tuisniff.models.custom import containers
from tuisniff.models.custom.hosted import HostedRunner
from tuisniff.models.interfaces.pooling import ALL_NEEDS
from tuisniff.models.pooler.activity import Activity
from tuisniff.models.pooler.layer import CLEAR_KEY
from tuisniff.models.pooler.ruled import RuledLayer
from tuisniff.models.pooler.stepping import SteppedLayer
from tuisniff.models.primitives.pooling import UPPER_KERNELS
from tuisniff.models.primitives.pooling.buffers import GUESS_FIELDS, InputBatch

IS_CLEAR = "is_clear"  # the attribute of a rule that is saved as `CLEAR_KEY`


def needs_of(runner: HostedRunner) -> tuple[str, ...]:
    """Return a rule's `NEEDS`, the kinds of synapse that it uses, after checking them."""
    needs = runner.rule_class.NEEDS
    if not isinstance(needs, tuple | list | set) or not all(need in ALL_NEEDS for need in needs):
        raise runner.mistake(f"NEEDS must be a tuple of some of {ALL_NEEDS}", "NEEDS")
    if "proximal" in needs and "field" not in needs:
        raise runner.mistake('NEEDS has "proximal", and so must have "field"', "NEEDS")
    return tuple(needs)


class UpperLayer(RuledLayer):
    """A layer that is run by a pooling rule."""

    PREFIX = "upper_"  # it reads settings such as `upper_cells`, and not `cells`
    READABLE = ("active_columns", "new_synapses", "engage")
    STEP_METHOD = "respond"
    READ_ONLY = (
        "this array cannot be changed here. Make a new one in place of any that the rule is given; "
        "and make in rest, not in reset, any that respond changes"
    )

    def __init__(self, inputs: int, settings: Settings, seed: int, height: int, runner: HostedRunner) -> None:
        super().__init__(inputs, settings, seed, height, needs_of(runner))
        runner.refuse_parameters(("layer", "is_top"))  # the rule is given attributes with these names
        self._stepped = SteppedLayer(self.wiring, self._scratch, self.needs)  # the rule's `self.layer`
        self._start_rule(runner)

    def _given(self) -> dict[str, Any]:
        return {"layer": self._stepped}

    def _stop_sharing(self) -> None:
        self._stepped = copy(self._stepped)
        self._stepped.resume(self._constants, self._live, self.now.as_response())

    def tune(self, settings: Settings) -> None:
        """Take new settings, and pass them on to the rule, with the layer's place in the stack and size."""
        super().tune(settings)
        self._stepped.resume(self._constants, self._live, self.now.as_response())
        place = {"height": self.height, "is_top": self.height == settings["layers"] - 1}
        sizes = {"inputs": self.inputs, "columns": self.columns, "cells": self.cells}
        self.runner.tune(self._rule_settings() | place | sizes)

    def run(self, batch: InputBatch, learning: bool, kinds: np.ndarray) -> InputBatch:
        """Have the rule take a step for each input of `batch`, and return what the layer above receives.

        The next call may overwrite that. `kinds` is a blank, contiguous (steps, columns), and gets a code for
        why each active column is on.
        """
        output = self._output_for(len(kinds))
        with self._stepping() as guard:
            self._stepped.run(self.runner, guard, batch, bool(learning), output, kinds, self._first_seed())
        if "guesses" in self.needs:  # every layer hears of the same ones, the memory's
            output.steps[GUESS_FIELDS] = batch.steps[GUESS_FIELDS]
        return output

    def warm_up(self) -> None:
        """Compile kernels by calling them on no activity, in the opposite order to that of a step."""
        output = self._output_for(1)
        kinds = np.zeros((1, self.columns), np.uint8)
        distal = self.wiring.distal
        no_pooling = np.zeros(self.columns, np.float32)
        self._update_index()
        if "distal" in self.needs:
            no_cells = np.zeros(self.columns * self.cells, bool)
            UPPER_KERNELS.learn_distal(self._constants, distal, self._live, self._scratch, no_cells)
        UPPER_KERNELS.finish_step(
            self._constants, distal, self._live, self._scratch, no_pooling, output, kinds, 0
        )
        self.run(InputBatch.blank(1, self.inputs), True, kinds)

    def _activity(self) -> Activity:
        """Return a copy of the latest activity, with the excitation that the rule reported for it."""
        latest = self._stepped.latest()
        return Activity.of(
            self._live,
            pooling=latest.charge.T.copy(),  # what is left for the next step, as (columns, cells)
            from_input=latest.from_input.copy(),
            from_pooling=latest.from_pooling.copy(),
        )

    def state(self) -> State:
        """Return the layer's state, with the rule's own attributes under `rule.`."""
        rule_state = self._rule_state()
        state = super().state()
        if isinstance(rule_state.get(IS_CLEAR), bool):
            state[CLEAR_KEY] = rule_state.pop(IS_CLEAR)
        return state | nest("rule", rule_state)

    def _restore_rule(self, state: State) -> None:
        """Give this copy of a layer its own instance of the rule, with the attributes saved in `state`."""
        rule_state = unnest("rule", state)
        saved_names = {name.rpartition(".")[2] for name in rule_state if not containers.is_entry(name)}
        if IS_CLEAR in self.runner.attributes() and IS_CLEAR not in saved_names:
            rule_state[IS_CLEAR] = state[CLEAR_KEY]
        self._stepped = SteppedLayer(self.wiring, self._scratch, self.needs)
        self._restore_attributes(rule_state)
