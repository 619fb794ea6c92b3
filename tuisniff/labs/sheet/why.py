"""The stages that show one node's last step in the sheet lab close up, as the rule's code cannot.

The `/` key replays the last step as *stages*: pages that each have a few words and a picture. A `Step` holds
copies of the lab from `before` and `after` the step, and the `unit` that the user is inspecting, if any.

The sheet is a square grid with a *node* at each pixel. A node learns to predict its own pixel from a ring of
pixels round it, whose mask is the `annulus`. A *success* is a node that fires for its own lit pixel. It slows
the learning of the nodes in a second ring round it, and a node's *suppression* is the share of its learning
that is taken away.
"""

from collections.abc import Iterator

import numpy as np

from tuisniff.drawing.canvas import Text
from tuisniff.drawing.colours import BRIGHT, DARK, DIM, GOLD, PINK
from tuisniff.drawing.layout import Pane, key, row
from tuisniff.labkit.exhibits import Mark, picture, signed, tint
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.sheet.colours import LIGHT, SUPPRESSION
from tuisniff.labs.sheet.forms import most_taught
from tuisniff.labs.sheet.lab import SheetLab
from tuisniff.models.primitives.rings import ring_mask

RING = 0x444444
LIT = 0x808080
MARGIN = 4  # pixels round the ring, in its close-up
IN_RING = 1  # these two add up to a pixel's level, which picks its colour
ON = 2
SUCCESS = 2  # in place of a node's suppression, which is at most 1


def stages(step: Step[SheetLab]) -> Iterator[Stage]:
    """Yield the node's ring and, under the bundled rule, its guess and its suppression."""
    node = NodeStages(step)
    yield node.ring()
    if step.after.script is None:  # no file of the user's has replaced the rule that these describe
        yield node.guess()
        yield node.suppression()


def _over_ring(
    title: str, is_on: np.ndarray, ring: np.ndarray, outside: int, inside: int, legend: Text
) -> Pane:
    """Draw a square round the node. What is on has the colour for `outside` the ring or `inside` it."""
    colours = np.array([DARK, RING, outside, inside], np.uint32)
    levels = np.where(is_on, ON, 0) + np.where(ring, IN_RING, 0)
    return picture(title, levels, colours.take, legend, reduce=np.max, marks=_mark(len(ring) // 2))


def _mark(middle: int) -> list[Mark]:
    """Return the marks for a picture that has the node at this row and column."""
    return [((middle, middle), "◆", PINK)]


class NodeStages:
    """Explains the step of the inspected node, or else of the one that learned most."""

    def __init__(self, step: Step[SheetLab]) -> None:
        self.sheet = step.before.learner
        self.settings = self.sheet.settings
        self.frame = step.after.source.seen
        self.activity = self.sheet.activity(self.frame)  # each node's output, success and suppression
        unit = most_taught(step) if step.unit is None else step.unit
        self.place = divmod(unit % self.frame.size, self.sheet.size)  # the node's row and column
        self.reach = len(self.sheet.annulus) // 2
        self.seen = np.where(
            self.sheet.annulus, self._square_round(self.frame, self.reach), np.nan
        )  # NaN off the ring

    def _square_round(self, values: np.ndarray, reach: int) -> np.ndarray:
        """Cut out the values within `reach` of the node. The sheet's edges join."""
        rows, columns = (np.arange(at - reach, at + reach + 1) % self.sheet.size for at in self.place)
        return values[np.ix_(rows, columns)]

    def ring(self) -> Stage:
        """Show the ring of pixels that the node sees."""
        words = (
            f"The weights of node {self.place[0]}, {self.place[1]} (◆) come from a ring of "
            f"{self.sheet.annulus.sum()} pixels, {self.settings['annulus_inner']} to {self.reach} away from "
            f"its own. {np.nansum(self.seen):.0f} of them were lit. A line that runs through its pixel "
            "crosses the ring on both sides, and that is the clue."
        )
        lit = self._square_round(self.frame, self.reach + MARGIN)
        ring = np.pad(self.sheet.annulus, MARGIN)
        panes = row(
            _over_ring("Close up", lit, ring, LIT, BRIGHT, [("■", RING), " its ring"]),
            picture("What it sees", self.seen, tint(LIGHT, 0, 1), marks=_mark(self.reach)),
        )
        return Stage("Ring", words, panes)

    def guess(self) -> Stage:
        """Show how the node's weights turn what it sees into its output."""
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
        """Show the nearby successes that slow the node's learning, and the suppression of every node."""
        inner = self.settings["ring_inner"]
        outer = self.settings["ring_outer"]
        slowing = self.settings["suppression"]
        ring = ring_mask(inner, outer)
        successes = self._square_round(self.activity.successes, outer)
        rivals = int((ring & successes).sum())
        words = (
            f"Each success slows the learning of nodes {inner} to {outer} away by {slowing:.0%}, which "
            f"leaves them free to take other angles. {rivals} lay that far from this node, so it learns at "
            f"{1 - self.activity.suppression[self.place]:.0%} of the full rate."
        )
        if not slowing:
            words = "Suppression is off, so every node learns at the full rate, whatever the others do."
        legend: Text = [("■", GOLD), f" {rivals} slow it ", ("■", DIM), " others"]
        near = _over_ring("Successes near it", successes, ring, DIM, GOLD, legend)
        return Stage("Suppression", words, row(near, self._every_node()))

    def _every_node(self) -> Pane:
        """Draw the whole sheet's successes and suppression, with the node rolled to the middle."""

        def colour(values: np.ndarray) -> np.ndarray:
            return np.where(values == SUCCESS, GOLD, tint(SUPPRESSION, 0, 1)(values))

        middle = self.sheet.size // 2
        field = np.where(self.activity.successes, SUCCESS, self.activity.suppression)
        centred = np.roll(field, [middle - at for at in self.place], (0, 1))
        legend = key(SUPPRESSION[1:], "slowed", "halted", 3)
        return picture("Every node", centred, colour, legend, reduce=np.max, marks=_mark(middle))
