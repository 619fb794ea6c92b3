"""Turns the anomaly detector's map of scores into a verdict, and sets the threshold for that.

The learner, an `ErrorMap`, gives each pixel a score for how badly it predicted it, near 1 where the error is
usual. Its `ponder` learns from images, and its `respond` only scores them. A summary reduces a map to two
numbers, and an image is suspect if either is too high.

A learner scores the images that it has learned too well, the more so when there are few. So the threshold
always comes from good images that the learner which scored them was never shown.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.models.errormap import ErrorMap
from tuisniff.stimuli.randomness import uniforms
from tuisniff.stimuli.spectrograms import band_edges

WORST_SHARE = 0.005  # of an image's pixels, whose mean makes its score
# The power of a map's median that its score is divided by. At 1, an image that is wrong everywhere would
# score no worse than a good one.
DISCOUNT = 0.75
MEDIAN_OFFSET = 0.01  # keeps that divisor above 0
LEEWAY = 1.5  # on the limit of a map's median, so that this second test adds few false alarms
FALSE_ALARMS = 0.01  # the share of good images that the threshold aims to flag
# A few scores say little about their own spread, so this spread of log scores counts as four more of them.
TYPICAL_SPREAD = 0.15
TYPICAL_WEIGHT = 4
# A robust threshold overlooks the tail of the scores and is less sure of their spread, so it asks for more.
ROBUST_FALSE_ALARMS = 0.0075
ROBUST_SPREAD = 0.3
MAD_TO_DEVIATION = 1.4826  # from the median absolute deviation to the standard one, for normal values
MAX_HELD_OUT = 24  # the most good images that a lab keeps unlearned, to set its threshold
FOLDS = 5
PASSES = 20  # through the good files; with more, a few files are learned by heart
MAX_SHOWINGS = 1000  # the most images that `calibrate` shows a learner, unless one pass needs more
BATCH = 50

# The two numbers along the last axis of a summary.
STANDOUT = 0
MEDIAN = 1


def summarise(scores: np.ndarray) -> np.ndarray:
    """Reduce a map, or each of a batch, to two numbers: how far its worst pixels stand out, and its median.

    A good image that is a little unfamiliar scores higher all over; a fault scores higher in one place.
    """
    pixels = np.sort(scores.reshape(*scores.shape[:-2], scores.shape[-2] * scores.shape[-1]))
    worst_count = max(1, round(WORST_SHARE * pixels.shape[-1]))
    worst = pixels[..., -worst_count:].mean(-1, dtype=float)
    median = pixels[..., pixels.shape[-1] // 2].astype(float) + MEDIAN_OFFSET
    return np.stack([worst / median**DISCOUNT, median], -1)


def worst_spot(scores: np.ndarray) -> tuple[int, int]:
    """Return the row and column of a map's highest score."""
    return divmod(int(scores.argmax()), scores.shape[1])


class Limits(NamedTuple):
    """The two limits on a summary. An image is suspect if it is wrong in one place, or wrong all over.

    Silence, in place of a recording, is an example of the second.
    """

    threshold: float  # of how far the worst pixels stand out
    ceiling: float  # of the map's median

    @classmethod
    def set_by(cls, unseen: np.ndarray) -> "Limits":
        """Return the limits that follow from the summaries of good images that were not learned.

        `unseen` is (images, 2). If it is (sets, images, 2), each limit is an array with a value for each set.
        """
        return cls(threshold(unseen[..., STANDOUT]), LEEWAY * threshold(unseen[..., MEDIAN]))

    def score(self, summaries: np.ndarray) -> Any:
        """Return one number for each image, which is above the threshold if it is over either limit."""
        return np.maximum(summaries[..., STANDOUT], summaries[..., MEDIAN] * self.threshold / self.ceiling)

    def flags(self, scores: np.ndarray) -> Any:
        """Return whether a map, or each of a batch, is suspect."""
        return self.score(summarise(scores)) > self.threshold


