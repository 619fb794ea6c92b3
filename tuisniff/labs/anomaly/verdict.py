"""From a map of scores to a verdict.

A learner flatters the images that it has learned, the more so when there are few. So the threshold
always comes from good images that the learner which scored them was never shown.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.models.errormap import ErrorMap
from tuisniff.stimuli.chance import uniforms
from tuisniff.stimuli.spectrograms import band_edges

WORST_SHARE = 0.005  # of an image's pixels make its score
DISCOUNT = 0.75  # at 1, an image that is wrong everywhere would score no worse than a good one
LEEWAY = 1.5  # on the limit of a map's median, so that this second test adds few false alarms
FALSE_ALARMS = 0.01  # the share of good images that the threshold aims to flag
# A few scores say little about their own spread, so this spread of log scores counts as four more of them.
TYPICAL_SPREAD = 0.15
TYPICAL_WEIGHT = 4
# A robust threshold overlooks the tail of the scores and is less sure of their spread, so it asks for more.
ROBUST_FALSE_ALARMS = 0.0075
ROBUST_SPREAD = 0.3
MAX_HELD_OUT = 24
FOLDS = 5
PASSES = 20  # with more, a few files are learned by heart
MAX_SHOWINGS = 1000
BATCH = 50


def summarise(scores: np.ndarray) -> np.ndarray:
    """For a map, or each of a batch: how far its worst pixels stand out from its median, and that median.

    A good image that is a little unfamiliar scores higher all over; a fault scores higher in one place.
    """
    pixels = np.sort(scores.reshape(*scores.shape[:-2], scores.shape[-2] * scores.shape[-1]))
    worst = max(1, round(WORST_SHARE * pixels.shape[-1]))
    median = pixels[..., pixels.shape[-1] // 2].astype(float) + 0.01
    return np.stack([pixels[..., -worst:].mean(-1, dtype=float) / median**DISCOUNT, median], -1)


def worst_spot(scores: np.ndarray) -> tuple[int, int]:
    """The row and column of a map's highest score."""
    return divmod(int(scores.argmax()), scores.shape[1])


class Limits(NamedTuple):
    """An image is suspect if it is wrong in one place, or wrong all over, as silence is."""

    threshold: float  # of how far the worst pixels stand out
    ceiling: float  # of the map's median

    @classmethod
    def set_by(cls, unseen: np.ndarray) -> "Limits":
        """From the summaries of good images that were not learned, or from each of several such sets."""
        return cls(threshold(unseen[..., 0]), LEEWAY * threshold(unseen[..., 1]))

    def score(self, summaries: np.ndarray) -> Any:
        """One number for each image, which is above the threshold if it passes either limit."""
        return np.maximum(summaries[..., 0], summaries[..., 1] * self.threshold / self.ceiling)

    def flags(self, scores: np.ndarray) -> Any:
        """Whether a map, or each of a batch, is suspect."""
        return self.score(summarise(scores)) > self.threshold


class Finding:
    """The verdict on one image's map of scores."""

    layer = "error map"  # whose map it is
    doubt = ""  # why it is not called good if it passes

    def __init__(self, scores: np.ndarray, limits: Limits) -> None:
        summary = summarise(scores)
        score = float(limits.score(summary))
        all_over = score > max(limits.threshold, float(summary[0]))
        unit = float(limits.ceiling if all_over else limits.threshold * summary[1] ** DISCOUNT)
        self.scores = scores
        self.settle(score, limits.threshold, scores / unit, all_over)

    def settle(self, score: float, threshold: float, alarm: np.ndarray, all_over: bool) -> None:
        """`alarm` is the map, scaled so that 1 is what it takes to make an image suspect."""
        self.score = score
        self.threshold = threshold
        self.alarm = alarm
        self.suspect = score > threshold
        self.all_over = self.suspect and all_over
        self.spot = worst_spot(self.scores)

    @property
    def verdict(self) -> str:
        return "suspect" if self.suspect else "unsure" if self.doubt else "good"

    def trouble(self, top_pitch: float = 0) -> str:
        """What is wrong with a suspect image, in a few words."""
        if self.all_over:
            return "unlike the good ones all over"
        down, across = (np.array(self.spot) + 0.5) / self.scores.shape
        if top_pitch:
            return f"worst at {self.pitch(top_pitch):,.0f} Hz, {across:.0%} through"
        return f"worst at {across:.0%} across, {down:.0%} down"

    def pitch(self, top_pitch: float) -> float:
        """The worst spot's pitch in Hz, if the image is a recording's spectrogram."""
        return float(band_edges(2 * len(self.scores), top_pitch)[-2 - 2 * self.spot[0]])


def threshold(unseen: np.ndarray, robust: bool = False) -> Any:
    """The score above which an image is suspect, from the same score of good, unlearned images.

    It is Student's upper prediction limit for one more log score, and so is warier the fewer there are.
    A `robust` one rests on medians, so that a few odd files among the good do not hide every fault.
    """
    from scipy.special import stdtrit

    logs = np.log(np.maximum(unseen, 1e-9))
    count = unseen.shape[-1]
    centre = logs.mean(-1)
    scatter = logs.var(-1)
    typical = TYPICAL_SPREAD
    aim = FALSE_ALARMS
    if robust:
        centre = np.median(logs)
        typical = ROBUST_SPREAD
        aim = ROBUST_FALSE_ALARMS
        scatter = (1.4826 * np.median(np.abs(logs - centre))) ** 2  # the variance, if they are normal
    freedom = count - 1 + TYPICAL_WEIGHT
    variance = (count * scatter + TYPICAL_WEIGHT * typical**2) / freedom
    margin = stdtrit(freedom, 1 - aim) * np.sqrt(variance * (1 + 1 / count))
    limit = np.exp(centre + margin)
    return limit if limit.ndim else float(limit)


def hold_out(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices of the good images that a living learner may learn, and of those kept for its threshold."""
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
    """A learner taught all the `good` images, and its limits.

    Each image is scored by another learner that was taught without it, so none is lost to holding out.
    Images with the same number in `fold` are left out together.
    """
    check_enough(len(good))
    showings = min(PASSES * len(good), max(MAX_SHOWINGS, len(good)))
    fold = np.arange(len(good)) % FOLDS if fold is None else fold
    folds = int(fold.max()) + 1
    unseen = np.empty((len(good), 2))
    for left_out in range(folds + 1):  # the last round leaves out nothing
        learner = ErrorMap(good.shape[1:], seed, **settings)
        taught = np.flatnonzero(fold != left_out)
        order = np.resize(taught[uniforms(seed, 0, 1, len(taught))[0].argsort()], showings)
        for start in range(0, showings, BATCH):
            learner.ponder(good[order[start : start + BATCH]])
        for index in np.flatnonzero(fold == left_out):
            unseen[index] = summarise(learner.respond(good[index]))
        progress((left_out + 1) / (folds + 1))
    return learner, Limits.set_by(unseen)


def check_enough(count: int) -> None:
    if count < 3:
        raise UserError(f"a verdict needs at least 3 different good files, not {count}; ten or more is best")
