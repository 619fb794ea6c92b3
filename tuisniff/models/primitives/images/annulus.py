"""A node for each pixel, with a synapse from every pixel in a ring around it."""

from copy import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.images.arguments import as_image, as_number
from tuisniff.models.rings import ring_mask

KERNELS = "primitives.images.annulus_kernels"


class AnnulusSynapses:
    """`weights[row, :, column]` are one node's. They start as a plain average of its ring.

    An image is 0 beyond its edges. `inner` is at least 1, so that no node sees its own pixel.
    """

    def __init__(self, shape: tuple[int, int], inner: int, outer: int) -> None:
        self._shape = shape
        self._reach = outer
        # Where each synapse comes from, in the square around its node.
        self._taps = np.ascontiguousarray(np.argwhere(ring_mask(inner, outer)))
        inside = np.pad(np.ones(shape, np.float32), outer)
        inputs = sum(inside[y : y + shape[0], x : x + shape[1]] for y, x in self._taps)
        self._even = 1 / np.maximum(inputs, np.float32(1))  # a node near an edge has fewer inputs
        self.weights = np.repeat(self._even[:, None], len(self._taps), axis=1)

    def drive(self, x: ArrayLike) -> np.ndarray:
        """For each node, the weighted sum of its ring of `x`."""
        weights = frozen(self.checked_weights().view())
        return kernels(KERNELS).drive(self._padded(x), weights, self._taps)

    def power(self, x: ArrayLike, plus: float = 0) -> np.ndarray:
        """For each node, `plus` and the sum of the squares of its ring of `x`."""
        start = np.float32(as_number(plus, "plus"))
        return kernels(KERNELS).ring_sums(self._padded(x) ** 2, self._taps, self._reach, start).copy()

    def learn(self, x: ArrayLike, lesson: ArrayLike, leak: float = 0) -> None:
        """Each weight goes a share, `leak`, back to where it started, and gains `lesson` times its input.

        `lesson` has a number for each node.
        """
        weights = self.checked_weights()
        if not weights.flags.writeable:
            raise UserError("the weights are read-only here")
        lessons = as_image(lesson, "the lesson", self._shape)
        share = np.float32(as_number(leak, "the leak"))
        kernels(KERNELS).adjust(self._padded(x), weights, self._taps, lessons, share, self._even)

    def square(self, row: int, column: int) -> np.ndarray:
        """One node's weights in a square around its pixel, with NaN where it has no input."""
        if not (0 <= row < self._shape[0] and 0 <= column < self._shape[1]):
            raise UserError(f"there is no pixel at row {row}, column {column}")
        side = 2 * self._reach + 1
        square = np.full((side, side), np.nan, np.float32)
        sources = self._taps - self._reach + (row, column)
        inside = ((sources >= 0) & (sources < self._shape)).all(1)
        square[*self._taps[inside].T] = self.weights[row, inside, column]
        return square

    def moved(self) -> np.ndarray:
        """How far each node's weights are from the plain average that they start as, relative to it."""
        return np.abs(self.weights - self._even[:, None]).mean(1) / self._even

    def read_only(self) -> Self:
        twin = copy(self)
        twin.weights = frozen(self.weights.view())
        return twin

    def checked_weights(self) -> np.ndarray:
        """A rule may have assigned others. They are made fit for the kernels, or refused."""
        shape = self._shape[0], len(self._taps), self._shape[1]
        if np.shape(self.weights) != shape:
            raise UserError(f"synapses.weights must keep shape {shape}, not {np.shape(self.weights)}")
        self.weights = np.ascontiguousarray(self.weights, np.float32)
        return self.weights

    def _padded(self, x: ArrayLike) -> np.ndarray:
        height, width = self._shape
        reach = self._reach
        padded = np.zeros((height + 2 * reach, width + 2 * reach), np.float32)
        padded[reach:-reach, reach:-reach] = as_image(x, "the image", self._shape)
        return padded
