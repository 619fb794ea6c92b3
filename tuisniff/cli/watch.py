"""The `watch` command, which raises alarms on a time series from a file or a pipe.

The series is read in batches of `Rows`. In one, `values` maps each column's name to an array, `numbers`
counts the rows from 1, and `times` has their times or is None. A detector learns what one column usually
does, and gives each row a level, which is 0 where all is familiar. A high level raises an alarm.
"""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tuisniff.cli.options import Seed, app, parse_assignments
from tuisniff.cli.reporting import warn
from tuisniff.cli.terminal import TerminalOptions, with_terminal_options
from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings

if TYPE_CHECKING:
    from tuisniff.stimuli.series.stream import Rows

STDIN = 0  # file descriptors
STDOUT = 1


@app.command("watch")
@with_terminal_options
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
    *,
    terminal: TerminalOptions,
) -> int:
    """Raise alarms on a time series as it arrives.

    On a terminal it opens the series lab. Otherwise it prints a line for each alarm.
    """
    from tuisniff.models.series import SeriesDetector

    seed = seed or 0
    chosen = SeriesDetector.PARAMETERS.parse(parse_assignments(changes))
    settings = SeriesDetector(seed, **chosen).settings  # with the defaults filled in
    batches = _read_batches(_open_source(file), file, column or [], follow)
    if as_json or not (sys.stdout.isatty() and sys.stderr.isatty()):
        _print_alarms(batches, seed, settings, as_json)
        return 0

    from tuisniff.ui.feed import open_live

    if not os.isatty(STDIN):  # the keys must come from the terminal, not from the pipe
        with io.FileIO("CONIN$" if sys.platform == "win32" else os.ttyname(STDOUT), "r+") as keyboard:
            os.dup2(keyboard.fileno(), STDIN)
    print("Waiting for the first rows…", file=sys.stderr)
    title = "stream" if file == "-" else Path(file).stem
    # The session shows the rows as they arrive. `first_action` is performed before any key is read.
    session, first_action = open_live(batches, title, seed, settings)
    return terminal.launch(session, opening=first_action)


def _open_source(file: str) -> io.FileIO:
    """Open a file or, for "-", a duplicate of standard input, which the screen may later replace."""
    if file != "-":
        return io.FileIO(Path(file).expanduser())
    if os.isatty(STDIN):
        raise UserError("- reads rows from a pipe, as in: tail -f metrics.csv | tuisniff watch -")
    return io.FileIO(os.dup(STDIN))


def _read_batches(source: io.FileIO, name: str, columns: list[str], follow: bool) -> Iterator["Rows"]:
    """Yield the rows of `source` in batches, as they arrive, and close it at the end."""
    from tuisniff.stimuli.reading import is_workbook, naming_in_errors
    from tuisniff.stimuli.series.tail import tail, workbook_rows

    with source, naming_in_errors("standard input" if name == "-" else name):
        if not is_workbook(Path(name)):
            followed = Path(name).expanduser() if follow and name != "-" else None
            yield from tail(source, columns, followed)
        elif follow:
            raise UserError("a workbook cannot be followed; leave out --follow, or write the rows as CSV")
        else:
            yield from workbook_rows(source, columns)


def _print_alarms(batches: Iterable["Rows"], seed: int, settings: Settings, as_json: bool) -> None:
    """Run a detector on each column, and print a line for each alarm.

    Raise a UserError at the end if no row could be read, or if numbers were skipped.
    """
    import numpy as np

    from tuisniff.labs.series.detectors import Detectors

    detectors = None
    unjudged = 0
    try:
        for rows in batches:
            for message in rows.note, *rows.problems:
                if message:
                    warn(message)
            unjudged += rows.unjudged  # rows that were left out, though they had a time and a number
            if not len(rows):
                continue
            if detectors is None:
                detectors = Detectors(len(rows.values), seed, settings)
            values = np.column_stack(list(rows.values.values()))
            # This scores the rows and learns from them. `alarm`, `level` and `expected` are each (rows,
            # columns).
            found = detectors.ponder(values, rows.times)
            for row, column in np.argwhere(found.alarm):
                alarm = _describe_alarm(rows, row, column, level=found.level[row, column])
                line = json.dumps(alarm) if as_json else _alarm_line(alarm, found.expected[row, column])
                print(line, flush=True)
    except BrokenPipeError:  # whoever was reading, such as `head`, has enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), STDOUT)
        return
    if detectors is None:
        raise UserError("there was no row that could be read")
    if unjudged:
        raise UserError(f"a number was skipped in {unjudged:,} of the rows, so an incident may be missed")


def _describe_alarm(rows: "Rows", row: int, column: int, level: float) -> dict[str, Any]:
    """Return the JSON object for an alarm at one row and column of a batch."""
    from tuisniff.stimuli.series.wording import format_times

    name = list(rows.values)[column]
    time = None if rows.times is None else format_times(rows.times[row : row + 1])[0]
    value = rows.values[name][row]
    return {"row": int(rows.numbers[row]), "time": time, "column": name, "value": value, "level": level}


def _alarm_line(alarm: dict[str, Any], expected: float) -> str:
    """Return an alarm as text, with the value that was expected if there was one."""
    from tuisniff.stimuli.series.wording import format_value

    reading = f"{alarm['column']} {format_value(alarm['value'])}"
    if isfinite(expected):
        reading += f" (expected {format_value(expected, 4)})"
    parts = [f"row {alarm['row']}", alarm["time"], reading, f"level {alarm['level']:.1f}"]
    return "  ".join(part for part in parts if part)
