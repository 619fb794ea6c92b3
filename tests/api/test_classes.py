import math
import os
import runpy
import subprocess
import sys
from functools import cache, wraps
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

import tuisniff
from tests.custom.conftest import RULE
from tuisniff import Mistake, Rule, UserError, param
from tuisniff.cli import main
from tuisniff.core.files import bundled
from tuisniff.models.custom.classes import LiveScript, script_of
from tuisniff.models.custom.parameters import RuleMeta

SPREAD = 0.1
WEIGHTS = np.linspace(0.5, 1, 25, dtype=np.float32)
SHAPES = {"soft": (expit, 2.0), "sharp": (lambda value: value, math.inf)}


@cache
def doubled(number):
    return 2 * number


def distances(centres, x, power=2):
    """A docstring
    of two lines."""
    return (WEIGHTS * abs(centres - x) ** power).sum(axis=1)


class Nearest:
    def shout(self, x):
        return -distances(self.expectations, x)


class Parent(Nearest, Rule):
    rate = param(0.1, "How far the winner moves", 0, 1)

    def reset(self, neurons: int, inputs: int, rng: "np.random.Generator"):
        self.expectations = rng.uniform(-SPREAD, doubled(SPREAD), (neurons, inputs))

    @property
    def pull(self):
        squash, most = SHAPES["soft"]
        pull = np.array(squash(self.rate))
        np.add(pull, 0.01, out=pull)
        return min(pull, most)

    def learn(self, x, winner, rng):
        self.expectations[winner] += self.pull * (x - self.expectations[winner])


def child_of(parent, keep):
    class Child(parent):
        rate = 0.4

        def learn(self, x, winner, rng):
            super().learn(x, winner, rng)
            self.expectations *= keep  # a comment that a save keeps

    return Child


def replays(path):
    return main(["replay", path, "--check", "--trust"]) == 0


def test_a_class_learns_as_it_does_alone_and_its_save_replays_for_someone_else(elsewhere):
    child = child_of(Parent, 0.99)
    pattern = np.linspace(-1, 1, 25)
    run = tuisniff.run(child, 20, data=[pattern])
    bank = tuisniff.NeuronBank(rule=child)
    bank.ponder([pattern] * 20)
    assert (run.learner.expectations == bank.expectations).all()
    assert "# a comment that a save keeps" in script_of(child).text

    run.save("a.sniff")
    elsewhere()
    with pytest.raises(UserError, match="trust=True"):
        tuisniff.load("a.sniff")
    assert tuisniff.load("a.sniff", trust=True).go(5).digest == run.go(5).digest
    assert replays("a.sniff")


def test_a_run_keeps_the_values_that_it_began_with(monkeypatch):
    earlier = tuisniff.run("bank", rule=Parent)
    expected = tuisniff.run(Parent, 9).digest
    monkeypatch.setitem(SHAPES, "soft", (expit, 0.01))
    assert earlier.go(9).digest == expected != tuisniff.run(Parent, 9).digest


def test_two_classes_of_one_name_share_a_history():
    run = tuisniff.run(child_of(Parent, 0.9), 5)
    with pytest.warns(UserWarning, match="afresh"):
        run.tune(rule=child_of(Parent, 0.5))
    run.go(5).save("a.sniff")
    assert run.settings["rule"] == "child-2"
    assert replays("a.sniff")


def last_class_in(path):
    return [value for value in runpy.run_path(str(path)).values() if isinstance(value, RuleMeta)][-1]


@pytest.mark.parametrize("path", sorted(bundled("rules").glob("*.py")), ids=lambda path: path.stem)
def test_the_class_of_each_bundled_file_can_be_written_out(path):
    rule = last_class_in(path)
    script = script_of(rule)
    assert not isinstance(script, LiveScript), script.obstacle
    assert (script.kind, script.load().PARAMETERS) == (rule.KIND, rule.PARAMETERS)


def test_a_class_opens_its_own_lab_whatever_comes_first_among_its_parents():
    class Idle:
        def learn(self, x, rng):
            self.steps += 1

    class Mine(Idle, tuisniff.Model):
        def reset(self, inputs, rng):
            self.steps = 0

        def pictures(self, x):
            return {"Input": x}

        def measures(self, patterns):
            return {"seen": self.steps}

    tuisniff.run(Mine, 7).save("a.sniff")
    run = tuisniff.load("a.sniff", trust=True)
    assert (run.lab, run.measures) == ("model", {"seen": 7})


def test_a_classifier_learns_labelled_points_in_any_units():
    class Means(tuisniff.Classifier):
        def reset(self, inputs, classes, rng):
            self.means = np.zeros((classes, inputs))

        def shout(self, x):
            return -((self.means - x) ** 2).sum(axis=1)

        def learn(self, x, label, rng):
            self.means[label] += 0.1 * (x - self.means[label])

    labels = np.arange(100) % 2
    points = np.random.default_rng(0).normal(size=(100, 2)) + 1000 + 9 * labels[:, None]
    run = tuisniff.run(Means, 100, data=(points, labels))
    assert run.measures["accuracy"] == 1 > run.untrained["accuracy"]
    assert run.learner.respond(run.inputs).tolist() == labels.tolist()
    assert run.learner.means.shape == (2, 2)
    with pytest.raises(UserError, match="no labels"):
        tuisniff.run(Means, data=points)


