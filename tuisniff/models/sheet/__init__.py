"""The orientation sheet: simulation 2 of Reiss's Intra-Learning Networks."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import Ranges
from tuisniff.models.learner import VAST, Learner, as_batch, kernels
from tuisniff.models.rings import ring_mask
from tuisniff.models.sheet.parameters import PARAMETERS
from tuisniff.models.sheet.routes import Routes


class Activity(NamedTuple):
    """What one frame does to a sheet. Each array is (size, size), from 0 to 1."""

    outputs: np.ndarray
    successes: np.ndarray  # whether a node fired for its own lit pixel
    suppression: np.ndarray  # the share of each node's learning that others' successes take away


class OrientationSheet(Learner):
    """A torus of nodes, each learning to predict its own pixel from an annulus of others.

    A frame is (size, size) numbers from 0 to 1. Other parameters are keyword arguments.
    """

    PARAMETERS = PARAMETERS
    STATE = ("weights", "wipes")

    def __init__(
        self,
        size: int = PARAMETERS["size"].default,
        suppression: float = PARAMETERS["suppression"].default,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        super().__init__(seed, size=size, suppression=suppression, **settings)
        self.size: int = self.settings["size"]
        radii = self.settings["annulus_inner"], self.settings["annulus_outer"]
        self.annulus = ring_mask(*radii)  # which pixels round its own a node sees, as a square of booleans
        self._require(self.size**2 * self.annulus.sum() * 28, "lower size or annulus_outer")
        self._wiring, self._listeners, self._synapses = _wire(self.size, *radii)
        self.weights = np.empty(self._synapses.shape, np.float32)  # (pixel, place in the annulus)
        self.wipes = 0
        self.brainwash()

    def ponder(self, x: ArrayLike) -> np.ndarray:
        """Learn from `x`, and return the outputs that it gave beforehand."""
        return self._run(x, True)[0]

    def respond(self, x: ArrayLike) -> np.ndarray:
        """Every node's output for `x`, from 0 to 1. Nothing is learned."""
        return self._run(x, False)[0]

    def activity(self, frame: ArrayLike) -> Activity:
        """Who fires for one frame, and whose learning that suppresses. Nothing is learned."""
        outputs, plasticity = self._run(frame, False)
        if outputs.ndim != 2:
            raise UserError("activity takes one frame, not a batch")
        successes = (np.asarray(frame) > 0) & (outputs > self.settings["success"])
        return Activity(outputs, successes, 1 - plasticity.reshape(outputs.shape))

    def survey(self, routes: Routes, axes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each node's mean output along each route, and its weights times each of `axes`: (either, nodes)."""
        means, sums = (np.empty((n, self.size**2), np.float32) for n in (len(routes.starts) - 1, len(axes)))
        fixed = self._wiring, self._listeners, np.float32(self.settings["threshold"])
        kernels("sheet.probe_kernel").run(self.weights, *fixed, *routes, axes, means, sums)
        return means, sums

    def brainwash(self) -> None:
        self.wipe(np.ones((self.size, self.size), bool))

    def wipe(self, region: ArrayLike) -> None:
        """Make naive the nodes at which the (size, size) mask `region` is true."""
        mask = np.asarray(region, bool)
        if mask.shape != (self.size, self.size):
            raise UserError(f"the region must have shape {(self.size, self.size)}; it has {mask.shape}")
        self.wipes += 1
        synapses = self._synapses[mask.reshape(-1)]
        chance = np.random.default_rng([self.seed, self.wipes]).random(synapses.shape, np.float32)
        self.weights.put(synapses, chance * self.settings["naive_weight"])

    def incoming_weights(self) -> np.ndarray:
        """The weights into each node, (nodes, pixels of the annulus), both in reading order."""
        return self.weights.take(self._synapses)

    def receptive_field(self, row: int, column: int) -> np.ndarray:
        """One node's weights, laid out like `annulus` and 0 outside it."""
        field = np.zeros(self.annulus.shape, np.float32)
        field[self.annulus] = self.weights.take(self._synapses.reshape(self.size, self.size, -1)[row, column])
        return field

    def _portrait(self) -> np.ndarray:
        """The weights of nodes evenly spread over it."""
        places = np.linspace(0, self.size - 1, 9).astype(int)[1:-1]
        return np.array([self.receptive_field(row, column) for row in places for column in places])

    def _prepare(self) -> None:
        for name in ("ring", "annulus"):
            if self.settings[f"{name}_inner"] > self.settings[f"{name}_outer"]:
                raise UserError(f"{name}_inner must not be above {name}_outer")
        self._rule = self._constants()
        # Where each vertical run of the ring starts and stops, on a sheet with a margin as wide as the ring.
        inner, outer = self.settings["ring_inner"], self.settings["ring_outer"]
        ring = np.pad(ring_mask(inner, outer), ((1, 1), (0, self.settings["size"] - 1))).astype(int)
        edges = np.diff(ring, axis=0)
        self._ring_edges = np.stack([np.flatnonzero(edges == way) for way in (1, -1)], 1).astype(np.uint32)

    def _ranges(self) -> Ranges:
        return {"weights": (-VAST, VAST)}

    def _run(self, x: ArrayLike, learning: bool) -> tuple[np.ndarray, np.ndarray]:
        binary = isinstance(x, np.ndarray) and x.dtype == bool  # a quarter of the memory to read
        batch, single = as_batch(x, (self.size, self.size), bool if binary else np.float32)
        frames = batch.reshape(len(batch), self.size**2)
        outputs, plasticity = np.empty(frames.shape, np.float32), np.empty(self.size**2, np.float32)
        fixed = self._wiring, self._listeners, self._ring_edges, self._rule
        if not kernels("sheet.kernel").run(frames, self.weights, *fixed, learning, outputs, plasticity):
            raise UserError("every pixel must be a number from 0 to 1")
        return outputs.reshape(batch.shape[1:] if single else batch.shape), plasticity


@lru_cache(maxsize=2)
def _wire(size: int, inner: int, outer: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pixel's kind of wiring, each kind's steps to the listening nodes, and where a node's weights lie.

    All pixels away from the sides are of one kind, which keeps the steps in the processor's cache.
    """
    offsets = (np.argwhere(ring_mask(inner, outer)) - outer).astype(np.int32)

    def shifted(by: np.ndarray) -> np.ndarray:
        rows, columns = (np.arange(size, dtype=np.int32)[:, None] + by.T[:, None]) % size
        return (rows[:, None] * size + columns).reshape(size**2, -1)

    places = np.arange(size)
    places[outer : size - outer] = outer
    examples, kinds = np.unique(np.add.outer(places * size, places).reshape(-1), return_inverse=True)
    steps = (shifted(-offsets)[examples] - examples[:, None]).astype(np.uint32)  # a step back overflows
    return kinds.astype(np.uint16), steps, shifted(offsets) * len(offsets) + np.arange(len(offsets))
