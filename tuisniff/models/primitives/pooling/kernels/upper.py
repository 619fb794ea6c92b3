"""The compiled operations of an upper layer of an HTM (hierarchical temporal memory) stack.

The layer is run by a pooling rule, a numpy class. There is a kernel for each operation that a rule calls,
and others that begin and finish its step. A rule works with masks, which are arrays of booleans: (inputs,),
(columns,) or (cells, columns). These kernels turn them into the lists of indices that the other modules take.
None knows which rule is calling.

A segment is a group of synapses. A column's `field`, which it is born with, and its grown `proximal` segments
receive the input. A cell's `distal` segments receive the layer's own activity, and predict the cell. A column
that was not predicted bursts, and a column's winner is the one cell that stands for it. An input bit is
stable if the layer below predicted it. `votes` has a few columns for each input bit, each with a strength.

`constants` is an array of one record of settings, `now` is the layer's activity, and `scratch` has working
arrays. In those a cell's index is `column * cells + cell`.
"""

import numpy as np

from tuisniff.models.primitives.pooling.buffers import (
    NO_CELL,
    Column,
    Engagement,
    InputBatch,
    LiveActivity,
    Scratch,
)
from tuisniff.models.primitives.pooling.kernels import (
    competition,
    inlined,
    kernel,
    segments,
    step,
    subroutine,
)
from tuisniff.models.primitives.pooling.kernels.votes import sum_votes, update_votes
from tuisniff.models.primitives.pooling.synapses import OFF, ON, STABLE, Field, Segments, VoteTable

NOT_ENGAGED = int(Engagement.NOT)
NEWLY_ENGAGED = int(Engagement.NEWLY)
STILL_ENGAGED = int(Engagement.STILL)
HELD = int(Column.HELD)
FAINT = 0.04  # excitations that are all below this are scaled up, or the tie breaks would outweigh them
BLOCK = 32  # so many bytes of a mask are tested in one instruction


# Masks and lists


@subroutine
def fill_nonzero(mask: np.ndarray, indices: np.ndarray) -> int:
    """List in `indices`, in rising order, the places at which a flat mask is on. Return their number."""
    count = 0
    blocks = (len(mask) + BLOCK - 1) // BLOCK
    for block in range(blocks):
        first = block * BLOCK
        if first + BLOCK <= len(mask):
            any_on = np.uint8(0)
            for offset in range(BLOCK):
                any_on |= mask[np.uint64(first + offset)]
            if not any_on:
                continue
        for index in range(first, min(first + BLOCK, len(mask))):
            indices[np.uint64(count)] = index  # it is overwritten unless the mask is on: no branch
            count += mask[np.uint64(index)] != 0
    return count


@inlined
def nonzero(mask: np.ndarray, scratch: Scratch) -> np.ndarray:
    """Return the indices at which a flat mask is on, as uint16. The next call overwrites them."""
    return scratch.mask_indices[: fill_nonzero(mask, scratch.mask_indices)]


@inlined
def nonzero_columns(columns: np.ndarray, scratch: Scratch) -> np.ndarray:
    """Return the indices of a mask of columns as int64, at the end of `scratch.indices`, where they last."""
    found = nonzero(columns, scratch)
    indices = scratch.indices[len(scratch.indices) - len(found) :]
    for place in range(len(found)):
        indices[place] = found[place]
    return indices


@kernel
def unpack(batch: InputBatch, active: np.ndarray, stable: np.ndarray) -> None:
    """Turn `batch` into masks. `active` and `stable` are blank, and (steps, inputs)."""
    for index in range(len(active)):
        below = batch.steps[index]  # where this step's bits lie in `batch.bits`, the stable ones first
        for place in range(below["start"], below["end"]):
            active[index, batch.bits[place]] = True
            stable[index, batch.bits[place]] = place < below["stable_end"]


@kernel
def is_finite(values: np.ndarray) -> bool:
    """Return whether a flat array is free of NaNs and infinities."""
    finite = True
    for index in range(len(values)):
        finite &= abs(values[index]) < np.inf
    return finite


# Responding


@kernel
def overlap(
    constants: np.ndarray,
    field: Field,
    proximal: Segments,
    scratch: Scratch,
    bits: np.ndarray,
    overlaps: np.ndarray,
) -> None:
    """Set `overlaps`, (columns,), to each column's overlap with the input mask `bits`.

    That is the most connected synapses from `bits` on one of its segments, or 0 if that is under a threshold.
    """
    competition.overlap(field, proximal, constants[0], nonzero(bits, scratch), scratch, overlaps)


