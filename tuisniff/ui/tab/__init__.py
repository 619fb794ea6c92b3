"""One open lab: its session, and all that the screen remembers about it, which is never saved.

A lab is a learner with its inputs, and a session is a lab with its history. A moment is a point in that
history, and a note is a remark that is attached to one. Two variants of a learner can be compared, as two
sides. A view paints a lab, and the look holds how it is viewed: the focus, the zoom and the selected unit (a
neuron, node or column). The tools are the drawing pad, the inspector and the tuning pane. A rule is the
learner's code, a tour is a guided introduction, and a mission is a challenge.
"""

import asyncio
from dataclasses import replace
from pathlib import Path
from time import monotonic

from tuisniff.core.parameters import Settings
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sketch import Sketch
from tuisniff.labkit.view import Look, View
from tuisniff.models.custom.files import Script
from tuisniff.sessions.autosave import Autosave
from tuisniff.sessions.notes import Note
from tuisniff.sessions.recent import RecentSteps
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import Moment
from tuisniff.studies.missions.attempt import Attempt, attempt_in
from tuisniff.ui.tab.editing import Revision, RuleEditing
from tuisniff.ui.tab.journal import Journal
from tuisniff.ui.tab.labour import Labour
from tuisniff.ui.tab.pace import Pace
from tuisniff.ui.tab.toolbox import Toolbox, side_in_focus
from tuisniff.ui.tab.touring import Touring


class Tab:
    """A session, with how it is looked at, how fast it runs, its tools, its rule's edits and its tour."""

    def __init__(self, session: Session, file: Path | None = None, look: Look | None = None) -> None:
        self.session = session
        self.file = file  # where it was last opened from or saved to
        self.autosave = Autosave(session)
        self.look = look or _first_look(session)
        self.pace = Pace(session, self.look)
        self.toolbox = Toolbox(session, self.look)
        self.editing = RuleEditing(session, self.pace)
        self.touring = Touring(session, self.look, self.pace)
        self.journal = Journal(session, self.look)
        self.labour = Labour()
        self.recent = RecentSteps(session)
        self.warm = asyncio.Event()  # set once the lab's kernels have loaded
        self.concluded = False  # whether a mission's result has been shown
        self.answered: Moment | None = None  # that of the note whose answer has been shown

    def after_edit(self, session: Session, revision: Revision, chart_earlier: bool) -> "Tab":
        """Return a tab for the same history under edited code, with this one's autosave and view settings.

        `revision` records how things stood before the edit. With `chart_earlier`, the curves from then are
        charted behind the new ones.
        """
        tab = Tab(
            session, self.file, replace(self.look, earlier_curves=revision.curves if chart_earlier else None)
        )
        tab.autosave = self.autosave
        tab.warm = self.warm
        tab.labour = self.labour
        tab.editing.revision = revision
        tab.pace.speed = self.pace.speed
        tab.toolbox.open = self.toolbox.open
        tab.toolbox.tuning_row = self.toolbox.tuning_row
        return tab

    def sleep(self) -> None:
        """Free the learner of a tab that has been replaced. Undo can rebuild it from the history."""
        self.recent.forget()
        if self.session.can_sleep:
            self.session.sleep()
            self.editing.forget_failure()  # its traceback holds the learner too

    @property
    def name(self) -> str:
        """The lab's name."""
        return self.session.sides.setup.lab

    @property
    def tool(self) -> str | None:
        """Whose keys come first: the open tool's, or else those of the list of actions, if that is open."""
        return self.toolbox.open or ("journal" if self.journal.is_open else None)

    @property
    def side(self) -> int:
        """The index of the side in focus: 0, unless two are being compared."""
        return side_in_focus(self.session, self.look)

    @property
    def lab(self) -> Lab:
        """The lab on the side in focus."""
        return self.session.sides.labs[self.side]

    @property
    def settings(self) -> Settings:
        """That lab's settings, as they will be once the commands that wait for it are carried out."""
        settings = dict(self.lab.settings)
        for command in self.labour.queued:
            settings |= command.arguments
        return settings

    @property
    def view_class(self) -> type[View]:
        return self.session.entry.view_class

    @property
    def view(self) -> View:
        """A new view of the lab on the side in focus."""
        return self.view_class(self.lab, self.look)

    @property
    def sketch(self) -> Sketch:
        """The drawing on the pad."""
        return self.session.sketch

    @property
    def slots(self) -> list[str]:
        """The names of the parameters that choose the lab's files. Most labs have only the rule's."""
        return list(self.lab.slots()) if isinstance(self.lab, ScriptedLab) else [self.lab.RULE]

    @property
    def slot(self) -> str:
        """The slot that keys act on: the one that the user chose, or one with their file, or the rule's."""
        lab = self.lab
        if self.look.slot in self.slots:
            return self.look.slot
        if isinstance(lab, ScriptedLab):
            return next(filter(lab.script_in, self.slots), lab.RULE)
        return lab.RULE

    @property
    def script(self) -> Script | None:
        """The file in that slot, unless it is built in."""
        return self.lab.script_in(self.slot) if isinstance(self.lab, ScriptedLab) else None

    @property
    def attempt(self) -> Attempt | None:
        """The mission that is being played."""
        attempt = attempt_in(self.session)
        return attempt if attempt and attempt.in_play else None

    @property
    def measuring(self) -> bool:
        """Whether painting the board would have to wait for the lab's background job."""
        return self.session.sides.background_job() is not None

    @property
    def note(self) -> Note | None:
        """The note to show: the present moment's, while the lab is at rest and no tool needs its row."""
        at_rest = self.session.goal is None and not self.pace.running
        if at_rest and self.toolbox.open in (None, "inspect"):
            return self.session.notes.get(self.session.now)
        return None

    @property
    def asking(self) -> bool:
        """Whether the note is a question whose answer is still hidden."""
        return bool(self.note and self.note.answer) and self.answered != self.session.now

    def reveal_answer(self) -> None:
        """Show the answer to the question in this moment's note."""
        self.answered = self.session.now

    def current_look(self) -> Look:
        """Bring the look into line with the open tool and a lab that may have been rebuilt, and return it."""
        look = self.look
        look.side = self.side
        look.fast = self.pace.fast
        look.seeking = self.session.goal is not None
        look.clock = monotonic()
        if self.toolbox.open == "draw":
            look.drawing = self.sketch.values
            look.cursor = self.sketch.cursor
        else:
            look.drawing = None
            look.cursor = (0, 0)
        look.selected = self._unit_to_inspect() if self.toolbox.open == "inspect" else None
        return look

    def _unit_to_inspect(self) -> int | None:
        """Return the selected unit or else the view's default, kept among those that every side has."""
        units = min(self.view_class(lab, self.look).units for lab in self.session.sides.labs)
        if not units:
            return None
        unit = self.view.default_unit() if self.look.selected is None else self.look.selected
        return min(unit, units - 1)


def _first_look(session: Session) -> Look:
    """Return a calm look, unless a mission needs a pane that it lacks. A mission may choose the chart too."""
    look = Look(calm=True)
    if attempt := attempt_in(session):
        look.chart = attempt.mission.chart
        if needed := set(attempt.mission.show):
            look.calm = needed <= set(session.sides.board.names_in_view(look))
    return look
