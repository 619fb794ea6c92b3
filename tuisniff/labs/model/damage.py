"""A test for any model that recalls: how much of the damage to a pattern does it mend?

A model that only hands back its input recalls every clean pattern, but mends nothing.
"""

from collections.abc import Callable

import numpy as np

from tuisniff.labkit.banks.measures import GREY, spread

RECALL = "Recall"  # a model that has an input-sized picture of this name is tested
FLIPPED = 0.12  # the share of a probe's pixels that are wrong: three of 25
MOST_PROBES = 6
PROBED_WEIGHTS = 2**16  # a recall may take time for each pair of pixels, so large patterns get fewer probes


class Damage:
    """Copies of some patterns, a row each, with a few pixels flipped."""

    def __init__(self, patterns: np.ndarray, seed: int) -> None:
        count, pixels = patterns.shape
        probes = min(max(PROBED_WEIGHTS // pixels**2, 2), MOST_PROBES)
        self.clean = patterns[np.resize(spread(count, probes), probes)]
        flipped = np.arange(pixels) < max(round(FLIPPED * pixels), 1)
        flipped = np.random.default_rng(seed).permuted(np.tile(flipped, (probes, 1)), axis=1)
        self.damaged = np.where(flipped, -self.clean, self.clean)

    def mended(self, recall: Callable[[np.ndarray], np.ndarray]) -> float:
        """The share by which a recall lessens the wrong pixels, or 0 if it does not."""
        before = self._wrong(self.damaged)
        after = self._wrong(np.array([recall(x) for x in self.damaged]))
        return max(1 - after / before, 0.0) if before else 0.0

    def _wrong(self, pictures: np.ndarray) -> int:
        has_sign = np.abs(self.clean) > GREY
        return int(np.count_nonzero(has_sign & (np.sign(pictures) != np.sign(self.clean))))
