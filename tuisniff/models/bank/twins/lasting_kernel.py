"""The inner loop of `lasting`. It follows rules/lasting.py, where each step is explained.

Shouts have the opposite sign here, so the least is the loudest.
"""

from typing import Any, NamedTuple

import numpy as np

from tuisniff.models.bank.twins.arithmetic import NEVER, ONE, ZERO, kernel, part

LOW, HIGH, PRESUMED, NOISE = range(4)  # places in `world`
NOBODY = -1

# The file's numbers, as float32.
HALF = np.float32(0.5)
WORST = np.float32(4)
PLAIN = np.float32(0.08)
PATTERNED = np.float32(0.18)
MANY_INPUTS = 25
PURSUIT = np.float32(1.5)
OUTLIER = np.float32(3)
GRAIN_RATE = np.float32(0.1)
LAG_RATE = np.float32(0.1)
STRUCTURE_RATE = np.float32(0.005)

SLIGHT = np.float32(1e-9)  # a grain below this becomes 0, because the tiniest floats are very slow


class Memory(NamedTuple):
    expectations: np.ndarray  # (inputs, neurons)
    variance: np.ndarray  # likewise
    evidence: np.ndarray
    usual: np.ndarray
    lead: np.ndarray
    world: np.ndarray
    grain: np.ndarray  # (neurons, inputs)
    lag: np.ndarray
    structure: np.ndarray  # one number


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
    constants: np.ndarray,
    learning: bool,
    winners: np.ndarray,
    heard: np.ndarray,
) -> bool:
    """Fill in each input's winner. If a value is out of range, change nothing and return False."""
    familiar = is_familiar(batch, world)
    if not (familiar or within(batch.reshape(-1), -ONE, ONE)):
        return False

    rule = constants[0]
    memory = Memory(expectations, variance, records[0], records[1], records[2], world, grain, lag, structure)
    scores = np.empty((3, len(lag)), np.float32)
    shouts = scores[0]
    mismatch = scores[1]
    margins = scores[2]
    for t in range(len(batch)):
        x = batch[t]
        low, high = span(x, world, familiar)
        scale = scale_of(low, high, world[PRESUMED])
        fill_margins(memory, rule, margins)
        sum_misses(x, expectations, mismatch)
        if rule.care:
            sum_with_care(x, memory, scale, rule.care_caution, shouts)
        else:
            for i in range(len(shouts)):
                shouts[i] = mismatch[i]
        winner, lead = loudest(shouts, margins, len(x))
        if learning:
            winner, _ = learn(x, winner, mismatch[winner], lead, low, high, scale, memory, rule)
        winners[t] = winner
    for i in range(len(heard)):
        heard[i] = shouts[i]
    return True


@part
def sum_misses(x: np.ndarray, expectations: np.ndarray, totals: np.ndarray) -> None:
    """Dendrites are added four at a time, so that a neuron's total is read and written less often."""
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


@part
def sum_with_care(
    x: np.ndarray, memory: Memory, scale: np.float32, caution: np.float32, totals: np.ndarray
) -> None:
    for i in range(len(totals)):
        totals[i] = ZERO
    for j in range(len(x)):
        for i in range(len(totals)):
            weight = care(memory.variance[j, i], memory.usual[i], memory.evidence[i], scale, caution)
            totals[i] += weight * squared_miss(x[j], memory.expectations[j, i])


@part
def fill_margins(memory: Memory, rule: Any, margins: np.ndarray) -> None:
    """What each neuron must win by. A naive one never can."""
    seniority = rule.seniority
    if rule.discern:
        seniority *= np.float32(min(len(memory.expectations) / MANY_INPUTS, 1))
    noise = seniority * whiteness(memory.structure[0]) * memory.world[NOISE]
    for i in range(len(margins)):
        margin = noise * plasticity(memory.evidence[i], rule.pliancy)
        margins[i] = margin if memory.evidence[i] > 0 else NEVER


@part
def loudest(shouts: np.ndarray, margins: np.ndarray, inputs: int) -> tuple[int, np.float32]:
    """Turn sums of misses into shouts, and return the winner and its lead over the runner-up."""
    for i in range(len(shouts)):
        shouts[i] = (shouts[i] + margins[i]) / np.float32(inputs)
    winner = 0
    best = shouts[0]
    runner_up = NEVER
    for i in range(1, len(shouts)):
        runner_up = min(runner_up, max(best, shouts[i]))
        if shouts[i] < best:
            winner = i
            best = shouts[i]
    return winner, runner_up - best


@part
def learn(
    x: np.ndarray,
    winner: int,
    mismatch: np.float32,
    lead: np.float32,
    low: np.float32,
    high: np.float32,
    scale: np.float32,
    memory: Memory,
    rule: Any,
) -> tuple[int, int]:
    """Return the neuron that took `x`, and its understudy or `NOBODY`. No other's expectations move."""
    world = memory.world
    world[LOW] = low
    world[HIGH] = high
    world[PRESUMED] = max(ZERO, world[PRESUMED] - ONE / rule.settling)
    white = whiteness(memory.structure[0])
    evidence = memory.evidence[winner]
    usual = memory.usual[winner]

    error = mismatch / np.float32(len(x)) if evidence > 0 else WORST * scale
    slack = rule.tolerance * scale * (HALF + HALF * white)
    youth = rule.youth_tolerance * scale + rule.youth_noise * world[NOISE]
    surprise = error - usual - slack - youth / max(evidence, ONE)
    world[NOISE] += rule.noise_rate * (usual - world[NOISE])

    heed = ONE
    understudy = NOBODY
    if surprise > 0:
        spare, price = cheapest(memory, rule, scale, white)
        if surprise > price:
            recruit(memory, spare, x, error / scale)
            if spare == winner or surprise > rule.novelty * usual:
                return spare, NOBODY
            understudy = spare
            heed = rule.heed_doubtful
        else:
            fade(memory.evidence, rule, surprise - rule.fading_noise * usual, price, scale)
            heed = rule.heed_refused
    if rule.discern:
        follow_grain(memory, winner, x)
        if surprise < usual:
            heed += PURSUIT * white * memory.lag[winner] * memory.lag[winner]

    pliant = plasticity(evidence, rule.pliancy)
    rate = min(pliant * heed, max(pliant, HALF))
    teach(memory, winner, x, error, min(lead, WORST * scale - error) / scale, rate)
    memory.evidence[winner] = min(rule.max_evidence, memory.evidence[winner] + min(heed, ONE))
    return winner, understudy


