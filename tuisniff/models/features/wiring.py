"""Where a layer's places lie on the torus, and which of them listen to which."""

from functools import lru_cache

import numpy as np

from tuisniff.models.features.parameters import Plan
from tuisniff.models.primitives.features.shared import Wiring


def ring(plan: Plan) -> np.ndarray:
    """The (row, column) from a place to each of those that it hears, counted in places."""
    reach = int(plan.outer / plan.stride)
    offsets = np.argwhere(np.ones((2 * reach + 1,) * 2)) - reach
    distances = np.hypot(*offsets.T) * plan.stride
    needed = (offsets.sum(axis=1) % 2 == 0) | (plan.patch == 1)  # patches overlap, so every other will do
    return offsets[needed & (plan.inner <= distances) & (distances < plan.outer)]


def places_across(plan: Plan, size: int) -> int:
    return -(-size // plan.stride)


@lru_cache(maxsize=12)
def squares(plan: Plan, size: int, width: int) -> np.ndarray:
    """(places, width²): the pixels of a square round each place. It answers for those `stride` wide."""
    corners = _grid(places_across(plan, size)) * plan.stride - (width - plan.stride) // 2
    return _table(corners, _grid(width), size)


@lru_cache(maxsize=6)
def wire(plan: Plan, size: int) -> Wiring:
    side = places_across(plan, size)
    return Wiring(
        owners=_places_by_pixel(squares(plan, size, plan.stride)),
        gatherers=_places_by_pixel(squares(plan, size, plan.patch)),
        listeners=_table(_grid(side), -ring(plan), side),
    )


def _grid(side: int) -> np.ndarray:
    return np.argwhere(np.ones((side, side)))


def _table(starts: np.ndarray, offsets: np.ndarray, side: int) -> np.ndarray:
    return ((starts[:, None] + offsets) % side @ [side, 1]).astype(np.uint16)


def _places_by_pixel(pixels: np.ndarray) -> np.ndarray:
    """Turn round a table of each place's pixels. A pixel with fewer places than others repeats its last."""
    places = np.argsort(pixels, axis=None, kind="stable") // pixels.shape[1]
    counts = np.bincount(pixels.ravel())
    starts = np.cumsum(counts) - counts
    steps = np.minimum(np.arange(counts.max()), counts[:, None] - 1)
    return places[starts[:, None] + steps].astype(np.uint16)
