"""The commands that open a lab or a save on the screen."""

import gc
import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tuisniff.cli import code
from tuisniff.cli.options import (
    MEMORY,
    Bandwidth,
    Changes,
    Colours,
    Column,
    Data,
    Glyphs,
    Json,
    LabName,
    Megabytes,
    Saved,
    Seed,
    ThemeName,
    TileSize,
    Trust,
    app,
)
from tuisniff.cli.reporting import progress_bar, report
from tuisniff.cli.starting import start
from tuisniff.core.errors import UserError
from tuisniff.core.files import expand
from tuisniff.labs import LABS

if TYPE_CHECKING:
    from tuisniff.sessions.session import Session


@app.command("play")
def play(
    lab: LabName = None,
    data: Data = None,
    column: Column = None,
    size: TileSize = None,
    seed: Seed = None,
    changes: Changes = None,
    memory: Megabytes = MEMORY,
    bandwidth: Bandwidth = None,
    colours: Colours = None,
    glyphs: Glyphs = None,
    theme: ThemeName = None,
    trust: Trust = False,
) -> int:
    """Open a lab, a rule or model (.py), a mission (.toml), a folder of missions, a save or a table."""
    gc.disable()  # until the screen opens
    from tuisniff.stimuli.reading import SeveralColumns
    from tuisniff.studies.missions.format import read_mission
    from tuisniff.studies.missions.starting import resume

    given = expand(lab or "bank")
    course = None
    opening = None
    is_course = lab is not None and lab.strip().lower() not in LABS and given.is_dir()
    if is_course or given.suffix.lower() in (".sniff", ".toml"):
        if data or column or size or changes or seed is not None:
            raise UserError(f"{lab} has its own data, size, seed and settings; leave those out")
        if is_course and not any(given.glob("*.toml")):
            raise UserError(f"{lab} holds no missions; to learn from its files, give it as --data")
        if given.suffix.lower() == ".sniff":
            session = code.open_save(str(lab), trust, resume)
        else:
            session = start("bank" if is_course else read_mission(given).lab, None, None, None, None)
            course = given
    else:
        on_column = partial(start, lab, data, size, seed, changes, mendable=True)
        try:
            session = on_column(column)
        except SeveralColumns as doubt:
            if not sys.stdout.isatty():
                raise
            from tuisniff.ui.actions.files import asking_for_column

            session = start("series", None, None, seed, None)
            opening = asking_for_column(doubt.columns, on_column)
    return _launch(
        session,
        memory,
        bandwidth,
        colours,
        glyphs,
        theme,
        greet=not (lab or data or size or changes),
        course=course,
        opening=opening,
    )


@app.command("open")
def open_(
    saved: Saved,
    memory: Megabytes = MEMORY,
    bandwidth: Bandwidth = None,
    colours: Colours = None,
    glyphs: Glyphs = None,
    theme: ThemeName = None,
    trust: Trust = False,
) -> int:
    """Open a save, paused where it was left."""
    from tuisniff.studies.missions.starting import resume

    return _launch(code.open_save(saved, trust, resume), memory, bandwidth, colours, glyphs, theme)


@app.command("replay")
def replay(
    saved: Saved,
    check: Annotated[bool, Option("--check", help="Recompute it without a screen, and compare.")] = False,
    as_json: Json = False,
    memory: Megabytes = MEMORY,
    bandwidth: Bandwidth = None,
    colours: Colours = None,
    glyphs: Glyphs = None,
    theme: ThemeName = None,
    trust: Trust = False,
) -> int:
    """Play a save like a film. Any action takes over."""
    from tuisniff.sessions.session import Session
    from tuisniff.sessions.timeline import START

    if as_json and not check:
        raise UserError("--json goes with --check")
    session = code.open_save(saved, trust, Session.resume)
    if not check:
        return _launch(session, memory, bandwidth, colours, glyphs, theme, film=True)
    compared = sum(snapshot.moment > START for snapshot in session.timeline.snapshots)
    with progress_bar(session.timeline.end.step) as advanced:
        session.recompute(advanced)
    report(session, as_json, compared)
    if session.drifts:
        raise UserError(
            f"recomputing differs from the save by step {session.drifts[0]:,}, as it may on another "
            "processor or release; the saved state stands"
        )
    return 0


def _launch(session: "Session", memory: int, *terminal: str | None, **options: Any) -> int:
    from tuisniff.ui.launch import launch

    overrides: dict[str, Any] = dict(zip(("bandwidth", "colours", "glyphs", "theme"), terminal, strict=True))
    return launch(session, budget=memory << 20, **overrides | options)
