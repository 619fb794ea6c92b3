"""Saving, opening and picking data."""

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


@group("s", "Save; a digit picks the slot")
async def save(app: Tuisniff) -> None:
    from tuisniff.ui.dialogs import SaveBrowser

    tab = app.tab
    session = app.tab.session
    if place := await app.ask(SaveBrowser(session.changes, saving=True)):
        # A slot keeps its name while the same session is saved to it.
        held = place.described().about if place.path == tab.file else None
        session.name = place.name or (held.name if held else "")
        write = partial(savefile.save, session.as_saved())
        change = await app.work("Saving…", trash.alter, place.path, f"Overwrite {place.title}", write)
        tab.file = place.path
        tab.autosave.release()
        if change:
            session.changes.push(change)
        app.say(f"Saved to {place.title}" + ("; ‹z› brings back what it held" if change else ""))


@group("o", "Open; a digit picks the slot")
async def open_(app: Tuisniff) -> None:
    from tuisniff.ui.dialogs import SaveBrowser

    if place := await app.ask(SaveBrowser(app.tab.session.changes, saving=False)):
        await open_save(app, place.path, place.title)


async def open_save(app: Tuisniff, path: Path, title: str) -> None:
    from tuisniff.ui.dialogs.consent import Consent

    saved = await app.work("Opening…", savefile.load, path)
    for script in saved.setup.scripts.values():
        if not (script.may_run() or await app.ask(Consent(script))):
            return app.say("It was not opened, and nothing was run")
        script.trusted = True
    session = await app.work("Opening…", starting.resume, saved)
    app.adopt(session, path, f"Open {title}")
    app.say(session.notice or f"Opened {title}" + (": ‹space› plays it" if session.in_past else ""))


@group("R", "Resume the autosave")
async def resume(app: Tuisniff) -> None:
    if app.resumable is None:
        raise UserError("there is no autosave from an earlier run")
    await open_save(app, app.resumable, "your last session")


@group("p", "Pick patterns or a data file", "data", control="load")
async def pick(app: Tuisniff) -> None:
    await pick_data(app, "Pick data")


async def pick_data(app: Tuisniff, title: str) -> None:
    from tuisniff.ui.dialogs import FilePicker

    session = app.tab.session
    if not (picked := await app.ask(FilePicker(title, session.entry))):
        return
    entry = lab_for(session.entry.name, picked.path)
    if not (found := await _reading(app, partial(read, entry, *picked))):
        return
    data, settings = found
    if entry.name == app.tab.name == session.entry.name:
        app.do(Command("load", nest("data", data) | nest("settings", settings)))
        app.tab.speed = app.tab.lab.SPEED
    else:
        setup = Setup(entry.name, session.sides.setup.seed, settings, data)
        app.adopt(Session(setup.settled()), None, "Pick data")
    app.say(f"Started afresh on {entry.view_class.preview(Canvas(30, 12), data)}")


async def _reading(
    app: Tuisniff, work: Callable[[str | None], Read], column: str | None = None
) -> Read | None:
    """Ask for as long as the series is in doubt: first for its column, and then for its sensor."""
    while True:
        try:
            return await app.work("Reading…", work, column)
        except SeveralColumns as doubt:
            if not (column := await _which(app, doubt.columns)):
                return None


async def _which(app: Tuisniff, columns: list[str]) -> str | None:
    from tuisniff.ui.dialogs import Menu

    app.say("")
    return await app.ask(Menu("Which column is the series?", [(name, name) for name in columns]))


def asking_for_column(columns: list[str], start: Callable[[str | None], Session]) -> Action:
    """For a table that was named on the command line."""

    async def ask(app: Tuisniff) -> None:
        if (column := await _which(app, columns)) and (session := await _reading(app, start, column)):
            app.adopt(session, None, "Pick data")

    return Action("column", ("",), "", ask, waits=False)
