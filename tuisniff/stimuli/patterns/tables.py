"""Reads patterns from a table that has a row for each, and perhaps a column of labels.

A pattern is a small grey picture, and its label is its name. A `size` is the (width, height) that the user
asked for; without one, patterns are square. Measurements are columns with scales of their own, as in iris.

A `Layout` describes the table from its first rows. For each column it has one of `headings`, which is the
name in lower case or "", and one of `kinds`, which says whether it holds numbers, words or nothing. Its
`sample` is the text of the first rows of data, as (rows, columns), and `split` cuts any rows into cells. A
`Row` is a line's number and its text.

Without a header, one column too many is taken for labels if just one end column holds varying whole numbers,
as in MNIST. Columns headed `p1`, `p10` and `p2` are put in the order of their numbers.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import compress

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import Size
from tuisniff.stimuli.patterns.arrays import fills_a_pattern, pattern_shape, stretch_contrast
from tuisniff.stimuli.patterns.measurements import holds_measurements, read_measurements
from tuisniff.stimuli.patterns.sets import (
    MAX_SIDE,
    Patterns,
    check_count,
    check_extent,
    named_or_numbered,
    numbered,
)
from tuisniff.stimuli.tables.headings import LABEL_HEADINGS, normalise_heading
from tuisniff.stimuli.tables.kinds import EMPTY, NUMBER, WORD
from tuisniff.stimuli.tables.layout import Layout
from tuisniff.stimuli.tables.numbers import NumberReader
from tuisniff.stimuli.tables.rows import SUMMARY, Row, rows_of

_NUMBERED_HEADING = re.compile(r"(?P<stem>\D*)(?P<number>\d{1,9})")  # such as p12


def read_table(lines: Iterable[str], size: Size | None = None, column: str | None = None) -> Patterns:
    """Read each row as the pixels of a picture, or as a point if the columns are measurements.

    Pixels are scaled together, so that the lowest value is -1 (white) and the highest is 1 (black). `column`
    is the name or the number of the column of labels, if the user has chosen it.
    """
    layout = Layout(rows_of(lines))
    chosen = None if column is None else _column_called(layout, column)
    if size is None and holds_measurements(layout, chosen):
        return read_measurements(layout, chosen)
    label_column = _find_label_column(layout) if chosen is None else chosen
    columns = _pixel_columns(layout, label_column)
    values, labels = _read_rows(layout, label_column, columns)
    check_extent(len(values), 1, 1)  # refuses a table with no rows, or too many

    has_one_column_too_many = not fills_a_pattern(len(columns), size) and fills_a_pattern(
        len(columns) - 1, size
    )
    if labels:
        values, labels = _without_summaries(values, labels)
    elif has_one_column_too_many and not layout.header:
        values, labels = _split_numeric_labels(values)
    shape = pattern_shape(values.shape[1], size)
    check_extent(len(values), *shape)
    names = named_or_numbered(labels) if labels else numbered(len(values))
    ends = float(values.min()), float(values.max())
    return Patterns(stretch_contrast(values).reshape(-1, *shape), names, ends=ends)


def _column_called(layout: Layout, name: str) -> int:
    """Return the index of the column with this heading or, failing that, with this number, from 1."""
    heading = normalise_heading(name)
    if heading and heading in layout.headings:
        return layout.headings.index(heading)
    if name.strip() in map(str, range(1, layout.width + 1)):
        return int(name) - 1
    named = ", ".join(printable(each[:20]) for each in layout.header[:12] if each)
    raise UserError(f"it has no column {name!r}; choose from {named or f'1 to {layout.width}'}")


def _used_ends(layout: Layout) -> tuple[int, int]:
    """Return the first and the last column that has a heading or anything in it."""
    used = [
        column for column, heading in enumerate(layout.headings) if heading or any(layout.sample[:, column])
    ]
    return (used[0], used[-1]) if used else (0, 0)


def _find_label_column(layout: Layout) -> int | None:
    """Return the column that is headed as labels, or else an outermost one that is not of numbers."""
    for heading in LABEL_HEADINGS:
        if heading in layout.headings:
            return layout.headings.index(heading)
    if NUMBER in layout.kinds or EMPTY in layout.kinds:  # otherwise the pixels may be numbers with units
        for column in _used_ends(layout):
            if layout.kinds[column] not in (NUMBER, EMPTY):
                return column
    return None


def _pixel_columns(layout: Layout, label_column: int | None) -> list[int]:
    """Return the columns of the pixels, in the pixels' order."""
    first, last = _used_ends(layout)
    if first < last and layout.counts_rows(first):  # such as an id or an index
        first += 1
    columns = [column for column in range(first, last + 1) if layout.kinds[column] != WORD]
    if label_column in columns:
        columns.remove(label_column)
    if not 0 < len(columns) <= MAX_SIDE**2 + 1:  # one may yet turn out to hold labels
        raise UserError(f"line {layout.start}: a row needs 1 to {MAX_SIDE**2} values, not {len(columns)}")
    return _in_order_of_headings(columns, layout.headings)


