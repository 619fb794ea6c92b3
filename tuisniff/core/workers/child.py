"""The code that runs inside a worker process, which does jobs for the main program.

Two pipes join them. The worker sends heartbeats down `beats`, to show that its job is making progress.
Nothing is sent down `lifeline`: when it closes, the program has ended or is done with this worker.
"""

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from typing import TypeVar

from tuisniff.core import heartbeat, processes

Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    """What a job gives in place of a result."""

    cause: str
    fatal: bool = False  # whether its process died or had to be stopped


def set_up(lifeline: Connection, beats: Connection, niceness: int, prepare: bytes) -> None:
    """Silence this worker, tie its life to the program's, start its heartbeat, and then call `prepare`.

    `prepare` comes pickled, so that whatever it imports is imported after the rest is done.
    """
    null = os.open(os.devnull, os.O_RDWR)
    for stream in 0, 1, 2:  # what a job prints must not get among the results
        os.dup2(null, stream)
    if sys.platform != "win32":
        os.setpgid(0, 0)  # the terminal's signals are for the program, and our own children end with us
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _end_with_the_program(lifeline)
    processes.lower_priority(os.getpid(), niceness)
    gc.set_threshold(50_000)  # importing makes many objects and little garbage
    heartbeat.listen(partial(beats.send, os.getpid()))  # each heartbeat sends our process id
    heartbeat.beat()
    if function := pickle.loads(prepare):
        function()


def run(job: Callable[[], Result]) -> Result | Failure:
    """Call the job, and turn anything that it raises into a `Failure`."""
    try:
        return job()
    except BaseException as error:  # a user's code may raise anything, and need not be picklable
        from tuisniff.core.crashes import report_error

        return Failure(report_error(error))  # the error, described in one line


def _end_with_the_program(lifeline: Connection) -> None:
    """Arrange for this process and its children to be killed when the other end of `lifeline` closes.

    The program holds that end, so it closes however the program ends.
    """
    if sys.platform == "linux":
        import fcntl

        # The kernel then kills us, even inside a call that never lets the thread below run.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
