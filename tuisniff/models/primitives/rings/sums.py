"""The sum over a ring round every node."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.rings.sheets import FLOAT32, KERNELS, as_sheet
from tuisniff.models.rings import ring_mask

WIDEST = 256


def around(values: ArrayLike, inner: float, outer: float) -> np.ndarray:
    """For each node of a square sheet, the sum of the `values` that lie from `inner` to `outer` away.

    The edges join up. It is quickest when most values are 0.
    """
    sheet = as_sheet(values, "what is summed")
    sums = np.empty(sheet.shape, FLOAT32)
    try:
        runs = _runs(len(sheet), inner, outer)
    except TypeError:
        raise UserError("each radius of a ring must be a single number") from None
    if not kernels(KERNELS).sum_rings(sheet, runs, sums):
        raise UserError("what is summed holds a NaN or an infinity")
    return sums


@lru_cache(maxsize=16)
def _runs(size: int, inner: float, outer: float) -> np.ndarray:
    """The vertical runs of the ring round a node, wrapped on to the sheet: (4, size, runs).

    By the node's column, each run's column. Then by the node's row: where the run's first row begins in the
    flat sheet, where the row after its last begins, and how often it passes from the bottom to the top.
    """
    if not 0 <= inner <= outer <= WIDEST:
        raise UserError(f"a ring needs 0 <= inner <= outer <= {WIDEST}, not {inner:g} and {outer:g}")
    ring = ring_mask(inner, outer)
    edges = np.diff(ring.T.astype(int), prepend=0, append=0)
    corners = np.arange(size)[:, None] - len(ring) // 2
    columns, tops = (corners + places for places in np.nonzero(edges == 1))
    ends = corners + np.nonzero(edges == -1)[1]
    laps = ends // size - tops // size
    return np.array([columns % size, tops % size * size, ends % size * size, laps], np.uint32)
