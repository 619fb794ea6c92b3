import os

import psutil
import pytest

from tuisniff.labs import LABS
from tuisniff.models import kernel_cache
from tuisniff.sessions import precompile


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    return tmp_path / "kernels"


def compilers():
    return [child for child in psutil.Process().children() if precompile.__name__ in child.cmdline()]


def test_the_other_labs_compile_first_at_the_lowest_priority_and_only_while_the_program_runs():
    with precompile.meanwhile("sheet"):
        (compiler,) = compilers()
        assert compiler.cmdline()[-len(LABS) :] == [*(lab for lab in LABS if lab != "sheet"), "sheet"]
        assert compiler.nice() == 19
        assert os.getsid(compiler.pid) == os.getsid(0)
    compiler.wait(60)
    with precompile.meanwhile("bank"):
        (compiler,) = compilers()  # it was cut short, so it goes on at the next start
    compiler.wait(60)


def test_once_all_is_compiled_nothing_is_started_until_a_kernel_changes(cache, monkeypatch):
    monkeypatch.setattr(precompile, "LABS", ["model"])
    with precompile.meanwhile("bank"):
        compilers()[0].wait(60)
    with precompile.meanwhile("bank"):
        assert not compilers()
    (stamp,) = cache.glob("*/compiled*")
    stamp.write_text("of an earlier release")
    with precompile.meanwhile("bank"):
        (compiler,) = compilers()
    compiler.wait(60)


def test_with_nowhere_to_keep_kernels_nothing_is_started(cache, home, monkeypatch):
    for blocked in cache, home:
        blocked.write_text("a file is in the way")
    monkeypatch.setattr(kernel_cache, "PACKAGE", cache)
    with precompile.meanwhile("bank"):
        assert not compilers()
