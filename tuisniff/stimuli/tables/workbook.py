"""The table in an Excel workbook."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from typing import BinaryIO

import openpyxl

from tuisniff.core.errors import UserError
from tuisniff.stimuli.tables.numbers import undress
from tuisniff.stimuli.tables.rows import row_text

Sheet = list[tuple[object, ...]]


def workbook_lines(file: BinaryIO) -> Iterator[str]:
    """A line for each row of the one sheet that holds numbers, so that a line's number is its row's."""
    tables = {name: sheet for name, sheet in _visible_sheets(file).items() if _rows_of_numbers(sheet)}
    # A sheet of notes may well have one number in it.
    tables = {name: sheet for name, sheet in tables.items() if _rows_of_numbers(sheet) > 1} or tables
    if not tables:
        raise UserError("no sheet holds numbers; if they come from formulas, save it from a spreadsheet")
    if len(tables) > 1:
        raise UserError(f"several sheets hold numbers ({', '.join(tables)}); hide all but one of them")
    [sheet] = tables.values()
    width = max(map(len, sheet))
    timed = {column for row in sheet for column, cell in enumerate(row) if _has_time_of_day(cell)}
    for row in sheet:
        cells = [_plain(cell, column in timed) for column, cell in enumerate(row)]
        yield row_text(cells + [None] * (width - len(cells))) + "\n" if cells else "\n"


def _visible_sheets(file: BinaryIO) -> dict[str, Sheet]:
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


def _rows_of_numbers(sheet: Sheet) -> int:
    """How many there are, up to two."""
    count = 0
    for row in sheet:
        count += any(undress(str(cell))[0] for cell in row if cell is not None)
        if count == 2:
            break
    return count


def _has_time_of_day(cell: object) -> bool:
    return isinstance(cell, datetime) and cell.time() != time()


def _plain(cell: object, timed: bool) -> object:
    """A column of dates loses its midnights, so that a column of times beside it is read too."""
    if isinstance(cell, datetime) and not timed:
        return cell.date()
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    return cell
