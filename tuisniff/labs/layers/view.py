"""What the layers lab shows."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BORDER, BRIGHT, DARK, DIM, GOLD, TEAL, TEXT
from tuisniff.drawing.layout import Layout, Pane, column, row
from tuisniff.drawing.pictures import Picture, shrink
from tuisniff.drawing.tiles import paint_thumbnails
from tuisniff.labkit.commands import Command
from tuisniff.labkit.help import read_help
from tuisniff.labkit.inspecting import (
    inspect_picture,
    move_by_rows,
)
from tuisniff.labkit.layouts import BoardParts, charts_below, charts_beside, charts_in_sidebar, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.view import View
from tuisniff.labs.layers import guesses, maps
from tuisniff.labs.layers.inspector import NEURON, TARGET, describe, paint_neuron
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.measures import FALSE_ALARM, HIT, MISS, alive, f1_layer_1, firing, outcomes
from tuisniff.models.layers.wiring import FAST, SLOW
from tuisniff.stimuli.movies import CLIP, DIRECTION_NAMES, MOVING, movie

HELP = read_help(__file__)
TALL = 28  # rows from which the curves have a strip of their own
NARROWEST = 12  # columns for the scores, beside the movie and the guess
SCORES_HEIGHT = 11  # of the scores' pane, in a column
SCORES_WIDTH = 34  # and in a row


class LayersView(View[LayersLab]):
    SUBJECT = "Neurons watch a movie, and each learns to guess a spot that it cannot see"
    HINT = "Press ‹space› and watch the guess come to look like the movie; ‹-› slows it down"
    GUIDE = HELP.guide
    PANES = HELP.panes
    VIEWS = ("guesses", "outcomes", "skill", "directions", "integrators")
    BRUSH = 2

    @property
    def _rows(self) -> int:
        """The height of the layers' panes."""
        return self.height if self.height < TALL else (self.height - max(self.height // 6, 6)) // 2 * 2

    @property
    def _guessing(self) -> bool:
        """The inspector walks among the neurons, so while it is open they are shown where they sit."""
        return self.view == "guesses" and self.look.selected is None

    @property
    def _square(self) -> int:
        """The width of the movie, and of the guess beside it: whole cells to a pixel, if little is lost."""
        room = min((self.width - NARROWEST) // 2 - 2, 2 * (self._rows - 2))
        size = self.lab.size
        return (room // size * size if room >= size and room % size < size / 4 else room) + 2

    @property
    def sidebar_width(self) -> int:
        if self._guessing:
            return self._square
        return min(max(self.width - (3 * self._rows - 8), self.width // 4, 26), self.width * 2 // 5)

    def arrange(self, parts: BoardParts) -> Layout:
        if self._guessing:
            return self._arrange_guesses(parts)
        if self.height >= TALL:
            if not parts.tool:
                parts = replace(parts, sidebar=column(parts.sidebar, self._scores_pane(SCORES_HEIGHT)))
            return charts_below(parts, self.height - self._rows)
        if parts.tool:
            return no_charts(parts)  # a tool needs the whole height
        return charts_in_sidebar(parts.with_small_panes(parts.charts[0]), height=6)

    def _arrange_guesses(self, parts: BoardParts) -> Layout:
        """The movie and layer 1's guess are squares of one size, and the rest goes beside and below them."""
        spare = self.width - parts.sidebar_width - self._square
        if spare < NARROWEST:
            return no_charts(parts)
        if self.height < TALL:
            chart = replace(parts.charts[0], title="L1")
            return charts_beside(parts.with_small_panes(self._scores_pane(SCORES_HEIGHT), chart), spare)
        pictures = charts_beside(parts.with_small_panes(self._guess(2), self._guess(3)), spare)
        charts = row(self._scores_pane(SCORES_WIDTH), *parts.charts, size=self.height - self._rows)
        return column(pictures, charts)

    def _scores_pane(self, size: int) -> Pane:
        return Pane("Scores", self._scores, size=size)

    def stimuli(self) -> Layout:
        source = self.lab.source
        moving = source.position % CLIP < MOVING
        return Pane("Movie", self._movie, f"going {DIRECTION_NAMES[source.direction]}" if moving else "blank")

    def _movie(self, canvas: Canvas) -> Text:
        lab = self.lab
        shown = (
            np.where(lab.source.seen, 2, lab.source.frame())
            if lab.source.seen.any()
            else lab.source.frame() * 2
        )
        picture = Picture(canvas, shown.shape, self.look.viewports["Movie"], fill=True)
        picture.paint(np.array([maps.NIGHT, BORDER, BRIGHT])[picture.sample(shown, np.max)])
        if not shown.any():
            canvas.centre(canvas.height // 2, [("between clips", DIM, maps.NIGHT)])
        self._mark(picture, 0)
        canvas.on("click", lambda x, y: Command("pick", {"by": 1}))
        legend: list[Span] = []
        for way, arrow in enumerate(maps.ARROWS):
            ink = TEXT if way < lab.settings["use_first"] else BORDER
            legend += [" ", (arrow, DARK, GOLD) if way == lab.source.direction else (arrow, ink)]
        return legend[1:]

    def _scores(self, canvas: Canvas) -> Text:
        whole, *layers = self.lab.scores()
        named = [(f"layer {number}", score.f1, TEAL) for number, score in enumerate(layers, 1)]
        narrow = canvas.width < 22
        pitch = 2 if narrow or canvas.height >= 7 else 1
        top = max((canvas.height - 3 * pitch - 1 - narrow) // 2, 0)
        for index, (name, value, ink) in enumerate([*named, ("chance", whole.control, DIM)]):
            y, x = top + pitch * index, 0 if narrow else 9
            canvas.text(0 if narrow else 1, y, name, TEXT if ink == TEAL else DIM)
            canvas.text(x, y + narrow, [*meter(value, canvas.width - x - 6 + narrow, ink), f" {value:.2f}"])
        return "out of 1" if narrow else "F1: 1 would be perfect"

    def learner(self) -> Layout:
        if self._guessing:
            return self._guess(1)
        word = "scores " if self.width >= 110 else ""
        first, second, third = (
            Pane(f"Layer {number}", partial(self._layer, number), f"{word}{score.f1:.2f}")
            for number, score in enumerate(self.lab.scores()[1:], 1)
        )
        first.detail = f"scores {self.lab.scores()[1].f1:.2f}"
        return row(column(first, weight=self._rows - 3), column(second, third, weight=self._rows / 2 - 1))

    @cached_property
    def _spikes(self) -> np.ndarray:
        drawing = self.look.drawing
        return self.lab.learner.spikes if drawing is None else self.lab.rehearse(drawing)

    def _guess(self, number: int) -> Pane:
        network = self.lab.learner
        name = "Guess" if number == 1 else f"Guess {number}"
        orderly = self.lab.settings["targets"] == "earlier"

        def paint(canvas: Canvas) -> Text:
            levels = guesses.guessed(network, self._spikes, number)
            picture = Picture(canvas, levels.shape, self.look.viewports[name], fill=True, fine=True)
            picture.paint(guesses.COLOURS[picture.sample(levels, np.max)])

            def guesser(row: int, column: int) -> int:
                return guesses.guesser(network, self._spikes, number, (row, column)) - self._pixels

            inspect_picture(picture, guesser)
            return guesses.KEY if number == 1 else f"of layer {number - 1}" if orderly else ""

        return Pane(name, paint, "of the movie" if number == 1 and orderly else "", f"Layer {number}'s guess")

    @cached_property
    def _colouring(self) -> maps.Colouring:
        lab = self.lab
        network = self.lab.learner
        drawing = self.look.drawing
        if drawing is not None or self.view in ("guesses", "outcomes"):
            spikes = self._spikes
            rows, columns = network.places.astype(int).T
            return maps.by_outcome(outcomes(network, spikes), spikes[rows * lab.size + columns])
        if self.view == "skill":
            return maps.by_skill(lab.tally.skill())
        if self.view == "directions":
            return maps.by_direction(maps.direction_tuning(network, lab.tally.fired))
        return maps.by_integrator(network.signals[[FAST, SLOW]].max(axis=0))

    def _layer(self, number: int, canvas: Canvas) -> Text:
        layer = self.lab.learner.layers[number]
        seats = maps.seating(layer)
        chosen = self._chosen
        here = chosen is not None and layer.start <= chosen < layer.stop
        reveal = maps.seat(layer, chosen) if here and chosen else None
        picture = Picture(
            canvas, seats.shape, self.look.viewports[f"Layer {number}"], fill=True, reveal=reveal
        )
        picture.paint(self._colouring.paint(maps.sampler(picture, layer)))
        self._mark(picture, number)
        inspect_picture(picture, lambda row, column: int(seats[row, column]) - self._pixels)
        if here:
            move_by_rows(canvas, layer.side * layer.depth)
        if (number == 1 or self.look.maximised) and canvas.width > 28:
            return self._colouring.legend
        return f"{layer.stop - layer.start:,} neurons" if canvas.width > 15 else ""

    def _mark(self, picture: Picture, number: int) -> None:
        """Show the inspected neuron and its target, if they are in this layer."""
        network = self.lab.learner
        chosen = self._chosen
        marks = [] if chosen is None else [(network.targets[chosen], TARGET), (chosen, NEURON)]
        for neuron, (glyph, ink) in marks:
            if network.layer_of(neuron) == number:
                picture.mark(*maps.seat(network.layers[number], neuron), glyph, ink)

    def charted(self) -> list[Measure]:
        # Random weights fire whole regions of the deeper layers together, which scores as well as skill.
        return [f1_layer_1, alive, firing]

    # The inspector's units are the neurons that are not pixels.

    @property
    def _pixels(self) -> int:
        return self.lab.size**2

    @property
    def _chosen(self) -> int | None:
        unit = self.look.selected
        return None if unit is None else min(unit, self.units - 1) + self._pixels

    @property
    def units(self) -> int:
        return self.lab.learner.layers[-1].stop - self._pixels

    def default_unit(self) -> int:
        return int(self.lab.tally.hits[self._pixels :].argmax())

    def inspector(self, unit: int) -> Pane:
        neuron = min(unit, self.units - 1) + self._pixels
        paint = partial(paint_neuron, lab=self.lab, neuron=neuron)
        return Pane("Inspector", paint, title=f"{NEURON[0]} {describe(self.lab, neuron)}")

    def sentence(self, fast: bool) -> str:
        lab = self.lab
        if fast:
            fired, wanted, right, _ = lab.tally.totals.sum(axis=(0, 1)).tolist()
            return (
                f"{right / max(fired, 1):.0%} of guesses are right, and a neuron notices its target "
                f"{right / max(wanted, 1):.0%} of the time"
            )
        shape = "Your drawing" if lab.source.drawn.any() else "A shape" if lab.source.data else "A bar"
        scene = (
            f"{shape} heads {DIRECTION_NAMES[lab.source.direction]}"
            if lab.source.frame().any()
            else "A blank frame"
        )
        return f"{scene}: {self._count(lab.learner.spikes)}"

    def answer(self, drawing: np.ndarray) -> str:
        if not (drawing > 0).any():
            return "Draw a shape, and ‹enter› sets it moving"
        spikes = self.lab.rehearse(drawing)
        return f"Heading {DIRECTION_NAMES[self.lab.source.direction]}: {self._count(spikes)}"

    def _count(self, spikes: np.ndarray) -> str:
        if self._guessing and self.lab.settings["targets"] == "earlier":
            right, wrong, missed = guesses.counts(guesses.guessed(self.lab.learner, spikes, 1))
            if not right + missed:
                return f"nothing is lit, and {wrong:,} dark pixels are guessed"
            return f"{right:,} of {right + missed:,} lit pixels guessed, and {wrong:,} dark ones"
        counts = np.bincount(outcomes(self.lab.learner, spikes)[self._pixels :], minlength=4).tolist()
        return f"in all layers {counts[HIT]:,} right, {counts[FALSE_ALARM]:,} wrong, {counts[MISS]:,} missed"

    def thumbnail(self) -> np.ndarray:
        seats = maps.seating(self.lab.learner.layers[1])
        return maps.by_skill(self.lab.tally.skill()).paint(
            lambda values, reduce: shrink(values[seats], 2, reduce)
        )

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        shapes = data.get("shapes", movie(0, 0, 4 * CLIP, 24)[::CLIP])
        paint_thumbnails(canvas, shapes[:100] * 2.0 - 1)
        return f"{len(shapes):,} shapes to move" if data else "drifting bars"
