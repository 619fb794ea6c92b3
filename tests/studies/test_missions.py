import json
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.studies import mindless
from tests.studies.kinds import DUEL, LESSON, PLAY
from tuisniff.cli import main
from tuisniff.core.errors import UserError
from tuisniff.core.files import bundled
from tuisniff.labkit.commands import Command
from tuisniff.labs import LABS
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import START
from tuisniff.studies.missions import starting
from tuisniff.studies.missions.attempt import LiveAttempt
from tuisniff.studies.missions.duel import LOOK, Duel
from tuisniff.studies.missions.progress import ListedMission, catalogue, record
from tuisniff.studies.missions.starting import solve

PATHS = sorted(bundled("missions").glob("*.toml"))
FIRST = PATHS[0]


def changed(home, old, new):
    path = home / "missions" / "mine.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    assert old in FIRST.read_text()
    path.write_text(FIRST.read_text().replace(old, new))
    return path


def test_there_are_missions_in_every_lab():
    missions = [listed.mission for listed in catalogue()]
    assert len({listed.name for listed in catalogue()}) == len(missions) >= 30
    assert 3 * sum(mission.kind != "play" for mission in missions) >= len(missions)
    assert {mission.lab for mission in missions} >= set(LABS) - {"model"}
    assert all(len(goal.text) <= 40 for mission in missions for goal in mission.goal)


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_its_solution_earns_three_stars_and_no_mindless_play_does(path, unwatched, monkeypatch):
    begun = cache(starting.begin)  # so that its start is played once
    for player in starting, mindless:
        monkeypatch.setattr(player, "begin", lambda path: mindless.fork(begun(path)))
    assert solve(path).outcome.stars == 3
    assert path == FIRST or mindless.mindless_wins(path) == []


@pytest.mark.parametrize(
    ("text", "way"),
    [
        (PLAY, "linger held"),
        (LESSON.replace("[2, 3]", "[4, 5]").replace("[16, 30]", "[60, 60]"), "go held"),
        (
            PLAY.replace('"pick"]', '"gain"]\nsettings = { gain = 0 }'),
            "the defaults, then linger",
        ),
        (DUEL.replace("[0, 1]", "[3, 3]").replace("at_least = 2", "at_least = 1"), "random keys"),
    ],
    ids=["play", "lesson", "defaults", "duel"],
)
def test_mindless_play_is_found_out(tmp_path, unwatched, text, way):
    (path := tmp_path / "easy.toml").write_text(text)
    assert way in mindless.mindless_wins(path)


def test_only_the_missions_controls_work_until_it_ends():
    attempt = LiveAttempt(FIRST)
    for forbidden in (
        lambda: attempt.session.do(Command("random")),
        lambda: attempt.session.do(Command("tune", {"gain": 9})),
        lambda: attempt.session.advance(1),
        lambda: attempt.session.aim(START),
    ):
        with pytest.raises(UserError, match="does not allow"):
            forbidden()
    attempt.play(attempt.mission.solution)
    attempt.session.seek(START)
    assert (attempt.session.now, attempt.outcome.stars) == (START, 3)


def test_the_outcome_does_not_depend_on_speed(home):
    path = changed(home, '["linger", "pick"]', '["go"]\njudge_every = 7')
    slow, fast = LiveAttempt(path), LiveAttempt(path)
    for _ in range(60):
        slow.session.advance(1)
    fast.session.advance(60)
    assert slow.outcome == fast.outcome
    assert fast.outcome.cost % 7 == 0 < fast.outcome.stars


def test_the_best_run_is_kept_and_replays(capsys):
    kept = []
    for wasted in 5, 0, 12:
        attempt = LiveAttempt(FIRST)
        attempt.play([{"do": "linger"}] * wasted + attempt.mission.solution)
        kept.append((attempt.outcome.stars, record(attempt)))
    assert kept == [(2, True), (3, True), (1, False)]
    run = Session.resume(savefile.load(ListedMission(FIRST).best_run))
    run.recompute()
    assert (run.drifts, run.lab.measures()["held"]) == ([], 2)
    main(["missions", "--json"])
    first = json.loads(capsys.readouterr().out)[0]
    assert (first["stars"], first["best"]) == (3, run.now.step)


@pytest.mark.parametrize("stars", [-1, 2**62])
def test_a_damaged_score_is_forgotten(capsys, stars):
    record(solve(FIRST))
    listed = ListedMission(FIRST)
    listed.best_run.with_suffix(".json").write_text(f'{{"stars": {stars}, "cost": 9, "began": [0, 0]}}')
    listed.best_run.with_suffix(".runs").write_text(f"[[{stars}, 9]]")
    assert (listed.best, listed.runs, main(["missions"])) == (None, [], 0)
    assert capsys.readouterr().out.startswith("☆☆☆")


def test_a_look_that_fails_leaves_a_duels_controls_locked(tmp_path):
    (path := tmp_path / "duel.toml").write_text(DUEL.replace("times = 9 }", 'times = 1 }, { do = "dance" }'))
    duel = Duel(path, 0)
    with pytest.raises(UserError, match="cannot 'dance'"):
        duel.move(LOOK)
    assert not duel.allows("brainwash")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('lab = "bank"', 'lab = "bnak"', "choose from bank"),
        ("budget", "budgit", "budgit"),
        ('"linger", "pick"', '"lingre"', "no control 'lingre'"),
        ('fact = "held", at_least = 2', 'fact = "hold", at_least = 2', "no fact 'hold'"),
        (", at_least = 2", "", "needs at_least or at_most"),
        ("use_first = 2", "use_first = 99", "from 1 to 25"),
        ("budget = 60", 'budget = 60\nstart = [{do = "go", steps = 99999999}]', "may take 1,000,000 steps"),
        ("budget = 60", "budget = ", "line 12"),
    ],
)
def test_a_mistake_in_a_users_mission_is_named(home, old, new, cause):
    with pytest.raises(UserError, match=f"mine.toml: .*{cause}"):
        LiveAttempt(changed(home, old, new))
    assert catalogue()[-1].name == "own-mine"


values = st.sampled_from(
    ["0", "-1", "1.5", "nan", "true", '"x"', '"#. .#"', "[]", "[1, 2]", "{}", "2020-01-01"]
)
lines = st.builds(
    "{{do = '{}', {} = {}}}".format,
    st.sampled_from(["go", "linger", "pick", "show", "keep", "tune", "load", "switch", "state", "compare"]),
    st.sampled_from(["steps", "times", "by", "number", "picture", "at", "noise", "name"]),
    values,
)
keys = st.sampled_from(["cost", "unit", "seed", "data", "judge_every"])


@settings(max_examples=150)
@given(st.builds("start = [{}]".format, lines) | st.builds("{} = {}".format, keys, values))
def test_any_mission_file_starts_or_is_refused(home, line):
    try:
        attempt = LiveAttempt(changed(home, "budget = 60", f"budget = 60\n{line}"))
    except UserError:
        return
    attempt.session.do(Command("linger"))
    assert attempt.steps == 1
