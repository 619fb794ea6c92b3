"""Reads the edges between a bank's neurons, in any of the forms that a rule may keep them in."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError

FORMS = "edges must be pairs of neurons, a dictionary keyed by pairs, or a neurons x neurons matrix"


def as_pairs(edges: Any, neurons: int) -> np.ndarray:
    """Return each edge once, as (edges, 2) in order, with the lower of its two neurons first."""
    if isinstance(edges, Mapping | Set | list | tuple):
        edges = [list(pair) if isinstance(pair, Set) else pair for pair in edges]
    try:
        array = np.asarray(edges)
    except ValueError:  # its rows differ in length
        raise UserError(FORMS) from None
    if array.dtype.kind not in "biuf":
        raise UserError(FORMS)
    if array.shape == (neurons, neurons):
        pairs = np.argwhere(_joined(array))
    elif array.size == 0 or (array.ndim == 2 and array.shape[1] == 2):
        pairs = _listed(array.reshape(-1, 2), neurons)
    else:
        raise UserError(f"{FORMS}, not shape {array.shape}")
    first, second = np.sort(pairs).T
    numbers = np.unique((first * neurons + second)[first != second])
    return np.column_stack(np.divmod(numbers, neurons))


def _joined(matrix: np.ndarray) -> np.ndarray:
    """Return where a matrix has an edge. 0 means none, unless -1 or infinity does, as it may among ages."""
    is_marked_absent = (matrix < 0) | ~np.isfinite(matrix)
    return ~is_marked_absent if is_marked_absent.any() else matrix > 0


def _listed(pairs: np.ndarray, neurons: int) -> np.ndarray:
    """Check the neurons' indexes in some pairs, and drop the spare rows, which hold -1."""
    pairs = pairs[(pairs != -1).all(axis=1)]
    is_neuron = np.isin(pairs, np.arange(neurons))
    if not is_neuron.all():
        raise UserError(f"edges must join neurons from 0 to {neurons - 1}, not {pairs[~is_neuron][0]:g}")
    return pairs.astype(np.int64)
