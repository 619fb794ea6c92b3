"""The kernels' cache, tried on a toy package that stands in for ours."""

import ast
import importlib
import os
import shutil
import sys
import threading
from contextvars import copy_context
from pathlib import Path
from types import SimpleNamespace

import numba
import pytest
from numba.core.codegen import CPUCodegen

from tuisniff.models import kernel_cache, waiting

JIT = "from tuisniff.models.jit import jit\n"
INNER = "@jit(inner=True)\ndef scale(x): return FACTOR * x\n"
FILES = {
    "__init__.py": "",
    "models/__init__.py": "",
    "models/kernel.py": JIT + "from toy.parts import callee\n@jit()\ndef run(x): return callee.scale(x)\n",
    "models/other.py": JIT + "@jit()\ndef run(x): return 2 * x\n",
    "parts/__init__.py": "",
    "parts/callee.py": JIT + "from toy.constants import FACTOR\n" + INNER,
    "constants.py": "FACTOR = 2\n",
    "users_rule.py": "from numba import njit\n@njit(cache=True)\ndef run(x): return 2 * x\n",
}


def forget_toy():
    """Leave nothing that a new process would not have."""
    for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
        del sys.modules[name]
    kernel_cache.own_root.cache_clear()
    kernel_cache._folder_of.cache_clear()
    kernel_cache._imported_files.cache_clear()
    importlib.invalidate_caches()


@pytest.fixture
def toy(tmp_path, monkeypatch):
    package = tmp_path / "toy"
    for name, text in FILES.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(kernel_cache, "PACKAGE", package)
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    numba.njit(lambda: 0)()  # numba reads a changed environment when it next compiles
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    forget_toy()
    yield package
    forget_toy()


def start(module="models.kernel", answer=42):
    """Run a kernel as a new process would, and say where its code came from."""
    forget_toy()
    kernel = importlib.import_module(f"toy.{module}").run
    assert kernel(21) == answer
    return "cached" if kernel.stats.cache_hits else "compiled"


def entries(folder):
    return list(folder.rglob("*.code"))


def test_an_edit_in_any_folder_recompiles_just_the_kernels_that_import_it(toy):
    assert [start(), start(), start("models.other")] == ["compiled", "cached", "compiled"]
    (toy / "constants.py").write_text("FACTOR = 3\n")
    assert [start(answer=63), start(answer=63), start("models.other")] == ["compiled", "cached", "cached"]


def test_stale_folders_do_not_pile_up(toy):
    for factor in 2, 3, 4:
        (toy / "constants.py").write_text(f"FACTOR = {factor}\n")
        start(answer=21 * factor)
    assert len(entries(toy)) == 2
    assert len(list(toy.glob("models/__pycache__/kernels/*/*"))) == 2


DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "one bit wrong": lambda data: data[:500] + bytes([data[500] ^ 1]) + data[501:],
    "overwritten": lambda data: b"not a pickle\n" * 100,
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_cache_is_written_again(toy, damage):
    assert [start(), start()] == ["compiled", "cached"]
    for file in entries(toy):
        file.write_bytes(damage(file.read_bytes()))
    assert [start(), start()] == ["compiled", "cached"]


def test_a_cache_that_is_deleted_while_the_program_runs_stops_nothing(toy):
    start()
    shutil.rmtree(toy / "models/__pycache__")
    assert sys.modules["toy.models.kernel"].run(1.5) == 3


def test_a_read_only_install_caches_among_the_users_files(toy, home):
    (toy / "models/__pycache__").touch()
    assert [start(), start()] == ["compiled", "cached"]
    assert len(entries(home / "cache")) == 2


def test_with_nowhere_to_write_kernels_are_compiled_at_each_start(toy, home, tmp_path):
    (toy / "models/__pycache__").touch()
    home.touch()
    assert [start(), start()] == ["compiled", "compiled"]
    assert not entries(tmp_path)


def test_nothing_is_written_to_a_full_disk(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    assert start() == "compiled"
    assert not entries(tmp_path)


def test_numbas_own_setting_is_respected_and_two_installs_can_share_it(toy, tmp_path, monkeypatch):
    chosen = tmp_path / "chosen"
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(chosen))
    numba.njit(lambda: 0)()
    assert start() == "compiled"
    with monkeypatch.context() as patch:
        second = shutil.copytree(toy, tmp_path / "second/toy")
        patch.syspath_prepend(second.parent)
        patch.setattr(kernel_cache, "PACKAGE", second)
        assert start() == "compiled"
    assert start() == "cached"
    assert len(entries(chosen)) == len(entries(tmp_path)) == 4


