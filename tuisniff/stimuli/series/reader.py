"""Turns the rows of a table into times and values. Files and streams are both read by this.

A `Row` is a line's number and its text. A `Layout` knows the table's delimiter, header and columns: `split`
cuts rows into cells, and `faults` finds the rows that cannot be cut. A `Clock` reads the columns of times. A
`Request` holds the `columns` of values to read, and the `labels` that a row must have in other columns, as in
`load where host=web1`.

A label is a cell that names the sensor, or other source, that a row came from. A table that mixes several
sensors is refused until the user chooses one, or takes them all with the label `ANY`. A gap is a missing
value.
"""

import re
from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from operator import itemgetter

import numpy as np
import pandas as pd

from tuisniff.core.errors import UserError
from tuisniff.stimuli.reading import SeveralColumns
from tuisniff.stimuli.series.clock import Clock
from tuisniff.stimuli.series.columns import ColumnChooser, candidate_columns
from tuisniff.stimuli.series.order import RepeatedRows, TimeOrder
from tuisniff.stimuli.series.request import ANY, Request, unique_names
from tuisniff.stimuli.series.sensors import LabelColumn, label_of, possible_label_columns
from tuisniff.stimuli.tables.layout import Layout
from tuisniff.stimuli.tables.rows import Row, rows_of
from tuisniff.stimuli.tables.times import MS, AmbiguousDates, dates_show_their_format

MAX_UNMATCHED = 10  # rows without the label that was asked for, before the user is told
DATES_SAMPLED = 100
MAX_WAITING_FOR_DATES = 1_000_000  # rows
SENSORS_OFFERED = 1000  # to choose from
SENSORS_IN_MESSAGE = 4
_FIGURE = re.compile(r"(?i)\d|∞|\binf(inity)?\b")  # as in 1m30s or >1000, though neither can be read

Cells = dict[int, np.ndarray]  # the texts of a batch, by column
Faults = dict[int, str]  # messages, by line number


@dataclass(frozen=True)
class Rows:
    """A batch of a series' rows, and what was wrong with those that were left out."""

    numbers: np.ndarray  # each row's number from 1, counting every row of data, those skipped too
    times: np.ndarray | None  # datetime64[ms] on the local clock
    values: dict[str, np.ndarray]  # by column, with NaN for gaps; empty until the layout is known
    problems: list[str] = field(default_factory=list)
    note: str = ""  # what else the user should know
    unjudged: int = 0  # how many of the problems are with a row that had a time and a number
    newest_first: bool = False

    def __len__(self) -> int:
        return len(self.numbers)


