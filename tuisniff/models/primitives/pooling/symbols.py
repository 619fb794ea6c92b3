"""Operations on sequences of symbols, for memories and pooling rules. A symbol is a whole number.

A context is the latest few symbols. There are too many contexts to give each a cell of its own, so each is
hashed to one of a fixed number, and memory stays constant however long the text is. Each function checks its
arguments, and then calls a compiled one of `SYMBOL_KERNELS`.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.models.primitives.arguments import as_array, not_finite
from tuisniff.models.primitives.pooling import SYMBOL_KERNELS

INDEX = np.dtype(np.int64)
WEIGHT = np.dtype(np.float32)
CHANCE = np.dtype(np.float64)
DONE, NO_SUCH_CELL, NOT_FINITE = range(3)  # the outcomes of a kernel


def lengthen(contexts: ArrayLike, symbol: int, cells: int) -> np.ndarray:
    """Return the cell of each length of context, once `symbol` has come.

    `contexts[k]` is the cell of the last k symbols, so the new `[k + 1]` follows from the old `[k]` and the
    symbol. The empty context is always cell 0, and any other is a cell from 1 to `cells - 1`.
    """
    shorter = as_cells(contexts)
    if not 2 <= cells < 2**31:
        raise UserError(f"there must be from 2 to 2**31 - 1 cells, not {cells}")
    longer = np.empty_like(shorter)
    SYMBOL_KERNELS.lengthen(shorter, int(symbol), int(cells), longer)
    return longer


def hindsight(belief: ArrayLike, endings: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Carry a belief about the present word's length back in time, by the backward pass of a Markov chain.

    `belief[k]` is the chance that the word has k symbols so far. `endings` has a row for each recent step,
    the latest first: if a word began at that step, the chance of each length for the one before it.

    Return two arrays, for the step before the oldest row: the chance that the word had each length and went
    on, and the chance that it had each length and ended.
    """
    went_on = np.array(belief, CHANCE)
    rows = as_array(endings, "the endings", CHANCE)
    if went_on.ndim != 1 or len(went_on) < 2 or rows.shape[1:] != went_on.shape:
        raise UserError(f"the endings need rows like the belief, but are {rows.shape} for {went_on.shape}")
    ended = np.zeros(len(went_on))
    SYMBOL_KERNELS.hindsight(rows, went_on, ended)
    return went_on, ended


def as_cells(cells: ArrayLike) -> np.ndarray:
    """Return a list of cells as contiguous int64."""
    array = np.asarray(cells)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise UserError(f"cells are a flat array of whole numbers, not {array.dtype} of shape {array.shape}")
    return np.ascontiguousarray(array, INDEX)


class SymbolSynapses:
    """A memory's `self.synapses`. Each cell has a few, and each is a weighted vote for one symbol.

    A synapse whose weight is 0 is not there. So the size does not depend on how many symbols there are.
    """

    learning = False  # the host sets it before the memory's step

    def __init__(self, cells: int, synapses: int, symbols: int) -> None:
        self._symbols = symbols
        self._targets = np.zeros((cells, synapses), np.uint16)
        self._weights = np.zeros((cells, synapses), WEIGHT)
        self._expose()

    def _expose(self) -> None:
        """Publish each synapse's symbol and weight, as read-only (cells, synapses)."""
        self.targets = frozen(self._targets.view())
        self.weights = frozen(self._weights.view())

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the views, which would be copied as arrays of their own."""
        return {name: value for name, value in vars(self).items() if name.startswith("_")}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._expose()

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays themselves, by the names that the host saves them under."""
        return {"targets": self._targets, "weights": self._weights}

    def votes(self, cells: ArrayLike, gains: ArrayLike = 1.0) -> np.ndarray:
        """Return each symbol's sum of the weights that `cells` give it, each times its cell's gain."""
        chosen = as_cells(cells)
        sums = np.zeros(self._symbols, WEIGHT)
        self._check(SYMBOL_KERNELS.votes(self._targets, self._weights, chosen, _each(gains, chosen), sums))
        return sums

    def adjust(self, cells: ArrayLike, rates: ArrayLike, changes: ArrayLike) -> None:
        """Add to each synapse of `cells` its cell's rate, times its symbol's number in `changes`."""
        chosen = self._learners(cells)
        by_symbol = as_array(changes, "the changes", WEIGHT)
        if by_symbol.shape != (self._symbols,):
            raise UserError(f"the changes need shape {(self._symbols,)}, not {by_symbol.shape}")
        rates = _each(rates, chosen)
        self._check(SYMBOL_KERNELS.adjust(self._targets, self._weights, chosen, rates, by_symbol))

    def grow(self, cells: ArrayLike, symbol: int, weights: ArrayLike) -> None:
        """Give each of `cells` that lacks one a synapse to `symbol`, in the place of its weakest."""
        chosen = self._learners(cells)
        if not 0 <= symbol < self._symbols:
            raise UserError(f"a symbol is from 0 to {self._symbols - 1}, not {symbol}")
        weights = _each(weights, chosen)
        self._check(SYMBOL_KERNELS.grow(self._targets, self._weights, chosen, int(symbol), weights))

    def _learners(self, cells: ArrayLike) -> np.ndarray:
        if not self.learning:
            raise UserError("the synapses may change only if learning")
        return as_cells(cells)

    def _check(self, outcome: int) -> None:
        """Raise the error that a kernel's outcome stands for, if any."""
        if outcome == NO_SUCH_CELL:
            raise UserError(f"a cell is from 0 to {len(self._weights) - 1:,}")
        if outcome == NOT_FINITE:
            raise not_finite("a weight")


def _each(values: ArrayLike, cells: np.ndarray) -> np.ndarray:
    """Return a number for each of some cells, given those or one for all."""
    if isinstance(values, int | float):
        each = np.empty(len(cells), WEIGHT)
        each.fill(values)
        return each
    each = np.asarray(values, WEIGHT, order="C")
    if each.shape != cells.shape:
        raise UserError(f"there must be one number, or one for each of {len(cells)} cells, not {each.shape}")
    return each
