"""Finds which of a table's first rows is the header, among titles, comments and rows of units.

A cell's or a column's kind is `NUMBER`, a number with a unit, a time, `WORD` or `EMPTY`. The header is told
from the data mainly by having words in the columns where the data has numbers or times.
"""

import re
from collections.abc import Sequence

import numpy as np

from tuisniff.stimuli.tables.headings import LABEL_HEADINGS, is_known_heading, normalise_heading
from tuisniff.stimuli.tables.kinds import EMPTY, NUMBER, WORD, kind
from tuisniff.stimuli.tables.numbers import parse_loosely
from tuisniff.stimuli.tables.rows import COMMENT
from tuisniff.stimuli.tables.times import LEADING_TIME_OF_DAY

SHORT_COUNT = 3  # a row that counts through so few columns, such as 0,1,2, may well be data
_WORD_STARTING_WITH_DIGIT = re.compile(r"(^| )\d")


class HeaderSearch:
    """Looks for the header in the first rows of a table.

    `cells` and `cell_kinds` are (rows, columns). `column_kinds` says what each column holds in the rows of
    data, and `spaced` whether spaces separate the cells. A typed column is one of numbers or times.
    """

    def __init__(
        self, cells: np.ndarray, cell_kinds: np.ndarray, column_kinds: Sequence[str], spaced: bool
    ) -> None:
        self._cells = cells
        self._cell_kinds = cell_kinds
        self._column_kinds = column_kinds
        self._spaced = spaced
        self._typed = ~np.isin(column_kinds, (WORD, EMPTY))
        self._width = len(column_kinds) - column_kinds.count(EMPTY)  # columns that hold anything
        self._is_comment = np.array([self._starts_comment(cell) for cell in cells[:, 0]])
        # For each row, how many of the typed columns hold what they hold in the data.
        self._matches = (cell_kinds == column_kinds)[:, self._typed].sum(axis=1)
        if self._typed[0]:
            self._matches[self._is_comment] = 0

    def find(self) -> tuple[int | None, int]:
        """Return the index of the header, or None if there is none, and that of the first row of data."""
        start = self._first_row_like_the_data()
        if start > 0 and self._is_header_with_time_of_day(start - 1):
            return start - 1, start
        for row in start, start - 1:
            if self._is_header_of_column_numbers(row):
                return row, row + 1
        return self._find_header_of_words(start)

    def _starts_comment(self, first_cell: str) -> bool:
        """Whether a row with this first cell is a comment, such as one that starts with `#` or `//`."""
        if first_cell == "#":  # before a comma, it heads a column of row numbers
            return self._spaced
        return bool(COMMENT.match(first_cell))

    def _first_row_like_the_data(self) -> int:
        """Return the first row that matches in most typed columns, or else the one that matches best."""
        mostly_matches = self._matches > self._typed.sum() / 2
        return int(np.argmax(mostly_matches if mostly_matches.any() else self._matches))

    def _is_header_with_time_of_day(self, row: int) -> bool:
        """Whether the row is a header such as `12:00:01 CPU %user %idle`, as sar and mpstat write."""
        if not self._spaced or not LEADING_TIME_OF_DAY.match(self._cells[row, 0] + " "):
            return False
        above_numbers = self._cell_kinds[row, np.array(self._column_kinds) == NUMBER]
        return len(above_numbers) > 1 and bool((above_numbers == WORD).all())

    def _is_header_of_column_numbers(self, row: int) -> bool:
        """Whether the row is a header such as 0,1,2, which pandas writes, and is unlike the rows below."""
        if not 0 <= row < len(self._cells) - 1 or self._is_under_full_row_of_words(row):
            return False
        kinds = self._cell_kinds[row]
        numbered = ~np.isin(kinds, (WORD, EMPTY))
        numbers = list(self._cells[row, numbered])
        if not _count_up(numbers) or self._has_gap(row):
            return False
        if any(self._is_heading(row, column) for column in np.flatnonzero(~numbered).tolist()):
            return True
        below = self._cells[row + 1 :, numbered]
        if len(numbers) > SHORT_COUNT:
            return not _is_ramp(below[0])
        return WORD not in kinds and _has_column_of_long_numbers(below)

    def _is_under_full_row_of_words(self, row: int) -> bool:
        """Whether the row above has a word for every column in use, and so is likelier to be the header."""
        return self._width > 1 and row > 0 and (self._cell_kinds[row - 1] == WORD).sum() >= self._width

    def _has_gap(self, row: int) -> bool:
        """Whether a cell after the first is empty though its column is not, which happens only in data."""
        pairs = zip(self._cell_kinds[row, 1:], self._column_kinds[1:], strict=True)
        return any(cell_kind == EMPTY and column_kind != EMPTY for cell_kind, column_kind in pairs)

    def _is_heading(self, row: int, column: int) -> bool:
        """Whether a word or a blank cannot be data: it is above numbers, or is a usual heading of names."""
        if self._column_kinds[column] == WORD:
            return self._cells[row, column].lower() in ("", *LABEL_HEADINGS)
        return self._column_kinds[column] != EMPTY

    def _find_header_of_words(self, start: int) -> tuple[int | None, int]:
        """Return what `find` does, for a header of words above `start`, the first row that is like the data.

        A faulty first row of data must be refused later, and not skipped as a title, so the data may be
        found to begin above `start`.
        """
        first_cells = self._cells[:, 0]
        may_be_data = self._matches > 0
        if self._width == 1:
            may_be_data |= [_is_missing_or_infinite(cell) for cell in first_cells]

        # A title fills a cell or two. A header fills about as many as the data does, though pandas leaves
        # the first one, above its index, empty.
        filled = (self._cells != "").sum(axis=1)
        wide_enough = np.where(first_cells == "", 2 * filled >= self._width, 2 * filled > self._width)
        candidates = [row for row in range(start) if wide_enough[row] and not may_be_data[row]]
        if not candidates:
            may_be_data &= filled >= min(self._width - 1, 2)
            return None, next((row for row in range(start) if may_be_data[row]), start)

        header = max(candidates, key=lambda row: self._rank_as_header(row, start))
        if self._typed[0]:
            may_be_data |= [bool(_WORD_STARTING_WITH_DIGIT.search(cell)) for cell in first_cells]
        return header, next((row for row in range(header + 1, start) if may_be_data[row]), start)

    def _rank_as_header(self, row: int, start: int) -> tuple[int, ...]:
        """Return a key that is greatest for the likeliest header. Its earlier parts count for more."""
        names = [cell for cell in self._cells[row] if cell and not cell.startswith(("(", "["))]  # not units
        known_headings = sum(is_known_heading(normalise_heading(name)) for name in names)
        fits_just_above_data = self._spaced and row == start - 1 and abs(len(names) - self._width) <= 1
        lists_tickers = self._cells[row, 0] == "Ticker"  # yfinance puts such a row under its header
        is_comment = self._is_comment[row]
        return not is_comment, known_headings, fits_just_above_data, len(names), not lists_tickers, row


def _count_up(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2... or 1, 2, 3... A lone 1 does not count."""
    if cells in ([], ["1"]):
        return False
    from_zero = [str(number) for number in range(len(cells))]
    from_one = [str(number + 1) for number in range(len(cells))]
    return cells in (from_zero, from_one)


def _is_ramp(cells: np.ndarray) -> bool:
    """Whether the numbers rise or fall in equal steps."""
    steps = set(np.diff(parse_loosely(cells)))
    return len(steps) == 1 and steps != {0}


def _has_column_of_long_numbers(cells: np.ndarray) -> bool:
    """Whether some column has three characters or more in every row, given five cells or more to go by."""
    return cells.size >= 5 and any(min(map(len, column)) >= 3 for column in cells.T)


def _is_missing_or_infinite(cell: str) -> bool:
    """Whether the cell stands in for a number. A lone dash does not, since it may underline a title."""
    return cell.lower() == "inf" or (kind(cell) == EMPTY and cell != "-")
