"""The kernels of `contests`."""

import numpy as np

from tuisniff.models.jit import jit

FARTHEST = np.float32(500)  # `greatest` tells no values apart beyond this
LEVELS = np.float32(4096)  # that it tells apart between 0 and 1
ONE = np.float32(1)
IDLE = np.float32(1e-3)  # keeps the mean of `busy` from being 0


@jit()
def loudest(drive: np.ndarray, mask: np.ndarray) -> None:
    for place in range(len(drive)):
        mask[place, greatest(drive, place)] = True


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
    features = len(busy)
    keenness = np.empty((1, features), np.float32)
    total = busy.sum() + IDLE
    for place in range(len(drive)):
        if not where[place]:
            continue
        most = drive[place, greatest(drive, place)]
        if most < np.float32(vigilance):
            for n in range(features):
                keenness[0, n] = -busy[n]
        else:
            forfeit = np.float32(fatigue) * np.float32(features) / total
            for n in range(features):
                keenness[0, n] = drive[place, n] - forfeit * busy[n]
        winner = greatest(keenness, 0)
        mask[place, winner] = True
        if most > np.float32(tiring):
            busy[winner] += ONE
            total += ONE


@jit(inline="always")
def greatest(values: np.ndarray, row: int) -> np.int32:
    """A row's `argmax`, to within 1/4096. With each index in a whole number's low bits, it vectorises."""
    best = np.int32(-(2**31))
    for n in range(values.shape[1]):
        value = values[row, n]
        value = value if value > -FARTHEST else -FARTHEST  # which a NaN becomes too
        level = np.int32(min(value, FARTHEST) * LEVELS)
        best = max(best, np.int32(np.int32(level << 10) | np.int32(1023 - n)))
    return 1023 - (best & 1023)
