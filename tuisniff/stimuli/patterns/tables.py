"""Patterns in a table: a row each, with an optional column of labels."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import zip_longest

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import Size
from tuisniff.stimuli.patterns.arrays import folded, folds, stretch
from tuisniff.stimuli.patterns.measurements import holds_measurements, read_measurements
from tuisniff.stimuli.patterns.sets import MAX_SIDE, Patterns, check_count, check_extent, numbered
from tuisniff.stimuli.tables.kinds import EMPTY, NUMBER, WORD
from tuisniff.stimuli.tables.layout import LABELS, SUMMARY, Layout
from tuisniff.stimuli.tables.numbers import Numbers
from tuisniff.stimuli.tables.rows import Row, rows_of


def read_table(lines: Iterable[str], size: Size | None = None) -> Patterns:
    layout = Layout(rows_of(lines))
    if size is None and holds_measurements(layout):
        return read_measurements(layout)
    label, columns = _columns(layout)
    numbers = layout.numbers()
    pixels = bytearray()
    labels = list[str]()
    for batch in layout.batches(label):
        if label is not None:
            labels += [printable(cell.strip()) for cell in layout.split(batch, [label])[:, 0]]
        pixels += _values(layout, numbers, batch, columns).tobytes()
        check_count(len(pixels) // 4 // len(columns), len(columns))
    values = np.frombuffer(pixels, np.float32).reshape(-1, len(columns))
    check_extent(len(values), 1, 1)
    if labels:
        values, labels = _without_summaries(values, labels)
    elif not layout.header and not folds(len(columns), size) and folds(len(columns) - 1, size):
        values, labels = _split_numeric_labels(values)
    shape = folded(values.shape[1], size)
    check_extent(len(values), *shape)
    names = [label or spare for label, spare in zip_longest(labels, numbered(len(values)))]
    return Patterns(stretch(values).reshape(-1, *shape), names)


@np.errstate(over="ignore")
def _values(layout: Layout, numbers: Numbers, batch: list[Row], columns: list[int]) -> np.ndarray:
    with suppress(ValueError):  # the usual case, quickly
        values = layout.split(batch, columns, dtype=float, decimal=numbers.decimal).astype(np.float32)
        if np.isfinite(values).all() and not numbers.unit:
            return values
    cells = layout.split(batch, columns)
    values = numbers.read(cells.ravel()).astype(np.float32).reshape(cells.shape)
    for row, column in np.argwhere(~np.isfinite(values))[:1]:
        place = f"line {batch[row][0]}: column {columns[column] + 1}"
        cell = cells[row, column]
        raise UserError(f"{place}: {numbers.fault(cell)}" if cell else f"{place} is empty")
    return values


def _columns(layout: Layout) -> tuple[int | None, list[int]]:
    """The column of labels, if there is one, and those of the pixels in their order."""
    headings = layout.headings
    kinds = layout.kinds
    used = [c for c in range(layout.width) if headings[c] or any(layout.sample[:, c])] or [0]
    label = next((headings.index(word) for word in LABELS if word in headings), None)
    if label is None and (NUMBER in kinds or EMPTY in kinds):
        label = next((end for end in (used[0], used[-1]) if kinds[end] not in (NUMBER, EMPTY)), None)
    first = used[0] + (len(used) > 1 and layout.counts_rows(used[0]))
    columns = [column for column in range(first, used[-1] + 1) if column != label and kinds[column] != WORD]
    if not 0 < len(columns) <= MAX_SIDE**2 + 1:
        raise UserError(f"line {layout.start}: a row needs 1 to {MAX_SIDE**2} values, not {len(columns)}")
    parts = {c: part for c in columns if (part := re.fullmatch(r"(\D*)(\d{1,9})", headings[c]))}
    if len(parts) == len(columns) and len({part[1] for part in parts.values()}) == 1:  # p1, p10, p2 and so on
        columns.sort(key=lambda column: int(parts[column][2]))
    return label, columns


def _without_summaries(values: np.ndarray, labels: list[str]) -> tuple[np.ndarray, list[str]]:
    """A pattern may be called `sum` or `mean`, so such a row goes only if it does sum up the others."""
    kept = np.array([not SUMMARY.fullmatch(label) for label in labels])
    if kept.all() or kept.sum() < 2:
        return values, labels
    rest = values[kept]
    mean = rest.mean(0, float)
    count = np.full(rest.shape[1], len(rest))
    summaries = [mean, mean.round(), mean * count, count, rest.std(0, float, ddof=1)]
    summaries += [rest.min(0), np.median(rest, 0), rest.max(0)]
    close = (float(rest.max()) - float(rest.min())) / 19  # as rounded to one decimal
    for row in np.flatnonzero(~kept):
        kept[row] = not np.isclose(values[row], summaries, 0.01, close).all(1).any()
    return values[kept], [label for label, keep in zip(labels, kept, strict=True) if keep]


def _split_numeric_labels(values: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Part the one column too many from the pixels, as in MNIST, where a corner pixel never varies."""
    ends = [end for end in (0, -1) if np.ptp(values[:, end]) and not (values[:, end] % 1).any()]
    if len(ends) != 1:
        raise UserError("each row has one value too many; if that is its label, head the column 'label'")
    return np.delete(values, ends[0], 1), [str(int(label)) for label in values[:, ends[0]]]
