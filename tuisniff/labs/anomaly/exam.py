"""Setting the threshold from good images that are never learned, and measuring how well it serves."""

from dataclasses import dataclass

import numpy as np

from tuisniff.labs.anomaly.album import Album
from tuisniff.labs.anomaly.detector import weigh
from tuisniff.labs.anomaly.paper import Paper
from tuisniff.labs.anomaly.verdict import Finding, Limits, summarise
from tuisniff.models.errormap import ErrorMap

LONGEST_GAP = 512  # steps between exams


@dataclass
class Marks:
    """How the latest exam went. A learner that has been shown nothing gets these."""

    STATE = ("unseen_scores", "threshold", "ceiling", "caught", "false_alarms", "auroc")

    unseen_scores: np.ndarray
    threshold: float = 0.0
    ceiling: float = 0.0
    caught: float = 0.0  # the share of the test faults that are flagged
    false_alarms: float = 0.0
    auroc: float = 0.5


def sit(learner: ErrorMap, album: Album | None, paper: Paper, masks: np.ndarray) -> Marks:
    maps = [*map(learner.rule_scores, paper.greys)]
    unseen = summarise(maps[0])
    limits = Limits.set_by(unseen)
    if not album:
        caught = float(limits.flags(maps[1]).mean())
        return Marks(limits.score(unseen), *limits, caught, false_alarms(unseen), auroc(maps[1], masks))
    standard, *textures = album.results()
    sound, faulty = (
        [weigh(Finding(one, limits), other, standard) for one, other in zip(*both, strict=True)]
        for both in zip(maps, textures, strict=True)
    )
    scores = np.array([f.score for f in sound])
    flagged = float(np.mean([f.suspect for f in sound]))
    return Marks(scores, *limits, standard.caught, flagged, auroc(np.array([f.alarm for f in faulty]), masks))


def _gap(steps: int) -> int:
    """Between exams, so many steps after a command. They thin out, to four for each doubling."""
    return min(1 << max(steps.bit_length() - 3, 0), LONGEST_GAP)


def last_exam(steps: int) -> int:
    """The latest exam within so many steps of a command."""
    return steps - steps % _gap(steps)


def next_exam(steps: int) -> int:
    """The first exam after so many steps from a command."""
    return last_exam(steps) + _gap(steps)


def false_alarms(unseen: np.ndarray) -> float:
    """The share of good images, given their summaries, that the limits set by the others would flag."""
    count = len(unseen)
    limits = Limits.set_by(unseen[np.nonzero(~np.eye(count, dtype=bool))[1].reshape(count, -1)])
    return float(np.mean(limits.score(unseen) > limits.threshold))


def auroc(scores: np.ndarray, faulty: np.ndarray) -> float:
    """The chance that a faulty pixel scores higher than a sound one."""
    sound = np.sort(scores[~faulty])
    wrong = np.sort(scores[faulty])
    if not (len(sound) and len(wrong)):
        return 0.5
    beaten = np.searchsorted(sound, wrong, "left") + np.searchsorted(sound, wrong, "right")
    return float(beaten.mean() / (2 * len(sound)))
