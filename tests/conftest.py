import os
import signal

import pytest
from hypothesis import HealthCheck, settings

# Set before numpy loads: two workers whose BLAS threads spin against each other run ten times slower.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")

# A shell's background job ignores SIGINT, and so would every program that a test starts and interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure():
    """The tests compile every kernel themselves, so no program that they start should set about it too."""
    from tuisniff.sessions.precompile import note_compiled

    note_compiled()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches a real user's files."""
    monkeypatch.setenv("TUISNIFF_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("VISUAL", "true")  # nor waits in their editor
    return tmp_path / "home"
