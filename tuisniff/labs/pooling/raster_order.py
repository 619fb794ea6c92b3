"""Chooses which of a layer's columns a raster shows, and in what order. Each gets one row of pixels.

A *column* is a group of cells in the pooler, and a *raster* plots whether each was on against time.
"""

from itertools import pairwise

import numpy as np


def rank_columns(active: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's rank (its place in the raster) and merit (its claim to be shown there).

    `active` is (steps, columns), and `groups` has each step's symbol or word. A column ranks by when it first
    comes on in its favourite group, and has the more merit the more it keeps to that group. Each group spans
    one unit of rank, so that a short word gets as many rows as a long one.
    """
    in_group = np.unique(groups)[:, None] == groups  # (groups, steps)
    counts = in_group.astype(np.float32) @ active  # (groups, columns)
    favourites = counts.argmax(axis=0)
    onsets = (active & in_group[favourites].T).argmax(axis=0)

    used = np.flatnonzero(active.any(axis=0))
    used = used[np.argsort(onsets[used], kind="stable")]
    group_sizes = np.bincount(favourites[used])
    ranks = np.zeros(len(onsets))
    ranks[used] = np.cumsum(1 / group_sizes[favourites[used]])

    # The steps in the favourite group, times the square of their share of all the column's steps.
    merits = counts.max(axis=0) ** 3 / np.maximum(counts.sum(axis=0), 1) ** 2
    return ranks, merits


def pick_columns(ranks: np.ndarray, merits: np.ndarray, count: int) -> np.ndarray:
    """Cut the ranks in use into `count` equal bands, and return the column of most merit in each.

    Columns are picked and never merged, since a band of merged columns would make any layer look steady.
    """
    used = np.flatnonzero(merits)
    if not len(used):
        return np.arange(count) * len(merits) // count
    used = used[np.argsort(ranks[used], kind="stable")]
    lowest_ranks = np.linspace(ranks[used[0]], ranks[used[-1]], count, endpoint=False)
    starts = np.searchsorted(ranks[used], lowest_ranks)
    picked = []
    for start, end in pairwise([*starts, len(used)]):
        band = used[start : max(end, start + 1)]
        picked.append(band[merits[band].argmax()])
    return np.array(picked)
