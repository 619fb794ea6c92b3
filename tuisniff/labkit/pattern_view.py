"""The sidebar and the preview of any lab whose source is a set of patterns."""

from collections.abc import Callable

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
from tuisniff.labkit.view import Shown, View


class PatternView(View[Shown]):
    @property
    def source(self) -> PatternSource:
        return self.lab.source

    @property
    def patterns(self) -> PatternSet:
        return self.source.patterns

    @property
    def seen(self) -> np.ndarray | None:
        """The last input, unless the user has since turned to another pattern."""
        source = self.source
        return source.seen if self.lab.step and source.dealt[-1] == source.current else None

    @property
    def compared(self) -> np.ndarray:
        """The input that the learner's answer is shown for."""
        return next(
            values for values in (self.look.drawing, self.seen, self.source.clean) if values is not None
        )

    def held(self) -> set[int] | None:
        """The patterns to tick as learned, if the lab can tell."""
        return None

    def stimuli(self) -> Layout:
        source = self.source
        patterns = self.patterns
        number = "" if source.current == UNLISTED else f"#{source.current + 1} "
        height = pair_height(self.sidebar_width - 2, patterns.shape, self.height * 2 // 5 - 2) + 2
        in_use = f"{brief(self.lab.settings['use_first'])} of {brief(len(patterns))}"
        return column(
            Pane("Input", self._input, number + source.name(source.current).strip("“”"), size=height),
            Pane("Patterns", self._patterns, in_use if patterns.photograph is None else "a sample"),
        )

    def _input(self, canvas: Canvas) -> Text:
        pair(canvas, ("clean", self.source.clean, greys), ("as seen", self.seen, greys))
        return ""

    def _patterns(self, canvas: Canvas) -> Text:
        """The set as thumbnails: bright if in use, the present one framed."""
        patterns = self.patterns
        current = self.source.current
        in_use = self.lab.settings["use_first"]
        held = self.held()
        roomy = canvas.height > 14
        viewport = self.look.viewports["Patterns"]
        reveal = None if self.look.running or current == UNLISTED else current
        tiles = Tiles(canvas, len(patterns), patterns.shape, viewport, labelled=roomy, reveal=reveal)
        values = tiles.sample(patterns.values)
        colours = np.where((tiles.visible < in_use)[:, None, None], greys(values), shade(values, FADED))

        def label(canvas: Canvas, index: int) -> None:
            framed = index == current
            tick = " ✓" if held and index in held else ""
            ink = DARK if framed else int(category(patterns.classes[index])) if index < in_use else BORDER
            canvas.text(0, 0, [(str(index + 1), ink), (tick, DARK if framed else TEAL)])

        def pick(x: int, y: int) -> Command | None:
            index = tiles.under(x, y)
            return None if index is None else Command("pick", {"number": index + 1})

        mats = {index: MAT for index in tiles.visible.tolist() if index < in_use and index != current}
        tiles.paint(colours, mats | {current: GOLD}, label if roomy else None)
        canvas.on("click", pick)
        legend: Text = "bright: in use" if held is None else ["bright: in use · ", ("✓", TEAL), " held"]
        return tiles.position() or legend

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        patterns = PatternSet(data)
        if patterns.photograph is not None:
            show(canvas, patterns.photograph, greys)
            return "patches of a photograph"
        paint_thumbnails(canvas, patterns.values)
        return f"{counted(len(patterns), 'pattern')}, {patterns.shape[1]}x{patterns.shape[0]}"


def greys(values: np.ndarray) -> np.ndarray:
    return shade(values, GREYS)


def category(classes: np.ndarray) -> np.ndarray:
    return np.where(classes < 0, TEXT, CATEGORIES[classes % len(CATEGORIES)])


def pair(
    canvas: Canvas, *pictures: tuple[str, np.ndarray | None, Callable[[np.ndarray], np.ndarray]]
) -> None:
    """Two pictures side by side, each with a caption above it."""
    half = (canvas.width - 1) // 2
    for x, (caption, values, colour) in zip((0, canvas.width - half), pictures, strict=True):
        part = canvas.window(x, 0, half)
        part.centre(0, caption, DIM)
        if values is None:
            part.centre(part.height // 2, "–", BORDER)
        else:
            show(part.window(0, 1), values, colour)


def pair_height(width: int, shape: tuple[int, ...], most: int) -> int:
    """The rows that `pair` can fill, given `width` columns and at `most` so many rows."""
    scale = min((width - 1) // 2 / shape[1], 2 * (most - 1) / shape[0])
    return 1 + max(int(np.ceil(shape[0] * (int(scale) or scale) / 2)), 1)
