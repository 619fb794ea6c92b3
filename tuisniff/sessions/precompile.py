"""On the very first run, another process compiles every lab's kernels while the user is in the first."""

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
from tuisniff.core.files import home
from tuisniff.labs import LABS

MODELS = Path(models.__file__).parent


@contextmanager
def meanwhile(first: str) -> Iterator[None]:
    """Compile whatever is not compiled yet. `first` is the lab in view, which compiles its own."""
    compiler = None
    with suppress(OSError):
        if is_due():
            compiler = start(sorted(LABS, key=lambda lab: lab == first))
            processes.lower_priority(compiler.pid, 19)
            threading.Thread(target=compiler.wait, daemon=True).start()
    try:
        yield
    finally:
        if compiler and compiler.stdin:
            compiler.stdin.close()


def start(labs: list[str]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [*processes.command_for(__name__), *labs],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=processes.environment(),
    )


def _stamp() -> Path:
    """It lies with the compiled kernels, so that it goes when they do."""
    usual = MODELS / "__pycache__" if os.access(MODELS, os.W_OK) else home() / "cache"
    return Path(os.environ.get("NUMBA_CACHE_DIR") or usual) / f"compiled.{sys.implementation.cache_tag}"


def _version() -> str:
    """numba compiles afresh when a kernel's file changes, and when it is itself another release."""
    numba = find_spec("numba")
    files = [*MODELS.rglob("*.py"), Path((numba and numba.origin) or "")]
    return f"{MODELS} {max(file.stat().st_mtime_ns for file in files)}"


def is_due() -> bool:
    stamp = _stamp()
    stamp.parent.mkdir(parents=True, exist_ok=True)
    done = stamp.exists() and stamp.read_text(errors="replace") == _version()
    return not done and os.access(stamp.parent, os.W_OK)


def note_compiled() -> None:
    _stamp().parent.mkdir(parents=True, exist_ok=True)
    _stamp().write_text(_version(), errors="replace")


def _compile(labs: list[str]) -> None:
    from tuisniff.sessions.setup import Setup  # after the watch on the pipe has begun

    for name in filter(LABS.__contains__, labs):  # a stranger's lab is not registered here
        Setup.of(name).build().warm_up()
    if "bank" in labs:  # wide inputs have kernels of their own
        Setup.of("bank", size=(16, 16)).build().warm_up()
    note_compiled()


def _end_with_the_program() -> None:
    """However that ends, its end of the pipe closes."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_program, daemon=True).start()
    _compile(sys.argv[1:])
