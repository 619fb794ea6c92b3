"""The layers lab's measures: how well a network's neurons predict their targets, and how many fire.

Each neuron learns to fire when its *target*, a pixel or another neuron some way off, does. `network.targets`
has each neuron's, and the frame's pixels count as the neurons of layer 0. A *record* is (steps, neurons)
booleans that say who spiked. F1 is twice the hits, divided by the neurons' spikes plus their targets'.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.labkit.measure import Measures, measure
from tuisniff.models.layers import IntraLearningNetwork

SILENT, MISS, FALSE_ALARM, HIT = range(4)
ALL_LAYERS = 0  # in a list of scores, the place of the whole network's. A layer's is at its number


class Score(NamedTuple):
    """Shares from 0 to 1, over the neurons of a layer or of the whole network."""

    firing: float  # of the neurons, that fire at a step
    alive: float  # that fired at least once; it takes a record of thousands of steps to tell
    f1: float  # of spikes against the targets' spikes
    control: float  # the same against the targets at another time: what chance would score

    @classmethod
    def of(cls, alive: np.ndarray, steps: int, fired: int, wanted: int, hits: int, flukes: int) -> "Score":
        """Score a group of neurons, given which are alive and their counts over `steps`.

        `fired` counts their spikes and `wanted` their targets'. `hits` counts the spikes that coincided with
        the target's, and `flukes` those that coincided with the target's at the other time.
        """
        both = max(fired + wanted, 1)
        return cls(
            firing=float(fired / len(alive) / max(steps, 1)),
            alive=float(alive.mean()),
            f1=float(2 * hits / both),
            control=float(2 * flukes / both),
        )


def outcomes(network: IntraLearningNetwork, spikes: np.ndarray) -> np.ndarray:
    """Return SILENT, MISS, FALSE_ALARM or HIT for each neuron, at one step or at each step of a record."""
    # An outcome has two bits: FALSE_ALARM for the neuron's spike, and MISS for its target's. HIT is both.
    return spikes.astype(np.uint8) * FALSE_ALARM + spikes[..., network.targets]


def scored_groups(network: IntraLearningNetwork) -> list[slice]:
    """Return slices of the neurons of all layers together, and then of layers 1, 2 and 3, without pixels."""
    layers = network.layers[1:]
    return [slice(layers[0].start, None), *(layer.neurons for layer in layers)]


def scores(network: IntraLearningNetwork, record: np.ndarray) -> list[Score]:
    """Score a record: for all layers together, and then for layers 1, 2 and 3."""
    duration, count = record.shape
    steps, neurons = np.divmod(np.flatnonzero(record), count)  # of each spike
    targets = network.targets[neurons]
    is_hit = record[steps, targets]
    is_fluke = record[steps - duration // 2, targets]  # half the record away, wrapping round
    fired = np.bincount(neurons, minlength=count)
    hits = np.bincount(neurons, is_hit, count)
    flukes = np.bincount(neurons, is_fluke, count)
    counts = np.stack([fired, fired[network.targets], hits, flukes])
    return [
        Score.of(fired[group] > 0, duration, *counts[:, group].sum(axis=1))
        for group in scored_groups(network)
    ]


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
