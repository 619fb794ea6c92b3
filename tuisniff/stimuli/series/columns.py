"""Chooses the column of a table that holds the time series, when the user has named none.

A `Layout` describes the table from its first rows: each column's heading (its name in lower case), its kind
(numbers, times, words or empty), and a `sample` of cells as (rows, columns). A `Row` is a line's number and
its text, and `layout.split` cuts rows into cells. `clock.columns` are the columns that give the time. A flag
is a column of 0 and 1, and a counter is one that goes in equal steps.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.stimuli.reading import SeveralColumns
from tuisniff.stimuli.series.clock import Clock
from tuisniff.stimuli.series.request import unique_names
from tuisniff.stimuli.tables.headings import CALENDAR_HEADINGS, TIME_HEADING
from tuisniff.stimuli.tables.kinds import EMPTY, TIME, WORD
from tuisniff.stimuli.tables.layout import TOP_ROWS, Layout
from tuisniff.stimuli.tables.numbers import parse_both_ways
from tuisniff.stimuli.tables.rows import Row

_NO_MEASUREMENTS = "it holds no column of measurements, only times, words or row numbers"
_ONE_NUMBER = re.compile(r"-?\d{1,18}(,\d+|,\d{3}\.\d+|\.\d+)?")  # 21 or 21,5 or 1,234.5 or 21.5
_ROWS_TO_TRUST_COMMA = 8
_COUNTER_SHARE = 0.8  # a counter goes by ones in more than this share of its steps


def candidate_columns(layout: Layout, clock: Clock) -> list[int]:
    """Return the columns that may hold the series, going by the headings and the first rows."""
    free = [column for column in range(layout.width) if column not in clock.columns]
    candidates = [column for column in free if layout.headings[column] == "value"]
    if not candidates:
        candidates = [column for column in free if _may_hold_measurements(layout, column)]
    if not candidates:
        raise UserError(_NO_MEASUREMENTS)
    last_but_one = layout.width - 2
    if layout.delimiter == "," and not layout.header and last_but_one in candidates:
        _refuse_number_cut_by_comma(layout)
    return candidates


def choose_column(
    layout: Layout, rows: Sequence[Row], candidates: list[int], known: Sequence[int] = ()
) -> int:
    """Return the one candidate that holds measurements in these rows, or raise `SeveralColumns`.

    A flag, a counter or a constant will do only if there is nothing else. The `known` columns have
    already been found to hold measurements.
    """
    unknown = [column for column in candidates if column not in known]
    numbers = layout.number_reader()
    measured = list(known)
    usable = []
    for column, cells in zip(unknown, layout.split(rows, unknown).T, strict=True):
        # `proven` accepts an ambiguous number such as 1,200. A missing cell is NaN, and a bad one infinite.
        values = replace(numbers, proven=True).read(cells)  # either reading shows whether it varies
        often_unreadable = np.isinf(values).sum() > len(values) / 10
        values = values[np.isfinite(values)]
        if len(values) == 0 and len(unknown) > 1:
            continue
        # A time that rises and falls, such as a response time, is a measurement.
        if _is_monotonic(values) and TIME_HEADING.fullmatch(layout.headings[column]):
            continue
        usable.append(column)
        if often_unreadable or _vary_like_measurements(values):
            measured.append(column)

    best = sorted(measured) or usable
    if not best:
        raise UserError(_NO_MEASUREMENTS)
    if len(best) > 1:
        all_names = unique_names(layout)
        names = [all_names[column] for column in best]
        raise SeveralColumns(f"several columns could be the series; choose one of {', '.join(names)}", names)
    return best[0]


class ColumnChooser:
    """Applies `choose_column` to batch after batch, since another column may start to vary in the last."""

    def __init__(self, layout: Layout, candidates: list[int]) -> None:
        self._layout = layout
        self._candidates = candidates
        self._chosen: list[int] = []  # none or one
        self._recent_rows: list[Row] = []

    def choose(self, batch: list[Row]) -> int:
        """Return the column. It is the same for every batch, or else `SeveralColumns` is raised."""
        if self._chosen != self._candidates:  # a sole candidate is checked only once
            self._recent_rows = self._recent_rows[-TOP_ROWS:] + batch
            self._chosen = [choose_column(self._layout, self._recent_rows, self._candidates, self._chosen)]
        return self._chosen[0]


def choose_by_all_rows(layout: Layout, rows: Iterable[Row], candidates: list[int]) -> int:
    """Apply `choose_column` to a whole table, without holding it all in memory."""
    chooser = ColumnChooser(layout, candidates)
    column = candidates[0]
    for batch in layout.batches(rows):
        column = chooser.choose(batch)
    return column


def _may_hold_measurements(layout: Layout, column: int) -> bool:
    """Whether it holds numbers, or is named but empty so far, and is not a row number or part of a date."""
    kind = layout.kinds[column]
    heading = layout.headings[column]
    if kind in (WORD, TIME) or (kind == EMPTY and not heading):
        return False
    if layout.width == 1:
        return True
    return not layout.counts_rows(column) and heading not in CALENDAR_HEADINGS


def _refuse_number_cut_by_comma(layout: Layout) -> None:
    """Refuse a table without a header whose last two columns could be one number, such as 21,5."""
    joined = [",".join(pair).rstrip(",") for pair in layout.sample[:, -2:]]
    with_comma = [text for text in joined if "," in text]
    before_comma, _ = parse_both_ways(layout.sample[:, -2])  # as numbers, with a decimal point
    if not with_comma or not all(map(_ONE_NUMBER.fullmatch, joined)) or _is_counter(before_comma):
        return
    # With more than two columns there is no need to refuse. If the part before the comma varies, the user
    # will be asked to choose a column. If it stays the same for many rows, it is an id.
    always_has_comma = len(with_comma) == len(joined) >= _ROWS_TO_TRUST_COMMA
    may_be_fraction = np.isin(before_comma, (0, 1)).all()  # as in 0,75
    if layout.width > 2 and always_has_comma and not may_be_fraction:
        return
    raise UserError(
        f"{with_comma[0]!r} may be one number or two; add a header, or choose a column by its number"
    )


def _vary_like_measurements(values: np.ndarray) -> bool:
    """Whether the values are not a constant, a flag or a counter."""
    distinct = set(values)
    return len(distinct) > 1 and distinct != {0, 1} and not _is_counter(values)


def _is_monotonic(values: np.ndarray) -> bool:
    if len(values) < 2:
        return False
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())


def _is_counter(values: np.ndarray) -> bool:
    """Whether they always go by the same step, or go by ones but for a few lost rows or a restart."""
    steps = np.diff(values.clip(-1e300, 1e300))  # clipped so that no step overflows
    if len(steps) > 1 and steps[0] != 0 and np.allclose(steps, steps[0], rtol=1e-6, atol=0):
        return True
    steps_of_one = max((steps == 1).sum(), (steps == -1).sum())
    return bool(steps_of_one > _COUNTER_SHARE * len(steps))
