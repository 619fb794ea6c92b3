"""Putting each heading over its own column, where the header has more or fewer cells than the rows."""

import re
from collections.abc import Sequence

from tuisniff.core.errors import UserError
from tuisniff.stimuli.tables.kinds import TIME

_REMARKS = re.compile(r"(?i)notes?|comments?|remarks?")


class HeaderMisfit(UserError):
    """The header has more or fewer cells than the rows, and nothing shows which column each one names."""


def fit_short(names: list[str], lines: Sequence[str], kinds: Sequence[str], spaced: bool) -> list[str] | None:
    """A heading for each of `kinds`, if it is certain which has none. `lines` are the header and the data."""
    if len(names) + 1 != len(kinds):
        return None
    # R's write.table quotes the headings and each row's name, and leaves the names without a heading.
    if kinds[0] != TIME and all(line.startswith('"') for line in lines):
        return ["", *names]
    # The space between a date and its time of day has made two cells of them.
    times = [column for column, held in enumerate(kinds) if held == TIME]
    if spaced and len(times) == 2 and times[0] + 1 == times[1]:
        return [*names[: times[1]], "", *names[times[1] :]]
    return None


def numbered_by_r(line: str) -> bool:
    """Whether the row's first cell is its only number in quotes, as R writes a row's number."""
    return bool(re.match(r'"\d+"', line)) and len(re.findall(r'"[-\d.,]+"', line)) == 1


def fit_long(names: list[str], width: int) -> list[str] | None:
    """The headings, if it is certain which of them have no cells in rows of this width."""
    if len(names) == width + 1 and names[0].endswith(":"):  # a caption, as iostat's avg-cpu:
        return names[1:]
    if all(map(_REMARKS.fullmatch, names[width:])):
        return names
    return None


def too_short(header_line: int, row_line: int, cells: int) -> HeaderMisfit:
    return HeaderMisfit(
        f"line {row_line}: this row has more than {cells} cells, but the header on line {header_line} has "
        "no more; give each column a heading, and quote any commas"
    )


def too_long(header_line: int, cells: int, width: int) -> HeaderMisfit:
    return HeaderMisfit(
        f"line {header_line}: the header has {cells} cells, but the rows have {width}; "
        "give each column one heading, quote any that has a space or a comma, and start a title with #"
    )
