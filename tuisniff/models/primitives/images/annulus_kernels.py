"""The compiled loops of `AnnulusSynapses`, in which each pixel has a neuron, or node, fed by a ring round it.

`padded` is the image with a border of zeros as wide as the ring's reach. `taps` is (taps, 2): the row and
the column of each input, in the square around a node. `weights` is (height, taps, width), so that inner loops
run along a row and vectorise without reordering any sum.

A ring is the same after a quarter turn, so its taps come in fours, and each sum adds four at a time.
"""

import numpy as np

from tuisniff.models.jit import jit

CHUNK = 2048  # sums that are worked on together, which fit in the nearest cache


@jit(inline="always")
def tap_inputs(padded: np.ndarray, taps: np.ndarray, tap: int, y: int) -> np.ndarray:
    """Return the pixels that one tap brings to the nodes of row `y`."""
    return padded[y + taps[tap, 0], taps[tap, 1] :]


@jit(inner=True, forceinline=True)
def tap_offset(taps: np.ndarray, tap: int, stride: int) -> int:
    """Return how far on a tap's pixel is, in rows of length `stride` that lie end to end."""
    return taps[tap, 0] * stride + taps[tap, 1]


@jit()
def drive(padded: np.ndarray, weights: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """Return each node's weighted sum of its ring, as (height, width)."""
    height, _, width = weights.shape
    sums = np.zeros((height, width), np.float32)
    for y in range(height):
        for tap in range(0, len(taps), 4):
            first = tap_inputs(padded, taps, tap, y)
            second = tap_inputs(padded, taps, tap + 1, y)
            third = tap_inputs(padded, taps, tap + 2, y)
            fourth = tap_inputs(padded, taps, tap + 3, y)
            for x in range(width):
                total = sums[y, x] + weights[y, tap, x] * first[x]
                total += weights[y, tap + 1, x] * second[x]
                total += weights[y, tap + 2, x] * third[x]
                sums[y, x] = total + weights[y, tap + 3, x] * fourth[x]
    return sums


@jit()
def ring_sums(padded: np.ndarray, taps: np.ndarray, reach: int, start: np.float32) -> np.ndarray:
    """Return `start` plus each node's plain sum of its ring, as (height, width)."""
    stride = padded.shape[1]
    height = padded.shape[0] - 2 * reach
    flat = padded.ravel()
    # The rows are taken end to end, padding and all, since long loops are far quicker than short ones.
    sums = np.full(height * stride, start, np.float32)
    end = len(sums) - 2 * reach
    for begin in range(0, end, CHUNK):
        chunk = sums[begin : min(begin + CHUNK, end)]
        for tap in range(0, len(taps), 4):
            first = flat[begin + tap_offset(taps, tap, stride) :]
            second = flat[begin + tap_offset(taps, tap + 1, stride) :]
            third = flat[begin + tap_offset(taps, tap + 2, stride) :]
            fourth = flat[begin + tap_offset(taps, tap + 3, stride) :]
            for i in range(len(chunk)):
                chunk[i] = chunk[i] + first[i] + second[i] + third[i] + fourth[i]
    return sums.reshape(height, stride)[:, : stride - 2 * reach]


@jit()
def adjust(
    padded: np.ndarray,
    weights: np.ndarray,
    taps: np.ndarray,
    lessons: np.ndarray,
    leak: np.float32,
    initial: np.ndarray,
) -> None:
    """Move each weight a share, `leak`, back to its `initial` value, and add its lesson times its input.

    `lessons` and `initial` are (height, width): a number for each node. A lesson is usually the node's error
    times a learning rate.
    """
    height, _, width = weights.shape
    kept = np.float32(1) - leak
    # From the last row up, since those are the weights that a sum has left in the cache.
    for y in range(height - 1, -1, -1):
        leaked_back = leak * initial[y]
        lesson = lessons[y]
        for tap in range(len(taps)):
            source = tap_inputs(padded, taps, tap, y)
            weight = weights[y, tap]
            for x in range(width):
                weight[x] = kept * weight[x] + leaked_back[x] + lesson[x] * source[x]
