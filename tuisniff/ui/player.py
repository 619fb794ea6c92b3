"""The async loop that runs the lab in short slices, and draws the latest state at its own pace.

A lab is a learner with its inputs, a session is a lab with its history, and a tab is an open session. The
history (`timeline`) is a log of the user's commands, and a moment is a point in it. A seek moves to another
moment as fast as it can: `session.aim` starts one, `pursue` continues it, and `goal` is None once it is over.
A replay plays the history at a speed that can be watched, and pauses at notes, which are remarks that are
attached to moments. `tab.pace` holds the speed, and whether the lab is running.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from math import inf
from time import perf_counter
from typing import TypeVar

from tuisniff.core.errors import FAILURES
from tuisniff.labkit.lab import Job
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import START, LogEntry, Moment
from tuisniff.ui.notices import Notices
from tuisniff.ui.tab import Tab
from tuisniff.ui.tab.labour import Timings
from tuisniff.ui.tab.pace import SPEEDS
from tuisniff.ui.terminal.display import Display
from tuisniff.ui.workspace import Workspace

Result = TypeVar("Result")
SLICE_SECONDS = 0.008  # of computing between turns of the event loop, unless a key cuts it short
SHORTEST_SLEEP = 0.001  # a sleep of 0 would starve the threads that read keys and write frames
KEY_SECONDS = 0.005  # in which a key that has been read will have acted
NOTICED_SECONDS = 0.03  # a key that may wait for longer is acknowledged first
RATE_SECONDS = 0.5  # over which the speed is measured
MOST_STEPS_DUE = 1e15  # flat out, the count must stay finite

REPLAY_SECONDS = 40  # the longest that a replay's steps, or its commands, take at its first speed
REPLAY_ENDING = "The replay has ended. Press ‹space› to keep going, or ‹y› to see it again"
CHANGE_DWELL = 0.6  # the seconds that a replay waits on a command that takes no step
STEP_DWELL = 0.15  # and on one that does
MOST_DWELL_STRETCH = 4  # how many times longer those get, at most, as the replay is slowed


class Player:
    """Takes the steps that are due in the tab in view, and gives the display its turns between them."""

    def __init__(
        self, workspace: Workspace, output: Display, notices: Notices, is_left_alone: Callable[[], bool]
    ) -> None:
        """`is_left_alone` returns whether no action is under way. Only then is a job given to a thread."""
        self._is_left_alone = is_left_alone
        self._workspace = workspace
        self._output = output
        self._notices = notices
        self._woken = asyncio.Event()
        self._background_task: asyncio.Task[None] | None = None
        self._steps_due = 0.0
        self._last_slice = 0.0  # the time up to which due steps have been counted
        self._dwell_until = 0.0  # the time until which a replay waits on a command
        self._replay_seconds: float = REPLAY_SECONDS
        self._replay_ending = REPLAY_ENDING
        self._next_painting = 0.0  # the time before which no thread paints again
        self.rate = 0.0  # steps a second, as measured
        self._rate_since_time = 0.0
        self._rate_since_step = 0

    @property
    def tab(self) -> Tab:
        return self._workspace.tab

    @property
    def session(self) -> Session:
        return self.tab.session

    # What the rest of the app asks of it.

    def draw_soon(self, repaint: bool = True) -> None:
        """Send a frame as soon as possible. Unless `repaint`, the main screen is not painted again for it."""
        self._output.port.forget_typing()  # clear the flag that says a key has been read
        self._output.hurry(repaint)
        self.wake()

    def wake(self) -> None:
        """Cut the loop's sleep short."""
        self._woken.set()

    def play(self) -> None:
        """Start the lab running, with its first step due at once."""
        self.tab.pace.start()
        self._steps_due = 1
        self._last_slice = perf_counter()
        self.rate = 0
        self._rate_since_time = self._last_slice
        self._rate_since_step = self.session.now.step

    def seek(self, step: int) -> None:
        """Begin to move to a step. A replay plays on from there, and anything else pauses."""
        if not self.tab.pace.replaying:
            self.tab.pace.pause()
        self.session.aim(self.session.timeline.moment_at(step))

    def pause_at_note(self, moment: Moment) -> None:
        """Go to a note's moment, and pause there. If the note is a question, it is asked afresh."""
        self.tab.pace.pause()
        self.tab.answered = None  # hide the answer again
        if moment != self.session.now:
            self.session.aim(moment)
        self._notices.say("")

    def replay(
        self, start: Moment = START, seconds: float = REPLAY_SECONDS, ending: str = REPLAY_ENDING
    ) -> None:
        """Play the recorded session from `start`, as slowly as fits in `seconds`, and then say `ending`."""
        self._replay_seconds = seconds
        self._replay_ending = ending
        pace = self.tab.pace
        steps = self.session.timeline.end.step - start.step
        self.session.aim(start)
        fitting = next(speed for speed in SPEEDS if steps <= speed * seconds)
        pace.speed = max(fitting, self.tab.lab.SPEED)
        pace.replay_speed = pace.speed
        if start in self.session.notes:
            self.pause_at_note(start)
        else:
            self.play()

    async def wait_for_seek(self) -> None:
        """Return once no seek is under way."""
        while self.session.goal is not None:
            self.wake()
            await asyncio.sleep(SHORTEST_SLEEP)

    async def wait_for_job(self) -> None:
        """Return once no thread has the lab. If that may be a while, the status line says so meanwhile."""
        if self.tab.labour.busy:
            self.draw_soon(repaint=False)
        await self.tab.labour.rest()

    @property
    def keeps_key_waiting(self) -> bool:
        """Whether an action is waiting for a job that is long enough to be noticed."""
        labour = self.tab.labour
        longest = max(labour.stepping.longest, labour.painting.longest)
        return labour.busy and not self._is_left_alone() and labour.is_awaited and longest > NOTICED_SECONDS

    @property
    def paints_in_thread(self) -> bool:
        """Whether the screen cannot be painted now, or is too slow to be painted between keys."""
        labour = self.tab.labour
        return labour.busy or (labour.painting.are_slow and self._is_left_alone())

    async def work(self, timings: Timings, job: Callable[[], Result]) -> Result:
        """Do a job on the lab. If such jobs are slow, do it in a thread, and answer keys meanwhile."""
        if not (timings.are_slow and self._is_left_alone()):
            return timings.run(job)
        labour = self.tab.labour
        future = labour.start(timings, job)
        future.add_done_callback(lambda _: self.wake())
        try:
            while not future.done():
                self._woken.clear()
                if self._output.urgent:
                    self._output.turn()
                await self._woken.wait()
        finally:
            labour.finish()
        self.wake()  # since a call for a frame may have been cleared above
        return future.result()

    # The loop.

    async def run(
        self,
        in_dialog: Callable[[], bool],
        after_job: Callable[[], None],
        paint: Callable[[], Awaitable[None]],
    ) -> None:
        """Compute, draw and sleep, for as long as the app runs. Nothing is computed while `in_dialog()`.

        `paint` paints the screen in a thread.
        """
        while True:
            self._woken.clear()
            if self._output.urgent and (self.tab.pace.running or self.paints_in_thread):
                self._output.turn()  # a key's answer goes out before any more is computed
                await asyncio.sleep(SHORTEST_SLEEP)

            until_work = inf if in_dialog() else await self._compute()
            after_job()
            if self._output.stale and self.paints_in_thread and perf_counter() > self._next_painting:
                await self._paint_slowly(paint)
                after_job()

            if self.tab.labour.is_awaited:  # it goes before the next job
                await self._let_waiter_in()
                continue
            if self._output.port.typed:  # a frame now would be out of date, and in the way of the key's own
                self._output.port.forget_typing()
                seconds = KEY_SECONDS
            else:
                until_frame = self._output.turn()
                seconds = max(min(until_work, until_frame), SHORTEST_SLEEP)
            with suppress(TimeoutError):
                async with asyncio.timeout(None if seconds == inf else seconds):
                    await self._woken.wait()

    async def _paint_slowly(self, paint: Callable[[], Awaitable[None]]) -> None:
        """Paint in the thread, and send the frame. While the lab runs, painting gets half of the time."""
        began = perf_counter()
        await paint()
        ended = perf_counter()
        is_moving = self.tab.pace.running or self.session.goal is not None
        self._next_painting = ended + (ended - began) * is_moving
        self._output.hurry(repaint=False)

    async def _let_waiter_in(self) -> None:
        while self.tab.labour.is_awaited:
            await asyncio.sleep(SHORTEST_SLEEP)

    async def _compute(self) -> float:
        """Do a slice of what is due, and report any trouble. Return the seconds until there is more."""
        session = self.session
        try:
            wait = await self._seek_or_run()
        except FAILURES as error:
            self.tab.pace.pause()
            self._notices.complain(error)
            wait = inf
        if session.drifts:  # the steps at which recomputing did not match a saved state
            message = f"The replay drifted, and rejoined the saved state at step {session.drifts[-1]:,}"
            self._notices.say(message, seconds=5)
            session.drifts.clear()
        return wait

    async def _seek_or_run(self) -> float:
        """Spend one slice on the seek, or else on due steps. Return the seconds until there is more."""
        if not self.tab.warm.is_set():  # its numba kernels are still loading
            return inf
        if self.session.goal is not None:
            await self._step(partial(self.session.pursue, SLICE_SECONDS / 2))
            self._output.stale = True
            return 0
        if self._waits_for_background_job() or not self.tab.pace.running:
            return inf
        return await self._run_slice()

    async def _step(self, job: Callable[[], Result]) -> Result:
        return await self.work(self.tab.labour.stepping, job)

    def _waits_for_background_job(self) -> bool:
        """Return whether the lab needs its background job done first, and start that if need be."""
        job = self.session.sides.background_job(self.tab.pace.running)
        if job and not self._background_task:
            self._background_task = asyncio.create_task(self._do_in_background(job))
        return job is not None

    async def _do_in_background(self, job: Job) -> None:
        """Run a lab's slow job, which only fills caches, in a thread. Then wake the loop."""
        with suppress(Exception):  # the lab will raise it again, and it is reported then
            await asyncio.to_thread(job)
        self._background_task = None
        self._output.stale = True
        self.wake()

    async def _run_slice(self) -> float:
        """Take due steps until time is up or a key is read. Return the seconds until more are due."""
        speed = self.tab.pace.speed
        began = perf_counter()
        elapsed = began - max(self._last_slice, self._dwell_until)
        self._last_slice = began
        if began < self._dwell_until:
            return self._dwell_until - began
        # Steps that could not be taken within a quarter of a second are not made up for later.
        self._steps_due = min(self._steps_due + elapsed * speed, 1 + speed / 4, MOST_STEPS_DUE)

        while self._steps_due >= 1 and perf_counter() < began + SLICE_SECONDS and not self._is_interrupted():
            if self._waits_for_background_job():
                return inf
            self._output.stale = True
            if not await self._move_on():
                return inf
            if self._dwell_until > began:
                return 0

        self._measure_rate(began)
        if self._steps_due >= 1:
            return 0
        until_step = (1 - self._steps_due) / speed
        return max(until_step, self._output.seconds_to_frame())

    def _is_interrupted(self) -> bool:
        """Return whether a key has been read, or has asked for something while a thread had the lab."""
        labour = self.tab.labour
        return (
            self._output.port.typed or labour.is_awaited or bool(labour.queued) or not self.tab.pace.running
        )

    async def _move_on(self) -> bool:
        """Replay the next logged command, or take a batch of steps. Return whether the lab can go on."""
        session = self.session
        command = session.playhead.next_command()
        next_note = session.notes.after(session.now)
        if command and command.step == session.now.step:
            await self._replay_command(command)
            if session.now != next_note:
                self._dwell_on(command)
        elif self.tab.pace.replaying and not session.in_past:
            self.tab.pace.stop()
            self._notices.say(self._replay_ending)
            return False
        elif session.waiting:  # for live data
            self._steps_due = 0
            self.rate = 0
            return False
        elif not await self._take_batch(self._steps_to_next_stop(command, next_note)):
            return False

        if next_note is not None and session.now == next_note:
            self.pause_at_note(next_note)
            return False
        return True

    async def _replay_command(self, command: LogEntry) -> None:
        """Carry out the next logged command, count any step that it takes, and show its label."""
        await self._step(self.session.playhead.replay_command)
        self._steps_due -= command.end - command.step  # `end` is the step after it: the same, or one more
        self._notices.say(f"▸ {command.label}", seconds=1)

    def _dwell_on(self, command: LogEntry) -> None:
        """In a replay that is not flat out, wait on a command for long enough to read it."""
        pace = self.tab.pace
        if pace.replay_speed is None or pace.speed == inf:
            return
        seconds = CHANGE_DWELL if command.step == command.end else STEP_DWELL
        command_count = self.session.timeline.end.done
        seconds = min(seconds, self._replay_seconds / command_count)
        stretch = min(pace.replay_speed / pace.speed, MOST_DWELL_STRETCH)
        self._dwell_until = self._last_slice + seconds * stretch

    def _steps_to_next_stop(self, command: LogEntry | None, note: Moment | None) -> float:
        """Return the steps until the next command, note, planned pause or end of the recording."""
        session = self.session
        stops = [self.tab.pace.pause_at]
        if command:
            stops.append(command.step)
        elif session.in_past:
            stops.append(session.timeline.end.step)
        if note:
            stops.append(note.step)
        return min(stops) - session.now.step

    async def _take_batch(self, most: float) -> bool:
        """Take one batch of the due steps, and no more than `most`. Return False if that ends in a pause."""
        session = self.session
        pace = self.tab.pace
        source = session.lab.source  # it supplies the inputs; `steps_left` counts to the end of its data
        steps = min(self._steps_due // 1, most)
        stops_at_end = (
            not session.in_past and source.steps_left > 0
        )  # from its very end, the data starts over
        if stops_at_end:
            steps = min(steps, source.steps_left)
        taken = await self._step(partial(session.advance, steps, 0))  # with no seconds to spend, one batch
        self._steps_due -= taken

        data_ran_out = stops_at_end and session.lab.source.steps_left == 0
        if data_ran_out and not session.waiting:
            pace.pause()
            return False
        if session.now.step >= pace.pause_at:
            pace.pause_at = inf
            pace.pause()
            self.tab.touring.count_action("go")  # tell a guided tour that the run it asked for is over
            return False
        return True

    def _measure_rate(self, now: float) -> None:
        """Update `rate`, if `RATE_SECONDS` have passed since it was last measured."""
        elapsed = now - self._rate_since_time
        if elapsed > RATE_SECONDS:
            self.rate = (self.session.now.step - self._rate_since_step) / elapsed
            self._rate_since_time = now
            self._rate_since_step = self.session.now.step
