"""Notices: messages that replace the line under the lab's panes until the next key, or for a few seconds."""

from collections.abc import Callable
from math import inf
from time import perf_counter

from tuisniff.core.crashes import report_error
from tuisniff.drawing.colours import GOLD, ORANGE
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.ui.workspace import Workspace

LONGEST_SECONDS = 4  # for which a notice stays while the lab is running


class Notices:
    """Holds the latest notice."""

    def __init__(self, workspace: Workspace, changed: Callable[[bool], None]) -> None:
        """`changed` is called on each new notice, with whether it is urgent."""
        self._workspace = workspace
        self._changed = changed
        self._text = ""
        self.colour = GOLD
        self._until = 0.0

    @property
    def text(self) -> str:
        """The notice, or nothing once its time is up."""
        return self._text if perf_counter() < self._until else ""

    def say(self, text: str, seconds: float = LONGEST_SECONDS, colour: int = GOLD) -> None:
        """Show a notice, or clear it with an empty one. It expires only if the lab is running."""
        self._text = text
        self.colour = colour
        if self._workspace.tab.pace.running:
            self._until = perf_counter() + min(seconds, LONGEST_SECONDS)
        else:
            self._until = inf
        self._changed(colour == ORANGE)

    def complain(self, error: Exception, context: str = "") -> None:
        """Show an error, after `context`.

        A `Mistake` is an error in a user's learning rule. If the lab is using that code, the lab stops, and
        the mistake is shown with its source lines in a pane of its own.
        """
        tab = self._workspace.tab
        in_use = [script.text for script in tab.lab.scripts.values()]  # the source of each of its rule files
        if isinstance(error, Mistake) and error.code.text in in_use:
            tab.editing.record_failure(error)
            self.say("Paused by a mistake in your code. Nothing is lost", colour=ORANGE)
        else:
            self.say(context + report_error(error), colour=ORANGE)
