"""What a pooling rule is given, and what it gives back. A mask is an array of booleans.

An array with a value for each cell is (cells, columns), so that one for each column applies to all its cells.

A pooling rule is a numpy class that runs an upper layer of an HTM (hierarchical temporal memory) stack. The
layer has columns of cells, and pools by exciting columns so that they stay on through a sequence. A column
bursts if it comes on without having been predicted. A rule's `NEEDS` names the optional parts that it uses.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError


@dataclass
class Below:
    """All that a rule is told of the layer below, at one step."""

    active: np.ndarray  # (inputs,): the cells that are on there
    stable: np.ndarray  # (inputs,): those of them that were predicted
    active_columns: int  # how many of its columns are on
    stable_columns: int  # how many of those did not burst
    wrong_columns: int  # how many it predicted that did not come on
    _expected_gap: bool | None = None  # None unless the rule needs "endings"
    # If it needs "guesses": the symbol that came, the entropy of the memory's chances before it did, and
    # -log2 of the chance that it had been given.
    symbol: int | None = None
    doubt: float | None = None
    surprise: float | None = None

    @property
    def expected_gap(self) -> bool:
        """Whether the layer below thought that this step might be a gap: an empty input after a sequence."""
        if self._expected_gap is None:
            raise missing_need("endings", "below.expected_gap")
        return self._expected_gap


class Firing(NamedTuple):
    """Which cells fire."""

    columns: np.ndarray  # (columns,): those that are on
    active: np.ndarray  # (cells, columns)
    winners: np.ndarray  # (cells, columns): the one cell that stands for each column that is on
    bursting: np.ndarray  # (columns,): those that were not predicted. The layer above calls the rest stable


class Response(NamedTuple):
    """A layer after one step: a `Firing`, and the excitation behind it."""

    columns: np.ndarray
    active: np.ndarray
    winners: np.ndarray
    bursting: np.ndarray
    from_input: np.ndarray  # (columns,): what the input brought to the competition
    from_pooling: np.ndarray  # (columns,): what pooling brought. An active column with any counts as held
    charge: np.ndarray  # (cells, columns): the pooling excitation that is left for the next step
    engaged: bool  # whether the layer recognised its input


def missing_need(need: str, used: str) -> UserError:
    """Return the error for a rule that has `used` something without declaring the `need` for it."""
    return UserError(f'{used} needs "{need}"; add it to the NEEDS of the class')
