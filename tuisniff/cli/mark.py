"""The `mark` command, which marks the attempts at a mission that a class handed in.

A mission is a puzzle in a TOML file, and a student hands in a save of their attempt. A win earns one to three
stars, by how low its cost is, such as the steps taken. A mission may have a second cost, and may ask a
question, to which the student writes an answer.
"""

import json
from contextlib import closing
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Argument, Option

from tuisniff.cli.options import app
from tuisniff.cli.reporting import exiting_on_signals, progress_bar, report_backup
from tuisniff.core.errors import printable
from tuisniff.core.files import atomic_write, check_writable, overwrite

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
    from tuisniff.studies.missions import progress

    mission_path = progress.find_mission(mission)
    if out:
        check_writable(out)
    rows = _mark_all(mission_path, folder, out, trust)
    name_width = max(len(row["file"]) for row in rows)
    if as_json:
        print(json.dumps(rows))
    else:
        print("\n".join(_format_row(row, name_width) for row in rows))
    if out:
        backup = overwrite(out, partial(_write_csv, rows))
        report_backup(out, backup, as_json)


def _mark_all(mission_path: Path, folder: Path, out: Path | None, trust: bool) -> list[dict[str, Any]]:
    """Mark each file in `folder`, and return a row for each.

    A row has the keys `file`, `stars`, `cost`, `second_cost`, `answer` and `problem`, which says why the file
    earned nothing.
    """
    from tuisniff.studies.missions import hand_ins, marking

    not_handed_in = [mission_path, out] if out else [mission_path]
    marks = {}
    with exiting_on_signals(), TemporaryDirectory(prefix="tuisniff-") as scratch:
        files = hand_ins.gather(folder, Path(scratch), not_handed_in)
        with (
            progress_bar(len(files)) as show_progress,
            closing(marking.mark(mission_path, files, trust)) as results,
        ):
            for index, earned in results:  # in the order in which they finish
                marks[index] = earned
                show_progress(len(marks))
    return [{"file": printable(file.name), **asdict(marks[index])} for index, file in enumerate(files)]


def _write_csv(rows: list[dict[str, Any]], path: Path) -> None:
    """Write the rows under a line of headings. None becomes an empty cell."""
    from tuisniff.studies.tables import csv_line

    lines = [csv_line(rows[0].keys(), paragraphs=True)]
    for row in rows:
        cells = ["" if cell is None else cell for cell in row.values()]
        lines.append(csv_line(cells, paragraphs=True))
    with atomic_write(path) as file:
        file.write("".join(lines).encode())


def _format_row(row: dict[str, Any], name_width: int) -> str:
    """Return one line with the file's name, stars, costs, problem and answer."""
    stars = ("★" * row["stars"]).ljust(3, "☆")
    costs = ", ".join(f"{cost:g}" for cost in (row["cost"], row["second_cost"]) if cost is not None)
    remarks = " ".join(remark for remark in (row["problem"], _quote(row["answer"])) if remark)
    return printable(f"{row['file']:<{name_width}}  {stars}  {costs:>7}  {remarks}".rstrip())


def _quote(answer: str) -> str:
    """Return an answer in quotation marks, on one line. A long one is cut, and says where the rest is."""
    line = " ".join(answer.split())
    if not line:
        return ""
    if len(line) > SHOWN_ANSWER:
        return f"“{line[:SHOWN_ANSWER]}…” (--out or --json has all {len(answer):,} characters)"
    return f"“{line}”"
