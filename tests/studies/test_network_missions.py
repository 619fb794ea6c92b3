"""The missions beyond the bank: the obvious way falls short, and the duels are fair."""

import numpy as np
import pytest

from tests.studies.mindless import fork
from tuisniff.studies.missions.assignment import Assignment
from tuisniff.studies.missions.duel import LOOK, Duel
from tuisniff.studies.missions.progress import find_mission
from tuisniff.studies.missions.starting import begin

pytestmark = pytest.mark.usefixtures("unwatched")

CORNERS = "##.......## #.........# " + "........... " * 7 + "#.........# ##.......##"
DRILL = {"do": "inject", "incident": "dropout"}


def go(steps):
    return {"do": "go", "steps": steps}


def tune(**changes):
    return {"do": "tune", **changes}


def show(picture):
    return {"do": "show", "picture": picture}


def add(words):
    return {"do": "add_words", "text": words}


def looks(times):
    return {"do": "linger", "times": times}


def walk(numbers):
    return [line for number in numbers for line in ({"do": "pick", "number": int(number)}, looks(1))]


def four_lines(times):
    return [looks(times), {"do": "pick", "by": 2}] * 4


@pytest.mark.parametrize(
    ("name", "script", "stars"),
    [
        ("all-the-same", [tune(moments=3, upper_neurons=2), *walk("12345678")], 0),
        ("all-the-same", [tune(moments=4), *walk("12345678")], 0),
        ("all-the-same", [tune(moments=4), *walk("1234" * 3 + "5678" * 3)], 2),
        ("many-futures", [add("an as ax am ad ah ay"), go(300)], 0),
        ("many-futures", [add("bad fan gas ham jar lab map"), go(600)], 2),
        ("old-habits", [looks(32)], 0),
        ("fog", [tune(noise=0), *four_lines(16)], 0),
        ("fog", four_lines(16), 1),
        ("fog", [tune(noise=30), *four_lines(8)], 2),
        ("wake-the-deep", [tune(per_target=32), go(1000)], 0),
        ("wake-the-deep", [tune(layers=2, per_target=2), go(3000)], 0),
        ("wake-the-deep", [tune(layers=3, per_target=2), go(3000)], 2),
        ("the-missing-ingredient", [tune(ring_outer=22), go(4000)], 0),
        ("what-good-looks-like", [go(60)], 0),
        ("what-good-looks-like", [tune(noise=20), go(16)], 0),
        ("what-good-looks-like", [tune(noise=50), go(16), tune(noise=0)], 0),
        ("what-good-looks-like", [tune(noise=50), go(96), tune(noise=0)], 1),
        ("hardly-a-square", [show(CORNERS)], 0),
        ("last-straw", [show(("-" * 18 + " ") * 10)], 0),
        ("in-plain-sight", [show(("#" * 23 + " ") * 15)], 0),
        ("in-plain-sight", [show(("#" * 11 + " ") * 15)], 0),
        ("fire-drill", [go(4), DRILL, go(9)], 0),
        ("fire-drill", [go(16), DRILL, go(23), DRILL, go(9)], 0),
    ],
)
def test_the_first_guess_falls_short(name, script, stars):
    attempt = begin(find_mission(name))
    attempt.play(script)
    outcome = attempt.evaluate() if isinstance(attempt, Assignment) else attempt.outcome
    assert (outcome.stars if outcome else 0) == stars


def repeated_spot(duel, seen):
    seen.append(duel.session.lab.finding().spot)
    if len(seen) < 2 or np.hypot(*np.subtract(*seen[-2:])) > 4:
        return None
    row, column = seen[-1]
    return f"{'top' if row < 32 else 'bottom'} {'left' if column < 48 else 'right'}"


def rounds_won(duel, answer):
    """By a player who answers once sure, and is always right after the last look."""
    while not duel.outcome:
        seen, named = [], None
        while not duel.verdict and duel.unseen and not (named := answer(duel, seen)):
            duel.move(LOOK)
        if not duel.verdict:
            duel.move(duel.choices.index(named or duel.case.name) + 1)
        if not duel.outcome:
            duel.move(LOOK)
    return sum(duel.wins)


def test_a_sharp_player_beats_the_network_and_a_slow_one_loses():
    duel = Duel(find_mission("spot-the-fault"), 0)
    assert rounds_won(fork(duel), repeated_spot) == 4
    assert rounds_won(duel, lambda duel, seen: None) <= 2
