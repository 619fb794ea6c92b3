"""Dialogs for writing: the answer to a mission's question, and a note on the timeline.

A mission is a challenge, which may ask for a written answer once it is won. A note is a remark that is
attached to a point in a session's history. It is a pair of `text` and `answer`, and is a question if it has
an answer. `plain` makes text safe to show, so that it is never read as markup.
"""

from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.widgets import Static, TextArea

from tuisniff.core.errors import printable
from tuisniff.sessions.notes import LONGEST as LONGEST_NOTE
from tuisniff.sessions.notes import Note
from tuisniff.ui.dialogs.basic import Dialog, plain, text_field, too_long

LONGEST_ANSWER = 100_000  # characters
NEW_LINE = ("alt+enter", "shift+enter", "ctrl+j")


class AnswerArea(TextArea):
    """A text area that leaves Enter to its dialog, and makes what is pasted printable."""

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.prevent_default()
        elif event.key in NEW_LINE:
            self.insert("\n")

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.text = "\n".join(map(printable, event.text.splitlines()))


class Question(Dialog[None]):
    """Asks a mission's question. `keep` is given the answer after each change, so that none is lost."""

    AUTO_FOCUS = "AnswerArea"

    def __init__(self, question: str, answer: str, keep: Callable[[str], None]) -> None:
        super().__init__("In your own words", "enter hands it in · alt+enter starts a line")
        self._question = question
        self._keep = keep
        self._answer_area = AnswerArea(plain(answer).plain, highlight_cursor_line=False)
        self._answer_area.cursor_blink = False  # a paused screen sends nothing
        self._message = Static(id="message")

    def contents(self) -> ComposeResult:
        yield Static(plain(self._question).stylize("$accent"))
        yield self._answer_area
        yield self._message

    def on_mount(self) -> None:
        self._answer_area.move_cursor(self._answer_area.document.end)
        self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        """Pass the answer to `keep`, and say whether it is too long."""
        answer = self._answer_area.text.strip()
        self._keep(answer)
        excess = len(answer) - LONGEST_ANSWER
        if excess > 0:
            self._message.update(plain(f"That is {excess:,} characters too long to hand in"))
        else:
            self._message.update(plain("It is saved as you type"))

    def on_key(self, event: events.Key) -> None:
        """Close on Enter, unless the answer is too long."""
        if event.key == "enter" and len(self._answer_area.text.strip()) <= LONGEST_ANSWER:
            self.dismiss()


class NoteForm(Dialog[Note]):
    """Asks for a note's text, and for its answer if it is a question."""

    AUTO_FOCUS = "Input"

    def __init__(self, step: int, note: Note | None) -> None:
        emptying = " · an empty note is deleted" if note else ""
        super().__init__(f"Note at step {step:,}", f"enter accepts · tab moves · esc cancels{emptying}")
        text, answer = note or Note("")
        self._text = text_field(text, "What to notice here, or a question")
        self._answer = text_field(answer, "Leave this empty unless it is a question")
        for field in self._text, self._answer:
            field.select_on_focus = False  # typing must not wipe a note
        self._message = Static(plain("The answer, which is shown on the next key"), id="message")

    def contents(self) -> ComposeResult:
        yield self._text
        yield self._message
        yield self._answer

    def on_input_submitted(self) -> None:
        """Close with the note, unless its text or its answer is too long."""
        note = Note(self._text.value.strip(), self._answer.value.strip())
        longer = max(note, key=len)
        if len(longer) > LONGEST_NOTE:
            self._message.update(too_long(longer, LONGEST_NOTE))
        else:
            self.dismiss(note)
