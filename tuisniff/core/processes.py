"""Helps to start other Python processes, so that they import nothing from the current folder."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tuisniff.core import import_path


def command_for(module: str) -> list[str]:
    """Return the command that runs `module` with the same Python as this process."""
    return [sys.executable, "-m", module]


def environment() -> dict[str, str]:
    """Return our environment variables, with an import path that leaves out the current folder."""
    return os.environ | {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(import_path.safe_entries())}


@contextmanager
def safe_trackers() -> Iterator[None]:
    """Make any resource tracker that a library starts in this block import safely and keep quiet.

    A resource tracker is the process that multiprocessing or loky starts to clean up leaked semaphores.
    A tracker takes no environment or options, so they are patched in. It runs as `python -c`, which imports
    from the current folder, and it warns of what it cleans up after a kill. PYTHONSAFEPATH would not do:
    pipx starts us with -E, and a tracker inherits that.
    """
    from multiprocessing import util

    attributes = vars(util)
    usual_flags = attributes["_args_from_interpreter_flags"]
    usual_path = os.environ.get("PYTHONPATH")
    attributes["_args_from_interpreter_flags"] = lambda: [*usual_flags(), "-P", "-Wignore"]
    os.environ["PYTHONPATH"] = environment()["PYTHONPATH"]
    try:
        yield
    finally:
        attributes["_args_from_interpreter_flags"] = usual_flags
        if usual_path is None:
            del os.environ["PYTHONPATH"]
        else:
            os.environ["PYTHONPATH"] = usual_path


def lower_priority(pid: int, niceness: int) -> None:
    """Raise a process's niceness to `niceness`, or to ours if that is higher.

    The process must be in our POSIX session, since Linux shares the cores out between sessions first.
    """
    with suppress(AttributeError, OSError):  # Windows has no such call
        os.setpriority(os.PRIO_PROCESS, pid, max(os.getpriority(os.PRIO_PROCESS, 0), niceness))
