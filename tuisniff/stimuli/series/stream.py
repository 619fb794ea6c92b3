"""Reads a time series that is still being written: feed it what arrives, and take the complete rows.

A `Row` is a line's number and its text. Rows are held until there are enough to find the table's `Layout`:
its delimiter, its header, the `kinds` of thing that its columns hold, and a `sample` of the first rows of
data. Then a `Clock` finds the columns of times, a `Request` names those of values, and a `SeriesReader` turns
rows into `Rows`, which is a batch of row numbers, times, values by column and messages about problems.

The candidates are the columns that might be the series. A log rotates when a new file takes its place.
"""

import codecs
import io
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import islice

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.stimuli.reading import MAX_LINE, NOT_UTF8
from tuisniff.stimuli.series.clock import Clock
from tuisniff.stimuli.series.columns import candidate_columns, choose_by_all_rows, choose_column
from tuisniff.stimuli.series.order import RepeatedRows
from tuisniff.stimuli.series.reader import Rows, SeriesReader
from tuisniff.stimuli.series.request import Request, unique_names
from tuisniff.stimuli.tables.header import HeaderMismatch
from tuisniff.stimuli.tables.headings import TIME_HEADING
from tuisniff.stimuli.tables.kinds import EMPTY, WORD
from tuisniff.stimuli.tables.layout import MAX_TOP_ROWS, TOP_ROWS, Layout
from tuisniff.stimuli.tables.rows import Row, RowSplitter, rows_of

__all__ = ["Rows", "SeriesStream"]

ROWS_FOR_LAYOUT = 3  # rows that show the layout where no header does
FIRST_ROWS = 10  # as many as `tail` starts with; they show which columns vary, and whether any can be read
MAX_WAITING = 100_000  # rows whose dates could be day first or month first


