"""The layers lab's view: which panes it has, and how large they are.

Each neuron learns to fire when its *target*, a pixel or another neuron, does. A *guess* is spikes, drawn
where their targets are, and a layer's *map* shows its neurons where they lie. A neuron's *outcome* is a hit,
a false alarm, a miss or silence; its *skill* is its own F1; and its *integrators* are fading traces of its
spikes. The frame's pixels count as the first neurons, and a *unit* is a neuron's number without them.

The *board* is the area that the panes share, `width` by `height` terminal cells. `self.view` is the one of
`VIEWS` that the user chose with `v`, and `self.look` holds the rest of the screen's state, such as the
inspected unit and the drawing in progress.
"""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import DIM, GOLD, TEAL
from tuisniff.drawing.layout import Layout, Pane, column, row
from tuisniff.drawing.tiles import paint_thumbnails
from tuisniff.labkit.commands import Command
from tuisniff.labkit.help import read_help
from tuisniff.labkit.layouts import BoardParts, charts_below, charts_beside, charts_in_sidebar, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.view import View
from tuisniff.labs.layers import guesses, maps, panes, scenes, sentences
from tuisniff.labs.layers.exam import RADIUS
from tuisniff.labs.layers.inspector import NEURON_MARK, neuron_name, paint_neuron, paint_weights
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.measures import alive, filled_in, firing, guessed, outcomes
from tuisniff.models.layers.circuit import FAST, SLOW
from tuisniff.stimuli.movies import CLIP, movie

TESTED_WIDTH = 2 * RADIUS + 1  # of the patch that the scores are for
HELP = read_help(__file__)
BORDERS = 2  # the cells that a pane's frame takes, each way
TALL_BOARD = 28  # rows from which the charts have a strip of their own
CROWDED_WIDTH = 100  # columns below which a low board cannot show every pane beside a whole movie
LOWEST_CHART = 6
NARROWEST_SIDEBAR = 26
NARROWEST_LAYERS = 20  # for each layer's own guess, beside the movie and the whole guess
FOOTER_ROWS = 2  # under the movie and the guess, on a board that has no strip of charts
SCORES_HEIGHT = 8  # of the scores' pane, in a column
SCORES_WIDTH = 36  # and in a row
PREVIEWED = 100  # shapes or frames


