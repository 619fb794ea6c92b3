import csv
import gc
import json
import tempfile
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from tests.in_process import InProcess
from tests.studies.kinds import KINDS, MENDED, STARTER
from tuisniff.cli import main
from tuisniff.core import heartbeat
from tuisniff.core.workers import pool
from tuisniff.core.workers.pool import Pool
from tuisniff.labkit.commands import Command
from tuisniff.models.custom.files import Script
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.missions import handing_in, starting
from tuisniff.studies.missions.duel import LOOK, Duel
from tuisniff.studies.missions.format import read_mission
from tuisniff.studies.missions.rule import YOURS, RuleAssignment


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for kind, text in KINDS.items():
        Path(f"{kind}.toml").write_text(text)


@pytest.fixture
def marks(capsys, monkeypatch):
    monkeypatch.setattr(pool, "Pool", InProcess)

    def marks(line):
        assert main(["mark", *line.split(), "in", "--json"]) == 0
        return {row["file"]: row for row in json.loads(capsys.readouterr().out)}

    return marks


def hand(name, saved):
    savefile.save(saved, Path(f"in/{name}"))


@pytest.mark.parametrize("kind", KINDS)
def test_what_is_handed_in_gets_the_stars_that_it_earned(marks, kind):
    attempt = starting.solve(Path(f"{kind}.toml"), trust=True)
    handing_in.hand_in(attempt).rename("in/a.sniff")
    row = marks(f"{kind}.toml --trust")["a.sniff"]
    assert (row["stars"], row["cost"]) == (3, attempt.outcome.cost)


def test_no_stored_state_or_setting_is_believed_and_each_bad_entry_gets_its_own_row(marks):
    honest, slow = starting.solve(Path("play.toml")), starting.begin(Path("play.toml"))
    slow.play([{"do": "pick", "by": 1}, {"do": "linger", "times": 3}, {"do": "pick", "number": 1}])
    slow.play(slow.mission.solution)
    slow.answer = "=1+1\x1b[2J"
    hand("slow", slow.session.as_saved())
    for name, settings, commands in [
        ("tuned", {}, [Command("tune", {"noise": 1})]),
        ("rigged", {"min_confidence": 0.8}, []),
    ]:
        cheat = Session(Setup.of("bank", settings=settings))
        cheat.do(*commands, Command("linger"))
        hand(name, replace(cheat.as_saved(), play=honest.session.as_saved().play))
    hand("foreign", starting.solve(Path("lesson.toml")).session.as_saved())
    Path("in/essay.txt").write_text("My essay")
    rows = marks("play.toml --out marks.csv")
    assert {name: row["stars"] for name, row in rows.items() if row["stars"]} == {"slow": 2}
    causes = {
        "tuned": "does not allow",
        "rigged": "sure of white",
        "foreign": "another mission",
        "essay.txt": "not a",
    }
    assert all(cause in rows[name]["problem"] for name, cause in causes.items())
    assert [row["answer"] for row in csv.DictReader(Path("marks.csv").read_text().splitlines())][
        3
    ] == "'=1+1 [2J"


def test_no_mark_depends_on_what_was_marked_before(marks):
    start = 'start = [{ do = "tune", noise = 20 }, { do = "linger", times = 2 }]\n'
    Path("play.toml").write_text(start + KINDS["play"])
    won = starting.solve(Path("play.toml"))
    hand("a", won.session.as_saved())
    hand("b", starting.begin(Path("play.toml")).session.as_saved())
    hand("c", won.session.as_saved())
    assert [row["cost"] for row in marks("play.toml").values()] == [won.outcome.cost, None, won.outcome.cost]


@pytest.mark.parametrize("kind", KINDS)
def test_marking_leaves_no_session_for_the_garbage_collector(marks, kind):
    def sessions():
        return sum(type(thing) is Session for thing in gc.get_objects())

    hand("a", starting.solve(Path(f"{kind}.toml"), trust=True).session.as_saved())
    marks(f"{kind}.toml --trust")  # after which the mission's start is cached
    gc.collect()
    gc.disable()
    try:
        before = sessions()
        marks(f"{kind}.toml --trust")
        assert sessions() == before
    finally:
        gc.enable()


def hand_code(name, text):
    exam = RuleAssignment(Path("rule.toml"), None, Script(YOURS, STARTER, None, True))
    exam.answer = f"By {name}"
    saved = exam.session.as_saved()
    saved.setup.scripts[YOURS].text = text
    hand(name, saved)


