"""The compiled loops that choose one feature at each place of a convolutional layer.

A feature is one of the layer's filters, a place is a position at which they are applied, and a drive is a
feature's weighted input there. `drive` and `mask` are (places, features). A blank mask is all False.
"""

import numpy as np

from tuisniff.models.jit import jit

LIMIT = np.float32(500)  # `argmax` tells no values apart beyond this
LEVELS = np.float32(4096)  # how many it tells apart between 0 and 1
INDEX_BITS = 10
LAST_INDEX = (1 << INDEX_BITS) - 1
ONE = np.float32(1)
EPSILON = np.float32(1e-3)  # keeps the mean of `busy` from being 0


@jit()
def loudest(drive: np.ndarray, mask: np.ndarray) -> None:
    """Turn on, in the blank `mask`, the feature with the greatest drive at each place."""
    for place in range(len(drive)):
        mask[place, argmax(drive, place)] = True


@jit(error_model="numpy")
def take_turns(
    drive: np.ndarray,
    busy: np.ndarray,
    where: np.ndarray,
    fatigue: float,
    vigilance: float,
    tiring: float,
    mask: np.ndarray,
) -> None:
    """Turn on, in the blank `mask`, one winner at each place at which `where`, (places,), is true.

    `busy`, (features,), counts wins. The winner has the greatest `drive - fatigue * busy / busy.mean()`, or
    is the least busy if no drive reaches `vigilance`. Its win is counted if some drive is above `tiring`.
    """
    features = len(busy)
    scores = np.empty((1, features), np.float32)
    total = busy.sum() + EPSILON
    for place in range(len(drive)):
        if not where[place]:
            continue
        best_drive = drive[place, argmax(drive, place)]
        if best_drive < np.float32(vigilance):
            for feature in range(features):
                scores[0, feature] = -busy[feature]
        else:
            penalty = np.float32(fatigue) * np.float32(features) / total
            for feature in range(features):
                scores[0, feature] = drive[place, feature] - penalty * busy[feature]
        winner = argmax(scores, 0)
        mask[place, winner] = True
        if best_drive > np.float32(tiring):
            busy[winner] += ONE
            total += ONE


@jit(inner=True, forceinline=True)
def argmax(values: np.ndarray, row: int) -> np.int32:
    """Return the index of the greatest value in a row, to within 1/4096. Of equals, the first.

    Each value is cut to a whole number of levels, and packed into an integer with its index, reversed, in the
    low bits. A plain maximum of those then vectorises.
    """
    best = np.int32(-(2**31))
    for feature in range(values.shape[1]):
        value = values[row, feature]
        value = value if value > -LIMIT else -LIMIT  # which a NaN becomes too
        level = np.int32(min(value, LIMIT) * LEVELS)
        best = max(best, np.int32(np.int32(level << INDEX_BITS) | np.int32(LAST_INDEX - feature)))
    return LAST_INDEX - (best & LAST_INDEX)
