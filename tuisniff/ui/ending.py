"""Handles quitting, hang-ups and stops, so that the work is saved and the terminal is left as it was.

The workspace holds the open labs, and closing it writes their autosaves. `output` sends frames to the
terminal, and the player is the loop that runs the lab and asks for those frames.
"""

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

STALLED_SECONDS = 15  # after which a terminal that takes no more output is left as it is
HUNG_UP_SECONDS = 2  # the same, after SIGHUP


class Ending:
    """Ends the app, and kills the process if a stalled terminal keeps that from finishing."""

    def __init__(self, app: App[None], workspace: Workspace, output: Display, player: Player) -> None:
        self.app = app
        self._workspace = workspace
        self._output = output
        self._player = player
        self.watchdog = Timer(STALLED_SECONDS, os._exit, [1])

    def handle_signals(self, suspend: Callable[[], None]) -> None:
        """Quit on SIGTERM and SIGHUP, call `suspend` on SIGTSTP, and take the terminal back on SIGCONT."""
        if not self.app.is_headless and os.name == "posix":
            handle = asyncio.get_running_loop().add_signal_handler
            handle(signal.SIGTERM, self.leave)
            handle(signal.SIGHUP, self.hang_up)
            handle(signal.SIGTSTP, suspend)
            handle(signal.SIGCONT, self._resume)

    def leave(self, status: int = 0) -> None:
        """Quit. Save first, since restoring a terminal at the end of a stalled link may never finish."""
        if not self._output.closing:
            self._output.closing = True
            self._workspace.tab.pace.pause()
            self.app.run_worker(self._leave(status))

    async def _leave(self, status: int) -> None:
        """Autosave, start the watchdog, wait for the terminal to catch up, and exit with `status`."""
        self._workspace.close()
        if not self.app.is_headless:
            self.watchdog.start()
        await self._output.drain()
        self.app.exit(return_code=status)

    def hang_up(self) -> None:
        """Save and exit by a deadline, since Textual would wait for ever on a terminal that has gone."""
        status = 128 + signal.SIGHUP
        with suppress(Exception):
            self._workspace.close()
        if not os.isatty(0):
            os._exit(status)
        deadline = Timer(HUNG_UP_SECONDS, os._exit, [status])
        deadline.daemon = True
        deadline.start()
        self.leave(status)

    def _resume(self) -> None:
        """Set the terminal up again and redraw, since a shell may have had it while we were stopped."""
        from tuisniff.ui.terminal.driver import TolerantDriver

        driver = self._output.port.driver
        if isinstance(driver, TolerantDriver) and not self._output.closing and os.isatty(0):
            driver.reclaim()  # restore the terminal's modes
            self._output.link.start_over()  # measure the connection's speed afresh
            self._output.forget()  # send every cell again
            self._player.wake()
