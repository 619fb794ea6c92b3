"""Compiled loops for sparse synapses, and for sums over grids of neurons. Nothing here checks bounds.

A `signal`, a `drive` and a `lesson` each have a float32 for each neuron. Neuron `n` sends its signal through
the synapses from `first_synapse[n]` up to `first_synapse[n + 1]`. For each synapse, `listeners` has the
neuron that it feeds and `weights` its weight. Most signals are 0, and only the others' synapses are visited.

A drive is a neuron's weighted input, and a lesson is its error times the learning rate. A column is the
neurons at one point of a grid. The classes `FanoutSynapses` and `ColumnGrids` call these functions.
"""

import numpy as np

from tuisniff.models.jit import jit

BLOCK = 16  # values that are passed over together if they are all 0
START, SIDE, DEPTH = range(3)  # the columns of `grids`


@jit()
def spread(
    signal: np.ndarray,
    first_synapse: np.ndarray,
    listeners: np.ndarray,
    weights: np.ndarray,
    start: int,
    stop: int,
    drive: np.ndarray,
) -> bool:
    """Add weight times signal to the `drive` of the listeners from `start` up to `stop`.

    Return whether every drive is still finite.
    """
    for source in nonzero(signal):
        first = np.uint64(first_synapse[source])
        end = np.uint64(first_synapse[source + 1])
        if first == end:
            continue
        # Listeners are sorted, so the first and the last show whether all, some or none are wanted.
        lowest = listeners[first]
        highest = listeners[end - np.uint64(1)]
        value = signal[source]
        if start <= lowest and highest < stop:
            for synapse in range(first, end):
                drive[listeners[synapse]] += weights[synapse] * value
        elif start <= highest and lowest < stop:
            for synapse in range(first, end):
                if start <= listeners[synapse] < stop:
                    drive[listeners[synapse]] += weights[synapse] * value
    return is_finite(drive)


@jit()
def adjust(
    signal: np.ndarray,
    first_synapse: np.ndarray,
    listeners: np.ndarray,
    weights: np.ndarray,
    lesson: np.ndarray,
) -> None:
    """Add to each weight its listener's lesson times its signal."""
    for source in nonzero(signal):
        value = signal[source]
        for synapse in range(np.uint64(first_synapse[source]), np.uint64(first_synapse[source + 1])):
            weights[synapse] += lesson[listeners[synapse]] * value


@jit()
def sum_around(values: np.ndarray, grids: np.ndarray, radius: int) -> np.ndarray:
    """Return each neuron's sum of `values` over the square of columns within `radius` of its own.

    `grids` has a row for each grid: its first neuron, the columns along its side, and the neurons in a
    column. The edges of a grid join up.
    """
    sums = np.zeros_like(values)
    grid = 0
    for neuron in nonzero(values):
        while grid + 1 < len(grids) and neuron >= grids[grid + 1, START]:
            grid += 1
        start = grids[grid, START]
        side = grids[grid, SIDE]
        depth = grids[grid, DEPTH]
        row, column = divmod((neuron - start) // depth, side)
        span = min(2 * radius + 1, side)  # a square that wraps right round holds each column once
        left = (column - radius) % side
        y = (row - radius) % side
        for _ in range(span):
            x = left
            for _ in range(span):
                first = np.uint64(start + (y * side + x) * depth)
                for other in range(first, first + np.uint64(depth)):
                    sums[other] += values[neuron]
                x = _next_wrapped(x, side)
            y = _next_wrapped(y, side)
    return sums


@jit()
def is_finite(values: np.ndarray) -> bool:
    finite = True
    for index in range(len(values)):
        finite &= abs(values[index]) < np.float32(np.inf)
    return finite


@jit(inner=True)
def _next_wrapped(place: int, length: int) -> int:
    """Return `(place + 1) % length`, without dividing."""
    return place + 1 if place + 1 < length else 0


@jit(inner=True)
def nonzero(values: np.ndarray) -> np.ndarray:
    """Return `np.flatnonzero` of float32 values, but several times as fast where nearly all are 0."""
    found = np.empty(len(values), np.int64)
    count = 0
    bits = values.view(np.uint32)
    whole = len(values) - len(values) % BLOCK
    words = bits[:whole].view(np.uint64)  # two values to a word
    for block in range(whole // BLOCK):
        any_bits = np.uint64(0)
        for word in range(BLOCK // 2):
            any_bits |= words[np.uint64(block * (BLOCK // 2) + word)]
        if any_bits:
            for index in range(block * BLOCK, (block + 1) * BLOCK):
                found[np.uint64(count)] = index  # it is overwritten if the value is 0: no branch
                count += values[np.uint64(index)] != 0
    for index in range(whole, len(values)):
        found[count] = index
        count += values[index] != 0
    return found[:count]
