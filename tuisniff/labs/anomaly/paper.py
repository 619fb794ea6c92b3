"""The images that an exam sets."""

from functools import cached_property

import numpy as np

from tuisniff.labs.anomaly.detector import grey, sheets_of
from tuisniff.labs.anomaly.source import EXAM_NOISE
from tuisniff.labs.anomaly.specimens import Specimens
from tuisniff.stimuli.depth import as_floats


class Paper:
    """The held-out images, and such images with faults, at one level of noise."""

    def __init__(self, good: Specimens, noise: float) -> None:
        self._good = good
        self.noise = noise

    def _images(self) -> tuple[np.ndarray, np.ndarray]:
        good = self._good
        unseen = good.noisy(as_floats(good.originals[good.held_out]), self.noise, 0, EXAM_NOISE)
        return unseen, good.noisy(good.test_faults[0], self.noise, len(unseen), EXAM_NOISE)

    @cached_property
    def greys(self) -> list[np.ndarray]:
        """Both kinds, as the error map sees them."""
        return [np.stack([*map(grey, images)]) for images in self._images()]

    @cached_property
    def sheets(self) -> list[np.ndarray]:
        """Both kinds, as the texture layer sees them."""
        return [*map(sheets_of, self._images())]
