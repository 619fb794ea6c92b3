"""Starts a session, which is a lab with its history, from a caller's choices or from a save."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tuisniff.api.choices import admit
from tuisniff.core.errors import UserError
from tuisniff.core.files import expand
from tuisniff.core.parameters import Settings, Size, parse_size
from tuisniff.labs import LABS, find_lab
from tuisniff.models.custom.files import Script, Scripts
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.models.learner import as_seed
from tuisniff.sessions import savefile, slots
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.stimuli.reading import DATA, is_table
from tuisniff.stimuli.tables.headings import is_class_heading, normalise_heading

LONGEST_NAME = 255  # characters in the name of a file


def start(
    lab: object,
    settings: Mapping[str, object],
    *,
    data: object = None,
    seed: int = 0,
    size: object = None,
    column: str | None = None,
    mendable: bool = False,
) -> Session:
    """Return a new session. `lab` may also be a rule or a model, or the file of a table.

    If `mendable`, a file of code with a mistake in it is replaced by a stand-in, so that the screen opens
    all the same and can show the mistake.
    """
    seed = as_seed(seed)
    tile = as_size(size)
    if data is None and isinstance(lab, str | os.PathLike) and _is_table_name(os.fspath(lab)):
        data = expand(os.fspath(lab))
        lab = "model" if "model" in settings else _lab_for_table(data, tile, column)
    name, settings, scripts = admit(lab, settings)
    try:
        return Session(_setup(name, seed, data, tile, settings, scripts, column))
    except Mistake as mistake:
        if not mendable or len(scripts) != 1:
            raise
        scripts.update({name: script.stand_in() for name, script in scripts.items()})
        try:
            return Session(_setup(name, seed, data, tile, settings, scripts, column))
        except UserError:  # the settings include the file's own parameters, which a stand-in lacks
            raise mistake from None


def cautions_about(session: Session, column: str | None) -> list[str]:
    """Return what could mislead in a new run that has no screen. `column` is the one that the user chose."""
    lab = session.lab
    guessed = "" if column else lab.source.data.get("label_column")
    if not guessed or is_class_heading(normalise_heading(guessed)):
        return lab.cautions()
    return [f"the classes are from the column {guessed}; `column` chooses another", *lab.cautions()]


def read_save(name: str, consent: Callable[[Script], object]) -> SavedSession:
    """Read a slot, a file or a named save. `consent` is shown each script in it, and raises to refuse one."""
    saved = savefile.load(slots.find(name))
    for script in saved.setup.scripts.values():
        consent(script)
        script.trusted = True
    return saved


def as_size(size: Any) -> Size | None:
    """Return a width and a height, given those, one number for both, or a text such as 8x6."""
    if size is None:
        return None
    if isinstance(size, tuple | list):
        return parse_size("x".join(map(str, size)))
    return parse_size(str(size))


def _setup(
    lab: str,
    seed: int,
    data: object,
    size: Size | None,
    settings: Settings,
    scripts: Scripts,
    column: str | None,
) -> Setup:
    """Return the setup of a lab whose data is its own, a name, a path, or values in memory."""
    if data is None:
        return Setup.of(lab, seed, None, size, settings, scripts, column)
    if isinstance(data, str) and _is_text(data):
        raise UserError("that data is neither a name nor a path; to give a text itself, split it into words")
    if isinstance(data, str | os.PathLike):
        return Setup.of(lab, seed, expand(os.fspath(data)), size, settings, scripts, column)
    from tuisniff.api.values import read_values  # it imports pandas, which is slow

    entry = find_lab(lab)
    wants_patches = isinstance(settings.get("patches"), str)  # a number would be for a user's own parameter
    packed, suited_settings = read_values(entry, data, size, column, wants_patches)
    return Setup.of_data(entry, seed, packed, suited_settings | settings, scripts)


def _is_text(name: str) -> bool:
    """Return whether what was given as a path could be no file's."""
    return "\n" in name or any(len(part) > LONGEST_NAME for part in Path(name).parts)


def _is_table_name(name: str) -> bool:
    """Return whether what was given as the lab is a file of data instead."""
    path = expand(name)
    return name.strip().lower() not in LABS and (path.suffix.lower() in DATA or is_table(path))


def _lab_for_table(path: Path, size: Size | None, column: str | None) -> str:
    """Return the lab that opens a table. A column implies a series, and a size implies patterns."""
    from tuisniff.stimuli.series.table import holds_series

    if column or (size is None and holds_series(path)):
        return "series"
    return "bank"
