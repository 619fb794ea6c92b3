"""On the very first run, a second process helps to compile the first lab's kernels, and then does the rest.

A lab is one of the program's experiments. Its kernels are the inner loops that numba compiles and caches on
disk. The two processes share their work through that cache. The second runs this module.

A stamp is an empty file in a cache, which says that a lab's first step or `EVERYTHING` has been compiled.
"""

import gc
import os
import platform
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from tuisniff.core import processes
from tuisniff.core.files import bundled
from tuisniff.labs import LABS
from tuisniff.models import kernel_cache

if TYPE_CHECKING:
    from tuisniff.labkit.lab import Lab
    from tuisniff.labkit.registry import LabEntry

LOWEST_PRIORITY = 19
EVERYTHING = "everything"
NO_LAB = "-"
READING = "reading"  # the pooling lab on running text
WIDE_BANK = "wide-bank"  # the bank has other kernels for inputs of 256 values or more


def everything() -> list[str]:
    """Return the names of labs, and of variants of them, that between them use every kernel."""
    return [*LABS, READING, WIDE_BANK]


@contextmanager
def meanwhile(first: "LabEntry") -> Iterator[None]:
    """Help with the lab `first` and then compile the others, while the context lasts, if that is needed."""
    name = first.topic or first.name
    with _helped(EVERYTHING, name, sorted(everything(), key=lambda lab: lab != name)):
        yield


@contextmanager
def helping(lab: "LabEntry") -> Iterator[None]:
    """Help with one lab alone, if it has never taken a step. It is to take some within the context."""
    name = lab.topic or lab.name
    with _helped(name, name, []) as is_helped:
        yield
    if is_helped:
        note_compiled(name)


@contextmanager
def _helped(stamp: str, first: str, labs: list[str]) -> Iterator[bool]:
    """Keep a second process during the context, unless there is this stamp or the user has one already."""
    compiler = None
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # the lock is taken, or the file system has none
            if is_due(stamp) and (root := kernel_cache.own_root()):
                from filelock import FileLock  # it is slow to import

                held.enter_context(FileLock(root / "compiler.lock").acquire(blocking=False))
                compiler = held.enter_context(running(labs, first))
        yield compiler is not None


@contextmanager
def running(labs: list[str], first: str = NO_LAB) -> Iterator[subprocess.Popen[bytes]]:
    """Yield a process that helps with the lab `first` and then compiles `labs`. It ends with the context."""
    compiler = subprocess.Popen(
        [*processes.command_for(__name__), first, *labs],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=processes.environment(),
    )
    threading.Thread(target=compiler.wait, daemon=True).start()
    try:
        yield compiler
    finally:
        if compiler.stdin:
            compiler.stdin.close()


def compile_lab(name: str) -> None:
    """Build one of `everything`, and run all its kernels once, which compiles them."""
    lab = _build(name)
    lab.warm_up()
    lab.warm_up_the_rest()


def _build(name: str) -> "Lab":
    from tuisniff.sessions.setup import Setup  # after the watch on the pipe has begun

    if name == READING:
        return Setup.of("pooling", path=bundled("texts") / "story.txt").build()
    if name == WIDE_BANK:
        return Setup.of("bank", size=(16, 16)).build()
    return Setup.of(name).build()


# Stamps


def is_due(stamp: str = EVERYTHING) -> bool:
    """Whether what this stamp stands for may not be compiled yet, and there is somewhere to keep it."""
    with suppress(OSError):  # this user may not be let in there
        if stamp_file(kernel_cache.shared_root()).exists():
            return False
    root = kernel_cache.own_root()
    return root is not None and not any(stamp_file(root, each).exists() for each in (stamp, EVERYTHING))


def note_compiled(stamp: str = EVERYTHING) -> None:
    """Put a stamp in the user's own cache, where it is deleted when the kernels are."""
    with suppress(OSError):
        if root := kernel_cache.own_root():
            file = stamp_file(root, stamp)
            file.parent.mkdir(parents=True, exist_ok=True)
            kernel_cache.delete_other_versions(file.parent)
            file.touch()


def stamp_file(root: Path, stamp: str = EVERYTHING) -> Path:
    """Return the path of a stamp in a cache, for this version of the kernels and this type of processor."""
    return root / "stamps" / _version() / f"{stamp}.{_machine()}"


@cache
def _version() -> str:
    """Return a hash of every file that may hold a kernel, or a part of one."""
    package = kernel_cache.PACKAGE
    files = sorted([*package.glob("models/**/*.py"), *package.glob("labs/*/*kernel*.py")])
    return kernel_cache.short_hash(b"\0".join(file.read_bytes() for file in files))


@cache
def _machine() -> str:
    """Return a hash of the processor's type and the compiler's releases. Asking numba would take too long."""
    facts = [sys.implementation.cache_tag, platform.machine()]
    for library, file in ("numba", "_version.py"), ("llvmlite", "_version.py"), ("numpy", "version.py"):
        with suppress(OSError):
            if (found := find_spec(library)) and found.origin:
                facts.append(Path(found.origin).with_name(file).read_text(errors="replace"))
    with suppress(OSError), Path("/proc/cpuinfo").open(errors="replace") as lines:
        first_core = takewhile(str.strip, lines)
        facts += [line for line in first_core if line.startswith(("model", "flags", "Features", "CPU part"))]
    return kernel_cache.short_hash(repr(facts).encode())


# The second process


def _work(first: str, *labs: str) -> None:
    """Help with the lab that the user is waiting for. Then compile `labs`, giving way to all else."""
    gc.set_threshold(50_000)  # compiling makes many objects; collecting them often would slow it
    known = everything()  # a lab that another program has registered is unknown in this process
    if first in known:
        _build(first).warm_up_from_the_end()
        processes.lower_priority(os.getpid(), LOWEST_PRIORITY)
    for name in labs:
        if name in known:
            compile_lab(name)
    if set(labs) >= set(known):
        note_compiled()


def _end_with_the_program() -> None:
    """Exit when standard input closes, as it does however the parent process ends."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_program, daemon=True).start()
    _work(*sys.argv[1:])
