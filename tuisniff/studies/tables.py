"""Formats rows of CSV that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

from tuisniff.core.errors import printable

# What a terminal would act on or UTF-8 cannot hold. Tabs and line feeds are not among them.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
FORMULA_STARTS = ("=", "+", "-", "@")


def csv_line(values: Iterable[object], paragraphs: bool = False) -> str:
    """Return one row of CSV, with its newline. With `paragraphs`, text keeps its line breaks and tabs."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(_cell(value, paragraphs) for value in values)
    return text.getvalue()


def _cell(value: object, paragraphs: bool) -> str:
    """Return the text of a cell. Text that a spreadsheet would run as a formula gets an apostrophe first."""
    if not isinstance(value, str):
        is_nan = value != value
        return "" if is_nan else str(value).removesuffix(".0")
    if paragraphs:
        with_line_feeds = re.sub(r"\r\n?", "\n", value)
        text = CONTROLS.sub(" ", with_line_feeds)
    else:
        text = printable(value)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text
