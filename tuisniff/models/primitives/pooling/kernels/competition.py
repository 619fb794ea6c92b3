"""Chooses which columns of an HTM (hierarchical temporal memory) layer come on, and which cells fire.

A column is a group of cells. A segment is a group of synapses, each of which is connected if its permanence
(strength) is high enough. A column's segments receive the input: its `field` is the one that it is born with,
and `proximal` has those that it grows. A cell's `distal` segments receive the layer's previous activity. Its
depolarisation is the most active connected synapses on one of them, and if that is enough it is predicted.
A cell's charge is extra excitation from a pooling rule. A column's winner is the cell that learns for it, and
the column bursts if that cell was not predicted.

`settings` is a record of the layer's constants, and `plasticity` one of the thresholds of its distal
segments. `key` seeds random numbers. A `subroutine` is compiled by numba, for other compiled code to call.
Indices are cast to unsigned in the inner loops, which spares numba a check for negative ones.
"""

import numpy as np

from tuisniff.models.primitives.intrinsics import prefetch
from tuisniff.models.primitives.pooling.buffers import LiveActivity, Scratch
from tuisniff.models.primitives.pooling.kernels import subroutine
from tuisniff.models.primitives.pooling.kernels.reverse_index import best_overlaps
from tuisniff.models.primitives.pooling.kernels.segments import random_bits
from tuisniff.models.primitives.pooling.synapses import OFF, Field, Segments

UNREACHABLE = np.int64(256)  # more synapses than a segment has
MAX_BYTE = 255
WINS_TIES = 1 << 32  # more than `random_bits` can give

# A segment of one column is listed as a single number, `cell << SEGMENT_BITS | segment`.
SEGMENT_BITS = 8
SEGMENT_MASK = (1 << SEGMENT_BITS) - 1


@subroutine
def overlap(
    field: Field,
    proximal: Segments,
    settings: np.void,
    active_bits: np.ndarray,
    scratch: Scratch,
    overlaps: np.ndarray,
) -> None:
    """Set `overlaps`, (columns,), to the most connected synapses from `active_bits` on one segment of each.

    An overlap under the threshold counts as 0. The two that it is the greater of are left in
    `scratch.field_overlaps` and `scratch.grown_overlaps`.
    """
    on_field = scratch.field_overlaps
    on_grown = scratch.grown_overlaps
    subtotals = scratch.column_bytes  # bytes add four times as fast, but must be emptied before they overflow
    connected = np.uint8(settings["proximal"]["connected"])
    for column in range(len(on_field)):
        on_field[column] = 0
    # The input is cut into runs of `spacing` bits. Of each run, a column's field sees only the bit
    # `picks[run, column]`.
    for index in range(len(active_bits)):
        run = active_bits[index] // field.spacing
        pick = np.uint8(active_bits[index] % field.spacing)
        picks = field.picks[run]
        permanences = field.permanences[run]
        for column in range(len(subtotals)):
            subtotals[column] += (picks[column] == pick) & (permanences[column] >= connected)
        bits_done = index + 1
        if bits_done % MAX_BYTE == 0 or bits_done == len(active_bits):
            for column in range(len(on_field)):
                on_field[column] += subtotals[column]
                subtotals[column] = 0

    if len(proximal.counts):
        # Set `on_grown` to each column's best count. The last two arguments ask for an empty list.
        best_overlaps(proximal, active_bits, on_grown, UNREACHABLE, scratch.indices)

    threshold = np.int32(settings["overlap_threshold"])
    for column in range(len(on_field)):
        most = on_field[column] if on_field[column] > on_grown[column] else np.int32(on_grown[column])
        overlaps[column] = np.float32(most) if most >= threshold else np.float32(0)


@subroutine
def inhibit(
    excitation: np.ndarray, tie_breaks: np.ndarray, count: int, keys: np.ndarray, chosen: np.ndarray
) -> int:
    """List in `chosen`, in rising order, the `count` most excited columns, less those with no excitation.

    Return the length of the list. All the arrays are (columns,), and `keys` is scratch. The cutoff is found
    by bisection, and whenever most of the candidates are under it they are dropped.
    """
    candidates = len(excitation)
    excited = 0
    for column in range(candidates):
        keys[column] = excitation[column] + tie_breaks[column]
        chosen[column] = column
        excited += excitation[column] > 0
    if not excited:
        return 0

    low = 0.0
    high = np.inf
    above_low = candidates
    while above_low > count:
        cutoff = (low + high) / 2 if high < np.inf else 3 * low + 1
        if not low < cutoff < high:
            break  # an exact tie
        above_cutoff = 0
        for place in range(candidates):
            above_cutoff += keys[place] >= cutoff
        if above_cutoff < count:
            high = cutoff
            continue
        low = cutoff
        above_low = above_cutoff
        if above_low == count or 4 * above_low < candidates:
            kept = np.uint64(0)
            for place in range(candidates):  # each is copied, but overwritten unless it is kept: no branch
                key = keys[place]
                keys[kept] = key
                chosen[kept] = chosen[place]
                kept += np.uint64(key >= cutoff)
            candidates = above_low

    length = 0
    for place in range(candidates):
        if keys[place] >= low and excitation[chosen[place]] > 0 and length < count:
            chosen[length] = chosen[place]
            length += 1
    return length