@kernel
def support(votes: VoteTable, scratch: Scratch, bits: np.ndarray, sums: np.ndarray) -> None:
    """Set `sums`, (columns,), to the total strength of the votes that the mask `bits` gives each column."""
    sum_votes(votes, nonzero(bits, scratch), scratch.field_overlaps, sums)


@kernel
def inhibit(
    tie_breaks: np.ndarray, scratch: Scratch, excitation: np.ndarray, count: int, columns: np.ndarray
) -> bool:
    """Turn on the `count` most excited in the blank mask `columns`. Return whether all were finite.

    `excitation` and `tie_breaks` are (columns,). The tie breaks are small fixed numbers that are added to it.
    """
    all_finite = True
    all_faint = True
    any_excited = False
    for column in range(len(excitation)):
        all_finite &= abs(excitation[column]) < np.inf
        all_faint &= excitation[column] < FAINT
        any_excited |= excitation[column] > 0
        scratch.excitation[column] = excitation[column] if excitation[column] > 0 else 0
    if all_finite and any_excited:
        if all_faint:
            normalise(scratch.excitation)
        chosen = competition.inhibit(
            scratch.excitation, tie_breaks, count, scratch.sort_keys, scratch.indices
        )
        for column in scratch.indices[:chosen]:
            columns[column] = True
    return all_finite


@subroutine
def normalise(values: np.ndarray) -> None:
    """Scale `values` in place, so that the greatest is 1."""
    greatest = 0.0
    for value in values:
        greatest = max(greatest, value)
    for index in range(len(values)):
        values[index] /= greatest


@kernel
def fire(
    constants: np.ndarray,
    distal: Segments,
    before: LiveActivity,
    scratch: Scratch,
    columns: np.ndarray,
    charge: np.ndarray,
    loyal: bool,
    keep: np.ndarray,
    active: np.ndarray,
    winners: np.ndarray,
    bursting: np.ndarray,
) -> None:
    """Choose the cells of the mask `columns`, and fill the blank masks `active`, `winners` and `bursting`.

    `charge`, (cells, columns), adds to each cell's prediction. If `loyal`, a column prefers its previous
    winner, and a column of the mask `keep` fires that one alone. `before` is left as it is.
    """
    settings = constants[0]
    cells = len(active)
    # The step has not begun, so the arrays that it will use for the previous step's activity are free.
    now = LiveActivity(
        active=scratch.previous_active,
        winners=scratch.previous_winners,
        bursting=scratch.column_bytes,
        depolarisation=before.depolarisation,
        from_input=before.from_input,
        columns=before.columns,
        predicted=before.predicted,
        counters=before.counters,
    )
    firing = nonzero_columns(columns, scratch)
    for turn in range(len(firing)):
        scratch.preferred_cells[turn] = before.winners[firing[turn]] if loyal else NO_CELL
        for cell in range(cells):
            scratch.charges[turn * cells + cell] = charge[cell, firing[turn]]

    has_context = before.counters[0]["active_columns"] > 0
    key = step.random_key(settings, before, step.FIRING)
    # This fills `now`: in each column the cells with enough prediction and charge fire, or else all do.
    competition.fire(distal, settings["distal"], firing, before.active, has_context, now, scratch, key)

    for column in firing:
        if keep[column] and before.winners[column] != NO_CELL:
            active[before.winners[column], column] = True
            winners[before.winners[column], column] = True
        else:
            for cell in range(cells):
                active[cell, column] = now.active[column * cells + cell]
            winners[now.winners[column], column] = True
            bursting[column] = now.bursting[column]
        # Leave the borrowed arrays blank.
        now.winners[column] = NO_CELL
        now.bursting[column] = False
        for cell in range(cells):
            now.active[column * cells + cell] = OFF


# Between responding and learning


@kernel
def begin_step(
    now: LiveActivity,
    scratch: Scratch,
    engaged: bool,
    columns: np.ndarray,
    active: np.ndarray,
    winners: np.ndarray,
    bursting: np.ndarray,
) -> None:
    """Make the rule's masks the layer's activity. The previous step's stays in `scratch` until the finish.

    `engaged` says whether the layer recognises its input.
    """
    counters = now.counters[0]
    cells = len(active)
    step.begin_step(now, scratch)
    if not engaged:
        counters["engagement"] = NOT_ENGAGED
    elif counters["engagement"] == NOT_ENGAGED:
        counters["engagement"] = NEWLY_ENGAGED
    else:
        counters["engagement"] = STILL_ENGAGED
    active_columns = nonzero(columns, scratch)
    counters["active_columns"] = len(active_columns)
    for place in range(len(active_columns)):
        column = np.int64(active_columns[place])
        now.columns[place] = column
        now.bursting[column] = bursting[column] != 0
        now.winners[column] = 0
        for cell in range(cells):
            now.active[column * cells + cell] = active[cell, column] != 0
            if winners[cell, column]:
                now.winners[column] = cell