def _in_order_of_headings(columns: list[int], headings: list[str]) -> list[int]:
    """Sort columns that are headed p1, p10, p2 and so on by their numbers. Others keep their order."""
    stems = set()
    numbers = {}
    for column in columns:
        parts = _NUMBERED_HEADING.fullmatch(headings[column])
        if not parts:
            return columns
        stems.add(parts["stem"])
        numbers[column] = int(parts["number"])
    if len(stems) > 1:
        return columns
    return sorted(columns, key=lambda column: numbers[column])


def _read_rows(layout: Layout, label_column: int | None, columns: list[int]) -> tuple[np.ndarray, list[str]]:
    """Return the pixels as (rows, columns), and the rows' labels if there is a column of them."""
    reader = layout.number_reader()
    pixels = bytearray()  # it grows in place, where joining arrays would take twice the memory
    labels: list[str] = []
    row_count = 0
    for batch in layout.checked_batches(label_column):
        if label_column is not None:
            labels += [printable(cell.strip()) for cell in layout.split(batch, [label_column])[:, 0]]
        pixels += _read_batch(layout, reader, batch, columns).tobytes()
        row_count += len(batch)
        check_count(row_count, len(columns))
    return np.frombuffer(pixels, np.float32).reshape(-1, len(columns)), labels


@np.errstate(over="ignore")
def _read_batch(layout: Layout, reader: NumberReader, batch: list[Row], columns: list[int]) -> np.ndarray:
    """Return a batch's pixels as float32, or refuse the first cell that is empty or cannot be read."""
    with suppress(ValueError):  # the usual case, quickly
        values = layout.split(batch, columns, dtype=float, decimal=reader.decimal).astype(np.float32)
        if np.isfinite(values).all() and not reader.unit:
            return values
    cells = layout.split(batch, columns)
    # The reader gives NaN for a missing value, and infinity for a cell that it cannot read.
    values = reader.read(cells.ravel()).astype(np.float32).reshape(cells.shape)
    bad_cells = np.argwhere(~np.isfinite(values))
    if len(bad_cells):
        row, index = bad_cells[0]
        line, _ = batch[row]
        where = f"line {line}: column {columns[index] + 1}"
        cell = cells[row, index]
        raise UserError(f"{where}: {reader.fault(cell)}" if cell else f"{where} is empty")
    return values


def _without_summaries(values: np.ndarray, labels: list[str]) -> tuple[np.ndarray, list[str]]:
    """Drop the rows with labels such as `sum` or `mean`, but only if they do sum up the others.

    A pattern may well have such a name.
    """
    kept = np.array([not SUMMARY.fullmatch(label) for label in labels])
    if kept.all() or kept.sum() < 2:
        return values, labels
    others = values[kept]
    summaries = _column_summaries(others)
    tolerance = (float(others.max()) - float(others.min())) / 19  # as if rounded to one decimal
    for row in np.flatnonzero(~kept):
        close = np.isclose(values[row], summaries, rtol=0.01, atol=tolerance)
        matches_a_summary = close.all(axis=1).any()
        kept[row] = not matches_a_summary
    return values[kept], list(compress(labels, kept))


def _column_summaries(values: np.ndarray) -> list[np.ndarray]:
    """Return each row of statistics that a spreadsheet might have under these values."""
    mean = values.mean(axis=0, dtype=float)
    count = np.full(values.shape[1], len(values))
    return [
        mean,
        mean.round(),
        mean * count,
        count,
        values.std(axis=0, dtype=float, ddof=1),
        values.min(axis=0),
        np.median(values, axis=0),
        values.max(axis=0),
    ]


def _split_numeric_labels(values: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Take the labels from the first or last column, whichever holds whole numbers that vary.

    The other is a corner pixel, which in a set such as MNIST never varies.
    """
    ends = [end for end in (0, -1) if np.ptp(values[:, end]) > 0 and (values[:, end] % 1 == 0).all()]
    if len(ends) != 1:
        raise UserError("each row has one value too many; if that is its label, head the column 'label'")
    [label_column] = ends
    labels = [str(int(label)) for label in values[:, label_column]]
    return np.delete(values, label_column, axis=1), labels
