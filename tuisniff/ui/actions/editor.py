"""Lends the terminal to the user's text editor, and takes it back when the editor closes."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import shorten
from tuisniff.ui.app import Tuisniff

USUAL_EDITORS = ("nano", "vim", "vi", "notepad")
TAKE_A_LINE = ("vi", "vim", "nvim", "nano", "emacs", "micro", "kak", "joe")  # as +N, before the file
WAITING = "Waiting for your editor to close the file. Ctrl+C returns to the lab. "
ERASE_LINE = "\r\x1b[K"
SHELL = "/bin/sh"
INTERRUPTED = (128 + signal.SIGINT, -signal.SIGINT)  # the statuses after Ctrl+C
FAULTS = {126: "could not be run", 127: "was not found"}  # by the shell's exit status


async def open_editor(app: Tuisniff, path: Path, line: int) -> None:
    """Open a file, at `line` unless that is 0, and wait for the editor to close.

    If the editor fails, raise a `UserError` that says how.
    """
    advice = f"edit {shorten(path)} in another window"
    editor = _chosen_editor()
    if not editor:
        raise UserError(f"set $EDITOR to your editor, or {advice}")
    arguments = [str(path.absolute())]
    program = Path(editor.split()[0]).name
    if line and program in TAKE_A_LINE:
        arguments.insert(0, f"+{line}")
    named = f"your editor, “{printable(editor)}”,"
    if os.name == "posix" and not _shell_can_parse(editor):
        raise UserError(f"{named} is not a command that the shell can read; check its quotes, or {advice}")

    await app.output.drain()  # wait until the terminal has answered our last query
    if app.output.closing:
        return
    app.workspace.flush()  # write the autosaves
    if os.name != "posix":
        with app.suspend():
            status = subprocess.call(f"{editor} {subprocess.list2cmdline(arguments)}", shell=True)
    elif app.is_headless:
        status = subprocess.call(_command(editor, arguments))
    else:
        status = _run_in_terminal(app, _command(editor, arguments))
    app.output.forget()  # have the whole screen sent again
    if status not in (0, *INTERRUPTED) and not app.output.closing:
        raise UserError(f"{named} {_describe_status(status)}; you can {advice}")


def _chosen_editor() -> str:
    """Return the editor that the environment names, or else a usual one that is installed, if any."""
    for variable in "VISUAL", "EDITOR":
        if editor := os.environ.get(variable, "").strip():
            return editor
    return next(filter(shutil.which, USUAL_EDITORS), "")


def _command(editor: str, arguments: list[str]) -> list[str]:
    """Return a command in which the shell parses `editor`, as it does for git, but never the arguments."""
    # With the trap, the shell outlives a Ctrl+C that the editor takes as a key of its own.
    return [SHELL, "-c", f'trap : INT QUIT; {editor} "$@"', "sh", *arguments]


def _shell_can_parse(editor: str) -> bool:
    """Return whether `editor` is valid shell syntax. Nothing is run."""
    return subprocess.run([SHELL, "-n", "-c", f'{editor} "$@"'], capture_output=True).returncode == 0


def _describe_status(status: int) -> str:
    """Return how the editor failed, in words that can follow its name."""
    if status < 0:
        return f"was ended by signal {-status}"
    return FAULTS.get(status, f"ended with status {status}")


def _run_in_terminal(app: Tuisniff, command: list[str]) -> int:
    """Suspend the app, run a command, and return its status. Quit if a signal asked for that meanwhile."""
    from tuisniff.ui.terminal.foreground import noting_signals, run_job

    failure = None
    with noting_signals() as requests, app.suspend():
        try:
            _print(WAITING)
            status = run_job(command, must_end=lambda: bool(requests) or not os.isatty(0))
        except Exception as error:  # Textual does not resume after one
            failure = error
        _print(ERASE_LINE)
        if signal.SIGHUP in requests or not os.isatty(0):
            app.ending.hang_up()
    if requests:
        app.ending.leave()
    if failure:
        raise failure
    return status


def _print(text: str) -> None:
    with suppress(OSError):  # the terminal may have gone
        print(text, end="", file=sys.stderr, flush=True)
