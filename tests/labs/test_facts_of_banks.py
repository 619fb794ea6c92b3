"""The facts of the bank and anomaly labs, and what the bank's missions say that they showed."""

import numpy as np
import pytest

from tests.registry import read_fact
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest
from tuisniff.labkit.banks.measures import held, nearest
from tuisniff.labkit.commands import Command
from tuisniff.labkit.snapshots import state_of
from tuisniff.sessions.setup import Setup
from tuisniff.studies.missions.attempt import LiveAttempt
from tuisniff.studies.missions.progress import find_mission

LINGER = {"do": "linger"}


def played(name, *script):
    attempt = LiveAttempt(find_mission(name))
    attempt.play(script)
    return attempt


def teach(number, times=1):
    return [{"do": "pick", "number": number}, LINGER | {"times": times}]


def go(steps):
    return {"do": "go", "steps": steps}


def stars(attempt):
    return attempt.outcome.stars if attempt.outcome else 0


def about(lab, name, pattern):
    return read_fact(lab, name, {"pattern": pattern})


def test_sureness_and_grip_agree_with_held():
    lab = Setup.of("bank", settings={"use_first": 25, "noise": 25}).build()
    seen = set()
    for _ in range(5):
        lab.advance(100)
        truth = held(
            lab.watch.bank.expectations, lab.watch.bank.confidence, lab.source.patterns.values
        ).tolist()
        assert [about(lab, "sureness", number) >= 0.7 for number in range(1, 26)] == truth
        assert [about(lab, "grip", number) > 0 for number in range(1, 26)] == truth
        seen.update(truth)
    assert seen == {False, True}


@pytest.mark.parametrize("name", ["sureness", "grip", "imprint", "changed", "mistaken"])
def test_a_bank_fact_refuses_a_bad_pattern_and_changes_nothing(name):
    lab = played("mistaken-identity").session.lab
    before = digest(state_of(lab))
    for bad in 0, 26, 1.5, "top bar", True:
        with pytest.raises(UserError, match="a whole number"):
            about(lab, name, bad)
    about(lab, name, 3)
    assert digest(state_of(lab)) == before


def test_changed_counts_a_grey_pixel_as_half():
    attempt = played("mistaken-identity", {"do": "show", "picture": "+#### ####."})
    assert about(attempt.session.lab, "changed", 3) == 1.5


@pytest.mark.parametrize(
    ("picture", "mistaken"), [("##### #####", 0), ("##### ##### ..... ..... #.#.#", 0), (".", 1)]
)
def test_neither_the_patterns_own_neuron_nor_a_naive_one_is_mistaken(picture, mistaken):
    attempt = played("mistaken-identity", {"do": "show", "picture": picture})
    assert (about(attempt.session.lab, "mistaken", 3), stars(attempt)) == (mistaken, 0)


def test_ink_contrast_and_alarm_describe_the_drawing_shown():
    lab = Setup.of("anomaly").build()
    assert [read_fact(lab, name, {}) for name in ("alarm", "ink", "contrast")] == [0, 0, 0]
    lab.advance(100)
    for columns, value, ink, contrast in (0, 1, 0, 0), (8, 0, 60, 0.5), (8, 1, 120, 1), (23, 1, 345, 0):
        picture = np.full(lab.source.pad.shape, -1, np.float32)
        picture[:, :columns] = value
        lab.apply(Command("show", {"picture": picture}))
        assert read_fact(lab, "ink", {}) == pytest.approx(ink, rel=0.02)
        assert read_fact(lab, "contrast", {}) == pytest.approx(contrast, abs=0.01)
        assert (read_fact(lab, "alarm", {}) > 100) == lab.finding().suspect


@pytest.mark.parametrize(
    ("name", "script", "earned"),
    [
        ("room-for-both", [*teach(20, 30), *teach(22, 30)], 0),
        ("room-for-both", [*teach(20), *teach(3)] * 30, 0),
    ],
)
def test_brute_force_does_not_earn_three_stars(name, script, earned):
    assert stars(played(name, *script)) == earned


def test_a_full_lasting_bank_gives_up_the_neuron_that_fits_the_newcomer_best():
    for newcomer in range(7, 26):
        lab = played("hard-to-forget", *teach(newcomer, 30)).session.lab
        lost = [number for number in range(1, 7) if not about(lab, "sureness", number)]
        assert lost == [
            nearest(lab.source.patterns.values[newcomer - 1].ravel(), lab.source.patterns.values[:6]) + 1
        ]
