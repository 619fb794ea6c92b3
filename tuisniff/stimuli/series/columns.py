"""Which columns of a table tell the time, and which hold measurements."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from statistics import median_high

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.stimuli.reading import SeveralColumns
from tuisniff.stimuli.tables.kinds import EMPTY, NUMBER, TIME, WORD
from tuisniff.stimuli.tables.layout import CLOCK, DATE, HEAD, WHEN, Layout
from tuisniff.stimuli.tables.numbers import readings
from tuisniff.stimuli.tables.rows import Row
from tuisniff.stimuli.tables.times import Times, counted, unit_of

_PARTS = ("year", "month", "day", "hour", "minute", "second")
CALENDAR = (*_PARTS, "week", "weekday", "day of week", "quarter")
_DIGIT_DATE = re.compile(r"(19|20)\d\d(0\d|1[0-2])([0-3]\d(\d{4}|\d{6})?)?")
_MONTH = re.compile(r"(year ?)?month|monat|mois|mes|period|yyyy ?mm|ym")
_NONE = "it holds no column of measurements, only times, words or row numbers"


class Clock:
    """The columns that tell the time, if any do, and how they are read."""

    def __init__(self, layout: Layout, taken: Sequence[int] = ()) -> None:
        self._numbers = layout.numbers()
        self._times = Times()
        self._form = "{} {}"
        self._unit = ""
        self.columns = self._find(layout, [column for column in range(layout.width) if column not in taken])
        if self.columns and _holds_am_or_pm(layout, self.columns[-1] + 1):
            self._form = " ".join([self._form if len(self.columns) > 1 else "{}", "{}"])
            self.columns.append(self.columns[-1] + 1)

    def read(self, columns: np.ndarray, lines: Sequence[int]) -> tuple[np.ndarray, dict[int, str]]:
        """The times, and by line what is wrong with those that cannot be read."""
        cells = columns[0] if len(columns) == 1 else np.array(list(map(self._form.format, *columns)), object)
        unit = self._unit
        times = counted(self._numbers.read(cells), unit) if unit else self._times.read(cells, lines)
        fault = "line {}: {!r} is not a date or time that can be read; write it as 2024-01-31 23:59"
        unread = np.flatnonzero(np.isnat(times)).tolist()
        return times, {lines[row]: fault.format(lines[row], cells[row][:40]) for row in unread}

    def _find(self, layout: Layout, free: list[int]) -> list[int]:
        headings = layout.headings
        kinds = layout.kinds
        cells = layout.sample.T
        usual = [median_high([cell for cell in column if cell] or [""]) for column in cells]
        headed = [c for c in free if WHEN.fullmatch(headings[c])]
        clocks = [c for c in free if kinds[c] == TIME and re.match(r"\d\d?:", usual[c])]
        numeric = [
            c for c in free if kinds[c] == NUMBER and usual[c] and (c in headed or _runs_on(layout, c))
        ]
        numeric += [c for c in free if _MONTH.fullmatch(headings[c]) and _DIGIT_DATE.fullmatch(usual[c])]
        dates = [c for c in free if kinds[c] == TIME and c not in clocks]
        if dates := dates or [c for c in numeric if _DIGIT_DATE.fullmatch(usual[c])]:
            date = max(dates, key=lambda c: (len(set(cells[c])), c in headed))  # a start time never varies
            beside = [c for c in clocks if c in headed or abs(c - date) == 1]
            if not beside and (beside := [c for c in free if headings[c] == "hour"]):
                self._form = "{} {}:00"
            if len(set(cells[date])) < len(cells[date]):  # a time such as 930 is read to be refused
                beside += [c for c in numeric if c != date and re.fullmatch(CLOCK, headings[c])]
            return [date] if ":" in usual[date] else [date, *beside[:1]]
        for column in numeric:
            if unit := unit_of(np.fmin(*readings(cells[column]))):
                self._unit = unit
                return [column]
        parts = [headings.index(part) for part in takewhile([headings[c] for c in free].count, _PARTS)]
        if parts and re.fullmatch(r"\d{4}", usual[parts[0]]):
            if len(parts) == 3 and clocks:
                self._form = "{}-{}-{} {}"
                return [*parts, clocks[0]]
            self._form = "{}-{}-{} {}:{}:{}"[: 3 * len(parts) - 1] + (":0" if len(parts) == 4 else "")
            return parts
        # What is left under such a heading is read to be refused, unless it counts from the start.
        unread = [c for c in headed if kinds[c] == WORD and re.search(r"\d", usual[c])]
        unread += [c for c in headed if kinds[c] != EMPTY and re.fullmatch(DATE, headings[c])]
        self._times = Times(dated=bool(unread))
        return (unread or [c for c in clocks if c in headed or not headings[c] or not c])[:1]


def _holds_am_or_pm(layout: Layout, column: int) -> bool:
    if column >= layout.width or layout.kinds[column - 1] != TIME:
        return False
    return 2 * sum(cell.upper() in ("AM", "PM") for cell in layout.sample[:, column]) > len(layout.sample)


def _runs_on(layout: Layout, column: int) -> bool:
    """Whether numbers with no telling heading are times: they come first, and are large and in order."""
    if layout.headings[column] and (column or layout.width == 1 or layout.headings[0].endswith("id")):
        return False
    numbers = np.nan_to_num(np.fmin(*readings(layout.sample[:, column]))).clip(0, 1e30)
    steps = np.diff(numbers)
    middle = np.median(numbers)
    days = not column and layout.width > 1 and steps.any() and np.ptp(steps) < 1e-4 and abs(steps[0]) < 0.99
    ordered = max((steps >= 0).sum(), (steps <= 0).sum()) >= 0.9 * len(steps) and (steps.any() or not column)
    return bool(days or (middle > 1e7 and ordered))


def unique_names(layout: Layout) -> list[str]:
    """Names that can each be given back to `find_column`."""
    header = layout.header or [""] * layout.width
    names = ["" if name.isdecimal() else printable(name[:40]) for name in header]
    counts = Counter(names)
    return [
        f"column {n}" if not name else name if counts[name] == 1 else f"{name} (column {n})"
        for n, name in enumerate(names, 1)
    ]


def find_column(layout: Layout, wanted: str | int) -> int:
    """The column with that name in any case, or else with that number from 1."""
    text = str(wanted).strip()
    names = unique_names(layout)
    numbers = [str(number) for number in range(1, layout.width + 1)]
    for spellings in [numbers] if isinstance(wanted, int) else [names, numbers, layout.header]:
        if text and text.casefold() in (folded := [name.casefold() for name in spellings]):
            return spellings.index(text) if text in spellings else folded.index(text.casefold())
    raise UserError(f"there is no column {wanted!r}; the columns are {', '.join(names)[:200]}")


def candidates(layout: Layout, clock: Clock) -> list[int]:
    """The columns that may hold the series, going by the first rows and the headings."""
    headings = layout.headings
    kinds = layout.kinds
    free = [c for c in range(layout.width) if c not in clock.columns]
    found = [c for c in free if kinds[c] not in (WORD, TIME) and (kinds[c] != EMPTY or headings[c])]
    found = [c for c in found if layout.width == 1 or not (layout.counts_rows(c) or headings[c] in CALENDAR)]
    if not (found := [c for c in free if headings[c] == "value"] or found):
        raise UserError(_NONE)
    if layout.delimiter == "," and not layout.header and layout.width - 2 in found:
        _check_uncut(layout)
    return found


def _check_uncut(layout: Layout) -> None:
    """With no header to count them, the last two columns could be one number with a comma in it."""
    cells = [",".join(pair).rstrip(",") for pair in layout.sample[:, -2:]]
    cut = [cell for cell in cells if "," in cell]
    wholes = readings(layout.sample[:, -2])[0]
    # Past two columns, one that varies will be asked about, and one that long stays the same is an id.
    apart = layout.width > 2 and len(cut) == len(cells) > 7 and not np.isin(wholes, (0, 1)).all()
    whole = all(re.fullmatch(r"-?\d{1,18}(,\d+|,\d{3}\.\d+|\.\d+)?", cell) for cell in cells)
    if cut and whole and not apart and not _is_counter(wholes):
        raise UserError(
            f"{cut[0]!r} may be one number or two; add a header, or choose a column by its number"
        )


def choose(layout: Layout, rows: Sequence[Row], among: list[int], known: Sequence[int] = ()) -> int:
    """The one column of measurements. A flag, counter or constant will do only if there is nothing else."""
    left = []
    measured = list(known)
    numbers = layout.numbers()
    among = [column for column in among if column not in known]
    for column, cells in zip(among, layout.split(rows, among).T, strict=True):
        values = replace(numbers, proven=True).read(cells)  # any reading shows whether it varies
        faulty = 10 * np.isinf(values).sum() > len(values)
        values = values[np.isfinite(values)]
        # A time that rises and falls, such as a response time, is a measurement.
        ordered = len(values) > 1 and ((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())
        if (len(values) or len(among) == 1) and not (ordered and WHEN.fullmatch(layout.headings[column])):
            left.append(column)
            if faulty or (len(set(values)) > 1 and set(values) != {0, 1} and not _is_counter(values)):
                measured.append(column)
    if not (left := sorted(measured) or left):
        raise UserError(_NONE)
    if len(left) > 1:
        names = np.array(unique_names(layout))[left].tolist()
        raise SeveralColumns(f"several columns could be the series; choose one of {', '.join(names)}", names)
    return left[0]


class Choice:
    """As `choose`, by any number of rows: another column may start to vary in the last."""

    def __init__(self, layout: Layout, among: list[int]) -> None:
        self._layout = layout
        self._among = among
        self._chosen: list[int] = []
        self._recent: list[Row] = []

    def after(self, batch: list[Row]) -> int:
        """The column, which stays the same from batch to batch, or else is in doubt."""
        if self._among != self._chosen:
            self._recent = self._recent[-HEAD:] + batch
            self._chosen = [choose(self._layout, self._recent, self._among, self._chosen)]
        return self._chosen[0]


def choose_by_all(layout: Layout, rows: Iterable[Row], among: list[int]) -> int:
    choice = Choice(layout, among)
    column = among[0]
    data = layout.data(rows)
    while batch := list(islice(data, layout.batch)):
        column = choice.after(batch)
    return column


def _is_counter(values: np.ndarray) -> bool:
    """Whether it goes by ones, with a few rows lost or a restart, or always by the same step."""
    steps = np.diff(values.clip(-1e300, 1e300))
    even = len(steps) > 1 and steps[0] != 0 and np.allclose(steps, steps[0], 1e-6, 0)
    return bool(even or max((steps == 1).sum(), (steps == -1).sum()) > 0.8 * len(steps))
