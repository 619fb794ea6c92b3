"""The pool of processes that the commands `mark`, `score` and `sweep` share their jobs out to.

A job is a function without arguments, and comes with a key by which the caller knows it. A `Worker` is one
process, which runs one job at a time. A job shows that it has not hung by sending heartbeats. One that fails
gives a `Failure`, which is `fatal` if its process died or had to be stopped.
"""

import asyncio
import pickle
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from loky import cpu_count

from tuisniff.core.workers.child import Failure, Result
from tuisniff.core.workers.worker import Worker

PATIENCE = 60  # seconds that a user's code may go without progress
POLL_INTERVAL = 0.1  # seconds between looks at the workers

Key = TypeVar("Key")
Jobs = Iterable[tuple[Key, Callable[[], Result]]]


class Pool:
    """Runs jobs in worker processes. One that raises, hangs or dies gives a `Failure`, and the others go on.

    Workers are fresh interpreters. They import nothing from the current folder, print nothing, and end
    with the program, however that ends.
    """

    def __init__(
        self,
        most: int | None = None,
        *,
        patience: float | None = None,
        reuse: bool = True,
        niceness: int = 0,
        prepare: Callable[[], object] | None = None,
    ) -> None:
        """There is a worker for each core, or `most` if that is fewer. Each first calls `prepare`.

        A job is stopped once it has computed or slept for `patience` seconds without a `heartbeat.beat`.
        Without `reuse`, each job has a new process. `niceness` lowers the workers' priority, as `nice` does.
        """
        self._size = min(most or cpu_count(), cpu_count())
        self._patience = patience
        self._reuse = reuse
        self._niceness = niceness
        self._prepare = pickle.dumps(prepare)
        self._workers: set[Worker] = set()
        self._cancelled = threading.Event()

    def results(self, jobs: Jobs[Key, Result]) -> Generator[tuple[Key, Result | Failure], None, None]:
        """Yield each job's key and outcome as soon as it is known. Closing the generator stops the rest.

        A job is taken from `jobs` only when a worker is free for it.
        """
        waiting = iter(jobs)
        running: dict[Future[Any], tuple[Key, Worker]] = {}
        try:
            while not self._cancelled.is_set():
                while len(running) < self._size and (entry := next(waiting, None)):
                    key, job = entry
                    idle = self._workers - {worker for _, worker in running.values()}
                    future, worker = self._submit(job, idle)
                    running[future] = key, worker
                if not running:
                    return
                wait(running, POLL_INTERVAL, FIRST_COMPLETED)
                for future, (key, worker) in list(running.items()):
                    if future.done():
                        outcome = _outcome_of(future)
                    elif self._has_hung(worker):
                        outcome = Failure(f"it made no progress for {self._patience:g} seconds", fatal=True)
                    else:
                        continue
                    del running[future]
                    if not self._reuse or (isinstance(outcome, Failure) and outcome.fatal):
                        self._stop(worker)
                    yield key, outcome
        finally:
            for worker in list(self._workers):
                self._stop(worker)

    async def deliver(self, jobs: Jobs[Key, Result], to: Callable[[Key, Result | Failure], object]) -> None:
        """Pass each of `results` to a function without blocking the event loop. Cancelling stops the jobs."""
        results = self.results(jobs)
        loop = asyncio.get_running_loop()
        thread = ThreadPoolExecutor(1)
        try:
            while finished := await loop.run_in_executor(thread, next, results, None):
                to(*finished)
        finally:
            self._cancelled.set()
            thread.submit(results.close)
            thread.shutdown(wait=False)

    def _has_hung(self, worker: Worker) -> bool:
        """Whether the worker's job has gone without a heartbeat for longer than `patience`."""
        stalled = worker.seconds_stalled()  # asked even with no limit, since that empties the pipe of beats
        return stalled > self._patience if self._patience else False

    def _submit(self, job: Callable[[], Any], idle: set[Worker]) -> tuple[Future[Any], Worker]:
        """Give the job to an idle worker, or else to a new one."""
        for worker in idle:
            try:
                return worker.submit(job), worker
            except BrokenExecutor:  # it died between jobs
                self._stop(worker)
        worker = Worker(self._niceness, self._prepare)
        self._workers.add(worker)
        return worker.submit(job), worker

    def _stop(self, worker: Worker) -> None:
        worker.stop()
        self._workers.remove(worker)


def _outcome_of(future: Future[Any]) -> Any:
    """Return what a finished job gave, or a fatal `Failure` if its process died."""
    try:
        return future.result()
    except BrokenExecutor:
        return Failure("its process died", fatal=True)
