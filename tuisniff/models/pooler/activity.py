"""What a layer is doing at one step, as it is saved and shown."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuisniff.core.state import frozen
from tuisniff.models.primitives.pooling.buffers import NOBODY, NUMBERS, Column, Live
from tuisniff.models.primitives.pooling.values import Response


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
        kinds = np.zeros(len(self.winners), np.uint8)
        on = self.columns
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

    @classmethod
    def of(
        cls, live: Live, pooling: np.ndarray, from_input: np.ndarray, from_pooling: np.ndarray
    ) -> "Activity":
        """A copy of `live`, with the excitation that is given."""
        engagement, unbroken, moment, *_ = live.numbers.item()
        columns = len(live.winners)
        return cls(
            live.active.copy().view(bool).reshape(columns, -1),
            live.winners.copy(),
            live.bursting.copy().view(bool),
            live.depolarisation.copy().reshape(columns, -1),
            pooling,
            from_input,
            from_pooling,
            engagement,
            unbroken,
            moment,
        )

    def as_live(self, predicted: np.ndarray) -> Live:
        """A copy for the kernels, in which the cells that `predicted` lists are expected next."""
        columns = np.zeros(len(self.winners), np.int64)
        columns[: len(self.columns)] = self.columns
        cells = np.zeros(self.active.size, np.int64)
        cells[: len(predicted)] = predicted
        numbers = self.engagement, self.unbroken, self.moment, len(self.columns), len(predicted), 0, 0
        return Live(
            self.active.ravel().astype(np.uint8),
            self.winners.copy(),
            self.bursting.astype(np.uint8),
            self.depolarisation.flatten(),
            self.from_input.copy(),
            columns,
            cells,
            np.array([numbers], NUMBERS),
        )

    def as_response(self) -> Response:
        """A copy for a rule."""
        cells = np.arange(self.active.shape[1])
        return Response(
            columns=frozen(self.winners != NOBODY),
            active=frozen(self.active.T.copy()),
            winners=frozen(cells[:, None] == self.winners),
            bursting=frozen(self.bursting.copy()),
            from_input=frozen(self.from_input.copy()),
            from_pooling=frozen(self.from_pooling.copy()),
            charge=frozen(self.pooling.T.copy()),
            engaged=bool(self.engagement),
        )
