"""The app: it joins the keyboard, the player, the workspace and the main screen.

A lab is a learner with its inputs, a session is a lab with its history, and a tab is an open session. The
workspace holds the tabs, the player takes the steps, and `output` sends frames to the terminal. A seek is a
move to another step of the history, which may take a while. A rule is the learner's code, which the user can
edit. A mission is a challenge, and a tour is a guided introduction. In messages, ‹x› stands for the key x.
"""

import asyncio
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.driver import Driver
from textual.geometry import Region
from textual.screen import Screen
from textual.theme import Theme

from tuisniff.core.errors import FAILURES, explain
from tuisniff.drawing import colours
from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.commands import Command
from tuisniff.sessions.autosave import newest_autosave
from tuisniff.sessions.session import Session
from tuisniff.studies.missions.attempt import attempt_in
from tuisniff.ui.action import Action
from tuisniff.ui.commander import Commander
from tuisniff.ui.ending import Ending
from tuisniff.ui.keyboard import Keyboard
from tuisniff.ui.keymap import EXCLUSIVE_MODES, Keymap, mode_of
from tuisniff.ui.main_screen import MainScreen
from tuisniff.ui.notices import Notices
from tuisniff.ui.pixels import overlay
from tuisniff.ui.player import Player
from tuisniff.ui.preferences import Preferences
from tuisniff.ui.tab import Tab
from tuisniff.ui.terminal.display import Display
from tuisniff.ui.terminal.internals import Port, SelfDrawnApp
from tuisniff.ui.watcher import FileWatcher
from tuisniff.ui.workspace import AUTOSAVE_SECONDS, Workspace

Answer = TypeVar("Answer")
WELCOME_FRAME_SECONDS = 1 / 20

_ROLES = {
    "primary": colours.BLUE,
    "accent": colours.GOLD,
    "error": colours.ORANGE,
    "foreground": colours.TEXT,
    "background": colours.BAR,
    "surface": colours.PANEL,
    "panel": colours.TRACK,
    "secondary": colours.DIM,
}
THEME = Theme("tuisniff", **{role: f"#{colour:06x}" for role, colour in _ROLES.items()})  # type: ignore[arg-type]


