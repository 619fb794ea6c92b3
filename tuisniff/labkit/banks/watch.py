"""Watching a bank that is shown patterns: who won lately, and the measures of how well it knows them.

A bank is a group of neurons that compete for each input. A neuron's expectation is its weights, one for each
pixel, and a dendrite is one such weight. A naive neuron has learned nothing. A pattern is held if a confident
neuron has all of its pixels right. The rule is the learning rule, and its kernels are functions that numba
compiles. The source supplies the patterns, of which the first `use_first` are in use. `source.now(values)`
returns them as they would be shown now, which differs only if the set drifts.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from tuisniff.core.state import Ranges, State, shifted
from tuisniff.labkit.banks.measures import PatternSigns, fixed_sample, nearest, resembles
from tuisniff.labkit.lab import cached_for_step
from tuisniff.labkit.measure import Measures, measure
from tuisniff.labkit.sources.patterns import RECENT, PatternSource
from tuisniff.models.bank import RULES, NeuronBank
from tuisniff.models.primitives.luck import Luck
from tuisniff.stimuli.randomness import uniforms

PROBES = 256  # noisy patterns that accuracy is measured on
PROBED_DENDRITES = 2**26  # a large bank gets fewer probes, so that measuring takes milliseconds
SMALL = 5000  # dendrites, up to which a rule in plain Python has time for as many probes as a compiled one
FEW_PROBES = 96  # for such a rule in a larger bank
FEWEST_PROBES = 16
NO_WINNER = -1
JUDGED = 1000  # the most patterns that neurons are compared with


def warm_up(*banks: NeuronBank) -> None:
    """Compile or load the kernels of every built-in rule, for the default input size and those of `banks`.

    All the rules are needed, since the user can change the rule with one key.
    """
    input_sizes = {NeuronBank().inputs, *(bank.inputs for bank in banks)}
    for rule, inputs in product(RULES, input_sizes):
        bank = NeuronBank(inputs, 2, rule)  # a single neuron's arrays would have another layout, and kernel
        bank.ponder(np.zeros(inputs))
    Luck(1, 1).now()  # the random numbers that a user's copy of the rule `classic` draws


def most_probes(bank: NeuronBank) -> int:
    """Return the most probes that a bank has time for.

    A small bank always gets them all, so that a built-in rule and a copy of it have the same measures.
    """
    return PROBES if bank.compiled or bank.expectations.size <= SMALL else FEW_PROBES


class BankWatch:
    """Records a bank's recent winners, and measures it on probes: noisy patterns that it does not learn."""

    STATE = ("winners", "confidence_before", "was_naive")  # the attributes that are saved

    def __init__(self, bank: NeuronBank, source: PatternSource, step_cache: dict[object, Any]) -> None:
        self.bank = bank
        self.source = source
        self.step_cache = step_cache  # where `cached_for_step` keeps results until the next step
        self.confidence_before = 0.0  # of the latest winner
        self.was_naive = True  # likewise
        self.sample_every = max(bank.expectations.size // 10_000, 1)  # the fewest steps between measurements
        self.forget()

    def forget(self) -> None:
        """Clear the record of recent winners."""
        self.winners = np.full(RECENT, NO_WINNER, np.int32)  # the latest last

    def prepare(self) -> None:
        """Choose the patterns to compare neurons with, and make the probes, for the present settings."""
        in_use = self.source.in_use
        self.judged = fixed_sample(in_use, JUDGED)  # the indices of those patterns
        self._judged_values = self.source.patterns.values[self.judged]
        self._signs = PatternSigns(self._judged_values)
        self._make_probes(in_use)

    def _make_probes(self, in_use: int) -> None:
        """Make the same number of noisy copies of each pattern in use, or of each in a sample of them."""
        source = self.source
        affordable = max(PROBED_DENDRITES // self.bank.expectations.size, FEWEST_PROBES)
        most = min(affordable, most_probes(self.bank))
        patterns = fixed_sample(in_use, most)
        self._probed = np.tile(patterns, most // len(patterns))  # the pattern of each probe
        # The probes have a random stream of their own, so that measuring changes nothing.
        draws = uniforms(source.seed, step=0, count=most, width=2 + source.clean.size, channel=1)[
            : len(self._probed)
        ]
        # Of each row of `draws`, two numbers place a patch in a photograph, and the rest are pixels' noise.
        self._probes = source.noisy(source.cut(self._probed, draws), draws[:, 2:])

    def follow(self, learn: Callable[[np.ndarray], Any], inputs: np.ndarray) -> None:
        """Learn a batch with `learn`, which returns the neuron that takes each input, and record those.

        The last input is learned on its own, so that its winner's earlier state can be described.
        """
        earlier = learn(inputs[:-1])
        confidence = self.bank.confidence.copy()
        naive = self.bank.naive
        winner = learn(inputs[-1:])[0]
        self.confidence_before = float(confidence[winner])
        self.was_naive = bool(naive[winner])
        self.winners = shifted(self.winners, np.append(earlier, winner))

    @property
    def winner(self) -> int | None:
        """The neuron that won the latest step, if one did."""
        return int(self.winners[-1]) if self.winners[-1] >= 0 else None

    @cached_for_step
    def holds(self) -> np.ndarray:
        """Return, for each pattern in `judged`, whether it is held."""
        return self._signs.held(self.bank.expectations, self.bank.confidence)

    def stands_for(self, neuron: int) -> int | None:
        """Return the pattern, in use or not, that a neuron is nearest to. A naive one has none."""
        if self.bank.naive[neuron] or self.source.patterns.are_patches:
            return None
        return self.nearest(self.bank.expectations[neuron])

    def resembled_pattern(self, neuron: int) -> int | None:
        """Return the pattern that a neuron stands for, if it is near enough to be called by that name."""
        pattern = self.stands_for(neuron)
        if pattern is None:
            return None
        is_near = resembles(self.bank.expectations[neuron], self.source.patterns.values[pattern])
        return pattern if is_near else None

    def nearest(self, expectation: np.ndarray) -> int:
        """Return the pattern nearest to an expectation, of those in `judged` and the first `JUDGED`."""
        return int(self.nearest_to_each(expectation[None])[0])

    def nearest_to_each(self, expectations: np.ndarray) -> np.ndarray:
        """Return the `nearest` pattern to each row."""
        patterns = self.source.patterns
        among = np.union1d(self.judged, np.arange(min(len(patterns), JUDGED)))
        return among[nearest(expectations, self.source.now(patterns.values[among]))]

    @cached_for_step
    def answers(self) -> np.ndarray:
        """Return the neuron that answers each probe."""
        return self.bank.respond(self.source.now(self._probes))

    @property
    def meaningless(self) -> tuple[str, ...]:
        """The names of the measures that mean nothing for these patterns."""
        # `scored` names those that do apply.
        return tuple(name for name in ("held", "accuracy") if name not in self.source.scored)

    @cached_for_step
    def _answering(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the expectations of the neurons that answer some probe, and each probe's row among them."""
        answers_any = np.bincount(self.answers()) > 0
        row_of_neuron = answers_any.cumsum() - 1
        return self.bank.expectations[np.flatnonzero(answers_any)], row_of_neuron[self.answers()]

    def rightly_answered(self) -> np.ndarray:
        """Return, for each probe, whether its neuron, naive or not, is nearest to a pattern of its class."""
        classes = self.source.patterns.classes
        expectations, which = self._answering()
        judged = self.source.now(self._judged_values)
        meanings = self.judged[nearest(expectations, judged)][which]
        return classes[meanings] == classes[self._probed]

    def misses(self) -> np.ndarray:
        """Return how far each pixel of each probe is from the expectation of the neuron that answers it."""
        expectations, which = self._answering()
        return np.abs(expectations[which] - self.source.now(self._probes))

    @cached_for_step
    def measures(self) -> dict[str, float]:
        """Return the present value of each of `BANK_MEASURES`, by name."""
        return BANK_MEASURES.take(self)

    def by_luck(self) -> dict[str, float]:
        """Return the accuracy if naive neurons' answers counted. Scattered at random, they can score well."""
        if "accuracy" not in self.source.scored:
            return {}
        return {"accuracy": float(self.rightly_answered().mean())}

    def arrays(self) -> State:
        """Return the bank's arrays for an export to `.npz`."""
        return {"expectations": self.bank.expectations, "confidence": self.bank.confidence}

    def ranges(self) -> Ranges:
        """Return the least and the most that the recent winners in an opened save may be."""
        return {"notes.winners": (NO_WINNER, self.bank.neurons - 1)}


@measure(
    form="{:.0f}",
    high=None,
    help="How many patterns have a sure neuron with every one of their pixels right.",
)
def held(watch: BankWatch) -> int:
    """The patterns in use for which some neuron, with a confidence of 0.7 or more, has the right sign at
    every pixel. Pixels within 0.1 of mid grey do not count.
    """
    if "held" not in watch.source.scored:
        return 0
    return int(watch.holds().sum())


@measure(
    by_luck=True,
    help="How often a noisy pattern is answered by a neuron that stands for it. A naive neuron's answer "
    "counts as wrong. The untrained level is what naive neurons would score if theirs counted.",
)
def accuracy(watch: BankWatch) -> float:
    """The share of noisy probes that are answered by a neuron that is not naive, and whose expectation is
    nearest to a pattern of the probe's class.
    """
    if "accuracy" not in watch.source.scored:
        return 0.0
    by_naive_neuron = watch.bank.naive[watch.answers()]
    return float((watch.rightly_answered() & ~by_naive_neuron).mean())


@measure(
    high=0.5,
    help="How far the answering neuron's picture is from the input, on average. White against black is 100%.",
)
def mismatch(watch: BankWatch) -> float:
    """The mean difference between a probe and its neuron's expectation, as a share of the range from white
    to black. The plane calls it Error.
    """
    return float(watch.misses().mean()) / 2


# `mismatch` as it is charted where the patterns are points in a plane.
quantisation_error = replace(
    mismatch,
    label="Error",
    form="{:.1%}",
    high=None,
    help="The quantisation error: how far an input lies from the neuron that answers it, along an average "
    "column, as a share of that column's range.",
)


@measure(form="{:.0f}", high=None, help="How many neurons have learned something.")
def recruited(watch: BankWatch) -> int:
    """The neurons that are not naive."""
    return int((~watch.bank.naive).sum())


BANK_MEASURES = Measures(
    held,
    accuracy,
    mismatch,
    recruited,
    details="""
    The level that the chart of `accuracy` marks as "by luck" is what naive neurons would score if their
    answers counted. Those of `classic` are scattered at random, and so can score well.

    A probe is `clip(pattern + noise * uniform(-2, 2), -1, 1)`, as any input is. There are about 256, or as
    few as 16 in a very large bank. Under a rule that is not built in, a bank of over 5,000 dendrites has at
    most 96. A set of more than 1,000 patterns is sampled. A photograph has no classes, so it has no `held`
    or `accuracy`. A cloud has no `held`, and has `accuracy` only if nine points in ten have a class.
    """,
)
