"""Starting an attempt at a mission of any kind: afresh, from its solution, or from a save.

A mission is a puzzle in a TOML file. An `Attempt` is one go at it: it holds the session (a learner with its
history) and referees it. A mission that `EDITS_RULE` is solved by writing code, and its file has the
solution's code as `mended`. A session's digest is a hash of its state.
"""

from contextlib import suppress
from pathlib import Path

from tuisniff.core.errors import BAD_DATA_ERRORS
from tuisniff.models.custom.files import Script
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.session import Session
from tuisniff.studies.missions.assignment import Lesson
from tuisniff.studies.missions.attempt import Attempt, LiveAttempt
from tuisniff.studies.missions.duel import Duel
from tuisniff.studies.missions.format import is_bundled, read_mission
from tuisniff.studies.missions.progress import find_mission
from tuisniff.studies.missions.rule import YOURS, RuleAssignment

KINDS: dict[str, type[Attempt]] = {
    "play": LiveAttempt,
    "lesson": Lesson,
    "rule": RuleAssignment,
    "duel": Duel,
}


def kind_of_mission(path: Path) -> type[Attempt]:
    """Return the class that referees the mission in a file."""
    return KINDS[read_mission(path).kind]


def begin(path: Path) -> Attempt:
    """Return a new attempt, at the moment when the player takes over."""
    return kind_of_mission(path)(path)


def solve(path: Path, trust: bool = False) -> Attempt:
    """Play a mission's own solution, and have it judged. `trust` lets a rule that is not bundled run."""
    attempt: Attempt
    if kind_of_mission(path).EDITS_RULE:
        mended = Script(YOURS, read_mission(path).mended, None, trusted=trust or is_bundled(path.absolute()))
        attempt = RuleAssignment(path, script=mended)
    else:
        attempt = begin(path)
        attempt.play_solution()
    attempt.evaluate()
    return attempt


def resume(saved: SavedSession) -> Session:
    """Open a save. If a mission was being played, its moves are made again before a new referee.

    If the mission is gone, or has changed so that they lead elsewhere, it opens as free play.
    """
    session = Session.resume(saved)
    if not saved.mission:
        return session
    with suppress(*BAD_DATA_ERRORS, OSError):
        path = Path(saved.play["file"]) if saved.play.get("file") else find_mission(saved.mission)
        attempt = kind_of_mission(path).like(path, session)  # begins as the saved attempt began
        attempt.follow(saved)  # replays its moves
        if attempt.session.sides.digest() == session.sides.digest():
            attempt.session.pads.restore(session.pads.drawings())  # the unfinished drawings
            attempt.answer = saved.play.get("answer", "")
            if saved.play.get("answering"):  # it was won, and its written question was still open
                attempt.answering = attempt.evaluate() is not None
            return attempt.session
    session.notice = "Its mission has changed or is gone, so this is free play. Nothing is lost"
    return session
