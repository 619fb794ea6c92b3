"""The missions that there are, and the best run of each."""

import getpass
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from tuisniff.core.errors import MISFITS, UserError, explain
from tuisniff.core.files import atomic_write, bundled, expand, home, locked, numbered_paths
from tuisniff.models.custom.files import Script
from tuisniff.sessions import savefile
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.session import Session
from tuisniff.studies.missions import records
from tuisniff.studies.missions.attempt import Attempt, Outcome, Stars
from tuisniff.studies.missions.duel import Duel
from tuisniff.studies.missions.exam import YOURS, Exam, Lesson, RuleExam
from tuisniff.studies.missions.format import Mission, name_of, read_mission

MOST_RUNS = 50


class Best(msgspec.Struct):
    stars: Stars
    cost: float
    began: tuple[int, int]  # the moment of the saved run at which the player took over
    second: float = 0


@dataclass(frozen=True, eq=False)
class Listed:
    path: Path
    mission: Mission | None = None
    problem: str = ""  # why it cannot be read

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def chapter(self) -> str:
        named = self.mission.chapter if self.mission else ""
        return named or ("Your own" if self.path.parent == home() / "missions" else self.path.parent.name)

    @property
    def runs(self) -> list[Outcome]:
        """The latest results, to be set against par."""
        with suppress(OSError, ValueError, msgspec.DecodeError):
            return msgspec.json.decode(self.file(".runs").read_bytes(), type=list[Outcome])
        return []

    @property
    def best_run(self) -> Path:
        return self.file(".sniff")

    def file(self, suffix: str) -> Path:
        return records.score_file(self._record_name, suffix)

    @cached_property
    def _record_name(self) -> str:
        return records.record_name(self.path, self.mission.title if self.mission else "")

    @property
    def best(self) -> Best | None:
        with suppress(OSError, ValueError, msgspec.DecodeError):
            return msgspec.json.decode(self.file(".json").read_bytes(), type=Best)
        return None


def catalogue(course: Path | None = None) -> list[Listed]:
    """The bundled missions in order, then the user's own; or else those of a course's folder."""
    listed = []
    for folder in [course] if course else [bundled("missions"), home() / "missions"]:
        for path in sorted(folder.glob("*.toml"), key=_natural):
            try:
                listed.append(Listed(path, read_mission(path)))
            except (UserError, OSError) as error:
                listed.append(Listed(path, problem=explain(error)))
    return listed or catalogue()


def _natural(path: Path) -> str:
    """2 comes before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name.lower())


def find_mission(typed: str) -> Path:
    named = [listed.path for listed in catalogue() if listed.name == typed]
    return named[0] if named and not expand(typed).is_file() else expand(typed)


def begin(path: Path) -> Attempt:
    return {"play": Attempt, "lesson": Lesson, "rule": RuleExam, "duel": Duel}[read_mission(path).kind](path)


def solve(path: Path, trust: bool = False) -> Attempt:
    """Play a mission's own solution. In a duel, that is to name each case rightly at the first look."""
    mission = read_mission(path)
    if mission.kind == "rule":
        script = Script(YOURS, mission.mended, None, trust or path.absolute().parent == bundled("missions"))
        attempt: Attempt = RuleExam(path, None, script)
    else:
        attempt = begin(path)
        attempt.play(mission.solution)
    while isinstance(attempt, Duel) and not attempt.outcome:
        attempt.move(attempt.choices.index(attempt.case.name) + 1)
    if isinstance(attempt, Exam):
        attempt.examine()
    return attempt


