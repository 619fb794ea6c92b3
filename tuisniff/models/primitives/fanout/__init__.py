"""Neurons in grids of columns, joined by sparse synapses that are listed by their source."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.learner import kernels

KERNEL = "primitives.fanout.kernel"
FLOAT32 = np.dtype(np.float32)


class Fanout(NamedTuple):
    """Synapses sorted by source, and then by listener. A source is signal * neurons + neuron."""

    first_synapse: np.ndarray  # of each source, and then their total
    listeners: np.ndarray  # the neuron that each synapse feeds
    weights: np.ndarray  # float32


class FanoutSynapses:
    """Each synapse carries one of a neuron's signals to another neuron. Its time goes on signals that are on.

    A signal, a drive or a lesson is a number for each neuron.
    """

    def __init__(self, signals: Sequence[str], neurons: int, build: Callable[[], Fanout]) -> None:
        """`signals` names those that every neuron sends. `build` is slow, so it is called on first use."""
        self._signals = tuple(signals)
        self._neurons = neurons
        self._build = build
        self._can_learn = True

    @cached_property
    def _fanout(self) -> Fanout:
        return self._build()

    @cached_property
    def weights(self) -> np.ndarray:
        """One for each synapse."""
        return self._fanout.weights

    def __setattr__(self, name: str, value: Any) -> None:
        """New weights are copied into the array that the kernels use."""
        if name != "weights":
            super().__setattr__(name, value)
        elif value is not self.weights:
            self.weights[:] = value

    def drive(
        self, *, into: slice = slice(None), plus: ArrayLike | None = None, **signals: ArrayLike
    ) -> np.ndarray:
        """Each neuron's weighted sum of the signals that are named, as in `drive(fast=fast, slow=slow)`.

        Only the neurons in the slice `into` hear them. The sums go on from `plus`, if that is given.
        """
        if not isinstance(into, slice) or into.step not in (None, 1):
            raise UserError("into must be a layer, or another slice of the neurons that has no step")
        start, stop, _ = into.indices(self._neurons)
        if plus is None:
            drive = np.zeros(self._neurons, FLOAT32)
        else:
            drive = per_neuron(plus, self._neurons, "plus").copy()
        spread = kernels(KERNEL).spread
        for name, signal in signals.items():
            values = per_neuron(signal, self._neurons, name)
            if not spread(values, *self._carrying(name), start, stop, drive):
                raise UserError(f"the drive has become NaN or infinite, from {name} or from its weights")
        return drive

    def learn(self, signals: Sequence[ArrayLike], lesson: ArrayLike) -> None:
        """Add to each weight its signal times its neuron's lesson. `signals` has every signal, in order."""
        if not self._can_learn:
            raise UserError("the synapses are read-only")
        if len(signals) != len(self._signals):
            raise UserError(f"learn takes all of the signals ({', '.join(self._signals)}), and then a lesson")
        lesson = per_neuron(lesson, self._neurons, "the lesson", finite=True)
        checked = [
            per_neuron(signal, self._neurons, name, finite=True)
            for name, signal in zip(self._signals, signals, strict=True)
        ]
        adjust = kernels(KERNEL).adjust
        for name, signal in zip(self._signals, checked, strict=True):
            adjust(signal, *self._carrying(name), lesson)

    def read_only(self) -> Self:
        """A twin that drives through the same weights, and cannot change them."""
        weights = self.weights.view()
        weights.flags.writeable = False
        twin = copy(self)
        vars(twin).update(weights=weights, _can_learn=False)
        return twin

    def _carrying(self, signal: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The fanout of one signal alone, whose sources are the neurons."""
        if signal not in self._signals:
            raise UserError(f"there is no signal called {signal}; choose from {', '.join(self._signals)}")
        first_synapse, listeners, weights = self._fanout
        return first_synapse[self._signals.index(signal) * self._neurons :], listeners, weights


class ColumnGrids:
    """Square grids of columns, whose edges join up. Neurons are numbered by grid, row, column and depth."""

    def __init__(self, shapes: Sequence[tuple[int, int]]) -> None:
        """Each of `shapes` is the columns along a grid's side, and the neurons in a column."""
        counts = [side**2 * depth for side, depth in shapes]
        starts = np.cumsum([0, *counts[:-1]])
        self._grids = np.column_stack([starts, shapes]).astype(np.int64)
        self._neurons = sum(counts)

    def around(self, values: ArrayLike, radius: int = 1) -> np.ndarray:
        """For each neuron, the sum of `values` in its own column and those up to `radius` away each way."""
        if not isinstance(radius, int | np.integer) or radius < 0:
            raise UserError(f"the radius is a whole number of columns, 0 or more, not {radius!r}")
        values = per_neuron(values, self._neurons, "what is summed")
        return kernels(KERNEL).sum_around(values, self._grids, min(int(radius), self._neurons))


def per_neuron(values: ArrayLike, neurons: int, name: str, finite: bool = False) -> np.ndarray:
    """`values` in the one type of array that the kernels are compiled for. One number stands for all."""
    array = np.asarray(values)
    if not (array.shape == (neurons,) and array.dtype == FLOAT32 and array.flags.carray):
        if array.dtype.kind not in "biuf":
            raise UserError(f"{name} must be real numbers")
        if array.shape not in ((), (neurons,)):
            raise UserError(f"{name} must have shape ({neurons},), one for each neuron, not {array.shape}")
        array = np.full(neurons, array, FLOAT32)
    if finite and not kernels(KERNEL).is_finite(array):
        raise UserError(f"{name} has become NaN or infinite")
    return array
