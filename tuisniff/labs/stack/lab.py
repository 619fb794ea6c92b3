"""The stack lab: a stack of two banks, which is shown a random walk through the patterns.

A bank is a group of neurons that compete for each input. A neuron is naive until it has learned something.
The lower bank learns patterns. The upper one learns sequences: what the lower winners of the last few steps
(moments) expected. In the walk, each pattern may be followed by only a few others (`exits`), and the walk
seldom leaves its family, a group of patterns. Measures, the numbers that are charted, are taken on probes:
noisy inputs that are answered but not learned.
"""

from pathlib import Path
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings, Size
from tuisniff.core.state import Ranges, State, shifted
from tuisniff.labkit.banks.watch import BankWatch, most_probes, warm_up
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import cached_for_step
from tuisniff.labkit.pattern_lab import PatternLab
from tuisniff.labkit.sources.patterns import RECENT
from tuisniff.labkit.sources.walk import WalkSource
from tuisniff.labs.stack.measures import MEASURES, UPPER_MEASURES, UpperAnswers, usual_answers
from tuisniff.models.custom import kinds
from tuisniff.models.custom.runner import Runner
from tuisniff.models.stack import NOBODY, NeuronStack
from tuisniff.stimuli.randomness import uniforms

MOST_SIZED_FOR = 60  # of a user's patterns; for more, the banks are not enlarged unasked
PROBED_PIXELS = 2**21  # in all the probes together, so large patterns get fewer
FEWEST_PROBES = 12  # however large the patterns
PROBE_NOISE_CHANNEL = 2  # a stream of random numbers
WEIGHTS_PER_SKIPPED_STEP = 10_000  # the larger the upper bank, the less often the measures are sampled


