"""Writing a note."""

from textual.app import ComposeResult
from textual.widgets import Static

from tuisniff.sessions.notes import LONGEST, Note
from tuisniff.ui.dialogs.basic import Dialog, plain, text_field, too_long


class NoteForm(Dialog[Note]):
    AUTO_FOCUS = "Input"

    def __init__(self, step: int, note: Note | None) -> None:
        emptying = " · an empty note is deleted" if note else ""
        super().__init__(f"Note at step {step:,}", f"enter accepts · tab moves · esc cancels{emptying}")
        text, answer = note or Note("")
        self._text = text_field(text, "What to notice here, or a question")
        self._answer = text_field(answer, "Leave this empty unless it is a question")
        self._text.select_on_focus = self._answer.select_on_focus = False  # typing must not wipe a note
        self._message = Static(plain("The answer, which is shown on the next key"), id="message")

    def contents(self) -> ComposeResult:
        yield self._text
        yield self._message
        yield self._answer

    def on_input_submitted(self) -> None:
        note = Note(self._text.value.strip(), self._answer.value.strip())
        longer = max(note, key=len)
        if len(longer) > LONGEST:
            self._message.update(too_long(longer, LONGEST))
        else:
            self.dismiss(note)
