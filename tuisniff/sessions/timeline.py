"""What the user did and when, with snapshots to return to.

A session is an experiment that advances in steps, each of which shows an input to a learner. A command is an
action of the user's. Some take one step, such as showing a drawing, and others take none, such as changing a
setting. A snapshot is a copy of the experiment's state, from which later moments can be recomputed.
"""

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
NEARBY = 1000  # steps from the present, within which snapshots are kept about equally dense


@dataclass(frozen=True, eq=False)
class LogEntry:
    """A logged command. Between entries the lab kept going, so a long run adds nothing to the log."""

    step: int
    end: int  # the step after it: `step`, or one more
    command: Command
    label: str  # a few words on what it did
    dormant: State = field(default_factory=dict)  # values that it set, which an edited rule cannot take

    @property
    def takes_step(self) -> bool:
        return self.end != self.step


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The state at one moment of the experiment's learner, or of both if two are compared."""

    moment: Moment
    state: State
    saved: bool = False  # it came from a file, so it is the truth even where recomputing gives another state

    @cached_property
    def arrays(self) -> dict[int, int]:
        """The bytes in each array of the state, by the array's `id`, since snapshots share arrays."""
        return {id(value): value.nbytes for value in self.state.values() if isinstance(value, np.ndarray)}


@dataclass
class Future:
    """All of a timeline that lies after one moment."""

    fork: Moment  # the moment that it follows
    end: Moment
    log: list[LogEntry] = field(default_factory=list)
    snapshots: list[Snapshot] = field(default_factory=list)


@dataclass
class Timeline:
    """The commands of a session in order, its snapshots, and how far it has got."""

    log: list[LogEntry] = field(default_factory=list)
    snapshots: list[Snapshot] = field(default_factory=list)  # in order
    end: Moment = START

    def moment_at(self, step: int) -> Moment:
        """Return the last moment of a step, or of the nearest step that there is."""
        step = min(max(step, 0), self.end.step)
        return Moment(step, bisect_right(self.log, step, key=lambda entry: entry.end))

    def nearest(self, moment: Moment) -> Moment:
        """Return `moment` if it lies on this timeline, or else the last moment of its step."""
        last = self.moment_at(moment.step)
        done_before = bisect_left(self.log, last.step, key=lambda entry: entry.step)
        if moment.step == last.step and done_before <= moment.done <= last.done:
            return moment
        return last

    def snapshot_before(self, moment: Moment) -> Snapshot | None:
        """Return the last snapshot that is at or before `moment`."""
        count = self._snapshots_up_to(moment)
        return self.snapshots[count - 1] if count else None

    def snapshot_after(self, moment: Moment) -> Snapshot | None:
        """Return the first snapshot that is later than `moment`."""
        count = self._snapshots_up_to(moment)
        return self.snapshots[count] if count < len(self.snapshots) else None

    def _snapshots_up_to(self, moment: Moment) -> int:
        return bisect_right(self.snapshots, moment, key=lambda snapshot: snapshot.moment)

    def add(self, snapshot: Snapshot) -> None:
        insort(self.snapshots, snapshot, key=lambda snapshot: snapshot.moment)

    def exchange(self, future: Future) -> Future:
        """Replace all that follows `future.fork` with `future`, and return the part that was replaced."""
        fork = future.fork
        kept = self._snapshots_up_to(fork)
        replaced = Future(fork, self.end, self.log[fork.done :], self.snapshots[kept:])
        self.log[fork.done :] = future.log
        self.snapshots[kept:] = future.snapshots
        self.end = future.end
        return replaced

    def marks(self, places: int) -> list[tuple[int, bool]]:
        """Spread the timeline over `places` cells of a bar, and list the cells that hold a command.

        Each item is the cell's index, and whether any command there took no step, as a change of setting
        does.
        """
        places_per_step = (places - 1) / max(self.end.step, 1)
        first_steps = [(place - 0.5) / places_per_step for place in range(places)]
        edges = [bisect_left(self.log, step, key=lambda entry: entry.step) for step in first_steps]
        marks = []
        for place, (first, last) in enumerate(pairwise([*edges, len(self.log)])):
            if entries := self.log[first:last]:
                marks.append((place, any(not entry.takes_step for entry in entries)))
        return marks

    def landmark(self, step: int, direction: int) -> int:
        """Return the step to jump to from `step`, forwards if `direction` is 1 and backwards if it is -1.

        It is a tenth of the timeline away, or nearer if a command that took no step lies between.
        """
        limit = step + direction * max(self.end.step // 10, 1)
        between = range(min(step, limit) + 1, max(step, limit))
        changes = [entry.step for entry in self.log if not entry.takes_step and entry.step in between]
        return min(changes, key=lambda change: abs(change - step), default=limit)


def least_needed(snapshots: list[Snapshot], step: int) -> int:
    """Return the index of the snapshot to drop first. The gaps left grow with the distance from `step`.

    The first and the last are dropped only when no other is left.
    """
    if len(snapshots) < 3:
        return 0
    steps = np.array([snapshot.moment.step for snapshot in snapshots], float)
    gaps_if_dropped = steps[2:] - steps[:-2]
    distances = np.abs(steps[1:-1] - step)
    return 1 + int(np.argmin(gaps_if_dropped / (distances + NEARBY)))


def weigh(snapshots: Iterable[Snapshot], free: Iterable[int] = ()) -> int:
    """Return the bytes that snapshots hold between them, less the arrays whose `id` is in `free`."""
    sizes: dict[int, int] = {}
    for snapshot in snapshots:
        sizes |= snapshot.arrays
    for identity in free:
        sizes.pop(identity, None)
    return sum(sizes.values())
