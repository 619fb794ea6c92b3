"""A new session, from the options that `play` and `run` share."""

from pathlib import Path
from typing import TYPE_CHECKING

from tuisniff.cli import code
from tuisniff.cli.options import (
    pairs,
)
from tuisniff.core.errors import UserError
from tuisniff.core.files import expand
from tuisniff.core.parameters import parse_size
from tuisniff.labs import LABS

if TYPE_CHECKING:
    from tuisniff.sessions.session import Session


def start(
    lab: str | None,
    data: Path | None,
    size: str | None,
    seed: int | None,
    changes: list[str] | None,
    column: str | None = None,
    mendable: bool = False,
) -> "Session":
    """A `mendable` file with a mistake in it opens all the same, so that the screen can show it."""
    from tuisniff.models.custom.mistakes import Mistake
    from tuisniff.sessions.session import Session
    from tuisniff.sessions.setup import Setup

    tile = None if size is None else parse_size(size)
    if lab and data is None and _names_table(lab):
        data = expand(lab)
        lab = _lab_for_table(data, size, column)
    lab, settings, scripts = code.admit(lab or "bank", pairs(changes or []))
    try:
        return Session(Setup.of(lab, seed or 0, data, tile, settings, scripts, column))
    except Mistake as mistake:
        if not mendable or len(scripts) != 1:
            raise
        scripts.update({name: script.stand_in() for name, script in scripts.items()})
        try:
            return Session(Setup.of(lab, seed or 0, data, tile, settings, scripts))
        except UserError:  # its own parameters were set
            raise mistake from None


def _names_table(typed: str) -> bool:
    from tuisniff.stimuli.reading import DATA, is_table

    path = expand(typed)
    return typed.strip().lower() not in LABS and (path.suffix.lower() in DATA or is_table(path))


def _lab_for_table(path: Path, size: str | None, column: str | None) -> str:
    from tuisniff.stimuli.series.table import holds_series

    return "series" if column or (size is None and holds_series(path)) else "bank"
