"""A cache of fixed size for functions that are applied to whole arrays."""

from collections.abc import Callable
from threading import Lock

import numpy as np

BITS = 16  # of a slot's number
GOLDEN = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio: multiplying by it spreads near keys far apart


class ElementwiseCache:
    """Applies a slow function to arrays of colours or glyphs, and remembers what it gave.

    Each key hashes to one slot, and evicts whichever key was there, so the table never grows.

    Use it as a decorator. The function takes a flat array of integer keys, and returns a result for each.
    """

    def __init__(self, function: Callable[[np.ndarray], np.ndarray]) -> None:
        self._function = function
        self._keys = np.zeros(0, np.uint64)
        self._values = np.zeros(0)
        self._lock = Lock()  # exports run beside the screen

    def __call__(self, keys: np.ndarray) -> np.ndarray:
        with self._lock:
            return self._look_up(keys.astype(np.uint64, copy=False))

    def _look_up(self, keys: np.ndarray) -> np.ndarray:
        """Return the result for each key, calling the function only for those that the table lacks."""
        if not len(self._keys):  # only now, since most terminals need only a few of the tables
            self._keys = np.zeros(1 << BITS, np.uint64)
            self._values = self._function(self._keys[:1]).repeat(1 << BITS)  # each slot starts with key 0
        slots = _slots(keys)
        values = self._values.take(slots)
        missed = self._keys.take(slots) != keys
        if missed.any():
            new, which = np.unique(keys[missed], return_inverse=True)
            found = self._function(new)
            self._keys[_slots(new)] = new
            self._values[_slots(new)] = found
            values[missed] = found[which]
        return values


def _slots(keys: np.ndarray) -> np.ndarray:
    """Return each key's slot, by Fibonacci hashing."""
    return ((keys * GOLDEN) >> (64 - BITS)).view(np.int64)
