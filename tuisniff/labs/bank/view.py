"""What the bank lab shows."""

from typing import Any

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import GOLD, PINK, TEAL
from tuisniff.drawing.layout import Layout, Pane
from tuisniff.drawing.pictures import mosaic, shrink
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.banks import panes
from tuisniff.labkit.banks.view import BANK_HELP, BankPanes
from tuisniff.labkit.help import read_help
from tuisniff.labkit.inspecting import (
    inspect_tiles,
)
from tuisniff.labkit.sources.cloud import CloudSource, is_cloud
from tuisniff.labkit.sources.patterns import UNLISTED
from tuisniff.labs.bank.lab import BankLab
from tuisniff.labs.bank.plane_view import PlanePanes, preview_cloud

HELP = read_help(__file__)


class BankView(BankPanes[BankLab]):
    SUBJECT = "Neurons compete to learn patterns, with no teacher and no training phase"
    HINT = "Press ‹space› to watch it learn, or teach it: ‹L› for this pattern, ‹]› for the next"
    GUIDE = HELP.guide
    PANES = BANK_HELP.panes | HELP.panes

    def __new__(cls, lab: BankLab, *arguments: Any) -> "BankView":
        return super().__new__(PlaneView if isinstance(lab.source, CloudSource) else cls)

    def learner(self) -> Layout:
        detail = f"{self.lab.measures()['recruited']} of {self.units:,} recruited"
        return Pane("Neurons", self._neurons, detail if self.view == "expectations" else self.view)

    def _neurons(self, canvas: Canvas) -> Text:
        look = self.look
        bank = self.watch.bank
        frames = self.marks()
        columns = bank.columns
        answer = next((neuron for neuron, colour in frames.items() if colour == TEAL), None)
        followed = [answer, look.selected, None if look.running else self.watch.winner]
        reveal = next((neuron for neuron in followed if neuron is not None), None)
        # Where not all fit, those that know something come first, except while the arrows walk among them.
        order = np.argsort(bank.naive, kind="stable") if look.selected is None and not columns else None
        viewport = look.viewports["Neurons"]
        tiles = Tiles(
            canvas,
            self.units,
            self.patterns.shape,
            viewport,
            labelled=True,
            reveal=reveal,
            order=order,
            columns=columns,
        )
        inspect_tiles(tiles, range(self.units), look.selected)

        colours, legend = self._colours(bank, tiles.visible, self.compared, tiles.shrink)
        if not legend:
            colour, meaning = (GOLD, "winner") if answer is None else (TEAL, "would answer")
            legend = [("■", colour), f" {meaning}"]
            if look.selected is not None:
                legend += [" · ", ("■", PINK), " inspected"]
            elif canvas.width >= (75 if tiles.position() else 55):
                legend += [" · ", *panes.neuron_key(*self.ENDS)]
        panes.paint_neurons(tiles, colours, bank.confidence, bank.naive, frames)
        notes = [f"{tiles.position()} of {self.units:,}"] if tiles.position() else []
        if columns and tiles.columns != columns:
            notes.append(f"too narrow for a grid of {columns}")
        elif notes and order is not None and canvas.width >= 48:
            notes.append("recruited first")
        return [", ".join(notes), " · ", *legend] if notes else legend

    def extra_panes(self) -> list[Pane]:
        lab = self.lab
        return [
            Pane(
                "Winners",
                lambda canvas: panes.paint_winners(canvas, lab.step, self.watch.winners, self._classes),
            )
        ]

    def sentence(self, fast: bool) -> str:
        winner = self.watch.winner
        measures = self.lab.measures()
        if fast or winner is None:
            recruited = f"{measures['recruited']} of {self.units:,} neurons are recruited"
            if self.patterns.photograph is not None:
                return f"{recruited}, and miss a patch by {measures['mismatch']:.0%} on average"
            return f"{recruited}, and {measures['accuracy']:.0%} of inputs get the right answer"
        shown = int(self.source.dealt[-1])
        meaning = self.watch.called(winner)
        before = self.watch.confidence_before
        now = float(self.watch.bank.confidence[winner])
        name = self.source.name(shown)
        change = f"({before:.2f} → {now:.2f})"
        if self.watch.was_naive:
            return f"n{winner} was naive, and took {name} {change}"
        if meaning is not None and (
            shown == UNLISTED or self.patterns.classes[meaning] != self.patterns.classes[shown]
        ):
            return f"n{winner} took {name}, though it stands for {self.source.name(meaning)} {change}"
        if abs(now - before) < 0.005:
            return f"n{winner} took {name}, as sure as before ({now:.2f})"
        return f"n{winner} took {name} and grew {'surer' if now > before else 'less sure'} {change}"

    def thumbnail(self) -> np.ndarray:
        bank = self.watch.bank
        shape = self.patterns.shape
        surest = np.argsort(-bank.confidence, kind="stable")[:12]
        values = shrink(bank.expectations[surest].reshape(-1, *shape), -(-max(shape) // 8))
        return mosaic(panes.neuron_colours(values, bank.confidence[surest], bank.naive[surest]), 4)

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        return (preview_cloud if is_cloud(data, data["patterns"][0].size) else super().preview)(canvas, data)


class PlaneView(PlanePanes, BankView):
    """What `BankView` makes for a lab whose patterns are points."""

    def learner(self) -> Layout:
        return self.plane() if self.view == "plane" else super().learner()
