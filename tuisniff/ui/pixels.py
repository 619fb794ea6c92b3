"""Between canvases and Textual: the one widget that holds a canvas, and dialogs painted onto one."""

from collections.abc import Callable
from typing import cast

from rich.color import Color
from rich.style import Style
from textual.geometry import Region
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import BAR, TEXT
from tuisniff.ui.terminal.internals import SelfDrawnApp, strips_of


class Pixels(Widget):
    """What `paint` puts on a canvas of the widget's size. Textual only places it: give it no border."""

    ALLOW_SELECT = False

    def __init__(self, paint: Callable[[Canvas], object], id: str | None = None) -> None:
        super().__init__(id=id)
        self._paint = paint
        self.canvas = Canvas(0, 0)

    def repaint(self) -> None:
        self.canvas.spots.clear()  # they refer back to it, and that cycle would keep a whole lab in memory
        self.canvas = Canvas(*self.size)
        if self.canvas.cells.size:
            self._paint(self.canvas)

    def redraw(self) -> None:
        self.repaint()
        cast(SelfDrawnApp, self.app).rendered()

    def fit(self) -> None:
        if (self.canvas.width, self.canvas.height) != self.size:
            self.repaint()

    def render_lines(self, crop: Region) -> list[Strip]:
        return [Strip.blank(crop.width)] * crop.height


def overlay(under: Canvas, screen: Screen, region: Region) -> Canvas:
    """A copy of `under`, with that region of `screen` on top."""
    canvas = under.copy()
    for y, strip in enumerate(strips_of(screen)[region.y : region.bottom], region.y):
        segments = [(s.text, s.style or Style.null()) for s in strip.crop(region.x, region.right)]
        canvas.text(region.x, y, [(text, *_colours(style)) for text, style in segments])
    for pixels in screen.query(Pixels):
        pixels.fit()
        if pixels.canvas.cells.size:
            seen = screen.find_widget(pixels).visible_region.intersection(
                Region(0, 0, under.width, under.height)
            )
            part = seen.translate(-pixels.region.offset)
            cells = pixels.canvas.cells[:, part.y : part.bottom, part.x : part.right]
            canvas.cells[:, seen.y : seen.bottom, seen.x : seen.right] = cells
    return canvas


def _colours(style: Style) -> tuple[int, int]:
    ink = _rgb(style.color, TEXT)
    paper = _rgb(style.bgcolor, BAR)
    return (paper, ink) if style.reverse else (ink, paper)


def _rgb(colour: Color | None, default: int) -> int:
    return int.from_bytes(colour.triplet) if colour and colour.triplet else default
