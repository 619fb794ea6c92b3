"""What a bank promises under every rule."""

import subprocess
import sys

import numpy as np
import pytest

from tuisniff import Rule, param
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest
from tuisniff.models.bank import RULES, NeuronBank, parameters_for
from tuisniff.studies.claims.lessons import PATTERNS, shuffled

STREAM = shuffled(PATTERNS, 300, 0.5, np.random.default_rng(0))[0]
BAR = PATTERNS[2]


@pytest.fixture(params=[("classic", False), ("lasting", False), ("lasting", True)], ids=str)
def make(request):
    rule, care = request.param
    return lambda **settings: NeuronBank(rule=rule, care=care, **settings)


@pytest.mark.parametrize("neurons", [1, 26, 256])
def test_batching_and_probing_change_nothing(make, neurons):
    whole = make(neurons=neurons)
    stepped = make(neurons=neurons)
    winners = []
    for x in STREAM:
        stepped.respond(-x), stepped.shouts(x), stepped.matches(x, 0), stepped.care, stepped.naive
        winners.append(stepped.ponder(x))
    assert whole.ponder(STREAM).tolist() == winners
    assert digest(whole.state()) == digest(stepped.state())
    assert whole.expectations.shape == whole.care.shape == (neurons, 25)
    assert whole.confidence.shape == whole.naive.shape == (neurons,)


def test_the_loudest_shout_is_the_one_that_responds(make):
    bank = make()
    for x in STREAM:
        assert bank.shouts(x).argmax() == bank.respond(x)
        bank.ponder(x)
    own = bank.ponder([BAR] * 8)[-1]
    assert bank.shouts(BAR)[own] > bank.shouts(BAR / 2)[own] > bank.shouts(-BAR)[own]


def test_a_restored_bank_continues_bit_for_bit(make):
    bank = make()
    twin = make()
    bank.ponder(STREAM[:30])
    twin.restore(bank.state())
    assert np.array_equal(bank.ponder(STREAM), twin.ponder(STREAM))
    assert digest(bank.state()) == digest(twin.state())


def test_a_state_of_another_size_is_refused(make):
    with pytest.raises(UserError, match="does not fit"):
        make().restore(make(neurons=5).state())


def test_results_are_batched_like_the_input(make):
    bank = make()
    assert type(bank.ponder(BAR.tolist())) is int
    assert bank.respond([BAR]).shape == (1,)
    assert bank.ponder(np.empty((0, 25))).shape == (0,)


@pytest.mark.parametrize("bad", [[0] * 24, [np.nan] * 25, [BAR, BAR * 1.5], "bar", [[BAR]]])
def test_bad_input_is_refused_and_changes_nothing(make, bad):
    bank = make()
    before = digest(bank.state())
    for verb in (bank.ponder, bank.respond, bank.shouts, lambda x: bank.matches(x, 0)):
        with pytest.raises(UserError):
            verb(bad)
    assert digest(bank.state()) == before


def test_only_winners_stop_being_naive_until_a_brainwash(make):
    bank = make()
    assert bank.naive.all()
    winners = bank.ponder(np.repeat(PATTERNS[:3], 8, axis=0))
    assert set(np.flatnonzero(~bank.naive)) == set(winners)
    bank.brainwash()
    assert bank.naive.all()
    assert bank.confidence.max() < 0.1


def test_matches_single_out_the_pixels_that_differ(make):
    bank = make()
    winner = bank.ponder([BAR] * 8)[-1]
    probe = np.concatenate([-BAR[:3], BAR[3:]])
    assert bank.matches(probe, winner) == pytest.approx([-1] * 3 + [1] * 22, abs=0.11)


def test_a_reward_raises_confidence_as_far_as_the_ceiling(make):
    bank = make()
    first, second, third = bank.ponder(PATTERNS[:3])
    expected = bank.confidence.copy()
    bank.reward([first, second, first], 0.125)
    expected[[first, second]] += 0.125
    assert bank.confidence == pytest.approx(expected)
    bank.reward([], 0.5)
    bank.reward(third, 1)
    lingering = make()
    lingering.ponder([BAR] * 200)
    assert bank.confidence[third] == pytest.approx(lingering.confidence.max())


@pytest.mark.parametrize(("neurons", "amount"), [(26, 0.1), (-1, 0.1), (0.5, 0.1), (0, -0.1), (0, np.nan)])
def test_a_bad_reward_is_refused(make, neurons, amount):
    with pytest.raises(UserError):
        make().reward(neurons, amount)


@pytest.mark.parametrize("parameter", [p for p in NeuronBank.PARAMETERS if p.rules], ids=lambda p: p.name)
def test_a_parameter_acts_on_its_own_rule_alone_and_is_safe_at_its_limits(parameter):
    def learned(rule, **changes):
        bank = NeuronBank(neurons=12, rule=rule, care=True, min_confidence=0.01, max_confidence=0.9)
        bank.tune(**changes)
        bank.ponder(
            np.concatenate([PATTERNS[[0] * 4] * np.float32([[1], [0.5], [1], [0.2]]), STREAM, -STREAM])
        )
        assert np.abs(bank.expectations).max() <= 1
        assert ((bank.confidence >= 0) & (bank.confidence <= 1)).all()
        return digest(bank.state())

    limits = {"min_confidence": (0, 0.9), "max_confidence": (0.01, 1), "care": (False, True)}
    for rule in RULES:
        values = limits.get(parameter.name, (parameter.low, parameter.high))
        results = {learned(rule, **{parameter.name: value}) for value in values}
        assert len(results) == (2 if rule in parameter.rules else 1)


def test_building_and_reading_a_bank_does_not_import_numba():
    script = """
import sys
from tuisniff.models.bank import RULES, NeuronBank
for rule in RULES:
    bank = NeuronBank(rule=rule, care=True)
    bank.expectations, bank.confidence, bank.naive, bank.care, bank.state()
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


class KMeans(Rule):
    decay = param(0.5, "How far the winner moves; the name is also one of classic's")

    def reset(self, neurons, inputs, rng):
        self.expectations = np.zeros((neurons, inputs))

    def shout(self, x):
        return -((self.expectations - x) ** 2).sum(axis=1)

    def learn(self, x, winner, rng):
        self.expectations[winner] += self.decay * (x - self.expectations[winner])


def test_a_rule_that_is_not_bundled_brings_its_own_parameters():
    bank = NeuronBank(neurons=3, rule=KMeans, decay=0.25)
    assert bank.settings == {"rule": "kmeans", "neurons": 3, "decay": 0.25}
    assert bank.ponder(BAR) == 0
    assert np.allclose(bank.expectations[0], 0.25 * BAR)
    bank.tune(decay=1)
    assert np.allclose(bank.matches(BAR, bank.ponder(BAR)), 1)
    assert bank.naive.tolist() == [False, True, True]
    assert "kmeans" not in NeuronBank.PARAMETERS["rule"].choices


def test_rules_that_are_offered_together_may_not_clash():
    with pytest.raises(UserError, match="different meanings to decay"):
        parameters_for(RULES["classic"], KMeans)