def test_students_code_runs_only_with_trust(marks):
    hand_code("a", "open('ran', 'w').close()" + MENDED)
    assert "--trust" in marks("rule.toml")["a"]["problem"]
    assert not Path("ran").exists()
    assert marks("rule.toml --trust")["a"]["stars"] == 2


def test_one_students_code_cannot_spoil_the_mark_of_another(marks, monkeypatch):
    monkeypatch.setattr(pool, "Pool", partial(Pool, 1))
    hand_code("a", "import os; os.write(1, b'noise'); os._exit(0)")
    hand_code("b", "import tuisniff.studies.missions.assignment as it; it.Assignment.evaluate = None; 1 / 0")
    hand_code("c", MENDED)
    a, b, c = marks("rule.toml --trust").values()
    assert (a["problem"], a["answer"]) == ("its process died", "By a")
    assert "ZeroDivisionError" in b["problem"]
    assert (c["stars"], c["answer"]) == (3, "By c")


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_mission_shows_its_progress_as_it_is_played(marks, monkeypatch, kind):
    hand("a", starting.solve(Path(f"{kind}.toml"), trust=True).session.as_saved())
    beats = []
    monkeypatch.setattr(heartbeat, "beat", lambda: beats.append(None))
    marks(f"{kind}.toml --trust")
    assert len(beats) >= 3


def test_a_long_answer_is_kept_whole_and_as_text(marks, capsys):
    won = starting.solve(Path("play.toml"))
    won.answer = "=1, “two”\n\n\tthree\u00a0" + "é" * 99_000 + "\nThe end"
    hand("a", won.session.as_saved())
    assert marks("play.toml --out marks.csv")["a"]["answer"] == won.answer
    with Path("marks.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["answer"] for row in csv.DictReader(file)] == [f"'{won.answer}"]
    main(["mark", "play.toml", "in"])
    (line,) = capsys.readouterr().out.splitlines()
    assert f"--out or --json has all {len(won.answer):,} characters" in line


def test_a_win_in_a_zip_gets_its_stars_and_nothing_is_left_unpacked(marks, monkeypatch, tmp_path):
    Path("scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    won = handing_in.hand_in(starting.solve(Path("play.toml")))
    with zipfile.ZipFile("in/ann.zip", "w") as archive:
        archive.write(won, "week 1/won.sniff")
    assert marks("play.toml")["ann.zip/week 1/won.sniff"]["stars"] == 3
    assert not any(Path("scratch").iterdir())


def test_a_mission_that_cannot_be_begun_is_the_teachers_mistake(capsys):
    hand("a", starting.solve(Path("play.toml")).session.as_saved())
    Path("play.toml").write_text(KINDS["play"].replace("sureness", "joy"))
    assert main(["mark", "play.toml", "in"]) == 1
    assert "no fact 'joy'" in capsys.readouterr().err


def test_a_lesson_is_judged_on_other_seeds_and_on_both_costs():
    lesson = starting.begin(Path("lesson.toml"))
    lesson.play(lesson.mission.solution[1:])
    assert (lesson.outcome, lesson.plan()) == (None, ["Linger on #1 ×8", "#2 black ×8"])
    assert lesson.evaluate() == (1, 16, 4, 5)
    lesson.session.seek(lesson.session.timeline.moment_at(10))
    assert (lesson.evaluate().stars, lesson.shortcomings()) == (0, ["held: 1, needs 2"])


def test_a_duel_is_fresh_each_time_and_the_network_wins_if_you_wait():
    assert len({Duel(Path("duel.toml")).session.lab.seed for _ in range(3)}) == 3
    duel = Duel(Path("duel.toml"), 5)
    while not duel.outcome:
        duel.move(LOOK)
    assert (duel.wins, duel.outcome.stars) == ([False] * 2, 0)


@pytest.mark.parametrize("options", [[], ["--kind", "rule"]])
def test_a_new_mission_is_solved_by_the_command_that_it_suggests(capsys, options):
    assert main(["new", "mission", "week1/mine", *options]) == 0
    check = capsys.readouterr().out.split("`")[3]
    assert main(check.split()[1:]) == 0
    assert "3 stars" in capsys.readouterr().out


def test_the_starter_of_a_new_rule_mission_does_not_win():
    main(["new", "mission", "mine", "--kind", "rule"])
    path = Path("mine.toml")
    starter = Script(YOURS, read_mission(path).starter, None, trusted=True)
    assert RuleAssignment(path, script=starter).evaluate().stars == 0
