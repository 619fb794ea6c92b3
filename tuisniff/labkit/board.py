"""Paints a lab's panes, or two labs' side by side, for the screen and for exports alike.

A lab is one experiment, and its board is all of its panes: a sidebar with the input, the learner, and a chart
of each measure (a named score). The lab's `View` supplies the panes, and a `Look` holds the user's display
choices, such as the focus and the scrolling. Two labs that are compared are sides A (0) and B (1). A tool is
the drawing pad, the tuning pane or the inspector, which shows one unit (such as a neuron) in detail. The rule
is the learner's learning rule, whose file the user may edit.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span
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
EARLIER_COLOUR = 0x767676  # of the curves from before an edit of the rule
NARROWEST_CHART = 19  # cells
NARROWEST_COMPARED_CHART = 27  # its title has two figures
LOWEST_COMPARED_CHART = 6
FULL_LEGEND = (50, 10)  # cells, from which a chart's legend says how two sides differ
LONG_LEGEND_WIDTH = 30  # cells, from which it calls the earlier curve by its long name
ROOMY = (240, 70)  # cells, in which every view shows all of its panes


def differences(labs: list[Lab]) -> list[str]:
    """Describe, for each side, the settings in which it differs from the other. Return [] if none does."""
    first = labs[0]
    last = labs[-1]
    # `PARAMETERS` declares the learner's settings, and `RULE` names the one that chooses its rule.
    shared = [p for p in first.PARAMETERS if p.name in last.PARAMETERS]
    differing = [p for p in shared if first.settings[p.name] != last.settings[p.name]]
    if not differing:
        return []
    differing.sort(key=lambda p: p.name != first.RULE)  # the rule goes first, since titles are cut short
    return [", ".join(f"{p.name} {p.show(lab.settings[p.name])}" for p in differing) for lab in labs]


class Board(NamedTuple):
    """All the panes of one lab, or of two that are compared."""

    view_class: type[View]
    labs: list[Lab]

    def view(self, look: Look, width: int = 80, height: int = 20) -> View:
        """Return the view of the side in focus."""
        side = min(look.side, len(self.labs) - 1)
        return self.view_class(self.labs[side], look, width, height)

    def paint(self, canvas: Canvas, look: Look, tool: Pane | None = None) -> list[tuple[Pane, Canvas]]:
        """Paint the board, and return each pane with the part of the canvas that it was given.

        `tool` takes the place of the sidebar. Unless it names another tool, it is the inspector.
        """
        placed = self._paint_panes(canvas, look, tool)
        # A unit is being inspected, but no pane on the board has registered a handler for the arrow keys.
        if look.selected is not None and canvas.first_spot("arrows") is None:
            canvas.on("arrows", partial(self._move_unseen, canvas.width, canvas.height, look, tool))
        return placed

    def _move_unseen(
        self, width: int, height: int, look: Look, tool: Pane | None, columns: int, rows: int
    ) -> int:
        """Answer the arrows as the pane that shows the units would, while that pane is not on the board.

        Either a maximised pane hides it, or only the lab's first view has it. If the lab has no such pane,
        each unit has a row to itself.

        Return how many units further on a move of `columns` and `rows` leads.
        """
        unseen = Canvas(width, height)
        view = look.view if look.maximised else 0
        self._paint_panes(unseen, Look(view=view, selected=look.selected, plain=look.plain), tool)
        spot = unseen.first_spot("arrows")
        return spot.act(columns, rows) if spot else columns + rows

    def _paint_panes(self, canvas: Canvas, look: Look, tool: Pane | None) -> list[tuple[Pane, Canvas]]:
        """Lay out and paint the panes, or only the maximised one. Return each with its usual place."""
        views = self._views(look, canvas.width, canvas.height)
        parts = self._parts(views, tool)
        layout = views[0].arrange(parts) if len(views) == 1 else _compared(parts, canvas.height)
        placed = list(place(layout, canvas))
        focused = [pane for pane, _ in placed if pane.name == look.focus and pane.side in (None, look.side)]
        shown = [(focused[0], canvas)] if look.maximised and focused else placed
        for pane, part in shown:
            part.on("wheel", look.at(pane.side).viewports[pane.name].scroll)
            part.on("click", partial(_focus, look, pane))
            highlighted = pane.side == look.side or any(pane is one for one in focused)
            frame(pane, part, highlighted, _title_colour(pane))
        return placed

    def paint_alone(self, canvas: Canvas, look: Look, name: str) -> None:
        """Paint only the pane of that name, if there is one now. Compared sides each show theirs."""
        found = self.find(look, name, canvas.width, canvas.height)
        equal_shares = [replace(pane, size=None, weight=1) for pane in found]
        for pane, part in place(row(*equal_shares), canvas):
            frame(pane, part, tint=_title_colour(pane))

    def find(self, look: Look, name: str, width: int, height: int) -> list[Pane]:
        """Return the panes with that name or title, even if a screen of this size has no room for them."""
        wanted = _normalised(name)
        for size in (width, height), ROOMY:
            panes = self._panes(look, *size)
            found = [pane for pane in panes if wanted in (_normalised(pane.name), _normalised(pane.title))]
            if found:
                return found
        return []

    def names(self, look: Look) -> list[str]:
        """Return the name of each pane that a large board would have."""
        return list(dict.fromkeys(pane.name for pane in self._panes(look, *ROOMY)))

    def _views(self, look: Look, width: int, height: int) -> list[View]:
        """Return a view of each side, for a board of this size."""
        return [self.view_class(lab, look.at(side), width, height) for side, lab in enumerate(self.labs)]

    def _parts(self, views: list[View], tool: Pane | None = None, every_chart: bool = False) -> BoardParts:
        """Gather the panes of one side or of both, with as many charts as fit, unless `every_chart`."""
        view = views[0]
        sidebar_width = tool.size if tool and tool.size else view.sidebar_width
        if tool:
            tool = replace(tool, size=None, tool=tool.tool or "inspect")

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
    height = max(board_height // 4, LOWEST_COMPARED_CHART)
    if parts.tool:
        return row(parts.sized_sidebar, column(parts.learner, row(*parts.charts, size=height)))
    # Two learners need the whole width, so only the input is kept, beside the charts.
    shown_input = replace(leaves(parts.sidebar)[0], size=parts.sidebar_width)
    return column(parts.learner, row(shown_input, *parts.charts, size=height))


def _normalised(name: str) -> str:
    """Keep only a name's letters and digits, in lower case, unless it has none."""
    return "".join(filter(str.isalnum, name.casefold())) or name


