"""Recognises and reads a table of measurements, such as iris.

Each row is a point, and each column is scaled by its own range. A table of pixels has one scale for all.

A `Layout` describes the table from its first rows. For each column it has the name as written (`header`), the
name in lower case (`headings`), and whether it holds numbers, numbers with a unit (`AMOUNT`), words or
nothing (`kinds`). Its `sample` is the text of the first rows of data, as (rows, columns), and `split` cuts
any rows into cells. A `Row` is a line's number and its text.

A gap is a missing value. A class code is a small whole number that stands for a row's class, and a stem is a
heading without its digits.

Unless a size is given, the first of these that fits the columns of numbers decides:

    more than 2,000, or headed p1, pixel_0_3, r1c2 or the like         pixels
    two or three, or headed by different words and not a square        measurements
    hold at most three different values                                pixels
    headed by different words                                          measurements
    differ in range as pixels would not, over eight rows or more       measurements
    anything else                                                      pixels

The class is a column of words, or one headed `class`, `label`, `species` or the like, or a `y` of a few whole
numbers. One whose values repeat is preferred. Failing that, it is a first or last column of class codes.
"""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from math import isqrt

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.stimuli.patterns.ranges import usual_ranges
from tuisniff.stimuli.patterns.sets import MAX_COLUMNS, Columns, Patterns, check_count, named_or_numbered
from tuisniff.stimuli.tables.headings import COUNTER_HEADING, is_class_heading
from tuisniff.stimuli.tables.kinds import AMOUNT, EMPTY, NUMBER, WORD, kind
from tuisniff.stimuli.tables.layout import Layout
from tuisniff.stimuli.tables.numbers import NumberReader
from tuisniff.stimuli.tables.rows import Row

_LETTERS = re.compile(r"[^\W\d]+")
_PIXEL_STEM = re.compile(r"p|px|pix|pixel|r c|row col")  # headings such as px12 or r3c4, without numbers
_WHOLE_NUMBER = re.compile(r"\d{1,18}(\.0)?")
FIRST = 0  # the index of a column
LAST = -1

MAX_CLASS_CODE = 12  # the highest number that stands for a class, where no heading says that it is one
MIN_ROWS_PER_CLASS = 3  # on average
MIN_ROWS = 8  # to tell anything from the values
MIN_ROWS_FOR_RISING_IDS = 32
MIN_PIXELS = 4  # as in 2x2
USUAL_MIN_PIXELS = 9  # as in 3x3; a picture of fewer is unlikely
LARGEST = 1e300  # so that a column's range is finite


def holds_measurements(layout: Layout, chosen: int | None = None) -> bool:
    """Whether the headings, or else the first rows, show that the columns are not the pixels of a picture."""
    label_column = _find_label_column(layout) if chosen is None else chosen
    columns = _measured_columns(layout, chosen)
    if not 2 <= len(columns) <= MAX_COLUMNS or len(layout.sample) < 2:
        return False
    stems = {" ".join(_LETTERS.findall(layout.headings[column])) for column in columns}
    if all(map(_PIXEL_STEM.fullmatch, stems)):
        return False

    values = _read_cells(_number_readers(layout, len(columns)), layout.sample[:, columns])
    values[np.abs(values) >= LARGEST] = np.nan
    if label_column is None and len(columns) > 2 and not _is_square(len(columns)):
        values = _without_class_codes(values)
    if values.shape[1] < MIN_PIXELS:
        return True

    # Headings such as length, width and mass, unlike x1, x2, x3 or a, b, c.
    headed_by_words = len(stems) >= len(columns) / 2 and len(stems) > 1 and max(map(len, stems)) > 2
    if headed_by_words and not _is_square(len(columns)):
        return True
    if len(np.unique(values[~np.isnan(values)])) <= 3:  # black, white and perhaps a grey
        return False
    return headed_by_words or (len(values) >= MIN_ROWS and ranges_are_unlike_pixels(values))


def read_measurements(layout: Layout, chosen: int | None = None) -> Patterns:
    """Read the rows as points. Each is named after its class, or else is numbered.

    `chosen` is the column of the classes, if the user has named one.
    """
    label_column = _find_label_column(layout) if chosen is None else chosen
    columns = _measured_columns(layout, chosen)
    values, names = _read_table(layout, label_column, columns)
    if label_column is None and (coded := _column_of_class_codes(values)) is not None:
        names = ["" if np.isnan(code) else str(int(code)) for code in values[:, coded].tolist()]
        values = np.delete(values, coded, axis=1)
        label_column = columns.pop(coded)
    points = as_points(values, names, [_column_name(layout, column) for column in columns])
    if label_column is None or not (chosen is not None or _has_rival(layout, label_column, values)):
        return points
    return replace(points, class_column=_column_name(layout, label_column))


def _has_rival(layout: Layout, label_column: int, values: np.ndarray) -> bool:
    """Whether another column might have been taken for the classes, so that the choice should be told."""
    others = [column for column in _candidate_label_columns(layout) if column != label_column]
    return bool(others) or any(map(_holds_class_codes, values.T))


