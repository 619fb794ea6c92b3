"""How long the top layer's columns stay on within a word. A stint is one column's unbroken run of steps."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tuisniff.models.pooler import Column

SHOWINGS = 4  # few, because this is worked out for each frame


class Stints(NamedTuple):
    """Counts of the top layer's activity, each summed over the latest showings of a word."""

    begun: int  # stints
    columns: int  # columns that were on at all in a showing
    active: int  # steps for which a column was on
    pooled: int  # those of them that had pooling excitation behind them
    dwell: int  # steps to a symbol


def count_stints(top: np.ndarray, words: np.ndarray, dwell: int) -> Stints:
    """`top` has a `Column` for each recent step and column, and `words` is negative outside a word."""
    active = pooled = begun = columns = 0
    for showing in _showings(words):
        on = top[showing] != Column.OFF.value
        active += int(np.count_nonzero(on))
        pooled += int(np.count_nonzero(top[showing] == Column.HELD.value))
        begun += int(np.count_nonzero(on[0]) + np.count_nonzero(on[1:] > on[:-1]))
        columns += int(np.count_nonzero(on.any(axis=0)))
    return Stints(begun, columns, active, pooled, dwell)


def _showings(words: np.ndarray) -> list[slice]:
    """The latest whole showings of a word, or failing those the one under way."""
    edges = (np.flatnonzero(words[1:] != words[:-1]) + 1).tolist()
    whole = [slice(start, end) for start, end in pairwise(edges) if words[start] >= 0]
    return whole[-SHOWINGS:] if whole or words[-1] < 0 else [slice(max(edges, default=0), None)]
