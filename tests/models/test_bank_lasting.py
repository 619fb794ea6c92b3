"""Rule `lasting` against its equations and its targets."""

import numpy as np
import pytest

from benchmarks.bank_tasks import TASKS
from tuisniff.models.bank import NeuronBank
from tuisniff.studies.claims.bank import CLAIMS
from tuisniff.studies.claims.lessons import PATTERNS, holds_all, linger, shuffled, steps_until


def transcription(state, x, care):
    """One step as docs/reference/bank-rules.md has it: the new state, who took `x`, and which case."""
    new = {name: array.astype(float) for name, array in state.items()}
    expected, variance, (evidence, usual, lead) = new["dendrites"].T, new["variance"].T, new["records"]
    low, high, presumed, noise = new["world"]
    low, high = min(low, x.min()), max(high, x.max())
    scale = max((high - low) / 2, presumed * max(-low, high), 1e-3) ** 2
    discern = "grain" in new
    white = np.clip((0.18 - new["structure"][0]) / 0.1, 0, 1) if discern else 1
    seniority = 22 * white * min(1, len(x) / 25) if discern else 22
    benefit = usual + scale / np.maximum(evidence, 1)
    weights = (usual + benefit)[:, None] / (variance + benefit[:, None]) if care else 1
    plasticity = 3 / (evidence + 4)
    shout = (weights * (x - expected) ** 2).mean(axis=1) + seniority * noise * plasticity / len(x)
    shout[evidence == 0] = np.inf
    winner = shout.argmin()
    new["world"][:] = low, high, max(0, presumed - 1 / 50), noise + 0.25 * (usual[winner] - noise)

    miss = x - expected[winner]
    error = np.mean(miss**2) if evidence[winner] else 4 * scale
    youth = (0.44 * scale + 2 * noise) / max(evidence[winner], 1)
    surprise = error - usual[winner] - 0.03 * scale * (1 + white) / 2 - youth
    worth = np.where(evidence > 0, (evidence - 0.55) * np.maximum(0, lead * scale - 0.2 * white * usual), -1)
    cheapest, price = worth.argmin(), max(0, worth.min())
    case, heed = "familiar", 1
    if surprise > price:
        novel = cheapest == winner or surprise > 3 * usual[winner]
        expected[cheapest], variance[cheapest], new["records"][:, cheapest] = x, 0, (1, 0, error / scale)
        if discern:
            new["grain"][cheapest] = new["lag"][cheapest] = 0
        if novel:
            return new, cheapest, "novel"
        case, heed = "doubtful", 0.25
    elif surprise > 0:
        fading = min(0.08, 2.5 * max(0, surprise - usual[winner]) / scale * max(0, price / scale - 0.1))
        evidence[evidence > 0] = 1 + (evidence[evidence > 0] - 1) * (1 - fading)
        case, heed = "faded" if fading else "refused", 0.03

    if discern:
        grain, lag = new["grain"][winner], new["lag"]
        along = np.clip(grain @ miss / np.linalg.norm(grain * miss), -3, 3) if grain.any() else 0
        grain += 0.1 * ((miss if along >= 0 else -miss) - grain)
        if along:
            new["structure"] += 0.005 * (along * (along - lag[winner]) - 1 - new["structure"])
            lag[winner] += 0.1 * (along - lag[winner])
        if surprise < usual[winner]:
            heed += 1.5 * white * lag[winner] ** 2

    rate = min(heed * plasticity[winner], max(plasticity[winner], 0.5))
    lead[winner] += rate * (min(np.sort(shout)[1] - shout[winner], 4 * scale - error) / scale - lead[winner])
    usual[winner] = (1 - rate) * (usual[winner] + rate * error)
    variance[winner] = (1 - rate) * (variance[winner] + rate * miss**2)
    evidence[winner] = min(100, evidence[winner] + min(heed, 1))
    expected[winner] += rate * miss
    return new, winner, case


@pytest.mark.parametrize(("care", "discern"), [(False, False), (False, True), (True, True)])
def test_every_step_follows_the_equations(care, discern):
    chance, cases = np.random.default_rng(0), set()
    bank = NeuronBank(24, neurons=7, rule="lasting", care=care, discern=discern)
    parts = [shuffled(PATTERNS[:count], 300, 0.6, chance)[0] for count in (1, 7, 25)]
    for x in np.concatenate(parts)[:, :24] * 0.5:
        state, winner, case = transcription(bank.state(), x, care)
        cases.add(case)
        assert bank.ponder(x) == winner
        for name, array in bank.state().items():
            assert (np.abs(array - state[name]) <= 1e-6 + 1e-4 * np.abs(state[name])).all(), name
    assert cases == {"familiar", "novel", "doubtful", "refused", "faded"}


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
