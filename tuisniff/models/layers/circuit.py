"""What the layered network needs of a circuit: its neurons and synapses, and the way to call its rule.

There is a circuit for each base class of rule. In both, neurons are numbered in one sequence, layer by layer,
after the pixels, which count as layer 0. A neuron's target is the neuron that it learns to imitate. Its place
is the row and column of the frame that it lies over, and a column is the neurons of a layer at one place.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from tuisniff.models.custom.runner import Runner

# A neuron's signals, in the order of `Signals`: its spike, a fast and a slow trace of its past spikes, and
# what it sends to its own layer and the one before.
SPIKE, FAST, SLOW, RECURRENT = range(4)
BLIND_SPOT = 2.5  # no input lies this near to the target, or a neuron could simply copy it


class LayerGeometry(NamedTuple):
    """A square of columns. Neurons are numbered by row, then column, then depth, unless it is `planar`."""

    start: int  # the number of its first neuron
    side: int  # columns along each side
    depth: int  # neurons in a column
    stride: int  # pixels between columns
    reach: int  # pixels within which its neurons' inputs lie
    planar: bool = False  # whether neurons are numbered by depth first

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.side, self.side, self.depth

    @property
    def stop(self) -> int:
        """The number after that of its last neuron."""
        return self.start + self.side**2 * self.depth

    @property
    def neurons(self) -> slice:
        return slice(self.start, self.stop)

    @property
    def row_length(self) -> int:
        """How much greater a neuron's number is than that of its like in the row above."""
        return self.side if self.planar else self.side * self.depth

    @property
    def numbers(self) -> np.ndarray:
        """(side, side, depth): the number of each neuron."""
        numbers = np.arange(self.start, self.stop)
        if self.planar:
            return np.moveaxis(numbers.reshape(self.depth, self.side, self.side), 0, -1)
        return numbers.reshape(self.shape)

    @property
    def centres(self) -> np.ndarray:
        """Where its rows, or its columns, lie over the frame."""
        return np.arange(self.side, dtype=np.float32) * self.stride + (self.stride - 1) / 2

    @property
    def places(self) -> np.ndarray:
        """(neurons, 2): the row and the column of the frame that each of its neurons lies over."""
        rows, columns, _ = np.indices(self.shape)
        places = np.empty((self.stop - self.start, 2), np.float32)
        places[self.numbers - self.start] = np.stack([self.centres[rows], self.centres[columns]], axis=-1)
        return places


class Inputs(NamedTuple):
    """One neuron's synapses."""

    neurons: np.ndarray  # the neuron that each comes from
    signals: np.ndarray  # which of its signals each carries: SPIKE, FAST, SLOW or RECURRENT
    weights: np.ndarray


class Circuit(ABC):
    """The neurons and synapses of one network. `runner` holds the rule, and reports its mistakes."""

    layers: tuple[LayerGeometry, ...]  # the first is the pixels

    def __init__(self, runner: Runner) -> None:
        self.runner = runner

    @property
    @abstractmethod
    def targets(self) -> np.ndarray:
        """The neuron that each neuron learns to imitate. A pixel's is itself."""

    @property
    @abstractmethod
    def weights(self) -> np.ndarray:
        """All the live weights, as one flat array."""

    @abstractmethod
    def reset(self, brainwashes: int, naive_weight: float) -> None:
        """Start with a fresh rule, and random weights that differ for each count of `brainwashes`."""

    @abstractmethod
    def inputs(self, neuron: int) -> Inputs:
        """Return the synapses that feed one neuron."""

    @abstractmethod
    def guess(self, spikes: np.ndarray, number: int) -> np.ndarray:
        """Return (steps, pixels): whether any neuron of a layer that has the pixel as its target fired."""

    @abstractmethod
    def play(
        self,
        rule: Any,
        frames: np.ndarray,
        hidden: np.ndarray,
        signals: np.ndarray,
        rngs: Iterable[np.random.Generator | None],
    ) -> tuple[np.ndarray, np.ndarray]:
        """Show a rule some frames, and return each step's spikes and the signals after the last.

        `hidden` has the patch of each frame, behind which it is dark. `signals` is (4, neurons), from before
        the first frame. The rule learns from each frame that has a generator in `rngs`.
        """
