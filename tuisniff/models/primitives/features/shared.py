"""One set of weights, through which every place of a torus listens to the places round it."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.features.arguments import FLOAT, as_array, as_table

BITS = np.dtype(np.uint64)
LINE = 64  # bytes in a line of the processor's cache


class Wiring(NamedTuple):
    """Pixels and places are numbered in reading order. The first two tables may repeat a place in a row."""

    owners: np.ndarray  # (pixels, any): the places that answer for a pixel
    gatherers: np.ndarray  # (pixels, any): the places whose patch holds it
    listeners: np.ndarray  # (places, offsets): the place that hears a place through each offset


class SharedSynapses:
    """`drive` chooses the places that matter in a frame, and `learn` is about those same places."""

    def __init__(self, weights: np.ndarray, wiring: Wiring, size: int) -> None:
        """`weights` is (inputs, offsets, features). It is used where it lies, and changed there."""
        self._inputs, offsets, features = weights.shape
        self._rows = weights.reshape(-1, features)
        self._wiring = wiring
        self._frame_shape = (size, size)
        self._is_read_only = False
        self._lent = False
        vars(self)["weights"] = weights

        places = len(wiring.listeners)
        lines = (
            self._inputs * offsets * 2 // LINE + 1
        ) | 1  # an odd number, so that rows share out the cache
        self._synapses = np.empty((places, lines * LINE // 2), np.uint16)
        self._heard = np.zeros(places, np.uint32)
        self._drives = aligned(places * features).reshape(places, features)
        self._places = np.zeros(places, np.uint32)
        self._target = np.zeros((places, 1), bool)
        self._near = np.zeros((places, 1), bool)
        self._choose(0)

    @property
    def weights(self) -> np.ndarray:
        """(inputs, offsets, features). Assigning to it copies into it."""
        self._lent = True
        return vars(self)["weights"]

    @weights.setter
    def weights(self, values: ArrayLike) -> None:
        self.weights[...] = values

    def drive(self, below: ArrayLike, floor: float = -np.inf) -> np.ndarray:
        """Each feature's sum of its weights for the inputs that are on round a place: (places, features).

        `below` has a bit for each input at each pixel. The rows are the places that hear anything, less
        those that have no target and no drive above `floor`. It sets, for each row:

        - `places`: its number, in reading order;
        - `target`: whether `below` is on at its own pixels, in a column;
        - `near`: whether `below` is on anywhere in its patch, likewise.
        """
        below = as_array("below", below, BITS)
        if below.shape != self._frame_shape:
            raise UserError(f"below must have the shape {self._frame_shape}, not {below.shape}")
        count = kernels("primitives.features.shared_kernels").drive(
            below,
            self._inputs,
            float(floor),
            self._rows,
            *self._wiring,
            self._synapses,
            self._heard,
            self._drives,
            self._places,
            self._target,
            self._near,
        )
        self._choose(count)
        return self._drives[:count].copy()

    def learn(self, error: ArrayLike, rate: float, crowding: float = 0) -> None:
        """The delta rule: at each place, add `rate * error / (heard + 2)` to the `heard` weights in use.

        A feature's load is what it would gain and lose in all at a rate of 1. Its rate is divided by
        `crowding * load`, if that is over 1.
        """
        if self._is_read_only:
            raise UserError("the weights are read-only")
        error = as_table("the error", error, FLOAT, self._shape)
        is_finite = kernels("primitives.features.shared_kernels").learn(
            error, float(rate), float(crowding), self._rows, self._synapses, self._heard, self._places
        )
        if not is_finite:
            raise UserError("the error or the rate has become NaN or infinite")

    def has_finite_weights(self) -> bool:
        """It looks only if they were handed out since the last call, because `learn` checks its own work."""
        if self._lent and not np.isfinite(self._rows).all():
            return False
        self._lent = False
        return True

    def read_only(self) -> Self:
        """A twin that can drive, and cannot learn."""
        weights = vars(self)["weights"].view()
        weights.flags.writeable = False
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), weights=weights, _is_read_only=True)
        return twin

    def _choose(self, count: int) -> None:
        """Copies are handed out, so that nothing done to them can lead a kernel astray."""
        self._shape = (count, self._rows.shape[1])
        self.places = self._places[:count].copy()
        self.target = self._target[:count].copy()
        self.near = self._near[:count].copy()


def aligned(count: int) -> np.ndarray:
    """Room for `count` floats that starts on a line of the cache, where it is read a fifth faster."""
    room = np.empty(count + LINE // 4, np.float32)
    start = -room.ctypes.data % LINE // 4
    return room[start : start + count]
