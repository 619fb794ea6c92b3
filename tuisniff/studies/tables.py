"""Writes tables that open rightly in a spreadsheet: text in any script as text, and numbers as numbers."""

import codecs
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from tuisniff.core.errors import printable
from tuisniff.core.files import atomic_write

# What a terminal would act on, or UTF-8 or XML cannot hold. Tabs and line feeds are not among them.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# A spreadsheet may split at semicolons and tabs too, and what follows one could be a formula.
NEEDS_QUOTES = re.compile(r'[,;\t\n"]')
LONGEST_CELL = 32_767  # characters, in a workbook
CUT = "… [cut here; a .csv has all of it]"
WIDEST_COLUMN = 60  # characters


def csv_line(values: Iterable[object], paragraphs: bool = False) -> str:
    """Return one row of CSV, with its newline. With `paragraphs`, text keeps its line breaks and tabs."""
    return ",".join(_quoted(_cell(value, paragraphs)) for value in values) + "\n"


def for_spreadsheets(csv: bytes) -> bytes:
    """Start a file with the mark without which Excel misreads UTF-8. Plain ASCII is left as it is."""
    return csv if csv.isascii() else codecs.BOM_UTF8 + csv


def write_table(rows: Sequence[Mapping[str, object]], path: Path) -> None:
    """Write rows under their keys, as a workbook if the name ends in .xlsx, or else as CSV. None is empty."""
    table: list[list[object]] = [list(rows[0]), *(list(row.values()) for row in rows)]
    with atomic_write(path) as file:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(table, file)
        else:
            file.write(for_spreadsheets("".join(csv_line(row, paragraphs=True) for row in table).encode()))


def _cell(value: object, paragraphs: bool) -> str:
    """Return the text of a cell. Text that a spreadsheet would run as a formula gets an apostrophe first."""
    if not isinstance(value, str):
        is_nan = value != value
        return "" if value is None or is_nan else str(value).removesuffix(".0")
    text = _with_paragraphs(value) if paragraphs else printable(value)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def _with_paragraphs(text: str) -> str:
    return CONTROLS.sub(" ", re.sub(r"\r\n?", "\n", text))


def _quoted(cell: str) -> str:
    """Quote a cell if it needs that. The csv module would do so only for its own delimiter."""
    return '"' + cell.replace('"', '""') + '"' if NEEDS_QUOTES.search(cell) else cell


def _write_workbook(table: list[list[object]], file: BinaryIO) -> None:
    """Write one sheet, whose headings and first column stay in view."""
    from openpyxl import Workbook

    book = Workbook()
    sheet = book.active
    sheet.freeze_panes = "B2"
    for row, values in enumerate(table, 1):
        for column, value in enumerate(values, 1):
            cell = sheet.cell(row, column)
            if not isinstance(value, str):
                cell.value = value
            elif value:
                text = _with_paragraphs(value)
                cell.value = text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - len(CUT)] + CUT
                cell.data_type = "s"  # or openpyxl would take "=1+1" for a formula
    for cells in sheet.columns:
        widest = max(len(str(cell.value or "")) for cell in cells)
        sheet.column_dimensions[cells[0].column_letter].width = min(widest + 2, WIDEST_COLUMN)
    book.save(file)
