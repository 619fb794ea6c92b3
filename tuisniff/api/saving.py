"""Writes a session to a slot, a named save or a file, so that neither it nor what it replaces is lost."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tuisniff.core.errors import FAILURES, UserError, explain
from tuisniff.core.files import check_writable, expand, overwrite, shorten
from tuisniff.sessions import savefile, slots
from tuisniff.sessions.autosave import Autosave
from tuisniff.sessions.session import Session


class SaveTarget(NamedTuple):
    """Where a session is to be written."""

    path: Path
    name: str = ""  # if the save was given by its name


def save_target(where: str) -> SaveTarget:
    """Interpret a slot, an existing save's name or a path. Refuse a file that is no session."""
    path = expand(where)
    if where in map(str, slots.SLOTS):
        return SaveTarget(slots.slot(int(where)))
    if not path.exists() and not slots.is_path(where) and (named_save := slots.by_name(where)):
        return SaveTarget(named_save, name=where)
    check_writable(path)
    if path.exists() and path.stat().st_size:
        try:
            savefile.describe(path)  # it fails on anything but a session
        except UserError as error:
            raise UserError(f"{error}. It was left as it is; save under another name") from None
    return SaveTarget(path)


def save(session: Session, target: SaveTarget) -> Path | None:
    """Write the session, and return where any file that it replaces is kept.

    If that fails, try to keep it as an autosave, and raise an error that says so.
    """
    if target.name:
        session.name = target.name
    try:
        return overwrite(target.path, partial(savefile.save, session.as_saved()))
    except FAILURES as error:
        with suppress(*FAILURES):
            autosave = Autosave(session).rescue()
            error = UserError(f"{explain(error)}; the run is kept as {shorten(autosave)}")
        raise error from None
