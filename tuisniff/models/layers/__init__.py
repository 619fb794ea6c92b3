"""The layers lab's learner: the full network that Reiss's Intra-Learning Networks describes.

Each neuron has a target, a pixel or another neuron, that it learns to imitate without having it as an input.
A rule is the numpy class, perhaps a user's, that says how neurons fire and learn, and its base class decides
the circuit that they are wired in. The `runner` holds the rule as `instance`. A patch is a part of the frame
that is hidden from the network. A naive weight is an untrained one.
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters
from tuisniff.core.state import Ranges, State
from tuisniff.models.custom import kinds
from tuisniff.models.custom.hosted import HostedLearner, built_in_parameters
from tuisniff.models.custom.mistakes import Guard
from tuisniff.models.interfaces.layers import RingRule, Signals
from tuisniff.models.layers.circuit import SPIKE, Circuit, Inputs
from tuisniff.models.layers.rings import RingCircuit
from tuisniff.models.layers.scattered import ScatteredCircuit
from tuisniff.models.learner import VAST, as_batch

# The parameters that are the network's, and not a rule's.
SHARED = Parameters(
    Parameter("size", 32, "Pixels along each side of a frame, a multiple of 4", 16, 64, 4, rebuilds=True),
    Parameter(
        "targets",
        "earlier",
        "Targets' layers: earlier; any, anchored to pixels; or any, freely",
        choices=("earlier", "anchored", "free"),
        rebuilds=True,
        rules=("emulation",),
    ),
    Parameter("naive_weight", 0.1, "A naive weight is random, up to this size", 0, 1, 0.01, initial=True),
)


def _parameters() -> Parameters:
    """Return the network's parameters. Saves from when `emulation` was the only rule lack some of them."""
    parameters = built_in_parameters(kinds.LAYERS, SHARED)
    added = [parameter for parameter in parameters if parameter.rules == ("completion",)]
    return Parameters(
        *parameters,
        replace(parameters["rule"], formerly="emulation"),
        *(replace(parameter, formerly=parameter.default) for parameter in added),
    )


