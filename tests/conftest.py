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


def pytest_configure(config):
    """No program that a test starts should set about compiling every lab, nor two workers the same one."""
    from tuisniff.sessions import precompile

    if config.getoption("numprocesses", None) and precompile.is_due():
        halves = "pooling sheet series layers", "bank stack features anomaly"
        for compiler in [precompile.start(half.split()) for half in halves]:
            compiler.wait()
    precompile.note_compiled()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches a real user's files."""
    monkeypatch.setenv("TUISNIFF_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("VISUAL", "true")  # nor waits in their editor
    return tmp_path / "home"