class Finding:
    """The verdict on one image's map of scores."""

    layer = "error map"  # the detector that gave the map; for a picture it may be changed to "texture"
    doubt = ""  # if set, the reason why an image that passes is called "unsure" and not "good"

    def __init__(self, scores: np.ndarray, limits: Limits) -> None:
        summary = summarise(scores)
        score = float(limits.score(summary))
        all_over = score > max(limits.threshold, float(summary[STANDOUT]))  # whether the median is what fails
        # `alarming` is the score that the pixels must reach for the image to be suspect.
        if all_over:
            alarming = float(limits.ceiling)
        else:
            alarming = float(limits.threshold * summary[MEDIAN] ** DISCOUNT)
        self.scores = scores
        self.set_score(score, limits.threshold, scores / alarming, all_over)

    def set_score(self, score: float, threshold: float, alarm: np.ndarray, all_over: bool) -> None:
        """Decide the verdict. `alarm` is the map, scaled so that 1 would make an image suspect."""
        self.score = score
        self.threshold = threshold
        self.alarm = alarm
        self.suspect = score > threshold
        self.all_over = self.suspect and all_over
        self.spot = worst_spot(self.scores)

    @property
    def verdict(self) -> str:
        """One of "suspect", "unsure" and "good"."""
        if self.suspect:
            return "suspect"
        return "unsure" if self.doubt else "good"

    def trouble(self, top_pitch: float = 0) -> str:
        """Say in a few words what is wrong with a suspect image.

        `top_pitch` is the highest pitch of a recording's spectrogram, in Hz, and 0 for any other image.
        """
        if self.all_over:
            return "unlike the good ones all over"
        down, across = (np.array(self.spot) + 0.5) / self.scores.shape
        if top_pitch:
            return f"worst at {self.pitch(top_pitch):,.0f} Hz, {across:.0%} through"
        return f"worst at {across:.0%} across, {down:.0%} down"

    def pitch(self, top_pitch: float) -> float:
        """Return the worst spot's pitch in Hz, if the image is a recording's spectrogram."""
        row, _ = self.spot
        # With twice the bands, every other edge is the middle of a row. The top row has the highest pitch.
        middles = band_edges(2 * len(self.scores), top_pitch)[-2::-2]
        return float(middles[row])


def threshold(unseen: np.ndarray, robust: bool = False) -> Any:
    """Return the score above which an image is suspect, given the same score of good, unlearned images.

    It is Student's upper prediction limit for one more log score, and so is warier the fewer there are.
    A `robust` one rests on medians, so that a few odd files among the good do not hide every fault.
    """
    from scipy.special import stdtrit

    logs = np.log(np.maximum(unseen, 1e-9))
    count = unseen.shape[-1]
    if robust:
        centre = np.median(logs)
        sample_variance = (MAD_TO_DEVIATION * np.median(np.abs(logs - centre))) ** 2
        typical_spread = ROBUST_SPREAD
        false_alarms = ROBUST_FALSE_ALARMS
    else:
        centre = logs.mean(-1)
        sample_variance = logs.var(-1)
        typical_spread = TYPICAL_SPREAD
        false_alarms = FALSE_ALARMS
    degrees_of_freedom = count - 1 + TYPICAL_WEIGHT
    variance = (count * sample_variance + TYPICAL_WEIGHT * typical_spread**2) / degrees_of_freedom
    margin = stdtrit(degrees_of_freedom, 1 - false_alarms) * np.sqrt(variance * (1 + 1 / count))
    limit = np.exp(centre + margin)
    return limit if limit.ndim else float(limit)


def hold_out(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Split good images into those that a lab may learn and those kept for its threshold, as indices."""
    check_enough(count)
    held = min(max(2, count // 4), MAX_HELD_OUT)
    unseen = ((np.arange(held) + 0.5) * count / held).astype(int)  # spread out, as files drift over time
    return np.delete(np.arange(count), unseen), unseen


def calibrate(
    good: np.ndarray,
    seed: int = 0,
    progress: Callable[[float], object] = lambda done: None,
    fold: np.ndarray | None = None,
    **settings: Any,
) -> tuple[ErrorMap, Limits]:
    """Teach an error map all the `good` images, and return it with its limits.

    Each image is scored by another learner that was taught without it, so none is lost to holding out.
    Images with the same number in `fold` are left out together.
    """
    check_enough(len(good))
    showings = min(PASSES * len(good), max(MAX_SHOWINGS, len(good)))
    if fold is None:
        fold = np.arange(len(good)) % FOLDS
    folds = int(fold.max()) + 1
    unseen = np.empty((len(good), 2))
    for left_out in range(folds + 1):  # the last round leaves out nothing
        learner = ErrorMap(good.shape[1:], seed, **settings)
        taught = np.flatnonzero(fold != left_out)
        shuffled = taught[uniforms(seed, step=0, count=1, width=len(taught))[0].argsort()]
        order = np.resize(shuffled, showings)  # repeated as often as it takes
        for start in range(0, showings, BATCH):
            learner.ponder(good[order[start : start + BATCH]])
        for index in np.flatnonzero(fold == left_out):
            unseen[index] = summarise(learner.respond(good[index]))
        progress((left_out + 1) / (folds + 1))
    return learner, Limits.set_by(unseen)


def check_enough(count: int) -> None:
    """Refuse a number of good files that is too small to set a threshold."""
    if count < 3:
        raise UserError(f"a verdict needs at least 3 different good files, not {count}; ten or more is best")
