"""The `self.layer` of a pooling rule: its synapses, and the operations on them.

A pooling rule is a numpy class that runs an upper layer of an HTM (hierarchical temporal memory) stack. At
each step its `respond` chooses the columns and cells that are on, and then its `learn` changes synapses.

A segment is a group of synapses, each of which is connected if its permanence (strength) is high enough.
A column's proximal segments receive the input: it is born with one, its field, and may grow more. A cell's
distal segments receive the layer's own activity, and predict the cell. Votes are weights from each input bit
to a few columns. An input bit is stable if the layer below predicted it. A column bursts if it was not
predicted, and its winner is the one cell that stands for it.

A mask is an array of booleans: (inputs,) for input bits, (columns,) for columns, and (cells, columns) for
cells. Each method checks its arguments, and then calls a compiled function of `UPPER_KERNELS`.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.models.primitives.arguments import as_count, as_mask, as_numbers, as_share, not_finite
from tuisniff.models.primitives.pooling import UPPER_KERNELS
from tuisniff.models.primitives.pooling.buffers import LiveActivity, Scratch
from tuisniff.models.primitives.pooling.synapses import PoolerWiring
from tuisniff.models.primitives.pooling.values import Firing, Response, missing_need


class PoolingLayer:
    """Columns of cells, as a rule sees them.

    A subclass takes it through its steps, and sets `engaged` and `learning` before the rule responds.
    """

    engaged = False  # whether enough of this step's input was predicted
    learning = False  # whether the rule's `learn` will follow its `respond`

    _constants: np.ndarray  # one record of the settings that the kernels read
    _live: LiveActivity  # the layer's activity, in arrays that the kernels change in place
    _has_responded = False  # at this step, so that it may now learn
    _fired: Firing | None = None  # the latest that `fire` gave, which needs no checking
    _of_columns: Firing | None = None  # the latest that was made from a mask of columns
    _response: Response | None = None  # the latest that `response` gave

    def __init__(self, wiring: PoolerWiring, scratch: Scratch, needs: tuple[str, ...]) -> None:
        """`needs` is the rule's `NEEDS`: the kinds of synapse that it may use."""
        self._field = wiring.field
        self._proximal = wiring.proximal
        self._distal = wiring.distal
        self._votes = wiring.votes
        self._tie_breaks = wiring.tie_breaks
        self._scratch = scratch
        self._needs = needs
        self._input_shape = scratch.input_states.shape
        self._column_shape = wiring.tie_breaks.shape
        self._cell_shape = (len(scratch.cell_scores), len(wiring.tie_breaks))
        self._no_columns = frozen(np.zeros(self._column_shape, bool))
        self._no_excitation = frozen(np.zeros(self._column_shape, np.float32))
        self._no_charge = frozen(np.zeros(self._cell_shape, np.float32))
        self._expose_synapses()

    def _expose_synapses(self) -> None:
        """Publish each kind's strengths, from 0 to 200. They are read-only, or an index would go stale."""
        self.field_permanences = _read_only_view(self._field.permanences)
        self.proximal_permanences = _read_only_view(self._proximal.permanences)
        self.distal_permanences = _read_only_view(self._distal.permanences)
        self.vote_strengths = _read_only_view(self._votes.strengths)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._expose_synapses()  # a view is pickled as an array of its own

    # Responding

    def overlap(self, bits: ArrayLike) -> np.ndarray:
        """Return each column's count of connected synapses from `bits`, on its best proximal segment."""
        self._require("field", "overlap")
        mask = as_mask(bits, "the input", self._input_shape)
        overlaps = np.empty(self._column_shape, np.float32)
        UPPER_KERNELS.overlap(self._constants, self._field, self._proximal, self._scratch, mask, overlaps)
        return overlaps

    def support(self, bits: ArrayLike) -> np.ndarray:
        """Return, for each column, the sum of the votes that `bits` give it. A vote is from 0 to 1."""
        self._require("votes", "support")
        mask = as_mask(bits, "the input", self._input_shape)
        support = np.empty(self._column_shape, np.float32)
        UPPER_KERNELS.support(self._votes, self._scratch, mask, support)
        return support

    def inhibit(self, excitation: ArrayLike, count: int) -> np.ndarray:
        """Return a mask of the `count` most excited columns, less any whose excitation is not above 0.

        Ties, and differences of under 0.001, go by a fixed order of the columns.
        """
        numbers = as_numbers(excitation, "the excitation", self._column_shape, np.float64)
        columns = np.zeros(self._column_shape, bool)
        count = as_count(count, len(columns))
        is_finite = UPPER_KERNELS.inhibit(self._tie_breaks, self._scratch, numbers, count, columns)
        if not is_finite:
            raise not_finite("the excitation")
        return columns

    def fire(
        self,
        columns: ArrayLike,
        charge: ArrayLike | None = None,
        *,
        loyal: bool = False,
        keep: ArrayLike | None = None,
    ) -> Firing:
        """Choose the cells of `columns`: those that were predicted, or failing those all, in a burst.

        A cell's `charge` adds to its prediction. If `loyal`, a column prefers its last winner.
        A column of the mask `keep` that was on already fires its last winner alone, and does not burst.
        """
        self._require("distal", "fire")
        if self._has_responded:
            raise UserError("only respond may call fire")
        columns = as_mask(columns, "the columns", self._column_shape).copy()
        charge = self._no_charge if charge is None else _finite_copy(charge, "the charge", self._cell_shape)
        keep = self._no_columns if keep is None else as_mask(keep, "keep", self._column_shape)
        active = np.zeros(self._cell_shape, bool)
        winners = np.zeros(self._cell_shape, bool)
        bursting = np.zeros(self._column_shape, bool)
        UPPER_KERNELS.fire(
            self._constants,
            self._distal,
            self._live,
            self._scratch,
            columns,
            charge,
            bool(loyal),
            keep,
            active,
            winners,
            bursting,
        )
        self._fired = _frozen_firing(columns, active, winners, bursting)
        return self._fired

    def response(
        self,
        cells: Firing | ArrayLike,
        from_input: ArrayLike,
        from_pooling: ArrayLike,
        charge: ArrayLike,
        *,
        bursting: ArrayLike | None = None,
    ) -> Response:
        """Make what `respond` returns. The display, the measures and the layer above all read this.

        `cells` is what `fire` gave, a mask of cells, or a mask of columns, whose first cells then fire.
        `from_input` and `from_pooling`, (columns,), are the excitation that came from the input and from
        pooling. `charge`, (cells, columns), is the pooling excitation that is left for the next step.
        `bursting` says which columns were a surprise, if the rule has its own idea of that.
        """
        firing = self._as_firing(cells)
        if bursting is None:
            bursting = firing.bursting
        else:
            bursting = frozen(as_mask(bursting, "bursting", self._column_shape) & firing.columns)
        pooling = _excitation(from_pooling, "from_pooling", self._no_excitation)
        is_same = charge is from_pooling and self._cell_shape[0] == 1  # so that one copy serves for both
        self._response = Response(
            firing.columns,
            firing.active,
            firing.winners,
            bursting,
            _excitation(from_input, "from_input", self._no_excitation),
            pooling,
            pooling[None] if is_same else _excitation(charge, "the charge", self._no_charge),
            self.engaged,
        )
        return self._response

    # Learning

    def learn_distal(self, cells: ArrayLike) -> None:
        """Teach each of a mask of cells to be predicted by the last step's winners.

        Segments that predicted a cell which did not fire are weakened.
        """
        self._require_to_learn("distal", "learn_distal")
        learners = as_mask(cells, "the cells, such as now.winners,", self._cell_shape)
        UPPER_KERNELS.learn_distal(self._constants, self._distal, self._live, self._scratch, learners.ravel())

    def learn_proximal(self, columns: ArrayLike, active: ArrayLike, stable: ArrayLike) -> None:
        """Teach the input to each of a mask of columns, on the segment that fits it best.

        If none fits, it grows synapses from the `stable` bits. Those also gain more than other `active` ones.
        """
        self._require_to_learn("proximal", "learn_proximal")
        self._learn_input(columns, active, stable, may_grow=True)

    def adapt_field(self, columns: ArrayLike, active: ArrayLike, stable: ArrayLike) -> None:
        """Do as `learn_proximal`, but always on the one segment that a column is born with."""
        self._require_to_learn("field", "adapt_field")
        self._learn_input(columns, active, stable, may_grow=False)

    def vote(self, bits: ArrayLike, columns: ArrayLike, gain: float, decay: float) -> None:
        """Move the votes of `bits` for `columns` `gain` of the way to 1. Multiply their others by `decay`."""
        self._require_to_learn("votes", "vote")
        voters = as_mask(bits, "the input", self._input_shape)
        label = as_mask(columns, "the columns", self._column_shape)
        UPPER_KERNELS.vote(
            self._votes, self._scratch, voters, label, as_share(gain, "gain"), as_share(decay, "decay")
        )

    def _learn_input(self, columns: ArrayLike, active: ArrayLike, stable: ArrayLike, may_grow: bool) -> None:
        """Teach the input to a mask of columns. They learn on grown segments too only if `may_grow`."""
        columns = as_mask(columns, "the columns", self._column_shape)
        active = as_mask(active, "the active input", self._input_shape)
        stable = as_mask(stable, "the stable input", self._input_shape)
        UPPER_KERNELS.learn_proximal(
            self._constants,
            self._field,
            self._proximal,
            self._live,
            self._scratch,
            columns,
            active,
            stable,
            may_grow,
        )

    def _require(self, need: str, primitive: str) -> None:
        """Refuse a call of `primitive` unless the rule has declared `need`."""
        if need not in self._needs:
            raise missing_need(need, primitive)

    def _require_to_learn(self, need: str, primitive: str) -> None:
        """Do as `_require`, and also refuse a call that comes from the rule's `respond`."""
        self._require(need, primitive)
        if not self._has_responded:
            raise UserError(f"only learn may call {primitive}, since respond also runs with learning off")

    def _as_firing(self, cells: Any) -> Firing:
        """Return a `Firing`, given one, a `Response`, a mask of cells or a mask of columns."""
        if cells is self._fired and cells is not None:
            return cells
        if isinstance(cells, Firing | Response):
            return self._checked_firing(cells)
        if self._of_columns is not None and cells is self._of_columns.columns:  # they are being held
            return self._of_columns
        if np.ndim(cells) == 2:
            return self._firing_of_cells(as_mask(cells, "the cells", self._cell_shape).copy())
        columns = as_mask(cells, "the columns", self._column_shape).copy()
        first_cells = np.zeros(self._cell_shape, bool)
        first_cells[0] = columns
        self._of_columns = _frozen_firing(columns, first_cells, first_cells, self._no_columns)
        return self._of_columns

    def _firing_of_cells(self, active: np.ndarray) -> Firing:
        """Derive the other masks. A column's first active cell wins; it bursts if all of several fire."""
        cells = len(active)
        winners = active & (active.cumsum(axis=0) == 1)
        counts = active.sum(axis=0)
        bursting = (counts == cells) & (cells > 1)
        return _frozen_firing(counts > 0, active, winners, bursting)

    def _checked_firing(self, cells: Firing | Response) -> Firing:
        """Return a copy of a firing that the rule made itself, if its masks agree with each other."""
        columns = as_mask(cells.columns, "the columns", self._column_shape).copy()
        active = as_mask(cells.active, "the active cells", self._cell_shape).copy()
        winners = as_mask(cells.winners, "the winners", self._cell_shape).copy()
        bursting = as_mask(cells.bursting, "bursting", self._column_shape) & columns
        if (active.any(axis=0) != columns).any() or (winners.sum(axis=0) != columns).any():
            raise UserError("a column that is on needs an active cell and one winner, and no other has any")
        return _frozen_firing(columns, active, winners, bursting)


def _excitation(value: Any, name: str, zeros: np.ndarray) -> np.ndarray:
    """Return a finite copy of `value` in the shape of `zeros`, or those themselves if it is a plain 0."""
    if type(value) is int and value == 0:
        return zeros
    return _finite_copy(value, name, zeros.shape)


def _finite_copy(value: Any, name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Return `value` as finite float32 numbers of `shape`, in a copy that cannot be changed."""
    numbers = as_numbers(value, name, shape, np.float32)
    if not UPPER_KERNELS.is_finite(numbers.ravel()):
        raise not_finite(name)
    numbers.setflags(write=False)
    return numbers


def _frozen_firing(*masks: np.ndarray) -> Firing:
    """Make the masks read-only, and return them as a `Firing`: columns, active, winners and bursting."""
    for mask in masks:
        mask.setflags(write=False)
    return Firing(*masks)


def _read_only_view(strengths: np.ndarray) -> np.ndarray | None:
    """Return a read-only view, or None if the layer has no synapses of this kind."""
    return frozen(strengths.view()) if strengths.size else None
