"""The Pattern Sniffer article's 25 patterns, and the ways in which it shows them to a bank.

A bank is a group of neurons that compete for each input. Its `ponder` returns the winning neuron for each row
and learns, while `respond` only returns the winners. A neuron has `expectations` (its weights) and a
`confidence`. It is sure from 0.7, and naive if it has learned nothing or has forgotten it. To linger is to
show one pattern several times running. A pattern is held when a sure neuron has its sign at every pixel.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from tuisniff.core.files import bundled
from tuisniff.labkit.banks.measures import held
from tuisniff.models.bank import NeuronBank
from tuisniff.stimuli.patterns import load_patterns
from tuisniff.stimuli.randomness import degrade

CLASSIC = load_patterns(bundled("patterns") / "classic.txt")
PATTERNS = CLASSIC.values.reshape(25, 25)  # a row for each, of its 5x5 pixels
SIX = PATTERNS[:6]  # most of the article's experiments use only these
TOP_BAR = PATTERNS[CLASSIC.names.index("top bar")]
BARS = PATTERNS[[name.endswith(" bar") for name in CLASSIC.names]]
IS_ARROW = np.array([name.startswith("arrow") for name in CLASSIC.names])
LEARNERS_PER_SEED = 20  # averaged, since each is quick and many results are only a yes or a no
LINGERS = 8  # times running that the article shows a pattern


def learner_seeds(seed: int, count: int = LEARNERS_PER_SEED) -> range:
    """Return the seeds of the `count` learners that stand for one seed. No two seeds share any."""
    return range(seed * count, (seed + 1) * count)


def noisy(patterns: np.ndarray, level: float, rng: Generator) -> np.ndarray:
    """Return copies of `patterns` with noise added, at a `level` from 0 to 1."""
    return degrade(patterns, level, rng.random(patterns.shape, np.float32))


def shuffled(patterns: np.ndarray, steps: int, level: float, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return `steps` random picks from `patterns`, with noise at `level`, and which pattern each is."""
    labels = rng.integers(len(patterns), size=steps)
    return noisy(patterns[labels], level, rng), labels


def random_order(patterns: np.ndarray, steps: int, rng: Generator, level: float = 0) -> np.ndarray:
    """Return the stream of `shuffled` without its labels. By default it has no noise."""
    stream, _ = shuffled(patterns, steps, level, rng)
    return stream


def linger(bank: NeuronBank, patterns: np.ndarray, times: int = LINGERS) -> np.ndarray:
    """Train the bank on each pattern in turn, `times` times running, and return every step's winner."""
    return bank.ponder(np.repeat(np.atleast_2d(patterns), times, axis=0))


def teach_owners(bank: NeuronBank, patterns: np.ndarray) -> np.ndarray:
    """Linger on each pattern, and return for each the neuron that won its last showing."""
    winners = linger(bank, patterns).reshape(len(patterns), LINGERS)
    return winners[:, -1]


def holds_all(bank: NeuronBank, patterns: np.ndarray) -> bool:
    """Return whether, for every pattern, some sure neuron has its sign at every pixel."""
    return bool(held(bank.expectations, bank.confidence, patterns).all())


def steps_until(done: Callable[[], bool], bank: NeuronBank, stream: np.ndarray, stride: int = 1) -> float:
    """Train the bank on `stream` until `done()`, and return the steps taken, or infinity if it never is.

    `done` is asked after every `stride` steps.
    """
    for start in range(0, len(stream), stride):
        bank.ponder(stream[start : start + stride])
        if done():
            return start + stride
    return np.inf


def steps_to_hold(
    bank: NeuronBank, patterns: np.ndarray, rng: Generator, limit: int = 1000, stride: int = 1
) -> float:
    """Train on `patterns` in random order, and return the steps until all are held: infinity past `limit`."""
    stream = random_order(patterns, limit, rng)
    return steps_until(lambda: holds_all(bank, patterns), bank, stream, stride)


def lingers_to_hold(bank: NeuronBank, pattern: np.ndarray) -> float:
    """Train on one pattern, and return the steps until it is held: infinity past 100."""
    stream = np.tile(pattern, (100, 1))
    return steps_until(lambda: holds_all(bank, pattern[None]), bank, stream)


def steps_to_forget(bank: NeuronBank, lingers: int, rng: Generator) -> float:
    """Return the steps until a pattern's neuron is naive again, while only five others are shown.

    Those five are taught first, and then the pattern, `lingers` times.
    """
    pattern = SIX[0]
    others = SIX[1:]
    linger(bank, others)
    owner = linger(bank, pattern, lingers)[-1]
    stream = random_order(others, 5000, rng)
    return steps_until(lambda: bank.naive[owner], bank, stream, stride=10)


def teach_in_noise(bank: NeuronBank, patterns: np.ndarray, rng: Generator) -> None:
    """Train the bank on each pattern in turn, 15 times running, at 50% noise."""
    bank.ponder(noisy(np.repeat(patterns, 15, axis=0), 0.5, rng))


def accuracy(bank: NeuronBank, noise: float, steps: int, rng: Generator) -> float:
    """Go on training on noisy picks of the six, and return the share that go to their pattern's neuron."""
    owners = bank.respond(SIX)
    stream, labels = shuffled(SIX, steps, noise, rng)
    return np.mean(bank.ponder(stream) == owners[labels])
