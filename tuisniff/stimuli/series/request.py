"""What the user asks for, such as `load` or `load where host=web1`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tuisniff.core.errors import UserError
from tuisniff.stimuli.series.columns import find_column, unique_names
from tuisniff.stimuli.tables.layout import Layout

ANY = "*"  # as a label, it takes every sensor's rows for one series


@dataclass(frozen=True)
class Request:
    columns: list[int]
    labels: dict[int, str]  # by column, what a row must hold to be read

    @classmethod
    def parse(cls, layout: Layout, asked: Sequence[str | int]) -> "Request":
        parsed = [_parse(layout, text) for text in asked]
        labels = parsed[0][1] if parsed else {}
        if any(other != labels for _, other in parsed):
            raise UserError("each column must have the same `where`; run one watch for each sensor")
        return cls(list(dict.fromkeys(column for column, _ in parsed)), labels)

    def names(self, layout: Layout) -> list[str]:
        """One for each column. `parse` takes them back."""
        names = unique_names(layout)
        conditions = " and ".join(f"{names[column]}={label}" for column, label in self.labels.items())
        return [names[column] + (f" where {conditions}" if conditions else "") for column in self.columns]


def _parse(layout: Layout, asked: str | int) -> tuple[int, dict[int, str]]:
    parts = re.fullmatch(r"(.+?) where (.+=.*)", str(asked))
    if not parts or asked in unique_names(layout):
        return find_column(layout, asked), {}
    labels = {}
    for condition in re.split(r" and (?=[^=]+=)", parts[2]):
        heading, _, label = condition.partition("=")
        labels[find_column(layout, heading)] = label.strip()
    return find_column(layout, parts[1]), labels
