"""The inner loop of rule `lasting`. Its equations are in docs/reference/bank-rules.md."""

import numpy as np

from tuisniff.models.bank.arithmetic import NEVER, ONE, ZERO, kernel
from tuisniff.models.bank.bounds import blank_sketch, bound
from tuisniff.models.bank.lasting_shouts import (
    EVERY_PLACE,
    add_mismatches,
    care,
    dendrite_mismatch,
    hear_contenders,
)

WORST = np.float32(4)  # the mismatch of opposite inputs, in units of the scale
HALF = np.float32(0.5)

# Of `discern`.
GRAIN_RATE, LAG_RATE, STRUCTURE_RATE = np.float32(0.1), np.float32(0.1), np.float32(0.005)
PLAIN, PATTERNED = np.float32(0.08), np.float32(0.18)  # structure at which misses are all noise, and none
OUTLIER = np.float32(3)
SLIGHT = np.float32(1e-9)
PURSUIT = np.float32(1.5)
MANY_INPUTS = 25

SKETCHED = 8  # inputs in a batch, from which a sketch of a wide bank pays for itself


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
    wide: bool | None,
) -> bool:
    """Fill in each input's winner. If a value is out of range, change nothing and return False.

    `wide` is None for a narrow bank, so that numba leaves out the branches that it never takes.
    """
    values = batch.reshape(-1)
    familiar = within(values, world[0], min(world[1], ONE))  # the range that it has seen need not grow
    if not (familiar or within(values, -ONE, ONE)):
        return False

    rule = constants[0]
    inputs, neurons = len(expectations), records.shape[1]
    evidence, usual, usual_lead = records[0], records[1], records[2]
    scores = np.empty((5, neurons), np.float32)  # the last two rows are for a wide bank's bounds
    shout, mismatch, handicap = scores[0], scores[1], scores[2]
    if wide is not None:
        places = EVERY_PLACE if len(heard) else 2 if learning else 1  # learning asks for the runner-up
        sketched = len(batch) >= SKETCHED and not rule.care
        sketch, stale, moved = blank_sketch(neurons if sketched else 0, inputs), np.empty(2, np.int32), 0
        contenders, terms = np.empty(neurons, np.uint32), np.empty((2, inputs), np.float32)
    seniority = rule.seniority
    if rule.discern:  # with few inputs, a margin that is safe in noise would shut every young neuron out
        seniority *= np.float32(min(inputs / MANY_INPUTS, 1))
    for t in range(len(batch)):
        x = batch[t]
        low, high, presumed, noise = world[0], world[1], world[2], world[3]
        if not (familiar or within(x, low, high)):
            for j in range(inputs):
                low, high = min(low, x[j]), max(high, x[j])
        scale = scale_of(low, high, presumed)
        white = whiteness(structure[0])

        # The least mismatch is the loudest shout. In noise, an unsure neuron must win by a margin.
        for i in range(neurons):
            margin = seniority * white * noise * plasticity(evidence[i], rule.pliancy)
            handicap[i] = margin if evidence[i] > 0 else NEVER
        if wide is None:
            mismatch[:] = 0
            add_mismatches(x, expectations, mismatch)
            for i in range(neurons):
                shout[i] = ZERO if rule.care else mismatch[i]
            if rule.care:
                for j in range(inputs):
                    for i in range(neurons):
                        weight = care(variance[j, i], usual[i], evidence[i], scale, rule.care_caution)
                        shout[i] += weight * dendrite_mismatch(x[j], expectations[j, i])
        else:
            if sketched:
                bound(sketch, batch, t, expectations.T, evidence, stale[:moved], scores[3], scores[4])
            else:
                for i in range(neurons):
                    scores[3, i], scores[4, i] = ZERO, NEVER
            moved = 0
            caution = rule.care_caution if rule.care else ZERO
            hear_contenders(
                x, expectations, variance, records, scale, caution, scores, places, contenders, terms
            )
        for i in range(neurons):
            shout[i] = (shout[i] + handicap[i]) / np.float32(inputs)
        winner, loudest, second = 0, shout[0], NEVER
        for i in range(1, neurons):
            second = min(second, max(loudest, shout[i]))
            if shout[i] < loudest:
                winner, loudest = i, shout[i]
        winners[t] = winner
        if not learning:
            for i in range(len(heard)):  # none, unless the caller asks for the shouts
                heard[i] = shout[i]
            continue
        world[0], world[1], world[2] = low, high, max(ZERO, presumed - ONE / rule.settling)
        world[3] += rule.noise_rate * (usual[winner] - noise)

        # Surprise is mismatch beyond what the winner is used to. Care excuses none of it.
        error = mismatch[winner] / np.float32(inputs) if evidence[winner] > 0 else WORST * scale
        youth = (rule.youth_tolerance * scale + rule.youth_noise * noise) / max(evidence[winner], ONE)
        surprise = error - usual[winner] - rule.tolerance * scale * (HALF + HALF * white) - youth
        heed, rate = ONE, plasticity(evidence[winner], rule.pliancy)
        if surprise > 0:
            cheapest, price = 0, NEVER
            for i in range(neurons):
                distinct = max(ZERO, usual_lead[i] * scale - rule.overlap * white * usual[i])
                worth = (evidence[i] - rule.probation) * distinct if evidence[i] > 0 else -ONE
                if worth < price:
                    cheapest, price = i, worth
            price = max(ZERO, price)

            if surprise > price:
                # The cheapest neuron copies the input. If that may be mere noise, it is only an understudy.
                novel = cheapest == winner or surprise > rule.novelty * usual[winner]
                for j in range(inputs):
                    expectations[j, cheapest], variance[j, cheapest] = x[j], ZERO
                evidence[cheapest], usual[cheapest], usual_lead[cheapest] = ONE, ZERO, error / scale
                grain[cheapest], lag[cheapest] = ZERO, ZERO
                if wide is not None:
                    stale[moved], moved = cheapest, moved + 1
                if novel:
                    winners[t] = cheapest
                    continue
                heed = rule.heed_doubtful
            else:
                # A full bank turns novelty away. Only then does memory fade.
                beyond_noise = max(ZERO, surprise - rule.fading_noise * usual[winner])
                pressure = beyond_noise / scale * max(ZERO, price / scale - rule.safe_price)
                fading = min(rule.max_fading, rule.fading * pressure)
                for i in range(neurons):
                    evidence[i] -= fading * max(ZERO, evidence[i] - ONE)
                heed = rule.heed_refused

        if rule.discern:
            # Noise misses each dendrite on its own. Misses that line up are structure or, if one way, drift.
            along = follow_grain(x, expectations[:, winner], grain[winner])
            if along:
                structure[0] += STRUCTURE_RATE * (along * (along - lag[winner]) - ONE - structure[0])
                lag[winner] += LAG_RATE * (along - lag[winner])
            if surprise < usual[winner]:
                heed += PURSUIT * white * lag[winner] * lag[winner]

        rate = min(rate * heed, max(rate, HALF))
        lead = min(second - loudest, WORST * scale - error) / scale  # bounded where no rival has learned
        usual_lead[winner] += rate * (lead - usual_lead[winner])
        usual[winner] = (ONE - rate) * (usual[winner] + rate * error)
        evidence[winner] = min(rule.max_evidence, evidence[winner] + min(heed, ONE))
        for j in range(inputs):
            miss = x[j] - expectations[j, winner]
            expectations[j, winner] += rate * miss
            variance[j, winner] = (ONE - rate) * (variance[j, winner] + rate * miss * miss)
        if wide is not None:
            stale[moved], moved = winner, moved + 1
    return True


