"""A source that shows a set of patterns in an order that can be learned."""

from pathlib import Path

import numpy as np

from tuisniff.core.parameters import Parameter, Parameters, Settings
from tuisniff.core.state import State
from tuisniff.labkit.sources.patterns import PatternSource
from tuisniff.stimuli.patterns import Patterns
from tuisniff.stimuli.walks import Walk

ARE_POINTS = "label_points"  # in the data; a digest leaves out the names that begin with "label"


class WalkSource(PatternSource):
    """Shows patterns along a random walk, in which each may be followed by only a few others."""

    PARAMETERS = Parameters(
        *PatternSource.PARAMETERS,
        Parameter("exits", 2, "How many patterns may follow each one", 1, 8),
        Parameter("families", 1, "The walk keeps to one of this many groups, and seldom hops", 1, 100),
    )

    @classmethod
    def packed(cls, patterns: Patterns, path: Path) -> tuple[State, Settings]:
        """Pack patterns, and note whether they are the rows of a table of measurements."""
        data, settings = super().packed(patterns, path)
        if patterns.columns is not None:
            data[ARE_POINTS] = 1
        return data, settings

    @property
    def scored(self) -> tuple[str, ...]:
        """A point has no pixels to hold, and only one with a class can be answered rightly."""
        if ARE_POINTS not in self.data:
            return super().scored
        return ("accuracy",) if self.patterns.is_labelled else ()

    @property
    def walk(self) -> Walk:
        return Walk(self.settings["use_first"], self.settings["exits"], self.settings["families"])

    def stream(self, step: int, count: int) -> np.ndarray:
        draws = self._random_numbers(step, count)
        indices = self.walk.steps(self.current, draws)
        return self._present(indices, self.cut(indices, draws), draws)

    def random(self, step: int) -> np.ndarray:
        """Jump to any pattern in use, whether or not the walk leads there."""
        return super().stream(step, 1)
