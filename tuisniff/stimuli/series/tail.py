"""The rows of a file or a pipe, as they are written."""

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
from tuisniff.stimuli.series.following import CHUNK, followed
from tuisniff.stimuli.series.order import FEW
from tuisniff.stimuli.series.stream import Rows, SeriesStream
from tuisniff.stimuli.series.table import MAX_ROWS

REPLACED = "the file was replaced; it is read from its start, but for rows that were already seen"
WAITING = "the newest row comes first, so none is judged until the input ends"


def tail(file: io.FileIO, columns: Sequence[str] = (), follow: Path | None = None) -> Iterator[Rows]:
    """With `follow`, the file's path, there is no end: a file that is emptied or replaced is read afresh."""
    whole = stat.S_ISREG(os.fstat(file.fileno()).st_mode)
    chunks: Iterator[bytes | None] = iter(partial(file.read, CHUNK), b"")
    following = False
    if follow and whole:
        chunks = followed(file, follow)
        following = True
    stream = SeriesStream(columns, partial(_look_ahead, file) if whole else None, rotates=following)
    sure = bool(columns) or (whole and not following)
    with file:
        yield from _oldest_first(_batches(stream, chunks, sure), following, whole)


def workbook_rows(file: io.FileIO, columns: Sequence[str] = ()) -> Iterator[Rows]:
    """As `tail`, for an .xlsx file."""
    from tuisniff.stimuli.tables.workbook import workbook_lines  # openpyxl is slow to import

    with io.BufferedReader(file) as workbook:
        lines = list(workbook_lines(workbook))
    stream = SeriesStream(columns, lambda: nullcontext(lines))
    yield from _oldest_first(
        _batches(stream, ["".join(lines).encode()], sure=True), following=False, whole=True
    )


def _batches(stream: SeriesStream, chunks: Iterable[bytes | None], sure: bool) -> Iterator[Rows]:
    """Unless the choice of column is `sure`, the first rows come with a note of it."""
    for chunk in chunks:
        rows = replace(stream.next_file(), note=REPLACED) if chunk is None else stream.feed(chunk)
        if len(rows) and not sure:
            sure = True
            rows = replace(rows, note=_choice(stream))
        yield rows
    rows = stream.close()
    yield rows if sure else replace(rows, note=_choice(stream))


def _oldest_first(batches: Iterator[Rows], following: bool, whole: bool) -> Iterator[Rows]:
    held: list[Rows] = []
    for rows in batches:
        held.append(rows)
        if rows.newest_first:
            if following:
                raise UserError("its newest row comes first, so it cannot be followed")
            if not whole:
                yield Rows(rows.numbers[:0], None, {}, note=WAITING)
            yield from _turned_round(chain(held, batches))
            return
        # The first rows of a file can wait for the order to show. Those of a log or a pipe cannot.
        if following or not whole or sum(map(len, held)) >= FEW:
            yield from held
            held = []
    yield from held


def _choice(stream: SeriesStream) -> str:
    if not (others := ", ".join(stream.passed_over)):
        return f"watching {stream.names[0]}"
    return f"watching {stream.names[0]}, not {others} (so far constant, a flag or a count); --column chooses"


@contextmanager
def _look_ahead(file: io.FileIO) -> Iterator[Iterable[str]]:
    """All the lines that the file has now. Its place is kept."""
    place = file.tell()
    try:
        with open(file.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as text:
            text.seek(0)
            yield iter(partial(text.readline, MAX_LINE), "")
    finally:
        file.seek(place)


def _turned_round(batches: Iterator[Rows]) -> Iterator[Rows]:
    held = []
    count = 0
    for rows in batches:
        held.append(rows)
        if (count := count + len(rows)) > MAX_ROWS:
            raise UserError(f"with its newest row first, it may have at most {MAX_ROWS:,} rows")
    for rows in reversed(held):
        values = {name: column[::-1] for name, column in rows.values.items()}
        times = None if rows.times is None else rows.times[::-1]
        yield replace(rows, numbers=rows.numbers[::-1], times=times, values=values)
