"""A mission's question, and room to answer it in writing."""

from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.widgets import Static, TextArea

from tuisniff.core.errors import printable
from tuisniff.ui.dialogs.basic import Dialog, plain

LONGEST = 100_000  # characters
NEW_LINE = ("alt+enter", "shift+enter", "ctrl+j")


class Essay(TextArea):
    """Enter is left to the dialog, and what is pasted stays text."""

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.prevent_default()
        elif event.key in NEW_LINE:
            self.insert("\n")

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.text = "\n".join(map(printable, event.text.splitlines()))


class Question(Dialog[None]):
    """`keep` is given the answer after each change, so that none of it waits for the dialog to close."""

    AUTO_FOCUS = "Essay"

    def __init__(self, question: str, answer: str, keep: Callable[[str], None]) -> None:
        super().__init__("In your own words", "enter hands it in · alt+enter starts a line")
        self._question = question
        self._keep = keep
        self._essay = Essay("\n".join(map(printable, answer.split("\n"))), highlight_cursor_line=False)
        self._essay.cursor_blink = False  # a paused screen sends nothing
        self._message = Static(id="message")

    def contents(self) -> ComposeResult:
        yield Static(plain(self._question).stylize("$accent"))
        yield self._essay
        yield self._message

    def on_mount(self) -> None:
        self._essay.move_cursor(self._essay.document.end)
        self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        answer = self._essay.text.strip()
        self._keep(answer)
        if len(answer) > LONGEST:
            self._message.update(plain(f"That is {len(answer) - LONGEST:,} characters too long to hand in"))
        else:
            self._message.update(plain("It is saved as you type"))

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter" and len(self._essay.text.strip()) <= LONGEST:
            self.dismiss()
