"""Joins canvases to Textual: a widget that holds a canvas, and the painting of a dialog onto one.

A canvas is tuisniff's own grid of terminal cells. Its `cells` array is (3, rows, columns), holding the glyph,
the ink (foreground) and the paper (background). Its `spots` are the parts that answer the mouse.
"""

from collections.abc import Callable
from typing import cast

from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from tuisniff.drawing.canvas import Canvas, Span
from tuisniff.drawing.colours import BAR, TEXT
from tuisniff.ui.terminal.internals import SelfDrawnApp, strips_of


class Pixels(Widget):
    """Holds what `paint` puts on a canvas of the widget's size. Textual only places it: give it no border."""

    ALLOW_SELECT = False

    def __init__(self, paint: Callable[[Canvas], object], id: str | None = None) -> None:
        super().__init__(id=id)
        self._paint = paint
        self.canvas = Canvas(0, 0)

    def repaint(self) -> None:
        """Paint a new canvas."""
        self.canvas.spots.clear()  # they refer back to it, and that cycle would keep a whole lab in memory
        self.canvas = Canvas(*self.size)
        if self.canvas.cells.size:
            self._paint(self.canvas)

    def redraw(self) -> None:
        """Paint a new canvas, and have the app send a frame."""
        self.repaint()
        cast(SelfDrawnApp, self.app).rendered()

    def fit(self) -> None:
        """Repaint if the widget's size has changed."""
        if (self.canvas.width, self.canvas.height) != self.size:
            self.repaint()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Give Textual blanks, since the display reads the canvas itself."""
        return [Strip.blank(crop.width)] * crop.height


def overlay(under: Canvas, screen: Screen, region: Region) -> Canvas:
    """Return a copy of `under`, with that region of a Textual screen on top."""
    canvas = under.copy()
    for y, strip in enumerate(strips_of(screen)[region.y : region.bottom], region.y):
        segments = strip.crop(region.x, region.right)
        canvas.text(region.x, y, [_span(segment) for segment in segments])
    for pixels in screen.query(Pixels):
        pixels.fit()
        if pixels.canvas.cells.size:
            whole = Region(0, 0, canvas.width, canvas.height)
            target = screen.find_widget(pixels).visible_region.intersection(whole)
            source = target.translate(-pixels.region.offset)
            cells = pixels.canvas.cells[:, source.y : source.bottom, source.x : source.right]
            canvas.cells[:, target.y : target.bottom, target.x : target.right] = cells
    return canvas


def _span(segment: Segment) -> Span:
    """Return a run of Textual's text with its ink and paper."""
    style = segment.style or Style.null()
    ink = _rgb(style.color, TEXT)
    paper = _rgb(style.bgcolor, BAR)
    if style.reverse:
        ink, paper = paper, ink
    return segment.text, ink, paper


def _rgb(colour: Color | None, default: int) -> int:
    """Return a colour as 0xRRGGBB, or `default` if it has no RGB value."""
    return int.from_bytes(colour.triplet) if colour and colour.triplet else default
