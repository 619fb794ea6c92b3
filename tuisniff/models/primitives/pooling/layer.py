"""The `self.layer` of a pooling rule: its synapses, and the operations on them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.models.primitives.pooling.arguments import (
    as_amounts,
    as_count,
    as_mask,
    as_numbers,
    as_share,
    not_finite,
)
from tuisniff.models.primitives.pooling.buffers import Live, Scratch
from tuisniff.models.primitives.pooling.compiled import UPPER
from tuisniff.models.primitives.pooling.synapses import Wiring
from tuisniff.models.primitives.pooling.values import Firing, Response, lacking


class PoolingLayer:
    """Columns of cells. Whoever steps it sets `engaged` and `learning` before the rule responds."""

    engaged = False  # whether enough of this step's input was predicted
    learning = False  # whether the rule's `learn` will follow its `respond`

    _constants: np.ndarray
    _live: Live
    _has_responded = False  # at this step, so that it may now learn
    _fired: Firing | None = None  # the latest that `fire` gave, which needs no checking
    _response: Response | None = None  # the latest that `response` gave

    def __init__(self, wiring: Wiring, scratch: Scratch, needs: tuple[str, ...]) -> None:
        self._field = wiring.field
        self._proximal = wiring.proximal
        self._distal = wiring.distal
        self._votes = wiring.votes
        self._tie_breaks = wiring.tie_breaks
        self._scratch = scratch
        self._needs = needs
        self._inputs = scratch.states.shape
        self._columns = wiring.tie_breaks.shape
        self._cells = (*scratch.scores.shape, *self._columns)
        self._no_columns = frozen(np.zeros(self._columns, bool))
        self._no_charge = frozen(np.zeros(self._cells, np.float32))
        self._show_synapses()

    def _show_synapses(self) -> None:
        """Offer each kind's strengths, from 0 to 200. They are read-only, since an index follows them."""
        self.field_permanences = _shown(self._field.permanences)
        self.proximal_permanences = _shown(self._proximal.permanences)
        self.distal_permanences = _shown(self._distal.permanences)
        self.vote_strengths = _shown(self._votes.strengths)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._show_synapses()  # a view is pickled as an array of its own

    # Responding

    def overlap(self, bits: ArrayLike) -> np.ndarray:
        """For each column, the most connected synapses that one of its proximal segments has from `bits`."""
        self._require("field", "overlap")
        mask = as_mask(bits, self._inputs, "the input")
        overlaps = np.empty(self._columns, np.float32)
        UPPER.overlap(self._constants, self._field, self._proximal, self._scratch, mask, overlaps)
        return overlaps

    def support(self, bits: ArrayLike) -> np.ndarray:
        """For each column, the sum of the votes that `bits` give it. A vote is from 0 to 1."""
        self._require("votes", "support")
        support = np.empty(self._columns, np.float32)
        UPPER.support(self._votes, self._scratch, as_mask(bits, self._inputs, "the input"), support)
        return support

    def inhibit(self, excitation: ArrayLike, count: int) -> np.ndarray:
        """A mask of the `count` most excited columns, less any whose excitation is not above 0.

        Ties, and differences of under 0.001, go by a fixed order of the columns.
        """
        numbers = as_numbers(excitation, self._columns, np.float64, "the excitation")
        columns = np.zeros(self._columns, bool)
        if not UPPER.inhibit(
            self._tie_breaks, self._scratch, numbers, as_count(count, len(columns)), columns
        ):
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
        columns = as_mask(columns, self._columns, "the columns").copy()
        charge = self._no_charge if charge is None else as_amounts(charge, self._cells, "the charge")
        keep = self._no_columns if keep is None else as_mask(keep, self._columns, "keep")
        active = np.zeros(self._cells, bool)
        winners = np.zeros(self._cells, bool)
        bursting = np.zeros(self._columns, bool)
        layer = self._constants, self._distal, self._live, self._scratch
        UPPER.fire(*layer, columns, charge, bool(loyal), keep, active, winners, bursting)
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
        """What `respond` returns. The tape, the measures and the layer above all read this.

        `cells` is what `fire` gave, a mask of cells, or a mask of columns, whose first cells then fire.
        `bursting` says which columns were a surprise, if the rule has its own idea of that.
        """
        firing = self._as_firing(cells)
        if bursting is None:
            bursting = firing.bursting
        else:
            bursting = frozen(as_mask(bursting, self._columns, "bursting") & firing.columns)
        self._response = Response(
            firing.columns,
            firing.active,
            firing.winners,
            bursting,
            as_amounts(from_input, self._columns, "from_input"),
            as_amounts(from_pooling, self._columns, "from_pooling"),
            as_amounts(charge, self._cells, "the charge"),
            self.engaged,
        )
        return self._response

    # Learning

    def learn_distal(self, cells: ArrayLike) -> None:
        """Each of a mask of cells learns to be predicted by the last step's winners.

        Segments that predicted a cell which did not fire are weakened.
        """
        self._require_to_learn("distal", "learn_distal")
        learners = as_mask(cells, self._cells, "the cells, such as now.winners,")
        UPPER.learn_distal(self._constants, self._distal, self._live, self._scratch, learners.ravel())

    def learn_proximal(self, columns: ArrayLike, active: ArrayLike, stable: ArrayLike) -> None:
        """Each of a mask of columns learns the input on the segment that fits it best.

        If none fits, it grows synapses from the `stable` bits. Those also gain more than other `active` ones.
        """
        self._require_to_learn("proximal", "learn_proximal")
        self._learn_input(columns, active, stable, grows=True)

    def adapt_field(self, columns: ArrayLike, active: ArrayLike, stable: ArrayLike) -> None:
        """As `learn_proximal`, but always on the one segment that a column is born with."""
        self._require_to_learn("field", "adapt_field")
        self._learn_input(columns, active, stable, grows=False)

    def vote(self, bits: ArrayLike, columns: ArrayLike, gain: float, decay: float) -> None:
        """The votes of `bits` for `columns` go `gain` of the way to 1, and their others keep `decay`."""
        self._require_to_learn("votes", "vote")
        voters = as_mask(bits, self._inputs, "the input")
        label = as_mask(columns, self._columns, "the columns")
        UPPER.vote(
            self._votes, self._scratch, voters, label, as_share(gain, "gain"), as_share(decay, "decay")
        )

    def _learn_input(self, columns: ArrayLike, active: ArrayLike, stable: ArrayLike, grows: bool) -> None:
        columns = as_mask(columns, self._columns, "the columns")
        active = as_mask(active, self._inputs, "the active input")
        stable = as_mask(stable, self._inputs, "the stable input")
        layer = self._constants, self._field, self._proximal, self._live, self._scratch
        UPPER.learn_proximal(*layer, columns, active, stable, grows)

    def _require(self, need: str, primitive: str) -> None:
        if need not in self._needs:
            raise lacking(need, primitive)

    def _require_to_learn(self, need: str, primitive: str) -> None:
        self._require(need, primitive)
        if not self._has_responded:
            raise UserError(f"only learn may call {primitive}, since respond also runs with learning off")

    def _as_firing(self, cells: Any) -> Firing:
        if cells is self._fired and cells is not None:
            return cells
        if isinstance(cells, Firing | Response):
            return self._checked_firing(cells)
        if np.ndim(cells) == 2:
            return self._firing_of_cells(as_mask(cells, self._cells, "the cells").copy())
        columns = as_mask(cells, self._columns, "the columns").copy()
        first_cells = np.zeros(self._cells, bool)
        first_cells[0] = columns
        return _frozen_firing(columns, first_cells, first_cells, self._no_columns)

    def _firing_of_cells(self, active: np.ndarray) -> Firing:
        """A column's first active cell is its winner, and it bursts if it has several cells, all on."""
        winners = active & (active.cumsum(axis=0) == 1)
        counts = active.sum(axis=0)
        bursting = (counts == len(active)) & (len(active) > 1)
        return _frozen_firing(counts > 0, active, winners, bursting)

    def _checked_firing(self, cells: Firing | Response) -> Firing:
        columns = as_mask(cells.columns, self._columns, "the columns").copy()
        active = as_mask(cells.active, self._cells, "the active cells").copy()
        winners = as_mask(cells.winners, self._cells, "the winners").copy()
        bursting = as_mask(cells.bursting, self._columns, "bursting") & columns
        if (active.any(axis=0) != columns).any() or (winners.sum(axis=0) != columns).any():
            raise UserError("a column that is on needs an active cell and one winner, and no other has any")
        return _frozen_firing(columns, active, winners, bursting)


def _frozen_firing(*masks: np.ndarray) -> Firing:
    for mask in masks:
        mask.setflags(write=False)
    return Firing(*masks)


def _shown(strengths: np.ndarray) -> np.ndarray | None:
    """A read-only view, or None if the layer has no synapses of this kind."""
    return frozen(strengths.view()) if strengths.size else None
