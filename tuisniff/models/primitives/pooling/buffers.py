"""The arrays, besides synapses, that the compiled code of an HTM (hierarchical temporal memory) layer uses.

A cell's index is `column * cells + cell`, where `cells` is the number in one column. A column that is
active bursts if it was not predicted, and its winner is the one cell that stands for it in learning.

A segment is a group of synapses. A column's proximal segments receive the input, and its overlap is the count
of their connected synapses from active bits. A cell's distal segments receive the layer's own activity, and
predict it. A gap is an empty input. Upper layers pool: their rule, a numpy class, gives columns extra
excitation to keep them on through a sequence.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tuisniff.models.primitives.pooling.synapses import PLASTICITY

NO_CELL = -1  # the winner of an inactive column
KEYS_PER_STEP = 4  # seeds of random numbers: the kernels use three, and the rule has the last
MAX_COLUMN_SEGMENTS = 64 * 32  # the most cells in a column, times the most segments on a cell


class Column(IntEnum):
    """Why a column is active."""

    OFF = 0
    PREDICTED = 1
    BURSTING = 2
    HELD = 3  # with the help of pooling excitation


class Engagement(IntEnum):
    """Whether a pooling layer recognises its input, and if so whether it did at the step before."""

    NOT = 0
    NEWLY = 1
    STILL = 2


# The pooler's parameters that the kernels read, and their types. Those from `find_ends` on are for finding
# where sequences end.
KERNEL_SETTINGS = {
    "active_columns": np.int64,
    "overlap_threshold": np.int64,
    "find_ends": np.int64,
    "patience": np.int64,
    "end_doubt": np.float64,
    "surprise_doubt": np.float64,
    "doubt_rate": np.float64,
    "ending": np.float64,
    "ending_rate": np.float64,
}

# A layer's constants. Kernels are given them as an array of one such record.
CONSTANTS = np.dtype(
    [
        ("key", np.int64),  # the seed of the layer's random numbers
        ("distal", PLASTICITY),  # the thresholds and learning rates of this kind of segment
        ("proximal", PLASTICITY),
        *KERNEL_SETTINGS.items(),
    ]
)

# What a layer tells the layer above about one step.
STEP = np.dtype(
    [
        ("start", np.int64),  # where the step's bits begin in `InputBatch.bits`
        ("stable_end", np.int64),  # where the stable ones end. They come first, in rising order
        ("end", np.int64),
        ("active_columns", np.int64),
        ("stable_columns", np.int64),  # active, and not bursting
        ("wrong_columns", np.int64),  # predicted, but not active
        ("expected_gap", np.int64),  # 1 if a gap was among the things that the layer expected
        ("anomaly", np.float64),  # the share of the active columns that burst
        # How the memory had guessed at this step's symbol, if it is asked for its guesses:
        ("symbol", np.int64),
        ("doubt", np.float64),  # the entropy of its chances, in bits
        ("surprise", np.float64),  # -log2 of the chance that it had given the symbol
        ("guess", np.int64),  # the symbol that it had thought likeliest
        ("was_expected", np.int64),  # 1 if the symbol was among the likely ones
        ("wrong_symbols", np.int64),  # how many others were
    ]
)
GUESS_FIELDS = ["symbol", "doubt", "surprise"]  # those that a rule may ask for

# The single numbers of a `LiveActivity`.
COUNTERS = np.dtype(
    [
        ("engagement", np.int64),  # an `Engagement`
        ("unbroken", np.int64),  # steps since the last gap
        ("moment", np.int64),  # steps so far
        ("active_columns", np.int64),  # the length of the list in `LiveActivity.columns`
        ("predicted_cells", np.int64),  # the length of the list in `LiveActivity.predicted`
        ("previous_columns", np.int64),  # how many columns were active at the step before
        ("previous_bursts", np.int64),  # how many of those burst
    ]
)


class InputBatch(NamedTuple):
    """A layer's input for some steps. A bit is stable if the layer below predicted it.

    The lowest layer's input comes from a sensor, and is never stable.
    """

    bits: np.ndarray  # the indices of the bits that are on, step after step
    steps: np.ndarray  # (steps,) of `STEP`

    @classmethod
    def blank(cls, steps: int, bits: int) -> "InputBatch":
        """Make room for `steps` inputs of `bits` bits. Kernels may write one place past the last."""
        return cls(np.empty(steps * bits + 1, np.uint16), np.zeros(steps, STEP))


class LiveActivity(NamedTuple):
    """A layer's activity, in flat arrays that the kernels change in place."""

    active: np.ndarray  # (columns * cells,): 1 for each cell that fires
    winners: np.ndarray  # (columns,): each winner's number within its column, or NO_CELL
    bursting: np.ndarray  # (columns,): 1 for each column that bursts
    depolarisation: np.ndarray  # (columns * cells,): active connected synapses on each cell's best segment
    from_input: np.ndarray  # (columns,): each column's overlap, in the lowest layer
    columns: np.ndarray  # (columns,): begins with a list of the active ones, in rising order
    predicted: np.ndarray  # (columns * cells,): begins with a list of the predicted cells
    counters: np.ndarray  # (1,) of `COUNTERS`, which has the lengths of those two lists


