"""Reads JSON Lines as a table, with a row for each record and a column for each key.

A `Row` is a line's number and its text. `row_text` joins values into such a text, with `|` after each. A
faulty row carries the reason why it is bad, which is reported when the table is read.
"""

import json
from collections.abc import Iterable, Iterator, Sequence

from tuisniff.stimuli.tables.rows import COMMENT, Row, faulty_row, row_text


class JsonLines:
    """Turns records into rows of text. The columns are the keys that occur in `top`, the first lines."""

    def __init__(self, top: Sequence[Row]) -> None:
        keys: list[str] = []
        for _, line in top:
            keys.extend(_parse_record(line) or {})
        self.keys = list(dict.fromkeys(keys))

    def rows(self, lines: Iterable[Row]) -> Iterator[Row]:
        """Yield a row for each record. Skip comments, and yield a faulty row for any other line."""
        for number, line in lines:
            record = _parse_record(line)
            if record is not None:
                yield number, row_text(map(record.get, self.keys)) or "|"
            elif not COMMENT.match(line):
                yield faulty_row(number, "?|", "this is not a JSON record; write each whole, on one line")


def are_json_lines(top: Sequence[Row]) -> bool:
    """Whether the rows are JSON records. The first may have lost its start, so the second counts too."""
    lines = [line for _, line in top if not COMMENT.match(line)][:2]
    return any(line.startswith("{") or _parse_record(line) for line in lines)


def _parse_record(line: str) -> dict[str, object] | None:
    """Return a line's values by name, or None if it is not a JSON object or list."""
    try:
        record = json.loads(line)
        return dict(_flattened(record, "")) if isinstance(record, dict | list) else None
    except (ValueError, RecursionError):
        return None


def _flattened(record: dict | list, prefix: str) -> Iterator[tuple[str, object]]:
    """Yield each name and value. A nested one is named as cpu.load, or as pixels.1 if first in a list."""
    items = record.items() if isinstance(record, dict) else enumerate(record, 1)
    for key, value in items:
        if isinstance(value, dict | list):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
