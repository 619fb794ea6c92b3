"""The sheet lab's view: which panes it has, and how large they are.

The sheet is a square grid of *nodes*, and the *map* colours each by the angle of line that it prefers. A
node's *vector* is a complex number at twice that angle, whose length is its *selectivity*, from 0 to 1. A
*silent* node answers no line, a *pinwheel* is a point at which all the angles meet, and *suppression* is the
slowing of a node's learning by others. A *unit* is a node's number in reading order.

The *board* is the area that the panes share, `width` by `height` terminal cells. `self.view` is the one of
`VIEWS` that the user chose with `v`, and `self.look` holds the rest of the screen's state, such as the
inspected unit and the drawing in progress.
"""

from dataclasses import replace
from functools import partial
from math import ceil

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import DIM
from tuisniff.drawing.layout import Layout, Pane, column, leaves, row
from tuisniff.drawing.pictures import Picture, shrink
from tuisniff.drawing.wheel import MIDDLING_SELECTIVITY, angle_colours
from tuisniff.labkit.help import read_help
from tuisniff.labkit.inspecting import inspect_grid
from tuisniff.labkit.layouts import BoardParts, charts_below, charts_beside, charts_in_sidebar, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.view import View
from tuisniff.labs.sheet import maps, panes, sentences
from tuisniff.labs.sheet.colours import BLACK, pale_colours
from tuisniff.labs.sheet.lab import SheetLab
from tuisniff.labs.sheet.measures import neighbour_difference, pinwheel_density, selectivity, spacing
from tuisniff.stimuli import lines, strokes

HELP = read_help(__file__)
ACTIVITY_VIEWS = ("firing", "suppression")  # of what one frame does
BORDERS = 2  # the cells that a pane's frame takes, each way
WIDE_BOARD = 130  # columns from which there are four charts, and a long title on the histogram
NARROWEST_SIDEBAR = 24
NARROWEST_CHARTS = 18
SIDE_BY_SIDE_WIDTH = 40  # of a calm sidebar, from which the key is beside the input
FULL_LABELS_WIDTH = 24  # columns from which the charts have their full labels
LOWEST_CHART = 6
LOWEST_INPUT = 8
LABELLED_KEY_WIDTH = 28  # from which the key gets a row for its labels
HISTOGRAM_ROWS = 12  # that the input's and the key's pictures must leave, for the histogram to join them
FAINT_SELECTIVITY = MIDDLING_SELECTIVITY * 0.95  # at which a silent node is drawn
NEAR_MIDDLE = 4  # nodes each way, among which the inspector opens
THUMBNAIL_SIDE = 64
PREVIEW_SIDE = 64


