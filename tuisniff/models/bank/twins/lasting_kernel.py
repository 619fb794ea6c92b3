"""The compiled inner loop of the `lasting` rule for a bank of competing neurons. It follows rules/lasting.py.

A neuron has a dendrite for each number of the input, with the value that it expects there. A miss is the
input less that value, and a neuron's mismatch is the sum or mean of its squared misses. Its shout is its
mismatch plus a margin, and the least wins (in the rule's file, shouts have the opposite sign). The winner
moves towards the input. If it misses by far more than usual, the neuron that is worth least may be recruited,
that is, made a copy of the input. A naive neuron has learned nothing, and is free to recruit.

Throughout, `x` is one input, `i` is a neuron and `j` is a dendrite. `scale` is the inputs' squared contrast,
which is the unit of mismatch, and `white` is the share of mismatch that is put down to noise. `settings` is a
record of the rule's parameters. With `care`, a dendrite whose input keeps changing counts for less. With
`discern`, the bank tracks whether misses line up, to tell structure and drift from noise.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core.types.containers import NamedTuple as NamedTupleType

from tuisniff.models.bank.twins.arithmetic import INFINITY, ONE, ZERO, kernel, subroutine

# The numbers in `world`.
LOW = 0  # the lowest value seen so far
HIGH = 1  # the highest
PRESUMED = 2  # how far their opposites are still expected, from 1 down to 0
NOISE = 3  # the winners' usual mismatch, of late

NOBODY = -1

# The file's numbers, as float32.
HALF = np.float32(0.5)
WORST = np.float32(4)  # the mismatch of opposite inputs, in units of the scale
PLAIN = np.float32(0.08)  # the structure up to which all misses are noise
PATTERNED = np.float32(0.18)  # and that from which none is
MANY_INPUTS = 25  # with fewer, `seniority` (how much noise favours sure neurons) is scaled down
MIN_SCALE = np.float32(1e-6)
LAG_HEED = np.float32(1.5)  # how much a neuron that lags behind a drifting input hurries after it
MAX_ALONG_GRAIN = np.float32(3)  # in standard deviations
GRAIN_RATE = np.float32(0.1)
LAG_RATE = np.float32(0.1)
STRUCTURE_RATE = np.float32(0.005)

NEGLIGIBLE_GRAIN = np.float32(1e-9)  # a grain below this becomes 0, because the tiniest floats are very slow


class BankState(NamedTuple):
    """All that a bank has learned. An array has a number for each neuron, unless it says otherwise."""

    expectations: np.ndarray  # (inputs, neurons)
    variance: np.ndarray  # (inputs, neurons): of each dendrite's input
    evidence: np.ndarray  # roughly, its wins; 0 if it is naive
    usual: np.ndarray  # its usual mismatch
    lead: np.ndarray  # its usual lead over the runner-up
    world: np.ndarray  # the four numbers above
    grain: np.ndarray  # (neurons, inputs): the line along which it misses
    lag: np.ndarray  # how far it misses to one end of its grain
    structure: np.ndarray  # one number: how well the whole bank's misses line up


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

    Unless `shouts_out` is empty, it gets the last input's shouts. The arrays of state are as in `BankState`,
    and `records` has a row each for its `evidence`, `usual` and `lead`.
    """
    in_seen_range = is_in_seen_range(batch, world)
    if not (in_seen_range or all_within(batch.reshape(-1), -ONE, ONE)):
        return False

    settings = settings_record[0]
    evidence = records[0]
    usual = records[1]
    usual_lead = records[2]
    bank = BankState(expectations, variance, evidence, usual, usual_lead, world, grain, lag, structure)
    scratch = np.empty((3, len(evidence)), np.float32)  # one allocation is quicker than three
    shouts = scratch[0]
    mismatch = scratch[1]
    margins = scratch[2]
    for t in range(len(batch)):
        x = batch[t]
        low, high = range_seen(x, world, in_seen_range)
        scale = scale_of(low, high, world[PRESUMED])
        fill_margins(bank, settings, margins)
        sum_misses(x, expectations, mismatch)
        if settings.care:
            sum_weighted_misses(x, bank, scale, settings.care_caution, shouts)
        else:
            for i in range(len(shouts)):
                shouts[i] = mismatch[i]
        winner, lead = pick_winner(shouts, margins, len(x))
        if learning:
            winner, _ = learn(x, winner, mismatch[winner], lead, low, high, scale, bank, settings)
        winners[t] = winner
    for i in range(len(shouts_out)):
        shouts_out[i] = shouts[i]
    return True


