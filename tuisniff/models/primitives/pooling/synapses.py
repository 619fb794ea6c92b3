"""How synapses are stored: three bytes for a grown one, one byte for one that a column is born with."""

from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings

FULL = 200  # the stored value of a permanence of 1
COUNT = 0  # the places in a row of `Segments.chains`
NEXT = 1
FIRST = 2
ROW = 16  # the length of such a row
QUEUE = 4096
OFF, ON, STABLE = range(3)  # the states of a source


def stored(permanence: float) -> int:
    return round(permanence * FULL)


# The constants of one kind of segment: permanences as they are stored, and then counts of synapses.
_CHANGES = ("connected", "initial", "increment", "stable_increment", "decrement", "punishment")
_COUNTS = ("new_synapses", "match_threshold", "predict_threshold", "dominance")
PLASTICITY = np.dtype([(name, np.int64) for name in (*_CHANGES, *_COUNTS)])


def plasticity(settings: Settings, kind: str, stable_increment: float, punishment: float) -> tuple[int, ...]:
    initial, increment, decrement = (
        settings[f"{kind}_{name}"] for name in ("initial", "increment", "decrement")
    )
    changes = settings["connected"], initial, increment, stable_increment, decrement, punishment
    return *map(stored, changes), *(settings[name] for name in _COUNTS)


class Field(NamedTuple):
    """The proximal segment that each column is born with. It adapts, but neither grows nor shrinks.

    Of each run of `spacing` input bits a column sees one, so a bit finds its synapses without an index.
    """

    picks: np.ndarray  # (runs, columns): which bit of the run. It follows from the seed.
    permanences: np.ndarray  # (runs, columns)
    spacing: int

    @classmethod
    def born(
        cls, chance: np.random.Generator, inputs: int, columns: int, spacing: int, low: float, high: float
    ) -> "Field":
        shape = (-(-inputs // spacing), columns)
        picks = chance.integers(spacing, size=shape, dtype=np.uint8)
        return cls(picks, chance.integers(stored(low), stored(high), shape, np.uint8, endpoint=True), spacing)


class Segments(NamedTuple):
    """The segments that cells or columns grow.

    Each source has a chain of the segments that it is connected to, so a step costs what is active, not what
    is stored. A chain is rows of one cache line: a count, the next row or 0, and the segments' flat indices.
    It starts at row `source + 1`, and only that row may be part full. Row 0 counts the rows that have ever
    been used, and leads to those that are free again.

    Two writers at once can cut a chain or close it into a loop, which a kernel would walk for ever.
    Only the first three arrays are state.
    """

    sources: np.ndarray  # (owners, segments, synapses)
    permanences: np.ndarray  # the same shape
    sizes: np.ndarray  # (owners, segments): synapses in use; 0 where there is no segment yet
    chains: np.ndarray
    counts: np.ndarray  # room for a count on each segment, left at 0
    queue: np.ndarray  # room for segments that wait to be counted

    @classmethod
    def empty(cls, sources: int, owners: int, segments: int, synapses: int) -> "Segments":
        shape = (owners, segments, synapses)
        heads = 1 + (sources if segments else 0)
        chains = np.zeros((heads + owners * segments * synapses // (ROW - FIRST), ROW), np.uint32)
        chains[0, COUNT] = heads
        return cls(
            np.zeros(shape, np.uint16),
            np.zeros(shape, np.uint8),
            np.zeros(shape[:2], np.uint8),
            chains,
            np.zeros(owners * segments, np.uint8),
            np.zeros(QUEUE, np.uint32),
        )

    def unchain(self, sources: int) -> None:
        self.chains[: sources + 1] = 0
        self.chains[0, COUNT] = sources + 1

    def check(self, sources: int) -> None:
        """Refuse saved arrays that would send a kernel out of bounds."""
        if self.sources.max(initial=0) >= sources or self.sizes.max(initial=0) > self.sources.shape[2]:
            raise UserError("the saved synapses do not fit the saved parameters")


class Votes(NamedTuple):
    """The columns that each input bit votes for, and how strongly, the strongest first."""

    candidates: np.ndarray  # (inputs, votes)
    strengths: np.ndarray


class Wiring(NamedTuple):
    """All that a layer keeps besides its activity. What its rule has no use for takes no room."""

    field: Field
    distal: Segments
    proximal: Segments
    votes: Votes
    doubt: np.ndarray  # the lowest layer: how many wrong guesses usually follow each cell
    endings: np.ndarray  # and, if the rule needs it, how often a gap does
    tie_breaks: np.ndarray  # between columns. They follow from the seed
