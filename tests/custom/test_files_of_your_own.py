import json
import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tuisniff import NeuronBank
from tuisniff.models.custom import runner
from tuisniff.models.custom.files import Script
from tuisniff.sessions import savefile

MARK = "open('ran', 'w').close()"


@pytest.mark.parametrize(
    "words", ["rule mine.py", "model mine.py", "kmeans mine", "model mine.py --from hopfield"]
)
def test_a_new_file_runs(run, words):
    assert run(f"new {words}")[0] == run("run mine.py --steps 50")[0] == 0
    assert "exists already" in run(f"new {words}")[2]


@pytest.mark.parametrize("model", [False, True])
def test_a_file_is_tuned_saved_resumed_replayed_and_exported_without_itself(run, write, model):
    write(model=model)
    whole = json.loads(run("run mine.py --steps 90 --set rate=0.3 --set noise=10 --json")[1])
    assert whole["digest"] != json.loads(run("run mine.py --steps 90 --set noise=10 --json")[1])["digest"]
    run("run mine.py --steps 37 --set rate=0.3 --set noise=10 --save a.sniff")
    Path("mine.py").unlink()
    assert json.loads(run("run --resume a.sniff --steps 53 --save a.sniff --json")[1]) == whole
    assert "the replay matches" in run("replay a.sniff --check")[1]
    assert [run(f"export a.sniff a.{ending}")[0] for ending in ("png", "csv", "npz")] == [0, 0, 0]


def test_a_function_that_numba_caches_runs_from_any_folder_and_follows_its_file(run, write, monkeypatch):
    helper = "from numba import njit\n@njit(cache=True)\ndef share(rate): return rate / {}\nclass Mine"
    digests = []
    for divisor in 2, 4:
        path = write("class Mine", helper.format(divisor), "self.rate *", "share(self.rate) *")
        with monkeypatch.context() as patch:
            patch.chdir(path.parent.parent)
            digests.append(json.loads(run(f"run {path} --steps 5 --json")[1])["digest"])
    assert digests[0] != digests[1]


def test_a_rule_learns_exactly_what_its_code_learns_in_a_bare_loop(write):
    kind = Script.read(write(), trusted=True).load()
    bank, bare = NeuronBank(4, 3, rule=kind, rate=0.4), kind()
    bare.rate, bare.count, bare.expectations = 0.4, 0, bank.expectations.copy()
    inputs = np.random.default_rng(0).choice([-1.0, 1.0], (30, 4))
    for x, winner in zip(inputs, bank.ponder(inputs), strict=True):
        assert winner == bare.shout(x).argmax()
        bare.learn(x, winner, None)
    twin = pickle.loads(pickle.dumps(bank))
    assert np.array_equal(twin.expectations, bare.expectations)
    assert np.array_equal(twin.ponder(inputs), bank.ponder(inputs))


def test_random_numbers_depend_on_the_seed_and_the_step_alone(write):
    def third_draw(seed, draws):
        path = write(more=f"self.draw = rng.random(); rng.integers(9, size={draws}, dtype='i4')")
        bank = NeuronBank(rule=Script.read(path, trusted=True).load(), seed=seed)
        bank.ponder(np.ones((3, 25)))
        return bank.state()["number.draw"]

    assert third_draw(0, 0) == third_draw(0, 7) != third_draw(1, 0)


def test_rules_with_other_parameters_are_swept_together(run, write):
    write("rate", "speed")
    assert run("sweep bank --vary rule=mine.py,classic,kmeans --steps 20 --jobs 1 --out a.csv")[0] == 0
    assert [line.split(",")[1] for line in Path("a.csv").read_text().split()] == [
        "rule",
        "mine",
        "classic",
        "kmeans",
    ]
    assert run("sweep mine.py --vary speed=0.1,0.5 --steps 20 --jobs 1 --out b.csv")[0] == 0
    write("rate", "speed", more="self.count += 1")
    assert "not this sweep's file" in run("sweep mine.py --vary speed=0.1,0.5 --steps 20 --out b.csv")[2]


