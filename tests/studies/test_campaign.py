"""What the game keeps, counts and shows of a player's wins."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from tests.studies.kinds import DUEL, LESSON, PLAY, RULE
from tuisniff.cli import main
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import channels
from tuisniff.labkit.view import Look
from tuisniff.models.bank import NeuronBank
from tuisniff.studies.missions import card
from tuisniff.studies.missions.assignment import UNSEEN
from tuisniff.studies.missions.changes import statements_changed
from tuisniff.studies.missions.duel import Duel
from tuisniff.studies.missions.progress import ListedMission, catalogue, find_mission, record
from tuisniff.studies.missions.starting import begin, resume, solve
from tuisniff.studies.missions.story import chapter_stories
from tuisniff.studies.scorecard import bank

PROGRAM = "def f(x):\n    y = x\n    return y\n"


def written(folder, text):
    (path := folder / "mission.toml").write_text(text)
    return path


@pytest.mark.parametrize(
    ("old", "new", "count"),
    [
        ("y = x", "y = (\n        x  # the same\n    )", 0),
        ("y = x", '"""A docstring."""\n    y = x', 0),
        ("y = x", "y = x + 1", 1),
        ("y = x", "y = x; a = 1; b = 2", 2),
        ("y = x", "y, a, b = x, 1, 2", 2),
        ("y = x", "if x: y = x\n    else: y = 0", 2),
        ("y = x", "y = '#' + x", 1),
        ("    y = x\n", "", 1),
    ],
)
def test_the_cost_lines_counts_statements(old, new, count):
    assert statements_changed(PROGRAM, PROGRAM.replace(old, new)) == count


@pytest.mark.parametrize(("wins", "stars"), [("ww", 3), ("lww", 2), ("ll", 0), ("wll", 0)])
def test_a_duel_ends_once_it_is_decided(tmp_path, wins, stars):
    duel = Duel(written(tmp_path, DUEL), 0)
    for win in wins:
        assert duel.outcome is None
        if duel.verdict:
            duel.move(0)
        right = duel.choices.index(duel.case.name)
        duel.move(1 + (right if win == "w" else 1 - right))
    assert duel.outcome.stars == stars

    saved = duel.session.as_saved()
    saved.play["moves"] += "0101"  # as when every round was played
    again = Duel(duel.path, 0)
    again.follow(saved)
    assert again.outcome == duel.outcome


def test_a_goal_that_is_met_at_first_does_not_end_a_duel(tmp_path):
    duel = Duel(written(tmp_path, DUEL.replace('"won", at_least = 2', '"lost", at_most = 1')), 0)
    duel.move(1 + duel.choices.index(duel.case.name))
    assert duel.outcome is None


def test_the_conditions_follow_a_drawing_that_is_not_yet_shown():
    attempt = begin(find_mission("mistaken-identity"))
    drawing = -attempt.session.lab.source.pad
    before = attempt.session.sides.digest()
    foreseen = attempt.readings(drawing=drawing)
    assert (foreseen != attempt.readings(), attempt.session.sides.digest()) == (True, before)
    attempt.play(
        [{"do": "show", "picture": " ".join("".join(".#"[int(v > 0)] for v in row) for row in drawing)}]
    )
    assert foreseen == attempt.readings(live=True)


def test_the_run_that_failed_is_the_one_shown_and_it_resumes(tmp_path):
    lesson = begin(written(tmp_path, LESSON))
    lesson.play([{"do": "linger", "times": 8}])
    assert lesson.evaluate().stars == 0
    run = lesson.failed_run()
    assert (run.session.lab.seed, run.steps, run.measure_conditions()) == (UNSEEN, 8, lesson.values)
    resumed = resume(run.session.as_saved())
    assert (resumed.referee.in_play, resumed.sides.digest()) == (True, run.session.sides.digest())


def test_the_finale_shows_the_very_run_that_the_scorecard_judges():
    attempt = begin(find_mission("beat-lasting"))
    attempt.failed_trial = 1
    lab = attempt.failed_run().session.lab
    stream = bank.clouds(bank.input_rng(lab.seed)).stream
    judged = NeuronBank(stream.shape[1], bank.NEURONS, seed=lab.seed, rule=attempt.script.load())
    judged.ponder(stream)
    assert lab.step == len(stream)
    assert np.array_equal(lab.learner.expectations, judged.expectations)


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        (PLAY.replace("times = 6", "times = 1"), 1, "after 1 step, the solution is short: sure of white: "),
        (PLAY.replace("budget = 20", "budget = 2"), 1, "after 2 steps, which is the whole budget"),
        (PLAY.replace("[6, 10]", "[2, 10]"), 0, "3 stars need 2 steps or less"),
        (
            PLAY.replace('"linger", times = 6', '"go", steps = 15').replace(
                '"pick"]', '"go"]\njudge_every = 20\nsettings = { use_first = 1 }'
            ),
            1,
            "is met, but it is judged only every 20; go on for 5 more",
        ),
        (RULE.replace("+= 0.5 *", "+= 0 *"), 1, "after 40 steps, the solution is short: held: 0, needs 2"),
    ],
    ids=["short", "budget", "par", "not yet judged", "rule"],
)
def test_solving_gives_the_true_steps_and_shortfall(tmp_path, capsys, text, status, said):
    assert main(["missions", "--trust", "--solve", str(written(tmp_path, text))]) == status
    assert said in "".join(capsys.readouterr())


def test_a_retired_missions_stars_still_count(home, capsys):
    record(solve(find_mission("first-lesson")))
    assert "Keep it alive" not in [listed.title for listed in catalogue()]
    for suffix in ".json", ".sniff":
        shutil.copy(home / "scores" / f"first-lesson{suffix}", home / "scores" / f"keep-it-alive{suffix}")
    main(["missions", "--json"])
    rows = {row["id"]: row["stars"] for row in json.loads(capsys.readouterr().out)}
    assert (rows["keep-it-alive"], sum(rows.values())) == (3, 6)


def test_a_new_edition_keeps_the_stars_and_not_the_costs(tmp_path):
    path = written(tmp_path, PLAY)
    record(solve(path))
    path.write_text(PLAY.replace("[6, 10]", "[1, 2]\nedition = 2"))
    attempt = solve(path)
    listed = ListedMission(path, attempt.mission)
    assert (listed.stars, listed.best_price, listed.runs) == (3, "", [])
    assert (attempt.outcome.stars, record(attempt)) == (1, True)
    assert (listed.stars, listed.best_price, len(listed.runs)) == (3, f"{attempt.steps} steps", 1)


def test_every_chapter_has_its_story_and_there_are_fewer_than_forty_missions():
    assert list(dict.fromkeys(listed.chapter for listed in catalogue())) == list(chapter_stories())
    assert len(catalogue()) < 40


def test_the_film_and_the_card_are_of_the_players_own_run(tmp_path):
    attempt = solve(find_mission("first-lesson"))
    record(attempt)
    built = attempt.session.sides.board.view(Look()).thumbnail()
    made = card.Card(catalogue())
    steps, frames = zip(*card.film_of(made.wins[0]), strict=True)
    assert steps == tuple(range(attempt.steps + 1))
    assert (np.array_equal(frames[0], built), np.array_equal(frames[-1], built)) == (False, True)

    made.export(tmp_path / "card.png")
    ((_, frame),) = made.paint(Canvas(*card.EXPORT_CELLS))
    left, top = np.multiply(frame.origin, (10, 20))
    width = 10 * frame.width
    height = width * built.shape[0] / built.shape[1]
    top += (20 * frame.height - height) / 2
    image = Image.open(tmp_path / "card.png")
    shown = image.resize(built.shape[::-1], Image.Resampling.NEAREST, (left, top, left + width, top + height))
    assert np.array_equal(np.asarray(shown), channels(built))
