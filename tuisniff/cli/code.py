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
    from tuisniff.models.custom.files import Scripts
    from tuisniff.sessions.saved import SavedSession

Opened = TypeVar("Opened")


def admit(lab: str, settings: dict[str, str]) -> tuple[str, dict[str, str], "Scripts"]:
    """A file, or the name of one in a rules folder, may stand for the lab, or be the value of its rule."""
    from tuisniff.models.custom.files import Scripts

    scripts = Scripts()
    if lab.strip().lower() not in LABS:
        name = scripts.admit(lab)
        if kind := scripts[name].kind if name in scripts else BUILT_IN.get(name):
            lab = kind.lab
            settings = {kind.parameter: name} | settings
    return lab, admit_settings(settings, scripts), scripts


def admit_settings(settings: dict[str, str], scripts: "Scripts") -> dict[str, str]:
    admitted = {}
    for name, value in settings.items():
        if name.strip().lower() in CHOOSERS:
            admitted[name.strip().lower()] = scripts.admit(value)
        else:
            admitted[name] = value
    return admitted


def open_save(typed: str, trust: bool, resume: "Callable[[SavedSession], Opened]") -> Opened:
    """On a terminal, code that is new to the user is shown and asked about."""
    from tuisniff.models.custom.listing import LEGEND, listing
    from tuisniff.sessions import savefile, slots

    saved = savefile.load(slots.find(typed))
    for script in saved.setup.scripts.values():
        if not (trust or script.may_run()):
            refusal = f"{typed} holds Python code, {script.code.filename}, that you have not run before"
            if not (sys.stdin.isatty() and sys.stderr.isatty()):
                raise UserError(f"{refusal}; open it on a terminal to read it first, or pass --trust")
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            print(*listing(script.text, width), LEGEND, sep="\n", file=sys.stderr)
            print(
                printable(f"{refusal}. It can do whatever you can. Run it? [y/N]"),
                end=" ",
                file=sys.stderr,
                flush=True,
            )
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise UserError("nothing was run")
        script.trusted = True
    if saved.notice:
        warn(saved.notice)
    return resume(saved)


def warn_of_doubts(scripts: "Scripts") -> None:
    from tuisniff.sessions.doubts import doubt_about

    for script in scripts.values():
        if script.path and (doubt := doubt_about(script)):
            warn(doubt)
