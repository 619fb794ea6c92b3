"""What the user did and when, with snapshots to return to."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tuisniff.core.state import State
from tuisniff.labkit.commands import Command


class Moment(NamedTuple):
    """A point in a session. Several can share a step, since some commands take none."""

    step: int
    done: int  # how many commands have been carried out


START = Moment(0, 0)


@dataclass(frozen=True, eq=False)
class Entry:
    """A logged command. Between entries the lab kept going, so a long run adds nothing to the log."""

    step: int
    end: int  # `step`, or one more
    command: Command
    label: str
    dormant: State = field(default_factory=dict)  # values that it set, and an edited rule has no room for


@dataclass(frozen=True, eq=False)
class Snapshot:
    moment: Moment
    state: State
    saved: bool = False  # it came from a file, so it is the truth even where recomputing gives another state

    @cached_property
    def arrays(self) -> dict[int, int]:
        """The size of each array, by identity, since snapshots share them."""
        return {id(value): value.nbytes for value in self.state.values() if isinstance(value, np.ndarray)}


@dataclass
class Future:
    """All of a timeline that lies after one moment."""

    fork: Moment
    end: Moment
    log: list[Entry] = field(default_factory=list)
    snapshots: list[Snapshot] = field(default_factory=list)


@dataclass
class Timeline:
    log: list[Entry] = field(default_factory=list)
    snapshots: list[Snapshot] = field(default_factory=list)  # in order
    end: Moment = START

    def moment_at(self, step: int) -> Moment:
        """The last moment of a step, or of the nearest step that there is."""
        step = min(max(step, 0), self.end.step)
        return Moment(step, bisect_right(self.log, step, key=lambda entry: entry.end))

    def nearest(self, moment: Moment) -> Moment:
        """`moment` if it lies on this timeline, or else the last moment of its step."""
        last = self.moment_at(moment.step)
        first = bisect_left(self.log, last.step, key=lambda entry: entry.step)
        return moment if moment.step == last.step and first <= moment.done <= last.done else last

    def around(self, moment: Moment) -> tuple[Snapshot | None, Snapshot | None]:
        """The last snapshot up to `moment`, and the first one after it."""
        index = bisect_right(self.snapshots, moment, key=lambda snapshot: snapshot.moment)
        before = self.snapshots[index - 1] if index else None
        return before, self.snapshots[index] if index < len(self.snapshots) else None

    def add(self, snapshot: Snapshot) -> None:
        insort(self.snapshots, snapshot, key=lambda snapshot: snapshot.moment)

    def exchange(self, future: Future) -> Future:
        """Put `future` in place of what follows its fork, and return that."""
        fork = future.fork
        kept = bisect_right(self.snapshots, fork, key=lambda snapshot: snapshot.moment)
        replaced = Future(fork, self.end, self.log[fork.done :], self.snapshots[kept:])
        self.log[fork.done :] = future.log
        self.snapshots[kept:] = future.snapshots
        self.end = future.end
        return replaced

    def marks(self, places: int) -> list[tuple[int, bool]]:
        """Which of so many even places hold a command, and whether one there did more than take a step."""
        scale = (places - 1) / max(self.end.step, 1)
        edges = [
            bisect_left(self.log, (place - 0.5) / scale, key=lambda entry: entry.step)
            for place in range(places)
        ]
        runs = (self.log[first:last] for first, last in pairwise([*edges, len(self.log)]))
        return [
            (place, any(entry.step == entry.end for entry in run)) for place, run in enumerate(runs) if run
        ]

    def landmark(self, step: int, direction: int) -> int:
        """A tenth of the way on from `step`, or sooner where the user changed something."""
        limit = step + direction * max(self.end.step // 10, 1)
        between = range(min(step, limit) + 1, max(step, limit))
        marks = [entry.step for entry in self.log if entry.step == entry.end and entry.step in between]
        return min(marks, key=lambda mark: abs(mark - step), default=limit)


def least_needed(snapshots: list[Snapshot], step: int) -> int:
    """The index of the snapshot to drop first. It leaves gaps that grow with the distance from `step`.

    The first and the last are dropped only when no other is left.
    """
    if len(snapshots) < 3:
        return 0
    steps = np.array([snapshot.moment.step for snapshot in snapshots], float)
    return 1 + int(np.argmin((steps[2:] - steps[:-2]) / (np.abs(steps[1:-1] - step) + 1000)))


def weigh(snapshots: Iterable[Snapshot], free: Iterable[int] = ()) -> int:
    """The bytes that snapshots hold between them, less the arrays whose identities are in `free`."""
    sizes: dict[int, int] = {}
    for snapshot in snapshots:
        sizes |= snapshot.arrays
    for identity in free:
        sizes.pop(identity, None)
    return sum(sizes.values())
