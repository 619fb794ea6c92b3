"""Makes the students' copy of a course: its missions without their answers, and only the files they need.

A mission is a puzzle in a TOML file. Each is parsed and written afresh, so no comment comes through, and it
does not matter how the file spells its solution.

A folder of data goes whole, but for hidden files and those that could hold an answer. Data from outside the
course goes to `data/`.
"""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from tuisniff.core.errors import UserError
from tuisniff.core.files import bundled, home, natural_order, numbered_paths
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labs import find_lab
from tuisniff.models.custom.files import on_disk
from tuisniff.studies.course.output_folder import Contents, OutputFolder
from tuisniff.studies.course.syllabus import Task, read_course

ANSWER_KEYS = ("solution", "mended", "secret")
NEVER_DATA = (".toml", ".sniff", ".py")  # no lab learns from these, and each could hold an answer
HEADING = "# The students' copy, from `tuisniff handout`. To change it, change the original.\n"


@dataclass
class Handout:
    """What went into the students' folder, and what did not."""

    written: dict[str, str] = field(default_factory=dict)  # each file or folder, and a remark on it
    left_out: list[str] = field(default_factory=list)  # of the course's folder
    removed: list[str] = field(default_factory=list)  # what an earlier handout had, and this one has not
    cautions: list[str] = field(default_factory=list)


def hand_out(course: Path, folder: Path) -> Handout:
    """Write the students' copy of a folder of missions, or of one, to `folder`."""
    tasks = read_course(course)
    if course.resolve().is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(course.resolve()):
        raise UserError(
            f"{folder} must lie apart from {course}, which has the solutions; give another folder"
        )
    output = OutputFolder(folder, "handout")
    packing = _Packing(folder)
    for task in tasks:
        packing.add(task)
    handout = packing.handout
    handout.removed = output.write(packing.files, prune=course.is_dir())
    if course.is_dir():
        handout.left_out = list(_left_out(course, course, packing.sources))
    for name in output.strangers():
        handout.cautions.append(f"{folder / name} is no part of the handout; is it for students to see?")
    return handout


class _Packing:
    """Collects the files of a handout. It writes nothing, so a mistake leaves the folder as it was."""

    def __init__(self, folder: Path) -> None:
        self.handout = Handout()
        self.files: dict[str, Contents] = {}
        self.sources: set[Path] = set()  # the lecturer's files that were used, with links resolved
        self._folder = folder
        self._places: dict[Path, Path] = {}  # where each file or folder of data went

    def add(self, task: Task) -> None:
        """Add a mission without its answers, and the files that it names."""
        table = tomllib.loads(task.path.read_text(encoding="utf-8-sig"))
        dropped = [key for key in ANSWER_KEYS if key in table]
        for key in dropped:
            del table[key]
        self.handout.written[task.path.name] = f"without {', '.join(dropped) or 'comments'}"
        if data := _own_data(task):
            table["data"] = self._add_data(task, data).as_posix()
        for rule in _rules_named(task):
            self._add_rule(task, rule)
        self.files[task.path.name] = _as_toml(table, task.path).encode()
        self.sources.add(task.path.resolve())

    def _add_data(self, task: Task, data: Path) -> Path:
        """Add a mission's file or folder of data, and return its place in the handout."""
        real = data.resolve()
        if task.path.resolve().is_relative_to(real):
            raise UserError(
                f"{task.path}: its data is a folder that holds the solutions; give the data its own"
            )
        if self._folder.resolve().is_relative_to(real):
            raise UserError(f"{self._folder} is inside the data of {task.path}; give another folder")
        if real in self._places:
            return self._places[real]
        place = self._place_for(task, data)
        files = list(_data_files(data, ())) if data.is_dir() else [data]
        for file in files:
            self.files[(place / file.relative_to(data)).as_posix()] = file
            self.sources.add(file.resolve())
        self._places[real] = place
        if data.is_dir():
            self.handout.written[f"{place.as_posix()}/"] = f"data for {task.name}, files: {len(files):,}"
        else:
            self.handout.written[place.as_posix()] = f"data for {task.name}"
        return place

    def _place_for(self, task: Task, data: Path) -> Path:
        """Keep data where it is beside its mission. Data from elsewhere gets a folder that is free."""
        named = Path(task.mission.data or "")
        if not named.is_absolute() and ".." not in named.parts and (task.path.parent / named).exists():
            return named
        name = data.resolve().name if data.name == ".." else data.name
        places = (folder / name for folder in numbered_paths(Path("data")))
        return next(
            place
            for place in places
            if place not in self._places.values() and not (task.path.parent / place.parent).exists()
        )

    def _add_rule(self, task: Task, rule: str) -> None:
        """Add a rule that a mission names, if it is one of the lecturer's own."""
        script = on_disk().get(rule.strip().lower())
        if script and script.path:
            place = f"rules/{script.path.name}"
            self.files[place] = script.path
            self.handout.written[place] = f"a rule for {task.name}"
            self.handout.cautions.append(
                f"{task.path.name} starts only once a student has copied {place} to their own rules folder, "
                f"and has run it with `tuisniff {place}`"
            )
        elif rule.lower().endswith(".py"):
            raise UserError(
                f"{task.path}: a mission cannot load {rule} by its path; "
                f"put it in {home() / 'rules'}, and name it {Path(rule).stem!r}"
            )


