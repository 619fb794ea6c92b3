"""Rows of CSV that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

from tuisniff.core.errors import printable

# What a terminal would act on or UTF-8 cannot hold. Tabs and line feeds are not among them.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def csv_line(values: Iterable[object], paragraphs: bool = False) -> str:
    """With `paragraphs`, text keeps its lines and tabs, so that a row may take several lines."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(_cell(value, paragraphs) for value in values)
    return text.getvalue()


def _cell(value: object, paragraphs: bool) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    if not isinstance(value, str):
        return "" if value != value else str(value).removesuffix(".0")
    text = CONTROLS.sub(" ", re.sub(r"\r\n?", "\n", value)) if paragraphs else printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
