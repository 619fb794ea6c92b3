"""Running counts of what a network does as it learns. They are whole numbers, so batching changes nothing."""

from functools import cached_property

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen, shifted
from tuisniff.labs.layers.measures import Score
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.stimuli.movies import CLIP, DIRECTIONS

WINDOW = 1000  # steps that a layer's scores are taken over
LIFETIME = 6000  # steps of silence after which a neuron no longer counts as alive
HALF_LIFE = 4000  # steps between halvings of each neuron's counts
SHIFT = 3 * CLIP  # the control is scored against the targets of this many steps before
LOGGED = 64  # spikes in the log for each neuron: some thousands of steps' worth
TICK = 0xFFFF  # in the log, the end of a step


class Tally:
    STATE = ("steps", "totals", "latest", "log", "last_fired", "fired", "hits")

    def __init__(self, network: IntraLearningNetwork) -> None:
        self._network = network
        self._layers = network.layers
        neurons = network.layers[-1].stop
        self._layer_of = np.searchsorted([layer.stop for layer in network.layers], range(neurons), "right")
        self.steps = 0
        # For each recent step and layer: spikes, targets' spikes, hits, and hits on the control.
        self.totals = frozen(np.zeros((WINDOW, 3, 4), np.uint16))
        self.latest = frozen(np.zeros((SHIFT, -(-neurons // 8)), np.uint8))  # spikes, as bits
        self.log = frozen(np.full(LOGGED * neurons, TICK, np.uint16))  # who fired, step after step
        self.last_fired = np.full(neurons, -LIFETIME - 1, np.int64)
        self.fired = np.zeros((len(DIRECTIONS), neurons), np.uint16)  # by the direction of motion
        self.hits = np.zeros(neurons, np.uint16)

    @property
    def _targets(self) -> np.ndarray:
        return self._network.targets

    @cached_property
    def _emulators(self) -> list[np.ndarray]:
        """How many neurons of each layer have each neuron as their target."""
        return [
            np.bincount(self._targets[each.neurons], None, len(self._targets)) for each in self._layers[1:]
        ]

    def check(self) -> None:
        if (self.log[self.log != TICK] >= len(self._targets)).any():
            raise UserError("the log of spikes names a neuron that there is not")

    def add(self, record: np.ndarray, ways: np.ndarray) -> None:
        """Count a record of spikes, given each step's direction."""
        room = HALF_LIFE - self.steps % HALF_LIFE
        if len(record) > room:
            self.add(record[:room], ways[:room])
            return self.add(record[room:], ways[room:])
        count = len(record)
        steps, neurons = np.divmod(np.flatnonzero(record), record.shape[1])
        targets = self._targets[neurons]
        bits = np.concatenate([self.latest, np.packbits(record, axis=1, bitorder="little")])
        hit = record[steps, targets]
        lucky = bits[steps, targets >> 3] >> (targets & 7) & 1

        slots = 4 * steps + self._layer_of[neurons]
        fired, hits, flukes = (
            np.bincount(slots, weights, 4 * count).reshape(count, 4)[:, 1:] for weights in (None, hit, lucky)
        )
        wanted = np.transpose([np.bincount(steps, each[neurons], count) for each in self._emulators])
        self.totals = frozen(shifted(self.totals, np.stack([fired, wanted, hits, flukes], axis=-1)))
        self.latest = frozen(bits[count:].copy())
        ticked = np.insert(neurons, np.searchsorted(steps, range(count), "right"), TICK)
        self.log = frozen(shifted(self.log, ticked))
        np.maximum.at(self.last_fired, neurons, self.steps + steps)
        np.add.at(self.fired.reshape(-1), ways[steps] * record.shape[1] + neurons, np.uint16(1))
        np.add.at(self.hits, neurons[hit], np.uint16(1))
        self.steps += count
        if count == room:
            self.fired >>= 1
            self.hits >>= 1

    def scores(self) -> list[Score]:
        """A score for all layers together, and then for layers 1, 2 and 3."""
        totals = self.totals.sum(axis=0)
        alive = self.last_fired >= self.steps - LIFETIME
        groups = [slice(self._layers[1].start, None), *(layer.neurons for layer in self._layers[1:])]
        steps = min(max(self.steps, 1), WINDOW)
        return [
            Score.of(alive[group], steps, *counts)
            for group, counts in zip(groups, [totals.sum(axis=0), *totals], strict=True)
        ]

    def skill(self) -> np.ndarray:
        """Each neuron's own F1."""
        fired = self.fired.sum(axis=0)
        return np.minimum(2 * self.hits / np.maximum(fired + fired[self._targets], 1), 1)

    def ages(self, neuron: int) -> np.ndarray:
        """How many steps ago each of a neuron's spikes in the log was, the latest last."""
        ticks = self._ticks()
        return len(ticks) - 1 - np.searchsorted(ticks, np.flatnonzero(self.log == neuron))

    def average_frame(self, ages: np.ndarray) -> np.ndarray:
        """The mean of the frames of so many steps ago, as far as the log has them."""
        ticks = self._ticks()[::-1]
        pixels = self._layers[0]
        ages = ages[ages + 1 < len(ticks)]
        fired = np.concatenate([self.log[:0], *(self.log[ticks[age + 1] + 1 : ticks[age]] for age in ages)])
        lit = np.bincount(fired[fired < pixels.stop], minlength=pixels.stop)
        return lit.reshape(pixels.side, pixels.side) / max(len(ages), 1)

    def _ticks(self) -> np.ndarray:
        return np.flatnonzero(self.log == TICK)
