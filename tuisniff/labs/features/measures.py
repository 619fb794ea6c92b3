"""How well features signal shapes. The shapes' names are used here alone: the network never sees them."""

from typing import NamedTuple

import numpy as np

from tuisniff.labkit.measure import Measures, measure

KNOWN = 0.8  # the F1 from which a shape counts as having a feature of its own


def f1_table(fired: np.ndarray, shown: np.ndarray, shapes: int) -> np.ndarray:
    """(shapes, features): the F1 of each feature's firing as a sign of each shape.

    `fired` is (frames, features), and `shown` holds each frame's shape.
    """
    truth = (shown == np.arange(shapes)[:, None]).astype(np.float32)
    return 2 * (truth @ fired) / np.maximum(truth.sum(axis=1)[:, None] + fired.sum(axis=0), 1)


def best_feature_f1(fired: np.ndarray, shown: np.ndarray, layers: list[slice]) -> list[float]:
    """For each layer: choose each shape's best feature on half of the frames, and score it on the rest."""
    shapes = int(shown.max(initial=0)) + 1
    choosing, scoring = (f1_table(fired[half::2], shown[half::2], shapes) for half in (0, 1))
    tested = np.unique(shown[1::2])
    if not len(tested):
        return [0.0] * len(layers)
    return [float(scoring[tested, at.start + choosing[tested, at].argmax(axis=1)].mean()) for at in layers]


def votes(fired: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Each shape's support from the features that fired. The better a sign, the more it counts."""
    return fired @ (table**4).T


def winners(support: np.ndarray) -> np.ndarray:
    """The shape with the most support in each frame, or -1 where none has any."""
    return np.where(support.max(axis=-1) > 0, support.argmax(axis=-1), -1)


class LayerScores(NamedTuple):
    """What the lab's measures are taken from."""

    strokes: float  # each layer's `best_feature_f1`
    corners: float
    shapes: float
    top_f1: np.ndarray  # (shapes, top features): the top layer's part of the `f1_table`


@measure(label="Shapes score", form="{:.2f}")
def shapes_f1(scores: LayerScores) -> float:
    """The F1 with which the top layer's best feature for a shape signals that shape, averaged over the
    shapes.
    """
    return scores.shapes


@measure(label="Corners score", form="{:.2f}")
def corners_f1(scores: LayerScores) -> float:
    """The same as `shapes_f1`, for layer 2."""
    return scores.corners


@measure(label="Strokes score", form="{:.2f}")
def strokes_f1(scores: LayerScores) -> float:
    """The same as `shapes_f1`, for layer 1."""
    return scores.strokes


@measure(form="{:.0f}", high=None)
def known(scores: LayerScores) -> int:
    """The shapes that have a top feature with an F1 of at least 0.8."""
    return int((scores.top_f1.max(axis=1) >= KNOWN).sum())


SCORES = Measures(strokes_f1, corners_f1, shapes_f1)  # by layer
MEASURES = Measures(
    shapes_f1,
    corners_f1,
    strokes_f1,
    known,
    introduction="""
    These are taken over the last 600 steps. Before step 40, they are taken on 160 frames that are not
    learned from.
    """,
)
