"""A neuron bank that is shown patterns."""

from dataclasses import replace
from typing import Any

import numpy as np

from tuisniff.core.parameters import Parameters
from tuisniff.core.state import Ranges, State
from tuisniff.labkit.banks.watch import (
    BANK_MEASURES,
    BankWatch,
    warm_up,
)
from tuisniff.labkit.commands import verb
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources.cloud import PatternsOrPoints
from tuisniff.labkit.sources.patterns import PatternSource
from tuisniff.models.bank import NeuronBank
from tuisniff.models.custom import kinds

NEURONS = replace(NeuronBank.PARAMETERS["neurons"], high=10_000)


class BankLab(ScriptedLab[PatternSource]):
    SOURCE = PatternsOrPoints
    PARAMETERS = Parameters(*NeuronBank.PARAMETERS, NEURONS)
    MEASURES = BANK_MEASURES
    KIND = kinds.BANK

    def build(self) -> None:
        self.learner = NeuronBank(self.source.clean.size, seed=self.seed, **self.learner_settings)
        self.watch = BankWatch(self.learner, self.source, self.step_cache)
        self.sample_every = self.watch.sample_every
        if self.script:  # in plain Python a probe costs as much as a step
            self.sample_every = max(self.sample_every, 8)
            self.samples_per_doubling = 6

    def prepare(self) -> None:
        self.watch.prepare()

    def learn(self, inputs: np.ndarray) -> None:
        self.watch.follow(self.learner.ponder, inputs)

    def measures(self) -> dict[str, float]:
        return self.watch.measures()

    def untrained(self) -> dict[str, float]:
        naive = self.naive_lab()
        return naive.meaningful_measures() | naive.watch.by_luck()

    @property
    def meaningless(self) -> tuple[str, ...]:
        return self.watch.meaningless

    @verb
    def brainwash(self) -> str:
        self.watch.forget()
        return super().brainwash()

    def warm_up(self) -> None:
        warm_up(self.learner)
        super().warm_up()

    def trace(self) -> np.ndarray:
        return self.learner.confidence

    def arrays(self) -> State:
        return self.watch.arrays() | super().arrays()

    def display_objects(self) -> dict[str, Any]:
        return {"notes": self.watch}

    def ranges(self) -> Ranges:
        return self.watch.ranges()
