"""Works out which student handed in each file, and says wherever that is a guess.

The first of these that a file's path has decides: a learning platform's name for a student, a folder or zip
of one student's own, or the login in the file's name. The login and the `author` tag inside a file only
settle what the path leaves open, since a copied file keeps them.

A folder is not a student's if it is named like `week2`, or holds several students' work. Namesakes get a row
each, with the platform's number, as in `Li #123`. So do students who have only a common login such as `root`,
with their tag.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from tuisniff.core.files import natural_order
from tuisniff.studies.course.names import SEPARATORS, bare, is_personal, on_platform, person_in
from tuisniff.studies.course.syllabus import Task
from tuisniff.studies.course.work import Work, names_of

Key = TypeVar("Key", bound=Hashable)
Folder = tuple[str, ...]  # the parts of its path

NUMBERED = re.compile(r"-\d{1,2}$")  # as a second hand-in is
MOST_LISTED = 3  # names in a doubt


@dataclass(eq=False)
class Student:
    """One row of the gradebook."""

    name: str
    works: list[Work]
    doubts: list[str] = field(default_factory=list)  # why this may be several people, or part of one


class Clue(NamedTuple):
    """Whose a file is, and how that is known."""

    name: str
    place: Folder = ()  # the part of the path that names the student, and those above it; none for a login
    number: str = ""  # tells apart students of one name
    doubt: str = ""


def identify(works: Sequence[Work], tasks: Sequence[Task]) -> list[Student]:
    """Share the files out among students, in order of name. A stray that is no save may go to nobody."""
    clues = _Reader(works, tasks).clues()
    students = []
    for namesakes in _grouped(clues, lambda work: clues[work].name.casefold()).values():
        students += _tell_apart(namesakes, clues)
    _doubt_splits(students)
    return sorted(students, key=lambda student: natural_order(student.name))


class _Reader:
    """Finds each file's clue. What a name means can depend on the others, so it sees them all."""

    def __init__(self, works: Sequence[Work], tasks: Sequence[Task]) -> None:
        self._works = works
        self._saves = [work for work in works if work.path]
        self._missions = {name for task in tasks for name in names_of(task)}
        self._courses = {task.path.absolute().parent.name.casefold() for task in tasks}
        self._signatures = {work: self._signature(work) for work in works}
        self._known = {login.casefold() for login in self._signatures.values()}
        self._shared: set[Folder] = set()
        self._find_shared_folders()

    def clues(self) -> dict[Work, Clue]:
        clues = {}
        for work in self._works:
            clue = self._by_platform(work) or self._by_folder(work) or self._by_file_name(work)
            if clue:
                clues[work] = clue
        return clues

    def _by_platform(self, work: Work) -> Clue | None:
        parts = _parts(work)
        for depth, part in enumerate(parts):
            if enrolled := on_platform(part):
                download = () if enrolled.keeps_number else parts[:depth]  # within which numbers compare
                return Clue(enrolled.name, (*download, enrolled.name), enrolled.number)
        return None

    def _by_folder(self, work: Work) -> Clue | None:
        for folder in self._named_folders(work):
            if folder not in self._shared:
                return Clue(self._person_in(folder[-1]), folder)
        return None

    def _by_file_name(self, work: Work) -> Clue | None:
        file = _parts(work)[-1]
        if self._signatures[work]:
            return self._by_signature(work)
        if not work.path and not file.lower().endswith((".sniff", ".zip")):
            return None
        name = self._person_in(file)
        if name and name.casefold() in self._known:
            return Clue(name)
        if work.login and (not name or (is_personal(work.login) and work.login.casefold() in self._known)):
            return Clue(work.login, doubt=f"{work.file} is counted here by the login inside it")
        return Clue(name or bare(file) or file, doubt=f"the only name is that of the file {work.file}")

    def _by_signature(self, work: Work) -> Clue:
        """Take the login from a file's name. In `ann-2`, the number may be a second try's or the login's."""
        signature = self._signatures[work]
        unnumbered = NUMBERED.sub("", signature)
        if signature == unnumbered or signature == work.login:
            return Clue(signature)
        if unnumbered.casefold() in self._known:
            return Clue(unnumbered, doubt=f"{work.file} is taken for another try by {unnumbered}")
        return Clue(signature, doubt=f"{work.file} could be another try by {unnumbered}")

    def _signature(self, work: Work) -> str:
        """Return the login in a name of the form MISSION-LOGIN.sniff, or "" if the file has another name."""
        name = bare(_parts(work)[-1])
        missions = [mission for mission in self._missions if name.startswith(f"{mission}-")]
        login = re.escape(work.login)
        if missions:
            signature = name.removeprefix(max(missions, key=len) + "-")
            is_later_try = re.fullmatch(rf"{login}-\d+", signature) or (
                is_personal(work.login) and re.match(rf"{login}[{re.escape(SEPARATORS)}]", signature)
            )
            if work.login and is_later_try:
                return work.login
            return signature if work.path or work.file.lower().endswith(".sniff") else ""
        if work.login and not work.task and re.search(rf"-{login}(-\d+)?$", name):  # another course's mission
            return work.login
        return ""

    def _person_in(self, part: str) -> str:
        return person_in(part, self._missions)

    def _named_folders(self, work: Work) -> list[Folder]:
        """Return the folders that lead to a file, outermost first, less those that could be nobody's name."""
        parts = _parts(work)
        folders = [parts[:depth] for depth in range(1, len(parts))]
        return [
            folder
            for folder in folders
            if self._person_in(folder[-1]) and bare(folder[-1]).casefold() not in self._courses
        ]

    def _find_shared_folders(self) -> None:
        """Find the folders that hold several students' work, such as one for each week or group.

        Folders that lie side by side are judged together. One student's folder with a friend's file in it is
        then still that student's, and a week in which only one handed in is still a week.
        """
        held: dict[Folder, list[Work]] = defaultdict(list)
        for work in self._saves:
            for folder in self._named_folders(work):
                held[folder].append(work)
        siblings: dict[Folder, list[Folder]] = defaultdict(list)
        for folder in held:
            siblings[folder[:-1]].append(folder)
        for folders in siblings.values():
            # A folder that is named after a login in it is that student's, whatever else it holds.
            unclaimed = [folder for folder in folders if not self._is_claimed(folder, held[folder])]
            crowded = [folder for folder in unclaimed if self._is_crowded(folder, held[folder])]
            if 2 * len(crowded) > len(folders) or self._are_weeks(unclaimed, held):
                self._shared.update(unclaimed)

    def _is_claimed(self, folder: Folder, works: list[Work]) -> bool:
        name = self._person_in(folder[-1]).casefold()
        return any(name in (self._signatures[work].casefold(), work.login.casefold()) for work in works)

    def _is_crowded(self, folder: Folder, works: list[Work]) -> bool:
        """Whether one mission was handed in by several people in a folder, or it wraps the whole class."""
        if len(works) == len(self._saves):
            hands = {self._hand(folder, work) for work in works}
            if len(hands) > 1 or len({work.author for work in works if work.author}) > 1:
                return True
        by_task = _grouped(works, lambda work: work.task and work.task.name)
        return any(len({self._hand(folder, work) for work in tries}) > 1 for tries in by_task.values())

    def _are_weeks(self, folders: list[Folder], held: dict[Folder, list[Work]]) -> bool:
        """Whether no two folders have a mission in common, though the same people handed in to both."""
        tasks = [{work.task.name for work in held[folder] if work.task} for folder in folders]
        hands = [{self._hand(folder, work) for work in held[folder]} for folder in folders]
        personal = [set(filter(is_personal, each)) for each in hands]
        return not _overlap(tasks) and _overlap(personal) and any(len(each) > 1 for each in hands)

    def _hand(self, folder: Folder, work: Work) -> str:
        """Return who a file would be from, if the folder were shared."""
        below = [inner for inner in self._named_folders(work) if len(inner) > len(folder)]
        if below:
            return self._person_in(below[0][-1]).casefold()
        return (NUMBERED.sub("", self._signatures[work]) or work.login).casefold()


