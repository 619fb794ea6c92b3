"""From lines of text to rows. A quoted cell may run over several lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

QUOTED = re.compile(r'(?<![^,;\t| ])"[^"]*(""[^"]*)*"(?![^,;\t| ])')
COMMENT = re.compile(r'(?i)[ "]*(#(?!n/?[av]\b|[\w/]+[!?])|//|```)')  # unlike #N/A and #DIV/0!
MAX_CELL_LINES = 1000
ROWS_IN_QUOTE = 3  # lines that look like rows, and so show that a quote above them was left open
_OPENING_QUOTE = re.compile(r'(^|[,;\t|]) ?"')
_TIMESTAMP = re.compile(r"\d[-\d/.:TZ+ ]{9,}[,;\t|]")

Row = tuple[int, str]  # its line's number and its text


class FaultyText(str):
    """The text of a row that is known to be bad before it is split into cells."""

    cause: str


def faulty_row(number: int, text: str, cause: str) -> Row:
    faulty = FaultyText(text)
    faulty.cause = cause
    return number, faulty


class RowSplitter:
    """Gives the same rows however the lines are shared among its calls. Empty rows are left out."""

    def __init__(self) -> None:
        self._lines = 0
        self._previous = ""  # the last row
        self._open: list[Row] = []  # the lines since a quote was opened

    def split(self, lines: Iterable[str], last: bool) -> Iterator[Row]:
        rows = self._rows(enumerate(lines, self._lines + 1))
        return chain(rows, self._left_open()) if last else rows

    def _left_open(self) -> Iterator[Row]:
        while self._open:
            yield from self._give_up()

    def _rows(self, lines: Iterable[Row]) -> Iterator[Row]:
        for number, line in lines:
            self._lines = number
            if self._open:
                yield from self._continue(number, line)
                continue
            line = line.strip(" \r\n\ufeff")
            if "\0" in line:
                line = line.lstrip(" \0\ufeff")
            if '"' in line and line.count('"') % 2:
                if line.startswith(("#", "//")):
                    line = line.replace('"', "")
                elif not line.startswith(("{", '["')) and _OPENING_QUOTE.search(QUOTED.sub("x", line)):
                    self._open = [(number, line)]
                    continue
            if line.strip(',;\t|" '):
                self._previous = line
                yield number, line

    def _continue(self, number: int, line: str) -> Iterator[Row]:
        self._open.append((number, line.rstrip("\r\n")))
        if line.count('"') % 2:
            row = "\n".join(text for _, text in self._open)
            if _OPENING_QUOTE.search(QUOTED.sub("x", row)):  # this quote opens a cell too
                yield from self._give_up()
            else:
                first = self._open[0][0]
                self._open = []
                yield first, row
        elif len(self._open) > MAX_CELL_LINES or self._rows_resumed():
            yield from self._give_up()

    def _rows_resumed(self) -> bool:
        """Whether the latest lines are like the row before the quote. One with a timestamp will do."""
        latest = [text for _, text in self._open[1:][-ROWS_IN_QUOTE:]]
        alike = [re.search(r"\d", text) and _marks(text) == _marks(self._previous) for text in latest]
        if alike[-1] and _TIMESTAMP.match(latest[-1]) and _TIMESTAMP.match(self._previous):
            return True
        return len(alike) == ROWS_IN_QUOTE and all(alike)

    def _give_up(self) -> Iterator[Row]:
        """The quote spoils its own line and no other."""
        (number, line), *later = self._open
        self._open = []
        yield faulty_row(number, line.replace('"', "") or "?", "a quote is left open; close or remove it")
        yield from self._rows(later)


def rows_of(lines: Iterable[str]) -> Iterator[Row]:
    return RowSplitter().split(lines, last=True)


def row_text(cells: Iterable[object]) -> str:
    """A line for cells that a library has already parted. Its last `|` leaves no doubt of the delimiter."""
    return "".join([f"{_cell_text(cell)}|" for cell in cells])


def _cell_text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, str):
        return '"' + " ".join(cell.replace('"', '""').splitlines()) + '"'
    return str(cell)


def _marks(line: str) -> list[str]:
    return re.findall(r"[,;\t|]", QUOTED.sub("", line))
