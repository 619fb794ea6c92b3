"""What the lab shows of a user's model: a pane for each picture. The inspector's units are pixels."""

from functools import cached_property, partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import BRIGHT, DIM, DIVERGING, GREYS, PINK, TEAL, shade
from tuisniff.drawing.layout import Layout, Pane, column, key, row
from tuisniff.drawing.pictures import Picture, show
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.help import read_help
from tuisniff.labkit.inspecting import (
    inspect_grid,
    move_by_rows,
)
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.pattern_view import PatternView
from tuisniff.labs.model.lab import ModelLab
from tuisniff.labs.model.measures import mended, own_measure

HELP = read_help(__file__)


class ModelView(PatternView[ModelLab]):
    SUBJECT = "A model in one file of plain numpy: edit it, and watch it learn again"
    HINT = "Press ‹space› to watch it learn, ‹d› to draw for it, and ‹E› to edit its file"
    GUIDE = HELP.guide
    PANES = HELP.panes

    @cached_property
    def _pictures(self) -> dict[str, np.ndarray]:
        """Each as a stack of images. A square matrix is one image, even if its rows are input-sized."""

        def images(values: np.ndarray) -> np.ndarray:
            square = values.ndim == 2 and values.shape[0] == values.shape[1]
            if values.shape[-1] == self.units and values.ndim < 3 and not square:
                return values.reshape(-1, *self.patterns.shape)
            return values.reshape(-1, *np.atleast_2d(values).shape[-2:])

        return {name: images(values) for name, values in self.lab.pictures(self.compared).items()}

    def learner(self) -> Layout:
        panes = [
            Pane(
                name or " ",
                partial(self._picture, name, images),
                weight=2 if images.size == self.units else 3,
            )
            for name, images in self._pictures.items()
        ] or [Pane("Pictures", lambda canvas: "pictures returned none")]
        across = len(panes) if len(panes) < 4 else -(-len(panes) // 2)
        return column(*(row(*panes[first : first + across]) for first in range(0, len(panes), across)))

    def _picture(self, name: str, images: np.ndarray, canvas: Canvas) -> Text:
        like_input = images.shape[1:] == self.patterns.shape
        reach = float(np.abs(images).max()) or 1
        colour_map, reach = (GREYS, 1) if like_input and reach <= 1 else (DIVERGING, reach)
        viewport = self.look.viewports[name]
        if len(images) > 1:
            tiles = Tiles(canvas, len(images), images.shape[1:], viewport)
            tiles.paint(shade(tiles.sample(images), colour_map, -reach, reach), {}, None)
        else:
            picture = Picture(canvas, images.shape[1:], viewport)
            picture.paint(shade(picture.sample(images[0]), colour_map, -reach, reach))
            if like_input:
                self._inspectable(picture)
        return key(colour_map, f"{-reach:.2g}", f"{reach:.2g}")

    def _inspectable(self, picture: Picture) -> None:
        shape = self.patterns.shape
        inspect_grid(picture, shape[1])
        if self.look.selected is not None:
            picture.mark(*divmod(self.look.selected, shape[1]), "◆", PINK)

    def charted(self) -> list[Measure]:
        own = [own_measure(name) for name in self.lab.own_measures]
        return [mended, *own] if self.lab.is_tested else own

    @property
    def units(self) -> int:
        return self.source.clean.size

    def default_unit(self) -> int:
        return self.units // 2

    def inspector(self, unit: int) -> Pane:
        y, x = divmod(unit, self.patterns.shape[1])
        return Pane("Inspector", partial(self._inspect, unit), title=f"Pixel {x + 1},{y + 1}")

    def _inspect(self, unit: int, canvas: Canvas) -> Text:
        """What each picture holds for one pixel, above the model's state."""
        move_by_rows(canvas, self.patterns.shape[1])  # since the model may have no picture like its input
        pictures = {"input": self.compared.ravel()} | self.lab.pictures(self.compared)
        lines = [
            (name, f"{values[unit]:.3g}")
            for name, values in pictures.items()
            if values.shape == (self.units,)
        ]
        for name, values in self.lab.arrays().items():
            lines.append((f"self.{name}", "x".join(map(str, values.shape)) or f"{values.item():.3g}"))
        for y, (name, figure) in enumerate(lines):
            canvas.text(0, y, name, DIM)
            canvas.text(
                canvas.width - len(figure) - 1, y, f" {figure}", TEAL if name[:5] == "self." else BRIGHT
            )
        rest = canvas.window(0, len(lines) + 1)
        for name, values in pictures.items():
            if values.shape == (self.units, self.units) and rest.height > 2:
                weights = values[unit].reshape(self.patterns.shape)
                reach = float(np.abs(values[unit]).max()) or 1
                rest.centre(0, f"its row of {name}", DIM)
                show(rest.window(0, 1), weights / reach, lambda values: shade(values, DIVERGING))
                return key(DIVERGING, f"{-reach:.2g}", f"{reach:.2g}", 3)
        return ""

    def sentence(self, fast: bool) -> str:
        shown = f"It was shown {self.source.name(int(self.source.dealt[-1]))}"
        return " · ".join(filter(None, ["" if fast else shown, super().sentence(fast)])) or "Learning"

    def answer(self, drawing: np.ndarray) -> str:
        return "The panes show its answer to your drawing. ‹enter› lets it learn from it"
