"""The `sweep` command, which runs a grid of parameters into a CSV file and prints a chart.

A `Sweep` is the plan. A point is one combination of the varied values, and a run is one point with one seed.
A run trains a lab (a learner and its input) and yields its measures, which are named numbers. A `SweepTable`
is the CSV file: `done` maps each finished run to its measures, and `failed` maps a run to why it failed.
"""

import signal
import sys
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tuisniff.cli import user_code
from tuisniff.cli.options import (
    Changes,
    Column,
    Data,
    TileSize,
    app,
    parse_assignments,
)
from tuisniff.cli.reporting import SIGNAL_STATUS, progress_bar, warn
from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import check_writable
from tuisniff.core.parameters import MAX_STEPS
from tuisniff.labs import LABS
from tuisniff.models.custom.kinds import CHOOSERS

if TYPE_CHECKING:
    from rich.text import Text

    from tuisniff.models.custom.files import Scripts
    from tuisniff.studies.sweep import Sweep
    from tuisniff.studies.sweep.table import SweepTable

PIPED_WIDTH = 100  # columns
MOST_FAILURES = 10  # lines printed about failed runs; the CSV file has the rest
MOST_SEEDS = 8  # named in one of those lines


@app.command("sweep")
def sweep(
    lab: Annotated[str, Argument(metavar="LAB", help=f"One of {', '.join(LABS)}, or FILE.py.")],
    vary: Annotated[
        list[str], Option(metavar="NAME=A,B,C", help="A parameter and its values. Repeat it for a grid.")
    ],
    steps: Annotated[int, Option(metavar="N", min=0, max=MAX_STEPS, help="How many steps each run takes.")],
    out: Annotated[Path, Option(metavar="FILE.csv", help="Gets a row for each run.")],
    seeds: Annotated[int, Option(metavar="N", min=1, help="Repeat each run with seeds 0 to N-1.")] = 1,
    jobs: Annotated[
        int | None, Option(metavar="N", min=1, help="The most runs at a time. The default is all cores.")
    ] = None,
    data: Data = None,
    column: Column = None,
    size: TileSize = None,
    changes: Changes = None,
    chart: Annotated[str | None, Option(metavar="A,B", help="Chart these measures, and not all.")] = None,
) -> int:
    """Run a grid of parameters by seeds, into a CSV file and a chart.

    To resume an interrupted sweep, or to try its failed runs again, run the same command again.
    """
    from tuisniff.api.choices import admit
    from tuisniff.api.starting import as_size
    from tuisniff.studies.sweep import Sweep
    from tuisniff.studies.sweep.table import SweepTable

    # This reads any Python files that the lab or the settings name. `scripts` holds them by name.
    lab, fixed, scripts = admit(lab, parse_assignments(changes))
    varied = [_parse_vary(text, scripts) for text in vary]
    plan = Sweep(lab, varied, steps, seeds, data, as_size(size), fixed, scripts, column)
    user_code.warn_of_doubts(scripts)  # warns of code whose runs may not be repeatable
    charted = _measures_to_chart(plan, chart)
    table = SweepTable(plan, out)
    check_writable(out)
    for name in plan.unused_parameters:
        warn(f"{name} acts only under rule {' or '.join(plan.parameters[name].rules)}; try --set rule=...")
    if table.done:
        warn(f"{len(table.done):,} of {len(plan.runs):,} runs are already in {out}")
    try:
        _run_remaining(table, jobs)
    except KeyboardInterrupt:
        _report_failures(table)
        warn(f"stopped after {len(table.done):,} of {len(plan.runs):,} runs; the same command resumes")
        return SIGNAL_STATUS + signal.SIGINT
    if table.done:
        _print_chart(table, charted)
    _report_failures(table)
    return 1 if table.failed else 0


