"""Compares a series' rows with earlier ones: which way the times run, and which rows break that or repeat.

Times are datetime64[ms], and a step is the time from one row to the next. A followed file is a log that is
read while it grows, and that may be rewritten or replaced by another.
"""

import numpy as np
import pandas as pd

from tuisniff.stimuli.tables.times import HOUR, MS

FEW_STEPS = 10  # fewer steps in time than this must agree well to show that the newest row comes first
MAX_STEPS = 120  # steps that are looked at
REMEMBERED_ROWS = 1_000_000


class TimeOrder:
    """Finds from the first rows whether the oldest or the newest comes first, and checks the rest by that."""

    def __init__(self) -> None:
        self.newest_first = False
        self._decided = False
        self._first_steps = np.empty(0)  # in milliseconds, without those of zero
        self._last_time = np.empty(0, MS)  # it holds none or one

    def begin_file(self) -> None:
        """Forget the last time, so that a new file's first row is never out of order."""
        self._last_time = np.empty(0, MS)

    def out_of_order(self, times: np.ndarray) -> np.ndarray:
        """Take the next rows' times, and mark those that go the wrong way by more than an hour.

        An hour is allowed because clocks are changed for summer time.
        """
        if not len(times):
            return np.zeros(0, bool)
        before = self._last_time if len(self._last_time) else times[:1]
        steps = np.diff(times, prepend=before).astype(float)
        self._last_time = times[-1:].copy()
        if not self._decided:
            self._first_steps = np.concatenate([self._first_steps, steps[steps != 0]])[:MAX_STEPS]
            if len(self._first_steps) < 2:  # one step back may be a clock that was set
                return np.zeros(len(times), bool)
            self._decide()
        return steps > HOUR if self.newest_first else steps < -HOUR

    def end(self) -> None:
        """Decide the order even by a single step, since no more rows will come."""
        if not self._decided and len(self._first_steps):
            self._decide()

    def _decide(self) -> None:
        """Set `newest_first` if the first steps go back in time overall, and enough of them do so singly."""
        steps = self._first_steps
        share_needed = 2 / 3 if len(steps) < FEW_STEPS else 1 / 3
        self.newest_first = bool(steps.sum() < 0 and (steps < 0).mean() > share_needed)
        self._decided = True


class RepeatedRows:
    """Recognises the rows that a followed file starts with again after it was rewritten.

    A repeat has the time and the values of an earlier row. Time alone will not do: clocks go wrong.
    """

    def __init__(self) -> None:
        self._hashes = np.empty(REMEMBERED_ROWS, np.uint64)  # a ring buffer
        self._count = 0
        self._only_repeats_so_far = False  # in this file

    def begin_file(self) -> None:
        """Start to look for repeats, which go on until the first new row."""
        self._only_repeats_so_far = True

    def count(self, times: np.ndarray, values: list[np.ndarray]) -> int:
        """Return how many of these rows, from the first on, are repeats. The others are remembered.

        `values` has an array for each column, with a value for each of `times`.
        """
        frame = pd.DataFrame(dict(enumerate([times.astype(np.int64), *values])))
        hashes = pd.util.hash_pandas_object(frame, index=False).to_numpy()
        repeated = 0
        if self._only_repeats_so_far:
            known = pd.Series(hashes).isin(self._hashes[: self._count]).to_numpy()
            if known.all():
                return len(hashes)
            self._only_repeats_so_far = False
            repeated = int(np.flatnonzero(~known)[0])
        new = hashes[repeated:]
        self._hashes.put(self._count + np.arange(len(new)), new, mode="wrap")
        self._count += len(new)
        return repeated
