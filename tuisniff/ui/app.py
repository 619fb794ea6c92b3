"""The app: it joins the keyboard, the player, the workspace and the main screen."""

import asyncio
import inspect
import os
from collections.abc import Callable
from math import inf
from pathlib import Path
from time import perf_counter
from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.driver import Driver
from textual.geometry import Region
from textual.screen import Screen
from textual.theme import Theme

from tuisniff.core.errors import FAILURES, UserError, explain
from tuisniff.drawing import colours
from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.commands import Command
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.sessions.autosave import newest_autosave
from tuisniff.sessions.session import Session
from tuisniff.studies.missions.attempt import attempt_in
from tuisniff.ui.action import Action
from tuisniff.ui.ending import Ending
from tuisniff.ui.keyboard import Keyboard
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.main_screen import MainScreen
from tuisniff.ui.notices import Notices
from tuisniff.ui.pixels import overlay
from tuisniff.ui.player import Player
from tuisniff.ui.preferences import Preferences
from tuisniff.ui.tab import Tab
from tuisniff.ui.terminal.display import Display
from tuisniff.ui.terminal.internals import Port, SelfDrawnApp
from tuisniff.ui.visits import note_visit
from tuisniff.ui.watcher import FileWatcher
from tuisniff.ui.workspace import AUTOSAVE_SECONDS, Workspace

