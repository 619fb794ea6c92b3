"""Bounds on how far inputs lie from neurons, worked out on copies that are rounded to 16 bits.

By the triangle inequality, the true distance differs from that between the copies by no more than the two
distances from each to its copy. The bounds only rule neurons out, so no result depends on them.

They speed up a bank of competing neurons whose inputs are long vectors. Each neuron has expectations, a
vector like an input, and its squared misses add up to its squared distance from the input. Its evidence is
roughly its count of wins, and is 0 if it has learned nothing. A batch of inputs is taken in blocks of
`BLOCK`.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.models.bank.twins.arithmetic import (
    EPSILON,
    ONE,
    ZERO,
    approximate,
    kernel,
    subroutine,
    sum_error,
)
from tuisniff.models.bank.twins.wide_products import LANES, ROWS_AT_ONCE, dot_products

BLOCK = 16  # inputs that are compared with each neuron while it is in the cache
MAX_INT32 = 2**31 - 1


class RoundedCopies(NamedTuple):
    """Copies in whole numbers. The first three have a row for each neuron, then for each input of a block."""

    rows: np.ndarray  # the originals times `resolution`, rounded, and padded with zeros
    squares: np.ndarray  # the squared length of each row
    errors: np.ndarray  # each row is no further than this from what it was before rounding
    dots: np.ndarray  # the dot products of rows, (inputs of the block, neurons)
    resolution: np.float32


@kernel
def allocate_copies(neurons: int, inputs: int) -> RoundedCopies:
    """Return unfilled copies for `neurons` neurons and one block, where an input has `inputs` numbers."""
    rows = neurons + BLOCK
    padded_width = (inputs + LANES - 1) // LANES * LANES
    return RoundedCopies(
        np.empty((rows, padded_width), np.int16),
        np.empty(rows, np.int32),
        np.empty(rows, np.float32),
        np.empty((BLOCK, neurons), np.int32),
        np.float32(int(np.sqrt(MAX_INT32 / inputs))),  # so that no dot product overflows
    )


@kernel
def fill_bounds(
    copies: RoundedCopies,
    batch: np.ndarray,
    t: int,
    expectations: np.ndarray,
    evidence: np.ndarray,
    moved: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
) -> None:
    """Fill in a `lower` and an `upper` bound on the sum of each neuron's squared misses of input `t`.

    Call it for each input in turn. `expectations` is (neurons, inputs), and `moved` lists the neurons that
    have moved since the last call. A neuron that has no evidence is passed over, and its bounds are 0.
    """
    neurons = len(evidence)
    in_block = t % BLOCK
    block_length = min(BLOCK, len(batch) - (t - in_block))

    # Every neuron is copied at the start of the batch, and again when it moves.
    if t == 0:
        for i in range(neurons):
            if evidence[i] > 0:
                _copy_row(copies, i, expectations[i])
    else:
        for i in moved:
            if evidence[i] > 0:
                _copy_row(copies, i, expectations[i])

    # Every neuron is compared with a block's inputs at the start of the block, and again when it moves.
    if in_block == 0:
        for k in range(block_length):
            _copy_row(copies, neurons + k, batch[t + k])
        for i in range(neurons):
            if evidence[i] > 0:
                _fill_dots(copies, i, 0, block_length)
    else:
        for i in moved:
            if evidence[i] > 0:
                _fill_dots(copies, i, in_block, block_length)

    _bounds_from_dots(copies, in_block, batch.shape[1], evidence, lower, upper)


@subroutine
def _copy_row(copies: RoundedCopies, row: int, values: np.ndarray) -> None:
    """Store a rounded copy of `values` at `row`, with its squared length and its rounding error."""
    copies.squares[row], copies.errors[row] = _round(values, copies.resolution, copies.rows[row])


@subroutine
def _fill_dots(copies: RoundedCopies, neuron: int, start: int, stop: int) -> None:
    """Fill in a neuron's dot products with the block's inputs, at least from `start` up to `stop`."""
    neurons = copies.dots.shape[1]
    for first in range(start - start % ROWS_AT_ONCE, stop, ROWS_AT_ONCE):
        # The products of the neuron's row with the `ROWS_AT_ONCE` rows from `neurons + first` on.
        dots = dot_products(copies.rows, neurons + first, copies.rows, neuron)
        for k in range(ROWS_AT_ONCE):
            copies.dots[first + k, neuron] = dots[k]


@subroutine
def _bounds_from_dots(
    copies: RoundedCopies,
    in_block: int,
    inputs: int,
    evidence: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
) -> None:
    """Fill in the bounds for one of the block's inputs, from its copy's distance to each neuron's."""
    neurons = len(evidence)
    input_square = np.float64(copies.squares[neurons + in_block])
    input_error = copies.errors[neurons + in_block]
    unit = ONE / copies.resolution
    relative_error = sum_error(inputs)  # bounds the rounding of a float32 sum of so many squares
    for i in range(neurons):
        distance = np.sqrt(np.float32(input_square + copies.squares[i] - 2.0 * copies.dots[in_block, i]))
        error = copies.errors[i] + input_error + relative_error * distance
        nearest = max(distance - error, ZERO) * unit
        furthest = (distance + error) * unit
        lower[i] = nearest * nearest if evidence[i] > 0 else ZERO
        upper[i] = furthest * furthest if evidence[i] > 0 else ZERO


@approximate
def _round(values: np.ndarray, resolution: np.float32, row: np.ndarray) -> tuple[np.int32, np.float32]:
    """Fill `row` with the scaled and rounded values. Return its squared length, and a bound on its error."""
    squared_error = ZERO
    for j in range(len(values)):
        scaled = values[j] * resolution
        rounded = np.rint(min(max(scaled, -resolution), resolution))
        row[j] = np.int32(rounded)
        squared_error += (scaled - rounded) * (scaled - rounded)
    for j in range(len(values), len(row)):
        row[j] = 0
    square = np.int32(0)
    for j in range(len(row)):
        square = np.int32(square + row[j] * row[j])
    scaling_error = EPSILON * resolution * np.sqrt(np.float32(len(values)))
    return square, np.sqrt(squared_error) * (ONE + sum_error(len(values))) + scaling_error
