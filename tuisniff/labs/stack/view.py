"""What the stack lab shows. The inspector's units are the upper neurons, and then the lower."""

from dataclasses import replace
from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.colours import BORDER, DIM, DIVERGING, GOLD, GREYS, INK, PINK, TEAL, shade
from tuisniff.drawing.layout import Layout, Pane, column, key, leaves
from tuisniff.drawing.pictures import mosaic, show, shrink
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.banks import panes
from tuisniff.labkit.banks.measures import resembles
from tuisniff.labkit.banks.view import BANK_HELP, BankPanes
from tuisniff.labkit.help import read_help
from tuisniff.labkit.inspecting import (
    inspect_tiles,
)
from tuisniff.labkit.layouts import BoardParts, charts_below, charts_in_sidebar, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labs.stack.answers import families_told_apart, told_apart
from tuisniff.labs.stack.lab import StackLab
from tuisniff.labs.stack.panes import paint_walk, strips
from tuisniff.models.stack import NOBODY

HELP = read_help(__file__)
TALL = 30  # rows from which the curves have a strip of their own
NARROWEST_TOOL = 29  # columns; a tool needs more room than the usual sidebar has
KIN = 0x875F00  # the frame of a neuron that has a lesser part in this step
SEAM = 0x8787AF  # joins the moments of one tile


