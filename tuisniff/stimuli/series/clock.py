"""Finds the columns of a table that give each row's time, and reads them.

A `Layout` describes the table from its first rows. For each column it has one of `headings`, which is the
name in lower case or "", and one of `kinds`, which says whether the column holds numbers, times, words or
nothing. Its `sample` is the text of the first rows of data, as (rows, columns).

A column that seems to hold times in an unreadable form is still chosen, so that reading it gives an error and
the times are not silently ignored.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_high

import numpy as np

from tuisniff.stimuli.tables.headings import (
    DATE_HEADING,
    DATE_PART_HEADINGS,
    TIME_HEADING,
    TIME_OF_DAY_HEADING,
)
from tuisniff.stimuli.tables.kinds import EMPTY, NUMBER, TIME, WORD
from tuisniff.stimuli.tables.layout import Layout
from tuisniff.stimuli.tables.numbers import parse_loosely
from tuisniff.stimuli.tables.times import TimeReader, time_unit_of, times_from_counts

_DIGIT_DATE = re.compile(r"(19|20)\d\d(0\d|1[0-2])([0-3]\d(\d{4}|\d{6})?)?")  # 202401, 20240131, 202401312359
_MONTH_HEADING = re.compile(r"(year ?)?month|monat|mois|mes|period|yyyy ?mm|ym")
_STARTS_WITH_HOUR = re.compile(r"\d\d?:")
_YEAR = re.compile(r"\d{4}")
# How the columns of year, month, day, hour, minute and second are joined, by how many of them there are.
_DATE_PART_TEMPLATES = {
    1: "{}",
    2: "{}-{}",
    3: "{}-{}-{}",
    4: "{}-{}-{} {}:0",
    5: "{}-{}-{} {}:{}",
    6: "{}-{}-{} {}:{}:{}",
}
# What numbers with no telling heading must be like, to be taken for times.
_LEAST_TIMESTAMP = 1e7  # 20240131 and all recent Unix times are larger
_SHARE_IN_ORDER = 0.9
_STEP_TOLERANCE = 1e-4  # of a day, which allows for the rounding of a spreadsheet's times
_LONGEST_STEP = 0.99  # of a day; numbers that go by ones are more likely a count


@dataclass(frozen=True)
class TimeColumns:
    """The columns that give a row's time, and how it is written in them."""

    columns: list[int]
    template: str = "{}"  # joins their cells into one text
    unit: str = ""  # if the times are counts: a spreadsheet's days, or Unix seconds and so on
    dated: bool = True  # false for times of day alone


class Clock:
    """Reads the times of a table's rows. `columns` is empty if the table has none."""

    def __init__(self, layout: Layout, taken: Sequence[int] = ()) -> None:
        """The columns that are `taken` hold values, and are not searched for times."""
        self._found = _TimeColumnSearch(layout, taken).find()
        self.columns = self._found.columns
        self._number_reader = layout.number_reader()
        self._time_reader = TimeReader(self._found.dated)

    def read(self, columns: np.ndarray, lines: Sequence[int]) -> tuple[np.ndarray, dict[int, str]]:
        """Read the cells of its columns. Return the times, and a message by line number for each bad one.

        `columns` is their text as (columns, rows), and `lines` has each row's line number. The times are
        datetime64[ms], with NaT for a bad one.
        """
        if len(columns) == 1:
            cells = columns[0]
        else:
            cells = np.array(list(map(self._found.template.format, *columns)), object)
        if self._found.unit:
            times = times_from_counts(self._number_reader.read(cells), self._found.unit)
        else:
            times = self._time_reader.read(cells, lines)

        faults = {}
        for row in np.flatnonzero(np.isnat(times)).tolist():
            faults[lines[row]] = (
                f"line {lines[row]}: {cells[row][:40]!r} is not a date or time that can be read; "
                "write it as 2024-01-31 23:59"
            )
        return times, faults


