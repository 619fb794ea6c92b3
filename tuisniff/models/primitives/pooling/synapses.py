"""How an HTM layer stores synapses: three bytes for a grown one, one for one that a column is born with.

HTM is hierarchical temporal memory, whose layers are columns of cells. Kernels are its compiled functions.
A synapse's source is the input bit or the cell that it comes from. Its permanence is its strength, and it
is connected if that reaches a threshold. A segment is a group of synapses. Proximal segments belong to
columns and receive the input; distal ones belong to cells and receive the layer's own activity.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings

FULL = 200  # the stored value of a permanence of 1
OFF, ON, STABLE = range(3)  # the states of a source. A stable one is on, and was predicted

# The layout of a row of `Segments.reverse_index`.
COUNT = 0  # where it has the number of its entries
NEXT = 1  # where it has the number of the next row, or 0
FIRST_ENTRY = 2
ROW_LENGTH = 16  # one line of the processor's cache
ROW_ENTRIES = ROW_LENGTH - FIRST_ENTRY

QUEUE_LENGTH = 4096

# The constants by which one kind of segment learns.
PLASTICITY = np.dtype(
    [
        # Permanences and their changes, as they are stored
        ("connected", np.int64),  # a synapse is connected from this permanence up
        ("initial", np.int64),  # of a new synapse
        ("increment", np.int64),  # gained if its source is on
        ("stable_increment", np.int64),  # gained instead if its source is stable
        ("decrement", np.int64),  # lost if its source is off
        ("punishment", np.int64),  # lost for a wrong prediction
        # Counts of synapses
        ("new_synapses", np.int64),  # drawn for a new segment
        ("match_threshold", np.int64),  # active ones, connected or not, that make a segment match
        ("predict_threshold", np.int64),  # active connected ones that make a cell predicted
        ("dominance", np.int64),  # the lead by which a cell fires alone in its column
    ]
)


def stored(permanence: float) -> int:
    """Convert a permanence from 0 to 1 into the byte that holds it."""
    return round(permanence * FULL)


def plasticity(settings: Settings, kind: str, stable_increment: float, punishment: float) -> tuple[int, ...]:
    """Return the fields of a `PLASTICITY` for the "distal" or the "proximal" segments."""
    return (
        stored(settings["connected"]),
        stored(settings[f"{kind}_initial"]),
        stored(settings[f"{kind}_increment"]),
        stored(stable_increment),
        stored(settings[f"{kind}_decrement"]),
        stored(punishment),
        settings["new_synapses"],
        settings["match_threshold"],
        settings["predict_threshold"],
        settings["dominance"],
    )


class Field(NamedTuple):
    """The proximal segment that each column is born with. It adapts, but neither grows nor shrinks.

    Of each run of `spacing` input bits a column sees one, so a bit finds its synapses without an index.
    """

    picks: np.ndarray  # (runs, columns): which bit of the run. It follows from the seed.
    permanences: np.ndarray  # (runs, columns)
    spacing: int

    @classmethod
    def random(
        cls, rng: np.random.Generator, inputs: int, columns: int, spacing: int, low: float, high: float
    ) -> "Field":
        """Draw each column's bits, and permanences from `low` to `high`."""
        shape = (ceil(inputs / spacing), columns)
        picks = rng.integers(spacing, size=shape, dtype=np.uint8)
        permanences = rng.integers(stored(low), stored(high), shape, np.uint8, endpoint=True)
        return cls(picks, permanences, spacing)


class Segments(NamedTuple):
    """The segments that cells or columns, their owners, grow. Only the first three arrays are state.

    `reverse_index` lists for each source the segments that it is connected to, so a step costs what is
    active, not what is stored. Each list is a chain of rows, and a row holds a count, the next row or 0, and
    the segments' flat indices. A chain starts at row `source + 1`, and only that row may be part full.
    Row 0 counts the rows that have ever been used, and leads to those that are free again.

    Two writers at once can cut a chain or close it into a loop, which a kernel would follow for ever.
    """

    sources: np.ndarray  # (owners, segments, synapses)
    permanences: np.ndarray  # (owners, segments, synapses)
    sizes: np.ndarray  # (owners, segments): synapses in use; 0 where there is no segment yet
    reverse_index: np.ndarray  # (rows, ROW_LENGTH)
    counts: np.ndarray  # (owners * segments,): scratch for a count on each segment, left at 0
    queue: np.ndarray  # (QUEUE_LENGTH,): scratch for the segments that wait to be counted

    @classmethod
    def empty(cls, sources: int, owners: int, segments: int, synapses: int) -> "Segments":
        """Make room for `segments` on each owner and `synapses` on each segment, with none grown."""
        shape = (owners, segments, synapses)
        head_rows = 1 + sources if segments else 1
        overflow_rows = owners * segments * synapses // ROW_ENTRIES
        reverse_index = np.zeros((head_rows + overflow_rows, ROW_LENGTH), np.uint32)
        reverse_index[0, COUNT] = head_rows
        return cls(
            sources=np.zeros(shape, np.uint16),
            permanences=np.zeros(shape, np.uint8),
            sizes=np.zeros((owners, segments), np.uint8),
            reverse_index=reverse_index,
            counts=np.zeros(owners * segments, np.uint8),
            queue=np.zeros(QUEUE_LENGTH, np.uint32),
        )

    def clear_index(self, sources: int) -> None:
        """Empty the list of each of the `sources`, and free all other rows."""
        self.reverse_index[: sources + 1] = 0
        self.reverse_index[0, COUNT] = sources + 1

    def check(self, sources: int) -> None:
        """Refuse saved arrays that would send a kernel out of bounds. `sources` is how many there are."""
        if self.sources.max(initial=0) >= sources or self.sizes.max(initial=0) > self.sources.shape[2]:
            raise UserError("the saved synapses do not fit the saved parameters")


class VoteTable(NamedTuple):
    """The columns that each input bit votes for, and how strongly, the strongest first.

    A vote is a weight from an input bit to a column. Only some pooling rules use them.
    """

    candidates: np.ndarray  # (inputs, votes): a column each
    strengths: np.ndarray  # (inputs, votes): from 0 to FULL


class PoolerWiring(NamedTuple):
    """All that a layer keeps besides its activity. An array that its rule has no use for is empty."""

    field: Field
    distal: Segments
    proximal: Segments
    votes: VoteTable
    doubt: np.ndarray  # for each cell of the lowest layer, how many wrong predictions usually follow it
    endings: np.ndarray  # and, if the rule needs it, how often a gap (an empty input) does
    tie_breaks: np.ndarray  # (columns,): under 0.001, and added to the excitation. They follow from the seed
