import os
import signal
from math import inf

import pytest
from hypothesis import HealthCheck, settings

# Set before numpy loads: two workers whose BLAS threads spin against each other run ten times slower.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")

# A shell's background job ignores SIGINT, and so would every program that a test starts and interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # likewise under nohup

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Compile the kernels before parallel workers start, so that no two of them compile the same one.

    They are marked as compiled in any case, or each program that a test starts would compile every lab.
    """
    from tuisniff.sessions import precompile

    if config.getoption("numprocesses", None) and precompile.is_due():
        labs = precompile.everything()
        with precompile.running(labs) as forwards, precompile.running(labs[::-1]) as backwards:
            forwards.wait()
            backwards.wait()
    precompile.note_compiled()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Give each test a home of its own, so that none touches a real user's files."""
    monkeypatch.setenv("TUISNIFF_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("VISUAL", "true")  # an editor that returns at once
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def _never_slow(monkeypatch):
    """Keep the lab out of its thread, or what a test sees would depend on the machine's load."""
    monkeypatch.setattr("tuisniff.ui.tab.labour.SLOW_SECONDS", inf)
