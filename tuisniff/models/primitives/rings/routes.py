"""Plans how to find every node's drive for many views of its annulus, with little arithmetic.

A node is a neuron of the orientation sheet. Its inputs are its annulus, a ring of pixels round its own, and
its drive is their weighted sum. A view says which pixels of the annulus are lit. Views come in groups, such
as all those of a line at one angle, over which a node's output will be averaged.

Views are put in an order, a route, in which each differs little from the last, so that its drive follows from
the last one's by adding and subtracting a few weights.
"""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np


class Routes(NamedTuple):
    """A route through each group of views: moves that lead from a dark annulus to each view in turn.

    A move is a row of six numbers: two pixels to light, two to darken, the view that it starts from, and the
    view that it leads to. The number `inputs` stands for no pixel, and `views` for the dark annulus.
    """

    moves: np.ndarray  # (moves, 6)
    shares: np.ndarray  # (groups, views): the share of each group that each distinct view makes up
    inputs: int  # pixels in the annulus

    @property
    def views(self) -> int:
        """The number of distinct views, summed over the groups."""
        return self.shares.shape[1]

    @classmethod
    def through(cls, groups: np.ndarray) -> "Routes":
        """Plan routes that always go on to the nearest view. `groups` is (groups, views, inputs) booleans."""
        inputs = groups.shape[-1]
        distinct = [np.unique(group, axis=0, return_counts=True) for group in groups]
        all_views = sum(len(views) for views, _ in distinct)
        shares = np.zeros((len(groups), all_views), np.float32)
        moves = []
        destination = 0  # views are numbered in the order in which they are visited
        for group, (views, counts) in enumerate(distinct):
            lit = np.zeros(inputs, bool)
            origin = all_views
            unvisited = list(range(len(views)))
            while unvisited:
                distances = (views[unvisited] != lit).sum(axis=1)
                nearest = unvisited.pop(distances.argmin())
                for change in _changes(lit, views[nearest]):
                    moves.append((*change, origin, destination))
                    origin = destination
                shares[group, destination] = counts[nearest] / counts.sum()
                lit = views[nearest]
                destination += 1
        return cls(np.array(moves, np.uint16), shares, inputs)


def _changes(before: np.ndarray, after: np.ndarray) -> list[tuple[int, ...]]:
    """List the changes from one view to another, each as two pixels to light and two to darken.

    There is at least one, even between equal views.
    """
    no_pixel = len(before)
    on = np.flatnonzero(after > before)
    off = np.flatnonzero(after < before)
    if not len(on) and not len(off):
        return [(no_pixel,) * 4]
    return list(zip_longest(on[::2], on[1::2], off[::2], off[1::2], fillvalue=no_pixel))
