"""Explains one learning step of a bank, in pages called stages, for the Why? screen.

A bank is a group of neurons that compete for each input. A neuron's expectation is its weights, from -1
(white) to 1 (black), and its shout is its score for an input. The loudest usually wins, and learns the input.
Confidence runs from 0 to 1, and a naive neuron has learned nothing. The stages use only what every learning
rule provides, and add a sentence for the built-in rules, "classic" and "lasting".

A `Stage` takes a title, its words, its panes and, if they scroll, their `Viewport`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import DARK, DIVERGING, GOLD, GREYS, TEXT
from tuisniff.drawing.layout import Layout, Pane, column, key, row
from tuisniff.drawing.pictures import Viewport
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.exhibits import picture, ranked, ranking, signed, tint
from tuisniff.labkit.why import Stage
from tuisniff.models.bank import NeuronBank

STILL = 1e-3  # a smaller change in an expectation cannot be seen
SHOWN = 6  # tiles beside the ranking
RUNNER_UP = 0xAFAFFF
STEADY = 0.005  # a smaller change in confidence is not reported

# What each built-in rule does, for the sentences to add.
HOW_IT_JUDGES = {
    "classic": "It punishes a miss more, the surer the neuron is",
    "lasting": "Big misses count most, and in noise it favours the surer neuron",
}
HOW_LOSERS_CHANGE = {
    "classic": "Only {winner} learned from the input. The rule shook {others} at random, so that close "
    "losers do not stay alike.",
    "lasting": "Besides {winner}, the rule gave {others} a copy of the input, in case that proves to be a "
    "new pattern and not noise.",
}


def _expected(bank: NeuronBank) -> np.ndarray:
    """Return the expectations, with those of naive neurons within -1 to 1: a rule may park them far away."""
    return np.where(bank.naive[:, None], bank.expectations.clip(-1, 1), bank.expectations)


@dataclass
class Contest:
    """One step of a bank, in which `winner` took the input `x`, and so made `before` into `after`."""

    before: NeuronBank
    after: NeuronBank
    x: np.ndarray
    winner: int
    pictures: Callable[[np.ndarray], np.ndarray]  # reshapes (rows, inputs) to (rows, height, width)
    name: Callable[[int], str] = "n{}".format  # what a neuron is called
    legible: bool = True  # whether an input is a picture, rather than a row of measurements

    def stages(self) -> Iterator[Stage]:
        yield self.shouting()
        yield self.winning()
        yield self.learning()
        if self.before.neurons > 1:
            yield self.losing()

    @cached_property
    def shouts(self) -> np.ndarray:
        """Each neuron's score for the input. A silent neuron's is not finite."""
        return self.before.shouts(self.x)

    @cached_property
    def order(self) -> list[int]:
        """The neurons, from the loudest down."""
        return ranked(self.shouts).tolist()

    @property
    def rival(self) -> int:
        """The loudest neuron other than the winner, or the winner if it is alone."""
        return next((neuron for neuron in self.order if neuron != self.winner), self.winner)

    @property
    def _rule(self) -> str:
        return self.before.settings["rule"]

    def miss(self, bank: NeuronBank, neuron: int) -> float:
        """Return how far a neuron's expectation is from the input, as a share of white to black."""
        return float(np.abs(_expected(bank)[neuron] - self.x).mean()) / 2

    def shouting(self) -> Stage:
        """Return the stage that ranks the shouts, beside what the loudest neurons expect."""
        inks = {self.rival: RUNNER_UP, self.winner: GOLD}
        viewport = Viewport()
        width = max(len(self.name(neuron)) for neuron in self.order)
        bars = ranking(
            "Shouts, loudest first",
            self.shouts,
            lambda neuron: self.name(neuron).ljust(width),
            inks,
            viewport,
        )
        bars.weight = 2  # twice the width of the tiles beside it
        loudest = self.order[:SHOWN]
        tiles = self._tiles("They expect", loudest, self.before.expectations[loudest], GREYS, inks)
        return Stage("Shouts", self._describe_shouts(), row(bars, tiles), viewport)

    def _describe_shouts(self) -> str:
        """Say which neurons shouted loudest, and how many were silent."""
        words = "Every neuron compares the input with what it expects, and shouts how well they match."
        silent = int((~np.isfinite(self.shouts)).sum())
        if silent == len(self.order):
            return f"{words} None has learned anything yet, so all are silent."
        first = self.order[0]
        words += f" {self.name(first)} was loudest, at {self.shouts[first]:.3f}"
        if len(self.order) - silent > 1:
            second = self.order[1]
            words += f", and {self.name(second)} came next, at {self.shouts[second]:.3f}"
        words += "."
        if silent:
            words += f" Of the rest, {silent:,} kept silent."
        if self._rule == "lasting":
            words += " A perfect match is 0."
        return words

    def winning(self) -> Stage:
        """Return the stage that sets the winner's match with the input above its rival's."""
        rows = [self._match_row(self.winner, GOLD)]
        if self.rival != self.winner:
            rows.append(self._match_row(self.rival, RUNNER_UP))
        shown = picture("Input", self._picture(self.x))
        return Stage("Winner", self._explain_win(), row(shown, column(*rows, weight=2)))

    def _match_row(self, neuron: int, ink: int) -> Layout:
        """Return what a neuron expected, beside how well each pixel of that matched."""
        shout = self.shouts[neuron]
        said = f"shouted {shout:.3f}" if np.isfinite(shout) else "silent"
        expected = self._tile(self.name(neuron), self.before.expectations[neuron], GREYS, [(said, ink)])
        off = f"{self.miss(self.before, neuron):.0%} off"
        legend = key(DIVERGING, "miss", "match", 3)
        match = self._tile("Match", self.before.matches(self.x, neuron), DIVERGING, off, legend)
        return row(expected, match)

    def _explain_win(self) -> str:
        """Say why the winner won, by comparing its shout and its miss with its rival's."""
        winner = self.name(self.winner)
        rival = self.name(self.rival)
        miss = self.miss(self.before, self.winner)
        rival_miss = self.miss(self.before, self.rival)
        if self.rival == self.winner:
            return f"{winner} is the only neuron, so it wins however well it matches. It was {miss:.0%} off."
        if self.order[0] != self.winner:
            return self._explain_passing_over(winner, rival, rival_miss)
        if self.shouts[self.winner] == self.shouts[self.rival]:
            return f"{winner} and {rival} were level, and a tie goes to the one that comes first."
        if not np.isfinite(self.shouts[self.rival]):
            return f"{winner} was the only neuron to shout. What it expected was {miss:.0%} off the input."
        if miss <= rival_miss:
            luck = " It was naive, so that was luck." if self.before.naive[self.winner] else ""
            return (
                f"{winner} won because it expected something more like the input: it was {miss:.1%} off, and "
                f"{rival}, the runner-up, was {rival_miss:.1%} off.{luck} "
                "Match shows where each was right, in blue, and wrong, in orange."
            )
        return (
            f"{rival} was nearer to the input on average ({rival_miss:.1%} off, against {miss:.1%}), "
            f"but this rule judges a match in its own way. {self._explain_judging(winner, rival)}"
        )

    def _explain_passing_over(self, winner: str, rival: str, miss: float) -> str:
        """Say why the rival did not win, although it was loudest. `miss` is how far off it was."""
        if self._rule != "lasting":
            return f"{rival} was loudest, and was {miss:.0%} off, but the rule gave the input to {winner}."
        spare = "was naive" if self.before.naive[self.winner] else "it could best spare"
        return (
            f"{rival} was loudest, but even it was {miss:.0%} off. The rule took the input for "
            f"something new, and gave it to {winner}, which {spare}. So {rival} keeps what it knows."
        )

    def _explain_judging(self, winner: str, rival: str) -> str:
        """Say how the rule can make a neuron shout louder than one that is nearer to the input."""
        if self._rule not in HOW_IT_JUDGES:
            return "Only the shout counts."
        confidence = self.before.confidence
        return (
            f"{HOW_IT_JUDGES[self._rule]}: {winner} had confidence {confidence[self.winner]:.2f}, "
            f"and {rival} {confidence[self.rival]:.2f}."
        )

    def learning(self) -> Stage:
        """Return the stage that shows the winner's expectation before the step, its change, and after."""
        name = self.name(self.winner)
        old = _expected(self.before)[self.winner]
        new = self.after.expectations[self.winner]
        old_confidence = float(self.before.confidence[self.winner])
        new_confidence = float(self.after.confidence[self.winner])

        words = self._describe_move()
        if abs(new_confidence - old_confidence) < STEADY:
            words += f" Its confidence stays at {new_confidence:.2f}."
        else:
            words += f" Its confidence went from {old_confidence:.2f} to {new_confidence:.2f}."
        if self.legible and (new != old).any():
            words += " In Change, + is darker and − is lighter."
        pictures = row(
            self._tile(f"{name} before", old, GREYS, legend=f"confidence {old_confidence:.2f}"),
            signed("Change", self._picture(new - old)),
            self._tile(f"{name} after", new, GREYS, legend=f"confidence {new_confidence:.2f}"),
        )
        return Stage("Learning", words, pictures)

    def _describe_move(self) -> str:
        """Say how far the winner moved towards the input."""
        name = self.name(self.winner)
        old_miss = self.miss(self.before, self.winner)
        new_miss = self.miss(self.after, self.winner)
        if old_miss < STILL / 2 and new_miss < STILL / 2:
            return f"{name} expected this very input, so it had nothing to learn."
        if new_miss < old_miss:
            share = 1 - new_miss / old_miss
            moved = f"{name} moved {share:.0%} of the way to the input"
            return f"{moved}, from {old_miss:.1%} off to {new_miss:.1%}."
        return f"{name} came no nearer to the input: it was {old_miss:.1%} off, and is {new_miss:.1%} off."

    def losing(self) -> Stage:
        """Return the stage that shows how every neuron changed, on the scale of the losers' changes."""
        moves = _expected(self.after) - _expected(self.before)
        is_loser = np.arange(len(moves)) != self.winner
        sizes = np.abs(moves).max(axis=1)
        moved = np.flatnonzero(is_loser & (sizes >= STILL))
        if len(moved):
            most = float(sizes[moved].max())
            furthest = self.name(int(moved[sizes[moved].argmax()]))
            count = counted(len(moved), "other neuron")
            how = HOW_LOSERS_CHANGE.get(self._rule, "Besides {winner}, the rule changed {others}.")
            words = how.format(winner=self.name(self.winner), others=count)
            words += f" Of those, {furthest} moved most, by {most:.2g}."
        else:
            most = 1.0
            words = "No other neuron moved enough to see."
        lost = (self.before.confidence - self.after.confidence)[is_loser]
        if lost.max() > 0:
            words += f" {np.count_nonzero(lost > 0):,} lost some confidence, at most {lost.max():.2g}."

        visible_sizes = np.where(sizes < STILL, 0, sizes)
        order = ranked(np.where(is_loser, visible_sizes, np.inf)).tolist()  # the winner first
        viewport = Viewport()
        legend = key(DIVERGING, f"{-most:.2g}", f"+{most:.2g}")
        inks = {self.winner: GOLD}
        tiles = self._tiles(
            "Every neuron's change", order, moves[order] / most, DIVERGING, inks, viewport, legend
        )
        return Stage("The rest", words, tiles, viewport)

    def _picture(self, values: np.ndarray) -> np.ndarray:
        """Reshape one flat row of values to a picture."""
        return self.pictures(values[None])[0]

    def _tile(
        self, title: str, values: np.ndarray, colour_map: np.ndarray, detail: Text = "", legend: Text = ""
    ) -> Pane:
        """Return a pane that shows one row of values as a picture."""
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
        """Return a pane with a tile for each neuron's row of `values`. `inks` frames some, by neuron."""

        def label(canvas: Canvas, index: int) -> None:
            canvas.text(0, 0, self.name(neurons[index]), DARK if neurons[index] in inks else TEXT)

        def paint(canvas: Canvas) -> Text:
            shape = self._picture(self.x).shape
            tiles = Tiles(canvas, len(neurons), shape, viewport or Viewport(), labelled=True)
            frames = {
                index: inks[neurons[index]] for index in tiles.visible.tolist() if neurons[index] in inks
            }
            pictures = tiles.shrink(self.pictures(values[tiles.visible]))
            tiles.paint(tint(colour_map)(pictures), frames, label)
            return tiles.position() or legend

        return Pane(title, paint)
