"""The texture layer: it rebuilds a new picture as a blend of good ones, and scores what is left over.

It finds defects, having learned only from good pictures, which have none. The blend, called recall, is a
ridge regression. The score is the squared Mahalanobis distance of its error at each place.

A sheet is a picture's features, (channels, height, width), as `describe` gives them. A place is one cell of
its grid. Its first channels are colours, and its last `EDGES` are the strengths of edges in four directions,
at a fine scale and then at a coarse one. `sheets` is a stack of them, (count, channels, height, width).

`U` has a row for each good sheet, and `u` is a new one. Each has lost the mean sheet, is scaled by each
channel's spread, and is blurred. G is a blur too:

    K = U U' / size
    w = (U u / size + BIAS) inverse(K + BIAS + RECALL_RIDGE (mean of K's diagonal) I)
    e = u - w U
    S = G(mean of e e' over good sheets, each recalled from the others)
    M = mean of S over places
    map = e' inverse((1 - OVERALL_SHARE) S + OVERALL_SHARE M + MIN_VARIANCE (mean of M's diagonal) I) e
          / channels

The blend lets good pictures come in several layouts and lights, and `S` says which errors are usual at each
place.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.core.memory import require
from tuisniff.models.texture.features import EDGES, blur, describe

__all__ = ["TextureLayer", "describe", "remembered"]

MAX_PICTURES = 256  # the most good pictures that a layer remembers
FAINT = 0.05  # of the mean strength of edges: any fainter are all alike
POOLING = 1.5  # places, over which features are blurred: pictures are seldom framed quite alike
RECALL_RIDGE = 0.2  # the ridge of recall: the larger, the more pictures are blended
BIAS = 100.0  # a constant input to recall, which makes its blend's weights add up to one
OVERALL_SHARE = 0.5  # how much of a place's usual errors is the whole sheet's
MIN_VARIANCE = 0.01  # the least usual error in any mix of channels, as a share of their mean
TINY = 1e-12


def remembered(count: int) -> np.ndarray:
    """Return the indexes of the good pictures that a layer keeps, spread evenly over `count`."""
    return np.linspace(0, count - 1, min(count, MAX_PICTURES)).astype(int)


class TextureLayer(NamedTuple):
    """What was learned from some good sheets. It depends on which they were, not on how often each came."""

    faint: np.ndarray  # (EDGES, 1, 1): added to the edges' strengths before their logarithm
    mean: np.ndarray  # (channels, height, width): of the good sheets' features
    spread: np.ndarray  # (channels, 1, 1): their standard deviation
    memory: np.ndarray  # (count, channels x height x width): the good sheets' departures from the mean
    unmixing: np.ndarray  # (count, count): from a sheet's similarity to each of those, to each one's weight
    precision: np.ndarray  # (height, width, channels, channels): the inverse covariance of errors

    @classmethod
    def learn(cls, sheets: np.ndarray, caution: float = RECALL_RIDGE) -> "TextureLayer":
        """Return the layer that has learned from the sheets of one or more good pictures.

        `caution` is the ridge of the regression, as a share of the sheets' mean similarity to themselves.
        """
        sheets = sheets[remembered(len(sheets))]
        require(6 * sheets.nbytes, "the texture layer", "use fewer good pictures")
        faint = _faint_strengths(sheets)
        features = _with_log_edges(sheets, faint)
        mean = features.mean(0)
        features -= mean
        least_spread = 1e-5 if len(sheets) > 1 else 1  # one picture says nothing of how they vary
        spread = features.std((0, 2, 3))[:, None, None] + least_spread
        memory = blur(features / spread, POOLING).reshape(len(sheets), -1)

        similarity = (memory @ memory.T).astype(float) / memory.shape[1]
        ridge = caution * similarity.diagonal().mean() + 1e-6
        unmixing = np.linalg.inv(similarity + BIAS + ridge * np.eye(len(memory)))
        # Each sheet's error when it is recalled from the others alone, which is how a new one will fare.
        errors = (unmixing / unmixing.diagonal()[:, None]).astype(np.float32) @ memory
        return cls(faint, mean, spread, memory, unmixing, _precision(errors.reshape(features.shape)))

    def departures(self, sheets: np.ndarray) -> np.ndarray:
        """How each sheet differs from the mean good one, in each channel's usual spread."""
        return (_with_log_edges(sheets, self.faint) - self.mean) / self.spread

    def recall(self, sheets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each sheet, the weights of the remembered ones in its best blend, and that blend's errors."""
        departures = blur(self.departures(sheets), POOLING)
        flat = departures.reshape(len(sheets), -1)
        similarity = (flat @ self.memory.T).astype(float) / flat.shape[1]
        weights = ((similarity + BIAS) @ self.unmixing).astype(np.float32)
        return weights, departures - (weights @ self.memory).reshape(departures.shape)

    def respond(self, sheets: np.ndarray) -> np.ndarray:
        """Return a score for each place of each sheet, (count, height, width).

        It is near 1 where the errors are those usual in good pictures, and higher where they are larger.
        """
        _, errors = self.recall(sheets)
        errors = np.ascontiguousarray(errors.transpose(2, 3, 0, 1))  # (height, width, sheets, channels)
        scores = ((errors @ self.precision) * errors).mean(-1)
        return np.ascontiguousarray(scores.transpose(2, 0, 1))


def _faint_strengths(sheets: np.ndarray) -> np.ndarray:
    """Return the strength under which edges are all alike, for each channel of edges: (EDGES, 1, 1)."""
    by_channel = sheets[:, -EDGES:].mean((0, 2, 3))
    by_scale = by_channel.reshape(2, -1).mean(1)
    return FAINT * by_scale.repeat(EDGES // 2)[:, None, None] + TINY


def _with_log_edges(sheets: np.ndarray, faint: np.ndarray) -> np.ndarray:
    """Return the sheets with each edge's strength replaced by its logarithm."""
    colours = sheets[:, :-EDGES]
    edges = sheets[:, -EDGES:]
    return np.concatenate([colours, np.log(edges + faint)], axis=1)


def _precision(errors: np.ndarray) -> np.ndarray:
    """Return the inverse covariance of the channels' errors at each place.

    There are few pictures, so each place's covariance is blended with its neighbours' and the whole sheet's.
    """
    count, channels = errors.shape[:2]
    by_place = np.ascontiguousarray(errors.transpose(2, 3, 1, 0))  # (height, width, channels, sheets)
    covariance = by_place @ by_place.swapaxes(2, 3) / count
    planes = np.ascontiguousarray(covariance.transpose(2, 3, 0, 1))  # `blur` takes the places last
    local = blur(planes).transpose(2, 3, 0, 1)
    overall = local.mean((0, 1))
    floor = 1e-6 if count > 1 else 1
    least_variance = MIN_VARIANCE * overall.trace() / channels + floor
    ridge = least_variance * np.eye(channels, dtype=np.float32)
    return np.linalg.inv((1 - OVERALL_SHARE) * local + OVERALL_SHARE * overall + ridge)