def _title_colour(pane: Pane) -> int:
    return BRIGHT if pane.side is None else SIDE_COLOURS[pane.side]


def _focus(look: Look, pane: Pane, x: int, y: int) -> None:
    """Answer a click anywhere on a pane by putting it, and its side, in focus."""
    look.focus = pane.name
    if pane.side is not None:
        look.side = pane.side


def _on_side(layout: Layout, side: int, difference: str) -> Layout:
    """Mark every pane of a layout with its side, in place, and return the layout.

    The first pane's title also gives the side's `difference` from the other, and loses its detail text.
    """
    for index, pane in enumerate(leaves(layout)):
        pane.side = side
        parts = [SIDES[side], pane.title or pane.name]
        if difference and index == 0:
            parts.insert(1, difference)
            pane.detail = ""
        pane.title = " · ".join(filter(None, parts))
    return layout


def _untrained_levels(labs: list[Lab], measure: Measure, hurried: bool) -> list[Level]:
    """Return what each side scored before it learned anything. Sides that scored alike share one level."""
    scores = {}
    for side, lab in zip(SIDES, labs, strict=False):
        score = lab.untrained_levels(hurried).get(measure.name)
        if score is not None:
            scores[side] = score

    # A level is a dashed line across the chart. For a `by_luck` measure, it counts the lucky answers of naive
    # (untrained) neurons, which the measure itself does not.
    word = "by luck" if measure.by_luck else "untrained"
    shortest_word = "luck" if measure.by_luck else "naive"

    def level(name: str, score: float) -> Level:
        # The labels to try, longest first.
        return Level(score, [f" {name} {measure.format(score)}", name, shortest_word])

    scored_alike = len({measure.format(score) for score in scores.values()}) == 1
    if scored_alike:
        return [level(word, next(iter(scores.values())))]
    return [level(f"{side} {word}", score) for side, score in scores.items()]


