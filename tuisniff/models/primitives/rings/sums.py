"""The shape of a ring of pixels, and the sum over such a ring around every node of a sheet.

A sheet is a square grid of neurons, or nodes, and an array of it has a number for each. Learning rules use
`around` to add up what a node's neighbours do.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.arguments import FLOAT32, as_sheet

KERNELS = "primitives.rings.kernels"
MAX_RADIUS = 256


def ring_mask(inner: float, outer: float) -> np.ndarray:
    """Return a square of booleans that is true from `inner` to `outer` pixels away from its middle."""
    reach = int(outer)
    rows, columns = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    squared = rows**2 + columns**2
    return (inner**2 <= squared) & (squared <= outer**2)


def around(values: ArrayLike, inner: float, outer: float) -> np.ndarray:
    """Return, for each node of a square sheet, the sum of the `values` from `inner` to `outer` away.

    The edges join up. It is quickest when most values are 0.
    """
    sheet = as_sheet(values, "what is summed")
    sums = np.empty(sheet.shape, FLOAT32)
    try:
        runs = _vertical_runs(len(sheet), inner, outer)
    except TypeError:
        raise UserError("each radius of a ring must be a single number") from None
    # The compiled loop fills `sums`, and returns whether every value was finite.
    if not kernels(KERNELS).sum_rings(sheet, runs, sums):
        raise UserError("what is summed holds a NaN or an infinity")
    return sums


@lru_cache(maxsize=16)
def _vertical_runs(size: int, inner: float, outer: float) -> np.ndarray:
    """Cut a node's ring into vertical runs, wrapped on to the sheet. Return four (size, runs) tables.

    The first is indexed by the node's column, and has each run's column. The others are indexed by the node's
    row: where the run's first row begins in the flat sheet, where the row after its last begins, and how
    often it wraps from the bottom to the top.
    """
    if not 0 <= inner <= outer <= MAX_RADIUS:
        raise UserError(f"a ring needs 0 <= inner <= outer <= {MAX_RADIUS}, not {inner:g} and {outer:g}")
    ring = ring_mask(inner, outer)
    edges = np.diff(ring.T.astype(int), prepend=0, append=0)  # down each column: 1 at a start, -1 past an end
    run_columns, run_tops = np.nonzero(edges == 1)
    _, run_ends = np.nonzero(edges == -1)
    corners = np.arange(size)[:, None] - len(ring) // 2  # of the ring's square, for each row or column
    columns = corners + run_columns
    tops = corners + run_tops
    ends = corners + run_ends
    wraps = ends // size - tops // size
    return np.array([columns % size, tops % size * size, ends % size * size, wraps], np.uint32)
