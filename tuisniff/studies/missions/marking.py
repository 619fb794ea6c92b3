"""Marks the saves that a class hands in. Their results are not trusted: their actions are played again.

A mission is a puzzle in a TOML file, and an `Attempt` is one go at it. A win earns one to three stars, by how
low its cost is. A save's `play` holds the mission's title and the student's written answer. In a mission that
`EDITS_RULE`, the work is Python code, which is saved under the name YOURS and is run only with `trust`. A
duel, a guessing game against the network, has a `RANDOM_SEED` for each attempt.
"""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from tuisniff.core.errors import FAILURES, UserError, explain, refusing_bad_data
from tuisniff.core.workers.child import Failure
from tuisniff.models.custom.files import Script
from tuisniff.sessions import savefile
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.session import Session
from tuisniff.studies.missions.attempt import Attempt
from tuisniff.studies.missions.format import read_mission
from tuisniff.studies.missions.hand_ins import HandIn
from tuisniff.studies.missions.rule import YOURS, RuleAssignment
from tuisniff.studies.missions.starting import begin, kind_of_mission

OWN_PATIENCE = 600  # seconds for one step of our own code, before which its kernels may have to be compiled


@dataclass(frozen=True)
class Mark:
    """What one hand-in earned or, if nothing, the `problem` with it."""

    stars: int = 0
    cost: float | None = None
    second_cost: float | None = None
    answer: str = ""
    problem: str = ""


class BadMission(NamedTuple):
    """Why the teacher's mission cannot be begun, which is no student's fault."""

    cause: str


def mark(mission: Path, hand_ins: Sequence[HandIn], trust: bool) -> Generator[tuple[int, Mark], None, None]:
    """Yield each hand-in's place in the list and its mark, as soon as that is known.

    The mission bounds the number of steps, so there is no limit on time as long as they keep coming.
    """
    from tuisniff.core.workers import pool  # a worker imports this module too, and has no need of that

    # A pool's `patience` is the seconds for which a job may go without taking a step.
    if kind_of_mission(mission).EDITS_RULE and trust:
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
    """Return the written answer in a hand-in that could not be marked, if it can be read."""
    with suppress(*FAILURES):
        return savefile.load(path).play.get("answer", "")
    return ""


def _mark_one(mission: Path, path: Path, trust: bool) -> Mark | BadMission:
    """Mark one hand-in. This is what a worker runs."""
    try:
        saved = savefile.load(path)
    except FAILURES as error:
        without_path = explain(error).split(f"{path.name}: ", 1)[-1]
        return Mark(problem=without_path)
    try:
        if not kind_of_mission(mission).EDITS_RULE:  # beginning that kind would run the code in it
            _start_of(mission.absolute())
    except FAILURES as error:
        return BadMission(explain(error))
    try:
        with (
            refusing_bad_data("it cannot be played"),
            closing(_attempt_for(mission, saved, trust)) as attempt,
        ):
            if not attempt.EDITS_RULE:  # there only the code is judged
                attempt.follow(saved)  # replays the student's actions
            earned = _earned(attempt)
    except FAILURES as error:
        earned = Mark(problem=explain(error))
    return replace(earned, answer=saved.play.get("answer", ""))


@cache
def _start_of(mission: Path) -> tuple[Attempt, SavedSession]:
    """Return a new attempt and a save of it. A mission's start may be long, so a worker plays it once."""
    attempt = begin(mission)
    return attempt, attempt.session.as_saved()


def _attempt_for(mission: Path, saved: SavedSession, trust: bool) -> Attempt:
    """Begin the mission for a hand-in. Only its code, or the seed of its duel, is taken from that."""
    title = saved.play.get("title")
    if title != read_mission(mission).title:
        raise UserError(f"it is from another mission, {title}" if title else "it is a session, not a mission")
    kind = kind_of_mission(mission)
    if kind.EDITS_RULE:
        if not trust:
            raise UserError("it is Python code, which is run only with --trust")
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
