"""Which way a table's times run, and which rows go against it."""

import numpy as np

from tuisniff.stimuli.tables.times import MS

CLOCKS_GO_BACK = 3_600_000  # milliseconds
FEW = 10  # moves in time; fewer must agree well to show that the newest row comes first
MOST = 120  # moves that are looked at


class Order:
    def __init__(self) -> None:
        self.newest_first = False
        self._settled = False
        self._moves = np.empty(0)  # the first steps that are not zero
        self._latest = np.empty(0, MS)  # the last row's time

    def begin_file(self) -> None:
        self._latest = np.empty(0, MS)

    def misplaced(self, times: np.ndarray) -> np.ndarray:
        """Take the next rows' times, and mark those that go the wrong way by more than clocks do."""
        if not len(times):
            return np.zeros(0, bool)
        steps = np.diff(times, prepend=self._latest if len(self._latest) else times[:1]).astype(float)
        self._latest = times[-1:].copy()
        if not self._settled:
            self._moves = np.r_[self._moves, steps[steps != 0]][:MOST]
            if len(self._moves) < 2:  # one step back may be a clock that was set
                return np.zeros(len(times), bool)
            self._settle()
        return steps > CLOCKS_GO_BACK if self.newest_first else steps < -CLOCKS_GO_BACK

    def end(self) -> None:
        """No more rows will come, so even one move settles it."""
        if not self._settled and len(self._moves):
            self._settle()

    def _settle(self) -> None:
        needed = 2 / 3 if len(self._moves) < FEW else 1 / 3
        self.newest_first = bool(self._moves.sum() < 0 and (self._moves < 0).mean() > needed)
        self._settled = True
