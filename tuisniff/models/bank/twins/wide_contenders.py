"""Finds the contenders, the few neurons that may win an input, and sums the squared misses of only those.

This speeds up a wide bank, which is a group of competing neurons with long inputs. A neuron has a dendrite
for each number of the input, and a miss is the input less what the dendrite expects. A neuron's shout is the
sum of its squared misses plus its margin, a handicap for being unsure, and the least wins. `places` is how
many of the best neurons need exact sums. With care, `care_weight` makes a dendrite count for less if its
input keeps changing. `caution` and `scale` are only passed on to it.

The sums are added in the order that `lasting_kernel` has, and so get the same bits. Throughout, `x` is one
input, `i` is a neuron and `j` is a dendrite. `bank.expectations` and `bank.variance` are (inputs, neurons).
"""

from typing import NamedTuple

import numpy as np

from tuisniff.models.bank.twins.arithmetic import (
    INFINITY,
    MAX_FLOAT,
    TINY,
    ZERO,
    approximate,
    inlined,
    subroutine,
    sum_error,
)
from tuisniff.models.bank.twins.lasting_kernel import BankState, care_weight, squared_miss
from tuisniff.models.jit import jit

ALL_PLACES = 3  # as a number of places, this asks for every neuron's sum, and not just the best one or two


class WideScratch(NamedTuple):
    """Buffers for one step. Each but the last has a number for each neuron."""

    shouts: np.ndarray  # at first the sum of its squared misses, weighted by care if that is on
    mismatch: np.ndarray  # that sum, never weighted
    margins: np.ndarray  # what it must win by
    lower: np.ndarray  # a lower bound on the sum in `shouts`
    upper: np.ndarray  # an upper bound on it
    contenders: np.ndarray  # the contenders' indexes, at the start of the array
    terms: np.ndarray  # (2, inputs): the squared misses of two neurons


@subroutine
def sum_contenders_misses(
    x: np.ndarray, bank: BankState, scale: np.float32, caution: np.float32, places: int, scratch: WideScratch
) -> None:
    """Fill in the sums of the neurons that may take one of the first `places`. The others' are infinite.

    `scratch` comes with the margins and the bounds. `caution` is 0 if care is off.
    """
    shouts, mismatch, margins, lower, upper, contenders, terms = scratch
    for i in range(len(shouts)):
        shouts[i] = INFINITY

    count = shortlist(lower, upper, margins, places, contenders)
    if count > places:
        tighten_bounds(x, bank, scale, caution, contenders[:count], lower, upper)
        count = shortlist(lower, upper, margins, places, contenders)
    if count == places == 1:  # it has no rival, and nobody asks by how much it wins
        shouts[contenders[0]] = ZERO
        return

    for k in range(0, count, 2):  # every addition waits for the last, so two sums take as long as one
        one = contenders[k]
        other = contenders[min(k + 1, count - 1)]
        for j in range(len(x)):
            terms[0, j] = squared_miss(x[j], bank.expectations[j, one])
            terms[1, j] = squared_miss(x[j], bank.expectations[j, other])
        sums = sum_pair(terms)
        mismatch[one], mismatch[other] = sums
        if caution:
            sums = sum_pair_with_care(terms, one, other, bank, scale, caution)
        shouts[one], shouts[other] = sums


@subroutine
def tighten_bounds(
    x: np.ndarray,
    bank: BankState,
    scale: np.float32,
    caution: np.float32,
    contenders: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
) -> None:
    """Replace the contenders' bounds by closer ones, from sums that are added in any order."""
    if caution:
        estimate_with_care(x, bank, scale, caution, contenders, upper)
    else:
        estimate(x, bank.expectations, contenders, upper)
    for i in contenders:
        rough_sum = upper[i]
        error = sum_error(len(x)) * rough_sum + TINY  # the most that float32 rounding can change it by
        lower[i] = rough_sum - error
        upper[i] = rough_sum + error


@subroutine
def sum_pair(terms: np.ndarray) -> tuple[np.float32, np.float32]:
    """Return the sum of each of two rows, added four terms at a time."""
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