@pytest.mark.parametrize(
    ("change", "line", "cause"),
    [
        (("count += 1", "count += (1"), 15, "SyntaxError"),
        (("count += 1", "count += 1 / 0"), 15, "ZeroDivisionError"),
        (("count += 1", "count += np.sqrt(-x[0] ** 2)"), 15, "self.count has become NaN"),
        (("count += 1", "count = float('nan')"), 15, "self.count has become NaN"),
        (("self.rate * (x", "-1e9 * (x"), 16, "without bound"),
        (("count = 0", "count, self.seen = 0, set()"), 9, "self.seen is a set"),
        (("count += 1", "rate *= 0.5"), 15, "is a parameter"),
        (("(neurons, inputs))", "(inputs, neurons))"), 8, "shape (26, 25)"),
        ((".sum(1)", ".sum(0)"), 12, "a score for each neuron"),
        (("return -((", "self.expectations += 0; return -(("), 12, "only reset and learn"),
        (("winner, rng", "winner"), 14, "takes 3 positional arguments"),
        (("def shout", "def yell"), 4, "needs a method called shout"),
        (("rate = param(0.1", "rate = param(7"), 5, "between 0 and 1"),
        (("self.count += 1", "raise SystemExit"), 15, "SystemExit"),
        (("self.count += 1", "while True: pass"), 15, "endless loop"),
    ],
)
def test_a_mistake_is_told_with_the_users_own_line(run, write, monkeypatch, change, line, cause):
    if cause == "endless loop":
        monkeypatch.setattr(runner, "PATIENCE", 0.3)
    write(*change)
    status, _, err = run("run mine.py --steps 200")
    assert (status, err.count("\n")) == (1, 1)
    assert f"mine.py, line {line}," in err
    assert cause in err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (('{"Mean": self.mean.clip(-1, 1),', '{"Mean": "grey",'), "Mean must be a vector"),
        (("float(abs(patterns - self.mean).mean())", "patterns.mean(0)"), "must be one number"),
        (("float(abs(patterns - self.mean).mean())", "self.mean[0] / 0"), "NaN"),
    ],
)
def test_a_models_pictures_and_measures_are_checked(run, write, change, cause):
    write(*change, model=True)
    errors = run("run mine.py --steps 0 --save a.sniff")[2] + run("export a.sniff a.png")[2]
    assert cause in errors


def test_a_run_stops_just_before_the_step_that_fails_and_is_saved_there(run, write):
    write(more="assert self.count != 333")
    assert "AssertionError" in run("run mine.py --steps 1000 --save a.sniff")[2]
    state = savefile.load(Path("a.sniff")).snapshots[-1].state
    assert state["A.step"] == state["A.learner.number.count"] == 332


def test_what_is_printed_stays_out_of_the_results(run, write):
    write(more="print('won by', winner)")
    _, out, err = run("run mine.py --steps 3 --json")
    assert (json.loads(out)["step"], err.count("won by")) == (3, 3)


@pytest.mark.parametrize(
    ("more", "named"),
    [
        ("self.luck = np.random.rand()", "line 17: np.random.rand is not repeatable"),
        ("self.luck = np.random.default_rng().random()", "np.random.default_rng is not repeatable"),
        ("self.luck = rand() if self.count > 99 else 0", "rand is not repeatable"),
        ("self.luck = R.random() if self.count > 99 else 0", "R.random is not repeatable"),
        ("Mine.calls = self.luck = getattr(Mine, 'calls', 0) + 1", "two equal runs differ"),
        ("self.luck = rng.random() + np.random.default_rng(1).random()", ""),
    ],
)
def test_code_that_is_not_repeatable_is_named(run, write, more, named):
    write(
        "import numpy as np",
        "import numpy as np; from numpy.random import rand; R = np.random.default_rng(0)",
        more=more,
    )
    err = run("run mine.py --steps 3")[2]
    assert named in err
    assert bool(err) == bool(named)


@pytest.fixture
def strangers_save(run, write, home):
    write("class Mine", f"{MARK}\nclass Mine")
    run("run mine.py --steps 5 --save a.sniff")
    shutil.rmtree(home / "trusted")
    Path("ran").unlink()


@pytest.mark.parametrize(
    "line",
    [
        "open a.sniff",
        "a.sniff",
        "replay a.sniff --check",
        "export a.sniff a.csv",
        "run --resume a.sniff --steps 1",
    ],
)
def test_a_strangers_code_is_not_run_unasked(run, strangers_save, line):
    assert "--trust" in run(line)[2]
    assert not Path("ran").exists()
    run(f"{line} --trust")
    assert Path("ran").exists()
    assert "--trust" not in run(line)[2]


def test_only_the_exact_text_is_trusted(run, write):
    write()
    run("run mine.py --steps 5 --save a.sniff")
    with zipfile.ZipFile("a.sniff") as old, zipfile.ZipFile("b.sniff", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"class Mine", f"{MARK}\\nclass Mine".encode()))
    assert "--trust" in run("replay b.sniff --check")[2]
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "line",
    ['settings = {rule = "mine"}', 'settings = {rule = "mine.py"}', 'start = [{do = "tune", rule = "mine"}]'],
)
def test_a_mission_cannot_have_a_file_run(run, write, home, line):
    (home / "rules").mkdir(parents=True)
    shutil.copy(write("class Mine", f"{MARK}\nclass Mine"), home / "rules")
    Path("m.toml").write_text(
        f'{line}\ntitle = "t"\nlab = "bank"\nbrief = "b"\nhint = "h"\nlesson = "l"\ncontrols = []\n'
        'budget = 5\npar = [1, 2]\n[[goal]]\ntext = "x"\nwhen = [{fact = "held", at_least = 0}]'
    )
    assert "mine" in run("missions --solve m.toml")[2]
    assert not Path("ran").exists()
    assert run("run bank --set rule=mine --steps 1")[0] == 0