def _chart(labs: list[Lab], look: Look, measure: Measure, colour: int) -> Pane:
    """Return the pane that charts a measure, with each side's present value in its title."""
    colours = SIDE_COLOURS if len(labs) > 1 else (colour,)
    values_now = [lab.measures()[measure.name] for lab in labs]
    detail: list[Span] = []
    for value, tint in zip(values_now, colours, strict=True):
        detail += [(" · ", DIM), (measure.format(value), tint)]

    def paint(canvas: Canvas) -> None:
        # Each line is the samples that the lab has kept in `curves`, and then the present value.
        lines = [
            Line(np.append(lab.curves.steps, lab.step), np.append(lab.curves[measure.name], value), tint)
            for lab, value, tint in zip(labs, values_now, colours, strict=True)
        ]
        if len(labs) > 1:
            lines = _named_by_side(lines, labs, look, canvas)
        lines += _earlier_lines(look, measure, canvas.width)
        _plot_measure(canvas, lines, labs, measure, hurried=look.fast)

    return Pane(measure.title, paint, detail[1:], axis=True, help=measure.help)


def _named_by_side(lines: list[Line], labs: list[Lab], look: Look, canvas: Canvas) -> list[Line]:
    """Name two sides' lines for the legend, if there is room for one or colour cannot tell them apart."""
    least_width, least_height = FULL_LEGEND
    roomy = canvas.width >= least_width and canvas.height >= least_height
    if not roomy and not look.plain:  # `plain` means that the terminal has few colours
        return lines  # the title's colours say which is which
    names = list(SIDES)
    if roomy and (described := differences(labs)):
        names = [f"{side} {difference}".strip() for side, difference in zip(SIDES, described, strict=True)]
    first, second = lines
    return [first._replace(name=names[0]), second._replace(name=names[1], dashed=look.plain)]


def _earlier_lines(look: Look, measure: Measure, width: int) -> list[Line]:
    """Return the measure's curve from before an edit of the rule, if there is one."""
    earlier = look.earlier_curves
    if earlier is None or not len(earlier.steps) or measure.name not in earlier.measures:
        return []
    name = "before the edit" if width >= LONG_LEGEND_WIDTH else "before"
    values = earlier[measure.name]
    return [Line(earlier.steps, values, EARLIER_COLOUR, dashed=look.plain, name=name, behind=True)]


def _plot_measure(
    canvas: Canvas, lines: list[Line], labs: list[Lab], measure: Measure, hurried: bool
) -> None:
    """Choose axes that suit the lines, and plot them with the user's commands and the untrained levels."""
    steps = np.concatenate([line.steps for line in lines])
    if steps.max() <= 0:
        canvas.centre((canvas.height - 1) // 2, "no steps yet", DIM)
        return
    marks = labs[0].curves.marks.tolist()  # the steps at which the user began a run of commands
    last_mark = marks[-1] if marks else 0
    across = step_scale(int(steps[steps > 0].min()), int(steps.max()), last_mark)

    levels = _untrained_levels(labs, measure, hurried)
    shown = [_values_from(line, across.low) for line in lines]
    shown.append(np.array([level.value for level in levels]))
    up = value_scale(np.concatenate(shown), measure.low, measure.high)
    plot(canvas, lines, across, up, marks, percent="%" in measure.format(1), levels=levels)


def _values_from(line: Line, step: float) -> np.ndarray:
    """Return a line's values from `step` on, and the last before it, where the line comes in from."""
    first = max(int(np.searchsorted(line.steps, step)) - 1, 0)
    return line.values[first:]
