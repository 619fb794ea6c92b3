"""The scorecard's tasks for a rule of the bank. Each function builds one task's stream and its marking.

A bank is a group of neurons that compete for each input, under a learning rule. Each neuron has
`expectations` (its weights) and a `confidence` from 0 to 1. Its shout is its score for an input, and the
loudest is the winner. `ponder` returns the winners and learns; `respond` only returns them.

PATTERNS is 25 pictures of 5x5 pixels as flat rows, SIX is the first six, and `level` is the noise from 0 to
1. A pattern is held when a confident neuron has its sign at every pixel. A `Curriculum` is a stream of inputs
with a way to mark (score) the bank from 0 to 1. Winners are marked by how well they pair off with the labels.
A control is a baseline to compare rules with.
"""

from collections.abc import Callable
from functools import cache, partial
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from tuisniff.core.files import bundled
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, frozen
from tuisniff.labkit.sources.cloud import PatternsOrPoints
from tuisniff.labkit.sources.patterns import IN_ORDER
from tuisniff.models.bank import NeuronBank
from tuisniff.models.custom.kinds import BANK
from tuisniff.models.interfaces.bank import Rule
from tuisniff.stimuli.patterns import load_patterns
from tuisniff.stimuli.patterns.sets import Columns, Patterns, numbered
from tuisniff.studies.claims.lessons import PATTERNS, SIX, noisy, random_order, shuffled
from tuisniff.studies.scorecard.lessons import (
    Curriculum,
    marked_by_classifying,
    marked_by_holding,
    marked_by_probes,
    marked_by_winners,
)
from tuisniff.studies.scorecard.suite import Build, Control, Suite, Task

NEURONS = 26
SIGNS = np.array([-1, 1], np.float32)


def rote(rng: Generator) -> Curriculum:
    """Show the 25 patterns in random order, and mark the share that are held."""
    return marked_by_holding(random_order(PATTERNS, 500, rng), PATTERNS)


def noise(rng: Generator) -> Curriculum:
    """Show six patterns through 75% noise, and mark the winners from step 100 on."""
    stream, labels = shuffled(SIX, 600, 0.75, rng)
    return marked_by_winners(stream, labels, start=100)


def keeping(rng: Generator, steps: int = 5000) -> Curriculum:
    """Show six patterns and then `steps` of the others, and mark the share of the six that are still held."""
    first = random_order(SIX, 300, rng, level=0.5)
    others = random_order(PATTERNS[6:], steps, rng, level=0.5)
    return marked_by_holding(np.concatenate([first, others]), SIX)


def renewing(rng: Generator) -> Curriculum:
    """Fill the bank with 25 patterns, then show 25 random ones, and mark how well those are told apart."""
    new_patterns = rng.choice(SIGNS, PATTERNS.shape)
    old = random_order(PATTERNS, 2000, rng, level=0.25)
    new = random_order(new_patterns, 1000, rng, level=0.25)
    return marked_by_probes(np.concatenate([old, new]), new_patterns, 0.25, rng)


@cache
def load_digits() -> tuple[np.ndarray, np.ndarray]:
    """Return the bundled handwritten digits as flat rows, and the digit that each is."""
    patterns = load_patterns(bundled("patterns") / "digits.txt")
    return patterns.values.reshape(len(patterns.values), -1), np.array(patterns.names, int)


def digits(rng: Generator, by_class: bool = False) -> Curriculum:
    """Show most of the digits once each, and mark how well the rest are classified.

    With `by_class`, all of one digit are shown, and then all of the next.
    """
    images, labels = load_digits()
    return marked_by_classifying(images, labels, rng, by_class)


def stretched(x: np.ndarray) -> np.ndarray:
    """Rescale each column to run from -1 to 1."""
    return (2 * (x - x.min(axis=0)) / np.ptp(x, axis=0) - 1).astype(np.float32)


def clouds(rng: Generator, by_class: bool = False) -> Curriculum:
    """Show most of the points of 20 Gaussian clouds, two to a class, and mark how the rest are classified.

    The clouds are slanted, and lie on corners of a cube, after Guyon's Madelon (2003).
    """
    count = 20
    points_each = 150
    dimensions = 16
    corners = 2 * rng.choice(SIGNS, (count, 1, dimensions))
    round_clouds = rng.normal(size=(count, points_each, dimensions))
    slants = rng.uniform(-1, 1, (count, dimensions, dimensions))
    points = (corners + round_clouds @ slants).reshape(-1, dimensions)
    labels = np.arange(len(points)) // (2 * points_each)
    return marked_by_classifying(stretched(points), labels, rng, by_class)


