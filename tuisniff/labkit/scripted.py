"""Labs of patterns whose rule, or whole model, may come from a file."""

from abc import abstractmethod
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameters, Settings
from tuisniff.core.state import State, digest, freeze
from tuisniff.labkit.commands import verb
from tuisniff.labkit.lab import Afresh, Lab
from tuisniff.labkit.sources.patterns import PatternSource
from tuisniff.models.bank import NeuronBank
from tuisniff.models.custom.files import Script, Scripts, muted
from tuisniff.models.custom.model import CustomModel
from tuisniff.models.custom.unrepeatable import unrepeatable_call
from tuisniff.models.learner import Learner

TRIAL_STEPS = 40


class ScriptedLab(Lab[PatternSource]):
    """Its `RULE` parameter may name a script, and its other parameters are then that script's."""

    SOURCE = PatternSource
    SHARED: ClassVar[tuple[str, ...]] = ()  # the learner's parameters that outlast a change of script

    def __init__(self, seed: int, settings: Settings, data: State, scripts: Scripts | None = None) -> None:
        scripts = Scripts() if scripts is None else scripts
        self.PARAMETERS = self.parameters_given(settings, scripts)
        super().__init__(seed, settings, data, scripts)

    @classmethod
    @abstractmethod
    def parameters_given(cls, settings: Settings, scripts: Scripts) -> Parameters: ...

    @property
    def script(self) -> Script | None:
        return self.scripts.get(self.settings[self.RULE])

    @property
    def initial_settings(self) -> Settings:
        return super().initial_settings | {name: self.settings[name] for name in self.learner.read_by_reset}

    @verb
    def tune(self, **changes: Any) -> str | Afresh:
        chosen = changes.get(self.RULE, self.settings[self.RULE])
        if chosen != self.settings[self.RULE]:
            after = self.parameters_given({self.RULE: chosen}, self.scripts)
            if self.script or (chosen := after[self.RULE].parse(chosen)) in self.scripts:
                kept = {
                    n: v for n, v in self.settings.items() if n in self.SHARED or n not in self.PARAMETERS
                }
                return Afresh(f"Started afresh with {self.RULE} {chosen}", kept | changes, self.source.data)
            self.PARAMETERS = after
        return super().tune(**changes)


def doubt_about(script: Script) -> str:
    """Why a run of this script could not be repeated exactly, or nothing if there is no sign of that."""
    cost = "so rewinds and replays will not be exact"
    if call := unrepeatable_call(script):
        return f"{script.code.filename}, line {call[0]}: {call[1]} is not repeatable, {cost}. Use rng"

    def make() -> Learner:
        return NeuronBank(rule=script.load()) if script.kind == "rule" else CustomModel(script.load(), 25)

    inputs = np.random.default_rng(0).choice([-1, 1], (TRIAL_STEPS, 25))
    with muted(), suppress(UserError):  # a mistake is told where it is met in earnest
        straight, halted, resumed = make(), make(), make()
        straight.ponder(inputs)
        halted.ponder(inputs[: TRIAL_STEPS // 2])
        resumed.restore(freeze(halted.state(), {}))
        resumed.ponder(inputs[TRIAL_STEPS // 2 :])
        if digest(straight.state()) != digest(resumed.state()):
            cause = "Keep all state on self, each array its own, and draw from rng"
            return f"{script.code.filename} is not repeatable: two equal runs differ, {cost}. {cause}"
    return ""
