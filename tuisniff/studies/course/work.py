"""Reads what each handed-in file holds, without playing it or running its code.

A hand-in is a save of an attempt at a mission. Its `log` lists the commands that were given, those of the
mission's own `start` first, and its `play` has the mission's title, the written answer and who wrote it.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath

from tuisniff.core.state import digest
from tuisniff.core.workers.child import Failure, run
from tuisniff.sessions import savefile
from tuisniff.sessions.saved import SavedSession
from tuisniff.studies.course.syllabus import Task
from tuisniff.studies.missions.format import name_of
from tuisniff.studies.missions.hand_ins import HandIn
from tuisniff.studies.missions.rule import YOURS
from tuisniff.studies.missions.starting import KINDS


@dataclass(frozen=True, eq=False)
class Work:
    """One file that was handed in. If it is for no `task` of the course, it has a `problem`."""

    file: str  # its path from the folder of hand-ins
    path: Path | None = None
    task: Task | None = None
    problem: str = ""
    checksum: str = ""  # of the file's bytes
    answer: str = ""
    code: str = ""
    actions: str = ""  # a hash of all that the student did, unless the mission is about a rule
    choices: int = 0  # how many actions those were, where one that is repeated counts once
    login: str = ""  # under which the file was written; earlier releases did not say
    author: str = ""  # a random tag of the tuisniff folder that wrote it; likewise


def read_work(hand_in: HandIn, tasks: Sequence[Task]) -> Work:
    """Read one hand-in. Whatever is wrong with it becomes its `problem`."""
    if not hand_in.path:
        return Work(hand_in.name, problem=hand_in.problem)
    work = run(partial(_read, hand_in.name, hand_in.path, tasks))
    if isinstance(work, Failure):
        without_path = work.cause.split(f"{hand_in.path.name}: ", 1)[-1]
        return Work(hand_in.name, hand_in.path, problem=without_path)
    return work


def _read(name: str, path: Path, tasks: Sequence[Task]) -> Work:
    saved = savefile.load(path)
    play = saved.play
    work = Work(
        name, path, answer=play.get("answer", ""), login=play.get("login", ""), author=play.get("author", "")
    )
    title = play.get("title")
    if not title:
        return replace(work, problem="it is a session, not a mission")
    titled = [task for task in tasks if task.mission.title == title]
    if not titled:
        return replace(work, problem=f"it is from another mission, {title}")
    task = titled[0] if len(titled) == 1 else _among_namesakes(titled, play.get("name", ""), name)
    if not task:
        return replace(work, problem=f"several missions have its title, {title}; name it after its own")

    with path.open("rb") as file:
        work = replace(work, task=task, checksum=hashlib.file_digest(file, "sha256").hexdigest())
    kind = KINDS[task.mission.kind]
    if kind.EDITS_RULE:
        script = saved.setup.scripts.get(YOURS)
        return replace(work, code=script.text) if script else replace(work, problem="it holds no code")
    if kind.RANDOM_SEED:
        moves = play.get("moves", "")
        return replace(work, actions=f"{saved.setup.seed} {moves}", choices=len(moves))
    return _with_actions(work, task, saved)


def _among_namesakes(tasks: list[Task], played: str, file: str) -> Task | None:
    """Choose between missions of one title, by the name in the save or else by that of its file."""
    for task in tasks:
        if task.name == played:
            return task
    in_name = [
        task for task in tasks if any(f"{name}-" in PurePosixPath(file).name for name in names_of(task))
    ]
    return max(in_name, key=lambda task: len(task.name), default=None)


def names_of(task: Task) -> set[str]:
    """Return what the names of a mission's hand-ins start with. A bundled one's leave out its number."""
    return {task.name, name_of(task.path.absolute()).removeprefix("own-")}


def _with_actions(work: Work, task: Task, saved: SavedSession) -> Work:
    """Add a hash of all that marking would replay, so that equal hashes earn equal marks."""
    from_start = sum(line.get("times", 1) for line in task.mission.start if line["do"] != "go")
    steps = []
    commands = []
    for entry in saved.log[: saved.now.done]:
        command = entry.command
        steps.append(entry.step)
        commands.append((command.verb, digest(command.arguments), command.side, command.in_place))
    actions = hashlib.sha256(repr((steps, commands, saved.now.step)).encode()).hexdigest()
    runs = {(command, len(list(repeats))) for command, repeats in groupby(commands[from_start:])}
    return replace(work, actions=actions, choices=len(runs))
