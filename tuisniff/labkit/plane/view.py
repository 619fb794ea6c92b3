"""The base of the views of labs whose patterns are points: the sidebar, and the drawing pad over the plane.

The points, a cloud, are drawn in a plane. A place is an (x, y) on the plane, and `plane.lift` turns it into
an input. The pad is a grid of `PAD` x `PAD` cells over the plane, on which the user paints points. Only the
first `use_first` points are in use.
"""

from dataclasses import replace
from math import ceil

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.charts import brief, counted
from tuisniff.drawing.colours import CATEGORIES, GOLD, PLANE, TEXT, from_oklab, shade, to_oklab
from tuisniff.drawing.layout import Layout, Pane, column, row
from tuisniff.labkit.banks.measures import fixed_sample
from tuisniff.labkit.pattern_view import PatternView
from tuisniff.labkit.plane.cloud import MOST_DOTS, axis_names
from tuisniff.labkit.plane.sidebar import SymbolKey, paint_classes, paint_point
from tuisniff.labkit.sketch import INKS
from tuisniff.labkit.sources.cloud import PAD, CloudSource
from tuisniff.labkit.view import Ink, LabType
from tuisniff.stimuli.patterns.plane import SPRAY, cells_of, places_of

PAD_INKS = np.array([0x5F005F, 0x870087, 0xAF0087, 0xD70087], np.uint32)  # from the least ink to the most
PAD_CLASS_COLOURS = from_oklab(to_oklab(CATEGORIES) * [0.68, 0.6, 0.6])  # for a cell of the pad with points
BORDERS = 2  # the rows or columns that a pane's frame takes
NARROWEST_SIDEBAR = 23
WIDEST_SIDEBAR = 40
MOST_CLASS_ROWS = 8  # where other panes need the room
ROWS_AROUND_PAD = 6
INPUT_TITLE_WIDTH = 16  # what the input's frame needs besides the point's name, with a number before that


class CloudPanes(PatternView[LabType]):
    """The parts of a view that depend on the points alone, and not on the learner."""

    @property
    def source(self) -> CloudSource:
        return self.lab.source

    @property
    def cursor(self) -> np.ndarray | None:
        """The input under the drawing pad's cursor."""
        if self.look.drawing is None:
            return None
        place = places_of(np.array(self.look.cursor), PAD)
        return self.source.cloud.plane.lift(place).reshape(self.patterns.shape)

    @property
    def compared(self) -> np.ndarray:
        """The point that the learner is asked about: the pad's cursor, or else the input."""
        if self.cursor is not None:
            return self.cursor
        return self.source.clean if self.seen is None else self.seen

    @property
    def sidebar_width(self) -> int:
        """The sidebar's width. While the user draws, it makes the pad about as large as the plane."""
        if self.look.drawing is None:
            return min(max(self.width // 5, NARROWEST_SIDEBAR), WIDEST_SIDEBAR)
        pad_width = 2 * PAD  # unscaled; its height is PAD
        scale_by_height = (self.height - ROWS_AROUND_PAD) // PAD
        scale_by_width = self.width // (2 * (pad_width + 2 * BORDERS))  # it takes at most half
        return pad_width * max(min(scale_by_height, scale_by_width), 1) + BORDERS

    @property
    def input_height(self) -> int:
        return min(2 * len(self.source.cloud.headings) + BORDERS, self.height * 3 // 5)

    def input_pane(self) -> Pane:
        """Return the pane that lists the input's values."""
        return Pane("Input", self._paint_input, self._input_name(), size=self.input_height)

    def _input_name(self) -> str:
        """Name the point in view. One that is named by its class also gets its number, given room."""
        name = self.source.name(self.source.current)
        bare_name = name.strip("“”")
        if is_class_name(name) and len(name) + INPUT_TITLE_WIDTH <= self.sidebar_width:
            return f"#{self.source.current + 1} {bare_name}"
        return bare_name

    def _paint_input(self, canvas: Canvas) -> Text:
        """List the values of the input, or of the point under the pad's cursor, and return a legend."""
        return paint_point(
            canvas, self.source.cloud, self.compared.ravel(), self.look.viewports["Input"], GOLD
        )

    def points_pane(self, key: SymbolKey) -> Pane:
        """Return the pane that lists the classes of the points in use, above the plane's `key`."""
        in_use = self.lab.settings["use_first"]
        viewport = self.look.viewports["Points"]

        def paint(canvas: Canvas) -> Text:
            legend = paint_classes(canvas, self.source.cloud, in_use, viewport, key)
            return f"by {self.source.chosen_part}" if self.source.chosen_part else legend

        return Pane("Points", paint, f"{brief(in_use)} of {brief(len(self.patterns))}")

    def points_height(self, key: SymbolKey) -> int:
        """Return the rows that `points_pane` needs for its first few classes and the `key`."""
        class_rows = min(len(self.source.cloud.class_names), MOST_CLASS_ROWS) + 1  # "no class", or a gap
        return class_rows + len(key) + BORDERS

    @property
    def plane_width(self) -> int:
        """The width of the plane's pane, which is square and takes the whole height."""
        return 2 * (self.height - BORDERS) + BORDERS

    def calm_plane(self, plane: Pane, key: SymbolKey, small_panes: list[Pane]) -> Layout:
        """Lay out a calm board: the plane, beside a column of the classes and the `small_panes`."""
        points = self.points_pane(key)
        if small_panes:
            points.size = min(self.points_height(key), self.height * 3 // 5)
        plane_width = min(self.plane_width, self.width - NARROWEST_SIDEBAR)
        return row(column(points, *small_panes), replace(plane, size=plane_width))

    def name_axes(self, canvas: Canvas) -> Text:
        """Name the upward axis on the plane's canvas, and return a legend that names the other.

        Plain x and y from -1 to 1 need no names, and the legend is then empty.
        """
        cloud = self.source.cloud
        if cloud.headings == ["x", "y"] and (np.abs(cloud.ends) == 1).all():
            return ""
        across, up = axis_names(cloud, canvas.width - 4)
        canvas.text(0, 0, [(f"↑ {up} ", TEXT, PLANE)])
        return [(f"{across} →", TEXT)]

    def inks(self) -> dict[str, Ink]:
        """Return the inks in the colours that they have on the pad. Each sprays its own number of points."""
        inks = {}
        for name, value in INKS.items():
            points = ceil((value + 1) / 2 * SPRAY)
            inks[name] = Ink(f"{counted(points, 'point')} a cell", int(shade(value, PAD_INKS, -0.5, 1)))
        return inks | {"white": Ink("eraser", PLANE)}

    def pad_over(self, ground: np.ndarray, drawing: np.ndarray) -> np.ndarray:
        """Colour the pad: `ground`, then the cells that hold points, and then the ink."""
        shown = fixed_sample(self.lab.settings["use_first"], MOST_DOTS)
        classes = np.maximum(self.source.cloud.classes[shown], 0)
        colours = ground.copy()
        colours[cells_of(self.source.places(shown), PAD)] = PAD_CLASS_COLOURS[classes % len(CATEGORIES)]
        return np.where(drawing > -1, shade(drawing, PAD_INKS, -0.5, 1), colours)


def is_class_name(name: str) -> bool:
    """Return whether the source has named a point by its class, which it puts in quotes."""
    return name.startswith("“")
