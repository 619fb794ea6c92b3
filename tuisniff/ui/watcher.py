"""Notices when a rule's file has been saved, in whichever editor.

A rule is a learner's Python code. A tab is one open lab, and `tab.lab.scripts` holds the rules that it has
used. Each has a `path` only if it is a file of the user's own.
"""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tuisniff.sessions.doubts import doubt_about
from tuisniff.ui.player import Player
from tuisniff.ui.tab import Tab
from tuisniff.ui.workspace import Workspace

POLL_SECONDS = 0.03  # between looks at a rule's file
IDLE_POLL_SECONDS = 0.25  # the same, while the lab has no such file


class FileVersion(NamedTuple):
    """What tells one save of a file from another."""

    modified: int
    changed: int  # unlike `modified`, it moves on when an older file is put back
    size: int
    inode: int


class FileWatcher:
    """Polls the rule files of the tab in view."""

    def __init__(self, workspace: Workspace, player: Player) -> None:
        self._workspace = workspace
        self._player = player
        # By the lab's name and the file.
        self._last_seen: dict[tuple[str, Path], FileVersion] = {}
        self._handled: dict[tuple[str, Path], FileVersion] = {}

    async def run(self, in_dialog: Callable[[], bool], reload: Callable[[], None]) -> None:
        """Call `reload` after each save, once no dialog is open.

        Also check once whether runs under each version of the rule can be repeated exactly. `script.doubt` is
        None until then, and afterwards holds a warning, or "" if none is needed.
        """
        while True:
            await asyncio.sleep(POLL_SECONDS if self._workspace.tab.lab.scripts else IDLE_POLL_SECONDS)
            tab = self._workspace.tab
            script = tab.script
            busy = tab.editing.mistake or tab.session.goal  # it has an error, or is moving to another step
            if not in_dialog() and self._any_saved(tab):
                reload()
            elif script and script.path and script.doubt is None and not busy:
                script.doubt = await asyncio.to_thread(doubt_about, script)
                self._player.draw_soon()

    def note_read(self, tab: Tab, path: Path) -> None:
        """Count a file's present version as handled, or it would be taken up again after an undo."""
        if version := _version_of(path):
            self._handled[tab.name, path] = version

    def _any_saved(self, tab: Tab) -> bool:
        """Return whether any of the tab's files has a new version, and count that as handled."""
        found = False
        for script in tab.lab.scripts.values():
            if not script.path or not (version := _version_of(script.path)):
                continue
            key = (tab.name, script.path)
            # The file has changed since the opened session was saved. Run nothing new until it is next saved.
            if script.outdated:
                self._handled.setdefault(key, version)
            is_complete = version == self._last_seen.get(key)  # editors may write in parts
            if is_complete and version != self._handled.get(key):
                self._handled[key] = version
                found = True
            self._last_seen[key] = version
        return found


def _version_of(path: Path) -> FileVersion | None:
    """Return the file's present version, or None if the file cannot be reached."""
    try:
        status = path.stat()
    except OSError:
        return None
    return FileVersion(status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
