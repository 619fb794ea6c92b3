import csv
import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tuisniff
from tests.in_process import InProcess
from tests.terminal import Terminal
from tuisniff import UserError
from tuisniff.cli import main
from tuisniff.labs.bank.lab import BankLab

FROZEN = Path(__file__).parent.parent / "sessions" / "frozen"


@pytest.fixture
def command(capsys):
    def command(line):
        assert main([*line.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return command


@pytest.mark.parametrize(
    ("line", "lab", "options"),
    [
        ("bank --data digits --seed 3 --set rule=som", "bank", {"data": "digits", "seed": 3, "rule": "som"}),
        ("mine.py --set rate=0.3 --set noise=15%", Path("mine.py"), {"rate": 0.3, "noise": 15}),
        ("sheet --size 32", "sheet", {"size": 32}),
        ("stack --set reward=on", "stack", {"reward": True}),
        ("hopfield", "model", {}),
    ],
)
def test_the_command_line_gives_the_same_run(command, write, line, lab, options):
    write()
    printed = command(f"run {line} --steps 30")
    run = tuisniff.run(lab, steps=10, **options).go(20)
    assert printed == {"lab": run.lab, "step": run.step, "digest": run.digest, "measures": run.measures}


def test_a_sweep_gives_the_same_measures(monkeypatch):
    monkeypatch.setattr("tuisniff.core.workers.pool.Pool", InProcess)
    assert (
        main(["sweep", "som", "--vary", "noise=40", "--seeds", "2", "--steps", "30", "--out", "a.csv"]) == 0
    )
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    expected = [tuisniff.run("som", 30, seed=seed, noise=40).measures["mismatch"] for seed in (0, 1)]
    assert [float(row["mismatch"]) for row in rows] == pytest.approx(expected, rel=1e-4)


def test_a_save_goes_on_in_python_or_on_the_command_line(command):
    run = tuisniff.run("bank", 20, noise=20)
    assert run.save("a.sniff") is None
    printed = command("run --resume a.sniff --steps 20 --set noise=30 --save 1")
    loaded = tuisniff.load(Path("a.sniff"))
    assert loaded.curves.equals(run.curves)
    assert loaded.tune(noise=30).go(20).digest == printed["digest"] == tuisniff.load(1).digest
    assert tuisniff.load(loaded.save("a.sniff")).step == 20  # the save that it replaced


def test_the_curves_are_the_measures_along_the_way():
    run = tuisniff.run("bank", 60, noise=30)
    curves = run.curves
    assert list(curves) == ["step", *run.measures]
    assert curves.index.tolist() == curves["step"].tolist()
    for step in 0, 7, 60:
        measures = tuisniff.run("bank", step, noise=30).measures
        assert curves.loc[step].to_dict() == pytest.approx({"step": step} | measures)
    assert run.untrained["accuracy"] < run.measures["accuracy"]


def test_a_compared_save_has_curves_for_both_sides():
    run = tuisniff.load(FROZEN / "2-compared.sniff")
    assert "b_accuracy" in run.measures
    assert run.curves.iloc[-1].to_dict() == pytest.approx({"step": run.step} | run.measures)


def test_nothing_done_to_the_learner_or_by_an_export_changes_the_run():
    run = tuisniff.run("bank", 20, noise=20)
    assert not run.learner.naive.all()
    run.learner.brainwash()
    run.export("early.npz", step=5)
    run.export("now.csv")
    assert (
        np.load("early.npz")["expectations"] == tuisniff.run("bank", 5, noise=20).learner.expectations
    ).all()
    assert pd.read_csv("now.csv")["accuracy"].tolist() == pytest.approx(run.curves["accuracy"].tolist())
    assert run.go(5).digest == tuisniff.run("bank", 25, noise=20).digest


def test_a_pickled_run_goes_on_alike_and_apart(write):
    run = tuisniff.run(write(), 10)
    copy = pickle.loads(pickle.dumps(run)).go(5)
    assert run.step == 10
    assert copy.digest == run.go(5).digest


def test_an_interrupted_run_is_left_whole(monkeypatch):
    def learn_and_interrupt(lab, inputs):
        learn(lab, inputs)
        if lab.step >= 20:
            monkeypatch.setattr(BankLab, "learn", learn)
            raise KeyboardInterrupt

    learn = BankLab.learn
    run = tuisniff.run("bank", noise=20)
    monkeypatch.setattr(BankLab, "learn", learn_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        run.go(100)
    assert run.go(50 - run.step).digest == tuisniff.run("bank", 50, noise=20).digest


def test_saved_code_runs_only_with_trust_even_for_its_author(write):
    run = tuisniff.run(write("import numpy", "open('ran', 'w').close()\nimport numpy"), 5)
    run.save("a.sniff")
    Path("ran").unlink()
    for trust in False, "no":
        with pytest.raises(UserError, match=r"mine\.py.*trust=True"):
            tuisniff.load("a.sniff", trust)
    assert not Path("ran").exists()
    assert tuisniff.load("a.sniff", trust=True).digest == run.digest


def test_a_bundled_rule_needs_no_trust(elsewhere):
    tuisniff.run("kmeans", 5).save("a.sniff")
    elsewhere()
    assert tuisniff.load("a.sniff").step == 5


def test_it_warns_of_code_that_will_not_replay_and_of_starting_afresh(write):
    with pytest.warns(UserWarning, match="np.random.rand is not repeatable"):
        run = tuisniff.run(write(more="np.random.rand()"))
    with pytest.warns(UserWarning, match="started afresh with rule som"):
        run.tune(rule="som", radius=2)
    assert run.settings["radius"] == 2


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tuisniff.run("bnak"), "choose from bank"),
        (lambda: tuisniff.run("a.sniff"), "tuisniff.load"),
        (lambda: tuisniff.run(dict), "class dict is not"),
        (lambda: tuisniff.run(tuisniff.Rule), "extends Rule"),
        (lambda: tuisniff.run(rule=tuisniff.Rule()), "not an instance"),
        (lambda: tuisniff.run(steps=-1), "steps must be"),
        (lambda: tuisniff.run(steps=1.5), "steps must be"),
        (lambda: tuisniff.run(steps="9"), "steps must be"),
        (lambda: tuisniff.run(seed=0.5), "seed must be"),
        (lambda: tuisniff.run(size=(1, 2, 3)), "a width and a height"),
        (lambda: tuisniff.run(nosie=1), "no parameter 'nosie'"),
        (lambda: tuisniff.run(data="digts"), "the sets are .*digits"),
        (lambda: tuisniff.load("gone.sniff"), "no save"),
        (lambda: tuisniff.load(__file__), "test_runs.py"),
        (lambda: tuisniff.run().save("gone/a.sniff"), "cannot write"),
        (lambda: tuisniff.run().export("a.doc"), "end the name with"),
        (lambda: tuisniff.run().export("a.png", step=1), "no step 1"),
        (lambda: tuisniff.run().play(), "needs a terminal"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, words):
    with pytest.raises(UserError, match=words):
        call()


def test_a_program_goes_on_after_the_screen_with_what_was_done_there():
    program = "import tuisniff\nrun = tuisniff.run('bank', 40).play()\nprint('then', run.go(2).step)"
    with Terminal(command=(sys.executable, "-c", program)) as terminal:
        terminal.shows("step 40")
        terminal.send("l")
        terminal.shows("step 41")
        terminal.send("q")
        assert terminal.finish() == 0
        assert "then 43" in terminal.text
        assert terminal.cooked
