"""Opening a user's text file, and naming what is wrong with it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from tuisniff.core.errors import UserError, explain, printable

TABLES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".xlsx")  # the endings of files that hold rows
DATA = (".data", ".dat")  # of those that nearly always do
TEXT = (".txt", ".text", "")
MAYBE_TABLES = (*DATA, *TEXT, ".log", ".out", ".json")
BLOCK = 2**16  # characters that are read at once
PREVIEW = 200  # lines that show whether a text is a table
MAX_LINE = 1_000_000  # characters
NOT_UTF8 = "it is not UTF-8 text; save it again as UTF-8"
_NUMBER = re.compile(r"""[ "'\[($€£+-]*\.?\d\S*( \S{1,8})? *""")  # or a time, or one with a unit


class SeveralColumns(UserError):
    """More than one column or sensor could be the series, so the user must choose among `columns`."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = list(columns)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def is_table(path: Path, least: int = 1) -> bool:
    """Whether its ending says so, or it is a text that is mostly rows of numbers, and has `least` of them."""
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
    rows = 0
    drawn = 0  # rows of pixels
    others = set()  # a header counts once, however often it is repeated
    for line in filter(None, lines):
        if not re.search(r"\w", line):
            drawn += 1
        elif not line.startswith(("#", "//")):
            if _is_row_of_numbers(line):
                rows += 1
            else:
                others.add(line)
    return rows >= least and rows > drawn + len(others)


def _is_row_of_numbers(line: str) -> bool:
    if line.startswith('{"'):  # JSON Lines
        return True
    marked = re.split(r"[,;\t|]", line)
    if len(marked) > 1 and 3 * len(list(filter(_NUMBER.fullmatch, marked))) >= len(marked):
        return True
    words = re.split(r"[\s,;|]+", line)
    return 2 * len(list(filter(_NUMBER.match, words))) > len(words)


@contextmanager
def opened(path: str | Path) -> Iterator[TextIO]:
    """The file as text, with its faults named."""
    with naming_faults(path), Path(path).expanduser().open(encoding="utf-8-sig") as file:
        yield file


@contextmanager
def naming_faults(path: str | Path) -> Iterator[None]:
    """Whatever is wrong with a file becomes one line that names it."""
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
    """The lines, without their ends."""
    return chain.from_iterable(_blocks_of_lines(file))


def _blocks_of_lines(file: TextIO) -> Iterator[list[str]]:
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
