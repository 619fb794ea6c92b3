import csv
import json
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from tests.in_process import InProcess
from tests.sessions.small import SMALL
from tuisniff.cli import main
from tuisniff.core.workers import pool
from tuisniff.core.workers.pool import Pool
from tuisniff.labs import LABS
from tuisniff.labs.bank.lab import BankLab
from tuisniff.sessions.setup import Setup
from tuisniff.studies import sweep

GRID = "sweep bank --vary noise=0,40 --vary rule=classic,lasting --steps 60 --seeds 2 --out a.csv --jobs 1"
FILE = Path("a.csv")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pool, "Pool", InProcess)
    return lambda line: (main(line.split()), *capsys.readouterr())


@pytest.fixture
def measured(monkeypatch):
    """The runs that were really computed."""
    runs = []
    real = sweep._measure
    monkeypatch.setattr(sweep, "_measure", lambda run, *rest: runs.append(run) or real(run, *rest))
    return runs


def rows():
    return list(csv.DictReader(FILE.read_text().splitlines()))


def test_a_row_holds_what_the_same_run_gives_alone(run):
    options = "--data letters --set use_first=9"
    assert run(f"{GRID} {options}")[0] == 0
    assert [(row["noise"], row["rule"], row["seed"]) for row in rows()] == [
        (noise, rule, seed) for noise in ("0", "40") for rule in ("classic", "lasting") for seed in "01"
    ]
    alone = run(f"run bank --steps 60 --seed 1 --set noise=40 --set rule=lasting {options} --json")[1]
    measures = json.loads(alone)["measures"]
    assert {name: float(rows()[-1][name]) for name in measures} == measures
    assert rows()[-1]["use_first"] == "9"


def test_the_file_and_the_chart_are_the_same_for_any_jobs(run, monkeypatch):
    alone = run(f"{GRID} --data digits")
    monkeypatch.setattr(pool, "Pool", Pool)
    assert run(f"{GRID} --data digits --jobs 2 --out b.csv") == alone
    assert FILE.read_bytes() == Path("b.csv").read_bytes()


def test_a_piped_chart_is_plain_text_with_bars_to_scale(run):
    out = run("sweep bank --vary use_first=2,4 --steps 200 --seeds 2 --out a.csv --jobs 1 --chart held")[1]
    assert [line.split() for line in out.splitlines()[2:]] == [
        ["use_first", "held"],
        ["2", "2.00±0.00", "━" * 15],
        ["4", "4.00±0.00", "━" * 30],
    ]


@pytest.mark.parametrize("tail", [0, 3, 25, -1])
def test_resuming_runs_only_what_is_missing_even_after_half_a_row(run, measured, tail):
    run(GRID)
    whole = FILE.read_text()
    header, *lines = whole.splitlines(keepends=True)
    FILE.write_text(header + lines[5] + lines[0] + lines[2][:tail])
    measured.clear()
    assert "2 of 8 runs are already" in run(GRID)[2]
    assert (len(measured), FILE.read_text()) == (6, whole)


def test_a_file_with_accents_is_marked_for_excel_and_still_resumes(run, measured):
    run("new rule café.py")
    line = "sweep bank --vary rule=café.py,classic --steps 5 --out a.csv --jobs 1 --seeds"
    run(f"{line} 1")
    assert run(f"{line} 2")[0] == 0
    assert len(measured) == 4
    assert FILE.read_text(encoding="utf-8").startswith("\ufefflab,")


def test_a_sweep_can_grow(run, measured):
    run(GRID)
    run(f"{GRID} --seeds 3")
    assert len(measured) == 12
    run(f"{GRID} --seeds 3 --out b.csv")
    assert FILE.read_bytes() == Path("b.csv").read_bytes()


@pytest.mark.parametrize("change", ["--steps 61", "--seeds 1", "--data letters", "--set use_first=3"])
def test_another_sweep_is_refused_the_file(run, change):
    run(GRID)
    before = FILE.read_bytes()
    status, _, err = run(f"{GRID} {change}")
    assert (status, FILE.read_bytes()) == (1, before)
    assert "not this sweep's file" in err


