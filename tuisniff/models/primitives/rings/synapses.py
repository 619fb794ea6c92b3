"""The synapses of the orientation sheet: each node has an input from each pixel of a ring round its own.

The sheet is a square grid of neurons, or nodes, one for each pixel of a frame. The ring is also called the
annulus, and `inputs` is the number of its pixels. A node's drive is its weighted input, and its lesson is
usually its error times a learning rate. `kernels(KERNELS)` imports the compiled loops on first use.
"""

from copy import copy
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.arguments import FLOAT32, as_sheet
from tuisniff.models.primitives.rings.routes import Routes
from tuisniff.models.primitives.rings.sums import KERNELS, ring_mask

CHUNK_NODES = 512  # so many are worked on at once, so that their data stays in the processor's cache


class RingWiring(NamedTuple):
    """Which pixel feeds which node. Both are numbered in reading order.

    Pixels of one kind wrap round the edges in the same way. All those away from the edges are of one kind,
    which keeps `steps` small enough for the processor's cache.
    """

    kinds: np.ndarray  # (pixels,): each pixel's row of `steps`
    steps: np.ndarray  # (kinds, inputs): what to add to a pixel's number to get each node that it feeds
    places: np.ndarray  # (size, size, inputs): where each node's weights lie in the flat weights


class RingSynapses:
    """A weight for each node from each pixel of its `annulus`. The sheet's edges join up.

    A frame is mostly dark, so `weights` has a row for each pixel that they come from, and only lit pixels
    are visited. `incoming` gives them node by node.
    """

    def __init__(self, size: int, inner: int, outer: int) -> None:
        self.size = size
        self.annulus = ring_mask(inner, outer)  # a square of booleans that is true on the ring
        self._wiring = _wire(size, inner, outer)
        # Kernels are given this one, which is always writable, so that they are compiled only once.
        self._weights = np.zeros((size**2, self.annulus.sum()), np.float32)
        self.weights = self._weights

    def __setattr__(self, name: str, value: Any) -> None:
        """Copy new weights into the old array, whose shape the kernels rely on. Refuse other changes."""
        if name not in vars(self):
            vars(self)[name] = value
        elif name == "weights":
            self.weights[...] = _finite(value)
        else:
            raise UserError(f"the {name} of the synapses cannot be changed")

    def drive(self, x: ArrayLike) -> np.ndarray:
        """Return each node's sum of its weights times the pixels of `x` that they come from."""
        frame = as_sheet(x, "the input", self.size)
        drive = np.empty(frame.shape, FLOAT32)
        kernels(KERNELS).drive(self._weights, self._wiring.kinds, self._wiring.steps, frame, drive)
        return drive

    def learn(self, x: ArrayLike, lesson: ArrayLike, decay: float = 0, rest: float = 0) -> None:
        """Add to each weight `(its node's lesson + decay * (rest - weight)) * its pixel of x`."""
        if self.weights is not self._weights:
            raise UserError("the synapses are read-only")
        frame = as_sheet(x, "the input", self.size)
        lessons = as_sheet(lesson, "the lesson", self.size)
        try:
            decay = float(decay)
            rest = float(rest)
        except TypeError:
            raise UserError("decay and rest must each be a single number") from None
        wiring = self._wiring
        in_range = kernels(KERNELS).learn(
            self._weights, wiring.kinds, wiring.steps, frame, lessons, decay, rest
        )
        if not in_range:
            raise UserError("a weight has become NaN, or grown without limit")

    def incoming(self, nodes: Any = ...) -> np.ndarray:
        """Return a copy of each node's weights, (size, size, inputs). `nodes` may be an index or a mask."""
        return self.weights.take(self._wiring.places[nodes])

    def set_incoming(self, weights: ArrayLike, nodes: Any = ...) -> None:
        """Replace the weights of the `nodes`, given in the layout that `incoming` returns."""
        places = self._wiring.places[nodes]
        self.weights.put(places, np.broadcast_to(_finite(weights), places.shape))

    def survey(self, routes: Routes, rows: range) -> np.ndarray:
        """Return the drive of each node in `rows` if its annulus showed each view: (views, rows, size).

        A view is a pattern of lit pixels on an annulus. `routes.moves` lists the pixels to light and to
        darken to get from each of the `routes.views` views to the next.
        """
        if routes.inputs != self._weights.shape[1] or not 0 <= rows.start < rows.stop <= self.size:
            raise UserError("the routes or the rows are not those of this sheet")
        drives = np.empty((routes.views, rows.stop - rows.start, self.size), np.float32)
        incoming = self._gather(rows.start * self.size, drives[0].size)
        kernels(KERNELS).follow_routes(incoming, routes.moves, drives.reshape(routes.views, -1))
        return drives

    def project(self, axes: np.ndarray) -> np.ndarray:
        """Return the dot product of each node's weights with each of (axes, inputs): (axes, size, size)."""
        axes = np.array(axes, FLOAT32, order="C")
        if axes.shape[1:] != self._weights.shape[1:]:
            raise UserError("each axis must have a number for each pixel of the annulus")
        sums = np.empty((len(axes), self.size**2), FLOAT32)
        for first in range(0, self.size**2, CHUNK_NODES):
            count = min(CHUNK_NODES, self.size**2 - first)
            # This sets `sums[:, first : first + count]` to `axes` times those nodes' weights.
            kernels(KERNELS).mix_rows(axes, self._gather(first, count), first, count, sums)
        return sums.reshape(len(axes), self.size, self.size)

    def read_only(self) -> Self:
        """Return a copy that shares the weights, and cannot change them."""
        twin = copy(self)
        vars(twin)["weights"] = self.weights.view()
        twin.weights.flags.writeable = False
        return twin

    def copy(self) -> Self:
        """Return a copy with weights of its own."""
        twin = copy(self)
        weights = self.weights.copy()
        vars(twin).update(weights=weights, _weights=weights)
        return twin

    def _gather(self, first: int, count: int) -> np.ndarray:
        """Return the weights into `count` nodes from `first` on: a row for each input, then one of zeros."""
        return kernels(KERNELS).gather_incoming(
            self._weights, self._wiring.kinds, self._wiring.steps, first, count
        )


