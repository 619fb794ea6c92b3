"""A time series that is still being written: feed it what arrives, and take the rows that are complete."""

import codecs
import io
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import islice

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.stimuli.reading import MAX_LINE, NOT_UTF8
from tuisniff.stimuli.series import columns as roles
from tuisniff.stimuli.series.reader import Rows, SeriesReader
from tuisniff.stimuli.series.repeats import Repeats
from tuisniff.stimuli.series.request import Request
from tuisniff.stimuli.tables.header import HeaderMisfit
from tuisniff.stimuli.tables.kinds import EMPTY, WORD
from tuisniff.stimuli.tables.layout import HEAD, WHEN, Layout
from tuisniff.stimuli.tables.rows import Row, RowSplitter, rows_of

__all__ = ["Rows", "SeriesStream"]

SURE = 3  # rows that show the layout where no header does
VARIED = 10  # rows that show which columns are measurements, and as many as `tail` starts with
MAX_WAITING = 100_000  # rows whose dates could be day first or month first


class SeriesStream:
    """Reads the `columns` with those names or numbers, or else the one that `load_series` would.

    That choice goes by the first rows, or by all the lines that `ahead` gives, where they can be had.
    A bad row is reported and skipped. `UserError` is raised only where nothing can be read.
    With `rotates`, rows are remembered, so that a `next_file` may repeat them.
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
        self._whole = bool(ahead) and not rotates  # so that waiting for more rows costs nothing
        self._reader: SeriesReader | None = None
        self._repeats = Repeats() if rotates else None
        self._faults: list[str] | None = []  # kept back until a row has been read
        self._begin()

    def _begin(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")()
        self._newlines = io.IncrementalNewlineDecoder(None, translate=True)
        self._splitter = RowSplitter()
        self._partial = ""  # a line whose end has not come
        self._held: list[Row] = []  # until the layout is settled
        self._settled = False
        self._told_doubt = False

    def feed(self, data: bytes | str) -> Rows:
        return self._take(data.encode() if isinstance(data, str) else data, False)

    def close(self) -> Rows:
        """The rows held back, and a last line that has no line end."""
        return self._take(b"", True)

    def next_file(self) -> Rows:
        """The rows held back. What follows may be laid out anew, and may repeat rows, which are left out."""
        try:
            rows = self.close() if self._held or self._settled else self._nothing([])
        except UserError as error:
            rows = self._nothing([f"{error}. The old file's last lines are skipped"])
        if self._repeats:
            self._repeats.begin_file()
        self._begin()
        return rows

    def _decode(self, data: bytes, last: bool) -> str:
        try:
            return self._decoder.decode(data, last)
        except UnicodeDecodeError as error:
            if not self._reader and len(self._held) + error.object.count(b"\n", 0, error.start) < VARIED:
                raise UserError(NOT_UTF8) from None
            self._decoder.errors = "replace"  # further down, it is one bad row
            return self._decoder.decode(data, last)

    def _lines(self, data: bytes, last: bool) -> list[str]:
        lines = (self._partial + self._newlines.decode(self._decode(data, last), last)).split("\n")
        # The rest of an endless line changes nothing.
        self._partial = "" if last else lines.pop().lstrip("\0")[:MAX_LINE]
        return lines

    def _take(self, data: bytes, last: bool) -> Rows:
        new = list(self._splitter.split(self._lines(data, last), last))
        self._held += new
        if not self._settled and (new or last):
            self._settled = self._settle(last)
        if not self._settled or not self._reader:
            return self._nothing([])
        reader = self._reader
        batch = list(reader.layout.data(self._held))
        self._held = []
        rows = reader.read(batch, last)
        if reader.doubt:
            if len(reader.waiting) > MAX_WAITING:
                raise reader.doubt
            tell = len(reader.waiting) > SURE and not self._told_doubt
            self._told_doubt |= tell
            return self._nothing(
                [f"{reader.doubt}. Rows wait until a later date shows which"] if tell else []
            )
        rows = replace(rows, values=dict(zip(self.names, rows.values.values(), strict=True)))
        return self._once_readable(rows, last)

    def _settle(self, last: bool) -> bool:
        """Fix the layout and the columns, unless more rows could change them."""
        shown = sum(not line.startswith("#") for _, line in self._held[: 100 * HEAD])
        enough = last or shown >= HEAD or len(self._held) >= 100 * HEAD
        if self._whole and not enough:
            return False
        rows = 0
        try:
            layout = Layout(self._held)
            rows = len(layout.sample)
            if self._reader and _goes_on(self._reader.layout, layout):
                self._reader.layout.start = layout.start
                self._reader.begin_file()
                return True
            return self._start_reader(layout, enough)
        except HeaderMisfit:
            if enough or shown > VARIED:
                raise
        except UserError:
            if enough or rows >= SURE:
                raise
        return False

    def _start_reader(self, layout: Layout, enough: bool) -> bool:
        request = Request.parse(layout, self._asked)
        clock = roles.Clock(layout, request.columns)
        among = request.columns or roles.candidates(layout, clock)
        named = any(isinstance(name, str) and not name.isdecimal() for name in self._asked)
        headed = layout.header and (named or clock.columns or layout.headings[among[0]] == "value")
        if len(among) > 1 and not request.columns:
            needed = VARIED
        elif headed and not _may_lack_times(layout, clock):
            needed = 1
        else:
            needed = SURE
        if len(layout.sample) < needed and not enough:
            return False
        if self._reader and bool(clock.columns) != self._reader.timed:
            raise UserError("only one of the old file and the new one has times")
        if not request.columns:
            request = Request([self._choose(layout, among)], {})
        reader = SeriesReader(layout, request, clock, self._whole, self._repeats)
        if self._reader:
            reader.carry_on_from(self._reader)
        else:
            names = roles.unique_names(layout)
            self.names = reader.names
            self.passed_over = [names[column] for column in among if column not in request.columns]
            # A later file may have its columns in another order, or headings where this has none.
            self._asked = [
                column + 1 if name == f"column {column + 1}" else name
                for name, column in zip(reader.names, request.columns, strict=True)
            ]
        self._reader = reader
        self._faults = []
        return True

    def _choose(self, layout: Layout, among: list[int]) -> int:
        if self._ahead and len(among) > 1:
            with self._ahead() as lines:
                return roles.choose_by_all(layout, rows_of(lines), among)
        first = list(islice(layout.data(layout.rows), VARIED))  # no more, or timing would decide
        return roles.choose(layout, first, among)

    def _once_readable(self, rows: Rows, last: bool) -> Rows:
        """Where the first rows are all bad, the rest will be, and one message serves for them."""
        if self._faults is None:
            return rows
        faults = self._faults + rows.problems
        if faults and not len(rows) and (last or len(faults) >= VARIED):
            raise UserError(faults[0])
        self._faults = None if len(rows) else faults
        return replace(rows, problems=faults if len(rows) else [])

    def _nothing(self, problems: list[str]) -> Rows:
        times = self._reader.nothing().times if self._reader else None
        return Rows(np.empty(0, int), times, {name: np.empty(0) for name in self.names}, problems)


def _may_lack_times(layout: Layout, clock: roles.Clock) -> bool:
    """Whether a column that is headed as times has shown none, as it would if the first rows were bad."""
    if clock.columns:
        return layout.kinds[clock.columns[0]] in (WORD, EMPTY)
    return any(map(WHEN.fullmatch, layout.headings))


def _goes_on(old: Layout, new: Layout) -> bool:
    """Whether a new file is laid out as the last, so that what is known of its dates still holds."""
    if new.header:
        return (new.header, new.delimiter) == (old.header, old.delimiter)
    return new.kinds == old.kinds or len(new.sample) >= SURE
