"""The features lab's view: which panes it has, and how large they are.

The network has three layers of *features* (learned detectors), for strokes, corners and whole shapes. Each is
drawn as a *tile*, a picture of what it has fired for. A *unit* is a feature's number among those of all
layers, and a layer's *score* is the F1 with which its best features detect the shapes.

The *board* is the area that the panes share, `width` by `height` terminal cells. `self.view` is the one of
`VIEWS` that the user chose with `v`, and `self.look` holds the rest of the screen's state, such as the
inspected unit and the drawing in progress.
"""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import brief, counted
from tuisniff.drawing.colours import DIM, GOLD
from tuisniff.drawing.layout import Layout, Pane, column, leaves, row
from tuisniff.drawing.pictures import mosaic
from tuisniff.drawing.tiles import paint_thumbnails
from tuisniff.labkit.charts import chart
from tuisniff.labkit.help import read_help
from tuisniff.labkit.layouts import BoardParts, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.sources.patterns import UNLISTED
from tuisniff.labkit.view import View
from tuisniff.labs.features import panes, sentences
from tuisniff.labs.features.inspector import paint_inspector
from tuisniff.labs.features.lab import Answer, FeaturesLab, filled_in
from tuisniff.labs.features.measures import SCORES, corners_f1, guessed, shapes_f1, strokes_f1
from tuisniff.labs.features.tiles import LAYER_STYLES, TILE_SIDES, LayerTiles
from tuisniff.stimuli.thinning import BOX

HELP = read_help(__file__)
# For each view, the layers whose firing is shown as a glow on the input.
GLOWING_LAYERS = {"input alone": (), "every layer": (1, 2), "strokes": (0,), "corners": (1,), "shapes": (2,)}
BORDERS = 2  # the cells that a pane's frame takes, each way

# The layers' panes.
FULL_CORNERS_HEIGHT = 30  # on a lower board, the corners' tiles are cropped
SMALL_CORNER_SIDE = 7
STROKES_HEIGHT = 5
LARGE_STROKES_HEIGHT = 8
LARGE_STROKES_FROM_WIDTH = 92
LARGE_STROKES_FROM_HEIGHT = 31
SHAPE_ROWS = 7  # for one line of the top layer's tiles
ROWS_PER_EXTRA_LINE = 26  # spare rows, for each further line of corners

LOWEST_CALM_BOARD = 20  # on a lower one, the input would not fit above the top layer
CALM_CHART_FROM_WIDTH = 120

# The sidebar.
NARROW_SIDEBAR = 21
NARROWEST_INSPECTOR = 25
LIST_FROM_WIDTH = 26  # the least room under the input for a list of shapes, as well as the scores
LIST_FROM_HEIGHT = 18
TALLEST_LIST = 14
LOWEST_SCORES = 8

PREVIEWED_FRAMES = 100


