import asyncio
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits

from tuisniff import Rule
from tuisniff.cli import main
from tuisniff.core.errors import UserError
from tuisniff.models.custom.files import Script, textbook
from tuisniff.sessions.setup import Setup
from tuisniff.studies.scorecard import card as cards
from tuisniff.studies.scorecard import running, tasks
from tuisniff.studies.scorecard.card import Card, Entrant, named, shelved
from tuisniff.studies.scorecard.lessons import one_to_one
from tuisniff.studies.scorecard.tasks import TASKS, score

KMEANS = textbook()["kmeans"].read_text()
LAST_LINE = len(KMEANS.splitlines()) + 1


class Deaf(Rule):
    def reset(self, neurons, inputs, rng):
        self.expectations = rng.choice([-1.0, 1.0], (neurons, inputs))

    def shout(self, x):
        return -abs(self.expectations - x).sum(axis=1)

    def learn(self, x, winner, rng):
        pass


def test_the_bundled_digits_are_those_of_scikit_learn_and_open_by_name():
    x, labels = load_digits(return_X_y=True)
    np.testing.assert_array_equal(tasks.load_digits()[0], x / 8 - 1)
    np.testing.assert_array_equal(tasks.load_digits()[1], labels)
    assert Setup.of("bank", path=Path("digits")).data["patterns"].shape == (1797, 8, 8)


def test_splitting_and_merging_both_cost():
    labels = np.array([0, 0, 1, 1])
    assert [one_to_one(np.array(n), labels) for n in ([5, 5, 2, 2], [0, 1, 2, 2], [3] * 4)] == [1, 0.75, 0.5]


@pytest.mark.parametrize("task", TASKS)
def test_a_rule_that_learns_nothing_is_far_behind(task):
    assert score(Deaf, task) < score("lasting", task) - 0.2


def test_lasting_is_within_three_points_of_the_textbook_on_clouds():
    means = {rule: np.mean([score(rule, "clouds", seed) for seed in range(5)]) for rule in ("lasting", "som")}
    assert means["lasting"] > means["som"] - 0.03


def test_only_named_files_and_those_in_the_users_folder_are_entered(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (home / "rules").mkdir(parents=True)
    for path in home / "rules" / "kept.py", tmp_path / "stray.py":
        path.write_text(f"open('ran', 'w')\n{KMEANS}")
    assert {entrant.name for entrant in shelved(own=True)} - {e.name for e in shelved(own=False)} == {"kept"}
    assert named("stray.py").rule.may_run()
    assert not Path("ran").exists()
    for typed, cause in ("stray", "no rule"), ("hopfield", "is a model"), ("gone.py", "not a Python file"):
        with pytest.raises(UserError, match=cause):
            named(typed)


def test_the_command_scores_a_file_and_tells_each_mistake_with_its_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cards, "shelved", lambda own: [Entrant("lasting", "lasting")])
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
    asyncio.run(running.fill(card := Card(entrants, [], 1), lambda: None))
    assert gone.mistakes == {"clouds": "its process died"}
    assert gone.score("drift") == loop.score("drift")
    assert list(loop.mistakes) == ["clouds"]
    assert all(words in loop.mistakes["clouds"] for words in (f"line {LAST_LINE + 1}", "endless loop"))
    assert (loop.score("drift") > 0.5, card.progress) == (True, 1)
