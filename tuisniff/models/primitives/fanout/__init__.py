"""Neurons in grids of columns, joined by sparse synapses that are listed by their source.

These are the heavy operations of the layered network, which its learning rule calls. Each neuron sends
several named signals, such as its spike and a fading trace of its spikes. A column is the neurons at one
point of a grid. `kernels(KERNEL)` imports the compiled loops on first use.
"""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.arguments import FLOAT32, not_finite, per_neuron

KERNEL = "primitives.fanout.kernel"


class Fanout(NamedTuple):
    """Synapses sorted by source, and then by listener. A source is signal * neurons + neuron."""

    first_synapse: np.ndarray  # (sources + 1,): where each source's synapses begin, and then their total
    listeners: np.ndarray  # (synapses,): the neuron that each feeds
    weights: np.ndarray  # (synapses,) of float32


class FanoutSynapses:
    """Synapses that each carry one of a neuron's signals to another neuron, its listener.

    A signal, a drive (the weighted input) or a lesson (the error to learn from) is a number for each neuron.
    Only the synapses of signals that are not 0 take any time.
    """

    def __init__(self, signals: Sequence[str], neurons: int, build: Callable[[], Fanout]) -> None:
        """`signals` names those that every neuron sends. `build` is slow, so it is called on first use."""
        self._signals = tuple(signals)
        self._neurons = neurons
        self._build = build
        self._can_learn = True

    @cached_property
    def _fanout(self) -> Fanout:
        """The synapses' arrays, which are built when they are first read."""
        return self._build()

    @cached_property
    def weights(self) -> np.ndarray:
        """The weight of each synapse. Assigning to it copies into it."""
        return self._fanout.weights

    def __setattr__(self, name: str, value: Any) -> None:
        """Copy new weights into the array that the kernels use, rather than replace it."""
        if name != "weights":
            super().__setattr__(name, value)
        elif value is not self.weights:
            self.weights[:] = value

    def drive(
        self, *, into: slice = slice(None), plus: ArrayLike | None = None, **signals: ArrayLike
    ) -> np.ndarray:
        """Return each neuron's weighted sum of the signals named, as in `drive(fast=fast, slow=slow)`.

        Only the neurons in the slice `into` receive them. The sums start from `plus`, if that is given.
        """
        if not isinstance(into, slice) or into.step not in (None, 1):
            raise UserError("into must be a layer, or another slice of the neurons that has no step")
        start, stop, _ = into.indices(self._neurons)
        if plus is None:
            drive = np.zeros(self._neurons, FLOAT32)
        else:
            drive = per_neuron(plus, "plus", self._neurons).copy()  # a float32 for each neuron
        # This adds weight times signal to `drive` in place, and returns whether it is still finite.
        spread = kernels(KERNEL).spread
        for name, signal in signals.items():
            values = per_neuron(signal, name, self._neurons)
            if not spread(values, *self._synapses_of(name), start, stop, drive):
                raise UserError(f"the drive has become NaN or infinite, from {name} or from its weights")
        return drive

    def learn(self, signals: Sequence[ArrayLike], lesson: ArrayLike) -> None:
        """Add to each weight its signal times its neuron's lesson. `signals` has every signal, in order."""
        if not self._can_learn:
            raise UserError("the synapses are read-only")
        if len(signals) != len(self._signals):
            raise UserError(f"learn takes all of the signals ({', '.join(self._signals)}), and then a lesson")
        lesson = _finite_per_neuron(lesson, "the lesson", self._neurons)
        checked = [
            _finite_per_neuron(signal, name, self._neurons)
            for name, signal in zip(self._signals, signals, strict=True)
        ]
        adjust = kernels(KERNEL).adjust
        for name, signal in zip(self._signals, checked, strict=True):
            adjust(signal, *self._synapses_of(name), lesson)

    def read_only(self) -> Self:
        """Return a copy that shares the weights, and cannot change them."""
        weights = self.weights.view()
        weights.flags.writeable = False
        twin = copy(self)
        vars(twin).update(weights=weights, _can_learn=False)
        return twin

    def _synapses_of(self, signal: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the three arrays of a `Fanout` for one signal alone, in which a source is a neuron."""
        if signal not in self._signals:
            raise UserError(f"there is no signal called {signal}; choose from {', '.join(self._signals)}")
        first_synapse, listeners, weights = self._fanout
        first_source = self._signals.index(signal) * self._neurons
        return first_synapse[first_source:], listeners, weights


class ColumnGrids:
    """Square grids of columns, whose edges join up. Neurons are numbered by grid, row, column and depth."""

    def __init__(self, shapes: Sequence[tuple[int, int]]) -> None:
        """Each of `shapes` is the columns along a grid's side, and the neurons in a column."""
        counts = [side**2 * depth for side, depth in shapes]
        starts = np.cumsum([0, *counts[:-1]])
        self._grids = np.column_stack([starts, shapes]).astype(np.int64)  # rows of first neuron, side, depth
        self._neurons = sum(counts)

    def around(self, values: ArrayLike, radius: int = 1) -> np.ndarray:
        """Return each neuron's sum of `values` in its own column and those up to `radius` away each way."""
        if not isinstance(radius, int | np.integer) or radius < 0:
            raise UserError(f"the radius is a whole number of columns, 0 or more, not {radius!r}")
        values = per_neuron(values, "what is summed", self._neurons)
        return kernels(KERNEL).sum_around(values, self._grids, min(int(radius), self._neurons))


def _finite_per_neuron(values: ArrayLike, name: str, neurons: int) -> np.ndarray:
    """Return a float32 for each neuron, refusing a NaN or an infinity."""
    array = per_neuron(values, name, neurons)
    if not kernels(KERNEL).is_finite(array):
        raise not_finite(name)
    return array
