"""A session at one instant. It never changes, so it can be saved or exported while the lab goes on."""

from dataclasses import dataclass, field

import numpy as np

from tuisniff.models.custom.files import Script
from tuisniff.sessions.notes import Note
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import Entry, Moment, Snapshot, least_needed, weigh

SPARE_BYTES = 600_000
MOST_SPARE = 24
RECENT = 1000  # steps


@dataclass(frozen=True, eq=False)
class SavedSession:
    setup: Setup
    log: tuple[Entry, ...]
    snapshots: tuple[Snapshot, ...]  # one of them is at `now`, unless that is the very start
    now: Moment
    end: Moment
    thumbnail: np.ndarray
    name: str = ""
    mission: str = ""  # the name of one that is still being played
    play: dict[str, str] = field(default_factory=dict)  # what a mission keeps beside the log
    drawings: tuple[np.ndarray, ...] = ()  # those in progress, one for each shape of pad
    notes: dict[Moment, Note] = field(default_factory=dict)
    notice: str = ""  # what a migration changed that the user should know; it is not written

    def scripts_used(self) -> dict[str, Script]:
        """Those that the timeline names. Others were only tried, or were undone, and may be private."""
        settings = [self.setup.settings, *(entry.command.arguments for entry in self.log)]
        values = (value for setting in settings for value in setting.values())
        named = {value.strip().lower() for value in values if isinstance(value, str)}
        return {name: script for name, script in list(self.setup.scripts.items()) if name in named}

    def essentials(self) -> list[Snapshot]:
        """The snapshots worth a file's space: the present, the end, and a few that make seeking quick."""
        needed = [snapshot for snapshot in self.snapshots if snapshot.moment in (self.now, self.end)]
        needed += [s for s in self.snapshots if 0 < s.moment.step <= self.now.step - RECENT][-1:]
        spare = [snapshot for snapshot in self.snapshots if snapshot not in needed]
        free = {identity for snapshot in needed for identity in snapshot.arrays}
        while len(spare) > MOST_SPARE or weigh(spare, free) > SPARE_BYTES:
            del spare[least_needed(spare, self.now.step)]
        return sorted(needed + spare, key=lambda snapshot: snapshot.moment)
