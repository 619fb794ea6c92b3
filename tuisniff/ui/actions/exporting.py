"""The action that exports what is in view as a picture, a film or data.

`app.tab` is the lab in view, and its session is that lab with its history. The board is the area that holds
the lab's panes, and the look holds their focus, zoom and scroll.
"""

import asyncio
from collections.abc import Callable, Mapping
from copy import deepcopy
from pathlib import Path

import numpy as np

from tuisniff.core.errors import FAILURES, UserError
from tuisniff.core.files import expand, numbered_paths, shorten
from tuisniff.sessions import trash
from tuisniff.sessions.session import Session
from tuisniff.studies import export as exports
from tuisniff.studies.export.figure import FEWEST, MOST
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.main_screen import TALL

group = Group("Files")


@group.action("e", "Export a picture, film or data")
async def export(app: Tuisniff) -> None:
    """Ask for a file, and export to it in the format that its ending names."""
    tab = app.tab
    kinds = dict(exports.KINDS)
    if writers := tab.lab.writers():  # functions that export the lab's input data, by ending
        kinds[" ".join(writers)] = "the data"
    if path := await ask_where(app, f"{tab.name}-{tab.lab.step}.png", kinds):
        is_film = exports.ending_of(path, tab.lab) in exports.FILMS
        if is_film:  # a film can take long, so keys do not wait for it
            app.run_worker(_export(app, tab.session, path))
        else:
            await _export(app, tab.session, path)


async def ask_where(app: Tuisniff, name: str, kinds: Mapping[str, str]) -> Path | None:
    """Ask where to export, and suggest a free name like `name`. `kinds` says what each ending gives."""
    from tuisniff.ui.dialogs import Prompt

    suggestion = next(str(path) for path in numbered_paths(Path(name)) if not path.exists())
    note = "\n".join(f"{ending} {what}" for ending, what in kinds.items())
    typed = await app.ask(Prompt("Export to", note, suggestion))
    return expand(typed).absolute() if typed else None


def _figure_in_view(app: Tuisniff) -> exports.Figure:
    """Return a figure as large as the board on the screen, so that it has the same panes, zoom and scroll."""
    look = deepcopy(app.tab.current_look())
    look.plain = False  # use full colour, whatever the terminal has
    look.drawing = None
    screen = app.main.canvas
    rows_not_exported = 4 if screen.height >= TALL else 3
    width, height = np.clip((screen.width, screen.height - rows_not_exported), FEWEST, MOST).tolist()
    return exports.Figure(look, size=(width, height), light=app.output.theme == "light")


async def _export(app: Tuisniff, session: Session, path: Path) -> None:
    """Export a copy of the session in a thread, and show the progress."""
    await app.tab.labour.rest()
    saved = session.as_saved()
    figure = _figure_in_view(app)
    loop = asyncio.get_running_loop()

    def report(share: float) -> None:
        app.say(f"Exporting {path.name}: {share:.0%}")
        app.player.wake()

    def report_from_thread(share: float) -> None:
        if not app.is_running:
            raise UserError("the export was interrupted")
        loop.call_soon_threadsafe(report, share)

    def write(path: Path) -> None:
        exports.export(Session.resume(saved), path, figure, progress=report_from_thread)

    await write_export(app, session, path, write)


async def write_export(app: Tuisniff, session: Session, path: Path, write: Callable[[Path], None]) -> None:
    """Call `write` in a thread, and say how it went. Undo in `session` brings back a replaced file."""
    app.exporting.add(path)  # it stays there if quitting cancels this, and is reported then
    try:
        # `trash.alter` calls `write(path)`. If that replaced a file, it returns how to get the file back.
        change = await app.work("Exporting…", trash.alter, path, f"Overwrite {path.name}", write)
    except FAILURES as error:
        app.exporting.discard(path)
        app.notices.complain(error)
        return
    app.exporting.discard(path)
    notice = f"Exported {shorten(path)}"
    if change:
        session.changes.push(change)
        notice += "; ‹z› brings back the file that it replaced"
    app.say(notice)
    app.player.draw_soon()
