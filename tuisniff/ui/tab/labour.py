"""Runs a lab's steps and painting in a thread while they are slow, so that keys are answered meanwhile.

A tab is one open lab. A user's own code cannot be cut short, and nor can a large lab's step or frame. While
such a job runs, nothing else may touch the lab. So a change of setting is `queued`, and any other action
waits.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from time import perf_counter
from typing import Any, TypeVar

from tuisniff.labkit.commands import Command

Result = TypeVar("Result")
SLOW_SECONDS = 0.012  # a key that waited for a longer job would be late
REST_POLL_SECONDS = 0.001


class Timings:
    """How long the latest jobs of one kind took."""

    def __init__(self, kept: int) -> None:
        self._seconds = deque([0.0], maxlen=kept)

    @property
    def longest(self) -> float:
        return max(self._seconds)

    @property
    def are_slow(self) -> bool:
        return self.longest > SLOW_SECONDS

    def run(self, job: Callable[[], Result]) -> Result:
        """Do a job, and note how long it took."""
        began = perf_counter()
        try:
            return job()
        finally:
            self._seconds.append(perf_counter() - began)


class Labour:
    """The job that a tab's lab is busy with, if any, and the commands that wait for it."""

    _thread = ThreadPoolExecutor(1, "lab")  # only the tab in view is ever busy

    def __init__(self) -> None:
        self.stepping = Timings(kept=200)  # about a second of batches, which spans the gap between snapshots
        self.painting = Timings(kept=8)
        self.queued: list[Command] = []  # each is a `tune`
        self._waiters = 0
        self._job: Future[Any] | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    @property
    def is_awaited(self) -> bool:
        """Whether something is waiting for the lab to be free."""
        return self._waiters > 0

    def start(self, timings: Timings, job: Callable[[], Result]) -> asyncio.Future[Result]:
        """Start a job in the thread. The lab is busy until `finish` is called."""
        self._job = self._thread.submit(timings.run, job)
        return asyncio.wrap_future(self._job)

    def finish(self) -> None:
        """Block until the job, if there is one, has ended."""
        if self._job:
            wait([self._job])
        self._job = None

    async def rest(self) -> None:
        """Return once the lab is free, with no command queued. It stays free until the caller next awaits."""
        self._waiters += 1
        try:
            while self.busy or self.queued:
                await asyncio.sleep(REST_POLL_SECONDS)
        finally:
            self._waiters -= 1