class StackLab(PatternLab[WalkSource]):
    """Its `watch` records the lower bank's winners and takes its measures. The lab does so for the upper.

    The upper bank's answer is its winner, `taker`, unless the setting `any_member` lets another neuron
    answer. Both are `NOBODY` until enough moments have passed.
    """

    SOURCE = WalkSource
    KIND = kinds.BANK  # the kind of rule file that the user can put in both banks
    PARAMETERS = NeuronStack.PARAMETERS
    MEASURES = MEASURES
    DISPLAY_STATE = ("answers", "taker", "taker_was_naive")  # attributes that are saved
    # The lab's own actions, each with its label and its command.
    EXTRAS = (
        Extra("Switch rewards from above on, or off", Command("switch", {"name": "reward"})),
        Extra("Switch answering to any member on, or off", Command("switch", {"name": "any_member"})),
        Extra(
            "Walk two families, and look over three moments",
            Command("tune", {"families": 2, "exits": 1, "moments": 3}),
        ),
    )
    SPEED = 10  # steps a second

    learner: NeuronStack

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        """Read a pattern set, and size the banks for it."""
        data, settings = super().read(path, size)
        if "photograph" in data:
            advice = "give the stack lab a pattern set, or a folder and a size to scale each image to"
            raise UserError(f"a photograph's patches have no order to learn; {advice}")
        in_use = min(settings.get("use_first", WalkSource.PARAMETERS["use_first"].default), MOST_SIZED_FOR)
        return data, settings | {"neurons": in_use + 4, "upper_neurons": 2 * in_use + 3}  # a few to spare

    def build(self) -> None:
        """Make a naive stack with no record of answers, and choose how often its measures are sampled."""
        self.learner = NeuronStack(self.source.clean.shape, self.seed, **self.learner_settings)
        self.watch = BankWatch(self.learner.lower, self.source, self.step_cache)
        self.answers = np.full(RECENT, NOBODY, np.int32)  # the upper bank's, the latest last
        self.taker = NOBODY  # the upper neuron that learned from the last step
        self.taker_was_naive = True
        upper_weights = self.learner.upper.expectations.size
        self.sample_every = self.watch.sample_every + upper_weights // WEIGHTS_PER_SKIPPED_STEP
        if self.script:  # a user's rule runs in plain Python, where a probe costs as much as a step
            self.sample_every = max(self.sample_every, 8)
            self.samples_per_doubling = 6  # samples while the steps since the last command double

    def prepare(self) -> None:
        """Make both banks' probes again. It runs whenever the settings or the patterns change."""
        self.watch.prepare()
        self._make_probes()

    def _make_probes(self) -> None:
        """List the walk's `sequences`, and make noisy copies of them, each with its kind and its family."""
        moments, pixels = self.learner.heard.shape
        patterns = self.source.patterns
        walk = self.source.walk
        affordable = max(PROBED_PIXELS // (moments * pixels), FEWEST_PROBES)
        most = min(affordable, most_probes(self.learner.lower))
        walked = walk.sequences(moments, most)  # (sequences, moments): the indices of patterns
        # Sequences of patterns with the same names are of one kind.
        _, first_of_kind, kind_of = np.unique(
            patterns.classes[walked], return_index=True, return_inverse=True, axis=0
        )
        self.sequences = walked[first_of_kind]

        probed = np.tile(walked, (most // len(walked), 1))
        self._probe_kinds = np.resize(kind_of, len(probed))
        _, self._probe_families = np.unique(walk.family(probed[:, -1]), return_inverse=True)
        draws = uniforms(self.seed, step=0, count=probed.size, width=pixels, channel=PROBE_NOISE_CHANNEL)
        # The probes are (probes, moments, pixels).
        self._probes = self.source.noisy(patterns.values[probed.ravel()], draws).reshape(*probed.shape, -1)

    def runners(self) -> list[Runner]:
        """Return the runner of the lower bank's rule, which is the one that is shown the patterns."""
        runner = self.learner.lower.runner
        return [runner] if runner else []

    def learn(self, inputs: np.ndarray) -> None:
        """Teach the stack a batch of flat inputs, through the watch, which records the lower winners."""
        self.watch.follow(self._teach, inputs)

    def _teach(self, inputs: np.ndarray) -> np.ndarray:
        """Teach both banks, note what the upper one did, and return the lower one's winners."""
        was_naive = self.learner.upper.naive
        lower_winners, upper_winners, answers = self.learner.ponder(inputs)
        if len(inputs):
            self.taker = int(upper_winners[-1])
            self.taker_was_naive = bool(was_naive[self.taker])
            self.answers = shifted(self.answers, answers)
        return lower_winners

    @verb
    def brainwash(self) -> str:
        """Make both banks forget everything, and return a message. A user's command calls a `@verb`."""
        self.watch.forget()
        self.answers = np.full_like(self.answers, NOBODY)
        self.taker = NOBODY
        return super().brainwash()

    @cached_for_step
    def upper_answers(self) -> UpperAnswers:
        """Return each sequence's commonest upper neuron, and how reliably it answers that one's probes."""
        return self._probe_upper(self.learner.upper.naive)

    def _probe_upper(self, naive: np.ndarray) -> UpperAnswers:
        """Show the stack the probes. Answers from the upper neurons that are marked `naive` do not count."""
        answers = self.learner.recognise(self._probes)
        usual, shares = usual_answers(self._probe_kinds, answers, naive)
        _, family_shares = usual_answers(self._probe_families, answers, naive)
        return UpperAnswers(usual, shares, family_shares, naive)

    def measures(self) -> dict[str, float]:
        return UPPER_MEASURES.take(self.upper_answers()) | self.watch.measures()

    def untrained(self) -> dict[str, float]:
        """Return the measures of a naive stack, for the charts to mark as a baseline.

        The measures of right answers normally ignore naive neurons, and so would be 0. Here those answers
        count, which gives what can be scored by luck: one neuron that answers everything is sometimes right.
        """
        naive = self.naive_lab()
        answers = naive._probe_upper(np.zeros(naive.learner.upper.neurons, bool))
        lucky_measures = [each for each in UPPER_MEASURES.declared.values() if each.by_luck]
        by_luck = {each.name: each.function(answers) for each in lucky_measures}
        return naive.measures() | naive.watch.by_luck() | by_luck  # `watch` does that for the lower bank

    @property
    def meaningless(self) -> tuple[str, ...]:
        """The names of the lower bank's measures that mean nothing for this data, and so are hidden."""
        return self.watch.meaningless

    def warm_up_the_rest(self) -> None:
        """Run the compiled code of every built-in rule once, so that no later step waits for it."""
        warm_up(self.learner.lower, self.learner.upper)

    def warm_up_from_the_end(self) -> None:
        """Compile the half of the rule `lasting` that learns."""
        self.learner.lower.compile_learning()

    def trace(self) -> np.ndarray:
        """Return how sure each neuron is, from 0 to 1, the lower bank's first, for the inspector's chart."""
        return np.concatenate([self.learner.lower.confidence, self.learner.upper.confidence])

    def arrays(self) -> State:
        """Return the arrays to export: what each neuron expects and how sure it is, and the stack's state.

        An upper neuron expects a pattern at each moment, so those expectations are exported as `sequences`.
        """
        upper = {"sequences": self.learner.sequences, "upper_confidence": self.learner.upper.confidence}
        return upper | self.watch.arrays() | super().arrays()

    def display_objects(self) -> dict[str, Any]:
        """Return the objects that are saved along with the stack, by their names in the save."""
        return {"notes": self.watch}

    def ranges(self) -> Ranges:
        """Return the ranges that the neurons' numbers in a save must lie in when it is opened."""
        upper_neuron = (NOBODY, self.learner.upper.neurons - 1)
        return self.watch.ranges() | {"notes.answers": upper_neuron, "notes.taker": upper_neuron}
