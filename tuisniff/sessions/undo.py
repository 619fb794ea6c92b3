"""The stacks for undo and redo.

A session's timeline is its history of steps and commands. Undoing cuts off the end of it, and so does acting
after a rewind. The part that is cut off is called a future. A change holds that future's snapshots (copies of
the state), and the stack lists them so that their memory can be limited.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from tuisniff.core.errors import UserError
from tuisniff.sessions.timeline import Snapshot

DEPTH = 10_000  # the most changes that are kept


@dataclass(frozen=True, eq=False)
class Change:
    """Something that was done. `revert` takes it back, and returns the change that would do it again."""

    label: str  # a few words for the user on what was done
    revert: Callable[[], "Change"]
    snapshots: list[Snapshot] = field(default_factory=list)  # those of the future that it would bring back
    keeps_redo: bool = False  # it leaves the timeline alone, so what was undone can still be redone


class UndoStack:
    """The changes that can be undone, and those that can be redone."""

    def __init__(self) -> None:
        self._done: deque[Change] = deque()
        self._undone: deque[Change] = deque()
        self._holding: dict[Change, None] = {}  # the changes that hold snapshots, oldest first

    def push(self, change: Change) -> None:
        """Record something that has just been done. Unless it `keeps_redo`, this clears the redo stack."""
        while self._undone and not change.keeps_redo:
            self._holding.pop(self._undone.pop(), None)
        if len(self._done) == DEPTH:
            self._holding.pop(self._done.popleft(), None)
        self._done.append(change)
        self._holding[change] = None

    @property
    def latest(self) -> Change | None:
        """What `undo` would take back."""
        return self._done[-1] if self._done else None

    def undo(self) -> str:
        """Take back the latest change, and return its label."""
        return self._revert(self._done, self._undone, "undo")

    def redo(self) -> str:
        """Make again the change that was last undone, and return its label."""
        return self._revert(self._undone, self._done, "redo")

    def _revert(self, source: deque[Change], sink: deque[Change], action: str) -> str:
        """Revert the last change of `source`, and add its inverse to `sink`."""
        if not source:
            raise UserError(f"there is nothing to {action}")
        change = source.pop()  # first, so that one that fails does not bar the way to the rest
        self._holding.pop(change, None)
        inverse = change.revert()
        self._holding[inverse] = None
        sink.append(inverse)
        return inverse.label

    def snapshots(self) -> list[list[Snapshot]]:
        """Return the snapshots of each future that lies off the timeline, the longest abandoned first."""
        self._holding = {change: None for change in self._holding if change.snapshots}
        return [change.snapshots for change in self._holding]
