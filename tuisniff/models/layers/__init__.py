"""The layers lab's learner: the full network that Reiss's Intra-Learning Networks describes.

Each neuron has a target, a neuron a few pixels away that it learns to imitate without having it as an input.
It sends four signals: its spike, a fast and a slow trace of its past spikes, and a recurrent one for its own
layer and the one before. A rule is the numpy class, perhaps a user's, that computes those and learns. The
base class's `runner` holds it as `instance`, and `runner.mistake(cause, *texts)` makes an error that points
at one of its lines. A naive weight is an untrained one.
"""

from copy import copy
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters
from tuisniff.core.state import Ranges, State
from tuisniff.models.custom import kinds
from tuisniff.models.custom.hosted import HostedLearner, built_in_parameters
from tuisniff.models.custom.mistakes import Guard, Mistake
from tuisniff.models.interfaces.layers import Neurons, Signals
from tuisniff.models.layers.wiring import (
    SPIKE,
    NetworkWiring,
    layer_geometry,
    naive_synapses,
    targets_of,
    wire,
)
from tuisniff.models.learner import VAST, as_batch
from tuisniff.models.primitives.arguments import per_neuron
from tuisniff.models.primitives.fanout import FanoutSynapses

BYTES_PER_PIXEL = 85_000  # the most that building a network takes, which is while its wiring is chosen

# The parameters that are the network's, and not a rule's.
SHARED = Parameters(
    Parameter("size", 32, "Pixels along each side of a frame, a multiple of 4", 16, 64, 4, rebuilds=True),
    Parameter(
        "targets",
        "earlier",
        "Targets' layers: earlier; any, anchored to pixels; or any, freely",
        choices=("earlier", "anchored", "free"),
        rebuilds=True,
    ),
    Parameter("naive_weight", 0.1, "A naive weight is a random number up to this", 0, 1, 0.01, initial=True),
)


class Inputs(NamedTuple):
    """One neuron's synapses."""

    neurons: np.ndarray  # the neuron that each comes from
    signals: np.ndarray  # which of its signals each carries: SPIKE, FAST, SLOW or RECURRENT
    weights: np.ndarray


