"""The series lab's learner: a `SeriesDetector` for each column of a table, behind a single interface.

A detector learns one time series, row by row, and raises an alarm when it does something unusual.
"""

from typing import Any

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, nest, unnest
from tuisniff.models.series import Findings, SeriesDetector


class Detectors(list[SeriesDetector]):
    """The detectors, in the order of the columns. Each method of a learner goes to them all."""

    def __init__(self, columns: int, seed: int, settings: Settings) -> None:
        super().__init__(SeriesDetector(seed, **settings) for _ in range(columns))

    def ponder(self, values: np.ndarray, times: np.ndarray | None) -> Findings:
        """Score and learn some rows of `values`, (rows, columns). `times`, if any, has one for each row.

        Return the detectors' `Findings` (alarms, forecasts and so on), each array stacked as (rows, columns,
        ...).
        """
        found = [detector.ponder(column, times) for detector, column in zip(self, values.T, strict=True)]
        by_field = zip(*found, strict=True)
        return Findings(*(np.stack(columns, axis=1) for columns in by_field))

    def tune(self, **changes: Any) -> None:
        """Change some settings of every detector."""
        for detector in self:
            detector.tune(**changes)

    def brainwash(self) -> None:
        """Make every detector forget all that it has learned."""
        for detector in self:
            detector.brainwash()

    def check(self) -> None:
        """Raise `UserError` if any detector's state, as restored from a save, is damaged."""
        for detector in self:
            detector.check()

    def state(self) -> State:
        """Return all their states in one dictionary, with keys such as "0.name" for column 0."""
        state: State = {}
        for number, detector in enumerate(self):
            state |= nest(str(number), detector.state())
        return state

    def restore(self, state: State) -> None:
        """Give each detector its own part of what `state` returned."""
        for number, detector in enumerate(self):
            detector.restore(unnest(str(number), state))