def _tell_apart(works: list[Work], clues: dict[Work, Clue]) -> list[Student]:
    """Make a student of the files that have one name, or several if they are known to be namesakes."""
    name = clues[works[0]].name
    numbers: dict[Folder, set[str]] = defaultdict(set)
    for work in works:
        numbers[clues[work].place].add(clues[work].number)
    if any(len(in_one_download) > 1 for in_one_download in numbers.values()):
        groups = _grouped(works, lambda work: clues[work].number)
    elif not is_personal(name) and not any(numbers):  # nothing names them but a common login
        groups = _grouped(works, lambda work: work.author[:6])
    else:
        groups = {"": works}

    students = []
    for tag, group in groups.items():
        student = Student(f"{name} #{tag}" if tag and len(groups) > 1 else name, group)
        if len(groups) > 1:
            student.doubts.append(
                f"{len(groups)} rows have the name {name}, and one student may have several"
            )
        student.doubts += dict.fromkeys(clues[work].doubt for work in group if clues[work].doubt)
        student.doubts += _doubt_merging(name, group, clues)
        students.append(student)
    return students


def _doubt_merging(name: str, works: list[Work], clues: dict[Work, Clue]) -> list[str]:
    """Say why the files that are counted as one student's may be from several."""
    places = {clues[work].place for work in works}
    saves = [work for work in works if work.path]
    if places == {()} and not is_personal(name) and len(saves) > 1:
        return [f"many people have the login {name}, so these {len(saves)} files may be from several"]
    logins = {work.login for work in saves if work.login}
    if len(logins) > 1:
        return [f"the files were written under several logins: {_listed(logins)}"]
    authors = {work.author for work in saves if work.author}
    if len(authors) > 1:
        return [f"the files were written on {len(authors)} computers or accounts"]
    for tries in _grouped(saves, lambda work: work.task and work.task.name).values():
        if doubt := _doubt_tries(tries, clues):
            return [doubt]
    if () in places and len(places) > 1:
        return [f"loose files with the login {name} are counted with the folder of that name"]
    return []


