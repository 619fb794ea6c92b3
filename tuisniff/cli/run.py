"""The `run` command, which advances a lab without a screen.

A lab is a learner with its source of input, and in one step it learns from one input. A session is a lab with
its history. It can be saved to a file or to a slot, which is one of nine numbered saves. A rule is a Python
file that says how a learner learns, and `lab.scripts` holds the text of such files.
"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from tuisniff.cli import user_code
from tuisniff.cli.options import (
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
from tuisniff.core.errors import UserError
from tuisniff.core.parameters import MAX_STEPS

if TYPE_CHECKING:
    from tuisniff.api.saving import SaveTarget
    from tuisniff.sessions.session import Session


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
    from tuisniff.api.runs import tune
    from tuisniff.api.saving import save_target
    from tuisniff.api.starting import cautions_about
    from tuisniff.sessions import precompile
    from tuisniff.sessions.session import Session

    target = None if save is None else save_target(save)
    if resume is None:
        session = start(lab, data, size, seed, changes, column)
    else:
        session = user_code.open_save(resume, trust, Session.resume)
        if data or column or size or seed is not None or (lab and not _is_lab_of(session, lab)):
            raise UserError("a save has its own lab, data, size and seed; leave those out with --resume")
        if changes and (notice := tune(session, parse_assignments(changes))):
            warn(notice)
    session.limit_memory(memory * MEGABYTE)
    user_code.warn_of_doubts(session.lab.scripts)  # warns of code whose runs may not be repeatable
    with precompile.helping(session.entry):
        status = _advance_and_report(session, steps, target, as_json)
    cautions = cautions_about(session, column) if resume is None else session.lab.cautions()
    for caution in cautions:
        warn(caution)
    return status


def _is_lab_of(session: "Session", lab: str) -> bool:
    """Return whether the lab named `lab` could have started the session.

    The pooling lab counts for a session of the series lab, because it hands any table of numbers on to that.
    """
    if session.entry.name == "series":
        return lab.lower() in ("series", "pooling")
    return lab.lower() == session.entry.name


def _advance_and_report(session: "Session", steps: int, target: "SaveTarget | None", as_json: bool) -> int:
    """Take `steps` steps, or fewer if a signal comes. Then save, print, and return the exit status."""
    from tuisniff.api.runs import Run
    from tuisniff.api.saving import save

    def keep() -> None:
        if target:
            report_backup(target.path, save(session, target), as_json)

    with noting_signals() as signals:
        done = 0
        try:
            with progress_bar(steps) as show_progress:
                for done in Run(session).going(steps):
                    show_progress(done)
                    if signals:
                        break
        except UserError:
            keep()  # the run as far as a user's code got
            raise
        try:
            keep()
        finally:
            print_measures(session, as_json)
    return 0 if done == steps else SIGNAL_STATUS + signals[0]
