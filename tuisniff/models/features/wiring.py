"""The plan of each layer of the feature hierarchy, and the wiring that follows from a plan.

A frame is a square whose edges join up. A layer is convolutional: its features, or filters, are applied at a
grid of places on the frame, `stride` pixels apart. Pixels and places are numbered in reading order.

A feature's drive is its weighted input, from a ring round the place. It learns to fire for a target: a place
at which the layer below is on. A rule, the class that says how it learns, gives each target to one of the
rival features, and a feature is busy if it has won many lately.
"""

from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np

from tuisniff.models.primitives.features.shared import SharedWiring

NAIVE_WEIGHT = 0.01  # an untrained weight is a random number up to this


class Plan(NamedTuple):
    """One layer's wiring, and the constants that a rule can read from it. Lengths are in pixels."""

    features: int
    inner: float  # the radius of the blind spot, from which a place has no inputs
    outer: float  # the radius within which it has them
    patch: int  # an input is the OR of one feature below, over a square this wide
    stride: int  # the distance between neighbouring places
    rate: float  # of learning
    vigilance: float  # a target that drives no feature this hard is new, and goes to the least busy
    fatigue: float  # the drive that a feature loses if it is as busy as the average, and so in proportion
    false_alarm: float  # how much it matters to fire with no target near
    rivalry: float  # how much it matters to fire for a target that a rival took
    once: bool  # whether a feature's best success in a frame suppresses its learning at other places


STROKES = Plan(
    features=8,
    inner=1,
    outer=2.5,
    patch=1,
    stride=1,
    rate=0.1,
    vigilance=0.6,
    fatigue=0.05,
    false_alarm=2,
    rivalry=1.5,
    once=False,
)
CORNERS = Plan(
    features=48,
    inner=3,
    outer=5.5,
    patch=3,
    stride=1,
    rate=0.12,
    vigilance=0.7,
    fatigue=0.08,
    false_alarm=2,
    rivalry=1.5,
    once=False,
)
SHAPES = Plan(
    features=256,
    inner=5,
    outer=12,
    patch=4,
    stride=2,
    rate=0.22,
    vigilance=0.9,
    fatigue=0.3,
    false_alarm=2.5,
    rivalry=1.2,
    once=True,
)
PLANS = (STROKES, CORNERS, SHAPES)


def ring(plan: Plan) -> np.ndarray:
    """Return (offsets, 2): the rows and columns, counted in places, from a place to each of its inputs."""
    reach = int(plan.outer / plan.stride)
    offsets = _grid(2 * reach + 1) - reach
    distances = np.hypot(*offsets.T) * plan.stride
    wanted = (plan.inner <= distances) & (distances < plan.outer)
    if plan.patch != 1:
        wanted &= offsets.sum(axis=1) % 2 == 0  # patches overlap, so every other one will do
    return offsets[wanted]


def places_across(plan: Plan, size: int) -> int:
    """Return the number of places along each side of a frame of `size` pixels."""
    return ceil(size / plan.stride)


@lru_cache(maxsize=12)
def squares(plan: Plan, size: int, width: int) -> np.ndarray:
    """Return (places, width²): the pixels of a square around each place.

    At a `width` of `stride` they are the place's own pixels, and at `patch` its patch.
    """
    corners = _grid(places_across(plan, size)) * plan.stride - (width - plan.stride) // 2
    return _flat_indices(corners, _grid(width), size)


@lru_cache(maxsize=6)
def wire(plan: Plan, size: int) -> SharedWiring:
    """Work out which places each pixel feeds, and which places each place feeds.

    For each pixel, `owners` has the places whose own pixels include it, and `patch_holders` those whose patch
    does. For each place, `listeners` has the place that receives its patch at each offset of the ring.
    """
    side = places_across(plan, size)
    return SharedWiring(
        owners=_places_by_pixel(squares(plan, size, plan.stride)),
        patch_holders=_places_by_pixel(squares(plan, size, plan.patch)),
        listeners=_flat_indices(_grid(side), -ring(plan), side),
    )


def _grid(side: int) -> np.ndarray:
    """Return (side², 2): the row and the column of each point of a square, in reading order."""
    return np.argwhere(np.ones((side, side)))


def _flat_indices(starts: np.ndarray, offsets: np.ndarray, side: int) -> np.ndarray:
    """Return (starts, offsets): the number of the point at each offset from each start, wrapping round."""
    points = (starts[:, None] + offsets) % side
    rows, columns = points[..., 0], points[..., 1]
    return (rows * side + columns).astype(np.uint16, order="C")  # the kernels read along rows


def _places_by_pixel(pixels: np.ndarray) -> np.ndarray:
    """Invert a table of each place's pixels. A pixel with fewer places than others repeats its last."""
    places = np.argsort(pixels, axis=None, kind="stable") // pixels.shape[1]  # sorted by their pixel
    counts = np.bincount(pixels.ravel())
    starts = np.cumsum(counts) - counts
    steps = np.minimum(np.arange(counts.max()), counts[:, None] - 1)
    return places[starts[:, None] + steps].astype(np.uint16)
