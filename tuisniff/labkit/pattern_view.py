"""The base of the views of labs whose inputs are a set of patterns (small grey pictures).

A view supplies a lab's panes, and this one supplies the sidebar. The lab's source chooses the inputs: its
`current` is the index of the present pattern, `clean` is that pattern, and `seen` is the last input, with its
noise. Only the first `use_first` patterns are in use. A pattern is held once the learner has learned it.
`self.look` holds the user's display state. A pane's painter returns the legend for its bottom edge.
"""

from collections.abc import Callable
from functools import partial
from math import ceil

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.charts import brief, counted
from tuisniff.drawing.colours import BORDER, CATEGORIES, DARK, DIM, FADED, GOLD, GREYS, MAT, TEAL, TEXT, shade
from tuisniff.drawing.layout import Layout, Pane, column
from tuisniff.drawing.pictures import show
from tuisniff.drawing.tiles import Tiles, paint_thumbnails
from tuisniff.labkit.commands import Command
from tuisniff.labkit.sources.pattern_set import PatternSet
from tuisniff.labkit.sources.patterns import UNLISTED, PatternSource
from tuisniff.labkit.view import LabType, View

BORDERS = 2  # the cells that a pane's frame takes, across or down
LABELLED_HEIGHT = 15  # rows, from which thumbnails have their numbers under them
PREVIEW_SHAPE = (12, 16)  # of each photograph of a folder


class PatternView(View[LabType]):
    """A view whose sidebar shows the present input, above the set that it is drawn from."""

    @property
    def source(self) -> PatternSource:
        return self.lab.source

    @property
    def patterns(self) -> PatternSet:
        return self.source.patterns

    @property
    def seen(self) -> np.ndarray | None:
        """The last input, unless there is none or the user has since turned to another pattern."""
        source = self.source
        # `dealt` has the pattern of each recent step.
        if self.lab.step and source.dealt[-1] == source.current:
            return source.seen
        return None

    @property
    def compared(self) -> np.ndarray:
        """The input to show the learner's answer for: the drawing in progress, or else the present input."""
        if self.look.drawing is not None:
            return self.look.drawing
        seen = self.seen
        return self.source.clean if seen is None else seen

    def held(self) -> set[int] | None:
        """Return the indices of the patterns to tick as learned, or None if the lab cannot tell."""
        return None

    def stimuli(self) -> Layout:
        """Return the sidebar: a pane for the present input, above one for the whole set."""
        current = self.source.current
        number = "" if current == UNLISTED else f"#{current + 1} "  # a drawing or a patch has no number
        name = self.source.name(current).strip("“”")
        most_rows = self.height * 2 // 5 - BORDERS
        input_height = pair_height(self.sidebar_width - BORDERS, self.patterns.shape, most_rows) + BORDERS
        if self.patterns.are_patches:
            in_use = "a sample"
        else:
            in_use = f"{brief(self.source.in_use)} of {brief(len(self.patterns))}"
        return column(
            Pane("Input", self._input, number + name, size=input_height),
            Pane("Patterns", self._paint_pattern_set, in_use),
        )

    def _input(self, canvas: Canvas) -> Text:
        """Paint the present pattern, beside the noisy input that was made from it."""
        pair(canvas, ("clean", self.source.clean, greys), ("as seen", self.seen, greys))
        return ""

    def _paint_pattern_set(self, canvas: Canvas) -> Text:
        """Paint the set as thumbnails: bright if in use, and the present one framed. A click picks one."""
        patterns = self.patterns
        current = self.source.current
        in_use = self.source.in_use
        held = self.held()
        labelled = canvas.height >= LABELLED_HEIGHT
        viewport = self.look.viewports["Patterns"]
        reveal = None if self.look.running or current == UNLISTED else current
        tiles = Tiles(canvas, len(patterns), patterns.shape, viewport, labelled=labelled, reveal=reveal)

        values = tiles.sample(patterns.values)
        is_in_use = tiles.visible < in_use
        colours = np.where(is_in_use[:, None, None], greys(values), shade(values, FADED))
        frames = {index: MAT for index in tiles.visible[is_in_use].tolist() if index != current}
        frames[current] = GOLD  # it comes last, so that it is painted over its neighbours' frames
        label = partial(self._paint_pattern_label, held or set()) if labelled else None
        tiles.paint(colours, frames, label)
        canvas.on("click", partial(_pick_tile, tiles))

        legend: Text = "bright: in use" if held is None else ["bright: in use · ", ("✓", TEAL), " held"]
        return tiles.position() or legend

    def _paint_pattern_label(self, held: set[int], canvas: Canvas, index: int) -> None:
        """Write a pattern's number, in the colour of its class if it is in use, and a tick if it is held."""
        if index == self.source.current:  # it is written on the frame
            number_ink = DARK
            tick_ink = DARK
        elif index < self.source.in_use:
            number_ink = int(category(self.patterns.classes[index]))
            tick_ink = TEAL
        else:
            number_ink = BORDER
            tick_ink = TEAL
        tick = " ✓" if index in held else ""
        canvas.text(0, 0, [(str(index + 1), number_ink), (tick, tick_ink)])

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        """Paint a set of patterns, or its photographs, for a user who is choosing data. Return a caption."""
        patterns = PatternSet(data)
        photographs = patterns.photographs
        if photographs is not None and len(photographs) == 1:
            show(canvas, photographs[0], greys)
            return "patches of a photograph"
        if photographs is not None:
            paint_thumbnails(canvas, photographs.whole(PREVIEW_SHAPE))
            return f"patches of {len(photographs):,} photographs"
        paint_thumbnails(canvas, patterns.values)
        height, width = patterns.shape
        return f"{counted(len(patterns), 'pattern')}, {width}x{height}"


def _pick_tile(tiles: Tiles, x: int, y: int) -> Command | None:
    """Return the command that picks the pattern under a click, if there is one."""
    index = tiles.under(x, y)
    return None if index is None else Command("pick", {"number": index + 1})


def greys(values: np.ndarray) -> np.ndarray:
    """Colour values from white, at -1, to black, at 1."""
    return shade(values, GREYS)


def category(classes: np.ndarray) -> np.ndarray:
    """Return a colour for each class number. A negative one, for no class, gets the colour of text."""
    return np.where(classes < 0, TEXT, CATEGORIES[classes % len(CATEGORIES)])


def pair(
    canvas: Canvas, *pictures: tuple[str, np.ndarray | None, Callable[[np.ndarray], np.ndarray]]
) -> None:
    """Paint two pictures side by side, each given as a caption, its values if any, and their colouring."""
    half = (canvas.width - 1) // 2
    for x, (caption, values, colour) in zip((0, canvas.width - half), pictures, strict=True):
        part = canvas.window(x, 0, half)
        part.centre(0, caption, DIM)
        if values is None:
            part.centre(part.height // 2, "–", BORDER)
        else:
            show(part.window(0, 1), values, colour)


def pair_height(width: int, shape: tuple[int, ...], most: int) -> int:
    """Return the rows that `pair` fills with pictures of `shape` in `width` columns, up to about `most`."""
    picture_height, picture_width = shape
    half = (width - 1) // 2
    scale = min(half / picture_width, 2 * (most - 1) / picture_height)
    if scale >= 1:
        scale = int(scale)  # pictures are enlarged by whole steps
    return 1 + max(ceil(picture_height * scale / 2), 1)
