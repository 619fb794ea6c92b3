"""Reads users' Python files for the commands, and decides whether they may be run.

Naming a file on the command line is consent to run it, but opening a save that holds code is not. Such a file
is a rule, which says how the learner of one lab (experiment) learns, or a model, which is a whole learner. A
`Script` holds one file's text, and `Scripts` holds them by name. `Scripts.admit` takes a path or a name, adds
that script as trusted, and returns its name.
"""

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
            settings = {kind.parameter: name} | settings  # the parameter is "rule" or "model"
    return lab, admit_settings(settings, scripts), scripts


def admit_settings(settings: dict[str, str], scripts: "Scripts") -> dict[str, str]:
    """Add to `scripts` each file that is set as the rule or model.

    Return the settings, with each such file replaced by its script's name.
    """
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
        if not (trust or script.may_run()):  # it may if it is trusted, bundled or has been run before
            _ask_to_run(script, save_name)
        script.trusted = True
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
    from tuisniff.sessions.doubts import doubt_about

    for script in scripts.values():
        if script.path and (doubt := doubt_about(script)):
            warn(doubt)
