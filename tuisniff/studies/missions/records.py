"""Chooses the name under which a mission's scores and the player's code for it are kept.

A mission is a puzzle in a TOML file. Its plain name, `name_of(path)`, comes from that file's name. Two
missions of one file name, in different folders, each get a name of their own, by adding -2, -3 and so on. A
mission whose folder has been moved keeps its name. A bundled mission always has its plain name.
"""

from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec

from tuisniff.core.errors import FAILURES
from tuisniff.core.files import atomic_write, home, locked
from tuisniff.sessions import savefile
from tuisniff.studies.missions.format import is_bundled, name_of


class Owner(msgspec.Struct):
    """The mission that a name belongs to."""

    file: str
    title: str


def record_name(path: Path, title: str) -> str:
    """Return the name that a mission has claimed, or else the one that it would get."""
    if is_bundled(path):
        return name_of(path)
    moved = None  # the first name of a mission like this one, whose file has gone
    for number in count(1):
        name = name_of(path) if number == 1 else f"{name_of(path)}-{number}"
        owner = _owner(name)
        if owner is None:
            break
        file = Path(owner.file)
        if file.resolve() == path.resolve():
            return name
        if moved is None and file.name == path.name and owner.title == title and not file.exists():
            moved = name
    return moved or name


def claim_name(path: Path, title: str) -> str:
    """Return a mission's name, and record that it owns it. Call it before anything is kept under it."""
    if is_bundled(path):
        return name_of(path)
    with locked(home() / "scores" / "owners"):
        name = record_name(path, title)
        with atomic_write(_owner_file(name)) as file:
            file.write(msgspec.json.encode(Owner(str(path.resolve()), title)))
    return name


def score_file(name: str, suffix: str) -> Path:
    """Return the path of one of a mission's files in the user's folder of scores."""
    return home() / "scores" / f"{name}{suffix}"


def answer_file(name: str) -> Path:
    """Return the file for the player's code, in a mission where they write a learning rule."""
    return home() / "answers" / f"{name}.py"


def _owner_file(name: str) -> Path:
    """Return the JSON file that says which mission a name belongs to."""
    return score_file(name, ".owner")


def _owner(name: str) -> Owner | None:
    """Return the mission that has claimed a name, if any has."""
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_owner_file(name).read_bytes(), type=Owner)
    with suppress(*FAILURES, KeyError):  # earlier releases left no owner, but their best run names it
        play = savefile.load(score_file(name, ".sniff")).play
        return Owner(play["file"], play["title"])
    return None
