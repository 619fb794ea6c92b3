"""Missions and rule files, in every lab that has them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from tests.in_process import InProcess
from tests.studies.kinds import mission_in
from tuisniff.cli import main
from tuisniff.core.errors import UserError
from tuisniff.core.state import nest
from tuisniff.core.workers import pool
from tuisniff.labkit.commands import Command
from tuisniff.labs import LABS
from tuisniff.models.custom.files import Script, built_in, textbook
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.missions import handing_in, starting
from tuisniff.studies.missions.assignment import UNSEEN
from tuisniff.studies.missions.format import Quantity, read_mission
from tuisniff.studies.missions.rule import YOURS, RuleAssignment
from tuisniff.studies.scorecard.tasks import score

pytestmark = pytest.mark.usefixtures("unwatched")

NONE = built_in("none").text
FORKS = built_in("forks").text
RIVALRY = built_in("rivalry").text
HOPFIELD = textbook()["hopfield"].read_text()
WITH_FILES = [name for name, entry in LABS.items() if hasattr(entry.lab_class, "KIND")]


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pool, "Pool", InProcess)
    Path("in").mkdir()


def write(lab, condition, starter="", mended="", more=""):
    path = Path("task.toml")
    path.write_text(mission_in(lab, condition, starter, mended, more))
    return path


def exam_of(path, text):
    return RuleAssignment(path, None, Script(YOURS, text, None, True))


def marks(capsys):
    assert main(["mark", "task.toml", "in", "--trust", "--json"]) == 0
    return {row["file"]: row for row in json.loads(capsys.readouterr().out)}


@pytest.mark.parametrize(
    ("lab", "condition", "starter", "mended", "trial"),
    [
        ("pooling", 'fact = "score", of = { task = "middle" }, at_least = 0.8', NONE, FORKS, 1),
        ("sheet", 'fact = "selectivity", at_least = 0.25', RIVALRY.replace("0.012", "0.0"), RIVALRY, 1500),
        ("model", 'fact = "mended", at_least = 0.5', HOPFIELD.replace("(0.5,", "(0.0,"), HOPFIELD, 100),
    ],
    ids=["pooling", "sheet", "model"],
)
def test_only_the_mended_file_earns_stars_when_it_is_marked(capsys, lab, condition, starter, mended, trial):
    path = write(lab, condition, starter, mended, f'trial = [{{ do = "go", steps = {trial} }}]')
    handing_in.hand_in(exam_of(path, mended)).rename("in/mended")
    handing_in.hand_in(exam_of(path, starter)).rename("in/idle")
    rows = marks(capsys)
    assert (rows["mended"]["stars"], rows["idle"]["stars"]) == (3, 0)
    assert "does not meet the goal" in rows["idle"]["problem"]


@pytest.mark.parametrize("lab", WITH_FILES)
def test_a_rule_mission_runs_the_players_file_in_every_lab(lab):
    kind = LABS[lab].lab_class.KIND
    text = (
        built_in(kind.default).text + "\n    def learn(self, *arguments):\n        raise KeyError('mine')\n"
    )
    path = write(lab, 'fact = "noise", at_least = 0', text, text, 'trial = [{ do = "go", steps = 3 }]')
    with pytest.raises(UserError, match=r"yours\.py, line .*mine"):
        starting.solve(path, trust=True)


def test_a_lead_is_over_the_rule_that_the_teacher_names():
    condition = 'fact = "lead", of = { task = "prefix", over = "none" }, at_least = 0.5'
    exam = exam_of(write("pooling", condition, NONE), FORKS)
    assert exam.evaluate().stars == 3
    assert exam.values == [score("forks", "prefix", UNSEEN) - score("none", "prefix", UNSEEN)]


def test_the_anomaly_labs_score_is_its_own_measure():
    text = built_in("errormap").text
    exam = exam_of(write("anomaly", 'fact = "score", at_least = 0', text), text)
    assert exam.value(exam.conditions[0]) == exam.session.lab.measures()["score"]


@pytest.mark.parametrize(
    ("lab", "fact", "starter", "more", "cause"),
    [
        ("series", '"alarms"', NONE, "", "no rule mission"),
        ("sheet", '"formed"', NONE, "", "extends SheetRule"),
        ("pooling", '"score", of = { task = "clouds" }', NONE, "", "no task 'clouds'; choose from order"),
        ("pooling", '"score", of = { tusk = "order" }', NONE, "", "not 'tusk'"),
        ("pooling", '"lead", of = { over = "lasting" }', NONE, "", "not 'lasting'"),
        ("layers", '"score"', built_in("emulation").text, "", "has no scorecard"),
        ("pooling", '"prefix"', NONE, 'trial = [{ do = "tune", rule = "forks" }]', "may set rule"),
    ],
    ids=lambda value: value[:12],
)
def test_a_teachers_mistake_is_told_as_the_file_is_read(lab, fact, starter, more, cause):
    with pytest.raises(UserError, match=cause):
        read_mission(write(lab, f"fact = {fact}, at_least = 1", starter, more=more))


def test_a_switch_to_a_better_rule_or_a_file_of_another_kind_earns_nothing(capsys):
    path = write(
        "pooling", 'fact = "stability", at_least = 0.5', NONE, more='trial = [{ do = "go", steps = 640 }]'
    )
    switched = exam_of(path, NONE)
    switched.session.do(Command("tune", {"rule": "forks"}))
    switched.session.advance(640)
    assert switched.session.lab.measures()["stability"] > 0.5
    assert switched.evaluate().stars == 0
    handing_in.hand_in(switched).rename("in/switched")

    foreign = exam_of(path, NONE).session.as_saved()
    foreign.setup.scripts[YOURS].text = RIVALRY
    savefile.save(foreign, Path("in/foreign"))
    rows = marks(capsys)
    assert (rows["switched"]["stars"], rows["foreign"]["stars"]) == (0, 0)


def test_a_rule_cannot_choose_its_own_input():
    path = write("pooling", 'fact = "span", at_least = 2', FORKS)
    with pytest.raises(UserError, match=r"line \d+.*a parameter called dwell"):
        exam_of(path, FORKS + "\n    dwell = param(8)\n")


def test_a_model_cannot_give_itself_the_labs_mark():
    path = write("model", 'fact = "mended", at_least = 0.5', HOPFIELD)
    boasting = HOPFIELD.replace('"recalled":', '"mended": 1, "recalled":')
    with pytest.raises(UserError, match="the lab must measure mended"):
        exam_of(path, boasting.replace('"Recall"', '"Guess"')).evaluate()
    idle = exam_of(path, boasting.replace("self.recall(x)", "x"))
    assert idle.value(Quantity(fact="mended")) == 0


@pytest.mark.parametrize("kind", ["play", "lesson"])
def test_a_choice_of_rules_is_among_the_bundled_ones_whatever_the_marker_has(capsys, home, kind):
    more = f'kind = "{kind}"\ncontrols = ["go", "rule", "load"]\nsettings = {{ rule = "none" }}\nbudget = 640'
    write("pooling", 'fact = "stability", at_least = 0.5', more=more)
    (home / "rules").mkdir(parents=True)
    (home / "rules" / "mine.py").write_text(FORKS)

    def hand(name, command):
        """The moves are made outside the mission, and passed off as an attempt at it."""
        session = Session(Setup.of("pooling", settings={"rule": "mine"}))
        session.do(command)
        session.advance(640)
        savefile.save(replace(session.as_saved(), play={"title": "Task"}), Path("in", name))

    data = nest("data", Setup.of("pooling").data)
    hand("bundled", Command("tune", {"rule": "forks"}))
    hand("own", Command("tune", {"rule": " Mine"}))
    hand("loaded", Command("load", data | {"settings.rule": "mine"}))
    rows = marks(capsys)
    assert rows["bundled"]["stars"] == 3
    for name in "own", "loaded":
        assert "only the bundled rules" in rows[name]["problem"]


def test_a_hand_ins_own_script_is_neither_run_nor_believed(capsys):
    more = 'controls = ["go", "rule"]\nsettings = { use_first = 2 }\nbudget = 60'
    path = write("bank", 'fact = "held", at_least = 2', more=more)
    attempt = starting.begin(path)
    attempt.session.do(Command("tune", {"rule": "som"}))
    attempt.session.advance(60)
    saved = attempt.session.as_saved()
    savefile.save(saved, Path("in/honest"))
    saved.setup.scripts["som"].text = "open('ran', 'w').close()\n" + textbook()["kmeans"].read_text()
    savefile.save(saved, Path("in/swapped"))
    rows = marks(capsys)
    assert rows["swapped"] | {"file": "honest"} == rows["honest"]
    assert not Path("ran").exists()
