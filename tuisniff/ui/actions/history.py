"""Actions on the timeline: moving along it, undo and redo, replay, and notes.

The timeline is the history of the session in view, and a moment is a point in it. `session.aim` and
`player.seek` start a move to another point. A note is a remark that is attached to a moment; one with an
`answer` is a question. `session.require` raises an error if a mission (a challenge) bars that control.
"""

from functools import partial

from tuisniff.core.errors import UserError
from tuisniff.sessions.notes import Note
from tuisniff.sessions.timeline import Moment
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff

group = Group("Time")
BEYOND_THE_END = 2**63  # a step that no session reaches


@group.action(",", "One step back", control="rewind")
def back(app: Tuisniff) -> None:
    """Pause, and go back one step."""
    app.tab.pace.pause()
    session = app.tab.session
    session.require("rewind")
    if not session.now.step:
        raise UserError("this is the start of the session")
    session.aim(session.timeline.moment_at(session.now.step - 1))


@group.action(".", "One step forward", control="go")
def forward(app: Tuisniff) -> None:
    """Pause, and go to the next recorded step, or take a new step at the end of the history."""
    app.tab.pace.pause()
    session = app.tab.session
    if session.now.step < session.timeline.end.step:
        session.aim(session.timeline.moment_at(session.now.step + 1))
    else:
        session.advance(1)


def _jump(direction: int, app: Tuisniff) -> None:
    """Go a tenth of the timeline in a `direction` of 1 or -1, stopping at any change by the user."""
    session = app.tab.session
    app.player.seek(session.timeline.landmark(session.now.step, direction))


group.add("jump_back", "<", "Jump back on the timeline", partial(_jump, -1), control="rewind")
group.add("jump_forward", ">", "Jump forward", partial(_jump, 1), control="rewind")
group.add("start", "home {", "Go to the start", lambda app: app.player.seek(0), shown="{", control="rewind")
group.add(
    "end", "end }", "Go to the end", lambda app: app.player.seek(BEYOND_THE_END), shown="}", control="rewind"
)


@group.action("z", "Undo", control="rewind")
def undo(app: Tuisniff) -> None:
    app.tab.session.require("rewind")
    app.tab.pace.pause()
    if app.tab.session.changes.latest is app.tab.journal.last_edit is not None:
        app.tab.look.earlier_curves = None  # they are the present ones again
    app.say(f"Undone: {app.tab.session.changes.undo()}")


@group.action("Z", "Redo", control="rewind")
def redo(app: Tuisniff) -> None:
    app.tab.session.require("rewind")
    app.tab.pace.pause()
    app.say(f"Redone: {app.tab.session.changes.redo()}")


@group.action("y", "Replay from the start", control="rewind")
def replay(app: Tuisniff) -> None:
    app.player.replay()


@group.action("B", "Write, edit or delete a note here")
async def note(app: Tuisniff) -> None:
    """Ask for this moment's note, and store it. Emptying a note deletes it."""
    from tuisniff.ui.dialogs.writing import NoteForm

    tab = app.tab
    session = tab.session
    if tab.attempt:  # a mission's save is reopened from its moves alone, so notes would be lost
        raise UserError("notes can be written once the mission is over")
    tab.pace.pause()
    old = session.notes.get(session.now)
    new = await app.ask(NoteForm(session.now.step, old))
    if new is None or new == old:
        return
    if not old and not new.text:
        if not new.answer:
            return
        new = Note(new.answer)  # only the answer was typed, so it becomes the text
    session.note(new.text, new.answer)
    tab.reveal_answer()  # its author needs no guess
    if not new.text:
        app.say(f"The note is deleted; {app.keymap['undo'].shown_key} brings it back")


@group.action("(", "Go to the note before")
def previous_note(app: Tuisniff) -> None:
    session = app.tab.session
    _go_to_note(app, session.notes.before(session.now), "earlier")


@group.action(")", "Go to the next note")
def next_note(app: Tuisniff) -> None:
    session = app.tab.session
    _go_to_note(app, session.notes.after(session.now), "later")


def _go_to_note(app: Tuisniff, moment: Moment | None, which: str) -> None:
    """Pause at the note at `moment`. If that is None, raise an error that there is no `which` note."""
    if moment is None:
        raise UserError(f"there is no {which} note; {app.keymap['note'].shown_key} writes one")
    app.player.pause_at_note(moment)
