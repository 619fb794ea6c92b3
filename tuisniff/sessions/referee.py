"""What a session asks before it acts, and whom it tells afterwards. Missions are built on this."""

from math import inf
from typing import Any

from tuisniff.labkit.commands import Command
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.timeline import START, Moment


class Referee:
    """Allows everything and judges nothing, as free play needs. A mission overrides what it restricts."""

    @property
    def in_play(self) -> bool:
        """Whether a mission is being played. A run, or a burst of commands, stops where this turns false."""
        return False

    @property
    def earliest(self) -> Moment:
        """The moment before which a seek may not go."""
        return START

    def allows(self, control: str) -> bool:
        """Whether a verb, a parameter, `go` or `rewind` may be used."""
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
        """Referee `edited` too, if need be. It is a new `Session`, with this history under edited code."""

    def annotate(self, saved: SavedSession) -> SavedSession:
        """Return a save with whatever else is needed to resume it."""
        return saved
