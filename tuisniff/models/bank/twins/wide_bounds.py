"""Bounds on how far inputs lie from neurons, worked out on copies that are rounded to 16 bits.

By the triangle inequality, the true distance differs from that between the copies by no more than the two
distances from each to its copy. The bounds only rule neurons out, so no result depends on them.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.models.bank.twins.arithmetic import EPSILON, ONE, ZERO, kernel, rough, sum_error
from tuisniff.models.bank.twins.wide_products import AT_ONCE, LANES, products

BLOCK = 16  # inputs that are compared with each neuron while it is in the cache


class Sketch(NamedTuple):
    """A row for each neuron, and then one for each input of a block."""

    copies: np.ndarray  # in units of 1 / `fineness`
    squares: np.ndarray  # the squared length of each copy
    blurs: np.ndarray  # each copy is no further than this from its original
    dots: np.ndarray  # (inputs of the block, neurons)
    fineness: np.float32


@kernel
def blank_sketch(neurons: int, inputs: int) -> Sketch:
    rows = neurons + BLOCK
    return Sketch(
        np.empty((rows, -(-inputs // LANES) * LANES), np.int16),
        np.empty(rows, np.int32),
        np.empty(rows, np.float32),
        np.empty((BLOCK, neurons), np.int32),
        np.float32(int(np.sqrt((2**31 - 1) / inputs))),  # so that no product overflows
    )


@kernel
def bound(
    sketch: Sketch,
    batch: np.ndarray,
    t: int,
    expectations: np.ndarray,
    evidence: np.ndarray,
    stale: np.ndarray,
    least: np.ndarray,
    most: np.ndarray,
) -> None:
    """The least and the most that each neuron's squared misses of input `t` add up to.

    Ask for each input in turn. `stale` names the neurons that have moved since the last. One that has no
    evidence is passed over.
    """
    copies, squares, blurs, dots, fineness = sketch
    neurons = len(evidence)
    row = t % BLOCK
    # Every neuron is copied at the start, and compared at each block. In between, only the stale ones are.
    for k in range(len(stale) if t else neurons):
        i = stale[k] if t else k
        if evidence[i] > 0:
            squares[i], blurs[i] = copy(expectations[i], fineness, copies[i])
    for k in range(0 if row else min(BLOCK, len(batch) - t)):
        squares[neurons + k], blurs[neurons + k] = copy(batch[t + k], fineness, copies[neurons + k])
    for k in range(len(stale) if row else neurons):
        i = stale[k] if row else k
        if evidence[i] > 0:
            for first in range(row - row % AT_ONCE, min(BLOCK, len(batch) - t + row), AT_ONCE):
                found = products(copies, neurons + first, copies, i)
                for n in range(AT_ONCE):
                    dots[first + n, i] = found[n]

    square = np.float64(squares[neurons + row])
    blur = blurs[neurons + row]
    unit = ONE / fineness
    error = sum_error(batch.shape[1])
    for i in range(neurons):
        apart = np.sqrt(np.float32(square + squares[i] - 2.0 * dots[row, i]))
        doubt = blurs[i] + blur + error * apart
        near = max(apart - doubt, ZERO) * unit
        far = (apart + doubt) * unit
        least[i], most[i] = (near * near, far * far) if evidence[i] > 0 else (ZERO, ZERO)


@rough
def copy(values: np.ndarray, fineness: np.float32, copied: np.ndarray) -> tuple[np.int32, np.float32]:
    """Fill in a copy, and return its square and its blur."""
    square = np.int32(0)
    lost = ZERO
    for j in range(len(values)):
        fine = values[j] * fineness
        whole = np.rint(min(max(fine, -fineness), fineness))
        copied[j] = np.int32(whole)
        lost += (fine - whole) * (fine - whole)
    for j in range(len(values), len(copied)):
        copied[j] = 0
    for j in range(len(copied)):
        square = np.int32(square + copied[j] * copied[j])
    rounding = EPSILON * fineness * np.sqrt(np.float32(len(values)))
    return square, np.sqrt(lost) * (ONE + sum_error(len(values))) + rounding
