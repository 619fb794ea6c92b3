"""The sum over a ring round every node."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.rings.sheets import as_sheet
from tuisniff.models.rings import ring_mask

WIDEST = 256


def around(values: ArrayLike, inner: float, outer: float) -> np.ndarray:
    """For each node of a square sheet, the sum of the `values` that lie from `inner` to `outer` away.

    The edges join up. It is quickest when most values are 0.
    """
    sheet = as_sheet(values, "what is summed")
    sums = np.empty_like(sheet)
    try:
        tables = _tables(len(sheet), inner, outer)
    except TypeError:
        raise UserError("each radius of a ring must be a single number") from None
    if not kernels("primitives.rings.kernels").sum_rings(sheet, *tables, sums):
        raise UserError("what is summed holds a NaN or an infinity")
    return sums


@lru_cache(maxsize=32)
def _tables(size: int, inner: float, outer: float) -> tuple[np.ndarray, np.ndarray]:
    """The ring's vertical runs, and where each row or column of a sheet with a margin wraps round to.

    A run is its column, its first row and the row after its last, counted from the ring's corner.
    """
    if not 0 <= inner <= outer <= WIDEST:
        raise UserError(f"a ring needs 0 <= inner <= outer <= {WIDEST}, not {inner:g} and {outer:g}")
    ring = ring_mask(inner, outer)
    edges = np.diff(ring.T.astype(int), prepend=0, append=0)
    columns, tops = np.nonzero(edges == 1)
    _, ends = np.nonzero(edges == -1)
    runs = np.column_stack([columns, tops, ends])
    wrapped = (np.arange(size + len(ring)) - len(ring) // 2) % size
    laps = (np.arange(size + len(ring)) - len(ring) // 2) // size
    return runs.astype(np.uint32), np.stack([wrapped, wrapped * size, laps - laps[0]]).astype(np.uint32)
