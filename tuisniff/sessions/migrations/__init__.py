"""Bringing a save of an earlier format up to this one, as it is read."""

from collections.abc import Callable

from tuisniff.sessions.migrations.series import give_series_a_lab
from tuisniff.sessions.migrations.tuning import keep_tuning_in_place
from tuisniff.sessions.saved import SavedSession

# The first turns format 1 into format 2, and so on. Adding one is what makes a new format.
MIGRATIONS: list[Callable[[SavedSession], SavedSession]] = [give_series_a_lab, keep_tuning_in_place]
VERSION = len(MIGRATIONS) + 1


def migrate(saved: SavedSession, version: int) -> SavedSession:
    for migration in MIGRATIONS[version - 1 :]:
        saved = migration(saved)
    return saved
