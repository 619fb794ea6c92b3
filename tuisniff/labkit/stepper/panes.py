"""The panes beside a line: what it read, and what it made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.colours import BRIGHT, DIM, GOLD, PINK
from tuisniff.drawing.layout import Layout, Pane, column, frame, place, row
from tuisniff.labkit.exhibits import table
from tuisniff.labkit.stepper.forms import Choice, Forms, Value
from tuisniff.labkit.stepper.grids import MARK, paint_grid
from tuisniff.labkit.stepper.palette import figure
from tuisniff.models.custom.tracing import RETURNED, RecordedLine
from tuisniff.models.custom.watching import Seen, TooLarge

NARROWEST = 24  # cells that a pane needs, across
LOWEST = 9  # and down
MOST_NUMBERS = 10


@dataclass
class LinePanes:
    line: RecordedLine
    forms: Forms
    choice: Choice

    def paint(self, canvas: Canvas, earlier: Sequence[Pane]) -> None:
        """What the line read, and then what it made, in as many panes as there is room for.

        If it has no array, the `earlier` pictures stay in view.
        """
        canvas.fill()
        across = max(canvas.width // NARROWEST, 1)
        bands = 2 if canvas.height >= 2 * LOWEST and canvas.height > canvas.width // 3 else 1
        room = across * bands
        made = self._made()[:room]
        read = self._read()[: room - len(made)]
        made += self._details()[: room - len(made) - len(read)]
        if not made:
            made = self._numbers()
            kept = [replace(pane, title=f"earlier: {pane.name}") for pane in earlier[-1:]]
            read = read[: room - len(made)] or kept

        layout: Layout = row(*read, *made)
        if bands > 1 and len(made) + len(read) > 1:
            panes = [*read, *made]
            split = len(read) if 0 < len(read) <= across and 0 < len(made) <= across else len(panes) // 2
            layout = column(row(*panes[:split]), row(*panes[split:], weight=1.25))
        for pane, part in place(layout, canvas):
            frame(pane, part, tint=GOLD if any(pane is one for one in made) else DIM)

    def foremost(self) -> Pane | None:
        """The one picture that best stands for the line."""
        return next(iter(self._made()), None)

    def note(self) -> Text:
        """What the line made, in a few cells."""
        if self.line.outcome:
            return self.line.outcome
        spans: list[Span] = []
        for name in self._shown(self.line.made)[:2]:
            spans += [", ", self._brief(name, self.line.after[name])]
        return spans[1:]

    def number_of(self, name: str, array: np.ndarray) -> np.generic | None:
        value = Value(name, array)
        return self.forms.of(value).number(value, self.choice.unit)

    def _shown(self, names: list[str]) -> list[str]:
        return [name for name in names if not name.endswith(self.forms.hidden)]

    def _brief(self, name: str, seen: Seen) -> Span:
        if isinstance(seen, TooLarge):
            return _size(seen)
        if not seen.ndim:
            return figure(seen), BRIGHT
        if (number := self.number_of(name, seen)) is not None:
            return figure(number), PINK
        if (change := self.line.changes.get(name)) is not None:
            return f"{np.count_nonzero(change):,} changed"
        return _size(seen)

    def _made(self) -> list[Pane]:
        """Of state, it is the change that is drawn, since that is often too small to see in the result."""
        panes = []
        for name, title in self._titles().items():
            if name in self.line.changes:
                change = Value(name, self.line.changes[name], is_change=True)
                panes += [self._whole(f"Δ {title}", change), *self._own(f"Δ {title}", change)]
            else:
                panes.append(self._pane(title, name, self.line.after[name]))
        return panes

    def _details(self) -> list[Pane]:
        """More of what the line made, for where there is room to spare."""
        panes = []
        for name, title in self._titles().items():
            seen = self.line.after[name]
            if name in self.line.changes:
                panes.append(self._pane(title, name, seen))
            elif isinstance(seen, np.ndarray):
                panes += self._own(title, Value(name, seen))
        return panes

    def _titles(self) -> dict[str, str]:
        """For each array that the line made. One that is returned keeps any name that it had."""
        titles = {}
        for name in self._shown(self.line.made):
            seen = self.line.after[name]
            if not seen.shape:
                continue
            titles[name] = _short(name)
            if name.startswith(RETURNED):
                same = (read for read in self.line.read if self.line.before[read] is seen)
                titles[name] = _short(next(same, name.replace(RETURNED, "result", 1)))
        return titles

    def _read(self) -> list[Pane]:
        panes = []
        for name in self.line.read:
            seen = self.line.before[name]
            is_returned = any(seen is self.line.after[made] for made in self.line.made)
            if not seen.shape or name in self.line.changes or is_returned:
                continue
            if name not in self.line.made:
                panes.append(self._pane(_short(name), name, seen))
            else:
                panes.append(self._pane(f"{_short(name)}, before", name, seen))
        return panes + self._weights_used()

    def _weights_used(self) -> list[Pane]:
        """The unit's own, if the line called synapses that hold one array of them, and left it as it was."""
        panes = []
        for name in self.line.used:
            seen = self.line.before[name]
            if isinstance(seen, np.ndarray) and name not in self.line.made:
                panes += self._own(_short(name), Value(name, seen))
        return panes if len(panes) == 1 else []

    def _pane(self, title: str, name: str, seen: Seen) -> Pane:
        if isinstance(seen, TooLarge):
            return Pane(title, partial(_say, f"{_size(seen)} is too large to keep"))
        if not seen.size:
            return Pane(title, partial(_say, "empty"))
        return self._whole(title, Value(name, seen))

    def _whole(self, title: str, value: Value) -> Pane:
        form = self.forms.of(value)
        number = form.number(value, self.choice.unit)
        detail: Text = [(_size(value.array), DIM)] if number is None else [(figure(number), PINK)]
        return Pane(title, lambda canvas: form.paint(canvas, value, self.choice), detail)

    def _own(self, title: str, value: Value) -> list[Pane]:
        """The chosen unit's share of an array, drawn large."""
        form = self.forms.of(value)
        part = form.part(value, self.choice.unit)
        if part is None:
            return []

        def paint(canvas: Canvas) -> Text:
            palette = form.palette(value._replace(array=part))
            paint_grid(canvas, part, palette, part.shape[1] if part.ndim > 1 else None)
            return palette.legend

        return [Pane(title, paint, [(MARK, PINK)])]

    def _numbers(self) -> list[Pane]:
        """For a line that made no array."""
        rows: list[list[Span]] = []
        for name in self.line.read:
            if self.line.before[name].shape:
                continue
            rows.append([(_short(name), DIM), self._brief(name, self.line.before[name])])
        for name in self._shown(self.line.made):
            rows.append([(_short(name), GOLD), self._brief(name, self.line.after[name])])
        return [table("Numbers", rows[-MOST_NUMBERS:], self.line.outcome)] if rows else []


def _say(words: str, canvas: Canvas) -> None:
    canvas.paragraph((canvas.height - 1) // 2, words, DIM)


def _short(name: str) -> str:
    """Without the parts that only say where a value is kept."""
    return name.removeprefix("self.").removeprefix("synapses.").removeprefix("layer.")


def _size(seen: Seen) -> str:
    return "×".join(map(str, seen.shape)) if len(seen.shape) > 1 else f"[{seen.shape[0]:,}]"