@subroutine
def sum_pair_with_care(
    terms: np.ndarray, one: int, other: int, bank: BankState, scale: np.float32, caution: np.float32
) -> tuple[np.float32, np.float32]:
    """Return the sum of each of two neurons' rows, with each term weighted by its dendrite's care."""
    variance = bank.variance
    usual = bank.usual
    evidence = bank.evidence
    first = second = ZERO
    for j in range(terms.shape[1]):
        first += care_weight(variance[j, one], usual[one], evidence[one], scale, caution) * terms[0, j]
        second += care_weight(variance[j, other], usual[other], evidence[other], scale, caution) * terms[1, j]
    return first, second


# Its searches for the least are vectorised only with these flags, and only if they do not call `min`.
@jit(inner=True, error_model="numpy", fastmath={"nnan", "nsz"})
def shortlist(
    lower: np.ndarray, upper: np.ndarray, margins: np.ndarray, places: int, contenders: np.ndarray
) -> int:
    """Fill `contenders` with the neurons that may be among the best `places`, and return how many they are.

    Ties are included.
    """
    cutoff = INFINITY  # that many neurons are sure to shout no more than this
    if places == 1:
        cutoff = _least_sum(upper, margins)
    elif places == 2:
        cutoff = _second_least_sum(upper, margins)
    cutoff = min(
        cutoff + abs(cutoff) * sum_error(0) + TINY, MAX_FLOAT
    )  # sums this close may have equal means
    count = 0
    for i in range(len(lower)):
        if lower[i] + margins[i] <= cutoff:
            contenders[count] = i
            count += 1
    return count


@inlined
def _least_sum(upper: np.ndarray, margins: np.ndarray) -> np.float32:
    """Return the least of `upper + margins`."""
    least = INFINITY
    for i in range(len(upper)):
        total = upper[i] + margins[i]
        least = total if total < least else least
    return least


@inlined
def _second_least_sum(upper: np.ndarray, margins: np.ndarray) -> np.float32:
    """Return the second least of `upper + margins`, which is the least if two tie for that."""
    least = _least_sum(upper, margins)
    second = INFINITY
    ties = np.int32(0)
    for i in range(len(upper)):
        total = upper[i] + margins[i]
        is_least = total == least
        ties = np.int32(ties + is_least)  # a branch here would stop the vectorising
        total = INFINITY if is_least else total
        second = total if total < second else second
    return least if ties > 1 else second


@approximate
def estimate(x: np.ndarray, expectations: np.ndarray, contenders: np.ndarray, sums: np.ndarray) -> None:
    """Fill in each contender's sum, roughly. It takes four at a time, so that `x` is read less often."""
    last = len(contenders) - 1
    for k in range(0, len(contenders), 4):
        a = contenders[k]
        b = contenders[min(k + 1, last)]
        c = contenders[min(k + 2, last)]
        d = contenders[min(k + 3, last)]
        sum_a = sum_b = sum_c = sum_d = ZERO
        for j in range(len(x)):
            sum_a += (x[j] - expectations[j, a]) ** 2
            sum_b += (x[j] - expectations[j, b]) ** 2
            sum_c += (x[j] - expectations[j, c]) ** 2
            sum_d += (x[j] - expectations[j, d]) ** 2
        sums[a] = sum_a
        sums[b] = sum_b
        sums[c] = sum_c
        sums[d] = sum_d


@approximate
def estimate_with_care(
    x: np.ndarray,
    bank: BankState,
    scale: np.float32,
    caution: np.float32,
    contenders: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fill in each contender's sum, roughly, with each miss weighted by its dendrite's care."""
    expectations = bank.expectations
    variance = bank.variance
    for i in contenders:
        evidence = bank.evidence[i]
        usual = bank.usual[i]
        total = ZERO
        for j in range(len(x)):
            weight = care_weight(variance[j, i], usual, evidence, scale, caution)
            total += weight * squared_miss(x[j], expectations[j, i])
        sums[i] = total
