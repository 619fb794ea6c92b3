"""Writing the file that a student hands in.

It is a save (.sniff) of their attempt at a mission, which is a puzzle that may end with a written question.
In a save, `log` lists the student's commands, `mission` names a mission that is still unfinished, and `play`
holds the attempt's details, such as its answer and the path of the mission's file.
"""

import getpass
import re
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write, home, numbered_paths
from tuisniff.sessions import savefile
from tuisniff.sessions.saved import SavedSession
from tuisniff.studies.missions.attempt import Attempt
from tuisniff.studies.missions.format import name_of


def hand_in(attempt: Attempt, resumed: bool = False) -> Path:
    """Write the attempt to the current folder or, failing that, to the program's own. Return its path.

    The file is named after the mission and the user, with a number if that name is taken. If the attempt was
    `resumed` from a save at its question, a file that holds the same work is overwritten instead.
    """
    saved = attempt.session.as_saved()
    name = name_of(attempt.path).removeprefix("own-")  # the prefix marks a mission that is not bundled
    if login := _login():
        name += f"-{login}"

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


def write_hand_in(path: Path, saved: SavedSession) -> None:
    """Write a save in which the mission is over, and which does not say where the student keeps files."""
    play = {key: text for key, text in saved.play.items() if key not in ("file", "answering")}
    # Files get renamed, and many students have the same login. These let `mark` tell whose work this is.
    play["name"] = Path(saved.play.get("file", "")).stem
    play["login"] = _login()
    play["author"] = _author()
    savefile.save(replace(saved, mission="", play=play), path)


def _login() -> str:
    """Return the user's login, as a file's name can hold it."""
    with suppress(KeyError, OSError):  # the user may have no name
        return re.sub(r"[^\w-]", "_", getpass.getuser())
    return ""


def _author() -> str:
    """Return a random tag that is the same in all this user's hand-ins, or "" if it cannot be kept."""
    path = home() / "scores" / "author"
    with suppress(OSError, ValueError):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as file:
                file.write(secrets.token_hex(8).encode())
        return path.read_text(encoding="ascii")
    return ""


def _holds_run(path: Path, saved: SavedSession) -> bool:
    """Whether a file has the same moves, code and answer, so that writing over it loses nothing."""
    try:
        return _work_in(savefile.load(path)) == _work_in(saved)
    except (UserError, OSError):
        return False


def _work_in(saved: SavedSession) -> tuple[object, ...]:
    """Return the parts of a save that are the student's own work, for comparing."""
    moves = [(entry.step, entry.label) for entry in saved.log]
    code = [script.text for script in saved.scripts_used().values()]
    return saved.setup.seed, saved.now, moves, code, saved.play.get("answer")
