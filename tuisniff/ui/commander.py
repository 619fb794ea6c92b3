"""Gives the user's commands to the lab in view: at its present step, into its past, or once it is free.

A command is one change to a lab, a session is a lab with its history, and a tab is an open session. The
journal is the list of a session's actions, and while it is open a command is inserted at its cursor. A
mission is a challenge, and in some the history is a plan. In messages, ‹x› stands for the key x.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tuisniff.core.errors import FAILURES, UserError
from tuisniff.drawing.colours import TEXT
from tuisniff.labkit.commands import Command
from tuisniff.labkit.lab import NeedsNewSession
from tuisniff.models.custom.files import Scripts
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import LogEntry
from tuisniff.ui.action import Action
from tuisniff.ui.notices import Notices
from tuisniff.ui.workspace import Workspace

COMMANDING_GROUPS = ("Play", "Experiment", "While drawing", "While tuning", "This lab")  # of actions


class Commander:
    """Carries out commands, and says what they did."""

    def __init__(
        self,
        workspace: Workspace,
        notices: Notices,
        adopt: Callable[[Session, None, str], None],
        after_command: Callable[[], None],
    ) -> None:
        """`adopt` shows a new session in place of the present one."""
        self._workspace = workspace
        self._notices = notices
        self._adopt = adopt
        self._after_command = after_command

    def prepare_for(self, action: Action) -> None:
        """Set out for the moment at which an action should act, if that is not the present one."""
        tab = self._workspace.tab
        may_command = action.group in COMMANDING_GROUPS
        acts_on_plan = action.name in ("submit", "journal") or (may_command and action.control != "go")
        if tab.journal.is_open:
            tab.journal.catch_up()
            if may_command or action.name == "note":
                tab.journal.go_to(tab.journal.cursor)
        elif tab.attempt and tab.pace.replaying and acts_on_plan:
            tab.pace.stop()  # the rest of the replay is skipped, or it would be cut from the plan
            tab.session.aim(tab.session.timeline.end)

    def do(self, *commands: Command) -> None:
        """Carry out commands or, while a thread has the lab, queue them."""
        tab = self._workspace.tab
        if tab.labour.busy or tab.labour.queued:
            tab.session.require(*(name for command in commands for name in command.arguments))
            tab.labour.queued += commands
            return
        try:
            with self._consenting(commands):
                if tab.journal.is_open:
                    self._insert(commands)
                else:
                    self._append(commands)
        except NeedsNewSession as wanted:
            self._start_session(wanted)

    def do_queued(self) -> None:
        """Carry out the commands that waited for the lab."""
        labour = self._workspace.tab.labour
        commands = labour.queued
        labour.queued = []
        for command in commands:
            try:
                self.do(command)
            except FAILURES as error:
                self._notices.complain(error)

    def rehearse(self, commands: Sequence[Command]) -> tuple[LogEntry, ...]:
        """Return the entries that commands would add to the log at this moment, and change nothing."""
        with self._consenting(commands):
            return self._workspace.tab.session.rehearse(commands)

    def _insert(self, commands: Sequence[Command]) -> None:
        tab = self._workspace.tab
        tab.pace.stop()
        tab.journal.catch_up()
        tab.journal.insert(commands)

    def _append(self, commands: Sequence[Command]) -> None:
        """Make commands the end of the history, and end any replay. Undo brings back any later steps."""
        tab = self._workspace.tab
        step_before = tab.session.now.step
        drops_steps = step_before < tab.session.timeline.end.step
        label = tab.session.do(*commands)
        self._after_command()
        if tab.pace.replaying:
            tab.pace.stop()
        is_tuning = tab.toolbox.open == "tune"  # the pane of parameters is open, and shows the change itself
        if drops_steps:
            self._notices.say(f"{label}. This starts a new future; ‹z› brings back the old, and ‹J› edits it")
        elif tab.session.now.step == step_before and not is_tuning:
            self._notices.say(label, seconds=2, colour=TEXT)

    @contextmanager
    def _consenting(self, commands: Sequence[Command]) -> Iterator[None]:
        """Let the commands run any rule that they name. Picking one on the screen is consent to that."""
        tab = self._workspace.tab
        lab = tab.lab
        known = set(lab.scripts)  # the names of the rule files whose text the session holds
        for command in commands:
            for slot in command.arguments.keys() & set(tab.slots):
                lab.scripts.admit(command.arguments[slot])  # mark the chosen rule as trusted
        try:
            yield
        except UserError:
            for name in lab.scripts.keys() - known:  # or the session would keep to a text that does not work
                del lab.scripts[name]
            raise

    def _start_session(self, wanted: NeedsNewSession) -> None:
        """Replace the tab's session with one on other data, which keeps the user's files."""
        tab = self._workspace.tab
        scripts = Scripts(tab.lab.scripts)
        setup = Setup.of_data(tab.session.entry, tab.session.lab.seed, wanted.data, wanted.settings, scripts)
        self._adopt(Session(setup), None, "Start afresh")
        self._notices.say("Started afresh; ‹z› brings back the last session")
