"""The list in which each module of actions declares its own.

An action is something that a key does. Its `label` describes it on the help screen, its `hint` is a word or
two for the bottom line, and `run` is called with the app. A tool is the drawing pad, the inspector or the
tuning pane, and a mode is a tour or a kind of mission that has its own keys.
"""

from collections.abc import Callable
from typing import Any

from tuisniff.ui.action import Action
from tuisniff.ui.app import Tuisniff

Run = Callable[[Tuisniff], Any]


class Group(list[Action]):
    """Actions under one heading of the help screen. With a `tool`, they work only in that tool or mode."""

    def __init__(self, title: str, tool: str | None = None) -> None:
        self.title = title
        self.tool = tool

    def add(self, name: str, keys: str, label: str, run: Run, hint: str = "", **fields: Any) -> None:
        """Declare an action. `keys` are separated by spaces, and `fields` are any others of `Action`."""
        self.append(
            Action(
                name, tuple(keys.split(" ")), label, run, self.title, hint or name, tool=self.tool, **fields
            )
        )

    def action(self, keys: str, label: str, hint: str = "", **fields: Any) -> Callable[[Run], Run]:
        """Return a decorator that declares a function as an action, under its name less any trailing `_`."""

        def declare(run: Run) -> Run:
            self.add(run.__name__.rstrip("_"), keys, label, run, hint, **fields)
            return run

        return declare

    def internal(self, waits: bool = True) -> Callable[[Run], Run]:
        """Return a decorator for an action that the app itself queues, which has no key and is not listed."""
        return self.action("", "", waits=waits)
