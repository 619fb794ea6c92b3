"""The async loop: it runs the lab in short slices, and draws the latest state at its own pace."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from math import inf
from time import perf_counter

from tuisniff.core.errors import FAILURES
from tuisniff.labkit.lab import Job
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import START, Moment
from tuisniff.ui.notices import Notices
from tuisniff.ui.tab import SPEEDS, Tab
from tuisniff.ui.terminal.display import Display
from tuisniff.ui.workspace import Workspace

SLICE = 0.008  # seconds of computing between turns of the event loop, unless a key cuts it short
BREATH = 0.001  # a sleep of 0 would starve the threads that read keys and write frames
KEY_DUE = 0.005  # seconds in which a key that has been read will have acted
FILM_SECONDS = 40  # the longest that a replay's steps, or its actions, take at its first speed


class Player:
    def __init__(self, workspace: Workspace, output: Display, notices: Notices) -> None:
        self._workspace = workspace
        self._output = output
        self._notices = notices
        self.rate = 0.0  # steps a second, as measured
        self._woken = asyncio.Event()
        self._owed = self._clock = self._dwell_until = 0.0
        self._counted = (0.0, 0)
        self._groundwork: asyncio.Task[None] | None = None

    @property
    def tab(self) -> Tab:
        return self._workspace.tab

    @property
    def session(self) -> Session:
        return self.tab.session

    def touch(self, repaint: bool = True) -> None:
        """Draw as soon as possible."""
        self._output.port.forget_typing()
        self._output.hurry(repaint)
        self.wake()

    def wake(self) -> None:
        self._woken.set()

    def play(self) -> None:
        self.tab.look.running = True
        self._owed = 1
        self._clock = perf_counter()
        self.rate = 0
        self._counted = (self._clock, self.session.now.step)

    def travel(self, step: int) -> None:
        """A replay plays on from there; anything else pauses."""
        if self.tab.film_speed is None:
            self.tab.pause()
        self.session.aim(self.session.timeline.moment_at(step))

    def visit(self, noted: Moment) -> None:
        """Pause at a note. If it asks a question, it does so afresh."""
        self.tab.pause()
        self.tab.answered = None
        if noted != self.session.now:
            self.session.aim(noted)
        self._notices.say("")

    def show_film(self, start: Moment = START) -> None:
        steps = self.session.timeline.end.step - start.step
        tab = self.tab
        self.session.aim(start)
        fitting = next(speed for speed in SPEEDS if steps <= speed * FILM_SECONDS)
        tab.film_speed = tab.speed = max(fitting, tab.lab.SPEED)
        if start in self.session.notes:
            self.visit(start)
        else:
            self.play()

    async def arrived(self) -> None:
        while self.session.goal is not None:
            self.wake()
            await asyncio.sleep(BREATH)

    async def run(self, held: Callable[[], bool], referee: Callable[[], None]) -> None:
        """Nothing is computed while the lab is `held`. `referee` is called after each slice."""
        while True:
            self._woken.clear()
            if self._output.urgent and self.tab.look.running:
                self._output.turn()  # a key's answer goes out before any more is computed
                await asyncio.sleep(BREATH)
            pause = inf if held() else self._turn()
            referee()
            if self._output.port.typed:  # a frame now would be out of date, and in the way of the key's own
                self._output.port.forget_typing()
                pause = KEY_DUE
            else:
                pause = max(min(pause, self._output.turn()), BREATH)
            with suppress(TimeoutError):
                async with asyncio.timeout(None if pause == inf else pause):
                    await self._woken.wait()

    def _turn(self) -> float:
        """Compute what is due. Return the seconds until there is more."""
        tab = self.tab
        session = self.session
        pause = inf
        try:
            if not tab.warm.is_set():
                pass
            elif session.goal is not None:
                session.pursue(SLICE)
                self._output.stale = True
                pause = 0
            elif self._measuring():
                pass
            elif tab.look.running:
                pause = self._keep_going(tab.speed)
        except FAILURES as error:
            self.tab.pause()
            self._notices.complain(error)
        if session.drifts:
            self._notices.say(
                f"The replay drifted, and rejoined the saved state at step {session.drifts[-1]:,}",
                5,
            )
            session.drifts.clear()
        return pause

    def _measuring(self) -> bool:
        """Whether the lab waits for its background_job, which is begun if need be."""
        job = self.session.sides.background_job(self.tab.look.running)
        if job and not self._groundwork:
            self._groundwork = asyncio.create_task(self._lay(job))
        return job is not None

    async def _lay(self, job: Job) -> None:
        with suppress(Exception):  # the lab will meet it again, and it is told then
            await asyncio.to_thread(job)
        self._groundwork = None
        self._output.stale = True
        self.wake()

    def _keep_going(self, speed: float) -> float:
        session = self.session
        now = perf_counter()
        waited = now - max(self._clock, self._dwell_until)
        self._clock = now
        if now < self._dwell_until:
            return self._dwell_until - now
        # Steps that could not be taken in time are not made up for later.
        self._owed = min(self._owed + waited * speed, 1 + speed / 4, 1e15)
        while self._owed >= 1 and perf_counter() < now + SLICE and not self._output.port.typed:
            if self._measuring():
                return inf
            self._output.stale = True
            entry = session.playhead.next_command()
            end = session.timeline.end
            noted = session.notes.after(session.now)
            if entry and entry.step == session.now.step:
                session.playhead.replay_command()
                self._owed -= entry.end - entry.step
                self._notices.say(f"▸ {entry.label}", 1)
                if self.tab.film_speed is not None and speed < inf and session.now != noted:
                    dwell = min(0.6 if entry.step == entry.end else 0.15, FILM_SECONDS / end.done)
                    self._dwell_until = now + dwell * min(self.tab.film_speed / speed, 4)
                    return 0
            elif self.tab.film_speed is not None and not session.in_past:
                self.tab.stop()
                self._notices.say("The replay has ended. Press ‹space› to keep going, or ‹y› to see it again")
                return inf
            elif session.waiting:
                self._owed = self.rate = 0
                return inf
            else:
                room = (entry.step if entry else end.step if session.in_past else inf) - session.now.step
                room = min(room, noted.step - session.now.step) if noted else room
                left = 0 if session.in_past else session.lab.source.steps_left
                steps = min(self._owed // 1, room, self.tab.until - session.now.step, left or inf)
                self._owed -= session.advance(steps, 0)  # one batch
                if left and not session.lab.source.steps_left and not session.waiting:
                    self.tab.pause()
                    return inf
                if session.now.step >= self.tab.until:
                    self.tab.until = inf
                    self.tab.pause()
                    self.tab.toured("go")
                    return inf
            if session.now == noted:
                self.visit(noted)
                return inf
        since, step = self._counted
        if now - since > 0.5:
            self.rate = (session.now.step - step) / (now - since)
            self._counted = (now, session.now.step)
        return 0 if self._owed >= 1 else max((1 - self._owed) / speed, self._output.seconds_to_frame())
