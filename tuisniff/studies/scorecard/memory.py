"""The scorecard's tasks for a memory. Each plays it a sequence once, and marks how it guessed near the end.

A memory is the lowest layer of the pooling lab. It takes a symbol at each step, and guesses the next. Symbol
0 is the space. A control is a baseline to compare memories with.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from tuisniff.core.files import bundled
from tuisniff.labkit.sources.text import codes_for
from tuisniff.labs.pooling.reading.measures import f1
from tuisniff.models.custom.kinds import MEMORY
from tuisniff.models.pooler.reader import Reader, Reading
from tuisniff.stimuli import texts
from tuisniff.studies.scorecard.suite import Build, Control, Suite, Task

STEPS = 4000
MARKED = 1000  # the last steps

Sequence = tuple[np.ndarray, np.ndarray]  # some symbols, and whether each counts towards the mark
Maker = Callable[[np.random.Generator], Sequence]


@cache
def _bundled(name: str, reading: str) -> np.ndarray:
    return texts.spell(texts.load_text(bundled("texts") / f"{name}.txt"), reading).symbols


def _stretch(name: str, reading: str, rng: np.random.Generator) -> Sequence:
    """Return a bundled text, from a random place on."""
    symbols = _bundled(name, reading)
    return np.resize(np.roll(symbols, rng.integers(len(symbols))), 2 * STEPS), np.ones(2 * STEPS, bool)


def _through_noise(rng: np.random.Generator) -> Sequence:
    """Return the story with one symbol in ten replaced. Only those that were left count."""
    symbols, _ = _stretch("story", "text", rng)
    is_kept = rng.random(len(symbols)) > 0.1
    return np.where(is_kept, symbols, rng.permutation(symbols)), is_kept


def _long_ago(rng: np.random.Generator, middle: int) -> Sequence:
    """Return sequences that share a middle. Only the last symbol counts, and the first decides it."""
    firsts = 1 + rng.integers(4, size=STEPS)
    rows = np.column_stack([firsts, np.tile(9 + np.arange(middle), (STEPS, 1)), firsts + 4])
    return rows.ravel(), rows.ravel() == np.repeat(firsts + 4, middle + 2)


def _words(rng: np.random.Generator, count: int, symbols: int) -> Sequence:
    """Return random words of five symbols, run together. The first symbol of each does not count."""
    words = 1 + rng.integers(symbols, size=(count, 5))
    return words[rng.integers(count, size=STEPS)].ravel(), np.tile(np.arange(5) > 0, STEPS)


def _changed(rng: np.random.Generator) -> Sequence:
    """Return ten words until the marked steps, and then ten others of the same symbols."""
    old, counts = _words(rng, count=10, symbols=8)
    new, _ = _words(rng, count=10, symbols=8)
    return np.where(np.arange(len(old)) < STEPS - MARKED, old, new), counts


def _read(build: Build, seed: int, symbols: np.ndarray, layers: int) -> Reading:
    codes = codes_for(int(symbols.max()) + 1, seed)
    return build(codes, seed=seed, layers=layers).read(symbols[:STEPS])


def _guessing(make: Maker, build: Build, seed: int) -> float:
    """Return the share of the marked symbols that were guessed."""
    symbols, counts = make(np.random.default_rng(seed))
    marked = slice(STEPS - MARKED, STEPS)
    return float(_read(build, seed, symbols, layers=1).guessed[marked][counts[marked]].mean())


def _cutting(build: Build, seed: int) -> float:
    """Return the F1 of where the default rule changes, on the story with its spaces taken out."""
    spelled, _ = _stretch("story", "text", np.random.default_rng(seed))
    is_letter = spelled != texts.SPACE
    starts = np.roll(~is_letter, 1)[is_letter]
    marked = slice(STEPS - MARKED, STEPS)
    return f1(_read(build, seed, spelled[is_letter], layers=2).cuts[marked], starts[marked])


class UntrainedReader(Reader):
    """A control with learning turned off."""

    def read(self, symbols: Any, learning: bool = False) -> Reading:
        return super().read(symbols, learning=False)


class Pairs:
    """A control that guesses whatever has most often followed the last symbol, and cuts where it is wrong."""

    def __init__(self, codes: np.ndarray, seed: int, layers: int) -> None:
        """Take what a reader does, and ignore it."""

    def read(self, symbols: np.ndarray) -> Reading:
        followers: defaultdict[int, Counter[int]] = defaultdict(Counter)
        guessed = np.zeros(len(symbols), bool)
        for step in range(1, len(symbols)):
            counts = followers[symbols[step - 1]]
            guessed[step] = bool(counts) and counts.most_common(1)[0][0] == symbols[step]
            counts[symbols[step]] += 1
        return Reading(np.empty(0), guessed, np.empty(0), ~guessed)


def _task(asks: str, make: Maker) -> Task:
    return Task(asks, partial(_guessing, make))


SUITE = Suite(
    kind=MEMORY,
    learner=Reader,
    tunable=tuple(parameter for parameter in Reader.SHARED if parameter.name != "layers"),
    method=f"{STEPS:,} symbols",
    champion="contexts",
    tasks={
        "story": _task("Guess the next letter of the bundled story", partial(_stretch, "story", "text")),
        "noise": _task("Guess it, with one letter in ten replaced", _through_noise),
        "cuts": Task("Find its words with no spaces, under the rule lexicon: the F1", _cutting),
        "tune": _task("Guess the next note of the bundled tune", partial(_stretch, "tune", "tokens")),
        "near": _task("Guess a symbol that depends on the one 4 before", partial(_long_ago, middle=3)),
        "far": _task("Guess a symbol that depends on the one 12 before", partial(_long_ago, middle=11)),
        "change": _task("Learn 10 new words, of the same 8 symbols as 10 old ones", _changed),
        "many": _task("Finish 100 words, of 300 different symbols", partial(_words, count=100, symbols=300)),
    },
    controls=(
        Control(MEMORY, "untrained", "contexts, with learning off", UntrainedReader),
        Control(MEMORY, "pairs", "what most often followed the last symbol", Pairs),
    ),
)
