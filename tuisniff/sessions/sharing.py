"""Compiles every kernel into the installation, where all its users can read them and none need compile.

A kernel is an inner loop that numba compiles. They are compiled into a temporary cache, by two processes
that start from opposite ends of the list of labs, and then copied to the shared one.
"""

import compileall
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.models import kernel_cache
from tuisniff.sessions import precompile

UMASK = 0o022  # all may read, and only the owner may write


def share_kernels(show_progress: Callable[[float], None], also_import: list[str]) -> int:
    """Fill the shared cache, and return how many functions it lacked. Progress is from 0 to 1.

    Importing the modules `also_import` saves their libraries' bytecode, which some installers leave out.
    """
    shared = kernel_cache.shared_root()
    usual_umask = os.umask(UMASK)  # it also holds for the bytecode of each library that is imported
    try:
        _require_writable(shared)
        with _temporary_cache() as temporary:
            _compile_everything(show_progress)
            added = _copy(temporary.glob("*/*/*.code"), temporary, shared)
        for module in also_import:
            import_module(module)
        compileall.compile_dir(kernel_cache.PACKAGE, quiet=2)
        _open_to_all(kernel_cache.PACKAGE)
        stamp = precompile.stamp_file(shared)
        _make_version_folder(stamp.parent)
        stamp.touch()
    finally:
        os.umask(usual_umask)
    return added


def _require_writable(shared: Path) -> None:
    if not kernel_cache.make_writable(shared):
        raise UserError(
            f"cannot write in {kernel_cache.PACKAGE}, or its disk is full; "
            "run this as the user who installed tuisniff, perhaps with sudo"
        )


@contextmanager
def _temporary_cache() -> Iterator[Path]:
    """Yield an empty cache, which this process and its children use in place of the user's own."""
    usual = os.environ.get("NUMBA_CACHE_DIR")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        kernel_cache.own_root.cache_clear()
        try:
            root = kernel_cache.own_root()
            if root is None or not root.is_relative_to(folder):
                raise UserError(f"there is too little room in {Path(folder).parent}")
            yield root
        finally:
            del os.environ["NUMBA_CACHE_DIR"]
            if usual is not None:
                os.environ["NUMBA_CACHE_DIR"] = usual
            kernel_cache.own_root.cache_clear()


def _compile_everything(show_progress: Callable[[float], None]) -> None:
    labs = precompile.everything()
    with precompile.running(labs[::-1]) as other:
        for done, name in enumerate(labs, 1):
            precompile.compile_lab(name)
            show_progress(done / len(labs))
    other.wait()


def _copy(files: Iterator[Path], source: Path, shared: Path) -> int:
    """Copy files from one cache to the same places in the shared one, and return how many."""
    count = 0
    for file in files:
        copy = shared / file.relative_to(source)
        _make_version_folder(copy.parent)
        shutil.copyfile(file, copy)
        count += 1
    return count


def _make_version_folder(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    kernel_cache.delete_other_versions(folder)


def _open_to_all(package: Path) -> None:
    """Let everyone read the package's bytecode and shared kernels, which another umask may have hidden."""
    shared = kernel_cache.shared_root()
    bytecode = [*package.rglob("__pycache__"), *package.rglob("*.pyc")]
    for path in [*bytecode, shared, *shared.rglob("*")]:
        mode = path.stat().st_mode
        wanted = mode | (0o055 if path.is_dir() else 0o044)
        if wanted != mode:
            path.chmod(wanted)
