"""A table of measurements, such as iris: a point a row, with each column on its own scale."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from math import isqrt

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.stimuli.patterns.sets import MAX_SIDE, Columns, Patterns, check_count, numbered
from tuisniff.stimuli.tables.kinds import AMOUNT, EMPTY, NUMBER, WORD, kind
from tuisniff.stimuli.tables.layout import COUNTER, LABELS, Layout
from tuisniff.stimuli.tables.numbers import Numbers
from tuisniff.stimuli.tables.rows import Row

CLASSES = re.compile(r"(.* )?(labels?|class|target|species|variety|type|category|group|cluster|digit)( id)?")
PIXELS = re.compile(r"p|px|pix|pixel|r c|row col")  # a heading, without its numbers
WHOLE = re.compile(r"\d{1,18}(\.0)?")
FEW = 12  # the highest number that codes a class, where no heading says that it is one
ENOUGH = 8  # rows, to tell anything from the values
LARGEST = 1e300  # so that a column's range is finite


def holds_measurements(layout: Layout) -> bool:
    """Whether the headings, or else the first rows, show that the columns are not the pixels of a picture."""
    label, columns = _columns(layout)
    if not 2 <= len(columns) <= MAX_SIDE or len(layout.sample) < 2:
        return False
    stems = {" ".join(re.findall(r"[^\W\d]+", layout.headings[column])) for column in columns}
    if all(map(PIXELS.fullmatch, stems)):
        return False
    readers = zip(_readers(layout, len(columns)), columns, strict=True)
    values = np.column_stack([numbers.read(layout.sample[:, column]) for numbers, column in readers])
    values[~(np.abs(values) < LARGEST)] = np.nan
    if label is None and len(columns) > 2 and not _square(len(columns)):
        values = np.delete(values, [end for end in (-1, 0) if _codes(values[:, end])][:1], axis=1)
    count = values.shape[1]
    worded = len(stems) > len(columns) / 2 and max(map(len, stems)) > 2
    if count < 4 or (worded and not _square(len(columns))):
        return True
    if len(np.unique(values[~np.isnan(values)])) <= 3:  # black, white and perhaps a grey
        return False
    return worded or (len(values) >= ENOUGH and _unlike(values))


def _unlike(values: np.ndarray) -> bool:
    """Whether the columns' ranges differ as those of pixels would not. Few pixels are the less likely."""
    spans = np.fmax.reduce(values) - np.fmin.reduce(values)
    if not len(spans := spans[spans > 0]):
        return False
    low = np.nanmin(values)
    high = np.nanmax(values)
    count = values.shape[1]
    greys = (low >= -1 and high <= 1) or (low >= 0 and high <= 255 and not np.nansum(values % 1))
    shared = np.median(spans) / (high - low)  # how much of the table's range a usual column takes up
    if not (_square(count) or _square(count - 1)):
        return count < 9 or not greys or shared < 0.7
    if count < 9:
        return shared < (0.7 if greys else 0.9)
    return not greys and shared < 0.2 and spans.max() > 10 * spans.min()


def read_measurements(layout: Layout) -> Patterns:
    label, columns = _columns(layout)
    values, names = _read(layout, label, columns)
    if label is None and (end := _coded_end(values)) is not None:
        names = ["" if np.isnan(code) else str(int(code)) for code in values[:, end].tolist()]
        values = np.delete(values, end, axis=1)
        del columns[end]
    low = np.fmin.reduce(values)
    high = np.fmax.reduce(values)
    if (varying := low < high).sum() < 2:
        raise UserError("fewer than two of its columns vary; a single series is for the series lab")
    measured = ~np.isnan(values[:, varying]).all(axis=1)
    names = [name for name, kept in zip(names, measured, strict=True) if kept]
    values = values[np.ix_(measured, varying)]
    low = low[varying]
    high = high[varying]
    if (gaps := np.isnan(values)).any():
        values = np.where(gaps, np.nanmedian(values, axis=0), values)
    scaled = ((values - low) / (high - low) * 2 - 1).astype(np.float32)
    headings = [_heading(layout, column) for column, kept in zip(columns, varying, strict=True) if kept]
    names = [name or spare for name, spare in zip(names, numbered(len(names)), strict=True)]
    return Patterns(scaled[:, None], names, columns=Columns(headings, np.array([low, high]), int(gaps.sum())))