def _own_data(task: Task) -> Path | None:
    """Find a mission's data where its lab would. Return None if it has none, or students have it already."""
    if task.mission.data is None:
        return None
    named = Path(task.mission.data)
    for path in task.path.parent / named, named:
        if path.exists():
            return path
    for path in find_lab(task.mission.lab).lab_class.SOURCE.library():
        if path.stem == task.mission.data:
            is_bundled = path.parent in (bundled("patterns"), bundled("texts"))
            return None if is_bundled else path
    raise UserError(f"{task.path}: its data, {named}, is not there")


def _data_files(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Yield the files under a folder that a lab might read. `above` has the folders that led here."""
    real = folder.resolve()
    if any(outer.is_relative_to(real) for outer in above):  # links may run in a circle
        return
    for path in sorted(folder.glob("[!.]*")):
        if path.is_dir():
            yield from _data_files(path, (*above, real))
        elif path.is_file() and path.suffix.lower() not in NEVER_DATA:
            yield path


def _rules_named(task: Task) -> list[str]:
    """Return the rules that a mission's settings and scripts choose. Those of its solution stay private."""
    mission = task.mission
    lab = find_lab(mission.lab).lab_class
    if not issubclass(lab, ScriptedLab):
        return []
    tables = [mission.settings, *mission.start, *mission.trial]
    for case in mission.case:
        tables += case.deal + case.looks
    return sorted({str(table[slot]) for table in tables for slot in lab.slots() if slot in table})


def _as_toml(table: dict[str, Any], original: Path) -> str:
    """Return a mission's text. Code keeps its lines, unless that spelling would change it."""
    readable = {
        key: tomlkit.string(value, multiline=True) if isinstance(value, str) and "\n" in value else value
        for key, value in table.items()
    }
    for spelling in readable, table:
        text = HEADING + tomlkit.dumps(spelling)
        try:
            if tomllib.loads(text) == table:
                return text
        except tomllib.TOMLDecodeError:
            continue
    raise UserError(f"{original} cannot be copied exactly; take any control character or nan out of it")


def _left_out(folder: Path, course: Path, used: set[Path]) -> Iterator[str]:
    """Name what was not used, apart from hidden files. A folder of which nothing was is named as a whole."""
    for path in sorted(folder.glob("[!.]*"), key=lambda path: natural_order(path.name)):
        name = path.relative_to(course).as_posix()
        if not path.is_dir():
            if path.resolve() not in used:
                yield name
        elif not any(file.is_relative_to(path.resolve()) for file in used):
            yield f"{name}/"
        elif not path.is_symlink():
            yield from _left_out(path, course, used)
