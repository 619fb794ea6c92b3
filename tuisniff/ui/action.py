"""Defines `Action`, from which a key, its help, its entry in the command palette and its hint all come.

A tab is one open lab. A tool is the drawing pad, the inspector or the tuning pane, and a mode is a tour or a
kind of mission that has its own keys. A mission is a challenge that allows only certain named controls.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from textual import events

from tuisniff.ui.tab import Tab

KEY_SYMBOLS = {"left": "←", "right": "→", "up": "↑", "down": "↓", "escape": "esc"}


@dataclass(frozen=True)
class Action:
    """Something that the user can do, with its keys and the words that describe it."""

    name: str
    keys: tuple[str, ...]  # characters, or Textual's names for other keys
    label: str  # empty for one that is listed as part of another
    run: Callable[[Any], Any]  # it is given the app, and may be a coroutine
    group: str = ""  # its heading on the help screen
    hint: str = ""  # a word or two for the bottom line
    shown: str = ""  # how its keys are listed, if not as the first of them
    tool: str | None = None  # if set, it works only with that tool or mode, and wins a shared key
    control: str = ""  # what a mission must allow for it to be offered
    waits: bool = True  # whether it first waits for the lab's kernels to load and for any seek to finish
    while_busy: bool = False  # whether it works while a thread has the lab; it may give no command but `tune`
    in_dialogs: bool = False  # whether it works there too, on a key that types nothing
    applies: Callable[[Tab], bool] = lambda tab: True  # whether a tab has it at all

    @property
    def shown_key(self) -> str:
        """Its key, as the screen names it."""
        if self.shown:
            return self.shown
        return KEY_SYMBOLS.get(self.keys[0], self.keys[0])

    @property
    def has_key(self) -> bool:
        """Whether a key runs it. An action with no key has `("",)` as its `keys`."""
        return bool(self.keys[0])


def key_of(event: events.Key) -> str:
    """Return a key as `Action.keys` names it: the character that it types, or else Textual's name for it."""
    if event.is_printable and event.character and event.key != "space":
        return event.character
    return event.key
