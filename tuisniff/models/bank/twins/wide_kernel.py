"""The compiled inner loop of the `lasting` rule for a wide bank: competing neurons whose inputs are long.

A neuron's shout comes from the sum of its squared misses (input less expectation) plus a margin for being
unsure, and the least shout is the loudest, which wins. Bounds rule out the neurons that cannot be among the
loudest, and only the rest have their misses summed. Learning is just as in `lasting_kernel`: the winner moves
towards the input, or the least useful neuron is recruited to copy a surprising one.
"""

import numpy as np

from tuisniff.models.bank.twins.arithmetic import INFINITY, ONE, ZERO, inlined, kernel
from tuisniff.models.bank.twins.lasting_kernel import (
    NOBODY,
    PRESUMED,
    BankState,
    all_within,
    fill_margins,
    is_in_seen_range,
    learn,
    pick_winner,
    range_seen,
    scale_of,
)
from tuisniff.models.bank.twins.wide_bounds import allocate_copies, fill_bounds
from tuisniff.models.bank.twins.wide_contenders import ALL_PLACES, WideScratch, sum_contenders_misses

MIN_BOUNDED_BATCH = 8  # inputs, from which rounded copies of the bank pay for themselves


@kernel
def run(
    batch: np.ndarray,
    expectations: np.ndarray,
    variance: np.ndarray,
    records: np.ndarray,
    world: np.ndarray,
    grain: np.ndarray,
    lag: np.ndarray,
    structure: np.ndarray,
    settings_record: np.ndarray,
    learning: bool,
    winners: np.ndarray,
    shouts_out: np.ndarray,
) -> bool:
    """Fill in each input's winner. If a value is out of range, change nothing and return False.

    Unless `shouts_out` is empty, it gets the last input's shouts. The state is changed in place:

    - `expectations`, and the `variance` of the input about each, are (inputs, neurons).
    - `records` has a row each for the neurons' wins, usual mismatch, and usual lead over the runner-up.
    - `world` has four numbers about the inputs so far, which give their range and their noise.
    - `grain` (neurons, inputs), `lag` and `structure` track the directions in which neurons miss.
    """
    in_seen_range = is_in_seen_range(batch, world)
    if not (in_seen_range or all_within(batch.reshape(-1), -ONE, ONE)):
        return False

    settings = settings_record[0]
    evidence = records[0]
    usual = records[1]
    usual_lead = records[2]
    bank = BankState(expectations, variance, evidence, usual, usual_lead, world, grain, lag, structure)
    neurons, inputs = grain.shape
    # With `care`, a miss counts for less where the input keeps changing. A `caution` of 0 turns that off.
    caution = settings.care_caution if settings.care else ZERO
    places = _places_needed(learning, len(shouts_out) > 0)

    scratch = _allocate_scratch(neurons, inputs)
    use_copies = len(batch) >= MIN_BOUNDED_BATCH and not settings.care
    copies = allocate_copies(neurons if use_copies else 0, inputs)
    moved = np.empty(2, np.int32)  # the neurons that the last step moved
    moved_count = 0

    for t in range(len(batch)):
        x = batch[t]
        low, high = range_seen(x, world, in_seen_range)
        scale = scale_of(low, high, world[PRESUMED])  # the inputs' squared contrast: the unit of mismatch
        fill_margins(bank, settings, scratch.margins)
        if use_copies:
            fill_bounds(
                copies, batch, t, expectations.T, evidence, moved[:moved_count], scratch.lower, scratch.upper
            )
        else:
            for i in range(neurons):
                scratch.lower[i] = ZERO
                scratch.upper[i] = INFINITY
        # This fills in `scratch.shouts` and `scratch.mismatch` for the neurons that the bounds leave in.
        sum_contenders_misses(x, bank, scale, caution, places, scratch)
        winner, lead = pick_winner(scratch.shouts, scratch.margins, inputs)
        if learning:
            winner, also_recruited = learn(
                x, winner, scratch.mismatch[winner], lead, low, high, scale, bank, settings
            )
            moved[0] = winner
            moved[1] = also_recruited
            moved_count = 1 if also_recruited == NOBODY else 2
        winners[t] = winner
    for i in range(len(shouts_out)):
        shouts_out[i] = scratch.shouts[i]
    return True


@inlined
def _places_needed(learning: bool, wants_shouts: bool) -> int:
    """Return how many of the loudest neurons need exact sums."""
    if wants_shouts:
        return ALL_PLACES
    if learning:
        return 2  # it asks for the lead over the runner-up
    return 1


@inlined
def _allocate_scratch(neurons: int, inputs: int) -> WideScratch:
    """Return the unfilled buffers that each step works in."""
    rows = np.empty((5, neurons), np.float32)  # one allocation is quicker than five
    return WideScratch(
        shouts=rows[0],
        mismatch=rows[1],
        margins=rows[2],
        lower=rows[3],
        upper=rows[4],
        contenders=np.empty(neurons, np.uint32),
        terms=np.empty((2, inputs), np.float32),
    )
