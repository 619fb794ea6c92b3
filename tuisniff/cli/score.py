"""The `score` command, which runs rules through their lab's tasks and prints the scorecard.

A rule is the code by which one lab's learner learns; "bank", "sheet" and "pooling" are labs. A card
(`ScoreTable`) has a column for each of a lab's tasks, and a row (`Entrant`) for each rule. Scores go from 0
to 1. A control is a row for a baseline, such as an untrained learner. A mistake is an error in a rule's code.
"""

import json
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tuisniff.cli.options import MAX_SEEDS, SEEDS, app
from tuisniff.cli.reporting import progress_bar, warn

if TYPE_CHECKING:
    from tuisniff.studies.scorecard.card import Entrant, ScoreTable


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
    from tuisniff.studies.scorecard.card import cards_for

    cards = cards_for(rules or (), seeds)
    if as_json:
        _drop_bank_controls(cards)
    _run_tasks(cards)
    if as_json:
        print(json.dumps([_json_row(entrant) for card in cards for entrant in card.entrants]))
    else:
        _print_cards(cards)
    complaints = [complaint for card in cards for complaint in card.complaints()]  # a line for each mistake
    for complaint in complaints:
        warn(complaint)
    return 1 if complaints else 0


def _drop_bank_controls(cards: "list[ScoreTable]") -> None:
    """Remove the controls from the bank's card, since programs that read its JSON expect only rules."""
    for card in cards:
        if card.suite.kind.lab == "bank":
            card.entrants = [entrant for entrant in card.entrants if not entrant.is_control]


def _run_tasks(cards: "list[ScoreTable]") -> None:
    """Run every card's tasks in worker processes and store the scores in it, under one progress bar."""
    import asyncio

    from tuisniff.studies.scorecard.running import fill

    with progress_bar(1) as show_progress:

        def update_bar() -> None:
            show_progress(fmean(card.progress for card in cards))

        for card in cards:
            asyncio.run(fill(card, update_bar))


def _print_cards(cards: "list[ScoreTable]") -> None:
    """Print each card, under its lab's name if there are several."""
    for card in cards:
        if card is not cards[0]:
            print()
        if len(cards) > 1:
            print(f"{card.suite.kind.lab}\n")
        _print_card(card)


def _print_card(card: "ScoreTable") -> None:
    """Print a row for each rule and a column for each task, and then what each task and control is."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    bests = card.bests()  # the best whole percentage by task, and that of the means under None

    def cell(score: float | None, task: str | None) -> Text:
        """Format a score at a task, or the mean if `task` is None."""
        if score is None:
            return Text("- ", "red")
        if round(100 * score) == bests[task]:
            return Text(f"{score * 100:.0f}*", "yellow")
        return Text(f"{score * 100:.0f} ")

    table = Table(
        Column("Rule", min_width=8, overflow="fold"), box=box.SIMPLE_HEAD, show_edge=False, padding=0
    )
    for name in *card.tasks, "mean":
        table.add_column(name, justify="right", min_width=max(len(name), 4))
    for entrant in card.entrants:
        cells = [cell(entrant.score(task), task) for task in card.tasks]
        style = "bold" if entrant.chosen else None  # `chosen` means that the user named it
        table.add_row(Text(entrant.label), *cells, cell(entrant.mean, None), style=style)
    console = Console(highlight=False)
    console.print(table)
    basis = f"the mean of {card.seeds:,} seeds" if card.seeds > 1 else "with seed 0"
    console.print(f"\nIn %, {basis}. * marks the best.\n")
    legend = card.legend()
    indent = max(len(name) for name, _ in legend) + 1
    for name, description in legend:
        console.print(name.ljust(indent) + description, style="dim")


def _json_row(entrant: "Entrant") -> dict[str, Any]:
    """Return an entrant as an object for `--json`. By task, `scores` has the mean and `values` each seed."""
    values = {}
    for task, by_seed in entrant.scores.items():
        values[task] = [by_seed[seed] for seed in sorted(by_seed)]
    return {
        "rule": entrant.name,
        "lab": entrant.suite.kind.lab,
        "control": entrant.is_control,
        "mean": entrant.mean,
        "scores": {task: entrant.score(task) for task in entrant.scores},
        "values": values,
        "mistakes": entrant.mistakes,
    }
