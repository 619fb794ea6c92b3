"""Notes on the timeline."""

from functools import partial

from tuisniff.core.errors import UserError
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff

group = Group("Time")


@group("B", "Write, edit or delete a note here")
async def note(app: Tuisniff) -> None:
    from tuisniff.ui.dialogs.writing import NoteForm

    tab = app.tab
    session = app.tab.session
    if tab.attempt:  # its save is opened as bare moves
        raise UserError("notes can be written once the mission is over")
    tab.pause()
    old = session.notes.get(session.now)
    new = await app.ask(NoteForm(session.now.step, old))
    if new is None or new == old or not (old or any(new)):
        return
    if not (old or new.text):  # words were typed, if in the wrong place
        new = new._replace(text=new.answer, answer="")
    session.note(new.text, new.answer)
    tab.reveal()  # its author needs no guess
    if not new.text:
        app.say(f"The note is deleted; {app.keymap['undo'].shown_key} brings it back")


def turn(forward: bool, app: Tuisniff) -> None:
    session = app.tab.session
    if (moment := (session.notes.after if forward else session.notes.before)(session.now)) is None:
        writing = f"{app.keymap['note'].shown_key} writes one"
        raise UserError(f"there is no {'later' if forward else 'earlier'} note; {writing}")
    app.player.visit(moment)


group.add("previous_note", "(", "Go to the note before", partial(turn, False))
group.add("next_note", ")", "Go to the next note", partial(turn, True))
