"""The base class of the labs whose learner is shown flat patterns, and whose rule or model is a file."""

from typing import TypeVar

import numpy as np

from tuisniff.labkit.banks.measures import fixed_sample
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources.patterns import PatternSource

MOST_MEASURED = 1000  # the most patterns that a class's own measures are given

Patterned = TypeVar("Patterned", bound=PatternSource)


class PatternLab(ScriptedLab[Patterned]):
    """Gives a class's `pictures` the present pattern, and its `measures` those in use."""

    @property
    def input_shape(self) -> tuple[int, ...]:
        return self.source.patterns.shape

    def pictured_input(self) -> np.ndarray:
        """Return the last input, or the present pattern if the user has since turned to another."""
        source = self.source
        is_current = self.step and source.dealt[-1] == source.current
        return np.array(source.seen if is_current else source.clean, float).ravel()

    def measured_inputs(self) -> list[np.ndarray]:
        """Return the patterns in use, or a sample of them, a row each."""
        return [self.flat_patterns(fixed_sample(self.source.in_use, MOST_MEASURED))]

    def flat_patterns(self, indices: np.ndarray) -> np.ndarray:
        """Return some patterns as they are now, without noise, a row each."""
        patterns = self.source.now(self.source.patterns.values[indices])
        return patterns.reshape(len(patterns), self.source.clean.size).astype(float)
