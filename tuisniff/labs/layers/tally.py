"""Running counts of what a network does as it learns. They are whole numbers, so batching changes nothing.

In the layers lab, each neuron learns to fire when its *target*, a pixel or another neuron, does. A *hit* is a
spike at the same step as the target's. A *fluke* is a spike that matches the target's of `SHIFT` steps
before, and flukes give the *control*, the score that chance would get. The frame's pixels count as the first
neurons, in layer 0.
"""

from functools import cached_property
from math import ceil

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen, shifted
from tuisniff.labs.layers.measures import Score, scored_groups
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.stimuli.movies import CLIP, DIRECTIONS

WINDOW = 1000  # steps that a layer's scores are taken over
LIFETIME = 6000  # steps of silence after which a neuron no longer counts as alive
HALF_LIFE = 4000  # steps between halvings of each neuron's counts
SHIFT = 3 * CLIP  # the control is scored against the targets of this many steps before
LOG_PER_NEURON = 64  # spikes in the log for each neuron: some thousands of steps' worth
END_OF_STEP = 0xFFFF  # in the log, in place of a neuron


class Tally:
    """Counts a network's spikes and hits, by layer and by neuron, and logs which neurons fired lately."""

    # The attributes that are saved.
    STATE = ("steps", "totals", "latest", "log", "last_fired", "fired", "hits")

    def __init__(self, network: IntraLearningNetwork) -> None:
        self._network = network
        self._layers = network.layers
        neurons = network.layers[-1].stop
        self._layer_of = np.searchsorted([layer.stop for layer in network.layers], range(neurons), "right")
        self.steps = 0
        # For each recent step and layers 1 to 3: spikes, targets' spikes, hits, and flukes.
        # `frozen` makes an array read-only.
        self.totals = frozen(np.zeros((WINDOW, 3, 4), np.uint16))
        self.latest = frozen(
            np.zeros((SHIFT, ceil(neurons / 8)), np.uint8)
        )  # the last steps' spikes, as bits
        self.log = frozen(np.full(LOG_PER_NEURON * neurons, END_OF_STEP, np.uint16))  # who fired, in order
        self.last_fired = np.full(neurons, -LIFETIME - 1, np.int64)  # the step
        self.fired = np.zeros((len(DIRECTIONS), neurons), np.uint16)  # by the direction of motion
        self.hits = np.zeros(neurons, np.uint16)

    @property
    def _targets(self) -> np.ndarray:
        return self._network.targets

    @cached_property
    def _times_targeted(self) -> list[np.ndarray]:
        """For each of layers 1 to 3, how many of its neurons have each neuron as their target."""
        targets = self._targets
        return [np.bincount(targets[layer.neurons], minlength=len(targets)) for layer in self._layers[1:]]

    def check(self) -> None:
        """Raise an error if a log that was loaded from a save does not fit the network."""
        if (self.log[self.log != END_OF_STEP] >= len(self._targets)).any():
            raise UserError("the log of spikes names a neuron that there is not")

    def add(self, record: np.ndarray, directions: np.ndarray) -> None:
        """Count a (steps, neurons) record of spikes, given each step's direction of motion.

        It is split where the neurons' counts are due to be halved, which makes old steps count for less.
        """
        until_halving = HALF_LIFE - self.steps % HALF_LIFE
        if len(record) > until_halving:
            self.add(record[:until_halving], directions[:until_halving])
            self.add(record[until_halving:], directions[until_halving:])
            return
        duration, count = record.shape
        steps, neurons = np.divmod(np.flatnonzero(record), count)  # of each spike
        targets = self._targets[neurons]
        is_hit = record[steps, targets]
        # `bits` starts SHIFT steps before the record, so the same index finds a target's spike of that time.
        bits = np.concatenate([self.latest, np.packbits(record, axis=1, bitorder="little")])
        target_bytes = bits[steps, targets >> 3]
        is_fluke = (target_bytes >> (targets & 7)) & 1

        new_totals = self._layer_totals(duration, steps, neurons, is_hit, is_fluke)
        self.totals = frozen(shifted(self.totals, new_totals))  # `shifted` appends, and drops the oldest
        self.latest = frozen(bits[duration:].copy())
        step_ends = np.searchsorted(steps, range(duration), "right")
        self.log = frozen(shifted(self.log, np.insert(neurons, step_ends, END_OF_STEP)))
        np.maximum.at(self.last_fired, neurons, self.steps + steps)
        np.add.at(self.fired.reshape(-1), directions[steps] * count + neurons, np.uint16(1))
        np.add.at(self.hits, neurons[is_hit], np.uint16(1))
        self.steps += duration
        if duration == until_halving:
            self.fired //= 2
            self.hits //= 2

    def _layer_totals(
        self, duration: int, steps: np.ndarray, neurons: np.ndarray, is_hit: np.ndarray, is_fluke: np.ndarray
    ) -> np.ndarray:
        """Return `duration` new rows for `totals`. The arrays have an entry for each spike."""
        layers = len(self._layers)
        bins = layers * steps + self._layer_of[neurons]

        def by_step_and_layer(weights: np.ndarray | None) -> np.ndarray:
            """Return (steps, layers 1 to 3): the sum of the spikes' `weights`, or their count if None."""
            counts = np.bincount(bins, weights, layers * duration).reshape(duration, layers)
            return counts[:, 1:]  # without the pixels

        wanted = np.transpose(
            [np.bincount(steps, times[neurons], duration) for times in self._times_targeted]
        )
        return np.stack(
            [by_step_and_layer(None), wanted, by_step_and_layer(is_hit), by_step_and_layer(is_fluke)], axis=-1
        )

    def scores(self) -> list[Score]:
        """Score the recent steps: for all layers together, and then for layers 1, 2 and 3."""
        by_layer = self.totals.sum(axis=0)
        by_group = [by_layer.sum(axis=0), *by_layer]
        alive = self.last_fired >= self.steps - LIFETIME
        steps = min(max(self.steps, 1), WINDOW)
        return [
            Score.of(alive[group], steps, *counts)
            for group, counts in zip(scored_groups(self._network), by_group, strict=True)
        ]

    def skill(self) -> np.ndarray:
        """Return each neuron's own F1."""
        fired = self.fired.sum(axis=0)
        return np.minimum(2 * self.hits / np.maximum(fired + fired[self._targets], 1), 1)

    def ages(self, neuron: int) -> np.ndarray:
        """Return how many steps ago each of a neuron's spikes in the log was, the latest last."""
        step_ends = self._step_ends()
        return len(step_ends) - 1 - np.searchsorted(step_ends, np.flatnonzero(self.log == neuron))

    def average_frame(self, ages: np.ndarray) -> np.ndarray:
        """Return the mean of the frames of so many steps ago, as far as the log has them."""
        ends = self._step_ends()[::-1]  # by age
        ages = ages[ages + 1 < len(ends)]
        pixels = self._layers[0]
        if not len(ages):
            return np.zeros((pixels.side, pixels.side))
        fired = np.concatenate([self.log[ends[age + 1] + 1 : ends[age]] for age in ages])
        lit = np.bincount(fired[fired < pixels.stop], minlength=pixels.stop)
        return lit.reshape(pixels.side, pixels.side) / len(ages)

    def _step_ends(self) -> np.ndarray:
        """Return the index in the log at which each step ends, the oldest first."""
        return np.flatnonzero(self.log == END_OF_STEP)
