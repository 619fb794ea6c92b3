"""The `missions` command, which lists the missions or checks the solution of one.

A mission is a puzzle in a TOML file, which is played in a lab (a learner and its input). A win earns one to
three stars, by how low its cost is, such as the steps taken. `par` is the most that three stars, and two, may
cost. In a `ListedMission`, `mission` is None if the file is unreadable, and `best` is the user's best win.
"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tuisniff.cli.options import Trust, app
from tuisniff.core.errors import UserError, printable, refusing_bad_data

if TYPE_CHECKING:
    from tuisniff.studies.missions.progress import ListedMission


@app.command("missions")
def missions(
    solve: Annotated[Path | None, Option(metavar="FILE", help="Play a mission file's own solution.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print a JSON list, with an object for each.")] = False,
    trust: Trust = False,
) -> None:
    """List the missions and your best scores. Press g in tuisniff to play them."""
    from tuisniff.studies.missions.progress import catalogue

    if solve:
        _solve(solve, trust)
    elif as_json:
        print(json.dumps([_json_row(listed) for listed in catalogue()]))
    else:
        for listed in catalogue():
            print(printable(_text_row(listed)))


def _text_row(listed: "ListedMission") -> str:
    """Return a mission's stars, lab, title and best cost, or else why its file cannot be read."""
    mission = listed.mission
    best = listed.best
    if mission is None:
        return listed.problem
    earned = best.stars if best else 0
    stars = ("★" * earned).ljust(3, "☆")
    cost = f"best {mission.price(best.cost, best.second)}" if best else ""  # such as "best 16 steps"
    return f"{stars}  {mission.lab:<8} {mission.title:<36} {cost}".rstrip()


def _json_row(listed: "ListedMission") -> dict[str, Any]:
    """Return a mission's id, stars, best cost and details, or else why its file cannot be read."""
    best = listed.best
    row: dict[str, Any] = {"id": listed.name, "stars": best.stars if best else 0}
    if listed.mission is None:
        return row | {"best": None, "problem": listed.problem}
    row["best"] = best.cost if best else None
    for name in "title", "chapter", "kind", "lab", "brief", "budget", "par", "unit":
        row[name] = getattr(listed.mission, name)
    return row


def _solve(path: Path, trust: bool) -> None:
    """Play a mission file's own solution and print its stars, or raise a UserError if it earns none."""
    from tuisniff.studies.missions.starting import solve

    with refusing_bad_data("the solution cannot be played"):
        attempt = solve(path, trust)
    outcome = attempt.outcome
    if not outcome or not outcome.stars:
        shortcomings = "; ".join(attempt.shortcomings())  # the goal's conditions that were not met
        raise UserError(f"after {attempt.steps:,} steps, the solution is short: {shortcomings}")
    print(printable(f"{outcome.stars} stars for {attempt.mission.price(outcome.cost, outcome.second)}"))
