"""The compiled operations on sequences of symbols, which the module `symbols` above this one describes.

`targets` and `weights` are (cells, synapses): the symbol that each synapse votes for, and how strongly. A
synapse whose weight is 0 is not there. `cells` lists some cells, and is checked here.
"""

import numpy as np

from tuisniff.models.primitives.pooling.buffers import InputBatch, LiveActivity, Scratch
from tuisniff.models.primitives.pooling.kernels import kernel, step, subroutine
from tuisniff.models.primitives.pooling.symbols import DONE, NO_SUCH_CELL, NOT_FINITE
from tuisniff.models.primitives.pooling.synapses import OFF, ON

LEAST_CHANCE = 1e-9  # so that no symbol is infinitely surprising


@subroutine
def mixed(first: int, second: int) -> int:
    """Return a hash of two numbers, from 0 to 2**32 - 1."""
    bits = np.uint64(first) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(second)
    bits = (bits ^ (bits >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return np.int64(bits >> np.uint64(32))  # type: ignore[return-value]


@subroutine
def all_below(cells: np.ndarray, count: int) -> bool:
    """Return whether each of `cells` is from 0 to `count - 1`."""
    inside = True
    for cell in cells:
        inside &= 0 <= cell < count
    return inside


@kernel
def lengthen(shorter: np.ndarray, symbol: int, cells: int, longer: np.ndarray) -> None:
    """Fill `longer` with cell 0, and then with the cell for each of `shorter` followed by `symbol`."""
    if len(longer):
        longer[0] = 0
    for length in range(1, len(longer)):
        longer[length] = 1 + mixed(shorter[length - 1], (length << 32) + symbol + 1) % (cells - 1)


@kernel
def hindsight(endings: np.ndarray, went_on: np.ndarray, ended: np.ndarray) -> None:
    """Take a belief one step back for each row of `endings`. It is the sum of `went_on` and `ended`."""
    last = len(went_on) - 1
    for row in range(len(endings)):
        began = went_on[1] + ended[1]
        for length in range(1, last):
            went_on[length] = went_on[length + 1] + ended[length + 1]
        went_on[0] = began  # the empty word went on whenever a word began
        went_on[last] = 0
        for length in range(last + 1):
            ended[length] = began * endings[row, length]


@kernel
def votes(
    targets: np.ndarray, weights: np.ndarray, cells: np.ndarray, gains: np.ndarray, sums: np.ndarray
) -> int:
    """Add each synapse's weight, times its cell's gain, to its symbol's place in `sums`."""
    if not all_below(cells, len(weights)):
        return NO_SUCH_CELL
    for place in range(len(cells)):
        cell = cells[place]
        for synapse in range(weights.shape[1]):
            sums[targets[cell, synapse]] += gains[place] * weights[cell, synapse]
    return DONE


@kernel
def adjust(
    targets: np.ndarray, weights: np.ndarray, cells: np.ndarray, rates: np.ndarray, changes: np.ndarray
) -> int:
    """Add to each synapse's weight its cell's rate, times its symbol's change."""
    if not all_below(cells, len(weights)):
        return NO_SUCH_CELL
    for place in range(len(cells)):
        cell = cells[place]
        for synapse in range(weights.shape[1]):
            if weights[cell, synapse] != 0:
                weight = weights[cell, synapse] + rates[place] * changes[targets[cell, synapse]]
                if not abs(weight) < np.inf:
                    return NOT_FINITE
                weights[cell, synapse] = weight
    return DONE


@kernel
def grow(
    targets: np.ndarray, weights: np.ndarray, cells: np.ndarray, symbol: int, initial: np.ndarray
) -> int:
    """On each cell that has no synapse to `symbol`, replace the weakest with one of its `initial` weight."""
    if not all_below(cells, len(weights)):
        return NO_SUCH_CELL
    for place in range(len(cells)):
        if not abs(initial[place]) < np.inf:
            return NOT_FINITE
        cell = cells[place]
        has_one = False
        weakest = 0
        for synapse in range(weights.shape[1]):
            has_one |= targets[cell, synapse] == symbol and weights[cell, synapse] != 0
            if abs(weights[cell, synapse]) < abs(weights[cell, weakest]):
                weakest = synapse
        if not has_one:
            targets[cell, weakest] = symbol
            weights[cell, weakest] = initial[place]
    return DONE


# For the host of a memory


@kernel
def normalise(given: np.ndarray, chances: np.ndarray) -> bool:
    """Set `chances` to `given`, scaled to add up to 1. Return False if one is negative or is not finite."""
    total = 0.0
    is_valid = True
    for chance in given:
        total += chance
        is_valid &= 0 <= chance < np.inf
    if is_valid:
        scale = np.float32(1 / total if total > LEAST_CHANCE**3 else 0)
        least = np.float32(LEAST_CHANCE if scale else 1 / len(given))
        for symbol in range(len(given)):
            chances[symbol] = max(given[symbol] * scale, least)
    return is_valid


@kernel
def judge(chances: np.ndarray, symbol: int, likely: float, output: InputBatch, index: int) -> None:
    """Write in step `index` of `output` how the `symbol` that came compares with its predicted `chances`.

    A symbol counts as expected if its chance was at least `likely`.
    """
    guess = 0
    best = chances[0]
    expected = 0
    for other in range(len(chances)):
        expected += chances[other] >= likely
        if chances[other] > best:
            guess = other
            best = chances[other]
    record = output.steps[index]
    record["symbol"] = symbol
    record["guess"] = guess
    record["surprise"] = -np.log(np.float64(chances[symbol])) / np.log(2.0)
    record["was_expected"] = chances[symbol] >= likely
    record["wrong_symbols"] = expected - record["was_expected"]
    record["expected_gap"] = chances[0] >= likely


@kernel
def show_cells(
    cells: np.ndarray,
    least: int,
    now: LiveActivity,
    scratch: Scratch,
    output: InputBatch,
    kinds: np.ndarray,
    index: int,
) -> None:
    """Make a memory's `cells` the activity of a layer with one cell to a column, and output it.

    Each is hashed to as many columns as it takes for about `least` to be on. They are stable if `judge` found
    that the symbol was expected, and otherwise burst.
    """
    record = output.steps[index]
    counters = now.counters[0]
    step.begin_step(now, scratch)
    copies = (least + len(cells) - 1) // max(len(cells), 1)
    for cell in cells:
        for copy in range(copies):
            now.active[mixed(cell, copy) % len(now.active)] = ON

    count = 0
    for column in range(len(now.active)):
        now.from_input[column] = now.active[column]
        if now.active[column] != OFF:
            now.columns[count] = column
            now.winners[column] = 0
            now.bursting[column] = not record["was_expected"]
            count += 1
    counters["active_columns"] = count
    record["active_columns"] = count
    record["stable_columns"] = count * record["was_expected"]
    record["wrong_columns"] = count * record["wrong_symbols"]
    record["anomaly"] = count > 0 and not record["was_expected"]
    start = output.steps[index - 1]["end"] if index else np.int64(0)
    step.finish_step(now, scratch, output.bits, start, record, kinds[index])
