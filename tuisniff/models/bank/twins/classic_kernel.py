"""The inner loop of `classic`. It follows rules/classic.py, where each step is explained."""

from typing import Any

import numpy as np

from tuisniff.models.bank.twins.arithmetic import ONE, ZERO, inlined, kernel
from tuisniff.models.primitives.luck.kernel import offset


@kernel
def run(
    batch: np.ndarray,
    expectations: np.ndarray,
    confidence: np.ndarray,
    constants: np.ndarray,
    luck: np.ndarray,
    moment: int,
    learning: bool,
    winners: np.ndarray,
    heard: np.ndarray,
) -> bool:
    """Fill in each input's winner. If a value is out of range, change nothing and return False."""
    inside = True
    for value in batch.reshape(-1):
        inside &= abs(value) <= 1
    if not inside:
        return False

    rule = constants[0]
    shouts, cost, shake, wander = np.empty((4, len(confidence)), np.float32)
    for t in range(len(batch)):
        x = batch[t]
        shout(x, expectations, confidence, rule, cost, shouts)
        winner = np.argmax(shouts)
        winners[t] = winner
        if learning:
            judge(winner, shouts, confidence, rule, shake, wander)
            move(x, winner, ONE - confidence[winner], expectations, shake, wander, luck, moment + t)
    for i in range(len(heard)):
        heard[i] = shouts[i]
    return True


@inlined
def shout(
    x: np.ndarray,
    expectations: np.ndarray,
    confidence: np.ndarray,
    rule: Any,
    cost: np.ndarray,
    shouts: np.ndarray,
) -> None:
    """Fill in `shouts`. `cost` is scratch."""
    inputs, neurons = expectations.shape
    reward = ONE / rule.match_divisor
    penalty = rule.penalty / rule.match_divisor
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
def judge(
    winner: int, shouts: np.ndarray, confidence: np.ndarray, rule: Any, shake: np.ndarray, wander: np.ndarray
) -> None:
    """Change every neuron's confidence, and fill in how far each loser is to `shake` or `wander`."""
    best = shouts[winner]
    surer = max(ZERO, confidence[winner] + rule.gain * best)
    loss = rule.decay * (ONE - best)
    for i in range(len(shouts)):
        confidence[i] = max(rule.min_confidence, confidence[i] - loss)
        doubt = ONE - confidence[i]
        is_rival = best - shouts[i] <= rule.rivalry
        shake[i] = rule.jitter * doubt if is_rival else ZERO
        wander[i] = ZERO if is_rival else rule.drift * rule.drift_scale * doubt
    confidence[winner] = min(surer, rule.max_confidence)


@inlined
def move(
    x: np.ndarray,
    winner: int,
    doubt: np.float32,
    expectations: np.ndarray,
    shake: np.ndarray,
    wander: np.ndarray,
    luck: np.ndarray,
    moment: int,
) -> None:
    inputs, neurons = expectations.shape
    for j in range(inputs - 1, -1, -1):  # backwards, as the last rows are still in the cache
        value = x[j]
        row = expectations[j]
        chance = luck[offset(moment, j) :]
        taught = row[winner] + (value - row[winner]) * doubt
        for i in range(neurons):
            row[i] = clamp(row[i] + chance[i] * (shake[i] + wander[i] * (value - row[i])))
        row[winner] = clamp(taught)


@kernel
def match(value: np.float32, expected: np.float32, reward: np.float32, cost: np.float32) -> np.float32:
    agreement = ONE - abs(value - expected)
    return agreement * (reward if agreement >= 0 else cost)


@kernel
def clamp(expectation: np.float32) -> np.float32:
    return min(max(expectation, -ONE), ONE)
