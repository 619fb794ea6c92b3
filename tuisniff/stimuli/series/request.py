"""Parses the columns that a user asks for, such as `load`, `3` or `load where host=web1`.

A table may mix the rows of several sensors. A label is the cell that says which one a row came from, such as
`web1`, and a condition after `where` keeps only the rows with that label. Of the table's `Layout`, this needs
the `width`, which is the number of columns, and the `header`, which is their names or else empty.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tuisniff.core.errors import UserError, printable
from tuisniff.stimuli.tables.layout import Layout

ANY = "*"  # as a label, it takes every sensor's rows for one series
_WITH_CONDITIONS = re.compile(r"(?P<column>.+?) where (?P<conditions>.+=.*)")
_BETWEEN_CONDITIONS = re.compile(r" and (?=[^=]+=)")  # a label may have an "and" in it


@dataclass(frozen=True)
class Request:
    """The columns to read, and which rows to read them from."""

    columns: list[int]
    labels: dict[int, str]  # by column, what a row must hold to be read

    @classmethod
    def parse(cls, layout: Layout, asked: Sequence[str | int]) -> "Request":
        """Find each column that is `asked` for. All must have the same conditions."""
        parsed = [_parse_column(layout, text) for text in asked]
        columns = [column for column, _ in parsed]
        conditions = [labels for _, labels in parsed]
        if any(labels != conditions[0] for labels in conditions):
            raise UserError("each column must have the same `where`; run one watch for each sensor")
        return cls(list(dict.fromkeys(columns)), conditions[0] if conditions else {})

    def names(self, layout: Layout) -> list[str]:
        """Return a name for each column, with the conditions, in the form that `parse` reads."""
        names = unique_names(layout)
        conditions = " and ".join(f"{names[column]}={label}" for column, label in self.labels.items())
        where = f" where {conditions}" if conditions else ""
        return [names[column] + where for column in self.columns]


def unique_names(layout: Layout) -> list[str]:
    """Return a different name for each column of a table, by which a user can ask for it."""
    header = layout.header or [""] * layout.width
    # A name that is a number would be mistaken for a column's position.
    names = ["" if name.isdecimal() else printable(name[:40]) for name in header]
    counts = Counter(names)
    unique = []
    for number, name in enumerate(names, 1):
        if not name:
            unique.append(f"column {number}")
        elif counts[name] > 1:
            unique.append(f"{name} (column {number})")
        else:
            unique.append(name)
    return unique


def _parse_column(layout: Layout, asked: str | int) -> tuple[int, dict[int, str]]:
    """Return the index of one column, and by column the labels that its conditions ask for."""
    parts = _WITH_CONDITIONS.fullmatch(str(asked))
    if not parts or asked in unique_names(layout):
        return _find_column(layout, asked), {}
    labels = {}
    for condition in _BETWEEN_CONDITIONS.split(parts["conditions"]):
        heading, _, label = condition.partition("=")
        labels[_find_column(layout, heading)] = label.strip()
    return _find_column(layout, parts["column"]), labels


def _find_column(layout: Layout, wanted: str | int) -> int:
    """Return the index of the column with that name in any case, or else with that number from 1."""
    text = str(wanted).strip()
    names = unique_names(layout)
    numbers = [str(number) for number in range(1, layout.width + 1)]
    lists_to_search = [numbers] if isinstance(wanted, int) else [names, numbers, layout.header]
    if text:
        for spellings in lists_to_search:
            if text in spellings:
                return spellings.index(text)
            folded = [spelling.casefold() for spelling in spellings]
            if text.casefold() in folded:
                return folded.index(text.casefold())
    raise UserError(f"there is no column {wanted!r}; the columns are {', '.join(names)[:200]}")