def _doubt_tries(tries: list[Work], clues: dict[Work, Clue]) -> str:
    """Say why several different tries at one mission may not all be one student's."""
    tries = list({work.checksum: work for work in tries if work.task}.values())
    places = {clues[work].place for work in tries}
    is_vouched_for = all(is_personal(work.login) or clues[work].number for work in tries)
    paths = {NUMBERED.sub("", work.file.removesuffix(".sniff")) for work in tries}
    if len(places) > 1 or (len(paths) > 1 and not is_vouched_for):
        return f"these are taken as tries by one student: {_listed(work.file for work in tries)}"
    return ""


def _doubt_splits(students: list[Student]) -> None:
    """Note the rows that have a login or an author in common, which are one student's or hold a copy."""
    by_login: dict[str, set[str]] = defaultdict(set)
    by_author: dict[str, set[str]] = defaultdict(set)
    for student in students:
        for work in student.works:
            if is_personal(work.login):
                by_login[work.login].add(student.name)
            if work.author:
                by_author[work.author].add(student.name)
    # What the whole of a class has in common is a shared account, and says nothing.
    groups = [
        names for names in (*by_login.values(), *by_author.values()) if len(names) < max(len(students), 3)
    ]
    for student in students:
        others = {name for names in groups if student.name in names for name in names} - {student.name}
        if others:
            student.doubts.append(f"has a file from the same account as {_listed(others)}")


def _parts(work: Work) -> tuple[str, ...]:
    return tuple(work.file.split("/"))


def _grouped(works: Iterable[Work], key: Callable[[Work], Key]) -> dict[Key, list[Work]]:
    groups = defaultdict(list)
    for work in works:
        groups[key(work)].append(work)
    return groups


def _overlap(sets: list[set[str]]) -> bool:
    """Whether anything is in more than one of the sets."""
    return sum(map(len, sets)) > len(set().union(*sets))


def _listed(names: Iterable[str]) -> str:
    return listed(sorted(names, key=natural_order))


def listed(names: Sequence[str]) -> str:
    """Join a few names with commas, and count the rest."""
    rest = len(names) - MOST_LISTED
    if rest > 1:
        return f"{', '.join(names[:MOST_LISTED])} and {rest} more"
    return ", ".join(names)
