"""Builds a new session, which is a lab with its history, from the options that `play` and `run` share."""

from pathlib import Path
from typing import TYPE_CHECKING

from tuisniff.cli.options import parse_assignments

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
    """Return a new session, by default of the bank. `changes` holds the NAME=VALUE texts of `--set`."""
    from tuisniff.api import starting

    settings = parse_assignments(changes)
    return starting.start(
        lab or "bank", settings, data=data, seed=seed or 0, size=size, column=column, mendable=mendable
    )
