"""The tasks for a rule of the bank."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.random import Generator

from tuisniff.core.files import bundled
from tuisniff.models.bank import NeuronBank
from tuisniff.models.custom.kinds import BANK
from tuisniff.models.interfaces.bank import Rule
from tuisniff.stimuli.patterns import load_patterns
from tuisniff.studies.claims.lessons import PATTERNS, SIX, noisy, shuffled
from tuisniff.studies.scorecard.lessons import Curriculum, classified, holding, live, probed
from tuisniff.studies.scorecard.suite import Build, Control, Suite, Task

NEURONS = 26
SIGNS = np.array([-1, 1], np.float32)


def rote(chance: Generator) -> Curriculum:
    return holding(shuffled(PATTERNS, 500, 0, chance)[0], PATTERNS)


def noise(chance: Generator) -> Curriculum:
    return live(*shuffled(SIX, 600, 0.75, chance), start=100)


def keeping(chance: Generator, steps: int = 5000) -> Curriculum:
    parts = shuffled(SIX, 300, 0.5, chance)[0], shuffled(PATTERNS[6:], steps, 0.5, chance)[0]
    return holding(np.concatenate(parts), SIX)


def renewing(chance: Generator) -> Curriculum:
    new = chance.choice(SIGNS, PATTERNS.shape)
    parts = shuffled(PATTERNS, 2000, 0.25, chance)[0], shuffled(new, 1000, 0.25, chance)[0]
    return probed(np.concatenate(parts), new, 0.25, chance)


@cache
def load_digits() -> tuple[np.ndarray, np.ndarray]:
    patterns = load_patterns(bundled("patterns") / "digits.txt")
    return patterns.values.reshape(len(patterns.values), -1), np.array(patterns.names, int)


def digits(chance: Generator, by_class: bool = False) -> Curriculum:
    return classified(*load_digits(), chance, by_class)


def stretched(x: np.ndarray) -> np.ndarray:
    """Each column from -1 to 1."""
    return (2 * (x - x.min(axis=0)) / np.ptp(x, axis=0) - 1).astype(np.float32)


def clouds(chance: Generator, by_class: bool = False) -> Curriculum:
    """Twenty slanted Gaussian clouds, two to a class, on corners of a cube, after Guyon's Madelon (2003)."""
    corners = 2 * chance.choice(SIGNS, (20, 1, 16))
    points = corners + chance.normal(size=(20, 150, 16)) @ chance.uniform(-1, 1, (20, 16, 16))
    return classified(stretched(points.reshape(-1, 16)), np.arange(3000) // 300, chance, by_class)


def drift(chance: Generator) -> Curriculum:
    first, last = chance.choice(SIGNS, (2, 12, 25))
    labels = chance.integers(12, size=3000)
    turn = np.linspace(0, np.pi / 2, 3000)[:, None]
    between = np.clip(first[labels] * np.cos(turn) + last[labels] * np.sin(turn), -1, 1)
    return live(noisy(between, 0.5, chance), labels, start=300)


def chance_for(seed: int) -> Generator:
    """Apart from the learner's random numbers, or its random start could be the very patterns."""
    return np.random.default_rng(seed).spawn(1)[0]


def _task(asks: str, make_lesson: Callable[[Generator], Curriculum]) -> Task:
    def run(build: Build, seed: int) -> float:
        lesson = make_lesson(chance_for(seed))
        return lesson.run(build(lesson.stream.shape[1], NEURONS, seed=seed))

    return Task(asks, run)


class Untrained(NeuronBank):
    def ponder(self, x: Any) -> Any:
        return self.respond(x)


class FirstSeen(Rule):
    """Each neuron in turn keeps one input as it is. After that the nearest answers, and none learns."""

    confidence: np.ndarray

    def reset(self, neurons: int, inputs: int, rng: Generator) -> None:
        self.expectations = np.zeros((neurons, inputs))
        self.confidence = np.zeros(neurons)

    def shout(self, x: np.ndarray) -> np.ndarray:
        return -np.square(self.expectations - x).sum(axis=1)

    def learn(self, x: np.ndarray, winner: int, rng: Generator) -> None:
        unused = self.confidence.argmin()
        if not self.confidence[unused]:
            self.expectations[unused] = x
            self.confidence[unused] = 1


SUITE = Suite(
    kind=BANK,
    learner=NeuronBank,
    tunable=(),
    method=f"{NEURONS} neurons",
    champion="lasting",
    tasks={
        "rote": _task("Hold all 25 clean patterns after 500 steps", rote),
        "noise": _task("Give each of 6 patterns one neuron, through 75% noise", noise),
        "keeping": _task("Still hold 6 patterns after 5,000 steps of 19 others", keeping),
        "renewing": _task("In a bank that is full, learn 25 new patterns", renewing),
        "digits": _task("Sort handwritten digits, each seen once, with no labels", digits),
        "classes": _task(
            "The same, but all of one digit and then all of the next", partial(digits, by_class=True)
        ),
        "clouds": _task("Sort 20 overlapping clouds of points in 16 dimensions", clouds),
        "drift": _task("Follow 12 slowly changing patterns, each with one neuron", drift),
    },
    controls=(
        Control(BANK, "untrained", "classic, with learning off", Untrained),
        Control(
            BANK,
            "first seen",
            f"the nearest of the first {NEURONS} inputs",
            partial(NeuronBank, rule=FirstSeen),
        ),
    ),
)
