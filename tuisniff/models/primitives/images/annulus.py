"""The synapses of the error map: a node for each pixel, with an input from each pixel of a ring around it.

The error map finds faults in images. Each node is a linear neuron that learns to predict its own pixel from
its ring, or annulus. A rule, the class that says how the map learns, calls these methods. `kernels(KERNELS)`
imports the compiled loops on first use.
"""

from copy import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.arguments import as_image, as_number
from tuisniff.models.primitives.rings import ring_mask

KERNELS = "primitives.images.annulus_kernels"


class AnnulusSynapses:
    """The weights of all nodes. `weights[row, :, column]` are one node's, and start as a plain average.

    An image has `shape`, and is 0 beyond its edges. A ring is from `inner` to `outer` pixels away, and
    `inner` is at least 1, so that no node sees its own pixel.
    """

    def __init__(self, shape: tuple[int, int], inner: int, outer: int) -> None:
        self._shape = shape
        self._reach = outer
        # (inputs, 2): the row and the column that each synapse comes from, in the square around its node.
        # `ring_mask` is a square of booleans, 2 * outer + 1 wide, that is true on the ring.
        self._taps = np.ascontiguousarray(np.argwhere(ring_mask(inner, outer)))
        inside = np.pad(np.ones(shape, np.float32), outer)
        height, width = shape
        inputs = sum(inside[y : y + height, x : x + width] for y, x in self._taps)  # fewer near an edge
        self._initial = 1 / np.maximum(inputs, np.float32(1))  # the first value of each node's weights
        self.weights = np.repeat(self._initial[:, None], len(self._taps), axis=1)

    def drive(self, x: ArrayLike) -> np.ndarray:
        """Return each node's weighted sum of its ring of the image `x`."""
        weights = frozen(self.checked_weights().view())
        return kernels(KERNELS).drive(self._padded(x), weights, self._taps)

    def power(self, x: ArrayLike, plus: float = 0) -> np.ndarray:
        """Return, for each node, the sum of the squares of its ring of the image `x`, added to `plus`."""
        start = np.float32(as_number(plus, "plus"))
        return kernels(KERNELS).ring_sums(self._padded(x) ** 2, self._taps, self._reach, start).copy()

    def learn(self, x: ArrayLike, lesson: ArrayLike, leak: float = 0) -> None:
        """Move each weight a share, `leak`, back to where it started, and add `lesson` times its input.

        `lesson` is (height, width): for each node, usually its error times a learning rate.
        """
        weights = self.checked_weights()
        if not weights.flags.writeable:
            raise UserError("the weights are read-only here")
        lessons = as_image(lesson, "the lesson", self._shape)
        share = np.float32(as_number(leak, "the leak"))
        kernels(KERNELS).adjust(self._padded(x), weights, self._taps, lessons, share, self._initial)

    def square(self, row: int, column: int) -> np.ndarray:
        """Return one node's weights in a square around its pixel, with NaN where it has no input."""
        height, width = self._shape
        if not (0 <= row < height and 0 <= column < width):
            raise UserError(f"there is no pixel at row {row}, column {column}")
        side = 2 * self._reach + 1
        square = np.full((side, side), np.nan, np.float32)
        sources = self._taps - self._reach + (row, column)
        inside = ((sources >= 0) & (sources < self._shape)).all(1)
        rows, columns = self._taps[inside].T
        square[rows, columns] = self.weights[row, inside, column]
        return square

    def moved(self) -> np.ndarray:
        """Return how far each node's weights are from the plain average they start as, relative to it."""
        return np.abs(self.weights - self._initial[:, None]).mean(1) / self._initial

    def read_only(self) -> Self:
        """Return a copy that shares the weights, and cannot change them."""
        twin = copy(self)
        twin.weights = frozen(self.weights.view())
        return twin

    def checked_weights(self) -> np.ndarray:
        """Return the weights as the kernels need them, or refuse them: a rule may have assigned others."""
        height, width = self._shape
        shape = height, len(self._taps), width
        if np.shape(self.weights) != shape:
            raise UserError(f"synapses.weights must keep shape {shape}, not {np.shape(self.weights)}")
        self.weights = np.ascontiguousarray(self.weights, np.float32)
        return self.weights

    def _padded(self, x: ArrayLike) -> np.ndarray:
        """Return the image `x` with a border of zeros, as wide as the ring's reach."""
        height, width = self._shape
        reach = self._reach
        padded = np.zeros((height + 2 * reach, width + 2 * reach), np.float32)
        padded[reach:-reach, reach:-reach] = as_image(x, "the image", self._shape)
        return padded
