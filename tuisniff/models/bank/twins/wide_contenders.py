"""Finding the few neurons of a wide bank that may be the loudest, and summing their misses.

The sums are added in the order that `lasting_kernel` has, and so get the same bits.
"""

import numpy as np

from tuisniff.models.bank.twins.arithmetic import LARGEST, NEVER, TINY, ZERO, part, rough, sum_error
from tuisniff.models.bank.twins.lasting_kernel import Memory, care, squared_miss
from tuisniff.models.jit import jit

EVERY_PLACE = 3  # rather than the first one or two


@part
def hear_contenders(
    x: np.ndarray,
    memory: Memory,
    scale: np.float32,
    caution: np.float32,
    scores: np.ndarray,
    places: int,
    contenders: np.ndarray,
    terms: np.ndarray,
) -> None:
    """Fill in the sums of the neurons that may take one of the first `places`. The rest get `NEVER`.

    The rows of `scores` are the sums with care and without, the margins, and the bounds on the first.
    `caution` is 0 if care is off.
    """
    shouts = scores[0]
    mismatch = scores[1]
    margins = scores[2]
    least = scores[3]
    most = scores[4]
    for i in range(len(shouts)):
        shouts[i] = NEVER

    count = shortlist(least, most, margins, places, contenders)
    if count > places:  # a rough sum gives closer bounds
        if caution:
            estimate_with_care(x, memory, scale, caution, contenders[:count], most)
        else:
            estimate(x, memory.expectations, contenders[:count], most)
        for i in contenders[:count]:
            doubt = sum_error(len(x)) * most[i] + TINY
            least[i] = most[i] - doubt
            most[i] += doubt
        count = shortlist(least, most, margins, places, contenders)
    if count == places == 1:  # unrivalled, and nobody asks by how much
        shouts[contenders[0]] = ZERO
        return

    for k in range(0, count, 2):  # every addition waits for the last, so two sums take as long as one
        one = contenders[k]
        other = contenders[min(k + 1, count - 1)]
        for j in range(len(x)):
            terms[0, j] = squared_miss(x[j], memory.expectations[j, one])
            terms[1, j] = squared_miss(x[j], memory.expectations[j, other])
        sums = sum_pair(terms)
        mismatch[one], mismatch[other] = sums
        if caution:
            sums = sum_pair_with_care(terms, one, other, memory, scale, caution)
        shouts[one], shouts[other] = sums


@part
def sum_pair(terms: np.ndarray) -> tuple[np.float32, np.float32]:
    """The sum of each of two rows."""
    inputs = terms.shape[1]
    first = second = ZERO
    for block in range(inputs // 4):
        j = 4 * block
        first += terms[0, j] + terms[0, j + 1] + terms[0, j + 2] + terms[0, j + 3]
        second += terms[1, j] + terms[1, j + 1] + terms[1, j + 2] + terms[1, j + 3]
    for j in range(inputs - inputs % 4, inputs):
        first += terms[0, j]
        second += terms[1, j]
    return first, second


@part
def sum_pair_with_care(
    terms: np.ndarray, one: int, other: int, memory: Memory, scale: np.float32, caution: np.float32
) -> tuple[np.float32, np.float32]:
    variance = memory.variance
    usual = memory.usual
    evidence = memory.evidence
    first = second = ZERO
    for j in range(terms.shape[1]):
        first += care(variance[j, one], usual[one], evidence[one], scale, caution) * terms[0, j]
        second += care(variance[j, other], usual[other], evidence[other], scale, caution) * terms[1, j]
    return first, second


@jit(error_model="numpy", fastmath={"nnan", "nsz"})  # without these, or with `min`, it is not vectorised
def shortlist(
    least: np.ndarray, most: np.ndarray, margins: np.ndarray, places: int, contenders: np.ndarray
) -> int:
    """List the neurons that may still be placed, ties included, and count them."""
    bar = NEVER
    if places < EVERY_PLACE:
        for i in range(len(most)):
            worst = most[i] + margins[i]
            bar = worst if worst < bar else bar
    if places == 2:
        best = bar
        bar = NEVER
        level = np.int32(0)  # how many tie for the best
        for i in range(len(most)):
            worst = most[i] + margins[i]
            level = np.int32(level + (worst == best))
            worst = NEVER if worst == best else worst
            bar = worst if worst < bar else bar
        bar = best if level > 1 else bar
    bar = min(bar + abs(bar) * sum_error(0) + TINY, LARGEST)  # sums this close may have equal means
    count = 0
    for i in range(len(least)):
        if least[i] + margins[i] <= bar:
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
        sums[four[0]] = a
        sums[four[1]] = b
        sums[four[2]] = c
        sums[four[3]] = d


@rough
def estimate_with_care(
    x: np.ndarray,
    memory: Memory,
    scale: np.float32,
    caution: np.float32,
    contenders: np.ndarray,
    sums: np.ndarray,
) -> None:
    expectations = memory.expectations
    variance = memory.variance
    for i in contenders:
        evidence = memory.evidence[i]
        usual = memory.usual[i]
        total = ZERO
        for j in range(len(x)):
            weight = care(variance[j, i], usual, evidence, scale, caution)
            total += weight * squared_miss(x[j], expectations[j, i])
        sums[i] = total