def as_points(values: np.ndarray, names: list[str], headings: list[str]) -> Patterns:
    """Return rows as points, with each column scaled from -1 to 1 and each gap filled with its median.

    Columns that never vary are dropped, and so are rows that have no value in the others. Outliers are
    brought in to the ends, except in a painted cloud. The result's values are (rows, 1, columns).
    """
    low, high = _column_ranges(values)
    varying = low < high
    if varying.sum() < 2:
        raise UserError("fewer than two of its columns vary; a single series is for the series lab")
    has_values = ~np.isnan(values[:, varying]).all(axis=1)
    names = list(compress(names, has_values))
    headings = list(compress(headings, varying))
    values = values[np.ix_(has_values, varying)]

    gaps = np.isnan(values)
    if gaps.any():
        values = np.where(gaps, np.nanmedian(values, axis=0), values)
    is_painted = headings == ["x", "y"] and np.abs(values).max() <= 1
    low, high = _column_ranges(values) if is_painted else usual_ranges(values, keep_groups=True)
    scaled = ((values.clip(low, high) - low) / (high - low) * 2 - 1).astype(np.float32)
    description = Columns(headings, np.array([low, high]), int(gaps.sum()))
    return Patterns(scaled[:, None], named_or_numbered(names), columns=description)


# Measurements or pixels


def ranges_are_unlike_pixels(values: np.ndarray) -> bool:
    """Whether the columns' ranges differ from each other more than those of pixels would.

    The less the number of columns and the values suit a picture, the less difference it takes.
    """
    low, high = _column_ranges(values)
    spans = high - low
    spans = spans[spans > 0]
    if not len(spans):
        return False
    usual_share = np.median(spans) / (np.nanmax(values) - np.nanmin(values))  # of the whole table's range
    grey_levels = _could_be_grey_levels(values)
    count = values.shape[1]
    makes_square = _is_square(count) or _is_square(count - 1)  # perhaps with a label

    if not makes_square:
        return count < USUAL_MIN_PIXELS or not grey_levels or usual_share < 0.7
    if count < USUAL_MIN_PIXELS:
        return usual_share < (0.7 if grey_levels else 0.9)
    return not grey_levels and usual_share < 0.2 and spans.max() > 10 * spans.min()


def _could_be_grey_levels(values: np.ndarray) -> bool:
    """Whether the values lie from -1 to 1, or are whole numbers from 0 to 255."""
    low = np.nanmin(values)
    high = np.nanmax(values)
    if low >= -1 and high <= 1:
        return True
    return low >= 0 and high <= 255 and np.nansum(values % 1) == 0


