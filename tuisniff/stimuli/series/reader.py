"""From the rows of a table to times and values. Files and streams are both read by this."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from operator import itemgetter

import numpy as np
import pandas as pd

from tuisniff.core.errors import UserError
from tuisniff.stimuli.reading import SeveralColumns
from tuisniff.stimuli.series.columns import Choice, Clock, candidates, unique_names
from tuisniff.stimuli.series.order import Order
from tuisniff.stimuli.series.repeats import Repeats
from tuisniff.stimuli.series.request import ANY, Request
from tuisniff.stimuli.series.sensors import Labels, label_of, possible_labels
from tuisniff.stimuli.tables.layout import Layout
from tuisniff.stimuli.tables.rows import Row, rows_of
from tuisniff.stimuli.tables.times import MS, Ambiguous, show_spelling

UNMATCHED = 10  # rows without the label that was asked for, before the user is told
DATES_SAMPLED = 100
MOST_HELD = 1_000_000  # rows that wait for more dates
LISTED = 1000  # sensors that are offered to choose from
_FIGURE = re.compile(r"(?i)\d|∞|\binf(inity)?\b")  # as in 1m30s or >1000, though neither can be read


@dataclass(frozen=True)
class Rows:
    numbers: np.ndarray  # from 1, counting every row of data, those skipped too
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

    While their dates could be day first or month first, rows wait, and `doubt` says why.
    In a table that is `whole`, they wait for enough dates to be sure. A log that is followed has `repeats`.
    """

    def __init__(
        self, layout: Layout, request: Request, clock: Clock, whole: bool, repeats: Repeats | None = None
    ) -> None:
        self.layout = layout
        self.names = request.names(layout)
        self.timed = bool(clock.columns)
        self._count = 0  # rows so far
        self.doubt: Ambiguous | None = None
        self.waiting: list[Row] = []
        self._repeats = repeats
        self._awaits_dates = whole and self.timed
        self._request = request
        self._clock = clock
        self._numbers = [layout.numbers() for _ in request.columns]
        self._labels = possible_labels(layout, {*request.columns, *request.labels, *clock.columns})
        self._retry = 0  # how many rows must wait before they are tried again
        self._matched = False  # whether any row has had the labels that were asked for
        self._told_unmatched = False
        self._order = Order()

    def begin_file(self) -> None:
        """What follows is another file that is laid out in the same way."""
        self.waiting = []
        self.doubt = None
        self._retry = 0
        self._order.begin_file()

    def carry_on_from(self, earlier: "SeriesReader") -> None:
        """Go on from the reader of a file that was laid out in another way."""
        self._count = earlier._count
        self._order = earlier._order
        self._order.begin_file()
        for numbers, before in zip(self._numbers, earlier._numbers, strict=True):
            numbers.unit = before.unit or None

    def read(self, rows: list[Row], last: bool = False) -> Rows:
        self.waiting += rows
        if not last and (len(self.waiting) < self._retry or self._needs_more_dates()):
            return self.nothing()
        try:
            found = self._read(self.waiting)
        except Ambiguous as doubt:
            if last:
                raise
            self.doubt = doubt
            self._retry = len(self.waiting) + 1 + len(self.waiting) // 8
            return self.nothing()
        self.waiting = []
        self.doubt = None
        self._retry = 0
        if last:
            self._order.end()
        if self._request.labels and not self._matched:
            return self._unmatched(last)
        return replace(found, newest_first=self._order.newest_first)

    def nothing(self) -> Rows:
        times = np.empty(0, MS) if self.timed else None
        values = {name: np.empty(0) for name in self.names}
        return Rows(np.empty(0, int), times, values, newest_first=self._order.newest_first)

    def _needs_more_dates(self) -> bool:
        if self._awaits_dates and self.waiting:
            sample = self.waiting[:: 1 + len(self.waiting) // DATES_SAMPLED]
            sure = show_spelling(self.layout.split(sample, self._clock.columns[:1])[:, 0].tolist())
            self._awaits_dates = not sure and len(self.waiting) < MOST_HELD
        return self._awaits_dates

    def _unmatched(self, last: bool) -> Rows:
        """A mistyped label must not leave a log unwatched with no word."""
        if last:
            raise UserError(f"there is no row of {self.names[0]}")
        if self._told_unmatched or self._count < UNMATCHED:
            return self.nothing()
        self._told_unmatched = True
        return replace(self.nothing(), note=f"so far there is no row of {self.names[0]}")

    def _read(self, batch: list[Row]) -> Rows:
        places = self._wanted(batch)
        rows = batch if len(places) == len(batch) else [batch[place] for place in places]
        if not rows:
            self._count += len(batch)
            return self.nothing()
        self._matched = True
        lines = list(map(itemgetter(0), rows))
        self._labels = [labels for labels in self._labels if not labels.cleared]
        needed = [*self._request.columns, *self._clock.columns, *(labels.column for labels in self._labels)]
        cells = dict(zip(needed, self.layout.split(rows, needed).T, strict=True))

        times = None
        bad_times: dict[int, str] = {}
        if self.timed:
            times, bad_times = self._clock.read(np.array([cells[c] for c in self._clock.columns]), lines)
        bad_rows = bad_times | self.layout.faults(rows)
        sound = ~np.isin(lines, list(bad_rows)) if bad_rows else np.ones(len(rows), bool)
        self._refuse_several_sensors(cells, times, sound)
        values, bad_cells = self._values(cells, lines)
        # A bad cell is a gap, if another column is good.
        if all(bad_cells):
            sound &= ~np.isin(lines, list(set.intersection(*map(set, bad_cells))))
        faults = dict(ChainMap(bad_rows, *bad_cells))

        if self._repeats and times is not None and (repeated := self._repeats.count(times, values)):
            sound[:repeated] = False
            faults = {line: fault for line, fault in faults.items() if line > lines[repeated - 1]}
            self._count -= int(places[repeated - 1]) + 1
        numbers = self._count + 1 + places[sound]
        self._count += len(batch)
        unjudged = self._count_numbers(cells, lines, faults.keys() - bad_times.keys())
        if times is not None:
            times = times[sound]
            # Such a row is kept, since it may be the one before whose time is wrong.
            for row in np.flatnonzero(sound)[self._order.misplaced(times)]:
                faults[lines[row]] = f"line {lines[row]}: its time is out of order; sort the rows by time"
        return Rows(
            numbers,
            times,
            {name: column[sound] for name, column in zip(self.names, values, strict=True)},
            [faults[line] for line in sorted(faults)],
            unjudged=unjudged,
        )

    def _wanted(self, rows: list[Row]) -> np.ndarray:
        """The places of the rows that have the labels asked for."""
        wanted = np.ones(len(rows), bool)
        for column, label in self._request.labels.items():
            if rows and label != ANY:
                codes, cells = pd.factorize(self.layout.split(rows, [column])[:, 0])
                wanted &= np.array([label_of(cell) == label for cell in cells])[codes]
        return np.flatnonzero(wanted)

    def _values(
        self, cells: dict[int, np.ndarray], lines: list[int]
    ) -> tuple[list[np.ndarray], list[dict[int, str]]]:
        """For each column its values, with NaN for a bad cell, and by line what is wrong with those."""
        values = []
        faults = []
        for numbers, column in zip(self._numbers, self._request.columns, strict=True):
            read = numbers.read(cells[column])
            bad = np.flatnonzero(np.isinf(read)).tolist()
            read[bad] = np.nan
            values.append(read)
            faults.append({lines[r]: f"line {lines[r]}: {numbers.fault(cells[column][r])}" for r in bad})
        return values, faults

    def _count_numbers(self, cells: dict[int, np.ndarray], lines: list[int], faulty: set[int]) -> int:
        """How many of the `faulty` lines hold a number that was not read, and that may be an incident."""
        count = 0
        for row in np.searchsorted(lines, list(faulty)).tolist() if faulty else []:
            count += any(_FIGURE.search(cells[column][row]) for column in self._request.columns)
        return count

    def _refuse_several_sensors(
        self, cells: dict[int, np.ndarray], times: np.ndarray | None, sound: np.ndarray
    ) -> None:
        for labels in self._labels:
            if labels.show_several(cells[labels.column][sound], None if times is None else times[sound]):
                raise self._several(labels)

    def _several(self, labels: Labels) -> SeveralColumns:
        def naming(label: str) -> str:
            request = replace(self._request, labels=self._request.labels | {labels.column: label})
            return request.names(self.layout)[0]

        seen = list(islice(labels.seen, LISTED))
        heading = unique_names(self.layout)[labels.column]
        listed = ", ".join(label[:40] for label in seen[:4]) + (", …" if len(seen) > 4 else "")
        return SeveralColumns(
            f"it holds several series, told apart by {heading} ({listed}); "
            f"choose one, as in --column {naming(seen[0])!r}, or all as one with {heading}={ANY}",
            [naming(label) for label in [*seen, ANY]],
        )


def read_whole(lines: Iterable[str], column: str | int | None) -> Iterator[Rows]:
    """The batches of a table that has an end."""
    layout = Layout(rows_of(lines))
    request = Request.parse(layout, [] if column is None else [column])
    clock = Clock(layout, request.columns)
    choice = None if request.columns else Choice(layout, candidates(layout, clock))
    reader = None
    data = layout.data(layout.rows)
    while batch := list(islice(data, layout.batch)):
        if choice:
            request = Request([choice.after(batch)], {})
        reader = reader or SeriesReader(layout, request, clock, whole=True)
        yield reader.read(batch)
    if reader:
        yield reader.read([], last=True)
