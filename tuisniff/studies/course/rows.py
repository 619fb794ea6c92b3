"""A gradebook as rows: of nested objects for programs, and of cells for spreadsheets.

docs/reference/commands.md lists the objects' keys, which are also the columns for one mission. A course's
columns are `student`, `total`, each mission's stars, `identical`, `doubts`, `not counted`, and each mission's
costs and answers. Stars are empty if the mission is missing, or its code was not run.
"""

from typing import Any

from tuisniff.core.errors import printable
from tuisniff.studies.course.gradebook import Gradebook
from tuisniff.studies.course.identical import Match
from tuisniff.studies.course.students import Student, listed
from tuisniff.studies.course.syllabus import Task
from tuisniff.studies.course.work import Work

Row = dict[str, Any]


def file_objects(book: Gradebook) -> list[Row]:
    """Return an object for each file."""
    rows = []
    for work in book.works:
        student = book.owners.get(work)
        row = _result(book, work)
        row["identical"] = [_flag(match, student) for match in book.flags([work])]
        rows.append(row)
    return rows


def file_cells(book: Gradebook) -> list[Row]:
    """Return the cells of each file, by their headings."""
    return [row | {"identical": flags_in_words(row["identical"])} for row in file_objects(book)]


def student_objects(book: Gradebook) -> list[Row]:
    """Return an object for each student."""
    return [
        {
            "student": printable(student.name),
            "total": book.total(student),
            "missions": {task.name: _mission(book, student, task) for task in book.tasks},
            "not_counted": _not_counted(book, student),
            "doubts": [printable(doubt) for doubt in student.doubts],
        }
        for student in book.students
    ]


def student_cells(book: Gradebook) -> list[Row]:
    """Return the cells of each student, by their headings. The stars come first, and are empty if unknown."""
    rows = []
    for student, fields in zip(book.students, student_objects(book), strict=True):
        missions = fields["missions"]
        row = {"student": fields["student"], "total": fields["total"]}
        for name, mission in missions.items():
            row[f"{name} stars"] = mission["stars"] if mission["status"] == "marked" else None
        row["identical"] = "\n".join(
            f"{name}: {flags_in_words(each['identical'])}"
            for name, each in missions.items()
            if each["identical"]
        )
        row["doubts"] = "\n".join(fields["doubts"])
        row["not counted"] = "\n".join(map(_not_counted_in_words, fields["not_counted"]))
        for task in book.tasks:
            row[f"{task.name} cost"] = missions[task.name]["cost"]
            if task.mission.second_cost:
                row[f"{task.name} second cost"] = missions[task.name]["second_cost"]
            if task.mission.question or any(work.answer for work in book.works if work.task is task):
                row[f"{task.name} answer"] = "\n\n[From another try]\n".join(book.answers(student, task))
        rows.append(row)
    return rows


def flags_in_words(flags: list[Row]) -> str:
    """Say what a hand-in shares with whom, such as "same code as ann, bob"."""
    return "; ".join(
        f"same {flag['same']} as {listed(flag['as'])}{by_chance(flag['caveat'])}" for flag in flags
    )


def by_chance(caveat: str) -> str:
    return f" ({caveat}, so it may be chance)" if caveat else ""


def _result(book: Gradebook, work: Work) -> Row:
    mark = book.marks[work]
    return {
        "file": printable(work.file),
        "stars": mark.stars,
        "cost": mark.cost,
        "second_cost": mark.second_cost,
        "answer": work.answer,
        "problem": mark.problem,
    }


def _mission(book: Gradebook, student: Student, task: Task) -> Row:
    """Return a student's best try at a mission, with the answers and flags of all their tries."""
    tries = book.tries(student, task)
    if tries:
        row = _result(book, tries[0])
    else:
        row = {"file": None, "stars": 0, "cost": None, "second_cost": None, "answer": "", "problem": ""}
    answer, *other_answers = book.answers(student, task) or [""]
    return row | {
        "status": book.status(student, task),
        "tries": len(tries),
        "answer": answer,
        "other_answers": other_answers,
        "identical": [_flag(match, student) for match in book.flags(tries)],
    }


def _flag(match: Match, student: Student | None) -> Row:
    others = [printable(other.name) for other in match.students if other is not student]
    return {"same": match.what, "as": others, "caveat": match.caveat}


def _not_counted(book: Gradebook, student: Student) -> list[Row]:
    """Return the files that add nothing to a student's total. One with no mission keeps its answer."""
    return [
        {
            "file": printable(work.file),
            "reason": printable(reason),
            "answer": "" if work.task else work.answer,
        }
        for work in student.works
        if (reason := book.why_not_counted(work))
    ]


def _not_counted_in_words(row: Row) -> str:
    answer = f" “{row['answer']}”" if row["answer"] else ""
    return f"{row['file']}: {row['reason']}{answer}"
