"""Actions that save a session, open one, and pick data for a lab.

A lab is a learner with its inputs, a session is a lab with its history, and `app.tab` is the session in view.
A slot is one of nine numbered save files. `app.ask` shows a dialog and returns its answer, `app.work` runs a
function in a thread under a notice, and `app.adopt` shows a new session in a way that can be undone.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from tuisniff.core.errors import UserError
from tuisniff.core.state import nest
from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.commands import Command
from tuisniff.sessions import savefile, trash
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup, lab_for, read
from tuisniff.stimuli.reading import SeveralColumns
from tuisniff.studies.missions import starting
from tuisniff.ui.action import Action
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff

group = Group("Files")
Read = TypeVar("Read")


@group.action("s", "Save; a digit picks the slot")
async def save(app: Tuisniff) -> None:
    """Ask for a slot, a name or a path, and save the session there. Undo brings back an overwritten file."""
    from tuisniff.ui.dialogs import SaveBrowser

    tab = app.tab
    session = tab.session
    location = await app.ask(SaveBrowser(session.changes, saving=True))
    if not location:
        return
    session.name = location.name
    # A slot keeps its name while the same session is saved to it.
    if not location.name and location.path == tab.file and (held := location.described().about):
        session.name = held.name
    write = partial(savefile.save, session.as_saved())
    # `trash.alter` calls `write(path)`. If that replaced a file, it returns how to get the file back.
    change = await app.work("Saving…", trash.alter, location.path, f"Overwrite {location.title}", write)
    tab.file = location.path
    tab.autosave.release()  # the autosave is no longer the only copy
    notice = f"Saved to {location.title}"
    if change:
        session.changes.push(change)
        notice += "; ‹z› brings back what it held"
    app.say(notice)


@group.action("o", "Open; a digit picks the slot")
async def open_(app: Tuisniff) -> None:
    """Ask for a save, and open it."""
    from tuisniff.ui.dialogs import SaveBrowser

    if location := await app.ask(SaveBrowser(app.tab.session.changes, saving=False)):
        await open_save(app, location.path, location.title)


async def open_save(app: Tuisniff, path: Path, title: str) -> None:
    """Open a save in its lab's tab, once the user has agreed to any new code in it."""
    from tuisniff.ui.dialogs.consent import Consent

    saved = await app.work("Opening…", savefile.load, path)
    for script in saved.setup.scripts.values():
        if not (script.may_run() or await app.ask(Consent(script))):
            app.say("It was not opened, and nothing was run")
            return
        script.trusted = True
    session = await app.work("Opening…", starting.resume, saved)
    app.adopt(session, path, f"Open {title}")
    if session.notice:
        app.say(session.notice)
    elif session.in_past:
        app.say(f"Opened {title}: ‹space› plays it")
    else:
        app.say(f"Opened {title}")


@group.action("R", "Resume the autosave")
async def resume(app: Tuisniff) -> None:
    """Open the newest autosave from an earlier run."""
    if app.resumable is None:
        raise UserError("there is no autosave from an earlier run")
    await open_save(app, app.resumable, "your last session")


@group.action("p", "Pick patterns or a data file", hint="data", control="load")
async def pick(app: Tuisniff) -> None:
    await pick_data(app, "Pick data")


async def pick_data(app: Tuisniff, title: str) -> None:
    """Ask for data, and start afresh on it: in this lab, or in another if the data is of that one's kind."""
    from tuisniff.ui.dialogs import FilePicker

    session = app.tab.session
    if not (picked := await app.ask(FilePicker(title, session.entry))):
        return
    entry = lab_for(session.entry.name, picked.path)  # the lab that opens this kind of file
    if not (found := await _read_asking_for_column(app, partial(read, entry, picked.path, picked.size))):
        return
    data, settings = found
    # A tab's name and its present lab differ only in a save of format 1 that went from words to a series.
    stays_in_lab = entry.name == app.tab.name == session.entry.name
    if stays_in_lab:
        app.do(Command("load", nest("data", data) | nest("settings", settings)))
        app.tab.pace.speed = app.tab.lab.SPEED
    else:
        setup = Setup(entry.name, session.sides.setup.seed, settings, data)
        app.adopt(Session(setup.settled()), None, "Pick data")  # `settled` fills in the default settings
    description = entry.view_class.preview(Canvas(30, 12), data)  # the picture that it paints is not needed
    app.say(f"Started afresh on {description}")


async def _read_asking_for_column(
    app: Tuisniff, work: Callable[[str | None], Read], column: str | None = None
) -> Read | None:
    """Return `work(column)`, or None if the user cancels.

    While a table has several columns of measurements, or mixes several sensors' rows, `work` raises an error
    that lists the choices, and the user picks one. That of a sensor reads like `load where host=a`.
    """
    while True:
        try:
            return await app.work("Reading…", work, column)
        except SeveralColumns as several:
            if not (column := await _ask_for_column(app, several.columns)):
                return None


async def _ask_for_column(app: Tuisniff, columns: list[str]) -> str | None:
    from tuisniff.ui.dialogs import Menu

    app.say("")
    return await app.ask(Menu("Which column is the series?", [(name, name) for name in columns]))


def asking_for_column(columns: list[str], start: Callable[[str | None], Session]) -> Action:
    """Return an action that asks which column of a table to use, and shows `start(column)`.

    It is for a table that was named on the command line.
    """

    async def ask(app: Tuisniff) -> None:
        column = await _ask_for_column(app, columns)
        if not column:
            return
        if session := await _read_asking_for_column(app, start, column):
            app.adopt(session, None, "Pick data")

    return Action("column", ("",), "", ask, waits=False)
