"""The compiled loops. Indexes are unsigned, which spares numba a check for negative ones on every access."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tuisniff.models.jit import jit

ZERO = np.float32(0)
ONE = np.uint64(1)
LARGEST = np.float32(1e9)  # of a weight
COLUMN, TOP, END, LAPS = range(4)
STRETCH = 64  # pixels
FEW = 4  # an annulus is the same after a quarter turn, so this divides its pixels


@jit()
def find_lit(values: np.ndarray) -> np.ndarray:
    """The indexes of the flat `values` that are not 0. Each stretch becomes a word, with a bit for each."""
    lit = np.empty(len(values), np.uint32)
    count = np.uint64(0)
    stretches = len(values) // STRETCH
    for stretch in range(stretches):
        start = np.uint64(stretch * STRETCH)
        bits = np.uint64(0)
        for i in range(STRETCH):
            bits |= np.uint64(values[start + np.uint64(i)] != 0) << np.uint64(i)
        while bits:
            lit[count] = start + trailing_zeros(bits)
            count += ONE
            bits &= bits - ONE
    for pixel in range(stretches * STRETCH, len(values)):
        if values[pixel] != 0:
            lit[count] = pixel
            count += ONE
    return lit[:count]


@jit()
def drive(weights: np.ndarray, kinds: np.ndarray, steps: np.ndarray, x: np.ndarray, out: np.ndarray) -> None:
    frame = x.reshape(-1)
    sums = out.reshape(-1)
    for node in range(len(sums)):
        sums[node] = 0
    for pixel in find_lit(frame):
        brightness = frame[pixel]
        kind = kinds[pixel]
        for k in range(weights.shape[1]):
            sums[np.uint32(pixel + steps[kind, k])] += weights[pixel, k] * brightness


@jit()
def learn(
    weights: np.ndarray,
    kinds: np.ndarray,
    steps: np.ndarray,
    x: np.ndarray,
    lesson: np.ndarray,
    decay: float,
    rest: float,
) -> bool:
    """Return whether every weight that changed is still a number of a sane size."""
    frame = x.reshape(-1)
    lessons = lesson.reshape(-1)
    fade = np.float32(decay)
    goal = np.float32(rest)
    inputs = weights.shape[1]
    heard = np.empty(inputs, np.float32)
    sane = True
    for pixel in find_lit(frame):
        brightness = frame[pixel]
        kind = kinds[pixel]
        for k in range(inputs):  # gathered first, so that the update vectorises
            heard[k] = lessons[np.uint32(pixel + steps[kind, k])]
        for k in range(inputs):
            weight = weights[pixel, k] + (heard[k] + fade * (goal - weights[pixel, k])) * brightness
            weights[pixel, k] = weight
            sane &= abs(weight) <= LARGEST
    return sane


@jit()
def sum_rings(values: np.ndarray, runs: np.ndarray, out: np.ndarray) -> bool:
    """Mark where each vertical run of each ring starts and stops, and then sum down the columns.

    Return whether every value is finite. `sums.py` says what `runs` holds.
    """
    size = np.uint32(len(values))
    flat = values.reshape(-1)
    sums = out.reshape(-1)
    for node in range(len(sums)):
        sums[node] = 0
    running = np.zeros(size, np.float32)
    exact = True
    negative = False
    for node in find_lit(flat):
        value = flat[node]
        if not np.isfinite(value):
            return False
        exact &= value == 1
        negative |= value < 0
        row = node // size
        column = node % size
        for run in range(runs.shape[2]):
            across = runs[COLUMN, column, run]
            sums[runs[TOP, row, run] + across] += value
            sums[runs[END, row, run] + across] -= value
            for _ in range(runs[LAPS, row, run]):
                running[across] += value
    for row in range(size):
        for i in range(size):
            running[i] += out[row, i]
            out[row, i] = running[i]
    if not exact and not negative:  # rounding must not take a sum of positive numbers below 0
        for node in range(len(sums)):
            sums[node] = max(sums[node], ZERO)
    return True


@jit()
def gather(weights: np.ndarray, kinds: np.ndarray, steps: np.ndarray, first: int, count: int) -> np.ndarray:
    """The weights into `count` nodes from `first` on, a row for each input, and then a row of zeros."""
    inputs = weights.shape[1]
    flat = weights.reshape(-1)
    incoming = np.empty((inputs + 1, count + 16), np.float32)  # padded, so that rows do not share cache lines
    incoming[inputs] = 0
    # A few inputs at a time: the rows of a large sheet all compete for the same lines of the cache.
    for low in range(0, inputs, FEW):
        for j in range(count):
            node = np.uint64(first + j)
            kind = kinds[node]
            for i in range(FEW):
                # A node hears the pixel opposite the node that hears its own.
                place = np.uint64(low + i)
                pixel = np.uint32(node + steps[kind, np.uint64(inputs - 1 - low - i)])
                incoming[place, j] = flat[np.uint64(pixel) * np.uint64(inputs) + place]
    return incoming


@jit()
def follow(incoming: np.ndarray, moves: np.ndarray, out: np.ndarray) -> None:
    """Fill `out`, which is (views, nodes), with drives, by following the moves of some `Routes`."""
    views, count = out.shape
    running = np.empty(count, np.float32)
    for move in range(len(moves)):
        a, b, c, d, origin, view = moves[move]
        if origin == views:
            running[:] = 0
        for j in range(count):
            running[j] += (incoming[a, j] + incoming[b, j]) - (incoming[c, j] + incoming[d, j])
        for j in range(count):
            out[view, j] = running[j]


@jit()
def is_finite(values: np.ndarray) -> bool:
    flat = values.reshape(-1)
    finite = True
    for i in range(len(flat)):
        finite &= abs(flat[i]) < np.float32(np.inf)
    return finite


@jit()
def blend(shares: np.ndarray, rows: np.ndarray, first: int, count: int, out: np.ndarray) -> None:
    """Put `count` columns of `shares @ rows` into `out`, from column `first` on. Shares of 0 cost nothing."""
    total = np.empty(count, np.float32)
    for group in range(len(shares)):
        total[:] = 0
        for row in range(shares.shape[1]):
            share = shares[group, row]
            if share:
                for j in range(count):
                    total[j] += share * rows[row, j]
        for j in range(count):
            out[group, np.uint64(first + j)] = total[j]