def _column_ranges(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's lowest and highest value. Both are NaN for a column of nothing but gaps."""
    return np.fmin.reduce(values), np.fmax.reduce(values)


def _is_square(count: int) -> bool:
    return isqrt(count) ** 2 == count


# What each column is for


def _holds_words(layout: Layout, column: int) -> bool:
    return layout.kinds[column] == WORD and not COUNTER_HEADING.fullmatch(layout.headings[column])


def _candidate_label_columns(layout: Layout) -> list[int]:
    columns = range(layout.width)
    return [
        column for column in columns if _is_headed_as_class(layout, column) or _holds_words(layout, column)
    ]


def _find_label_column(layout: Layout) -> int | None:
    """Return the column that names each row's class, if its heading or its words give one away."""

    def rank(column: int) -> tuple[int, ...]:
        """Return a key that is greatest for the likeliest column. Its earlier parts count for more."""
        repeats = len(set(layout.sample[:, column])) <= len(layout.sample) / 2
        at_an_end = column in (0, layout.width - 1)
        return repeats, _is_headed_as_class(layout, column), _holds_words(layout, column), at_an_end, column

    return max(_candidate_label_columns(layout), key=rank, default=None)


def _measured_columns(layout: Layout, chosen: int | None) -> list[int]:
    """Return the columns of numbers, other than those of classes and of ids."""
    return [
        column
        for column in range(layout.width)
        if column != chosen
        and _holds_numbers(layout, column)
        and not _is_headed_as_class(layout, column)
        and not _holds_ids(layout, column)
    ]


def _is_headed_as_class(layout: Layout, column: int) -> bool:
    """Whether the column has a heading such as `label`, `name` or `species`, or is a `y` of classes."""
    heading = layout.headings[column]
    if heading == "y" and column > 1 and "x" not in layout.headings:
        return _holds_class_codes(layout.number_reader().read(layout.sample[:, column]))
    return is_class_heading(heading)


def _holds_numbers(layout: Layout, column: int) -> bool:
    if layout.kinds[column] == EMPTY:  # it may have a few all the same
        return NUMBER in map(kind, layout.sample[:, column])
    return layout.kinds[column] in (NUMBER, AMOUNT)


def _holds_ids(layout: Layout, column: int) -> bool:
    """Whether a column only tells the rows apart: its heading says so, or it is the first and counts them."""
    if column > 0:
        heading = layout.headings[column]
        return heading == "id" or heading.endswith(" id")
    if layout.counts_rows(column):
        return True
    cells = layout.sample[:, column]
    if len(cells) < MIN_ROWS or not all(map(_WHOLE_NUMBER.fullmatch, cells)):
        return False
    numbers = np.array([int(cell.removesuffix(".0")) for cell in cells])
    consecutive = (np.diff(np.sort(numbers)) == 1).all()  # in any order
    rising = (np.diff(numbers) > 0).all()  # as ids with gaps and times do
    return bool(consecutive or (rising and len(numbers) >= MIN_ROWS_FOR_RISING_IDS))


def _holds_class_codes(column: np.ndarray) -> bool:
    """Whether the values are a few small whole numbers, each used several times."""
    codes = np.unique(column[~np.isnan(column)])
    if not 0 < len(codes) <= len(column) / MIN_ROWS_PER_CLASS:
        return False
    return bool(np.isin(codes, range(-1, MAX_CLASS_CODE + 1)).all())


def _without_class_codes(values: np.ndarray) -> np.ndarray:
    """Drop the last column, or else the first, if it may hold the numbers of classes."""
    for end in LAST, FIRST:
        if _holds_class_codes(values[:, end]):
            return np.delete(values, end, axis=1)
    return values


def _column_of_class_codes(values: np.ndarray) -> int | None:
    """Return LAST or FIRST if that column holds varying class codes, and at most half of the columns do."""
    coded = list(map(_holds_class_codes, values.T))
    low, high = _column_ranges(values)
    if len(coded) <= 2 or sum(coded) > len(coded) / 2:
        return None
    for end in LAST, FIRST:
        if coded[end] and low[end] < high[end]:
            return end
    return None


def _column_name(layout: Layout, column: int) -> str:
    """Return the column's name as it is written, cut to 40 characters, or else one such as `column 3`."""
    if layout.header and layout.header[column]:
        return printable(layout.header[column][:40])
    return f"column {column + 1}"


# Reading the rows


def _read_table(layout: Layout, label_column: int | None, columns: list[int]) -> tuple[np.ndarray, list[str]]:
    """Return the numbers, with NaN for a gap, and each row's class or ""."""
    readers = _number_readers(layout, len(columns))
    parts = []
    labels: list[str] = []
    for batch in layout.checked_batches(label_column):
        parts.append(_read_batch(layout, readers, batch, columns))
        if label_column is None:
            labels += [""] * len(batch)
        else:
            labels += layout.split(batch, [label_column])[:, 0].tolist()
        check_count(len(labels), len(columns))  # refuses a table that is too large
    return np.concatenate(parts), class_names(labels)


def _number_readers(layout: Layout, count: int) -> list[NumberReader]:
    """Return a reader for each column, since each may have a unit of its own."""
    reader = layout.number_reader()
    return [replace(reader) for _ in range(count)]


def _read_batch(
    layout: Layout, readers: list[NumberReader], batch: list[Row], columns: list[int]
) -> np.ndarray:
    """Return a batch's numbers, or refuse the first cell that cannot be read."""
    with suppress(ValueError):  # the usual case, quickly
        values = layout.split(batch, columns, dtype=float, decimal=readers[0].decimal)
        if (np.abs(values) < LARGEST).all() and not any(reader.unit for reader in readers):
            return values
    cells = layout.split(batch, columns)
    values = _read_cells(readers, cells)
    bad_cells = np.argwhere(np.abs(values) >= LARGEST)
    if len(bad_cells):
        row, index = bad_cells[0]
        line, _ = batch[row]
        raise UserError(
            f"line {line}: column {columns[index] + 1}: {readers[index].fault(cells[row, index])}"
        )
    return values


def _read_cells(readers: list[NumberReader], cells: np.ndarray) -> np.ndarray:
    """Parse (rows, columns) of text, with NaN for a gap and infinity for a cell that cannot be read."""
    return np.column_stack([reader.read(column) for reader, column in zip(readers, cells.T, strict=True)])


def class_names(labels: list[str]) -> list[str]:
    """Return each label's class, spelled as it first was, or "" for a missing one."""
    first_spellings: dict[str, str] = {}
    names = {}
    different = {label.strip() for label in set(labels)}
    not_gaps = set()
    if any(kind(label) == WORD for label in different):
        not_gaps.add("none")  # it is a class, like Mild
    if "+" in different:
        not_gaps.add("-")
    for label in dict.fromkeys(labels):
        text = label.strip()
        is_missing = kind(text) == EMPTY and text.casefold() not in not_gaps
        name = "" if is_missing else printable(text)
        if _WHOLE_NUMBER.fullmatch(name):  # a gap in a column of whole numbers makes pandas write 1.0
            name = name.removesuffix(".0")
        names[label] = first_spellings.setdefault(_comparison_key(name), name)
    return [names[label] for label in labels]


def _comparison_key(name: str) -> str:
    """Return a name without its case or any final dot, unless it is one letter.

    So Setosa is the same class as setosa, but A is not the same as a.
    """
    name = unicodedata.normalize("NFKC", name)
    return name.casefold().rstrip(".") if len(name) > 1 else name
