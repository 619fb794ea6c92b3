"""What any lab shows of a bank that is shown patterns."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import ClassVar

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.colours import DIM, DIVERGING, GOLD, HEAT, INK, PINK, TEAL, shade
from tuisniff.drawing.layout import Pane, key
from tuisniff.drawing.pictures import Viewport, show
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.banks import panes
from tuisniff.labkit.banks.watch import (
    BankWatch,
    accuracy,
    held,
    mismatch,
    recruited,
)
from tuisniff.labkit.help import read_help
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.pattern_view import PatternView, greys, pair, pair_height
from tuisniff.labkit.sources.patterns import UNLISTED
from tuisniff.labkit.view import Shown
from tuisniff.models.bank import NeuronBank


@lru_cache(256)
def _scale(width: int, height: int, count: int, shape: tuple[int, ...], columns: int | None) -> float:
    return Tiles(Canvas(width, height), count, shape, Viewport(), labelled=True, columns=columns).scale


BANK_HELP = read_help(__file__)


class BankPanes(PatternView[Shown]):
    """Its lab has a `BankWatch`, named `watch`."""

    PANES = BANK_HELP.panes
    VIEWS: ClassVar[tuple[str, ...]] = ("expectations", "matches", "care")
    ENDS = ("white", "black")  # what -1 and 1 are called

    @property
    def watch(self) -> BankWatch:
        return self.lab.watch  # type: ignore[attr-defined]

    def held(self) -> set[int] | None:
        return (
            set(self.watch.judged[self.watch.holds()].tolist()) if self.patterns.photograph is None else set()
        )

    @property
    def seen(self) -> np.ndarray | None:
        return None if self.watch.winner is None else super().seen

    @property
    def sidebar_width(self) -> int:
        """As wide as usual, or narrower where that lets the neurons be drawn larger."""
        usual = super().sidebar_width
        height = self.height - self.chart_height - 2
        widths = range(usual, max(usual * 3 // 4, 23) - 1, -1)
        tiles = self.units, self.patterns.shape, self.watch.bank.columns
        return max(widths, key=lambda width: _scale(self.width - width - 2, height, *tiles))

    def _colours(
        self, bank: NeuronBank, neurons: np.ndarray, compared: np.ndarray, tile: Callable[..., np.ndarray]
    ) -> tuple[np.ndarray, list[Span]]:
        """Some neurons in this view, and its own legend if it has one. `tile` makes rows into pictures."""
        if self.view == "matches":
            matches = np.array([bank.matches(compared.ravel(), neuron) for neuron in neurons.tolist()])
            return shade(tile(matches), DIVERGING), key(DIVERGING, "misses", "matches the input")
        if self.view == "care":
            colours = shade(tile(bank.care[neurons]), HEAT, 0, 2)
            caring = bank.settings.get("care")
            return colours, key(HEAT, "ignores", "cares") if caring else ["care is off: all count alike"]
        expectations = tile(bank.expectations[neurons])
        return panes.neuron_colours(expectations, bank.confidence[neurons], bank.naive[neurons]), []

    def charted(self) -> list[Measure]:
        if self.patterns.photograph is not None:
            return [mismatch, replace(recruited, high=self.units)]
        judged = len(self.watch.judged)
        if judged < self.lab.settings["use_first"] or judged > 4 * self.units:
            return [accuracy, mismatch]  # too many patterns to hold
        return [replace(held, form=f"{held.form}/{judged}", high=judged), accuracy]

    @property
    def _classes(self) -> np.ndarray:
        """The class of each recent step's pattern."""
        return np.where(
            self.source.dealt == UNLISTED, -1, self.patterns.classes.take(self.source.dealt, mode="clip")
        )

    @property
    def units(self) -> int:
        return self.watch.bank.neurons

    def probe(self) -> np.ndarray | None:
        """What the bank is asked about while the user draws."""
        return self.look.drawing

    def marks(self) -> dict[int, int]:
        """The colour of each neuron that stands out: inspected, the winner, or the one that would answer."""
        probe = self.probe()
        answer = None if probe is None else self.watch.bank.respond(probe.ravel())
        marks = [(self.look.selected, PINK), (self.watch.winner, GOLD), (answer, TEAL)]
        return {neuron: colour for neuron, colour in marks if neuron is not None}

    def default_unit(self) -> int:
        return self.watch.winner or 0

    def inspector(self, unit: int) -> Pane:
        lab = self.lab
        bank = self.watch.bank
        shape = self.patterns.shape

        def paint(canvas: Canvas) -> Text:
            confidence = float(bank.confidence[unit])
            meaning = self.watch.called(unit)
            if meaning is None:
                unnamed = "like no pattern" if self.patterns.photograph is None else "a kind of patch"
                canvas.centre(0, "naive" if bank.naive[unit] else unnamed, DIM)
            else:
                canvas.centre(
                    0, [("stands for " if canvas.width > 26 else "for ", DIM), self.source.name(meaning)]
                )
            rows = pair_height(canvas.width, shape, canvas.height // 3)
            history = max(canvas.height // 6, 2)
            y = canvas.height - rows - history
            show(
                canvas.window(0, 1, height=y - 1),
                bank.expectations[unit].reshape(shape),
                lambda v: shade(v, INK),
            )
            matches = bank.matches(self.compared.ravel(), unit).reshape(shape)
            pair(
                canvas.window(0, y, height=rows),
                ("input", self.compared, greys),
                ("match", matches, lambda values: shade(values, DIVERGING)),
            )
            panes.paint_confidence(canvas, y + rows, lab.curves.trace(unit), confidence)
            return key(DIVERGING, "miss", "match")

        return Pane("Inspector", paint, title=f"Neuron {unit}")

    def answer(self, drawing: np.ndarray) -> str:
        neuron = self.watch.bank.respond(drawing.ravel())
        if self.watch.bank.naive[neuron]:
            return f"n{neuron}, a naive neuron, would take this as something new"
        meaning = self.watch.called(neuron)
        return f"n{neuron} would answer" + (
            "" if meaning is None else f": it stands for {self.source.name(meaning)}"
        )
