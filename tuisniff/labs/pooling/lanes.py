"""Which of a layer's columns a raster shows, and in what order. Each has a lane: a row of pixels."""

from itertools import pairwise

import numpy as np


def arranged(active: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ranks and merits for `lanes`, from a layer's (steps, columns) and the group of each step.

    A column belongs where it first comes on in its favourite group, and merits a lane by keeping to that.
    Each group spans one unit of rank, so that a short word gets as many lanes as a long one.
    """
    members = np.unique(groups)[:, None] == groups
    counts = members.astype(np.float32) @ active
    favourites = counts.argmax(axis=0)
    used = np.flatnonzero(active.any(axis=0))
    onsets = (active & members[favourites].T).argmax(axis=0)
    used = used[np.argsort(onsets[used], kind="stable")]
    ranks = np.zeros(len(onsets))
    ranks[used] = np.cumsum(1 / np.bincount(favourites[used])[favourites[used]])
    return ranks, counts.max(axis=0) ** 3 / np.maximum(counts.sum(axis=0), 1) ** 2


def lanes(ranks: np.ndarray, merits: np.ndarray, count: int) -> np.ndarray:
    """`count` columns for a raster: each equal stretch of the ranks in use gives its best.

    Columns are picked and never merged, since a band of merged columns would make any layer look steady.
    """
    used = np.flatnonzero(merits)
    if not len(used):
        return np.arange(count) * len(merits) // count
    used = used[np.argsort(ranks[used], kind="stable")]
    starts = np.searchsorted(ranks[used], np.linspace(ranks[used[0]], ranks[used[-1]], count, endpoint=False))
    stretches = (used[start : max(end, start + 1)] for start, end in pairwise([*starts, len(used)]))
    return np.array([stretch[merits[stretch].argmax()] for stretch in stretches])
