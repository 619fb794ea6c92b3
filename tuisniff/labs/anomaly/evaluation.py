"""Sets the anomaly lab's threshold from held-out good images, and measures how well it finds faults.

Held-out images are never learned, and test faults are such images with a fault added. The learner, an error
map, scores each pixel by how badly it predicted it. Pictures, unlike spectrograms, are also scored by a
second detector, the texture layer. An image is flagged as suspect if it is over either of two `Limits`: the
`threshold`, for its worst pixels, or the `ceiling`, for its median pixel. Evaluations are frequent just after
a command from the user, and then ever rarer.
"""

from dataclasses import dataclass

import numpy as np

from tuisniff.labs.anomaly.detector import add_texture
from tuisniff.labs.anomaly.good_images import EvaluationSet
from tuisniff.labs.anomaly.texture_cache import TextureCache
from tuisniff.labs.anomaly.verdict import Finding, Limits, summarise
from tuisniff.models.errormap import ErrorMap

LONGEST_INTERVAL = 512  # steps between evaluations


@dataclass
class ErrorMapEvaluation:
    """The results of an evaluation. The defaults are for a learner that has been shown nothing."""

    # The attributes that are saved.
    STATE = ("unseen_scores", "threshold", "ceiling", "caught", "false_alarms", "auroc")

    unseen_scores: np.ndarray  # the score of each held-out good image
    threshold: float = 0.0  # this and `ceiling` are the error map's `Limits`
    ceiling: float = 0.0
    caught: float = 0.0  # the share of the test faults that are flagged
    false_alarms: float = 0.0  # the share of the held-out good images that are flagged
    auroc: float = 0.5  # the chance that a faulty pixel scores higher than a sound one


def evaluate(learner: ErrorMap, textures: TextureCache | None, images: EvaluationSet) -> ErrorMapEvaluation:
    """Set the error map's limits on the held-out images, and test it, with any texture layer, on faults."""
    good_maps = learner.rule_scores(images.greys.good)  # (images, height, width)
    faulty_maps = learner.rule_scores(images.greys.faulty)
    summaries = summarise(good_maps)  # (images, 2): the number that each of the two limits applies to
    limits = Limits.set_by(summaries)
    if textures is None:
        return ErrorMapEvaluation(
            unseen_scores=limits.score(summaries),
            threshold=limits.threshold,
            ceiling=limits.ceiling,
            caught=float(limits.flags(faulty_maps).mean()),
            false_alarms=false_alarms(summaries),
            auroc=auroc(faulty_maps, images.fault_masks),
        )

    results = textures.results()  # the texture layer's maps of the same images, and its threshold

    def judge(error_maps: np.ndarray, texture_maps: np.ndarray) -> list[Finding]:
        """Return the verdict of both detectors together on each image, given their maps of scores."""
        return [
            add_texture(Finding(error_map, limits), texture_map, results.calibration)
            for error_map, texture_map in zip(error_maps, texture_maps, strict=True)
        ]

    good = judge(good_maps, results.good_maps)
    faulty = judge(faulty_maps, results.faulty_maps)
    return ErrorMapEvaluation(
        unseen_scores=np.array([finding.score for finding in good]),
        threshold=limits.threshold,
        ceiling=limits.ceiling,
        caught=results.calibration.caught,
        false_alarms=float(np.mean([finding.suspect for finding in good])),
        auroc=auroc(np.array([finding.alarm for finding in faulty]), images.fault_masks),
    )


def _interval(steps: int) -> int:
    """Return the steps between evaluations, so many steps after a command.

    It is a power of two that gives four evaluations for each doubling of `steps`.
    """
    doublings = max(steps.bit_length() - 3, 0)
    return min(2**doublings, LONGEST_INTERVAL)


def last_evaluation(steps: int) -> int:
    """Return the latest step, up to `steps`, on which an evaluation falls. Both count from a command."""
    return steps - steps % _interval(steps)


def next_evaluation(steps: int) -> int:
    """Return the first step after `steps` on which an evaluation falls. Both count from a command."""
    return last_evaluation(steps) + _interval(steps)


def false_alarms(summaries: np.ndarray) -> float:
    """Return the share of good images that would be flagged, each by the limits that the others set.

    `summaries` is (images, 2): how far each image's worst pixels stand out, and its median pixel's score.
    """
    count = len(summaries)
    _, others = np.nonzero(~np.eye(count, dtype=bool))
    limits = Limits.set_by(summaries[others.reshape(count, -1)])  # arrays, with a limit for each image
    return float(np.mean(limits.score(summaries) > limits.threshold))


def auroc(scores: np.ndarray, faulty: np.ndarray) -> float:
    """Return the chance that a pixel marked `faulty` scores higher than another. A tie counts as half."""
    good_scores = np.sort(scores[~faulty])
    faulty_scores = np.sort(scores[faulty])
    if len(good_scores) == 0 or len(faulty_scores) == 0:
        return 0.5
    lower = np.searchsorted(good_scores, faulty_scores, "left")
    lower_or_tied = np.searchsorted(good_scores, faulty_scores, "right")
    return float((lower + lower_or_tied).mean() / (2 * len(good_scores)))
