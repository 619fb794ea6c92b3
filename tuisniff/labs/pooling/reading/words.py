"""Splits what was read into the words that the upper layer cut, and lists those that it cuts often.

A *cut* is a letter at which the upper layer changed, and a *start* is one that does begin a word. `Letters`
has both for each of the latest steps.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.labs.pooling.reading.record import Letters

SIGHTINGS = 3  # from which a word counts as found
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, for hashing a word's letters


class CutWords(NamedTuple):
    """Each stretch from one cut to the next, as indices into the letters. The last is still being read."""

    begins: np.ndarray
    ends: np.ndarray
    is_real: np.ndarray  # whether it is one whole word of the text


class FoundWord(NamedTuple):
    symbols: np.ndarray
    sightings: int
    is_real: bool  # whether most of those were a whole word of the text
    is_latest: bool  # whether it is the last that was cut


def cut_words(letters: Letters) -> CutWords:
    count = len(letters.symbols)
    begins = np.flatnonzero(letters.cuts | (np.arange(count) == 0))
    ends = np.append(begins[1:], count)[: len(begins)]
    starts = np.append(letters.starts, False)
    starts_before = np.cumsum(starts) - starts
    has_one_start = starts_before[ends] - starts_before[begins] == 1
    return CutWords(begins, ends, starts[begins] & starts[ends] & has_one_start)


class FoundWords:
    """The words that were cut at least `SIGHTINGS` times, from those that cover the most text down."""

    def __init__(self, letters: Letters) -> None:
        words = cut_words(letters)
        self._symbols = letters.symbols
        self._begins = words.begins[:-1]
        self._ends = words.ends[:-1]
        hashes = _hashes(letters.symbols, words.begins, words.ends)[:-1]
        _, self._first, kinds, self._sightings = np.unique(
            hashes, return_index=True, return_inverse=True, return_counts=True
        )
        self._is_real = 2 * np.bincount(kinds, words.is_real[:-1]) > self._sightings
        self._latest = kinds[-1] if len(kinds) else None
        covered = self._sightings * (self._ends - self._begins)[self._first]
        order = np.argsort(-covered, kind="stable")
        self._order = order[self._sightings[order] >= SIGHTINGS]

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, place: int) -> FoundWord:
        kind = self._order[place]
        first = self._first[kind]
        symbols = self._symbols[self._begins[first] : self._ends[first]]
        return FoundWord(symbols, int(self._sightings[kind]), bool(self._is_real[kind]), kind == self._latest)

    @property
    def real(self) -> int:
        """How many are words of the text."""
        return int(np.count_nonzero(self._is_real[self._order]))


def _hashes(symbols: np.ndarray, begins: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return a number for each word, which is the same only for the same letters."""
    if not len(begins):
        return np.zeros(0, np.uint64)
    powers = np.full((ends - begins).max(), MULTIPLIER).cumprod()
    positions = np.arange(len(symbols)) - begins.repeat(ends - begins)
    return np.add.reduceat(symbols * powers[positions], begins)
