"""What the model lab shows in place of pictures, when its patterns are points.

The points, a cloud, are drawn in a plane. The pad is a grid of `PAD` x `PAD` cells over it, on which the user
paints points; `sprayed` turns such a drawing into their places. Under a classifier, each ink stands for a
class. A held-out point is never taught.
"""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import BRIGHT, CATEGORIES, DIM, GOLD, PINK, PLANE, TEXT
from tuisniff.drawing.layout import Layout, Pane, column, leaves, row
from tuisniff.labkit.charts import NARROWEST_CHART
from tuisniff.labkit.layouts import BoardParts
from tuisniff.labkit.plane.cloud import dot_colours
from tuisniff.labkit.plane.sidebar import SymbolKey
from tuisniff.labkit.plane.view import BORDERS, CloudPanes
from tuisniff.labkit.sketch import INKS
from tuisniff.labkit.sources.cloud import PAD
from tuisniff.labkit.view import Ink
from tuisniff.labs.model.lab import CLASS_INKS, ModelLab
from tuisniff.labs.model.panes import ModelPanes
from tuisniff.labs.model.plane import FEW_TAUGHT, ModelPlane
from tuisniff.models.custom.pictures import Figure
from tuisniff.stimuli.patterns.plane import cells_of, places_of, sprayed

LOWEST_PANE = 6  # rows
PICTURE_WEIGHT = 1.4  # its share of the height, against 1 for a chart
WIDTH_FOR_BOTH_SIDES_PICTURES = 140
THUMBNAIL_SIDE = 32


