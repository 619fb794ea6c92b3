"""The pool of worker processes: failures, hangs, signals and the import path."""

import os
import signal
import subprocess
import sys
import sysconfig
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tuisniff.core import heartbeat, import_path, processes
from tuisniff.core.workers import worker
from tuisniff.core.workers.child import Failure
from tuisniff.core.workers.pool import Pool

STRAYS = ["random", "queue", "pickle", "signal", "struct", "selectors", "multiprocessing", "loky", "numpy"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def strays():
    for name in STRAYS:
        Path(f"{name}.py").write_text(f"open('{name}.ran', 'w')")
    yield
    assert not list(Path().glob("*.ran"))


def job(code):
    return partial(exec, code, {})


def test_a_job_that_fails_costs_only_itself_and_none_prints(capfd):
    jobs = {
        "raises": job("from tuisniff.core.errors import UserError; raise UserError('no')"),
        "dies": job("import os; os.write(1, b'out'); os.write(2, b'err'); os.kill(os.getpid(), 9)"),
        "works": partial(abs, -3),
    }
    assert dict(Pool(1).results(jobs.items())) == {
        "raises": Failure("no"),
        "dies": Failure("its process died", fatal=True),
        "works": 3,
    }
    assert capfd.readouterr() == ("", "")


def test_only_a_job_that_makes_no_progress_is_stopped():
    slow = (
        "import time\nfrom tuisniff.core.heartbeat import beat\nfor _ in range(90): time.sleep(0.01); beat()"
    )
    jobs = {
        "sleeps": job("import time; time.sleep(600)"),
        "spins": job("while True: pass"),
        "slow": job(slow),
    }
    stopped = Failure("it made no progress for 0.6 seconds", fatal=True)
    outcomes = dict(Pool(patience=0.6).results(jobs.items()))
    assert outcomes == {"sleeps": stopped, "spins": stopped, "slow": None}


@pytest.mark.parametrize(("status", "counted"), [("running", 0), ("stopped", 0), ("sleeping", 1)])
def test_waiting_for_a_core_is_not_stalling(monkeypatch, status, counted):
    clock = iter([0, 1])
    monkeypatch.setattr(worker, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setattr(worker.StallTimer, "_cpu_seconds", lambda timer: 0)
    monkeypatch.setattr(psutil, "LINUX", True)
    monkeypatch.setattr(psutil.Process, "status", lambda process: status)
    assert worker.StallTimer(os.getpid()).read() == counted


def test_a_worker_times_a_users_code_by_the_cpu():
    clocks = dict(Pool(1).results([(1, time.process_time), (2, heartbeat.clock), (3, time.process_time)]))
    assert clocks[1] <= clocks[2] <= clocks[3]


@pytest.mark.parametrize(("reuse", "count"), [(True, 1), (False, 2)])
def test_a_process_is_reused_only_if_it_may_be_and_ends_with_the_pool(reuse, count):
    pids = {pid for _, pid in Pool(1, reuse=reuse).results([(1, os.getpid), (2, os.getpid)])}
    assert len(pids) == count
    assert not any(map(psutil.pid_exists, pids))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_every_child_ends_with_the_program_in_silence(stop):
    """The job has a child of its own, and holds the interpreter's lock."""
    stuck = "import subprocess; subprocess.Popen(['sleep', '600']); open('began', 'w'); sum(range(10**15))"
    program = f"""
import functools, signal
from tuisniff.core.workers.pool import Pool
signal.signal(signal.SIGHUP, signal.SIG_DFL)
try:
    list(Pool(1).results([(0, functools.partial(exec, {stuck!r}))]))
except KeyboardInterrupt:
    pass
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([sys.executable, "-c", program], start_new_session=True, **pipes) as process:
        while process.poll() is None and not Path("began").exists():
            time.sleep(0.01)
        family = psutil.Process(process.pid).children(recursive=True)
        (os.kill if stop == signal.SIGKILL else os.killpg)(process.pid, stop)
        assert process.communicate(timeout=60)[0] == b""
    deadline = time.monotonic() + 60
    while any(map(is_alive, family)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ([sys.executable, "-m", "tuisniff"], ".:"),
        ([sys.executable, "-E", Path(sysconfig.get_path("scripts"), "tuisniff")], ""),  # as pipx starts it
    ],
)
def test_a_sweep_imports_nothing_from_the_current_folder(strays, command, path):
    words = ["sweep", "model", "--vary", "noise=0", "--steps", "1", "--out", "a.csv"]
    done = subprocess.run([*command, *words], env=os.environ | {"PYTHONPATH": path}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("entry", ["", ".", "./"])
def test_no_child_imports_from_the_current_folder_though_it_is_on_our_path(strays, monkeypatch, entry):
    monkeypatch.setattr(sys, "path", [entry, str(Path.cwd()), *sys.path])
    monkeypatch.setenv("PYTHONPATH", f"{entry}:")
    subprocess.run(processes.command_for("queue"), env=processes.environment(), check=True)
    assert dict(Pool(1).results([(0, job("import random, queue"))])) == {0: None}
    assert os.environ["PYTHONPATH"] == f"{entry}:"


def test_a_checkout_that_is_the_current_folder_stays_on_the_path_but_last(monkeypatch):
    checkout = Path(import_path.__file__).parents[2]
    monkeypatch.chdir(checkout)
    monkeypatch.setattr(sys, "path", ["", "/elsewhere"])
    assert import_path.safe_entries() == ["/elsewhere", str(checkout)]
