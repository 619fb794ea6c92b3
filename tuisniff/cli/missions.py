"""The `missions` command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tuisniff.cli.options import Trust, app
from tuisniff.core.errors import UserError, printable, refusing_misfits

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
        return _solve(solve, trust)
    listing = catalogue()
    rows = [_row(listed) for listed in listing]
    if as_json:
        return print(json.dumps(rows))
    for listed, row in zip(listing, rows, strict=True):
        stars = "★" * row["stars"] + "☆" * (3 - row["stars"])
        mission = listed.mission
        best = listed.best
        cost = f"best {mission.price(best.cost, best.second)}" if mission and best else ""
        print(printable(row.get("problem") or f"{stars}  {row['lab']:<8} {row['title']:<36} {cost}".rstrip()))


def _row(listed: "ListedMission") -> dict[str, Any]:
    mission = listed.mission
    best = listed.best
    row = {"id": listed.name, "stars": best.stars if best else 0, "best": best.cost if best else None}
    if mission is None:
        return row | {"best": None, "problem": listed.problem}
    return row | {
        name: getattr(mission, name)
        for name in ("title", "chapter", "kind", "lab", "brief", "budget", "par", "unit")
    }


def _solve(path: Path, trust: bool) -> None:
    from tuisniff.studies.missions.starting import solve

    with refusing_misfits("the solution cannot be played"):
        attempt = solve(path, trust)
    if not attempt.outcome or not attempt.outcome.stars:
        raise UserError(
            f"after {attempt.steps:,} steps, the solution is short: {'; '.join(attempt.shortcomings())}"
        )
    outcome = attempt.outcome
    print(printable(f"{outcome.stars} stars for {attempt.mission.price(outcome.cost, outcome.second)}"))
