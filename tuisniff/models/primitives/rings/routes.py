"""Views of an annulus, in an order in which each differs little from the last."""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np


class Routes(NamedTuple):
    """There is a route through each group of views, and the drive for a view is found from the one before.

    A move lights two pixels and darkens two. Its row holds those four, in which `inputs` stands for no
    pixel, then the view that it starts from, which is `views` for the dark, and the view that it leads to.
    """

    moves: np.ndarray
    shares: np.ndarray  # (groups, views): the share of each group that each distinct view makes up
    inputs: int

    @property
    def views(self) -> int:
        return self.shares.shape[1]

    @classmethod
    def through(cls, groups: np.ndarray) -> "Routes":
        """`groups` is booleans: (groups, views in each, pixels of the annulus)."""
        inputs = groups.shape[-1]
        distinct = [np.unique(group, axis=0, return_counts=True) for group in groups]
        total = sum(len(views) for views, _ in distinct)
        shares = np.zeros((len(groups), total), np.float32)
        moves = []
        number = 0
        for group, (views, counts) in enumerate(distinct):
            here = np.zeros(inputs, bool)
            origin = total
            left = list(range(len(views)))
            while left:
                nearest = left.pop((views[left] != here).sum(axis=1).argmin())
                for change in _changes(here, views[nearest]):
                    moves.append((*change, origin, number))
                    origin = number
                shares[group, number] = counts[nearest] / counts.sum()
                here = views[nearest]
                number += 1
        return cls(np.array(moves, np.uint16), shares, inputs)


def _changes(before: np.ndarray, after: np.ndarray) -> list[tuple[int, ...]]:
    """At least one, even between equal views."""
    none = len(before)
    on = np.flatnonzero(after > before)
    off = np.flatnonzero(after < before)
    return [*zip_longest(on[::2], on[1::2], off[::2], off[1::2], fillvalue=none)] or [(none,) * 4]
