"""Asks before the Python code in a save is run, and warns of code whose runs cannot be repeated.

Naming a file on the command line is consent to run it, but opening a save that holds code is not. A `Script`
holds one file's text, and `Scripts` holds them by name.
"""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from tuisniff.cli.reporting import warn
from tuisniff.core.errors import UserError, printable

if TYPE_CHECKING:
    from tuisniff.models.custom.files import Script, Scripts
    from tuisniff.sessions.saved import SavedSession

Opened = TypeVar("Opened")


def open_save(save_name: str, trust: bool, resume: "Callable[[SavedSession], Opened]") -> Opened:
    """Load a save, and return what `resume` makes of it. Unless `trust`, ask first about any new code."""
    from tuisniff.api.starting import read_save

    def consent(script: "Script") -> None:
        if not (trust or script.may_run()):  # it may if it is trusted, bundled or has been run before
            _ask_to_run(script, save_name)

    saved = read_save(save_name, consent)
    if saved.notice:  # what changed in upgrading a save from an older release
        warn(saved.notice)
    return resume(saved)


def _ask_to_run(script: "Script", save_name: str) -> None:
    """Show a save's code on the terminal, and raise a UserError unless the user agrees to run it."""
    from tuisniff.models.custom.listing import LEGEND, listing

    warning = f"{save_name} holds Python code, {script.code.filename}, that you have not run before"
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise UserError(f"{warning}; open it on a terminal to read it first, or pass --trust")
    width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
    print(*listing(script.text, width), LEGEND, sep="\n", file=sys.stderr)
    question = printable(f"{warning}. It can do whatever you can. Run it? [y/N]")
    print(question, end=" ", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise UserError("nothing was run")


def warn_of_doubts(scripts: "Scripts") -> None:
    """Print a warning for each of the user's files whose runs could not be repeated exactly."""
    from tuisniff.sessions.doubts import doubts_about

    for doubt in doubts_about(scripts):
        warn(doubt)
