"""Turns lines of text into the rows of a table. A quoted cell may run over several lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

# A whole cell in quotes, with a delimiter or an end of the line on each side. Inside it, "" is a quote.
QUOTED = re.compile(r'(?<![^,;\t| ])"[^"]*(""[^"]*)*"(?![^,;\t| ])')
COMMENT = re.compile(
    r"""
    [ "]*
    ( \# (?! n/?[av]\b | [\w/]+[!?] )  # but not a spreadsheet's #N/A or #DIV/0!
    | //
    | ```
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# The start of a row that sums up the others, such as `Total,5` or `,,Average: 3.5`.
SUMMARY = re.compile(
    r"""
    ( \d{0,7}[,;\t|] ){0,2} [ "]*  # up to two cells that are empty or hold a row's number
    ( (grand[ ]|sub)?totals? | sum | average | avg | mean | median | (min|max)(imum)? | count | std
    | summe | gesamt | mittelwert | moyenne | somme | promedio | totale | totaal )
    \W{0,4}?
    (?= [,;\t|] | [ ]+[-\d] | (?<=:)[ ][ ] | $ )  # the cell ends here
    """,
    re.IGNORECASE | re.VERBOSE,
)
MAX_CELL_LINES = 1000
ROWS_IN_QUOTE = 3  # lines that look like rows, and so show that a quote above them was left open
_OPENING_QUOTE = re.compile(r'(^|[,;\t|]) ?"')
_TIMESTAMP = re.compile(r"\d[-\d/.:TZ+ ]{9,}[,;\t|]")  # a cell such as 2024-01-31 23:59, and its delimiter

Row = tuple[int, str]  # its line's number and its text


class FaultyText(str):
    """The text of a row that is known to be bad before it is split into cells."""

    cause: str


def faulty_row(number: int, text: str, cause: str) -> Row:
    """Return a row that carries the reason why it is bad, to be reported when the table is read."""
    faulty = FaultyText(text)
    faulty.cause = cause
    return number, faulty


class RowSplitter:
    """Turns lines into rows, which are the same however the lines are batched. Empty rows are left out."""

    def __init__(self) -> None:
        self._line_count = 0
        self._previous_row = ""
        self._quoted_lines: list[Row] = []  # the lines since a quote was opened, until it is closed

    def split(self, lines: Iterable[str], last: bool) -> Iterator[Row]:
        """Yield the rows that these lines complete. After the `last` lines, an open quote is a fault."""
        rows = self._rows(enumerate(lines, self._line_count + 1))
        return chain(rows, self._abandon_open_quotes()) if last else rows

    def _abandon_open_quotes(self) -> Iterator[Row]:
        """At the end of the text, yield each row with an open quote as faulty, and the rows after it."""
        while self._quoted_lines:
            yield from self._abandon_quote()

    def _rows(self, lines: Iterable[Row]) -> Iterator[Row]:
        """Yield the rows that these numbered lines complete. A line that leaves a quote open is held back."""
        for number, line in lines:
            self._line_count = number
            if self._quoted_lines:
                yield from self._continue_quote(number, line)
                continue
            line = line.strip(" \r\n\ufeff")
            if "\0" in line:
                line = line.lstrip(" \0\ufeff")
            if '"' in line and line.count('"') % 2:
                is_json = line.startswith(("{", '["'))
                if line.startswith(("#", "//")):
                    line = line.replace('"', "")
                elif not is_json and _leaves_quote_open(line):
                    self._quoted_lines = [(number, line)]
                    continue
            if line.strip(',;\t|" '):
                self._previous_row = line
                yield number, line

    def _continue_quote(self, number: int, line: str) -> Iterator[Row]:
        """Add a line to the open quote, and yield the row if the line closes it."""
        self._quoted_lines.append((number, line.rstrip("\r\n")))
        if line.count('"') % 2:
            row = "\n".join(text for _, text in self._quoted_lines)
            if _leaves_quote_open(row):  # this quote opens a cell too
                yield from self._abandon_quote()
            else:
                first_number, _ = self._quoted_lines[0]
                self._quoted_lines = []
                yield first_number, row
        elif len(self._quoted_lines) > MAX_CELL_LINES or self._rows_resumed():
            yield from self._abandon_quote()

    def _rows_resumed(self) -> bool:
        """Whether ordinary rows have resumed after an open quote, which shows that it will not be closed.

        They have if the latest lines are like the row before the quote. One line is enough if both start with
        a timestamp.
        """
        latest = [text for _, text in self._quoted_lines[1:][-ROWS_IN_QUOTE:]]
        delimiters = _delimiters_in(self._previous_row)
        alike = [re.search(r"\d", text) and _delimiters_in(text) == delimiters for text in latest]
        if alike[-1] and _TIMESTAMP.match(latest[-1]) and _TIMESTAMP.match(self._previous_row):
            return True
        return len(alike) == ROWS_IN_QUOTE and all(alike)

    def _abandon_quote(self) -> Iterator[Row]:
        """Yield the line that opened the quote as a faulty row, and split the later lines afresh."""
        (number, line), *later = self._quoted_lines
        self._quoted_lines = []
        yield faulty_row(number, line.replace('"', "") or "?", "a quote is left open; close or remove it")
        yield from self._rows(later)


def rows_of(lines: Iterable[str]) -> Iterator[Row]:
    """Yield the rows of a whole text."""
    return RowSplitter().split(lines, last=True)


def row_text(cells: Iterable[object]) -> str:
    """Join cells from a workbook or from JSON into a line, with `|` after each.

    The last `|` leaves no doubt of the delimiter, even if there is only one cell.
    """
    return "".join([f"{_cell_text(cell)}|" for cell in cells])


def _cell_text(cell: object) -> str:
    """Return a value as a cell: nothing for None, and a string in quotes and on one line."""
    if cell is None:
        return ""
    if isinstance(cell, str):
        return '"' + " ".join(cell.replace('"', '""').splitlines()) + '"'
    return str(cell)


def _leaves_quote_open(text: str) -> bool:
    """Whether some cell starts with a quote that is not closed."""
    return bool(_OPENING_QUOTE.search(QUOTED.sub("x", text)))


def _delimiters_in(line: str) -> list[str]:
    """Return the line's commas, semicolons, tabs and bars that are outside quotes, in order."""
    return re.findall(r"[,;\t|]", QUOTED.sub("", line))
