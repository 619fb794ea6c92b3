"""Running one of our own modules in another process, which gives way to the screen."""

import os
import sys
from contextlib import suppress


def command_for(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", module]  # -P: nothing is imported from the user's folder


def environment() -> dict[str, str]:
    return os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}


def lower_priority(pid: int, niceness: int) -> None:
    """It must be in our session, since Linux shares the cores out between sessions first."""
    with suppress(AttributeError, OSError):  # Windows has no such call
        os.setpriority(os.PRIO_PROCESS, pid, max(os.getpriority(os.PRIO_PROCESS, 0), niceness))