@subroutine
def sum_misses(x: np.ndarray, expectations: np.ndarray, totals: np.ndarray) -> None:
    """Fill in the sum of each neuron's squared misses.

    Dendrites are added four at a time, so that a neuron's total is read and written less often.
    """
    inputs = len(x)
    for i in range(len(totals)):
        totals[i] = ZERO
    for block in range(inputs // 4):
        j = 4 * block
        first = x[j]
        second = x[j + 1]
        third = x[j + 2]
        fourth = x[j + 3]
        for i in range(len(totals)):
            totals[i] += (
                squared_miss(first, expectations[j, i])
                + squared_miss(second, expectations[j + 1, i])
                + squared_miss(third, expectations[j + 2, i])
                + squared_miss(fourth, expectations[j + 3, i])
            )
    for j in range(inputs - inputs % 4, inputs):
        for i in range(len(totals)):
            totals[i] += squared_miss(x[j], expectations[j, i])


@subroutine
def sum_weighted_misses(
    x: np.ndarray, bank: BankState, scale: np.float32, caution: np.float32, totals: np.ndarray
) -> None:
    """Fill in the sum of each neuron's squared misses, each weighted by its dendrite's care."""
    for i in range(len(totals)):
        totals[i] = ZERO
    for j in range(len(x)):
        for i in range(len(totals)):
            weight = care_weight(bank.variance[j, i], bank.usual[i], bank.evidence[i], scale, caution)
            totals[i] += weight * squared_miss(x[j], bank.expectations[j, i])


@subroutine
def fill_margins(bank: BankState, settings: Any, margins: np.ndarray) -> None:
    """Fill in what each neuron must win by. It is more if it is unsure, and infinite if it is naive."""
    seniority = settings.seniority
    if settings.discern:
        seniority *= np.float32(min(len(bank.expectations) / MANY_INPUTS, 1))
    noise = seniority * whiteness(bank.structure[0]) * bank.world[NOISE]
    for i in range(len(margins)):
        margin = noise * plasticity(bank.evidence[i], settings.pliancy)
        margins[i] = margin if bank.evidence[i] > 0 else INFINITY


@subroutine
def pick_winner(shouts: np.ndarray, margins: np.ndarray, inputs: int) -> tuple[int, np.float32]:
    """Turn sums of misses into shouts, and return the winner and its lead over the runner-up."""
    for i in range(len(shouts)):
        shouts[i] = (shouts[i] + margins[i]) / np.float32(inputs)
    winner = 0
    best = shouts[0]
    runner_up = INFINITY
    for i in range(1, len(shouts)):
        runner_up = min(runner_up, max(best, shouts[i]))
        if shouts[i] < best:
            winner = i
            best = shouts[i]
    return winner, runner_up - best


@subroutine
def learn(
    x: np.ndarray,
    winner: int,
    mismatch: np.float32,
    lead: np.float32,
    low: np.float32,
    high: np.float32,
    scale: np.float32,
    bank: BankState,
    settings: Any,
) -> tuple[int, int]:
    """Learn from `x`, given the winner's `mismatch` and `lead`, and the range of values seen.

    Return the neuron that took `x`, and a second that was recruited to copy it, or `NOBODY`. No other
    neuron's expectations move.
    """
    world = bank.world
    world[LOW] = low
    world[HIGH] = high
    world[PRESUMED] = max(ZERO, world[PRESUMED] - ONE / settings.settling)
    white = whiteness(bank.structure[0])
    evidence = bank.evidence[winner]
    usual = bank.usual[winner]

    # Error beyond the winner's usual, and beyond what it is forgiven, is surprise.
    error = mismatch / np.float32(len(x)) if evidence > 0 else WORST * scale
    slack = settings.tolerance * scale * (HALF + HALF * white)
    youth = settings.youth_tolerance * scale + settings.youth_noise * world[NOISE]
    surprise = error - usual - slack - youth / max(evidence, ONE)
    world[NOISE] += settings.noise_rate * (usual - world[NOISE])

    # A surprise recruits the cheapest neuron, if it is greater than that one's price.
    heed = ONE  # how much the winner learns from this input
    also_recruited = NOBODY
    if surprise > 0:
        cheapest, price = find_cheapest(bank, settings, scale, white)
        if surprise > price:
            recruit(bank, cheapest, x, error / scale)
            if cheapest == winner or surprise > settings.novelty * usual:
                return cheapest, NOBODY  # the input is clearly new, so the recruit takes it
            also_recruited = cheapest
            heed = settings.heed_doubtful
        else:
            fade(bank.evidence, settings, surprise - settings.fading_noise * usual, price, scale)
            heed = settings.heed_refused
    if settings.discern:
        follow_grain(bank, winner, x)
        if surprise < usual:
            heed += LAG_HEED * white * bank.lag[winner] * bank.lag[winner]

    usual_rate = plasticity(evidence, settings.pliancy)
    rate = min(usual_rate * heed, max(usual_rate, HALF))
    bounded_lead = min(lead, WORST * scale - error) / scale  # the runner-up may have been silent
    teach(bank, winner, x, error, bounded_lead, rate)
    bank.evidence[winner] = min(settings.max_evidence, bank.evidence[winner] + min(heed, ONE))
    return winner, also_recruited


@subroutine
def teach(
    bank: BankState, winner: int, x: np.ndarray, error: np.float32, lead: np.float32, rate: np.float32
) -> None:
    """Move the winner's expectations and running means by `rate` of the way to this step's values."""
    bank.lead[winner] += rate * (lead - bank.lead[winner])
    bank.usual[winner] = (ONE - rate) * (bank.usual[winner] + rate * error)
    for j in range(len(x)):
        miss = x[j] - bank.expectations[j, winner]
        bank.expectations[j, winner] += rate * miss
        bank.variance[j, winner] = (ONE - rate) * (bank.variance[j, winner] + rate * miss * miss)


@subroutine
def find_cheapest(
    bank: BankState, settings: Any, scale: np.float32, white: np.float32
) -> tuple[int, np.float32]:
    """Return the neuron that is worth least, and its price, which is that worth. A naive one is free.

    A neuron is worth more the more often it has won, and the further it usually leads the runner-up.
    """
    neuron = 0
    least = INFINITY
    for i in range(len(bank.evidence)):
        distinct = max(ZERO, bank.lead[i] * scale - settings.overlap * white * bank.usual[i])
        worth = (bank.evidence[i] - settings.probation) * distinct if bank.evidence[i] > 0 else -ONE
        if worth < least:
            neuron = i
            least = worth
    return neuron, max(ZERO, least)


@subroutine
def recruit(bank: BankState, neuron: int, x: np.ndarray, lead: np.float32) -> None:
    """Make `neuron` a copy of `x`, with one win and no other history."""
    for j in range(len(x)):
        bank.expectations[j, neuron] = x[j]
        bank.variance[j, neuron] = ZERO
        bank.grain[neuron, j] = ZERO
    bank.evidence[neuron] = ONE
    bank.lead[neuron] = lead
    bank.usual[neuron] = ZERO
    bank.lag[neuron] = ZERO


@subroutine
def fade(
    evidence: np.ndarray, settings: Any, beyond_noise: np.float32, price: np.float32, scale: np.float32
) -> None:
    """Reduce every neuron's evidence, so that one will in time be cheap enough to recruit.

    It is called when a surprise is less than even the lowest `price`. `beyond_noise` is the part of that
    surprise which noise does not explain.
    """
    pressure = max(ZERO, beyond_noise) / scale * max(ZERO, price / scale - settings.safe_price)
    fading = min(settings.max_fading, settings.fading * pressure)
    for i in range(len(evidence)):
        evidence[i] -= fading * max(ZERO, evidence[i] - ONE)


@subroutine
def follow_grain(bank: BankState, winner: int, x: np.ndarray) -> None:
    """Turn the winner's grain towards its miss, and note how far along the old grain the miss lay."""
    projection = ZERO  # of the miss on the grain
    spread = ZERO  # the square that the projection would have by chance
    for j in range(len(x)):
        term = bank.grain[winner, j] * (x[j] - bank.expectations[j, winner])
        projection += term
        spread += term * term

    side = ONE if projection >= 0 else -ONE
    for j in range(len(x)):
        grain = bank.grain[winner, j]
        grain += GRAIN_RATE * (side * (x[j] - bank.expectations[j, winner]) - grain)
        bank.grain[winner, j] = grain if abs(grain) > NEGLIGIBLE_GRAIN else ZERO

    along = ZERO
    if spread > 1e-20:
        along = min(max(projection / np.sqrt(spread), -MAX_ALONG_GRAIN), MAX_ALONG_GRAIN)
    if along:
        # Misses that line up are structure. Those that keep to one end of the line are drift.
        lag = bank.lag[winner]
        bank.structure[0] += STRUCTURE_RATE * (along * (along - lag) - ONE - bank.structure[0])
        bank.lag[winner] += LAG_RATE * (along - lag)


@subroutine
def squared_miss(value: np.float32, expected: np.float32) -> np.float32:
    return (value - expected) * (value - expected)


@subroutine
def care_weight(
    variance: np.float32, usual: np.float32, evidence: np.float32, scale: np.float32, caution: np.float32
) -> np.float32:
    """Return one dendrite's weight: 1 if its input varies as much as the others' do, and less if more.

    The higher `caution` is, the nearer to 1 all the weights stay.
    """
    benefit = caution * (usual + scale / np.maximum(evidence, ONE))
    return (usual + benefit) / (variance + benefit)


@subroutine
def whiteness(structure: np.float32) -> np.float32:
    """Return the share of mismatch that is noise. The more that misses line up, the less it is."""
    return min(max((PATTERNED - structure) / (PATTERNED - PLAIN), ZERO), ONE)


@subroutine
def plasticity(evidence: np.float32, pliancy: np.float32) -> np.float32:
    """Return the share of the way that a winner usually moves. It falls as evidence grows."""
    return pliancy / (evidence + ONE + pliancy)


@subroutine
def scale_of(low: np.float32, high: np.float32, presumed: np.float32) -> np.float32:
    """Return the squared contrast of the values seen, and of their opposites as far as `presumed`."""
    contrast = max((high - low) * HALF, presumed * max(-low, high), ZERO)
    return max(contrast * contrast, MIN_SCALE)


@subroutine
def range_seen(x: np.ndarray, world: np.ndarray, in_seen_range: bool) -> tuple[np.float32, np.float32]:
    """Return the lowest and highest value seen, `x` included. `in_seen_range` spares a look at `x`."""
    low = world[LOW]
    high = world[HIGH]
    if not (in_seen_range or all_within(x, low, high)):
        for j in range(len(x)):
            low = min(low, x[j])
            high = max(high, x[j])
    return low, high


@subroutine
def is_in_seen_range(batch: np.ndarray, world: np.ndarray) -> bool:
    """Whether a batch lies within the range seen so far, which is quicker to tell than its extremes."""
    return all_within(batch.reshape(-1), world[LOW], min(world[HIGH], ONE))


@subroutine
def all_within(x: np.ndarray, low: np.float32, high: np.float32) -> bool:
    inside = True
    for j in range(len(x)):
        inside &= (low <= x[j]) & (x[j] <= high)
    return inside


def compile_learning(settings_record: np.ndarray) -> None:
    """Compile the half of `run` that learns, so that another process need only link it in."""
    number = numba.float32
    row = number[::1]
    table = number[:, ::1]
    bank = NamedTupleType((table, table, row, row, row, row, table, row, row), BankState)
    settings = numba.from_dtype(settings_record.dtype)
    learn.compile((row, numba.int64, number, number, number, number, number, bank, settings))
