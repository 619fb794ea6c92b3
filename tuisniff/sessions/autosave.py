"""Each session has an autosave of its own, so no run overwrites another's."""

import os
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tuisniff.core.errors import FAILURES
from tuisniff.core.files import DAY, KEEP_DAYS, atomic_write, home
from tuisniff.core.state import fingerprint
from tuisniff.models.custom.files import Script
from tuisniff.sessions import savefile
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.savefile.pieces import arrays_folder
from tuisniff.sessions.session import Session
from tuisniff.sessions.slots import SUFFIX
from tuisniff.sessions.timeline import Entry

ALWAYS_KEPT = 20
MUCH_STEPS = 100
MUCH_COMMANDS = 10


class Version(NamedTuple):
    edits: int  # how often the session has been replaced by the same history under other code
    revision: int
    drawings: str


class Autosave:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.path = self._new_path()
        self.also_write: Callable[[SavedSession], None] | None = None  # for files that must keep up with it
        self._earlier_scripts: list[Script] = []
        self._edits = 0
        self._saved = self._released = self._version()
        self._written: SavedSession | None = None

    def follow(self, edited: Session) -> None:
        """Go on with the same history under other code. Of the code before, only the text is kept."""
        kept = {script.text for script in (*edited.sides.setup.scripts.values(), *self._earlier_scripts)}
        for script in self.session.sides.setup.scripts.values():
            if script.path and script.text not in kept:
                self._earlier_scripts.append(script)
        self.session = edited
        self._edits += 1

    def pending(self) -> tuple[SavedSession, Version] | None:
        """What `write` should be given, if anything has changed. Only this part touches the session."""
        session = self.session
        version = self._version()
        only_watched = not session.edited and version.drawings == self._saved.drawings
        if version == self._saved or only_watched:
            return None
        saved = session.as_saved()
        return replace(saved, name=saved.name or session.lab.source.data.get("label", "")), version

    def write(self, saved: SavedSession, version: Version) -> None:
        if also_write := self.also_write:
            also_write(saved)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self._written and _gives_up_much(self._written, saved):
            earlier = arrays_folder(self.path)
            self.path = self._new_path()
            with suppress(OSError):  # whatever cannot be linked is written again
                shutil.copytree(earlier, arrays_folder(self.path), copy_function=os.link)
        self._write_earlier_scripts()
        savefile.save(saved, self.path, apart=True)
        self._saved = version
        self._written = replace(saved, snapshots=())

    def rescue(self) -> Path:
        """Write the session whether or not it has changed, for when it could not be saved as asked."""
        self.write(self.session.as_saved(), self._version())
        return self.path

    def flush(self) -> None:
        if pending := self.pending():
            self.write(*pending)

    @property
    def is_only_copy(self) -> bool:
        return self._version() != self._released

    def release(self) -> None:
        """The user has saved the session as it now is, or given it up."""
        self._released = self._version()

    def _write_earlier_scripts(self) -> None:
        for number, script in enumerate(self._earlier_scripts, 1):
            path = _versions_folder(self.path) / f"{script.name}-{number}.py"
            if not path.exists():
                path.parent.mkdir(exist_ok=True)
                with atomic_write(path) as file:
                    file.write(script.text.encode())

    def _version(self) -> Version:
        drawings = "".join(sorted(map(fingerprint, self.session.drawings)))
        return Version(self._edits, self.session.revision, drawings)

    def _new_path(self) -> Path:
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{self.session.sides.setup.lab}-{secrets.token_hex(3)}"
        return home() / "autosaves" / f"{stamp}{SUFFIX}"


def _versions_folder(path: Path) -> Path:
    return path.with_suffix(".versions")


def _gives_up_much(old: SavedSession, new: SavedSession) -> bool:
    """Whether undo, or acting in the past, has dropped enough of `old` for it to keep a file of its own."""
    edited = old.setup.scripts is not new.setup.scripts

    def same(before: Entry, after: Entry) -> bool:
        """An edit makes new entries for the commands that set its parameters."""
        return before is after or (edited and (before.step, before.label) == (after.step, after.label))

    shared = sum(map(same, old.log, new.log))
    parting = min([new.end.step, *(log[shared].step for log in (old.log, new.log) if shared < len(log))])
    return old.end.step - parting >= MUCH_STEPS or len(old.log) - shared >= MUCH_COMMANDS


def autosaves() -> list[Path]:
    """Newest first."""
    dated = []
    for path in (home() / "autosaves").glob(f"*{SUFFIX}"):
        with suppress(OSError):  # another copy may be tidying up
            dated.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(dated, reverse=True)]


def newest_autosave() -> tuple[Path | None, savefile.About | None]:
    """The newest that can be read or, failing that, the newest, so that opening it can say what is wrong."""
    recent = autosaves()[:5]
    for path in recent:
        with suppress(*FAILURES):
            return path, savefile.describe(path)[0]
    return next(iter(recent), None), None


def tidy() -> None:
    """Delete autosaves that are both old and far down the list, and what crashes left behind."""
    saves = autosaves()[:ALWAYS_KEPT]
    kept = {*saves, *map(arrays_folder, saves), *map(_versions_folder, saves)}
    for path in set((home() / "autosaves").glob("*")) - kept:
        with suppress(OSError):
            owner = path.with_suffix(SUFFIX)
            if (owner if owner.exists() else path).stat().st_mtime < time.time() - KEEP_DAYS * DAY:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
