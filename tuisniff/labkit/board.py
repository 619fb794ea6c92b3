"""Paint a lab's panes, or two labs' side by side, for the screen and for exports alike."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.colours import BLUE, BRIGHT, CATEGORIES, DIM, GOLD, TEAL
from tuisniff.drawing.layout import Layout, Pane, column, frame, leaves, place, row
from tuisniff.drawing.plots import Level, Line, plot
from tuisniff.drawing.scales import step_scale, value_scale
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.layouts import BoardParts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.view import Look, View

SIDES = "AB"
SIDE_COLOURS = (BLUE, GOLD)
CURVE_COLOURS = (TEAL, BLUE, *CATEGORIES[3:].tolist())
EARLIER_COLOUR = 0x767676
NARROWEST_CHART = 19
NARROWEST_COMPARED_CHART = 27  # its title has two figures
ROOMY = (240, 70)  # cells, in which every view shows all of its panes


def differences(labs: list[Lab]) -> list[str]:
    """For each side, the settings in which it differs from the other. Empty if there are none."""
    first = labs[0]
    last = labs[-1]
    shared = [p for p in first.PARAMETERS if p.name in last.PARAMETERS]
    differing = [p for p in shared if first.settings[p.name] != last.settings[p.name]]
    differing.sort(key=lambda p: p.name != first.RULE)  # titles are cut short, and it matters most
    described = [", ".join(f"{p.name} {p.show(lab.settings[p.name])}" for p in differing) for lab in labs]
    return described if differing else []


class Board(NamedTuple):
    view_class: type[View]
    labs: list[Lab]

    def view(self, look: Look, width: int = 80, height: int = 20) -> View:
        """That of the side in focus."""
        return self.view_class(self.labs[min(look.side, len(self.labs) - 1)], look, width, height)

    def paint(self, canvas: Canvas, look: Look, tool: Pane | None = None) -> list[tuple[Pane, Canvas]]:
        """Return each pane and where it went.

        `tool` takes the place of the sidebar. Unless it names another tool, it is the inspector.
        """
        placed = self._paint_panes(canvas, look, tool)
        if look.selected is not None and canvas.first_spot("arrows") is None:
            canvas.on("arrows", partial(self._move_unseen, canvas.width, canvas.height, look, tool))
        return placed

    def _move_unseen(
        self, width: int, height: int, look: Look, tool: Pane | None, columns: int, rows: int
    ) -> int:
        """Answer the arrows as the pane that shows the units would, while that pane is not on the board.

        Either a maximised pane hides it, or only the lab's first view has it. If the lab has no such pane,
        each unit has a row to itself.
        """
        unseen = Canvas(width, height)
        view = look.view if look.maximised else 0
        self._paint_panes(unseen, Look(view=view, selected=look.selected, plain=look.plain), tool)
        spot = unseen.first_spot("arrows")
        return spot.act(columns, rows) if spot else columns + rows

    def _paint_panes(self, canvas: Canvas, look: Look, tool: Pane | None) -> list[tuple[Pane, Canvas]]:
        views = self._views(look, canvas.width, canvas.height)
        parts = self._parts(views, tool)
        layout = views[0].arrange(parts) if len(views) == 1 else _compared(parts, canvas.height)
        placed = list(place(layout, canvas))
        focused = [pane for pane, _ in placed if pane.name == look.focus and pane.side in (None, look.side)]
        for pane, part in [(focused[0], canvas)] if look.maximised and focused else placed:
            part.on("wheel", look.at(pane.side).viewports[pane.name].scroll)
            part.on("click", partial(_focus, look, pane))
            chosen = pane.side == look.side or any(pane is one for one in focused)
            frame(pane, part, chosen, BRIGHT if pane.side is None else SIDE_COLOURS[pane.side])
        return placed

    def paint_alone(self, canvas: Canvas, look: Look, name: str) -> None:
        """One pane, if there is such a one at this moment. Compared sides each show theirs."""
        found = self.find(look, name, canvas.width, canvas.height)
        for pane, part in place(row(*(replace(pane, size=None, weight=1) for pane in found)), canvas):
            frame(pane, part, tint=BRIGHT if pane.side is None else SIDE_COLOURS[pane.side])

    def find(self, look: Look, name: str, width: int, height: int) -> list[Pane]:
        """By name or title, even if a screen of this size has no room for it."""
        for size in (width, height), ROOMY:
            panes = self._panes(look, *size)
            if found := [pane for pane in panes if _plainly(name) in map(_plainly, (pane.name, pane.title))]:
                return found
        return []

    def names(self, look: Look) -> list[str]:
        return list(dict.fromkeys(pane.name for pane in self._panes(look, *ROOMY)))

    def _views(self, look: Look, width: int, height: int) -> list[View]:
        return [self.view_class(lab, look.at(side), width, height) for side, lab in enumerate(self.labs)]

    def _parts(self, views: list[View], tool: Pane | None = None, every_chart: bool = False) -> BoardParts:
        """Gather the panes of one side or of both, with as many charts as fit, unless `every_chart`."""
        view = views[0]
        if tool:
            sidebar_width = tool.size or view.sidebar_width
            tool = replace(tool, size=None, tool=tool.tool or "inspect")
        else:
            sidebar_width = view.sidebar_width

        if len(views) == 1:
            learner = view.learner()
            extra_panes = view.extra_panes()
            chart_width = NARROWEST_CHART
        else:
            titles = differences(self.labs) or ["", ""]
            learner = row(*(_on_side(views[side].learner(), side, titles[side]) for side in (0, 1)))
            extra_panes = []
            chart_width = NARROWEST_COMPARED_CHART

        measures = view.charted()
        if not every_chart:
            room = (view.width - sidebar_width) // chart_width - len(extra_panes)
            measures = measures[: max(room, 1)]
        charts = [
            _chart(self.labs, view.look, measure, colour)
            for measure, colour in zip(measures, CURVE_COLOURS, strict=False)
        ]
        sidebar = tool or view.stimuli()
        return BoardParts(sidebar, sidebar_width, learner, charts, extra_panes, tool.tool if tool else None)

    def _panes(self, look: Look, width: int, height: int) -> list[Pane]:
        """Return the panes of a board of this size, and also the charts that it has no room for."""
        views = self._views(look, width, height)
        parts = self._parts(views, every_chart=True)
        if len(views) > 1:
            return leaves(parts.sidebar) + leaves(parts.learner) + parts.charts
        shown = leaves(views[0].arrange(parts))
        return list({pane.name: pane for pane in shown + parts.charts}.values())


def _compared(parts: BoardParts, board_height: int) -> Layout:
    """Lay out two learners side by side, above the charts that they share."""
    height = max(board_height // 4, 6)
    if parts.tool:
        return row(parts.sized_sidebar, column(parts.learner, row(*parts.charts, size=height)))
    # Two learners need the whole width, so only the input is kept, beside the charts.
    shown_input = replace(leaves(parts.sidebar)[0], size=parts.sidebar_width)
    return column(parts.learner, row(shown_input, *parts.charts, size=height))


def _plainly(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name


def _focus(look: Look, pane: Pane, x: int, y: int) -> None:
    look.focus, look.side = pane.name, look.side if pane.side is None else pane.side


def _on_side(layout: Layout, side: int, difference: str) -> Layout:
    """Mark every pane with its side. The first also says how that side differs."""
    for pane in leaves(layout):
        pane.detail = "" if difference else pane.detail
        pane.side, pane.title = (
            side,
            " · ".join(filter(None, (SIDES[side], difference, pane.title or pane.name))),
        )
        difference = ""
    return layout


def _untrained(labs: list[Lab], measure: Measure) -> list[Level]:
    """What each side scored before it learned anything. Sides that scored alike share one level."""
    scores = [lab.untrained_levels().get(measure.name) for lab in labs]
    figures = {measure.format(score) for score in scores if score is not None}
    levels: list[Level] = []
    word, shortest = ("by luck", "luck") if measure.by_luck else ("untrained", "naive")
    for side, score in zip(SIDES, scores, strict=False):
        if score is not None and len(levels) < len(figures):
            name = word if len(figures) == 1 else f"{side} {word}"
            levels.append(Level(score, [f" {name} {measure.format(score)}", name, shortest]))
    return levels


def _chart(labs: list[Lab], look: Look, measure: Measure, colour: int) -> Pane:
    colours = SIDE_COLOURS if len(labs) > 1 else (colour,)
    now = [lab.measures()[measure.name] for lab in labs]
    detail: list[Span] = []
    for value, tint in zip(now, colours, strict=True):
        detail += [(" · ", DIM), (measure.format(value), tint)]

    def paint(canvas: Canvas) -> Text:
        lines = [
            Line(np.append(lab.curves.steps, lab.step), np.append(lab.curves[measure.name], value), tint)
            for lab, value, tint in zip(labs, now, colours, strict=True)
        ]
        roomy = canvas.width >= 50 and canvas.height >= 10
        if len(lines) > 1 and (roomy or look.plain):  # elsewhere the title's colours say which is which
            for side, difference in enumerate((roomy and differences(labs)) or ["", ""]):
                name = f"{SIDES[side]} {difference}".strip()
                lines[side] = lines[side]._replace(name=name, dashed=look.plain and side > 0)
        if (earlier := look.earlier_curves) and len(earlier.steps) and measure.name in earlier.measures:
            name = "before the edit" if canvas.width >= 30 else "before"
            lines.append(Line(earlier.steps, earlier[measure.name], EARLIER_COLOUR, look.plain, name, True))
        steps = np.concatenate([line.steps for line in lines])
        if steps.max() <= 0:
            canvas.centre((canvas.height - 1) // 2, "no steps yet", DIM)
            return ""
        marks = labs[0].curves.marks.tolist()
        across = step_scale(int(steps[steps > 0].min()), int(steps.max()), marks[-1] if marks else 0)
        # The last sample before the axis begins is where each line comes in from.
        shown = [line.values[max(np.searchsorted(line.steps, across.low) - 1, 0) :] for line in lines]
        levels = _untrained(labs, measure)
        up = value_scale(
            np.concatenate([*shown, [level.value for level in levels]]), measure.low, measure.high
        )
        plot(canvas, lines, across, up, marks, "%" in measure.format(1), levels)
        return ""

    return Pane(measure.title, paint, detail[1:], axis=True, help=measure.help)
