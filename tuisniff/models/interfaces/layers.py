"""What a rule of the layered network extends, and what it is given."""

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
    """Which neurons make up each layer, and whom each emulates."""

    def __init__(self, shapes: Sequence[tuple[int, int]], choose_targets: Callable[[], np.ndarray]) -> None:
        super().__init__(shapes)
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

    KIND: ClassVar = kinds.LAYERS
    REQUIRED: ClassVar = ("respond", "learn")

    neurons: Neurons
    synapses: FanoutSynapses

    def reset(self, neurons: int, rng: np.random.Generator) -> None:
        """Make any state of the rule's own. `neurons` is how many there are, pixels included."""

    def respond(self, frame: np.ndarray, last: Signals) -> Signals:
        """This step's signals, from a square frame of 0 and 1 and the last step's. It changes no weight."""
        raise NotImplementedError

    def learn(self, signals: Signals, rng: np.random.Generator) -> None:
        """Change the weights, given what `respond` has just returned."""
        raise NotImplementedError
