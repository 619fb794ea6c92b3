"""Replays a session's latest steps on a copy, for a view that shows some detail of the learner through time.

No lab records such detail for every unit, so a view asks for it with a `Probe`. The copy follows the session,
and only takes the steps that it has not yet seen. A `Playhead` moves labs to a `Moment`, by restoring a
snapshot and replaying the log of commands. Two labs that are compared are called sides.
"""

from typing import Any

from tuisniff.labkit.view import Look, Probe
from tuisniff.models.custom.files import muted
from tuisniff.sessions.playhead import Playhead
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import LogEntry, Moment, Timeline


class RecentSteps:
    """Takes a probe's sample of each side after each of the latest steps. The session is only read."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._copy: Playhead | None = None
        self._probe: Probe | None = None
        self._samples: list[list[Any]] = []  # for each step, one for each side

    def supply(self, look: Look, width: int, height: int) -> None:
        """Give `look` the samples that the view wants on a board of this size, if it wants any."""
        probe = self._session.sides.board.view(look, width, height).history_probe()
        if probe is None:
            self.forget()
        else:
            with muted():  # the rule has printed all this once already
                self._follow(probe)
        sides = len(self._session.sides.labs)
        # Before a comparison began, both sides were the one lab.
        look.recent = [samples[0] for samples in self._samples]
        look.second_recent = [samples[-1] for samples in self._samples] if sides > 1 else []

    def forget(self) -> None:
        """Let go of the copy, and of its samples."""
        self._copy = None
        self._samples = []

    def _follow(self, probe: Probe) -> None:
        """Bring the copy to the session's moment, and sample the last `probe.steps` on the way."""
        now = self._session.now
        timeline = self._session.timeline
        first = timeline.moment_at(max(now.step - probe.steps, 0))
        is_on_the_way = self._is_on_the_way(min(first, now), now) and probe == self._probe
        own_timeline = Timeline(list(timeline.log), list(timeline.snapshots), timeline.end)
        copy = self._copy or Playhead(self._session.sides.setup, own_timeline)
        copy.timeline = own_timeline
        copy.memory.paused = True  # so that replaying takes no snapshots
        self._copy = None  # until it has arrived, in case the way there fails
        if not is_on_the_way:
            self._samples = []
            copy.restore(timeline.snapshot_before(min(first, now)))
            copy.head_for(min(first, now))
            copy.pursue()

        while copy.now < now:
            step = copy.now.step
            copy.replay(now, most=1)
            if copy.now.step > step:
                self._samples.append([probe.sample(lab) for lab in copy.sides.labs])
        del self._samples[: -probe.steps]
        self._copy = copy
        self._probe = probe

    def _is_on_the_way(self, first: Moment, now: Moment) -> bool:
        """Whether the copy is between two moments of the session's present history."""
        if self._copy is None or not first <= self._copy.now <= now:
            return False
        done = self._copy.now.done
        replayed: list[LogEntry] = self._copy.timeline.log[:done]
        log = self._session.timeline.log
        is_next_ahead = done == len(log) or log[done].step >= self._copy.now.step
        return replayed == log[:done] and is_next_ahead
