"""A lesson is a stream to learn in one pass, and a way to mark the result. Only the marking sees labels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from tuisniff.labkit.banks.measures import held
from tuisniff.studies.claims.lessons import noisy

TAUGHT = 0.7  # the share of a labelled set that is learned from; the rest is the test


@dataclass(frozen=True)
class Curriculum:
    """`mark` takes the learner and its live winners, and gives a share of 1."""

    stream: np.ndarray
    mark: Callable[[Any, np.ndarray], float]

    def run(self, learner: Any) -> float:
        """For any clusterer with `ponder`, `respond`, `expectations` and `confidence`."""
        return float(self.mark(learner, learner.ponder(self.stream)))


def _tally(neurons: np.ndarray, labels: np.ndarray) -> np.ndarray:
    counts = np.zeros((neurons.max() + 1, labels.max() + 1))
    np.add.at(counts, (neurons, labels), 1)
    return counts


def one_to_one(neurons: np.ndarray, labels: np.ndarray) -> float:
    """Accuracy under the best pairing of neurons with patterns, so that splitting and merging both cost."""
    from scipy.optimize import linear_sum_assignment

    counts = _tally(neurons, labels)
    return counts[linear_sum_assignment(counts, maximize=True)].sum() / len(labels)


def holding(stream: np.ndarray, patterns: np.ndarray) -> Curriculum:
    """Marked by the share of `patterns` that are held at the end."""
    return Curriculum(
        stream, lambda learner, _: held(learner.expectations, learner.confidence, patterns).mean()
    )


def live(stream: np.ndarray, labels: np.ndarray, start: int) -> Curriculum:
    """Marked by the winners from step `start` on, as they happened."""
    return Curriculum(stream, lambda _, winners: one_to_one(winners[start:], labels[start:]))


def probed(stream: np.ndarray, patterns: np.ndarray, level: float, chance: Generator) -> Curriculum:
    """Marked by the answers, at the end, to fresh noisy copies of `patterns`."""
    labels = np.repeat(np.arange(len(patterns)), 20)
    probes = noisy(patterns[labels], level, chance)
    return Curriculum(stream, lambda learner, _: one_to_one(learner.respond(probes), labels))


def classified(x: np.ndarray, labels: np.ndarray, chance: Generator, by_class: bool = False) -> Curriculum:
    """Each neuron is named after the class that it answers most, and is then tested on unseen inputs."""
    taught, unseen = np.split(chance.permutation(len(x)), [int(TAUGHT * len(x))])
    if by_class:
        taught = taught[np.argsort(chance.permutation(labels.max() + 1)[labels[taught]], kind="stable")]

    def mark(learner: Any, _: np.ndarray) -> float:
        counts = _tally(learner.respond(x[taught]), labels[taught])
        names = np.full(len(learner.expectations), -1)
        names[: len(counts)] = np.where(counts.any(axis=1), counts.argmax(axis=1), -1)
        return np.mean(names[learner.respond(x[unseen])] == labels[unseen])

    return Curriculum(x[taught], mark)