class StackView(BankPanes[StackLab]):
    SUBJECT = "A bank above a bank learns which pattern follows which"
    HINT = "Press ‹space›: the lower bank learns the patterns, the upper which follows which"
    GUIDE = HELP.guide
    PANES = BANK_HELP.panes | HELP.panes

    @property
    def sidebar_width(self) -> int:
        return 17 if self.width < 100 else super().sidebar_width - 4

    def arrange(self, parts: BoardParts) -> Layout:
        if parts.tool:
            parts = replace(parts, sidebar_width=max(parts.sidebar_width, NARROWEST_TOOL))
        if self.height >= TALL:
            return charts_below(parts, self.height // 5)
        if parts.tool:
            return no_charts(parts)
        return charts_in_sidebar(parts.with_small_panes(parts.charts[0]), height=6)

    def stimuli(self) -> Layout:
        lab = self.lab
        seen, patterns = leaves(super().stimuli())
        count = len(lab.sequences)
        walk = Pane(
            "Walk", partial(paint_walk, lab=lab, viewport=self.look.viewports["Walk"]), f"{count} moves"
        )
        if self.height < TALL:
            return column(seen, walk)
        walk.size = min(count + 2, self.height // 3)
        return column(seen, patterns, walk)

    def learner(self) -> Layout:
        measures = self.lab.measures()
        stack = self.lab.learner
        upper = f"learns orders · {measures['upper_recruited']} of {stack.upper.neurons} in use"
        upper += "".join(f" · {name}" for name in ("reward", "any_member") if stack.settings[name])
        lower = f"learns patterns · {measures['recruited']} of {stack.lower.neurons} in use"
        return column(
            Pane("Upper", self._upper, upper, weight=7),
            Pane("Lower", self._lower, lower, weight=3, size=6 if self.height < 24 else None),
        )

    @property
    def _uppers(self) -> int:
        return self.lab.learner.upper.neurons

    def _strips(self, values: np.ndarray) -> np.ndarray:
        return strips(values, self.patterns.shape, self.lab.learner.moments)

    def _upper(self, canvas: Canvas) -> Text:
        lab = self.lab
        stack = self.lab.learner
        drawing = self.look.drawing
        marks = {lab.taker: KIN, int(lab.answers[-1]): GOLD}
        if drawing is not None:
            marks[self._would_answer(drawing)] = TEAL
        legend: list[Span] = [("■", GOLD), " answers"]
        legend += [" · ", ("■", KIN), " learns"] if stack.settings["any_member"] else []
        return self._level(canvas, True, marks, [*legend, " · a tile is: first ", ("▌", SEAM), "then"])

    def _lower(self, canvas: Canvas) -> Text:
        stack = self.lab.learner
        drawing = self.look.drawing
        unit = self.look.selected
        marks = dict.fromkeys(stack.feeders.tolist(), KIN) | {int(stack.feeders[-1]): GOLD}
        legend: list[Span] = [("■", GOLD), " won now · ", ("■", KIN), " won just before"]
        if drawing is not None:
            marks[stack.lower.respond(drawing.ravel())] = TEAL
            legend = [("■", TEAL), " would answer"]
        elif unit is not None and unit < self._uppers:
            marks = dict.fromkeys(stack.members()[unit].tolist(), TEAL)
            legend = [("■", TEAL), f" make up u{unit}"]
        return self._level(canvas, False, marks, legend)

    def _level(self, canvas: Canvas, upper: bool, marks: dict[int, int], legend: list[Span]) -> Text:
        """One bank's tiles. The last of `marks` is kept in view while the lab is paused."""
        look = self.look
        stack = self.lab.learner
        bank, first = (stack.upper, 0) if upper else (stack.lower, self._uppers)
        compared = stack.heard if upper else self.compared
        moments = stack.moments if upper else 1
        pictures = partial(strips, shape=self.patterns.shape, moments=moments)
        marks.pop(NOBODY, None)
        reveal = None if look.running else next(reversed(marks), None)
        chosen = None if look.selected is None else look.selected - first
        if chosen is not None and 0 <= chosen < bank.neurons:
            marks[chosen] = PINK
            reveal = chosen
        viewport = look.viewports["Upper" if upper else "Lower"]
        gaps = pictures(compared)
        tiles = Tiles(canvas, bank.neurons, gaps.shape[1:], viewport, labelled=True, reveal=reveal)
        inspect_tiles(tiles, range(first, first + bank.neurons), look.selected)

        colours, own = self._colours(bank, tiles.visible, compared, lambda rows: tiles.shrink(pictures(rows)))
        seams = np.where(bank.naive[tiles.visible], BORDER, SEAM)[:, None, None]
        colours = np.where(np.isnan(tiles.shrink(gaps)), seams, colours)
        panes.paint_neurons(tiles, colours, bank.confidence, bank.naive, marks)
        return [f"{tiles.position()} · " if tiles.position() else "", *(own or legend)]

    def charted(self) -> list[Measure]:
        of_upper = told_apart if self.width >= 100 else told_apart.shortened()
        of_lower = super().charted()[0]
        if self.lab.settings["families"] > 1:
            return [families_told_apart, of_upper, of_lower]
        return [of_upper, of_lower]

    def extra_panes(self) -> list[Pane]:
        lab = self.lab
        return [
            Pane(
                "Answers",
                lambda canvas: panes.paint_winners(canvas, lab.step, lab.answers, self._classes, "u"),
            )
        ]

    @property
    def units(self) -> int:
        return self._uppers + self.watch.bank.neurons

    def default_unit(self) -> int:
        return max(int(self.lab.answers[-1]), 0)

    def inspector(self, unit: int) -> Pane:
        if unit >= self._uppers:
            return super().inspector(unit - self._uppers)
        return Pane("Inspector", partial(self._inspect_upper, unit), title=f"Upper neuron {unit}")

    def _inspect_upper(self, neuron: int, canvas: Canvas) -> Text:
        lab = self.lab
        stack = self.lab.learner
        confidence = float(stack.upper.confidence[neuron])
        members = stack.members()[neuron]
        canvas.centre(0, self._meaning(neuron) or "naive")
        if members[0] != NOBODY:
            canvas.centre(1, "from " + ", ".join(f"n{member}" for member in members), DIM)
        rows = (canvas.height - 3 - max(canvas.height // 6, 2)) // 3
        for index, (caption, values, colour_map) in enumerate(
            [
                ("expects", stack.sequences[neuron], INK),
                ("heard", stack.heard, GREYS),
                ("match", stack.upper.matches(stack.heard.ravel(), neuron), DIVERGING),
            ]
        ):
            part = canvas.window(0, 2 + index * rows, height=rows)
            part.centre(0, caption, DIM)
            show(part.window(0, 1), self._strips(values)[0], partial(_spaced, colour_map))
        panes.paint_confidence(
            canvas, 2 + 3 * rows, lab.curves.trace(self.watch.bank.neurons + neuron), confidence
        )
        return key(DIVERGING, "miss", "match")

    def _meaning(self, neuron: int) -> str:
        """The patterns that an upper neuron's moments are nearest to. A naive one has none."""
        stack = self.lab.learner
        if stack.upper.naive[neuron]:
            return ""
        nearest = [(moment, self.watch.nearest(moment)) for moment in stack.sequences[neuron]]
        return " → ".join(
            self.patterns.names[index] if resembles(moment, self.patterns.values[index]) else "something new"
            for moment, index in nearest
        )

    def _would_answer(self, drawing: np.ndarray) -> int:
        stack = self.lab.learner
        return int(stack.recognise(np.vstack([stack.heard[1:], drawing.ravel()]))[0])

    def sentence(self, fast: bool) -> str:
        lab = self.lab
        stack = self.lab.learner
        measures = self.lab.measures()
        if fast or self.watch.winner is None:
            if lab.source.walk.families > 1:
                return (
                    f"{measures['families_told_apart']:.0%} of inputs get their family's answer, "
                    f"and {measures['told_apart']:.0%} their sequence's"
                )
            told = (
                f"Upper neurons tell apart {measures['told_apart']:.0%} of the {len(lab.sequences)} sequences"
            )
            return f"{told}: ‹t› adds more neurons" if len(lab.sequences) > self._uppers else told
        latest = self.source.name(self.source.dealt[-1])
        if lab.taker == NOBODY:
            return f"Lower neuron {self.watch.winner} took {latest}; the upper bank waits for what follows"
        answer = int(lab.answers[-1])
        if answer != lab.taker:
            return f"Upper neuron {answer} answered {latest}, part of its {self._meaning(answer)}"
        shown = " → ".join(
            self.source.name(index).strip("“”") for index in self.source.dealt[-stack.moments :]
        )
        confidence = stack.upper.confidence[answer]
        if lab.taker_was_naive:
            return f"Upper neuron {answer} was unused, and learned {shown}"
        if stack.rewards(answer):
            return (
                f"u{answer} took {shown}, and rewarded {', '.join(f'n{n}' for n in np.unique(stack.feeders))}"
            )
        return f"Upper neuron {answer} took {shown}, and is {confidence:.0%} sure"

    def answer(self, drawing: np.ndarray) -> str:
        neuron = self._would_answer(drawing)
        meaning = self._meaning(neuron)
        return f"Shown next, it would go to u{neuron}: {meaning}" if meaning else super().answer(drawing)

    def thumbnail(self) -> np.ndarray:
        upper = self.lab.learner.upper
        surest = np.argsort(-upper.confidence, kind="stable")[:8]
        values = self._strips(upper.expectations[surest])
        return mosaic(_spaced(INK, shrink(values, -(-max(values.shape[1:]) // 15))), 2)


def _spaced(colour_map: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), SEAM, shade(values, colour_map))
