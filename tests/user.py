"""Drives the app through Textual's Pilot."""

import asyncio

from textual import events

from tests import internals
from tuisniff.drawing.canvas import GLYPH, OVERHANG


def _character_of(key):
    if key == "space":
        return " "
    return key if len(key) == 1 else None


class User:
    """Drives the app as one burst of typing would, and reads the screen once it has caught up."""

    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def session(self):
        return self.app.tab.session

    @property
    def lab(self):
        return self.app.tab.lab

    @property
    def screen(self):
        """The screen's text, with spaces for the pictures."""
        rows = internals.frame(self.app).cells[GLYPH].tolist()
        text = "\n".join("".join(map(chr, row)) for row in rows)
        return text.replace(chr(OVERHANG), "").replace("▀", " ")

    async def press(self, keys):
        """Press keys, which are named with spaces between them."""
        for key in keys.split():
            await self.app.on_event(events.Key(key, _character_of(key)))
        await self.settle()

    async def perform(self, name):
        """Do an action that has no key, such as the one that follows a save of a rule's file."""
        self.app.keyboard.post(self.app.keymap[name])
        await self.settle()

    async def type(self, text):
        """Type a text, and press Enter."""
        await self.press(" ".join("space" if c == " " else c for c in text) + " enter")

    async def mouse(self, *path):
        """Press at the first place, drag through the rest, and let go."""
        kinds = [events.MouseDown, *[events.MouseMove] * (len(path) - 1), events.MouseUp]
        for kind, (x, y) in zip(kinds, [*path, path[-1]], strict=True):
            await self.app.on_event(kind(None, x, y, 0, 0, 1, False, False, False))
        await self.settle()

    def find(self, words):
        """Return the x and y at which `words` first show."""
        return next((line.index(words), y) for y, line in enumerate(self.screen.split("\n")) if words in line)

    async def settle(self):
        """Wait until every key has acted, and the lab is ready to be painted."""
        await self.until(self.app.keyboard.idle.is_set)
        await self.until(lambda: self.app.tab.warm.is_set() and (self.app.in_dialog or self._has_caught_up()))
        self.app.output.stale = True  # a lab that has just warmed up may not have asked for its frame yet
        if self.app.in_dialog:
            await self.pilot.pause(0)

    def _has_caught_up(self):
        tab = self.app.tab
        if tab.labour.busy or tab.labour.queued:
            return tab.pace.running
        return self.session.goal is None and not tab.measuring

    async def until(self, condition):
        """Wait for a condition, and raise whatever crashes the app meanwhile."""
        async with asyncio.timeout(90):
            while not condition():
                if self.app._exception:
                    raise self.app._exception
                await asyncio.sleep(0.002)
