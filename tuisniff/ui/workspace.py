"""The labs that are open: which one is in view, and their warming up, memory and autosaves.

A lab is a learner with its inputs, a session is a lab with its history, and a tab is an open session. Warming
up loads or compiles a lab's numba kernels. The memory goes on snapshots, the copies of a lab's state that
rewinding starts from. A tab that only undo can reach is put to sleep, which frees its learner.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from time import perf_counter, sleep

from tuisniff.core.errors import FAILURES
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions import autosave
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.undo import Change
from tuisniff.ui.tab import Tab

AUTOSAVE_SECONDS = 3
AUTOSAVE_REST = 5  # the wait after an autosave is at least so many times what it took
SLOW_WARMING_SECONDS = 1  # a lab that took longer was compiling, and will be again for its other kernels
HEAD_START_SECONDS = 0.3  # for its first frame and step, which that would slow
HIDDEN_SHARE = 0.2  # of the memory budget, for all the labs that are out of view


class Workspace:
    """Holds a tab for each lab that has been opened. They share a `budget` of memory, in bytes."""

    def __init__(self, session: Session, budget: int) -> None:
        self.budget = budget
        self.tab = Tab(session)
        self.tabs = {session.entry.name: self.tab}
        self.warming: threading.Thread | None = None  # the latest to load a lab's kernels
        self.autosave_failure = ""  # why the last one failed, if it did
        self.exit_messages: list[str] = []  # to print once the screen has closed
        self._replaced: list[Tab] = []  # until their last autosave is written
        self._warming_lock = asyncio.Lock()
        self._writer = ThreadPoolExecutor(1)
        self._share_memory()

    def switch(self, name: str) -> None:
        """Bring a lab into view, and open it with the present seed if it has no tab yet."""
        if name not in self.tabs:
            self.tabs[name] = Tab(Session(Setup.of(name, self.tab.session.sides.setup.seed)))
        self._show(self.tabs[name])

    def replace_tab(self, tab: Tab, label: str) -> None:
        """Show a tab in place of its lab's present one. Undo, under `label`, brings that back."""
        earlier = self.tabs.get(tab.session.entry.name)
        self._show(tab)
        if earlier:
            tab.session.changes = earlier.session.changes  # the new session takes over the undo stack
            tab.session.changes.push(self._undo_for(label, earlier))
            self._share_memory()

    def _undo_for(self, label: str, other: Tab) -> Change:
        """Return a change whose undoing shows the `other` tab, and whose redoing comes back.

        That tab's snapshots count against the budget like any others that only undo can reach.
        """

        def revert() -> Change:
            leaving = self.tab
            other.session.wake()
            self._show(other)
            return self._undo_for(label, leaving)

        return Change(label, revert, other.session.timeline.snapshots)

    def _show(self, tab: Tab) -> None:
        """Bring a tab into view, as the one for its lab."""
        self.tab.pace.stop()
        if tab in self._replaced:  # undo has brought it back
            self._replaced.remove(tab)
        earlier = self.tabs.get(tab.name)
        self.tabs[tab.name] = tab
        self.tab = tab
        if earlier and earlier is not tab:
            if earlier.autosave is tab.autosave:  # they have one history, under two versions of a rule
                tab.autosave.follow(tab.session)
                earlier.sleep()
            else:
                self._replaced.append(earlier)
        self._share_memory()

    def _share_memory(self) -> None:
        """Give the tabs out of view `HIDDEN_SHARE` of the budget between them, and the rest to this one."""
        hidden = [tab for tab in self.tabs.values() if tab is not self.tab]
        for tab in hidden:
            tab.session.limit_memory(int(self.budget * HIDDEN_SHARE / len(hidden)))
        share = 1 - HIDDEN_SHARE if hidden else 1
        self.tab.session.limit_memory(int(self.budget * share))

    async def warm_up(self, when_usable: Callable[[], None]) -> Exception | None:
        """Warm the lab that is in view once no other is warming, and return any failure.

        `when_usable` is called as soon as it can take a step. Labs that were only passed over stay cold.
        """
        async with self._warming_lock:
            if self.tab.warm.is_set():
                return None
            return await self._warm(self.tab, when_usable)

    async def _warm(self, tab: Tab, when_usable: Callable[[], None]) -> Exception | None:
        """Load or compile a lab's kernels, in a thread that quitting need not wait for."""
        loop = asyncio.get_running_loop()
        setup = replace(tab.session.sides.setup, settings=dict(tab.lab.settings), data=tab.lab.source.data)
        failures: list[Exception] = []
        finished = asyncio.Event()

        def announce(event: asyncio.Event) -> None:
            with suppress(RuntimeError):  # the app has already closed
                loop.call_soon_threadsafe(event.set)

        def work() -> None:
            try:
                with muted(), suppress(Mistake):  # the real steps will raise it again
                    began = perf_counter()
                    lab = setup.build()  # a throwaway copy
                    lab.warm_up()
                    announce(tab.warm)
                    if perf_counter() - began > SLOW_WARMING_SECONDS:
                        sleep(HEAD_START_SECONDS)
                    lab.warm_up_the_rest()
            except Exception as error:
                failures.append(error)
            finally:
                announce(tab.warm)
                announce(finished)

        self.warming = threading.Thread(target=work, daemon=True)
        self.warming.start()
        await tab.warm.wait()
        when_usable()
        await finished.wait()
        return failures[0] if failures else None

    async def autosave(self) -> float:
        """Write what has changed, in a thread so that keys go on. Return the seconds until the next time."""
        began = perf_counter()
        for tab in self._tabs_to_autosave():
            await tab.labour.rest()
            if tab is self.tab and tab.measuring:  # saving would have to wait for the lab's background job
                continue
            if pending := tab.autosave.pending():
                await self.write(tab.autosave.write, *pending)
            if tab in self._replaced and not tab.autosave.pending():
                self._replaced.remove(tab)
                tab.sleep()
        return max(AUTOSAVE_SECONDS, AUTOSAVE_REST * (perf_counter() - began))

    async def write(self, job: Callable[..., None], *arguments: object) -> None:
        """Write a file in the autosaves' thread, so after any autosave that is under way."""
        await asyncio.wrap_future(self._writer.submit(job, *arguments))

    def flush(self) -> dict[Tab, Exception]:
        """Write every autosave now. Return the error of each tab that failed and has unsaved work."""
        self._writer.submit(lambda: None).result()  # wait for any that is under way
        self.tab.labour.finish()
        failures: dict[Tab, Exception] = {}
        for tab in self._tabs_to_autosave():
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

    def _tabs_to_autosave(self) -> list[Tab]:
        """Return the open and replaced tabs, with the one in view last so that its save is the newest."""
        return sorted([*self._replaced, *self.tabs.values()], key=lambda tab: tab is self.tab)
