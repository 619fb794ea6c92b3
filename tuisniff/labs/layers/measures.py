"""How well a network's neurons emulate their targets, and what they have come to stand for.

A record is (steps, neurons) spikes, as `ponder` or `rehearse` returns them.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.models.layers import IntraLearningNetwork

SILENT, MISS, FALSE_ALARM, HIT = range(4)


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
