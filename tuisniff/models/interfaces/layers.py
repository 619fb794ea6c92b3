"""The base class of the layered network's rules, and what a rule is given.

A rule is a numpy class, perhaps a user's, that says how the neurons fire and learn. Each layer is a square
grid of columns of neurons, and all neurons are numbered in one sequence, with the pixels first. Each has a
target, another neuron that it learns to emulate: to fire when that one does. `RuleMeta` collects the
parameters that a subclass declares.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from tuisniff.core.state import frozen
from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta
from tuisniff.models.primitives.fanout import ColumnGrids, FanoutSynapses


class Signals(NamedTuple):
    """What every neuron sends at one step. Each is a number for each neuron, with the pixels first."""

    spikes: np.ndarray  # 1 if it fired, or else 0; the next layer hears these
    fast: np.ndarray  # a trace of its past, for the next layer
    slow: np.ndarray  # a slower trace
    recurrent: np.ndarray  # what its own layer and the one before hear


class Neurons(ColumnGrids):
    """Which neurons make up each layer, and whom each emulates.

    `pixels` and each of `layers` is a slice of the neurons. The base class adds `around`, which sums values
    over nearby columns.
    """

    def __init__(self, shapes: Sequence[tuple[int, int]], choose_targets: Callable[[], np.ndarray]) -> None:
        """Each of `shapes` is a layer's columns along a side, and neurons in a column. Pixels come first.

        `choose_targets` is slow, so it is called when `targets` is first read.
        """
        super().__init__(shapes)
        # `_grids` has a row for each layer: the number of its first neuron, and then its shape.
        pixels, *layers = (
            slice(start, start + side**2 * depth) for start, side, depth in self._grids.tolist()
        )
        self.pixels = pixels
        self.layers = tuple(layers)
        self._choose_targets = choose_targets

    @cached_property
    def targets(self) -> np.ndarray:
        """The neuron that each emulates. A pixel's is itself."""
        return frozen(self._choose_targets().copy())


class LayersRule(metaclass=RuleMeta):
    """How layers of neurons fire and learn. Any state of its own is its attributes: arrays and numbers only.

    Pixels count as neurons that have no synapses. `rng` depends on the seed and the step alone.
    """

    KIND: ClassVar = kinds.LAYERS  # the kind of network that it is for
    REQUIRED: ClassVar = ("respond", "learn")  # the methods that a subclass must write

    neurons: Neurons
    synapses: FanoutSynapses  # its `drive` sums weighted signals, and its `learn` changes the weights

    def reset(self, neurons: int, rng: np.random.Generator) -> None:
        """Make any state of the rule's own. `neurons` is how many there are, pixels included."""

    def respond(self, frame: np.ndarray, last: Signals) -> Signals:
        """Return this step's signals, given a square frame of 0 and 1 and the last step's signals.

        It must change no weight.
        """
        raise NotImplementedError

    def learn(self, signals: Signals, rng: np.random.Generator) -> None:
        """Change the weights, given what `respond` has just returned."""
        raise NotImplementedError
