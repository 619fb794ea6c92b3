"""The `reproduce` command."""

import json
from math import isfinite
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tuisniff.cli.options import MAX_SEEDS, SEEDS, app
from tuisniff.cli.reporting import progress_bar
from tuisniff.labs import LABS, find_lab

if TYPE_CHECKING:
    from rich.console import Console

    from tuisniff.studies.claims.claim import Finding

CLAIMING = [entry.name for entry in LABS.values() if entry.claims]
CHOICES = f"One of {', '.join(CLAIMING)}."
PIPED_WIDTH = 80  # columns
WIDEST = 130  # columns; a wider row is hard to follow


@app.command("reproduce")
def reproduce(
    lab: Annotated[
        str | None,
        Argument(metavar="[LAB]", help=CHOICES, show_default=False, autocompletion=lambda: CLAIMING),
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

    labs = CLAIMING if lab is None else [find_lab(lab).name]
    console = Console()
    rows = []
    console.width = min(console.width, WIDEST) if console.is_terminal else PIPED_WIDTH
    for name in labs:
        with progress_bar(1) as advanced:
            outcomes = claims.reproduce(name, seeds, advanced)
        if as_json:
            rows += [_row(name, outcome) for outcome in outcomes]
        else:
            console.line(name != labs[0])
            print_table(console, name, outcomes)
    if as_json:
        print(json.dumps(rows))


def print_table(console: "Console", lab: str, outcomes: "list[Finding]") -> None:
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
            ours.append(f"\n({outcome.spread})", "dim")
        for name, value in outcome.controls.items():
            ours.append(f"\n{name}: {claim.show(value)}", "dim")
        verdict = Text("yes", "cyan") if outcome.holds else Text("NO", "bold red")
        table.add_row(Text(claim.says), Text(claim.article), ours, Text(claim.criterion), verdict)
    console.print(Text(f"{lab}: {claims_of(lab).source}\n", "bold"))
    console.print(table)
    over = f"over {seeds:,} seeds. Brackets give the lowest and highest seed" if seeds > 1 else "with seed 0"
    holding = sum(outcome.holds for outcome in outcomes)
    console.print(Text(f"\n{holding} of {len(outcomes)} claims hold {over}."))


def _row(lab: str, outcome: "Finding") -> dict[str, Any]:
    def number(value: float) -> float | None:
        return value if isfinite(value) else None

    claim = outcome.claim
    return {
        "lab": lab,
        "id": claim.name,
        "claim": claim.says,
        "article": claim.article,
        "figure": outcome.figure,
        "ours": number(outcome.ours),
        "spread": [number(min(outcome.values)), number(max(outcome.values))],
        "values": [number(value) for value in outcome.values],
        "controls": {name: number(value) for name, value in outcome.controls.items()},
        "criterion": claim.criterion,
        "holds": outcome.holds,
    }
