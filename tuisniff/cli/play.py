"""The commands that open a lab or a save on the screen.

A lab is a learner with its input. A session is a lab with its whole history, and a save (.sniff) holds one. A
mission is a puzzle in a TOML file. `terminal.launch` shows a session until the user quits, and returns the
exit status. `user_code.open_save` asks before it runs Python code from a save, unless `trust` is set.
"""

import gc
import sys
from functools import partial
from typing import Annotated

from typer import Option

from tuisniff.cli import user_code
from tuisniff.cli.options import Changes, Column, Data, Json, LabName, Saved, Seed, TileSize, Trust, app
from tuisniff.cli.reporting import print_measures, progress_bar
from tuisniff.cli.starting import start
from tuisniff.cli.terminal import TerminalOptions, with_terminal_options
from tuisniff.core.errors import UserError
from tuisniff.core.files import expand
from tuisniff.labs import LABS


@app.command("play")
@with_terminal_options
def play(
    lab: LabName = None,
    data: Data = None,
    column: Column = None,
    size: TileSize = None,
    seed: Seed = None,
    changes: Changes = None,
    *,
    terminal: TerminalOptions,
    trust: Trust = False,
) -> int:
    """Open a lab, a rule or model (.py), a mission (.toml), a folder of missions, a save or a table."""
    gc.disable()  # until the screen opens
    from tuisniff.stimuli.reading import SeveralColumns

    if lab and _is_save_or_missions(lab):
        if data or column or size or changes or seed is not None:
            raise UserError(f"{lab} has its own data, size, seed and settings; leave those out")
        return _play_save_or_missions(lab, terminal, trust)

    # With `mendable`, the screen opens even if the user's file of code has a mistake in it.
    start_on_column = partial(start, lab, data, size, seed, changes, mendable=True)
    first_action = None
    try:
        session = start_on_column(column)
    except SeveralColumns as ambiguity:  # the data is a table, and the user must choose a column
        if not sys.stdout.isatty():
            raise
        from tuisniff.ui.actions.files import asking_for_column

        session = start("series", data=None, size=None, seed=seed, changes=None)
        first_action = asking_for_column(ambiguity.columns, start_on_column)
    # `greet` welcomes a newcomer, and `opening` is performed before any key is read.
    return terminal.launch(session, greet=not (lab or data or size or changes), opening=first_action)


def _is_save_or_missions(name: str) -> bool:
    return _is_folder(name) or expand(name).suffix.lower() in (".sniff", ".toml")


def _is_folder(name: str) -> bool:
    """Return whether `name` means a folder. A lab's name means the lab, even if a folder has that name."""
    return name.strip().lower() not in LABS and expand(name).is_dir()


def _play_save_or_missions(name: str, terminal: TerminalOptions, trust: bool) -> int:
    """Open a save, a mission file or a folder of missions, and return the exit status."""
    from tuisniff.studies.missions.format import read_mission
    from tuisniff.studies.missions.starting import resume

    path = expand(name)
    is_folder = _is_folder(name)
    if is_folder and not any(path.glob("*.toml")):
        raise UserError(f"{name} holds no missions; to learn from its files, give it as --data")
    if path.suffix.lower() == ".sniff":
        return terminal.launch(user_code.open_save(name, trust, resume))
    lab = "bank" if is_folder else read_mission(path).lab
    session = start(lab, data=None, size=None, seed=None, changes=None)
    return terminal.launch(session, course=path)  # `course` is the mission, or the folder of them, to offer


@app.command("open")
@with_terminal_options
def open_(
    saved: Saved,
    *,
    terminal: TerminalOptions,
    trust: Trust = False,
) -> int:
    """Open a save, paused where it was left."""
    from tuisniff.studies.missions.starting import resume

    return terminal.launch(user_code.open_save(saved, trust, resume))


@app.command("replay")
@with_terminal_options
def replay(
    saved: Saved,
    check: Annotated[bool, Option("--check", help="Recompute it without a screen, and compare.")] = False,
    as_json: Json = False,
    *,
    terminal: TerminalOptions,
    trust: Trust = False,
) -> int:
    """Play a save like a film. Any action takes over."""
    from tuisniff.sessions.session import Session
    from tuisniff.sessions.timeline import START

    if as_json and not check:
        raise UserError("--json goes with --check")
    session = user_code.open_save(saved, trust, Session.resume)
    if not check:
        return terminal.launch(session, film=True)
    # A snapshot is the lab's saved state at one moment, with which the recomputed state is compared.
    compared = sum(snapshot.moment > START for snapshot in session.timeline.snapshots)
    with progress_bar(session.timeline.end.step) as show_progress:
        session.recompute(show_progress)
    print_measures(session, as_json, compared)
    if session.drifts:  # the steps at which the two differed
        raise UserError(
            f"recomputing differs from the save by step {session.drifts[0]:,}, as it may on another "
            "processor or release; the saved state stands"
        )
    return 0
