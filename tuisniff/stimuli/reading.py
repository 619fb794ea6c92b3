"""Opens users' texts and tables, tells one from the other, and puts a file's name in its errors."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from tuisniff.core.errors import UserError, explain, printable

TABLES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".xlsx")  # the endings of files that hold rows
DATA = (".data", ".dat")  # the endings of files that nearly always do
TEXT = (".txt", ".text", "")
MAYBE_TABLES = (*DATA, *TEXT, ".log", ".out", ".json")
BLOCK = 2**16  # characters that are read at once
PREVIEW = 200  # lines that show whether a text is a table
MAX_LINE = 1_000_000  # characters
NOT_UTF8 = "it is not UTF-8 text; save it again as UTF-8"
_NUMBER = re.compile(
    r"""
    [ "'\[($€£+-]*    # quotes, brackets, a currency or a sign
    \.?\d\S*          # anything that starts as a number does, so a time too
    ([ ]\S{1,8})? [ ]*  # a unit
    """,
    re.VERBOSE,
)


class SeveralColumns(UserError):
    """A table has several columns or sensors that could be the time series. The user must pick one.

    `columns` holds the names to choose from.
    """

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = list(columns)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def is_table(path: Path, least: int = 1) -> bool:
    """Whether a file is a table, going by its ending or else by its first lines.

    A text is one if those lines are mostly rows of numbers, and there are at least `least` such rows.
    """
    suffix = path.suffix.lower()
    if suffix in TABLES:
        return True
    if suffix not in MAYBE_TABLES or not os.path.isfile(path):  # noqa: PTH113 (it raises nothing)
        return False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        try:
            lines = [line.strip() for line in islice(lines_of(file), PREVIEW)]
        except UserError:  # a line too long for any table
            return False
    rows_of_numbers = 0
    rows_of_pixels = 0
    others = set()  # a header counts once, however often it is repeated
    for line in filter(None, lines):
        if not re.search(r"\w", line):  # such as `..##.`, in a picture that is drawn as text
            rows_of_pixels += 1
        elif line.startswith(("#", "//")):
            continue
        elif _is_row_of_numbers(line):
            rows_of_numbers += 1
        else:
            others.add(line)
    return rows_of_numbers >= least and rows_of_numbers > rows_of_pixels + len(others)


def _is_row_of_numbers(line: str) -> bool:
    """Whether the line is a JSON record, or a third of its cells are numbers, or most of its words are."""
    if line.startswith('{"'):
        return True
    cells = re.split(r"[,;\t|]", line)
    numeric_cells = list(filter(_NUMBER.fullmatch, cells))
    if len(cells) > 1 and len(numeric_cells) >= len(cells) / 3:
        return True
    words = re.split(r"[\s,;|]+", line)
    numeric_words = list(filter(_NUMBER.match, words))
    return len(numeric_words) > len(words) / 2


@contextmanager
def table_lines(path: Path) -> Iterator[Iterator[str]]:
    """Open a text or a workbook, and provide its lines. A workbook's lines have `|` after each cell."""
    if is_workbook(path):
        from tuisniff.stimuli.tables.workbook import workbook_lines  # openpyxl is slow to import

        with path.open("rb") as workbook:
            yield workbook_lines(workbook)
    else:
        with path.open(encoding="utf-8-sig") as text:
            yield lines_of(text)


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """Open a UTF-8 file. Any error in reading it names the file."""
    with naming_in_errors(path), Path(path).expanduser().open(encoding="utf-8-sig") as file:
        yield file


@contextmanager
def naming_in_errors(path: str | Path) -> Iterator[None]:
    """Turn whatever goes wrong in reading a file into a `UserError` of one line that names it."""
    try:
        yield
    except UserError as error:
        error.args = (printable(f"{path}: {error}"),)
        raise error from None
    except UnicodeError:
        raise UserError(printable(f"{path}: {NOT_UTF8}")) from None
    except OSError as error:
        raise UserError(explain(error)) from None


def lines_of(file: TextIO) -> Iterator[str]:
    """Yield the lines without their ends. One that is too long is refused before it fills the memory."""
    return chain.from_iterable(_blocks_of_lines(file))


def _blocks_of_lines(file: TextIO) -> Iterator[list[str]]:
    """Read a block at a time, and yield the lines that each completes."""
    number = 1  # of the block's first line, which alone can be longer than a block
    rest = ""
    while block := file.read(BLOCK):
        # A log that was emptied under its writer may start with gigabytes of NULs.
        lines = (rest + block).lstrip("\0").split("\n")
        if len(lines[0]) > MAX_LINE:
            raise UserError(f"line {number}: a line may have at most {MAX_LINE:,} characters")
        rest = lines.pop()
        number += len(lines)
        yield lines
    yield [rest]
