"""Marks all that a class handed in for a course, and finds each student's best try at each mission.

A `Task` is one mission of the course, a `Work` is one file that was handed in, and a `Mark` is what that
earned: up to three stars, and its costs.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from math import inf
from typing import Literal

from tuisniff.studies.course.identical import Match, find_matches
from tuisniff.studies.course.students import Student, identify
from tuisniff.studies.course.syllabus import Task
from tuisniff.studies.course.work import Work, read_work
from tuisniff.studies.missions import marking
from tuisniff.studies.missions.hand_ins import HandIn
from tuisniff.studies.missions.marking import Mark

NOT_RUN = "it is Python code, which is run only with --trust"


class Gradebook:
    """A class's hand-ins, whose they are, and, after `mark`, what they earned and which are identical."""

    def __init__(self, tasks: Sequence[Task], hand_ins: Sequence[HandIn], trust: bool) -> None:
        """Read the files. Students' code is run only with `trust`, and then only by `mark`."""
        self.tasks = tasks
        self.works = [read_work(hand_in, tasks) for hand_in in hand_ins]
        self.students = identify(self.works, tasks)
        self.owners = {work: student for student in self.students for work in student.works}
        self.matches: list[Match] = []
        self.marks: dict[Work, Mark] = {}
        self._trust = trust

    def mark(self, show_progress: Callable[[float], None]) -> None:
        """Play the hand-ins again, and report how many are done. Equal work is played only once."""
        alike: dict[tuple[str, str, str], list[Work]] = defaultdict(list)
        for work in self.works:
            if work.problem or not work.task:
                self.marks[work] = Mark(problem=work.problem)
            elif work.task.mission.kind == "rule" and not self._trust:
                self.marks[work] = Mark(problem=NOT_RUN)
            else:
                alike[work.task.name, work.actions, work.code].append(work)
        jobs = {
            key: (work.task.path, work.path) for key, (work, *_) in alike.items() if work.task and work.path
        }
        with closing(marking.mark(jobs)) as results:
            for key, earned in results:
                self.marks |= dict.fromkeys(alike[key], earned)
                show_progress(len(self.marks))
        self.matches = find_matches(self.students, self.tasks, self.marks)

    def tries(self, student: Student, task: Task) -> list[Work]:
        """Return a student's tries at a mission, the best first."""
        return sorted((work for work in student.works if work.task is task), key=self._rank)

    def _rank(self, work: Work) -> tuple[float, ...]:
        """Return a key that is lower for a better try. Of equals, the one with the fullest answer counts."""
        mark = self.marks[work]
        cost = inf if mark.cost is None else mark.cost
        return -mark.stars, cost, mark.second_cost or 0, -len(work.answer), len(work.file)

    def best(self, student: Student, task: Task) -> Mark:
        """Return the mark of a student's best try, which has no stars if there is no try."""
        tries = self.tries(student, task)
        return self.marks[tries[0]] if tries else Mark()

    def status(self, student: Student, task: Task) -> Literal["marked", "missing", "not run"]:
        if not self.tries(student, task):
            return "missing"
        return "not run" if self.best(student, task).problem == NOT_RUN else "marked"

    def total(self, student: Student) -> int:
        return sum(self.best(student, task).stars for task in self.tasks)

    def answers(self, student: Student, task: Task) -> list[str]:
        """Return each different answer that a student wrote, that of the best try first."""
        return list(dict.fromkeys(work.answer for work in self.tries(student, task) if work.answer.strip()))

    def why_not_counted(self, work: Work) -> str:
        """Say why a file adds nothing to anyone's total, or return "" if it adds something."""
        if problem := self.marks[work].problem:
            return problem
        assert work.task
        best = self.tries(self.owners[work], work.task)[0]
        return "" if work is best else f"another try counts, {best.file}"

    def flags(self, works: Sequence[Work]) -> list[Match]:
        """Return the flagged matches that any of these files is part of."""
        return [
            match for match in self.matches if match.flagged and any(work in match.works for work in works)
        ]
