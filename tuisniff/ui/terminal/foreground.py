"""Runs another program in the terminal's foreground, as a shell runs a job.

It gets a process group of its own. So Ctrl+C and Ctrl+Z reach it and not us, and all of it can be ended.
"""

import os
import signal
import subprocess
import termios
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import psutil

from tuisniff.ui.terminal.driver import has_job_control, stop_job

TERMINAL = 0  # its file descriptor
POLL_SECONDS = 0.2  # between looks at the job
GRACE_SECONDS = 1.5  # in which a job that is told to end can save its work


@contextmanager
def noting_signals() -> Iterator[list[int]]:
    """Yield a list that gathers any SIGTERM and SIGHUP, and ignore SIGINT and SIGQUIT meanwhile.

    The event loop cannot act on signals while it is blocked by the job.
    """
    requests: list[int] = []

    def note(number: int, frame: object) -> None:
        if number in (signal.SIGTERM, signal.SIGHUP):
            requests.append(number)

    numbers = signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT
    handlers = {number: signal.signal(number, note) for number in numbers}
    try:
        yield requests
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def run_job(command: Sequence[str], must_end: Callable[[], bool]) -> int:
    """Run a command, restore the terminal, and return the exit status. Once `must_end()`, hang up on it."""
    modes = termios.tcgetattr(TERMINAL)
    job = subprocess.Popen(command, process_group=0)
    try:
        _continue(job.pid)
        while not must_end() and not _has_ended(job):
            if _is_stopped(job.pid):
                # Job control means that a shell started this program, and can resume it.
                if has_job_control():  # or else nothing could bring it back, so it goes on at once
                    _stop_until_fg(modes)
                _continue(job.pid)
        if must_end() or job.wait() < 0:  # a signal may have ended its leader, and not the rest
            _hang_up(job)
        return job.wait()
    finally:
        _take_back(modes)


def _has_ended(job: subprocess.Popen[bytes]) -> bool:
    """Wait a little for the job to end, and return whether it has."""
    with suppress(subprocess.TimeoutExpired):
        job.wait(POLL_SECONDS)
    return job.returncode is not None


def _set_foreground(group: int) -> None:
    """Give the terminal to a process group."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTOU])  # it would stop us in the background
    with suppress(OSError):  # the terminal has gone, or is not ours to give, as under `su -c`
        os.tcsetpgrp(TERMINAL, group)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _continue(group: int) -> None:
    """Give the terminal to a process group, and resume it if it is stopped."""
    _set_foreground(group)
    _signal(group, signal.SIGCONT)


def _take_back(modes: list) -> None:
    """Return this program to the foreground, and restore the terminal's `modes`."""
    _set_foreground(os.getpgrp())
    with suppress(termios.error):
        termios.tcsetattr(TERMINAL, termios.TCSANOW, modes)


def _stop_until_fg(modes: list) -> None:
    """Stop this program too, so that the user's shell has the terminal until `fg`."""
    with suppress(termios.error):
        jobs_modes = termios.tcgetattr(TERMINAL)
        _take_back(modes)
        stop_job()  # stop as on Ctrl+Z, and return after `fg`
        termios.tcsetattr(TERMINAL, termios.TCSANOW, jobs_modes)


def _is_stopped(group: int) -> bool:
    """Return whether any process of the group is stopped.

    Some editors stop only themselves, and not the shell that started them, so `waitpid` cannot tell.
    """
    with suppress(psutil.Error, ProcessLookupError):
        leader = psutil.Process(group)
        return any(
            process.status() == psutil.STATUS_STOPPED and os.getpgid(process.pid) == group
            for process in [leader, *leader.children(recursive=True)]
        )
    return False


def _hang_up(job: subprocess.Popen[bytes]) -> None:
    """Send the job SIGHUP, and kill whatever is left of it after `GRACE_SECONDS`.

    On SIGHUP, editors keep a copy of unsaved text.
    """
    _signal(job.pid, signal.SIGHUP)
    _signal(job.pid, signal.SIGCONT)
    deadline = time.monotonic() + GRACE_SECONDS
    while time.monotonic() < deadline and (job.poll() is None or _signal(job.pid, 0)):
        time.sleep(0.02)
    _signal(job.pid, signal.SIGKILL)


def _signal(group: int, number: int) -> bool:
    """Signal a process group, and return whether any of it was there. Signal 0 only asks that."""
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):  # macOS gives the second for zombies
        return False
    return True
