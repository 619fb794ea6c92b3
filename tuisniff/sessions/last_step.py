"""Replays a session's last step on a copy, to get the lab just before and just after it.

The screens that explain a step are built on this. A lab is a learner with its inputs. A session has one lab,
or two that are compared, and `side` is the index of one. A `Moment` is a step and the number of logged
commands that are `done`. A `Playhead` moves labs to a moment, by restoring a snapshot and replaying the log.
"""

from math import inf

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.why import Step
from tuisniff.models.custom.tracing import Recording, record
from tuisniff.sessions.playhead import Playhead
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import LogEntry, Moment, Timeline


class LastStep:
    """Replays the last step of a session that has taken at least one. The session itself is only read."""

    def __init__(self, session: Session, side: int = 0) -> None:
        timeline = session.timeline
        self._now = session.now
        self.before = timeline.moment_at(self._now.step - 1)
        self.since = timeline.log[self.before.done : self._now.done]  # the commands that followed the step
        if self.since and self.since[0].step < self._now.step:  # it was a command that took the step
            del self.since[0]
        self._after = Moment(self._now.step, self._now.done - len(self.since))
        self.side = _side_before(self.since, side)

        own_timeline = Timeline(list(timeline.log), list(timeline.snapshots), timeline.end)
        self.copy = Playhead(session.sides.setup, own_timeline)
        self.copy.memory.paused = True  # so that replaying takes no periodic snapshots
        self.copy.aim(self.before)  # starts the seek that `pursue` carries on

    def pursue(self, seconds: float = inf) -> bool:
        """Replay for up to `seconds`, and return whether the copy has reached the moment that it is seeking.

        That can take long in a session that was opened from a file, which holds few snapshots.
        """
        self.copy.pursue(seconds)
        return self.copy.goal is None

    def take(self, unit: int | None = None, slot: str = "") -> Step:
        """Take the step, and return the lab before and after it, with the lines of its rule that ran.

        `unit` is the neuron or other unit that the user is inspecting. It is only passed on in the result.
        In a lab that runs two files, `slot` names the one to put first, if that is not the rule.
        """
        self.pursue()
        before = self._copy_of_lab()
        recordings = self._take_step()
        after = self._copy_of_lab()
        self._play_to(self._now)
        if self.copy.drifts:  # the steps at which the replay differed from a saved snapshot
            raise UserError("this saved step does not replay exactly here; take a new step, and ask again")
        first = recordings.pop(slot if slot in recordings else after.RULE, None)
        return Step(before, after, unit, first, recordings)

    def _take_step(self) -> dict[str, Recording]:
        """Take the step, and return a recording of the lines of each file that the lab runs, by its slot.

        Only this side's learning is recorded, and not its measuring or the other side.
        """
        lab = self.copy.sides.labs[self.side]
        if not isinstance(lab, ScriptedLab):
            self._play_to(self._after)
            return {}

        recordings = {slot: Recording(lab.file_in(slot).code) for slot in lab.slots()}
        learn = lab.learn

        def recorded(inputs: np.ndarray) -> None:
            with record(*recordings.values()):
                learn(inputs)

        vars(lab)["learn"] = recorded  # it hides the method, for this one step
        self._play_to(self._after)
        del vars(lab)["learn"]
        return recordings

    def _play_to(self, goal: Moment) -> None:
        """Replay every step up to `goal`. Jumping to a snapshot would hide a difference from the save."""
        self.copy.head_for(goal)
        self.pursue()

    def _copy_of_lab(self) -> Lab:
        return self.copy.sides.copy().labs[self.side]


def _side_before(entries: list[LogEntry], side: int) -> int:
    """Return the side that `side` came from, before these commands began or ended a comparison."""
    for entry in reversed(entries):
        if entry.command.verb == "single":  # it ended a comparison, and kept the side that it names
            side = entry.command.side or 0
        elif entry.command.verb == "compare":  # it made side 1 as a copy of side 0
            side = 0
    return side
