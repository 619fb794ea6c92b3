"""Shows the code in a save or a mission, and asks for consent before any of it is run.

A saved session or a mission (a challenge in a file) may hold a `Script`: the Python text of a learning rule
or a model. The dialog answers True if the user agrees, and None if it is closed.
"""

from textual import events
from textual.app import ComposeResult
from textual.widgets import Static

from tuisniff.models.custom.files import Script
from tuisniff.models.custom.listing import LEGEND, listing
from tuisniff.ui.dialogs.basic import Dialog, plain


class WrappedCode(Static):
    """Shows source code, and breaks its long lines at whatever width it has."""

    def __init__(self, text: str) -> None:
        super().__init__(id="code")
        self._text = text

    def on_resize(self, event: events.Resize) -> None:
        """List the code again, to fit the new width."""
        self.update(plain("\n".join(listing(self._text, event.size.width))))


class Consent(Dialog[bool]):
    """Asks whether to run a script. Only a capital Y agrees, so that keys typed ahead for a lab cannot.

    `holder` is what the script came in: a save or a mission.
    """

    def __init__(self, script: Script, holder: str = "save") -> None:
        super().__init__(f"Run {script.code.filename}?", "Y runs it · ↑↓ scroll · esc does not")
        self.box.can_focus = True
        self._text = script.text
        self._holder = holder

    def contents(self) -> ComposeResult:
        warning = f"This {self._holder} holds Python code that is new to you. It can do whatever you can."
        yield Static(plain(warning).stylize("$accent"))
        yield Static(plain(f"{LEGEND}\n"), id="message")  # it explains the marks in the listing
        yield WrappedCode(self._text)

    def on_key(self, event: events.Key) -> None:
        if event.character == "Y":
            self.dismiss(True)
