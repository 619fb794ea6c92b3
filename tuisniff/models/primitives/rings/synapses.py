"""The weights by which every node of a sheet hears a ring of pixels round its own."""

from copy import copy
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.rings.routes import Routes
from tuisniff.models.primitives.rings.sheets import FLOAT32, KERNELS, as_sheet
from tuisniff.models.rings import ring_mask

BAND = 512  # nodes at once, so that what is worked out for them stays in the processor's cache


class Wiring(NamedTuple):
    """All pixels away from the sides are of one kind, which keeps the steps in the processor's cache."""

    kinds: np.ndarray  # of each pixel
    steps: np.ndarray  # (kinds, inputs): from a pixel to each node that hears it
    places: np.ndarray  # (size, size, inputs): where each node's weights lie in the flat weights


class RingSynapses:
    """A weight for each node from each pixel of its `annulus`. The sheet's edges join up.

    A frame is mostly dark, so `weights` has a row for each pixel that they come from, and only lit pixels
    are visited. `incoming` gives them node by node.
    """

    def __init__(self, size: int, inner: int, outer: int) -> None:
        self.size = size
        self.annulus = ring_mask(inner, outer)
        self._wiring = _wire(size, inner, outer)
        # Kernels are given this one, which is always writable, so that they are compiled only once.
        self._weights = np.zeros((size**2, self.annulus.sum()), np.float32)
        self.weights = self._weights

    def __setattr__(self, name: str, value: Any) -> None:
        """New weights are copied into the old array, and so keep the shape that the kernels rely on."""
        if name not in vars(self):
            vars(self)[name] = value
        elif name == "weights":
            self.weights[...] = _finite(value)
        else:
            raise UserError(f"the {name} of the synapses cannot be changed")

    def drive(self, x: ArrayLike) -> np.ndarray:
        """For each node, the sum of its weights times the pixels of `x` that they come from."""
        frame = as_sheet(x, "the input", self.size)
        drive = np.empty(frame.shape, FLOAT32)
        kinds, steps, _ = self._wiring
        kernels(KERNELS).drive(self._weights, kinds, steps, frame, drive)
        return drive

    def learn(self, x: ArrayLike, lesson: ArrayLike, decay: float = 0, rest: float = 0) -> None:
        """Add to each weight `(its node's lesson + decay * (rest - weight)) * its pixel of x`."""
        if self.weights is not self._weights:
            raise UserError("the synapses are read-only")
        frame = as_sheet(x, "the input", self.size)
        lessons = as_sheet(lesson, "the lesson", self.size)
        try:
            fading = float(decay), float(rest)
        except TypeError:
            raise UserError("decay and rest must each be a single number") from None
        kinds, steps, _ = self._wiring
        if not kernels(KERNELS).learn(self._weights, kinds, steps, frame, lessons, *fading):
            raise UserError("a weight has become NaN, or grown without limit")

    def incoming(self, nodes: Any = ...) -> np.ndarray:
        """A copy of each node's weights, (size, size, inputs), or of the `nodes` of an index or a mask."""
        return self.weights.take(self._wiring.places[nodes])

    def set_incoming(self, weights: ArrayLike, nodes: Any = ...) -> None:
        """Replace what `incoming` gives."""
        places = self._wiring.places[nodes]
        self.weights.put(places, np.broadcast_to(_finite(weights), places.shape))

    def survey(self, routes: Routes, rows: range) -> np.ndarray:
        """The drive of each node in `rows` if its own annulus showed each view: (views, rows, size)."""
        if routes.inputs != self._weights.shape[1] or not 0 <= rows.start < rows.stop <= self.size:
            raise UserError("the routes or the rows are not those of this sheet")
        drives = np.empty((routes.views, rows.stop - rows.start, self.size), np.float32)
        incoming = self._gather(rows.start * self.size, drives[0].size)
        kernels(KERNELS).follow(incoming, routes.moves, drives.reshape(routes.views, -1))
        return drives

    def project(self, axes: np.ndarray) -> np.ndarray:
        """Each node's weights times each of `axes`, which are (axes, inputs): (axes, size, size)."""
        axes = np.array(axes, FLOAT32, order="C")
        if axes.shape[1:] != self._weights.shape[1:]:
            raise UserError("each axis must have a number for each pixel of the annulus")
        sums = np.empty((len(axes), self.size**2), FLOAT32)
        for first in range(0, self.size**2, BAND):
            count = min(BAND, self.size**2 - first)
            kernels(KERNELS).blend(axes, self._gather(first, count), first, count, sums)
        return sums.reshape(len(axes), self.size, self.size)

    def read_only(self) -> Self:
        """A twin that shares the weights, and cannot change them."""
        twin = copy(self)
        vars(twin)["weights"] = self.weights.view()
        twin.weights.flags.writeable = False
        return twin

    def copy(self) -> Self:
        """A twin with weights of its own."""
        twin = copy(self)
        weights = self.weights.copy()
        vars(twin).update(weights=weights, _weights=weights)
        return twin

    def _gather(self, first: int, count: int) -> np.ndarray:
        kinds, steps, _ = self._wiring
        return kernels(KERNELS).gather(self._weights, kinds, steps, first, count)


def _finite(weights: ArrayLike) -> ArrayLike:
    if not np.isfinite(weights).all():
        raise UserError("the new weights hold a NaN or an infinity")
    return weights


@lru_cache(maxsize=2)
def _wire(size: int, inner: int, outer: int) -> Wiring:
    offsets = (np.argwhere(ring_mask(inner, outer)) - outer).astype(np.int32)

    def shifted(by: np.ndarray) -> np.ndarray:
        rows, columns = (np.arange(size, dtype=np.int32)[:, None] + by.T[:, None]) % size
        return (rows[:, None] * size + columns).reshape(size**2, -1)

    lines = np.arange(size)
    lines[outer : size - outer] = outer
    examples, kinds = np.unique(np.add.outer(lines * size, lines).reshape(-1), return_inverse=True)
    steps = (shifted(-offsets)[examples] - examples[:, None]).astype(np.uint32)  # a step back overflows
    places = shifted(offsets) * len(offsets) + np.arange(len(offsets))
    return Wiring(kinds.astype(np.uint16), steps, places.reshape(size, size, -1))