Answer = TypeVar("Answer")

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
    TITLE = "tuisniff"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # ours is a dialog like the others, so that keys reach it in order
    ALLOW_SELECT = False

    def __init__(
        self, session: Session, keymap: Keymap, preferences: Preferences, film: bool, budget: int
    ) -> None:
        self.preferences = preferences
        self.keymap = keymap
        self.output = Display(Port(self), preferences, self._frame, lambda: self.tab.look.running)
        # Textual would grey the dialogs itself, before `Display` could tell what is highlighted.
        os.environ.pop("NO_COLOR", None)
        super().__init__()
        self.register_theme(THEME)
        self.theme = THEME.name
        self.animation_level = "none"
        self.workspace = Workspace(session, budget)
        self.notices = Notices(self.workspace, self._noticed)
        self.say = self.notices.say
        self.keyboard = Keyboard(self, keymap, self.workspace, self.perform)
        self.player = Player(self.workspace, self.output, self.notices)
        self.main = MainScreen(self.workspace, keymap, self.player, self.output, self.notices, self._choose)
        self.resumable, about = newest_autosave()
        if session.notice:
            self.say(session.notice)
        elif about and not session.timeline.end.step:
            self.say(f"‹R› resumes your last session ({about.lab}, step {about.step:,}); ‹space› starts anew")
        self.course: Path | None = None  # a folder of missions that takes the campaign's place
        self.exporting: set[Path] = set()
        self.ending = Ending(self, self.workspace, self.output, self.player)
        self._film = film

    @property
    def tab(self) -> Tab:
        return self.workspace.tab

    @property
    def in_dialog(self) -> bool:
        return len(self.screen_stack) > 1

    def get_driver_class(self) -> type[Driver]:
        if os.name != "posix":
            return super().get_driver_class()
        from tuisniff.ui.terminal.driver import TolerantDriver

        return TolerantDriver

    def compose(self) -> ComposeResult:
        yield self.main

    def on_mount(self) -> None:
        if self._film:
            self.player.show_film()
        for job in (
            self.keyboard.run(),
            self.player.run(lambda: self.in_dialog, self._referee),
            self._autosave(),
            FileWatcher(self.workspace, self.player).run(lambda: self.in_dialog, self._reload),
        ):
            self.run_worker(job)
        self.ending.handle_signals(lambda: self.keyboard.post(self.keymap["suspend"], first=True))

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.InputEvent | events.Paste) or event.is_forwarded:
            await super().on_event(event)
        elif isinstance(event, events.Key) and event.key == "ctrl+c":
            self._interrupt()
        elif isinstance(event, events.Key) and event.key == "escape" and self.tab.session.goal is not None:
            self.tab.session.playhead.cancel_seek()
            if self.tab.revision and not self.tab.revision.arrived:
                self.keyboard.post(self.keymap["undo"], first=True)
            self.player.touch()
        elif self.output.closing:
            pass
        elif isinstance(event, events.Key) and self._awaits_guess(event):
            self.tab.reveal()
            self.player.touch()
        elif self.in_dialog or not isinstance(event, events.MouseMove) or event.button:
            self.keyboard.post(event)

    def _awaits_guess(self, key: events.Key) -> bool:
        """Whether a note's question is on the screen, so that this key does no more than show the answer."""
        quits = self.keymap.find(key, self.tab) is self.keymap["quit"]
        return self.tab.asking and not (self.in_dialog or self.keyboard.waiting or quits)

    async def perform(self, action: Action) -> None:
        if action.waits:
            await self.tab.warm.wait()
            await self.player.arrived()
        if action.name != "reload":  # nobody asked for it, and it may find nothing new
            self.say("")
        tab = self.tab
        if tab.newcomer and action.keys[0]:
            tab.newcomer = False
            note_visit(tab.name)
        if tab.tour and tab.tour.finished and action.tool != "tour" and action.group != "Terminal":
            tab.end_tour()
        try:
            if inspect.isawaitable(result := action.run(self)):
                await result
            tab.toured(action.name)
        except FAILURES as error:
            self.notices.complain(error)
        if self.tab is not tab and not self.tab.warm.is_set():
            self.warm_up()
        self.player.touch()

    def _choose(self, chosen: Command | Action) -> None:
        if self.tab.mode in ("tour", "duel") and chosen not in self.keymap.available(self.tab):
            return
        if isinstance(chosen, Command):
            self.do(chosen)
        else:
            self.keyboard.post(chosen)

    def do(self, *commands: Command) -> None:
        """Act on the lab in view. During a replay, that takes over from it."""
        session = self.tab.session
        before = session.now.step
        dropped = session.timeline.end.step - session.now.step
        lab = self.tab.lab
        known = set(self.tab.lab.scripts)
        for command in commands:  # to pick a rule on the screen is to consent to running it
            if isinstance(lab, ScriptedLab) and lab.RULE in command.arguments:
                lab.scripts.admit(command.arguments[lab.RULE])
        try:
            label = session.do(*commands)
        except UserError:
            for name in lab.scripts.keys() - known:  # or the session would keep to a text that does not work
                del lab.scripts[name]
            raise
        self._referee()
        if self.tab.film_speed is not None:
            self.tab.stop()
        if dropped and self.tab.mode != "exam":
            self.say(f"{label}. This starts a new future; ‹z› brings back the old one")
        elif session.now.step == before and self.tab.tool != "tune":
            self.say(label, 2 if self.tab.look.running else inf, colours.TEXT)

    def adopt(self, session: Session, file: Path | None, label: str) -> None:
        self.workspace.adopt(session, file, label)
        self.warm_up()

    async def ask(self, dialog: Screen[Answer]) -> Answer | None:
        self.output.stale = True
        return await self.keyboard.ask(dialog)

    async def work(self, notice: str, job: Callable[..., Answer], *arguments: object) -> Answer:
        """Do something slow in a thread. The lab goes on, and keys wait their turn."""
        self.say(notice)
        self.player.touch()
        result = await asyncio.to_thread(job, *arguments)
        self.say("")
        return result

    def _noticed(self, urgent: bool) -> None:
        self.output.stale = True
        if urgent:
            self.player.touch()

    def _referee(self) -> None:
        """If a mission has just ended, stop the lab and show the result, ahead of any waiting keys."""
        tab = self.tab
        attempt = attempt_in(tab.session)
        if tab.concluded or not (attempt and attempt.outcome):
            return
        if attempt.answering or tab.mode != "exam":  # an exam is concluded when it is submitted
            tab.concluded = True
            tab.pause()
            self.keyboard.post(self.keymap["conclude"], first=True)

    def warm_up(self) -> None:
        async def work() -> None:
            if failure := await self.workspace.warm_up():
                self.notices.complain(failure)
            self.player.touch()
            while not failure and (welcome := self.main.welcome) and welcome.learn():
                self.player.touch()
                await asyncio.sleep(1 / 20)
            self.player.touch()

        self.run_worker(work())

    def _reload(self) -> None:
        self.keyboard.post(self.keymap["reload"])

    async def _autosave(self) -> None:
        wait = float(AUTOSAVE_SECONDS)
        while True:
            await asyncio.sleep(wait)
            if self.output.closing:
                return
            try:
                wait = await self.workspace.autosave()
                if self.workspace.autosave_failure:
                    self.workspace.autosave_failure = ""
                    self.player.touch()
            except FAILURES as error:
                if explain(error) != self.workspace.autosave_failure:
                    self.notices.complain(error, "Autosave failed: ")
                self.workspace.autosave_failure = explain(error)

    def _frame(self) -> tuple[Canvas, Region]:
        """The main screen, under the dialog if there is one, and where on it the user is working."""
        self.main.catch_up()
        if self.in_dialog and (box := self.screen.query("#box")):
            return overlay(self.main.canvas, self.screen, box[0].region), box[0].region
        return self.main.canvas, self.main.tool_region

    def rendered(self) -> None:
        self.player.touch(repaint=not self.in_dialog)  # what is under a dialog has not changed
        if not self.workspace.warming:  # only now, so that the first frame does not compete with numba
            self.call_later(self.warm_up)

    def on_resize(self) -> None:
        self.output.forget()

    def on_cursor_position(self) -> None:
        self.output.link.answered(perf_counter())
        self.player.wake()

    def _interrupt(self) -> None:
        """Ctrl+C leaves at once. If that would lose work it acts as `q`, and it is the second that leaves."""
        quit_ = self.keymap["quit"]
        if self.workspace.autosave_failure and not self.in_dialog and quit_ not in self.keyboard.waiting:
            self.keyboard.post(quit_, first=True)
        else:
            self.ending.leave()
