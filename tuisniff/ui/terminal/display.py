"""Sends the terminal the cells that changed, the most urgent first, as fast as the link takes them.

Textual's compositor resends whole rows and screens, and cannot be paced. So Textual only lays out and renders
the dialogs; every byte of a frame is written here.

A canvas's `cells` are (3, rows, columns): the glyph, the foreground and the background. The `port` writes to
the terminal. The `link` models the connection, and says how many bytes may be sent now. It measures the speed
by how soon the terminal answers a query that follows a frame.
"""

import asyncio
import os
import sys
from collections.abc import Callable
from functools import reduce
from math import inf
from time import perf_counter

import numpy as np
from textual.geometry import Region

from tuisniff.drawing import ansi
from tuisniff.drawing.canvas import GLYPH, SPACE, Canvas
from tuisniff.ui.preferences import Preferences
from tuisniff.ui.terminal.appearance import adapt
from tuisniff.ui.terminal.capabilities import colours_of, glyphs_of, is_multiplexed
from tuisniff.ui.terminal.internals import Port
from tuisniff.ui.terminal.link import Link
from tuisniff.ui.terminal.priorities import TEXT_ROWS, CellChooser

FRAME_SECONDS = 1 / 40  # the least time between frames; a slice of computing may add to it
LEAST_FRAME_BYTES = 900  # with less to spend, the status line alone would take most of the link
MOST_BACKLOG = 8  # writes, beyond which no more frames are queued
DRAIN_SECONDS = 1.5  # the longest wait for the terminal's last answer
AVERAGING_BYTES = 3000  # a frame of this size replaces the estimate of a cell's cost; a smaller one moves it


class Display:
    """Keeps the terminal up to date with the app's canvas, a frame at a time."""

    def __init__(
        self,
        port: Port,
        preferences: Preferences,
        frame: Callable[[], tuple[Canvas, Region]],
        running: Callable[[], bool],
    ) -> None:
        """`frame` returns what to show, and the region in which the user is working.

        `running` returns whether the lab is running.
        """
        self.port = port
        self._preferences = preferences
        self._frame = frame
        self._running = running
        self.link = Link(preferences.rate, not is_multiplexed(os.environ), perf_counter())
        encoding = sys.__stderr__.encoding if sys.__stderr__ else "utf-8"  # Textual draws on standard error
        self.detected = {"colours": colours_of(os.environ), "glyphs": glyphs_of(encoding)}
        self.stale = True  # whether the picture needs painting again
        self.throttled = False  # whether the link has lately held pictures back
        self.closing = False  # whether the app is quitting, so that nothing more is sent
        self.urgent = True  # whether the user is waiting to see something
        self._unsent = True  # whether the terminal may lack some of what has been painted
        self._draining = False
        self._shown = np.empty((3, 0, 0), np.uint32)  # the cells that the terminal has been sent
        self._painted = np.empty((0, 0), np.uint32)  # the glyphs that those were adapted from
        self._next_frame = 0.0  # the time before which no frame is sent
        self._cell_bytes = 10.0  # what a cell has lately cost to send
        self._chooser = CellChooser()
        # Once glibc has freed a block so large, it keeps smaller ones, and does not page them in anew.
        bytes(1 << 23)

    @property
    def theme(self) -> str:
        return self._preferences.theme

    @property
    def colours(self) -> str:
        """The colour mode in force, with `auto` resolved."""
        return self._preferences.colours.replace("auto", self.detected["colours"])

    @property
    def glyphs(self) -> str:
        """The glyph set in force, with `auto` resolved."""
        return self._preferences.glyphs.replace("auto", self.detected["glyphs"])

    def hurry(self, repaint: bool = True) -> None:
        """Make the next frame due at once, as the answer to something that the user did."""
        if repaint:
            self.stale = True
        self._unsent = True
        self.urgent = True
        self._next_frame = 0

    def forget(self) -> None:
        """Forget what the terminal shows, so that every cell is sent again."""
        self._shown = np.empty((3, 0, 0), np.uint32)
        self.hurry()

    async def drain(self) -> None:
        """Send nothing until the terminal has answered every query, or until `DRAIN_SECONDS` have passed.

        An answer that came after the app had left the terminal would land in the shell.
        """
        self._draining = True
        deadline = perf_counter() + DRAIN_SECONDS
        while self.link.awaits_answer(perf_counter()) and perf_counter() < deadline:
            await asyncio.sleep(0.01)
        self._draining = False

    def seconds_to_frame(self) -> float:
        """Return the seconds until the next frame may be sent, which is negative if that time has passed."""
        return self._next_frame - perf_counter()

    def turn(self) -> float:
        """Send a frame if one is due. Return the seconds until the next, or `inf` if nothing is waiting."""
        began = perf_counter()
        if self.closing or self._draining or not self._is_behind():
            return inf
        if began >= self._next_frame:
            allowance = self.link.allowance(began)
            too_little = allowance < LEAST_FRAME_BYTES and not self.urgent
            if too_little or self.port.backlog > MOST_BACKLOG:
                return FRAME_SECONDS / 2
            self._send(allowance)
            took = perf_counter() - began
            self._next_frame = began + max(FRAME_SECONDS, 2 * took)  # frames get at most half of the time
        return self.seconds_to_frame() if self._is_behind() else inf

    def _is_behind(self) -> bool:
        """Return whether there is anything to paint or to send."""
        return self.stale or self._unsent

    def _send(self, allowance: float) -> None:
        """Send the cells that have changed, or the most urgent of them that fit in `allowance` bytes."""
        canvas, focus = self._frame()
        self.urgent = False
        self._unsent = False
        if not self.port.connected or not canvas.cells.size:
            return
        glyphs = canvas.cells[GLYPH]
        # Convert the cells to the colours and glyphs that this terminal has.
        cells = adapt(
            canvas.cells, self.colours, light=self.theme == "light", ascii_only=self.glyphs == "ascii"
        )
        if self._shown.shape != cells.shape:
            self._shown = np.full_like(cells, ansi.UNKNOWN)
            self._painted = np.full_like(glyphs, SPACE)

        changed = ansi.differences(self._shown, cells, TEXT_ROWS)
        # The parts are masks of the cells to send, in order. The last argument is the room, in cells.
        parts = self._chooser.choose(changed, self._painted, glyphs, focus, allowance / self._cell_bytes)
        chosen = reduce(np.logical_or, parts)
        count = int(np.count_nonzero(chosen))
        self._unsent = count < int(np.count_nonzero(changed))
        self.throttled = self._unsent or (self.throttled and self._running())
        if not count:
            return

        np.copyto(self._shown, cells, where=chosen)
        np.copyto(self._painted, glyphs, where=chosen)
        text = "".join(ansi.encode(cells, part, TEXT_ROWS) for part in parts)
        non_ascii = int(np.count_nonzero(chosen & (cells[GLYPH] > 127)))
        size = len(text) + 2 * non_ascii  # in bytes: nearly every glyph that is not ASCII takes three
        self._cell_bytes += (size / count - self._cell_bytes) * min(size / AVERAGING_BYTES, 1)
        before, after = self.link.sending(size, perf_counter())  # the queries to send with the frame
        self.port.write(before + text + after)
