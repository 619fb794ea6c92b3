"""The `mark` command, which marks the attempts that a class handed in, at a course or at one mission.

A mission is a puzzle in a TOML file, a course is a folder of them, and a student hands in a save of each
attempt. A course gives a row to each student, and a mission gives a row to each file.
"""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tuisniff.cli.options import app
from tuisniff.cli.reporting import exiting_on_signals, progress_bar, report_backup, warn
from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import check_writable, expand, overwrite

if TYPE_CHECKING:
    from tuisniff.studies.course.gradebook import Gradebook
    from tuisniff.studies.course.output_folder import OutputFolder
    from tuisniff.studies.course.syllabus import Task


@app.command("mark")
def mark(
    course: Annotated[
        str,
        Argument(
            metavar="COURSE|MISSION",
            help="Your own folder of missions, one mission's file, or a bundled one's name.",
        ),
    ],
    folder: Annotated[
        Path, Argument(metavar="FOLDER", help="What was handed in: a folder or a zip, with all inside it.")
    ],
    out: Annotated[
        Path | None, Option(metavar="FILE.csv|FILE.xlsx", help="Write the marks and answers here too.")
    ] = None,
    code: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write the students' code here, to read. This runs none.")
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print a JSON list of the students or, for one mission, of the files.")
    ] = False,
    trust: Annotated[
        bool, Option("--trust", help="Run the students' Python code. This is no sandbox.")
    ] = False,
) -> None:
    """Play what a class handed in again, and give each student's stars and answers."""
    from tuisniff.cli import mark_report
    from tuisniff.studies.course import rows
    from tuisniff.studies.course.output_folder import OutputFolder
    from tuisniff.studies.course.syllabus import read_course
    from tuisniff.studies.tables import write_table

    path = _find_course(course)
    tasks = read_course(path)
    by_student = path.is_dir()
    if out:
        check_writable(out)
    code_folder = OutputFolder(code, "code") if code else None
    own_files = [own for own in (path, out, code) if own] + [task.path for task in tasks]
    book = _mark_all(tasks, folder, own_files, trust)
    if by_student and not book.students:
        raise UserError(f"{folder} holds no hand-ins; {book.works[0].file}: {book.works[0].problem}")

    if as_json:
        print(json.dumps(rows.student_objects(book) if by_student else rows.file_objects(book)))
        for work in book.works:
            if by_student and work not in book.owners:  # so it is in no row
                warn(f"{work.file}: {work.problem}")
    else:
        lines = mark_report.of_students(book) if by_student else mark_report.of_files(book)
        print(*map(printable, lines), sep="\n")
    if out:
        cells = rows.student_cells(book) if by_student else rows.file_cells(book)
        backup = overwrite(out, partial(write_table, cells))
        report_backup(out, backup, as_json)
    if code_folder:
        _write_code(book, code_folder, as_json)


def _find_course(typed: str) -> Path:
    """Return the path that was typed. A folder with no missions yields to a mission's name."""
    from tuisniff.studies.missions.progress import find_mission

    path = expand(typed)
    return path if any(path.glob("*.toml")) else find_mission(typed)


def _mark_all(tasks: list["Task"], folder: Path, ignored: list[Path], trust: bool) -> "Gradebook":
    """Mark each file in `folder`, but for the lecturer's own, which are `ignored`."""
    from tuisniff.studies.course.gradebook import Gradebook
    from tuisniff.studies.missions.hand_ins import gather

    with exiting_on_signals(), TemporaryDirectory(prefix="tuisniff-") as scratch:
        files = gather(folder, Path(scratch), ignored)
        with progress_bar(len(files)) as show_progress:
            book = Gradebook(tasks, files, trust)
            book.mark(show_progress)
    return book


def _write_code(book: "Gradebook", folder: "OutputFolder", as_json: bool) -> None:
    """Write the students' code, and say so. With JSON, say it on standard error."""
    from tuisniff.studies.course.code import code_files

    files = code_files(book)
    if not files:
        warn(f"no hand-in holds code, so nothing was written in {folder.path}")
        return
    folder.write(files, prune=False)
    message = f"Wrote the students' code in {folder.path}, a folder for each."
    if as_json:
        warn(message)
    else:
        print(printable(message))