class SeriesStream:
    """Reads the `columns` with those names or numbers, or else `value`, or else the only one of measurements.

    That choice goes by the first rows or, if `ahead` is given, by all the lines that it opens. A bad row is
    reported and skipped. `UserError` is raised only where nothing can be read. With `rotates`, rows are
    remembered, so that a `next_file` may repeat them. Up to `FIRST_ROWS` are held back until the layout is
    known, and up to `MAX_WAITING` until a date settles whether days come first.
    """

    def __init__(
        self,
        columns: Sequence[str | int] = (),
        ahead: Callable[[], AbstractContextManager[Iterable[str]]] | None = None,
        rotates: bool = False,
    ) -> None:
        self.names: list[str] = []
        self.passed_over: list[str] = []  # columns that might have been chosen, had they varied
        self._asked = list(columns)
        self._ahead = ahead
        self._whole = bool(ahead) and not rotates  # a finished file, so waiting for rows costs nothing
        self._reader: SeriesReader | None = None
        self._repeats = RepeatedRows() if rotates else None
        self._early_problems: list[str] | None = []  # kept back until a row has been read, and then None
        self._begin_file()

    def feed(self, data: bytes | str) -> Rows:
        """Take what has arrived, and return the rows that it completes."""
        if isinstance(data, str):
            data = data.encode()
        return self._take(data, last=False)

    def close(self) -> Rows:
        """Return the rows that were held back, and a last line that has no line end."""
        return self._take(b"", last=True)

    def next_file(self) -> Rows:
        """End this file, and return the rows that were held back.

        The next file may have another layout, and may repeat rows, which are left out.
        """
        try:
            rows = self.close() if self._held or self._layout_known else self._no_rows()
        except UserError as error:
            rows = self._no_rows(f"{error}. The old file's last lines are skipped")
        if self._repeats:
            self._repeats.begin_file()
        self._begin_file()
        return rows

    def _begin_file(self) -> None:
        """Reset everything that belongs to one file."""
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")()
        self._newlines = io.IncrementalNewlineDecoder(None, translate=True)
        self._splitter = RowSplitter()
        self._unfinished_line = ""
        self._held: list[Row] = []  # until the layout is known
        self._layout_known = False
        self._reported_ambiguity = False

    def _take(self, data: bytes, last: bool) -> Rows:
        """Add `data`, and return the rows that can now be read. `last` says that the file ends with it."""
        new_rows = list(self._splitter.split(self._complete_lines(data, last), last))
        self._held += new_rows
        if not self._layout_known and (new_rows or last):
            self._layout_known = self._try_to_find_layout(last)
        if not self._layout_known or not self._reader:
            return self._no_rows()

        batch = list(self._reader.layout.data(self._held))
        self._held = []
        rows = self._reader.read(batch, last)
        if self._reader.ambiguity:  # the dates could be day first or month first, so it kept the rows
            return self._wait_for_dates(self._reader.ambiguity, len(self._reader.waiting))
        # The columns keep the names that they had in the first file.
        rows = replace(rows, values=dict(zip(self.names, rows.values.values(), strict=True)))
        return self._hold_back_early_problems(rows, last)

    def _complete_lines(self, data: bytes, last: bool) -> list[str]:
        """Return the lines that `data` completes, and keep the start of the next."""
        text = self._newlines.decode(self._decode(data, last), last)
        lines = (self._unfinished_line + text).split("\n")
        # The rest of an endless line changes nothing.
        self._unfinished_line = "" if last else lines.pop().lstrip("\0")[:MAX_LINE]
        return lines

    def _decode(self, data: bytes, last: bool) -> str:
        """Decode UTF-8. A bad byte in the first rows refuses the file, and further down spoils one row."""
        try:
            return self._decoder.decode(data, last)
        except UnicodeDecodeError as error:
            rows_before = len(self._held) + error.object.count(b"\n", 0, error.start)
            if not self._reader and rows_before < FIRST_ROWS:
                raise UserError(NOT_UTF8) from None
            self._decoder.errors = "replace"
            return self._decoder.decode(data, last)

    def _try_to_find_layout(self, last: bool) -> bool:
        """Fix the layout and the columns and return True, unless more rows could change them.

        An error is raised only once there are enough rows to be sure of it.
        """
        uncommented = sum(not line.startswith("#") for _, line in self._held[:MAX_TOP_ROWS])
        must_decide = last or uncommented >= TOP_ROWS or len(self._held) >= MAX_TOP_ROWS
        if self._whole and not must_decide:
            return False
        data_rows = 0
        try:
            layout = Layout(self._held)
            data_rows = len(layout.sample)
            if self._reader and _is_same_layout(self._reader.layout, layout):
                self._reader.layout.start = layout.start  # the line number of the first row of data
                self._reader.begin_file()
                return True
            return self._try_to_start_reader(layout, must_decide)
        except HeaderMismatch:  # the header has more or fewer cells than the rows
            if must_decide or uncommented > FIRST_ROWS:
                raise
        except UserError:
            if must_decide or data_rows >= ROWS_FOR_LAYOUT:
                raise
        return False

    def _try_to_start_reader(self, layout: Layout, must_decide: bool) -> bool:
        """Make a reader for this layout and return True, unless it takes more rows to find the columns."""
        request = Request.parse(layout, self._asked)
        clock = Clock(layout, request.columns)
        candidates = request.columns or candidate_columns(layout, clock)
        if len(layout.sample) < self._rows_needed(layout, clock, candidates) and not must_decide:
            return False
        if self._reader and bool(clock.columns) != self._reader.timed:
            raise UserError("only one of the old file and the new one has times")
        if not request.columns:
            request = Request([self._choose_column(layout, candidates)], {})

        reader = SeriesReader(layout, request, clock, self._whole, self._repeats)
        if self._reader:
            reader.carry_on_from(self._reader)
        else:
            self._remember_columns(layout, request, candidates)
        self._reader = reader
        self._early_problems = []
        return True

    def _rows_needed(self, layout: Layout, clock: Clock, candidates: list[int]) -> int:
        """Return how many rows of data it takes to be sure of the columns."""
        if len(candidates) > 1 and not self._asked:
            return FIRST_ROWS
        if not layout.header or _may_have_missed_times(layout, clock):
            return ROWS_FOR_LAYOUT
        asked_by_name = any(isinstance(name, str) and not name.isdecimal() for name in self._asked)
        header_is_certain = asked_by_name or bool(clock.columns) or layout.headings[candidates[0]] == "value"
        return 1 if header_is_certain else ROWS_FOR_LAYOUT

    def _choose_column(self, layout: Layout, candidates: list[int]) -> int:
        """Return the candidate that holds measurements, going by the whole file if possible."""
        if self._ahead and len(candidates) > 1:
            with self._ahead() as lines:
                return choose_by_all_rows(layout, rows_of(lines), candidates)
        first_rows = list(islice(layout.data(layout.rows), FIRST_ROWS))  # no more, or timing would decide
        return choose_column(layout, first_rows, candidates)

    def _remember_columns(self, layout: Layout, request: Request, candidates: list[int]) -> None:
        """Record the first file's columns, so that the same ones are read from later files."""
        all_names = unique_names(layout)
        self.names = request.names(layout)
        self.passed_over = [all_names[column] for column in candidates if column not in request.columns]
        # A later file may have its columns in another order, or headings where this has none.
        self._asked = []
        for name, column in zip(self.names, request.columns, strict=True):
            number = column + 1
            self._asked.append(number if name == f"column {number}" else name)

    def _wait_for_dates(self, ambiguity: UserError, waiting: int) -> Rows:
        """Return no rows while so many are `waiting`, and say why once. With too many, give up."""
        if waiting > MAX_WAITING:
            raise ambiguity
        if waiting <= ROWS_FOR_LAYOUT or self._reported_ambiguity:
            return self._no_rows()
        self._reported_ambiguity = True
        return self._no_rows(f"{ambiguity}. Rows wait until a later date shows which")

    def _hold_back_early_problems(self, rows: Rows, last: bool) -> Rows:
        """Report problems only once some row has been read.

        Where the first rows are all bad the rest will be, so one error is raised for them all.
        """
        if self._early_problems is None:
            return rows
        problems = self._early_problems + rows.problems
        if len(rows) > 0:
            self._early_problems = None
            return replace(rows, problems=problems)
        if problems and (last or len(problems) >= FIRST_ROWS):
            raise UserError(problems[0])
        self._early_problems = problems
        return replace(rows, problems=[])

    def _no_rows(self, *problems: str) -> Rows:
        """Return an empty batch with this series' columns, which carries these messages."""
        times = self._reader.no_rows().times if self._reader else None
        return Rows(np.empty(0, int), times, {name: np.empty(0) for name in self.names}, list(problems))


def _may_have_missed_times(layout: Layout, clock: Clock) -> bool:
    """Whether a column that is headed as times has shown none, as it would if the first rows were bad."""
    if clock.columns:
        return layout.kinds[clock.columns[0]] in (WORD, EMPTY)
    return any(map(TIME_HEADING.fullmatch, layout.headings))


def _is_same_layout(old: Layout, new: Layout) -> bool:
    """Whether a new file is laid out as the last, so that what is known of its dates still holds."""
    if new.header:
        return new.header == old.header and new.delimiter == old.delimiter
    return new.kinds == old.kinds or len(new.sample) >= ROWS_FOR_LAYOUT
