"""A session at one instant. It never changes, so it can be saved or exported while the lab goes on.

A session is a lab (a learner and its inputs) with its history. That is its setup, which is how it starts, a
log of the user's commands, and snapshots of its state. Any moment can be recomputed from the first two, so
snapshots only make it quicker to go there. A script is the text of a learning rule.
"""

from dataclasses import dataclass, field

import numpy as np

from tuisniff.models.custom.files import Script
from tuisniff.sessions.notes import Note
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import LogEntry, Moment, Snapshot, least_needed, weigh

SPARE_BYTES = 600_000  # for the snapshots that a file holds only to make seeking quick
MOST_SPARE = 24
RECENT = 1000  # steps before the present, which a file can replay without going back to the start


@dataclass(frozen=True, eq=False)
class SavedSession:
    """All that a save file holds."""

    setup: Setup
    log: tuple[LogEntry, ...]
    snapshots: tuple[Snapshot, ...]  # one of them is at `now`, unless that is the very start
    now: Moment  # where the user is in the history
    end: Moment  # the last moment of the history
    thumbnail: np.ndarray
    name: str = ""
    mission: str = ""  # the name of the mission (a challenge with a goal) that is being played, if any
    play: dict[str, str] = field(default_factory=dict)  # what a mission keeps beside the log
    drawings: tuple[np.ndarray, ...] = ()  # unfinished hand-drawn inputs, one for each shape of grid
    notes: dict[Moment, Note] = field(default_factory=dict)
    notice: str = ""  # what a migration changed that the user should know; it is not written

    def scripts_used(self) -> dict[str, Script]:
        """Return the scripts that the settings or a logged command name, by name.

        The rest were only tried or were undone. They may be private, so they are not saved.
        """
        named: set[str] = set()
        for settings in self.setup.settings, *(entry.command.arguments for entry in self.log):
            named.update(value.strip().lower() for value in settings.values() if isinstance(value, str))
        scripts = list(self.setup.scripts.items())  # a copy, since another thread may add to them
        return {name: script for name, script in scripts if name in named}

    def essentials(self) -> list[Snapshot]:
        """Return the snapshots worth a file's space: the present, the end, and a few for quick seeking."""
        needed = [snapshot for snapshot in self.snapshots if snapshot.moment in (self.now, self.end)]
        recent_from = self.now.step - RECENT
        older = [snapshot for snapshot in self.snapshots if 0 < snapshot.moment.step <= recent_from]
        if older:
            needed.append(older[-1])
        spare = [snapshot for snapshot in self.snapshots if snapshot not in needed]
        free = {identity for snapshot in needed for identity in snapshot.arrays}  # the `id` of each array
        # `weigh` counts the bytes of arrays that are not in `free`. `least_needed` picks one to drop.
        while len(spare) > MOST_SPARE or weigh(spare, free) > SPARE_BYTES:
            del spare[least_needed(spare, self.now.step)]
        return sorted(needed + spare, key=lambda snapshot: snapshot.moment)
