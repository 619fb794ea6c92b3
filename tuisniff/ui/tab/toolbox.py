"""Which of a tab's tools is open, and where the user is in it.

A tab is one open lab. Its tools are a pad for drawing an input, an inspector for one neuron, and a pane for
tuning parameters. Two variants of a learner can be compared, as sides 0 and 1. The look holds how the lab is
viewed, such as which side is in focus and whether a pane is maximised.
"""

from typing import Literal

from tuisniff.core.parameters import Parameter
from tuisniff.labkit.view import Look
from tuisniff.models.custom.kinds import CHOOSERS
from tuisniff.sessions.session import Session

Tool = Literal["draw", "inspect", "tune"]


def side_in_focus(session: Session, look: Look) -> int:
    """Return the side that the look asks for, or the only one if a comparison has ended since."""
    return min(look.side, len(session.sides.labs) - 1)


class Toolbox:
    """The state of the drawing pad, the inspector and the tuning pane, of which at most one is open."""

    def __init__(self, session: Session, look: Look) -> None:
        self._session = session
        self._look = look
        self.open: Tool | None = None
        self.stroking = False  # whether the mouse is in the middle of a stroke on the pad
        self.tuning_row = 0

    def toggle(self, tool: Tool) -> None:
        """Open a tool, or close it if it is the open one."""
        self.open = None if self.open == tool else tool
        self._look.maximised = False

    @property
    def tunable(self) -> list[Parameter]:
        """The parameters that matter under the learning rule in use.

        In a mission (a challenge that restricts the controls), only those that it allows, if it allows any.
        """
        lab = self._session.sides.labs[side_in_focus(self._session, self._look)]
        files = {lab.settings.get(slot) for slot in CHOOSERS}  # such as the rule, and the memory
        # A parameter's `rules` are those that read it. It has none if it does not belong to a rule.
        relevant = [
            parameter for parameter in lab.parameters if not parameter.rules or files & set(parameter.rules)
        ]
        allowed = [parameter for parameter in relevant if self._session.allows(parameter.name)]
        return allowed or relevant

    @property
    def tuned(self) -> Parameter:
        """The parameter on the chosen row."""
        parameters = self.tunable
        return parameters[self.tuning_row % len(parameters)]

    def move_tuning_row(self, by: int) -> None:
        """Move the choice so many rows down the tuning pane, wrapping round at the ends."""
        self.tuning_row = (self.tuning_row + by) % len(self.tunable)