def resume(saved: SavedSession) -> Session:
    """Open a save. If a mission was being played, its moves are made again before the referee."""
    session = Session.resume(saved)
    if not saved.mission:
        return session
    with suppress(*MISFITS, OSError):
        path = Path(saved.play["file"]) if saved.play.get("file") else find_mission(saved.mission)
        match read_mission(path).kind:
            case "rule":
                attempt: Attempt = RuleExam(path, None, saved.setup.scripts[YOURS])
            case "duel":
                attempt = Duel(path, saved.setup.seed)
            case "lesson":
                attempt = Lesson(path)
            case _:
                attempt = Attempt(path, None, session.lab.PARAMETERS.former(saved.setup.settings))
        attempt.follow(saved)
        if attempt.sides.digest() == session.sides.digest():  # or else the mission has changed
            attempt.drawings = session.drawings
            attempt.answer = saved.play.get("answer", "")
            if saved.play.get("answering") and isinstance(attempt, Exam):
                attempt.examine()
            attempt.answering = bool(saved.play.get("answering") and attempt.outcome)
            return attempt
    return session


def record(attempt: Attempt) -> bool:
    """Note the outcome. If it is the best so far, keep the run too, and return True."""
    outcome = attempt.outcome
    if not outcome or not outcome.stars:
        return False
    records.claim_name(attempt.path, attempt.mission.title)
    listed = Listed(attempt.path, attempt.mission)
    with locked(listed.best_run):
        runs = [*listed.runs, outcome][-MOST_RUNS:]
        with atomic_write(listed.file(".runs")) as file:
            file.write(msgspec.json.encode(runs))
        best = listed.best
        if best and (-best.stars, best.cost, best.second) <= (-outcome.stars, outcome.cost, outcome.second):
            return False
        savefile.save(replace(attempt.as_saved(), drawings=(), mission=""), listed.best_run)
        with atomic_write(listed.file(".json")) as file:
            file.write(msgspec.json.encode(Best(outcome.stars, outcome.cost, attempt.began, outcome.second)))
    return True


def hand_in(attempt: Attempt, resumed: bool = False) -> Path:
    """Write the one file that a student hands in, here if that can be done.

    It takes a new name, unless the attempt was `resumed` at its question, and has a file already.
    """
    saved = attempt.as_saved()
    name = name_of(attempt.path).removeprefix("own-")
    with suppress(KeyError, OSError):
        name += "-" + re.sub(r"[^A-Za-z0-9_-]", "_", getpass.getuser())

    def write(folder: Path) -> Path:
        paths = numbered_paths(folder / f"{name}.sniff")
        path = next(path for path in paths if not path.exists() or (resumed and _holds_run(path, saved)))
        write_hand_in(path, saved)
        return path

    try:
        return write(Path.cwd())
    except OSError:
        home().mkdir(parents=True, exist_ok=True)
        return write(home())


def _holds_run(path: Path, saved: SavedSession) -> bool:
    """Whether a file has the same moves, code and answer, so that writing over it loses nothing."""

    def run(session: SavedSession) -> tuple[object, ...]:
        moves = [(entry.step, entry.label) for entry in session.log]
        code = [script.text for script in session.scripts_used().values()]
        return session.setup.seed, session.now, moves, code, session.play.get("answer")

    try:
        return run(savefile.load(path)) == run(saved)
    except (UserError, OSError):
        return False


def write_hand_in(path: Path, saved: SavedSession) -> None:
    """The mission is over in it, and it does not say where the student keeps their files."""
    play = {key: text for key, text in saved.play.items() if key not in ("file", "answering")}
    savefile.save(replace(saved, mission="", play=play), path)


def milestones(attempt: Attempt, catalogue: list[Listed]) -> list[str]:
    """What a win completes, beyond its own mission."""
    if not (won := next((listed for listed in catalogue if listed.path.absolute() == attempt.path), None)):
        return []
    campaign = [listed for listed in catalogue if listed.path.parent == won.path.parent]
    bests = [listed.best for listed in campaign]
    stars = f"{sum(best.stars for best in bests if best)} of {3 * len(campaign)} stars"
    if all(bests) and len(campaign) > 1:
        return [f"Every one of the {len(campaign)} missions is won, with {stars}."]
    if won is campaign[-1] and len(campaign) > 1:
        return [f"That was the finale. You have {stars}, and {bests.count(None)} missions are still open."]
    chapter = [listed.best for listed in campaign if listed.chapter == won.chapter]
    return [f"That completes “{won.chapter}”."] if all(chapter) and len(chapter) > 1 else []
