"""Lending the terminal to the user's editor."""

import os
import shlex
import shutil
import subprocess
from contextlib import nullcontext
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.core.files import shorten
from tuisniff.ui.app import Tuisniff

TAKE_A_LINE = ("vi", "vim", "nvim", "nano", "emacs", "micro", "kak", "joe")  # as +N, before the file


async def open_editor(app: Tuisniff, path: Path, line: int) -> None:
    named = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    command = shlex.split(named or next(filter(shutil.which, ("nano", "vim", "vi", "notepad")), ""))
    if not command or not shutil.which(command[0]):
        raise UserError(f"set $EDITOR to your editor, or edit {shorten(path)} in another window")
    place = [f"+{line}"] if line and Path(command[0]).name in TAKE_A_LINE else []
    await app.output.drain()
    app.workspace.flush()
    with nullcontext() if app.is_headless else app.suspend():
        subprocess.run([*command, *place, path], check=False)
    app.output.forget()
