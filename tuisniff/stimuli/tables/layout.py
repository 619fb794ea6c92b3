"""How a table is laid out: its delimiter, its header, what each column holds and which rows are data.

A `Row` is a line's number and its text, and `top` is the first rows. A cell's or a column's kind is `NUMBER`,
`AMOUNT` (a number with a unit), `TIME`, `WORD` or `EMPTY`. A summary is a row such as `Total,5`. The
delimiter `SPACES` stands for any run of spaces and tabs. JSON Lines are first turned into rows with `|`
between their cells, under a header of their keys.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain, compress, islice, repeat
from operator import itemgetter
from statistics import median_high

import numpy as np
import pandas as pd

from tuisniff.core.errors import UserError
from tuisniff.stimuli.tables.delimiters import SPACES, count_cells, find_delimiter
from tuisniff.stimuli.tables.header import add_missing_name, column_names, filled_width
from tuisniff.stimuli.tables.header_search import SHORT_COUNT, HeaderSearch
from tuisniff.stimuli.tables.headings import COUNTER_HEADING, normalise_heading
from tuisniff.stimuli.tables.kinds import AMOUNT, EMPTY, NUMBER, TIME, WORD, kind, usual_kind
from tuisniff.stimuli.tables.numbers import NumberReader, parse_loosely
from tuisniff.stimuli.tables.records import JsonLines, are_json_lines
from tuisniff.stimuli.tables.rows import COMMENT, QUOTED, SUMMARY, FaultyText, Row, row_text
from tuisniff.stimuli.tables.times import LEADING_TIME_OF_DAY

TOP_ROWS = 120  # rows, comments aside, from which the layout is found
MAX_TOP_ROWS = 100 * TOP_ROWS  # with the comments
BATCH = 350_000  # cells that are read at once
ROW_OVERHEAD = 40  # a row costs as much as so many more cells
MAX_COLUMNS = 20_000
_AS_TEXT = {"dtype": object, "na_filter": False, "skipinitialspace": True, "low_memory": False}
# Starts of lines that cannot be a comment or a summary. This spares most rows the slower tests.
_STARTS_AS_DATA = re.compile(
    r"""
      (?!/) [\d,;\t|]*+ [-/.:]  # 2024-01-31, 12:00 or 3,1.5, but not //
    | [\d,;\t|]{17}             # more integers than come before the name of a summary
    | \d{8}                     # 20240131, or a Unix time
    """,
    re.VERBOSE,
)


class Layout:
    """The layout of a table, which is found from its first rows.

    rows: all the rows, the first ones included. They can be iterated over once.
    delimiter: what separates the cells.
    width: the number of columns.
    kinds: what each column holds.
    header: each column's name as it is written. It is empty if the table has no header.
    headings: each column's name in lower case with spaces between its words, or "".
    start: the line number of the first row of data.
    sample: the cells of the first rows of data, as (rows, columns).
    """

    def __init__(self, rows: Iterable[Row]) -> None:
        rows = iter(rows)
        top = _take_top(rows)
        self.rows = chain(top, rows)
        self._json = JsonLines(top) if are_json_lines(top) else None
        if self._json:
            header_of_keys = (0, row_text(self._json.keys) or "|")
            top = [header_of_keys, *self._json.rows(top)]
            self.delimiter = "|"
        else:
            self.delimiter = find_delimiter([line for _, line in top])

        # The widest row gives the width until the header and the data are known.
        self.width = max([1, *(len(self._split_ignoring_quotes(line)) for _, line in top)])
        if self.width > MAX_COLUMNS:
            raise UserError(f"a table may have at most {MAX_COLUMNS:,} columns")
        cells = np.frompyfunc(str.strip, 1, 1)(self.split(top, range(self.width)))
        cell_kinds = np.frompyfunc(cache(kind), 1, 1)(cells)
        body = self._rows_with_numbers(top, cell_kinds)
        lower_half = body[len(body) // 2 :]  # below any titles
        self.kinds = [usual_kind(list(column)) for column in cell_kinds[lower_half].T]

        header_row, first_row = self._find_header(cells, cell_kinds)
        self.start, _ = top[first_row]
        data_rows = [row for row in body if row >= first_row] or [first_row]
        self.header = self._column_names(top, cells, header_row, data_rows)

        self.width = self._used_width(cells[first_row], cells[body])
        self.kinds = self.kinds[: self.width]
        self.header = self.header[: self.width]
        self.headings = self._normalised_headings()

        # The preamble is the lines above the data. They are skipped if they come again, even with a new time.
        self._preamble = self._repeatable_lines(top[:first_row], cell_kinds)
        self._untimed_preamble = set(map(_without_time_of_day, self._preamble)) - self._preamble
        is_data = np.isin([number for number, _ in top], [number for number, _ in self._only_data(top)])
        self.sample = cells[is_data, : self.width]

    def number_reader(self) -> NumberReader:
        """Return a new reader of numbers, with the decimal mark that the sample shows."""
        numeric = ~np.isin(self.kinds, (WORD, TIME))
        return NumberReader.for_columns(self.sample.T[numeric], self.delimiter)

    def counts_rows(self, column: int) -> bool:
        """Whether the heading says that a column numbers the rows.

        Unless it is an id or an index, its values must also rise, since T may be a temperature.
        """
        counter = COUNTER_HEADING.fullmatch(self.headings[column])
        if not counter:
            return False
        if counter["identifier"]:  # such as `id` or `index`, and unlike `step` or `t`
            return True
        cells = self.sample[:, column]
        has_varying_integers = len(set(cells)) > 1 and all(map(str.isdecimal, cells))
        if column > 0 and not has_varying_integers:
            return False
        return pd.Series(parse_loosely(cells)).is_monotonic_increasing

    def data(self, rows: Iterable[Row], name_column: int | None = None) -> Iterator[Row]:
        """Yield those of `rows` that are data, and not titles, headers, comments or summaries.

        In `name_column`, a cell such as `sum` or `#` may be the name of a row of data.
        """
        if self._json:
            rows = self._json.rows(rows)
        return self._only_data(rows, name_column)

    def batches(self, rows: Iterable[Row], name_column: int | None = None) -> Iterator[list[Row]]:
        """Yield the `data` in lists of a size that is quick to read."""
        size = 1 + BATCH // (self.width + ROW_OVERHEAD)
        data = self.data(rows, name_column)
        while batch := list(islice(data, size)):
            yield batch

    def checked_batches(self, name_column: int | None) -> Iterator[list[Row]]:
        """Yield the `batches` of the whole table, and refuse it at the first of its `faults`."""
        for batch in self.batches(self.rows, name_column):
            if faults := self.faults(batch):
                first_line = min(faults)
                raise UserError(faults[first_line])
            yield batch

    def faults(self, rows: Sequence[Row]) -> dict[int, str]:
        """Return a message, by line number, for each row whose cells cannot be put in their columns."""
        lines = list(map(itemgetter(1), rows))
        counts = self._quick_cell_counts(lines)
        causes: dict[int, str] = {}
        if self.delimiter == SPACES:
            causes |= self._too_short(list(compress(rows, (counts < self.width).tolist())))
        causes |= self._too_long(list(compress(rows, (counts > self.width).tolist())))
        if FaultyText in set(map(type, lines)):  # a row already known to be bad, as with an open quote
            causes |= {number: line.cause for number, line in rows if isinstance(line, FaultyText)}
        return {number: f"line {number}: {cause}" for number, cause in causes.items()}

    def split(self, rows: Sequence[Row], columns: Sequence[int], **options: object) -> np.ndarray:
        """Return the cells as (rows, columns). They are text, unless `options` for `read_csv` say not."""
        separator = r"\s+" if self.delimiter == SPACES else self.delimiter
        options = _AS_TEXT | {"sep": separator, "usecols": columns, "index_col": False} | options
        header = self.delimiter.join(map(str, range(self.width + 1)))  # with a column for a cell too many
        lines = list(map(itemgetter(1), rows))
        for attempt in lines, map(_without_open_quote, lines):
            text = "\n".join([header, *attempt]).replace("\0", "\ufffd")
            with suppress(pd.errors.ParserError):
                frame = pd.read_csv(io.BytesIO(text.encode(errors="replace")), **options)
                if len(frame) == len(rows):
                    _, order_asked_for = np.unique(columns, return_inverse=True)  # pandas sorts the columns
                    return frame.to_numpy()[:, order_asked_for]
        first_line, _ = rows[0]
        last_line, _ = rows[-1]
        raise UserError(f"a quote is left open between lines {first_line} and {last_line}")

    # Finding the layout

    def _rows_with_numbers(self, top: Sequence[Row], cell_kinds: np.ndarray) -> list[int]:
        """Return the indices of the rows that hold numbers, without comments and summaries if any remain."""
        rows = np.flatnonzero(np.isin(cell_kinds, (NUMBER, AMOUNT)).any(axis=1)).tolist()
        if self._json:
            rows = [row for row in rows if row > 0]  # row 0 has the keys, which may be numbers
            if not rows:
                raise UserError("it holds no JSON records with numbers; write each whole, on one line")
        if not rows:
            raise UserError("it holds no rows of numbers separated by commas, semicolons, tabs or spaces")
        lines = [line for _, line in top]
        return [row for row in rows if not self._is_comment_or_summary(lines[row])] or rows

    def _find_header(self, cells: np.ndarray, cell_kinds: np.ndarray) -> tuple[int | None, int]:
        """Return the index of the header, or None if there is none, and that of the first row of data."""
        if self._json:
            return 0, 1
        return HeaderSearch(cells, cell_kinds, self.kinds, spaced=self.delimiter == SPACES).find()

    def _column_names(
        self, top: Sequence[Row], cells: np.ndarray, header_row: int | None, data_rows: list[int]
    ) -> list[str]:
        """Return the name of each column, or no names at all."""
        data = [top[row] for row in data_rows]
        width = median_high([filled_width(cells[row]) for row in data_rows])
        if header_row is not None:
            return column_names(top[header_row], cells[header_row], data, width, self.kinds, self.delimiter)

        # R writes one heading above two columns, and the search for a header took that for a title.
        above = data_rows[0] - 1
        if above < 0 or width != 2:
            return []
        lines = [line for _, line in [top[above], *data]]
        if count_cells(lines[0], self.delimiter) != 1:
            return []
        return add_missing_name([cells[above, 0]], lines, self.kinds[:2], spaced=False) or []

    def _used_width(self, first_row: np.ndarray, body: np.ndarray) -> int:
        """Count the columns up to the last that has a name, or is filled in the first row or in most."""
        if self.header and self.delimiter == ",":  # digits past the last heading were cut from a number
            used = np.isin(self.kinds, (WORD, TIME))
        else:
            used = (first_row != "") | ((body != "").mean(axis=0) > 0.5)
        if self.header:
            used = used[: len(self.header)]
        last_used = int(np.flatnonzero(used).max(initial=0))
        return max(last_used + 1, filled_width(self.header))

    def _normalised_headings(self) -> list[str]:
        """Return each column's name in lower case with spaces between its words, or "" if it has none."""
        if not self.header:
            return [""] * self.width
        headings = [normalise_heading(name) for name in self.header]
        if not self.header[0]:  # pandas and R leave their index without a name
            headings[0] = "index"
        return headings

    def _repeatable_lines(self, above_data: Sequence[Row], cell_kinds: np.ndarray) -> set[str]:
        """Return the titles and the header, which come again where tables were joined end to end.

        A short row of column numbers is left out, since further down it could be data.
        """
        is_wide = self.width > SHORT_COUNT
        return {line for row, (_, line) in enumerate(above_data) if is_wide or cell_kinds[row, 0] != NUMBER}

    # Telling data from other rows

    def _only_data(self, rows: Iterable[Row], name_column: int | None = None) -> Iterator[Row]:
        """Yield the rows from `start` on, without repeated titles and headers, comments or summaries."""
        # The loop runs for every row of a table, and local names are quicker than attributes.
        start = self.start
        preamble = self._preamble
        untimed_preamble = self._untimed_preamble
        starts_as_data = _STARTS_AS_DATA.match
        for row in rows:
            number, line = row
            if number < start or line in preamble:
                continue
            if untimed_preamble and _without_time_of_day(line) in untimed_preamble:
                continue  # sar repeats its header with a new time
            if (
                starts_as_data(line)
                or not self._is_comment_or_summary(line)
                or self._is_data_despite_its_name(line, name_column)
            ):
                yield row

    def _is_comment_or_summary(self, line: str) -> bool:
        """Whether the line is a comment or a summary.

        A row such as `Total,5` is a summary, unless it has a time among its first three cells.
        """
        if self._json:
            return False
        if SUMMARY.match(line):
            first_cells = self._split_ignoring_quotes(line)[:3]
            return all(kind(cell.strip(' "')) != TIME for cell in first_cells)
        return bool(COMMENT.match(line))

    def _is_data_despite_its_name(self, line: str, name_column: int | None) -> bool:
        """Whether the row is complete, and only its name makes it look like a comment or a summary."""
        cells = self._split_ignoring_quotes(line)
        if name_column is None or len(cells) < self.width or not all(cells[name_column : self.width]):
            return False
        cells[name_column] = "0"
        return not self._is_comment_or_summary(self.delimiter.join(cells))

    # Counting cells

    def _split_ignoring_quotes(self, line: str) -> list[str]:
        return line.split() if self.delimiter == SPACES else line.split(self.delimiter)

    def _quick_cell_counts(self, lines: Sequence[str]) -> np.ndarray:
        """Count each line's cells. A delimiter other than spaces is counted even inside quotes."""
        if self.delimiter != SPACES:
            return 1 + np.fromiter(map(str.count, lines, repeat(self.delimiter)), int)
        if '"' in "".join(lines):
            lines = list(map(partial(QUOTED.sub, "x"), lines))
        return np.fromiter(map(len, map(str.split, lines)), int)

    def _too_long(self, rows: Sequence[Row]) -> dict[int, str]:
        """Return a cause for each row with a cell past the last column, as when a comma has cut a number."""
        if not rows:
            return {}
        cause = f"this row has more than {self.width} cells; quote any commas"
        extra_cells = self.split(rows, [self.width])[:, 0]
        return {number: cause for (number, _), cell in zip(rows, extra_cells, strict=True) if cell.strip()}

    def _too_short(self, rows: Sequence[Row]) -> dict[int, str]:
        """Return a cause for each row that ends before the last column of numbers or times.

        Between spaces an empty cell cannot be seen, so the cells after it would move to other columns.
        """
        typed = [column for column in range(len(self.kinds)) if self.kinds[column] not in (WORD, EMPTY)]
        needed = 1 + max(typed, default=0)
        cause = f"this row has fewer than {needed} cells; write NA for a missing value"
        return {number: cause for number, line in rows if count_cells(line, SPACES) < needed}


def _take_top(rows: Iterator[Row]) -> list[Row]:
    """Take `TOP_ROWS` rows, and the comments among them."""
    top = []
    uncommented = 0
    for number, line in islice(rows, MAX_TOP_ROWS):
        top.append((number, line))
        if not line.startswith("#"):
            uncommented += 1
        if uncommented == TOP_ROWS:
            break
    return top


def _without_open_quote(line: str) -> str:
    """Remove all of a line's quotes, if any of them does not enclose a cell."""
    if '"' in QUOTED.sub("", line):
        return line.replace('"', "").replace("\n", " ")
    return line


def _without_time_of_day(line: str) -> str:
    """Remove a time such as `12:00:01` from the start of a line, where the monitoring tool sar puts one."""
    time_of_day = LEADING_TIME_OF_DAY.match(line)
    return line[time_of_day.end() :] if time_of_day else line
