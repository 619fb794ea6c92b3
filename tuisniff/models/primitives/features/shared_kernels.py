"""The compiled loops of a convolutional layer, `SharedSynapses`: one set of weights, used at every place.

A feature is one of the layer's filters, and its drive is its weighted input. A place is a position in the
frame at which the features are applied. Its own pixels are the square that it stands for, and it has a target
if any of them is on. Its patch is a square at least as wide, whose pixels are ORed and sent to other places.

Frames are mostly dark, so only the weights of inputs that are on are visited. Pixels and places are numbered
in reading order. Indexes are unsigned, which spares numba a check on every access. The arrays are:

- `below`, (size, size): a uint64 for each pixel, with a bit for each of the `inputs`, the features below;
- `weights`, (inputs * offsets, features);
- `owners` and `patch_holders`, (pixels, any): the places that own a pixel, and those whose patch holds it;
- `listeners`, (places, offsets): the place that receives a place's patch at each offset;
- `active_rows`, (places, any): at each place, a list of the rows of `weights` whose input is on;
- `active_counts`, (places,): the lengths of those lists.
"""

from typing import Any

import numpy as np

from tuisniff.models.jit import jit
from tuisniff.models.primitives.features.lanes import any_above, load, store, zeros
from tuisniff.models.primitives.intrinsics import trailing_zeros

ONE = np.float32(1)
BIT = np.uint64(1)
FEW_LEARNERS = 6  # if no more features than this learn at a place, they are updated one by one

subroutine = jit(inner=True, forceinline=True, _nrt=False)  # it counts no references, and so cannot allocate


@jit()
def drive(
    below: np.ndarray,
    inputs: int,
    floor: float,
    weights: np.ndarray,
    owners: np.ndarray,
    patch_holders: np.ndarray,
    listeners: np.ndarray,
    active_rows: np.ndarray,
    active_counts: np.ndarray,
    drives: np.ndarray,
    places: np.ndarray,
    target: np.ndarray,
    near: np.ndarray,
) -> int:
    """Find the features' drives at the places that matter, and return how many places those are.

    A place matters if it has an input on, and also a target or a drive above `floor`. Each gets a row of
    `drives`, of `places` (its number), of `target` (whether one of its own pixels is on) and of `near`
    (whether one in its patch is). `active_rows` and `active_counts` are filled for all places.
    """
    patches, is_target = pool_patches(below.ravel(), inputs, owners, patch_holders, len(listeners))
    list_active_rows(patches, listeners, active_rows, active_counts)
    count = 0
    for place in range(len(active_counts)):
        if active_counts[place] == 0:
            continue
        is_driven = sum_weights(weights, active_rows, place, active_counts[place], floor, drives, count)
        places[count] = place
        target[count, 0] = is_target[place]
        near[count, 0] = patches[place] != 0
        count += is_driven | is_target[place]  # or else the next place overwrites this row
    return count


