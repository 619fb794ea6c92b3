"""The scorecard's tasks for a pooling rule. Each teaches some words, and marks (scores) the top layer.

A pooler is a stack of layers that sees words one symbol at a step, with blank steps (gaps) between them. Its
rule should keep one code, a set of active columns in the top layer, on throughout each word. A word is named
if the code is clearly nearest to that word's usual one. Stability is the mean cosine between codes within a
word, and overlap is that between words. A control is a baseline to compare rules with.

An untrained network names most of the pooling lab's words from their first symbols. So each task closes that
short cut: by words of the same symbols, by leaving out the gaps, or by entering a word in its middle.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from string import ascii_lowercase, digits
from typing import Any

import numpy as np

from tuisniff.labs.pooling.controls import plain_or
from tuisniff.labs.pooling.evaluation import Evaluation, Report
from tuisniff.models.custom.kinds import POOLING
from tuisniff.models.pooler import TemporalPooler, Trace
from tuisniff.stimuli.sequences import GAPS, WORDS, Stream, StreamCursor, encode, scatter
from tuisniff.studies.scorecard.suite import Build, Control, Suite, Task

SHOWINGS = 25  # of each word, on average
TESTS = 4  # showings of each word in each part of the evaluation
SYMBOLS = ascii_lowercase + digits
NOISE = 0.05

# Scores of the lab's report, each of which can be a task's mark.
identified = attrgetter("identified")  # how well whole words are named
mid_entry = attrgetter("mid_entry")  # the same, for words that are entered in the middle
prefix = attrgetter("prefix")  # how well words that begin alike are kept apart


def steadiness(report: Report) -> float:
    """Return stability less overlap, since a layer that never changes is stable but its words overlap."""
    return report.stability - report.overlap


def usual_words(seed: int) -> Sequence[str]:
    """Return the pooling lab's six words, whatever the seed."""
    return WORDS


def random_words(seed: int, count: int, length: int, symbols: int) -> Sequence[str]:
    """Return `count` different words from an alphabet of `symbols` symbols. None has a symbol twice."""
    rng = np.random.default_rng(seed)
    alphabet = list(SYMBOLS[:symbols])
    words: list[str] = []
    while len(words) < count:
        word = "".join(rng.permutation(alphabet)[:length])
        if word not in words:
            words.append(word)
    return words


@dataclass(frozen=True)
class WordTask:
    """The words that a pooler is trained and tested on, and which score of its report is the mark."""

    mark: Callable[[Report], float]
    words: Callable[[int], Sequence[str]] = usual_words  # given the seed
    gaps: tuple[int, int] = GAPS  # the fewest and most steps between words
    noise: float = 0
    dwell: int = 1  # steps for which each symbol stays

    def __call__(self, build: Build, seed: int) -> float:
        """Train a new pooler on a stream of the words, test it, and return its mark."""
        words = self.words(seed)
        stream = Stream(words, seed, self.gaps, dwell=self.dwell)
        mean_gap = sum(self.gaps) / 2
        steps = round(SHOWINGS * sum(len(word) * self.dwell + mean_gap for word in words))
        text = stream.text(stream.play(StreamCursor(), steps))
        bits = encode(text, seed)  # (steps, input bits)
        pooler = build(seed=seed)
        pooler.ponder(scatter(bits, self.noise, seed, 0))  # adds noise, and learns from the result
        evaluation = Evaluation(words, seed, TESTS, self.gaps, self.noise, dwell=self.dwell)
        return self.mark(evaluation.report(pooler))


class UntrainedPooler(TemporalPooler):
    """A control with learning turned off."""

    def ponder(self, x: Any) -> Any:
        """Do nothing, where a pooler would learn from `x`."""


class PlainOr:
    """A control in a pooler's place, whose columns are the input bits that were on since the last gap."""

    def __init__(self, seed: int) -> None:
        """Take a seed as a pooler does, and ignore it."""

    def ponder(self, bits: np.ndarray) -> None:
        """Do nothing, where a pooler would learn from `bits`."""

    def rehearse(self, bits: np.ndarray) -> Trace:
        """Return the active columns at each step of `bits`, as the trace of a pooler with one layer."""
        columns = plain_or(bits)[:, None].astype(np.uint8)  # (steps, layers, columns)
        return Trace(columns, np.zeros(len(bits)))  # the zeros are each step's anomaly score


_anagrams = partial(random_words, count=6, length=8, symbols=8)
_long_words = partial(random_words, count=3, length=24, symbols=len(SYMBOLS))
_many_words = partial(random_words, count=20, length=6, symbols=12)

SUITE = Suite(
    kind=POOLING,
    learner=TemporalPooler,
    tunable=tuple(TemporalPooler.SHARED),
    method=f"{SHOWINGS} showings",
    champion="forks",  # the built-in rule with the best mean
    tasks={
        "order": Task("Name 6 words that have the same 8 symbols", WordTask(identified, _anagrams)),
        "middle": Task("Name the lab's 6 words when they are entered in the middle", WordTask(mid_entry)),
        "steady": Task(
            "Hold one code all through each of 3 words of 24 symbols", WordTask(steadiness, _long_words)
        ),
        "prefix": Task("Keep apart two words whose first halves are the same", WordTask(prefix)),
        "unbroken": Task("Name the lab's words with no gaps between them", WordTask(identified, gaps=(0, 0))),
        "noise": Task(
            f"Name them from the middle, through {NOISE:.0%} noise", WordTask(mid_entry, noise=NOISE)
        ),
        "slow": Task("Name them from the middle, if each symbol stays 2 steps", WordTask(mid_entry, dwell=2)),
        "many": Task(
            "Name 20 words that share 12 symbols, from the middle", WordTask(mid_entry, _many_words)
        ),
    },
    controls=(
        Control(POOLING, "untrained", "union, with learning off", UntrainedPooler),
        Control(
            POOLING, "none", "a layer that learns, and does not pool", partial(TemporalPooler, rule="none")
        ),
        Control(POOLING, "plain OR", "every input bit that has been on since the last gap", PlainOr),
    ),
)
