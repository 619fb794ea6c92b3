"""Put the app together, run it in a terminal, and leave nothing unsaved behind."""

import gc
import os
import sys
from pathlib import Path

from tuisniff.core.crashes import account_for
from tuisniff.core.errors import UserError, explain, printable
from tuisniff.models.custom.files import Script
from tuisniff.sessions import precompile
from tuisniff.sessions.memory import BUDGET
from tuisniff.sessions.session import Session
from tuisniff.ui import actions
from tuisniff.ui.action import Action
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.preferences import Preferences, read_preferences

SWITCH = 0.0005  # seconds for which a busy thread may keep a key, or a frame, waiting for the GIL


def make_app(
    session: Session, *, film: bool = False, budget: int = BUDGET, preferences: Preferences | None = None
) -> Tuisniff:
    preferences = preferences or Preferences()
    return Tuisniff(session, actions.keymap(preferences.keys), preferences, film, budget)


def launch(
    session: Session,
    *,
    film: bool = False,
    greet: bool = False,
    course: Path | None = None,
    budget: int,
    opening: Action | None = None,
    **overrides: str | None,
) -> int:
    """Return the exit status. `opening` is performed before any key."""
    if not (sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()):
        raise UserError("playing needs a terminal (with ssh, add -t); `tuisniff run` works without one")
    for name in ("COLUMNS", "LINES"):  # Textual would believe these, and ignore every resize
        os.environ.pop(name, None)
    Script.ECHO = False
    app = make_app(session, film=film, budget=budget, preferences=read_preferences(**overrides))
    if greet:
        app.main.greet()
    if course:  # a folder opens on its map, and a file on its brief
        app.course = course.absolute()
        app.keyboard.post(app.keymap["missions" if course.is_dir() else "begin"])
    if opening:
        app.keyboard.post(opening)
    gc.freeze()  # the collector need not walk everything that was imported, in the middle of a frame
    gc.enable()
    sys.setswitchinterval(SWITCH)
    try:
        with precompile.meanwhile(session.entry.name):
            app.run()
    finally:
        app.ending.watchdog.cancel()
        failures = app.workspace.close()
    lines = [account_for(app.crash)] if app.crash else []
    lines += [f"the autosave failed: {explain(failure)}" for failure in failures]
    lines += [f"{path.name} was not finished, so it was not written" for path in app.exporting]
    for line in [*app.workspace.farewells, *lines]:
        print(f"tuisniff: {printable(line)}", file=sys.stderr, flush=True)
    status = app.return_code or bool(failures)
    if app.workspace.warming and app.workspace.warming.is_alive():
        os._exit(status)  # tearing Python down under a compiling kernel can crash
    return int(status)
