"""The kernels of `SharedSynapses`.

Frames are mostly dark, so only the weights of inputs that are on are visited. A row of `synapses` lists
those at one place, and `heard` counts them. Unsigned indexes spare numba a check on every access.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tuisniff.models.jit import jit
from tuisniff.models.primitives.features.lanes import any_above, load, store, zeros

ONE = np.float32(1)
BIT = np.uint64(1)
MANY = 6  # features that learn at one place


@jit()
def drive(
    below: np.ndarray,
    inputs: int,
    floor: float,
    weights: np.ndarray,
    owners: np.ndarray,
    gatherers: np.ndarray,
    listeners: np.ndarray,
    synapses: np.ndarray,
    heard: np.ndarray,
    drives: np.ndarray,
    places: np.ndarray,
    target: np.ndarray,
    near: np.ndarray,
) -> int:
    """Fill the last four with a row for each place that matters, and return how many those are."""
    patches, is_target = gather(below.ravel(), inputs, owners, gatherers, len(listeners))
    listen(patches, listeners, synapses, heard)
    count = 0
    for place in range(len(heard)):
        if heard[place] == 0:
            continue
        is_driven = add_up(weights, synapses, place, heard[place], floor, drives, count)
        places[count] = place
        target[count, 0] = is_target[place]
        near[count, 0] = patches[place] != 0
        count += is_driven | is_target[place]
    return count


@jit()
def gather(
    below: np.ndarray, inputs: int, owners: np.ndarray, gatherers: np.ndarray, places: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each place, the OR of the pixels in its patch, and whether any of its own pixels is on."""
    patches = np.zeros(places, np.uint64)
    is_target = np.zeros(places, np.bool_)
    wired = ~np.uint64(0) >> np.uint64(64 - inputs)  # a higher bit would have no weights
    for pixel in range(len(below)):
        bits = below[pixel] & wired
        if bits:
            for i in range(gatherers.shape[1]):
                patches[gatherers[pixel, i]] |= bits
            for i in range(owners.shape[1]):
                is_target[owners[pixel, i]] = True
    return patches, is_target


@jit()
def listen(patches: np.ndarray, listeners: np.ndarray, synapses: np.ndarray, heard: np.ndarray) -> None:
    """Add each input that is on to the list of every place that has it in its ring."""
    places, offsets = listeners.shape
    heard[:] = 0
    for place in range(places):
        bits = patches[place]
        while bits:
            first = np.int64(trailing_zeros(bits)) * offsets
            for k in range(offsets):
                listener = listeners[place, k]
                count = heard[listener]
                synapses[listener, count] = first + k
                heard[listener] = count + 1
            bits &= bits - BIT


def adder(width: int) -> Any:
    """A kernel that does as `add_up` for as many runs of `width` columns as fit, from `start` on.

    It also returns the first column that it left.
    """

    @jit(inline="always")
    def add_columns(
        weights: np.ndarray,
        synapses: np.ndarray,
        place: int,
        heard: int,
        floor: float,
        drives: np.ndarray,
        row: int,
        start: int,
    ) -> tuple[bool, int]:
        is_driven = False
        column = start
        while column + width <= weights.shape[1]:
            total = zeros(width)
            for i in range(0, heard - 3, 4):  # in fours, so that few sums wait for the one before
                a = load(weights, synapses[place, np.uint64(i)], column, total)
                b = load(weights, synapses[place, np.uint64(i + 1)], column, total)
                c = load(weights, synapses[place, np.uint64(i + 2)], column, total)
                d = load(weights, synapses[place, np.uint64(i + 3)], column, total)
                total += (a + b) + (c + d)
            for i in range(heard - heard % 4, heard):
                total += load(weights, synapses[place, np.uint64(i)], column, total)
            store(drives, row, column, total)
            is_driven |= any_above(total, floor)
            column += width
        return is_driven, column

    return add_columns


# Any number of features is made of these, and each of the usual layers needs just one of them.
add_256 = adder(256)
add_48 = adder(48)
add_8 = adder(8)
add_1 = adder(1)


@jit(inline="always")
def add_up(
    weights: np.ndarray,
    synapses: np.ndarray,
    place: int,
    heard: int,
    floor: float,
    drives: np.ndarray,
    row: int,
) -> bool:
    """Put every feature's drive at one place in a row of `drives`. Return whether any is above `floor`."""
    first, column = add_256(weights, synapses, place, heard, floor, drives, row, 0)
    second, column = add_48(weights, synapses, place, heard, floor, drives, row, column)
    third, column = add_8(weights, synapses, place, heard, floor, drives, row, column)
    fourth, column = add_1(weights, synapses, place, heard, floor, drives, row, column)
    return first | second | third | fourth


@jit(error_model="numpy")
def learn(
    errors: np.ndarray,
    rate: float,
    crowding: float,
    weights: np.ndarray,
    synapses: np.ndarray,
    heard: np.ndarray,
    places: np.ndarray,
) -> bool:
    """Return False, with nothing changed, if a change would not be finite."""
    features = weights.shape[1]
    loads = np.zeros(features, np.float32)
    for i in range(len(errors)):
        count = heard[places[i]]
        share = ONE / np.float32(count + 2)
        for n in range(features):
            loads[n] += abs(errors[i, n] * share) * np.float32(count)
    rates = np.float32(rate) / np.maximum(ONE, np.float32(crowding) * loads)
    if not np.isfinite((rates * loads).sum()):
        return False

    changes = np.empty(features, np.float32)
    for i in range(len(errors)):
        place = places[i]
        share = ONE / np.float32(heard[place] + 2)
        learners = np.int32(0)
        first = np.int32(features)
        for n in range(features):
            changes[n] = rates[n] * (errors[i, n] * share)
            learners = np.int32(learners + (changes[n] != 0))
            first = min(first, np.int32(n) if changes[n] != 0 else np.int32(features))
        if learners > MANY:  # the same sums in either order, but each is quicker in its own case
            for j in range(heard[place]):
                synapse = synapses[place, j]
                for n in range(features):
                    weights[synapse, n] += changes[n]
        elif learners:
            for n in range(np.uint32(first), np.uint32(features)):
                if changes[n] != 0:
                    for j in range(heard[place]):
                        weights[synapses[place, j], n] += changes[n]
                    learners -= 1
                    if not learners:
                        break
    return True
