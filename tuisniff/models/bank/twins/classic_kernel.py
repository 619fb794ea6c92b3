"""The compiled inner loop of the `classic` rule for a bank of competing neurons. It follows rules/classic.py.

A neuron has a dendrite for each number of the input, with the value that it expects there, and a confidence
from 0 to 1. Its doubt is 1 less its confidence. Its shout is its score for an input, and the highest wins.
The winner grows surer and moves towards the input. Losers that came close are rivals, and are shaken at
random so that no two stay alike. The rest wander a little, towards the input or away from it.

Throughout, `x` is one input, `i` is a neuron, `j` is a dendrite, and `expectations` is (inputs, neurons).
`settings` is a record of the rule's parameters, and `luck_table` holds random numbers from -1 to 1.
"""

from typing import Any

import numpy as np

from tuisniff.models.bank.twins.arithmetic import ONE, ZERO, inlined, kernel, subroutine
from tuisniff.models.primitives.luck.kernel import offset


@kernel
def run(
    batch: np.ndarray,
    expectations: np.ndarray,
    confidence: np.ndarray,
    settings_record: np.ndarray,
    luck_table: np.ndarray,
    moment: int,
    learning: bool,
    winners: np.ndarray,
    shouts_out: np.ndarray,
) -> bool:
    """Fill in each input's winner. If a value is out of range, change nothing and return False.

    `moment` counts the steps so far. Unless `shouts_out` is empty, it gets the last input's shouts.
    """
    in_range = True
    for value in batch.reshape(-1):
        in_range &= abs(value) <= 1
    if not in_range:
        return False

    settings = settings_record[0]
    shouts, cost, shake, wander = np.empty((4, len(confidence)), np.float32)
    for t in range(len(batch)):
        x = batch[t]
        shout(x, expectations, confidence, settings, cost, shouts)
        winner = np.argmax(shouts)
        winners[t] = winner
        if learning:
            update_confidence(winner, shouts, confidence, settings, shake, wander)
            doubt = ONE - confidence[winner]
            update_expectations(x, winner, doubt, expectations, shake, wander, luck_table, moment + t)
    for i in range(len(shouts_out)):
        shouts_out[i] = shouts[i]
    return True


@inlined
def shout(
    x: np.ndarray,
    expectations: np.ndarray,
    confidence: np.ndarray,
    settings: Any,
    cost: np.ndarray,
    shouts: np.ndarray,
) -> None:
    """Fill in each neuron's shout, which is the mean of its dendrites' matches. `cost` is scratch."""
    inputs, neurons = expectations.shape
    reward = ONE / settings.match_divisor
    penalty = settings.penalty / settings.match_divisor
    for i in range(neurons):
        shouts[i] = 0
        cost[i] = confidence[i] * penalty
    for pair in range(inputs // 2):  # two rows at once halve the reads and writes of `shouts`
        j = 2 * pair
        first = x[j]
        second = x[j + 1]
        for i in range(neurons):
            total = shouts[i] + match(first, expectations[j, i], reward, cost[i])
            shouts[i] = total + match(second, expectations[j + 1, i], reward, cost[i])
    if inputs % 2:
        for i in range(neurons):
            shouts[i] += match(x[inputs - 1], expectations[inputs - 1, i], reward, cost[i])
    for i in range(neurons):
        shouts[i] /= np.float32(inputs)


@inlined
def update_confidence(
    winner: int,
    shouts: np.ndarray,
    confidence: np.ndarray,
    settings: Any,
    shake: np.ndarray,
    wander: np.ndarray,
) -> None:
    """Change every neuron's confidence, and fill in how far each loser is to `shake` or `wander`."""
    best = shouts[winner]
    winners_confidence = max(ZERO, confidence[winner] + settings.gain * best)
    loss = settings.decay * (ONE - best)
    for i in range(len(shouts)):
        confidence[i] = max(settings.min_confidence, confidence[i] - loss)
        doubt = ONE - confidence[i]
        is_rival = best - shouts[i] <= settings.rivalry
        shake[i] = settings.jitter * doubt if is_rival else ZERO
        wander[i] = ZERO if is_rival else settings.drift * settings.drift_scale * doubt
    confidence[winner] = min(winners_confidence, settings.max_confidence)


@inlined
def update_expectations(
    x: np.ndarray,
    winner: int,
    doubt: np.float32,
    expectations: np.ndarray,
    shake: np.ndarray,
    wander: np.ndarray,
    luck_table: np.ndarray,
    moment: int,
) -> None:
    """Move the winner towards `x` by its `doubt`, and every other neuron at random."""
    inputs, neurons = expectations.shape
    for j in range(inputs - 1, -1, -1):  # backwards, as the last rows are still in the cache
        value = x[j]
        row = expectations[j]
        luck = luck_table[offset(moment, j) :]  # `offset` hashes the step and the dendrite to an index
        winners_expectation = row[winner] + (value - row[winner]) * doubt
        for i in range(neurons):
            row[i] = clamp(row[i] + luck[i] * (shake[i] + wander[i] * (value - row[i])))
        row[winner] = clamp(winners_expectation)


@subroutine
def match(value: np.float32, expected: np.float32, reward: np.float32, cost: np.float32) -> np.float32:
    """Return one dendrite's match: its agreement, times `reward` if that is positive and `cost` if not."""
    agreement = ONE - abs(value - expected)
    return agreement * (reward if agreement >= 0 else cost)


@subroutine
def clamp(expectation: np.float32) -> np.float32:
    return min(max(expectation, -ONE), ONE)
