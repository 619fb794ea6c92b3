"""The `Patterns` that every reader of pattern files returns, and the limits on their size and number.

A pattern is one input for a network: a small grey picture, or a row of a table of measurements.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.stimuli.patterns.patches import Photographs

MAX_SIDE = 64
MAX_COLUMNS = 2000  # of measurements
MAX_PATTERNS = 1_000_000
MAX_PIXELS = 250_000_000  # a gigabyte of values


class Columns(NamedTuple):
    """What the values of a table of measurements stand for."""

    headings: list[str]
    ends: np.ndarray  # (2, columns): each column's lowest and highest value, which became -1 and 1
    filled: int  # cells that had no value, and got their column's median


@dataclass(frozen=True, eq=False)
class Patterns:
    """Pictures of one size, with a name each. Patterns that share a name are one class."""

    values: np.ndarray  # (count, height, width) float32, from -1 (white) to 1 (black)
    names: list[str]
    photographs: Photographs | None = None  # set if `values` are patches cut from them
    columns: Columns | None = None  # set if `values` are measurements, (count, 1, columns), and not pixels
    photograph_names: list[str] = field(default_factory=list)
    class_column: str = ""  # the heading of the table's column that gave the names, if another might have
    ends: tuple[float, float] | None = None  # for pixels that were numbers: those that became -1 and 1

    @property
    def photograph(self) -> np.ndarray | None:
        """The first photograph, (height, width) from -1 to 1, if `values` are patches."""
        return None if self.photographs is None else self.photographs[0]

    def __len__(self) -> int:
        return len(self.values)


def check_extent(count: int, height: int, width: int) -> None:
    """Refuse a set that is empty or past the limits."""
    if 0 in (count, height, width):
        raise UserError("it holds no patterns")
    if max(height, width) > MAX_SIDE:
        raise UserError(f"a pattern may be at most {MAX_SIDE}x{MAX_SIDE}, and these are {width}x{height}")
    check_count(count, height * width)


def check_count(count: int, pixels: int) -> None:
    """Refuse `count` patterns of so many `pixels` each, if that is too many."""
    if count > MAX_PATTERNS or count * pixels > MAX_PIXELS:
        raise UserError(f"a set may hold {MAX_PATTERNS:,} patterns and {MAX_PIXELS:,} pixels; split it")


def numbered(count: int) -> list[str]:
    """Return names for patterns that came without any."""
    return [f"pattern {number}" for number in range(1, count + 1)]


def named_or_numbered(names: list[str]) -> list[str]:
    """Replace each empty name with a numbered one."""
    return [name or default for name, default in zip(names, numbered(len(names)), strict=True)]
