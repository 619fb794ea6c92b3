"""The full network that Reiss's Intra-Learning Networks describes."""

import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import Ranges
from tuisniff.models.layers.parameters import PARAMETERS
from tuisniff.models.layers.wiring import RECURRENT, SPIKE, Wiring, lay_out, wire
from tuisniff.models.learner import VAST, Learner, as_batch, kernels


class Inputs(NamedTuple):
    """One neuron's synapses."""

    neurons: np.ndarray  # whom each listens to
    signals: np.ndarray  # and to which of their signals: SPIKE, FAST, SLOW or RECURRENT
    weights: np.ndarray


class IntraLearningNetwork(Learner):
    """Layers of threshold neurons, each learning to fire when its target does, from other inputs.

    A frame is (size, size) of 0 and 1. Other parameters are keyword arguments.
    """

    PARAMETERS = PARAMETERS
    STATE = ("weights", "signals", "brainwashes")

    def __init__(self, size: int = PARAMETERS["size"].default, seed: int = 0, **settings: Any) -> None:
        super().__init__(seed, size=size, **settings)
        self.size: int = self.settings["size"]
        self._require(self.size**2 * 85_000, "lower size")  # choosing the wiring takes the most
        self.layers = lay_out(self.size)  # the first is the pixels
        self._extents = np.array([(each.start, each.stop, each.side, each.depth) for each in self.layers])
        self.brainwashes = 0
        self.brainwash()

    # Wiring takes as long as the rest of starting up, so it and all that follows from it wait until needed.

    @cached_property
    def _wiring(self) -> Wiring:
        return wire(self.size, self.settings["targets"], self.seed)

    @cached_property
    def places(self) -> np.ndarray:
        return self._wiring.places.copy()

    @cached_property
    def targets(self) -> np.ndarray:
        """The neuron that each emulates. A pixel's is itself."""
        return self._wiring.targets.copy()

    @cached_property
    def weights(self) -> np.ndarray:
        chance = np.random.default_rng([self.seed, self.brainwashes])
        return chance.random(len(self._wiring.listeners), np.float32) * self._naive_weight

    @property
    def spikes(self) -> np.ndarray:
        """Who fired at the latest step, pixels first."""
        return self.signals[SPIKE] > 0

    def ponder(self, x: ArrayLike) -> np.ndarray:
        """Learn from `x`, and return the spikes of all neurons, pixels first."""
        return self._run(x, True)

    def respond(self, x: ArrayLike) -> np.ndarray:
        """The spikes of all neurons, pixels first. Activity moves on, but no weight changes."""
        return self._run(x, False)

    def rehearse(self, x: ArrayLike) -> np.ndarray:
        """What `respond` would give if the network started from rest. Nothing at all changes."""
        understudy = copy.copy(self)
        understudy.signals = np.zeros_like(self.signals)
        return understudy.respond(x)

    def brainwash(self) -> None:
        self.brainwashes += 1
        self._naive_weight = self.settings["naive_weight"]
        vars(self).pop("weights", None)
        self.signals = np.zeros((RECURRENT + 1, self.layers[-1].stop), np.float32)

    def layer_of(self, neuron: int) -> int:
        """The number of a neuron's layer. Pixels are layer 0."""
        return sum(layer.stop <= int(neuron) for layer in self.layers)

    def inputs(self, neuron: int) -> Inputs:
        """The synapses of one neuron. A pixel has none."""
        synapses = np.flatnonzero(self._wiring.listeners == neuron)
        sources = np.searchsorted(self._wiring.first_synapse, synapses, "right") - 1
        signals, neurons = np.divmod(sources, len(self.targets))
        return Inputs(neurons, signals, self.weights[synapses])

    def _portrait(self) -> np.ndarray:
        """The latest frame, and where on it each layer's neurons fired."""
        tiles, (rows, columns) = (
            np.zeros((len(self.layers), self.size, self.size)),
            self.places.T.astype(int) % self.size,
        )
        for tile, layer in zip(tiles, self.layers, strict=True):
            np.maximum.at(tile, (rows[layer.neurons], columns[layer.neurons]), self.spikes[layer.neurons])
        return tiles

    def _prepare(self) -> None:
        if self.settings["size"] % 4:
            raise UserError(f"size must be a multiple of 4, not {self.settings['size']}")
        self._rule = self._constants()

    def _ranges(self) -> Ranges:
        return {"weights": (-VAST, VAST), "signals": (0, 1)}

    def _run(self, x: ArrayLike, learning: bool) -> np.ndarray:
        batch, single = as_batch(x, (self.size, self.size), np.float64)
        lit = batch == 1
        if not (lit | (batch == 0)).all():
            raise UserError("every pixel must be 0 or 1")
        wiring, spikes = self._wiring, np.empty((len(batch), len(self.targets)), bool)
        frames, learned = lit.reshape(len(batch), self.size**2), (self.signals, self.weights)
        fixed = wiring.first_synapse, wiring.listeners, wiring.targets, self._extents, self._rule
        kernels("layers.kernel").run(frames, *learned, *fixed, learning, spikes)
        return spikes[0] if single else spikes
