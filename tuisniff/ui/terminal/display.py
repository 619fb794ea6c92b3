"""Sends the terminal the cells that changed, the most urgent first, as fast as the link takes them.

Textual's compositor resends whole rows and screens, and cannot be paced. So Textual only lays out and renders
the dialogs; every byte of a frame is written here.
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
from tuisniff.ui.terminal.words import changed_words

FRAME = 1 / 40  # the least seconds between frames; a slice of computing may add to it
PROSE = 3  # the rows at the bottom that say what is happening
WORTHWHILE = 900  # bytes; with less to spend, the status line alone would take most of the link
PICTURES_SHARE = 0.4  # of the allowance, however much the words take
BACKLOG = 8  # writes, beyond which no more frames are queued
PATIENCE = 1.5  # seconds to wait for the terminal's last answer


class Display:
    def __init__(
        self,
        port: Port,
        preferences: Preferences,
        frame: Callable[[], tuple[Canvas, Region]],
        running: Callable[[], bool],
    ) -> None:
        """`frame` gives what to show and where on it the user is working; `running`, whether it moves."""
        self.port = port
        self._preferences = preferences
        self._frame = frame
        self._running = running
        self.link = Link(preferences.rate, not is_multiplexed(os.environ), perf_counter())
        encoding = sys.__stderr__.encoding if sys.__stderr__ else "utf-8"  # Textual draws on standard error
        self.detected = {"colours": colours_of(os.environ), "glyphs": glyphs_of(encoding)}
        self.stale = True  # whether the picture needs painting again
        self.pressed = False  # whether the link has lately held pictures back
        self.closing = False
        self.urgent = True  # whether the user is waiting to see something
        self._unsent = True
        self._draining = False
        self._shown = np.empty((3, 0, 0), np.uint32)
        self._painted = np.empty((0, 0), np.uint32)  # the glyphs that those were adapted from
        self._next_frame = 0.0
        self._next_row = 0
        self._cell_bytes = 10.0
        # Once glibc has freed a block so large, it keeps smaller ones, and does not page them in anew.
        bytes(1 << 23)

    @property
    def theme(self) -> str:
        return self._preferences.theme

    @property
    def colours(self) -> str:
        return self._preferences.colours.replace("auto", self.detected["colours"])

    @property
    def glyphs(self) -> str:
        return self._preferences.glyphs.replace("auto", self.detected["glyphs"])

    def hurry(self, repaint: bool = True) -> None:
        """The user has acted: the next frame waits for nothing."""
        self.stale |= repaint
        self._unsent = True
        self.urgent = True
        self._next_frame = 0

    def forget(self) -> None:
        """What the terminal shows is no longer known."""
        self._shown = self._shown[:, :0]
        self.hurry()

    async def drain(self) -> None:
        """Send nothing until the terminal has answered, since a later answer would land in the shell."""
        self._draining = True
        deadline = perf_counter() + PATIENCE
        while self.link.awaits_answer(now := perf_counter()) and now < deadline:
            await asyncio.sleep(0.01)
        self._draining = False

    def until_frame(self) -> float:
        return self._next_frame - perf_counter()

    def turn(self) -> float:
        """Send a frame if one is due. Return the seconds until the next."""
        began = perf_counter()
        if self.closing or self._draining or not (self.stale or self._unsent):
            return inf
        if began >= self._next_frame:
            allowance = self.link.allowance(began)
            if self.port.backlog > BACKLOG or (allowance < WORTHWHILE and not self.urgent):
                return FRAME / 2
            self._send(allowance)
            self._next_frame = began + max(FRAME, 2 * (perf_counter() - began))
        return self.until_frame() if self.stale or self._unsent else inf

    def _send(self, allowance: float) -> None:
        canvas, focus = self._frame()
        self.urgent = self._unsent = False
        if not self.port.connected or not canvas.cells.size:
            return
        cells = adapt(canvas.cells, self.colours, self.theme == "light", self.glyphs == "ascii")
        if self._shown.shape != cells.shape:
            self._shown = np.full_like(cells, ansi.UNKNOWN)
            self._painted = np.full_like(cells[GLYPH], SPACE)
        changed = ansi.differences(self._shown, cells, PROSE)
        parts = self._parts(changed, canvas.cells[GLYPH], focus, allowance)
        wanted = reduce(np.logical_or, parts)
        count = int(np.count_nonzero(wanted))
        self._unsent = count < int(np.count_nonzero(changed))
        self.pressed = self._unsent or (self.pressed and self._running())
        if count:
            np.copyto(self._shown, cells, where=wanted)
            np.copyto(self._painted, canvas.cells[GLYPH], where=wanted)
            text = "".join(ansi.encode(cells, part, PROSE) for part in parts)
            # In bytes: nearly every glyph that is not ASCII takes three.
            size = len(text) + 2 * int(np.count_nonzero(wanted & (cells[GLYPH] > 127)))
            self._cell_bytes += (size / count - self._cell_bytes) * min(size / 3000, 1)
            self.port.write(text.join(self.link.sending(size, perf_counter())))

    def _parts(
        self, changed: np.ndarray, glyphs: np.ndarray, focus: Region, allowance: float
    ) -> list[np.ndarray]:
        """The cells to send now, in order: all of them if they fit, or else the words and then some more.

        The words go together, even beyond the allowance, since old ones beside new ones would mislead.
        """
        room = allowance / self._cell_bytes
        if np.count_nonzero(changed) <= room:
            return [changed]
        words = changed_words(changed, self._painted, glyphs) if room > 0 else np.zeros_like(changed)
        words[-PROSE:] = changed[-PROSE:]
        # Words that change at every frame must not shut the pictures out.
        left = max(room - np.count_nonzero(words), room * PICTURES_SHARE)
        return [words, self._choose(changed & ~words, focus, left)]

    def _choose(self, changed: np.ndarray, focus: Region, room: float) -> np.ndarray:
        """About so many cells: first of what the user is working in, and then of the other rows in turn."""
        wanted = np.zeros_like(changed)
        height = len(changed)
        inside = np.zeros_like(changed)
        inside[0] = True
        inside[focus.y : focus.bottom, focus.x : focus.right] = True
        for tier, start in (changed & inside, 0), (changed, self._next_row):
            order = np.roll(np.arange(height), -start)
            counts = (tier & ~wanted).sum(axis=1)[order]
            rows = order[(np.cumsum(counts) - counts < room - wanted.sum()) & (counts > 0)]
            wanted[rows] |= tier[rows]
        if len(rows):
            self._next_row = int(rows[-1]) + 1
        return wanted