@part
def teach(
    memory: Memory, winner: int, x: np.ndarray, error: np.float32, lead: np.float32, rate: np.float32
) -> None:
    memory.lead[winner] += rate * (lead - memory.lead[winner])
    memory.usual[winner] = (ONE - rate) * (memory.usual[winner] + rate * error)
    for j in range(len(x)):
        miss = x[j] - memory.expectations[j, winner]
        memory.expectations[j, winner] += rate * miss
        memory.variance[j, winner] = (ONE - rate) * (memory.variance[j, winner] + rate * miss * miss)


@part
def cheapest(memory: Memory, rule: Any, scale: np.float32, white: np.float32) -> tuple[int, np.float32]:
    """The neuron that is worth least, and its price."""
    neuron = 0
    least = NEVER
    for i in range(len(memory.evidence)):
        distinct = max(ZERO, memory.lead[i] * scale - rule.overlap * white * memory.usual[i])
        worth = (memory.evidence[i] - rule.probation) * distinct if memory.evidence[i] > 0 else -ONE
        if worth < least:
            neuron = i
            least = worth
    return neuron, max(ZERO, least)


@part
def recruit(memory: Memory, neuron: int, x: np.ndarray, lead: np.float32) -> None:
    for j in range(len(x)):
        memory.expectations[j, neuron] = x[j]
        memory.variance[j, neuron] = ZERO
        memory.grain[neuron, j] = ZERO
    memory.evidence[neuron] = ONE
    memory.lead[neuron] = lead
    memory.usual[neuron] = ZERO
    memory.lag[neuron] = ZERO


@part
def fade(
    evidence: np.ndarray, rule: Any, beyond_noise: np.float32, price: np.float32, scale: np.float32
) -> None:
    pressure = max(ZERO, beyond_noise) / scale * max(ZERO, price / scale - rule.safe_price)
    fading = min(rule.max_fading, rule.fading * pressure)
    for i in range(len(evidence)):
        evidence[i] -= fading * max(ZERO, evidence[i] - ONE)


@part
def follow_grain(memory: Memory, winner: int, x: np.ndarray) -> None:
    total = ZERO
    spread = ZERO
    for j in range(len(x)):
        term = memory.grain[winner, j] * (x[j] - memory.expectations[j, winner])
        total += term
        spread += term * term
    side = ONE if total >= 0 else -ONE
    for j in range(len(x)):
        grain = memory.grain[winner, j]
        grain += GRAIN_RATE * (side * (x[j] - memory.expectations[j, winner]) - grain)
        memory.grain[winner, j] = grain if abs(grain) > SLIGHT else ZERO
    along = min(max(total / np.sqrt(spread), -OUTLIER), OUTLIER) if spread > 1e-20 else ZERO
    if along:
        lag = memory.lag[winner]
        memory.structure[0] += STRUCTURE_RATE * (along * (along - lag) - ONE - memory.structure[0])
        memory.lag[winner] += LAG_RATE * (along - lag)


@kernel
def squared_miss(value: np.float32, expected: np.float32) -> np.float32:
    return (value - expected) * (value - expected)


@kernel
def care(
    variance: np.float32, usual: np.float32, evidence: np.float32, scale: np.float32, caution: np.float32
) -> np.float32:
    """One dendrite's weight."""
    benefit = caution * (usual + scale / np.maximum(evidence, ONE))
    return (usual + benefit) / (variance + benefit)


@kernel
def whiteness(structure: np.float32) -> np.float32:
    return min(max((PATTERNED - structure) / (PATTERNED - PLAIN), ZERO), ONE)


@kernel
def plasticity(evidence: np.float32, pliancy: np.float32) -> np.float32:
    return pliancy / (evidence + ONE + pliancy)


@kernel
def scale_of(low: np.float32, high: np.float32, presumed: np.float32) -> np.float32:
    contrast = max((high - low) * HALF, presumed * max(-low, high), ZERO)
    return max(contrast * contrast, np.float32(1e-6))


@part
def span(x: np.ndarray, world: np.ndarray, familiar: bool) -> tuple[np.float32, np.float32]:
    """The lowest and highest value seen, `x` included. Those of a familiar batch need no look."""
    low = world[LOW]
    high = world[HIGH]
    if not (familiar or within(x, low, high)):
        for j in range(len(x)):
            low = min(low, x[j])
            high = max(high, x[j])
    return low, high


@kernel
def is_familiar(batch: np.ndarray, world: np.ndarray) -> bool:
    """Whether it lies within the range seen so far, which is quicker to tell than its extremes are."""
    return within(batch.reshape(-1), world[LOW], min(world[HIGH], ONE))


@kernel
def within(x: np.ndarray, low: np.float32, high: np.float32) -> bool:
    inside = True
    for j in range(len(x)):
        inside &= (low <= x[j]) & (x[j] <= high)
    return inside
