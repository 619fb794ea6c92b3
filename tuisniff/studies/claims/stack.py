"""The claims of the Pattern Sniffer article about a second bank above the first, which it did not build.

A bank is a group of neurons that compete for each input, and a stack is two of them. The lower one learns
patterns (small pictures), and the upper one learns sequences of the last `moments` patterns. A neuron has a
confidence from 0 to 1, and is naive if it has learned nothing. "classic" is the article's learning rule, and
"lasting" is the default. The input is a random `Walk` round a ring of patterns, or round several separate
rings, called families. A probe is a test input, from which nothing is learned.

Each `@claim` function returns, for one seed, the number that its `figure` describes. The claim holds if the
mean over the seeds is at least `least`.
"""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from tuisniff.labkit.banks.measures import nearest
from tuisniff.labs.stack.measures import usual_answers
from tuisniff.models.stack import NeuronStack
from tuisniff.stimuli.randomness import degrade
from tuisniff.stimuli.walks import Walk
from tuisniff.studies.claims.claim import Claims
from tuisniff.studies.claims.lessons import PATTERNS, learner_seeds

CLAIMS = Claims("Pattern Sniffer")
claim = CLAIMS.add
RING = Walk(patterns=6)  # each leads to either of its neighbours, which makes 12 transitions
# Two one-way rings of three patterns. With `any_member`, an upper neuron answers to any one pattern of its
# sequence.
FAMILIES: dict[str, Any] = {"walk": Walk(patterns=6, exits=1, families=2), "moments": 3, "any_member": True}
PROBES = 100  # noisy copies of each sequence


def train_and_test(
    seed: int, noise: float, stops: Sequence[int], walk: Walk = RING, **settings: Any
) -> Iterator[dict[str, float]]:
    """Train a new stack on a noisy random walk among patterns, and yield its figures at each step of `stops`.

    It is tested on fresh noisy copies of every sequence of the walk. The figures are the shares of sequences
    and of families that the upper bank tells apart, the share of patterns that the lower bank does, and the
    mean confidence of those patterns' lower neurons.
    """
    stack = NeuronStack(seed=seed, **settings)
    rng = np.random.default_rng(seed)

    def noisy_patterns(indices: np.ndarray) -> np.ndarray:
        patterns = PATTERNS[indices]
        return degrade(patterns, noise, rng.random(patterns.shape))

    # The walk starts from pattern 0, and needs two random numbers for each step.
    inputs = noisy_patterns(walk.steps(0, rng.random((stops[-1], 2))))
    # This is (sequences, moments), and holds indices of patterns. There are at most 1000 sequences.
    sequences = walk.sequences(stack.moments, 1000)
    sequence_of_probe = np.tile(np.arange(len(sequences)), PROBES)
    last_pattern = sequences[sequence_of_probe, -1]
    family_of_probe = np.asarray(walk.family(last_pattern))
    for stretch in np.split(inputs, stops[:-1]):
        stack.ponder(stretch)  # learns from it
        probes = noisy_patterns(sequences[sequence_of_probe])
        upper_answers = stack.recognise(probes)  # the upper neuron that wins each probe
        lower_answers = stack.lower.respond(probes[:, -1])
        # For each pattern, this is the lower neuron whose weights are nearest to it.
        owners = nearest(PATTERNS[: walk.patterns], stack.lower.expectations)
        yield {
            "sequences": _share_told_apart(sequence_of_probe, upper_answers, stack.upper.naive),
            "families": _share_told_apart(family_of_probe, upper_answers, stack.upper.naive),
            "patterns": _share_told_apart(last_pattern, lower_answers, stack.lower.naive),
            "confidence": stack.lower.confidence[owners].mean(),
        }


def _share_told_apart(kinds: np.ndarray, answers: np.ndarray, naive: np.ndarray) -> float:
    """Return the mean share of each kind's probes that are answered by a trained neuron of its own.

    `kinds` has each probe's label, `answers` the neuron that won it, and `naive` a flag for each neuron.
    """
    _, shares = usual_answers(kinds, answers, naive)
    return shares.mean()


def mean_of(figure: str, seed: int, noise: float = 0.5, steps: int = 1000, **settings: Any) -> float:
    """Train each of a seed's stacks for `steps` steps, and return the mean of one of their figures.

    `figure` is a key of what `train_and_test` yields. One seed stands for 20 stacks.
    """
    values = []
    for stack_seed in learner_seeds(seed):
        (figures,) = train_and_test(stack_seed, noise, [steps], **settings)
        values.append(figures[figure])
    return fmean(values)


def surer_by(seed: int, rule: str) -> float:
    """Return what reward from above adds to the lower neurons' confidence, after 60 steps at 75% noise.

    With reward, a confident upper neuron raises the confidence of the lower ones that fed it.
    """
    plain = mean_of("confidence", seed, noise=0.75, steps=60, rule=rule, reward=False)
    rewarded = mean_of("confidence", seed, noise=0.75, steps=60, rule=rule, reward=True)
    return rewarded - plain


@claim(
    "classic: the upper bank finds all 12 transitions",
    article='"two-step (or longer) sequences"',
    figure="{} told apart",
    style=".1%",
    least=0.95,
)
def classic_transitions(seed: int) -> float:
    return mean_of("sequences", seed, rule="classic")


@claim(
    "lasting: the upper bank finds all 12 transitions",
    article='"two-step (or longer) sequences"',
    figure="{} told apart",
    style=".1%",
    least=0.95,
)
def transitions(seed: int) -> float:
    return mean_of("sequences", seed)


@claim(
    "lasting: 30 upper neurons find all 24 sequences of three",
    article='"two-step (or longer) sequences"',
    figure="{} told apart",
    style=".1%",
    least=0.95,
)
def longer_sequences(seed: int) -> float:
    return mean_of("sequences", seed, moments=3, upper_neurons=30)


@claim(
    "classic: reward makes lower neurons sure sooner",
    article='"even faster"',
    figure="confidence {} at step 60",
    style="+z.2f",
    least=0.01,
)
def classic_reward(seed: int) -> float:
    return surer_by(seed, "classic")


@claim(
    "lasting: reward makes lower neurons sure sooner",
    article='"even faster"',
    figure="confidence {} at step 60",
    style="+z.2f",
    least=0.01,
)
def reward(seed: int) -> float:
    return surer_by(seed, "lasting")


@claim(
    "classic: one neuron answers to any member of a sequence",
    article='"all the same thing"',
    figure="{} of families told apart",
    style=".1%",
    least=0.95,
)
def classic_any_member(seed: int) -> float:
    return mean_of("families", seed, rule="classic", **FAMILIES)


@claim(
    "lasting: one neuron answers to any member of a sequence",
    article='"all the same thing"',
    figure="{} of families told apart",
    style=".1%",
    least=0.95,
)
def any_member(seed: int) -> float:
    return mean_of("families", seed, **FAMILIES)
