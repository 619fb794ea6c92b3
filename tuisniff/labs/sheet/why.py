"""The sheet's last step, as one node lived it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tuisniff.drawing.canvas import Text
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import BRIGHT, DARK, DIM, GOLD, PINK, TEAL
from tuisniff.drawing.layout import Pane, key, row
from tuisniff.labkit.exhibits import Colouring, picture, relearned, signed, table, tint
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.sheet.colours import LIGHT, SUPPRESSION
from tuisniff.labs.sheet.lab import SheetLab
from tuisniff.models.rings import ring_mask
from tuisniff.models.sheet import Activity

RING, LIT, WRONG = 0x444444, 0x808080, 0xAF0000
NEAR = 13  # pixels each way in a close-up; 80x24 shows so many without shrinking


def stages(step: Step[SheetLab]) -> Iterator[Stage]:
    node = Node(step)
    yield from (
        node.input(),
        node.ring(),
        node.prediction(),
        node.error(),
        node.suppression(),
        node.learning(),
    )


def _telling(frame: np.ndarray, activity: Activity) -> int:
    """A lit node with something to show at every stage: half right, and partly suppressed."""
    outputs, slowed = activity.outputs, activity.suppression
    return int((frame * (1 + 2 * outputs * (1 - outputs) + slowed * (1 - slowed))).argmax())


def _indexed(*colours: int) -> Colouring:
    return lambda levels: np.array(colours, np.uint32)[levels]


class Node:
    def __init__(self, step: Step[SheetLab]) -> None:
        self.sheet, self.taught, self.source = step.before.learner, step.after.learner, step.after.source
        self.frame, self.size, self.settings = self.source.seen, self.sheet.size, self.sheet.settings
        self.activity = self.sheet.activity(self.frame)
        unit = _telling(self.frame, self.activity) if step.unit is None else step.unit % self.size**2
        self.place = divmod(unit, self.size)
        self.lit, self.output = bool(self.frame[self.place]), float(self.activity.outputs[self.place])
        self.plasticity = 1 - float(self.activity.suppression[self.place])
        reach = len(self.sheet.annulus) // 2
        self.around = np.where(self.sheet.annulus, self._near(self.frame, reach), np.nan)
        self.weights = np.where(self.sheet.annulus, self.sheet.receptive_field(*self.place), np.nan)
        self.marks = [((reach, reach), "◆", PINK)]

    def _near(self, values: np.ndarray, reach: int) -> np.ndarray:
        """A square round the node. The sheet's edges join."""
        rows, columns = (np.arange(at - reach, at + reach + 1) % self.size for at in self.place)
        return values[np.ix_(rows, columns)]

    def _map(self, title: str, values: np.ndarray, colour: Colouring, legend: Text = "") -> Pane:
        """The whole sheet, slid round until the node is in the middle."""
        middle = self.size // 2
        slid = np.roll(values, [middle - at for at in self.place], (0, 1))
        return picture(title, slid, colour, legend, "", np.max, [((middle, middle), "◆", PINK)])

    def input(self) -> Stage:
        words = (
            f"The sheet saw {self.source.shown}, which lit {counted(int(self.frame.sum()), 'pixel')}. Each "
            "pixel has a node, whose job is to guess whether that pixel is lit without looking at it. We "
            f"follow node {self.place[0]}, {self.place[1]} (◆). To follow another, inspect it first."
        )
        frame, colour = self.frame.astype(int), _indexed(DARK, BRIGHT)
        plain = picture("Input", frame, colour, "its edges join up", "", np.max, [(self.place, "◆", PINK)])
        return Stage("Input", words, row(plain, self._map("Slid to centre on the node", frame, colour)))

    def ring(self) -> Stage:
        inner, outer = self.settings["annulus_inner"], self.settings["annulus_outer"]
        words = (
            f"The node sees only a ring of {self.sheet.annulus.sum()} pixels, {inner} to {outer} away "
            f"from its own. {np.nansum(self.around):.0f} of them were lit. A line that runs through its "
            "pixel crosses the ring on both sides, and that is the clue."
        )
        ring, middle = np.pad(self.sheet.annulus, 4), [((outer + 4, outer + 4), "◆", PINK)]
        close = 2 * self._near(self.frame, outer + 4) + ring
        legend: Text = [("■", RING), " its ring"]
        return Stage(
            "Ring",
            words,
            row(
                picture("Close up", close, _indexed(DARK, RING, LIT, BRIGHT), legend, "", np.max, middle),
                picture("All that it sees", self.around, tint(LIGHT, 0, 1), marks=self.marks),
            ),
        )

    def prediction(self) -> Stage:
        counted_in, most = self.weights * self.around, float(np.nanmax(np.abs(self.weights)))
        total = float(np.nansum(counted_in))
        words = (
            f"It has a weight for each pixel of the ring, and adds up those of the lit ones: {total:.2f}. "
            f"Less a threshold of {self.settings['threshold']:g}, and kept between 0 (surely dark) and 1 "
            f"(surely lit), that makes its guess {self.output:.2f}."
        )
        return Stage(
            "Guess",
            words,
            row(
                picture("Lit", self.around, tint(LIGHT, 0, 1), marks=self.marks),
                signed("× its weights", self.weights, most, self.marks),
                signed(f"= {total:.2f} in all", counted_in, most, self.marks),
            ),
        )

    def error(self) -> Stage:
        error, successes, needed = self.lit - self.output, self.activity.successes, self.settings["success"]
        words = f"Its pixel was {'lit' if self.lit else 'dark'}, so its error is {error:+.2f}."
        if self.lit:
            outcome = "this is one" if successes[self.place] else "this is not one"
            words += f" A guess above {needed:g} for a lit pixel counts as a success, so {outcome}."
        words += f" Of the {self.frame.sum():,} nodes under the input, {successes.sum():,} succeeded."
        # The lab's panes show the sheet as it is after the step.
        if (now := self.taught.activity(self.frame).successes.sum()) != successes.sum():
            words += f" Having learned from it, {now:,} now do."
        levels = np.select([successes, self.frame, self.activity.outputs > needed], [3, 2, 1])
        legend: Text = [("■", GOLD), " success ", ("■", LIT), " missed ", ("■", WRONG), " wrong"]
        sums = [["pixel", f"{self.lit:.2f}"], ["− guess", f"{self.output:.2f}"]]
        return Stage(
            "Error",
            words,
            row(
                replace(
                    table("This node", [*sums, [("= error", TEAL), (f"{error:+.2f}", TEAL)]]), weight=0.5
                ),
                picture(
                    "The nodes near it",
                    self._near(levels, NEAR),
                    _indexed(DARK, WRONG, LIT, GOLD),
                    legend,
                    "",
                    np.max,
                    [((NEAR, NEAR), "◆", PINK)],
                ),
            ),
        )

    def suppression(self) -> Stage:
        inner, outer, each = (self.settings[name] for name in ("ring_inner", "ring_outer", "suppression"))
        ring, successes = ring_mask(inner, outer), self._near(self.activity.successes, outer)
        rivals = int((ring & successes).sum())
        words = (
            f"Each success slows the learning of nodes {inner} to {outer} away by {each:.0%}, which leaves "
            f"them free to take other angles. {rivals} lay that far from this node, so it learns at "
            f"{self.plasticity:.0%} of the full rate."
        )
        if not each:
            words = "Suppression is off, so every node learns at the full rate, whatever the others do."
        field = np.where(self.activity.successes, 2, self.activity.suppression)

        def colour(values: np.ndarray) -> np.ndarray:
            return np.where(values > 1, GOLD, tint(SUPPRESSION, 0, 1)(values))

        near = picture(
            "Successes near it",
            2 * successes + ring,
            _indexed(DARK, RING, DIM, GOLD),
            [("■", GOLD), f" {rivals} slow it ", ("■", DIM), " others"],
            reduce=np.max,
            marks=[((outer, outer), "◆", PINK)],
        )
        everyone = self._map("Every node", field, colour, key(SUPPRESSION[1:], "slowed", "halted", 3))
        return Stage("Suppression", words, row(near, everyone))

    def learning(self) -> Stage:
        rate, error, lit = self.settings["learning_rate"], self.lit - self.output, np.nansum(self.around)
        words = (
            f"The weights of the {lit:.0f} lit pixels move by rate × what suppression left × error: "
            f"{rate:g} × {self.plasticity:.2f} × {error:.2f} = {rate * self.plasticity * error:+.2g}, and "
            "fade a little. Shown the same input again, it would guess "
            f"{self.taught.respond(self.frame)[self.place]:.3f}, not {self.output:.3f}."
        )
        if not lit:
            words = (
                "Only the weights of lit pixels ever change. None in its ring was lit, so it learned nothing."
            )
        new = np.where(self.sheet.annulus, self.taught.receptive_field(*self.place), np.nan)
        return Stage("Learning", words, relearned(self.weights, new, self.marks))
