"""Puts the app together, runs it in a terminal, and leaves nothing unsaved behind.

A session is a lab (a learner with its inputs) together with its history. A mission is a challenge that is
read from a file.
"""

import gc
import os
import sys
from pathlib import Path

from tuisniff.core.crashes import report_error
from tuisniff.core.errors import UserError, explain, printable
from tuisniff.models import waiting
from tuisniff.models.custom.files import Script
from tuisniff.sessions import precompile
from tuisniff.sessions.memory import BUDGET
from tuisniff.sessions.referee import Referee
from tuisniff.sessions.session import Session
from tuisniff.ui import actions, compiling
from tuisniff.ui.action import Action
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.preferences import Preferences, read_preferences

SWITCH_SECONDS = 0.0005  # for which a busy thread may keep a key, or a frame, waiting for the GIL


def make_app(
    session: Session, *, film: bool = False, budget: int = BUDGET, preferences: Preferences | None = None
) -> Tuisniff:
    """Return the app for a session. With `film` it opens on a replay. `budget` is in bytes of memory."""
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
    """Run the app until it quits, and return the exit status.

    `greet` welcomes a newcomer. `course` is a mission, or a folder of them. `opening` is performed before any
    key. `overrides` take the place of the config file's preferences.
    """
    app = _app_for_terminal(session, film, budget, read_preferences(**overrides))
    if greet:
        app.main.greet()
    if course:  # a folder opens on its map, and a file on its brief
        app.course = course.absolute()
        app.keyboard.post(app.keymap["missions" if course.is_dir() else "begin"])
    if opening:
        app.keyboard.post(opening)
    gc.freeze()  # the collector need not walk everything that was imported, in the middle of a frame
    gc.enable()
    status = _run(app)
    if app.workspace.warming and app.workspace.warming.is_alive():  # the thread that loads numba kernels
        os._exit(status)  # tearing Python down under a compiling kernel can crash
    return status


def visit(session: Session) -> Session:
    """Run the app for a program that goes on afterwards, and return its lab's session as the user left it.

    That is another session if they edited the rule, or opened a save.
    """
    lab = session.entry.name
    app = _app_for_terminal(session, False, BUDGET, read_preferences())
    _run(app)
    if app.workspace.warming:
        app.workspace.warming.join()
    session = app.workspace.tabs[lab].session
    session.referee = Referee()  # a mission may have been left unfinished
    session.pursue()  # a rewind may have been under way
    session.limit_memory(BUDGET)  # it was shared with the other labs
    return session


def _app_for_terminal(session: Session, film: bool, budget: int, preferences: Preferences) -> Tuisniff:
    if not (sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()):
        raise UserError("playing needs a terminal (with ssh, add -t); `tuisniff run` works without one")
    for name in ("COLUMNS", "LINES"):  # Textual would believe these, and ignore every resize
        os.environ.pop(name, None)
    return make_app(session, film=film, budget=budget, preferences=preferences)


def _run(app: Tuisniff) -> int:
    """Run the app until it quits, write the last autosaves, and return the exit status."""
    usual_interval = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    Script.ECHO = False  # what a user's rule prints must not reach the terminal directly
    try:
        # On a first run, a process compiles the labs' kernels.
        with (
            precompile.meanwhile(app.workspace.tab.session.entry),
            waiting.told_to(lambda: compiling.say_so(app.output)),
        ):
            app.run()
    finally:
        app.ending.watchdog.cancel()
        failures = app.workspace.close()
        Script.ECHO = True
        sys.setswitchinterval(usual_interval)
    _print_exit_messages(app, failures)
    if failures and not app.return_code:
        return 1
    return app.return_code or 0


def _print_exit_messages(app: Tuisniff, autosave_failures: list[Exception]) -> None:
    """Print what was kept for the exit, and any crash, failed autosave or unfinished export."""
    lines = list(app.workspace.exit_messages)
    if app.crash:
        lines.append(report_error(app.crash))
    lines += [f"the autosave failed: {explain(failure)}" for failure in autosave_failures]
    lines += [f"{path.name} was not finished, so it was not written" for path in app.exporting]
    for line in lines:
        print(f"tuisniff: {printable(line)}", file=sys.stderr, flush=True)