def _parse_vary(text: str, scripts: "Scripts") -> tuple[str, list[str]]:
    """Split NAME=A,B,C into the name and its values. Files of code among those are added to `scripts`."""
    name, _, listed = text.partition("=")
    if not listed:
        raise UserError(f"--vary takes NAME=A,B,C, such as noise=0,10,20, not {text!r}")
    values = listed.split(",")
    if name in CHOOSERS:  # "rule" or "model", whose values may be files
        values = [scripts.admit(value) for value in values]
    return name, values


def _measures_to_chart(plan: "Sweep", chart: str | None) -> list[str]:
    """Return the measures that `--chart` lists, or by default all of them."""
    if not chart:
        return plan.measures
    names = [name.strip() for name in chart.split(",")]
    for name in names:
        if name not in plan.measures:
            qualifier = " for this data" if name in plan.all_measures else ""
            raise UserError(
                f"there is no measure {name!r}{qualifier}; choose from {', '.join(plan.measures)}"
            )
    return names


def _run_remaining(table: "SweepTable", jobs: int | None) -> None:
    """Do the runs that the table lacks, `jobs` at a time, and add each to it as it finishes."""
    with (
        progress_bar(len(table.sweep.runs)) as show_progress,
        closing(table.sweep.results(table.remaining, jobs)) as results,
    ):
        show_progress(len(table.done))
        for run, outcome in results:
            table.add(run, outcome)
            show_progress(len(table.done) + len(table.failed))
    table.rewrite()


def _report_failures(table: "SweepTable") -> None:
    """Print a line for each setting and cause of failure, with the seeds that failed so, and then a total."""
    if not table.failed:
        return
    plan = table.sweep
    failures: dict[tuple[str, str], list[str]] = {}
    for run in plan.runs:
        if run in table.failed:
            setting = plan.describe(run.point)
            cause = table.failed[run]
            failures.setdefault((setting, cause), []).append(str(run.seed))
    sys.stdout.flush()  # so that these follow the chart, where both go to one file
    for (setting, cause), seeds in list(failures.items())[:MOST_FAILURES]:
        more = f" and {len(seeds) - MOST_SEEDS:,} more" if len(seeds) > MOST_SEEDS else ""
        noun = "seeds" if len(seeds) > 1 else "seed"
        warn(f"{setting}, {noun} {', '.join(seeds[:MOST_SEEDS])}{more}: {cause}")
    warn(
        f"{len(table.failed):,} of {len(plan.runs):,} runs failed, and are left out of the means; "
        f"{table.path} has the cause of each"
    )


def _print_chart(table: "SweepTable", measures: list[str]) -> None:
    """Print a heading and then a bar chart of each measure, with a bar for each point."""
    from rich.console import Console

    from tuisniff.drawing.canvas import INK
    from tuisniff.studies.sweep.chart import paint_sweep

    plan = table.sweep
    console = Console(soft_wrap=True)
    width = console.width if console.is_terminal else PIPED_WIDTH
    of_column = f" of {printable(plan.column)}" if plan.column else ""
    basis = f"mean ± standard deviation of {plan.seeds:,} seeds" if plan.seeds > 1 else "seed 0"
    print(f"{plan.lab}{of_column} after {plan.steps:,} steps: {basis}")
    for canvas in paint_sweep(plan, table.done, measures, width):
        print()
        for line, inks in zip(canvas.lines(), canvas.cells[INK].tolist(), strict=True):
            console.print(_coloured(line.rstrip(), inks))


def _coloured(line: str, inks: list[int]) -> "Text":
    """Return `line` with each character in its ink, which is a colour as 0xRRGGBB."""
    from rich.text import Text

    from tuisniff.drawing.colours import TEXT

    text = Text()
    start = 0
    for ink, run in groupby(inks[: len(line)]):
        stop = start + len(list(run))
        # Plain text keeps the terminal's own colour, which shows on any background.
        style = None if ink == TEXT else f"#{ink:06x}"
        text.append(line[start:stop], style)
        start = stop
    return text
