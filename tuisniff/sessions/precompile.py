"""On the very first run, another process compiles every lab's kernels while the user is in the first.

A lab is one of the program's experiments. Its kernels are the inner loops that numba compiles and caches on
disk. The other process runs this module, with the names of labs as its arguments.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from tuisniff import models
from tuisniff.core import processes
from tuisniff.labs import LABS
from tuisniff.models import kernel_cache

MODELS = Path(models.__file__).parent
LOWEST_PRIORITY = 19


@contextmanager
def meanwhile(first: str) -> Iterator[None]:
    """Compile in the background for as long as the context lasts, unless all is compiled already.

    `first` is the lab in view. It compiles its own kernels, so the other process leaves it until last.
    """
    compiler = None
    with suppress(OSError):
        if is_due():
            compiler = start(sorted(LABS, key=lambda lab: lab == first))
            processes.lower_priority(compiler.pid, LOWEST_PRIORITY)
            threading.Thread(target=compiler.wait, daemon=True).start()
    try:
        yield
    finally:
        if compiler and compiler.stdin:
            compiler.stdin.close()


def start(labs: list[str]) -> subprocess.Popen[bytes]:
    """Start a process that compiles the kernels of these labs. Closing its standard input ends it."""
    return subprocess.Popen(
        [*processes.command_for(__name__), *labs],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=processes.environment(),
    )


def is_due() -> bool:
    """Whether some kernels may not be compiled yet, and there is somewhere to keep them."""
    stamp = _stamp_file()
    if stamp is None:
        return False
    return not stamp.exists() or stamp.read_text(errors="replace") != _version()


def note_compiled() -> None:
    """Record that every kernel of this version has been compiled."""
    if stamp := _stamp_file():
        stamp.write_text(_version(), errors="replace")


def _stamp_file() -> Path | None:
    """Return the file that records which version has been compiled, or None if no cache can be written.

    It lies with the kernels, so that it is deleted when they are.
    """
    for root in kernel_cache.roots(os.environ.get("NUMBA_CACHE_DIR", "")):
        if kernel_cache.make_writable(root):
            return root / f"compiled.{sys.implementation.cache_tag}"
    return None


def _version() -> str:
    """Return a text that changes whenever a model's file or numba's release does."""
    files = list(MODELS.rglob("*.py"))
    numba = find_spec("numba")
    if numba and numba.origin:
        files.append(Path(numba.origin))
    last_change = max(file.stat().st_mtime_ns for file in files)
    return f"{MODELS} {last_change}"


def _compile(labs: list[str]) -> None:
    """Build each of these labs and run all its kernels once, which compiles them. Then record that."""
    from tuisniff.sessions.setup import Setup  # after the watch on the pipe has begun

    for name in labs:
        if name in LABS:  # a lab that another program has registered is unknown in this process
            Setup.of(name).build().warm_up()
    if "bank" in labs:  # that lab has other kernels for inputs of 256 values or more
        Setup.of("bank", size=(16, 16)).build().warm_up()
    note_compiled()


def _end_with_the_program() -> None:
    """Exit when standard input closes, as it does however the parent process ends."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_program, daemon=True).start()
    _compile(sys.argv[1:])
