"""Rows that a followed file holds again after it was rewritten."""

import numpy as np
import pandas as pd

REMEMBERED = 1_000_000  # rows


class Repeats:
    """A repeat has the time and the values of an earlier row. Time alone will not do: clocks go wrong."""

    def __init__(self) -> None:
        self._hashes = np.empty(REMEMBERED, np.uint64)  # a ring
        self._count = 0
        self._at_top = False  # whether every row of this file so far was a repeat

    def begin_file(self) -> None:
        self._at_top = True

    def count(self, times: np.ndarray, values: list[np.ndarray]) -> int:
        """How many of these rows, from the first on, are repeats. The others are remembered."""
        frame = pd.DataFrame(dict(enumerate([times.astype(np.int64), *values])))
        hashes = pd.util.hash_pandas_object(frame, index=False).to_numpy()
        repeated = 0
        if self._at_top:
            known = pd.Series(hashes).isin(self._hashes[: self._count]).to_numpy()
            self._at_top = bool(known.all())
            repeated = len(hashes) if self._at_top else int(known.argmin())
        new = hashes[repeated:]
        self._hashes.put(self._count + np.arange(len(new)), new, mode="wrap")
        self._count += len(new)
        return repeated
