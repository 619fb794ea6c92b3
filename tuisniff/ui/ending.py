"""Leaving, and being hung up on or stopped, with the work saved and the terminal as it was."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from threading import Timer

from textual.app import App

from tuisniff.ui.player import Player
from tuisniff.ui.terminal.display import Display
from tuisniff.ui.workspace import Workspace

STALLED = 15  # seconds after which a terminal that takes no more output is left as it is
HUNG_UP = 2  # the same, after SIGHUP


class Ending:
    def __init__(self, app: App[None], workspace: Workspace, output: Display, player: Player) -> None:
        self.app = app
        self._workspace = workspace
        self._output = output
        self._player = player
        self.watchdog = Timer(STALLED, os._exit, [1])

    def handle_signals(self, suspend: Callable[[], None]) -> None:
        if not self.app.is_headless and os.name == "posix":
            handle = asyncio.get_running_loop().add_signal_handler
            handle(signal.SIGTERM, self.leave)
            handle(signal.SIGHUP, self.hang_up)
            handle(signal.SIGTSTP, suspend)
            handle(signal.SIGCONT, self._continue)

    def leave(self, status: int = 0) -> None:
        """Save first, since restoring a terminal at the end of a stalled link may never finish."""
        if not self._output.closing:
            self._output.closing = True
            self._workspace.tab.pause()
            self.app.run_worker(self._leave(status))

    async def _leave(self, status: int) -> None:
        self._workspace.close()
        if not self.app.is_headless:
            self.watchdog.start()
        await self._output.drain()
        self.app.exit(return_code=status)

    def hang_up(self) -> None:
        """The terminal may be gone, or stalled, and Textual would wait for ever to restore it."""
        status = 128 + signal.SIGHUP
        with suppress(Exception):
            self._workspace.close()
        if not os.isatty(0):
            os._exit(status)
        deadline = Timer(HUNG_UP, os._exit, [status])
        deadline.daemon = True
        deadline.start()
        self.leave(status)

    def _continue(self) -> None:
        """The program was stopped with no warning, and a shell may have had the terminal since."""
        from tuisniff.ui.terminal.driver import TolerantDriver

        driver = self._output.port.driver
        if isinstance(driver, TolerantDriver) and not self._output.closing and os.isatty(0):
            driver.reclaim()
            self._output.link.start_over()
            self._output.forget()
            self._player.wake()
