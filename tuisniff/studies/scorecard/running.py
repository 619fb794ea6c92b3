"""Filling in a card. Other processes do the work, so that no rule can block a key or end the program."""

import asyncio
import json
import pickle
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from tuisniff.core import processes
from tuisniff.studies.scorecard.card import Card, Entrant
from tuisniff.studies.scorecard.tasks import TASKS

MOST_WORKERS = 4  # each takes a second or two to start
PATIENCE = 60  # seconds for one seed of one task


async def fill(card: Card, changed: Callable[[], object]) -> None:
    """Score whatever is pending, and call `changed` after each result. Cancelling it stops the workers."""
    jobs, cores = card.pending(), await asyncio.to_thread(_cores)
    async with asyncio.TaskGroup() as group:
        for _ in range(min(cores, MOST_WORKERS)):
            group.create_task(_work(jobs, changed))


def _cores() -> int:
    from joblib import cpu_count  # it knows of a container's quota, and is slow to import

    return cpu_count()


async def _work(jobs: Iterator[tuple[Entrant, str, int]], changed: Callable[[], object]) -> None:
    worker = None
    try:
        for entrant, task, seed in jobs:
            worker = worker or await _start()
            try:
                answer = await asyncio.wait_for(
                    _ask(worker, entrant.rule, entrant.settings, task, seed), PATIENCE
                )
            except (TimeoutError, ConnectionError, ValueError) as error:
                slow = f"{task} was still running after {PATIENCE:g} seconds"
                cause = slow if isinstance(error, TimeoutError) else f"Python itself stopped during {task}"
                answer = {"mistakes": dict.fromkeys(TASKS, cause)}
                await _stop(worker)
                worker = None
            if "score" in answer:
                entrant.scores[task][seed] = answer["score"]
            entrant.mistakes = answer.get("mistakes", {}) | entrant.mistakes
            changed()
    finally:
        if worker:
            await _stop(worker)


async def _start() -> Process:
    worker = await asyncio.create_subprocess_exec(
        *processes.command_for("tuisniff.studies.scorecard.worker"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        env=processes.environment(),
        process_group=0,  # Ctrl+C is for us
    )
    processes.lower_priority(worker.pid, 5)
    return worker


async def _ask(worker: Any, *job: object) -> dict[str, Any]:
    worker.stdin.write(pickle.dumps(job))
    await worker.stdin.drain()
    return json.loads(await worker.stdout.readline())


async def _stop(worker: Process) -> None:
    with suppress(ProcessLookupError):
        worker.kill()
    await worker.wait()
