"""Running counts of what a network does as it learns. They are whole numbers, so batching changes nothing.

In the layers lab, each neuron learns to fire when its *target*, a pixel or another neuron, does. A *hit* is a
spike at the same step as the target's. A *fluke* is a spike that matches the target's of `SHIFT` steps
before, and flukes give the *control*, the score that chance would get. The frame's pixels count as the first
neurons, in layer 0.
"""

from functools import cached_property
from importlib import import_module
from math import ceil

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen, shifted
from tuisniff.labs.layers.measures import MOST_LAYERS, Score, scored_groups
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.stimuli.movies import CLIP, DIRECTIONS

WINDOW = 1000  # steps that a layer's scores are taken over
LIFETIME = 6000  # steps of silence after which a neuron no longer counts as alive
HALF_LIFE = 4000  # steps between halvings of each neuron's counts
SHIFT = 3 * CLIP  # the control is scored against the targets of this many steps before
LOG_PER_PIXEL = 480  # spikes in the log for each pixel of a frame: some thousands of steps' worth


class Tally:
    """Counts a network's spikes and hits, by layer and by neuron, and logs which neurons fired lately."""

    # The attributes that are saved.
    STATE = ("steps", "totals", "latest", "log", "last_fired", "fired", "hits")

    def __init__(self, network: IntraLearningNetwork) -> None:
        self._network = network
        self._layers = network.layers
        neurons = network.layers[-1].stop
        self._layer_of = np.searchsorted(
            [layer.stop for layer in network.layers], np.arange(neurons), "right"
        )
        count_type = np.uint16 if neurons < 2**16 - 1 else np.uint32  # it holds a neuron's number, too
        self.end_of_step = int(np.iinfo(count_type).max)  # in the log, in place of a neuron
        self.steps = 0
        # For each recent step and layers 1 to 3: spikes, targets' spikes, hits, and flukes.
        # `frozen` makes an array read-only.
        self.totals = frozen(np.zeros((WINDOW, MOST_LAYERS, 4), count_type))
        self.latest = frozen(np.zeros((SHIFT, ceil(neurons / 8)), np.uint8))  # the last spikes, as bits
        log_length = LOG_PER_PIXEL * network.size**2
        self.log = frozen(np.full(log_length, self.end_of_step, count_type))  # who fired, in order
        self.last_fired = np.full(neurons, -LIFETIME - 1, np.int64)  # the step
        self.fired = np.zeros((len(DIRECTIONS), neurons), np.uint16)  # by the direction of motion
        self.hits = np.zeros(neurons, np.uint16)

    @property
    def _targets(self) -> np.ndarray:
        return self._network.targets

    @cached_property
    def _times_targeted(self) -> np.ndarray:
        """(neurons, layers): how many neurons of each layer, from 1 on, have each neuron as their target."""
        targets = self._targets
        counts = [np.bincount(targets[layer.neurons], minlength=len(targets)) for layer in self._layers[1:]]
        return np.column_stack(counts).astype(np.uint16)

    def check(self) -> None:
        """Raise an error if a log that was loaded from a save does not fit the network."""
        if (self.log[self.log != self.end_of_step] >= len(self._targets)).any():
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
        duration = len(record)
        # `bits` starts SHIFT steps before the record, so a step's own index finds the spikes of that time.
        bits = np.concatenate([self.latest, np.packbits(record, axis=1, bitorder="little")])
        totals = np.zeros((duration, MOST_LAYERS, 4), self.totals.dtype)
        log = np.empty(np.count_nonzero(record) + duration, self.log.dtype)
        import_module(f"{__package__}.tally_kernel").count(
            bits,
            self.steps,
            directions,
            (self._targets, self._layer_of, self._times_targeted),
            (totals, log, self.last_fired, self.fired, self.hits),
            self.end_of_step,
        )
        self.totals = frozen(shifted(self.totals, totals))  # `shifted` appends, and drops the oldest
        self.latest = frozen(bits[duration:].copy())
        self.log = frozen(shifted(self.log, log))
        self.steps += duration
        if duration == until_halving:
            self.fired //= 2
            self.hits //= 2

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
        return np.flatnonzero(self.log == self.end_of_step)
