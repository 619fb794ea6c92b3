"""The facts about spots, cuts and the patch, and how missions grade the answers that players try."""

import numpy as np
import pytest
from scipy.optimize import linprog

from tests.registry import read_fact
from tuisniff.core.errors import UserError
from tuisniff.core.files import bundled
from tuisniff.labkit.commands import Command
from tuisniff.models.custom.files import Script
from tuisniff.sessions.setup import Setup
from tuisniff.stimuli.patterns.plane import cells_of
from tuisniff.studies.missions.format import read_mission
from tuisniff.studies.missions.progress import find_mission
from tuisniff.studies.missions.rule import YOURS, RuleAssignment
from tuisniff.studies.missions.starting import begin

pytestmark = pytest.mark.usefixtures("unwatched")

FOURTH_LETTER = "self.length >= 4"
GAP = "not below.active.any()"
DISC = "around(success, 0, 13)"
RETURN = "return signals, drive, spikes"


def painted(cats, dogs):
    """The mission has a cat at (9, 6) and a dog at (7, 8) already."""
    attempt = begin(find_mission("crossing-the-line"))
    for cells, ink in (cats, 1), (dogs, 0.5):
        picture = np.full((16, 16), -1, np.float32)
        picture[tuple(np.transpose(cells))] = ink
        attempt.session.do(Command("paint", {"picture": picture}))
    return attempt


def edited(name, old, new):
    path = find_mission(name)
    starter = read_mission(path).starter
    assert starter.count(old) == 1
    return RuleAssignment(path, script=Script(YOURS, starter.replace(old, new), None, trusted=True))


def can_be_parted(places, signs):
    """Whether a line has each point on its own side, by linear programming."""
    sides = signs[:, None] * np.column_stack([places, np.ones(len(places))])
    return linprog(np.zeros(3), -sides, -np.ones(len(places)), bounds=(None, None)).success


@pytest.mark.parametrize(
    ("cats", "dogs", "mistakes"),
    [([(15, 0)], [(0, 15)], 0), ([(7, 11)], [(9, 9)], 1), ([(5, 10)], [(3, 12)], 1)],
    ids=["apart", "crossed", "four in a row"],
)
def test_the_best_line_agrees_with_linear_programming(cats, dogs, mistakes):
    lab = painted(cats, dogs).session.lab
    places = lab.source.places(slice(None))
    signs = 2 * lab.source.cloud.classes - 1
    cells = np.ravel_multi_index(cells_of(places, 16), (16, 16))
    assert can_be_parted(places, signs) == (mistakes == 0)
    assert any(can_be_parted(places[cells != cell], signs[cells != cell]) for cell in set(cells))
    assert read_fact(lab, "line_mistakes", {}) == mistakes
    assert read_fact(lab, "spots", {}) == len(set(cells)) == 4


@pytest.mark.parametrize(
    ("cats", "dogs", "values", "stars"),
    [
        ([(7, 11), (12, 13), (14, 8)], [(9, 13), (14, 11), (12, 6)], [3, 0], 2),
        ([(2, 2), (2, 3), (3, 2), (13, 13), (13, 12)], [(2, 13), (2, 12), (13, 2), (12, 2)], [3, 0], 1),
        ([(7, 8), (1, 1)], [(9, 6), (1, 1)], [3, 3], 0),
    ],
    ids=["a ring", "corners", "contradictions"],
)
def test_a_line_is_beaten_by_shape_and_not_by_contradiction(cats, dogs, values, stars):
    attempt = painted(cats, dogs)
    assert (attempt.evaluate().stars, attempt.values) == (stars, values)


def test_spots_need_two_classes_in_a_plane():
    for data in "digits.txt", "blobs.csv":
        with pytest.raises(UserError, match="two columns and two classes"):
            read_fact(Setup.of("model", 0, bundled("patterns") / data).build(), "spots", {})


def test_a_cut_at_every_letter_finds_every_start_and_is_seldom_right():
    session = edited("find-the-words", FOURTH_LETTER, "True").session
    session.advance(300)
    lab = session.lab
    facts = {name: fact(lab) for name, fact in session.entry.own_facts.items()}
    assert facts["starts_found"] > 0.98
    assert facts["cuts_right"] == pytest.approx(lab.source.starts[:300].mean(), abs=0.005)
    assert facts["miscut"] == round(100 * (1 - lab.measures()["boundaries"]))


def test_the_facts_behind_the_patch_count_what_was_guessed_at_each_recent_step():
    session = edited("out-of-sight", "drive > 1\n", "drive > 0.6\n").session
    session.advance(100)
    lab = session.lab
    hidden = lab.source.hidden
    steps = []
    for _ in range(400):
        lab.advance(1)
        steps.append((lab.learner.guess(lab.learner.spikes, hidden)[hidden], lab.source.seen[hidden]))
    guessed, lit = np.swapaxes(steps, 0, 1)
    right = (guessed & lit).sum()
    assert 0 < right < min(guessed.sum(), lit.sum())
    assert read_fact(lab, "found_behind", {}) == pytest.approx(right / lit.sum())
    assert read_fact(lab, "right_behind", {}) == pytest.approx(right / guessed.sum())
    assert read_fact(lab, "wrong_behind", {}) == round(100 - 200 * right / (guessed.sum() + lit.sum()))


@pytest.mark.parametrize(
    ("name", "old", "new", "stars"),
    [
        ("find-the-words", FOURTH_LETTER, "below.surprise > 2", 1),
        ("a-fourth-episode", GAP, f"{GAP} or below.wrong_columns > 0", 2),
        ("good-neighbours", DISC, "0 * success", 0),
        ("good-neighbours", DISC, "around(success, 7, 13)", 2),
        ("out-of-sight", RETURN, f"signals[0] += guess * hidden; {RETURN}", 2),
        ("out-of-sight", "drive > 1\n", "(drive > 1) | hidden\n", 0),
    ],
    ids=["surprise", "forks alone", "no suppression", "the bundled ring", "own guess", "all lit"],
)
def test_half_an_idea_earns_some_stars_and_a_dodge_earns_none(name, old, new, stars):
    assert edited(name, old, new).evaluate().stars == stars
