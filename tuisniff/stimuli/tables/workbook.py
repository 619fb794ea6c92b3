"""Reads the table in an Excel workbook as lines of text.

Each line has a row's cells with `|` after each, so the reader of text tables can read workbooks too.
"""

import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from typing import BinaryIO

import openpyxl

from tuisniff.core.errors import UserError
from tuisniff.stimuli.tables.numbers import is_number
from tuisniff.stimuli.tables.rows import row_text

Sheet = list[tuple[object, ...]]


def workbook_lines(file: BinaryIO) -> Iterator[str]:
    """Yield a line for each row of the one sheet that holds numbers, so a line's number is its row's."""
    sheet = _sheet_with_numbers(_visible_sheets(file))
    width = max(map(len, sheet))
    timed_columns = {column for row in sheet for column, cell in enumerate(row) if _has_time_of_day(cell)}
    for row in sheet:
        cells = [_simplified(cell, column in timed_columns) for column, cell in enumerate(row)]
        if cells:
            cells += [None] * (width - len(cells))
        yield row_text(cells) + "\n"


def _sheet_with_numbers(sheets: dict[str, Sheet]) -> Sheet:
    """Return the only sheet that holds a table of numbers, or refuse the workbook."""
    # A sheet of notes may well have one number in it, so a single row counts only if no sheet has two.
    names = [name for name, sheet in sheets.items() if _has_rows_of_numbers(sheet, 2)]
    if not names:
        names = [name for name, sheet in sheets.items() if _has_rows_of_numbers(sheet, 1)]
    if not names:
        raise UserError("no sheet holds numbers; if they come from formulas, save it from a spreadsheet")
    if len(names) > 1:
        raise UserError(f"several sheets hold numbers ({', '.join(names)}); hide all but one of them")
    return sheets[names[0]]


def _visible_sheets(file: BinaryIO) -> dict[str, Sheet]:
    """Return the values of each sheet that is not hidden, by the sheet's name."""
    sheets = {}
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of styles and extensions that openpyxl lacks
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs state them wrongly
                    sheets[sheet.title] = list(sheet.values)
    except MemoryError:
        raise
    except Exception:  # a damaged file raises whatever the zip or XML reader happens to
        raise UserError("it is damaged, locked or not an .xlsx workbook; save it again, or as CSV") from None
    return sheets


def _has_rows_of_numbers(sheet: Sheet, at_least: int) -> bool:
    """Whether the sheet has `at_least` rows with a number in them."""
    count = 0
    for row in sheet:
        if any(is_number(str(cell)) for cell in row if cell is not None):
            count += 1
        if count == at_least:
            return True
    return False


def _has_time_of_day(cell: object) -> bool:
    """Whether the cell is a date with a time other than midnight."""
    return isinstance(cell, datetime) and cell.time() != time()


def _simplified(cell: object, in_timed_column: bool) -> object:
    """Turn a duration into seconds, and drop the midnights from a column of dates.

    A timed column has some time other than midnight, and is left as it is. A date without its midnight
    can later be joined to the time of day in a column beside it.
    """
    if isinstance(cell, datetime) and not in_timed_column:
        return cell.date()
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    return cell
