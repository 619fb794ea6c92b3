"""Sets framed panes in rows and columns.

A layout is a tree, whose leaves are panes and whose other nodes are rows and columns (`Split`s). It is
painted on a canvas, a grid of terminal cells, whose `window` is a part that shares those cells. `Text` is a
string or a list of spans, and a span is a string or a tuple of a string and its colour.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from typing import Literal

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.colours import BLUE, BORDER, BRIGHT, DIM

ToolName = Literal["draw", "inspect", "tune"]  # the drawing pad, the inspector and the tuning pane
NARROWEST_FRAME = 5  # cells. A smaller pane is not painted
LOWEST_FRAME = 3


@dataclass
class Pane:
    """A titled part of the screen. `paint` fills the inside, and may return a legend for the bottom edge."""

    name: str  # also the key under which its scroll position and zoom are kept
    paint: Callable[[Canvas], Text | None]
    detail: Text = ""  # it follows the title
    title: str = ""  # if not its name
    side: int | None = None  # which learner it shows, while two are compared
    size: int | None = None  # cells along its row or column, frame included; None shares what is left
    weight: float = 1
    axis: bool = False  # whether `paint` is given the bottom edge too, to write an axis on
    help: str = ""  # what the `?` key shows for it, if its lab's help has nothing under its name
    tool: ToolName | None = None  # which tool it is, if it is one

    @property
    def is_tool(self) -> bool:
        return self.tool is not None


class Split:
    """Parts side by side, or one above another."""

    def __init__(self, parts: tuple["Layout", ...], across: bool, size: int | None, weight: float) -> None:
        self.parts = parts
        self.across = across
        self.size = size
        self.weight = weight


Layout = Pane | Split


def row(*parts: Layout, size: int | None = None, weight: float = 1) -> Split:
    """Return `parts` side by side. `size` and `weight` set the row's room in its parent, as for a pane."""
    return Split(parts, across=True, size=size, weight=weight)


def column(*parts: Layout, size: int | None = None, weight: float = 1) -> Split:
    """Return `parts` one above another. `size` and `weight` are as for `row`."""
    return Split(parts, across=False, size=size, weight=weight)


def leaves(layout: Layout) -> list[Pane]:
    """Return all the panes of a layout, in reading order."""
    if isinstance(layout, Pane):
        return [layout]
    return [pane for part in layout.parts for pane in leaves(part)]


def pruned(layout: Layout, names: Collection[str]) -> Layout | None:
    """Return a layout with only the named panes, which take the others' room, or None if it has none."""
    if isinstance(layout, Pane):
        return layout if layout.name in names else None
    parts = [kept for part in layout.parts if (kept := pruned(part, names))]
    if not parts:
        return None
    if all(part.size for part in parts):  # one of them must grow
        parts[-1] = copy(parts[-1])
        parts[-1].size = None
    return Split(tuple(parts), layout.across, layout.size, layout.weight)


def place(layout: Layout, canvas: Canvas) -> Iterator[tuple[Pane, Canvas]]:
    """Yield each pane with its part of the canvas, in reading order.

    A part with a `size` gets that many cells, and the others share the rest in proportion to their weights.
    """
    if isinstance(layout, Pane):
        yield layout, canvas
        return
    room = canvas.width if layout.across else canvas.height
    spare = room - sum(part.size or 0 for part in layout.parts)
    weights = sum(part.weight for part in layout.parts if part.size is None)
    start = 0
    for part in layout.parts:
        size = part.size
        if size is None:
            size = max(round(spare * part.weight / weights), 0)
            spare -= size
            weights -= part.weight
        if layout.across:
            yield from place(part, canvas.window(x=start, width=size))
        else:
            yield from place(part, canvas.window(y=start, height=size))
        start += size


def frame(pane: Pane, canvas: Canvas, focused: bool = False, tint: int = BRIGHT) -> None:
    """Paint a pane: its border, its title in `tint`, its contents and its legend."""
    if canvas.width < NARROWEST_FRAME or canvas.height < LOWEST_FRAME:
        return
    _paint_border(canvas, BLUE if focused else BORDER)
    inner_width = canvas.width - 2
    title = (f" {pane.title or pane.name} ", tint)
    detail = [*_spans(pane.detail), " "] if pane.detail else []
    canvas.window(1, 0, inner_width).text(0, 0, [title, *detail])

    inner_height = canvas.height - 1 if pane.axis else canvas.height - 2
    legend = pane.paint(canvas.window(1, 1, inner_width, inner_height))
    if legend:
        spans = [" ", *_spans(legend), " "]
        bottom_edge = canvas.window(1, canvas.height - 1, inner_width)
        bottom_edge.text(inner_width - length(spans), 0, spans, DIM)


def _paint_border(canvas: Canvas, ink: int) -> None:
    canvas.window(width=1).fill(glyph="│", ink=ink)
    canvas.window(x=canvas.width - 1).fill(glyph="│", ink=ink)
    rule = "─" * (canvas.width - 2)
    canvas.text(0, 0, f"╭{rule}╮", ink)
    canvas.text(0, canvas.height - 1, f"╰{rule}╯", ink)


def key(colour_map: Iterable[int], low: str, high: str, cells: int = 5) -> list[Span]:
    """Return a legend for a colour map: so many `cells` of swatches, between the labels of its ends."""
    colours = list(colour_map)
    swatches = [("■", colours[round(i * (len(colours) - 1) / (cells - 1))]) for i in range(cells)]
    return [f"{low} ", *swatches, f" {high}"]


def _spans(text: Text) -> list[Span]:
    return [text] if isinstance(text, str) else list(text)
