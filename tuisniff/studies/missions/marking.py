"""Marking what a class hands in. Only each file's actions are believed: they are played again."""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from tuisniff.core.errors import FAILURES, UserError, explain, refusing_misfits
from tuisniff.core.workers.child import Failure
from tuisniff.models.custom.files import Script
from tuisniff.sessions import savefile
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.session import Session
from tuisniff.studies.missions.attempt import Attempt
from tuisniff.studies.missions.duel import Duel
from tuisniff.studies.missions.exam import YOURS, Exam, RuleExam
from tuisniff.studies.missions.format import read_mission
from tuisniff.studies.missions.hand_ins import HandIn
from tuisniff.studies.missions.progress import begin

OWN_PATIENCE = 600  # seconds for one step of our own code, before which its kernels may have to be compiled


@dataclass(frozen=True)
class Mark:
    stars: int = 0
    cost: float | None = None
    second_cost: float | None = None
    answer: str = ""
    problem: str = ""


class BadMission(NamedTuple):
    """Why the teacher's mission cannot be begun, which is no student's fault."""

    cause: str


def mark(mission: Path, hand_ins: Sequence[HandIn], trust: bool) -> Generator[tuple[int, Mark], None, None]:
    """Each hand-in's place in the list and its mark, as soon as that is known.

    The mission bounds the number of steps, so there is no limit on time as long as they keep coming.
    """
    from tuisniff.core.workers import pool  # a worker imports this module too, and has no need of that

    if read_mission(mission).kind == "rule" and trust:
        workers = pool.Pool(patience=pool.PATIENCE, reuse=False)  # one student's code must not meet another's
    else:
        workers = pool.Pool(patience=OWN_PATIENCE)
    paths = {}
    for place, hand_in in enumerate(hand_ins):
        if hand_in.path:
            paths[place] = hand_in.path
        else:
            yield place, Mark(problem=hand_in.problem)
    jobs = ((place, partial(_mark_one, mission, path, trust)) for place, path in paths.items())
    with closing(workers.results(jobs)) as results:
        for place, outcome in results:
            if isinstance(outcome, BadMission):
                raise UserError(outcome.cause)
            if isinstance(outcome, Failure):
                yield place, Mark(answer=_answer_in(paths[place]), problem=outcome.cause)
            else:
                yield place, outcome


def _answer_in(path: Path) -> str:
    with suppress(*FAILURES):
        return savefile.load(path).play.get("answer", "")
    return ""


def _mark_one(mission: Path, path: Path, trust: bool) -> Mark | BadMission:
    try:
        saved = savefile.load(path)
    except FAILURES as error:
        return Mark(problem=explain(error).split(f"{path.name}: ", 1)[-1])
    try:
        begun = None if read_mission(mission).kind == "rule" else _begin(mission.absolute())
    except FAILURES as error:
        return BadMission(explain(error))
    try:
        with refusing_misfits("it cannot be played"):
            earned = _earned(_played(mission, begun, saved, trust))
    except FAILURES as error:
        earned = Mark(problem=explain(error))
    return replace(earned, answer=saved.play.get("answer", ""))


@cache
def _start_of(mission: Path) -> tuple[Attempt, SavedSession]:
    attempt = begin(mission)
    return attempt, attempt.as_saved()


def _begin(mission: Path) -> Attempt:
    """A new attempt. A mission's start may be long, so a worker plays it once, and then resumes from it."""
    untouched, start = _start_of(mission)
    attempt = copy(untouched)  # for the referee's part
    vars(attempt).update(vars(Session.resume(start)))
    return attempt


def _played(path: Path, begun: Attempt | None, saved: SavedSession, trust: bool) -> Attempt:
    title = saved.play.get("title")
    if title != read_mission(path).title:
        raise UserError(f"it is from another mission, {title}" if title else "it is a session, not a mission")
    if begun:
        attempt = Duel(path, saved.setup.seed) if isinstance(begun, Duel) else begun
        attempt.follow(saved)
    elif trust:
        attempt = RuleExam(path, None, Script(YOURS, saved.setup.scripts[YOURS].text, None, True))
    else:
        raise UserError("it is Python code, which is run only with --trust")
    if isinstance(attempt, Exam):
        attempt.examine()
    return attempt


def _earned(attempt: Attempt) -> Mark:
    outcome = attempt.outcome
    if not outcome or not outcome.stars:
        return Mark(problem=f"it does not meet the goal: {'; '.join(attempt.shortcomings())}")
    return Mark(outcome.stars, outcome.cost, outcome.second if attempt.mission.second_par else None)