@subroutine
def fire(
    distal: Segments,
    plasticity: np.void,
    columns: np.ndarray,
    previous_active: np.ndarray,
    has_context: bool,
    now: LiveActivity,
    scratch: Scratch,
    key: int,
) -> None:
    """Choose the cells of the listed `columns`, and set `now.active`, `now.winners` and `now.bursting`.

    A cell's score is how well it was predicted, plus its charge in `scratch.charges`. Those that reach the
    threshold fire, unless one leads by enough to fire alone. If none reaches it, all fire.

    `previous_active` has a byte for each cell, and `has_context` says whether any of them is on.
    `scratch.preferred_cells` has, for each of `columns`, the cell that wins ties, or -1.
    """
    scores = scratch.cell_scores
    cells = len(scores)
    threshold = plasticity["predict_threshold"]
    for turn in range(len(columns)):
        column = columns[turn]
        first_cell = column * cells
        preferred = np.int64(scratch.preferred_cells[turn])
        depolarisation = now.depolarisation[first_cell:]
        charges = scratch.charges[turn * cells :]

        listed = score_cells(
            distal.sizes, plasticity, first_cell, depolarisation, charges, preferred, scores, scratch.indices
        )
        score_matches(distal, plasticity, first_cell, scratch.indices, listed, previous_active, scores)
        winner, top, runner_up = choose_winner(scores, charges, preferred, key, column)

        handicapped = top - plasticity["dominance"]
        fires_alone = handicapped >= runner_up and handicapped >= threshold
        needed = top if fires_alone else threshold
        active = now.active[first_cell:]
        for cell in range(cells):
            active[cell] = (top < threshold) | (scores[cell] >= needed)
        if not has_context:
            winner = 0  # so that a sequence always starts on the same cells
        now.winners[column] = winner
        now.bursting[column] = depolarisation[winner] < threshold


@subroutine
def score_cells(
    sizes: np.ndarray,
    plasticity: np.void,
    first_cell: int,
    depolarisation: np.ndarray,
    charges: np.ndarray,
    preferred: int,
    scores: np.ndarray,
    to_check: np.ndarray,
) -> int:
    """Set `scores`, (cells,), for one column, as far as that can be done without reading any synapse.

    A predicted cell scores its depolarisation, and any other scores less for each segment that it has. The
    `preferred` cell, if it has one, counts as matching. `depolarisation` and `charges` start at this column.

    `sizes` is (all cells, segments): the synapses on each distal segment, or 0 if it has not been grown.

    List in `to_check` the segments that may match the previous activity, and return the length of the list.
    """
    threshold = plasticity["predict_threshold"]
    match_threshold = plasticity["match_threshold"]
    match_score = match_threshold // 2
    any_reaches_threshold = False
    for cell in range(len(scores)):
        any_reaches_threshold |= depolarisation[cell] >= threshold
    if preferred >= 0:
        any_reaches_threshold |= charges[preferred] >= threshold

    listed = 0
    for cell in range(len(scores)):
        if depolarisation[cell] >= threshold:
            scores[cell] = depolarisation[cell]
        elif any_reaches_threshold and match_score + np.float64(charges[cell]) < threshold:
            scores[cell] = -np.inf  # it would lose even if it matched, which is slow to find out
        else:
            grown = 0
            for segment in range(sizes.shape[1]):
                size = sizes[np.uint64(first_cell + cell), segment]
                to_check[np.uint64(listed)] = cell << SEGMENT_BITS | segment
                grown += size > 0
                listed += size >= match_threshold
            if grown and cell == preferred:
                scores[cell] = match_score
            else:
                scores[cell] = -match_score * grown
    return listed


@subroutine
def score_matches(
    distal: Segments,
    plasticity: np.void,
    first_cell: int,
    to_check: np.ndarray,
    listed: int,
    previous_active: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Give half the match threshold as its score to each cell with a matching segment in `to_check[:listed]`.

    A segment matches if enough of its synapses, connected or not, come from cells that were active.
    """
    sources = distal.sources  # (all cells, segments, synapses): the cell that each synapse comes from
    _, per_owner, capacity = sources.shape
    match_threshold = plasticity["match_threshold"]
    sampled = min(match_threshold + 1, capacity)  # so many synapses rule most segments out
    for place in range(listed):
        flat_segment = (first_cell + (to_check[place] >> SEGMENT_BITS)) * per_owner
        flat_segment += to_check[place] & SEGMENT_MASK
        prefetch(sources, flat_segment * capacity)
    for place in range(listed):
        cell = to_check[place] >> SEGMENT_BITS
        segment = np.uint64(to_check[place] & SEGMENT_MASK)
        owner = np.uint64(first_cell + cell)
        size = distal.sizes[owner, segment]
        count = 0
        for slot in range(sampled):
            count += previous_active[sources[owner, segment, slot]]
        if count + max(size - sampled, 0) < match_threshold:
            continue
        count = 0
        for slot in range(size):
            count += previous_active[sources[owner, segment, slot]] != OFF
        if count >= match_threshold:
            scores[cell] = match_threshold // 2


@subroutine
def choose_winner(
    scores: np.ndarray, charges: np.ndarray, preferred: int, key: int, column: int
) -> tuple[int, float, float]:
    """Add the charges to one column's scores. Return the best cell, its score, and the next score below that.

    A tie goes to the `preferred` cell, or else to a random one.
    """
    top = -np.inf
    runner_up = -np.inf
    best_tie_break = 0
    winner = 0
    for cell in range(len(scores)):
        score = scores[cell] + charges[cell]
        scores[cell] = score
        if score >= top and score > -np.inf:
            tie_break = WINS_TIES if cell == preferred else random_bits(key, column, cell)
            if score > top or tie_break > best_tie_break:
                winner = cell
                best_tie_break = tie_break
        if score > top:
            runner_up = top
            top = score
        elif runner_up < score < top:
            runner_up = score
    return winner, top, runner_up
