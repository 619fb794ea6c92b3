"""What a session asks before it acts, and whom it tells afterwards. Missions are built on this.

A session is an experiment with its history. A mission is a challenge with a goal, which may limit what the
user can do. A command is one action of the user's, and its verb is the action's name. A seek is a move to
another moment of the history.
"""

from math import inf
from typing import Any

from tuisniff.labkit.commands import Command
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.timeline import START, Moment


class Referee:
    """Allows everything and judges nothing, as free play needs. A mission overrides what it restricts."""

    @property
    def in_play(self) -> bool:
        """Whether a mission is being played. A run of steps or commands stops when this turns false."""
        return False

    @property
    def earliest(self) -> Moment:
        """The moment before which a seek may not go."""
        return START

    def allows(self, control: str) -> bool:
        """Whether a control may be used: a verb, a parameter's name, `go` (taking steps) or `rewind`."""
        return True

    def check_command(self, command: Command) -> None:
        """Raise `UserError` if a command's arguments are against the rules. It is asked only in play."""

    def limit_run(self, steps: float) -> float:
        """Return how many of the `steps` that were asked for may be taken, or raise `UserError`."""
        return steps

    def steps_until_check(self) -> float:
        """Return the most steps that may be taken before `on_arrival` must be called."""
        return inf

    def on_arrival(self, by_command: bool) -> None:
        """Look at the session, which has just carried out a command or taken a batch of steps."""

    def on_edit(self, edited: Any) -> None:
        """Take charge of `edited` too, if need be.

        It is the new `Session` that replays this history after the user has edited the learning rule's file.
        """

    def annotate(self, saved: SavedSession) -> SavedSession:
        """Return a save with whatever else is needed to resume it."""
        return saved
