"""The code stage: the page of Why?, the screen that explains a learning step, that steps through the rule.

It keeps the user's place among the recorded lines, and lays out the screen. Each `RecordedLine` is one run of
a statement of the learning rule, within one `Call` of a method of that rule. `Forms` say how a call's arrays
are drawn, and their `place` names where it ran, such as "layer 2". In each place the user follows one unit,
such as a neuron, whose own numbers are shown.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.colours import DIM, GOLD, PINK, TEXT
from tuisniff.drawing.layout import Pane, frame
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.stepper.forms import FollowedUnit, Forms
from tuisniff.labkit.stepper.grids import MARK
from tuisniff.labkit.stepper.listing import WIDEST, Listing
from tuisniff.labkit.stepper.panes import LinePanes
from tuisniff.labkit.stepper.syntax import colour_lines
from tuisniff.labkit.stepper.worked import worked
from tuisniff.models.custom.tracing import Call, RecordedLine, Recording

SIDE_BY_SIDE = 124  # cells, from which the pictures go beside the code, not under it
TRAIL_HEIGHT = 10  # rows for the trail: small pictures, under the code, of what the latest lines made
TRAIL_PICTURE_WIDTH = 19  # cells, at the least
LINES_PER_PICTURE = 10  # how far back the trail looks for each of its pictures


class CodeStage:
    """Steps through the lines of a rule that ran, and shows each beside its values.

    `forms_of` says how to draw a call of the rule, or None to leave it out.
    """

    def __init__(
        self, recording: Recording, forms_of: Callable[[Call], Forms | None], title: str = "Code"
    ) -> None:
        self.title = title
        self._recording = recording
        self._forms_of = cache(forms_of)
        self.lines = [
            line
            for line in recording.lines
            if self._forms_of(line.call) and not line.statement.is_bare_return
        ]
        self.index = 0  # of the present line, among `lines`
        self._source = colour_lines(recording.code.text)
        self._chosen: dict[str, int] = {}  # the units that the user has picked, by place
        self._viewport = Viewport()

    @property
    def line(self) -> RecordedLine:
        return self.lines[self.index]

    def move(self, by: int) -> bool:
        """Go on or back so many lines. Return whether there was anywhere to go."""
        before = self.index
        self.index = min(max(before + by, 0), len(self.lines) - 1)
        return self.index != before

    def move_over(self, by: int) -> None:
        """Go one line on or back, skipping those of any function that is called between."""
        depth = self.line.depth  # how many function calls deep the line is
        while self.move(by) and self.line.depth > depth:
            pass

    def go_to(self, number: int) -> None:
        """Go to the nearest time that a line of the file ran, if it did."""
        runs = [
            index
            for index, line in enumerate(self.lines)
            if line.statement.top <= number <= line.statement.last
        ]
        self.index = min(runs, key=lambda index: abs(index - self.index), default=self.index)

    def next_unit(self, by: int) -> None:
        """Follow the unit that is so many on from the present one."""
        panes = self.panes(self.line)
        if panes.forms.units:
            panes.followed.choose((panes.followed.unit + by) % panes.forms.units)

    def panes(self, line: RecordedLine) -> LinePanes:
        """Return what draws a line's values, for the unit that is followed where that line ran."""
        forms = self._forms_of(line.call)
        assert forms

        def choose(unit: int) -> None:
            self._chosen[forms.place] = unit

        unit = self._chosen.get(forms.place, forms.unit)
        return LinePanes(line, forms, FollowedUnit(unit, forms.unit_name, choose))

    @np.errstate(all="ignore")  # a rule may make any numbers at all
    def paint(self, canvas: Canvas) -> None:
        """Paint the heading and the code, with the present line's values beside them or, if narrow, below."""
        panes = self.panes(self.line)
        is_wide = canvas.width >= SIDE_BY_SIDE
        listing = Listing(
            self._source,
            self.line.statement,
            worked(self.line, panes.number_of),  # the line, with the followed unit's numbers for its names
            self._notes(),
            self.go_to,
            is_compact=not is_wide,
        )
        if is_wide:
            width = min(WIDEST, canvas.width * 3 // 5)
            trail_height = TRAIL_HEIGHT if canvas.height >= 3 * TRAIL_HEIGHT else 0
            code = canvas.window(width=width, height=canvas.height - trail_height)
            pictures = canvas.window(x=width + 1)
            self._paint_trail(canvas.window(y=code.height, width=width + 1))
        else:
            needed = listing.height(canvas.width) + 1  # for the current statement and the heading
            least = canvas.height * 3 // 8
            most = canvas.height * 3 // 5
            code = canvas.window(height=min(max(needed, least), most))
            pictures = canvas.window(y=code.height)
        self._paint_heading(code.window(height=1), panes)
        listing.paint(code.window(y=1), self._viewport)
        panes.paint(pictures, [pane for _, pane in self._trail(1)])

    def _trail(self, count: int) -> list[tuple[int, Pane]]:
        """Return the latest few pictures that lines have made, in order, each with its line's index."""
        found: dict[str, tuple[int, Pane]] = {}
        stop = max(self.index - LINES_PER_PICTURE * count, -1)
        for index in range(self.index, stop, -1):
            if len(found) < count and (pane := self.panes(self.lines[index]).foremost()):
                found.setdefault(pane.name, (index, pane))
        return list(reversed(found.values()))

    def _paint_trail(self, canvas: Canvas) -> None:
        """Draw the latest pictures side by side. A click on one goes back to its line."""
        canvas.fill()
        count = canvas.width // TRAIL_PICTURE_WIDTH
        for slot, (index, pane) in enumerate(self._trail(count)):
            left = slot * canvas.width // count
            right = (slot + 1) * canvas.width // count
            part = canvas.window(x=left, width=right - left)
            small = replace(pane, paint=partial(_without_legend, pane))
            frame(small, part, tint=GOLD if index == self.index else DIM)
            part.on("click", lambda x, y, index=index: self.move(index - self.index))  # type: ignore[misc]

    def _paint_heading(self, canvas: Canvas, panes: LinePanes) -> None:
        """Write the file's name and the followed unit on the left, and the line's number on the right."""
        forms = panes.forms
        spans: list[Span] = [(self._recording.code.filename, TEXT)]
        if forms.place:
            spans += [" · ", (forms.place, TEXT)]
        if forms.units:
            spans += [" · following ", (f"{MARK} {forms.unit_name(panes.followed.unit)}", PINK)]
        canvas.text(1, 0, spans, DIM)
        rest = "" if self._recording.is_whole else ", and more that were not kept"
        count: list[Span] = [(f" {self.index + 1:,}", GOLD), f" of {len(self.lines):,}{rest}"]
        canvas.text(canvas.width - length(count) - 1, 0, count, DIM)

    def _notes(self) -> dict[int, Text]:
        """Return what each line of the file made when it last ran, in this place and up to now."""
        place = self.panes(self.line).forms.place
        latest = {}
        for line in self.lines[: self.index + 1]:
            forms = self._forms_of(line.call)
            if forms and forms.place == place:
                latest[line.statement.first] = line
        return {number: self.panes(line).note() for number, line in latest.items()}


def _without_legend(pane: Pane, canvas: Canvas) -> None:
    """Paint a pane's contents, and drop the legend that its painter returns."""
    pane.paint(canvas)
