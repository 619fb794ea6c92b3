"""What the bank lab shows: a tile for each neuron, and its sentences.

A bank is a group of neurons that compete for each input, and the winner takes it. A neuron's tile is a
picture of the input that it expects. A neuron is naive until it has learned something, and is then recruited.
A view is made anew for each frame. From its base class it has `units`, the number of neurons; `watch`, which
holds the bank and its recent winners; and `look`, the state of the screen, with the neuron that is `selected`
in the inspector.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.colours import GOLD, PINK
from tuisniff.drawing.layout import Layout, Pane, column, leaves, row
from tuisniff.drawing.pictures import mosaic, shrink
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.banks import panes
from tuisniff.labkit.banks.view import BANK_HELP, BankPanes
from tuisniff.labkit.help import read_help
from tuisniff.labkit.inspecting import inspect_tiles
from tuisniff.labkit.layouts import BoardParts, charts_in_sidebar
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.pattern_view import BORDERS
from tuisniff.labkit.plane.cloud import preview_cloud
from tuisniff.labkit.sources.cloud import CloudSource, is_cloud
from tuisniff.labkit.sources.patterns import UNLISTED
from tuisniff.labs.bank.lab import BankLab
from tuisniff.labs.bank.plane_view import PlanePanes

HELP = read_help(__file__)
# The widths from which the neurons' legend has room for more.
WIDTH_FOR_ORDER_NOTE = 48
WIDTH_FOR_KEY = 42
WIDTH_FOR_KEY_WHILE_SCROLLING = 75
TALL_BOARD = 32  # rows, from which a calm board has its chart in the sidebar
LEAST_CONFIDENCE_CHANGE = 0.005  # that a sentence reports
THUMBNAIL_NEURONS = 12
THUMBNAIL_COLUMNS = 4
THUMBNAIL_TILE_SIDE = 8


class BankView(BankPanes[BankLab]):
    """The bank lab's view. For a lab whose patterns are points, constructing one gives a `PlaneView`."""

    SUBJECT = "Neurons compete to learn patterns, with no teacher and no training phase"
    HINT = "Press ‹space› to watch it learn, or teach it: ‹L› for this pattern, ‹]› for the next"
    GUIDE = HELP.guide
    PANES = BANK_HELP.panes | HELP.panes

    def __new__(cls, lab: BankLab, *arguments: Any) -> "BankView":
        return super().__new__(PlaneView if isinstance(lab.source, CloudSource) else cls)

    def charted(self) -> list[Measure]:
        """Return the measures to chart. A calm board has only the first."""
        measures = super().charted()
        return measures[:1] if self.look.calm else measures

    @property
    def _is_calm_and_tall(self) -> bool:
        return self.look.calm and self.height >= TALL_BOARD

    @property
    def neurons_height(self) -> int:
        return self.height if self._is_calm_and_tall else super().neurons_height

    def arrange(self, parts: BoardParts) -> Layout:
        """Lay out the board. A calm one gives any room that it can spare to the neurons or the patterns."""
        if self._is_calm_and_tall:
            return charts_in_sidebar(parts, self.height // 4)
        input_fits_in_foot = self.patterns.shape[0] <= 2 * (self.chart_height - BORDERS - 1)  # less a caption
        if self.look.calm and not parts.tool and input_fits_in_foot:
            input_pane, patterns_pane = leaves(parts.sidebar)
            if not self.patterns_fit(parts.sidebar_width, self.height - (input_pane.size or 0)):
                has_room = self.width >= 3 * parts.sidebar_width
                beside_chart = [replace(input_pane, size=parts.sidebar_width)] if has_room else []
                foot = row(*beside_chart, *parts.charts, size=self.chart_height)
                return row(replace(patterns_pane, size=parts.sidebar_width), column(parts.learner, foot))
        return super().arrange(parts)

    def learner(self) -> Layout:
        """Return the pane of the neurons' tiles. `self.view` is the user's choice of what they show."""
        detail = f"{self.lab.measures()['recruited']} of {self.units:,} recruited"
        return Pane("Neurons", self._paint_neurons, detail if self.view == "expectations" else self.view)

    def _paint_neurons(self, canvas: Canvas) -> Text:
        """Paint a tile for each neuron that is in view, and return the pane's legend."""
        bank = self.watch.bank
        marks = self.marks()  # a colour by neuron: pink if inspected, and gold for the winner
        answering = None if self.probe() is None else next(iter(marks))
        # Where not all fit, those that know something come first, except while the arrows walk among them.
        recruited_first = self.look.selected is None and not bank.columns
        tiles = Tiles(
            canvas,
            self.units,
            self.patterns.shape,
            self.look.viewports["Neurons"],
            labelled=True,
            reveal=self._neuron_to_reveal(answering),
            order=np.argsort(bank.naive, kind="stable") if recruited_first else None,
            columns=bank.columns,  # set only if the learning rule lays the neurons on a grid
        )
        inspect_tiles(tiles, range(self.units), self.look.selected)
        # `compared` is the input or the drawing. The legend is empty where the tiles show expectations.
        colours, legend = self._colours(bank, tiles.visible, self.compared, tiles.shrink)

        names_all = not (self.look.calm and tiles.all_fit)  # in a grid that scrolls, names say where one is

        def name(neuron: int) -> str:
            return f"n{neuron}" if names_all or neuron in marks else ""

        with_figures = not self.look.calm
        panes.paint_neurons(tiles, colours, bank.confidence, bank.naive, marks, name, with_figures)

        if not legend:
            legend = self._marks_legend(tiles, canvas.width, is_drawing=answering is not None)
        notes = self._layout_notes(tiles, canvas.width, recruited_first)
        return [", ".join(notes), " · ", *legend] if notes else legend

    def _neuron_to_reveal(self, answering: int | None) -> int | None:
        """Choose the neuron to keep in view: one `answering` a drawing, the inspected one, or the winner."""
        if answering is not None:
            return answering
        if self.look.selected is not None:
            return self.look.selected
        return None if self.look.running else self.watch.winner

    def _marks_legend(self, tiles: Tiles, width: int, is_drawing: bool) -> list[Span]:
        """Say what the coloured frames mean and, given room, what a tile's colours do."""
        legend: list[Span] = [("■", GOLD), " would answer" if is_drawing else " winner"]
        width_for_key = WIDTH_FOR_KEY_WHILE_SCROLLING if tiles.position() else WIDTH_FOR_KEY
        if self.look.selected is not None:
            legend += [" · ", ("■", PINK), " inspected"]
        elif width >= width_for_key:
            legend += [" · ", *panes.neuron_key()]
        return legend

    def _layout_notes(self, tiles: Tiles, width: int, recruited_first: bool) -> list[str]:
        """Say which tiles are in view, if not all are, and why they may not be in their usual places."""
        grid_columns = self.watch.bank.columns
        position = tiles.position()
        notes = [f"{position} of {self.units:,}"] if position else []
        if grid_columns and tiles.columns != grid_columns:
            notes.append(f"too narrow for a grid of {grid_columns}")
        elif position and recruited_first and width >= WIDTH_FOR_ORDER_NOTE:
            notes.append("recruited first")
        return notes

    def sentence(self, fast: bool) -> str:
        """Return the status line: what the last step did, or a summary if steps are too `fast` to read."""
        winner = self.watch.winner
        if fast or winner is None:
            return self._summary_sentence()
        return self._step_sentence(winner)

    def _summary_sentence(self) -> str:
        """Say how many neurons are recruited, and how well they answer patterns or a photograph's patches."""
        measures = self.lab.measures()
        recruited = f"{measures['recruited']} of {self.units:,} neurons have learned"
        if self.patterns.are_patches:
            return f"{recruited}, and the winner is {measures['mismatch']:.0%} off a patch on average"
        return f"{recruited}, and {measures['accuracy']:.0%} of inputs get the right answer"

    def _step_sentence(self, winner: int) -> str:
        """Say what the winner took, and how its confidence changed."""
        shown = int(self.source.dealt[-1])  # the last pattern's index; `UNLISTED` for a drawing or patch
        name = self.source.name(shown)
        before = self.watch.confidence_before
        now = float(self.watch.bank.confidence[winner])
        change = f"(confidence {before:.2f} → {now:.2f})"
        if self.watch.was_naive:
            return f"n{winner} was naive, and took {name} {change}"
        stands_for = self.watch.resembled_pattern(winner)  # the pattern that it expects, if any is near
        classes = self.patterns.classes
        if stands_for is not None and (shown == UNLISTED or classes[stands_for] != classes[shown]):
            return f"n{winner} took {name}, though it stands for {self.source.name(stands_for)}"
        if abs(now - before) < LEAST_CONFIDENCE_CHANGE:
            return f"n{winner} took {name}, and is as sure as before (confidence {now:.2f})"
        return f"n{winner} took {name} and grew {'surer' if now > before else 'less sure'} {change}"

    def thumbnail(self) -> np.ndarray:
        """Return a mosaic of what the surest neurons expect."""
        bank = self.watch.bank
        shape = self.patterns.shape
        surest = np.sort(np.argsort(-bank.confidence, kind="stable")[:THUMBNAIL_NEURONS])
        factor = math.ceil(max(shape) / THUMBNAIL_TILE_SIDE)
        values = shrink(bank.expectations[surest].reshape(-1, *shape), factor)
        colours = panes.neuron_colours(values, bank.naive[surest])
        return mosaic(colours, THUMBNAIL_COLUMNS)

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        """Paint the patterns or points of some data that the user may open, and return a caption."""
        if is_cloud(data, data["patterns"][0].size):
            return preview_cloud(canvas, data)
        return super().preview(canvas, data)


class PlaneView(PlanePanes, BankView):
    """What `BankView` makes for a lab whose patterns are points."""

    def learner(self) -> Layout:
        """Return the pane of the plane or, if the user has chosen another view, that of the tiles."""
        return self.plane() if self.view == "plane" else super().learner()
