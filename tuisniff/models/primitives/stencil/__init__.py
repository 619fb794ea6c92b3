"""A layer of neurons that each hear the inputs round their place, through weights that all places share.

These are the heavy operations of a `RingRule`. The layer has the same few neurons at every place of a square
frame whose edges join up, so it is a convolution. A tap is one offset, in rows and columns, from a neuron to
an input. `kernels(KERNEL)` imports the compiled loops on first use.
"""

from copy import copy
from math import ceil
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.learner import VAST, kernels
from tuisniff.models.primitives.arguments import FLOAT32, as_array, as_number, not_finite

KERNEL = "primitives.stencil.kernel"
LANES = 8  # floats that the kernels work on at once


def ring(nearest: float, farthest: float, size: int) -> np.ndarray:
    """Return (taps, 2): the offsets that are from `nearest` to `farthest` away.

    They stop short of half way round a frame of `size`, beyond which a place would be nearer the other way.
    """
    radius = min(int(farthest), size // 2 - 1)
    offsets = np.indices((2 * radius + 1,) * 2).reshape(2, -1).T - radius
    distances = np.hypot(*offsets.T)
    return offsets[(nearest <= distances) & (distances <= farthest)]


class Stencil:
    """The synapses of a layer that has `neurons` at each place, which hear `channels` through `taps`.

    Inputs are (channels, size, size). A drive (the weighted input) and an error are (neurons, size, size).
    Only the inputs that are not 0 take any time.
    """

    def __init__(self, size: int, channels: int, neurons: int, taps: np.ndarray) -> None:
        """Every weight starts at 0. A frame has at most 65,536 places."""
        self.taps = taps
        self._can_learn = True
        self._input_shape = channels, size, size
        self._drive_shape = neurons, size, size
        rows, columns = np.indices((size, size)).reshape(2, -1, 1)
        down, right = taps.T
        self._reached = ((rows - down) % size * size + (columns - right) % size).astype(np.uint16)
        # The weights, as the kernels lay them out.
        self.table = np.zeros((channels * len(taps), ceil(neurons / LANES) * LANES), FLOAT32)

    @property
    def weights(self) -> np.ndarray:
        """(neurons, channels, taps): the live weights."""
        channels = self._input_shape[0]
        neurons = self._drive_shape[0]
        padded = self.table.reshape(channels, len(self.taps), self.table.shape[1])
        return np.moveaxis(padded[..., :neurons], -1, 0)

    def drive(self, heard: ArrayLike) -> np.ndarray:
        """Return each neuron's weighted sum of what is `heard` round its place."""
        inputs = _checked(heard, "what the layer hears", self._input_shape)
        drive = np.empty(self._drive_shape, FLOAT32)
        if not kernels(KERNEL).spread(inputs, self.table, self._reached, drive):
            raise UserError("the drive has become NaN or infinite, from what is heard or from the weights")
        return drive

    def learn(self, heard: ArrayLike, error: ArrayLike, rate: float) -> None:
        """Add to each weight, for every place, `rate` times what it `heard` times its neuron's `error`."""
        if not self._can_learn:
            raise UserError("the synapses are read-only")
        inputs = _checked(heard, "what the layer hears", self._input_shape)
        errors = _checked(error, "the error", self._drive_shape)
        rate = as_number(rate, "the rate", -VAST, VAST)
        if not kernels(KERNEL).adjust(inputs, self.table, self._reached, errors, rate):
            raise not_finite("the error, or what the layer hears,")

    def read_only(self) -> Self:
        """Return a copy that has the present weights, and cannot learn."""
        twin = copy(self)
        twin.table = self.table.copy()
        twin._can_learn = False
        return twin


def _checked(values: ArrayLike, name: str, shape: tuple[int, int, int]) -> np.ndarray:
    """Return `values` as contiguous float32, if they have the right shape."""
    array = as_array(values, name, FLOAT32)
    if array.shape != shape:
        raise UserError(f"{name} must have shape {shape}, not {array.shape}")
    return array
