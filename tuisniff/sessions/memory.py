"""When to take a snapshot, and which to give up. Any that is dropped can be recomputed from the log."""

from tuisniff.core.state import State
from tuisniff.sessions.timeline import Moment, Snapshot, Timeline, least_needed, weigh

BUDGET = 512 * 2**20
MOST_SNAPSHOTS = 200
LEAST_WORK = 0.02  # seconds of computing between snapshots, which is about what a step back costs


class SnapshotBudget:
    def __init__(self) -> None:
        self.budget = BUDGET
        self.paused = False
        self._work = 0.0
        self._cost = 0.0

    def due(self, seconds: float) -> bool:
        """Count `seconds` of computing. A snapshot is due once it would add only a sixth to that."""
        self._work += seconds
        return not self.paused and self._work > max(LEAST_WORK, 6 * self._cost)

    def taken(self, seconds: float) -> None:
        self._work = 0.0
        self._cost = min(seconds, 2 * self._cost + 0.002)  # one stall is not the cost

    def restored(self) -> None:
        self._work = 0.0

    def thin(self, timeline: Timeline, abandoned: list[list[Snapshot]], now: Moment, live: State) -> None:
        """Drop snapshots until the rest fit the budget, starting with those that only undo can reach."""
        shared = set(map(id, live.values()))
        kept = timeline.snapshots

        def excess(snapshots: list[Snapshot], share: float) -> bool:
            return len(snapshots) > MOST_SNAPSHOTS * share or weigh(snapshots, shared) > self.budget * share

        while abandoned and excess([snapshot for future in abandoned for snapshot in future], 0.25):
            longest = max(abandoned, key=len)
            del longest[least_needed(longest, now.step)]
        others = [snapshot for future in abandoned for snapshot in future]
        while excess(kept + others, 1):
            spare = [snapshot for snapshot in kept if snapshot.moment != now]
            # The end stays too: an opened save may be unable to recompute it bit for bit.
            if not spare or spare[least_needed(spare, now.step)].moment == timeline.end:
                break
            kept.remove(spare[least_needed(spare, now.step)])
