"""The circuit of a `RingRule`: layers in which each pixel is the target of several neurons, that lie over it.

Each hears a ring round its pixel, through weights that all places share. A later layer's ring begins beyond
the reach of the one before. So layer 2 hears no neuron that can hear its target, and it still has something
to go on in the middle of a patch that covers the whole ring of layer 1.

A neuron of layer 3 may hear its own pixel, by way of both the others. So only layer 1 counts as guessing it.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from tuisniff.models.custom.mistakes import Mistake
from tuisniff.models.custom.runner import Runner
from tuisniff.models.interfaces.layers import StencilLayers
from tuisniff.models.layers.circuit import BLIND_SPOT, SLOW, SPIKE, Circuit, Inputs, LayerGeometry
from tuisniff.models.primitives.arguments import REAL_KINDS
from tuisniff.models.primitives.stencil import Stencil, ring

PIXEL_SIGNALS = SLOW + 1  # a pixel sends its spike and both traces. Other neurons send only their spikes
GAP = 0.5  # pixels between the rings of two layers
RING_WIDTH = 3  # of each layer after the first


class RingCircuit(Circuit):
    """It has `layers` above the pixels, each with `per_target` neurons for a pixel. `reach` is layer 1's."""

    def __init__(self, runner: Runner, size: int, layers: int, per_target: int, reach: float) -> None:
        super().__init__(runner)
        self._size = size
        self._response_shapes = {
            "signals": (PIXEL_SIGNALS, size, size),
            "drive": (layers, per_target, size, size),
            "spikes": (layers, per_target, size, size),
        }
        stencils = [Stencil(size, PIXEL_SIGNALS, per_target, ring(BLIND_SPOT, reach, size))]
        for _ in range(layers - 1):
            nearest = reach + GAP
            reach = nearest + RING_WIDTH
            stencils.append(Stencil(size, per_target, per_target, ring(nearest, reach, size)))
        self.stencils = StencilLayers(stencils)

        geometry = [LayerGeometry(start=0, side=size, depth=1, stride=1, reach=0)]
        for stencil in stencils:
            radius = int(stencil.taps.max(initial=0))
            geometry.append(LayerGeometry(geometry[-1].stop, size, per_target, 1, radius, planar=True))
        self.layers = tuple(geometry)
        self._weights = np.zeros(sum(stencil.table.size for stencil in stencils), np.float32)
        self._share_weights()

    def _share_weights(self) -> None:
        """Make each stencil's table a view of its part of all the weights."""
        start = 0
        for stencil in self.stencils:
            stop = start + stencil.table.size
            stencil.table = self._weights[start:stop].reshape(stencil.table.shape)
            start = stop

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Copying an array parts it from its views, so join them again."""
        vars(self).update(state)
        self._share_weights()

    @cached_property
    def targets(self) -> np.ndarray:
        return np.arange(self.layers[-1].stop) % self._size**2

    @property
    def weights(self) -> np.ndarray:
        return self._weights

    def reset(self, brainwashes: int, naive_weight: float) -> None:
        rng = np.random.default_rng([self.runner.seed, brainwashes])
        for stencil in self.stencils:
            # They have both signs, so that an untrained network is nearly silent.
            stencil.weights[:] = rng.uniform(-naive_weight, naive_weight, stencil.weights.shape)
        self.runner.reset(self._size, synapses=self.stencils)

    def inputs(self, neuron: int) -> Inputs:
        size = self._size
        plane, pixel = divmod(int(neuron), size**2)  # the pixels are plane 0
        if not plane:
            return Inputs(np.empty(0, int), np.empty(0, int), np.empty(0, np.float32))
        below, index = divmod(plane - 1, self.layers[1].depth)
        stencil = self.stencils[below]
        weights = stencil.weights[index]
        channels, taps = np.indices(weights.shape).reshape(2, -1)
        rows, columns = (stencil.taps[taps] + divmod(pixel, size)).T % size
        if below:
            sources = self.layers[below].numbers[rows, columns, channels]
            signals = np.full(len(sources), SPIKE)
        else:
            sources = rows * size + columns
            signals = channels
        return Inputs(sources, signals, weights.flatten())

    def guess(self, spikes: np.ndarray, number: int) -> np.ndarray:
        layer = self.layers[number]
        planes = spikes[:, layer.neurons].reshape(len(spikes), layer.depth, self._size**2)
        return np.asarray(planes.any(axis=1))

    def play(
        self,
        rule: Any,
        frames: np.ndarray,
        hidden: np.ndarray,
        signals: np.ndarray,
        rngs: Iterable[np.random.Generator | None],
    ) -> tuple[np.ndarray, np.ndarray]:
        if not len(frames):
            return np.empty((0, self.layers[-1].stop), bool), signals
        pixels = self._size**2
        record = np.empty((len(frames), self.layers[-1].stop), bool)
        last = signals[:PIXEL_SIGNALS, :pixels].reshape(self._response_shapes["signals"]).copy()
        for step, rng in enumerate(rngs):
            sent, drive, spikes = self._checked(rule.respond(frames[step], hidden[step], last))
            last = sent.astype(np.float32)
            record[step, :pixels] = last[SPIKE].ravel() > 0
            record[step, pixels:] = spikes.ravel()
            if rng is not None:
                rule.learn(frames[step], hidden[step], sent, drive, spikes, rng)
        if not np.isfinite(last).all():
            raise self._bad_return("the signals have become NaN or infinite")

        signals = np.zeros_like(signals)
        signals[SPIKE] = record[-1]
        signals[:PIXEL_SIGNALS, :pixels] = last.reshape(PIXEL_SIGNALS, pixels)
        return record, signals

    def _checked(self, returned: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return what the rule's `respond` did, if that is three arrays of the right shapes."""
        if not isinstance(returned, tuple) or len(returned) != len(self._response_shapes):
            raise self._bad_return("respond must return signals, drive, spikes")
        for array, (name, shape) in zip(returned, self._response_shapes.items(), strict=True):
            if not isinstance(array, np.ndarray) or array.dtype.kind not in REAL_KINDS:
                raise self._bad_return(f"{name} must be an array of real numbers")
            if array.shape != shape:
                raise self._bad_return(f"{name} must have shape {shape}, not {array.shape}")
        return returned

    def _bad_return(self, cause: str) -> Mistake:
        """Return an error that points at the line at which the rule returns its signals."""
        return self.runner.mistake(cause, "return signals", "def respond(")
