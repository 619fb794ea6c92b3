"""The second process of a first run, and `tuisniff compile`."""

import os
import stat
import subprocess
import sys
from importlib import import_module

import psutil
import pytest

from tuisniff import cli
from tuisniff.labs import LABS
from tuisniff.models import jit, kernel_cache
from tuisniff.sessions import precompile


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache for the user, and no shared one."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    monkeypatch.setattr(kernel_cache, "shared_root", lambda: tmp_path / "install/__pycache__/shared")
    kernel_cache.own_root.cache_clear()
    yield tmp_path / "kernels"
    kernel_cache.own_root.cache_clear()


def compilers():
    children = psutil.Process().children()
    return [
        child for child in children if child.status() != "zombie" and precompile.__name__ in child.cmdline()
    ]


def test_a_user_has_one_compiler_and_only_while_the_program_runs(cache):
    with precompile.meanwhile(LABS["sheet"]), precompile.meanwhile(LABS["bank"]):
        (compiler,) = compilers()
        first, *labs = compiler.cmdline()[3:]
        assert first == labs[0] == "sheet"
        assert sorted(labs) == sorted(precompile.everything())
        assert os.getsid(compiler.pid) == os.getsid(0)
    compiler.wait(60)
    with precompile.meanwhile(LABS["bank"]):
        (compiler,) = compilers()  # it was cut short, so it goes on at the next start
    compiler.wait(60)


def test_the_compiler_gives_way_once_the_first_lab_is_ready_and_stamps_only_a_whole_job(cache, monkeypatch):
    events = []
    monkeypatch.setattr(precompile.gc, "set_threshold", lambda threshold: None)
    monkeypatch.setattr(LABS["model"].lab_class, "warm_up_from_the_end", lambda lab: events.append("helped"))
    monkeypatch.setattr(precompile.processes, "lower_priority", lambda pid, niceness: events.append(niceness))
    monkeypatch.setattr(precompile, "compile_lab", events.append)
    precompile._work("model", "bank", "unknown")
    assert events == ["helped", 19, "bank"]
    assert precompile.is_due()
    precompile._work("model", *precompile.everything())
    assert not precompile.is_due()


@pytest.mark.parametrize("what", ["_version", "_machine"])
def test_once_all_is_compiled_nothing_is_started_until_a_kernel_or_the_processor_changes(
    cache, monkeypatch, what
):
    precompile.note_compiled()
    with precompile.meanwhile(LABS["bank"]), precompile.helping(LABS["bank"]):
        assert not compilers()
    monkeypatch.setattr(precompile, what, lambda: "another")
    assert precompile.is_due()


def test_a_lab_without_a_screen_is_helped_only_the_first_time(cache):
    with precompile.helping(LABS["sheet"]):
        (compiler,) = compilers()
        assert compiler.cmdline()[3:] == ["sheet"]
    compiler.wait(60)
    assert not precompile.is_due("sheet")
    assert precompile.is_due("bank")


def test_with_nowhere_to_keep_kernels_nothing_is_started(cache, home, monkeypatch):
    for blocked in cache, home:
        blocked.write_text("a file is in the way")
    monkeypatch.setattr(kernel_cache, "roots", lambda: iter([cache, home]))
    with precompile.meanwhile(LABS["bank"]):
        assert not compilers()


def our_kernels():
    package = kernel_cache.PACKAGE
    for file in [*package.glob("models/**/*.py"), *package.glob("labs/*/*kernel*.py")]:
        module = ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
        yield from (each for each in vars(import_module(module)).values() if isinstance(each, jit.Kernel))


def test_compiling_everything_runs_every_kernel_and_the_second_process_compiles_no_other():
    for name in precompile.everything():
        precompile.compile_lab(name)
    kernels = [each for each in our_kernels() if each.targetoptions.get("inline") != "always"]
    outer = [kernel for kernel in kernels if not isinstance(kernel, jit.InnerKernel)]
    only_linked_in = {"allocate_copies", "fill_bounds", "offset"}  # tests alone call them from Python
    assert {kernel.__name__ for kernel in outer if not kernel.signatures} <= only_linked_in
    compiled = [kernel.stats.cache_misses.total() for kernel in kernels]
    for name in precompile.everything():
        precompile._build(name).warm_up_from_the_end()
    assert [kernel.stats.cache_misses.total() for kernel in kernels] == compiled


def test_loading_kernels_imports_neither_the_compiler_nor_scipys_linear_algebra():
    precompile.compile_lab("bank")
    code = f"import sys, {precompile.__name__} as p; p.compile_lab('bank'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numba" in modules
    assert not {"numba.np.arraymath", "scipy.linalg"} & set(modules)


@pytest.fixture
def install(cache, tmp_path, monkeypatch):
    """A stand-in for the installation, whose one lab leaves a file in the cache."""
    source = tmp_path / "install/kernel.py"
    source.parent.mkdir()
    source.write_text("")
    precompile._version()  # it is that of the real package
    entry = kernel_cache.Entry(str(source), "run", "key")
    entry._folder = "kernel/version"
    monkeypatch.setattr(kernel_cache, "PACKAGE", source.parent)
    monkeypatch.setattr(precompile, "everything", lambda: ["toy"])
    monkeypatch.setattr(precompile, "compile_lab", lambda name: entry.read() or entry.write(b"code"))
    return source.parent


def test_the_command_shares_kernels_with_everyone_whatever_the_umask(install, cache, capsys):
    shared = kernel_cache.shared_root()
    usual = os.umask(0o077)
    try:
        (shared / "kernel/earlier").mkdir(parents=True)
        assert cli.main(["compile"]) == 0
    finally:
        assert os.umask(usual) == 0o077
    assert f"Compiled 1 function into {shared}" in capsys.readouterr().out
    assert [file.parent.name for file in shared.glob("kernel/*/*")] == ["version"]
    assert not (shared / "kernel/earlier").exists()
    for path in shared.parent, *shared.parent.rglob("*"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o007 == (0o005 if path.is_dir() else 0o004)
    assert not precompile.is_due()
    assert not cache.exists()
    assert cli.main(["compile"]) == 0
    assert "compiled already" in capsys.readouterr().out


def test_the_command_says_so_if_it_cannot_write_in_the_installation(install, capsys):
    (install / "__pycache__").write_text("a file is in the way")
    assert cli.main(["compile"]) == 1
    assert f"cannot write in {install}" in capsys.readouterr().err
