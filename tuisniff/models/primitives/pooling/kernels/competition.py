"""Which columns come on, and which of their cells."""

import numpy as np

from tuisniff.models.primitives.pooling.buffers import Live, Scratch
from tuisniff.models.primitives.pooling.kernels import part, prefetch
from tuisniff.models.primitives.pooling.kernels.chains import best_overlaps
from tuisniff.models.primitives.pooling.kernels.segments import draw
from tuisniff.models.primitives.pooling.synapses import OFF, Field, Segments

NEVER = np.int64(256)  # more synapses than a segment has


@part
def overlap(
    field: Field,
    proximal: Segments,
    settings: np.void,
    on: np.ndarray,
    scratch: Scratch,
    overlaps: np.ndarray,
) -> None:
    """Set `overlaps` to the most connected synapses from `on` that one segment of each column has.

    That of the birth segment is left in `scratch.born`, and the best of the others in `scratch.grown`.
    """
    born = scratch.born
    grown = scratch.grown
    recent = scratch.marks
    connected = np.uint8(settings["proximal"]["connected"])
    for column in range(len(born)):
        born[column] = 0
    for index in range(len(on)):
        run = on[index] // field.spacing
        pick = np.uint8(on[index] % field.spacing)
        picks = field.picks[run]
        permanences = field.permanences[run]
        for column in range(len(recent)):  # in bytes, which add four times as fast
            recent[column] += (picks[column] == pick) & (permanences[column] >= connected)
        if index % 255 == 254 or index == len(on) - 1:
            for column in range(len(born)):
                born[column] += recent[column]
                recent[column] = 0
    if len(proximal.counts):
        best_overlaps(proximal, on, grown, NEVER, scratch.picked)
    least = np.int32(settings["overlap_threshold"])
    for column in range(len(born)):
        most = born[column] if born[column] > grown[column] else np.int32(grown[column])
        overlaps[column] = np.float32(most) if most >= least else np.float32(0)


@part
def inhibit(
    excitation: np.ndarray, tie_breaks: np.ndarray, count: int, keys: np.ndarray, chosen: np.ndarray
) -> int:
    """List the `count` most excited columns in order of index, less those with no excitation. Say how many.

    The bar is found by bisection, and whenever most of the columns are under it they are dropped.
    """
    size = len(excitation)
    excited = 0
    for column in range(size):
        keys[column] = excitation[column] + tie_breaks[column]
        chosen[column] = column
        excited += excitation[column] > 0
    low = 0.0
    high = np.inf
    passing = size
    while excited and passing > count:
        bar = (low + high) / 2 if high < np.inf else 3 * low + 1
        above = 0
        if not low < bar < high:
            break  # an exact tie
        for place in range(size):
            above += keys[place] >= bar
        if above < count:
            high = bar
            continue
        low = bar
        passing = above
        if passing == count or 4 * passing < size:
            kept = np.uint64(0)
            for place in range(size):
                key = keys[place]
                keys[kept] = key
                chosen[kept] = chosen[place]
                kept += np.uint64(key >= bar)
            size = passing
    total = 0
    for place in range(size if excited else 0):
        if keys[place] >= low and excitation[chosen[place]] > 0 and total < count:
            chosen[total] = chosen[place]
            total += 1
    return total


@part
def fire(
    distal: Segments,
    rule: np.void,
    columns: np.ndarray,
    before: np.ndarray,
    follows: bool,
    now: Live,
    scratch: Scratch,
    key: int,
) -> None:
    """Choose the cells of `columns`, by `now.depolarisation` and by `scratch.charges`, and set them in `now`.

    `before` has the cells that were on, and `follows` says whether there were any. A column's cell in
    `scratch.favourites` counts as matching, and wins ties.
    """
    scores = scratch.scores
    cells = len(scores)
    sources = distal.sources
    sizes = distal.sizes
    unsure = scratch.picked
    _, per_owner, width = sources.shape
    match = rule["match_threshold"]
    threshold = rule["predict_threshold"]
    half = match // 2
    glance = min(match + 1, width)  # so many synapses rule most segments out
    for turn in range(len(columns)):
        column = columns[turn]
        first = column * cells
        favourite = np.int64(scratch.favourites[turn])
        depolarisation = now.depolarisation[first:]
        pooling = scratch.charges[turn * cells :]
        sure = False  # that some cell will reach the threshold
        for cell in range(cells):
            sure |= depolarisation[cell] >= threshold
        if favourite >= 0:
            sure |= pooling[favourite] >= threshold

        # Whether an unpredicted cell matches is dear to find out, and changes nothing if it must lose.
        listed = 0
        for cell in range(cells):
            if depolarisation[cell] >= threshold:
                scores[cell] = depolarisation[cell]
            elif sure and half + np.float64(pooling[cell]) < threshold:
                scores[cell] = -np.inf
            else:
                grown = 0
                for segment in range(per_owner):
                    size = sizes[np.uint64(first + cell), segment]
                    unsure[np.uint64(listed)] = cell << 8 | segment
                    grown = grown + (size > 0)
                    listed = listed + (size >= match)
                scores[cell] = half if grown and cell == favourite else -half * grown
        for place in range(listed):
            prefetch(sources, ((first + (unsure[place] >> 8)) * per_owner + (unsure[place] & 255)) * width)
        for place in range(listed):
            owner = np.uint64(first + (unsure[place] >> 8))
            which = np.uint64(unsure[place] & 255)
            size = sizes[owner, which]
            count = 0
            for slot in range(glance):
                count += before[sources[owner, which, slot]]
            if count + max(size - glance, 0) >= match:
                count = 0
                for slot in range(size):
                    count += before[sources[owner, which, slot]] != OFF
                if count >= match:
                    scores[unsure[place] >> 8] = half

        top = -np.inf
        runner_up = -np.inf
        luckiest = 0
        winner = 0
        for cell in range(cells):
            score = scores[cell] = scores[cell] + pooling[cell]
            if score >= top and score > -np.inf:
                luck = 1 << 32 if cell == favourite else draw(key, column, cell)
                if score > top or luck > luckiest:
                    winner = cell
                    luckiest = luck
            if score > top:
                top, runner_up = score, top
            elif runner_up < score < top:
                runner_up = score

        dominant = top - rule["dominance"] >= runner_up and top - rule["dominance"] >= threshold
        needed = top if dominant else threshold
        active = now.active[first:]
        for cell in range(cells):
            active[cell] = (top < threshold) | (scores[cell] >= needed)
        if not follows:
            winner = 0  # so that a sequence always starts on the same cells
        now.winners[column] = winner
        now.bursting[column] = depolarisation[winner] < threshold
