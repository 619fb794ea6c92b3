"""When to take a snapshot, and which to give up. Any that is dropped can be recomputed from the log.

A snapshot is a copy of the state of a session's labs (its learners and their inputs) at one moment, and makes
rewinding quick. The timeline holds the log of the user's commands, and the snapshots along it. A future is a
stretch of history that was undone or cut off. The undo stack keeps it, with its snapshots.
"""

from tuisniff.core.state import State
from tuisniff.sessions.timeline import Moment, Snapshot, Timeline, least_needed, weigh
from tuisniff.sessions.undo import UndoStack

BUDGET = 512 * 2**20  # bytes
MOST_SNAPSHOTS = 200
ABANDONED_SHARE = 0.25  # of both those limits, for the snapshots that only undo can reach
LEAST_WORK = 0.02  # seconds of computing between snapshots, which is about what a step back costs
WORK_PER_COST = 6  # a snapshot may add only a sixth to the time spent computing


class SnapshotBudget:
    """Limits the time and the memory that go on the snapshots of a timeline and of its undo stack."""

    def __init__(self, timeline: Timeline) -> None:
        self.changes = UndoStack()  # it holds the snapshots of abandoned futures
        self.budget = BUDGET
        self.paused = False  # if so, no snapshot falls due
        self._timeline = timeline
        self._work = 0.0  # seconds of computing since the last snapshot was taken or restored
        self._cost = 0.0  # seconds that one takes

    def due(self, seconds: float) -> bool:
        """Count `seconds` of computing, and return whether it is time for a snapshot."""
        self._work += seconds
        return not self.paused and self._work > max(LEAST_WORK, WORK_PER_COST * self._cost)

    def count_snapshot(self, seconds: float) -> None:
        """Note that a snapshot was taken, and how long that took."""
        self._work = 0.0
        self._cost = min(seconds, 2 * self._cost + 0.002)  # it rises slowly, since one stall is not the cost

    def count_restore(self) -> None:
        """Note that a snapshot was restored, which restarts the count of computing time."""
        self._work = 0.0

    def holds_snapshots(self) -> bool:
        return bool(self._timeline.snapshots or self.changes.snapshots())

    def thin(self, now: Moment, live: State) -> None:
        """Drop snapshots until the rest fit the budget, starting with those that only undo can reach.

        Arrays that are also in `live`, the labs' present state, cost nothing.
        """
        free = set(map(id, live.values()))
        # A list of snapshots for each future. `least_needed` gives the index of the one to drop first.
        futures = self.changes.snapshots()
        while futures and self._exceeds(_joined(futures), ABANDONED_SHARE, free):
            longest = max(futures, key=len)
            del longest[least_needed(longest, now.step)]

        abandoned = _joined(futures)
        kept = self._timeline.snapshots
        while self._exceeds(kept + abandoned, 1, free):
            spare = [snapshot for snapshot in kept if snapshot.moment != now]
            if not spare:
                break
            dropped = spare[least_needed(spare, now.step)]
            if dropped.moment == self._timeline.end:  # an opened save may not recompute it bit for bit
                break
            kept.remove(dropped)

    def _exceeds(self, snapshots: list[Snapshot], share: float, free: set[int]) -> bool:
        """Whether snapshots take more than `share` of either limit: that on their number, or on their bytes.

        Arrays whose `id` is in `free` are not counted.
        """
        return len(snapshots) > MOST_SNAPSHOTS * share or weigh(snapshots, free) > self.budget * share


def _joined(futures: list[list[Snapshot]]) -> list[Snapshot]:
    return [snapshot for future in futures for snapshot in future]