class IntraLearningNetwork(HostedLearner):
    """Layers of threshold neurons, each learning from other inputs to fire when its target neuron does.

    A frame is (size, size) of 0 and 1, and its pixels count as the first neurons. `rule` is a name, a file or
    a `LayersRule`. Other parameters are keyword arguments.
    """

    KIND = kinds.LAYERS
    SHARED = SHARED
    PARAMETERS = built_in_parameters(KIND, SHARED)
    STATE = ("weights", "signals", "brainwashes")  # the attributes that are saved, besides the rule's

    signals: np.ndarray  # (signals, neurons): what the rule returned at the latest step

    def __init__(
        self, size: int = SHARED["size"].default, seed: int = 0, *, rule: Any = KIND.default, **settings: Any
    ) -> None:
        super().__init__(rule, seed, size=size, **settings)
        self.size: int = self.settings["size"]
        self._require_memory(self.size**2 * BYTES_PER_PIXEL, "lower size")
        self.layers = layer_geometry(self.size)  # grids of columns of neurons. The first is the pixels
        self._wiring_arguments = self.size, self.settings["targets"], self.seed
        # A layer has `side` columns each way and `depth` neurons in a column. Its slice of all the neurons is
        # `neurons`, which ends at `stop`.
        shapes = [(layer.side, layer.depth) for layer in self.layers]
        self._neurons = Neurons(shapes, partial(targets_of, *self._wiring_arguments))
        self.brainwashes = 0
        self.brainwash()

    # Wiring takes as long as the rest of starting up, so it and all that follows from it wait until needed.

    @cached_property
    def _wiring(self) -> NetworkWiring:
        """Every neuron's position and target, and the neurons that each synapse comes from and feeds."""
        return wire(*self._wiring_arguments)

    @cached_property
    def places(self) -> np.ndarray:
        """(neurons, 2): the row and the column of the frame that each neuron lies over."""
        return self._wiring.places.copy()

    @cached_property
    def listeners(self) -> np.ndarray:
        """The neuron that each of the weights feeds."""
        return self._wiring.listeners.copy()

    @cached_property
    def targets(self) -> np.ndarray:
        """The neuron that each neuron learns to imitate. A pixel's is itself."""
        return self._wiring.targets.copy()

    @property
    def weights(self) -> np.ndarray:
        """The live weights, one for each synapse, in the order of `listeners`."""
        return self._synapses.weights

    @weights.setter
    def weights(self, weights: np.ndarray) -> None:
        self._synapses.weights = weights

    @property
    def spikes(self) -> np.ndarray:
        """Whether each neuron fired at the latest step, pixels first."""
        return self.signals[SPIKE] > 0

    def ponder(self, x: ArrayLike) -> np.ndarray:
        """Learn from `x`, and return the spikes of all neurons, pixels first."""
        frames, single = self._frames(x)
        spikes = np.empty((len(frames), self.layers[-1].stop), bool)
        rule = self.runner.instance
        with self.runner.steps(len(frames)) as rngs:  # a random generator for each step
            for step, rng in enumerate(rngs):
                self.signals = self._signals_after(rule, frames[step], self.signals)
                spikes[step] = self.signals[SPIKE] > 0
                rule.learn(Signals(*self.signals), rng)
        self._require_finite(self.signals)
        return spikes[0] if single else spikes

    def respond(self, x: ArrayLike) -> np.ndarray:
        """Return the spikes of all neurons, pixels first. Activity moves on, but no weight changes."""
        frames, single = self._frames(x)
        with self.runner.guard() as guard:
            spikes, self.signals = self._respond_to(self.runner.instance, frames, self.signals, guard)
        self.runner.check_state(guard, "respond")
        return spikes[0] if single else spikes

    def rehearse(self, x: ArrayLike) -> np.ndarray:
        """Return what `respond` would if all signals started at 0. Nothing at all changes."""
        frames, single = self._frames(x)
        twin = self.runner.read_only_copy()
        for name, value in self.runner.attributes().items():
            setattr(twin, name, copy(value))  # a rule may keep activity of its own
        with self.runner.guard() as guard:
            spikes, _ = self._respond_to(twin, frames, np.zeros_like(self.signals), guard)
        return spikes[0] if single else spikes

    def brainwash(self) -> None:
        """Forget everything that was learned: start with new random weights, no signals and a fresh rule."""
        self.brainwashes += 1
        count = self.layers[-1].stop
        naive_weight = self.settings["naive_weight"]
        build = partial(naive_synapses, *self._wiring_arguments, self.brainwashes, naive_weight)
        self._synapses = FanoutSynapses(Signals._fields, count, build)
        self.signals = np.zeros((len(Signals._fields), count), np.float32)
        self.runner.reset(count, neurons=self._neurons, synapses=self._synapses)

    def layer_of(self, neuron: int) -> int:
        """Return the number of a neuron's layer. Pixels are layer 0."""
        return sum(layer.stop <= int(neuron) for layer in self.layers)

    def inputs(self, neuron: int) -> Inputs:
        """Return the synapses that feed one neuron. A pixel has none."""
        synapses = np.flatnonzero(self._wiring.listeners == neuron)
        # Synapses are sorted by source, which is signal * neurons + neuron, and `first_synapse` has where
        # each source's begin.
        sources = np.searchsorted(self._wiring.first_synapse, synapses, "right") - 1
        signals, neurons = np.divmod(sources, len(self.targets))
        return Inputs(neurons, signals, self.weights[synapses])

    def _portrait(self) -> np.ndarray:
        """Return a notebook's picture: a tile of the latest frame, then one of where each layer fired."""
        tiles = np.zeros((len(self.layers), self.size, self.size))
        rows, columns = self.places.T.astype(int) % self.size
        for tile, layer in zip(tiles, self.layers, strict=True):
            pixels = rows[layer.neurons], columns[layer.neurons]
            np.maximum.at(tile, pixels, self.spikes[layer.neurons])
        return tiles

    def _prepare(self) -> None:
        """Refuse a size that the layers cannot divide, and pass the settings on to the rule."""
        if self.settings["size"] % 4:
            raise UserError(f"size must be a multiple of 4, not {self.settings['size']}")
        super()._prepare()

    def _checked_state(self) -> State:
        """Return the part of a loaded state whose ranges are checked.

        A user's rule may send any finite signals, and learn any weights, so those are left out.
        """
        state = super()._checked_state()
        if self.runner.is_built_in:
            return state
        self._require_finite(self.signals)
        return {"brainwashes": self.brainwashes}

    def _ranges(self) -> Ranges:
        """Return the least and the most that each saved array may hold."""
        return {"weights": (-VAST, VAST), "signals": (0, 1)}

    def _frames(self, x: ArrayLike) -> tuple[np.ndarray, bool]:
        """Return `x` as a batch of float32 frames, and whether it was a single frame."""
        batch, single = as_batch(x, (self.size, self.size), np.float64)
        if not ((batch == 0) | (batch == 1)).all():
            raise UserError("every pixel must be 0 or 1")
        return batch.astype(np.float32), single

    def _respond_to(
        self, rule: Any, frames: np.ndarray, signals: np.ndarray, guard: Guard
    ) -> tuple[np.ndarray, np.ndarray]:
        """Show a rule some frames without learning. Return each step's spikes, and the last signals."""
        spikes = np.empty((len(frames), self.layers[-1].stop), bool)
        for step, frame in enumerate(frames):
            guard.progress += 1  # shows that the rule is not stuck
            signals = self._signals_after(rule, frame, signals)
            spikes[step] = signals[SPIKE] > 0
        self._require_finite(signals)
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

    def _require_finite(self, signals: np.ndarray) -> None:
        """Refuse signals that hold a NaN or an infinity, and name the first that does."""
        if not np.isfinite(signals).all():
            row = np.isfinite(signals).all(axis=1).argmin()  # the first that is not
            raise self._bad_return(f"{Signals._fields[row]} has become NaN or infinite")

    def _bad_return(self, cause: str) -> Mistake:
        """Return an error that points at the line at which the rule returns its signals."""
        return self.runner.mistake(cause, "return Signals(", "def respond(")
