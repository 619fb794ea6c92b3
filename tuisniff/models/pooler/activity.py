"""What a layer of an HTM (hierarchical temporal memory) stack is doing at one step, as it is saved and shown.

A layer has columns of cells. A column bursts if it is active but was not predicted, and is held if pooling
excitation, which keeps columns on through a sequence, helped to turn it on. A cell is predicted through its
segments, which are groups of synapses. The same activity has two other forms: `LiveActivity`, the flat arrays
that the compiled kernels change, and `Response`, the masks that a pooling rule (a numpy class) is given.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuisniff.core.state import frozen
from tuisniff.models.primitives.pooling.buffers import COUNTERS, NO_CELL, Column, LiveActivity
from tuisniff.models.primitives.pooling.values import Response


@dataclass
class Activity:
    """A layer after one step. Its arrays never change."""

    active: np.ndarray  # (columns, cells)
    winners: np.ndarray  # (columns,): the cell that stands for each active column, or NO_CELL
    bursting: np.ndarray  # (columns,)
    depolarisation: np.ndarray  # (columns, cells): active connected synapses on each cell's best segment
    pooling: np.ndarray  # (columns, cells): the pooling excitation left for the next step
    from_input: np.ndarray  # (columns,): what the input brought to this step's competition
    from_pooling: np.ndarray  # (columns,): what pooling brought
    engagement: int = 0  # whether the layer recognises its input: 0 if not, 1 if newly, 2 if still
    unbroken: int = 0  # steps since the last empty input. Only the lowest layer counts them
    moment: int = 0  # steps so far, from which its random numbers follow

    @classmethod
    def rest(cls, columns: int, cells: int) -> "Activity":
        """Return the activity of a layer that has had no input."""
        return cls(
            active=np.zeros((columns, cells), bool),
            winners=np.full(columns, NO_CELL, np.int8),
            bursting=np.zeros(columns, bool),
            depolarisation=np.zeros((columns, cells), np.uint8),
            pooling=np.zeros((columns, cells), np.float32),
            from_input=np.zeros(columns, np.float32),
            from_pooling=np.zeros(columns, np.float32),
        )

    @cached_property
    def columns(self) -> np.ndarray:
        """The indices of the active columns."""
        return (self.winners != NO_CELL).nonzero()[0]

    @cached_property
    def kinds(self) -> np.ndarray:
        """A code for each column: 0 if it is off, or else the `Column` PREDICTED, BURSTING or HELD."""
        kinds = np.zeros(len(self.winners), np.uint8)
        on = self.columns
        unless_held = np.where(self.bursting[on], Column.BURSTING.value, Column.PREDICTED.value)
        kinds[on] = np.where(self.from_pooling[on] > 0, Column.HELD.value, unless_held)
        return kinds

    @property
    def anomaly(self) -> float:
        """The share of the active columns that are bursting."""
        return np.count_nonzero(self.bursting) / max(len(self.columns), 1)

    @property
    def states(self) -> np.ndarray:
        """A flat array of 0 or 1 for each cell."""
        return self.active.ravel().view(np.uint8)

    @classmethod
    def of(
        cls, live: LiveActivity, pooling: np.ndarray, from_input: np.ndarray, from_pooling: np.ndarray
    ) -> "Activity":
        """Copy the kernels' activity, and add the excitation that is given."""
        counters = live.counters[0]
        columns = len(live.winners)
        return cls(
            active=live.active.copy().view(bool).reshape(columns, -1),
            winners=live.winners.copy(),
            bursting=live.bursting.copy().view(bool),
            depolarisation=live.depolarisation.copy().reshape(columns, -1),
            pooling=pooling,
            from_input=from_input,
            from_pooling=from_pooling,
            engagement=int(counters["engagement"]),
            unbroken=int(counters["unbroken"]),
            moment=int(counters["moment"]),
        )

    def as_live(self, predicted: np.ndarray) -> LiveActivity:
        """Return a copy for the kernels, in which the cells that `predicted` lists are expected next."""
        # The kernels' lists have a fixed size, and `counters` says how much of each is in use.
        column_list = np.zeros(len(self.winners), np.int64)
        column_list[: len(self.columns)] = self.columns
        predicted_list = np.zeros(self.active.size, np.int64)
        predicted_list[: len(predicted)] = predicted
        counters = np.zeros(1, COUNTERS)
        counters["engagement"] = self.engagement
        counters["unbroken"] = self.unbroken
        counters["moment"] = self.moment
        counters["active_columns"] = len(self.columns)
        counters["predicted_cells"] = len(predicted)
        return LiveActivity(
            active=self.active.ravel().astype(np.uint8),
            winners=self.winners.copy(),
            bursting=self.bursting.astype(np.uint8),
            depolarisation=self.depolarisation.flatten(),
            from_input=self.from_input.copy(),
            columns=column_list,
            predicted=predicted_list,
            counters=counters,
        )

    def as_response(self) -> Response:
        """Return a read-only copy for a rule, whose arrays of cells are (cells, columns)."""
        cells = np.arange(self.active.shape[1])
        return Response(
            columns=frozen(self.winners != NO_CELL),
            active=frozen(self.active.T.copy()),
            winners=frozen(cells[:, None] == self.winners),
            bursting=frozen(self.bursting.copy()),
            from_input=frozen(self.from_input.copy()),
            from_pooling=frozen(self.from_pooling.copy()),
            charge=frozen(self.pooling.T.copy()),
            engaged=bool(self.engagement),
        )
