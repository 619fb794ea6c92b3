"""How well a network's neurons emulate their targets, and what they have come to stand for.

A record is (steps, neurons) spikes, as `ponder` or `rehearse` returns them.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.labkit.measure import Measures, measure
from tuisniff.models.layers import IntraLearningNetwork

SILENT, MISS, FALSE_ALARM, HIT = range(4)
ALL_LAYERS = 0  # in a list of scores, the place of the whole network's. A layer's is at its number


class Score(NamedTuple):
    """Shares from 0 to 1, over the neurons of a layer or of the whole network."""

    firing: float  # of neurons at a step
    alive: float  # fired at least once, so it takes a record of thousands of steps to tell
    f1: float  # of spikes against the targets' spikes
    control: float  # the same against the targets at another time: what chance would score

    @classmethod
    def of(cls, alive: np.ndarray, steps: int, fired: int, wanted: int, hits: int, flukes: int) -> "Score":
        """From a group's counts over `steps`. `wanted` counts its targets' spikes."""
        both = max(fired + wanted, 1)
        shares = fired / len(alive) / max(steps, 1), alive.mean(), 2 * hits / both, 2 * flukes / both
        return cls(*map(float, shares))


def outcomes(network: IntraLearningNetwork, spikes: np.ndarray) -> np.ndarray:
    """SILENT, MISS, FALSE_ALARM or HIT for each neuron, at one step or at each of a record."""
    return spikes.astype(np.uint8) * FALSE_ALARM + spikes[..., network.targets]


def scores(network: IntraLearningNetwork, record: np.ndarray) -> list[Score]:
    """A score for all layers together, and then for layers 1, 2 and 3. Pixels do not count."""
    steps, neurons = np.divmod(np.flatnonzero(record), record.shape[1])
    targets = network.targets[neurons]
    fired = np.bincount(neurons, minlength=record.shape[1])
    hit = record[steps, targets]
    lucky = record[steps - len(record) // 2, targets]
    hits, flukes = (np.bincount(neurons, weights, len(fired)) for weights in (hit, lucky))
    counts = np.stack([fired, fired[network.targets], hits, flukes])

    def score(group: slice) -> Score:
        return Score.of(fired[group] > 0, len(record), *counts[:, group].sum(axis=1))

    layers = network.layers[1:]
    return [score(slice(layers[0].start, None)), *(score(layer.neurons) for layer in layers)]


@measure(form="{:.2f}")
def f1(scored: list[Score]) -> float:
    """The F1 of the neurons' spikes against their targets', over all layers."""
    return scored[ALL_LAYERS].f1


@measure(form="{:.2f}")
def control(scored: list[Score]) -> float:
    """The same as `f1`, against the targets of 60 steps before, which is chance."""
    return scored[ALL_LAYERS].control


@measure(
    label="Firing at once",
    form="{:.2%}",
    high=0.02,
    help="The share of neurons that fire at one step. Few should: the movie is mostly dark.",
)
def firing(scored: list[Score]) -> float:
    """The share of neurons that fire at a step."""
    return scored[ALL_LAYERS].firing


@measure(
    label="Neurons in use",
    help="The share of neurons that are alive: that have fired in the last 6,000 steps.",
)
def alive(scored: list[Score]) -> float:
    """The share of neurons that fired in the last 6,000 steps."""
    return scored[ALL_LAYERS].alive


@measure(
    label="Score",
    form="{:.2f}",
    high=0.4,
    help="How well layer 1 guesses the movie. The score is F1: twice the right guesses, divided by all "
    "guesses plus all that there was to guess, over the last 1,000 steps. 1 is perfect. Chance is what the "
    "same guesses score against the movie of three clips before.",
)
def f1_layer_1(scored: list[Score]) -> float:
    """The same as `f1`, for layer 1 alone."""
    return scored[1].f1


@measure(form="{:.2f}")
def f1_layer_2(scored: list[Score]) -> float:
    """The same as `f1`, for layer 2 alone."""
    return scored[2].f1


@measure(form="{:.2f}")
def f1_layer_3(scored: list[Score]) -> float:
    """The same as `f1`, for layer 3 alone."""
    return scored[3].f1


MEASURES = Measures(
    f1,
    control,
    firing,
    alive,
    f1_layer_1,
    f1_layer_2,
    f1_layer_3,
    introduction="""
    These are counted while the network learns, over the last 1,000 steps unless stated. Before its first
    step, all but `alive` come from 80 frames that are shown with learning off.
    """,
)
