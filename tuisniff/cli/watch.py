"""The `watch` command: from a file or a pipe to alarms."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tuisniff.cli.options import MEMORY, Bandwidth, Colours, Glyphs, Megabytes, Seed, ThemeName, app, pairs
from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import Settings

if TYPE_CHECKING:
    from tuisniff.stimuli.series.stream import Rows


@app.command("watch")
def watch(
    file: Annotated[str, Argument(metavar="FILE|-", help="A table of values, or - for standard input.")],
    column: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A column to watch, by name or number, or as 'load where host=a'. Repeat it for more.",
        ),
    ] = None,
    follow: Annotated[
        bool, Option("--follow", "-f", help="At the end of the file, wait for more rows.")
    ] = False,
    seed: Seed = None,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Set sensitivity or quiet.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a JSON object on a line for each alarm.")] = False,
    memory: Megabytes = MEMORY,
    bandwidth: Bandwidth = None,
    colours: Colours = None,
    glyphs: Glyphs = None,
    theme: ThemeName = None,
) -> int:
    """Raise alarms on a time series as it arrives.

    On a terminal it opens the series lab. Otherwise it prints a line for each alarm.
    """
    from tuisniff.models.series import SeriesDetector

    settings = SeriesDetector(seed or 0, **SeriesDetector.PARAMETERS.parse(pairs(changes or []))).settings
    if file == "-" and os.isatty(0):
        raise UserError("- reads rows from a pipe, as in: tail -f metrics.csv | tuisniff watch -")
    source = io.FileIO(os.dup(0)) if file == "-" else io.FileIO(Path(file).expanduser())
    batches = _read(source, file, column or [], follow)
    if as_json or not (sys.stdout.isatty() and sys.stderr.isatty()):
        return _print_alarms(batches, seed or 0, settings, as_json)

    from tuisniff.ui.feed import open_live
    from tuisniff.ui.launch import launch

    if not os.isatty(0):  # the keys come from the terminal, not from the pipe
        with io.FileIO(os.ttyname(1), "r+") as terminal:
            os.dup2(terminal.fileno(), 0)
    print("Waiting for the first rows…", file=sys.stderr)
    session, opening = open_live(batches, "stream" if file == "-" else Path(file).stem, seed or 0, settings)
    look: dict[str, Any] = {"bandwidth": bandwidth, "colours": colours, "glyphs": glyphs, "theme": theme}
    return launch(session, film=False, budget=memory << 20, opening=opening, **look)


def _read(source: io.FileIO, name: str, columns: list[str], follow: bool) -> Iterator["Rows"]:
    from tuisniff.stimuli.reading import is_workbook, naming_faults
    from tuisniff.stimuli.series.tail import tail, workbook_rows

    with source, naming_faults("standard input" if name == "-" else name):
        if not is_workbook(Path(name)):
            yield from tail(source, columns, Path(name).expanduser() if follow and name != "-" else None)
        elif follow:
            raise UserError("a workbook cannot be followed; leave out --follow, or write the rows as CSV")
        else:
            yield from workbook_rows(source, columns)


def _print_alarms(batches: Iterable["Rows"], seed: int, settings: Settings, as_json: bool) -> int:
    import numpy as np

    from tuisniff.labs.series.detectors import Detectors
    from tuisniff.stimuli.series.wording import amount, moments

    detectors = None
    unjudged = 0
    try:
        for rows in batches:
            for words in filter(None, [rows.note, *rows.problems]):
                print(f"tuisniff: {printable(words)}", file=sys.stderr)
            unjudged += rows.unjudged
            if not len(rows):
                continue
            names = list(rows.values)
            values = np.column_stack(list(rows.values.values()))
            detectors = detectors or Detectors(len(names), seed, settings)
            found = detectors.ponder(values, rows.times)
            for row, column in np.argwhere(found.alarm):
                time = None if rows.times is None else moments(rows.times[row : row + 1])[0]
                number = int(rows.numbers[row])
                value = values[row, column]
                level = found.level[row, column]
                if as_json:
                    alarm = {"row": number, "time": time, "column": names[column], "value": value}
                    print(json.dumps(alarm | {"level": level}), flush=True)
                    continue
                expected = found.expected[row, column]
                aside = f" (expected {amount(expected, 4)})" if np.isfinite(expected) else ""
                what = f"{names[column]} {amount(value)}{aside}"
                print(
                    *filter(None, [f"row {number}", time, what, f"level {level:.1f}"]), sep="  ", flush=True
                )
    except BrokenPipeError:  # whoever was reading, such as `head`, has enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 0
    if detectors is None:
        raise UserError("there was no row that could be read")
    if unjudged:
        raise UserError(f"a number was skipped in {unjudged:,} of the rows, so an incident may be missed")
    return 0
