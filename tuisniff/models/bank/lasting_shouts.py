"""How rule `lasting` sums its dendrites' mismatches.

A narrow bank sums for all its neurons side by side. A wide one first rules out, by quick bounds, those that
cannot be among the loudest, and sums for the rest alone. Both add in the same order, and get the same bits.
"""

import numpy as np

from tuisniff.models.bank.arithmetic import LARGEST, NEVER, ONE, TINY, ZERO, kernel, rough, sum_error
from tuisniff.models.jit import jit

EVERY_PLACE = 3  # rather than the first one or two


@kernel
def dendrite_mismatch(value: np.float32, expected: np.float32) -> np.float32:
    return (value - expected) * (value - expected)


@kernel
def care(
    variance: np.float32, usual: np.float32, evidence: np.float32, scale: np.float32, caution: np.float32
) -> np.float32:
    """A dendrite counts for less the more its input varies, once there is evidence of that."""
    benefit = caution * (usual + scale / np.maximum(evidence, ONE))  # of the doubt
    return (usual + benefit) / (variance + benefit)


@kernel
def add_mismatches(x: np.ndarray, expectations: np.ndarray, totals: np.ndarray) -> None:
    """Sum every neuron's dendrites, four at a time, so that its total is read and written less often."""
    inputs, neurons = len(expectations), len(totals)
    for block in range(inputs // 4):
        j = 4 * block
        first, second, third, fourth = x[j], x[j + 1], x[j + 2], x[j + 3]
        for i in range(neurons):
            totals[i] += (
                dendrite_mismatch(first, expectations[j, i])
                + dendrite_mismatch(second, expectations[j + 1, i])
                + dendrite_mismatch(third, expectations[j + 2, i])
                + dendrite_mismatch(fourth, expectations[j + 3, i])
            )
    for j in range(inputs - inputs % 4, inputs):
        for i in range(neurons):
            totals[i] += dendrite_mismatch(x[j], expectations[j, i])


@kernel
def hear_contenders(
    x: np.ndarray,
    expectations: np.ndarray,
    variance: np.ndarray,
    records: np.ndarray,
    scale: np.float32,
    caution: np.float32,
    scores: np.ndarray,
    places: int,
    contenders: np.ndarray,
    terms: np.ndarray,
) -> None:
    """Fill in the sums of the neurons that may take one of the first `places`. The rest get `NEVER`.

    The rows of `scores` are the sums with care and without, the handicaps, and the bounds on the first.
    `caution` is 0 if care is off.
    """
    evidence, usual = records[0], records[1]
    shout, mismatch, handicap, least, most = scores[0], scores[1], scores[2], scores[3], scores[4]
    for i in range(len(shout)):
        shout[i] = NEVER
    count = shortlist(least, most, handicap, places, contenders)
    if count > places:
        if caution:
            estimate_with_care(x, expectations, variance, records, scale, caution, contenders[:count], most)
        else:
            estimate(x, expectations, contenders[:count], most)
        for i in contenders[:count]:
            doubt = sum_error(len(x)) * most[i] + TINY
            least[i], most[i] = most[i] - doubt, most[i] + doubt
        count = shortlist(least, most, handicap, places, contenders)
    if count == places == 1:  # unrivalled, and nobody asks by how much
        shout[contenders[0]] = ZERO
        return
    for k in range(0, count, 2):  # every addition waits for the last, so two sums take as long as one
        one, other = contenders[k], contenders[min(k + 1, count - 1)]
        for j in range(len(x)):
            terms[0, j] = dendrite_mismatch(x[j], expectations[j, one])
            terms[1, j] = dendrite_mismatch(x[j], expectations[j, other])
        first = second = ZERO
        for block in range(len(x) // 4):
            j = 4 * block
            first += terms[0, j] + terms[0, j + 1] + terms[0, j + 2] + terms[0, j + 3]
            second += terms[1, j] + terms[1, j + 1] + terms[1, j + 2] + terms[1, j + 3]
        for j in range(len(x) - len(x) % 4, len(x)):
            first, second = first + terms[0, j], second + terms[1, j]
        mismatch[one], mismatch[other] = first, second
        if caution:
            first = second = ZERO
            for j in range(len(x)):
                first += care(variance[j, one], usual[one], evidence[one], scale, caution) * terms[0, j]
                second += (
                    care(variance[j, other], usual[other], evidence[other], scale, caution) * terms[1, j]
                )
        shout[one], shout[other] = first, second


@jit(error_model="numpy", fastmath={"nnan", "nsz"})  # without these, or with `min`, it is not vectorised
def shortlist(
    least: np.ndarray, most: np.ndarray, handicap: np.ndarray, places: int, contenders: np.ndarray
) -> int:
    """List the neurons that may still be placed, ties included, and count them."""
    bar = NEVER
    if places < EVERY_PLACE:
        for i in range(len(most)):
            worst = most[i] + handicap[i]
            bar = worst if worst < bar else bar
    if places == 2:
        best, bar, level = bar, NEVER, np.int32(0)
        for i in range(len(most)):
            worst = most[i] + handicap[i]
            level = np.int32(level + (worst == best))
            worst = NEVER if worst == best else worst
            bar = worst if worst < bar else bar
        bar = best if level > 1 else bar
    bar = min(bar + abs(bar) * sum_error(0) + TINY, LARGEST)  # sums this close may have equal means
    count = 0
    for i in range(len(least)):
        if least[i] + handicap[i] <= bar:
            contenders[count] = i
            count += 1
    return count


@rough
def estimate(x: np.ndarray, expectations: np.ndarray, contenders: np.ndarray, sums: np.ndarray) -> None:
    """Four neurons at a time, so that the input is read less often."""
    last = len(contenders) - 1
    for k in range(0, last + 1, 4):
        four = (
            contenders[k],
            contenders[min(k + 1, last)],
            contenders[min(k + 2, last)],
            contenders[min(k + 3, last)],
        )
        a = b = c = d = ZERO
        for j in range(len(x)):
            a += (x[j] - expectations[j, four[0]]) ** 2
            b += (x[j] - expectations[j, four[1]]) ** 2
            c += (x[j] - expectations[j, four[2]]) ** 2
            d += (x[j] - expectations[j, four[3]]) ** 2
        sums[four[0]], sums[four[1]], sums[four[2]], sums[four[3]] = a, b, c, d


@rough
def estimate_with_care(
    x: np.ndarray,
    expectations: np.ndarray,
    variance: np.ndarray,
    records: np.ndarray,
    scale: np.float32,
    caution: np.float32,
    contenders: np.ndarray,
    sums: np.ndarray,
) -> None:
    for i in contenders:
        total, evidence, usual = ZERO, records[0, i], records[1, i]
        for j in range(len(x)):
            weight = care(variance[j, i], usual, evidence, scale, caution)
            total += weight * dendrite_mismatch(x[j], expectations[j, i])
        sums[i] = total
