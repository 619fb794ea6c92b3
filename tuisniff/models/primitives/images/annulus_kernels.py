"""The loops behind `annulus.py`. The image is padded by the ring's reach.

Weights are stored (row, tap, column), so inner loops run along a row and vectorise without reordering any
sum. A ring is the same after a quarter turn, so its taps come in fours, and each sum adds four at a time.
"""

import numpy as np

from tuisniff.models.jit import jit

CHUNK = 2048  # sums that are worked on together, which fit in the nearest cache


@jit(inline="always")
def inputs(padded: np.ndarray, taps: np.ndarray, tap: int, y: int) -> np.ndarray:
    """What one tap brings to each node of row `y`."""
    return padded[y + taps[tap, 0], taps[tap, 1] :]


@jit()
def drive(padded: np.ndarray, weights: np.ndarray, taps: np.ndarray) -> np.ndarray:
    height, _, width = weights.shape
    sums = np.zeros((height, width), np.float32)
    for y in range(height):
        for tap in range(0, len(taps), 4):
            first = inputs(padded, taps, tap, y)
            second = inputs(padded, taps, tap + 1, y)
            third = inputs(padded, taps, tap + 2, y)
            fourth = inputs(padded, taps, tap + 3, y)
            for x in range(width):
                total = sums[y, x] + weights[y, tap, x] * first[x]
                total += weights[y, tap + 1, x] * second[x]
                total += weights[y, tap + 2, x] * third[x]
                sums[y, x] = total + weights[y, tap + 3, x] * fourth[x]
    return sums


@jit()
def ring_sums(padded: np.ndarray, taps: np.ndarray, reach: int, start: np.float32) -> np.ndarray:
    """The rows are taken end to end, padding and all, since long loops are far quicker than short ones."""
    stride = padded.shape[1]
    height = padded.shape[0] - 2 * reach
    flat = padded.ravel()
    offsets = taps[:, 0] * stride + taps[:, 1]
    sums = np.full(height * stride, start, np.float32)
    end = len(sums) - 2 * reach
    for begin in range(0, end, CHUNK):
        part = sums[begin : min(begin + CHUNK, end)]
        for tap in range(0, len(taps), 4):
            first = flat[begin + offsets[tap] :]
            second = flat[begin + offsets[tap + 1] :]
            third = flat[begin + offsets[tap + 2] :]
            fourth = flat[begin + offsets[tap + 3] :]
            for i in range(len(part)):
                part[i] = part[i] + first[i] + second[i] + third[i] + fourth[i]
    return sums.reshape(height, stride)[:, : stride - 2 * reach]


@jit()
def adjust(
    padded: np.ndarray,
    weights: np.ndarray,
    taps: np.ndarray,
    lessons: np.ndarray,
    leak: np.float32,
    rest: np.ndarray,
) -> None:
    height, _, width = weights.shape
    kept = np.float32(1) - leak
    # From the last row up, since those are the weights that a sum has left in the cache.
    for y in range(height - 1, -1, -1):
        returned = leak * rest[y]
        lesson = lessons[y]
        for tap in range(len(taps)):
            source = inputs(padded, taps, tap, y)
            weight = weights[y, tap]
            for x in range(width):
                weight[x] = kept * weight[x] + returned[x] + lesson[x] * source[x]
