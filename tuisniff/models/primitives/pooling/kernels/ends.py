"""How the lowest layer finds the ends of sequences.

Without gaps, a sequence memory codes a sequence differently after each predecessor, and no pooler can tell
that the codes belong together. So this one finds the ends of sequences itself, where its guesses stay bad.
"""

import numpy as np

from tuisniff.models.primitives.pooling.kernels import kernel, part


@part
def total(values: np.ndarray, picked: np.ndarray) -> np.float32:
    """`values[picked].sum()` for up to 256 of them, rounded as numpy rounds it: saved runs depend on that."""
    count = len(picked)
    whole = np.float32(0)
    middle = count // 16 * 8 if count > 128 else 0
    for half in range(2):
        start, end = (middle, count) if half else (0, middle)
        rest = end - (end - start) % 8
        subtotal = four = two = np.float32(0)
        for lane in range(8):  # eight running sums, which are then added in pairs
            one = np.float32(0)
            for index in range(start + lane, rest, 8):
                one += values[picked[index]]
            two = two + one if lane & 1 else one
            if lane & 1:
                four = four + two if lane & 2 else two
            if lane & 3 == 3:
                subtotal += four
        for index in range(rest, end):
            subtotal += values[picked[index]]
        whole += subtotal
    return whole


@part
def exceeds(values: np.ndarray, cells: np.ndarray, limit: float) -> bool:
    """Whether a layer that keeps `values` has more than `limit` in the mean of `cells`."""
    return len(values) > 0 and total(values, cells) > np.float32(limit * len(cells))


@kernel
def at_end(constants: np.ndarray, doubt: np.ndarray, cells: np.ndarray) -> bool:
    """Whether a layer whose winners are `cells` takes its latest input for the end of a sequence."""
    return constants[0]["find_ends"] != 0 and exceeds(doubt, cells, constants[0]["end_doubt"])


@part
def follow(values: np.ndarray, cells: np.ndarray, target: float, rate: float) -> None:
    for cell in cells:
        values[cell] += np.float32(rate) * (np.float32(target) - values[cell])


@part
def learn_ends(
    settings: np.void,
    doubt: np.ndarray,
    endings: np.ndarray,
    numbers: np.void,
    cells: np.ndarray,
    step: np.void,
) -> None:
    """The last winners, `cells`, learn how many wrong guesses follow them, and how often a gap does."""
    if len(endings):
        follow(endings, cells, 0.0 if step["columns"] else 1.0, settings["ending_rate"])
    # A bursting layer guesses in every context at once, which says nothing of this one.
    if settings["find_ends"] and 2 * numbers["bursts_before"] < len(cells):
        wrong = 0.0
        if numbers["unbroken"] > settings["patience"]:
            wrong = step["mistaken"] / len(cells) + settings["surprise_doubt"] * step["anomaly"]
        follow(doubt, cells, wrong, settings["doubt_rate"])
