"""Damaged copies of some patterns, on which the model lab tests a model's recall.

A model recalls if it returns a picture called Recall: its reconstruction of the input. A pattern's pixels run
from -1 to 1, and a probe is a pattern with some of them flipped. A model that only hands back its input
recalls every clean pattern, but mends nothing.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.labkit.banks.measures import GREY, fixed_sample
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.models.custom.model import CustomModel

RECALL = "Recall"  # a model that has an input-sized picture of this name is tested
FLIPPED = 0.12  # the share of a probe's pixels that are wrong: three of 25
FEWEST_PROBES = 2
MOST_PROBES = 6
PROBED_WEIGHTS = 2**16  # a recall may take time for each pair of pixels, so large patterns get fewer probes


def recall(model: CustomModel, x: np.ndarray) -> np.ndarray:
    """Return the model's Recall picture for an input, flattened. Whatever the model prints is dropped."""
    with muted():
        return model.picture_like(x, RECALL)


def can_recall(model: CustomModel, x: np.ndarray) -> bool:
    """Return whether the model has a picture called Recall, of the input's size."""
    try:
        recall(model, x)
    except Mistake:  # a mistake in the model's `pictures` is reported when they are painted
        return False
    return True


class WrongPixels(NamedTuple):
    """How many pixels of the damaged patterns have the wrong sign, before and after they are recalled."""

    before: int
    after: int


class Damage:
    """Copies of some patterns, a row each, with a few pixels flipped."""

    def __init__(self, patterns: np.ndarray, seed: int) -> None:
        count, pixels = patterns.shape
        probes = min(max(PROBED_WEIGHTS // pixels**2, FEWEST_PROBES), MOST_PROBES)
        # A few of the patterns, the same each time, repeated if there are fewer of them than probes.
        self.clean = patterns[np.resize(fixed_sample(count, probes), probes)]
        flip_count = max(round(FLIPPED * pixels), 1)
        first_pixels = np.tile(np.arange(pixels) < flip_count, (probes, 1))
        flipped = np.random.default_rng(seed).permuted(first_pixels, axis=1)
        self.damaged = np.where(flipped, -self.clean, self.clean)

    def wrong_pixels(self, model: CustomModel) -> WrongPixels:
        """Count the wrong pixels in the damaged patterns, and in the model's recall of each of them."""
        recalled = np.array([recall(model, x) for x in self.damaged])
        return WrongPixels(before=self._count_wrong(self.damaged), after=self._count_wrong(recalled))

    def _count_wrong(self, pictures: np.ndarray) -> int:
        """Count the pixels whose sign differs from the clean pattern's. Those near 0 in it do not count."""
        has_sign = np.abs(self.clean) > GREY
        return int(np.count_nonzero(has_sign & (np.sign(pictures) != np.sign(self.clean))))
