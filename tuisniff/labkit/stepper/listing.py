"""The rule's source, with the line that has just run picked out, and what each line made in the margin."""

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


class Row(NamedTuple):
    line: int  # counted from 1
    text: Coloured
    is_first: bool = True  # of the rows that its line takes
    is_worked: bool = False


@dataclass
class Listing:
    source: list[Coloured]
    current: Statement
    worked: str  # the current line, in the chosen unit's numbers
    notes: Mapping[int, Text]  # for the margin, by line
    go_to: Callable[[int], object]  # a click calls it with a line's number
    is_compact: bool = False  # it then leaves out blank lines, and most of the indent

    def height(self, width: int) -> int:
        """The rows that the current statement takes, with its comment."""
        return sum(self._is_current(row) for row in self._rows(width))

    def paint(self, canvas: Canvas, viewport: Viewport) -> None:
        canvas.fill(BAR)
        rows = self._rows(canvas.width)
        self._scroll(rows, canvas, viewport)
        for index, strip in ScrollingList(canvas, len(rows), viewport).rows():
            row = rows[index]
            self._paint_row(strip, row)
            strip.on("click", lambda x, y, line=row.line: self.go_to(line))  # type: ignore[misc]

    def _is_current(self, row: Row) -> bool:
        return self.current.top <= row.line <= self.current.last

    def _rows(self, width: int) -> list[Row]:
        room = max(width - GUTTER, 8)
        rows = []
        for number, line in enumerate(self.source, 1):
            if self.is_compact and not line.text:
                continue
            if self.is_compact:
                line = line.cut(min(line.indent, 4 + max(line.indent - 4, 0) // 2))
            rows += [Row(number, part, not index) for index, part in enumerate(line.wrapped(room))]
            if number == self.current.first:
                indent = line.indent
            if number == self.current.last and self.worked:
                text = f"{' ' * indent}╰ {self.worked}"
                parts = Coloured(text, [PINK] * len(text)).wrapped(room)
                rows += [Row(number, part, False, True) for part in parts]
        return rows

    def _scroll(self, rows: list[Row], canvas: Canvas, viewport: Viewport) -> None:
        """Keep still while the current statement is in view with a row to spare, and else centre it."""
        current = [index for index, row in enumerate(rows) if self._is_current(row)] or [0]
        spare = max(canvas.height - len(current), 0)
        air = min(spare // 4, 2)
        if not current[-1] + air - canvas.height < viewport.y <= current[0] - air:
            above = air if self.current.is_definition else (spare + 1) // 2
            viewport.y = current[0] - above

    def _paint_row(self, canvas: Canvas, row: Row) -> None:
        is_current = self._is_current(row)
        spans = row.text.spans()
        if is_current:
            canvas.fill(PANEL)
            if row.line < self.current.first:
                spans = [(row.text.text, BRIGHT)]
        if row.is_first:
            canvas.text(0, 0, f"{row.line:>{GUTTER - 2}}", GOLD if is_current else BORDER)
        if is_current:
            canvas.text(GUTTER - 2, 0, "▌", GOLD)
        end = canvas.text(GUTTER, 0, spans)

        note = self.notes.get(row.line) if row.is_first else None
        if note and end + 2 + length(note) <= canvas.width:
            canvas.text(canvas.width - length(note) - 1, 0, note, DIM)
