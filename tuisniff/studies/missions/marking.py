"""Marking what a class hands in. Only each file's actions are believed: they are played again."""

import json
import multiprocessing
import os
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from joblib import cpu_count

from tuisniff.core.crashes import account_for
from tuisniff.core.errors import UserError, explain, printable, refusing_misfits
from tuisniff.models.custom.files import Script
from tuisniff.sessions import savefile
from tuisniff.sessions.saved import SavedSession
from tuisniff.studies.missions.attempt import Attempt
from tuisniff.studies.missions.duel import Duel
from tuisniff.studies.missions.exam import YOURS, Exam, RuleExam
from tuisniff.studies.missions.format import read_mission
from tuisniff.studies.missions.progress import begin

SECONDS = 30  # for one entry
Row = dict[str, Any]


def mark(
    mission: Path, entries: list[Path], trust: bool, seconds: float = SECONDS
) -> Iterator[tuple[Path, Row]]:
    """Each entry's row, as soon as it is known. Each is marked in a process of its own."""
    begun, forks = None, hasattr(os, "fork")
    if read_mission(mission).kind != "rule":
        attempt = begin(mission)
        attempt.sides.setup.build().warm_up()
        begun = attempt if forks else None  # each fork has a copy, so the mission's start is played only once
    context: Any = multiprocessing.get_context("fork" if forks else None)
    waiting, running = entries[::-1], dict[Any, tuple[Path, Any, float]]()
    try:
        while waiting or running:
            while waiting and len(running) < cpu_count():
                entry, (results, sender) = waiting.pop(), context.Pipe(False)
                process = context.Process(
                    target=_work, args=(mission, begun, entry, trust, sender), daemon=True
                )
                process.start()
                sender.close()
                running[results] = entry, process, time.monotonic() + seconds
            ready = wait(list(running), 0.1)
            for results, (entry, process, deadline) in list(running.items()):
                if results in ready or time.monotonic() > deadline:
                    row = (
                        _received(results)
                        if results in ready
                        else _unmarked(f"it took over {seconds:g} seconds")
                    )
                    process.kill()
                    process.join()
                    del running[results]
                    yield entry, row
    finally:
        for _, process, _ in running.values():
            process.kill()


def _unmarked(problem: str, answer: str = "") -> Row:
    return {"stars": 0, "cost": None, "second_cost": None, "answer": answer, "problem": printable(problem)}


def _received(results: Connection) -> Row:
    try:
        return json.loads(results.recv_bytes(2**20))
    except (EOFError, OSError, ValueError):
        return _unmarked("its process died")


def _work(mission: Path, begun: Attempt | None, entry: Path, trust: bool, sender: Connection) -> None:
    for stream in 1, 2:  # what a student prints must not get among the marks
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    Script.ECHO, answer = False, ""
    try:
        saved = savefile.load(entry)
        answer = saved.play.get("answer", "")[:10_000]
        with refusing_misfits("it cannot be played"):
            attempt = _played(mission, begun, saved, trust)
        if (outcome := attempt.outcome) and outcome.stars:
            second = outcome.second if attempt.mission.second_par else None
            row = _unmarked("", answer) | {
                "stars": outcome.stars,
                "cost": outcome.cost,
                "second_cost": second,
            }
        else:
            row = _unmarked(f"it does not meet the goal: {'; '.join(attempt.shortcomings())}", answer)
    except (UserError, OSError) as error:
        row = _unmarked(explain(error).rpartition(f"{entry.name}: ")[2], answer)
    except Exception as error:
        row = _unmarked(account_for(error), answer)
    sender.send_bytes(json.dumps(row).encode())


def _played(path: Path, begun: Attempt | None, saved: SavedSession, trust: bool) -> Attempt:
    mission, title = read_mission(path), saved.play.get("title")
    if title != mission.title:
        raise UserError(f"it is from another mission, {title}" if title else "it is a session, not a mission")
    if mission.kind == "rule":
        if not trust:
            raise UserError("it is Python code, which is run only with --trust")
        attempt: Attempt = RuleExam(path, None, Script(YOURS, saved.setup.scripts[YOURS].text, None, True))
    else:
        attempt = Duel(path, saved.setup.seed) if mission.kind == "duel" else begun or begin(path)
        attempt.follow(saved)
    if isinstance(attempt, Exam):
        attempt.examine()
    return attempt
