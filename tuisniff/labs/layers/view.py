"""The layers lab's view: which panes it has, how large they are, and its sentences.

Each neuron learns to fire when its *target*, a pixel or another neuron some way off, does. A layer's *guess*
is its spikes, drawn where their targets are, and its *map* shows its neurons where they lie. A neuron's
*outcome* is a hit, a false alarm, a miss or silence; its *skill* is its own F1; and its *integrators* are
fading traces of its spikes. The frame's pixels count as the first neurons, and a *unit* is a neuron's number
without them.

The *board* is the area that the panes share, `width` by `height` terminal cells. `self.view` is the one of
`VIEWS` that the user chose with `v`, and `self.look` holds the rest of the screen's state, such as the
inspected unit and the drawing in progress.
"""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.layout import Layout, Pane, column, row
from tuisniff.drawing.pictures import shrink
from tuisniff.drawing.tiles import paint_thumbnails
from tuisniff.labkit.help import read_help
from tuisniff.labkit.layouts import BoardParts, charts_below, charts_beside, charts_in_sidebar, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.view import View
from tuisniff.labs.layers import guesses, maps, panes
from tuisniff.labs.layers.inspector import NEURON_MARK, neuron_name, paint_neuron
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.measures import FALSE_ALARM, HIT, MISS, alive, f1_layer_1, firing, outcomes
from tuisniff.models.layers.wiring import FAST, SLOW
from tuisniff.stimuli.movies import CLIP, DIRECTION_NAMES, MOVING, movie

HELP = read_help(__file__)
BORDERS = 2  # the cells that a pane's frame takes, each way
TALL_BOARD = 28  # rows from which the charts have a strip of their own
LOWEST_CHART = 6
NARROWEST_SIDEBAR = 26
NARROWEST_SCORES = 12  # beside the movie and the guess
SCORES_HEIGHT = 11  # of the scores' pane, in a column
SCORES_WIDTH = 34  # and in a row
WORDY_TITLES_WIDTH = 110  # from which the small maps' titles say "scores" too
PREVIEWED_SHAPES = 100


