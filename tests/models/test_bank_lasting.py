"""Rule `lasting` against its targets."""

import numpy as np
import pytest

from benchmarks.bank_tasks import TASKS
from tuisniff.models.bank import NeuronBank
from tuisniff.studies.claims.bank import CLAIMS
from tuisniff.studies.claims.lessons import PATTERNS, holds_all, linger, shuffled, steps_until


def score(task, seeds=100, **settings):
    lessons = (TASKS[task](np.random.default_rng(seed)) for seed in range(seeds))
    return np.mean(
        [each.run(NeuronBank(each.stream.shape[1], rule="lasting", **settings)) for each in lessons]
    )


@pytest.mark.parametrize(
    ("task", "target"),
    [
        ("Digits, shuffled", 0.89),
        ("Digits, class by class", 0.87),
        ("Digits at 1/4 contrast, shuffled", 0.89),
        ("Digits at 1/4 contrast, class by class", 0.87),
        ("Digits at 1/4 contrast on white, class by class", 0.87),
        ("25 patterns held, clean, 500 steps", 1),
        ("6 patterns, 75% noise, live", 0.98),
        ("A full bank learns 25 new", 0.95),
        ("Drift", 0.97),
    ],
)
def test_one_setting_reaches_every_target(task, target):
    assert score(task) >= target


@pytest.mark.parametrize("task", ["6 kept, taught in noise", "6 kept, taught by 8 lingers"])
def test_six_patterns_outlast_100_000_steps_of_others(task):
    assert score(task, seeds=20) >= 0.99


def test_discernment_wins_clouds():
    assert score("Clouds, shuffled", 10) > 0.72 > 0.65 > score("Clouds, shuffled", 10, discern=False)


def test_what_discernment_gathered_goes_when_it_is_switched_off():
    bank = NeuronBank(rule="lasting")
    bank.ponder(shuffled(PATTERNS, 300, 0.5, np.random.default_rng(0))[0])
    assert bank.state()["grain"].any()
    bank.tune(discern=False)
    assert "grain" not in bank.state()
    bank.tune(discern=True)
    assert not any(bank.state()[name].any() for name in ("grain", "lag", "structure"))


def test_no_arrow_takes_over_a_bar():
    assert CLAIMS["arrow_takes_bar"].run(1, rule="lasting").ours == 0  # nothing in it is random


def test_noise_on_a_blank_first_pattern_is_not_taken_for_many_patterns():
    assert CLAIMS["half_noise"].run(2, rule="lasting").ours >= 0.99


def test_a_full_bank_gives_up_one_pattern_for_one_that_insists():
    bank = NeuronBank(neurons=6, rule="lasting")
    linger(bank, PATTERNS[:6], 100)
    bank.ponder(PATTERNS[18])
    assert holds_all(bank, PATTERNS[:6])
    assert steps_until(lambda: holds_all(bank, PATTERNS[18:19]), bank, PATTERNS[[18] * 100]) < 100
    assert sum((np.sign(bank.expectations) == pattern).all(axis=1).any() for pattern in PATTERNS[:6]) == 5


def test_care_falls_on_the_steady_pixels_and_can_be_switched_on_late():
    stream = np.tile(PATTERNS[2], (200, 1))
    stream[:, :2] = np.random.default_rng(0).choice([-1, 1], (200, 2))
    bank = NeuronBank(rule="lasting", tolerance=1)  # so that one neuron takes all four variants
    winner = bank.ponder(stream)[-1]
    assert (bank.care == 1).all()
    careless = bank.matches(stream[0], winner)
    bank.tune(care=True)
    assert bank.care[winner, :2].max() < 0.3 < 1 < bank.care[winner, 2:].min()
    assert (bank.matches(stream[0], winner)[:2] > careless[:2]).all()


def test_care_helps_where_each_pattern_has_its_own_random_pixels():
    assert score("Own random pixels", 30, care=True) > score("Own random pixels", 30) + 0.03


def test_a_naive_neuron_has_no_opinion_and_takes_no_reward():
    bank = NeuronBank(rule="lasting")
    bank.reward(0, 0.5)
    assert bank.naive.all()
    assert not bank.matches(PATTERNS[0], 0).any()
