"""How the lowest layer of an HTM (hierarchical temporal memory) stack finds the ends of sequences.

That layer is a sequence memory: columns of cells that predict the next input. A gap is an empty input, which
clears its context. Without gaps, it codes a sequence differently after each predecessor, and the layers above
cannot tell that the codes belong together. So it finds the ends itself, where its predictions stay bad.
An active column's winner is the one cell that stands for it, and it bursts if it was not predicted.

`doubt` has a float32 for each cell: how many wrong predictions usually follow it. `endings` likewise has how
often a gap follows it. Either is empty in a layer that does not keep it. `cells` is a list of cell indices.

`settings` is a record of the layer's constants, and `constants` is an array of one such record. numba
compiles both a `kernel`, which Python may call, and a `subroutine`, which only compiled code may.
"""

import numpy as np

from tuisniff.models.primitives.pooling.kernels import kernel, subroutine

# numpy sums up to BLOCK numbers in LANES interleaved running sums, and splits a longer array in two.
BLOCK = 128
LANES = 8


@kernel
def at_end(constants: np.ndarray, doubt: np.ndarray, cells: np.ndarray) -> bool:
    """Return whether a layer whose winners are `cells` takes its latest input for the end of a sequence."""
    settings = constants[0]
    return settings["find_ends"] != 0 and mean_exceeds(doubt, cells, settings["end_doubt"])


@subroutine
def learn_ends(
    settings: np.void,
    doubt: np.ndarray,
    endings: np.ndarray,
    counters: np.void,
    cells: np.ndarray,
    step: np.void,
) -> None:
    """Update the `doubt` and `endings` of the previous winners, `cells`, by the `step` that followed them.

    `step` counts the columns that were active, and those that were predicted wrongly. Its "anomaly" is the
    share of the active ones that burst. `counters["unbroken"]` is the steps since the last gap, and
    `counters["previous_bursts"]` is how many columns burst at the step before.
    """
    if len(endings):
        gap = 0.0 if step["active_columns"] else 1.0
        move_towards(endings, cells, gap, settings["ending_rate"])
    # A bursting layer predicts in every context at once, which says nothing of this one.
    was_mostly_predicted = 2 * counters["previous_bursts"] < len(cells)
    if settings["find_ends"] and was_mostly_predicted:
        wrong = 0.0
        if counters["unbroken"] > settings["patience"]:
            wrong = step["wrong_columns"] / len(cells) + settings["surprise_doubt"] * step["anomaly"]
        move_towards(doubt, cells, wrong, settings["doubt_rate"])


@subroutine
def move_towards(values: np.ndarray, cells: np.ndarray, target: float, rate: float) -> None:
    """Move each of `values[cells]` a share, `rate`, of the way to `target`."""
    for cell in cells:
        values[cell] += np.float32(rate) * (np.float32(target) - values[cell])


@subroutine
def mean_exceeds(values: np.ndarray, cells: np.ndarray, limit: float) -> bool:
    """Return whether the mean of `values[cells]` is above `limit`. It is not if `values` is empty."""
    return len(values) > 0 and sum_like_numpy(values, cells) > np.float32(limit * len(cells))


@subroutine
def sum_like_numpy(values: np.ndarray, cells: np.ndarray) -> np.float32:
    """Return `values[cells].sum()` for up to 248 cells, added in numpy's order: saved runs depend on that."""
    count = len(cells)
    split = count // 2 // LANES * LANES if count > BLOCK else count
    total = np.float32(0)
    start = 0
    end = split
    while start < count:
        total += block_sum(values, cells[start:end])
        start = end
        end = count
    return total


@subroutine
def block_sum(values: np.ndarray, cells: np.ndarray) -> np.float32:
    """Sum `values[cells]` in eight lanes, add those in pairs, and then add the cells that were left over."""
    whole = len(cells) - len(cells) % LANES
    total = np.float32(0)
    for first_lane in range(0, LANES, 4):
        a = b = c = d = np.float32(0)
        for index in range(first_lane, whole, LANES):
            a += values[cells[index]]
            b += values[cells[index + 1]]
            c += values[cells[index + 2]]
            d += values[cells[index + 3]]
        total += (a + b) + (c + d)
    for index in range(whole, len(cells)):
        total += values[cells[index]]
    return total
