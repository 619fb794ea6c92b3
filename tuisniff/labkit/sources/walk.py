"""A source that shows a set of patterns in an order that can be learned.

A source chooses the inputs that a learner is shown. The order is a random walk: the patterns in use (the
first `use_first`) lie on a ring, or on one ring for each family, and each leads to a few of its neighbours.
"""

from pathlib import Path

import numpy as np

from tuisniff.core.parameters import Parameter, Parameters, Settings
from tuisniff.core.state import State
from tuisniff.labkit.sources.patterns import PatternSource
from tuisniff.stimuli.patterns import Patterns
from tuisniff.stimuli.walks import Walk

ARE_POINTS = "label_points"  # a key in the data; a run's hash leaves out those that begin with "label"


class WalkSource(PatternSource):
    """Shows patterns along a random walk, in which each may be followed by only a few others."""

    PARAMETERS = Parameters(
        *PatternSource.PARAMETERS,
        Parameter("exits", 2, "How many patterns may follow each one", 1, 8),
        Parameter("families", 1, "The walk keeps to one of this many groups, and seldom hops", 1, 100),
    )
    PREFERS_PATCHES = False  # they have no order to learn

    @classmethod
    def packed(cls, patterns: Patterns, path: Path) -> tuple[State, Settings]:
        """Return patterns as data to save, with their settings. The data notes if they are a table's rows."""
        data, settings = super().packed(patterns, path)
        if patterns.columns is not None:
            data[ARE_POINTS] = 1
        return data, settings

    @property
    def scored(self) -> tuple[str, ...]:
        """The names of the scores that apply. A table has no `held`, and no `accuracy` without classes.

        `held` counts the patterns whose every pixel has been learned, and a table's row has no pixels.
        `accuracy` is how often an input's class is recognised.
        """
        if ARE_POINTS not in self.data:
            return super().scored
        return ("accuracy",) if self.patterns.is_labelled else ()

    @property
    def walk(self) -> Walk:
        """The rules for which pattern may follow which, under the present settings."""
        return Walk(self.settings["use_first"], self.settings["exits"], self.settings["families"])

    def stream(self, step: int, count: int) -> np.ndarray:
        """Walk `count` steps on from the present pattern, and return their noisy inputs, (count, pixels)."""
        draws = self._random_numbers(step, count)  # a row for each step, for its move and its noise
        indices = self.walk.steps(self.current, draws)
        # `cut` fetches the patterns. `_present` adds the noise, and makes the last one the present pattern.
        return self._present(indices, self.cut(indices, draws), draws)

    def random(self, step: int) -> np.ndarray:
        """Jump to any pattern in use, whether or not the walk leads there."""
        return super().stream(step, 1)
