"""Taking the last step again, on a copy, to have the lab as it was on either side of it."""

from math import inf

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import freeze
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.why import Step
from tuisniff.models.custom.tracing import Recording, record
from tuisniff.sessions.session import Session
from tuisniff.sessions.sides import Sides
from tuisniff.sessions.timeline import Moment, Timeline


class LastStep:
    """The session itself is only read. It has taken at least one step."""

    def __init__(self, session: Session, side: int = 0) -> None:
        timeline = session.timeline
        now = session.now
        self.before = timeline.moment_at(now.step - 1)
        later = timeline.log[self.before.done : now.done]
        by_command = bool(later) and later[0].step < now.step
        self._after = Moment(now.step, self.before.done + by_command)
        self._now = now
        self.since = later[1:] if by_command else later  # the commands that have followed the step
        for entry in reversed(self.since):  # back to the side that this one came from
            if entry.command.verb in ("compare", "single"):
                side = (entry.command.side or 0) if entry.command.verb == "single" else 0
        self.side = side
        self.copy = Session(session.sides.setup)
        self.copy.memory.paused = True
        self.copy.timeline = Timeline(list(timeline.log), list(timeline.snapshots), timeline.end)
        self.copy.aim(self.before)

    def pursue(self, seconds: float = inf) -> bool:
        """Replay for a while, and return whether the step has been reached. A save has few snapshots."""
        self.copy.pursue(seconds)
        return self.copy.goal is None

    def take(self, unit: int | None = None) -> Step:
        self.pursue()
        before = self._kept()
        recording = self._take_step()
        after = self._kept()
        self._play_to(self._now)
        if self.copy.drifts:
            raise UserError("this saved step does not replay exactly here; take a new step, and ask again")
        return Step(before, after, unit, recording)

    def _take_step(self) -> Recording | None:
        """Only the learning of this side's lab is recorded, and not its measuring or the other side."""
        lab = self.copy.sides.labs[self.side]
        if not isinstance(lab, ScriptedLab):
            self._play_to(self._after)
            return None

        recording = Recording(lab.rule_script.code)
        learn = lab.learn

        def recorded(inputs: np.ndarray) -> None:
            with record(recording):
                learn(inputs)

        vars(lab)["learn"] = recorded
        self._play_to(self._after)
        del vars(lab)["learn"]
        return recording

    def _play_to(self, goal: Moment) -> None:
        """`seek` would leap to a snapshot, and so hide any drift from what was saved."""
        self.copy.goal = None if goal == self.copy.now else goal
        self.pursue()

    def _kept(self) -> Lab:
        sides = Sides(self.copy.sides.setup)
        sides.restore(freeze(self.copy.sides.state(), {}))
        return sides.labs[self.side]