class LayersView(View[LayersLab]):
    """Shows the movie beside the network's guess at it, or beside a map of each layer's neurons."""

    SUBJECT = "A network learns how shapes move, until it can draw what a patch hides"
    HINT = "Press ‹space›, and watch it learn to draw what slides behind the blue patch"
    GUIDE = HELP.guide
    PANES = HELP.panes
    VIEWS = ("guesses", "weights", "outcomes", "skill", "directions", "integrators")
    BRUSH = 2  # the size of brush that the drawing pad starts with

    @cached_property
    def _scene(self) -> scenes.Scene:
        return scenes.scene_for(self.lab, self.look)

    @cached_property
    def _measures(self) -> dict[str, float]:
        return self.lab.shown_measures(self.look.running)

    # The layout.

    @property
    def _shows_maps(self) -> bool:
        return self.view not in ("guesses", "weights")

    @property
    def _is_crowded(self) -> bool:
        """Whether the movie must shrink, because a small board is to show every pane."""
        is_small = self.height < TALL_BOARD and self.width < CROWDED_WIDTH
        return is_small and not self.look.calm and self.view == "guesses"

    @property
    def _pictures_height(self) -> int:
        """The height of the main panes. Above a strip of charts it is even, so that two can share it."""
        if self.height < TALL_BOARD:
            return self.height
        height = self.height - max(self.height // 5, LOWEST_CHART)
        return height - height % 2

    @property
    def sidebar_width(self) -> int:
        """The width of the sidebar, which holds the movie. Beside the guess, it is as wide as that."""
        if self._shows_maps:
            return max(self.width // 4, min(self.lab.size + BORDERS, self.width * 2 // 5), NARROWEST_SIDEBAR)
        if self._is_crowded:
            return NARROWEST_SIDEBAR
        square = 2 * (self._pictures_height - BORDERS) + BORDERS
        has_room_for_layers = self.width - 2 * square >= NARROWEST_LAYERS and not self.look.calm
        return square if has_room_for_layers else self.width // 2

    def arrange(self, parts: BoardParts) -> Layout:
        """Lay out the sidebar, the layers and the charts. An open `tool` takes the sidebar's place."""
        if self.look.calm:
            parts = parts.with_small_panes(parts.charts[0])
        if self._is_crowded and not parts.tool:
            return self._arrange_crowded(parts)
        if not self._shows_maps:
            return self._arrange_pictures(parts)
        if self.height >= TALL_BOARD:
            if not parts.tool and not self.look.calm:
                parts = replace(parts, sidebar=column(parts.sidebar, self._scores_pane(SCORES_HEIGHT)))
            return charts_below(parts, self.height - self._pictures_height)
        if parts.tool:
            return no_charts(parts)  # a tool needs the whole height
        return charts_in_sidebar(parts.with_small_panes(parts.charts[0]), height=LOWEST_CHART)

    def _arrange_crowded(self, parts: BoardParts) -> Layout:
        """Put a chart under a small movie, and each layer's own guess beside the whole guess."""
        layers = column(*map(self._layer_guess_pane, self.lab.layer_numbers), size=NARROWEST_LAYERS)
        parts = replace(parts, learner=row(parts.learner, layers))
        return charts_in_sidebar(parts.with_small_panes(parts.charts[0]), height=LOWEST_CHART)

    def _arrange_pictures(self, parts: BoardParts) -> Layout:
        """Give the movie and the guess all the room that they can use, and put the rest beside and below."""
        spare = self.width - parts.sidebar_width - self.sidebar_width
        if spare >= NARROWEST_LAYERS and self.view == "guesses" and not (self.look.calm or self._is_crowded):
            layers = [self._layer_guess_pane(number) for number in self.lab.layer_numbers]
            pictures = charts_beside(parts.with_small_panes(*layers), spare)
        else:
            pictures = no_charts(parts)
        if self.height < TALL_BOARD:
            return pictures
        strip = parts.charts if self.look.calm else [self._scores_pane(SCORES_WIDTH), *parts.charts]
        return column(pictures, row(*strip, size=self.height - self._pictures_height))

    def _split_footer(self, canvas: Canvas) -> tuple[Canvas, Canvas]:
        """Return the part of a pane for a frame, and the rows under it, if it can spare any."""
        height = canvas.height
        if self.height < TALL_BOARD and 2 * (height - FOOTER_ROWS) >= min(self.lab.size, canvas.width):
            height -= FOOTER_ROWS
        return canvas.window(height=height), canvas.window(0, height)

    # The panes.

    def stimuli(self) -> Layout:
        """Return the sidebar's pane, which is the movie."""
        lab = self.lab

        def paint(canvas: Canvas) -> Text:
            picture, footer = self._split_footer(canvas)
            if self._scene.hidden.any():
                footer.centre(0, "the network cannot see the blue", DIM)
                footer.centre(1, "move it with the arrows or mouse", DIM)
            elif lab.source.has_patch:
                footer.centre(0, "click to put a patch on", DIM)
            return panes.paint_movie(picture, lab, self._scene, self.look)

        detail = ""
        if scenes.is_slow_motion(self.look):
            detail = "in slow motion, as it learns"
        elif lab.source.is_held_out(np.array(self._scene.position)):
            detail = "kept for testing"
        elif "label" in lab.source.data and "footage" not in lab.source.data:
            detail = "stills, made to drift"
        return Pane("Movie", paint, detail)

    def learner(self) -> Layout:
        """Return the main panes: the guess, the weights, or else the maps of all the layers."""
        if self.view == "guesses":
            return self._guess_pane()
        if self.view == "weights":
            return Pane("Weights", partial(paint_weights, lab=self.lab), "of a place in layer 1")
        first, *deeper = (self._layer_pane(number) for number in self.lab.layer_numbers)
        if len(deeper) < 2:
            return row(first, *deeper)
        # A square pane is about twice as wide as it is high, so these weights keep all three maps square.
        large = column(first, weight=self._pictures_height - 3)
        return row(large, column(*deeper, weight=self._pictures_height / 2 - 1))

    def _guess_pane(self) -> Pane:
        def paint(canvas: Canvas) -> Text:
            picture, footer = self._split_footer(canvas)
            self._paint_footer_scores(footer)
            return panes.paint_guess(picture, self.lab, self._scene, self.look)

        width = self.lab.settings.get("patch_width", 0)
        if width not in (0, TESTED_WIDTH):
            return Pane("Guess", paint, f"scored at width {TESTED_WIDTH}")
        return Pane("Guess", paint, title="The network's guess")

    def _paint_footer_scores(self, footer: Canvas) -> None:
        """Paint the score that matters now, above that of the trivial method which it must beat."""
        below = footer.window(0, 1)
        if self.lab.source.hidden.any():
            panes.paint_score(footer, "filled in", self._measures["filled_in"], GOLD)
            panes.paint_score(below, "a blur", self._measures["blur"], DIM)
        else:
            panes.paint_score(footer, "guessed", self._measures["guessed"], TEAL)
            panes.paint_score(below, "last frame", self._measures["last_frame"], DIM)

    def _layer_guess_pane(self, number: int) -> Pane:
        """Return the pane of what layer `number` alone guesses."""
        name = f"Guess {number}"

        def paint(canvas: Canvas) -> Text:
            panes.paint_layer_guess(canvas, self.lab, self._scene, number, self.look.viewports[name])
            return f"hears {self.lab.learner.layers[number].reach} away"

        return Pane(name, paint, title=f"Layer {number} alone")

    def _scores_pane(self, size: int) -> Pane:
        return Pane("Scores", lambda canvas: panes.paint_scores(canvas, self._measures), size=size)

    def _layer_pane(self, number: int) -> Pane:
        """Return the pane of the map of layer `number`."""

        def paint(canvas: Canvas) -> Text:
            return panes.paint_layer(canvas, self.lab, number, self._colouring, self.look)

        return Pane(f"Layer {number}", paint)

    @cached_property
    def _colouring(self) -> maps.MapColouring:
        """How the maps are coloured: as the chosen view says, or by outcome while the user draws."""
        lab = self.lab
        network = lab.learner
        rows, columns = network.places.astype(int).T
        pixel_under = rows * lab.size + columns
        if self.look.drawing is not None or self.view == "outcomes":
            spikes = guesses.true_spikes(self._scene)
            return maps.by_outcome(outcomes(network, spikes), spikes[pixel_under])
        if self.view == "skill":
            return maps.by_skill(lab.tally.skill())
        if self.view == "directions":
            return maps.by_direction(maps.direction_tuning(network, lab.tally.fired))
        charges = network.signals[[FAST, SLOW]].max(axis=0)
        # In rings only the pixels have integrators, so each neuron shows those of its own pixel.
        return maps.by_integrator(charges[pixel_under] if network.layers[-1].planar else charges)

    def charted(self) -> list[Measure]:
        """Return the measures to chart, the most telling first."""
        scores = [filled_in, guessed] if self.lab.source.has_patch else [guessed, filled_in]
        return [*scores, firing, alive]

    def arrow_command(self, columns: int, rows: int) -> Command | None:
        """Move the patch, if there is one."""
        source = self.lab.source
        if not source.hidden.any():
            return None
        row, column = source.patch_centre
        return Command("move_patch", {"row": row + rows, "column": column + columns})

    # The inspector.

    @property
    def units(self) -> int:
        """How many neurons can be inspected."""
        return self.lab.units

    def default_unit(self) -> int:
        """Return the unit that the inspector opens on, which is the one of layer 1 with the most hits."""
        return int(self.lab.tally.hits[self.lab.learner.layers[1].neurons].argmax())

    def inspector(self, unit: int) -> Pane:
        """Return the pane that shows one neuron close up."""
        neuron = self.lab.neuron_of(unit)
        glyph, _ = NEURON_MARK
        paint = partial(paint_neuron, lab=self.lab, neuron=neuron)
        return Pane("Inspector", paint, title=f"{glyph} {neuron_name(self.lab, neuron)}")

    # Sentences and pictures.

    def sentence(self, fast: bool) -> str:
        """Return the status line: on the frame in view or, if steps go too `fast`, on the progress."""
        if fast:
            return sentences.describe_progress(self.lab)
        return sentences.describe_scene(scenes.present(self.lab))

    def answer(self, drawing: np.ndarray) -> str:
        """Return the status line while the user draws: how well the drawing would be guessed as it moves."""
        if not (drawing > 0).any():
            return "Draw a shape, and ‹enter› sets it moving"
        return sentences.describe_scene(scenes.of_drawing(self.lab, drawing))

    def thumbnail(self) -> np.ndarray:
        """Return the guess at the frame in view."""
        return guesses.COLOURS[guesses.guess_levels(self.lab.learner, scenes.present(self.lab))]

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        """Paint the first frames or shapes of some data that the user may open, and return a caption."""
        if "footage" in data:
            paint_thumbnails(canvas, 1 - data["footage"][:PREVIEWED] / 127.5)
            return f"a movie of {counted(len(data['footage']), 'frame')}"
        if "shapes" in data:
            paint_thumbnails(canvas, data["shapes"][:PREVIEWED] * 2.0 - 1)
            return f"{counted(len(data['shapes']), 'shape')} to move"
        bars = movie(0, 0, 4 * CLIP, 24)[::CLIP]  # the first frames of four clips, 24 pixels across
        paint_thumbnails(canvas, bars * 2.0 - 1)
        return "drifting bars"
