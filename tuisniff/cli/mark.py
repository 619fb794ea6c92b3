"""The `mark` command."""

import json
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Argument, Option

from tuisniff.cli.options import app, check_target
from tuisniff.cli.reporting import exiting_on_signals, progress_bar, report_replacing
from tuisniff.core.errors import printable
from tuisniff.core.files import atomic_write, overwrite

SHOWN_ANSWER = 200  # characters, in the printed list


@app.command("mark")
def mark(
    mission: Annotated[
        str, Argument(metavar="MISSION", help="Your own copy of its file, or a bundled one's name.")
    ],
    folder: Annotated[
        Path, Argument(metavar="FOLDER", help="What was handed in: a folder or a zip, with all inside it.")
    ],
    out: Annotated[Path | None, Option(metavar="FILE.csv", help="Write the marks here too.")] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print a JSON list, with an object for each file.")
    ] = False,
    trust: Annotated[
        bool, Option("--trust", help="Run the students' Python code. This is no sandbox.")
    ] = False,
) -> None:
    """Play each handed-in file's actions again, and give its stars, cost and answer."""
    from tuisniff.studies.missions import hand_ins, marking, progress
    from tuisniff.studies.tables import csv_line

    path = progress.find_mission(mission)
    if out:
        check_target(out)
    marks = {}
    with exiting_on_signals(), TemporaryDirectory(prefix="tuisniff-") as scratch:
        found = hand_ins.gather(folder, Path(scratch), [path, out] if out else [path])
        with progress_bar(len(found)) as advanced, closing(marking.mark(path, found, trust)) as results:
            for place, earned in results:
                marks[place] = earned
                advanced(len(marks))
    rows = [{"file": printable(one.name), **asdict(marks[place])} for place, one in enumerate(found)]

    def write(path: Path) -> None:
        lines = [list(rows[0]), *(["" if cell is None else cell for cell in row.values()] for row in rows)]
        with atomic_write(path) as file:
            file.write("".join(csv_line(line, paragraphs=True) for line in lines).encode())

    width = max(len(row["file"]) for row in rows)
    print(json.dumps(rows) if as_json else "\n".join(_line(row, width) for row in rows))
    if out:
        report_replacing(out, overwrite(out, write), as_json)


def _line(row: dict[str, Any], width: int) -> str:
    costs = ", ".join(f"{cost:g}" for cost in (row["cost"], row["second_cost"]) if cost is not None)
    said = " ".join(filter(None, (row["problem"], _quoted(row["answer"]))))
    return printable(f"{row['file']:<{width}}  {'★' * row['stars']:☆<3}  {costs:>7}  {said}".rstrip())


def _quoted(answer: str) -> str:
    """On one line. A long one is cut, with word of where the rest is."""
    line = " ".join(answer.split())
    if len(line) > SHOWN_ANSWER:
        return f"“{line[:SHOWN_ANSWER]}…” (--out or --json has all {len(answer):,} characters)"
    return line and f"“{line}”"
