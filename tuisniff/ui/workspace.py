"""The labs that are open: which one is in view, and their warming up, memory and autosaves."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from time import perf_counter

from tuisniff.core.errors import FAILURES
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions import autosave
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.undo import Change
from tuisniff.ui.tab import Tab

AUTOSAVE_SECONDS = 3
HIDDEN_SHARE = 0.2  # of the memory budget, for all the labs that are out of view


class Workspace:
    def __init__(self, session: Session, budget: int) -> None:
        self.budget = budget
        self.tab = Tab(session)
        self.tabs = {session.entry.name: self.tab}
        self.warming: threading.Thread | None = None  # the latest to load a lab's kernels
        self.autosave_failure = ""  # why the last one failed, if it did
        self.farewells: list[str] = []  # to print once the screen has closed
        self._replaced: list[Tab] = []  # until their last autosave is written
        self._turn_to_warm = asyncio.Lock()
        self._writer = ThreadPoolExecutor(1)
        self._share_memory()

    def switch(self, name: str) -> None:
        if name not in self.tabs:
            self.tabs[name] = Tab(Session(Setup.of(name, self.tab.session.sides.setup.seed)))
        self._show(self.tabs[name])

    def adopt(self, session: Session, file: Path | None, label: str) -> None:
        """Show an opened session in place of its lab's present one. Undo brings that back."""
        self._replace(Tab(session, file), label)

    def adopt_edit(self, session: Session, label: str) -> None:
        """The same for the history in view under edited code, which takes over its autosave."""
        tab = Tab(session, self.tab.file)
        tab.autosave = self.tab.autosave
        self._replace(tab, label)

    def _replace(self, tab: Tab, label: str) -> None:
        earlier = self.tabs.get(tab.session.entry.name)
        self._show(tab)
        if earlier:
            tab.session.changes = earlier.session.changes
            tab.session.changes.push(self._swap(label, earlier))
            self._share_memory()

    def _swap(self, label: str, other: Tab) -> Change:
        """Its snapshots count against the budget like any others that only undo can reach."""

        def revert() -> Change:
            leaving = self.tab
            other.session.wake()
            self._show(other)
            return self._swap(label, leaving)

        return Change(label, revert, other.session.timeline.snapshots)

    def _show(self, tab: Tab) -> None:
        self.tab.stop()
        if tab in self._replaced:  # undo has brought it back
            self._replaced.remove(tab)
        earlier = self.tabs.get(tab.name, tab)
        self.tab = self.tabs[tab.name] = tab
        if earlier is not tab and earlier.autosave is tab.autosave:
            tab.autosave.follow(tab.session)
            earlier.sleep()
        elif earlier is not tab:
            self._replaced.append(earlier)
        self._share_memory()

    def _share_memory(self) -> None:
        hidden = [tab for tab in self.tabs.values() if tab is not self.tab]
        for tab in hidden:
            tab.session.limit_memory(int(self.budget * HIDDEN_SHARE / len(hidden)))
        self.tab.session.limit_memory(int(self.budget * (1 - HIDDEN_SHARE * bool(hidden))))

    async def warm_up(self) -> Exception | None:
        """Warm the lab that is in view when its turn comes. Those that were only passed over can wait."""
        async with self._turn_to_warm:
            return None if self.tab.warm.is_set() else await self._warm(self.tab)

    async def _warm(self, tab: Tab) -> Exception | None:
        """Load or compile its kernels, in a thread that quitting need not wait for."""
        loop = asyncio.get_running_loop()
        setup = replace(tab.session.sides.setup, settings=dict(tab.lab.settings), data=tab.lab.source.data)
        failures: list[Exception] = []

        def work() -> None:
            try:
                with muted(), suppress(Mistake):  # the real steps will meet it
                    setup.build().warm_up()
            except Exception as error:
                failures.append(error)
            finally:
                with suppress(RuntimeError):  # the app has already closed
                    loop.call_soon_threadsafe(tab.warm.set)

        self.warming = threading.Thread(target=work, daemon=True)
        self.warming.start()
        await tab.warm.wait()
        return next(iter(failures), None)

    async def autosave(self) -> float:
        """Write what has changed, off the key path. Return the seconds to wait until the next time."""
        began = perf_counter()
        for tab in self._unsaved():
            if tab is self.tab and tab.measuring:
                continue
            if pending := tab.autosave.pending():
                await self.write(tab.autosave.write, *pending)
            if tab in self._replaced and not tab.autosave.pending():
                self._replaced.remove(tab)
                tab.sleep()
        return max(AUTOSAVE_SECONDS, 5 * (perf_counter() - began))

    async def write(self, job: Callable[..., None], *arguments: object) -> None:
        """Write a file in the autosaves' thread, so after any autosave that is under way."""
        await asyncio.wrap_future(self._writer.submit(job, *arguments))

    def flush(self) -> dict[Tab, Exception]:
        """Write every autosave now. Return why that failed, wherever work would be lost by it."""
        self._writer.submit(int).result()  # one may be under way
        failures: dict[Tab, Exception] = {}
        for tab in self._unsaved():
            try:
                tab.autosave.flush()
            except FAILURES as error:
                if tab.autosave.is_only_copy:
                    failures[tab] = error
        return failures

    def close(self) -> list[Exception]:
        """Write the last autosaves, and return whatever went wrong. It may be called again."""
        failures = self.flush()
        autosave.tidy()
        return list(failures.values())

    def _unsaved(self) -> list[Tab]:
        """The one in view comes last, so that its autosave is the newest."""
        return sorted([*self._replaced, *self.tabs.values()], key=lambda tab: tab is self.tab)
