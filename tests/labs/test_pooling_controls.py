"""What the pooling lab reports of a network that has learned nothing."""

import numpy as np
import pytest

from tuisniff.core.files import bundled
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Look
from tuisniff.labs.pooling.controls import plain_or
from tuisniff.labs.pooling.measures import SCORES
from tuisniff.models.custom.files import Scripts
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.models.pooler import TemporalPooler
from tuisniff.models.pooler.parameters import RULES
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides
from tuisniff.studies.missions.progress import find_mission
from tuisniff.studies.missions.starting import begin


def opened(**settings):
    sides = Sides(Setup.of("pooling", settings=settings))
    return sides, sides.labs[0]


def headline(sides):
    return sides.board.view(Look()).charted()[0].name


@pytest.mark.parametrize("rule", RULES)
def test_an_untrained_network_fails_the_headline(rule):
    sides, lab = opened(rule=rule)
    assert lab.measures()[headline(sides)] < 0.25


def test_step_0_is_measured_as_step_1_is():
    _, lab = opened()
    before = lab.measures()
    similarities = lab.similarities()
    assert before["identified"] > 0.7
    assert before["span"] > 2
    lab.advance(1)
    for name in (*SCORES, "anomaly"):
        assert lab.curves[name][0] == pytest.approx(lab.measures()[name])
    assert similarities == pytest.approx(lab.similarities()[:6, :6])


def test_the_untrained_level_outlasts_learning_and_a_brainwash_returns_to_it():
    sides, lab = opened()
    before = lab.measures()
    sides.advance(512)
    assert lab.measures()["mid_entry"] > 0.6
    assert lab.untrained() == before

    sides.apply(Command("brainwash"))
    assert lab.measures() == before
    sides.advance(8)
    assert lab.measures()["anomaly"] == 1  # the steps before the brainwash do not count


def test_tuning_leaves_the_new_level_as_groundwork():
    sides, lab = opened()
    sides.advance(1)
    assert sides.background_job() is None
    before = lab.untrained()
    sides.apply(Command("tune", {"union_fall": 50}))
    sides.background_job()()
    assert sides.background_job() is None
    assert lab.untrained() == opened(union_fall=50)[1].measures() != before


def test_a_mistake_in_the_groundwork_ends_it_and_is_told_on_measuring(tmp_path):
    text = (bundled("rules") / "none.py").read_text(encoding="utf-8")
    path = tmp_path / "broken.py"
    path.write_text(text.replace("below.active)", "below.nothing)", 1), encoding="utf-8")
    scripts = Scripts()
    sides = Sides(Setup.of("pooling", settings={"rule": scripts.admit(str(path))}, scripts=scripts))
    lab = sides.labs[0]
    sides.background_job()()
    assert sides.background_job() is None
    assert lab.untrained_levels() == {}
    with pytest.raises(Mistake, match="nothing"):
        lab.measures()


def test_words_too_short_to_enter_midway_are_not_scored_on_it():
    sides, _ = opened()
    sides.apply(Command("replace_words", {"text": "ab cd"}))
    assert "mid_entry" not in sides.measures()
    assert sides.board.view(Look()).sentence(True).startswith("Words named:")


def test_a_plain_or_gathers_bits_until_a_gap():
    bits = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 0], [0, 0, 1]], bool)
    assert plain_or(bits).tolist() == [[1, 0, 0], [1, 1, 0], [0, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("name", "taught", "untaught"),
    [
        ("the-impostor", None, [{"do": "go", "steps": 550}]),
        (
            "two-of-a-kind",
            [{"do": "replace_words", "text": "planets planted"}, {"do": "go", "steps": 500}],
            [{"do": "tune", "rule": "union"}, {"do": "go", "steps": 240}],
        ),
    ],
)
def test_a_network_that_learns_nothing_wins_no_mission(name, taught, untaught, monkeypatch):
    attempt = begin(find_mission(name))
    if taught:
        attempt.play(taught)
    else:
        attempt.session.lab.brainwash()
    trace = TemporalPooler.trace
    monkeypatch.setattr(TemporalPooler, "trace", lambda pooler, x: trace(pooler, x, learning=False))
    attempt.play(untaught)
    assert attempt.outcome is None
