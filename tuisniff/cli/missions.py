"""The `missions` command, which lists the missions or checks the solution of one.

A mission is a puzzle in a TOML file, which is played in a lab (a learner and its input). A win earns one to
three stars, by how low its cost is, such as the steps taken. `par` is the most that three stars, and two, may
cost. In a `ListedMission`, `mission` is None if the file is unreadable or retired.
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
    if listed.problem:
        return listed.problem
    stars = ("★" * listed.stars).ljust(3, "☆")
    lab = listed.mission.lab if listed.mission else "retired"
    cost = f"best {listed.best_price}" if listed.best_price else ""  # such as "best 16 steps"
    return f"{stars}  {lab:<8} {listed.title:<36} {cost}".rstrip()


def _json_row(listed: "ListedMission") -> dict[str, Any]:
    """Return a mission's id, stars, best cost and details, or else why its file cannot be read."""
    best = listed.comparable_best
    row: dict[str, Any] = {"id": listed.name, "stars": listed.stars, "best": best.cost if best else None}
    if listed.is_retired:
        return row | {"title": listed.title, "chapter": listed.chapter, "problem": "it is retired"}
    if listed.mission is None:
        return row | {"problem": listed.problem}
    for name in "title", "chapter", "kind", "lab", "brief", "budget", "par", "unit":
        row[name] = getattr(listed.mission, name)
    return row


def _solve(path: Path, trust: bool) -> None:
    """Play a mission file's own solution and print its stars, or raise a UserError if it earns none."""
    from tuisniff.studies.missions.starting import solve

    with refusing_bad_data("the solution cannot be played"):
        attempt = solve(path, trust)
    outcome = attempt.outcome
    mission = attempt.mission
    if not outcome or not outcome.stars:
        raise UserError(attempt.explain_failure())
    line = f"{outcome.stars} stars for {mission.price(outcome.cost, outcome.second)}"
    if outcome.stars < 3:
        line += f"; 3 stars need {mission.price(*mission.pars[0])} or less"
    print(printable(line))
