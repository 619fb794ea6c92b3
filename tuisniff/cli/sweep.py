"""The `sweep` command."""

import sys
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tuisniff.cli import code
from tuisniff.cli.options import Changes, Column, Data, TileSize, app, check_target, pairs
from tuisniff.cli.reporting import progress_bar, warn
from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import parse_size
from tuisniff.labs import LABS

if TYPE_CHECKING:
    from tuisniff.studies.sweep.table import SweepTable

PIPED_WIDTH = 100
MOST_FAILURES = 10  # lines about them; the table has the rest
MOST_SEEDS = 8  # named in one of those lines


@app.command("sweep")
def sweep(
    lab: Annotated[str, Argument(metavar="LAB", help=f"One of {', '.join(LABS)}, or FILE.py.")],
    vary: Annotated[
        list[str], Option(metavar="NAME=A,B,C", help="A parameter and its values. Repeat it for a grid.")
    ],
    steps: Annotated[int, Option(metavar="N", min=0, max=10**15, help="How many steps each run takes.")],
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
    from tuisniff.studies.sweep import Sweep
    from tuisniff.studies.sweep.table import SweepTable

    tile = None if size is None else parse_size(size)
    lab, fixed, scripts = code.admit(lab, pairs(changes or []))
    varied = [
        (name, [scripts.admit(value) for value in values] if name in code.CHOOSERS else values)
        for name, values in map(_values, vary)
    ]
    plan = Sweep(lab, varied, steps, seeds, data, tile, fixed, scripts, column)
    code.warn_of_doubts(scripts)
    charted = [name.strip() for name in chart.split(",")] if chart else list(plan.measures)
    for name in charted:
        if name not in plan.measures:
            lack = f"there is no measure {name!r}" + (" for this data" if name in plan.all_measures else "")
            raise UserError(f"{lack}; choose from {', '.join(plan.measures)}")
    table = SweepTable(plan, out)
    check_target(out)
    for name in plan.idle:
        warn(f"{name} acts only under rule {' or '.join(plan.parameters[name].rules)}; try --set rule=...")
    if table.done:
        warn(f"{len(table.done):,} of {len(plan.runs):,} runs are already in {out}")
    try:
        _fill(table, jobs)
    except KeyboardInterrupt:
        _report_failures(table)
        warn(f"stopped after {len(table.done):,} of {len(plan.runs):,} runs; the same command resumes")
        return 130
    if table.done:
        _draw(table, charted)
    _report_failures(table)
    return 1 if table.failed else 0


def _values(vary: str) -> tuple[str, list[str]]:
    name, _, values = vary.partition("=")
    if not values:
        raise UserError(f"--vary takes NAME=A,B,C, such as noise=0,10,20, not {vary!r}")
    return name, values.split(",")


def _fill(table: "SweepTable", jobs: int | None) -> None:
    with (
        progress_bar(len(table.sweep.runs)) as advanced,
        closing(table.sweep.results(table.remaining, jobs)) as results,
    ):
        advanced(len(table.done))
        for run, outcome in results:
            table.add(run, outcome)
            advanced(len(table.done) + len(table.failed))
    table.tidy()


def _report_failures(table: "SweepTable") -> None:
    """A line for each setting and cause, with the seeds that it befell."""
    if not table.failed:
        return
    plan = table.sweep
    failures: dict[tuple[str, str], list[str]] = {}
    for run in plan.runs:
        if run in table.failed:
            failures.setdefault((plan.describe(run.point), table.failed[run]), []).append(str(run.seed))
    sys.stdout.flush()  # so that these follow the chart, where both go to one file
    for (setting, cause), seeds in list(failures.items())[:MOST_FAILURES]:
        more = f" and {len(seeds) - MOST_SEEDS:,} more" if len(seeds) > MOST_SEEDS else ""
        noun = "seeds" if len(seeds) > 1 else "seed"
        warn(f"{setting}, {noun} {', '.join(seeds[:MOST_SEEDS])}{more}: {cause}")
    warn(
        f"{len(table.failed):,} of {len(plan.runs):,} runs failed, and are left out of the means; "
        f"{table.path} has the cause of each"
    )


def _draw(table: "SweepTable", measures: list[str]) -> None:
    from rich.console import Console
    from rich.text import Text

    from tuisniff.drawing.canvas import INK
    from tuisniff.drawing.colours import TEXT
    from tuisniff.studies.sweep.chart import paint_sweep

    plan = table.sweep
    console = Console(soft_wrap=True)
    seeds = f"mean ± standard deviation of {plan.seeds:,} seeds" if plan.seeds > 1 else "seed 0"
    print(f"{plan.lab}{printable(plan.about)} after {plan.steps:,} steps: {seeds}")
    for canvas in paint_sweep(
        plan, table.done, measures, console.width if console.is_terminal else PIPED_WIDTH
    ):
        print()
        for line, inks in zip(canvas.lines(), canvas.cells[INK].tolist(), strict=True):
            text = Text()
            for ink, cells in groupby(zip(line.rstrip(), inks, strict=False), key=lambda cell: cell[1]):
                # Plain text keeps the terminal's own colour, which shows on any background.
                text.append("".join(glyph for glyph, _ in cells), None if ink == TEXT else f"#{ink:06x}")
            console.print(text)
