"""Moving labs along a timeline: forwards by computing, and backwards by restoring a snapshot.

The clock decides only how steps are batched and where snapshots fall. No result depends on it.

A lab is a learner with its inputs, and `Sides` holds one, or two that are compared. The timeline has the log
of the user's commands, and snapshots of the labs' state. A `Moment` is a step and the number of commands that
are `done`. A seek is a move to another moment, which can be carried out a little at a time. A `Mistake` is an
error in a user's own learning rule.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import inf
from time import perf_counter

from tuisniff.core.errors import UserError, refusing_bad_data
from tuisniff.core.state import freeze
from tuisniff.labkit.commands import Command
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions.memory import SnapshotBudget
from tuisniff.sessions.referee import Referee
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides
from tuisniff.sessions.timeline import START, LogEntry, Moment, Snapshot, Timeline

BATCH_SECONDS = 0.004  # long enough to be efficient, and short enough for keys to get in
UNHURRIED_BATCHES = 6  # how many such batches are taken as one, when no key is waiting for them


class Playhead:
    """Holds the labs as they are at one moment of a timeline, and takes them to any other."""

    def __init__(self, setup: Setup, timeline: Timeline) -> None:
        self.sides = Sides(setup)
        self.timeline = timeline
        self.memory = SnapshotBudget(timeline)  # decides when to take snapshots, and which to drop
        self.referee = Referee()  # is told of all progress, so that a mission can judge it
        self.now = START
        self.goal: Moment | None = None  # where an unfinished seek is heading
        self.departure: Snapshot | None = None  # where cancelling that seek goes back to
        self.drifts: list[int] = []  # steps at which the recomputed state differed from a saved snapshot
        self.arrivals = 0  # how many commands and batches of steps have been carried out
        self._batch = 1  # the most steps to take at once
        self._single_steps_until = 0  # a user's code is known to fail before this step

    @property
    def in_past(self) -> bool:
        """Whether the timeline has recorded history after the present moment."""
        return self.now < self.timeline.end

    # Seeking.

    def aim(self, goal: Moment) -> None:
        """Start a seek, by leaping to the last snapshot before `goal` if that helps. `pursue` finishes it."""
        if self.goal is None:
            self.departure = self.take_snapshot()
        nearest = self.timeline.snapshot_before(goal)
        if goal < self.now or (nearest and nearest.moment > self.now):
            self.restore(nearest)
        self.head_for(goal)

    def head_for(self, goal: Moment) -> None:
        """Start a seek that replays all the way to a later moment, and takes no snapshot to go back to."""
        self.goal = None if self.now == goal else goal

    def pursue(self, seconds: float = inf) -> None:
        """Go on with the seek, if there is one, until it arrives or `seconds` are up."""
        deadline = perf_counter() + seconds
        while self.goal is not None and perf_counter() < deadline:
            goal = self.goal
            try:
                self.replay(goal)
            except BaseException:
                self.goal = None  # a log that cannot be replayed ends the seek
                raise
            self.head_for(goal)

    def cancel_seek(self) -> None:
        """End the seek, and go back to where it started."""
        if self.goal is not None and self.departure is not None:
            self.restore(self.departure)
        self.goal = None

    def recompute(self, progress: Callable[[int], object]) -> None:
        """Play the whole timeline from its setup, and tell `progress` each step that is reached."""
        self.restore(None)
        self.memory.paused = True  # or a saved snapshot could be thinned away before it is compared
        while self.in_past:
            self.replay(self.timeline.end)
            progress(self.now.step)
        self.memory.paused = False

    # Replaying the log.

    def next_command(self) -> LogEntry | None:
        """Return the next logged command, if there is one after this moment."""
        log = self.timeline.log
        return log[self.now.done] if self.now.done < len(log) else None

    def replay_command(self) -> None:
        """Carry out the next logged command, which must be due at this very step."""
        self.replay(self.timeline.end, 1)

    def replay(self, goal: Moment, most: float = inf) -> None:
        """Go towards `goal` by one logged command, or by one batch of up to `most` steps."""
        entry = self.next_command()
        ahead = self.timeline.snapshot_after(self.now)
        if entry and entry.step == self.now.step:
            self._replay_entry(entry)
        else:
            stop = min(goal.step, entry.step if entry else inf, ahead.moment.step if ahead else inf)
            self.run(min(stop - self.now.step, most))
        if ahead and ahead.saved and ahead.moment == self.now:  # `saved`: it came from a file
            self._rejoin(ahead)

    def _replay_entry(self, entry: LogEntry) -> None:
        """Carry out a logged command again, and check that it ends at the step that the log gives."""
        began = perf_counter()
        failure = f"“{entry.label:.60}”, at step {entry.step:,}, cannot be replayed"
        with self._recovering(), refusing_bad_data(failure):
            label = self.sides.apply(entry.command, replaying=True)
            if self.sides.step != entry.end:
                raise UserError("it miscounts the steps")
        if label != entry.label:  # the history before it has been edited
            self.timeline.log[self.now.done] = replace(entry, label=label)
        self._batch = 1
        self._arrive(Moment(entry.end, self.now.done + 1), began)

    def _rejoin(self, saved: Snapshot) -> None:
        """Replace the recomputed state with the one from a file, and note a drift if they differ."""
        recomputed = self.sides.digest()  # a hash of the state
        self.restore(saved)
        if self.sides.digest() != recomputed:
            self.drifts.append(self.now.step)

    # Computing.

    def carry_out(self, command: Command, before_logging: Callable[[str], None] | None = None) -> str:
        """Apply a new command, make it the end of the timeline, and return its label, which says what it did.

        `before_logging` is given the label once the command has worked. It must clear any recorded future.
        """
        began = perf_counter()
        with self._recovering():
            label = self.sides.apply(command)
        if before_logging:
            before_logging(label)
        self.timeline.log.append(LogEntry(self.now.step, self.sides.step, command, label))
        self.timeline.end = Moment(self.sides.step, self.now.done + 1)
        self._batch = 1  # the learner may now be a far slower one
        self._arrive(self.timeline.end, began)
        return label

    def rehearse(self, commands: Sequence[Command]) -> tuple[LogEntry, ...]:
        """Apply commands only to learn their entries for the log, and then put the labs back as they were."""
        before = self.take_snapshot()
        entries = []
        try:
            with muted():
                for command in commands:
                    step = self.sides.step
                    label = self.sides.apply(command)
                    entries.append(LogEntry(step, self.sides.step, command, label))
        finally:
            self.restore(before)
        return tuple(entries)

    def run(self, most: float, unhurried: bool = False) -> None:
        """Take one batch of up to `most` steps, and lengthen the timeline if they pass its end."""
        began = perf_counter()
        batch = self._batch * UNHURRIED_BATCHES if unhurried and self._batch > 1 else self._batch
        steps = 1 if self.now.step < self._single_steps_until else int(min(most, batch))
        try:
            with self._recovering():
                self.sides.advance(steps)
        except Mistake as mistake:
            if steps == 1 or mistake.endless:  # `endless`: the code was interrupted for taking too long
                raise
            self._single_steps_until = self.now.step + steps  # go again, to stop just before the very step
            return
        self._resize_batch(steps, perf_counter() - began)
        moment = Moment(self.sides.step, self.now.done)
        self.timeline.end = max(self.timeline.end, moment)
        self._arrive(moment, began)

    def _resize_batch(self, steps: int, seconds: float) -> None:
        """Fit the next batch to `BATCH_SECONDS`, given how long the last one took. It at most doubles."""
        fitting = int(steps * BATCH_SECONDS / (seconds + 1e-9))
        self._batch = max(min(fitting, 2 * self._batch), 1)

    @contextmanager
    def _recovering(self) -> Iterator[None]:
        """If a user's code or a step fails in the context, put the labs back, and raise the error.

        The failure may have left a step half done, so the present moment is recomputed from a snapshot.
        """
        try:
            yield
        except Exception as error:
            now = self.now
            if not isinstance(error, Mistake) and self.sides.step == now.step:
                raise
            with muted():  # so that the rule does not print its output twice
                self.restore(self.timeline.snapshot_before(now))
                while self.now < now:
                    self.replay(now)
            self.take_snapshot()
            raise

    def _arrive(self, moment: Moment, began: float) -> None:
        """Make `moment` the present, take a snapshot if one is due, and tell the referee.

        `began` is the `perf_counter` time at which the work that led here started.
        """
        by_command = moment.done > self.now.done
        self.now = moment
        self.arrivals += 1
        # A snapshot would have to wait for a background job.
        if self.memory.due(perf_counter() - began) and not self.sides.background_job():
            self.take_snapshot()
        self.referee.on_arrival(by_command)

    # Snapshots.

    def take_snapshot(self) -> Snapshot:
        """Return the snapshot of this moment, and take it first if there is none."""
        began = perf_counter()
        nearest = self.timeline.snapshot_before(self.now)
        if nearest and nearest.moment == self.now:
            return nearest
        # `freeze` copies the state, but shares each unchanged array with the earlier snapshot.
        snapshot = Snapshot(self.now, freeze(self.sides.state(), nearest.state if nearest else {}))
        self.timeline.add(snapshot)
        self.memory.thin(self.now, self.sides.state())
        self.memory.count_snapshot(perf_counter() - began)
        return snapshot

    def restore(self, snapshot: Snapshot | None) -> None:
        """Put the labs back as a snapshot has them or, given None, as they were at the start."""
        if snapshot is None:
            self.sides = Sides(self.sides.setup)
            self.now = START
        else:
            self.sides.restore(snapshot.state)
            self.now = snapshot.moment
        self._batch = 1
        self.memory.count_restore()
