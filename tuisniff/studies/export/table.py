"""The measures as CSV."""

from typing import IO, Any

from tuisniff.sessions.sides import Sides
from tuisniff.studies.tables import csv_line


def write(file: IO[bytes], sides: Sides) -> None:
    """The sides' tables, joined on their first column."""
    tables = [lab.table() for lab in sides.labs]
    index = next(iter(tables[0]))

    def indexed(table: dict[str, Any]) -> dict[str, dict[Any, Any]]:
        return {name: dict(zip(table[index], table[name], strict=True)) for name in table if name != index}

    columns = sides.by_side([indexed(table) for table in tables])
    keys = sorted({key for table in tables for key in table[index]})
    rows = ([key, *(column.get(key, "") for column in columns.values())] for key in keys)
    file.write("".join(map(csv_line, [[index, *columns], *rows])).encode())
