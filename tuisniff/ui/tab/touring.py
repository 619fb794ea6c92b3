"""A tab's progress through its lab's tour, and the record of visited labs, so that a tour is offered once.

A tab is one open lab. A tour is a guided introduction to it, made of stops. A stop may reveal panes and ask
for actions in order: `tour.awaited` names the next, and `tour.pressed` counts those done. The action `go`
sets the lab running. The pace holds the lab's speed, and the look holds which pane is in focus.
"""

from contextlib import suppress
from math import inf

from tuisniff.core.files import home
from tuisniff.labkit.view import Look
from tuisniff.sessions.session import Session
from tuisniff.studies.tours import Tour
from tuisniff.ui.tab.pace import Pace


def has_visited(lab: str) -> bool:
    """Return whether the user has been in a lab before. If that cannot be read, say that they have."""
    with suppress(OSError):
        return (home() / "visited" / lab).exists()
    return True


def note_visit(lab: str) -> None:
    """Record that the user has been in a lab, as an empty file. A failure is ignored."""
    with suppress(OSError):
        (home() / "visited").mkdir(parents=True, exist_ok=True)
        (home() / "visited" / lab).touch()


class Touring:
    """Moves a tour on as its keys are pressed, and sets the focus and the speed that each stop asks for."""

    def __init__(self, session: Session, look: Look, pace: Pace) -> None:
        self._session = session
        self._look = look
        self._pace = pace
        self.tour: Tour | None = None
        # The tour is offered to a newcomer, until their first key in this lab.
        self.newcomer = not has_visited(session.sides.setup.lab) and session.timeline.end.step == 0

    def note_first_key(self) -> None:
        """Stop offering the tour, in this run and in later ones."""
        if self.newcomer:
            self.newcomer = False
            note_visit(self._session.sides.setup.lab)

    def begin(self, tour: Tour) -> None:
        self.tour = tour
        self._focus_on_stop(tour)

    def count_action(self, name: str) -> None:
        """Count an action, if the tour waits for it. `go` counts only once it has run the stop's steps."""
        tour = self.tour
        if not tour or name != tour.awaited:
            return
        if name == "go" and self._pace.running:
            self._pace.pause_at = self._session.now.step + tour.stop.steps
            self._pace.speed = tour.stop.speed or self._session.lab.SPEED
            return
        tour.pressed += 1
        if not tour.awaited:
            self.next_stop()

    def next_stop(self) -> None:
        """Go to the next stop, or end the tour after its last."""
        if self.tour and self.tour.go_on():
            self._focus_on_stop(self.tour)
        else:
            self.end()

    def end(self) -> None:
        """Leave the tour, and reset the planned pause, the speed and the focus."""
        self.tour = None
        self._pace.pause_at = inf
        self._pace.speed = self._session.lab.SPEED
        self._look.focus = ""

    def _focus_on_stop(self, tour: Tour) -> None:
        """Put the focus on the first pane that the present stop reveals, or else clear it."""
        revealed = tour.stop.reveal
        self._look.focus = revealed[0] if revealed else ""
