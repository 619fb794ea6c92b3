"""The `run` command, which advances a lab without a screen.

A lab is a learner with its source of input, and in one step it learns from one input. A session is a lab with
its history. It can be saved to a file or to a slot, which is one of nine numbered saves. A rule is a Python
file that says how a learner learns, and `lab.scripts` holds the text of such files.
"""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Option

from tuisniff.cli import user_code
from tuisniff.cli.options import (
    MAX_STEPS,
    MEGABYTE,
    MEMORY,
    Changes,
    Column,
    Data,
    Json,
    LabName,
    Megabytes,
    Seed,
    TileSize,
    Trust,
    app,
    check_writable,
    parse_assignments,
)
from tuisniff.cli.reporting import (
    SIGNAL_STATUS,
    noting_signals,
    print_measures,
    progress_bar,
    report_backup,
    warn,
)
from tuisniff.cli.starting import start
from tuisniff.core.errors import FAILURES, UserError, explain
from tuisniff.core.files import expand, overwrite, shorten
from tuisniff.core.parameters import Parameters

if TYPE_CHECKING:
    from tuisniff.sessions.session import Session

BATCH_SECONDS = 0.1  # between checks for a signal


class SaveTarget(NamedTuple):
    """Where `--save` writes."""

    path: Path
    name: str = ""  # if the save was given by its name


@app.command("run")
def run(
    steps: Annotated[
        int, Option(metavar="N", min=0, max=MAX_STEPS, help="How many steps to keep going for.")
    ],
    lab: LabName = None,
    data: Data = None,
    column: Column = None,
    size: TileSize = None,
    seed: Seed = None,
    changes: Changes = None,
    resume: Annotated[str | None, Option(metavar="SLOT|FILE", help="Go on from a save.")] = None,
    save: Annotated[str | None, Option(metavar="SLOT|FILE", help="Save the session afterwards.")] = None,
    as_json: Json = False,
    memory: Megabytes = MEMORY,
    trust: Trust = False,
) -> int:
    """Run a lab without a screen, and print its measures."""
    from tuisniff.sessions.session import Session

    target = None if save is None else _save_target(save)
    if resume is None:
        session = start(lab, data, size, seed, changes, column)
    else:
        session = user_code.open_save(resume, trust, Session.resume)
        if data or column or size or seed is not None or (lab and not _is_lab_of(session, lab)):
            raise UserError("a save has its own lab, data, size and seed; leave those out with --resume")
        if changes:
            _tune(session, parse_assignments(changes))
    session.limit_memory(memory * MEGABYTE)
    user_code.warn_of_doubts(session.lab.scripts)  # warns of code whose runs may not be repeatable
    return _advance_and_report(session, steps, target, as_json)


def _is_lab_of(session: "Session", lab: str) -> bool:
    """Return whether the lab named `lab` could have started the session.

    The pooling lab counts for a session of the series lab, because it hands any table of numbers on to that.
    """
    if session.entry.name == "series":
        return lab.lower() in ("series", "pooling")
    return lab.lower() == session.entry.name


def _advance_and_report(session: "Session", steps: int, target: SaveTarget | None, as_json: bool) -> int:
    """Take `steps` steps, or fewer if a signal comes. Then save, print, and return the exit status."""
    with noting_signals() as signals:
        done = 0
        try:
            with progress_bar(steps) as show_progress:
                while done < steps and not signals:
                    done += session.advance(steps - done, BATCH_SECONDS)
                    show_progress(done)
        except UserError:
            if target:  # keep the run as far as a user's code got
                _save(session, target, as_json)
            raise
        try:
            if target:
                _save(session, target, as_json)
        finally:
            print_measures(session, as_json)
    return 0 if done == steps else SIGNAL_STATUS + signals[0]


def _save_target(save: str) -> SaveTarget:
    """Interpret `--save` as a slot, an existing save's name or a path. Refuse a file that is no session."""
    from tuisniff.sessions import savefile, slots

    path = expand(save)
    if save in map(str, slots.SLOTS):
        return SaveTarget(slots.slot(int(save)))
    if not path.exists() and not slots.is_path(save) and (named_save := slots.by_name(save)):
        return SaveTarget(named_save, name=save)
    check_writable(path)
    if path.exists() and path.stat().st_size:
        try:
            savefile.describe(path)  # it fails on anything but a session
        except UserError as error:
            raise UserError(f"{error}. It was left as it is; give --save another name") from None
    return SaveTarget(path)


def _save(session: "Session", target: SaveTarget, as_json: bool) -> None:
    """Write the session. If that fails, try to keep it as an autosave, and raise an error that says so."""
    from tuisniff.sessions import savefile
    from tuisniff.sessions.autosave import Autosave

    if target.name:
        session.name = target.name
    try:
        backup = overwrite(target.path, partial(savefile.save, session.as_saved()))
    except FAILURES as error:
        with suppress(*FAILURES):
            autosave = Autosave(session).rescue()
            error = UserError(f"{explain(error)}; the run is kept as {shorten(autosave)}")
        raise error from None
    report_backup(target.path, backup, as_json)


def _tune(session: "Session", assignments: dict[str, str]) -> None:
    """Apply `--set` to a resumed session, with a warning if that starts the lab afresh."""
    from tuisniff.labkit.commands import Command

    lab_before = session.lab
    # "tune" changes settings, and the label says what was done.
    label = session.do(Command("tune", _parse_settings(session, assignments)))
    if session.lab is not lab_before:
        warn(f"{label.lower()}, since what was learned does not carry over")


def _parse_settings(session: "Session", assignments: dict[str, str]) -> dict[str, object]:
    """Convert the values of `--set`. If they choose another rule, they may set its parameters too."""
    from tuisniff.labkit.scripted import ScriptedLab

    lab = session.lab
    if not isinstance(lab, ScriptedLab):  # its learner does not come from a file
        return lab.parameters.parse(assignments)
    assignments = user_code.admit_settings(assignments, lab.scripts)  # reads any file that they name
    of_source = lab.source.parameters_for(lab.source.data)
    of_learner = lab.parameters_given(lab.settings | assignments, lab.scripts)
    return Parameters(*of_source, *of_learner).parse(assignments)
