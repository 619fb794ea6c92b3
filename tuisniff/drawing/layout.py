"""Framed panes, set in rows and columns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.colours import BLUE, BORDER, BRIGHT, DIM

ToolName = Literal["draw", "inspect", "tune"]  # the drawing pad, the inspector and the tuning pane


@dataclass
class Pane:
    """`paint` fills the inside, and may return a legend for the bottom edge."""

    name: str  # the key of its viewport
    paint: Callable[[Canvas], Text | None]
    detail: Text = ""  # it follows the title
    title: str = ""  # if not its name
    side: int | None = None  # which learner it shows, while two are compared
    size: int | None = None  # cells along its row or column, frame included; None shares what is left
    weight: float = 1
    axis: bool = False  # whether `paint` is given the bottom edge too, to write an axis on
    help: str = ""  # what `?` says of it, if its view's `PANES` do not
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
    return Split(parts, True, size, weight)


def column(*parts: Layout, size: int | None = None, weight: float = 1) -> Split:
    return Split(parts, False, size, weight)


def leaves(layout: Layout) -> list[Pane]:
    return [layout] if isinstance(layout, Pane) else [pane for part in layout.parts for pane in leaves(part)]


def place(layout: Layout, canvas: Canvas) -> Iterator[tuple[Pane, Canvas]]:
    """Each pane with its part of the canvas, in reading order."""
    if isinstance(layout, Pane):
        yield layout, canvas
        return
    spare = (canvas.width if layout.across else canvas.height) - sum(part.size or 0 for part in layout.parts)
    weights = sum(part.weight for part in layout.parts if part.size is None)
    start = 0
    for part in layout.parts:
        size = part.size
        if size is None:
            size = max(round(spare * part.weight / weights), 0)
            spare = spare - size
            weights = weights - part.weight
        yield from place(
            part, canvas.window(start, 0, size) if layout.across else canvas.window(0, start, height=size)
        )
        start += size


def frame(pane: Pane, canvas: Canvas, focused: bool = False, tint: int = BRIGHT) -> None:
    width = canvas.width
    height = canvas.height
    if width < 5 or height < 3:
        return
    edge = BLUE if focused else BORDER
    canvas.window(0, 0, 1).fill(glyph="│", ink=edge)
    canvas.window(width - 1).fill(glyph="│", ink=edge)
    canvas.text(0, 0, f"╭{'─' * (width - 2)}╮", edge)
    canvas.text(0, height - 1, f"╰{'─' * (width - 2)}╯", edge)
    detail = [*_spans(pane.detail), " "] if pane.detail else []
    canvas.window(1, 0, width - 2).text(0, 0, [(f" {pane.title or pane.name} ", tint), *detail])
    legend = pane.paint(canvas.window(1, 1, width - 2, height - (1 if pane.axis else 2)))
    if legend:
        spans = [" ", *_spans(legend), " "]
        canvas.window(1, height - 1, width - 2).text(width - 2 - length(spans), 0, spans, DIM)


def key(colour_map: Iterable[int], low: str, high: str, cells: int = 5) -> list[Span]:
    """A legend for a colour map."""
    colours = list(colour_map)
    swatches = [("■", colours[round(i * (len(colours) - 1) / (cells - 1))]) for i in range(cells)]
    return [f"{low} ", *swatches, f" {high}"]


def _spans(text: Text) -> list[Span]:
    return [text] if isinstance(text, str) else list(text)
