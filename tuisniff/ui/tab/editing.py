"""What a tab remembers while its rule is being edited: the last edit, and any mistake in the code.

A tab is one open lab, and its rule is the learner's Python code. After each edit, the lab's history is
replayed under the new code. A moment is a point in that history, and a `Mistake` is an error in the user's
code. The board is the area that holds the lab's panes.
"""

from dataclasses import dataclass
from typing import NamedTuple

from tuisniff.labkit.curves import Curves
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import Moment
from tuisniff.sessions.undo import Change
from tuisniff.ui.tab.pace import Pace


@dataclass
class Revision:
    """Where the user was, and how the learner stood, before an edit."""

    goal: Moment  # where the user was, and so where the replay should end
    curves: Curves  # the measures over time
    measures: dict[str, float]  # their values at that moment
    arrived: bool = False  # whether the replay under the new code got that far


class RuleFailure(NamedTuple):
    """A mistake that the user's code raised while it was running."""

    mistake: Mistake
    moment: Moment
    while_painting: bool


class RuleSwitch(NamedTuple):
    """The change that put one side on a user's rule. It is undone if the user goes straight on to another."""

    change: Change | None  # its entry on the undo stack
    side: int  # 0, or 1 for the second of two learners that are compared
    slot: str  # the parameter that it changed


class RuleEditing:
    """The state of the user's work on a tab's rule."""

    def __init__(self, session: Session, pace: Pace) -> None:
        self._session = session
        self._pace = pace
        self.revision: Revision | None = None  # of the edit that made this tab
        self.last_switch: RuleSwitch | None = None
        self.refused: Mistake | None = None  # why the rule's file, as it now is, could not be taken up
        self._failure: RuleFailure | None = None

    @property
    def mistake(self) -> Mistake | None:
        """The one to show: why the file was refused, or else what the code raised at this moment."""
        if self.refused:
            return self.refused
        failure = self._present_failure()
        return failure.mistake if failure else None

    @property
    def painting_fails(self) -> bool:
        """Whether the user's code keeps the board from being painted at this moment."""
        failure = self._present_failure()
        return failure is not None and failure.while_painting

    def record_failure(self, mistake: Mistake, while_painting: bool = False) -> None:
        """Stop the lab, and show the mistake for as long as the session stays at this moment."""
        self._failure = RuleFailure(mistake, self._session.now, while_painting or self.painting_fails)
        self._pace.stop()

    def forget_failure(self) -> None:
        self._failure = None

    def _present_failure(self) -> RuleFailure | None:
        """Return the recorded failure, if the session is still at the moment when it happened."""
        if self._failure and self._failure.moment == self._session.now:
            return self._failure
        return None
