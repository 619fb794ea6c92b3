"""One step of a bank, taken apart. It asks only what every rule can answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import DARK, DIVERGING, GOLD, INK, TEAL, TEXT
from tuisniff.drawing.layout import Pane, column, key, row
from tuisniff.drawing.pictures import Viewport
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.exhibits import picture, ranked, ranking, signed, tint
from tuisniff.labkit.why import Stage
from tuisniff.models.bank import NeuronBank

STILL = 1e-3  # a smaller change in an expectation cannot be seen
SHOWN = 6  # tiles beside the ranking


@dataclass
class Contest:
    """`winner` took `x`, and so made the bank `before` into the bank `after`."""

    before: NeuronBank
    after: NeuronBank
    x: np.ndarray
    winner: int
    pictures: Callable[[np.ndarray], np.ndarray]  # it makes a picture of each row
    sign: str = "n"  # what a neuron's number follows
    legible: bool = True  # whether an input is a picture, rather than a row of measurements

    def stages(self) -> Iterator[Stage]:
        yield from (self.shouting(), self.winning(), self.learning())
        if self.before.neurons > 1:
            yield self.the_rest()

    @cached_property
    def shouts(self) -> np.ndarray:
        return self.before.shouts(self.x)

    @cached_property
    def order(self) -> list[int]:
        return ranked(self.shouts).tolist()

    @property
    def rival(self) -> int:
        """The loudest but for the winner."""
        return next((neuron for neuron in self.order if neuron != self.winner), self.winner)

    def name(self, neuron: int) -> str:
        return f"{self.sign}{neuron}"

    def miss(self, bank: NeuronBank, neuron: int) -> float:
        """How far a neuron's expectation is from the input, as a share of the way from white to black."""
        return float(np.abs(bank.expectations[neuron] - self.x).mean()) / 2

    def shouting(self) -> Stage:
        loudest = self.order[0]
        silent = int((~np.isfinite(self.shouts)).sum())
        words = "Every neuron compares the input with what it expects, and shouts how well they match."
        if silent == len(self.order):
            words += " None has learned anything yet, so all are silent."
        else:
            words += f" {self.name(loudest)} was loudest, at {self.shouts[loudest]:.3f}"
            if len(self.order) - silent > 1:
                words += f", and {self.name(self.order[1])} came next, at {self.shouts[self.order[1]]:.3f}"
            words += f". Of the rest, {silent:,} kept silent." if silent else "."
            if self.before.settings["rule"] == "lasting":
                words += " A perfect match is 0."
        inks = {self.rival: TEAL, self.winner: GOLD}
        viewport = Viewport()
        best = self.order[:SHOWN]
        bars = ranking("Shouts, loudest first", self.shouts, self.name, inks, viewport)
        bars.weight = 2
        tiles = self._tiles("They expect", best, self.before.expectations[best], INK, inks)
        return Stage("Shouts", words, row(bars, tiles), viewport)

    def winning(self) -> Stage:
        def of(neuron: int, ink: int) -> tuple[Pane, Pane]:
            shout = self.shouts[neuron]
            matches = self.before.matches(self.x, neuron)
            said = f"shouted {shout:.3f}" if np.isfinite(shout) else "silent"
            off = f"{self.miss(self.before, neuron):.0%} off"
            expects = self._tile(self.name(neuron), self.before.expectations[neuron], INK, [(said, ink)])
            return expects, self._tile("Match", matches, DIVERGING, off, key(DIVERGING, "miss", "match", 3))

        rows = [row(*of(self.winner, GOLD))]
        if self.rival != self.winner:
            rows.append(row(*of(self.rival, TEAL)))
        shown = picture("Input", self._picture(self.x))
        return Stage("Winner", self._reason(), row(shown, column(*rows, weight=2)))

    def _reason(self) -> str:
        bank = self.before
        winner = self.name(self.winner)
        rival = self.name(self.rival)
        ours = self.miss(bank, self.winner)
        theirs = self.miss(bank, self.rival)
        if self.rival == self.winner:
            return f"{winner} is the only neuron, so it wins however well it matches. It was {ours:.0%} off."
        if self.order[0] != self.winner:
            if bank.settings["rule"] != "lasting":
                return (
                    f"{rival} was loudest, and was {theirs:.0%} off, but the rule gave the input to {winner}."
                )
            spare = "was naive" if bank.naive[self.winner] else "it could best spare"
            return (
                f"{rival} was loudest, but even it was {theirs:.0%} off. The rule took the input for "
                f"something new, and gave it to {winner}, which {spare}. So {rival} keeps what it knows."
            )
        if self.shouts[self.winner] == self.shouts[self.rival]:
            return f"{winner} and {rival} were level, and a tie goes to the lower number."
        if not np.isfinite(self.shouts[self.rival]):
            return f"{winner} was the only neuron to shout. What it expected was {ours:.0%} off the input."
        if ours <= theirs:
            luck = " It was naive, so that was luck." if bank.naive[self.winner] else ""
            return (
                f"{winner} won because it expected something more like the input: it was {ours:.1%} off, and "
                f"{rival}, the runner-up, was {theirs:.1%} off.{luck} "
                "A match is bright blue where it was right."
            )
        sure = (
            f"{winner} had confidence {bank.confidence[self.winner]:.2f}, and {rival} "
            f"{bank.confidence[self.rival]:.2f}."
        )
        why = {
            "classic": f"It punishes a miss more, the surer the neuron is: {sure}",
            "lasting": f"Big misses count most, and in noise it favours the surer neuron: {sure}",
        }.get(bank.settings["rule"], "Only the shout counts.")
        return (
            f"{rival} was nearer to the input on average ({theirs:.1%} off, against {ours:.1%}), "
            f"but this rule judges a match in its own way. {why}"
        )

    def learning(self) -> Stage:
        name = self.name(self.winner)
        banks = (self.before, self.after)
        old, new = (bank.expectations[self.winner] for bank in banks)
        was, now = (float(bank.confidence[self.winner]) for bank in banks)
        far, near = (self.miss(bank, self.winner) for bank in banks)
        if far < STILL / 2 and near < STILL / 2:
            words = f"{name} expected this very input, so it had nothing to learn."
        elif near < far:
            words = (
                f"{name} moved {1 - near / far:.0%} of the way to the input, from {far:.1%} off "
                f"to {near:.1%}."
            )
        else:
            words = f"{name} came no nearer to the input: it was {far:.1%} off, and is {near:.1%} off."
        if abs(now - was) < 0.005:
            words += f" Its confidence stays at {now:.2f}."
        else:
            words += f" Its confidence went from {was:.2f} to {now:.2f}."
        if self.legible and (new != old).any():
            words += " In the middle, blue pixels grew darker and orange ones lighter."
        return Stage(
            "Learning",
            words,
            row(
                self._tile(f"{name} before", old, INK, legend=f"confidence {was:.2f}"),
                signed("Change", self._picture(new - old)),
                self._tile(f"{name} after", new, INK, legend=f"confidence {now:.2f}"),
            ),
        )

    def the_rest(self) -> Stage:
        moves = self.after.expectations - self.before.expectations
        losers = np.arange(len(moves)) != self.winner
        sizes = np.abs(moves).max(axis=1)
        moved = np.flatnonzero(losers & (sizes >= STILL))
        words = "No other neuron moved enough to see."
        most = float(sizes[moved].max()) if len(moved) else 1
        if len(moved):
            furthest = self.name(int(moved[sizes[moved].argmax()]))
            words = (
                f"{counted(len(moved), 'other neuron')} changed too: {furthest} most, by up to {most:.2g}."
            )
            words += {
                "classic": " This rule shakes the losers that came close, so that no two stay alike.",
                "lasting": " It copied the input as an understudy, in case that was more than noise.",
            }.get(self.before.settings["rule"], "")
        lost = (self.before.confidence - self.after.confidence)[losers]
        if lost.max() > 0:
            words += f" {np.count_nonzero(lost > 0):,} lost some confidence, at most {lost.max():.2g}."
        viewport = Viewport()
        legend = key(DIVERGING, f"{-most:.2g}", f"+{most:.2g}")
        order = ranked(np.where(losers, sizes * (sizes >= STILL), np.inf)).tolist()
        tiles = self._tiles(
            "Every neuron's change",
            order,
            moves[order] / most,
            DIVERGING,
            {self.winner: GOLD},
            viewport,
            legend,
        )
        return Stage("The rest", words, tiles, viewport)

    def _picture(self, values: np.ndarray) -> np.ndarray:
        return self.pictures(values[None])[0]

    def _tile(
        self, title: str, values: np.ndarray, colour_map: np.ndarray, detail: Text = "", legend: Text = ""
    ) -> Pane:
        return picture(title, self._picture(values), tint(colour_map), legend, detail)

    def _tiles(
        self,
        title: str,
        neurons: list[int],
        values: np.ndarray,
        colour_map: np.ndarray,
        inks: dict[int, int],
        viewport: Viewport | None = None,
        legend: Text = "",
    ) -> Pane:
        def label(canvas: Canvas, index: int) -> None:
            canvas.text(0, 0, self.name(neurons[index]), DARK if neurons[index] in inks else TEXT)

        def paint(canvas: Canvas) -> Text:
            shape = self._picture(self.x).shape
            tiles = Tiles(canvas, len(neurons), shape, viewport or Viewport(), labelled=True)
            frames = {
                index: inks[neurons[index]] for index in tiles.visible.tolist() if neurons[index] in inks
            }
            tiles.paint(tint(colour_map)(tiles.shrink(self.pictures(values[tiles.visible]))), frames, label)
            return tiles.position() or legend

        return Pane(title, paint)
