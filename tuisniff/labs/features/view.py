"""What the features lab shows."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import brief, counted
from tuisniff.drawing.colours import BRIGHT, DIM, GOLD, PINK
from tuisniff.drawing.layout import Layout, Pane, column
from tuisniff.drawing.pictures import mosaic, show
from tuisniff.drawing.tiles import Tiles, paint_thumbnails
from tuisniff.labkit.help import read_help
from tuisniff.labkit.inspecting import (
    inspect_tiles,
)
from tuisniff.labkit.layouts import BoardParts, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.sources.patterns import UNLISTED
from tuisniff.labkit.sources.shapes import ShapeSource
from tuisniff.labkit.view import View
from tuisniff.labs.features import panes
from tuisniff.labs.features.galleries import BLACK, ROOMS, Gallery
from tuisniff.labs.features.lab import Answer, FeaturesLab
from tuisniff.labs.features.measures import KNOWN, SCORES, corners_f1, shapes_f1, strokes_f1
from tuisniff.stimuli.thinning import BOX

HELP = read_help(__file__)
LIGHTED = {"every layer": (1, 2), "strokes": (0,), "corners": (1,), "shapes": (2,)}  # layers, by view
ROOMY = 30  # rows from which a corner's tile shows more
VOICE = 0.2  # the least support for which a shape is named


class FeaturesView(View[FeaturesLab]):
    SUBJECT = "Three layers, with no labels, find strokes, then corners, then whole shapes"
    HINT = "Press ‹space› to watch strokes, corners and whole shapes sharpen out of noise"
    GUIDE = HELP.guide
    PANES = HELP.panes
    VIEWS = tuple(LIGHTED)
    KEPT_DRAWING_HINT = "It joins the shapes in use, and recruits features"

    @property
    def source(self) -> ShapeSource:
        return self.lab.source

    @cached_property
    def galleries(self) -> list[Gallery]:
        sides = 5, 9 if self.height >= ROOMY else 7, BOX + 2
        return [Gallery(self.lab, layer, side) for layer, side in enumerate(sides)]

    @cached_property
    def _answer(self) -> Answer | None:
        """To the drawing or the input, unless steps go too fast to follow."""
        if (drawing := self.look.drawing) is not None and drawing.shape == self.source.pad_shape:
            return self.lab.answer(self.source.framed(drawing))
        return None if self.look.fast else self.lab.answer(self.source.seen)

    # The layout.

    @property
    def sidebar_width(self) -> int:
        size = self.source.size
        if self.width >= 3 * size + 12:
            return size + 2
        return min(size + 2, self.width // 2) if self.source.beside != UNLISTED else 21

    def arrange(self, parts: BoardParts) -> Layout:
        """The galleries have the whole height, for the three curves share one chart in the sidebar."""
        galleries = self._hang(self.width - parts.sidebar_width, self.height)
        return no_charts(replace(parts, learner=galleries))

    def learner(self) -> Layout:
        """The galleries as they fit above the charts of a comparison."""
        return self._hang(self.width // 2, self.height - max(self.height // 4, 6))

    def _hang(self, width: int, height: int) -> Layout:
        scores = [self.lab.measures()[name] for name in SCORES]
        strokes, corners, shapes = (
            Pane(room.name, partial(self._gallery, layer), [(f"score {scores[layer]:.2f}", room.colour)])
            for layer, room in enumerate(ROOMS)
        )
        rows = (self.galleries[1].side + 1) // 2  # of one line of corners
        if height < 16 + rows:
            return column(replace(strokes, size=5), shapes)
        large = height >= 31 and width >= 92
        spare = height - (8 if large else 5) - 4 - rows - 7  # once each gallery has one line
        lines = 1 + (spare % 7 >= rows or spare >= 14 + rows) + spare // 26
        return column(
            replace(strokes, size=8 if large else 5), replace(corners, size=2 + rows * lines), shapes
        )

    def stimuli(self) -> Layout:
        source = self.source
        names = [source.name(index).strip("“”") for index in (source.current, source.beside)]
        title = " and ".join(names) if source.beside != UNLISTED else names[0]
        rows = min(min(self.sidebar_width - 2, source.size) // 2 + 2, self.height * 3 // 5)
        shown = Pane("Input", self._input, title, size=rows)
        key: list[Span] = [("layer", DIM), *((f" {n}", room.colour) for n, room in enumerate(ROOMS, 1))]
        scores = Pane(
            "Scores",
            partial(panes.paint_scores, lab=self.lab, look=self.look),
            key,
            "Score",
            axis=True,
        )
        if self.height - rows < 18 or self.sidebar_width < 26:
            return column(shown, scores)
        in_use = self.lab.settings["use_first"]
        listed = Pane(
            "In use",
            partial(panes.paint_shapes, lab=self.lab),
            f"{brief(in_use)} of {brief(source.stimulus_count)}",
        )
        return column(shown, replace(listed, size=min(in_use + 2, self.height - rows - 8, 14)), scores)

    def charted(self) -> list[Measure]:
        return [shapes_f1, corners_f1, strokes_f1]

    # The panes.

    def _input(self, canvas: Canvas) -> Text:
        source = self.source
        answer = self._answer
        shown = LIGHTED[self.view]
        colours = np.where(source.seen, BRIGHT, BLACK)
        legend: Text = ""
        if answer is not None and np.array_equal(answer.frame, source.seen):
            colours = panes.input_colours(answer, self.lab.learner.layers, shown)
            legend = ["layer", *(span for n in shown for span in ((" ■", panes.GLOWS[n]), f" {n + 1}"))]
            if source.hole.any():
                colours = np.where(source.hole & (colours == BLACK), panes.HOLE, colours)
                colours[panes.filled_in(answer)] = GOLD
                legend = [("■", GOLD), " filled in"]
        # A torus has no edges, so roll it as little as keeps the shape whole in the room that there is.
        for axis, room in enumerate((2 * canvas.height, canvas.width)):
            side = min(max(room, BOX + 2), source.size)
            at = int(source.place[axis])
            wanted = int(np.clip(at * side // source.size, BOX // 2 + 1, side - BOX // 2 - 2))
            colours = np.roll(colours, wanted - at, axis).take(range(side), axis)
        show(canvas, colours, lambda values: values, np.max)
        return legend

    def _gallery(self, layer: int, canvas: Canvas) -> Text:
        gallery = self.galleries[layer]
        look = self.look
        answer = self._answer
        order = gallery.order
        firing = np.flatnonzero(answer.fired[gallery.features][order]) if answer else np.empty(0, int)
        frames = dict.fromkeys(
            firing.tolist() if look.plain else (), GOLD
        )  # where a tile's glow would not show
        reveal = int(firing[0]) if gallery.top and len(firing) else None
        if look.selected is not None and 0 <= look.selected - gallery.first < len(gallery):
            reveal = int(np.argmax(order == look.selected - gallery.first))
            frames[reveal] = PINK
        elif look.fast:
            reveal = 0
        tiles = Tiles(
            canvas, len(gallery), (gallery.side,) * 2, look.viewports[gallery.room.name], reveal=reveal
        )
        tiles.paint(
            gallery.colours(order[tiles.visible], None if answer is None or look.plain else answer.fired),
            frames,
        )
        inspect_tiles(tiles, (gallery.first + order).tolist(), look.selected)
        legend: list[Span] = [(f"{len(firing)} fire", GOLD), " · "] if len(firing) else []
        return [
            *legend,
            f"layer {layer + 1} · ",
            f"{tiles.position()} of {len(gallery)}".removeprefix(" of "),
        ]

    @property
    def units(self) -> int:
        return self.lab.learner.features

    def unit_order(self) -> list[int]:
        return [gallery.first + index for gallery in self.galleries for index in gallery.order.tolist()]

    def default_unit(self) -> int:
        """The first of the top gallery that fires, or else its first."""
        top = self.galleries[-1]
        fired = self._answer.fired[top.features][top.order] if self._answer else [True]
        return top.first + int(top.order[np.argmax(fired)])

    def inspector(self, unit: int) -> Pane:
        paint = partial(panes.paint_inspector, galleries=self.galleries, feature=unit)
        detail = [(f"layer {self.lab.learner.layer_of(unit) + 1}", DIM)]
        return Pane("Inspector", paint, detail, f"Feature {unit + 1}", size=max(self.sidebar_width, 25))

    def pad_colours(self, drawing: np.ndarray) -> np.ndarray:
        """What the top layer expects and the drawing lacks is gold."""
        start = self.source.size // 2 - BOX // 2
        filled = panes.filled_in(self.lab.answer(self.source.framed(drawing)))
        wanted = filled[start : start + BOX, start : start + BOX] & (drawing == -1)
        return np.where(wanted, GOLD, super().pad_colours(drawing))

    def thumbnail(self) -> np.ndarray:
        top = self.galleries[-1]
        return mosaic(top.colours(top.order[:8]), 4)

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        paint_thumbnails(canvas, data["patterns"])
        return f"{counted(len(data['patterns']), 'shape')}, thinned to strokes"

    # The sentences.

    def sentence(self, fast: bool) -> str:
        lab = self.lab
        source = self.source
        # One frame among thousands says little, unless the user chose it or is watching each.
        if not fast and lab.step and (self.look.running or lab.step <= lab.curves.last_command_step):
            answer = self.lab.answer(source.seen)
            if source.beside != UNLISTED:
                return f"Two shapes at once: the top layer {self._vote(answer, 2)}"
            if source.hole.any():
                filled = counted(int((panes.filled_in(answer) & source.hole).sum()), "pixel")
                return f"Part rubbed out: the top layer fills in {filled} and {self._vote(answer)}"
            shown = source.name(source.current)
            return f"Shown {shown}, the top layer {self._vote(answer)}"
        measures = lab.measures()
        if UNLISTED < source.added < lab.settings["use_first"]:
            feature, f1 = lab.best_sign(source.added)
            if f1 < KNOWN:
                return f"Recruiting for {source.name(source.added)}: its best feature scores {f1:.2f}"
            return f"{source.name(source.added)} has recruited feature {feature + 1}, which scores {f1:.2f}"
        names = len(set(source.patterns.classes[: lab.settings["use_first"]].tolist()))
        state = f"{measures['known']} of {counted(names, 'shape')} have a feature of their own"
        if lab.settings.get("suppression") is False:
            return f"No suppression, so rivals learn alike: {state}"
        return f"{state}; the layers score " + ", ".join(f"{measures[name]:.2f}" for name in SCORES)

    def answer(self, drawing: np.ndarray) -> str:
        frame = self.source.framed(drawing)
        if not frame.any():
            return "Draw a shape to see who answers, or press ‹t› to trace one and rub out a part"
        answer = self.lab.answer(frame)
        return f"The top layer {self._vote(answer)}" + (
            "; gold is what it expects" if panes.filled_in(answer).any() else ""
        )

    def _vote(self, answer: Answer, most: int = 1) -> str:
        support = answer.support
        firing = int(answer.fired[self.lab.learner.layers[-1]].sum())
        if not firing:
            return "is silent"
        shares = support / max(support.sum(), 1e-9)
        chosen = [index for index in np.argsort(-support)[:most] if support[index] >= VOICE]
        if not chosen:
            return f"has no name for it, though {counted(firing, 'feature')} fired"
        shapes = self.lab.signs().shapes
        return "votes " + " and ".join(f"{self.source.name(shapes[i])} ({shares[i]:.0%})" for i in chosen)