class Scratch(NamedTuple):
    """The kernels' working arrays. Nothing in them outlasts a step."""

    # Kernels expect these four to be blank, and so must leave them blank.
    previous_active: np.ndarray  # the previous step's `LiveActivity.active`
    previous_winners: np.ndarray  # and its `LiveActivity.winners`
    input_states: np.ndarray  # (inputs,): 0 for a bit that is off, 1 if it is on, 2 if it is stable too
    column_bytes: np.ndarray  # (columns,): a flag or a small count

    previous_columns: np.ndarray  # a list of the previous step's active columns
    previous_cells: np.ndarray  # a list of their winners, by cell index
    field_overlaps: np.ndarray  # (columns,): the overlap on the segment that each was born with
    grown_overlaps: np.ndarray  # (columns,): the overlap on the best of those that it has grown
    excitation: np.ndarray  # (columns,)
    sort_keys: np.ndarray  # (columns,): the excitation with ties broken
    cell_scores: np.ndarray  # (cells,): for one column at a time
    charges: (
        np.ndarray
    )  # the pooling excitation of each firing column's cells, in turn; 0 in the lowest layer
    preferred_cells: np.ndarray  # the cell that each firing column prefers; NO_CELL in the lowest layer
    indices: np.ndarray  # a list of cells, of columns, of votes, or of the segments of one column
    mask_indices: np.ndarray  # a list of the places at which a mask is on
    new_sources: np.ndarray  # a list of the sources that were drawn for new synapses

    @classmethod
    def of(cls, inputs: int, columns: int, cells: int) -> "Scratch":
        """Make blank arrays for a layer with `inputs` input bits, and `cells` cells in each column."""
        return cls(
            previous_active=np.zeros(columns * cells, np.uint8),
            previous_winners=np.full(columns, NO_CELL, np.int8),
            input_states=np.zeros(inputs, np.uint8),
            column_bytes=np.zeros(columns, np.uint8),
            previous_columns=np.zeros(columns, np.uint16),
            previous_cells=np.zeros(columns, np.uint16),
            field_overlaps=np.zeros(columns, np.int32),
            grown_overlaps=np.zeros(columns, np.uint8),
            excitation=np.zeros(columns),
            sort_keys=np.zeros(columns),
            cell_scores=np.zeros(cells),
            charges=np.zeros(columns * cells, np.float32),
            preferred_cells=np.full(columns, NO_CELL, np.int8),
            indices=np.zeros(columns * (cells + 1) + MAX_COLUMN_SEGMENTS, np.int64),
            mask_indices=np.zeros(max(inputs, columns * cells) + 1, np.uint16),
            new_sources=np.zeros(256, np.uint16),
        )
