"""What a layer is doing at one step, and what it passes up."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

NOBODY = -1  # the winner of an inactive column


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
NUMBERS = np.dtype([(name, np.int64) for name in ("engagement", "clear", "unbroken", "moment", *_LENGTHS)])


class Feed(NamedTuple):
    """A layer's input for some steps. Bits are stable if the layer below predicted them; a sensor's never."""

    bits: np.ndarray  # the indices of those that are on, step after step
    steps: np.ndarray  # a `STEP` each

    @classmethod
    def blank(cls, steps: int, bits: int) -> "Feed":
        return cls(np.empty(steps * bits + 1, np.uint16), np.zeros(steps, STEP))


@dataclass
class Activity:
    """A layer after one step. Its arrays never change."""

    active: np.ndarray  # (columns, cells)
    winners: np.ndarray  # (columns,): the cell that stands for each active column, or NOBODY
    bursting: np.ndarray  # (columns,)
    depolarisation: np.ndarray  # (columns, cells): active connected synapses on each cell's best segment
    pooling: np.ndarray  # (columns, cells): the pooling excitation left for the next step
    from_input: np.ndarray  # (columns,): what the input brought to this step's competition
    from_pooling: np.ndarray  # (columns,): what pooling brought
    engagement: int = 0  # an `Engagement`
    clear: bool = False  # the input was stable, and had one reading only (rule `forks`)
    unbroken: int = 0  # steps since the last gap (the lowest layer)
    moment: int = 0  # steps so far, from which chance is drawn

    @classmethod
    def rest(cls, columns: int, cells: int) -> "Activity":
        return cls(
            np.zeros((columns, cells), bool),
            np.full(columns, NOBODY, np.int8),
            np.zeros(columns, bool),
            np.zeros((columns, cells), np.uint8),
            np.zeros((columns, cells), np.float32),
            np.zeros(columns, np.float32),
            np.zeros(columns, np.float32),
        )

    @cached_property
    def columns(self) -> np.ndarray:
        """The indices of the active columns."""
        return (self.winners != NOBODY).nonzero()[0]

    @cached_property
    def kinds(self) -> np.ndarray:
        """A `Column` for each column."""
        kinds, on = np.zeros(len(self.winners), np.uint8), self.columns
        kinds[on] = np.where(self.from_pooling[on] > 0, Column.HELD, Column.PREDICTED + self.bursting[on])
        return kinds

    @property
    def anomaly(self) -> float:
        """The share of the active columns that are bursting."""
        return np.count_nonzero(self.bursting) / max(len(self.columns), 1)

    @property
    def states(self) -> np.ndarray:
        """OFF or ON for each cell."""
        return self.active.ravel().view(np.uint8)


class Live(NamedTuple):
    """An `Activity` as the kernels change it in place: flat, with bytes for booleans, and with two lists."""

    active: np.ndarray
    winners: np.ndarray
    bursting: np.ndarray
    depolarisation: np.ndarray
    pooling: np.ndarray
    from_input: np.ndarray
    from_pooling: np.ndarray
    columns: np.ndarray  # begins with the active ones, in rising order
    predicted: np.ndarray  # begins with the predicted cells
    numbers: np.ndarray  # one of `NUMBERS`, which has the lengths of those lists

    @classmethod
    def of(cls, now: Activity, predicted: np.ndarray) -> "Live":
        columns, cells = np.empty(len(now.winners), np.int64), np.empty(now.active.size, np.int64)
        columns[: len(now.columns)], cells[: len(predicted)] = now.columns, predicted
        numbers = now.engagement, now.clear, now.unbroken, now.moment, len(now.columns), len(predicted), 0, 0
        return cls(
            now.active.ravel().astype(np.uint8),
            now.winners.copy(),
            now.bursting.astype(np.uint8),
            now.depolarisation.flatten(),
            now.pooling.flatten(),
            now.from_input.copy(),
            now.from_pooling.copy(),
            columns,
            cells,
            np.array([numbers], NUMBERS),
        )

    def activity(self, pooling: np.ndarray | None) -> Activity:
        """A copy. A layer that never pools gives its `pooling`, which is then shared."""
        engagement, clear, unbroken, moment, *_ = self.numbers.item()
        columns = len(self.winners)
        return Activity(
            self.active.copy().view(bool).reshape(columns, -1),
            self.winners.copy(),
            self.bursting.copy().view(bool),
            self.depolarisation.copy().reshape(columns, -1),
            self.pooling.copy().reshape(columns, -1) if pooling is None else pooling,
            self.from_input.copy(),
            self.from_pooling.copy(),
            engagement,
            bool(clear),
            unbroken,
            moment,
        )


class Room(NamedTuple):
    """Where the kernels work. Nothing in it outlasts a step, and the first four are left blank."""

    active: np.ndarray  # the last step's, as in `Live`
    winners: np.ndarray
    states: np.ndarray  # OFF, ON or STABLE for each input bit
    marks: np.ndarray  # a byte for each column
    columns: np.ndarray  # the last step's active ones
    cells: np.ndarray  # and their winners
    born: np.ndarray  # each column's overlap on its birth segment
    grown: np.ndarray  # and on the best of its others
    steady: np.ndarray  # its overlap with the stable bits alone
    excitation: np.ndarray
    keys: np.ndarray  # the same with ties broken
    scores: np.ndarray  # of the cells of one column
    picked: np.ndarray  # cells, columns, ballots, or the segments of one column
    drawn: np.ndarray  # sources for new synapses

    @classmethod
    def of(cls, inputs: int, columns: int, cells: int) -> "Room":
        return cls(
            active=np.zeros(columns * cells, np.uint8),
            winners=np.full(columns, NOBODY, np.int8),
            states=np.zeros(inputs, np.uint8),
            marks=np.zeros(columns, np.uint8),
            columns=np.zeros(columns, np.uint16),
            cells=np.zeros(columns, np.uint16),
            born=np.zeros(columns, np.int32),
            grown=np.zeros(columns, np.uint8),
            steady=np.zeros(columns, np.float32),
            excitation=np.zeros(columns),
            keys=np.zeros(columns),
            scores=np.zeros(cells),
            picked=np.zeros(columns + 2048, np.int64),
            drawn=np.zeros(256, np.uint16),
        )