def test_a_memory_may_be_a_class_and_reads_a_list_of_words():
    class Pairs(tuisniff.Memory):
        def reset(self, rng):
            self.counts = np.ones((self.symbols, self.symbols))

        def rest(self):
            self.last = 0

        def step(self, symbol, learning, rng):
            if learning:
                self.counts[self.last, symbol] += 1
            self.last = symbol
            return [symbol], self.counts[symbol]

    options = {"data": ["cat", "dog"] * 200, "columns": 100}
    run = tuisniff.run("pooling", 60, memory=Pairs, **options)
    run.save("a.sniff")
    assert run.digest == tuisniff.run(Pairs, 60, **options).digest
    assert run.digest == tuisniff.load("a.sniff", trust=True).digest


def test_a_class_that_keeps_a_log_fills_it_and_says_why_it_cannot_be_saved():
    winners = []

    class Logging(Parent):
        def learn(self, x, winner, rng):
            winners.append(winner)

    run = tuisniff.run(Logging, 12)
    assert len(winners) == 12
    with pytest.raises(UserError, match=r"cannot be saved.*it changes winners"):
        run.save("a.sniff")
    assert not Path("a.sniff").exists()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (["self.count += 1", "global LAST; LAST = x"], "changes LAST"),
        (
            ["self.rate * (", "CHANCE.random() * (", "class", "CHANCE = np.random.default_rng(0)\nclass"],
            "Generator",
        ),
        (
            ["self.count += 1", "helpers.count", "import numpy", "import helpers\nimport numpy"],
            "your module helpers",
        ),
        (
            [
                "winner, rng)",
                "winner, rng, k=K)",
                "class",
                "K = 1\nclass",
                "[winner])\n",
                "[winner])\nK = 2\n",
            ],
            "from K",
        ),
    ],
)
def test_what_cannot_be_written_out_runs_and_is_named(write, monkeypatch, changes, words):
    Path("helpers.py").write_text("count = 1")
    monkeypatch.syspath_prepend(Path.cwd())
    run = tuisniff.run(last_class_in(write(*changes)), 5)
    with pytest.raises(UserError, match=words):
        run.save("a.sniff")


def halved(function):
    return lambda *arguments: function(*arguments) / 2


def halved_openly(function):
    return wraps(function)(halved(function))


def test_a_decorator_is_applied_once():
    class Hidden(Parent):
        @halved
        def half(self):
            return 1

    class Open(Parent):
        @halved_openly
        def half(self):
            return 1

    assert [script_of(rule).load()().half() for rule in (Hidden, Open)] == [0.5, 0.5]
    assert [isinstance(script_of(rule), LiveScript) for rule in (Hidden, Open)] == [True, False]


def test_a_file_that_was_edited_after_its_import_is_not_taken_for_the_class(write):
    rule = last_class_in(write())
    expected = tuisniff.run("mine.py", 9).digest
    write("] += self.rate", "] -= self.rate")
    run = tuisniff.run(rule, 9)
    assert run.digest == expected
    with pytest.raises(UserError, match="load it again"):
        run.save("a.sniff")


def test_a_mistake_quotes_its_line_and_leaves_the_run_before_it(write):
    run = tuisniff.run(last_class_in(write(more="1 / (50 - self.count)")))
    with pytest.raises(Mistake, match=r"`1 / \(50 - self.count\)`: ZeroDivisionError"):
        run.go(100)
    assert run.step == 49


RUN_AND_SAVE = "import tuisniff; run = tuisniff.run(Mine, 20); print(run.digest); run.save('a.sniff')\n"


def test_a_class_in_a_command_is_saved(write):
    said = subprocess.run([sys.executable, "-c", RULE + RUN_AND_SAVE, "more"], capture_output=True, text=True)
    assert said.stdout.strip() == tuisniff.run(write(), 20).digest, said.stderr
    assert replays("a.sniff")


def test_a_class_at_the_prompt_runs_and_is_saved_or_says_why_not(write):
    typed = RULE.replace("\n\n ", "\n ") + "\n" + RUN_AND_SAVE
    said = subprocess.run([sys.executable, "-i"], input=typed, capture_output=True, text=True)
    assert said.stdout.strip() == tuisniff.run(write(), 20).digest, said.stderr
    assert "keeps no text of what is typed" in said.stderr or replays("a.sniff")


def test_classes_in_a_notebook_are_saved(write):
    pytest.importorskip("IPython")
    cells = [
        RULE.replace("Mine", "Base").replace("self.rate *", "half(2 * self.rate) *"),
        "%xmode Plain\ndef half(number):\n    return number / TWO",
        "TWO = 2\nclass Mine(Base):\n    pass",
        RUN_AND_SAVE,
    ]
    program = f"import IPython\nfor cell in {cells}: IPython.InteractiveShell.instance().run_cell(cell)"
    environment = os.environ | {"IPYTHONDIR": "ipython"}
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=environment)
    assert tuisniff.run(write(), 20).digest in said.stdout, said.stdout
    assert replays("a.sniff")
