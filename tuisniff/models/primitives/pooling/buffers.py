"""The arrays that the kernels read and fill, besides synapses."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tuisniff.models.primitives.pooling.synapses import PLASTICITY

NOBODY = -1  # the winner of an inactive column
MOST_SEGMENTS = 64 * 32  # in one column


class Column(IntEnum):
    """Why a column is active."""

    OFF = 0
    PREDICTED = 1
    BURSTING = 2
    HELD = 3  # with the help of pooling excitation


class Engagement(IntEnum):
    NOT = 0
    NEWLY = 1
    STILL = 2


# The settings that the kernels read by name.
SETTINGS = {
    **dict.fromkeys(("active_columns", "overlap_threshold", "find_ends", "patience"), np.int64),
    **dict.fromkeys(("end_doubt", "surprise_doubt", "doubt_rate", "ending", "ending_rate"), np.float64),
}
CONSTANTS = np.dtype([("key", np.int64), ("distal", PLASTICITY), ("proximal", PLASTICITY), *SETTINGS.items()])

_COUNTS = (
    "start",  # of its bits. The stable ones come first, in rising order
    "stable_end",
    "end",
    "columns",  # active in the layer below
    "foreseen",  # of those, not bursting
    "mistaken",  # predicted there, but inactive
    "went_on",  # 1 if the layer below expected a gap, among other things
)
STEP = np.dtype([*((name, np.int64) for name in _COUNTS), ("anomaly", np.float64)])
_LENGTHS = ("columns", "predicted", "columns_before", "bursts_before")
NUMBERS = np.dtype([(name, np.int64) for name in ("engagement", "unbroken", "moment", *_LENGTHS)])


class FeedBuffers(NamedTuple):
    """A layer's input for some steps. Bits are stable if the layer below predicted them; a sensor's never."""

    bits: np.ndarray  # the indices of those that are on, step after step
    steps: np.ndarray  # a `STEP` each

    @classmethod
    def blank(cls, steps: int, bits: int) -> "FeedBuffers":
        return cls(np.empty(steps * bits + 1, np.uint16), np.zeros(steps, STEP))


class Live(NamedTuple):
    """A layer's activity as the kernels change it in place. A cell's index is `column * cells + cell`."""

    active: np.ndarray  # a byte for each cell
    winners: np.ndarray  # the cell that stands for each active column, or NOBODY
    bursting: np.ndarray  # a byte for each column
    depolarisation: np.ndarray  # active connected synapses on each cell's best segment
    from_input: np.ndarray  # each column's overlap, in the lowest layer
    columns: np.ndarray  # begins with the active ones, in rising order
    predicted: np.ndarray  # begins with the predicted cells
    numbers: np.ndarray  # one of `NUMBERS`, which has the lengths of those lists


class Scratch(NamedTuple):
    """Where the kernels work. Nothing in it outlasts a step, and the first four are left blank."""

    active: np.ndarray  # the last step's, as in `Live`
    winners: np.ndarray
    states: np.ndarray  # OFF, ON or STABLE for each input bit
    marks: np.ndarray  # a byte for each column
    columns: np.ndarray  # the last step's active ones
    cells: np.ndarray  # and their winners
    born: np.ndarray  # each column's overlap on its birth segment
    grown: np.ndarray  # and on the best of its others
    excitation: np.ndarray
    keys: np.ndarray  # the same with ties broken
    scores: np.ndarray  # of the cells of one column
    charges: np.ndarray  # of the cells of each column that fires, in turn; 0 in the lowest layer
    favourites: np.ndarray  # the cell that each of those prefers; NOBODY in the lowest layer
    picked: np.ndarray  # cells, columns, ballots, or the segments of one column
    listed: np.ndarray  # the places at which a mask is on
    drawn: np.ndarray  # sources for new synapses

    @classmethod
    def of(cls, inputs: int, columns: int, cells: int) -> "Scratch":
        return cls(
            active=np.zeros(columns * cells, np.uint8),
            winners=np.full(columns, NOBODY, np.int8),
            states=np.zeros(inputs, np.uint8),
            marks=np.zeros(columns, np.uint8),
            columns=np.zeros(columns, np.uint16),
            cells=np.zeros(columns, np.uint16),
            born=np.zeros(columns, np.int32),
            grown=np.zeros(columns, np.uint8),
            excitation=np.zeros(columns),
            keys=np.zeros(columns),
            scores=np.zeros(cells),
            charges=np.zeros(columns * cells, np.float32),
            favourites=np.full(columns, NOBODY, np.int8),
            picked=np.zeros(columns * (cells + 1) + MOST_SEGMENTS, np.int64),
            listed=np.zeros(max(inputs, columns * cells) + 1, np.uint16),
            drawn=np.zeros(256, np.uint16),
        )
