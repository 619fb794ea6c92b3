"""The `score` command."""

import json
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tuisniff.cli.options import MAX_SEEDS, SEEDS, app
from tuisniff.cli.reporting import progress_bar, warn
from tuisniff.core.errors import printable

if TYPE_CHECKING:
    from tuisniff.studies.scorecard.card import Card, Entrant


@app.command("score")
def score(
    rules: Annotated[
        list[str] | None,
        Argument(
            metavar="[RULE|FILE.py]...", help="With none, all in your rules folder.", show_default=False
        ),
    ] = None,
    seeds: Annotated[
        int, Option(metavar="N", min=1, max=MAX_SEEDS, help="Run each task with seeds 0 to N-1.")
    ] = SEEDS,
    as_json: Annotated[
        bool, Option("--json", help="Print a JSON list, with an object for each rule.")
    ] = False,
) -> int:
    """Run rules of the bank through eight tasks, beside the built-in and textbook rules."""
    import asyncio

    from tuisniff.studies.scorecard.card import Card, named, shelved
    from tuisniff.studies.scorecard.running import fill

    chosen = {typed: named(typed) for typed in rules or ()}
    names = Counter(entrant.name for entrant in chosen.values())
    for typed, entrant in chosen.items():
        if names[entrant.name] > 1:  # as old/mine.py and new/mine.py are
            entrant.name = printable(typed)
    card = Card(list(chosen.values()), shelved(own=not chosen), seeds)
    with progress_bar(1) as advanced:
        asyncio.run(fill(card, lambda: advanced(card.progress)))
    if as_json:
        print(json.dumps([_row(entrant) for entrant in card.entrants]))
    else:
        _print_table(card)
    for complaint in card.complaints():
        warn(complaint)
    return 1 if card.complaints() else 0


def _print_table(card: "Card") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from tuisniff.studies.scorecard.tasks import TASKS

    bests = card.bests()

    def cell(score: float | None, task: str | None) -> Text:
        if score is None:
            return Text("- ", "red")
        return (
            Text(f"{score * 100:.0f}*", "yellow")
            if round(100 * score) == bests[task]
            else Text(f"{score * 100:.0f} ")
        )

    columns = [Column(name, justify="right", min_width=max(len(name), 4)) for name in (*TASKS, "mean")]
    plain: dict[str, Any] = {"box": box.SIMPLE_HEAD, "show_edge": False, "padding": 0}
    table = Table(Column("Rule", min_width=8, overflow="fold"), *columns, **plain)
    for entrant in card.entrants:
        cells = [cell(entrant.score(task), task) for task in TASKS]
        table.add_row(
            Text(entrant.name), *cells, cell(entrant.mean, None), style="bold" if entrant.chosen else None
        )
    console = Console(highlight=False)
    console.print(table)
    seeds = f"the mean of {card.seeds:,} seeds" if card.seeds > 1 else "with seed 0"
    console.print(f"\nIn %, {seeds}. * marks the best.\n")
    for name, task in TASKS.items():
        console.print(f"{name:<10}{task.asks}", style="dim")


def _row(entrant: "Entrant") -> dict[str, Any]:
    return {
        "rule": entrant.name,
        "mean": entrant.mean,
        "scores": {task: entrant.score(task) for task in entrant.scores},
        "values": {task: [done[seed] for seed in sorted(done)] for task, done in entrant.scores.items()},
        "mistakes": entrant.mistakes,
    }