# Learning


@kernel
def learn_distal(
    constants: np.ndarray, distal: Segments, now: LiveActivity, scratch: Scratch, learners: np.ndarray
) -> None:
    """Teach some cells what came before them. `learners` is a flattened (cells, columns) mask.

    Segments that predicted a cell which did not fire are weakened too.
    """
    columns = np.uint32(len(now.winners))
    cells = len(scratch.cell_scores)
    found = nonzero(learners, scratch)
    for place in range(len(found)):
        cell, column = divmod(np.uint32(found[place]), columns)
        scratch.indices[place] = np.int64(column) * cells + np.int64(cell)
    step.learn_sequence(constants[0], distal, now, scratch, scratch.indices[: len(found)])


@kernel
def learn_proximal(
    constants: np.ndarray,
    field: Field,
    proximal: Segments,
    now: LiveActivity,
    scratch: Scratch,
    columns: np.ndarray,
    active: np.ndarray,
    stable: np.ndarray,
    may_grow: bool,
) -> None:
    """Teach the input, given as the masks `active` and `stable`, to each of the mask `columns`.

    A column learns on the segment that it was born with if that fits the input best, or if `may_grow` is
    false. Otherwise it learns on a grown one, whose new synapses come from the stable bits.
    """
    settings = constants[0]
    plasticity = settings["proximal"]
    states = scratch.input_states
    active_bits = nonzero(active, scratch)
    if may_grow:  # this sets `scratch.field_overlaps` and `scratch.grown_overlaps`
        competition.overlap(field, proximal, settings, active_bits, scratch, now.from_input)
    for bit in active_bits:
        states[bit] = ON

    # Those that learn on their field fill a list from its front, and the others from its back.
    learners = nonzero(columns, scratch)
    total = len(learners)
    front = 0
    back = total
    for column in learners:
        on_field = scratch.field_overlaps[column]
        field_fits = on_field >= scratch.grown_overlaps[column] and on_field >= plasticity["new_synapses"]
        if field_fits or not may_grow:
            scratch.indices[front] = column
            front += 1
        else:
            back -= 1
            scratch.indices[back] = column
    field_learners = scratch.indices[:front]
    growing_learners = scratch.indices[front:total]

    stable_bits = nonzero(stable, scratch)
    for bit in stable_bits:
        states[bit] = STABLE
    key = step.random_key(settings, now, step.PROXIMAL)
    segments.adapt_field(field, plasticity, field_learners, states)
    segments.learn(proximal, plasticity, growing_learners, states, stable_bits, key, scratch.new_sources)
    for bit in range(len(states)):
        states[bit] = OFF


@kernel
def vote(
    votes: VoteTable, scratch: Scratch, bits: np.ndarray, columns: np.ndarray, gain: float, decay: float
) -> None:
    """Move the votes of the input mask `bits` towards the mask `columns`.

    A vote for one of them goes `gain` of the way to full strength, and any other is multiplied by `decay`.
    """
    label = nonzero_columns(columns, scratch)
    update_votes(votes, nonzero(bits, scratch), label, gain, decay, scratch)


# After learning


@kernel
def finish_step(
    constants: np.ndarray,
    distal: Segments,
    now: LiveActivity,
    scratch: Scratch,
    from_pooling: np.ndarray,
    output: InputBatch,
    kinds: np.ndarray,
    index: int,
) -> None:
    """Fill in step `index` of `output` and of `kinds`, (steps, columns), and predict the next step.

    `output` is what the layer above receives. `kinds` says why each active column is on: it was predicted,
    burst, or is held. It counts as held if it has some excitation in `from_pooling`, (columns,).
    """
    record = output.steps[index]
    start = output.steps[index - 1]["end"] if index else np.int64(0)
    step.count_columns(now, scratch, record)
    step.finish_step(now, scratch, output.bits, start, record, kinds[index])
    for column in now.columns[: record["active_columns"]]:
        if from_pooling[column] > 0:
            kinds[index, column] = HELD
    step.predict(constants[0], distal, now, output.bits[start : record["end"]])
