"""The `mark` command."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tuisniff.cli.options import app, check_target
from tuisniff.cli.reporting import progress_bar, report_replacing
from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import atomic_write, overwrite

MOST_ENTRIES = 5000


@app.command("mark")
def mark(
    mission: Annotated[
        str, Argument(metavar="MISSION", help="Your own copy of its file, or a bundled one's name.")
    ],
    folder: Annotated[Path, Argument(metavar="FOLDER", help="What was handed in, subfolders included.")],
    out: Annotated[Path | None, Option(metavar="FILE.csv", help="Write the marks here too.")] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print a JSON list, with an object for each file.")
    ] = False,
    trust: Annotated[
        bool, Option("--trust", help="Run the students' Python code. This is no sandbox.")
    ] = False,
) -> None:
    """Play each handed-in file's actions again, and give its stars, cost and answer."""
    from tuisniff.studies.missions import marking, progress
    from tuisniff.studies.tables import csv_line

    path = progress.find_mission(mission)
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder")
    visible = (
        p
        for p in folder.rglob("*")
        if p.is_file() and not any(n[0] == "." for n in p.relative_to(folder).parts)
    )
    entries = sorted(p for p in visible if p.resolve() not in (path.resolve(), out and out.resolve()))
    if not 0 < len(entries) <= MOST_ENTRIES:
        raise UserError(f"{folder} holds {len(entries):,} files; it must hold from 1 to {MOST_ENTRIES:,}")
    if out:
        check_target(out)
    marks: dict[Path, dict[str, Any]] = {}
    with progress_bar(len(entries)) as advanced:
        for entry, row in marking.mark(path, entries, trust):
            marks[entry] = row
            advanced(len(marks))
    rows = [{"file": printable(str(entry.relative_to(folder))), **marks[entry]} for entry in entries]

    def write(path: Path) -> None:
        lines = [list(rows[0]), *(["" if cell is None else cell for cell in row.values()] for row in rows)]
        with atomic_write(path) as file:
            file.write("".join(map(csv_line, lines)).encode())

    width = max(len(row["file"]) for row in rows)
    print(json.dumps(rows) if as_json else "\n".join(_line(row, width) for row in rows))
    if out:
        report_replacing(out, overwrite(out, write), as_json)


def _line(row: dict[str, Any], width: int) -> str:
    costs = ", ".join(f"{cost:g}" for cost in (row["cost"], row["second_cost"]) if cost is not None)
    said = " ".join(filter(None, (row["problem"], row["answer"] and f"“{row['answer']}”")))
    return printable(f"{row['file']:<{width}}  {'★' * row['stars']:☆<3}  {costs:>7}  {said}".rstrip())
