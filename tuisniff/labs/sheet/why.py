"""Close-ups of one node in the sheet's last step, which the rule's own lines do not give."""

from collections.abc import Iterator

import numpy as np

from tuisniff.drawing.canvas import Text
from tuisniff.drawing.colours import BRIGHT, DARK, DIM, GOLD, PINK
from tuisniff.drawing.layout import key, row
from tuisniff.labkit.exhibits import Colouring, picture, signed, tint
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.sheet.colours import LIGHT, SUPPRESSION
from tuisniff.labs.sheet.forms import most_taught
from tuisniff.labs.sheet.lab import SheetLab
from tuisniff.models.rings import ring_mask

RING = 0x444444
LIT = 0x808080
MARGIN = 4  # pixels round the ring, in its close-up


def stages(step: Step[SheetLab]) -> Iterator[Stage]:
    node = Node(step)
    yield node.ring()
    if step.after.script is None:  # the others put the bundled rule into words
        yield node.guess()
        yield node.suppression()


def _indexed(*colours: int) -> Colouring:
    return lambda levels: np.array(colours, np.uint32)[levels]


def _mark(middle: int) -> list[tuple[tuple[int, int], str, int]]:
    return [((middle, middle), "◆", PINK)]


class Node:
    def __init__(self, step: Step[SheetLab]) -> None:
        self.sheet = step.before.learner
        self.settings = self.sheet.settings
        self.frame = step.after.source.seen
        self.activity = self.sheet.activity(self.frame)
        unit = most_taught(step) if step.unit is None else step.unit
        self.place = divmod(unit % self.frame.size, self.sheet.size)
        self.reach = len(self.sheet.annulus) // 2
        self.seen = np.where(self.sheet.annulus, self._near(self.frame, self.reach), np.nan)

    def _near(self, values: np.ndarray, reach: int) -> np.ndarray:
        """A square round the node. The sheet's edges join."""
        rows, columns = (np.arange(at - reach, at + reach + 1) % self.sheet.size for at in self.place)
        return values[np.ix_(rows, columns)]

    def ring(self) -> Stage:
        words = (
            f"The weights of node {self.place[0]}, {self.place[1]} (◆) come from a ring of "
            f"{self.sheet.annulus.sum()} pixels, {self.settings['annulus_inner']} to {self.reach} away from "
            f"its own. {np.nansum(self.seen):.0f} of them were lit. A line that runs through its pixel "
            "crosses the ring on both sides, and that is the clue."
        )
        reach = self.reach + MARGIN
        close = 2 * self._near(self.frame, reach) + np.pad(self.sheet.annulus, MARGIN)
        colours = _indexed(DARK, RING, LIT, BRIGHT)
        legend: Text = [("■", RING), " its ring"]
        panes = row(
            picture("Close up", close, colours, legend, "", np.max, _mark(reach)),
            picture("What it sees", self.seen, tint(LIGHT, 0, 1), marks=_mark(self.reach)),
        )
        return Stage("Ring", words, panes)

    def guess(self) -> Stage:
        weights = np.where(self.sheet.annulus, self.sheet.receptive_field(*self.place), np.nan)
        most = float(np.nanmax(np.abs(weights)))
        drive = self.sheet.synapses.drive(self.frame)[self.place]
        words = (
            f"It has a weight for each pixel of the ring, and adds up those of the lit ones: {drive:.2f}. "
            f"Less a threshold of {self.settings['threshold']:g}, and kept between 0 (surely dark) and 1 "
            f"(surely lit), that makes its guess {self.activity.outputs[self.place]:.2f}."
        )
        marks = _mark(self.reach)
        panes = row(
            picture("Lit", self.seen, tint(LIGHT, 0, 1), marks=marks),
            signed("× its weights", weights, most, marks),
            signed(f"= {drive:.2f} in all", weights * self.seen, most, marks),
        )
        return Stage("Guess", words, panes)

    def suppression(self) -> Stage:
        inner = self.settings["ring_inner"]
        outer = self.settings["ring_outer"]
        each = self.settings["suppression"]
        ring = ring_mask(inner, outer)
        successes = self._near(self.activity.successes, outer)
        rivals = int((ring & successes).sum())
        words = (
            f"Each success slows the learning of nodes {inner} to {outer} away by {each:.0%}, which leaves "
            f"them free to take other angles. {rivals} lay that far from this node, so it learns at "
            f"{1 - self.activity.suppression[self.place]:.0%} of the full rate."
        )
        if not each:
            words = "Suppression is off, so every node learns at the full rate, whatever the others do."
        near = picture(
            "Successes near it",
            2 * successes + ring,
            _indexed(DARK, RING, DIM, GOLD),
            [("■", GOLD), f" {rivals} slow it ", ("■", DIM), " others"],
            reduce=np.max,
            marks=_mark(outer),
        )

        def colour(values: np.ndarray) -> np.ndarray:
            return np.where(values > 1, GOLD, tint(SUPPRESSION, 0, 1)(values))

        middle = self.sheet.size // 2
        field = np.where(self.activity.successes, 2, self.activity.suppression)
        centred = np.roll(field, [middle - at for at in self.place], (0, 1))
        legend = key(SUPPRESSION[1:], "slowed", "halted", 3)
        everyone = picture("Every node", centred, colour, legend, "", np.max, _mark(middle))
        return Stage("Suppression", words, row(near, everyone))
