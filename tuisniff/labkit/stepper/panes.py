"""The panes that show what one line of a learning rule read and made, while the user steps through its code.

A `RecordedLine` holds the variables by name, `before` and `after` the line ran. Each is a `Seen`: an array
(with no axes for a single number), or `TooLarge` if only its shape was kept. The line's `read` and `made`
list the names that it read and that it set or changed. Its `changes` has the difference that it made to each
attribute, and its `outcome` says how a condition or a loop went.

A form is a way to draw an array. The user follows one unit (such as a neuron) from line to line.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.colours import BRIGHT, DIM, GOLD, PINK
from tuisniff.drawing.layout import Layout, Pane, column, frame, place, row
from tuisniff.labkit.exhibits import table
from tuisniff.labkit.stepper.forms import FollowedUnit, Forms, Value
from tuisniff.labkit.stepper.grids import MARK, paint_grid
from tuisniff.labkit.stepper.palette import figure
from tuisniff.models.custom.tracing import RETURNED, RecordedLine
from tuisniff.models.custom.watching import Seen, TooLarge

NARROWEST = 24  # cells that a pane needs, across
LOWEST = 9  # and down
MOST_NUMBERS = 10  # rows in the table of a line that made no array
MOST_NOTED = 2  # values in a line's note
LOWER_ROW_WEIGHT = 1.25


@dataclass
class LinePanes:
    """Draws the values of one line that ran, and sums them up for the margin."""

    line: RecordedLine
    forms: Forms
    followed: FollowedUnit

    def paint(self, canvas: Canvas, earlier: Sequence[Pane]) -> None:
        """Draw what the line read, and then what it made, in as many panes as there is room for.

        If it has no array, the last of the `earlier` pictures stays in view.
        """
        canvas.fill()
        across = max(canvas.width // NARROWEST, 1)
        two_rows_fit = canvas.height >= 2 * LOWEST and canvas.height > canvas.width // 3
        room = 2 * across if two_rows_fit else across
        read, made = self._choose_panes(room, earlier)
        if two_rows_fit and len(read) + len(made) > 1:
            layout = _in_two_rows(read, made, across)
        else:
            layout = row(*read, *made)
        for pane, part in place(layout, canvas):
            is_made = any(pane is one for one in made)
            frame(pane, part, tint=GOLD if is_made else DIM)

    def _choose_panes(self, room: int, earlier: Sequence[Pane]) -> tuple[list[Pane], list[Pane]]:
        """Return panes for what was read and what was made. What was made has first claim on the `room`."""
        made = self._made_panes()[:room]
        read = self._read_panes()[: room - len(made)]
        made += self._detail_panes()[: room - len(made) - len(read)]
        if made:
            return read, made
        made = self._number_panes()
        read = read[: room - len(made)]
        if not read and earlier:
            read = [replace(earlier[-1], title=f"earlier: {earlier[-1].name}")]
        return read, made

    def foremost(self) -> Pane | None:
        """Return the one picture that best stands for the line, if it made any."""
        return next(iter(self._made_panes()), None)

    def note(self) -> Text:
        """Say in a few cells what the line made."""
        if self.line.outcome:
            return self.line.outcome
        spans: list[Span] = []
        for name in self._unhidden(self.line.made)[:MOST_NOTED]:
            spans += [", ", self._brief(name, self.line.after[name])]
        return spans[1:]

    def number_of(self, name: str, array: np.ndarray) -> np.generic | None:
        """Return the followed unit's number in an array, if it has one there."""
        value = Value(name, array)
        return self.forms.of(value).number(value, self.followed.unit)

    def _unhidden(self, names: list[str]) -> list[str]:
        """Return the names, without those that the lab hides as mere bookkeeping."""
        return [name for name in names if not name.endswith(self.forms.hidden)]

    def _brief(self, name: str, seen: Seen) -> Span:
        """Sum a value up: as its number or the followed unit's, or how many changed, or its size."""
        if isinstance(seen, TooLarge):
            return _size_text(seen)
        if not seen.ndim:
            return figure(seen), BRIGHT
        if (number := self.number_of(name, seen)) is not None:
            return figure(number), PINK
        if (change := self.line.changes.get(name)) is not None:
            return f"{np.count_nonzero(change):,} changed"
        return _size_text(seen)

    def _made_panes(self) -> list[Pane]:
        """Return a pane for each array that the line made.

        For an attribute, the change is drawn, since that is often too small to see in the result.
        """
        panes = []
        for name, title in self._titles().items():
            if name in self.line.changes:
                change = Value(name, self.line.changes[name], is_change=True)
                panes += [self._array_pane(f"Δ {title}", change), *self._unit_panes(f"Δ {title}", change)]
            else:
                panes.append(self._pane(title, name, self.line.after[name]))
        return panes

    def _detail_panes(self) -> list[Pane]:
        """Return more panes of what the line made, for where there is room to spare."""
        panes = []
        for name, title in self._titles().items():
            seen = self.line.after[name]
            if name in self.line.changes:
                panes.append(self._pane(title, name, seen))
            elif isinstance(seen, np.ndarray):
                panes += self._unit_panes(title, Value(name, seen))
        return panes

    def _titles(self) -> dict[str, str]:
        """Return a title for each array that the line made. One that is returned keeps any name it had."""
        titles = {}
        for name in self._unhidden(self.line.made):
            seen = self.line.after[name]
            if not seen.shape:
                continue
            titles[name] = _short_name(name)
            if name.startswith(RETURNED):  # the name under which a returned value is recorded
                old_names = [read for read in self.line.read if self.line.before[read] is seen]
                title = old_names[0] if old_names else name.replace(RETURNED, "result", 1)
                titles[name] = _short_name(title)
        return titles

    def _read_panes(self) -> list[Pane]:
        """Return a pane for each array that the line read, unless it is drawn among what it made."""
        panes = []
        for name in self.line.read:
            seen = self.line.before[name]
            is_returned = any(seen is self.line.after[made] for made in self.line.made)
            if not seen.shape or name in self.line.changes or is_returned:
                continue
            title = _short_name(name)
            if name in self.line.made:
                title += ", before"
            panes.append(self._pane(title, name, seen))
        return panes + self._weights_used()

    def _weights_used(self) -> list[Pane]:
        """Return the followed unit's weights, if the line used just one array of them, unchanged."""
        panes = []
        for name in self.line.used:  # the attributes of the objects whose methods the line called
            seen = self.line.before[name]
            if isinstance(seen, np.ndarray) and name not in self.line.made:
                panes += self._unit_panes(_short_name(name), Value(name, seen))
        return panes if len(panes) == 1 else []

    def _pane(self, title: str, name: str, seen: Seen) -> Pane:
        """Return a pane that draws a recorded array, or says why it cannot."""
        if isinstance(seen, TooLarge):
            return Pane(title, partial(_paint_message, f"{_size_text(seen)} is too large to keep"))
        if not seen.size:
            return Pane(title, partial(_paint_message, "empty"))
        return self._array_pane(title, Value(name, seen))

    def _array_pane(self, title: str, value: Value) -> Pane:
        """Return a pane that draws a whole array, with its size or the followed unit's number above."""
        form = self.forms.of(value)
        number = form.number(value, self.followed.unit)
        detail: Text = [(_size_text(value.array), DIM)] if number is None else [(figure(number), PINK)]
        return Pane(title, lambda canvas: form.paint(canvas, value, self.followed), detail)

    def _unit_panes(self, title: str, value: Value) -> list[Pane]:
        """Return a pane that draws the followed unit's share of an array large, if it has a share."""
        form = self.forms.of(value)
        part = form.part(value, self.followed.unit)
        if part is None:
            return []

        def paint(canvas: Canvas) -> Text:
            palette = form.palette(value._replace(array=part))
            paint_grid(canvas, part, palette, part.shape[1] if part.ndim > 1 else None)
            return palette.legend

        return [Pane(title, paint, [(MARK, PINK)])]

    def _number_panes(self) -> list[Pane]:
        """Return a table of the single numbers that the line read and made, if there are any."""
        rows: list[list[Span]] = []
        for name in self.line.read:
            if self.line.before[name].shape:
                continue
            rows.append([(_short_name(name), DIM), self._brief(name, self.line.before[name])])
        for name in self._unhidden(self.line.made):
            rows.append([(_short_name(name), GOLD), self._brief(name, self.line.after[name])])
        return [table("Numbers", rows[-MOST_NUMBERS:], self.line.outcome)] if rows else []


def _in_two_rows(read: list[Pane], made: list[Pane], across: int) -> Layout:
    """Put what was read above what was made, if each fits a row of `across`, and else half in each row."""
    panes = [*read, *made]
    each_fits_a_row = 0 < len(read) <= across and 0 < len(made) <= across
    upper = len(read) if each_fits_a_row else len(panes) // 2
    return column(row(*panes[:upper]), row(*panes[upper:], weight=LOWER_ROW_WEIGHT))


def _paint_message(words: str, canvas: Canvas) -> None:
    canvas.paragraph((canvas.height - 1) // 2, words, DIM)


def _short_name(name: str) -> str:
    """Remove the parts of a name that only say where its value is kept."""
    return name.removeprefix("self.").removeprefix("synapses.").removeprefix("layer.")


def _size_text(seen: Seen) -> str:
    """Return an array's shape as text, such as "26×25" or "[26]"."""
    return "×".join(map(str, seen.shape)) if len(seen.shape) > 1 else f"[{seen.shape[0]:,}]"
