"""The `reproduce` command, which reruns the articles' claims and prints which hold.

The labs (each a learner with its input) implement ideas from published articles. A claim is a statement from
one of them, with an experiment that gives a number for each seed and a range in which the average must lie. A
control is the same number for something simpler, such as an untrained learner. A `ClaimResult` has the
`values` by seed, their average (`ours`), that average in words (`figure`), and whether it `holds`.
"""

import json
from math import isfinite
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tuisniff.cli.options import MAX_SEEDS, SEEDS, app
from tuisniff.cli.reporting import progress_bar
from tuisniff.labs import LABS, find_lab

if TYPE_CHECKING:
    from rich.console import Console

    from tuisniff.studies.claims.claim import ClaimResult

LABS_WITH_CLAIMS = [entry.name for entry in LABS.values() if entry.claims]
LAB_HELP = f"One of {', '.join(LABS_WITH_CLAIMS)}."
PIPED_WIDTH = 80  # columns
WIDEST = 130  # columns; a wider row is hard to follow


@app.command("reproduce")
def reproduce(
    lab: Annotated[
        str | None,
        Argument(metavar="[LAB]", help=LAB_HELP, show_default=False, autocompletion=lambda: LABS_WITH_CLAIMS),
    ] = None,
    seeds: Annotated[
        int, Option(metavar="N", min=1, max=MAX_SEEDS, help="Measure each claim with seeds 0 to N-1.")
    ] = SEEDS,
    as_json: Annotated[
        bool, Option("--json", help="Print a JSON list, with an object for each claim.")
    ] = False,
) -> None:
    """Rerun the articles' claims, for one lab or all, and say which hold."""
    from rich.console import Console

    from tuisniff.studies import claims

    labs = LABS_WITH_CLAIMS if lab is None else [find_lab(lab).name]
    console = Console()
    console.width = min(console.width, WIDEST) if console.is_terminal else PIPED_WIDTH
    rows = []
    for name in labs:
        with progress_bar(1) as show_progress:
            outcomes = claims.reproduce(name, seeds, show_progress)
        if as_json:
            rows += [_json_row(name, outcome) for outcome in outcomes]
        else:
            if name != labs[0]:
                console.line()
            print_table(console, name, outcomes)
    if as_json:
        print(json.dumps(rows))


def print_table(console: "Console", lab: str, outcomes: "list[ClaimResult]") -> None:
    """Print a lab's claims, each with the article's figure, ours, and whether it holds."""
    from rich import box
    from rich.table import Column, Table
    from rich.text import Text

    from tuisniff.studies.claims import claims_of

    table = Table(
        Column("Claim", ratio=24, overflow="fold"),
        Column("The article", ratio=17, overflow="fold"),
        Column("Ours", ratio=20, overflow="fold"),
        Column("Needs", width=9, overflow="fold"),
        Column("Holds", width=5, overflow="fold"),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
        leading=1,
        expand=True,
    )
    seeds = len(outcomes[0].values)
    for outcome in outcomes:
        claim = outcome.claim
        ours = Text(outcome.figure)
        if seeds > 1:
            ours.append(f"\n({outcome.spread})", "dim")  # the lowest and highest value of any seed
        for name, value in outcome.controls.items():
            ours.append(f"\n{name}: {claim.show(value)}", "dim")
        verdict = Text("yes", "cyan") if outcome.holds else Text("NO", "bold red")
        table.add_row(Text(claim.says), Text(claim.article), ours, Text(claim.criterion), verdict)
    console.print(Text(f"{lab}: {claims_of(lab).source}\n", "bold"))
    console.print(table)
    holding = sum(outcome.holds for outcome in outcomes)
    summary = f"\n{holding} of {len(outcomes)} claims hold"
    if seeds > 1:
        summary += f" over {seeds:,} seeds. Brackets give the lowest and highest seed."
    else:
        summary += " with seed 0."
    console.print(Text(summary))


def _json_row(lab: str, outcome: "ClaimResult") -> dict[str, Any]:
    """Return a claim and its result as an object for `--json`."""

    def finite(value: float) -> float | None:
        """Return the value, or None if it is infinite or NaN, which JSON cannot hold."""
        return value if isfinite(value) else None

    claim = outcome.claim
    return {
        "lab": lab,
        "id": claim.name,
        "claim": claim.says,
        "article": claim.article,
        "figure": outcome.figure,
        "ours": finite(outcome.ours),
        "spread": [finite(min(outcome.values)), finite(max(outcome.values))],
        "values": [finite(value) for value in outcome.values],
        "controls": {name: finite(value) for name, value in outcome.controls.items()},
        "criterion": claim.criterion,
        "holds": outcome.holds,
    }
