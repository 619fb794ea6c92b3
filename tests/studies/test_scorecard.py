import asyncio
import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits

from tests.in_process import InProcess
from tuisniff import PoolingRule, Rule
from tuisniff.cli import main
from tuisniff.core.errors import UserError
from tuisniff.core.workers import pool
from tuisniff.labs.sheet.measures import probe
from tuisniff.models.custom.files import Script, built_in, textbook
from tuisniff.sessions.setup import Setup
from tuisniff.studies.scorecard import bank, pooling, running, sheet
from tuisniff.studies.scorecard import card as cards
from tuisniff.studies.scorecard.card import Entrant, ScoreTable, cards_for, entrant_for, standard_entrants
from tuisniff.studies.scorecard.lessons import one_to_one
from tuisniff.studies.scorecard.tasks import score

KMEANS = textbook()["kmeans"].read_text()
LAST_LINE = len(KMEANS.splitlines()) + 1
CONTROL = Entrant("untrained", bank.SUITE.controls[0])  # the bank's JSON leaves it out


class Deaf(Rule):
    def reset(self, neurons, inputs, rng):
        self.expectations = rng.choice([-1.0, 1.0], (neurons, inputs))

    def shout(self, x):
        return -abs(self.expectations - x).sum(axis=1)

    def learn(self, x, winner, rng):
        pass


class Frozen(PoolingRule):
    """Always the same columns."""

    NEEDS = ()

    def respond(self, below, before, rng):
        return self.layer.response(np.arange(self.columns) < self.active_columns, 0, 0, 0)

    def learn(self, below, before, now, rng):
        pass


