"""The panes that every lab with a bank shares: the colours of its neurons, its charts and its inspector.

A bank is a group of neurons that compete for each input, and the winner learns it. A neuron's expectation is
its weights, drawn as a small picture (a tile). Its match is how well each pixel of that agrees with an input,
and its care is how much each pixel counts. A naive neuron has learned nothing. A neuron stands for the
pattern that it is nearest to, and a pattern is held if a confident neuron has all of its pixels right. The
inspector is the pane that shows one neuron (a unit) in detail. `self.look` is the user's display state.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import ClassVar

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.colours import DIM, DIVERGING, GOLD, HEAT, PINK, shade
from tuisniff.drawing.layout import Pane, key
from tuisniff.drawing.pictures import Viewport, show
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.banks import panes
from tuisniff.labkit.banks.watch import BankWatch, accuracy, held, mismatch, recruited
from tuisniff.labkit.help import read_help
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.pattern_view import BORDERS, PatternView, greys, pair, pair_height
from tuisniff.labkit.view import NARROWEST_SIDEBAR, LabType
from tuisniff.models.bank import NeuronBank

BANK_HELP = read_help(__file__)
PATTERNS_PER_NEURON = 4  # beyond which there are too many for a chart of how many are held
LONG_CAPTION_WIDTH = 27  # cells, from which the inspector has room for "stands for"


@lru_cache(256)
def _tile_scale(width: int, height: int, count: int, shape: tuple[int, ...], columns: int | None) -> float:
    """Return the scale at which so many labelled tiles would be drawn in a pane of that size."""
    return Tiles(Canvas(width, height), count, shape, Viewport(), labelled=True, columns=columns).scale


class BankPanes(PatternView[LabType]):
    """The base of views of a bank. Its lab must have a `BankWatch`, named `watch`."""

    PANES = BANK_HELP.panes
    VIEWS: ClassVar[tuple[str, ...]] = ("expectations", "matches", "care")

    @property
    def watch(self) -> BankWatch:
        """The object that holds the lab's bank, records its recent winners and measures it."""
        return self.lab.watch  # type: ignore[attr-defined]

    def held(self) -> set[int] | None:
        """Return the indices of the patterns that are held. Patches of a photograph never are."""
        if self.patterns.are_patches:
            return set()
        # `judged` has the indices of the patterns that are checked, and `holds()` a boolean for each.
        return set(self.watch.judged[self.watch.holds()].tolist())

    @property
    def seen(self) -> np.ndarray | None:
        """The last input, or None if it has no recorded winner or the user has turned to another pattern."""
        return None if self.watch.winner is None else super().seen

    @property
    def neurons_height(self) -> int:
        """The rows that the pane of the neurons gets."""
        return self.height - self.chart_height

    @property
    def sidebar_width(self) -> int:
        """As wide as usual, or up to a quarter narrower where that lets the neurons be drawn larger."""
        usual = super().sidebar_width
        narrowest = max(usual * 3 // 4, NARROWEST_SIDEBAR)
        height = self.neurons_height - BORDERS
        count = self.units
        shape = self.patterns.shape
        columns = self.watch.bank.columns

        def neuron_scale(sidebar_width: int) -> float:
            return _tile_scale(self.width - sidebar_width - BORDERS, height, count, shape, columns)

        return max(range(usual, narrowest - 1, -1), key=neuron_scale)

    def _colours(
        self, bank: NeuronBank, neurons: np.ndarray, compared: np.ndarray, tile: Callable[..., np.ndarray]
    ) -> tuple[np.ndarray, list[Span]]:
        """Return some neurons' coloured tiles in the present view, and its own legend if it has one.

        `compared` is the input that they are matched with. `tile` makes rows of values into pictures.
        """
        if self.view == "matches":
            matches = np.array([bank.matches(compared.ravel(), neuron) for neuron in neurons.tolist()])
            return shade(tile(matches), DIVERGING), key(DIVERGING, "misses", "matches the input")
        if self.view == "care":
            colours = shade(tile(bank.care[neurons]), HEAT, 0, 2)
            caring = bank.settings.get("care")
            return colours, key(HEAT, "ignores the pixel", "cares") if caring else [
                "care is off: all count alike"
            ]
        expectations = tile(bank.expectations[neurons])
        return panes.neuron_colours(expectations, bank.naive[neurons]), []

    def charted(self) -> list[Measure]:
        """Return the two measures (scores) to chart, which depend on the kind and number of patterns."""
        if self.patterns.are_patches:
            return [mismatch, replace(recruited, high=self.units)]
        judged = len(self.watch.judged)
        # `use_first` is the number of patterns in use.
        if judged < self.lab.settings["use_first"] or judged > PATTERNS_PER_NEURON * self.units:
            return [accuracy, mismatch]  # too many patterns to hold
        return [replace(held, form=f"{held.form}/{judged}", high=judged), accuracy]

    @property
    def units(self) -> int:
        return self.watch.bank.neurons

    def probe(self) -> np.ndarray | None:
        """Return the input that the bank is asked about while the user draws."""
        return self.look.drawing

    def marks(self) -> dict[int, int]:
        """Return frame colours for the inspected neuron, and for the winner: of `probe`, if there is one."""
        probe = self.probe()
        winner = self.watch.winner if probe is None else self.watch.bank.respond(probe.ravel())
        marks = [(self.look.selected, PINK), (winner, GOLD)]
        return {neuron: colour for neuron, colour in marks if neuron is not None}

    def default_unit(self) -> int:
        """Return the neuron that the inspector opens on: the latest winner, or else the first."""
        return self.watch.winner or 0

    def inspector(self, unit: int) -> Pane:
        return Pane("Inspector", partial(self._paint_neuron_inspector, unit), title=f"Neuron {unit}")

    def _paint_neuron_inspector(self, unit: int, canvas: Canvas) -> Text:
        """Paint, from the top down, what a neuron stands for, its expectation, match and confidence.

        Return the legend for the colours of the match.
        """
        bank = self.watch.bank
        shape = self.patterns.shape
        match_rows = pair_height(canvas.width, shape, canvas.height // 3)
        confidence_rows = max(canvas.height // 6, 2)
        confidence_top = canvas.height - confidence_rows
        match_top = confidence_top - match_rows

        canvas.centre(0, self._inspector_caption(unit, canvas.width))
        expectation = bank.expectations[unit].reshape(shape)
        show(canvas.window(y=1, height=match_top - 1), expectation, greys)
        matches = bank.matches(self.compared.ravel(), unit).reshape(shape)
        pair(
            canvas.window(y=match_top, height=match_rows),
            ("input", self.compared, greys),
            ("match", matches, partial(shade, colour_map=DIVERGING)),
        )
        past = self.lab.curves.trace(unit)  # the neuron's confidence over time
        panes.paint_confidence(canvas, confidence_top, past, float(bank.confidence[unit]))
        return key(DIVERGING, "miss", "match")

    def _inspector_caption(self, unit: int, width: int) -> list[Span]:
        """Say which pattern a neuron stands for, or why it stands for none."""
        pattern = self.watch.resembled_pattern(unit)
        if pattern is not None:
            lead = "stands for " if width >= LONG_CAPTION_WIDTH else "for "
            return [(lead, DIM), self.source.name(pattern)]
        if self.watch.bank.naive[unit]:
            return [("naive", DIM)]
        if self.patterns.are_patches:
            return [("a kind of patch", DIM)]
        return [("like no pattern", DIM)]

    def answer(self, drawing: np.ndarray) -> str:
        """Return a sentence on which neuron would answer a drawing, and what it stands for."""
        neuron = self.watch.bank.respond(drawing.ravel())
        if self.watch.bank.naive[neuron]:
            return f"n{neuron}, a naive neuron, would take this as something new"
        pattern = self.watch.resembled_pattern(neuron)
        if pattern is None:
            return f"n{neuron} would answer"
        return f"n{neuron} would answer: it stands for {self.source.name(pattern)}"
