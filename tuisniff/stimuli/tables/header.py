"""Puts each name of a header over its own column, even if the header has more or fewer cells than the rows.

Where a name could end up over the wrong column, the table is refused.

A `Row` is a line's number and its text. A column's kind says what it holds, such as numbers or `TIME`. A
table is `spaced` if its delimiter is `SPACES`, which stands for any run of spaces and tabs. R is the
statistics language, and sar, mpstat and iostat are Unix monitoring tools.
"""

import re
from collections.abc import Sequence

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.stimuli.tables.delimiters import SPACES, count_cells
from tuisniff.stimuli.tables.kinds import TIME
from tuisniff.stimuli.tables.rows import COMMENT, Row
from tuisniff.stimuli.tables.times import LEADING_TIME_OF_DAY

_REMARKS = re.compile(r"(?i)notes?|comments?|remarks?")
_COMMENT_SIGN = re.compile("^# ?(?=.)")  # as in `# time`, but not a `#` that is the whole name
_QUOTED_INTEGER = re.compile(r'"\d+"')
_QUOTED_NUMBER = re.compile(r'"[-\d.,]+"')


class HeaderMismatch(UserError):
    """The header has more or fewer cells than the rows, and nothing shows which column each one names."""


def column_names(
    header: Row, cells: np.ndarray, data: Sequence[Row], width: int, kinds: Sequence[str], delimiter: str
) -> list[str]:
    """Return the name of each column, or no names if the header is a comment that does not fit.

    `cells` are the header's. `width` is how many cells a usual row of `data` fills, and `kinds` says what
    each column holds.
    """
    header_number, header_line = header
    first_data_number, _ = data[0]
    lines = [line for _, line in data]
    spaced = delimiter == SPACES
    names = _names_in(header_line, cells, delimiter)
    named = filled_width(names)
    most_cells = max(count_cells(line, delimiter) for line in lines)
    data_width = width if spaced else most_cells
    if header_line.startswith('"') and all(map(_starts_with_r_row_number, lines)):
        width = data_width  # its last column may be empty

    if len(names) < width:
        fitted = add_missing_name(names, [header_line, *lines], kinds[:width], spaced)
        problem = (
            f"line {first_data_number}: this row has more than {len(names)} cells, but the header on line "
            f"{header_number} has no more; give each column a heading, and quote any commas"
        )
    elif named > max(data_width, most_cells):
        fitted = _fit_spare_names(names[:named], data_width)
        problem = (
            f"line {header_number}: the header has {named} cells, but the rows have {data_width}; "
            "give each column one heading, quote any that has a space or a comma, and start a title with #"
        )
    else:
        return names
    if fitted is not None:
        return fitted
    if COMMENT.match(header_line):
        return []
    raise HeaderMismatch(problem)


def add_missing_name(
    names: list[str], lines: Sequence[str], kinds: Sequence[str], spaced: bool
) -> list[str] | None:
    """Add an empty name to a header that is one short, or return None if it is not certain where.

    `lines` are the header and the data, and `kinds` says what each column holds.
    """
    if len(names) + 1 != len(kinds):
        return None
    # R's write.table quotes the headings and each row's name, and leaves the names without a heading.
    if kinds[0] != TIME and all(line.startswith('"') for line in lines):
        return ["", *names]
    # The space between a date and its time of day has made two cells of them.
    time_columns = [column for column, kind in enumerate(kinds) if kind == TIME]
    if spaced and len(time_columns) == 2:
        date, time_of_day = time_columns
        if time_of_day == date + 1:
            return [*names[:time_of_day], "", *names[time_of_day:]]
    return None


def filled_width(cells: Sequence[str] | np.ndarray) -> int:
    """Count the cells up to the last that is not empty."""
    for width in range(len(cells), 0, -1):
        if cells[width - 1]:
            return width
    return 0


def _names_in(line: str, cells: np.ndarray, delimiter: str) -> list[str]:
    """Return a header's names, without any comment sign before the first."""
    names = list(cells[: count_cells(line, delimiter)])
    if delimiter == SPACES:
        if names[0] == "#":
            del names[0]
        if LEADING_TIME_OF_DAY.match(line):  # sar and mpstat head their column of times with a time
            names[0] = "time"
    if names:
        names[0] = _COMMENT_SIGN.sub("", names[0])
    return names


def _starts_with_r_row_number(line: str) -> bool:
    """Whether the row's first cell is its only number in quotes, as R writes a row's number."""
    return bool(_QUOTED_INTEGER.match(line)) and len(_QUOTED_NUMBER.findall(line)) == 1


def _fit_spare_names(names: list[str], width: int) -> list[str] | None:
    """Fit a header to rows of fewer cells, or return None if it is not certain which names are spare."""
    if len(names) == width + 1 and names[0].endswith(":"):  # a caption, as iostat's avg-cpu:
        return names[1:]
    if all(map(_REMARKS.fullmatch, names[width:])):  # a last column that is seldom filled in
        return names
    return None
