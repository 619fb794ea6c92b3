"""Which good pictures to leave out together. One whose near-copy was learned is not truly unseen."""

import numpy as np

from tuisniff.labs.anomaly.verdict import FOLDS
from tuisniff.models.texture import TextureLayer
from tuisniff.models.texture.features import blur

NEAR_COPY = 0.6  # the correlation between two pictures' own details


def folds_by_view(layer: TextureLayer, sheets: np.ndarray) -> np.ndarray:
    """Each picture's fold. Near-copies share one, the nearest first, as far as they fit in it."""
    likeness = _likeness(layer, sheets)
    count = len(sheets)
    group = list(range(count))
    sizes = [1] * count
    room = -(-count // FOLDS)
    pairs = np.argwhere(np.triu(likeness > NEAR_COPY, 1))
    for first, second in pairs[np.argsort(-likeness[*pairs.T], kind="stable")].tolist():
        one = group[first]
        other = group[second]
        if one != other and sizes[one] + sizes[other] <= room:
            group = [one if name == other else name for name in group]
            sizes[one] = sizes[one] + sizes[other]
            sizes[other] = 0
    fold_of = np.zeros(count, int)
    filled = np.zeros(FOLDS, int)
    for name in np.argsort(np.negative(sizes), kind="stable"):
        fold_of[name] = filled.argmin()
        filled[fold_of[name]] += sizes[name]
    return fold_of[group]


def _likeness(layer: TextureLayer, sheets: np.ndarray) -> np.ndarray:
    details = blur(layer.departures(sheets))
    details -= blur(details, 2)
    details = details.reshape(len(sheets), -1)
    details -= np.median(details, axis=0)  # from the mean, all but one odd picture would depart alike
    details /= np.linalg.norm(details, axis=1, keepdims=True) + 1e-9
    return details @ details.T