def _read(layout: Layout, label: int | None, columns: list[int]) -> tuple[np.ndarray, list[str]]:
    """The numbers, with NaN for a gap, and each row's name."""
    readers = _readers(layout, len(columns))
    parts = []
    labels = list[str]()
    for batch in layout.batches(label):
        parts.append(_values(layout, readers, batch, columns))
        labels += [""] * len(batch) if label is None else layout.split(batch, [label])[:, 0].tolist()
        check_count(len(labels), len(columns))
    spellings: dict[str, str] = {}
    names = {
        cell: "" if kind(cell.strip()) == EMPTY else printable(cell.strip()) for cell in dict.fromkeys(labels)
    }
    names = {cell: spellings.setdefault(_folded(n), n) for cell, n in names.items()}
    return np.concatenate(parts), [names[cell] for cell in labels]


def _folded(name: str) -> str:
    """Setosa is setosa, but the letter A is not the letter a."""
    name = unicodedata.normalize("NFKC", name)
    return name.casefold().rstrip(".") if len(name) > 1 else name


def _readers(layout: Layout, count: int) -> list[Numbers]:
    """One for each column, since each may have a unit of its own."""
    return list(map(replace, [layout.numbers()] * count))


def _values(layout: Layout, readers: list[Numbers], batch: list[Row], columns: list[int]) -> np.ndarray:
    with suppress(ValueError):  # the usual case, quickly
        values = layout.split(batch, columns, dtype=float, decimal=readers[0].decimal)
        if (np.abs(values) < LARGEST).all() and not any(numbers.unit for numbers in readers):
            return values
    cells = layout.split(batch, columns)
    values = np.column_stack([numbers.read(part) for numbers, part in zip(readers, cells.T, strict=True)])
    for row, at in np.argwhere(np.abs(values) >= LARGEST)[:1]:
        cause = readers[at].fault(cells[row, at])
        raise UserError(f"line {batch[row][0]}: column {columns[at] + 1}: {cause}")
    return values


def _columns(layout: Layout) -> tuple[int | None, list[int]]:
    """The column of classes, if a heading or its words give one away, and those that are measured."""
    headings = layout.headings
    every = range(layout.width)
    headed = [c for c in every if CLASSES.fullmatch(headings[c]) or headings[c] in LABELS]
    worded = [c for c in every if layout.kinds[c] == WORD and not COUNTER.fullmatch(headings[c])]

    def merit(column: int) -> tuple[bool, ...]:
        repeats = len(set(layout.sample[:, column])) <= len(layout.sample) / 2
        return repeats, column in headed, column in worded, column in (0, layout.width - 1)

    sparse = [c for c in every if layout.kinds[c] == EMPTY and NUMBER in map(kind, layout.sample[:, c])]
    numeric = [c for c in every if (layout.kinds[c] in (NUMBER, AMOUNT) or c in sparse) and c not in headed]
    label = max(sorted({*headed, *worded}, reverse=True), key=merit, default=None)
    return label, [column for column in numeric if not _identifies(layout, column)]


def _identifies(layout: Layout, column: int) -> bool:
    """Whether a column only tells the rows apart: its heading says so, or it is the first and counts them."""
    heading = layout.headings[column]
    cells = layout.sample[:, column]
    if column:
        return heading.split()[-1:] == ["id"]
    if layout.counts_rows(column):
        return True
    if len(cells) < ENOUGH or not all(map(WHOLE.fullmatch, cells)):
        return False
    numbers = np.array([int(cell.removesuffix(".0")) for cell in cells])
    rising = (np.diff(numbers) > 0).all() and len(numbers) >= 4 * ENOUGH  # as ids with gaps and times do
    return bool(rising or (np.diff(np.sort(numbers)) == 1).all())


def _coded_end(values: np.ndarray) -> int | None:
    """The last or first column, if it holds a few small whole numbers where most others hold more."""
    coded = list(map(_codes, values.T))
    varying = np.fmin.reduce(values) < np.fmax.reduce(values)
    ends = [end for end in (-1, 0) if coded[end] and varying[end]]
    return ends[0] if ends and len(coded) > 2 and 2 * sum(coded) <= len(coded) else None


def _codes(column: np.ndarray) -> bool:
    levels = np.unique(column[~np.isnan(column)])
    return 0 < len(levels) <= len(column) / 3 and bool(np.isin(levels, range(-1, FEW + 1)).all())


def _heading(layout: Layout, column: int) -> str:
    return printable(layout.header[column][:40] if layout.header else "") or f"column {column + 1}"


def _square(count: int) -> bool:
    return isqrt(count) ** 2 == count
