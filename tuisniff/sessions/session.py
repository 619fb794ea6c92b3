"""A lab with its history, which can be rewound, undone and saved.

A lab is a learner with its source of inputs. A session runs one, or two that are compared, called sides. The
timeline is the log of the user's commands, with snapshots of the state, and a `Moment` is a point on it. A
seek is a move to another moment. A future is the history after some moment: acting in the past cuts it off,
and undo brings it back. The referee enforces the limits of a mission, which is a challenge with a goal.
"""

from collections.abc import Callable, Sequence
from math import inf
from time import perf_counter
from weakref import proxy

import numpy as np

from tuisniff.core.errors import UserError, refusing_bad_data
from tuisniff.labkit.commands import Command
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.registry import LabEntry
from tuisniff.labkit.sketch import Sketch
from tuisniff.labkit.view import Look
from tuisniff.models.custom.files import Untrusted
from tuisniff.sessions.notes import Note, Notes
from tuisniff.sessions.pads import DrawingPads
from tuisniff.sessions.playhead import Playhead
from tuisniff.sessions.referee import Referee
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides
from tuisniff.sessions.timeline import START, Future, LogEntry, Moment, Timeline
from tuisniff.sessions.undo import Change, UndoStack


class Session:
    """Does what the user asks, as far as its referee allows, and records how to undo it.

    The timeline says what was done, and the playhead moves the labs along it.
    """

    def __init__(self, setup: Setup, timeline: Timeline | None = None) -> None:
        self.timeline = timeline or Timeline()
        self.playhead = Playhead(setup, self.timeline)
        self.pads = DrawingPads(self.playhead)
        self.notes = Notes()
        self.name = ""
        self.notice = ""  # what to tell the user about the save that it came from
        self.edited = False  # whether anything was done, rather than only watched
        self.rewrites = 0  # how often its past has been edited
        self._other_revisions = 0  # changes to save, other than the playhead's commands and steps
        self._paused = True  # whether the next new steps start a new thing to undo
        self._asleep_at = START  # the moment that `wake` returns to

    @classmethod
    def resume(cls, saved: SavedSession) -> "Session":
        """Return the session that a save holds, without recomputing any step.

        Raise `Untrusted` if it has a script of Python code that the user has not agreed to run.
        """
        for script in saved.setup.scripts.values():
            if not script.may_run():
                raise Untrusted(script)
        timeline = Timeline(list(saved.log), list(saved.snapshots), saved.end)
        # A lab is built before its values are checked, and must not warn of those that will be refused.
        with refusing_bad_data("the saved session cannot be opened"), np.errstate(all="ignore"):
            session = cls(saved.setup, timeline)
            session.sides.check(snapshot.state for snapshot in saved.snapshots if snapshot.saved)
            session.playhead.restore(timeline.snapshot_before(saved.now) if saved.now > START else None)
        session.name = saved.name
        session.notes = Notes(saved.notes)
        session.notice = saved.notice
        session.pads.restore(saved.drawings)
        return session

    def as_saved(self) -> SavedSession:
        """Return all that a save file holds, as it is at this instant."""
        # The budget may drop it at once from a session that only undo can reach, but a save needs it.
        snapshots = {self.playhead.take_snapshot(), *self.timeline.snapshots}
        saved = SavedSession(
            setup=self.sides.setup,
            thumbnail=self.sides.board.view(Look()).thumbnail(),
            log=tuple(self.timeline.log),
            snapshots=tuple(sorted(snapshots, key=lambda snapshot: snapshot.moment)),
            now=self.now,
            end=self.timeline.end,
            name=self.name,
            drawings=self.pads.drawings(),
            notes=dict(self.notes),
        )
        return self.referee.annotate(saved)

    # Where things stand.

    @property
    def sides(self) -> Sides:
        return self.playhead.sides

    @property
    def lab(self) -> Lab:
        """The lab or, if two are compared, the first."""
        return self.playhead.sides.labs[0]

    @property
    def entry(self) -> LabEntry:
        """The lab's entry in the registry of labs, which has its name and its classes."""
        return self.sides.entry

    @property
    def sketch(self) -> Sketch:
        """The drawing pad that fits the lab's input."""
        return self.pads.current

    @property
    def now(self) -> Moment:
        return self.playhead.now

    @property
    def goal(self) -> Moment | None:
        """Where an unfinished seek is heading."""
        return self.playhead.goal

    @property
    def drifts(self) -> list[int]:
        """The steps at which the recomputed state differed from a snapshot in the save file."""
        return self.playhead.drifts

    @property
    def in_past(self) -> bool:
        """Whether the timeline has recorded history after the present moment."""
        return self.playhead.in_past

    @property
    def waiting(self) -> bool:
        """Whether the next step needs input that has not arrived. Only a live session ever waits."""
        return False

    @property
    def revision(self) -> int:
        """A number that rises whenever there is something new to save."""
        return self.playhead.arrivals + self._other_revisions

    def mark_edited(self) -> None:
        """Note that something which is saved, other than the timeline, has changed."""
        self.edited = True
        self._other_revisions += 1

    @property
    def changes(self) -> UndoStack:
        """The undo stack. A session that replaces another takes over its stack."""
        return self.playhead.memory.changes

    @changes.setter
    def changes(self, changes: UndoStack) -> None:
        self.playhead.memory.changes = changes

    # What is allowed.

    @property
    def referee(self) -> Referee:
        return self.playhead.referee

    @referee.setter
    def referee(self, referee: Referee) -> None:
        self.playhead.referee = referee

    def allows(self, control: str) -> bool:
        """Whether a control may be used. Only a mission forbids any.

        A control is a command's verb (its name), a parameter's name, `go` (taking steps) or `rewind`.
        """
        return self.referee.allows(control)

    def require(self, *controls: str) -> None:
        """Raise `UserError` unless each of these controls may be used."""
        for control in controls:
            if not self.allows(control):
                name = "keeping going" if control == "go" else control.replace("_", " ")
                raise UserError(f"this mission does not allow {name}; ‹g› shows what it does")

    # Acting.

    def do(self, *commands: Command) -> str:
        """Carry out commands, and return the last one's label, which is a few words on what it did.

        In the past they start a new future. One undo takes them all back. In a mission each is undone
        separately, and any that follow the mission's end are dropped.
        """
        referee = self.referee
        if not referee.in_play:
            return self._do_as_one(commands)
        label = ""
        for command in commands:
            referee.check_command(command)
            label = self._do_as_one([command])
            if not referee.in_play:
                break
        return label

    def _do_as_one(self, commands: Sequence[Command]) -> str:
        """Carry out commands so that one undo takes them all back, and return the last one's label."""
        self.playhead.goal = None
        label = ""
        for index, command in enumerate(commands):
            self.require(*_controls_of(command))
            label = self.playhead.carry_out(command, before_logging=self._fork if index == 0 else None)
        return label

    def advance(self, steps: float, seconds: float = inf) -> int:
        """Keep going, through the recorded future and then on, and return how many steps were taken.

        It stops after `steps`, once `seconds` are up, or where a mission ends. With no seconds to spend, it
        takes one batch that is short enough not to hold up a key.
        """
        playhead = self.playhead
        referee = self.referee
        steps = referee.limit_run(steps)
        self.require("go")
        start = playhead.now.step
        deadline = perf_counter() + seconds
        was_in_play = referee.in_play
        playhead.goal = None
        while (left := start + steps - playhead.now.step) > 0:
            self._take_batch(min(left, referee.steps_until_check()), unhurried=seconds > 0)
            if perf_counter() > deadline or referee.in_play != was_in_play:
                break
        return playhead.now.step - start

    def _take_batch(self, most: float, unhurried: bool) -> None:
        """Take up to `most` steps. In the past, replay the recorded steps or the next command instead."""
        if self.playhead.in_past:
            self.playhead.replay(self.timeline.end, most)
            return
        if self._paused:
            self._fork("Keep going")
            self._paused = False
        self.playhead.run(most, unhurried)

    def mark_pause(self) -> None:
        """Make the next new steps a separate entry on the undo stack."""
        self._paused = True

    def note(self, text: str, answer: str = "") -> None:
        """Write the note at this moment or, with no text, delete it. A question may have an `answer`."""
        label = f"{'Write' if text else 'Delete'} the note at step {self.now.step:,}"
        note = Note(text, answer) if text else None
        self.changes.push(self._replace_note(label, self.now, note))
        self.mark_pause()

    # Editing the past.

    def rehearse(self, commands: Sequence[Command]) -> tuple[LogEntry, ...]:
        """Return the entries that commands would add to the log at this moment, and change nothing."""
        for command in commands:
            if self.referee.in_play:
                self.referee.check_command(command)
            self.require(*_controls_of(command))
        return self.playhead.rehearse(commands)

    def rewrite(self, label: str, future: Future, notes: dict[Moment, Note]) -> None:
        """Replace all that follows `future.fork`, which the labs have not passed, with steps yet to compute.

        Undo knows this by `label`, and goes back to the end of the old history.
        """
        self.require("rewind")
        assert self.now <= future.fork
        self.playhead.goal = None
        replaced = self.timeline.exchange(future)
        replaced_notes = self.notes.exchange(future.fork, notes)
        self.rewrites += 1
        self.mark_edited()
        self.mark_pause()
        self.changes.push(self._way_back(label, replaced, replaced_notes, replaced.end))

    # Undoing. A change refers to its session weakly, since a cycle would keep the snapshots in memory.

    def _replace_note(self, label: str, moment: Moment, note: Note | None) -> Change:
        """Write or delete a note, and return the change that puts back what was there."""
        old = self.notes.pop(moment, None)
        if note:
            self.notes[moment] = note
        self.mark_edited()
        session = proxy(self)
        return Change(label, lambda: session._replace_note(label, moment, old), keeps_redo=True)

    def _fork(self, label: str) -> None:
        """Cut off whatever follows this moment, and let undo bring it back."""
        future = self.timeline.exchange(Future(fork=self.now, end=self.now))
        notes = self.notes.exchange(self.now, {})
        self.edited = True
        self.changes.push(self._way_back(label, future, notes, self.now))

    def _way_back(self, label: str, future: Future, notes: dict[Moment, Note], moment: Moment) -> Change:
        """Return the change that brings back a future and its notes, and returns to `moment`."""
        session = proxy(self)
        return Change(label, lambda: session._bring_back(label, future, notes, moment), future.snapshots)

    def _bring_back(self, label: str, future: Future, notes: dict[Moment, Note], moment: Moment) -> Change:
        """Put a future back on the timeline and set out for `moment`. Return the change that undoes that."""
        self.playhead.take_snapshot()
        replaced = self.timeline.exchange(future)
        replaced_notes = self.notes.exchange(future.fork, notes)
        inverse = self._way_back(label, replaced, replaced_notes, self.goal or self.now)
        if self.now > future.fork:  # the lab's present state is no longer on the timeline
            self.playhead.restore(self.timeline.snapshot_before(moment))
        self.aim(moment)
        self.playhead.departure = None  # so that cancelling the seek cannot go back to the replaced future
        return inverse

    # Seeking.

    def aim(self, goal: Moment) -> None:
        """Start a seek. `pursue` finishes it."""
        self.require("rewind")
        self.playhead.aim(max(goal, self.referee.earliest))
        self.mark_pause()
        self._other_revisions += 1

    def pursue(self, seconds: float = inf) -> None:
        """Go on with the seek, if there is one, until it arrives or `seconds` are up."""
        self.playhead.pursue(seconds)

    def seek(self, goal: Moment) -> None:
        """Go to another moment, however long that takes."""
        self.aim(goal)
        self.pursue()

    def recompute(self, progress: Callable[[int], object] = lambda step: None) -> None:
        """Play the whole timeline from the start, and call `progress` with each step that is reached.

        `drifts` then lists the steps at which the result differed from a saved snapshot.
        """
        self.playhead.recompute(progress)

    # Saving memory.

    def limit_memory(self, budget: int) -> None:
        """Keep the snapshots within so many bytes, from now on."""
        memory = self.playhead.memory
        memory.budget = budget
        if memory.holds_snapshots():  # otherwise a lab's state may not be built yet
            memory.thin(self.now, self.sides.state())

    @property
    def can_sleep(self) -> bool:
        """Whether the labs may be freed while the session is set aside. Rebuilding them needs a seek."""
        return self.allows("rewind")

    def sleep(self) -> None:
        """Free the labs' memory until `wake`. Only snapshots are left, and `limit_memory` can drop those."""
        self._asleep_at = self.goal or self.now
        self.playhead.take_snapshot()
        self.playhead.goal = None
        self.playhead.departure = None
        self.sides.labs.clear()

    def wake(self) -> None:
        """Build the labs again, and set out for the moment that the session was left at."""
        if not self.sides.labs:
            self.playhead.restore(None)
            self.aim(self._asleep_at)


def _controls_of(command: Command) -> list[str]:
    """Return what a mission must allow for a command: its verb or, if it tunes, the parameters."""
    return list(command.arguments) if command.verb == "tune" else [command.verb]
