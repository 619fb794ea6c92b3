"""The bank lab, which shows patterns (small pictures, or points) to a bank of neurons.

A bank is a group of neurons that compete for each input, and learn to expect the inputs that they win. Each
has a confidence from 0 to 1, and is naive until it has learned something. Measures are the numbers that are
charted. They are taken on probes: noisy patterns that the bank answers but does not learn.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from tuisniff.core.parameters import Parameters
from tuisniff.core.state import Ranges, State
from tuisniff.labkit.banks.watch import BANK_MEASURES, BankWatch, warm_up
from tuisniff.labkit.commands import verb
from tuisniff.labkit.pattern_lab import PatternLab
from tuisniff.labkit.sources.cloud import PatternsOrPoints
from tuisniff.labkit.sources.patterns import PatternSource
from tuisniff.models.bank import NeuronBank
from tuisniff.models.custom import kinds

NEURONS = replace(NeuronBank.PARAMETERS["neurons"], high=10_000)  # the bank's own, with the lab's limit
GRAPH_SPEED = 300  # steps a second under a rule with edges, whose graph takes thousands to grow


class BankLab(PatternLab[PatternSource]):
    """Joins a source of patterns to a bank. Its `watch` keeps the recent winners, and takes the measures."""

    SOURCE = PatternsOrPoints
    PARAMETERS = Parameters(*NeuronBank.PARAMETERS, NEURONS)
    MEASURES = BANK_MEASURES
    KIND = kinds.BANK  # the kind of rule file that the user can put in the learner

    def build(self) -> None:
        """Make a naive bank with an input for each pixel, and choose how often its measures are sampled."""
        self.learner = NeuronBank(self.source.clean.shape, seed=self.seed, **self.learner_settings)
        self.watch = BankWatch(self.learner, self.source, self.step_cache)
        self.sample_every = self.watch.sample_every  # the fewest steps between samples
        if self.script:  # a user's rule runs in plain Python, where a probe costs as much as a step
            self.sample_every = max(self.sample_every, 8)
            self.samples_per_doubling = 4  # samples while the steps since the last command double
        runner = self.learner.runner
        if runner and "edges" in runner.attributes():
            self.SPEED = GRAPH_SPEED

    def prepare(self) -> None:
        """Make the probes again. It runs whenever the settings or the patterns change."""
        self.watch.prepare()

    def learn(self, inputs: np.ndarray) -> None:
        """Teach the bank a batch of flat inputs, through the watch, which records who wins each."""
        self.watch.follow(self.learner.ponder, inputs)

    def measures(self) -> dict[str, float]:
        return self.watch.measures()

    def untrained(self) -> dict[str, float]:
        """Return the measures of a naive bank, for the charts to mark as a baseline.

        Its accuracy counts the answers of naive neurons, which the usual measure takes as wrong.
        """
        naive = self.naive_lab()
        return naive.meaningful_measures() | naive.watch.by_luck()

    @property
    def meaningless(self) -> tuple[str, ...]:
        """The names of the measures to hide for this data, such as accuracy where there are no classes."""
        return self.watch.meaningless

    @verb
    def brainwash(self) -> str:
        """Make the bank forget everything, and return a message. As a `@verb`, a user's command calls it."""
        self.watch.forget()
        return super().brainwash()

    def warm_up_the_rest(self) -> None:
        """Run the compiled code of every built-in rule once, so that no later step waits for it."""
        warm_up(self.learner)

    def warm_up_from_the_end(self) -> None:
        """Run the rule that the welcome screen learns by."""
        bank = NeuronBank(rule="lasting")
        bank.ponder(np.zeros(bank.inputs))

    def trace(self) -> np.ndarray:
        """Return each neuron's confidence, which is recorded for the inspector to chart over time."""
        return self.learner.confidence

    def arrays(self) -> State:
        """Return the arrays to export: the neurons' expectations and confidence, and the bank's state."""
        return self.watch.arrays() | super().arrays()

    def display_objects(self) -> dict[str, Any]:
        """Return the objects that are saved along with the bank, by their names in the save."""
        return {"notes": self.watch}

    def ranges(self) -> Ranges:
        """Return the range that the recent winners in a save must lie in when it is opened."""
        return self.watch.ranges()
