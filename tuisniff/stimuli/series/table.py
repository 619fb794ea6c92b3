"""Loads a time series from a table that has a column of values, and perhaps one of times.

The table is a text such as CSV, or a workbook. A column of measurements is one of numbers that are not row
numbers or parts of a date.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.stimuli.reading import naming_in_errors, table_lines

MAX_ROWS = 1_000_000


@dataclass(frozen=True)
class Series:
    """A sequence of measurements, with their times if those are known."""

    values: np.ndarray  # float64, oldest first; NaN where a value is missing
    times: np.ndarray | None = None  # datetime64[ms] on the local clock
    name: str = "value"

    @property
    def period(self) -> float | None:
        """The usual number of seconds between rows."""
        if self.times is None or len(self.times) < 2:
            return None
        seconds = float(np.median(np.diff(self.times) / np.timedelta64(1, "s")))
        return seconds if seconds != 0 else None


def load_series(path: str | Path, column: str | int | None = None) -> Series:
    """Read the column with that name or number, or else `value`, or else the only one of measurements."""
    from tuisniff.stimuli.series.reader import read_whole  # pandas is slow to import

    with naming_in_errors(path), table_lines(Path(path).expanduser()) as lines:
        value_parts = [np.empty(0)]
        time_parts = []
        for rows in read_whole(lines, column):  # a batch at a time
            if rows.problems:
                raise UserError(rows.problems[0])
            [(name, part)] = rows.values.items()
            value_parts.append(part)
            if rows.times is not None:
                time_parts.append(rows.times)
            newest_first = rows.newest_first
            if sum(map(len, value_parts)) > MAX_ROWS:
                raise UserError(f"a series may have at most {MAX_ROWS:,} rows; split the file")
        values = np.concatenate(value_parts)
        if np.isfinite(values).sum() < 2:
            raise UserError("a series needs at least two values")

    direction = -1 if newest_first else 1
    times = frozen(np.concatenate(time_parts)[::direction].copy()) if time_parts else None
    return Series(frozen(values[::direction].copy()), times, name)


def holds_series(path: Path) -> bool:
    """Whether a table is a time series: it has times, or one column of measurements.

    The alternative is a set of patterns, in which each row is one input, such as the pixels of a picture.
    """
    from tuisniff.stimuli.series.clock import Clock  # pandas is slow to import
    from tuisniff.stimuli.series.columns import candidate_columns
    from tuisniff.stimuli.tables.layout import Layout
    from tuisniff.stimuli.tables.rows import rows_of

    with naming_in_errors(path), table_lines(path) as lines:
        layout = Layout(rows_of(lines))  # its delimiter, header and kinds of column
        clock = Clock(layout)  # its `columns` are those that give the time
        try:
            return bool(clock.columns) or len(candidate_columns(layout, clock)) == 1
        except UserError:  # what will not do as a series may as patterns
            return False
