"""A line that stands in for the lab's own sentence until the next key, or until its time is up."""

from collections.abc import Callable
from math import inf
from time import perf_counter

from tuisniff.core.crashes import account_for
from tuisniff.drawing.colours import GOLD, ORANGE
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.ui.workspace import Workspace


class Notices:
    def __init__(self, workspace: Workspace, changed: Callable[[bool], None]) -> None:
        """`changed` hears of each new notice, and whether it is urgent."""
        self._workspace = workspace
        self._changed = changed
        self._text = ""
        self.colour = GOLD
        self._until = 0.0

    @property
    def text(self) -> str:
        return self._text if perf_counter() < self._until else ""

    def say(self, text: str, seconds: float = inf, colour: int = GOLD) -> None:
        """While the lab is running, no notice stays for long."""
        self._text = text
        self.colour = colour
        self._until = perf_counter() + (min(seconds, 4) if self._workspace.tab.look.running else inf)
        self._changed(colour == ORANGE)

    def complain(self, error: Exception, context: str = "") -> None:
        in_use = [script.text for script in self._workspace.tab.lab.scripts.values()]
        if isinstance(error, Mistake) and error.code.text in in_use:  # the console shows it
            self._workspace.tab.meet(error)
            return self.say("Paused by a mistake in your code. Nothing is lost", colour=ORANGE)
        self.say(context + account_for(error), colour=ORANGE)