class Tuisniff(SelfDrawnApp):
    """The whole app. Actions are given it, and reach its parts through it."""

    TITLE = "tuisniff"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # ours is a dialog like the others, so that keys reach it in order
    ALLOW_SELECT = False

    def __init__(
        self, session: Session, keymap: Keymap, preferences: Preferences, film: bool, budget: int
    ) -> None:
        """With `film`, the app opens on a replay. `budget` is the memory for snapshots, in bytes."""
        self.preferences = preferences
        self.keymap = keymap
        self.output = Display(Port(self), preferences, self._frame, lambda: self.tab.pace.running)
        # Textual would grey the dialogs itself, before `Display` could tell what is highlighted.
        os.environ.pop("NO_COLOR", None)
        super().__init__()
        self.register_theme(THEME)
        self.theme = THEME.name
        self.animation_level = "none"
        self.workspace = Workspace(session, budget)
        self.notices = Notices(self.workspace, self._show_notice)
        self.say = self.notices.say
        self.commander = Commander(self.workspace, self.notices, self.adopt, self._conclude_if_ended)
        self.do = self.commander.do
        self.keyboard = Keyboard(self, keymap, self.workspace, self.perform)
        self.player = Player(self.workspace, self.output, self.notices, self._is_left_alone)
        self.watcher = FileWatcher(self.workspace, self.player)
        self.main = MainScreen(self.workspace, keymap, self.player, self.output, self.notices, self._clicked)
        self.resumable, about = newest_autosave()  # the path and summary of one from an earlier run
        if session.notice:
            self.say(session.notice)
        elif about and not session.timeline.end.step:
            self.say(f"‹R› resumes your last session ({about.lab}, step {about.step:,}); ‹space› starts anew")
        self.course: Path | None = None  # a folder of missions that takes the bundled ones' place
        self.exporting: set[Path] = set()  # the files that are being written
        self.ending = Ending(self, self.workspace, self.output, self.player)
        self._opens_on_replay = film

    @property
    def tab(self) -> Tab:
        """The tab in view."""
        return self.workspace.tab

    @property
    def in_dialog(self) -> bool:
        return len(self.screen_stack) > 1

    def _is_left_alone(self) -> bool:
        """Return whether no action is under way, so that none can touch the lab without waiting for it."""
        return self.keyboard.idle.is_set() and not self.in_dialog

    def get_driver_class(self) -> type[Driver]:
        """Return our own terminal driver on Unix, and Textual's elsewhere."""
        if os.name != "posix":
            return super().get_driver_class()
        from tuisniff.ui.terminal.driver import TolerantDriver

        return TolerantDriver

    def compose(self) -> ComposeResult:
        yield self.main

    def on_mount(self) -> None:
        """Start the loops for keys, steps, autosaves and edited files, and handle signals."""
        if self._opens_on_replay:
            self.player.replay()
        self.run_worker(self.keyboard.run())
        self.run_worker(self.player.run(lambda: self.in_dialog, self._after_job, self.main.paint_in_thread))
        self.run_worker(self._keep_autosaving())
        self.run_worker(self.watcher.run(lambda: self.in_dialog, self._reload))
        self.ending.handle_signals(lambda: self.keyboard.post(self.keymap["suspend"], first=True))

    async def on_event(self, event: events.Event) -> None:
        """Send new input to the keyboard's queue, and leave every other event to Textual."""
        is_input = isinstance(event, events.InputEvent | events.Paste)
        if not is_input or event.is_forwarded:
            await super().on_event(event)
        elif isinstance(event, events.Key):
            self._take_key(event)
        else:
            is_hover = isinstance(event, events.MouseMove) and not event.button
            if not self.output.closing and (self.in_dialog or not is_hover):
                self.keyboard.post(event)

    def _take_key(self, event: events.Key) -> None:
        """Queue a key, unless it is one of the few that cannot wait their turn."""
        if event.key == "ctrl+c":
            self._interrupt()
        elif event.key == "escape" and self.tab.session.goal is not None:  # a seek is under way
            self.run_worker(self._cancel_seek())
        elif self.output.closing:
            return
        elif self._awaits_guess(event):
            self.tab.reveal_answer()
            self.player.draw_soon()
        else:
            self.keyboard.post(event)

    async def _cancel_seek(self) -> None:
        """Stop seeking. If the seek was the replay after an edit of the rule, undo the edit too."""
        await self.tab.labour.rest()
        if self.tab.session.goal is None:
            return
        self.tab.session.playhead.cancel_seek()
        revision = self.tab.editing.revision
        if revision and not revision.arrived:  # the replay has not reached the step at which the user edited
            self.keyboard.post(self.keymap["undo"], first=True)
        self.player.draw_soon()

    def _awaits_guess(self, key: events.Key) -> bool:
        """Return whether a note's question is on the screen, so that this key only shows the answer.

        A note is a remark that is attached to a step. It may be a question with a hidden answer.
        """
        quits = self.keymap.find(key, self.tab) is self.keymap["quit"]
        return self.tab.asking and not (self.in_dialog or self.keyboard.waiting or quits)

    async def perform(self, action: Action) -> None:
        """Run an action once the lab is ready for it, and show any failure as a notice.

        A tour that waits for this action then moves on. One that is at its last stop ends first, unless the
        action is one of the tour's own, or only changes a setting of the terminal.
        """
        if not action.while_busy or self.tab.journal.is_open or self.tab.pace.replaying:
            await self.player.wait_for_job()
        self.commander.prepare_for(action)
        if action.waits:
            await self.tab.warm.wait()
            await self.player.wait_for_seek()
        if action.name != "reload":  # the user did not ask for a reload, so it leaves the notice alone
            self.say("")
        tab = self.tab
        if action.has_key:
            tab.touring.note_first_key()  # the user is no longer new, so the tour is not offered again
        tour = tab.touring.tour
        if tour and tour.finished and action.tool != "tour" and action.group != "Terminal":
            tab.touring.end()
        try:
            result = action.run(self)
            if inspect.isawaitable(result):
                await result
            tab.touring.count_action(action.name)
        except FAILURES as error:
            self.notices.complain(error)
        if self.tab is not tab and not self.tab.warm.is_set():
            self.warm_up()
        self.player.draw_soon()

    def _clicked(self, chosen: Command | Action) -> None:
        """Carry out what a click asks for, unless a tour or a duel (a game against the network) bars it."""
        if mode_of(self.tab) in EXCLUSIVE_MODES and chosen not in self.keymap.available(self.tab):
            return
        if isinstance(chosen, Command):
            self.do(chosen)
        else:
            self.keyboard.post(chosen)

    def adopt(self, session: Session, file: Path | None, label: str) -> None:
        """Show a session in place of its lab's present one. Undo, under `label`, brings that back."""
        self.workspace.replace_tab(Tab(session, file), label)
        self.warm_up()

    async def ask(self, dialog: Screen[Answer]) -> Answer | None:
        """Show a dialog, and return its answer, or None if it was cancelled."""
        self.output.stale = True
        return await self.keyboard.ask(dialog)

    async def work(self, notice: str, job: Callable[..., Answer], *arguments: object) -> Answer:
        """Run a slow job in a thread, under a notice. The lab goes on, and keys wait their turn."""
        self.say(notice)
        self.player.draw_soon()
        result = await asyncio.to_thread(job, *arguments)
        self.say("")
        return result

    def _show_notice(self, urgent: bool) -> None:
        """Have the screen painted again for a new notice, at once if it is `urgent`."""
        self.output.stale = True
        if urgent:
            self.player.draw_soon()

    def _after_job(self) -> None:
        """Carry out the commands that waited for the lab, and see whether its mission has ended."""
        if self.tab.labour.queued:
            self.commander.do_queued()
            self.output.stale = True
        self._conclude_if_ended()

    def _conclude_if_ended(self) -> None:
        """If a mission has just ended, stop the lab and show the result, ahead of any waiting keys."""
        tab = self.tab
        attempt = attempt_in(tab.session)
        if tab.concluded or not (attempt and attempt.outcome):
            return
        # `answering` means that it is won, and that its written question is still open.
        if attempt.answering or mode_of(tab) != "exam":  # an exam is concluded when it is submitted
            tab.concluded = True
            tab.pace.pause()
            self.keyboard.post(self.keymap["conclude"], first=True)

    def warm_up(self) -> None:
        """Load the lab's numba kernels in the background, and then animate any welcome screen."""

        async def work() -> None:
            if failure := await self.workspace.warm_up(self.player.draw_soon):
                self.notices.complain(failure)
            self.player.draw_soon()
            while not failure and (welcome := self.main.welcome) and welcome.learn():
                self.player.draw_soon()
                await asyncio.sleep(WELCOME_FRAME_SECONDS)
            self.player.draw_soon()

        self.run_worker(work())

    def _reload(self) -> None:
        """Queue the action that reads the lab's rule files again."""
        self.keyboard.post(self.keymap["reload"])

    async def _keep_autosaving(self) -> None:
        """Autosave every few seconds. Report a failure once, and not each time that it recurs."""
        wait = float(AUTOSAVE_SECONDS)
        while True:
            await asyncio.sleep(wait)
            if self.output.closing:
                return
            try:
                wait = await self.workspace.autosave()
                if self.workspace.autosave_failure:
                    self.workspace.autosave_failure = ""
                    self.player.draw_soon()
            except FAILURES as error:
                if explain(error) != self.workspace.autosave_failure:
                    self.notices.complain(error, "Autosave failed: ")
                self.workspace.autosave_failure = explain(error)

    def _frame(self) -> tuple[Canvas, Region]:
        """Return the main screen, under any dialog, and the region in which the user is working."""
        if self.player.paints_in_thread:
            self.main.retouch()
        else:
            self.main.catch_up()
        if self.in_dialog and (box := self.screen.query("#box")):
            return overlay(self.main.canvas, self.screen, box[0].region), box[0].region
        return self.main.canvas, self.main.tool_region

    def rendered(self) -> None:
        """Ask for a frame when Textual has something new to show. The first call starts the warm-up."""
        self.player.draw_soon(repaint=not self.in_dialog)  # what is under a dialog has not changed
        if not self.workspace.warming:  # only now, so that the first frame does not compete with numba
            self.call_later(self.warm_up)

    def on_resize(self) -> None:
        """Have every cell sent to the terminal again."""
        self.output.forget()

    def on_cursor_position(self) -> None:
        """Take the terminal's answer to a cursor query, whose delay measures the connection's speed."""
        self.output.link.answered(perf_counter())
        self.player.wake()

    def _interrupt(self) -> None:
        """Quit at once on Ctrl+C. If that would lose work act as `q` does, and quit on the second."""
        quit_ = self.keymap["quit"]
        if self.workspace.autosave_failure and not self.in_dialog and quit_ not in self.keyboard.waiting:
            self.keyboard.post(quit_, first=True)
        else:
            self.ending.leave()
