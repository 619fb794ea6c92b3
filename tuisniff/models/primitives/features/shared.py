"""Convolutional synapses: one set of weights, used at every place of a frame whose edges join up.

A feature is one of a layer's filters, and its drive is its weighted input. A place is a position at which the
features are applied. Its own pixels are the square, one stride wide, that it stands for, and its patch is a
square at least as wide around it. Its inputs are the patches of the places at some offsets from it. From
those it learns to predict its target, which is whether any of its own pixels is on.

A rule, the class that says how the layer learns, calls `drive` and then `learn`. `kernels(KERNELS)` imports
the compiled loops on first use.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.arguments import FLOAT32, as_array, as_table

KERNELS = "primitives.features.shared_kernels"
UINT64 = np.dtype(np.uint64)
CACHE_LINE = 64  # bytes


class SharedWiring(NamedTuple):
    """Which places each pixel and each place feeds. Pixels and places are numbered in reading order.

    The first two tables may repeat a place in a row.
    """

    owners: np.ndarray  # (pixels, any): the places that have a pixel among their own
    patch_holders: np.ndarray  # (pixels, any): the places whose patch holds it
    listeners: np.ndarray  # (places, offsets): the place that receives a place's patch at each offset


class SharedSynapses:
    """A layer's weights. `drive` chooses the places that matter in a frame, and `learn` works on those."""

    def __init__(self, weights: np.ndarray, wiring: SharedWiring, size: int) -> None:
        """`weights` is (inputs, offsets, features), and is used in place. A frame is (size, size).

        `inputs` is the number of features in the layer below.
        """
        self._inputs, offsets, features = weights.shape
        self._rows = weights.reshape(-1, features)
        self._wiring = wiring
        self._frame_shape = (size, size)
        self._is_read_only = False
        self._weights_exposed = False  # whether a rule may have written to them since they were checked
        vars(self)["weights"] = weights  # past the property, whose setter copies

        # What `drive` finds, for `learn`: at each place, a list of the rows of weights whose input is on.
        places = len(wiring.listeners)
        per_line = CACHE_LINE // np.uint16().itemsize
        lines = self._inputs * offsets // per_line + 1
        lines |= 1  # an odd number, so that the lists do not compete for the same sets of the cache
        self._active_rows = np.empty((places, lines * per_line), np.uint16)
        self._active_counts = np.zeros(places, np.uint32)  # the lengths of those lists

        # The kernel's results. They begin with a row for each place that it chose.
        self._drives = aligned_floats(places * features).reshape(places, features)
        self._places = np.zeros(places, np.uint32)
        self._target = np.zeros((places, 1), bool)
        self._near = np.zeros((places, 1), bool)
        self._publish_places(0)

    @property
    def weights(self) -> np.ndarray:
        """The live weights, (inputs, offsets, features). Assigning to it copies into it."""
        self._weights_exposed = True
        return vars(self)["weights"]

    @weights.setter
    def weights(self, values: ArrayLike) -> None:
        self.weights[...] = values

    def drive(self, below: ArrayLike, floor: float = -np.inf) -> np.ndarray:
        """Return each feature's sum of its weights for the inputs that are on, as (places, features).

        `below` has a bit for each input at each pixel. The rows are the places that have any input on, less
        those that have no target and no drive above `floor`. It sets, for each row:

        - `places`: its number, in reading order;
        - `target`: whether `below` is on at its own pixels, as (rows, 1);
        - `near`: whether `below` is on anywhere in its patch, as (rows, 1).
        """
        below = as_array(below, "below", UINT64)
        if below.shape != self._frame_shape:
            raise UserError(f"below must have the shape {self._frame_shape}, not {below.shape}")
        # The kernel fills the last six arrays, and returns the number of places that it chose.
        count = kernels(KERNELS).drive(
            below,
            self._inputs,
            float(floor),
            self._rows,
            self._wiring.owners,
            self._wiring.patch_holders,
            self._wiring.listeners,
            self._active_rows,
            self._active_counts,
            self._drives,
            self._places,
            self._target,
            self._near,
        )
        self._publish_places(count)
        return self._drives[:count].copy()

    def learn(self, error: ArrayLike, rate: float, crowding: float = 0) -> None:
        """Apply the delta rule: where `n` inputs are on, add `rate * error / (n + 2)` to their weights.

        `error` has the shape of the latest drive. A feature's load is the sum of the absolute changes to its
        weights at a rate of 1. Its rate is divided by `crowding * load`, if that is over 1.
        """
        if self._is_read_only:
            raise UserError("the weights are read-only")
        error = as_table(error, "the error", FLOAT32, self._shape)
        is_finite = kernels(KERNELS).learn(
            error,
            float(rate),
            float(crowding),
            self._rows,
            self._active_rows,
            self._active_counts,
            self._places,
        )
        if not is_finite:
            raise UserError("the error or the rate has become NaN or infinite")

    def has_finite_weights(self) -> bool:
        """Return whether the weights are free of NaNs and infinities.

        It looks only if they were handed out since the last call, because `learn` checks its own work.
        """
        if self._weights_exposed and not np.isfinite(self._rows).all():
            return False
        self._weights_exposed = False
        return True

    def read_only(self) -> Self:
        """Return a copy that shares the weights, and can drive but not learn."""
        weights = vars(self)["weights"].view()
        weights.flags.writeable = False
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), weights=weights, _is_read_only=True)
        return twin

    def _publish_places(self, count: int) -> None:
        """Set `places`, `target` and `near` to copies, so that a rule cannot corrupt the kernels' own."""
        self._shape = (count, self._rows.shape[1])
        self.places = self._places[:count].copy()
        self.target = self._target[:count].copy()
        self.near = self._near[:count].copy()


def aligned_floats(count: int) -> np.ndarray:
    """Allocate `count` floats that start on a line of the cache, where they are read a fifth faster."""
    memory = np.empty(count + CACHE_LINE // FLOAT32.itemsize, FLOAT32)
    bytes_to_next_line = -memory.ctypes.data % CACHE_LINE
    start = bytes_to_next_line // FLOAT32.itemsize
    return memory[start : start + count]
