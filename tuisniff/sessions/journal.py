"""A session's history as a list of rows, which can be edited and written back.

The timeline is the log of the user's commands, between which the lab kept going. A moment is a point on it: a
step, and the number of commands that are `done`. The command `pick` chooses a stimulus, such as a pattern,
`linger` shows it to the learner, and `tune` sets parameters. A note is a remark on a moment.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from tuisniff.labkit.commands import Command
from tuisniff.labkit.sketch import BLANK
from tuisniff.sessions.notes import Note
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import Future, LogEntry, Moment

ADVICE = re.compile(r"(, comes next)?[:;] [^“”]*‹.*")  # the end of a label that says what to press next


@dataclass(frozen=True)
class Row:
    """One action as the user thinks of it: a run of steps, or commands that belong together.

    Those are one command that was repeated, the notches of one parameter, or a pick with the lingers after
    it.
    """

    entries: tuple[LogEntry, ...] = ()  # whose own step numbers are of no account here
    run: int = 0  # the steps for which the lab kept going, if there are no entries
    note: Note | None = None  # on the moment at which it ends

    @property
    def commands(self) -> list[Command]:
        return [entry.command for entry in self.entries]

    @property
    def steps(self) -> int:
        return self.run + sum(entry.takes_step for entry in self.entries)

    @property
    def last_pick(self) -> LogEntry | None:
        """The entry that chose what its lingers show."""
        return next((entry for entry in reversed(self.entries) if entry.command.verb == "pick"), None)

    @property
    def is_tuning(self) -> bool:
        return bool(self.entries) and self.entries[0].command.verb in ("tune", "compare")

    @property
    def times(self) -> int:
        """How often it is done: its steps of keeping going, its lingers, or its repeats of a command."""
        if self.run or self.last_pick:
            return self.steps
        return 1 if self.is_tuning else len(self.entries)

    @property
    def words(self) -> str:
        """What it does, less how many times."""
        if not self.entries:
            return "Keep going"
        pick = self.last_pick
        label = ADVICE.sub("", (pick or self.entries[-1]).label)
        if pick and (named := re.fullmatch(r"\w+ (\d+) is “?(.*?)”?", label)):
            label = f"#{named[1]} {named[2]}"
            return label if self.steps else f"Turn to {label}"
        if self.commands[-1].verb in ("show", "paint", "wipe"):
            return (
                f"{self.commands[-1].verb.capitalize()} {_describe(self.commands[-1].arguments['picture'])}"
            )
        return label.replace("Started afresh with ", "Afresh, ")

    @property
    def count(self) -> str:
        """How many times, in a few characters, or nothing if that goes without saying."""
        if self.run:
            return f"{self.run:,}"
        is_worth_saying = self.times > 1 or (self.times == 1 and self.last_pick)
        return f"×{self.times:,}" if is_worth_saying else ""

    def takes(self, command: Command) -> bool:
        """Return whether a command that comes next belongs in this row."""
        if not self.entries or self.note:
            return False
        last = self.entries[-1].command
        if last.verb == "pick":
            return command.verb in ("pick", "linger")
        if last.verb == "tune" == command.verb:
            return last.arguments.keys() == command.arguments.keys() and last.side == command.side
        return _same(last, command)


def _describe(picture: np.ndarray) -> str:
    """Tell one drawing from another, by how many cells are inked and the column and row of the first."""
    inked = np.argwhere(np.atleast_2d(picture) > BLANK)
    if not len(inked):
        return "a blank"
    row, column = inked[0, -2:] + 1
    return f"a dot at {column},{row}" if len(inked) == 1 else f"{len(inked):,} dots from {column},{row}"


def _same(one: Command, other: Command) -> bool:
    if (one.verb, one.side) != (other.verb, other.side) or one.arguments.keys() != other.arguments.keys():
        return False
    return all(np.array_equal(value, other.arguments[name]) for name, value in one.arguments.items())


def grouped(entries: Sequence[LogEntry]) -> list[Row]:
    """Return the rows of commands that follow one another with no run between."""
    groups: list[list[LogEntry]] = []
    for entry in entries:
        if groups and Row((groups[-1][-1],)).takes(entry.command):
            groups[-1].append(entry)
        else:
            groups.append([entry])
    return [Row(tuple(group)) for group in groups]


def rows_of(session: Session, start: Moment, end: Moment, cut: Moment | None = None) -> list[Row]:
    """Return the history between two moments. A row also ends at each note, and at `cut`."""
    stops = sorted(moment for moment in {*session.notes, cut or end, end} if start < moment <= end)
    rows = []
    for stop in stops:
        *others, last = _rows_between(session.timeline.log, start, stop)
        rows += [*others, replace(last, note=session.notes.get(stop))]
        start = stop
    return rows


def _rows_between(log: list[LogEntry], start: Moment, end: Moment) -> Iterator[Row]:
    step = start.step
    adjacent: list[LogEntry] = []
    for entry in log[start.done : end.done]:
        if entry.step > step:
            yield from grouped(adjacent)
            yield Row(run=entry.step - step)
            adjacent = []
        adjacent.append(entry)
        step = entry.end
    yield from grouped(adjacent)
    if end.step > step:
        yield Row(run=end.step - step)


def boundaries(rows: Sequence[Row], start: Moment) -> list[Moment]:
    """Return `start`, and then the moment at which each row ends."""

    def after(moment: Moment, row: Row) -> Moment:
        return Moment(moment.step + row.steps, moment.done + len(row.entries))

    return list(accumulate(rows, after, initial=start))


def future_of(rows: Sequence[Row], fork: Moment) -> tuple[Future, dict[Moment, Note]]:
    """Return rows as the history that follows a moment, with its notes. None of it is computed yet."""
    moments = boundaries(rows, fork)
    log = []
    notes = {}
    for row, start, end in zip(rows, moments, moments[1:], strict=False):
        step = start.step
        for entry in row.entries:
            log.append(replace(entry, step=step, end=step + entry.takes_step))
            step += entry.takes_step
        if row.note:
            notes[end] = row.note
    return Future(fork, moments[-1], log), notes