def drift(rng: Generator) -> Curriculum:
    """Show 12 noisy patterns that each turn slowly into another, and mark the winners from step 300 on."""
    count = 12
    pixels = 25
    steps = 3000
    first, last = rng.choice(SIGNS, (2, count, pixels))
    labels = rng.integers(count, size=steps)
    angle = np.linspace(0, np.pi / 2, steps)[:, None]
    blends = np.clip(first[labels] * np.cos(angle) + last[labels] * np.sin(angle), -1, 1)
    return marked_by_winners(noisy(blends, 0.5, rng), labels, start=300)


def input_rng(seed: int) -> Generator:
    """Return the generator for a task's input.

    It is independent of the learner's, or the learner's random start could be the very patterns.
    """
    return np.random.default_rng(seed).spawn(1)[0]


def _task(asks: str, make_curriculum: Callable[[Generator], Curriculum]) -> Task:
    """Return the task of training a new bank on a curriculum, and marking it. `asks` describes it."""

    def run(build: Build, seed: int) -> float:
        curriculum = make_curriculum(input_rng(seed))
        inputs = curriculum.stream.shape[1]
        return curriculum.run(build(inputs, NEURONS, seed=seed))

    def scene(seed: int) -> tuple[State, Settings]:
        return _as_lab_data(make_curriculum(input_rng(seed)), make_curriculum is clouds)

    return Task(asks, run, scene)


def _as_lab_data(curriculum: Curriculum, are_points: bool) -> tuple[State, Settings]:
    """Return the data and settings with which the bank lab shows a curriculum's stream, in its order."""
    count, inputs = curriculum.stream.shape
    if curriculum.labels is None:
        names = numbered(count)
    else:
        names = [f"class {label}" for label in curriculum.labels]
    if are_points:
        height, width = 1, inputs
        ends = np.repeat([[-1.0], [1.0]], inputs, axis=1)
        columns = Columns([f"input {number}" for number in range(1, inputs + 1)], ends, filled=0)
    else:
        height = width = isqrt(inputs)
        columns = None
    values = frozen(curriculum.stream.astype(np.float32).reshape(count, height, width))
    data, settings = PatternsOrPoints.packed(Patterns(values, names, columns=columns), Path("the task"))
    sizes = {"width": width, "height": height, "neurons": NEURONS, "use_first": count}
    return data | {IN_ORDER: 1}, settings | sizes


class UntrainedBank(NeuronBank):
    """A control that answers each input, and learns nothing."""

    def ponder(self, x: Any) -> Any:
        return self.respond(x)


class FirstSeen(Rule):
    """A control in which each neuron in turn stores one input. The nearest answers, and none learns more."""

    confidence: np.ndarray

    def reset(self, neurons: int, inputs: int, rng: Generator) -> None:
        """Start with every neuron unused, which a confidence of 0 stands for."""
        self.expectations = np.zeros((neurons, inputs))
        self.confidence = np.zeros(neurons)

    def shout(self, x: np.ndarray) -> np.ndarray:
        """Return each neuron's score: minus its squared distance from `x`."""
        return -np.square(self.expectations - x).sum(axis=1)

    def learn(self, x: np.ndarray, winner: int, rng: Generator) -> None:
        """Store `x` in the first unused neuron, if one is left."""
        unused = self.confidence.argmin()
        if self.confidence[unused] == 0:
            self.expectations[unused] = x
            self.confidence[unused] = 1


SUITE = Suite(
    kind=BANK,
    learner=NeuronBank,
    tunable=(),
    method=f"{NEURONS} neurons",
    champion="lasting",  # the built-in rule with the best mean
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
        Control(BANK, "untrained", "classic, with learning off", UntrainedBank),
        Control(
            BANK,
            "first seen",
            f"the nearest of the first {NEURONS} inputs",
            partial(NeuronBank, rule=FirstSeen),
        ),
    ),
)
