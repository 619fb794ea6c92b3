"""Rule `classic` against its equations."""

import numpy as np
import pytest

from tuisniff.labkit.banks.measures import held
from tuisniff.models.bank import NeuronBank
from tuisniff.models.primitives.luck.kernel import offset
from tuisniff.studies.claims.lessons import PATTERNS, SIX, shuffled

ARTICLE = {
    "gain": 0.8,
    "decay": 0.001,
    "max_confidence": 0.9,
    "min_confidence": 0.05,
    "match_divisor": 6,
    "penalty": 6,
    "rivalry": 0.1,
    "jitter": 0.05,
    "drift": 1e-5,
    "drift_scale": 0.2,
}
OTHERS = {
    "gain": 0.5,
    "decay": 0.01,
    "max_confidence": 0.8,
    "min_confidence": 0.1,
    "match_divisor": 4,
    "penalty": 9,
    "rivalry": 0.2,
    "jitter": 0.1,
    "drift": 0.3,
    "drift_scale": 0.5,
}


def transcription(expectations, confidence, x, luck, rule, misprint=False):
    """One step, in place. `luck` holds a number from -1 to 1 for each dendrite."""
    strength = (1 - abs(x - expectations)) / rule["match_divisor"]
    match = np.where(strength < 0, strength * confidence[:, None] * rule["penalty"], strength).mean(axis=1)
    winner = match.argmax()
    best = match.max()
    for i, own in enumerate(expectations):
        if i == winner:
            confidence[i] = min(rule["max_confidence"], confidence[i] + rule["gain"] * best)
            own += (x - own) * (1 - confidence[i])
            continue
        loss = rule["decay"] * (1 - best)
        confidence[i] = max(
            rule["min_confidence"], confidence[i] * loss if misprint else confidence[i] - loss
        )
        if best - match[i] <= rule["rivalry"]:
            own += luck[i] * rule["jitter"] * (1 - confidence[i])
        else:
            own += luck[i] * rule["drift"] * (x - own) * (1 - confidence[i]) * rule["drift_scale"]
    expectations.clip(-1, 1, out=expectations)
    return winner


@pytest.mark.parametrize(("rule", "given", "inputs"), [(ARTICLE, {}, 25), (OTHERS, OTHERS, 24)])
def test_every_step_follows_the_equations(rule, given, inputs):
    bank = NeuronBank(inputs, seed=3, **given)
    for moment, x in enumerate(shuffled(PATTERNS[:9, :inputs], 300, 0.3, np.random.default_rng(0))[0]):
        expectations = bank.expectations.astype(float)
        confidence = bank.confidence.astype(float)
        luck = bank._engine._luck.table[np.add.outer(range(26), [offset(moment, j) for j in range(inputs)])]
        assert bank.respond(x) == bank.ponder(x) == transcription(expectations, confidence, x, luck, rule)
        np.testing.assert_allclose(bank.expectations, expectations, atol=5e-7, rtol=0)
        np.testing.assert_allclose(bank.confidence, confidence, atol=5e-7, rtol=0)


def test_jitter_is_uniform_and_independent():
    bank = NeuronBank(8, 9, rivalry=2, jitter=0.001, max_confidence=0, min_confidence=0)
    steps = []
    for _ in range(2000):
        before = bank.expectations.copy()
        winner = bank.ponder(np.zeros(8))
        steps.append(np.delete(bank.expectations - before, winner, axis=0).ravel() / 0.001)
    assert np.quantile(steps, [0.05, 0.25, 0.5, 0.75, 0.95]) == pytest.approx(
        [-0.9, -0.5, 0, 0.5, 0.9], abs=0.03
    )
    now_and_next = np.hstack([steps[:-1], steps[1:]])
    assert np.abs(np.corrcoef(now_and_next.T) - np.eye(128)).max() < 0.15


@pytest.mark.parametrize("misprint", [False, True])
def test_six_patterns_are_learned_only_with_the_repair(misprint):
    for seed in range(10):
        chance = np.random.default_rng(seed)
        expectations = chance.uniform(-1, 1, (26, 25))
        confidence = np.full(26, 0.05)
        for x in np.repeat(SIX, 8, axis=0):
            transcription(expectations, confidence, x, chance.uniform(-1, 1, (26, 25)), ARTICLE, misprint)
        assert held(expectations, confidence, SIX).all() != misprint


def test_the_seed_and_each_brainwash_give_new_expectations():
    bank = NeuronBank(seed=1)
    first = bank.expectations.copy()
    assert np.array_equal(first, NeuronBank(seed=1).expectations)
    assert not np.array_equal(first, NeuronBank(seed=2).expectations)
    bank.brainwash()
    assert not np.array_equal(first, bank.expectations)
