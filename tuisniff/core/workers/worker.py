"""Starts, watches and stops one worker process, from the side of the main program.

A heartbeat is a message by which a job shows that it is making progress, and a stall is the time since the
last one. Each worker has a loky executor (a process pool) to itself, since an executor fails all its jobs
when any of its processes dies.
"""

import signal
import sys
import time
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

LONGEST_GAP = (
    1.0  # seconds; a longer gap between two looks at a worker means that we were suspended ourselves
)
IDLE_SHARE = 0.05  # of a core; outside Linux, a process that uses less counts as asleep


class Worker:
    """A process that runs one job at a time.

    It sends heartbeats down one pipe, and dies when we close another, its lifeline.
    """

    def __init__(self, niceness: int, prepare: bytes) -> None:
        """`niceness` lowers the process's priority. It calls `prepare`, a pickled function or None, first."""
        lifeline, self._lifeline = Pipe(duplex=False)
        self._beats, beats = Pipe(duplex=False)
        self._child_ends = lifeline, beats
        self._started = False
        self._pid: int | None = None
        self._stall: StallTimer | None = None
        import_path.drop_current_folder()  # loky hands `sys.path` down
        # loky replaces a process that has grown by 300 MB, which does no harm.
        warnings.filterwarnings("ignore", module=r"loky\.")
        with _starting_processes():
            self._executor = ProcessPoolExecutor(
                max_workers=1,
                initializer=child.set_up,  # silences the process, and connects it to the two pipes
                initargs=(lifeline, beats, niceness, prepare),
                env=processes.environment(),
            )

    def submit(self, job: Callable[[], Any]) -> Future[Any]:
        """Start a job, and time its stalls from now. If the job raises, its result is a `child.Failure`."""
        self._receive_beats()
        self._stall = None
        with nullcontext() if self._started else _starting_processes():  # loky starts it for the first job
            self._started = True
            return self._executor.submit(child.run, job)

    def seconds_stalled(self) -> float:
        """Return how long the job has gone without a heartbeat. Call it several times a second."""
        self._receive_beats()
        if self._pid:
            with suppress(psutil.Error):  # it has died, which loky reports
                if self._stall is None:
                    self._stall = StallTimer(self._pid)
                return self._stall.read()
        return 0

    def stop(self) -> None:
        """Kill the process, and any that it started."""
        self._executor.shutdown(kill_workers=True)
        for connection in self._lifeline, self._beats, *self._child_ends:
            connection.close()

    def _receive_beats(self) -> None:
        """Read the heartbeats that have come. Each gives the process's id, and restarts the stall timer."""
        while self._beats.poll():
            self._pid = self._beats.recv()
            self._stall = None


class StallTimer:
    """Counts the time that a process spends computing or asleep, from when the timer is made.

    Time spent waiting for a core is left out, so that a busy machine does not make a job seem stuck.
    """

    def __init__(self, pid: int) -> None:
        self._process = psutil.Process(pid)
        self._cpu = self._cpu_seconds()
        self._last_read_at = time.monotonic()
        self._seconds = 0.0

    def read(self) -> float:
        """Return the seconds counted so far. Call it several times a second."""
        cpu = self._cpu_seconds()
        now = time.monotonic()
        used = cpu - self._cpu
        elapsed = min(now - self._last_read_at, LONGEST_GAP)
        self._seconds += elapsed if self._is_asleep(used, elapsed) else used
        self._cpu = cpu
        self._last_read_at = now
        return self._seconds

    def _cpu_seconds(self) -> float:
        times = self._process.cpu_times()
        return times.user + times.system

    def _is_asleep(self, used: float, elapsed: float) -> bool:
        """Whether the process is sleeping, given that it `used` so many CPU seconds of those `elapsed`."""
        if psutil.LINUX:
            return self._process.status() == psutil.STATUS_SLEEPING
        return used < IDLE_SHARE * elapsed  # elsewhere, a process that sleeps is said to be running


@contextmanager
def _starting_processes() -> Iterator[None]:
    """Block Ctrl+C and hang-ups in any process started in this block, so that it prints no traceback."""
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
