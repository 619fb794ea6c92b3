"""Noticing that a rule's file has been saved, in whichever editor."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tuisniff.sessions.doubts import doubt_about
from tuisniff.ui.player import Player
from tuisniff.ui.tab import Tab
from tuisniff.ui.workspace import Workspace

GLANCE = 0.1  # seconds between looks at a rule's file
Stamp = tuple[int, int, int]


class FileWatcher:
    def __init__(self, workspace: Workspace, player: Player) -> None:
        self._workspace = workspace
        self._player = player
        self._glimpsed: dict[tuple[str, Path], Stamp] = {}
        self._settled: dict[tuple[str, Path], Stamp] = {}

    async def run(self, held: Callable[[], bool], reload: Callable[[], None]) -> None:
        """Have each new version taken up, unless the lab is `held`, and see if its runs can be repeated."""
        while True:
            await asyncio.sleep(GLANCE if self._workspace.tab.lab.scripts else 10 * GLANCE)
            tab = self._workspace.tab
            script = tab.script
            busy = tab.mistake or tab.session.goal
            if not held() and self._saved(tab):
                reload()
            elif script and script.path and script.doubt is None and not busy:
                script.doubt = await asyncio.to_thread(doubt_about, script)
                self._player.touch()

    def _saved(self, tab: Tab) -> bool:
        """Whether a file of the tab's is new, and as it was at the last look: editors may write in parts."""
        found = False
        for script, path in ((one, one.path) for one in tab.lab.scripts.values() if one.path):
            with suppress(OSError):
                status = path.stat()
                key = (tab.name, path)
                stamp = status.st_mtime_ns, status.st_size, status.st_ino
                if script.outdated:  # opening a save runs nothing new; the next save of the file does
                    self._settled.setdefault(key, stamp)
                if stamp == self._glimpsed.get(key) and stamp != self._settled.get(key):
                    self._settled[key] = stamp
                    found = True
                self._glimpsed[key] = stamp
        return found
