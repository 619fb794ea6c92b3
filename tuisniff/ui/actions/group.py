"""Declaring actions."""

from collections.abc import Callable
from typing import Any

from tuisniff.ui.action import Action
from tuisniff.ui.app import Tuisniff

Run = Callable[[Tuisniff], Any]


class Group(list[Action]):
    """Actions under one heading of the help screen."""

    def __init__(self, title: str, tool: str | None = None) -> None:
        self.title = title
        self.tool = tool

    def add(self, name: str, keys: str, label: str, run: Run, hint: str = "", **more: Any) -> None:
        named = tuple(keys.split(" "))
        self.append(Action(name, named, label, run, self.title, hint or name, tool=self.tool, **more))

    def __call__(self, keys: str, label: str, hint: str = "", **more: Any) -> Callable[[Run], Run]:
        def declare(run: Run) -> Run:
            self.add(run.__name__.rstrip("_"), keys, label, run, hint, **more)
            return run

        return declare
