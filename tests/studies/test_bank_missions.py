"""What the bank's lessons, rules and duel say in their hints, and the short cuts that they must refuse."""

import numpy as np
import pytest

from tests.registry import read_fact
from tuisniff.models.custom.files import Script
from tuisniff.sessions.setup import Setup
from tuisniff.studies.missions.duel import LOOK, Duel
from tuisniff.studies.missions.format import read_mission
from tuisniff.studies.missions.progress import find_mission
from tuisniff.studies.missions.rule import YOURS, RuleAssignment
from tuisniff.studies.missions.starting import begin

pytestmark = pytest.mark.usefixtures("unwatched")

SHOUT = "return -distance"


def looks(times):
    return {"do": "linger", "times": times}


def in_order(*counts):
    return [line for n, times in enumerate(counts, 1) for line in ({"do": "pick", "number": n}, looks(times))]


def drawn(*pictures):
    kept = [{"do": "keep", "picture": picture, "name": "mine"} for picture in pictures]
    return [looks(8), *(line for keep in kept for line in (keep, looks(8)))]


def in_clear_air(*numbers):
    taught = [line for number in numbers for line in ({"do": "pick", "number": number}, looks(6))]
    return [{"do": "tune", "noise": 0}, *taught, {"do": "tune", "noise": 80}]


def blackish(top_row, times):
    return {"do": "show", "picture": top_row + " #####" * 4, "times": times}


def planted(*cells):
    return [{"do": "show", "picture": "#", "at": cell} for cell in cells]


@pytest.mark.parametrize(
    ("name", "plan", "stars"),
    [
        ("six-in-48", in_order(1, 1, 1, 1, 1, 1), 0),
        ("six-in-48", in_order(2, 1, 1, 1, 1, 1), 2),
        ("six-in-48", [{"do": "tune", "neurons": 6}, *in_order(3, 2, 2, 2, 1, 1)], 3),
        ("small-print", drawn("####", "####", "####"), 0),
        ("small-print", drawn("###..", "#..##", ".####"), 0),
        ("small-print", drawn("####", ".... ####", ".... .... ####"), 2),
        ("breaking-point", [{"do": "go", "steps": 100}], 1),
        ("breaking-point", in_clear_air(1, 2, 3, 4, 5, 6), 0),
        ("breaking-point", in_clear_air(15, 16), 3),
        ("hard-to-forget", [{"do": "pick", "number": 17}, looks(29), *in_order(2, 0, 2, 2, 2, 2)], 1),
        ("hard-to-forget", [blackish(".....", 7)], 0),
        ("hard-to-forget", [blackish(".####", 4)], 0),
        ("hard-to-forget", [blackish(".####", 7)], 2),
        ("border-posts", planted([7, 5], [8, 1], [14, 8], [8, 14], [1, 8]), 0),
        ("border-posts", planted([8, 8], [8, 0], [15, 8], [8, 15], [0, 8]), 3),
        ("full-house", in_order(*[8] * 25), 0),
    ],
)
def test_a_plan_earns_what_the_hints_say(name, plan, stars):
    lesson = begin(find_mission(name))
    lesson.play(plan)
    assert lesson.evaluate().stars == stars


@pytest.mark.parametrize(
    ("name", "edits", "stars"),
    [
        ("as-printed", {" * 0.001 * (1 - best)": ""}, 0),
        ("a-conscience", {"-0.05, 0.05": "-1, 1"}, 0),
        ("old-friends", {"+= 0.8": "+= 1 / self.wins[winner]"}, 0),
        ("old-friends", {SHOUT: f"{SHOUT} * (self.wins + 1)"}, 0),
        (
            "beat-lasting",
            {SHOUT: f"{SHOUT} * (self.wins > 0)", "+= 0.3": "+= 3 / (self.wins[winner] + 3)"},
            2,
        ),
    ],
)
def test_an_edit_earns_what_the_hints_say(name, edits, stars):
    text = read_mission(path := find_mission(name)).starter
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    assert RuleAssignment(path, None, Script(YOURS, text, None, True)).evaluate().stars == stars


def test_a_cost_from_the_scorecard_is_unknown_until_the_exam():
    exam = begin(find_mission("beat-lasting"))
    assert exam.mission.price(*exam.costs()) == "? wrong in 100, 0 lines"


def test_an_empty_pad_over_a_cloud_costs_nothing():
    lesson = begin(find_mission("border-posts"))
    assert lesson.costs(lesson.session.sketch.values) == lesson.costs()


@pytest.mark.parametrize(("patience", "least", "most"), [(3, 0.75, 1), (12, 0, 0.25)])
def test_the_mind_reader_must_be_quick(patience, least, most):
    wins = []
    for seed in range(4):
        duel = Duel(find_mission("mind-reader"), seed)
        letters = duel.session.lab.source.patterns.values.reshape(5, -1)
        while not duel.outcome:
            named = 1 + int(np.argmax(letters @ duel.session.lab.learner.expectations[0]))
            duel.move(LOOK if duel.verdict or duel.looks + 1 < patience else named)
        wins += duel.wins
    assert least <= np.mean(wins) <= most


def test_the_facts_of_sharing_count_answers():
    lab = Setup.of("bank", settings={"rule": "kmeans", "neurons": 8}).build()
    lab.advance(60)
    facts = [read_fact(lab, name, {}) for name in ("owned", "idle", "busiest", "wrong", "area")]
    assert facts == [6, 2, 1 / 6, 0, 25]
