"""What has been read of a running text, and how it went: in full for a while, and the cuts for good.

A *cut* is a step at which the upper layer changed, and so began a word. A *start* is a symbol that does begin
a word; only measures and panes know those. Steps that are not the text's, such as a linger, are left out.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, attributes, frozen, restore_attributes, shifted
from tuisniff.models.pooler.reader import Reading
from tuisniff.stimuli.texts import SPACE

WINDOW = 20_000  # the latest steps, which the measures cover
CUT, START, GUESSED = 1, 2, 4  # the bits of `flags`
CUT_BYTES = 2**13  # by which `cuts` grows
MAX_SURPRISE = 64  # bits


class Letters(NamedTuple):
    """Some steps, less their spaces. A cut at a space counts for the letter after it."""

    symbols: np.ndarray
    cuts: np.ndarray
    starts: np.ndarray
    steps: np.ndarray  # the number of each among the steps that were recorded

    @classmethod
    def of(cls, symbols: np.ndarray, cuts: np.ndarray, starts: np.ndarray, first: int = 0) -> "Letters":
        is_space = symbols == SPACE
        cuts = cuts.copy()
        cuts[1:] |= cuts[:-1] & is_space[:-1]
        kept = np.flatnonzero(~is_space)
        return cls(symbols[kept], cuts[kept], starts[kept], first + kept)


class Record:
    """The last `WINDOW` steps in full, and one bit for each earlier step."""

    WINDOWS = ("symbols", "flags", "surprises")

    def __init__(self, alphabet: int, length: int) -> None:
        """The text has `length` symbols, of `alphabet` different kinds."""
        self.alphabet = alphabet
        self._length = length
        self.symbols = np.zeros(WINDOW, np.uint16)
        self.flags = np.zeros(WINDOW, np.uint8)
        self.surprises = np.zeros(WINDOW, np.float32)
        self.count = 0  # steps in all
        self.counted = 0  # how many of the latest the measures cover
        self.read = 0  # steps since the learner was naive
        self.pass_length = length  # steps in one pass through the pages in use
        self.cuts = np.zeros(0, np.uint8)  # packed bits
        self.runs = np.zeros((0, 2), np.int64)  # the first place and the length of each stretch that was read

    def add(self, places: np.ndarray, symbols: np.ndarray, starts: np.ndarray, reading: Reading) -> None:
        """Record a batch of steps. `places` are those of its symbols in the text."""
        flags = CUT * reading.cuts + START * starts + GUESSED * reading.guessed
        self.symbols = shifted(self.symbols, symbols)
        self.flags = shifted(self.flags, flags)
        self.surprises = shifted(self.surprises, reading.surprise)
        self._add_cuts(self.count + np.flatnonzero(reading.cuts), self.count + len(places))
        jumps = np.flatnonzero(places[1:] != places[:-1] + 1) + 1
        for first, end in pairwise([0, *jumps.tolist(), len(places)]):
            self._add_run(int(places[first]), end - first)
        self.count += len(places)
        self.read += len(places)
        self.counted = min(self.counted + len(places), WINDOW)

    def _add_cuts(self, steps: np.ndarray, end: int) -> None:
        while 8 * len(self.cuts) < end:
            self.cuts = np.append(self.cuts, np.zeros(CUT_BYTES, np.uint8))
        np.bitwise_or.at(self.cuts, steps // 8, (128 >> steps % 8).astype(np.uint8))

    def _add_run(self, first: int, length: int) -> None:
        """Add a stretch of places. A run may go round the end of the text, and on from its start."""
        if len(self.runs) and self.runs[-1].sum() % self._length == first:
            self.runs[-1, 1] += length
        else:
            self.runs = np.append(self.runs, [[first, length]], axis=0)

    def latest(self, name: str) -> np.ndarray:
        """Return one of `WINDOWS`, for the steps that the measures cover."""
        return getattr(self, name)[WINDOW - self.counted :]

    def letters(self) -> Letters:
        """Return the steps that the measures cover."""
        flags = self.latest("flags")
        return Letters.of(
            self.latest("symbols"), flags & CUT > 0, flags & START > 0, self.count - self.counted
        )

    def everything(self, text: np.ndarray, size: int = 2**16) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield all that was read of the symbols `text`, a piece at a time, with whether each was a cut."""
        step = 0
        for first, length in self.runs.tolist():
            for done in range(0, length, size):
                count = min(size, length - done)
                bits = np.unpackbits(self.cuts[step // 8 : (step + count) // 8 + 1]).astype(bool)
                places = (first + done + np.arange(count)) % self._length
                yield text[places], bits[step % 8 :][:count]
                step += count

    def state(self) -> State:
        for name in self.WINDOWS:  # each is replaced, and never changed, so snapshots can share it
            frozen(getattr(self, name))
        return attributes(self, (*self.WINDOWS, "count", "counted", "read", "cuts", "runs"))

    def restore(self, state: State) -> None:
        """Take what `state` returned, after checking it, since it may have come from a file."""
        restore_attributes(self, (*self.WINDOWS, "count", "counted", "read"), state)
        cuts = np.array(state["cuts"])
        runs = np.array(state["runs"])
        is_valid = (
            (cuts.dtype, cuts.ndim, runs.dtype, runs.shape[1:]) == (np.uint8, 1, np.int64, (2,))
            and 0 <= self.counted <= min(self.read, WINDOW)
            and self.read <= self.count
            and self.count <= 8 * len(cuts)
            and ((runs >= 0) & (runs <= max(self.count, self._length))).all()
            and runs[:, 1].sum() == self.count
            and self.symbols.max() < self.alphabet
            and (np.abs(self.surprises) <= MAX_SURPRISE).all()
        )
        if not is_valid:
            raise UserError("the saved record of the reading does not fit the text")
        self.cuts = cuts
        self.runs = runs
