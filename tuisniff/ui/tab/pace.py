"""Whether a tab's lab is running, and how fast.

A tab is one open lab, and its session is that lab with its history. A replay plays that history again. The
look holds the settings with which the lab is painted.
"""

from math import inf

from tuisniff.labkit.view import Look
from tuisniff.sessions.session import Session

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 300, 1000, 3000, 10_000, 100_000, inf)  # in steps a second
READABLE_SPEED = 20  # above it, a sentence for each step would be a blur


class Pace:
    """The speed that was asked for. It takes no steps itself: `Player`, the app's loop, does that."""

    def __init__(self, session: Session, look: Look) -> None:
        self._session = session
        self._look = look  # it holds `running`, since views paint differently then
        self.speed: float = session.lab.SPEED
        self.replay_speed: float | None = None  # the speed that a replay began at, while one is showing
        self.pause_at = inf  # the step at which running pauses by itself

    @property
    def running(self) -> bool:
        return self._look.running

    @property
    def replaying(self) -> bool:
        return self.replay_speed is not None

    @property
    def fast(self) -> bool:
        """Whether steps go by too quickly to follow each."""
        return self.running and self.speed > READABLE_SPEED

    def start(self) -> None:
        self._look.running = True

    def pause(self) -> None:
        """Stop running, so that the next steps are undone separately. A replay can still be resumed."""
        self._look.running = False
        self._session.mark_pause()

    def stop(self) -> None:
        """Pause, and end the replay if one is showing."""
        self.replay_speed = None
        self.pause()

    def faster(self) -> None:
        """Go to the next higher of `SPEEDS`, if there is one."""
        self.speed = min((speed for speed in SPEEDS if speed > self.speed), default=self.speed)

    def slower(self) -> None:
        """Go to the next lower of `SPEEDS`, if there is one."""
        self.speed = max((speed for speed in SPEEDS if speed < self.speed), default=self.speed)