class ModelPlanePanes(CloudPanes[ModelLab], ModelPanes):
    """The parts of the model lab's view that differ for points."""

    HINT = "Press ‹space› to watch it learn, ‹d› to paint more points, and ‹E› to edit its file"

    @cached_property
    def picture(self) -> ModelPlane:
        return ModelPlane(self.lab, self.source, self.look.running)

    def learner(self) -> Layout:
        """Return the plane and, if two such would fit, the model's pictures beside it."""
        plane = Pane("Plane", self._paint_plane, self.lab.settings[self.lab.RULE], weight=3)
        pictures = self.picture_panes()
        if pictures and self.width >= WIDTH_FOR_BOTH_SIDES_PICTURES:
            return row(plane, column(*pictures))
        return plane

    def arrange(self, parts: BoardParts) -> Layout:
        """Put the charts and the pictures beside the plane, which is square and takes the whole height."""
        plane = leaves(parts.learner)[0]
        beside_sidebar = self.width - parts.sidebar_width
        charts = self.every_chart()
        pictures = [replace(pane, weight=PICTURE_WEIGHT) for pane in self.picture_panes()]
        in_order = [*charts[:1], *pictures, *charts[1:]]
        if self.look.calm and not parts.tool:
            key = self._symbol_key()
            room = (self.height - self.points_height(key)) // LOWEST_PANE
            if len(in_order) <= room or self._is_pared_down:
                return self.calm_plane(plane, key, in_order[: max(room, 1)])
        small_panes = self.page_of(in_order, self.height // LOWEST_PANE)
        if not small_panes or beside_sidebar - self.plane_width < NARROWEST_CHART:
            return row(parts.sized_sidebar, plane)
        return row(parts.sized_sidebar, replace(plane, size=self.plane_width), column(*small_panes))

    def picture_pane(self, name: str, figure: Figure) -> Pane:
        """Return a picture's pane. A vector is drawn as a map of each of its numbers over the plane."""
        if figure.style != "plain" or figure.values.ndim > 1:
            return super().picture_pane(name, figure)
        paint = partial(self.picture.paint_maps, name, len(figure.values), self.look.viewports[name])
        return Pane(name or " ", paint, help="How each of this picture's numbers varies over the plane.")

    def _paint_plane(self, canvas: Canvas) -> Text:
        """Paint the plane, and return its legend: the markers' meanings, or else the name of the x axis."""
        picture = self.picture
        scatter = picture.paint(canvas, self.look.viewports["Plane"], self.look.plain)
        for drawing, colour in self._painted():
            scatter.dots(sprayed(drawing), colour)
        marked = picture.mark_figures(scatter, self.lab.pictures(self.compared))
        picture.mark_input(scatter, self.compared, is_cursor=self.cursor is not None)
        if picture.is_rough and not self.look.running:
            return "rough: the model is slow to answer"
        legend: list[Span] = []
        for name, colour in marked:
            entry: list[Span] = [("◆", colour), f" {name} "]
            if length(legend + entry) <= canvas.width - BORDERS:
                legend += entry
        return self.name_axes(canvas) or legend

    def stimuli(self) -> Layout:
        """Return the sidebar: the input's values, and the classes above a key to the plane."""
        return column(self.input_pane(), self.points_pane(self._symbol_key()))

    def _symbol_key(self) -> SymbolKey:
        key: SymbolKey = [(("╋ ", GOLD), "the input")]
        if self.lab.is_classifier:
            if len(self.lab.tests.taught.indices) <= FEW_TAUGHT:
                key += [(("● ", TEXT), "taught"), (("⠶ ", TEXT), "held out")]
            key += [(("× ", BRIGHT), "held out, and wrong"), (("▒ ", DIM), "its answer there")]
        return key

    # Painting points.

    def inks(self) -> dict[str, Ink]:
        """Return an ink for each of a classifier's first few classes, and the eraser."""
        if not self.lab.painted_classes:
            return super().inks()
        colours = CATEGORIES[self.picture.palette_indices()].tolist()
        of_classes = zip(INKS, self.lab.painted_classes, colours, strict=False)
        return {ink: Ink(name, colour) for ink, name, colour in of_classes} | {"white": Ink("eraser", PLANE)}

    def _painted(self) -> list[tuple[np.ndarray, int]]:
        """Return the drawing in progress, as a drawing and a colour for each ink."""
        drawing = self.look.drawing
        if drawing is None:
            return []
        drawings = self.lab.drawings_in(drawing)
        if drawings is None:
            return [(drawing, PINK)]
        colours = {ink.label: ink.colour for ink in self.inks().values() if ink.colour != PLANE}
        return [(part, colours[name]) for name, part in drawings.items()]

    def pad_colours(self, drawing: np.ndarray) -> np.ndarray:
        """Colour the pad as a small copy of the plane, with the ink over it."""
        ground = np.full((PAD, PAD), PLANE, np.uint32)
        if not self.lab.painted_classes:
            return self.pad_over(ground, drawing)
        colours = self.pad_over(ground, np.full_like(drawing, -1))
        for value, ink in zip(CLASS_INKS, list(self.inks().values())[:-1], strict=False):
            colours[drawing == value] = ink.colour
        return colours

    def answer(self, drawing: np.ndarray) -> str:
        """Return the status line while the user paints."""
        if not self.lab.is_classifier:
            return (
                f"‹enter› shows it one of your {counted(len(sprayed(drawing)), 'point')}, and ‹a› adds them"
            )
        name = self.lab.labels.names[self.lab.classifier.respond(self.compared.ravel())]
        count = sum(len(sprayed(part)) for part in (self.lab.drawings_in(drawing) or {}).values())
        hint = f"‹enter› adds your {counted(count, 'point')}" if count else "paint some points"
        return f"It says “{name}” here · {hint} · ‹g› changes class"

    @property
    def units(self) -> int:
        """A point has no pixels to inspect."""
        return 0

    def thumbnail(self) -> np.ndarray:
        """Return a small coloured image of the points, over a classifier's regions."""
        side = THUMBNAIL_SIDE
        image = np.full((side, side), PLANE, np.uint32)
        if self.lab.is_classifier:
            image = self.picture.ground(self.picture.scores(places_of(np.mgrid[:side, :side], side), side))
        shown = self.picture.shown_points()
        image[cells_of(self.source.places(shown), side)] = dot_colours(self.source.cloud, shown)
        return image
