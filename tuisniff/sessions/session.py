"""A lab that can be rewound."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from time import perf_counter
from weakref import proxy

import numpy as np

from tuisniff.core.errors import UserError, refusing_misfits
from tuisniff.core.state import freeze, frozen
from tuisniff.labkit.commands import Command
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.registry import LabEntry
from tuisniff.labkit.sketch import Sketch
from tuisniff.labkit.view import Look
from tuisniff.models.custom.files import Untrusted, muted
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions.memory import SnapshotBudget
from tuisniff.sessions.notes import Note, Notes
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides
from tuisniff.sessions.timeline import START, Entry, Future, Moment, Snapshot, Timeline
from tuisniff.sessions.undo import Change, UndoStack


class Session:
    """The clock only decides how steps are batched and where snapshots fall. No result depends on it."""

    def __init__(self, setup: Setup) -> None:
        self.sides = Sides(setup)
        self.timeline = Timeline()
        self.notes = Notes()
        self.now = START
        self.goal: Moment | None = None  # where an unfinished seek is heading
        self.changes = UndoStack()
        self.memory = SnapshotBudget()
        self.drifts: list[int] = []  # steps at which recomputing missed a saved snapshot
        self.name = self.notice = ""
        self.revision = 0  # it rises whenever there is something new to save
        self.edited = False  # whether anything was done, rather than only watched
        self._sketches: dict[tuple[int, ...], Sketch] = {}
        self._batch = 1
        self._wary_until = 0
        self._resting = True
        self._departure: Snapshot | None = None
        self._woken_to = START

    @classmethod
    def resume(cls, saved: SavedSession) -> "Session":
        """Go on from a save. Nothing is recomputed."""
        for script in saved.setup.scripts.values():
            if not script.may_run():
                raise Untrusted(script)
        # A lab is built before its values are checked, and must not warn of those that will be refused.
        with refusing_misfits("the saved session cannot be opened"), np.errstate(all="ignore"):
            session = cls(saved.setup)
            session.sides.check(snapshot.state for snapshot in saved.snapshots if snapshot.saved)
            session.timeline = Timeline(list(saved.log), list(saved.snapshots), saved.end)
            session._return_to(session.timeline.around(saved.now)[0] if saved.now > START else None)
        session.name = saved.name
        session.notes = Notes(saved.notes)
        session.notice = saved.notice
        session.drawings = saved.drawings
        return session

    @property
    def lab(self) -> Lab:
        return self.sides.labs[0]

    @property
    def entry(self) -> LabEntry:
        return self.sides.entry

    @property
    def sketch(self) -> Sketch:
        """The drawing pad. Each shape of grid has its own, so that changing the shape loses nothing."""
        return self._sketch(self.lab.source.pad_shape)

    def _sketch(self, shape: tuple[int, ...]) -> Sketch:
        if shape not in self._sketches:
            self._sketches[shape] = Sketch(shape, self.entry.view_class.BRUSH)
        return self._sketches[shape]

    @property
    def drawings(self) -> tuple[np.ndarray, ...]:
        """Copies of whatever is on the pads, the one in view first."""
        drawn = [frozen(s.values.copy()) for s in self._sketches.values() if (s.values > -1).any()]
        return tuple(sorted(drawn, key=lambda drawing: drawing.shape != self.lab.source.pad_shape))

    @drawings.setter
    def drawings(self, drawings: tuple[np.ndarray, ...]) -> None:
        for drawing in drawings:
            self._sketch(drawing.shape).values = drawing.copy()

    @property
    def in_past(self) -> bool:
        return self.now < self.timeline.end

    @property
    def waiting(self) -> bool:
        """Whether the next step needs input that has not arrived. Only a live session ever waits."""
        return False

    @property
    def can_sleep(self) -> bool:
        """Whether the labs can be let go of while it is set aside, and found again by a seek."""
        return self.allows("rewind")

    def as_saved(self) -> SavedSession:
        self._remember()
        timeline = self.timeline
        thumbnail = self.sides.board.view(Look()).thumbnail()
        parts = tuple(timeline.log), tuple(timeline.snapshots), self.now, timeline.end
        return SavedSession(
            self.sides.setup, *parts, thumbnail, self.name, drawings=self.drawings, notes=dict(self.notes)
        )

    def twin(self, setup: Setup) -> "Session":
        """One of the same kind, at the start of another setup."""
        return Session(setup)

    def allows(self, control: str) -> bool:
        """Whether a verb, a parameter, `go` or `rewind` may be used. Only a mission forbids any."""
        return True

    def require(self, *controls: str) -> None:
        for control in controls:
            if not self.allows(control):
                raise UserError(
                    f"this mission does not allow {control.replace('_', ' ')}; ‹g› shows what it does"
                )

    # Making history.

    def do(self, *commands: Command) -> str:
        """Carry out commands, as one thing to undo. In the past they start a new future."""
        self.goal = None
        label = ""
        for index, command in enumerate(commands):
            self.require(*(command.arguments if command.verb == "tune" else [command.verb]))
            began = perf_counter()
            with self._recovering():
                label = self.sides.apply(command)
            if index == 0:
                self._fork(label)
            self.timeline.log.append(Entry(self.now.step, self.sides.step, command, label))
            self.timeline.end = Moment(self.sides.step, self.now.done + 1)
            self._batch = 1  # the learner may now be a far slower one
            self._arrive(self.timeline.end, began)
        return label

    def advance(self, steps: float, seconds: float = inf) -> int:
        """Keep going, through the recorded future and then on, for `steps` or until `seconds` are up.

        Return how many steps were taken.
        """
        self.require("go")
        start = self.now.step
        deadline = perf_counter() + seconds
        self.goal = None
        while (left := start + steps - self.now.step) > 0:
            if self.in_past:
                self._replay(self.timeline.end, int(min(left, self._batch)))
            else:
                if self._resting:
                    self._fork("Keep going")
                    self._resting = False
                self._run(int(min(left, self._batch)))
            if perf_counter() > deadline:
                break
        return self.now.step - start

    def rest(self) -> None:
        """Mark a pause: steps taken after it are undone apart from what came before."""
        self._resting = True

    def note(self, text: str, answer: str = "") -> None:
        """Write the note at this moment or, with no text, delete it."""
        label = f"{'Write' if text else 'Delete'} the note at step {self.now.step:,}"
        self.changes.push(self._put(label, self.now, Note(text, answer) if text else None))
        self.rest()

    def _put(self, label: str, moment: Moment, note: Note | None) -> Change:
        old = self.notes.pop(moment, None)
        if note:
            self.notes[moment] = note
        self.edited = True
        self.revision = self.revision + 1
        session = proxy(self)
        return Change(label, lambda: session._put(label, moment, old), of_file=True)

    def _fork(self, label: str) -> None:
        replaced = self.timeline.exchange(Future(self.now, self.now))
        self.edited = True
        self.changes.push(self._change(label, replaced, self.now, self.notes.exchange(self.now, {})))

    def _change(self, label: str, future: Future, moment: Moment, notes: dict[Moment, Note]) -> Change:
        session = proxy(self)  # it holds its changes, and a cycle would keep its snapshots in memory
        return Change(label, lambda: session._revert(label, future, moment, notes), future.snapshots)

    def _revert(self, label: str, future: Future, moment: Moment, notes: dict[Moment, Note]) -> Change:
        self._remember()
        replaced = self.timeline.exchange(future)
        unnoted = self.notes.exchange(future.fork, notes)
        inverse = self._change(label, replaced, self.now, unnoted)
        if self.now > future.fork:  # the lab's present state is no longer on the timeline
            self._return_to(self.timeline.around(moment)[0])
        self.aim(moment)
        self._departure = None
        return inverse

    # Moving through it.

    def aim(self, goal: Moment) -> None:
        """Start a seek. `pursue` finishes it."""
        self.require("rewind")
        if self.goal is None:
            self._departure = self._remember()
        nearest = self.timeline.around(goal)[0]
        if goal < self.now or (nearest and nearest.moment > self.now):
            self._return_to(nearest)
        self.goal = None if self.now == goal else goal
        self.rest()
        self.revision += 1

    def pursue(self, seconds: float = inf) -> None:
        deadline = perf_counter() + seconds
        while self.goal is not None and perf_counter() < deadline:
            goal = self.goal
            self.goal = None  # a log that cannot be replayed ends the seek
            self._replay(goal, self._batch)
            self.goal = None if self.now == goal else goal

    def seek(self, goal: Moment) -> None:
        self.aim(goal)
        self.pursue()

    def cancel_seek(self) -> None:
        if self.goal is not None and self._departure is not None:
            self._return_to(self._departure)
        self.goal = None

    def next_command(self) -> Entry | None:
        """The next logged command, if the session is in the past."""
        return self.timeline.log[self.now.done] if self.now.done < len(self.timeline.log) else None

    def replay_command(self) -> None:
        """Carry out the next logged command, which must be due at this very step."""
        self._replay(self.timeline.end, 1)

    def recompute(self, progress: Callable[[int], object] = lambda step: None) -> None:
        """Play the whole timeline from its setup. `drifts` then lists the snapshots that it missed."""
        self._return_to(None)
        self.memory.paused = True  # or a saved snapshot could be thinned away before it is compared
        while self.in_past:
            self._replay(self.timeline.end, self._batch)
            progress(self.now.step)
        self.memory.paused = False

    def _replay(self, goal: Moment, most: int) -> None:
        """One logged command, or up to `most` steps, towards `goal`."""
        entry = self.next_command()
        ahead = self.timeline.around(self.now)[1]
        if entry and entry.step == self.now.step:
            began = perf_counter()
            with self._recovering(), refusing_misfits(f"the log cannot be replayed past step {entry.step:,}"):
                self.sides.apply(entry.command, replaying=True)
                if self.sides.step != entry.end:
                    raise UserError("it miscounts the steps")
            self._batch = 1
            self._arrive(Moment(entry.end, self.now.done + 1), began)
        else:
            stops = (
                goal.step,
                self.now.step + most,
                entry.step if entry else inf,
                ahead.moment.step if ahead else inf,
            )
            self._run(int(min(stops)) - self.now.step)
        if ahead and ahead.saved and ahead.moment == self.now:
            recomputed = self.sides.digest()
            self._return_to(ahead)
            if self.sides.digest() != recomputed:
                self.drifts.append(self.now.step)

    def _run(self, steps: int) -> None:
        began = perf_counter()
        steps = 1 if self.now.step < self._wary_until else steps
        try:
            with self._recovering():
                self.sides.advance(steps)
        except Mistake as mistake:
            if steps == 1 or mistake.endless:
                raise
            self._wary_until = self.now.step + steps  # go again, to stop just before the very step
            return
        # Aim at batches of 4 ms: long enough to be efficient, and short enough for keys to get in.
        self._batch = max(min(int(steps * 0.004 / (perf_counter() - began + 1e-9)), 2 * self._batch), 1)
        moment = Moment(self.sides.step, self.now.done)
        self.timeline.end = max(self.timeline.end, moment)
        self._arrive(moment, began)

    @contextmanager
    def _recovering(self) -> Iterator[None]:
        """A user's code may fail halfway through a step, so the moment before it is computed again."""
        try:
            yield
        except Mistake:
            now = self.now
            with muted():
                self._return_to(self.timeline.around(now)[0])
                while self.now < now:
                    self._replay(now, self._batch)
            self._remember()
            raise

    def _arrive(self, moment: Moment, began: float) -> None:
        self.now = moment
        self.revision += 1
        if (
            self.memory.due(perf_counter() - began) and not self.sides.background_job()
        ):  # it would have to wait
            self._remember()

    # Snapshots.

    def _remember(self) -> Snapshot:
        """A snapshot of this moment, taken now if there is none."""
        began = perf_counter()
        nearest = self.timeline.around(self.now)[0]
        if nearest and nearest.moment == self.now:
            return nearest
        snapshot = Snapshot(self.now, freeze(self.sides.state(), nearest.state if nearest else {}))
        self.timeline.add(snapshot)
        self._thin()
        self.memory.taken(perf_counter() - began)
        return snapshot

    def sleep(self) -> None:
        """Let go of the labs, until `wake`. What is left are snapshots, which can be thinned."""
        self._woken_to = self.goal or self.now
        self._remember()
        self.goal = self._departure = None
        self.sides.labs.clear()

    def wake(self) -> None:
        """Build the labs again, and set out for the moment that the session was left at."""
        if not self.sides.labs:
            self._return_to(None)
            self.aim(self._woken_to)

    def limit_memory(self, budget: int) -> None:
        self.memory.budget = budget
        if self.timeline.snapshots or self.changes.snapshots():  # a lab's state may not be built yet
            self._thin()

    def _thin(self) -> None:
        self.memory.thin(self.timeline, self.changes.snapshots(), self.now, self.sides.state())

    def _return_to(self, snapshot: Snapshot | None) -> None:
        if snapshot is None:
            self.sides = Sides(self.sides.setup)
            self.now = START
        else:
            self.sides.restore(snapshot.state)
            self.now = snapshot.moment
        self._batch = 1
        self.memory.restored()