class FeaturesView(View[FeaturesLab]):
    """Shows each layer's features as tiles, beside the input and one chart of the layers' scores."""

    SUBJECT = "Three layers, with no labels, find strokes, then corners, then whole shapes"
    HINT = "Press ‹space› to watch strokes, corners and whole shapes sharpen out of noise"
    GUIDE = HELP.guide
    PANES = HELP.panes
    VIEWS = tuple(GLOWING_LAYERS)
    KEPT_DRAWING_HINT = "It joins the shapes in use, and recruits features"

    @cached_property
    def layer_tiles(self) -> list[LayerTiles]:
        """Each layer's tiles, from the lowest layer up. The corners' are smaller on a low board."""
        sides = list(TILE_SIDES)
        if self.height < FULL_CORNERS_HEIGHT:
            sides[1] = SMALL_CORNER_SIDE
        return [LayerTiles(self.lab, layer, side) for layer, side in enumerate(sides)]

    @cached_property
    def _answer(self) -> Answer | None:
        """The network's answer to the drawing, or else to the input unless steps go too fast to follow."""
        source = self.lab.source
        drawing = self.look.drawing
        if drawing is not None and drawing.shape == source.pad_shape:
            return self.lab.answer(source.framed(drawing))
        return None if self.look.fast else self.lab.answer(source.seen)

    # The layers.

    def arrange(self, parts: BoardParts) -> Layout:
        """Lay out the board. The layers get the whole height, since their one chart is in the sidebar."""
        if self.look.calm and not parts.tool and self.height >= LOWEST_CALM_BOARD:
            return self._arrange_calmly(parts)
        layers = self._stack_layers(self.width - parts.sidebar_width, self.height)
        return no_charts(replace(parts, learner=layers))

    def _arrange_calmly(self, parts: BoardParts) -> Layout:
        """Give the top layer the whole width, under the input, the other layers and any chart."""
        strokes, corners, shapes = (self._layer_pane(layer) for layer in range(len(LAYER_STYLES)))
        input_pane, *_, scores = leaves(parts.sidebar)
        corners_height = BORDERS + (self.layer_tiles[1].side + 1) // 2
        height = STROKES_HEIGHT + corners_height
        if self.height >= height + BORDERS + panes.LARGE_TILES_HEIGHT:
            height = self.height - BORDERS - panes.LARGE_TILES_HEIGHT
        lower_layers = column(
            replace(strokes, weight=STROKES_HEIGHT), replace(corners, weight=corners_height)
        )
        top: list[Layout] = [replace(input_pane, size=parts.sidebar_width), lower_layers]
        if self.width >= CALM_CHART_FROM_WIDTH:
            top.append(replace(scores, size=self.width // 4))
        return column(row(*top, size=height), shapes)

    def learner(self) -> Layout:
        """Return the layers' panes at the size that they have while two networks are being compared."""
        charts_height = max(self.height // 4, 6)
        return self._stack_layers(self.width // 2, self.height - charts_height)

    def _stack_layers(self, width: int, height: int) -> Layout:
        """Share a height among the layers' panes. The corners are left out if it is too low for all three."""
        strokes, corners, shapes = (self._layer_pane(layer) for layer in range(len(LAYER_STYLES)))
        corner_rows = (self.layer_tiles[1].side + 1) // 2  # for one line of them
        corners_and_shapes = corner_rows + SHAPE_ROWS + 2 * BORDERS  # with one line of each
        if height < STROKES_HEIGHT + corners_and_shapes:
            return column(replace(strokes, size=STROKES_HEIGHT), shapes)

        is_large = width >= LARGE_STROKES_FROM_WIDTH and height >= LARGE_STROKES_FROM_HEIGHT
        strokes_height = LARGE_STROKES_HEIGHT if is_large else STROKES_HEIGHT
        spare = height - strokes_height - corners_and_shapes
        corner_lines = 1 + spare // ROWS_PER_EXTRA_LINE
        # The corners get one more line if it costs the shapes none, or still leaves them three.
        if spare % SHAPE_ROWS >= corner_rows or spare >= 2 * SHAPE_ROWS + corner_rows:
            corner_lines += 1
        corners_height = BORDERS + corner_rows * corner_lines
        return column(replace(strokes, size=strokes_height), replace(corners, size=corners_height), shapes)

    def _layer_pane(self, layer: int) -> Pane:
        """Return the pane of one layer's tiles, with its score in the title."""

        def paint(canvas: Canvas) -> Text:
            return panes.paint_layer(canvas, self.layer_tiles[layer], self._answer, self.look)

        style = LAYER_STYLES[layer]
        if self.lab.source.footage:
            return Pane(style.name, paint)
        score = self.lab.measures()[SCORES[layer]]
        return Pane(style.name, paint, [(f"score {score:.2f}", style.colour)])

    # The sidebar.

    @property
    def sidebar_width(self) -> int:
        """The sidebar's width: enough for the whole frame if there is room, and else for a crop of it."""
        source = self.lab.source
        whole_frame = source.size + BORDERS
        if self.width >= 3 * whole_frame + 6:  # it then takes less than a third of the board
            return whole_frame
        if source.footage or source.beside != UNLISTED:  # there is no one shape to crop the frame round
            return min(whole_frame, self.width // 2)
        return NARROW_SIDEBAR

    def stimuli(self) -> Layout:
        """Return the sidebar's panes: the input, the list of shapes if it fits, and the scores."""
        frame_side = min(self.sidebar_width - BORDERS, self.lab.source.size)
        whole_height = frame_side // 2 + BORDERS
        if self.lab.source.footage:
            score = chart([self.lab], self.look, guessed, LAYER_STYLES[0].colour)
            return column(self._input_pane(min(whole_height, self.height)), score)
        input_height = min(whole_height, self.height * 3 // 5)
        input_pane = self._input_pane(input_height)
        spare = self.height - input_height
        if self.sidebar_width < LIST_FROM_WIDTH or spare < LIST_FROM_HEIGHT:
            return column(input_pane, self._scores_pane())
        return column(input_pane, self._shapes_pane(spare - LOWEST_SCORES), self._scores_pane())

    def _input_pane(self, height: int) -> Pane:
        """Return the pane of the present frame, titled with the names of the shapes in it."""

        def paint(canvas: Canvas) -> Text:
            return panes.paint_input(canvas, self.lab, self._answer, GLOWING_LAYERS[self.view])

        source = self.lab.source
        names = source.name(source.current).strip("“”")
        if source.beside != UNLISTED:
            names += " and " + source.name(source.beside).strip("“”")
        return Pane("Input", paint, names, size=height)

    def _shapes_pane(self, room: int) -> Pane:
        """Return the list of the shapes in use, at most `room` rows high."""
        in_use = self.lab.settings["use_first"]
        detail = f"{brief(in_use)} of {brief(self.lab.source.stimulus_count)}"
        height = min(in_use + BORDERS, room, TALLEST_LIST)
        return Pane("In use", partial(panes.paint_shapes, lab=self.lab), detail, size=height)

    def _scores_pane(self) -> Pane:
        """Return the chart of all three layers' scores."""
        key: list[Span] = [("layer", DIM)]
        key += [(f" {number}", style.colour) for number, style in enumerate(LAYER_STYLES, 1)]
        paint = partial(panes.paint_scores, lab=self.lab, look=self.look)
        return Pane("Scores", paint, key, title="Score", axis=True)

    def charted(self) -> list[Measure]:
        """Return the measures to chart, the most telling first."""
        return [guessed] if self.lab.source.footage else [shapes_f1, corners_f1, strokes_f1]

    # The inspector.

    @property
    def units(self) -> int:
        """How many features can be inspected."""
        return self.lab.learner.features

    def unit_order(self) -> list[int]:
        """Return the features in their order on the screen, in which the arrow keys step through them."""
        return [tiles.first + index for tiles in self.layer_tiles for index in tiles.order.tolist()]

    def default_unit(self) -> int:
        """Return the feature that the inspector opens on: the first top one that fires, or else the first."""
        top = self.layer_tiles[-1]
        place = 0
        if self._answer is not None:
            place = int(np.argmax(self._answer.fired[top.features][top.order]))
        return top.first + int(top.order[place])

    def inspector(self, unit: int) -> Pane:
        """Return the pane that shows one feature close up."""
        paint = partial(paint_inspector, layers=self.layer_tiles, feature=unit)
        detail = [(f"layer {self.lab.learner.layer_of(unit) + 1}", DIM)]
        width = max(self.sidebar_width, NARROWEST_INSPECTOR)
        return Pane("Inspector", paint, detail, f"Feature {unit + 1}", size=width)

    # Sentences and pictures.

    def sentence(self, fast: bool) -> str:
        """Return the status line: on the present frame, or on the progress if steps go too `fast` to read."""
        lab = self.lab
        # One frame among thousands says little, unless the user chose it or is watching each.
        is_singled_out = self.look.running or lab.step <= lab.curves.last_command_step
        if lab.step and is_singled_out and not fast:
            return sentences.describe_frame(lab)
        return sentences.describe_progress(lab)

    def answer(self, drawing: np.ndarray) -> str:
        """Return the status line while the user draws: which shape the top layer takes the drawing for."""
        return sentences.describe_drawing(self.lab, drawing)

    def pad_colours(self, drawing: np.ndarray) -> np.ndarray:
        """Colour a drawing, with gold where the top layer expects ink that it lacks."""
        source = self.lab.source
        start = source.size // 2 - BOX // 2  # a drawing is `BOX` pixels square, in the middle of the frame
        filled = filled_in(self.lab.answer(source.framed(drawing)))
        lacking = filled[start : start + BOX, start : start + BOX] & (drawing == -1)
        return np.where(lacking, GOLD, super().pad_colours(drawing))

    def thumbnail(self) -> np.ndarray:
        """Return the top layer's first eight tiles, in two rows."""
        top = self.layer_tiles[-1]
        return mosaic(top.colours(top.order[:8]), 4)

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        """Paint the shapes of some data that the user may open, and return a caption that counts them."""
        if "footage" in data:
            paint_thumbnails(canvas, 1 - data["footage"][:PREVIEWED_FRAMES] / 127.5)
            return f"a movie of {counted(len(data['footage']), 'frame')}"
        paint_thumbnails(canvas, data["patterns"])
        return f"{counted(len(data['patterns']), 'shape')}, thinned to strokes"