def _finite(weights: ArrayLike) -> ArrayLike:
    """Return `weights`, refusing a NaN or an infinity."""
    if not np.isfinite(weights).all():
        raise UserError("the new weights hold a NaN or an infinity")
    return weights


@lru_cache(maxsize=2)
def _wire(size: int, inner: int, outer: int) -> RingWiring:
    """Work out which pixel feeds which node, for an annulus from `inner` to `outer` pixels away."""
    offsets = (np.argwhere(ring_mask(inner, outer)) - outer).astype(np.int32)
    inputs = len(offsets)

    # Each pixel is represented by an example of its kind: one row or column stands for all the inner ones.
    lines = np.arange(size)
    lines[outer : size - outer] = outer
    example_of_pixel = np.add.outer(lines * size, lines).reshape(-1)
    examples, kinds = np.unique(example_of_pixel, return_inverse=True)
    listeners = _neighbours(size, -offsets)[examples]
    steps = (listeners - examples[:, None]).astype(np.uint32)  # a step back overflows

    places = _neighbours(size, offsets) * inputs + np.arange(inputs)
    return RingWiring(kinds.astype(np.uint16), steps, places.reshape(size, size, inputs))


def _neighbours(size: int, offsets: np.ndarray) -> np.ndarray:
    """Return (pixels, offsets): the number of the pixel at each (row, column) offset from each pixel."""
    lines = np.arange(size, dtype=np.int32)[:, None]
    rows = (lines + offsets[:, 0]) % size
    columns = (lines + offsets[:, 1]) % size
    return (rows[:, None] * size + columns).reshape(size**2, -1)
