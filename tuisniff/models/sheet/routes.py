"""Views of an annulus, in an order in which each differs little from the last."""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np


class Routes(NamedTuple):
    """Each starts in the dark. A move lights two pixels and darkens two, so its sum takes four terms."""

    changes: np.ndarray  # (moves, 4); a pixel past the last stands for none
    shares: np.ndarray  # of its route's views, that the view after each move makes up
    starts: np.ndarray  # each route's first move, and the end

    @classmethod
    def through(cls, groups: np.ndarray) -> "Routes":
        """One for each group of views, given as booleans: (groups, views, pixels of the annulus)."""
        changes, shares, starts, none = [], [], [0], groups.shape[-1]
        for group in groups:
            (views, counts), here = np.unique(group, axis=0, return_counts=True), np.zeros(none, bool)
            left = list(range(len(views)))
            while left:
                nearest = left.pop((views[left] != here).sum(axis=1).argmin())
                on, off = np.flatnonzero(views[nearest] > here), np.flatnonzero(views[nearest] < here)
                moves = [*zip_longest(on[::2], on[1::2], off[::2], off[1::2], fillvalue=none)]
                changes += moves or [(none,) * 4]
                shares += [0] * (len(moves) - 1) + [counts[nearest] / len(group)]
                here = views[nearest]
            starts.append(len(changes))
        return cls(np.array(changes, np.uint16), np.array(shares, np.float32), np.array(starts, np.uint32))
