"""The `self.layer` of a memory that is an HTM (hierarchical temporal memory) layer.

It has the operations of a pooling rule's layer, and takes its input from a sensor. At each step the memory
calls `fire`, may then learn, and ends with `predict`. A cell's index is `column * cells + cell`.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.models.primitives.pooling import UPPER_KERNELS
from tuisniff.models.primitives.pooling.buffers import InputBatch, LiveActivity, Scratch
from tuisniff.models.primitives.pooling.layer import PoolingLayer
from tuisniff.models.primitives.pooling.synapses import ON, PoolerWiring
from tuisniff.models.primitives.pooling.values import Firing


class SensingLayer(PoolingLayer):
    """Columns of cells, as a memory sees them. The host calls `resume`, `begin` and `end`."""

    input: np.ndarray  # (inputs,): the bits of this step's symbol
    previous: np.ndarray  # the indices of the last step's winners
    previous_bursts: int  # how many of their columns burst
    predicted: np.ndarray  # (columns,): those that the last step predicted
    unbroken: int  # steps since the last gap, once `fire` has been called

    def __init__(self, wiring: PoolerWiring, scratch: Scratch) -> None:
        super().__init__(wiring, scratch, ("field", "distal"))
        self.doubt = wiring.doubt  # a number for each cell, which the memory may learn
        self._no_pooling = np.zeros(self._column_shape, np.float32)
        self._has_predicted = False

    def overlap(self, bits: ArrayLike) -> np.ndarray:
        """Return each column's count of connected synapses from `bits`."""
        overlaps = super().overlap(bits)
        self._live.from_input[:] = overlaps
        return overlaps

    def fire(self, columns: ArrayLike, *arguments: Any, **options: Any) -> Firing:
        """Turn on the cells of `columns` that were predicted, or failing those all of them, in a burst."""
        if self._has_responded or self._has_predicted:
            raise UserError("a step may call fire only once")
        cells = super().fire(columns, *arguments, **options)
        UPPER_KERNELS.begin_step(self._live, self._scratch, False, *cells)
        self.unbroken = self.unbroken + 1 if cells.columns.any() else 0
        self._live.counters["unbroken"] = self.unbroken
        self._has_responded = True
        return cells

    def burst(self) -> Firing:
        """Make every active column burst after all, so that what follows is predicted in no context."""
        self._require_fired("burst")
        assert self._fired is not None
        columns = self._fired.columns
        self._live.active.reshape(len(columns), -1)[columns] = ON
        self._live.winners[columns] = 0
        self._live.bursting[columns] = True
        self._fired = self._firing_of_cells(np.tile(columns, (self._cell_shape[0], 1)))
        return self._fired

    def predict(self) -> np.ndarray:
        """Predict cells from those that are on. Return the share of each symbol's columns that have one."""
        self._require_fired("predict")
        self._finish()
        padded = np.append(self._predicted_columns(), False)  # for the symbols that have no columns
        return padded[self._symbol_columns].mean(axis=1)

    def _require_fired(self, primitive: str) -> None:
        if not self._has_responded:
            raise UserError(f"{primitive} must come after fire, and before the step's one predict")

    def _require_to_learn(self, need: str, primitive: str) -> None:
        self._require(need, primitive)
        self._require_fired(primitive)
        if not self.learning:
            raise UserError(f"{primitive} may be called only if learning")

    def _predicted_columns(self) -> np.ndarray:
        cells = self._live.predicted[: self._live.counters["predicted_cells"][0]]
        columns = np.zeros(self._column_shape, bool)
        columns[cells // self._cell_shape[0]] = True
        return columns

    def _finish(self) -> None:
        """Write the step's output, and find the cells that are predicted next."""
        self._has_responded = False
        self._has_predicted = True
        UPPER_KERNELS.finish_step(
            self._constants, self._distal, self._live, self._scratch, self._no_pooling, *self._destination
        )

    # For the host

    def resume(self, constants: np.ndarray, live: LiveActivity) -> None:
        """Go on from the activity `live`, which is changed in place."""
        self._constants = constants
        self._live = live

    def begin(
        self, bits: np.ndarray, symbol_columns: np.ndarray, destination: tuple[InputBatch, np.ndarray, int]
    ) -> None:
        """Begin a step on the input `bits`. `symbol_columns` has a row of column indices for each symbol.

        `destination` is the output for the layer above, the (steps, columns) codes, and the step's index.
        """
        live = self._live
        columns = live.columns[: live.counters["active_columns"][0]]
        self.input = bits
        self.previous = frozen(columns * self._cell_shape[0] + live.winners[columns])
        self.previous_bursts = int(np.count_nonzero(live.bursting))
        self.predicted = self._predicted_columns()
        self.unbroken = int(live.counters["unbroken"][0])
        self._symbol_columns = symbol_columns
        self._destination = destination
        self._has_predicted = False

    def end(self, cells: object) -> bool:
        """End a step. Return whether the memory called `predict`, and gave the `cells` that are on."""
        is_complete = self._has_predicted and cells is self._fired
        if self._has_responded:  # the working arrays must be left blank
            self._finish()
        self._destination = None  # type: ignore[assignment]
        return is_complete
