"""What the lab shows of a user's model: a pane for each of the pictures that it returns.

The model is a class in the user's file. For any input it returns pictures: arrays of up to three axes, by
name. A view is made anew for each frame. From its base class it has `compared`, the input in view or the
user's drawing; `patterns.shape`, an input's height and width; and `look`, the state of the screen. The
`_paint` methods return the legend for their pane's bottom edge.
"""

import math
from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import BRIGHT, DIM, DIVERGING, GREYS, PINK, TEAL, shade
from tuisniff.drawing.layout import Layout, Pane, column, key, row
from tuisniff.drawing.pictures import Picture, show
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.help import read_help
from tuisniff.labkit.inspecting import inspect_grid, move_by_rows
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.pattern_view import PatternView
from tuisniff.labs.model.lab import ModelLab
from tuisniff.labs.model.measures import mended, own_measure

HELP = read_help(__file__)
MOST_IN_ONE_ROW = 3  # more panes take two rows


class ModelView(PatternView[ModelLab]):
    """The model lab's view. The units that the user can inspect are the input's pixels, in reading order."""

    SUBJECT = "A model in one file of plain numpy: edit it, and watch it learn again"
    HINT = "Press ‹space› to watch it learn, ‹d› to draw for it, and ‹E› to edit its file"
    GUIDE = HELP.guide
    PANES = HELP.panes

    def learner(self) -> Layout:
        """Return a pane for each of the model's pictures of the present input, in one row or two."""
        panes = []
        for name, values in self.lab.pictures(self.compared).items():
            images = self._as_images(values)
            weight = 2 if images.size == self.units else 3  # the pane's share of its row
            panes.append(Pane(name or " ", partial(self._paint_images, name, images), weight=weight))
        if not panes:
            panes.append(Pane("Pictures", lambda canvas: "pictures returned none"))
        per_row = len(panes) if len(panes) <= MOST_IN_ONE_ROW else math.ceil(len(panes) / 2)
        rows = [row(*panes[first : first + per_row]) for first in range(0, len(panes), per_row)]
        return column(*rows)

    def _as_images(self, values: np.ndarray) -> np.ndarray:
        """Reshape a picture to a stack of images. Input-sized rows are images, except in a square matrix."""
        is_square = values.ndim == 2 and values.shape[0] == values.shape[1]
        if values.shape[-1] == self.units and values.ndim < 3 and not is_square:
            return values.reshape(-1, *self.patterns.shape)
        return values.reshape(-1, *np.atleast_2d(values).shape[-2:])

    def _paint_images(self, name: str, images: np.ndarray, canvas: Canvas) -> Text:
        """Paint one picture's images: in greys if they could be inputs, or else by sign and size."""
        shape = images.shape[1:]
        is_input_shaped = shape == self.patterns.shape
        extreme = _extreme(images)
        colour_map = DIVERGING
        if is_input_shaped and extreme <= 1:
            colour_map = GREYS
            extreme = 1
        viewport = self.look.viewports[name]
        if len(images) > 1:
            tiles = Tiles(canvas, len(images), shape, viewport)
            tiles.paint(shade(tiles.sample(images), colour_map, -extreme, extreme), {}, None)
        else:
            picture = Picture(canvas, shape, viewport)
            picture.paint(shade(picture.sample(images[0]), colour_map, -extreme, extreme))
            if is_input_shaped:
                self._make_inspectable(picture)
        return key(colour_map, f"{-extreme:.2g}", f"{extreme:.2g}")

    def _make_inspectable(self, picture: Picture) -> None:
        """Let a click on the picture inspect a pixel, and mark the pixel that is being inspected."""
        width = self.patterns.shape[1]
        inspect_grid(picture, width)
        if self.look.selected is not None:
            picture.mark(*divmod(self.look.selected, width), "◆", PINK)

    def charted(self) -> list[Measure]:
        """Return the model's own measures, after `mended` if the lab tests its recall of damaged patterns."""
        own = [own_measure(name) for name in self.lab.own_measures]
        return [mended, *own] if self.lab.is_tested else own

    @property
    def units(self) -> int:
        """How many pixels an input has."""
        return self.source.clean.size

    def default_unit(self) -> int:
        """Return the pixel that the inspector opens on."""
        return self.units // 2

    def inspector(self, unit: int) -> Pane:
        """Return the pane that shows one pixel in detail."""
        y, x = divmod(unit, self.patterns.shape[1])
        return Pane("Inspector", partial(self._paint_pixel, unit), title=f"Pixel {x + 1},{y + 1}")

    def _paint_pixel(self, pixel: int, canvas: Canvas) -> Text:
        """List what each picture holds for one pixel, and the model's state, above the pixel's weights."""
        # Tell the arrow keys the input's width here, since the model may have no picture of that shape.
        move_by_rows(canvas, self.patterns.shape[1])
        pictures = {"input": self.compared.ravel()} | self.lab.pictures(self.compared)
        lines = []
        for name, values in pictures.items():
            if values.shape == (self.units,):
                lines.append((name, f"{values[pixel]:.3g}", BRIGHT))
        for name, values in self.lab.arrays().items():  # the model's attributes
            lines.append((f"self.{name}", _shape_or_value(values), TEAL))
        for y, (name, figure, ink) in enumerate(lines):
            canvas.text(0, y, name, DIM)
            canvas.text(canvas.width - len(figure) - 1, y, f" {figure}", ink)
        return self._paint_weights(canvas.window(0, len(lines) + 1), pictures, pixel)

    def _paint_weights(self, canvas: Canvas, pictures: dict[str, np.ndarray], pixel: int) -> Text:
        """Paint a pixel's row of the first picture that has a value for each pair of pixels, if any has."""
        matrices = [name for name, values in pictures.items() if values.shape == (self.units, self.units)]
        if not matrices or canvas.height <= 2:
            return ""
        name = matrices[0]
        weights = pictures[name][pixel].reshape(self.patterns.shape)
        extreme = _extreme(weights)
        canvas.centre(0, f"its row of {name}", DIM)
        show(canvas.window(0, 1), weights / extreme, lambda values: shade(values, DIVERGING))
        return key(DIVERGING, f"{-extreme:.2g}", f"{extreme:.2g}", 3)

    def sentence(self, fast: bool) -> str:
        """Return the status line: the last pattern, unless steps are too `fast`, and some measures."""
        parts = []
        if not fast:
            parts.append(f"It was shown {self.source.name(int(self.source.dealt[-1]))}")
        if measures := super().sentence(fast):
            parts.append(measures)
        return " · ".join(parts) if parts else "Learning"

    def answer(self, drawing: np.ndarray) -> str:
        """Return the status line while the user draws. The panes already show the model's answer."""
        return "The panes show its answer to your drawing. ‹enter› lets it learn from it"


def _extreme(values: np.ndarray) -> float:
    """Return the largest magnitude, for the ends of a colour scale, or 1 if all are 0."""
    return float(np.abs(values).max()) or 1


def _shape_or_value(values: np.ndarray) -> str:
    """Write an array's shape, such as 25x25, or a single number's value."""
    if values.ndim == 0:
        return f"{values.item():.3g}"
    return "x".join(str(side) for side in values.shape)
