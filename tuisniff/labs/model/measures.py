"""The model lab's measures: a model's own and, if it recalls, how much damage to a pattern it mends.

The lab runs a model that a user wrote, and a measure is a number that it charts. A model recalls if it
returns a picture called Recall: its reconstruction of the input. A pattern's pixels run from -1 to 1, and a
probe is a pattern with some of them flipped. A model that only hands back its input recalls every clean
pattern, but mends nothing.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tuisniff.labkit.banks.measures import GREY, fixed_sample
from tuisniff.labkit.measure import Measure, Measures, measure

RECALL = "Recall"  # a model that has an input-sized picture of this name is tested
FLIPPED = 0.12  # the share of a probe's pixels that are wrong: three of 25
FEWEST_PROBES = 2
MOST_PROBES = 6
PROBED_WEIGHTS = 2**16  # a recall may take time for each pair of pixels, so large patterns get fewer probes


# The manual's definitions of the measures that bundled models bring.
BUNDLED_DEFINITIONS = {
    "recalled": "The bundled Hopfield network's: the share of clean patterns that come through a recall with "
    "every pixel right. Untrained, it hands back its input, and so scores 1."
}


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

    def wrong_pixels(self, recall: Callable[[np.ndarray], np.ndarray]) -> WrongPixels:
        """Count the wrong pixels in the damaged patterns, and in what `recall` makes of each of them."""
        recalled = np.array([recall(x) for x in self.damaged])
        return WrongPixels(before=self._count_wrong(self.damaged), after=self._count_wrong(recalled))

    def _count_wrong(self, pictures: np.ndarray) -> int:
        """Count the pixels whose sign differs from the clean pattern's. Those near 0 in it do not count."""
        has_sign = np.abs(self.clean) > GREY
        return int(np.count_nonzero(has_sign & (np.sign(pictures) != np.sign(self.clean))))


@measure(
    help="The model is given patterns with an eighth of their pixels flipped. This is how many fewer are "
    "wrong in its Recall. A model that only hands back its input mends nothing."
)
def mended(wrong: WrongPixels) -> float:
    """Up to six probes have 12% of their pixels flipped. This is the share by which `Recall` has fewer wrong
    signs than they had, or 0 if it has more.
    """
    return max(1 - wrong.after / wrong.before, 0.0) if wrong.before else 0.0


def own_measure(name: str) -> Measure:
    """Declare a measure that a model's code gives by name. Nothing is known of its range."""
    return replace(Measure.undeclared(name), low=None, definition=BUNDLED_DEFINITIONS.get(name, ""))


def measures_of_model(own_names: tuple[str, ...], is_tested: bool) -> Measures:
    """Return a model's own measures, followed by `mended` if its recall is tested."""
    declared = [own_measure(name) for name in own_names]
    if is_tested:
        declared.append(mended)
    return Measures(
        *declared,
        introduction="""
        A model brings its own measures. The lab adds `mended` if it has a picture called `Recall`, of the
        input's size.
        """,
    )
