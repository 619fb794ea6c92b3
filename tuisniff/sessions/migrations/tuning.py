"""Format 2 to 3. A lab now starts afresh when a parameter that its naive learner is made from changes."""

from dataclasses import replace

from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.timeline import Entry

VERBS = ("tune", "switch", "compare")


def keep_tuning_in_place(saved: SavedSession) -> SavedSession:
    """In format 2 the learner went on as it was, so it must do that again in a replay."""
    return replace(saved, log=tuple(map(_in_place, saved.log)))


def _in_place(entry: Entry) -> Entry:
    if entry.command.verb not in VERBS:
        return entry
    return replace(entry, command=replace(entry.command, in_place=True))
