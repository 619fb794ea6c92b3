"""The inner loop of rule `classic`."""

import numpy as np

from tuisniff.models.bank.arithmetic import ONE, ZERO
from tuisniff.models.jit import jit
from tuisniff.models.primitives.luck.kernel import offset


@jit()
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
    """Fill `winners`, one for each input. Return False, with nothing changed, if a value is out of range."""
    inside = True
    for value in batch.reshape(-1):
        inside &= abs(value) <= 1
    if not inside:
        return False

    rule = constants[0]
    inputs, neurons = expectations.shape
    match, penalty, jitter, drift = np.empty((4, neurons), np.float32)
    reward = ONE / rule.match_divisor
    for t in range(len(batch)):
        x = batch[t]

        # Every neuron shouts its match. The surer it is, the more a mismatch costs it.
        for i in range(neurons):
            match[i] = 0
            penalty[i] = confidence[i] * (rule.penalty / rule.match_divisor)
        for pair in range(inputs // 2):  # two rows at once halve the reads and writes of `match`
            j = 2 * pair
            first, second = x[j], x[j + 1]
            for i in range(neurons):
                total = match[i] + dendrite_match(first, expectations[j, i], reward, penalty[i])
                match[i] = total + dendrite_match(second, expectations[j + 1, i], reward, penalty[i])
        if inputs % 2:
            for i in range(neurons):
                match[i] += dendrite_match(x[inputs - 1], expectations[inputs - 1, i], reward, penalty[i])
        for i in range(neurons):
            match[i] /= np.float32(inputs)
        winner = winners[t] = np.argmax(match)
        if not learning:
            for i in range(len(heard)):  # none, unless the caller asks for the shouts
                heard[i] = match[i]
            continue

        # The loudest grows surer. The rest lose heart, and those that came near it are shaken.
        best = match[winner]
        surer = min(max(ZERO, confidence[winner] + rule.gain * best), rule.max_confidence)
        for i in range(neurons):
            confidence[i] = max(rule.min_confidence, confidence[i] - rule.decay * (ONE - best))
            rival = best - match[i] <= rule.rivalry
            jitter[i] = rule.jitter * (ONE - confidence[i]) if rival else ZERO
            drift[i] = ZERO if rival else rule.drift * rule.drift_scale * (ONE - confidence[i])
        confidence[winner] = surer
        for j in range(inputs - 1, -1, -1):  # backwards, as the last rows are still in the cache
            xj, row = x[j], expectations[j]
            chance = luck[offset(moment + t, j) :]
            taught = row[winner] + (xj - row[winner]) * (ONE - surer)
            for i in range(neurons):
                row[i] = clamp(row[i] + chance[i] * (jitter[i] + drift[i] * (xj - row[i])))
            row[winner] = clamp(taught)
    return True


@jit()
def dendrite_match(
    value: np.float32, expected: np.float32, reward: np.float32, penalty: np.float32
) -> np.float32:
    strength = ONE - abs(value - expected)
    return strength * (reward if strength >= 0 else penalty)


@jit()
def clamp(expectation: np.float32) -> np.float32:
    return min(max(expectation, -ONE), ONE)
