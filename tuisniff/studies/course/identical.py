"""Finds the hand-ins that different students have in common, and says when chance would explain that.

In a short mission there is often one best way, which everybody finds. So the same few actions are never
flagged, nor is a three-star run, a small change of code or a short answer that much of the class has.

Every try is compared: its `file` whatever its name, its `code` without comments, docstrings or layout, its
`answer` without capitals or spacing, and its `actions`. The starter is never flagged. What may be chance is
flagged with that caveat, until a crowd has it; then it is only counted.
"""

import ast
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from tuisniff.studies.course.students import Student
from tuisniff.studies.course.syllabus import Task
from tuisniff.studies.course.work import Work
from tuisniff.studies.missions.marking import Mark
from tuisniff.studies.missions.starting import KINDS

FEW_CHOICES = 7  # so many actions, or fewer, are easily the same by chance
FEW_LINES = 3  # likewise, of code that is not in the starter
FEW_LETTERS = 40  # and of an answer
CROWD_SHARE = 1 / 3  # of those who handed a mission in
LEAST_CROWD = 5  # students
FEW_ACTIONS = "they are few"

Entry = tuple[Student, Work]


@dataclass(frozen=True, eq=False)
class Match:
    """Something that several students handed in alike."""

    task: Task
    what: str  # "file", "code", "answer" or "actions"
    students: list[Student]
    works: list[Work]
    caveat: str  # why it may be chance
    flagged: bool  # or else it is only what one would expect


def find_matches(
    students: Sequence[Student], tasks: Sequence[Task], marks: Mapping[Work, Mark]
) -> list[Match]:
    """Compare every try of each student with those of the others."""
    matches: list[Match] = []
    for task in tasks:
        entries = [(student, work) for student in students for work in student.works if work.task is task]
        matches += _matches_in(task, entries, marks)
    return matches


def _matches_in(task: Task, entries: list[Entry], marks: Mapping[Work, Mark]) -> Iterator[Match]:
    crowd = max(LEAST_CROWD, CROWD_SHARE * len({student for student, _ in entries}))
    for what in "file", "code", "answer", "actions":
        groups: dict[str, list[Entry]] = defaultdict(list)
        for student, work in entries:
            if essence := _essence(what, task, work):
                groups[essence].append((student, work))
        for group in groups.values():
            students = list(dict.fromkeys(student for student, _ in group))
            works = [work for _, work in group]
            is_one_file = len({work.checksum for work in works}) == 1
            if len(students) < 2 or (is_one_file and what != "file"):
                continue
            caveat = _caveat(what, task, works[0], marks[works[0]])
            is_expected = caveat == FEW_ACTIONS or (bool(caveat) and len(students) >= crowd)
            yield Match(task, what, students, works, caveat, flagged=not is_expected)


def _essence(what: str, task: Task, work: Work) -> str:
    """Return what must be equal for two works to match, or "" if there is nothing to compare."""
    if what == "file":
        return work.checksum
    if what == "answer":
        return " ".join(unicodedata.normalize("NFKC", work.answer).casefold().split())
    if what == "code":
        code = _plain(work.code)
        return "" if code == _plain(task.mission.starter) else code
    return work.actions


def _caveat(what: str, task: Task, work: Work, mark: Mark) -> str:
    """Say why a match may be chance, if it may. Each duel has its own seed, so a match there never is."""
    if what == "answer" and len(work.answer.strip()) <= FEW_LETTERS:
        return "it is short"
    if what == "actions" and not KINDS[task.mission.kind].RANDOM_SEED:
        if work.choices <= FEW_CHOICES:
            return FEW_ACTIONS
        if mark.stars == 3:
            return "they earn three stars"
    if what == "code":
        new_lines = set(_plain(work.code).splitlines()) - set(_plain(task.mission.starter).splitlines())
        if len(new_lines) <= FEW_LINES:
            return "the change is small"
    return ""


@cache
def _plain(code: str) -> str:
    """Return code in one layout, without comments or docstrings. It is parsed, and never run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.unparse(_WithoutDocstrings().visit(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        lines = ("".join(line.partition("#")[0].split()) for line in code.splitlines())
        return "\n".join(filter(None, lines))


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node
