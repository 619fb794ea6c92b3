"""The ways to mark a bank that has learned a stream in one pass. Only the marking sees labels.

A bank is a group of neurons that compete for each input, and to mark it is to score it from 0 to 1. Its
`ponder` returns the winning neuron for each row and learns, while `respond` only returns the winners. Each
neuron has `expectations` (its weights) and a `confidence`, and is sure if that is at least 0.7. A probe is a
test input, from which nothing is learned.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from tuisniff.labkit.banks.measures import held
from tuisniff.studies.claims.lessons import noisy

TRAINING_SHARE = 0.7  # of a labelled set; the rest is the test set
PROBES = 20  # noisy copies of each pattern in a test
NO_CLASS = -1  # of a neuron that answered no training row


@dataclass(frozen=True)
class Curriculum:
    """A stream of inputs to learn from, and how to mark the result."""

    stream: np.ndarray
    mark: Callable[[Any, np.ndarray], float]  # takes the trained learner and each step's winner
    labels: np.ndarray | None = None  # of the stream's rows, by which a lab that shows them can name them

    def run(self, learner: Any) -> float:
        """Train any clusterer with `ponder`, `respond`, `expectations` and `confidence`. Return its mark."""
        winners = learner.ponder(self.stream)
        return float(self.mark(learner, winners))


def _tally(neurons: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Count how often each neuron answered each label, as (neuron, label)."""
    counts = np.zeros((neurons.max() + 1, labels.max() + 1))
    np.add.at(counts, (neurons, labels), 1)
    return counts


def one_to_one(neurons: np.ndarray, labels: np.ndarray) -> float:
    """Return the accuracy under the best one-to-one pairing of neurons with labels.

    It falls both if a label is split among neurons, and if a neuron answers several labels.
    """
    from scipy.optimize import linear_sum_assignment

    counts = _tally(neurons, labels)
    return counts[linear_sum_assignment(counts, maximize=True)].sum() / len(labels)


def marked_by_holding(stream: np.ndarray, patterns: np.ndarray) -> Curriculum:
    """Return a curriculum marked by the share of `patterns` that some sure neuron matches at the end.

    A neuron matches a pattern if its expectations have the pattern's sign at every pixel.
    """

    def mark(learner: Any, winners: np.ndarray) -> float:
        return held(learner.expectations, learner.confidence, patterns).mean()

    return Curriculum(stream, mark)


def marked_by_winners(stream: np.ndarray, labels: np.ndarray, start: int) -> Curriculum:
    """Return a curriculum marked by how well the winners during training, from `start` on, match `labels`."""

    def mark(learner: Any, winners: np.ndarray) -> float:
        return one_to_one(winners[start:], labels[start:])

    return Curriculum(stream, mark, labels)


def marked_by_probes(stream: np.ndarray, patterns: np.ndarray, level: float, rng: Generator) -> Curriculum:
    """Return a curriculum marked by the answers, at the end, to copies of `patterns` with fresh noise."""
    labels = np.repeat(np.arange(len(patterns)), PROBES)
    probes = noisy(patterns[labels], level, rng)

    def mark(learner: Any, winners: np.ndarray) -> float:
        return one_to_one(learner.respond(probes), labels)

    return Curriculum(stream, mark)


def marked_by_classifying(
    x: np.ndarray, labels: np.ndarray, rng: Generator, by_class: bool = False
) -> Curriculum:
    """Return a curriculum that trains on most rows of `x`, and is marked by its accuracy on the rest.

    Each neuron stands for the class that it answers most among the training rows. With `by_class`, those
    come one whole class after another.
    """
    train, test = np.split(rng.permutation(len(x)), [int(TRAINING_SHARE * len(x))])
    if by_class:
        turn_of_class = rng.permutation(labels.max() + 1)
        train = train[np.argsort(turn_of_class[labels[train]], kind="stable")]

    def mark(learner: Any, winners: np.ndarray) -> float:
        counts = _tally(learner.respond(x[train]), labels[train])
        class_of_neuron = np.full(len(learner.expectations), NO_CLASS)
        class_of_neuron[: len(counts)] = np.where(counts.any(axis=1), counts.argmax(axis=1), NO_CLASS)
        return np.mean(class_of_neuron[learner.respond(x[test])] == labels[test])

    return Curriculum(x[train], mark, labels[train])
