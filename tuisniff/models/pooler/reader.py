"""A temporal pooler that reads running text: it takes symbols, and reports how it guessed at each.

A symbol is a whole number, and 0 is the space. The memory, which is the lowest layer, predicts the next one.
The layer above pools over the memory's cells, and is taken to begin a word wherever its columns change.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameters
from tuisniff.models.pooler import TemporalPooler, changes

DEFAULTS = {"memory": "contexts", "rule": "lexicon"}  # where they are not the pooler's


class Reading(NamedTuple):
    """What happened at each step of a batch. Each symbol was guessed before it was learned."""

    columns: np.ndarray  # (steps, layers, columns): 0 if a column is off, or a `Column` for why it is on
    guessed: np.ndarray  # whether the symbol was the one that the memory had thought likeliest
    surprise: np.ndarray  # -log2 of the chance that it had been given
    cuts: np.ndarray  # whether the top layer changed at it


class Reader(TemporalPooler):
    """A pooler whose input is a symbol. `codes` has a row of bits for each, for a memory that is an HTM."""

    # No release had a reader without any of these, so none has a former value.
    PARAMETERS = Parameters(
        *(
            replace(parameter, default=DEFAULTS.get(parameter.name, parameter.default), formerly=None)
            for parameter in TemporalPooler.PARAMETERS
        )
    )

    def __init__(
        self, codes: np.ndarray, rule: Any = DEFAULTS["rule"], seed: int = 0, **settings: Any
    ) -> None:
        self._codes = codes
        super().__init__(codes.shape[1], rule, seed, **settings)

    @property
    def chances(self) -> np.ndarray:
        """How likely the memory thinks each next symbol."""
        return self.lowest.chances.copy()

    def read(self, symbols: ArrayLike, learning: bool = True) -> Reading:
        """Take a step for each of some symbols, learning or not."""
        batch, _ = self._as_batch(symbols)
        before = self.layers[-1].active_columns()
        kinds, steps = self._run(batch, learning, self.layers)
        return Reading(
            columns=kinds.swapaxes(0, 1),
            guessed=steps["guess"] == batch,
            surprise=steps["surprise"].astype(np.float32),
            cuts=changes(before, kinds[-1]),
        )

    def expects(self, x: ArrayLike) -> Any:
        """Return the chance that a symbol, or each of a batch, comes next."""
        batch, single = self._as_batch(x)
        chances = self.lowest.chances[batch]
        return chances.item() if single else chances

    def _as_batch(self, x: ArrayLike) -> tuple[np.ndarray, bool]:
        """Return `x` as a row of symbols, and whether it was a single one."""
        symbols = np.asarray(x)
        count = len(self.lowest.alphabet)
        is_whole = symbols.dtype.kind in "iu" or not symbols.size
        if not is_whole or symbols.ndim > 1 or ((symbols < 0) | (symbols >= count)).any():
            raise UserError(f"a symbol is a whole number from 0 to {count - 1}")
        return symbols.astype(np.int64).ravel(), symbols.ndim == 0
