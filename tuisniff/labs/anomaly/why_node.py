"""Explains the anomaly lab's last step by following one node of its learner, the error map.

The error map has a node for each pixel, which guesses that pixel from a ring (annulus) of pixels around it.
The `/` key opens the explanation, as a series of stages, each a title, a few sentences and a picture. Another
stage steps through the learning rule's code, but a line of that shows every node at once, and so cannot show
one node's ring. A `Step` holds copies of the lab from `before` and `after` the step, and the `unit` (node)
that the user is inspecting, if any.
"""

from collections.abc import Iterator
from copy import deepcopy

import numpy as np

from tuisniff.drawing.colours import PINK
from tuisniff.drawing.layout import row
from tuisniff.labkit.exhibits import relearned, signed
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.anomaly.detector import grey
from tuisniff.labs.anomaly.lab import AnomalyLab


class ErrorMapStages:
    """Explains how one node guessed its pixel, and what it learned. It is the inspected one, or the worst."""

    def __init__(self, step: Step[AnomalyLab]) -> None:
        self.lab = step.after
        self.image = grey(self.lab.seen())
        self.learned = not self.lab.source.probe_name  # a probe is an image that is shown but never learned
        # A step updates the mean image, then guesses, and then changes the weights. So the learner that made
        # the guess has the new mean and the old weights.
        self.guesser = deepcopy(self.lab.learner)
        if self.learned:
            self.guesser.weights = step.before.learner.weights
        node = self._worst_node() if step.unit is None else step.unit % self.image.size
        self.y, self.x = divmod(node, self.image.shape[1])
        self.weights = self.guesser.annulus(self.y, self.x)  # a square, with NaN outside the ring
        self.radius = len(self.weights) // 2
        self.centre_mark = [((self.radius, self.radius), "◆", PINK)]

    def stages(self) -> Iterator[Stage]:
        """Yield what the node saw, how it guessed and, if the image was learned, how its weights changed."""
        mean = self.guesser.mean_image
        # The first two describe the built-in rule, so they are left out under a user's own (`lab.script`).
        if not self.lab.script and mean is not None:
            close_up = self._square_around_node(self.image - mean)
            ring = np.where(np.isnan(self.weights), np.nan, close_up)
            yield self._ring_stage(close_up, ring)
            yield self._guess_stage(ring, mean[self.y, self.x])
        if self.learned:
            yield self._weights_stage()

    def _worst_node(self) -> int:
        """Return the node that erred most. In a good image, only those with a whole ring are considered."""
        margin = 0
        if self.learned:
            margin = min(self.lab.settings["outer_radius"], (min(self.image.shape) - 1) // 2)
        is_inside = np.pad(np.ones(np.subtract(self.image.shape, 2 * margin)), margin)
        scores = 1 + self.guesser.respond(self.image)  # so that even a perfect node beats the margin
        return int((is_inside * scores).argmax())

    def _square_around_node(self, image: np.ndarray) -> np.ndarray:
        """Cut out the square that holds the ring, with NaN where it passes the image's edge."""
        side = len(self.weights)
        padded = np.pad(image, self.radius, constant_values=np.nan)
        return padded[self.y : self.y + side, self.x : self.x + side]

    def _format(self, value: float, sign: str = "") -> str:
        """Write a pixel's value, in decibels for a sound. A `sign` of "+" shows the sign even if positive."""
        return f"{value:{sign}.1f} dB" if self.lab.good.is_sound else f"{value:{sign}.3f}"

    def _ring_stage(self, close_up: np.ndarray, ring: np.ndarray) -> Stage:
        """Show the square around the node, less the mean image, beside the ring of it that the node sees."""
        settings = self.lab.settings
        words = (
            f"Each pixel has a node that must guess it unseen. The one at row {self.y}, column "
            f"{self.x} (◆) sees only a ring of {np.isfinite(self.weights).sum()} pixels, "
            f"{settings['inner_radius']} to {settings['outer_radius']} away: how far each is above (blue) or "
            "below (orange) the mean good image."
        )
        extreme = float(np.nanmax(np.abs(close_up)))
        panes = row(
            signed("Close up, less the mean", close_up, extreme, self.centre_mark),
            signed("All that it sees", ring, extreme, self.centre_mark),
        )
        return Stage("Ring", words, panes)

    def _guess_stage(self, ring: np.ndarray, mean: float) -> Stage:
        """Show the ring times the weights. Their sum, added to the `mean` at the pixel, is the guess."""
        pixel = self.image[self.y, self.x]
        guess = self.guesser.predict(self.image)[self.y, self.x]
        total = self._format(guess - mean, "+")
        words = (
            f"It weighs each pixel of the ring, and adds them up: {total}. The mean at its own pixel is "
            f"{self._format(mean)}, so it guesses {self._format(guess)}. Its pixel was really "
            f"{self._format(pixel)}, an error of {self._format(pixel - guess, '+')}."
        )
        panes = row(
            # `signed` draws values by their sign and size. The 0 scales the colours to the largest.
            signed("Ring", ring, 0, self.centre_mark),
            signed("× its weights", self.weights, 0, self.centre_mark),
            signed(f"= {total} in all", ring * self.weights, 0, self.centre_mark),
        )
        return Stage("Guess", words, panes)

    def _weights_stage(self) -> Stage:
        """Show the node's weights before the step, their change, and the weights after it."""
        words = (
            f"This is what the step did to the weights of one node, at row {self.y}, column "
            f"{self.x} (◆). Each weight is drawn at the pixel that it listens to."
        )
        after = self.lab.learner.annulus(self.y, self.x)
        return Stage("Weights", words, relearned(self.weights, after, self.centre_mark))