def alike(seed):
    """Every node answers vertical lines alone, so the map is very selective and perfectly smooth."""
    built = sheet.UntrainedSheet(seed=seed, threshold=5)
    upright = np.zeros(built.annulus.shape, np.float32)
    upright[:, len(upright) // 2] = 1
    built.synapses.set_incoming(
        np.tile(upright[built.annulus], (built.size**2, 1)), np.ones((built.size,) * 2, bool)
    )
    return built


def test_the_bundled_digits_are_those_of_scikit_learn_and_open_by_name():
    x, labels = load_digits(return_X_y=True)
    np.testing.assert_array_equal(bank.load_digits()[0], x / 8 - 1)
    np.testing.assert_array_equal(bank.load_digits()[1], labels)
    assert Setup.of("bank", path=Path("digits")).data["patterns"].shape == (1797, 8, 8)


def test_splitting_and_merging_both_cost():
    labels = np.array([0, 0, 1, 1])
    assert [one_to_one(np.array(n), labels) for n in ([5, 5, 2, 2], [0, 1, 2, 2], [3] * 4)] == [1, 0.75, 0.5]


@pytest.mark.parametrize("task", bank.SUITE.tasks)
def test_a_rule_that_learns_nothing_is_far_behind(task):
    assert score(Deaf, task) < score("lasting", task) - 0.2


@pytest.mark.parametrize("task", pooling.SUITE.tasks)
def test_frozen_columns_score_nothing(task, monkeypatch):
    monkeypatch.setattr(pooling, "SHOWINGS", 2)
    assert score(Frozen, task) == 0


@pytest.mark.parametrize("task", ["order", "steady", "unbroken"])
def test_forks_is_well_ahead_of_the_controls(task):
    untrained, _, plain_or = (partial(pooling.SUITE.score, control) for control in pooling.SUITE.controls)
    assert max(untrained(task, 0, {}), plain_or(task, 0, {})) < score("forks", task) - 0.2


@pytest.mark.parametrize("task", sheet.SUITE.tasks)
def test_sheets_that_are_silent_or_random_or_all_alike_score_next_to_nothing(task, monkeypatch):
    monkeypatch.setattr(sheet, "train", lambda built, *steps, **input: built)  # none of them learns
    run = sheet.SUITE.tasks[task].run
    if task != "heal":  # which wipes the weights that make them alike
        assert run(alike, 0) < 0.01
    assert run(sheet.UntrainedSheet, 0) < 0.05
    assert run(partial(sheet.UntrainedSheet, threshold=0), 0) < 0.15


def test_those_sheets_would_win_by_the_plain_measures():
    assert probe(alike(0)).formed
    assert probe(sheet.UntrainedSheet(threshold=0)).coverage > 0.5


def test_rivalry_heals_a_wiped_map_better_than_a_sheet_without_suppression():
    _, no_rivals = sheet.SUITE.controls
    assert sheet.SUITE.score(no_rivals, "heal", 0, {}) < score("rivalry", "heal") - 0.2


def test_each_kind_of_rule_that_is_named_gets_its_own_card(home):
    def entered(*choices):
        return {card.suite.kind.lab: [each.label for each in card.entrants] for card in cards_for(choices)}

    assert list(entered()) == list(entered("stack")) == ["bank"]
    (home / "rules").mkdir(parents=True)
    (home / "rules" / "kept.py").write_text(built_in("rivalry").text)
    assert list(entered()) == ["bank", "sheet"]
    assert entered("sheet") == {"sheet": ["rivalry", "kept", "(untrained)", "(no rivals)"]}
    assert entered("union", "rivalry") == {
        "pooling": ["union", "hold", "segments", "forks", "lexicon", "(untrained)", "(none)", "(plain OR)"],
        "sheet": ["rivalry", "(untrained)", "(no rivals)"],
    }
    for choice in "series", "layers", "errormap":
        with pytest.raises(UserError, match="has no scorecard"):
            cards_for([choice])


def test_the_command_scores_a_pooling_file_beside_a_control(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(pool, "Pool", InProcess)
    monkeypatch.setattr(pooling, "SHOWINGS", 8)
    monkeypatch.setattr(
        cards, "standard_entrants", lambda suite, own: [Entrant("plain OR", suite.controls[-1])]
    )
    (tmp_path / "mine.py").write_text(built_in("forks").text)
    assert main(["score", str(tmp_path / "mine.py"), "--seeds", "1", "--json"]) == 0
    mine, control = json.loads(capsys.readouterr().out)
    assert (mine["lab"], mine["control"], control["control"]) == ("pooling", False, True)
    assert mine["scores"]["middle"] == score("forks", "middle") > control["scores"]["middle"]


def test_lasting_is_within_three_points_of_the_textbook_on_clouds():
    means = {rule: np.mean([score(rule, "clouds", seed) for seed in range(5)]) for rule in ("lasting", "som")}
    assert means["lasting"] > means["som"] - 0.03


def test_only_named_files_and_those_in_the_users_folder_are_entered(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (home / "rules").mkdir(parents=True)
    for path in home / "rules" / "kept.py", tmp_path / "stray.py":
        path.write_text(f"open('ran', 'w')\n{KMEANS}")
    with_own, without = (
        {entrant.name for entrant in standard_entrants(bank.SUITE, own)} for own in (True, False)
    )
    assert with_own - without == {"kept"}
    assert entrant_for("stray.py").rule.may_run()
    assert not Path("ran").exists()
    for typed, cause in ("stray", "no rule"), ("hopfield", "is a model"), ("gone.py", "not a Python file"):
        with pytest.raises(UserError, match=cause):
            entrant_for(typed)


def test_the_command_scores_a_file_and_tells_each_mistake_with_its_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        cards, "standard_entrants", lambda suite, own: [Entrant("lasting", "lasting"), CONTROL]
    )
    Path("json.py").write_text("raise SystemExit")  # a worker must not import from here
    Path("mine.py").write_text(KMEANS + "        print(1); x[20] if len(x) < 64 else self.wins[64]\n")
    Path("typo.py").write_text(KMEANS + "    def (\n")
    assert main(["score", "mine.py", "typo.py", "--seeds", "1", "--json"]) == 1
    printed, said = capsys.readouterr()
    mine, typo, lasting = json.loads(printed)
    assert set(mine["mistakes"]) == {"digits", "classes", "clouds"}
    assert mine["scores"]["noise"] == mine["values"]["noise"][0] == score("kmeans", "noise")
    assert (mine["mean"], typo["scores"]["rote"], lasting["mean"] > 0.9) == (None, None, True)
    assert f"mine, in digits, classes: mine.py, line {LAST_LINE}" in said
    assert f"typo, in every task: typo.py, line {LAST_LINE}" in said
    assert "Traceback" not in said


def test_an_endless_loop_or_a_dead_worker_spoils_only_its_own_task(monkeypatch):
    monkeypatch.setattr(running, "MOST_WORKERS", 1)
    hasty = "import tuisniff.models.custom.runner as r; r.PATIENCE = 0.5\n"
    texts = {
        "gone": f"import os\n{KMEANS}        if len(x) == 16: os._exit(0)\n",
        "loop": f"{hasty}{KMEANS}        while len(x) == 16: pass\n",
    }
    gone, loop = entrants = [Entrant(name, Script(name, text, trusted=True)) for name, text in texts.items()]
    asyncio.run(running.fill(card := ScoreTable(entrants, [], 1), lambda: None))
    assert gone.mistakes == {"clouds": "its process died"}
    assert gone.score("drift") == loop.score("drift")
    assert list(loop.mistakes) == ["clouds"]
    assert all(words in loop.mistakes["clouds"] for words in (f"line {LAST_LINE + 1}", "endless loop"))
    assert (loop.score("drift") > 0.5, card.progress) == (True, 1)
