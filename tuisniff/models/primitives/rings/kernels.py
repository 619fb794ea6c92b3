"""The compiled loops of `RingSynapses` and `around`, on a square sheet with a node (a neuron) for each pixel.

A node's inputs are its annulus, a ring of pixels round its own, and its drive is their weighted sum. Its
lesson is usually its error times a learning rate. A view is a pattern of lit pixels on an annulus.

`x`, `lesson` and `values` are (size, size). Pixels and nodes are numbered in reading order. `weights` is
(pixels, inputs), listed by the pixel that they come from: `weights[pixel, k]` leads to the node
`pixel + steps[kinds[pixel], k]`, modulo 2**32. Pixels of one kind wrap round the edges in the same way.

Indexes are unsigned, which spares numba a check for negative ones on every access.
"""

import numpy as np

from tuisniff.models.jit import jit
from tuisniff.models.primitives.intrinsics import trailing_zeros

ZERO = np.float32(0)
ONE = np.uint64(1)
MAX_WEIGHT = np.float32(1e9)
COLUMN, TOP, END, WRAPS = range(4)  # the tables of `runs`
WORD_BITS = 64
INPUTS_AT_ONCE = 4  # an annulus is the same after a quarter turn, so its pixels are a multiple of 4


@jit(inner=True)
def nonzero(values: np.ndarray) -> np.ndarray:
    """Return the indexes of the flat `values` that are not 0. It packs each 64 into the bits of a word."""
    lit = np.empty(len(values), np.uint32)
    count = np.uint64(0)
    words = len(values) // WORD_BITS
    for word in range(words):
        start = np.uint64(word * WORD_BITS)
        bits = np.uint64(0)
        for i in range(WORD_BITS):
            bits |= np.uint64(values[start + np.uint64(i)] != 0) << np.uint64(i)
        while bits:
            lit[count] = start + trailing_zeros(bits)
            count += ONE
            bits &= bits - ONE  # clears the lowest bit
    for pixel in range(words * WORD_BITS, len(values)):
        if values[pixel] != 0:
            lit[count] = pixel
            count += ONE
    return lit[:count]


@jit()
def drive(weights: np.ndarray, kinds: np.ndarray, steps: np.ndarray, x: np.ndarray, out: np.ndarray) -> None:
    """Set `out`, (size, size), to each node's weighted sum of the frame `x`. Only lit pixels are visited."""
    frame = x.reshape(-1)
    sums = out.reshape(-1)
    for node in range(len(sums)):
        sums[node] = 0
    for pixel in nonzero(frame):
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
    """Add to each weight `(its node's lesson + decay * (rest - weight)) * its pixel of x`.

    Return whether every weight that changed is still a number within `MAX_WEIGHT` of 0.
    """
    frame = x.reshape(-1)
    lessons = lesson.reshape(-1)
    fade = np.float32(decay)
    goal = np.float32(rest)
    inputs = weights.shape[1]
    listener_lessons = np.empty(inputs, np.float32)
    in_range = True
    for pixel in nonzero(frame):
        brightness = frame[pixel]
        kind = kinds[pixel]
        for k in range(inputs):  # gathered first, so that the update vectorises
            listener_lessons[k] = lessons[np.uint32(pixel + steps[kind, k])]
        for k in range(inputs):
            change = listener_lessons[k] + fade * (goal - weights[pixel, k])
            weight = weights[pixel, k] + change * brightness
            weights[pixel, k] = weight
            in_range &= abs(weight) <= MAX_WEIGHT
    return in_range


@jit()
def sum_rings(values: np.ndarray, runs: np.ndarray, out: np.ndarray) -> bool:
    """Set `out` to each node's sum of `values` over a ring. Return whether every value is finite.

    A ring is cut into vertical runs. Each value is added where its runs start and subtracted where they stop,
    and then the columns are summed downwards. `runs` is (4, size, runs). By a node's column, COLUMN has each
    run's column. By its row, TOP and END have the flat index of the row where the run starts and of the row
    after its last, and WRAPS has how often it passes from the bottom of the sheet to the top.
    """
    size = np.uint32(len(values))
    flat = values.reshape(-1)
    sums = out.reshape(-1)
    for node in range(len(sums)):
        sums[node] = 0
    running = np.zeros(size, np.float32)
    all_ones = True
    any_negative = False
    for node in nonzero(flat):
        value = flat[node]
        if not np.isfinite(value):
            return False
        all_ones &= value == 1
        any_negative |= value < 0
        row = node // size
        column = node % size
        for run in range(runs.shape[2]):
            across = runs[COLUMN, column, run]
            sums[runs[TOP, row, run] + across] += value
            sums[runs[END, row, run] + across] -= value
            for _ in range(runs[WRAPS, row, run]):
                running[across] += value

    for row in range(size):
        for i in range(size):
            running[i] += out[row, i]
            out[row, i] = running[i]
    if not all_ones and not any_negative:  # rounding must not take a sum of positive numbers below 0
        for node in range(len(sums)):
            sums[node] = max(sums[node], ZERO)
    return True


@jit()
def gather_incoming(
    weights: np.ndarray, kinds: np.ndarray, steps: np.ndarray, first: int, count: int
) -> np.ndarray:
    """Return the weights into `count` nodes from `first` on: a row for each input, then a row of zeros."""
    inputs = weights.shape[1]
    flat = weights.reshape(-1)
    incoming = np.empty((inputs + 1, count + 16), np.float32)  # padded, so that rows do not share cache lines
    incoming[inputs] = 0
    # A few inputs at a time: the rows of a large sheet all compete for the same lines of the cache.
    for low in range(0, inputs, INPUTS_AT_ONCE):
        for j in range(count):
            node = np.uint64(first + j)
            kind = kinds[node]
            for i in range(INPUTS_AT_ONCE):
                # A node's input comes from the direction opposite to that in which its own pixel is sent.
                place = np.uint64(low + i)
                pixel = np.uint32(node + steps[kind, np.uint64(inputs - 1 - low - i)])
                incoming[place, j] = flat[np.uint64(pixel) * np.uint64(inputs) + place]
    return incoming


@jit()
def follow_routes(incoming: np.ndarray, moves: np.ndarray, out: np.ndarray) -> None:
    """Fill `out`, (views, nodes), with each node's drive for each view of its annulus.

    `incoming` is from `gather_incoming`. Each row of `moves` has two inputs that come on, two that go off,
    the view that it starts from, and the view that it leads to. The row of zeros stands for no input, and the
    number `views` for an annulus that is all dark. Each drive is thus the one before, with a few changes.
    """
    views, count = out.shape
    running = np.empty(count, np.float32)
    for move in range(len(moves)):
        on_1, on_2, off_1, off_2, origin, view = moves[move]
        if origin == views:  # a route starts here, from the dark
            running[:] = 0
        for j in range(count):
            running[j] += (incoming[on_1, j] + incoming[on_2, j]) - (incoming[off_1, j] + incoming[off_2, j])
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
def mix_rows(shares: np.ndarray, rows: np.ndarray, first: int, count: int, out: np.ndarray) -> None:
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
