"""JSON Lines: a record a line, and a column for each key."""

import json
from collections.abc import Iterable, Iterator, Sequence

from tuisniff.stimuli.tables.rows import COMMENT, Row, faulty_row, row_text


class Records:
    """Turns records into rows of text. The columns are the keys of the first ones, `top`."""

    def __init__(self, top: Sequence[Row]) -> None:
        self.keys = list(dict.fromkeys(key for _, line in top for key in _record(line) or {}))

    def rows(self, lines: Iterable[Row]) -> Iterator[Row]:
        for number, line in lines:
            record = _record(line)
            if record is not None:
                yield number, row_text(map(record.get, self.keys)) or "|"
            elif not COMMENT.match(line):
                yield faulty_row(number, "?|", "this is not a JSON record; write each whole, on one line")


def are_records(top: Sequence[Row]) -> bool:
    """The first line may have lost its start, so the second counts too."""
    lines = [line for _, line in top if not COMMENT.match(line)][:2]
    return any(line.startswith("{") or _record(line) for line in lines)


def _record(line: str) -> dict[str, object] | None:
    try:
        record = json.loads(line)
        return dict(_flattened(record, "")) if isinstance(record, dict | list) else None
    except (ValueError, RecursionError):
        return None


def _flattened(record: dict | list, prefix: str) -> Iterator[tuple[str, object]]:
    """What is nested gets a name such as cpu.load, or pixels.1 for the first of a list."""
    items = record.items() if isinstance(record, dict) else enumerate(record, 1)
    for key, value in items:
        if isinstance(value, dict | list):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
