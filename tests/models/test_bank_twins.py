"""Each compiled twin is held to its rule's file, which runs as a user's copy of it would."""

from functools import cache

import numpy as np
import pytest

from tuisniff.core.state import digest, freeze
from tuisniff.models.bank import RULES, NeuronBank
from tuisniff.models.custom.files import built_in
from tuisniff.models.custom.tracing import Recording, record
from tuisniff.studies.claims.lessons import PATTERNS, shuffled

SEEDS = range(6)  # the first has the default settings, and the others have random ones


@cache
def copy_of(name):
    return type(RULES[name])("Copy", (RULES[name],), {})


def stream(inputs, rng):
    """Few patterns and then many, clean and in noise, faint and then bold."""
    patterns = np.resize(PATTERNS.T, (inputs, len(PATTERNS))).T
    parts = [(1, 0.6, 0.5), (7, 0.6, 0.5), (25, 0, 1), (25, 0.3, 1)]
    return np.concatenate([shuffled(patterns[:n], 100, noise, rng)[0] * ink for n, noise, ink in parts])


def settings_for(name, seed, rng):
    if seed == 0:
        return {}
    settings = {}
    for parameter in RULES[name].PARAMETERS:
        if isinstance(parameter.default, float):
            scaled = parameter.default * rng.uniform(0.5, 2)
            settings[parameter.name] = np.clip(scaled, parameter.low, parameter.high)
    if name == "lasting":
        return settings | {"care": seed % 2 == 1, "discern": seed % 3 != 1}
    return settings | {"drift": rng.choice([1e-5, 0.3])}


def story(bank, inputs):
    """The winners of a history with a reward, a rewind and a brainwash, and what is seen along the way."""
    winners = []
    seen = []
    for part, batch in enumerate(np.array_split(inputs, 8)):
        winners += [*bank.ponder(batch), *bank.respond(batch[:5])]
        bank.reward(winners[-2:], 0.05)
        bank.restore(freeze(bank.state(), {}))
        seen += [bank.expectations.copy(), bank.confidence.copy(), bank.naive, bank.care]
        seen += [bank.shouts(batch[0]), bank.matches(batch[0], winners[-1])]
        if part == 0:
            bank.brainwash()
    return winners, seen


def stories(name, inputs, neurons, seed):
    rng = np.random.default_rng(seed)
    settings = settings_for(name, seed, rng)
    shown = stream(inputs, rng)
    banks = [NeuronBank(inputs, neurons, rule, seed, **settings) for rule in (name, copy_of(name))]
    assert [bank.compiled for bank in banks] == [True, False]
    return [story(bank, shown) for bank in banks]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("inputs", "neurons"), [(25, 26), (24, 2), (300, 9)])
def test_classic_has_the_very_bits_of_its_file(inputs, neurons, seed):
    (winners, seen), (file_winners, file_seen) = stories("classic", inputs, neurons, seed)
    assert winners == file_winners
    for ours, theirs in zip(seen, file_seen, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("inputs", "neurons"), [(25, 26), (24, 7), (12, 1), (300, 9)])
def test_lasting_has_the_winners_of_its_file_and_differs_only_by_rounding(inputs, neurons, seed):
    (winners, seen), (file_winners, file_seen) = stories("lasting", inputs, neurons, seed)
    assert winners == file_winners
    for ours, theirs in zip(seen, file_seen, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5)


def test_a_copy_of_lasting_also_forgets_its_grain_while_discernment_is_off():
    banks = [NeuronBank(25, 7, rule) for rule in ("lasting", copy_of("lasting"))]
    parts = np.split(stream(25, np.random.default_rng(0)), [150, 160])
    for bank in banks:
        for discern, batch in zip((True, False, True), parts, strict=True):
            bank.tune(discern=discern)
            bank.ponder(batch)
    np.testing.assert_allclose(banks[0].expectations, banks[1].expectations, atol=1e-5)


@pytest.mark.parametrize("name", RULES)
def test_a_recorded_step_shows_the_files_lines_and_is_still_the_twins_step(name):
    shown = stream(25, np.random.default_rng(0))
    plain, recorded = (NeuronBank(rule=name) for _ in range(2))
    winner = plain.ponder(shown)[-1]
    recorded.ponder(shown[:-1])
    recording = Recording(built_in(name).code)
    with record(recording):
        assert recorded.ponder(shown[-1]) == winner
        recorded.confidence, recorded.naive, recorded.respond(shown[0])  # looking leaves no lines

    assert digest(recorded.state()) == digest(plain.state())
    assert {line.call for line in recording.lines} == {("shout", 0), ("learn", 0)}
    learned = np.asarray(recording.lines[-1].after["self.expectations"])
    np.testing.assert_allclose(learned, plain.expectations, atol=1e-6 if name == "lasting" else 0, rtol=0)
