"""Builds a new session from the options that `play` and `run` share.

A lab is a learner with its source of input, and a session is a lab with its history. The "bank" lab learns
small pictures, called patterns, and the "series" lab learns a time series.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from tuisniff.cli import user_code
from tuisniff.cli.options import parse_assignments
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
    """Return a new session. `lab` may also be a file of code or a table, and by default is the bank.

    `size` is the WxH of `--size`, `changes` holds the NAME=VALUE texts of `--set`, and `column` picks a
    column of a table. If `mendable`, a file of code with a mistake in it is replaced by a stand-in, so that
    the screen opens all the same and can show the mistake.
    """
    from tuisniff.models.custom.mistakes import Mistake
    from tuisniff.sessions.session import Session
    from tuisniff.sessions.setup import Setup

    tile = None if size is None else parse_size(size)
    if lab and data is None and _is_table_name(lab):
        data = expand(lab)
        lab = _lab_for_table(data, size, column)
    # This reads any Python files that the lab or the settings name. `scripts` holds them by name.
    lab, settings, scripts = user_code.admit(lab or "bank", parse_assignments(changes))
    try:
        return Session(Setup.of(lab, seed or 0, data, tile, settings, scripts, column))
    except Mistake as mistake:
        if not mendable or len(scripts) != 1:
            raise
        scripts.update({name: script.stand_in() for name, script in scripts.items()})
        try:
            return Session(Setup.of(lab, seed or 0, data, tile, settings, scripts))
        except UserError:  # the settings include the file's own parameters, which a stand-in lacks
            raise mistake from None


def _is_table_name(name: str) -> bool:
    """Return whether what was given as the lab is a file of data instead."""
    from tuisniff.stimuli.reading import DATA, is_table

    path = expand(name)
    return name.strip().lower() not in LABS and (path.suffix.lower() in DATA or is_table(path))


def _lab_for_table(path: Path, size: str | None, column: str | None) -> str:
    """Return the lab that opens a table. --column implies a series, and --size implies patterns."""
    from tuisniff.stimuli.series.table import holds_series

    if column or (size is None and holds_series(path)):
        return "series"
    return "bank"
