"""Opening a table."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tuisniff.stimuli.reading import is_workbook, lines_of


@contextmanager
def table_lines(path: Path) -> Iterator[Iterator[str]]:
    if is_workbook(path):
        from tuisniff.stimuli.tables.workbook import workbook_lines  # openpyxl is slow to import

        with path.open("rb") as workbook:
            yield workbook_lines(workbook)
    else:
        with path.open(encoding="utf-8-sig") as text:
            yield lines_of(text)
