"""A pooling layer's step, a piece to each call. These turn a rule's masks into the lists that parts take.

A mask of cells is (cells, columns). Nothing here knows which rule is calling.
"""

import numpy as np

from tuisniff.models.primitives.pooling.buffers import NOBODY, Column, Engagement, FeedBuffers, Live, Scratch
from tuisniff.models.primitives.pooling.kernels import (
    competition,
    inlined,
    kernel,
    part,
    segments,
    step,
    votes,
)
from tuisniff.models.primitives.pooling.synapses import OFF, ON, STABLE, Field, Segments, Votes

NOT, NEWLY, STILL = map(int, Engagement)
HELD = int(Column.HELD)
FAINT = 0.04  # excitations that are all below this are scaled up, or the tie breaks would outweigh them
BLOCK = 32  # so many bytes of a mask are tested in one instruction


@part
def list_places(mask: np.ndarray, places: np.ndarray) -> int:
    """List the indices at which a flat mask is on, in rising order, and say how many they are."""
    count = 0
    for block in range(-(-len(mask) // BLOCK)):
        first = block * BLOCK
        if first + BLOCK <= len(mask):
            found = np.uint8(0)
            for offset in range(BLOCK):
                found |= mask[np.uint64(first + offset)]
            if not found:
                continue
        for index in range(first, min(first + BLOCK, len(mask))):
            places[np.uint64(count)] = index
            count += mask[np.uint64(index)] != 0
    return count


@inlined
def listed(mask: np.ndarray, places: np.ndarray) -> np.ndarray:
    return places[: list_places(mask, places)]


@inlined
def listed_columns(columns: np.ndarray, scratch: Scratch) -> np.ndarray:
    """The columns of a mask, listed as `Live` lists them, in the end of `scratch.picked`."""
    found = listed(columns, scratch.listed)
    firing = scratch.picked[len(scratch.picked) - len(found) :]
    for place in range(len(found)):
        firing[place] = found[place]
    return firing


@kernel
def unpack(feed: FeedBuffers, active: np.ndarray, stable: np.ndarray) -> None:
    """Fill two blank masks for each step of `feed`."""
    for index in range(len(active)):
        below = feed.steps[index]
        for place in range(below["start"], below["end"]):
            active[index, feed.bits[place]] = True
            stable[index, feed.bits[place]] = place < below["stable_end"]


@kernel
def is_finite(values: np.ndarray) -> bool:
    finite = True
    for index in range(len(values)):
        finite &= abs(values[index]) < np.inf
    return finite


@kernel
def overlap(
    constants: np.ndarray,
    field: Field,
    proximal: Segments,
    scratch: Scratch,
    bits: np.ndarray,
    overlaps: np.ndarray,
) -> None:
    competition.overlap(field, proximal, constants[0], listed(bits, scratch.listed), scratch, overlaps)


@kernel
def inhibit(
    tie_breaks: np.ndarray, scratch: Scratch, excitation: np.ndarray, count: int, columns: np.ndarray
) -> bool:
    """Fill the blank mask `columns`, and say whether every excitation was finite."""
    finite = True
    faint = True
    excited = False
    for column in range(len(excitation)):
        finite &= abs(excitation[column]) < np.inf
        faint &= excitation[column] < FAINT
        excited |= excitation[column] > 0
        scratch.excitation[column] = excitation[column] if excitation[column] > 0 else 0
    if finite and excited:
        if faint:
            normalise(scratch.excitation)
        won = competition.inhibit(scratch.excitation, tie_breaks, count, scratch.keys, scratch.picked)
        for column in scratch.picked[:won]:
            columns[column] = True
    return finite


@part
def normalise(values: np.ndarray) -> None:
    """Scale them so that the greatest is 1."""
    greatest = 0.0
    for value in values:
        greatest = max(greatest, value)
    for index in range(len(values)):
        values[index] /= greatest


@kernel
def fire(
    constants: np.ndarray,
    distal: Segments,
    before: Live,
    scratch: Scratch,
    columns: np.ndarray,
    charge: np.ndarray,
    loyal: bool,
    keep: np.ndarray,
    active: np.ndarray,
    winners: np.ndarray,
    bursting: np.ndarray,
) -> None:
    """Fill the last three masks, which are blank. `before` is left as it is."""
    settings = constants[0]
    cells = len(active)
    # The step has not begun, so the places that it will use for the last step's activity are free.
    now = Live(scratch.active, scratch.winners, scratch.marks, *before[3:])
    firing = listed_columns(columns, scratch)
    for turn in range(len(firing)):
        scratch.favourites[turn] = before.winners[firing[turn]] if loyal else NOBODY
        for cell in range(cells):
            scratch.charges[turn * cells + cell] = charge[cell, firing[turn]]

    follows = before.numbers[0]["columns"] > 0
    key = step.key_for(settings, before, step.FIRING)
    competition.fire(distal, settings["distal"], firing, before.active, follows, now, scratch, key)

    for column in firing:
        if keep[column] and before.winners[column] != NOBODY:
            active[before.winners[column], column] = True
            winners[before.winners[column], column] = True
        else:
            for cell in range(cells):
                active[cell, column] = now.active[column * cells + cell]
            winners[now.winners[column], column] = True
            bursting[column] = now.bursting[column]
        now.winners[column] = NOBODY
        now.bursting[column] = False
        for cell in range(cells):
            now.active[column * cells + cell] = OFF


@kernel
def begin(
    now: Live,
    scratch: Scratch,
    engaged: bool,
    columns: np.ndarray,
    active: np.ndarray,
    winners: np.ndarray,
    bursting: np.ndarray,
) -> None:
    """Make these masks the layer's activity. The last step's stays in `scratch` until `finish`."""
    numbers = now.numbers[0]
    cells = len(active)
    step.begin(now, scratch)
    if not engaged:
        numbers["engagement"] = NOT
    else:
        numbers["engagement"] = NEWLY if numbers["engagement"] == NOT else STILL
    found = listed(columns, scratch.listed)
    numbers["columns"] = len(found)
    for place in range(len(found)):
        column = np.int64(found[place])
        now.columns[place] = column
        now.bursting[column] = bursting[column] != 0
        now.winners[column] = 0
        for cell in range(cells):
            now.active[column * cells + cell] = active[cell, column] != 0
            if winners[cell, column]:
                now.winners[column] = cell


@kernel
def learn_distal(
    constants: np.ndarray, distal: Segments, now: Live, scratch: Scratch, learners: np.ndarray
) -> None:
    """`learners` is a mask of cells, made flat."""
    columns = np.uint32(len(now.winners))
    found = listed(learners, scratch.listed)
    for place in range(len(found)):
        cell, column = divmod(np.uint32(found[place]), columns)
        scratch.picked[place] = np.int64(column) * len(scratch.scores) + np.int64(cell)
    step.learn_sequence(constants[0], distal, now, scratch, scratch.picked[: len(found)])


@kernel
def learn_proximal(
    constants: np.ndarray,
    field: Field,
    proximal: Segments,
    now: Live,
    scratch: Scratch,
    columns: np.ndarray,
    active: np.ndarray,
    stable: np.ndarray,
    grows: bool,
) -> None:
    """Each column learns on its birth segment if that fits the input best, or if it `grows` no others."""
    settings = constants[0]
    rule = settings["proximal"]
    on = listed(active, scratch.listed)
    if grows:  # for `born` and `grown`
        competition.overlap(field, proximal, settings, on, scratch, now.from_input)
    for bit in on:
        scratch.states[bit] = ON

    learners = listed(columns, scratch.listed)
    total = len(learners)
    adapting = 0
    growing = total
    for column in learners:
        born = scratch.born[column]
        if not grows or (born >= scratch.grown[column] and born >= rule["new_synapses"]):
            scratch.picked[adapting] = column
            adapting += 1
        else:
            growing -= 1
            scratch.picked[growing] = column

    pool = listed(stable, scratch.listed)
    for bit in pool:
        scratch.states[bit] = STABLE
    key = step.key_for(settings, now, step.PROXIMAL)
    segments.adapt_field(field, rule, scratch.picked[:adapting], scratch.states)
    segments.learn(proximal, rule, scratch.picked[adapting:total], scratch.states, pool, key, scratch.drawn)
    for bit in range(len(scratch.states)):
        scratch.states[bit] = OFF


@kernel
def support(ballots: Votes, scratch: Scratch, bits: np.ndarray, found: np.ndarray) -> None:
    votes.poll(ballots, listed(bits, scratch.listed), scratch.born, found)


@kernel
def vote(
    ballots: Votes, scratch: Scratch, bits: np.ndarray, columns: np.ndarray, gain: float, decay: float
) -> None:
    label = listed_columns(columns, scratch)
    votes.vote(ballots, listed(bits, scratch.listed), label, gain, decay, scratch)


@kernel
def finish(
    constants: np.ndarray,
    distal: Segments,
    now: Live,
    scratch: Scratch,
    from_pooling: np.ndarray,
    output: FeedBuffers,
    kinds: np.ndarray,
    index: int,
) -> None:
    """Fill in step `index` of `output` and of `kinds`, and predict the next."""
    passed = output.steps[index]
    start = output.steps[index - 1]["end"] if index else np.int64(0)
    step.tally(now, scratch, passed)
    step.finish(now, scratch, output.bits, start, passed, kinds[index])
    for column in now.columns[: passed["columns"]]:
        if from_pooling[column] > 0:
            kinds[index, column] = HELD
    step.predict(constants[0], distal, now, output.bits[start : passed["end"]])
