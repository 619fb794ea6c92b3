"""The tasks for a pooling rule. Each teaches some words, and marks the top layer by the lab's own exam.

An untrained network names most of the lab's words from their first symbols. So each task closes that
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
from tuisniff.labs.pooling.measures import Exam, Report
from tuisniff.models.custom.kinds import POOLING
from tuisniff.models.pooler import TemporalPooler, Trace
from tuisniff.stimuli.sequences import GAPS, WORDS, Place, Stream, encode, scatter
from tuisniff.studies.scorecard.suite import Build, Control, Suite, Task

SHOWINGS = 25  # of each word, on average
TESTS = 4  # showings of each word in each part of the exam
SYMBOLS = ascii_lowercase + digits
NOISE = 0.05

identified = attrgetter("identified")
mid_entry = attrgetter("mid_entry")
prefix = attrgetter("prefix")


def steadiness(report: Report) -> float:
    """A layer that never changes is stable, but its words overlap just as much."""
    return report.stability - report.overlap


def usual_words(seed: int) -> Sequence[str]:
    return WORDS


def random_words(seed: int, count: int, length: int, symbols: int) -> Sequence[str]:
    """Different words, drawn from the first so many symbols. No symbol comes twice in one."""
    chance = np.random.default_rng(seed)
    words: dict[str, None] = {}
    while len(words) < count:
        words["".join(chance.permutation(list(SYMBOLS[:symbols]))[:length])] = None
    return list(words)


@dataclass(frozen=True)
class Course:
    """What a pooler is taught and examined on, and which figure of the report is its mark."""

    mark: Callable[[Report], float]
    words: Callable[[int], Sequence[str]] = usual_words
    gaps: tuple[int, int] = GAPS
    noise: float = 0
    dwell: int = 1

    def __call__(self, build: Build, seed: int) -> float:
        words = self.words(seed)
        stream = Stream(words, seed, self.gaps, dwell=self.dwell)
        steps = round(SHOWINGS * sum(len(word) * self.dwell + sum(self.gaps) / 2 for word in words))
        bits = encode(stream.text(stream.play(Place(), steps)), seed)
        pooler = build(seed=seed)
        pooler.ponder(scatter(bits, self.noise, seed, 0))
        exam = Exam(words, seed, TESTS, self.gaps, self.noise, dwell=self.dwell)
        return self.mark(exam.report(pooler))


class Untrained(TemporalPooler):
    def ponder(self, x: Any) -> Any:
        """It is shown the words, and learns nothing."""


class PlainOr:
    """Takes a pooler's place. Its columns are the input's bits."""

    def __init__(self, seed: int) -> None:
        """Nothing in it is random."""

    def ponder(self, bits: np.ndarray) -> None:
        """It has nothing to learn."""

    def rehearse(self, bits: np.ndarray) -> Trace:
        return Trace(plain_or(bits)[:, None].astype(np.uint8), np.zeros(len(bits)))


_anagrams = partial(random_words, count=6, length=8, symbols=8)
_long_words = partial(random_words, count=3, length=24, symbols=len(SYMBOLS))
_crowd = partial(random_words, count=20, length=6, symbols=12)

SUITE = Suite(
    kind=POOLING,
    learner=TemporalPooler,
    tunable=tuple(TemporalPooler.SHARED),
    method=f"{SHOWINGS} showings",
    champion="forks",
    tasks={
        "order": Task("Name 6 words that have the same 8 symbols", Course(identified, _anagrams)),
        "middle": Task("Name the lab's 6 words when they are entered in the middle", Course(mid_entry)),
        "steady": Task(
            "Hold one code all through each of 3 words of 24 symbols", Course(steadiness, _long_words)
        ),
        "prefix": Task("Keep apart two words whose first halves are the same", Course(prefix)),
        "unbroken": Task("Name the lab's words with no gaps between them", Course(identified, gaps=(0, 0))),
        "noise": Task(
            f"Name them from the middle, through {NOISE:.0%} noise", Course(mid_entry, noise=NOISE)
        ),
        "slow": Task("Name them from the middle, if each symbol stays 2 steps", Course(mid_entry, dwell=2)),
        "many": Task("Name 20 words that share 12 symbols, from the middle", Course(mid_entry, _crowd)),
    },
    controls=(
        Control(POOLING, "untrained", "union, with learning off", Untrained),
        Control(
            POOLING, "none", "a layer that learns, and does not pool", partial(TemporalPooler, rule="none")
        ),
        Control(POOLING, "plain OR", "every input bit that has been on since the last gap", PlainOr),
    ),
)
