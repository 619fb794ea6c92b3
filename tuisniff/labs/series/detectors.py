"""A detector for each column of a table, as one learner."""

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
        """Score and learn some rows. `values` is (rows, columns), and each of the findings starts so too."""
        found = [detector.ponder(column, times) for detector, column in zip(self, values.T, strict=True)]
        by_field = zip(*found, strict=True)
        return Findings(*(np.stack(columns, axis=1) for columns in by_field))

    def tune(self, **changes: Any) -> None:
        for detector in self:
            detector.tune(**changes)

    def brainwash(self) -> None:
        for detector in self:
            detector.brainwash()

    def check(self) -> None:
        for detector in self:
            detector.check()

    def state(self) -> State:
        state: State = {}
        for number, detector in enumerate(self):
            state |= nest(str(number), detector.state())
        return state

    def restore(self, state: State) -> None:
        for number, detector in enumerate(self):
            detector.restore(unnest(str(number), state))