def share(toy):
    """Make the kernels that have been compiled the shared ones, in an install that cannot be written to."""
    own = toy / "models/__pycache__/kernels"
    own.rename(kernel_cache.shared_root())
    own.touch()


def test_shared_kernels_are_read_in_place(toy, home):
    start()
    share(toy)
    assert start() == "cached"
    assert not home.exists()


@pytest.mark.parametrize("change", ["the source", "the processor", "a damaged file"])
def test_shared_kernels_that_do_not_fit_are_left_alone(toy, home, monkeypatch, change):
    start()
    share(toy)
    if change == "the source":
        (toy / "constants.py").write_text("FACTOR = 1 + 1\n")
    elif change == "the processor":
        monkeypatch.setattr(CPUCodegen, "magic_tuple", lambda codegen: ("another",))
    else:
        for file in entries(toy):
            file.write_bytes(b"")
    before = {file: file.read_bytes() for file in entries(toy)}
    assert [start(), start()] == ["compiled", "cached"]
    assert {file: file.read_bytes() for file in entries(toy)} == before
    assert len(entries(home)) == 2


def test_a_new_caller_links_in_an_inner_function_from_the_cache(toy):
    start()
    (toy / "models/kernel.py").write_text(FILES["models/kernel.py"].replace("(x)\n", "(x) + 1\n"))
    assert start(answer=43) == "compiled"
    scale = sys.modules["toy.parts.callee"].scale
    assert scale.stats.cache_hits
    with pytest.raises(TypeError, match="only compiled code"):
        scale(21)


def test_what_another_is_compiling_is_waited_for_but_not_for_ever(toy, monkeypatch):
    monkeypatch.setattr(kernel_cache.Entry, "is_patient", True)
    entry = kernel_cache.Entry(str(toy / "models/other.py"), "run", "key")
    found = []

    def come_second():
        with entry.claimed():
            found.append(entry.read())

    second = threading.Thread(target=come_second)
    with entry.claimed():
        second.start()
        second.join(0.1)
        entry.write(b"code")
    second.join()
    assert found == [b"code"]

    monkeypatch.setattr(kernel_cache, "CLAIM_SECONDS", 0.01)
    entry = kernel_cache.Entry(str(toy / "models/other.py"), "run", "another key")
    with entry.claimed():
        second = threading.Thread(target=come_second)
        second.start()
        second.join()
    assert found == [b"code", None]


def test_a_long_wait_for_a_kernel_is_announced_once_and_only_in_the_main_thread(toy, monkeypatch):
    monkeypatch.setattr(waiting, "PATIENCE_SECONDS", 0)
    told = []
    with waiting.told_to(lambda: told.append("waiting")):
        elsewhere = threading.Thread(target=copy_context().run, args=[start, "models.other"])
        elsewhere.start()
        elsewhere.join()
        assert not told
        start()
    assert told == ["waiting"]


def test_a_users_own_cached_function_stays_where_numba_puts_it(toy):
    assert [start(), start("users_rule")] == ["compiled", "compiled"]
    assert list(toy.glob("__pycache__/users_rule.*.nbi"))
    assert [start(), start("users_rule")] == ["cached", "cached"]


@pytest.mark.parametrize(
    "statement",
    [
        "import toy.constants as constants",
        "from toy import (  # (both)\n    models,\n    constants as numbers,\n)",
        "from .. import constants",
        "from ..constants import FACTOR",
        "if True:\n    from toy.constants import FACTOR",
    ],
)
def test_every_form_of_import_is_followed(toy, statement):
    (toy / "models/other.py").write_text(statement)
    assert toy / "constants.py" in kernel_cache.sources_of(toy / "models/other.py")


def files_imported_by(source):
    """The files that its imports take names from, according to Python's own parser and importer."""
    for node in ast.walk(ast.parse(source.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("tuisniff"):
            module = importlib.import_module(node.module)
            for alias in node.names:
                imported = sys.modules.get(f"{node.module}.{alias.name}", module)
                yield Path(imported.__file__).resolve()


def test_each_of_our_kernels_depends_on_all_that_it_imports_and_on_no_other_learner():
    package = kernel_cache.PACKAGE
    sources = {file: kernel_cache.sources_of(file) for file in package.glob("models/**/*kernel*.py")}
    del sources[Path(kernel_cache.__file__).resolve()]
    for file, found in sources.items():
        module = os.path.relpath(file.with_suffix(""), package.parent).replace(os.sep, ".")
        importlib.import_module(module)
        assert set(files_imported_by(file)) <= found
    classic = sources[package / "models/bank/twins/classic_kernel.py"]
    assert any("luck" in str(file.relative_to(package)) for file in classic)
    compiler = {package / "models/jit.py", package / "models/linking.py"}
    assert classic & sources[package / "models/series/kernel.py"] == compiler
