"""The `run` command."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tuisniff.cli import code
from tuisniff.cli.options import (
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
    check_target,
    pairs,
)
from tuisniff.cli.reporting import noting_signals, progress_bar, report, report_replacing, warn
from tuisniff.cli.starting import start
from tuisniff.core.errors import FAILURES, UserError, explain
from tuisniff.core.files import expand, overwrite, shorten
from tuisniff.core.parameters import Parameters

if TYPE_CHECKING:
    from tuisniff.sessions.session import Session


@app.command("run")
def run(
    steps: Annotated[int, Option(metavar="N", min=0, max=10**15, help="How many steps to keep going for.")],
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
    from tuisniff.labkit.commands import Command
    from tuisniff.sessions.session import Session

    target = None if save is None else _save_target(save)
    if resume is None:
        session = start(lab, data, size, seed, changes, column)
    else:
        session = code.open_save(resume, trust, Session.resume)
        names = {session.entry.name, "pooling"} if session.entry.name == "series" else {session.entry.name}
        if data or column or size or seed is not None or (lab and lab.lower() not in names):
            raise UserError("a save has its own lab, data, size and seed; leave those out with --resume")
        if changes:
            resumed = session.lab
            label = session.do(Command("tune", _changes(session, pairs(changes))))
            if session.lab is not resumed:
                warn(f"{label.lower()}, since what was learned does not carry over")
    session.limit_memory(memory << 20)
    code.warn_of_doubts(session.lab.scripts)
    with noting_signals() as signals:
        done = 0
        try:
            with progress_bar(steps) as advanced:
                while done < steps and not signals:
                    done += session.advance(steps - done, 0.1)
                    advanced(done)
        except UserError:
            if target:  # as far as a user's code got
                _save(session, *target, as_json)
            raise
        try:
            if target:
                _save(session, *target, as_json)
        finally:
            report(session, as_json)
    return 0 if done == steps else 128 + signals[0]


def _save_target(typed: str) -> tuple[Path, str]:
    """The file that `--save` means and, for a named save, its name."""
    from tuisniff.sessions import savefile, slots

    path = expand(typed)
    if typed in map(str, slots.SLOTS):
        return slots.slot(int(typed)), ""
    if not path.exists() and not slots.is_path(typed) and (known := slots.by_name(typed)):
        return known, typed
    check_target(path)
    if path.exists() and path.stat().st_size:
        try:
            savefile.describe(path)  # only a session is ever overwritten
        except UserError as error:
            raise UserError(f"{error}. It was left as it is; give --save another name") from None
    return path, ""


def _save(session: "Session", path: Path, name: str, as_json: bool) -> None:
    from tuisniff.sessions import savefile
    from tuisniff.sessions.autosave import Autosave

    session.name = name or session.name
    try:
        kept = overwrite(path, partial(savefile.save, session.as_saved()))
    except FAILURES as error:
        with suppress(*FAILURES):
            error = UserError(f"{explain(error)}; the run is kept as {shorten(Autosave(session).rescue())}")
        raise error from None
    report_replacing(path, kept, as_json)


def _changes(session: "Session", typed: dict[str, str]) -> dict[str, object]:
    from tuisniff.labkit.scripted import ScriptedLab

    lab = session.lab
    if not isinstance(lab, ScriptedLab):
        return lab.parameters.parse(typed)
    typed = code.admit_settings(typed, lab.scripts)
    return Parameters(
        *lab.source.parameters_for(lab.source.data), *lab.parameters_given(lab.settings | typed, lab.scripts)
    ).parse(typed)
