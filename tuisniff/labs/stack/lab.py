"""Two banks, on a walk through the patterns."""

from pathlib import Path
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings, Size
from tuisniff.core.state import Ranges, State, shifted
from tuisniff.labkit.banks.watch import BankWatch, most_probes, warm_up
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import cached_for_step
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources.patterns import RECENT
from tuisniff.labkit.sources.walk import WalkSource
from tuisniff.labs.stack.answers import MEASURES, UPPER_MEASURES, UpperAnswers
from tuisniff.labs.stack.measures import told_apart
from tuisniff.models.custom import kinds
from tuisniff.models.stack import NOBODY, NeuronStack
from tuisniff.stimuli.chance import uniforms

ROOM_FOR = 60  # the most of a user's patterns that the banks are sized for unasked
PROBED_PIXELS = 2**21  # large patterns get fewer probes


class StackLab(ScriptedLab[WalkSource]):
    SOURCE = WalkSource
    KIND = kinds.BANK
    PARAMETERS = NeuronStack.PARAMETERS
    MEASURES = MEASURES
    DISPLAY_STATE = ("answers", "taker", "taker_was_naive")
    EXTRAS = (
        Extra("Switch rewards from above on, or off", Command("switch", {"name": "reward"})),
        Extra("Switch answering to any member on, or off", Command("switch", {"name": "any_member"})),
        Extra(
            "Walk two families, and look over three moments",
            Command("tune", {"families": 2, "exits": 1, "moments": 3}),
        ),
    )
    SPEED = 10

    learner: NeuronStack

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        data, settings = super().read(path, size)
        if "photograph" in data:
            raise UserError("a photograph's patches have no order to learn; give the stack lab a pattern set")
        in_use = min(settings.get("use_first", WalkSource.PARAMETERS["use_first"].default), ROOM_FOR)
        return data, settings | {"neurons": in_use + 4, "upper_neurons": 2 * in_use + 3}  # a few to spare

    def build(self) -> None:
        self.learner = NeuronStack(self.source.clean.size, self.seed, **self.learner_settings)
        self.watch = BankWatch(self.learner.lower, self.source, self.step_cache)
        self.answers = np.full(RECENT, NOBODY, np.int32)  # the upper bank's, the latest last
        self.taker = NOBODY  # the upper neuron that learned from the last step
        self.taker_was_naive = True
        self.sample_every = self.watch.sample_every + self.learner.upper.expectations.size // 10_000
        if self.script:  # in plain Python a probe costs as much as a step
            self.sample_every = max(self.sample_every, 8)
            self.samples_per_doubling = 6

    def prepare(self) -> None:
        self.watch.prepare()
        moments, pixels = self.learner.heard.shape
        patterns = self.source.patterns
        walk = self.source.walk
        most = min(max(PROBED_PIXELS // (moments * pixels), 12), most_probes(self.learner.lower))
        walked = walk.sequences(moments, most)
        # Sequences of patterns with the same names are of one kind.
        _, first, kinds = np.unique(patterns.classes[walked], return_index=True, return_inverse=True, axis=0)
        self.sequences = walked[first]
        probed = np.tile(walked, (most // len(walked), 1))
        self._kinds = np.resize(kinds, len(probed))
        self._families = np.unique(walk.family(probed[:, -1]), return_inverse=True)[1]
        chance = uniforms(self.seed, 0, probed.size, pixels, channel=2)
        self._probes = self.source.noisy(patterns.values[probed.ravel()], chance).reshape(*probed.shape, -1)

    def learn(self, inputs: np.ndarray) -> None:
        self.watch.follow(self._lower_winners, inputs)

    def _lower_winners(self, inputs: np.ndarray) -> np.ndarray:
        naive = self.learner.upper.naive
        lower, upper, answers = self.learner.ponder(inputs)
        if len(inputs):
            self.taker = int(upper[-1])
            self.taker_was_naive = bool(naive[upper[-1]])
            self.answers = shifted(self.answers, answers)
        return lower

    @verb
    def brainwash(self) -> str:
        self.watch.forget()
        self.answers = np.full_like(self.answers, NOBODY)
        self.taker = NOBODY
        return super().brainwash()

    @cached_for_step
    def upper_answers(self) -> UpperAnswers:
        return self._probe_upper(self.learner.upper.naive)

    def _probe_upper(self, naive: np.ndarray) -> UpperAnswers:
        """Show the stack the probes. Answers from the upper neurons that are marked `naive` do not count."""
        answers = self.learner.recognise(self._probes)
        usual, shares = told_apart(self._kinds, answers, naive)
        _, family_shares = told_apart(self._families, answers, naive)
        return UpperAnswers(usual, shares, family_shares, naive)

    def measures(self) -> dict[str, float]:
        return UPPER_MEASURES.take(self.upper_answers()) | self.watch.measures()

    def untrained(self) -> dict[str, float]:
        """Naive neurons' answers count here, since one that answers everything already has a share right."""
        naive = self.naive_lab()
        answers = naive._probe_upper(np.zeros(naive.learner.upper.neurons, bool))
        by_luck = {
            each.name: each.function(answers) for each in UPPER_MEASURES.declared.values() if each.by_luck
        }
        return naive.measures() | naive.watch.by_luck() | by_luck

    @property
    def meaningless(self) -> tuple[str, ...]:
        return self.watch.meaningless

    def warm_up(self) -> None:
        warm_up(self.learner.lower, self.learner.upper)
        super().warm_up()

    def trace(self) -> np.ndarray:
        return np.concatenate([self.learner.lower.confidence, self.learner.upper.confidence])

    def arrays(self) -> State:
        upper = {"sequences": self.learner.sequences, "upper_confidence": self.learner.upper.confidence}
        return upper | self.watch.arrays() | super().arrays()

    def display_objects(self) -> dict[str, Any]:
        return {"notes": self.watch}

    def ranges(self) -> Ranges:
        uppers = NOBODY, self.learner.upper.neurons - 1
        return self.watch.ranges() | {"notes.answers": uppers, "notes.taker": uppers}