class SheetView(View[SheetLab]):
    """Shows the map as a square as large as the board allows, beside the input and the colours' key."""

    SUBJECT = "Nodes that predict their own pixel grow a map like the visual cortex's"
    HINT = "Press ‹space› to watch a map of angles grow out of noise; ‹v› changes the view"
    GUIDE = HELP.guide
    PANES = HELP.panes
    VIEWS = ("angles", "lines", "pinwheels", *ACTIVITY_VIEWS)
    PLAIN_VIEW = 1  # the view to start in if the terminal has few colours

    # The layout.

    @property
    def _map_width(self) -> int:
        """The width of a square map as high as the board."""
        return 2 * (self.height - BORDERS) + BORDERS

    @property
    def sidebar_width(self) -> int:
        """The sidebar's width: what the map leaves, or part of that if the charts fit there too."""
        width = self.width - self._map_width
        if width >= NARROWEST_SIDEBAR + NARROWEST_CHARTS and not self.look.calm:  # the charts get the rest
            width = min(width // 2, self.height + 4)
        return max(width, NARROWEST_SIDEBAR)

    def arrange(self, parts: BoardParts) -> Layout:
        """Make the map as large as it can be, and give the charts whatever room that leaves."""
        if parts.tool == "tune" and self._has_ring and isinstance(parts.learner, Pane):
            paint = partial(self._paint_map, with_ring=True)
            parts = replace(parts, learner=replace(parts.learner, paint=paint))
        small = parts.extra_panes + [self._unless_silent(chart) for chart in parts.charts]
        if self.look.calm:
            return self._arrange_calmly(parts, small[0])
        width = self.width - parts.sidebar_width
        room_beside = width - self._map_width
        room_below = self.height - _square_height(width)
        if room_beside >= NARROWEST_CHARTS:
            count = max(self.height // LOWEST_CHART, 1)
            return charts_beside(parts.with_small_panes(*small[:count]), room_beside)
        if room_below >= LOWEST_CHART:
            count = max(width // NARROWEST_CHARTS, 1)
            return charts_below(parts.with_small_panes(*small[:count]), room_below)
        if parts.tool:
            return no_charts(parts)  # an open tool, such as the inspector, needs the whole sidebar
        input_pane, *others = leaves(parts.sidebar)
        small = others + small
        count = max((self.height - LOWEST_INPUT) // LOWEST_CHART, 1)
        parts = replace(parts, sidebar=replace(input_pane, size=None))
        return charts_in_sidebar(parts.with_small_panes(*small[:count]), LOWEST_CHART)

    def _arrange_calmly(self, parts: BoardParts, chart: Pane) -> Layout:
        """Fill the room beside the map with the input, the key if it fits, and one chart."""
        if parts.tool:
            return no_charts(parts)
        input_pane, key_pane = leaves(parts.sidebar)
        width = parts.sidebar_width
        if width >= SIDE_BY_SIDE_WIDTH:
            height = min(_square_height(width // 2), self.height - LOWEST_CHART)
            sidebar = column(row(input_pane, replace(key_pane, size=None), size=height), chart)
        else:
            height = min(_square_height(width), self.height - LOWEST_CHART)
            has_room_for_key = self.height - height - (key_pane.size or 0) >= LOWEST_CHART
            keys = [key_pane] if has_room_for_key else []
            sidebar = column(replace(input_pane, size=height), *keys, chart)
        return no_charts(replace(parts, sidebar=sidebar))

    def _unless_silent(self, chart: Pane) -> Pane:
        """Return a chart as it is, or with words in place of a curve that silent nodes would dominate."""
        if chart.name == neighbour_difference.title and self.lab.map().is_mostly_silent:
            return replace(chart, paint=_paint_silence, axis=False)
        return chart

    def charted(self) -> list[Measure]:
        """Return the measures to chart. On a narrow board they have short labels, and may be fewer."""
        # The spacing is the distance at which the angles repeat. Its chart must hold every value so far.
        spacings = [spacing.high, self.lab.measures()["spacing"], *self.lab.curves["spacing"]]
        widest = float(np.nanmax(np.array(spacings)))
        charted = [selectivity, neighbour_difference, replace(spacing, high=widest), pinwheel_density]
        if self.look.calm or self.width - self._map_width - self.sidebar_width >= FULL_LABELS_WIDTH:
            return charted
        if self.width < WIDE_BOARD:
            charted = charted[:2]  # the sentence has the spacing
        return [each.shortened() for each in charted]

    # The sidebar.

    def stimuli(self) -> Layout:
        """Return the sidebar's panes: the input, the key and, if it fits, the histogram of angles."""
        source = self.lab.source
        name = source.shown.removeprefix("a line ") if source.photograph is None else source.data["label"]
        input_pane = Pane("Input", self._paint_input, name)
        if self.look.calm or not self._histogram_fits_sidebar:
            return column(input_pane, self._key_pane())
        input_pane = replace(input_pane, size=_square_height(self.sidebar_width))
        return column(input_pane, self._key_pane(), self._histogram_pane())

    def _paint_input(self, canvas: Canvas) -> Text:
        panes.paint_frame(canvas, self.lab.source.seen)
        return "edges join up" if self.lab.source.photograph is None else ""

    def extra_panes(self) -> list[Pane]:
        """Return the panes that go with the charts: the histogram, if the sidebar has no room for it."""
        return [] if self.look.calm or self._histogram_fits_sidebar else [self._histogram_pane()]

    @property
    def _histogram_fits_sidebar(self) -> bool:
        pictures_height = self.sidebar_width * 3 // 4  # a square, and half a disc
        return self.height - pictures_height >= HISTOGRAM_ROWS

    def _key_pane(self) -> Pane:
        width = self.sidebar_width - BORDERS
        height = width // 4 + BORDERS  # for half a disc
        if width >= LABELLED_KEY_WIDTH:
            height += 1
        return Pane("Key", panes.paint_key, size=min(height, self.height * 2 // 5))

    def _histogram_pane(self) -> Pane:
        detail = "how many nodes like each" if self.width >= WIDE_BOARD else "liked"
        return Pane("Angles", partial(panes.paint_histogram, lab=self.lab), [(detail, DIM)])

    # The map.

    @property
    def _drawn_frame(self) -> np.ndarray | None:
        """The drawing in progress as a frame, once it has some ink."""
        drawing = self.look.drawing
        if drawing is None or drawing.shape != self.lab.source.pad.shape or drawing.max() == -1:
            return None
        return strokes.to_frame(drawing, self.lab.size)

    @property
    def _map_view(self) -> str:
        """The view that the map is in. While the user draws, firing takes the place of the angles."""
        if self.view == "angles" and self._drawn_frame is not None:
            return "firing"
        return self.view

    def learner(self) -> Layout:
        """Return the main pane, which is the map, with a title that suits the view."""
        view = self._map_view
        if view == "firing":
            detail = "who fires for the input" if self._drawn_frame is None else "who fires for your strokes"
        elif view == "suppression":
            detail = "whose learning is slowed"
        elif view == "pinwheels":
            detail = f"{self.lab.measures()['pinwheels']:,} spots where all angles meet"
        else:
            detail = "each node's favourite angle"
        return Pane("Map", self._paint_map, detail)

    @property
    def _has_ring(self) -> bool:
        """Whether the rule in use reads the radii of the ring of suppression."""
        readers = [each.rules for each in self.lab.parameters if each.name == "ring_outer"]
        return any(not rules or self.lab.settings[self.lab.RULE] in rules for rules in readers)

    def _paint_map(self, canvas: Canvas, with_ring: bool = False) -> Text:
        """Paint the map in the present view, mark the inspected node, and return the legend."""
        lab = self.lab
        look = self.look
        node = None if look.selected is None else divmod(look.selected, lab.size)
        picture = Picture(canvas, lab.source.seen.shape, look.viewports["Map"], fill=True, reveal=node)
        inspect_grid(picture, lab.size)  # a click inspects the node under it
        view = self._map_view
        if view in ACTIVITY_VIEWS:
            legend = self._paint_activity(picture, view)
        elif view == "lines":
            legend = maps.paint_lines(picture, self._vectors())
        elif view == "pinwheels":
            maps.paint_angles(picture, self._vectors())
            legend = maps.mark_pinwheels(picture, lab.map())
        elif with_ring:
            inner = lab.settings["ring_inner"]
            outer = lab.settings["ring_outer"]
            legend = maps.paint_ring(picture, self._vectors(), inner, outer)
        else:
            legend = maps.paint_angles(picture, self._vectors())
        if node is not None:
            picture.cursor(*node)
        return legend

    def _paint_activity(self, picture: Picture, view: str) -> Text:
        """Paint what the drawing in progress does to the sheet, or else what the last input does."""
        lab = self.lab
        frame = self._drawn_frame
        if frame is None:
            frame = lab.source.seen
            activity = lab.activity()
        else:
            activity = lab.learner.activity(frame)
        if view == "firing":
            return maps.paint_firing(picture, lab.map(), frame, activity.outputs)
        return maps.paint_suppression(picture, frame, activity)

    def _vectors(self) -> np.ndarray:
        """Return the map's vectors, with a faint one along the axis of its weights for each silent node."""
        found = self.lab.map()
        if not found.silence:
            return found.vectors
        axes = self.lab.weight_axes()
        faint = axes * (FAINT_SELECTIVITY / np.maximum(np.abs(axes), 1e-9))
        return np.where(found.selectivities == 0, faint, found.vectors)

    # The inspector.

    @property
    def units(self) -> int:
        """How many nodes can be inspected."""
        return self.lab.size**2

    def default_unit(self) -> int:
        """Return the node that the inspector opens on.

        It is the one near the middle that is the most selective, weighted by its strongest answer.
        """
        found = self.lab.map()
        size = self.lab.size
        distances = np.abs(np.indices((size, size)) - size // 2).max(axis=0)
        merits = 1 + found.selectivities * found.tuning.max(axis=-1)
        return int(np.where(distances <= NEAR_MIDDLE, merits, 0).argmax())

    def inspector(self, unit: int) -> Pane:
        """Return the pane that shows one node close up."""
        row_number, column_number = divmod(unit, self.lab.size)
        paint = partial(panes.paint_node, lab=self.lab, node=(row_number, column_number))
        return Pane("Inspector", paint, title=f"Node {row_number}, {column_number}")

    # Sentences and pictures.

    def sentence(self, fast: bool) -> str:
        """Return the status line: on the last input, or on the map if steps go too `fast` to read."""
        lab = self.lab
        # One line among thousands says little, unless the user chose it or is watching what it does.
        is_chosen = lab.step <= lab.curves.last_command_step
        is_watched = self.look.running or self.view in ACTIVITY_VIEWS
        if (is_chosen or is_watched) and not fast:
            return sentences.describe_step(lab)
        return sentences.describe_map(lab)

    def answer(self, drawing: np.ndarray) -> str:
        """Return the status line while the user draws: how many of the nodes under the drawing fire."""
        return sentences.describe_drawing(self.lab, drawing)

    def pad_colours(self, drawing: np.ndarray) -> np.ndarray:
        """Colour a drawing (in which -1 is blank) black, over a pale copy of the map."""
        return np.where(drawing > -1, BLACK, pale_colours(strokes.coarsen(self._vectors())))

    def thumbnail(self) -> np.ndarray:
        """Return the map as a small coloured image."""
        return angle_colours(shrink(self._vectors(), ceil(self.lab.size / THUMBNAIL_SIDE)))

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        """Paint the photograph's edges in some data, or three lines if it is empty. Return a caption."""
        if data:
            panes.paint_frame(canvas, data["edges"])
            return f"the edges of {data['label']}"
        three_lines = lines.random_lines(0, 0, 3, PREVIEW_SIDE).max(axis=0)  # from seed 0 and step 0
        panes.paint_frame(canvas, three_lines)
        return "random lines"


def _square_height(width: int) -> int:
    """Return the height of a pane of this width whose inside is square. A cell is two pixels high."""
    return ceil((width - BORDERS) / 2) + BORDERS


def _paint_silence(canvas: Canvas) -> None:
    canvas.paragraph((canvas.height - 1) // 2, "most nodes are silent", DIM)