class SeriesReader:
    """Reads rows of data a batch at a time. A bad row is left out, and named among the problems.

    While their dates could be day first or month first, rows are kept `waiting`, and `ambiguity` says why.
    In a table that is `whole`, which means that it is not still growing, they wait for enough dates to be
    sure. For a log that is followed as it grows, `repeats` recognises rows that an earlier file gave.
    """

    def __init__(
        self, layout: Layout, request: Request, clock: Clock, whole: bool, repeats: RepeatedRows | None = None
    ) -> None:
        self.layout = layout
        self.names = request.names(layout)
        self.timed = bool(clock.columns)
        self.waiting: list[Row] = []
        self.ambiguity: AmbiguousDates | None = None
        self._request = request
        self._clock = clock
        self._repeats = repeats
        self._order = TimeOrder()
        self._number_readers = [layout.number_reader() for _ in request.columns]
        taken = {*request.columns, *request.labels, *clock.columns}
        # Each of these watches one of the other columns for signs that the table mixes several sensors.
        self._label_columns = possible_label_columns(layout, taken)
        self._row_count = 0
        self._awaits_dates = whole and self.timed
        self._retry_at = 0  # how many rows must be waiting before they are tried again
        self._matched = False  # whether any row has had the labels that were asked for
        self._reported_unmatched = False

    def begin_file(self) -> None:
        """Prepare for another file that is laid out in the same way."""
        self._clear_waiting()
        self._order.begin_file()

    def carry_on_from(self, earlier: "SeriesReader") -> None:
        """Take over the count, the order and the units from the reader of a file with another layout."""
        self._row_count = earlier._row_count
        self._order = earlier._order
        self._order.begin_file()
        for reader, earlier_reader in zip(self._number_readers, earlier._number_readers, strict=True):
            reader.unit = earlier_reader.unit or None

    def read(self, rows: list[Row], last: bool = False) -> Rows:
        """Read these rows and any that are waiting. Unless they are the `last`, they may all wait."""
        self.waiting += rows
        if not last and (len(self.waiting) < self._retry_at or self._needs_more_dates()):
            return self.no_rows()
        try:
            found = self._read_batch(self.waiting)
        except AmbiguousDates as ambiguity:
            if last:
                raise
            self.ambiguity = ambiguity
            # Each try reads all the waiting rows, so the next comes when there are an eighth more.
            self._retry_at = len(self.waiting) + 1 + len(self.waiting) // 8
            return self.no_rows()
        self._clear_waiting()
        if last:
            self._order.end()
        if self._request.labels and not self._matched:
            return self._report_unmatched(last)
        return replace(found, newest_first=self._order.newest_first)

    def no_rows(self) -> Rows:
        """Return an empty batch with this series' columns."""
        times = np.empty(0, MS) if self.timed else None
        values = {name: np.empty(0) for name in self.names}
        return Rows(np.empty(0, int), times, values, newest_first=self._order.newest_first)

    def _clear_waiting(self) -> None:
        self.waiting = []
        self.ambiguity = None
        self._retry_at = 0

    def _needs_more_dates(self) -> bool:
        """Whether the rows should wait because their dates do not yet show their format."""
        if self._awaits_dates and self.waiting:
            stride = 1 + len(self.waiting) // DATES_SAMPLED
            dates = self.layout.split(self.waiting[::stride], self._clock.columns[:1])[:, 0].tolist()
            if dates_show_their_format(dates) or len(self.waiting) >= MAX_WAITING_FOR_DATES:
                self._awaits_dates = False
        return self._awaits_dates

    def _report_unmatched(self, last: bool) -> Rows:
        """Say once that no row has the labels asked for, so that a typo does not leave a log unwatched."""
        if last:
            raise UserError(f"there is no row of {self.names[0]}")
        if self._reported_unmatched or self._row_count < MAX_UNMATCHED:
            return self.no_rows()
        self._reported_unmatched = True
        return replace(self.no_rows(), note=f"so far there is no row of {self.names[0]}")

    def _read_batch(self, batch: list[Row]) -> Rows:
        """Return the times and values of the rows that have the labels asked for, and the problems found."""
        indices = self._indices_with_labels(batch)
        rows = batch if len(indices) == len(batch) else [batch[index] for index in indices]
        if not rows:
            self._row_count += len(batch)
            return self.no_rows()
        self._matched = True
        lines = list(map(itemgetter(0), rows))
        self._label_columns = [labels for labels in self._label_columns if not labels.ruled_out]
        cells = self._split(rows)

        times, bad_times = self._read_times(cells, lines)
        bad_rows = bad_times | self.layout.faults(rows)
        kept = _not_among(lines, bad_rows.keys())
        self._refuse_several_sensors(cells, times, kept)
        values, bad_cells = self._read_values(cells, lines)
        # A bad cell is only a gap, unless the row's cell is bad in every column.
        kept &= _not_among(lines, set.intersection(*map(set, bad_cells)))
        faults = dict(ChainMap(bad_rows, *bad_cells))

        if repeated := self._count_repeats(times, values):
            last_repeat = repeated - 1
            kept[:repeated] = False
            faults = {line: fault for line, fault in faults.items() if line > lines[last_repeat]}
            self._row_count -= int(indices[last_repeat]) + 1  # they were counted when they first came
        numbers = self._row_count + 1 + indices[kept]
        self._row_count += len(batch)

        unjudged = self._count_unread_figures(cells, lines, faults.keys() - bad_times.keys())
        if times is not None:
            times = times[kept]
            # Such a row is kept, since it may be the one before whose time is wrong.
            for row in np.flatnonzero(kept)[self._order.out_of_order(times)]:
                faults[lines[row]] = f"line {lines[row]}: its time is out of order; sort the rows by time"
        named_values = {name: column[kept] for name, column in zip(self.names, values, strict=True)}
        problems = [faults[line] for line in sorted(faults)]
        return Rows(numbers, times, named_values, problems, unjudged=unjudged)

    def _indices_with_labels(self, rows: list[Row]) -> np.ndarray:
        """Return the indices of the rows that have the labels asked for."""
        wanted = np.ones(len(rows), bool)
        for column, label in self._request.labels.items():
            if rows and label != ANY:
                codes, distinct = pd.factorize(self.layout.split(rows, [column])[:, 0])
                wanted &= np.array([label_of(cell) == label for cell in distinct])[codes]
        return np.flatnonzero(wanted)

    def _split(self, rows: list[Row]) -> Cells:
        """Return the cells of the columns of values, of times and of possible labels."""
        columns = [*self._request.columns, *self._clock.columns]
        columns += [labels.column for labels in self._label_columns]
        return dict(zip(columns, self.layout.split(rows, columns).T, strict=True))

    def _read_times(self, cells: Cells, lines: list[int]) -> tuple[np.ndarray | None, Faults]:
        """Return the rows' times, or None if the table has none, and what is wrong with the bad ones."""
        if not self.timed:
            return None, {}
        return self._clock.read(np.array([cells[column] for column in self._clock.columns]), lines)

    def _read_values(self, cells: Cells, lines: list[int]) -> tuple[list[np.ndarray], list[Faults]]:
        """Return for each column its values, with NaN for a bad cell, and what is wrong with those cells."""
        all_values = []
        all_faults = []
        for reader, column in zip(self._number_readers, self._request.columns, strict=True):
            values = reader.read(cells[column])
            bad = np.flatnonzero(np.isinf(values)).tolist()  # the reader gives infinity for a bad cell
            values[bad] = np.nan
            faults = {lines[row]: f"line {lines[row]}: {reader.fault(cells[column][row])}" for row in bad}
            all_values.append(values)
            all_faults.append(faults)
        return all_values, all_faults

    def _count_repeats(self, times: np.ndarray | None, values: list[np.ndarray]) -> int:
        """Count the first rows that an earlier file already gave. Without times, that cannot be told."""
        if self._repeats is None or times is None:
            return 0
        return self._repeats.count(times, values)

    def _count_unread_figures(self, cells: Cells, lines: list[int], faulty: set[int]) -> int:
        """Count the `faulty` lines that hold a number which was not read, and so may hide an anomaly."""
        if not faulty:
            return 0
        count = 0
        for row in np.searchsorted(lines, list(faulty)).tolist():
            if any(_FIGURE.search(cells[column][row]) for column in self._request.columns):
                count += 1
        return count

    def _refuse_several_sensors(self, cells: Cells, times: np.ndarray | None, kept: np.ndarray) -> None:
        """Raise `SeveralColumns` if the labels of the `kept` rows show that the table mixes sensors."""
        for labels in self._label_columns:
            kept_times = None if times is None else times[kept]
            if labels.shows_several_sensors(cells[labels.column][kept], kept_times):
                raise self._several_sensors_error(labels)

    def _several_sensors_error(self, labels: LabelColumn) -> SeveralColumns:
        """Return an error that offers a choice for each sensor, and one for all together."""

        def name_with(label: str) -> str:
            """Return what the user would give to `--column` for the rows with this label."""
            request = replace(self._request, labels=self._request.labels | {labels.column: label})
            return request.names(self.layout)[0]

        sensors = list(islice(labels.seen, SENSORS_OFFERED))  # the different labels so far
        heading = unique_names(self.layout)[labels.column]
        listed = ", ".join(label[:40] for label in sensors[:SENSORS_IN_MESSAGE])
        if len(sensors) > SENSORS_IN_MESSAGE:
            listed += ", …"
        return SeveralColumns(
            f"it holds several series, told apart by {heading} ({listed}); "
            f"choose one, as in --column {name_with(sensors[0])!r}, or all as one with {heading}={ANY}",
            [name_with(label) for label in [*sensors, ANY]],
        )


def _not_among(lines: list[int], bad_lines: Collection[int]) -> np.ndarray:
    """Return a mask of the lines that are not bad."""
    if not bad_lines:  # the usual case, quickly
        return np.ones(len(lines), bool)
    return ~np.isin(lines, list(bad_lines))


def read_whole(lines: Iterable[str], column: str | int | None) -> Iterator[Rows]:
    """Yield the batches of a table that has an end. If no `column` is given, one is chosen."""
    layout = Layout(rows_of(lines))
    request = Request.parse(layout, [] if column is None else [column])
    clock = Clock(layout, request.columns)
    chooser = None if request.columns else ColumnChooser(layout, candidate_columns(layout, clock))
    reader = None
    for batch in layout.batches(layout.rows):
        if chooser:
            request = Request([chooser.choose(batch)], {})
        if reader is None:
            reader = SeriesReader(layout, request, clock, whole=True)
        yield reader.read(batch)
    if reader:
        yield reader.read([], last=True)
