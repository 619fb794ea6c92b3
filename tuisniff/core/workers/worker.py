"""One worker process, as the program sees it.

Each has a loky executor to itself, since an executor fails all its jobs when any of its processes dies.
"""

import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext, redirect_stderr, suppress
from multiprocessing import Pipe, resource_tracker
from typing import Any

import psutil
from loky import ProcessPoolExecutor

from tuisniff.core import import_path, processes
from tuisniff.core.workers import child
from tuisniff.core.workers.stall import StallTimer


class Worker:
    def __init__(self, niceness: int, prepare: bytes) -> None:
        lifeline, self._lifeline = Pipe(duplex=False)
        self._beats, beats = Pipe(duplex=False)
        self._far_ends = lifeline, beats
        self._started = False
        self._pid: int | None = None
        self._stall: StallTimer | None = None
        import_path.drop_current_folder()  # loky hands `sys.path` down
        # loky replaces a process that has grown by 300 MB, which does no harm.
        warnings.filterwarnings("ignore", module=r"loky\.")
        with _starting_processes():
            self._executor = ProcessPoolExecutor(
                max_workers=1,
                initializer=child.set_up,
                initargs=(lifeline, beats, niceness, prepare),
                env=processes.environment(),
            )

    def submit(self, job: Callable[[], Any]) -> Future[Any]:
        self._hear_beats()
        self._stall = None
        with nullcontext() if self._started else _starting_processes():  # loky starts it for the first job
            self._started = True
            return self._executor.submit(child.run, job)

    def seconds_stalled(self) -> float:
        """How long the job has gone without a heartbeat. Call it several times a second."""
        self._hear_beats()
        if self._pid:
            with suppress(psutil.Error):  # it has died, which loky reports
                self._stall = self._stall or StallTimer(self._pid)
                return self._stall.read()
        return 0

    def stop(self) -> None:
        """Kill the process, and any that it started."""
        self._executor.shutdown(kill_workers=True)
        for connection in self._lifeline, self._beats, *self._far_ends:
            connection.close()

    def _hear_beats(self) -> None:
        while self._beats.poll():
            self._pid = self._beats.recv()
            self._stall = None


@contextmanager
def _starting_processes() -> Iterator[None]:
    """A process started in here is deaf to Ctrl+C and hang-ups, so it prints no traceback as it starts."""
    # A tracker is given the descriptor of `sys.stderr`, and Textual's stand-in for that has none.
    with processes.safe_trackers(), redirect_stderr(sys.__stderr__):
        if sys.platform == "win32":
            yield
            return
        signals = {signal.SIGINT, signal.SIGHUP}
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signals)
        try:
            resource_tracker.ensure_running()  # now, because it unblocks SIGINT
            signal.pthread_sigmask(signal.SIG_BLOCK, signals)
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