@kernel
def within(x: np.ndarray, low: np.float32, high: np.float32) -> bool:
    inside = True
    for j in range(len(x)):
        inside &= (low <= x[j]) & (x[j] <= high)
    return inside


@kernel
def follow_grain(x: np.ndarray, expected: np.ndarray, grain: np.ndarray) -> np.float32:
    """How far a miss lies along the grain, which then turns towards it.

    If the dendrites miss independently, its square is 1 on average, however unequal their noise.
    """
    along = apart = ZERO
    for j in range(len(x)):
        term = grain[j] * (x[j] - expected[j])
        along += term
        apart += term * term
    side = ONE if along >= 0 else -ONE
    for j in range(len(x)):
        turned = grain[j] + GRAIN_RATE * (side * (x[j] - expected[j]) - grain[j])
        grain[j] = turned if abs(turned) > SLIGHT else ZERO  # the tiniest floats are very slow
    return min(max(along / np.sqrt(apart), -OUTLIER), OUTLIER) if apart > 1e-20 else ZERO


@kernel
def whiteness(structure: np.float32) -> np.float32:
    """How much of the usual mismatch counts as noise."""
    return min(max((PATTERNED - structure) / (PATTERNED - PLAIN), ZERO), ONE)


@kernel
def plasticity(evidence: np.float32, pliancy: np.float32) -> np.float32:
    """The share of the way to its input that a winner moves."""
    return pliancy / (evidence + ONE + pliancy)


@kernel
def scale_of(low: np.float32, high: np.float32, presumed: np.float32) -> np.float32:
    """The unit of every mismatch: 1 for inputs that span -1 to 1.

    At first the bank presumes that the opposite of what it has seen will come too. Otherwise the noise on
    a blank pattern would be all the contrast that it knows, and would pass for many faint patterns.
    """
    half = max((high - low) * np.float32(0.5), presumed * max(-low, high), ZERO)
    return max(half * half, np.float32(1e-6))
