"""Writing, listing and tidying autosaves. Each session has its own, so no run overwrites another's.

A session is one experiment with its history. Its log lists the commands that the user gave, and its snapshots
are copies of its state at some steps. A script is the text of a user's learning rule. Editing one replaces
the session by a new one, which has the same history under the new code.

If 100 steps or 10 actions are dropped from the timeline, the autosave that holds them is kept too. Editing a
rule keeps one autosave, with each earlier text of the rule in a `.versions` folder beside it.
"""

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
from tuisniff.sessions.timeline import LogEntry

ALWAYS_KEPT = 20  # of the newest autosaves, however old they are
MOST_TRIED = 5  # in looking for one that can be read
# An autosave is not overwritten by one that has lost this much of its history.
MUCH_STEPS = 100
MUCH_COMMANDS = 10


class Version(NamedTuple):
    """Identifies the state of a session. If two versions differ, the session changed between them."""

    edits: int  # how often the session has been replaced by the same history under other code
    revision: int  # the session's counter, which rises whenever there is something new to save
    rewrites: int  # how often its past has been edited
    drawings: str  # the hashes of the drawings on the session's drawing pads, joined


class Autosave:
    """Keeps a file up to date with one session."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.path = self._new_path()
        self.also_write: Callable[[SavedSession], None] | None = None  # for files that must keep up with it
        self._earlier_scripts: list[Script] = []
        self._edits = 0
        self._saved = self._version()  # the one in the file
        self._released = self._saved  # the last one that the user saved or gave up
        self._written: SavedSession | None = None  # what is in the file, less its snapshots

    def follow(self, edited: Session) -> None:
        """Switch to `edited`, the session that has replaced this one after an edit of a script.

        The text of each script that it replaced is kept, to be written beside the autosave.
        """
        kept = {script.text for script in (*edited.sides.setup.scripts.values(), *self._earlier_scripts)}
        for script in self.session.sides.setup.scripts.values():
            if script.path and script.text not in kept:
                self._earlier_scripts.append(script)
        self.session = edited
        self._edits += 1

    def pending(self) -> tuple[SavedSession, Version] | None:
        """Return the arguments for `write`, or None if nothing has changed that is worth saving.

        Only this reads the session's state, so `write` can run in another thread.
        """
        session = self.session
        version = self._version()
        # `session.edited` is false until the user changes the history, as opposed to replaying it.
        only_watched = not session.edited and version.drawings == self._saved.drawings
        if version == self._saved or only_watched:
            return None
        saved = session.as_saved()
        # A session with no name takes the title of its data.
        return replace(saved, name=saved.name or session.lab.source.data.get("label", "")), version

    def write(self, saved: SavedSession, version: Version) -> None:
        """Write the autosave, to a new file if much of the old one's history would be lost."""
        if also_write := self.also_write:  # read once, since another thread may clear it
            also_write(saved)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # An edit of the past moves all that follows it, but gives up only what it takes out.
        loses_much = _gives_up_much if version.rewrites == self._saved.rewrites else _is_much_shorter
        if self._written and loses_much(self._written, saved):
            self._move_to_new_file()
        self._write_earlier_scripts()
        savefile.save(saved, self.path, apart=True)  # large arrays go in a folder beside the file
        self._saved = version
        self._written = replace(saved, snapshots=())

    def rescue(self) -> Path:
        """Write the session whether or not it has changed, for when it could not be saved as asked."""
        self.write(self.session.as_saved(), self._version())
        return self.path

    def flush(self) -> None:
        """Write the session now, if it has changed."""
        if pending := self.pending():
            self.write(*pending)

    @property
    def is_only_copy(self) -> bool:
        """Whether the session has changed since the user saved it or gave it up."""
        return self._version() != self._released

    def release(self) -> None:
        """Note that the user has saved the session as it now is, or given it up."""
        self._released = self._version()

    def _move_to_new_file(self) -> None:
        """Leave the present file as it is, and link its arrays into the folder of a new one."""
        earlier = arrays_folder(self.path)
        self.path = self._new_path()
        with suppress(OSError):  # whatever cannot be linked is written again
            shutil.copytree(earlier, arrays_folder(self.path), copy_function=os.link)

    def _write_earlier_scripts(self) -> None:
        """Keep each earlier version of the user's code in a folder beside the autosave."""
        for number, script in enumerate(self._earlier_scripts, 1):
            path = _versions_folder(self.path) / f"{script.name}-{number}.py"
            if not path.exists():
                path.parent.mkdir(exist_ok=True)
                with atomic_write(path) as file:
                    file.write(script.text.encode())

    def _version(self) -> Version:
        drawings = "".join(sorted(map(fingerprint, self.session.pads.drawings())))
        return Version(self._edits, self.session.revision, self.session.rewrites, drawings)

    def _new_path(self) -> Path:
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{self.session.sides.setup.lab}-{secrets.token_hex(3)}"
        return home() / "autosaves" / f"{stamp}{SUFFIX}"


def _versions_folder(path: Path) -> Path:
    """Return the folder for the earlier versions of the scripts of the autosave at `path`."""
    return path.with_suffix(".versions")


def _gives_up_much(old: SavedSession, new: SavedSession) -> bool:
    """Whether `new` lacks so many of the steps or commands of `old` that `old` should keep its own file.

    Undoing drops history, and so does giving a command after rewinding.
    """
    edited = old.setup.scripts is not new.setup.scripts

    def same(before: LogEntry, after: LogEntry) -> bool:
        if before.command is after.command and before.step == after.step:
            return True
        # An edit makes new entries for the commands that set its parameters.
        return edited and before.step == after.step and before.label == after.label

    shared = sum(map(same, old.log, new.log))
    parting_step = new.end.step  # becomes the step at which the two histories diverge
    for log in old.log, new.log:
        if shared < len(log):
            parting_step = min(parting_step, log[shared].step)
    return old.end.step - parting_step >= MUCH_STEPS or len(old.log) - shared >= MUCH_COMMANDS


def _is_much_shorter(old: SavedSession, new: SavedSession) -> bool:
    return old.end.step - new.end.step >= MUCH_STEPS or len(old.log) - len(new.log) >= MUCH_COMMANDS


def autosaves() -> list[Path]:
    """Return the paths of all autosaves, newest first."""
    dated = []
    for path in (home() / "autosaves").glob(f"*{SUFFIX}"):
        with suppress(OSError):  # another copy may be tidying up
            dated.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(dated, reverse=True)]


def newest_autosave() -> tuple[Path | None, savefile.About | None]:
    """Return the newest autosave that can be read, and its label: its name, lab, step and date.

    Failing that, return the newest with no label, so that opening it can say what is wrong.
    """
    recent = autosaves()[:MOST_TRIED]
    for path in recent:
        with suppress(*FAILURES):
            return path, savefile.describe(path)[0]
    return next(iter(recent), None), None


def tidy() -> None:
    """Delete autosaves that are both old and far down the list, and what crashes left behind."""
    saves = autosaves()[:ALWAYS_KEPT]
    kept = {*saves, *map(arrays_folder, saves), *map(_versions_folder, saves)}
    cutoff = time.time() - KEEP_DAYS * DAY
    for path in set((home() / "autosaves").glob("*")) - kept:
        with suppress(OSError):
            owner = path.with_suffix(SUFFIX)
            dated_by = owner if owner.exists() else path  # a folder is as old as its autosave
            if dated_by.stat().st_mtime >= cutoff:
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
