"""A random walk through a set of patterns, which gives them an order that a network can learn.

A pattern is a small picture, but only its index matters here. The patterns lie on a ring, and each has a few
exits, which lead to its neighbours. They may be split into several rings, called families. The walk then
changes family only by a hop, which is a rare jump to a random pattern.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

STAY = 30  # the mean number of steps between hops, where there are several families


class Walk(NamedTuple):
    """The rules of a walk over so many `patterns`, which are known by their indices."""

    patterns: int
    exits: int = 2  # from each pattern: one on, one back, two on, two back...
    families: int = 1  # separate rings of successive patterns

    def family(self, pattern: np.ndarray | int) -> np.ndarray | int:
        """Return the index of the ring that a pattern lies on."""
        return pattern * self._rings // self.patterns

    def steps(self, start: int, chance: np.ndarray) -> np.ndarray:
        """Return the patterns that follow `start`, given two numbers in [0, 1) for each step.

        `chance` has a row for each step. Its first number chooses the exit, or where a hop lands, and its
        second whether to hop. The walk also begins with a hop if `start` is not the index of a pattern.
        """
        here = start
        visited = []
        for choice, hop_draw in chance[:, :2].tolist():
            hops = self._rings > 1 and hop_draw < 1 / STAY
            if hops or not 0 <= here < self.patterns:
                here = int(choice * self.patterns)
            else:
                here = self._follow(here, int(choice * self.exits))
            visited.append(here)
        return np.array(visited, np.int32)

    def sequences(self, length: int, most: int) -> np.ndarray:
        """Return every way to visit `length` patterns without a hop, or a fixed sample of `most` of them.

        The result is (ways, length), and holds indices of patterns.
        """
        choices = [self.patterns] + [self.exits] * (length - 1)  # how many there are at each step
        ways = int(np.prod(choices))
        chosen = np.random.default_rng(0).choice(ways, min(ways, most), replace=False)
        first, *exits = np.unravel_index(chosen, choices)
        visited = [first.tolist()]
        for taken in exits:
            visited.append(list(map(self._follow, visited[-1], taken.tolist())))
        return np.unique(np.transpose(visited), axis=0)

    @property
    def _rings(self) -> int:
        """The number of families, which cannot be more than that of patterns."""
        return min(self.families, self.patterns)

    def _follow(self, here: int, way: int) -> int:
        """Return the pattern that exit number `way` leads to from `here`."""
        rings = self._rings
        family = here * rings // self.patterns
        first = ceil(family * self.patterns / rings)
        end = ceil((family + 1) * self.patterns / rings)
        distance = way // 2 + 1
        move = distance if way % 2 == 0 else -distance
        return first + (here - first + move) % (end - first)