class IntraLearningNetwork(HostedLearner):
    """Layers of threshold neurons, each learning from other inputs to fire when its target does.

    A frame is (size, size) of 0 and 1, and its pixels count as the first neurons. `hidden` is a mask of the
    same shape, or one for each frame, of the pixels that the network is not shown. `rule` is a name, a file,
    a `RingRule` or a `LayersRule`. Other parameters are keyword arguments.

    It needs a few thousand frames to learn well. For example:

        frames = [np.roll(np.eye(32), step, axis=1) for step in range(32)]
        network = IntraLearningNetwork(size=32, seed=0)
        spikes = network.ponder(frames)
        hidden = np.zeros((32, 32), bool)
        hidden[12:18, 12:18] = True
        assert network.guess(network.rehearse(frames, hidden), hidden).shape == (32, 32, 32)
        network.targets[2000], network.inputs(2000)
    """

    KIND = kinds.LAYERS
    SHARED = SHARED
    PARAMETERS = _parameters()
    STATE = ("weights", "signals", "brainwashes")  # the attributes that are saved, besides the rule's

    signals: np.ndarray  # (signals, neurons): what each neuron sent at the latest step

    def __init__(
        self, size: int = SHARED["size"].default, seed: int = 0, *, rule: Any = KIND.default, **settings: Any
    ) -> None:
        super().__init__(rule, seed, size=size, **settings)
        self.size: int = self.settings["size"]
        self.circuit = self._build_circuit()
        self.layers = self.circuit.layers  # grids of columns of neurons. The first is the pixels
        self.brainwashes = 0
        self.brainwash()

    def _build_circuit(self) -> Circuit:
        settings = self.settings
        if not issubclass(self.runner.rule_class, RingRule):
            self._require_memory(self.size**2 * ScatteredCircuit.BYTES_PER_PIXEL, "lower size")
            return ScatteredCircuit(self.runner, self.size, settings["targets"])
        if settings["targets"] != "earlier":
            raise UserError(
                f"this rule's targets are all pixels; {settings['targets']} ones need rule emulation"
            )
        return RingCircuit(
            self.runner, self.size, settings["layers"], settings["per_target"], settings["reach"]
        )

    @cached_property
    def places(self) -> np.ndarray:
        """(neurons, 2): the row and the column of the frame that each neuron lies over."""
        return np.concatenate([layer.places for layer in self.layers])

    @cached_property
    def targets(self) -> np.ndarray:
        """The neuron that each neuron learns to imitate. A pixel's is itself."""
        return self.circuit.targets.copy()

    @property
    def weights(self) -> np.ndarray:
        """The live weights, as one flat array. Assigning to it copies into it."""
        return self.circuit.weights

    @weights.setter
    def weights(self, weights: np.ndarray) -> None:
        self.circuit.weights[:] = weights

    @property
    def spikes(self) -> np.ndarray:
        """Whether each neuron fired at the latest step, pixels first."""
        return self.signals[SPIKE] > 0

    def ponder(self, x: ArrayLike, hidden: ArrayLike | None = None) -> np.ndarray:
        """Learn from `x`, and return the spikes of all neurons, pixels first."""
        frames, patches, single = self._visible(x, hidden)
        with self.runner.steps(len(frames)) as rngs:  # a random generator for each step
            spikes, self.signals = self.circuit.play(
                self.runner.instance, frames, patches, self.signals, rngs
            )
        return spikes[0] if single else spikes

    def respond(self, x: ArrayLike, hidden: ArrayLike | None = None) -> np.ndarray:
        """Return the spikes of all neurons, pixels first. Activity moves on, but no weight changes."""
        frames, patches, single = self._visible(x, hidden)
        with self.runner.guard() as guard:
            steps = _without_learning(len(frames), guard)
            spikes, self.signals = self.circuit.play(
                self.runner.instance, frames, patches, self.signals, steps
            )
        self.runner.check_state(guard, "respond")
        return spikes[0] if single else spikes

    def rehearse(self, x: ArrayLike, hidden: ArrayLike | None = None) -> np.ndarray:
        """Return what `respond` would if all signals started at 0. Nothing at all changes."""
        frames, patches, single = self._visible(x, hidden)
        twin = self.runner.read_only_copy()
        for name, value in self.runner.attributes().items():
            setattr(twin, name, deepcopy(value))  # a rule may keep activity of its own
        with self.runner.guard() as guard:
            steps = _without_learning(len(frames), guard)
            spikes, _ = self.circuit.play(twin, frames, patches, np.zeros_like(self.signals), steps)
        return spikes[0] if single else spikes

    def guess(self, spikes: ArrayLike, hidden: ArrayLike | None = None) -> np.ndarray:
        """Return (size, size) booleans for each frame's spikes: the pixels that the network says are lit.

        It is the OR of the neurons of layer 1 that have each pixel as their target. Where the frame was
        `hidden`, the later layers' neurons count too.
        """
        record, single = as_batch(spikes, (self.layers[-1].stop,), bool)
        shape = len(record), self.size, self.size
        guess = self.circuit.guess(record, 1).reshape(shape)
        if hidden is not None:
            patches = self._patches(hidden, len(record))
            for number in range(2, len(self.layers)):
                guess |= patches & self.circuit.guess(record, number).reshape(shape)
        return guess[0] if single else guess

    def brainwash(self) -> None:
        """Forget everything that was learned: start with new random weights, no signals and a fresh rule."""
        self.brainwashes += 1
        self.signals = np.zeros((len(Signals._fields), self.layers[-1].stop), np.float32)
        self.circuit.reset(self.brainwashes, self.settings["naive_weight"])

    def layer_of(self, neuron: int) -> int:
        """Return the number of a neuron's layer. Pixels are layer 0."""
        return sum(layer.stop <= int(neuron) for layer in self.layers)

    def inputs(self, neuron: int) -> Inputs:
        """Return the synapses that feed one neuron. A pixel has none."""
        return self.circuit.inputs(neuron)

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
        if not np.isfinite(self.signals).all():
            raise UserError("the saved signals are not finite")
        return {"brainwashes": self.brainwashes}

    def _ranges(self) -> Ranges:
        """Return the least and the most that each saved array may hold."""
        return {"weights": (-VAST, VAST), "signals": (0, 1)}

    def _visible(self, x: ArrayLike, hidden: ArrayLike | None) -> tuple[np.ndarray, np.ndarray, bool]:
        """Return a batch of float32 frames, the patch of each, and whether `x` was a single frame.

        The frames are dark behind their patches, so no rule can hear what is there, or be taught by it.
        """
        batch, single = as_batch(x, (self.size, self.size), np.float64)
        if not ((batch == 0) | (batch == 1)).all():
            raise UserError("every pixel must be 0 or 1")
        patches = self._patches(hidden, len(batch))
        return ((batch == 1) & ~patches).astype(np.float32), patches, single

    def _patches(self, hidden: ArrayLike | None, count: int) -> np.ndarray:
        """Return a read-only mask for each of `count` frames, given one for all, one for each, or none."""
        shape = self.size, self.size
        masks = np.zeros(shape, bool) if hidden is None else np.asarray(hidden, bool)
        if masks.shape not in (shape, (count, *shape)):
            raise UserError(
                f"hidden must be a mask of shape {shape}, or one for each frame, not {masks.shape}"
            )
        return np.broadcast_to(masks, (count, *shape))


def _without_learning(count: int, guard: Guard) -> Iterator[None]:
    """Yield no generator for each of `count` steps, and show the guard that the rule is not stuck."""
    for _ in range(count):
        guard.progress += 1
        yield None
