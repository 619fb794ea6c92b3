"""The lines that the `mark` command prints. The caller makes them printable.

A `Gradebook` has a course's missions, which it calls tasks, its students, and the files that they handed in.
A win earns one to three stars, by how low its cost is. A mission may ask for a written answer.
"""

from collections.abc import Iterator
from typing import Any

from rich.cells import cell_len

from tuisniff.core.errors import printable
from tuisniff.studies.course.gradebook import NOT_RUN, Gradebook
from tuisniff.studies.course.rows import by_chance, file_objects, flags_in_words
from tuisniff.studies.course.students import Student
from tuisniff.studies.course.syllabus import Task

SHOWN_ANSWER = 200  # characters
SIGNS = {"missing": " - ", "not run": " ? "}
LEGEND = {"missing": "- not handed in", "not run": "? not run"}


def of_files(book: Gradebook) -> list[str]:
    """Return a line for each file."""
    rows = file_objects(book)
    name_width = max(cell_len(row["file"]) for row in rows)
    return [_file_line(row, name_width) for row in rows]


def of_students(book: Gradebook) -> list[str]:
    """Return the table of stars, and then each section that has something to say."""
    sections = {f"Answers to {task.name}": _answers(book, task) for task in book.tasks}
    sections["Identical"] = _matches(book, flagged=True)
    sections["Alike, as is to be expected, and so not flagged"] = _matches(book, flagged=False)
    sections["Check who is who (a folder for each student settles it)"] = _doubts(book)
    sections["Counted for nothing"] = _not_counted(book)
    lines = list(_table(book))
    for heading, section in sections.items():
        if body := [f"  {line}" for line in section]:
            lines += ["", heading, *body]
    return lines


def _file_line(row: dict[str, Any], name_width: int) -> str:
    """Return one line with the file's name, stars, costs, problem, flags and answer."""
    costs = ", ".join(f"{cost:g}" for cost in (row["cost"], row["second_cost"]) if cost is not None)
    flags = f"[{flags_in_words(row['identical'])}]" if row["identical"] else ""
    remarks = " ".join(remark for remark in (row["problem"], flags, _quote(row["answer"])) if remark)
    return f"{_padded(row['file'], name_width)}  {_stars(row['stars'])}  {costs:>7}  {remarks}".rstrip()


def _table(book: Gradebook) -> Iterator[str]:
    """Yield the missions by number, and a row of stars for each student."""
    task_width = max(cell_len(task.name) for task in book.tasks)
    for number, task in enumerate(book.tasks, 1):
        yield f"{number:>2}  {_padded(task.name, task_width)}  {task.mission.title}"
    yield ""
    width = _name_width(book.students)
    numbers = " ".join(f"{number:^3}" for number in range(1, len(book.tasks) + 1))
    yield f"{'':{width}}  {numbers}  of {3 * len(book.tasks)}"
    statuses = set()
    for student in book.students:
        cells = []
        for task in book.tasks:
            status = book.status(student, task)
            statuses.add(status)
            cells.append(SIGNS.get(status) or _stars(book.best(student, task).stars))
        notes = {"identical": book.flags(student.works), "who?": student.doubts}
        remarks = ", ".join(word for word, applies in notes.items() if applies)
        name = _padded(student.name, width)
        yield f"{name}  {' '.join(cells)}  {book.total(student):>5}  {remarks}".rstrip()
    if legend := [words for status, words in LEGEND.items() if status in statuses]:
        yield f"{'':{width}}  {'   '.join(legend)}"


def _answers(book: Gradebook, task: Task) -> Iterator[str]:
    width = _name_width(book.students)
    for student in book.students:
        for answer in book.answers(student, task):
            yield f"{_padded(student.name, width)}  {_quote(answer)}"


def _matches(book: Gradebook, flagged: bool) -> Iterator[str]:
    """Name the students of each flagged match, or count those of the others, mission by mission."""
    counts: dict[str, list[str]] = {}
    for match in book.matches:
        same = f"{match.task.name}: the same {match.what}"
        if flagged and match.flagged:
            names = ", ".join(student.name for student in match.students)
            yield f"{same} from {names}{by_chance(match.caveat)}"
        elif not flagged and not match.flagged:
            counts.setdefault(same, []).append(str(len(match.students)))
    for same, sizes in counts.items():
        yield f"{same} from {' + '.join(sizes)} students"


def _doubts(book: Gradebook) -> Iterator[str]:
    for student in book.students:
        for doubt in student.doubts:
            yield f"{student.name}: {doubt}"


def _not_counted(book: Gradebook) -> Iterator[str]:
    """Give each file's reason. Code that was not run has the same one, and the table shows whose it is."""
    reasons = {work: book.why_not_counted(work) for work in book.works}
    for work, reason in reasons.items():
        if reason and reason != NOT_RUN:
            yield f"{work.file}: {reason} {'' if work.task else _quote(work.answer)}".rstrip()
    if NOT_RUN in reasons.values():
        yield "Each ? is Python code: read it with --code FOLDER, and run it with --trust"


def _stars(count: int) -> str:
    return ("★" * count).ljust(3, "☆")


def _name_width(students: list[Student]) -> int:
    return max(cell_len(printable(student.name)) for student in students)


def _padded(name: str, width: int) -> str:
    """Fill a name out to a number of columns, of which some scripts take two for a character."""
    name = printable(name)
    return name + " " * (width - cell_len(name))


def _quote(answer: str) -> str:
    """Return an answer in quotation marks, on one line. A long one is cut, and says where the rest is."""
    line = " ".join(answer.split())
    if not line:
        return ""
    if len(line) > SHOWN_ANSWER:
        return f"“{line[:SHOWN_ANSWER]}…” (--out or --json has all {len(answer):,} characters)"
    return f"“{line}”"
