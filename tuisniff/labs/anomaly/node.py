"""The error map's last step at one node. A line of the rule shows every node, and so cannot show a ring."""

from collections.abc import Iterator
from copy import deepcopy

import numpy as np

from tuisniff.drawing.colours import PINK
from tuisniff.drawing.layout import row
from tuisniff.labkit.exhibits import relearned, signed
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.anomaly.detector import grey
from tuisniff.labs.anomaly.lab import AnomalyLab


class Node:
    def __init__(self, step: Step[AnomalyLab]) -> None:
        self.lab = step.after
        self.image = grey(self.lab.seen())
        self.learned = not self.lab.source.probe_name
        # A step moves the mean first, and then guesses with weights that it has yet to change.
        self.guesser = deepcopy(self.lab.learner)
        if self.learned:
            self.guesser.weights = step.before.learner.weights
        unit = self._telling() if step.unit is None else step.unit % self.image.size
        self.place = divmod(unit, self.image.shape[1])
        self.weights = self.guesser.annulus(*self.place)
        self.reach = len(self.weights) // 2
        self.marks = [((self.reach, self.reach), "◆", PINK)]

    def guessing(self) -> Iterator[Stage]:
        """These say how the built-in rule uses the ring, so they are true of no other."""
        mean = self.guesser.mean_image
        if self.lab.script or mean is None:
            return
        y, x = self.place
        side = len(self.weights)
        close = np.pad(self.image - mean, self.reach, constant_values=np.nan)[y : y + side, x : x + side]
        ring = np.where(np.isnan(self.weights), np.nan, close)
        yield self._ring(close, ring)
        yield self._guess(ring, mean[self.place])

    def weighing(self) -> Stage:
        words = (
            f"This is what the step did to the weights of one node, at row {self.place[0]}, column "
            f"{self.place[1]} (◆). Each weight is drawn at the pixel that it listens to."
        )
        after = self.lab.learner.annulus(*self.place)
        return Stage("Weights", words, relearned(self.weights, after, self.marks))

    def _telling(self) -> int:
        """The node that erred most. In a good image, one with a whole ring will do better."""
        rim = 0
        if self.learned:
            rim = min(self.lab.settings["outer_radius"], (min(self.image.shape) - 1) // 2)
        inside = np.pad(np.ones(np.subtract(self.image.shape, 2 * rim)), rim)
        return int((inside * (1 + self.guesser.respond(self.image))).argmax())

    def _figure(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}.1f} dB" if self.lab.good.is_sound else f"{value:{sign}.3f}"

    def _ring(self, close: np.ndarray, ring: np.ndarray) -> Stage:
        settings = self.lab.settings
        words = (
            f"Each pixel has a node that must guess it unseen. The one at row {self.place[0]}, column "
            f"{self.place[1]} (◆) sees only a ring of {np.isfinite(self.weights).sum()} pixels, "
            f"{settings['inner_radius']} to {settings['outer_radius']} away: how far each is above (blue) or "
            "below (orange) the mean good image."
        )
        most = float(np.nanmax(np.abs(close)))
        panes = row(
            signed("Close up, less the mean", close, most, self.marks),
            signed("All that it sees", ring, most, self.marks),
        )
        return Stage("Ring", words, panes)

    def _guess(self, ring: np.ndarray, mean: float) -> Stage:
        pixel = self.image[self.place]
        guess = self.guesser.predict(self.image)[self.place]
        total = self._figure(guess - mean, "+")
        words = (
            f"It weighs each pixel of the ring, and adds them up: {total}. The mean at its own pixel is "
            f"{self._figure(mean)}, so it guesses {self._figure(guess)}. Its pixel was really "
            f"{self._figure(pixel)}, an error of {self._figure(pixel - guess, '+')}."
        )
        panes = row(
            signed("Ring", ring, 0, self.marks),
            signed("× its weights", self.weights, 0, self.marks),
            signed(f"= {total} in all", ring * self.weights, 0, self.marks),
        )
        return Stage("Guess", words, panes)
