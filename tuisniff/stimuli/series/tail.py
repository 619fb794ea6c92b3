"""Reads the rows of a series from a file or a pipe, oldest first, as they are written.

It supplies `tuisniff watch`, which judges each row for anomalies. A `SeriesStream` is fed bytes, and returns
`Rows`: a batch of row `numbers`, `times` and `values` by column, with perhaps a `note` for the user. A
batch's `newest_first` says that the times have been found to run backwards.
"""

import io
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.stimuli.reading import MAX_LINE
from tuisniff.stimuli.series.following import CHUNK, follow_file
from tuisniff.stimuli.series.order import FEW_STEPS
from tuisniff.stimuli.series.stream import Rows, SeriesStream
from tuisniff.stimuli.series.table import MAX_ROWS

REPLACED_NOTE = "the file was replaced; it is read from its start, but for rows that were already seen"
WAITING_NOTE = "the newest row comes first, so none is judged until the input ends"


def tail(file: io.FileIO, columns: Sequence[str] = (), follow: Path | None = None) -> Iterator[Rows]:
    """Yield batches of rows, and then close the file.

    With `follow`, the file's path, there is no end: a file that is emptied or replaced is read afresh.
    """
    regular_file = stat.S_ISREG(os.fstat(file.fileno()).st_mode)  # and not a pipe
    chunks: Iterator[bytes | None]
    if follow and regular_file:
        chunks = follow_file(file, follow)
        following = True
    else:
        chunks = iter(partial(file.read, CHUNK), b"")
        following = False
    # With this, the stream can look at the whole file before it chooses a column.
    ahead = partial(_look_ahead, file) if regular_file else None
    stream = SeriesStream(columns, ahead, rotates=following)
    # A column that was chosen without seeing every row may be the wrong one.
    announce_choice = not columns and (following or not regular_file)
    with file:
        yield from _oldest_first(_batches(stream, chunks, announce_choice), following, regular_file)


def workbook_rows(file: io.FileIO, columns: Sequence[str] = ()) -> Iterator[Rows]:
    """Yield batches of rows as `tail` does, from an .xlsx file."""
    from tuisniff.stimuli.tables.workbook import workbook_lines  # openpyxl is slow to import

    with io.BufferedReader(file) as workbook:
        lines = list(workbook_lines(workbook))
    stream = SeriesStream(columns, lambda: nullcontext(lines))
    batches = _batches(stream, ["".join(lines).encode()], announce_choice=False)
    yield from _oldest_first(batches, following=False, regular_file=True)


def _batches(stream: SeriesStream, chunks: Iterable[bytes | None], announce_choice: bool) -> Iterator[Rows]:
    """Feed the chunks to the stream, and yield its rows. None among the chunks starts a new file.

    With `announce_choice`, the first rows come with a note of which column was chosen.
    """
    for chunk in chunks:
        rows = replace(stream.next_file(), note=REPLACED_NOTE) if chunk is None else stream.feed(chunk)
        if announce_choice and len(rows) > 0:
            announce_choice = False
            rows = replace(rows, note=_describe_choice(stream))
        yield rows
    rows = stream.close()
    if announce_choice:
        rows = replace(rows, note=_describe_choice(stream))
    yield rows


def _oldest_first(batches: Iterator[Rows], following: bool, regular_file: bool) -> Iterator[Rows]:
    """Pass the batches on. If the newest row turns out to come first, read to the end and reverse them."""
    held: list[Rows] = []
    for rows in batches:
        held.append(rows)
        if rows.newest_first:
            if following:
                raise UserError("its newest row comes first, so it cannot be followed")
            if not regular_file:
                yield Rows(rows.numbers[:0], None, {}, note=WAITING_NOTE)  # no rows, only the note
            yield from _reversed_rows(chain(held, batches))
            return
        # The first rows of a file can wait for the order to show. Those of a log or a pipe cannot.
        if following or not regular_file or sum(map(len, held)) >= FEW_STEPS:
            yield from held
            held = []
    yield from held


def _describe_choice(stream: SeriesStream) -> str:
    """Say which column is being read, and which others were passed over."""
    others = ", ".join(stream.passed_over)
    if not others:
        return f"watching {stream.names[0]}"
    return f"watching {stream.names[0]}, not {others} (so far constant, a flag or a count); --column chooses"


@contextmanager
def _look_ahead(file: io.FileIO) -> Iterator[Iterable[str]]:
    """Provide all the lines that the file has now, and then go back to where it was being read."""
    offset = file.tell()
    try:
        with open(file.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as text:
            text.seek(0)
            yield iter(partial(text.readline, MAX_LINE), "")
    finally:
        file.seek(offset)


def _reversed_rows(batches: Iterator[Rows]) -> Iterator[Rows]:
    """Read all the batches, and yield their rows from the last to the first."""
    held = []
    count = 0
    for rows in batches:
        held.append(rows)
        count += len(rows)
        if count > MAX_ROWS:
            raise UserError(f"with its newest row first, it may have at most {MAX_ROWS:,} rows")
    for rows in reversed(held):
        values = {name: column[::-1] for name, column in rows.values.items()}
        times = None if rows.times is None else rows.times[::-1]
        yield replace(rows, numbers=rows.numbers[::-1], times=times, values=values)