@jit(inner=True)
def pool_patches(
    below: np.ndarray, inputs: int, owners: np.ndarray, patch_holders: np.ndarray, places: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each place, the OR of the pixels in its patch, and whether any of its own pixels is on."""
    patches = np.zeros(places, np.uint64)
    is_target = np.zeros(places, np.bool_)
    valid_bits = ~np.uint64(0) >> np.uint64(64 - inputs)  # a higher bit would have no weights
    for pixel in range(len(below)):
        bits = below[pixel] & valid_bits
        if bits:
            for i in range(patch_holders.shape[1]):
                patches[patch_holders[pixel, i]] |= bits
            for i in range(owners.shape[1]):
                is_target[owners[pixel, i]] = True
    return patches, is_target


@jit(inner=True)
def list_active_rows(
    patches: np.ndarray, listeners: np.ndarray, active_rows: np.ndarray, active_counts: np.ndarray
) -> None:
    """Fill `active_rows` and `active_counts` from `patches`, which has each place's bits."""
    places, offsets = listeners.shape
    for place in range(places):
        active_counts[place] = 0
    for place in range(places):
        bits = patches[place]
        while bits:
            first_row = np.int64(trailing_zeros(bits)) * offsets  # the lowest set bit is an input
            for offset in range(offsets):
                listener = listeners[place, offset]
                count = active_counts[listener]
                active_rows[listener, count] = first_row + offset
                active_counts[listener] = count + 1
            bits &= bits - BIT  # clears the lowest bit


def make_adder(width: int) -> Any:
    """Return a kernel that sums a place's `count` active rows into `drives[row]`, `width` features at a time.

    The kernel begins at feature `start`, and goes on while a whole `width` is left. It returns whether any
    drive was above `floor`, and the first feature that it did not do.
    """

    def add_columns(
        weights: np.ndarray,
        active_rows: np.ndarray,
        place: int,
        count: int,
        floor: float,
        drives: np.ndarray,
        row: int,
        start: int,
    ) -> tuple[bool, int]:
        is_driven = False
        column = start
        while column + width <= weights.shape[1]:
            total = zeros(width)  # `width` floats, which stay in vector registers
            # `load(weights, r, column, total)` reads `weights[r, column : column + width]`.
            for i in range(0, count - 3, 4):  # in fours, so that few sums wait for the one before
                a = load(weights, active_rows[place, np.uint64(i)], column, total)
                b = load(weights, active_rows[place, np.uint64(i + 1)], column, total)
                c = load(weights, active_rows[place, np.uint64(i + 2)], column, total)
                d = load(weights, active_rows[place, np.uint64(i + 3)], column, total)
                total += (a + b) + (c + d)
            for i in range(count - count % 4, count):
                total += load(weights, active_rows[place, np.uint64(i)], column, total)
            store(drives, row, column, total)  # to `drives[row, column : column + width]`
            is_driven |= any_above(total, floor)
            column += width
        return is_driven, column

    add_columns.__qualname__ = f"add_{width}"  # compiled code is told apart by its name
    return subroutine(add_columns)


# Any number of features is a sum of these widths, and each of the usual layers needs just one.
add_256 = make_adder(256)
add_48 = make_adder(48)
add_8 = make_adder(8)
add_1 = make_adder(1)


@subroutine
def sum_weights(
    weights: np.ndarray,
    active_rows: np.ndarray,
    place: int,
    count: int,
    floor: float,
    drives: np.ndarray,
    row: int,
) -> bool:
    """Sum the `count` active rows of one place into `drives[row]`. Return whether any is above `floor`."""
    driven_256, column = add_256(weights, active_rows, place, count, floor, drives, row, 0)
    driven_48, column = add_48(weights, active_rows, place, count, floor, drives, row, column)
    driven_8, column = add_8(weights, active_rows, place, count, floor, drives, row, column)
    driven_1, column = add_1(weights, active_rows, place, count, floor, drives, row, column)
    return driven_256 | driven_48 | driven_8 | driven_1


@jit(error_model="numpy")
def learn(
    errors: np.ndarray,
    rate: float,
    crowding: float,
    weights: np.ndarray,
    active_rows: np.ndarray,
    active_counts: np.ndarray,
    places: np.ndarray,
) -> bool:
    """Apply the delta rule. `errors` has a row for each place that `places` lists, and a column a feature.

    A place with `count` inputs on adds `rate * error / (count + 2)` to their weights. A feature's load is the
    size of all its changes at a rate of 1, and its rate is divided by `crowding * load` if that is over 1.

    Return False, with nothing changed, if a change would not be finite.
    """
    features = weights.shape[1]
    loads = np.zeros(features, np.float32)
    for i in range(len(errors)):
        count = active_counts[places[i]]
        share = ONE / np.float32(count + 2)
        for feature in range(features):
            loads[feature] += abs(errors[i, feature] * share) * np.float32(count)
    rates = np.float32(rate) / np.maximum(ONE, np.float32(crowding) * loads)
    if not np.isfinite((rates * loads).sum()):
        return False

    # At each place, work out every feature's change, and add it to the weights of the inputs that are on.
    changes = np.empty(features, np.float32)
    for i in range(len(errors)):
        place = places[i]
        share = ONE / np.float32(active_counts[place] + 2)
        learners = np.int32(0)
        first_learner = np.int32(features)
        for feature in range(features):
            changes[feature] = rates[feature] * (errors[i, feature] * share)
            learners = np.int32(learners + (changes[feature] != 0))
            candidate = np.int32(feature) if changes[feature] != 0 else np.int32(features)
            first_learner = min(first_learner, candidate)
        if learners > FEW_LEARNERS:  # the same sums in either order, but each is quicker in its own case
            for j in range(active_counts[place]):
                row = active_rows[place, j]
                for feature in range(features):
                    weights[row, feature] += changes[feature]
        elif learners:
            for feature in range(np.uint32(first_learner), np.uint32(features)):
                if changes[feature] != 0:
                    for j in range(active_counts[place]):
                        weights[active_rows[place, j], feature] += changes[feature]
                    learners -= 1
                    if not learners:
                        break
    return True
