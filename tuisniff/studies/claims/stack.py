"""What the Pattern Sniffer article expects of a second bank above the first. It did not build one."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from tuisniff.labkit.banks.measures import nearest
from tuisniff.labs.stack.measures import told_apart
from tuisniff.models.stack import NeuronStack
from tuisniff.stimuli.noise import degrade
from tuisniff.stimuli.walks import Walk
from tuisniff.studies.claims.claim import Claims
from tuisniff.studies.claims.lessons import PATTERNS, repeats

CLAIMS = Claims("Pattern Sniffer")
claim = CLAIMS.add
RING = Walk(6)
PROBES = 100  # noisy copies of each sequence


def examine(
    seed: int, noise: float, stops: Sequence[int], walk: Walk = RING, **settings: Any
) -> Iterator[dict[str, float]]:
    """A stack's figures after each of `stops` steps of a walk, on fresh noisy copies of every sequence."""
    stack = NeuronStack(seed=seed, **settings)
    chance = np.random.default_rng(seed)

    def noisy(indices: np.ndarray) -> np.ndarray:
        return degrade(PATTERNS[indices], noise, chance.random((*indices.shape, PATTERNS.shape[1])))

    inputs = noisy(walk.steps(0, chance.random((stops[-1], 2))))
    sequences = walk.sequences(stack.moments, 1000)
    kinds = np.tile(np.arange(len(sequences)), PROBES)
    last = sequences[kinds, -1]
    for part in np.split(inputs, stops[:-1]):
        stack.ponder(part)
        probes = noisy(sequences[kinds])
        answers = stack.recognise(probes)
        lower = stack.lower.respond(probes[:, -1])
        own = nearest(PATTERNS[: walk.patterns], stack.lower.expectations)
        yield {
            "sequences": told_apart(kinds, answers, stack.upper.naive)[1].mean(),
            "families": told_apart(np.asarray(walk.family(last)), answers, stack.upper.naive)[1].mean(),
            "patterns": told_apart(last, lower, stack.lower.naive)[1].mean(),
            "confidence": stack.lower.confidence[own].mean(),
        }


def mean_of(name: str, seed: int, noise: float = 0.5, steps: int = 1000, **settings: Any) -> float:
    return fmean(next(examine(own, noise, [steps], **settings))[name] for own in repeats(seed))


def surer_by(seed: int, rule: str) -> float:
    plain, rewarded = (mean_of("confidence", seed, 0.75, 60, rule=rule, reward=on) for on in (False, True))
    return rewarded - plain


_SEQUENCES = '"two-step (or longer) sequences"', "{} told apart", ".1%"


@claim("classic: the upper bank finds all 12 transitions", *_SEQUENCES, least=0.95)
def classic_transitions(seed: int) -> float:
    return mean_of("sequences", seed, rule="classic")


@claim("lasting: the upper bank finds all 12 transitions", *_SEQUENCES, least=0.95)
def transitions(seed: int) -> float:
    return mean_of("sequences", seed)


@claim("lasting: 30 upper neurons find all 24 sequences of three", *_SEQUENCES, least=0.95)
def longer_sequences(seed: int) -> float:
    return mean_of("sequences", seed, moments=3, upper_neurons=30)


_FASTER = '"even faster"', "confidence {} at step 60", "+z.2f"


@claim("classic: reward makes lower neurons sure sooner", *_FASTER, least=0.01)
def classic_reward(seed: int) -> float:
    return surer_by(seed, "classic")


@claim("lasting: reward makes lower neurons sure sooner", *_FASTER, least=0.01)
def reward(seed: int) -> float:
    return surer_by(seed, "lasting")


_SAME = '"all the same thing"', "{} of families told apart", ".1%"
_FAMILIES: dict[str, Any] = {"walk": Walk(6, 1, 2), "moments": 3, "any_member": True}


@claim("classic: one neuron answers to any member of a sequence", *_SAME, least=0.95)
def classic_any_member(seed: int) -> float:
    return mean_of("families", seed, rule="classic", **_FAMILIES)


@claim("lasting: one neuron answers to any member of a sequence", *_SAME, least=0.95)
def any_member(seed: int) -> float:
    return mean_of("families", seed, **_FAMILIES)
