"""Users' code on the command line: naming a file is consent to run it, and opening a save is not."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from tuisniff.cli.reporting import warn
from tuisniff.core.errors import UserError, printable
from tuisniff.labs import LABS
from tuisniff.models.custom.kinds import BUILT_IN, CHOOSERS

if TYPE_CHECKING:
    from tuisniff.models.custom.files import Script, Scripts
    from tuisniff.sessions.saved import SavedSession

Opened = TypeVar("Opened")


def admit(lab: str, settings: dict[str, str]) -> tuple[str, dict[str, str], "Scripts"]:
    """Read the files of code that a command line names, and return its lab, its settings and that code.

    A file, or the name of a rule, may be the value of a setting. It may also be given in place of the lab:
    the lab is then the one that the rule is for, with the rule as a setting.
    """
    from tuisniff.models.custom.files import Scripts

    scripts = Scripts()
    if lab.strip().lower() not in LABS:
        name = scripts.admit(lab)
        kind = scripts[name].kind if name in scripts else BUILT_IN.get(name)
        if kind:
            lab = kind.lab
            settings = {kind.parameter: name} | settings
    return lab, admit_settings(settings, scripts), scripts


def admit_settings(settings: dict[str, str], scripts: "Scripts") -> dict[str, str]:
    """Add to `scripts` each file that is set as the rule or model. Return the settings with its name."""
    admitted = {}
    for name, value in settings.items():
        normal_name = name.strip().lower()
        if normal_name in CHOOSERS:
            admitted[normal_name] = scripts.admit(value)
        else:
            admitted[name] = value
    return admitted


def open_save(save_name: str, trust: bool, resume: "Callable[[SavedSession], Opened]") -> Opened:
    """Load a save, and return what `resume` makes of it. Unless `trust`, ask first about any new code."""
    from tuisniff.sessions import savefile, slots

    saved = savefile.load(slots.find(save_name))
    for script in saved.setup.scripts.values():
        if not (trust or script.may_run()):
            _ask_to_run(script, save_name)
        script.trusted = True
    if saved.notice:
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
    from tuisniff.sessions.doubts import doubt_about

    for script in scripts.values():
        if script.path and (doubt := doubt_about(script)):
            warn(doubt)
