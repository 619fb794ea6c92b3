"""Paints a lab's panes, or two labs' side by side, for the screen and for exports alike.

A lab is one experiment, and its board is all of its panes: a sidebar with the input, the learner, and a chart
of each measure (a named score). The lab's `View` supplies the panes, and a `Look` holds the user's display
choices, such as the focus and the scrolling. Two labs that are compared are sides A (0) and B (1). A tool is
the drawing pad, the tuning pane or the inspector, which shows one unit (such as a neuron) in detail. The rule
is the learner's learning rule, whose file the user may edit.
"""

from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import BRIGHT
from tuisniff.drawing.layout import Layout, Pane, column, frame, leaves, place, pruned, row
from tuisniff.labkit.charts import NARROWEST_CHART, SIDE_COLOURS, SIDES, charts_of, differences
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.layouts import BoardParts
from tuisniff.labkit.own_panes import own_panes, own_strip
from tuisniff.labkit.view import Look, View

NARROWEST_COMPARED_CHART = 27  # its title has two figures
LOWEST_COMPARED_CHART = 6
ROOMY = (240, 70)  # cells, in which every view shows all of its panes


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
        self._paint_panes(unseen, Look(view, look.selected, plain=look.plain, calm=look.calm), tool)
        spot = unseen.first_spot("arrows")
        return spot.act(columns, rows) if spot else columns + rows

    def _paint_panes(self, canvas: Canvas, look: Look, tool: Pane | None) -> list[tuple[Pane, Canvas]]:
        """Lay out and paint the panes, or only the maximised one. Return each with its usual place."""
        layout: Layout | None = self._layout(look, tool, canvas.width, canvas.height)
        if layout and look.only is not None:
            layout = pruned(layout, look.only)
        placed = list(place(layout, canvas)) if layout else []
        focused = [pane for pane, _ in placed if pane.name == look.focus and pane.side in (None, look.side)]
        shown = [(focused[0], canvas)] if look.maximised and focused else placed
        for pane, part in shown:
            part.on("wheel", look.at(pane.side).viewports[pane.name].scroll)
            part.on("click", partial(_focus, look, pane))
            highlighted = pane.side == look.side or any(pane is one for one in focused)
            frame(pane, part, highlighted, _title_colour(pane))
        return placed

    def _layout(self, look: Look, tool: Pane | None, width: int, height: int) -> Layout:
        """Lay out the lab's panes, in the room that the rule's own pictures and measures leave."""
        own = None if self.view_class.SHOWS_OWN else own_strip(self.labs, look, width, height)
        if own and own.across:
            height -= own.size or 0
        elif own:
            width -= own.size or 0
        views = self._views(look, width, height)
        parts = self._parts(views, tool)
        layout = views[0].arrange(parts) if len(views) == 1 else _compared(parts, height)
        if own is None:
            return layout
        return column(layout, own) if own.across else row(layout, own)

    def paint_alone(self, canvas: Canvas, look: Look, name: str) -> None:
        """Paint only the pane of that name, if there is one now. Compared sides each show theirs."""
        found = self.find(look, name, canvas.width, canvas.height)
        equal_shares = [replace(pane, size=None, weight=1) for pane in found]
        for pane, part in place(row(*equal_shares), canvas):
            frame(pane, part, tint=_title_colour(pane))

    def find(self, look: Look, name: str, width: int, height: int) -> list[Pane]:
        """Return the panes with that name or title, even if a calm or small screen leaves them out."""
        wanted = _normalised(name)
        for panes in self._panes(look, width, height), self._panes(replace(look, calm=False), *ROOMY):
            found = [pane for pane in panes if wanted in (_normalised(pane.name), _normalised(pane.title))]
            if found:
                return found
        return []

    def names(self, look: Look) -> list[str]:
        """Return the name of each pane that a large board would have."""
        return list(dict.fromkeys(pane.name for pane in self._panes(replace(look, calm=False), *ROOMY)))

    def names_in_view(self, look: Look, width: int = 80, height: int = 20) -> list[str]:
        """Return the name of each pane that a board of this size shows."""
        return [pane.name for pane in leaves(self._layout(look, None, width, height))]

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

        measures = list({each.name: each for side in views for each in side.charts_in_order()}.values())
        if not every_chart:
            room = (view.width - sidebar_width) // chart_width - len(extra_panes)
            if view.look.calm and len(views) > 1:
                room = 1
            measures = measures[: max(room, 1)]
        charts = charts_of(self.labs, view.look, measures)
        sidebar = tool or view.stimuli()
        return BoardParts(sidebar, sidebar_width, learner, charts, extra_panes, tool.tool if tool else None)

    def _panes(self, look: Look, width: int, height: int) -> list[Pane]:
        """Return the panes of a board of this size, and also the charts that it has no room for."""
        views = self._views(look, width, height)
        parts = self._parts(views, every_chart=True)
        own = [] if self.view_class.SHOWS_OWN else list(chain(*own_panes(self.labs, look)))
        if len(views) > 1:
            return leaves(parts.sidebar) + leaves(parts.learner) + parts.charts + own
        shown = leaves(views[0].arrange(parts))
        return list({pane.name: pane for pane in shown + parts.charts + own}.values())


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