class LayersView(View[LayersLab]):
    """Shows the movie beside the first layer's guess at it, or beside a map of each layer's neurons."""

    SUBJECT = "Neurons watch a movie, and each learns to guess a spot that it cannot see"
    HINT = "Press ‹space› and watch the guess come to look like the movie; ‹-› slows it down"
    GUIDE = HELP.guide
    PANES = HELP.panes
    VIEWS = ("guesses", "outcomes", "skill", "directions", "integrators")
    BRUSH = 2  # the size of brush that the drawing pad starts with

    @property
    def _shows_guesses(self) -> bool:
        """Whether the layers' guesses are shown, and not their maps."""
        # The inspector moves among the neurons, so while it is open their maps are shown instead.
        return self.view == "guesses" and self.look.selected is None

    @property
    def _guesses_earlier_layer(self) -> bool:
        """Whether each layer's targets are in the layer before it."""
        return self.lab.settings["targets"] == "earlier"

    @cached_property
    def _spikes(self) -> np.ndarray:
        """The spikes for the drawing in progress, or else those of the last step."""
        drawing = self.look.drawing
        return self.lab.learner.spikes if drawing is None else self.lab.rehearse(drawing)

    # The layout.

    @property
    def _maps_height(self) -> int:
        """The height of the layers' panes. Above a strip of charts it is even, so that two can share it."""
        if self.height < TALL_BOARD:
            return self.height
        height = self.height - max(self.height // 6, LOWEST_CHART)
        return height - height % 2

    @property
    def _movie_width(self) -> int:
        """The width of the movie's pane, and of the guess beside it."""
        by_width = (self.width - NARROWEST_SCORES) // 2 - BORDERS
        by_height = 2 * (self._maps_height - BORDERS)
        side = min(by_width, by_height)
        size = self.lab.size
        if side >= size and side % size < size / 4:  # whole cells to a pixel, if little is lost
            side -= side % size
        return side + BORDERS

    @property
    def sidebar_width(self) -> int:
        """The width of the sidebar, which holds the movie."""
        if self._shows_guesses:
            return self._movie_width
        maps_width = 3 * self._maps_height - 8  # for a square map, beside two of half its side
        wanted = max(self.width - maps_width, self.width // 4, NARROWEST_SIDEBAR)
        return min(wanted, self.width * 2 // 5)

    def arrange(self, parts: BoardParts) -> Layout:
        """Lay out the sidebar, the layers and the charts. An open `tool` takes the sidebar's place."""
        if self._shows_guesses:
            return self._arrange_guesses(parts)
        if self.height >= TALL_BOARD:
            if not parts.tool:
                parts = replace(parts, sidebar=column(parts.sidebar, self._scores_pane(SCORES_HEIGHT)))
            return charts_below(parts, self.height - self._maps_height)
        if parts.tool:
            return no_charts(parts)  # a tool needs the whole height
        return charts_in_sidebar(parts.with_small_panes(parts.charts[0]), height=LOWEST_CHART)

    def _arrange_guesses(self, parts: BoardParts) -> Layout:
        """Make the movie and layer 1's guess squares of one size, and put the rest beside and below them."""
        spare = self.width - parts.sidebar_width - self._movie_width
        if spare < NARROWEST_SCORES:
            return no_charts(parts)
        if self.height < TALL_BOARD:
            chart = replace(parts.charts[0], title="L1")
            return charts_beside(parts.with_small_panes(self._scores_pane(SCORES_HEIGHT), chart), spare)
        pictures = charts_beside(parts.with_small_panes(self._guess_pane(2), self._guess_pane(3)), spare)
        charts = row(self._scores_pane(SCORES_WIDTH), *parts.charts, size=self.height - self._maps_height)
        return column(pictures, charts)

    # The panes.

    def stimuli(self) -> Layout:
        """Return the sidebar's pane, which is the movie."""
        source = self.lab.source
        is_moving = source.position % CLIP < MOVING  # each clip ends with blank frames
        detail = f"going {DIRECTION_NAMES[source.direction]}" if is_moving else "blank"
        return Pane("Movie", partial(panes.paint_movie, lab=self.lab, look=self.look), detail)

    def learner(self) -> Layout:
        """Return the main panes: layer 1's guess, or else the maps of all three layers."""
        if self._shows_guesses:
            return self._guess_pane(1)
        # A square pane is about twice as wide as it is high, so these weights keep all three maps square.
        large = column(self._layer_pane(1), weight=self._maps_height - 3)
        small = column(self._layer_pane(2), self._layer_pane(3), weight=self._maps_height / 2 - 1)
        return row(large, small)

    def _scores_pane(self, size: int) -> Pane:
        return Pane("Scores", partial(panes.paint_scores, lab=self.lab), size=size)

    def _guess_pane(self, number: int) -> Pane:
        """Return the pane of the guess of layer `number`."""
        detail = ""
        legend: Text = ""
        if number == 1:
            name = "Guess"
            legend = guesses.KEY
            if self._guesses_earlier_layer:
                detail = "of the movie"
        else:
            name = f"Guess {number}"
            if self._guesses_earlier_layer:
                legend = f"of layer {number - 1}"

        def paint(canvas: Canvas) -> Text:
            panes.paint_guess(canvas, self.lab, number, self._spikes, self.look.viewports[name])
            return legend

        return Pane(name, paint, detail, title=f"Layer {number}'s guess")

    def _layer_pane(self, number: int) -> Pane:
        """Return the pane of the map of layer `number`, with its F1 in the title."""

        def paint(canvas: Canvas) -> Text:
            return panes.paint_layer(canvas, self.lab, number, self._colouring, self.look)

        detail = f"{self.lab.scores()[number].f1:.2f}"
        if number == 1 or self.width >= WORDY_TITLES_WIDTH:
            detail = f"scores {detail}"
        return Pane(f"Layer {number}", paint, detail)

    @cached_property
    def _colouring(self) -> maps.MapColouring:
        """How the maps are coloured: as the chosen view says, or by outcome while the user draws."""
        lab = self.lab
        network = lab.learner
        if self.look.drawing is not None or self.view in ("guesses", "outcomes"):
            rows, columns = network.places.astype(int).T
            is_under_shape = self._spikes[rows * lab.size + columns]
            return maps.by_outcome(outcomes(network, self._spikes), is_under_shape)
        if self.view == "skill":
            return maps.by_skill(lab.tally.skill())
        if self.view == "directions":
            return maps.by_direction(maps.direction_tuning(network, lab.tally.fired))
        return maps.by_integrator(network.signals[[FAST, SLOW]].max(axis=0))

    def charted(self) -> list[Measure]:
        """Return the measures to chart: layer 1's F1, and the shares of neurons in use and firing at once."""
        # The deeper layers' F1 is left out: random weights fire whole regions of them together, which scores
        # as well as skill does.
        return [f1_layer_1, alive, firing]

    # The inspector.

    @property
    def units(self) -> int:
        """How many neurons can be inspected."""
        return self.lab.units

    def default_unit(self) -> int:
        """Return the unit that the inspector opens on, which is the one with the most hits."""
        return int(self.lab.tally.hits[self.lab.pixels :].argmax())

    def inspector(self, unit: int) -> Pane:
        """Return the pane that shows one neuron close up."""
        neuron = self.lab.neuron_of(unit)
        glyph, _ = NEURON_MARK
        paint = partial(paint_neuron, lab=self.lab, neuron=neuron)
        return Pane("Inspector", paint, title=f"{glyph} {neuron_name(self.lab, neuron)}")

    # Sentences and pictures.

    def sentence(self, fast: bool) -> str:
        """Return the status line: on the last step or, if steps go too `fast` to read, on the recent ones."""
        if not fast:
            return f"{self._describe_frame()}: {self._describe_spikes(self.lab.learner.spikes)}"
        # `totals` is (recent steps, layers, counts). `wanted` counts the targets' spikes.
        fired, wanted, hits, _ = self.lab.tally.totals.sum(axis=(0, 1)).tolist()
        precision = hits / max(fired, 1)
        recall = hits / max(wanted, 1)
        return (
            f"{precision:.0%} of guesses are right, and a neuron notices its target {recall:.0%} of the time"
        )

    def answer(self, drawing: np.ndarray) -> str:
        """Return the status line while the user draws: how well the drawing would be guessed as it moves."""
        if not (drawing > 0).any():
            return "Draw a shape, and ‹enter› sets it moving"
        spikes = self.lab.rehearse(drawing)
        return f"Heading {DIRECTION_NAMES[self.lab.source.direction]}: {self._describe_spikes(spikes)}"

    def _describe_frame(self) -> str:
        """Say what is moving in the present frame, and which way."""
        source = self.lab.source
        if not source.frame().any():
            return "A blank frame"
        if source.drawn.any():
            shape = "Your drawing"
        elif source.data:  # the user opened a file of shapes
            shape = "A shape"
        else:
            shape = "A bar"
        return f"{shape} heads {DIRECTION_NAMES[source.direction]}"

    def _describe_spikes(self, spikes: np.ndarray) -> str:
        """Count the guessed pixels, if the guess at the movie is shown, or else all the outcomes."""
        network = self.lab.learner
        if self._shows_guesses and self._guesses_earlier_layer:
            right, wrong, missed = guesses.count_places(guesses.guess_levels(network, spikes, 1))
            lit = right + missed
            if not lit:
                return f"nothing is lit, and {wrong:,} dark pixels are guessed"
            return f"{right:,} of {lit:,} lit pixels guessed, and {wrong:,} dark ones"
        counts = np.bincount(outcomes(network, spikes)[self.lab.pixels :], minlength=4).tolist()
        return f"in all layers {counts[HIT]:,} right, {counts[FALSE_ALARM]:,} wrong, {counts[MISS]:,} missed"

    def thumbnail(self) -> np.ndarray:
        """Return the first layer's map of skill, at half size."""
        grid = maps.neuron_grid(self.lab.learner.layers[1])
        colouring = maps.by_skill(self.lab.tally.skill())
        return colouring.paint(lambda values, reduce: shrink(values[grid], 2, reduce))

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        """Paint the shapes of some data that the user may open, or else the usual bars. Return a caption."""
        bars = movie(0, 0, 4 * CLIP, 24)[::CLIP]  # the first frames of four clips, 24 pixels across
        shapes = data.get("shapes", bars)
        paint_thumbnails(canvas, shapes[:PREVIEWED_SHAPES] * 2.0 - 1)
        return f"{len(shapes):,} shapes to move" if data else "drifting bars"
