"""Splits good pictures into folds for cross-validation.

Near-copies go in the same fold, since a picture whose near-copy was learned is not truly unseen.

The anomaly detector sets its threshold by scoring each fold with a learner that was trained on the others.
`features` are the pictures' maps of colours and edges, (pictures, channels, height, width). A `TextureLayer`
is a detector that has learned their mean and spread.
"""

import math

import numpy as np

from tuisniff.labs.anomaly.verdict import FOLDS
from tuisniff.models.texture import TextureLayer
from tuisniff.models.texture.features import blur

NEAR_COPY = 0.6  # the correlation of two pictures' details, above which they are near-copies


def folds_by_likeness(layer: TextureLayer, features: np.ndarray) -> np.ndarray:
    """Return each picture's fold, from 0 to `FOLDS` - 1. `layer` has been trained on the same `features`."""
    count = len(features)
    group_of = _group_near_copies(_correlations(layer, features), largest=math.ceil(count / FOLDS))
    group_sizes = np.bincount(group_of, minlength=count)

    # The largest groups are placed first, each in the fold that is emptiest.
    fold_of_group = np.zeros(count, int)
    fold_sizes = np.zeros(FOLDS, int)
    for group in np.argsort(-group_sizes, kind="stable"):
        emptiest = fold_sizes.argmin()
        fold_of_group[group] = emptiest
        fold_sizes[emptiest] += group_sizes[group]
    return fold_of_group[group_of]


def _group_near_copies(correlations: np.ndarray, largest: int) -> list[int]:
    """Return each picture's group. Near-copies are merged, the nearest first, up to `largest` in a group."""
    group_of = list(range(len(correlations)))
    sizes = [1] * len(correlations)
    pairs = np.argwhere(np.triu(correlations > NEAR_COPY, 1))
    nearest_first = np.argsort(-correlations[pairs[:, 0], pairs[:, 1]], kind="stable")
    for first, second in pairs[nearest_first].tolist():
        kept = group_of[first]
        merged = group_of[second]
        if kept != merged and sizes[kept] + sizes[merged] <= largest:
            group_of = [kept if group == merged else group for group in group_of]
            sizes[kept] += sizes[merged]
            sizes[merged] = 0
    return group_of


def _correlations(layer: TextureLayer, features: np.ndarray) -> np.ndarray:
    """Return a (pictures, pictures) matrix: the correlation of their fine differences from the usual."""
    details = blur(layer.departures(features))  # each picture's features less the mean, in units of spread
    details -= blur(details, 2)  # removing a wider blur leaves the fine detail
    details = details.reshape(len(features), -1)
    # One odd picture shifts the mean, so that all the others seem to differ alike. The median undoes that.
    details -= np.median(details, axis=0)
    details /= np.linalg.norm(details, axis=1, keepdims=True) + 1e-9
    return details @ details.T
