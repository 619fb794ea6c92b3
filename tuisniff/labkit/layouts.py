"""The parts of a board, and the usual ways to lay them out. A view's `arrange` picks among these.

A board is all the panes of one lab (an experiment), and a view is the class that supplies them. The sidebar,
on the left, shows the inputs or else an open tool: the drawing pad, the inspector or the tuning pane. A
`size` is a width within a row, or a height within a column, in terminal cells.
"""

from dataclasses import dataclass, replace
from math import ceil
from typing import Self

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.layout import Layout, Pane, Split, ToolName, column, leaves, row


@dataclass(frozen=True)
class BoardParts:
    """Everything that is to go on the board of one lab."""

    sidebar: Layout  # the view's `stimuli`, or the pane of the open tool
    sidebar_width: int
    learner: Layout
    charts: list[Pane]  # of the measures, the most telling first
    extra_panes: list[Pane]  # those that the view sets after the charts
    tool: ToolName | None = None  # the one that has taken the sidebar

    @property
    def sized_sidebar(self) -> Split:
        """The sidebar, fixed at `sidebar_width` cells across for use in a row."""
        return column(self.sidebar, size=self.sidebar_width)

    @property
    def small_panes(self) -> list[Pane]:
        """The charts and then the extra panes, which every layout keeps together."""
        return self.charts + self.extra_panes

    def with_small_panes(self, *panes: Pane) -> Self:
        """Return the same parts, with `panes` in place of both the charts and the extra panes."""
        return replace(self, charts=list(panes), extra_panes=[])


def no_charts(parts: BoardParts) -> Layout:
    """Give the learner all the room beside the sidebar."""
    return row(parts.sized_sidebar, parts.learner)


def charts_below(parts: BoardParts, height: int) -> Layout:
    """Put the small panes in a row under the learner."""
    if not parts.small_panes:
        return no_charts(parts)
    return row(parts.sized_sidebar, column(parts.learner, row(*parts.small_panes, size=height)))


def charts_beside(parts: BoardParts, width: int) -> Layout:
    """Put the small panes in a column to the right of the learner."""
    return row(parts.sized_sidebar, parts.learner, column(*parts.small_panes, size=width))


def charts_in_sidebar(parts: BoardParts, height: int) -> Layout:
    """Put the small panes under the sidebar's own panes (its `leaves`), each `height` rows high."""
    foot = [replace(pane, size=height) for pane in parts.small_panes]
    return row(column(*leaves(parts.sidebar), *foot, size=parts.sidebar_width), parts.learner)


def leading_chart_in_sidebar(parts: BoardParts, height: int) -> Layout:
    """Put the first chart alone under the sidebar's own panes, unless a tool needs the whole sidebar."""
    if parts.tool:
        return no_charts(parts)
    return charts_in_sidebar(parts.with_small_panes(*parts.charts[:1]), height)


def page_of(panes: list[Pane], room: int, turns: int) -> list[Pane]:
    """Return a page of at most `room` panes, after so many `turns`. If there are others, its last says so."""
    room = max(room, 1)
    if len(panes) <= room:
        return panes
    pages = ceil(len(panes) / room)
    first = turns % pages * room
    *others, last = panes[first : first + room]
    note = f"view {turns % pages + 1} of {pages}"

    def paint(canvas: Canvas) -> Text:
        last.paint(canvas)
        return note

    return [*others, replace(last, paint=paint)]
