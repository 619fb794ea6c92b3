"""The panes beside a line: what it read, and what it made."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.colours import BRIGHT, DIM, GOLD, PINK
from tuisniff.drawing.layout import Layout, Pane, column, frame, place, row
from tuisniff.labkit.exhibits import table
from tuisniff.labkit.stepper.forms import Choice, Forms, Value
from tuisniff.labkit.stepper.grids import paint_grid
from tuisniff.labkit.stepper.palette import figure
from tuisniff.models.custom.tracing import RETURNED, Line
from tuisniff.models.custom.watching import Seen, TooLarge, is_same

NARROWEST, LOWEST = 24, 9  # cells that a pane needs


@dataclass
class LinePanes:
    line: Line
    forms: Forms
    choice: Choice

    def paint(self, canvas: Canvas) -> None:
        """What the line read comes first, and is the first to be left out if there is no room."""
        canvas.fill()
        across = max(canvas.width // NARROWEST, 1)
        bands = 2 if canvas.height >= 2 * LOWEST and canvas.height > canvas.width // 3 else 1
        made = self._made()[: across * bands]
        read = self._read()[: across * bands - len(made)]
        if not made and not read:
            made = [self._numbers()]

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
        for name in self.line.made[:2]:
            spans += [", ", self._brief(name, self.line.after[name])]
        return spans[1:]

    def number_of(self, name: str, array: np.ndarray) -> np.generic | None:
        value = Value(name, array)
        return self.forms.of(value).number(value, self.choice.unit)

    def _brief(self, name: str, seen: Seen) -> Span:
        if isinstance(seen, TooLarge):
            return _size(seen)
        if not seen.ndim:
            return figure(seen), BRIGHT
        if (number := self.number_of(name, seen)) is not None:
            return figure(number), PINK
        if (change := self._change(name)) is not None:
            return f"{np.count_nonzero(change):,} changed"
        return _size(seen)

    def _change(self, name: str) -> np.ndarray | None:
        """The difference that the line made to some of the rule's state."""
        old = self.line.before.get(name)
        new = self.line.after[name]
        if not isinstance(old, np.ndarray) or not isinstance(new, np.ndarray):
            return None
        if "." not in name or old.shape != new.shape or new.dtype.kind != "f":
            return None
        with np.errstate(all="ignore"):
            return np.where(new == old, 0, new - old)

    def _made(self) -> list[Pane]:
        """A change comes before the values that it leads to, since it is often too small to see in them."""
        changes = []
        results = []
        for name in self.line.made:
            seen = self.line.after[name]
            if not seen.shape:
                continue
            title = "returns" + name.removeprefix(RETURNED) if name.startswith(RETURNED) else _short(name)
            results.append(self._pane(title, name, seen))
            if (change := self._change(name)) is not None:
                value = Value(name, change, is_change=True)
                changes += [self._whole(f"Δ {title}", value), *self._own(f"Δ {title}", value)]
        return changes + results

    def _read(self) -> list[Pane]:
        panes = []
        for name in self.line.read:
            seen = self.line.before[name]
            is_remade = name in self.line.made
            if not seen.shape or (is_remade and self._change(name) is not None):
                continue
            if not is_remade:
                panes.append(self._pane(_short(name), name, seen))
            elif not is_same(seen, self.line.after[name]):
                panes.append(self._pane(f"{_short(name)}, before", name, seen))
        return panes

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

        return [Pane(title.partition(" ")[0], paint, [(self.choice.name(self.choice.unit), PINK)])]

    def _numbers(self) -> Pane:
        """For a line that has no array."""
        made = self.line.made
        rows: list[list[Span]] = []
        for name in self.line.read:
            rows.append([(_short(name), DIM), self._brief(name, self.line.before[name])])
        for name in made:
            rows.append([(_short(name), GOLD), self._brief(name, self.line.after[name])])
        if not rows:
            return Pane("Numbers", partial(_say, self.line.outcome or "This line made no numbers"))
        return table("Numbers", rows, self.line.outcome)


def _say(words: str, canvas: Canvas) -> None:
    canvas.paragraph((canvas.height - 1) // 2, words, DIM)


def _short(name: str) -> str:
    return name.removeprefix("self.")


def _size(seen: Seen) -> str:
    return "×".join(map(str, seen.shape)) if len(seen.shape) > 1 else f"[{seen.shape[0]:,}]"
