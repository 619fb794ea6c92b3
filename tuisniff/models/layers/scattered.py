"""The circuit of a `LayersRule`: three layers, in which each neuron has random inputs and weights of its own.

A neuron's target, which it learns to imitate, is a few pixels away. Choosing the wiring takes as long as the
rest of starting up, so it and all that follows from it wait until they are needed.
"""

from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.models.custom.runner import Runner
from tuisniff.models.interfaces.layers import Neurons, Signals
from tuisniff.models.layers.circuit import SPIKE, Circuit, Inputs
from tuisniff.models.layers.wiring import NetworkWiring, layer_geometry, naive_synapses, targets_of, wire
from tuisniff.models.primitives.arguments import per_neuron
from tuisniff.models.primitives.fanout import FanoutSynapses


class ScatteredCircuit(Circuit):
    """`targeting` is the value of the parameter `targets`, which says in which layers they may lie."""

    BYTES_PER_PIXEL = 85_000  # the most that building one takes, which is while its wiring is chosen

    def __init__(self, runner: Runner, size: int, targeting: str) -> None:
        super().__init__(runner)
        self.layers = layer_geometry(size)
        self._wiring_arguments = size, targeting, runner.seed
        shapes = [(layer.side, layer.depth) for layer in self.layers]
        self._neurons = Neurons(shapes, partial(targets_of, *self._wiring_arguments))

    @cached_property
    def _wiring(self) -> NetworkWiring:
        """Every neuron's position and target, and the neurons that each synapse comes from and feeds."""
        return wire(*self._wiring_arguments)

    @property
    def targets(self) -> np.ndarray:
        return self._wiring.targets

    @property
    def listeners(self) -> np.ndarray:
        """The neuron that each of the weights feeds."""
        return self._wiring.listeners

    @property
    def weights(self) -> np.ndarray:
        return self._synapses.weights

    def reset(self, brainwashes: int, naive_weight: float) -> None:
        count = self.layers[-1].stop
        build = partial(naive_synapses, *self._wiring_arguments, brainwashes, naive_weight)
        self._synapses = FanoutSynapses(Signals._fields, count, build)
        self.runner.reset(count, neurons=self._neurons, synapses=self._synapses)

    def inputs(self, neuron: int) -> Inputs:
        synapses = np.flatnonzero(self.listeners == neuron)
        # Synapses are sorted by source, which is signal * neurons + neuron, and `first_synapse` has where
        # each source's begin.
        sources = np.searchsorted(self._wiring.first_synapse, synapses, "right") - 1
        signals, neurons = np.divmod(sources, len(self.targets))
        return Inputs(neurons, signals, self.weights[synapses])

    def guess(self, spikes: np.ndarray, number: int) -> np.ndarray:
        layer = self.layers[number]
        pixels = self.layers[0].stop
        steps, fired = np.nonzero(spikes[:, layer.neurons])
        targets = self.targets[layer.start + fired]
        is_pixel = targets < pixels
        guess = np.zeros((len(spikes), pixels), bool)
        guess[steps[is_pixel], targets[is_pixel]] = True
        return guess

    def play(
        self,
        rule: Any,
        frames: np.ndarray,
        hidden: np.ndarray,
        signals: np.ndarray,
        rngs: Iterable[np.random.Generator | None],
    ) -> tuple[np.ndarray, np.ndarray]:
        """Such a rule is not told of the patch, and so takes what is behind it to be dark."""
        spikes = np.empty((len(frames), self.layers[-1].stop), bool)
        for step, rng in enumerate(rngs):
            signals = self._signals_after(rule, frames[step], signals)
            spikes[step] = signals[SPIKE] > 0
            if rng is not None:
                rule.learn(Signals(*signals), rng)
        if not np.isfinite(signals).all():
            row = np.isfinite(signals).all(axis=1).argmin()  # the first that is not
            raise self._bad_return(f"{Signals._fields[row]} has become NaN or infinite")
        return spikes, signals

    def _signals_after(self, rule: Any, frame: np.ndarray, last: np.ndarray) -> np.ndarray:
        """Return the rule's response to a frame and the `last` signals, as a new (signals, neurons) array."""
        returned = rule.respond(frame, Signals(*last))
        if not isinstance(returned, Signals):
            raise self._bad_return("respond must return Signals(spikes, fast, slow, recurrent)")
        signals = np.empty_like(last)
        for row, name in enumerate(Signals._fields):
            try:
                signals[row] = per_neuron(returned[row], name, signals.shape[1])
            except UserError as error:
                raise self._bad_return(str(error)) from None
        return signals

    def _bad_return(self, cause: str) -> Mistake:
        """Return an error that points at the line at which the rule returns its signals."""
        return self.runner.mistake(cause, "return Signals(", "def respond(")
