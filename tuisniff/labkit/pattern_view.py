"""The base of the views of labs whose inputs are a set of patterns (small grey pictures).

A view supplies a lab's panes, and this one supplies the sidebar. The lab's source chooses the inputs: its
`current` is the index of the present pattern, `clean` is that pattern, and `seen` is the last input, with its
noise. Only the first `use_first` patterns are in use. A pattern is held once the learner has learned it.
`self.look` holds the user's display state. A pane's painter returns the legend for its bottom edge.
"""

from collections.abc import Callable
from math import ceil

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import brief, counted
from tuisniff.drawing.colours import (
    BORDER,
    CATEGORIES,
    DARK,
    DIM,
    FADED,
    GOLD,
    GREYS,
    MAT,
    TEAL,
    TEAL_MAT,
    TEXT,
    shade,
)
from tuisniff.drawing.layout import Layout, Pane, column
from tuisniff.drawing.pictures import Viewport, show
from tuisniff.drawing.tiles import Tiles, paint_thumbnails
from tuisniff.labkit.commands import Command
from tuisniff.labkit.sources.pattern_set import PatternSet
from tuisniff.labkit.sources.patterns import UNLISTED, PatternSource
from tuisniff.labkit.view import LabType, View

BORDERS = 2  # the cells that a pane's frame takes, across or down
LEAST_TILE_ROWS = 4  # that a checklist must leave for the thumbnails above it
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
        name = self.source.name(current)
        if not name[1].isdigit():  # without its quotes, it would run into the number
            name = name.strip("“”")
        most_rows = self.height * 2 // 5 - BORDERS
        input_height = pair_height(self.sidebar_width - BORDERS, self.patterns.shape, most_rows) + BORDERS
        return column(
            Pane("Input", self._input, number + name, size=input_height),
            Pane("Patterns", self._paint_pattern_set, self._how_many_in_use()),
        )

    def _how_many_in_use(self) -> str:
        """Say how many of the patterns are in use, as briefly as the pane's title needs."""
        if self.patterns.are_patches:
            return "a sample"
        in_use = brief(self.source.in_use)
        count = brief(len(self.patterns))
        choices = [f"{in_use} of {count} in use", f"{in_use} of {count}", f"{in_use}/{count}"]
        room = self.sidebar_width - BORDERS - len(" Patterns  ")
        return next((words for words in choices if len(words) <= room), in_use)

    def _input(self, canvas: Canvas) -> Text:
        """Paint the present pattern, beside the noisy input that was made from it."""
        pair(canvas, ("clean", self.source.clean, greys), ("as seen", self.seen, greys))
        return ""

    def patterns_fit(self, width: int, height: int) -> bool:
        """Return whether a pane of that size would show all the patterns in use at once."""
        inside = Canvas(width - BORDERS, height - BORDERS)
        return Tiles(inside, self.source.in_use, self.patterns.shape, Viewport(), labelled=True).all_fit

    def _listed_patterns(self) -> np.ndarray:
        """Return the indices of the patterns to show. A calm board has those in use, and the present one."""
        if not self.look.calm:
            return np.arange(len(self.patterns))
        in_use = np.arange(self.source.in_use)
        current = self.source.current
        return np.append(in_use, current) if current >= len(in_use) else in_use

    def _paint_pattern_set(self, canvas: Canvas) -> Text:
        """Paint the patterns as numbered thumbnails, above a checklist if some in use are out of view."""
        held = self.held()
        if held is None:
            return self._paint_thumbnails(canvas, set())
        if not self.patterns_fit(canvas.width + BORDERS, canvas.height + BORDERS):
            canvas = canvas.window(height=canvas.height - self._paint_checklist(canvas, held))
        position = self._paint_thumbnails(canvas, held)
        if not held:
            return position
        return [f"{position} · " if position else "", ("✓", TEAL), " held"]

    def _paint_thumbnails(self, canvas: Canvas, held: set[int]) -> str:
        """Paint each listed pattern, faded unless it is in use. Return which are in view, if not all are."""
        listed = self._listed_patterns()
        current = self.source.current
        # Only the last can be out of its place.
        reveal = None if self.look.running or current == UNLISTED else min(current, len(listed) - 1)
        viewport = self.look.viewports["Patterns"]
        tiles = Tiles(canvas, len(listed), self.patterns.shape, viewport, labelled=True, reveal=reveal)

        visible = listed[tiles.visible]
        values = tiles.shrink(self.patterns.values[visible])
        is_bright = (visible < self.source.in_use) | (visible == current)
        colours = np.where(is_bright[:, None, None], greys(values), shade(values, FADED))
        in_use = tiles.visible[visible < self.source.in_use].tolist()
        frames = {place: TEAL_MAT if place in held else MAT for place in in_use}
        for place in tiles.visible[visible == current].tolist():
            frames.pop(place, None)
            frames[place] = GOLD  # it comes last, so that it is painted over its neighbours' frames

        def label(line: Canvas, place: int) -> None:
            line.centre(0, self._pattern_label(int(listed[place]), held, gap=" "))

        def pick(x: int, y: int) -> Command | None:
            place = tiles.under(x, y)
            return None if place is None else _pick(int(listed[place]))

        tiles.paint(colours, frames, label)
        canvas.on("click", pick)
        return tiles.position()

    def _paint_checklist(self, canvas: Canvas, held: set[int]) -> int:
        """List every number in use, with its tick, at the foot. Return the rows taken: 0 if too many."""
        count = self.source.in_use
        entry_width = len(f"{count}✓ ")
        across = max((canvas.width + 1) // entry_width, 1)
        rows = ceil(count / across)
        if self.patterns.are_patches or rows > canvas.height - LEAST_TILE_ROWS:
            return 0
        left = (canvas.width + 1 - across * entry_width) // 2
        for index in range(count):
            y, x = divmod(index, across)
            entry = canvas.window(left + x * entry_width, canvas.height - rows + y, entry_width - 1, 1)
            if index == self.source.current:
                entry.fill(GOLD)
            entry.text(len(str(count)) - len(str(index + 1)), 0, self._pattern_label(index, held, gap=""))
            entry.make_button(_pick(index))
        return rows

    def _pattern_label(self, index: int, held: set[int], gap: str) -> list[Span]:
        """Return a pattern's number, and a tick if it is held. The present one's go on gold."""
        number = str(index + 1)
        tick = f"{gap}✓" if index in held else ""
        if index == self.source.current:
            return [(number + tick, DARK)]
        return [(number, TEXT if index < self.source.in_use else DIM), (tick, TEAL)]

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


def _pick(index: int) -> Command:
    return Command("pick", {"number": index + 1})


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
