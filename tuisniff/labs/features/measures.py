"""How well features signal shapes. The shapes' names are used here alone: the network never sees them.

A *feature* is a learned detector that fires, or not, for each frame. The network has three layers of them,
for strokes, corners and whole shapes. A feature *signals* a shape if it fires for that shape and no other,
which is scored by F1: twice the hits, divided by its firings plus the shape's showings.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.labkit.measure import Measures, Trivial, measure

KNOWN = 0.8  # the F1 from which a shape counts as having a feature of its own
VOTE_POWER = 4  # a feature votes with its F1 to this power, so that one good detector outvotes many poor ones


def f1_table(fired: np.ndarray, shown: np.ndarray, shapes: int) -> np.ndarray:
    """Return (shapes, features): the F1 of each feature's firing as a detector of each shape.

    `fired` is (frames, features), and `shown` holds each frame's shape.
    """
    is_shown = (shown == np.arange(shapes)[:, None]).astype(np.float32)
    hits = is_shown @ fired
    showings_and_firings = is_shown.sum(axis=1)[:, None] + fired.sum(axis=0)
    return 2 * hits / np.maximum(showings_and_firings, 1)


def best_feature_f1(fired: np.ndarray, shown: np.ndarray, layers: list[slice]) -> list[float]:
    """Return, for each layer, the mean F1 of each shape's best feature.

    A feature is chosen on the even frames and scored on the odd ones, so that luck does not count as skill.

    `fired` and `shown` are as for `f1_table`, and `layers` has each layer's slice of the features.
    """
    shapes = int(shown.max(initial=0)) + 1
    choosing = f1_table(fired[0::2], shown[0::2], shapes)
    scoring = f1_table(fired[1::2], shown[1::2], shapes)
    tested = np.unique(shown[1::2])
    if not len(tested):
        return [0.0] * len(layers)
    scores = []
    for layer in layers:
        best = layer.start + choosing[tested, layer].argmax(axis=1)
        scores.append(float(scoring[tested, best].mean()))
    return scores


def votes(fired: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Return each shape's support from the features that fired, given their `f1_table`."""
    return fired @ (table**VOTE_POWER).T


def winners(support: np.ndarray) -> np.ndarray:
    """Return the shape with the most support in each row of (frames, shapes), or -1 where none has any."""
    return np.where(support.max(axis=-1) > 0, support.argmax(axis=-1), -1)


class LayerScores(NamedTuple):
    """What the lab's measures are taken from."""

    strokes: float  # each layer's `best_feature_f1`
    corners: float
    shapes: float
    top_f1: np.ndarray  # (shapes, top features): the top layer's part of the `f1_table`
    guessed: float = 0  # of a movie: the F1 of layer 1's spikes against the frames
    repeating: float = 0  # and that of the frames before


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
    """The shapes that have a top feature with an F1 of at least 0.8. This flatters, since unlike the scores
    above it chooses and scores each feature on the same frames.
    """
    return int((scores.top_f1.max(axis=1) >= KNOWN).sum())


@measure(
    form="{:.2f}",
    trivial=Trivial("last_frame", "last frame"),
    help="How well layer 1 finds a movie's edges, from what lies round each pixel, in frames that it has "
    "never learned from. The score is F1, and 1 is perfect.",
)
def guessed(scores: LayerScores) -> float:
    """Only for a movie, for which the measures above have no meaning: the F1 of where layer 1 fires against
    the edges, in up to 20 frames of the last fifth, which is never learned from.
    """
    return scores.guessed


@measure(form="{:.2f}")
def last_frame(scores: LayerScores) -> float:
    """A control for `guessed`: the same for repeating the last frame."""
    return scores.repeating


OF_MOVIES = Measures(guessed, last_frame)
SCORES = Measures(strokes_f1, corners_f1, shapes_f1)  # by layer
MEASURES = Measures(
    shapes_f1,
    corners_f1,
    strokes_f1,
    known,
    guessed,
    last_frame,
    introduction="""
    These are taken over the last 600 steps. Before step 40, they are taken on 160 frames that are not
    learned from.
    """,
)
