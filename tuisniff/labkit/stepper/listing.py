"""Draws the source of a learning rule while the user steps through it.

The statement that has just run is highlighted, and a note in the margin says what each line made. Under that
statement is its worked line: the same code, with the numbers of one unit (such as a neuron) in place of its
names. `Coloured` is a line of text with a colour for each character.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tuisniff.drawing.canvas import Canvas, Text, length
from tuisniff.drawing.colours import BAR, BORDER, BRIGHT, DIM, GOLD, PANEL, PINK
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.stepper.syntax import Coloured
from tuisniff.models.custom.statements import Statement

GUTTER = 5  # cells for a line's number and the pointer
WIDEST = 100  # cells that suit a line of 80, and what it made
FEWEST_CELLS = 8  # that code is wrapped to
INDENT = 4  # cells to a level


class Row(NamedTuple):
    """One row of the screen: a line of the file, or a part of one that was wrapped."""

    line: int  # counted from 1
    text: Coloured
    is_first: bool = True  # of the rows that its line takes


@dataclass
class Listing:
    """A rule's file, as it is shown while `current` is the statement that has just run."""

    source: list[Coloured]
    # Its code runs from line `first` to line `last`, and the comment above it begins at line `top`.
    current: Statement
    worked: str  # the current line, in the chosen unit's numbers
    notes: Mapping[int, Text]  # for the margin, by line
    go_to: Callable[[int], object]  # a click calls it with a line's number
    is_compact: bool = False  # it then leaves out blank lines, and most of the indent

    def height(self, width: int) -> int:
        """Return the rows that the current statement takes, with its comment."""
        return sum(self._is_current(row) for row in self._rows(width))

    def paint(self, canvas: Canvas, viewport: Viewport) -> None:
        """Paint the rows in view, after scrolling `viewport` to the current statement if need be."""
        canvas.fill(BAR)
        rows = self._rows(canvas.width)
        self._scroll(rows, canvas, viewport)
        for index, strip in ScrollingList(canvas, len(rows), viewport).rows():
            row = rows[index]
            self._paint_row(strip, row)
            strip.on("click", lambda x, y, line=row.line: self.go_to(line))  # type: ignore[misc]

    def _is_current(self, row: Row) -> bool:
        """Return whether a row belongs to the current statement, or to the comment above it."""
        return self.current.top <= row.line <= self.current.last

    def _rows(self, width: int) -> list[Row]:
        """Wrap the source to `width` cells, and put the worked line under the current statement."""
        room = max(width - GUTTER, FEWEST_CELLS)
        rows = []
        for number, line in enumerate(self.source, 1):
            if self.is_compact:
                if not line.text:
                    continue
                line = _less_indented(line)
            for index, part in enumerate(line.wrapped(room)):
                rows.append(Row(number, part, is_first=index == 0))
            if number == self.current.first:
                indent = line.indent
            if number == self.current.last and self.worked:
                text = f"{' ' * indent}╰ {self.worked}"
                parts = Coloured(text, [PINK] * len(text)).wrapped(room)
                rows += [Row(number, part, is_first=False) for part in parts]
        return rows

    def _scroll(self, rows: list[Row], canvas: Canvas, viewport: Viewport) -> None:
        """Keep still while the current statement is in view with a margin, and else centre it.

        A definition goes near the top instead, so that its body shows.
        """
        current = [index for index, row in enumerate(rows) if self._is_current(row)] or [0]
        spare = max(canvas.height - len(current), 0)
        margin = min(spare // 4, 2)
        top_shows = viewport.y <= current[0] - margin
        bottom_shows = current[-1] + margin < viewport.y + canvas.height
        if not (top_shows and bottom_shows):
            rows_above = margin if self.current.is_definition else (spare + 1) // 2
            viewport.y = current[0] - rows_above

    def _paint_row(self, canvas: Canvas, row: Row) -> None:
        """Paint one row: its line number, its code, and its note at the right if that fits."""
        is_current = self._is_current(row)
        spans = row.text.spans()
        if is_current:
            canvas.fill(PANEL)
            if row.line < self.current.first:  # the comment above the statement
                spans = [(row.text.text, BRIGHT)]
        if row.is_first:
            canvas.text(0, 0, f"{row.line:>{GUTTER - 2}}", GOLD if is_current else BORDER)
        if is_current:
            canvas.text(GUTTER - 2, 0, "▌", GOLD)
        end = canvas.text(GUTTER, 0, spans)

        note = self.notes.get(row.line) if row.is_first else None
        if note and end + 2 + length(note) <= canvas.width:
            canvas.text(canvas.width - length(note) - 1, 0, note, DIM)


def _less_indented(line: Coloured) -> Coloured:
    """Remove a line's first level of indent, and half of the rest."""
    beyond_first_level = max(line.indent - INDENT, 0)
    return line.cut(min(line.indent, INDENT + beyond_first_level // 2))
