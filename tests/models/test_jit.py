import runpy

import numba
import pytest

SOURCE = """
from tuisniff.models.jit import jit

@jit()
def double(x):
    return 2 * x
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "kernel.py").write_text(SOURCE)

    def cache_hits():
        double = runpy.run_path(str(tmp_path / "kernel.py"), run_name="runpy")["double"]
        assert double(21) == 42
        return sum(double.stats.cache_hits.values())

    return cache_hits


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_is_written_again(load, tmp_path, ending):
    load()
    (cached,) = tmp_path.glob(f"__pycache__/*.{ending}")
    cached.write_bytes(b"")
    assert [load(), load()] == [0, 1]


def test_a_read_only_install_without_a_home_caches_among_the_users_files(load, tmp_path, home, monkeypatch):
    (tmp_path / "__pycache__").touch()
    for name in "HOME", "XDG_CACHE_HOME":
        monkeypatch.setenv(name, str(tmp_path / "kernel.py"))
    assert [load(), load()] == [0, 1]
    assert list(home.glob("cache/*/*.nbi"))


def test_a_kernel_is_compiled_again_when_a_file_beside_it_changes(load, tmp_path):
    assert [load(), load()] == [0, 1]
    (tmp_path / "callee.py").touch()
    assert [load(), load()] == [0, 1]
