"""The `score` command."""

import json
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tuisniff.cli.options import MAX_SEEDS, SEEDS, app
from tuisniff.cli.reporting import progress_bar, warn

if TYPE_CHECKING:
    from tuisniff.studies.scorecard.card import Card, Entrant


@app.command("score")
def score(
    rules: Annotated[
        list[str] | None,
        Argument(
            metavar="[RULE|FILE.py|LAB]...", help="With none, all in your rules folder.", show_default=False
        ),
    ] = None,
    seeds: Annotated[
        int, Option(metavar="N", min=1, max=MAX_SEEDS, help="Run each task with seeds 0 to N-1.")
    ] = SEEDS,
    as_json: Annotated[
        bool, Option("--json", help="Print a JSON list, with an object for each rule.")
    ] = False,
) -> int:
    """Run rules of the bank, the sheet or pooling through their lab's tasks, beside the bundled ones."""
    import asyncio

    from tuisniff.studies.scorecard.card import cards_for
    from tuisniff.studies.scorecard.running import fill

    cards = cards_for(rules or (), seeds)
    for card in cards:
        if as_json and card.suite.kind.lab == "bank":  # programs take each of the bank's rows for a rule
            card.entrants = [entrant for entrant in card.entrants if not entrant.is_control]
    with progress_bar(1) as advanced:
        for card in cards:
            asyncio.run(fill(card, lambda: advanced(fmean(each.progress for each in cards))))
    if as_json:
        print(json.dumps([_row(entrant) for card in cards for entrant in card.entrants]))
    else:
        for card in cards:
            if len(cards) > 1:
                gap = "" if card is cards[0] else "\n"
                print(f"{gap}{card.suite.kind.lab}\n")
            _print_table(card)
    complaints = [complaint for card in cards for complaint in card.complaints()]
    for complaint in complaints:
        warn(complaint)
    return 1 if complaints else 0


def _print_table(card: "Card") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    bests = card.bests()

    def cell(score: float | None, task: str | None) -> Text:
        if score is None:
            return Text("- ", "red")
        if round(100 * score) == bests[task]:
            return Text(f"{score * 100:.0f}*", "yellow")
        return Text(f"{score * 100:.0f} ")

    columns = [Column(name, justify="right", min_width=max(len(name), 4)) for name in (*card.tasks, "mean")]
    plain: dict[str, Any] = {"box": box.SIMPLE_HEAD, "show_edge": False, "padding": 0}
    table = Table(Column("Rule", min_width=8, overflow="fold"), *columns, **plain)
    for entrant in card.entrants:
        cells = [cell(entrant.score(task), task) for task in card.tasks]
        table.add_row(
            Text(entrant.label), *cells, cell(entrant.mean, None), style="bold" if entrant.chosen else None
        )
    console = Console(highlight=False)
    console.print(table)
    seeds = f"the mean of {card.seeds:,} seeds" if card.seeds > 1 else "with seed 0"
    console.print(f"\nIn %, {seeds}. * marks the best.\n")
    legend = card.legend()
    indent = max(len(name) for name, _ in legend) + 1
    for name, words in legend:
        console.print(name.ljust(indent) + words, style="dim")


def _row(entrant: "Entrant") -> dict[str, Any]:
    return {
        "rule": entrant.name,
        "lab": entrant.suite.kind.lab,
        "control": entrant.is_control,
        "mean": entrant.mean,
        "scores": {task: entrant.score(task) for task in entrant.scores},
        "values": {task: [done[seed] for seed in sorted(done)] for task, done in entrant.scores.items()},
        "mistakes": entrant.mistakes,
    }