class _TimeColumnSearch:
    """Tries each way in which a table may give its times, going by its headings and its first rows."""

    def __init__(self, layout: Layout, taken: Sequence[int]) -> None:
        self._layout = layout
        self._headings = layout.headings
        self._kinds = layout.kinds
        self._cells = layout.sample.T  # (columns, rows)
        self._typical = [_typical_cell(cells) for cells in self._cells]
        # Each of these is a list of columns.
        self._free = [column for column in range(layout.width) if column not in taken]
        self._headed_as_time = [column for column in self._free if self._has_heading(column, TIME_HEADING)]
        self._times_of_day = list(filter(self._holds_time_of_day, self._free))
        self._numeric_times = list(filter(self._may_hold_numeric_time, self._free))
        self._numeric_times += filter(self._holds_digit_month, self._free)

    def find(self) -> TimeColumns:
        """Return what the first successful way finds, or no columns if the table has no times."""
        ways = (
            self._dates,
            self._counted_times,
            self._date_parts,
            self._unknown_format,
            self._time_of_day_alone,
        )
        for way in ways:
            if found := way():
                return self._with_am_or_pm(found)
        return TimeColumns([])

    def _dates(self) -> TimeColumns | None:
        """Look for a column such as `2024-01-31 23:59` or `20240131`, with any time of day beside it."""
        written = [column for column in self._free if self._kinds[column] == TIME]
        dates = [column for column in written if column not in self._times_of_day]
        if not dates:
            dates = [column for column in self._numeric_times if _DIGIT_DATE.fullmatch(self._typical[column])]
        if not dates:
            return None
        # Another column of dates, such as the start of the run, varies less.
        date = max(dates, key=lambda column: (self._count_distinct(column), column in self._headed_as_time))
        if ":" in self._typical[date]:
            return TimeColumns([date])
        return self._with_time_of_day(date)

    def _with_time_of_day(self, date: int) -> TimeColumns:
        """Join a column of dates to the one that gives the time of day, if there is one."""
        for column in self._times_of_day:
            if column in self._headed_as_time or abs(column - date) == 1:
                return TimeColumns([date, column], "{} {}")
        for column in self._free:
            if self._headings[column] == "hour":
                return TimeColumns([date, column], "{} {}:00")
        # Where dates repeat, a time of day such as 930 must not be ignored. Choosing it gives an error.
        if self._count_distinct(date) < len(self._cells[date]):
            for column in self._numeric_times:
                if column != date and self._has_heading(column, TIME_OF_DAY_HEADING):
                    return TimeColumns([date, column], "{} {}")
        return TimeColumns([date])

    def _counted_times(self) -> TimeColumns | None:
        """Look for Unix times such as 1706745540, or a spreadsheet's days such as 45322.5.

        `time_unit_of` tells the unit from the size of the numbers, and gives "" if none fits.
        """
        for column in self._numeric_times:
            if unit := time_unit_of(parse_loosely(self._cells[column])):
                return TimeColumns([column], unit=unit)
        return None

    def _date_parts(self) -> TimeColumns | None:
        """Look for columns headed year, month, day and so on, as far as they go."""
        free_headings = [self._headings[column] for column in self._free]
        parts = []
        for heading in DATE_PART_HEADINGS:
            if heading not in free_headings:
                break
            parts.append(self._headings.index(heading))
        if not parts or not _YEAR.fullmatch(self._typical[parts[0]]):
            return None
        if len(parts) == 3 and self._times_of_day:
            return TimeColumns([*parts, self._times_of_day[0]], "{}-{}-{} {}")
        return TimeColumns(parts, _DATE_PART_TEMPLATES[len(parts)])

    def _unknown_format(self) -> TimeColumns | None:
        """Look for a column that is headed as times but was not recognised, so that reading it fails.

        Plain numbers under `time` are left alone, since they may count from the start of the run.
        """
        for column in self._headed_as_time:
            if self._kinds[column] == WORD and re.search(r"\d", self._typical[column]):
                return TimeColumns([column])
        for column in self._headed_as_time:
            if self._kinds[column] != EMPTY and self._has_heading(column, DATE_HEADING):
                return TimeColumns([column])
        return None

    def _time_of_day_alone(self) -> TimeColumns | None:
        """Look for a column such as `23:59:00` that comes first, or has no heading or one for times."""
        for column in self._times_of_day:
            if column == 0 or column in self._headed_as_time or not self._headings[column]:
                return TimeColumns([column], dated=False)
        return None

    def _with_am_or_pm(self, found: TimeColumns) -> TimeColumns:
        """Add the next column if it holds the AM or PM that a space has cut from the time of day."""
        last = found.columns[-1]
        following = last + 1
        if following == self._layout.width or self._kinds[last] != TIME:
            return found
        cells = self._cells[following]
        if sum(cell.upper() in ("AM", "PM") for cell in cells) <= len(cells) / 2:
            return found
        return replace(found, columns=[*found.columns, following], template=found.template + " {}")

    def _has_heading(self, column: int, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.fullmatch(self._headings[column]))

    def _count_distinct(self, column: int) -> int:
        return len(set(self._cells[column]))

    def _holds_time_of_day(self, column: int) -> bool:
        """Whether it holds times that start with the hour, such as 23:59, and so have no date before them."""
        return self._kinds[column] == TIME and bool(_STARTS_WITH_HOUR.match(self._typical[column]))

    def _holds_digit_month(self, column: int) -> bool:
        """Whether it holds numbers such as 202401 under a heading such as `month`."""
        return self._has_heading(column, _MONTH_HEADING) and bool(
            _DIGIT_DATE.fullmatch(self._typical[column])
        )

    def _may_hold_numeric_time(self, column: int) -> bool:
        """Whether it holds numbers that its heading, or else their size and order, suggest are times."""
        if self._kinds[column] != NUMBER or not self._typical[column]:
            return False
        if column in self._headed_as_time:
            return True
        heading = self._headings[column]
        is_first_of_several = column == 0 and self._layout.width > 1
        if heading and (not is_first_of_several or heading.endswith("id")):
            return False

        numbers = np.nan_to_num(parse_loosely(self._cells[column])).clip(0, 1e30)
        steps = np.diff(numbers)
        if is_first_of_several and _are_equal_fractions_of_a_day(steps):
            return True
        if column > 0 and not steps.any():
            return False
        return bool(np.median(numbers) > _LEAST_TIMESTAMP) and _mostly_go_one_way(steps)


def _typical_cell(cells: np.ndarray) -> str:
    """Return the middle one of the filled cells in sorted order, which a few bad cells do not change."""
    filled = [cell for cell in cells if cell]
    return median_high(filled) if filled else ""


def _are_equal_fractions_of_a_day(steps: np.ndarray) -> bool:
    """Whether the steps between rows are equal and less than 1, as those of a spreadsheet's times are."""
    return bool(steps.any() and np.ptp(steps) < _STEP_TOLERANCE and abs(steps[0]) < _LONGEST_STEP)


def _mostly_go_one_way(steps: np.ndarray) -> bool:
    """Whether nearly all the steps between rows are upwards, or nearly all downwards. Zero counts as both."""
    return bool(max((steps >= 0).sum(), (steps <= 0).sum()) >= _SHARE_IN_ORDER * len(steps))
