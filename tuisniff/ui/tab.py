"""One lab as the user left it: its session, and how it was being looked at."""

import asyncio
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Literal

from tuisniff.core.parameters import Parameter
from tuisniff.labkit.curves import Curves
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sketch import Sketch
from tuisniff.labkit.view import Look, View
from tuisniff.models.custom.files import Script
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions.autosave import Autosave
from tuisniff.sessions.notes import Note
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import Moment
from tuisniff.sessions.undo import Change
from tuisniff.studies.missions.attempt import Attempt, attempt_in
from tuisniff.studies.tours import Tour
from tuisniff.ui.visits import has_visited

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 300, 1000, 3000, 10_000, 100_000, inf)
Tool = Literal["draw", "inspect", "tune"]
MISSION_MODES = {"lesson": "exam", "rule": "exam", "duel": "duel"}  # the kinds that have keys of their own
READABLE = 20  # steps a second, above which a sentence for each step would be a blur


@dataclass
class Revision:
    """Where the user was, and how the learner stood, before an edit."""

    goal: Moment
    curves: Curves
    measures: dict[str, float]
    arrived: bool = False  # whether the replay under the new code got that far


class Tab:
    def __init__(self, session: Session, file: Path | None = None) -> None:
        self.session = session
        self.file = file  # where it was last opened from or saved to
        self.autosave = Autosave(session)
        self.look = Look()
        self.speed: float = session.lab.SPEED
        self.film_speed: float | None = None  # the speed that a replay began at, while one is showing
        self.tool: Tool | None = None
        self.tuning = 0  # the row that is chosen in the tuning pane
        self.concluded = False  # whether a mission's result has been shown
        self.answered: Moment | None = None  # that of the question whose answer has been shown
        self.stroking = False  # whether the mouse is in the middle of a stroke
        self.warm = asyncio.Event()
        self.newcomer = not (
            has_visited(self.name) or session.timeline.end.step
        )  # until their first key here
        self.tour: Tour | None = None
        self.until = inf  # the step at which running pauses by itself
        self.revision: Revision | None = None
        self.passing: tuple[Change | None, int] | None = None  # the step onto a user's rule, and its side
        self.refused: Mistake | None = None  # why the rule's file, as it now is, could not be taken up
        self._met: tuple[Mistake, Moment, bool] | None = (
            None  # one met in running it, when, and if in painting
        )

    @property
    def name(self) -> str:
        return self.session.sides.setup.lab

    @property
    def view_class(self) -> type[View]:
        return self.session.entry.view_class

    @property
    def side(self) -> int:
        return min(self.look.side, len(self.session.sides.labs) - 1)

    @property
    def lab(self) -> Lab:
        """The side in focus."""
        return self.session.sides.labs[self.side]

    @property
    def view(self) -> View:
        return self.view_class(self.lab, self.look)

    @property
    def sketch(self) -> Sketch:
        return self.session.sketch

    @property
    def tunable(self) -> list[Parameter]:
        rule = self.lab.settings.get(self.lab.RULE)
        relevant = [p for p in self.lab.parameters if not p.rules or rule in p.rules]
        return [p for p in relevant if self.session.allows(p.name)] or relevant

    @property
    def tuned(self) -> Parameter:
        return self.tunable[self.tuning % len(self.tunable)]

    @property
    def fast(self) -> bool:
        return self.look.running and self.speed > READABLE

    @property
    def measuring(self) -> bool:
        """Whether painting the board would have to wait."""
        return self.session.sides.background_job() is not None

    @property
    def note(self) -> Note | None:
        """The one to show."""
        at_rest = self.tool in (None, "inspect") and self.session.goal is None and not self.look.running
        return self.session.notes.get(self.session.now) if at_rest else None

    @property
    def asking(self) -> bool:
        return bool(self.note and self.note.answer) and self.answered != self.session.now

    def reveal(self) -> None:
        self.answered = self.session.now

    def current_look(self) -> Look:
        """The look, brought into line with the open tool and with a lab that may have been rebuilt."""
        look = self.look
        look.side = self.side
        look.fast = self.fast
        look.drawing, look.cursor = (
            (self.sketch.values, self.sketch.cursor) if self.tool == "draw" else (None, (0, 0))
        )
        if self.tool != "inspect" or not (
            units := min(self.view_class(lab, look).units for lab in self.session.sides.labs)
        ):
            look.selected = None
        else:
            look.selected = min(
                self.view.default_unit() if look.selected is None else look.selected, units - 1
            )
        return look

    @property
    def attempt(self) -> Attempt | None:
        """The mission that is being played."""
        attempt = attempt_in(self.session)
        return attempt if attempt and attempt.in_play else None

    @property
    def mode(self) -> str | None:
        """What else, beside a tool, has keys of its own just now."""
        if self.tour:
            return "tour"
        return MISSION_MODES.get(self.attempt.mission.kind) if self.attempt else None

    @property
    def script(self) -> Script | None:
        return self.lab.script if isinstance(self.lab, ScriptedLab) else None

    @property
    def mistake(self) -> Mistake | None:
        return self.refused or (self._met[0] if self._met and self._met[1] == self.session.now else None)

    @property
    def blind(self) -> bool:
        """Whether the user's code cannot be painted at this moment."""
        return self._met is not None and self._met[1:] == (self.session.now, True)

    def meet(self, mistake: Mistake, painting: bool = False) -> None:
        self._met = mistake, self.session.now, painting or self.blind
        self.stop()

    def take_over(self, earlier: "Tab", revision: Revision, ghosts: bool) -> None:
        """Be looked at as the tab of the version before was."""
        self.look = replace(earlier.look, earlier_curves=revision.curves if ghosts else None)
        self.revision = revision
        self.speed = earlier.speed
        self.tool = earlier.tool
        self.tuning = earlier.tuning
        self.warm = earlier.warm

    def sleep(self) -> None:
        """Give up the memory that undo can do without. A mistake's traceback holds the learner too."""
        if self.session.can_sleep:
            self.session.sleep()
            self._met = None

    def begin_tour(self, tour: Tour) -> None:
        self.tour = tour
        self.look.focus = next(iter(tour.stop.reveal), "")

    def toured(self, action: str) -> None:
        """Count an action that was pressed. `go` counts only once it has run its steps."""
        if (tour := self.tour) and action == tour.awaited:
            if action == "go" and self.look.running:
                self.until, self.speed = (
                    self.session.now.step + tour.stop.steps,
                    tour.stop.speed or self.lab.SPEED,
                )
                return
            tour.pressed += 1
            if not tour.awaited:
                self.tour_on()

    def tour_on(self) -> None:
        if self.tour and self.tour.go_on():
            self.begin_tour(self.tour)
        else:
            self.end_tour()

    def end_tour(self) -> None:
        self.tour, self.until, self.speed, self.look.focus = None, inf, self.lab.SPEED, ""

    def pause(self) -> None:
        self.look.running = False
        self.session.mark_pause()

    def stop(self) -> None:
        """Pause, and end the replay if one is showing."""
        self.film_speed = None
        self.pause()

    def change_speed(self, by: int) -> None:
        further = [speed for speed in SPEEDS[::by] if (speed - self.speed) * by > 0]
        self.speed = further[0] if further else self.speed
