"""Marks the saves that a class hands in. Their results are not trusted: their actions are played again.

A mission is a puzzle in a TOML file, and an `Attempt` is one go at it. A win earns one to three stars, by how
low its cost is. A save's `play` holds what a mission keeps beside the log. In a mission that `EDITS_RULE`,
the work is Python code, which is saved under the name YOURS. Marking it runs it, so ask the user first. A
duel, a guessing game against the network, has a `RANDOM_SEED` for each attempt.
"""

from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from tuisniff.core.errors import FAILURES, UserError, explain, refusing_bad_data
from tuisniff.core.workers.child import Failure
from tuisniff.models.custom.files import Script
from tuisniff.sessions import savefile
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.session import Session
from tuisniff.studies.missions.attempt import Attempt
from tuisniff.studies.missions.rule import YOURS, RuleAssignment
from tuisniff.studies.missions.starting import begin, kind_of_mission

OWN_PATIENCE = 600  # seconds for one step of our own code, before which its kernels may have to be compiled

Key = TypeVar("Key")


@dataclass(frozen=True)
class Mark:
    """What one hand-in earned or, if nothing, the `problem` with it."""

    stars: int = 0
    cost: float | None = None
    second_cost: float | None = None
    problem: str = ""


class BadMission(NamedTuple):
    """Why the teacher's mission cannot be begun, which is no student's fault."""

    cause: str


def mark(hand_ins: Mapping[Key, tuple[Path, Path]]) -> Generator[tuple[Key, Mark], None, None]:
    """Mark pairs of a mission and a save. Yield each one's key and mark, as soon as that is known.

    The mission bounds the number of steps, so there is no limit on time as long as they keep coming.
    """
    from tuisniff.core.workers import pool  # a worker imports this module too, and has no need of that

    missions = {mission for mission, _ in hand_ins.values()}
    about_rules = {mission for mission in missions if kind_of_mission(mission).EDITS_RULE}
    replays = []
    programs = []
    for key, (mission, path) in sorted(hand_ins.items(), key=lambda item: item[1]):  # mission by mission
        job = key, partial(_mark_one, mission, path)
        if mission in about_rules:
            programs.append(job)
        else:
            replays.append(job)
    # A pool's `patience` is the seconds for which a job may go without taking a step.
    for workers, jobs in (
        (pool.Pool(patience=OWN_PATIENCE), replays),
        (pool.Pool(patience=pool.PATIENCE, reuse=False), programs),  # no student's code meets another's
    ):
        with closing(workers.results(jobs)) as results:
            for key, outcome in results:
                if isinstance(outcome, BadMission):
                    raise UserError(outcome.cause)
                yield key, Mark(problem=outcome.cause) if isinstance(outcome, Failure) else outcome


def _mark_one(mission: Path, path: Path) -> Mark | BadMission:
    """Mark one hand-in. This is what a worker runs."""
    try:
        if not kind_of_mission(mission).EDITS_RULE:  # beginning that kind would run the code in it
            _start_of(mission.absolute())
    except FAILURES as error:
        return BadMission(explain(error))
    try:
        saved = savefile.load(path)
        with (
            refusing_bad_data("it cannot be played"),
            closing(_attempt_for(mission, saved)) as attempt,
        ):
            if not attempt.EDITS_RULE:  # there only the code is judged
                attempt.follow(saved)  # replays the student's actions
            return _earned(attempt)
    except FAILURES as error:
        return Mark(problem=explain(error))


@lru_cache(maxsize=1)
def _start_of(mission: Path) -> tuple[Attempt, SavedSession]:
    """Return a new attempt and a save of it. A mission's start may be long, so a worker plays it once."""
    attempt = begin(mission)
    return attempt, attempt.session.as_saved()


def _attempt_for(mission: Path, saved: SavedSession) -> Attempt:
    """Begin the mission for a hand-in. Only its code, or the seed of its duel, is taken from that."""
    kind = kind_of_mission(mission)
    if kind.EDITS_RULE:
        script = Script(YOURS, saved.setup.scripts[YOURS].text, None, trusted=True)
        return RuleAssignment(mission, script=script)
    if kind.RANDOM_SEED:
        return kind(mission, saved.setup.seed)
    untouched, start = _start_of(mission.absolute())
    return untouched.copy_onto(Session.resume(start))


def _earned(attempt: Attempt) -> Mark:
    """Judge an attempt, and return its stars and costs, or else the conditions that it did not meet."""
    outcome = attempt.evaluate()
    if not outcome or not outcome.stars:
        return Mark(problem=f"it does not meet the goal: {'; '.join(attempt.shortcomings())}")
    second_cost = outcome.second if attempt.mission.second_par else None
    return Mark(outcome.stars, outcome.cost, second_cost)