@pytest.mark.parametrize(
    "spoil",
    [
        lambda ours: b"my,data\n1,2\n",
        lambda ours: b"\xff\x00",
        lambda ours: ours + b"a note",
        lambda ours: ours + ours.splitlines(keepends=True)[1],
        lambda ours: ours.replace(b"bank,40", b"bank,41"),
    ],
)
def test_a_file_with_anything_else_in_it_is_left_alone(run, spoil):
    run(GRID)
    FILE.write_bytes(theirs := spoil(FILE.read_bytes()))
    assert (run(GRID)[0], FILE.read_bytes()) == (1, theirs)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_file_that_is_written_meanwhile_is_left_alone(run, monkeypatch, seed):
    real = sweep._measure

    def meddling(run, *rest):
        if run.seed == seed:
            FILE.write_text("theirs")
        return real(run, *rest)

    monkeypatch.setattr(sweep, "_measure", meddling)
    assert "something else changed" in run(GRID)[2]
    assert FILE.read_text() == "theirs"


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("bank --vary noise=0,101", "from 0 to 100"),
        ("bank --vary noise", "NAME=A,B,C"),
        ("bank --vary nose=1", "no parameter 'nose'"),
        ("bank --vary noise=5,5.0", "same value twice"),
        ("bank --vary noise=5 --vary Noise=6", "given twice"),
        ("bank --vary noise=5 --set noise=6", "given twice"),
        ("bank --vary noise=5 --seeds 100001", "100,000 runs"),
        ("bank --vary noise=5 --chart joy", "no measure 'joy'"),
        ("bank --vary noise=5 --out nowhere/a.csv", "cannot write"),
        ("bank --vary noise=5 --out .", "not an ordinary file"),
        ("pooling --vary columns=100,16", "must not be above columns"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(run, measured, options, complaint):
    status, _, err = run(f"sweep --steps 5 --jobs 1 --out a.csv {options}")
    assert (status, measured, FILE.exists()) == (1, [], False)
    assert complaint in err


@pytest.mark.parametrize("lab", LABS)
def test_sampling_no_curves_changes_no_result(lab):
    setup = Setup.of(lab, settings=SMALL.get(lab))
    (watched := setup.build()).advance(70)
    sweep._receive(setup.data)
    assert sweep._measure(setup, 70) == watched.meaningful_measures()


def test_a_parameter_of_another_rule_is_pointed_out(run):
    line = "sweep pooling --vary hold_decay=0.5 --set columns=50 --steps 0 --jobs 1"
    assert "only under rule hold" in run(f"{line} --out a.csv")[2]
    assert run(f"{line} --set rule=hold --out b.csv")[2] == ""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_keeps_its_rows_and_leaves_no_worker(run, stop):
    line = "sweep bank --vary noise=10 --steps 60 --seeds 5000 --jobs 2 --out a.csv"
    command = [sys.executable, "-m", "tuisniff", *line.split()]
    # A shell's background job, which the tests may be, hands down an ignored SIGINT.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heed
    ) as process:
        while process.poll() is None and not (FILE.exists() and len(rows()) >= 3):
            time.sleep(0.01)
        family = psutil.Process(process.pid).children()
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
        err = process.communicate(timeout=120)[1]  # the pipe stays open while a worker lives
    assert family or os.cpu_count() == 1
    if stop == signal.SIGINT:
        assert (process.returncode, err.count("\n"), "resumes" in err) == (130, 1, True)
    kept = rows()
    seeds = max(int(row["seed"]) for row in kept) + 3
    assert f"{len(kept)} of {seeds} runs are already" in run(f"{line} --seeds {seeds} --jobs 1")[2]
    assert all(row in rows() for row in kept)


SHAKY = """
import os
import numpy as np
from tuisniff import Rule, param
class Shaky(Rule):
    fault = param(0, "", 0, 5)
    def reset(self, neurons, inputs, rng):
        self.expectations = rng.uniform(-0.1, 0.1, (neurons, inputs)) + 0 // (self.fault - 3)
        self.unlucky = bool(self.expectations[0, 0] > 0)
    def shout(self, x): return -((self.expectations - x) ** 2).sum(1)
    def learn(self, x, winner, rng):
        if self.fault == 1 and self.unlucky: self.expectations[winner] = np.nan
        if self.fault == 2 and not os.path.exists("mended"): os._exit(1)
"""


def test_failed_runs_are_named_and_left_out_and_the_rest_are_kept(run, measured):
    Path("shaky.py").write_text(SHAKY)
    line = "sweep shaky.py --vary fault=3,1,0 --seeds 4 --steps 9 --chart recruited --out a.csv"
    status, out, err = run(line)
    diverged = [row["seed"] for row in rows() if "NaN" in row["problem"]]
    assert (status, len(rows())) == (1, 12)
    assert 1 < len(diverged) < 4
    assert all(bool(row["problem"]) != bool(row["recruited"]) for row in rows())
    assert f"fault=1, seeds {', '.join(diverged)}: shaky.py, line" in err
    assert "fault=3, seeds 0, 1, 2, 3: shaky.py, line 8" in err
    assert f"{4 + len(diverged)} of 12 runs failed" in err
    assert [line.split()[:5] for line in out.splitlines()[2:]] == [
        ["fault", "failed", "recruited"],
        ["3", "4", "of", "4", "-"],
        ["1", str(len(diverged)), "of", "4", "0.00±0.00" if len(diverged) < 3 else "0.00"],
        ["0", "0.00±0.00"],
    ]
    whole = FILE.read_bytes()
    measured.clear()
    assert run(line)[:2] == (1, out)
    assert (len(measured), FILE.read_bytes()) == (4 + len(diverged), whole)


def test_a_run_that_kills_its_process_costs_only_itself_and_is_tried_again(run, monkeypatch):
    Path("shaky.py").write_text(SHAKY)
    line = "sweep shaky.py --vary fault=2,0 --steps 9 --jobs 1 --out a.csv"
    with monkeypatch.context() as patch:
        patch.setattr(pool, "Pool", Pool)
        assert run(line)[0] == 1
    assert [row["problem"] for row in rows()] == ["its process died", ""]
    Path("mended").touch()
    assert run(line)[0] == 0
    assert [row["problem"] for row in rows()] == ["", ""]


def test_a_measure_that_is_not_finite_fails_its_run(run, monkeypatch):
    monkeypatch.setattr(BankLab, "measures", lambda lab: dict.fromkeys(lab.MEASURES, float("inf")))
    status, out, err = run(GRID)
    assert (status, out) == (1, "")
    assert "noise=40 rule=lasting, seeds 0, 1: it diverged: held is inf" in err
