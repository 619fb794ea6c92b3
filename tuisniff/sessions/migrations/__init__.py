"""Bringing a save of an earlier format up to this one, as it is read.

The file itself is left as it is. The earlier formats differ from the next as follows:

- 3: a user's file may be called `htm`, `contexts`, `ngram`, `echo`, `lexicon` or `completion`, and a pooling
  rule's parameter `memory`, `feedback`, `reading` or `spaces`, or as a bundled memory's is. Such a name is
  read with `my_` before it, and the program says so.
- 2: tuning a parameter that only a naive learner is made from did not start afresh. A script's `path` is
  whole, and only its hash is used. An autosave's large arrays lie beside it uncut.
- 1: a time series was played in the pooling lab, to a learner that is gone.

A parameter that came after a release needs no new format. Settings that lack it mean its `formerly`, and a
state leaves it out while it has that value, so older saves keep their digests.
"""

from collections.abc import Callable
from dataclasses import replace

from tuisniff.core.errors import UserError
from tuisniff.sessions.migrations.names import free_taken_names
from tuisniff.sessions.migrations.series import give_series_a_lab
from tuisniff.sessions.saved import SavedSession


def keep_tuning_in_place(saved: SavedSession) -> SavedSession:
    """Turn format 2 into 3, by marking each logged command that sets parameters as `in_place`.

    Some parameters are used to build an untrained learner, and changing one now replaces the learner with a
    new one. In format 2 the learner carried on as it was. `in_place` makes a replay do that again.
    """
    log = []
    for entry in saved.log:
        if entry.command.verb in ("tune", "switch", "compare"):
            entry = replace(entry, command=replace(entry.command, in_place=True))
        log.append(entry)
    return replace(saved, log=tuple(log))


# The first turns format 1 into format 2, and so on. Adding one is what makes a new format.
MIGRATIONS: list[Callable[[SavedSession], SavedSession]] = [
    give_series_a_lab,
    keep_tuning_in_place,
    free_taken_names,
]
VERSION = len(MIGRATIONS) + 1


def migrate(saved: SavedSession, version: int) -> SavedSession:
    """Bring a save that was written in format `version` up to the present one."""
    for migration in MIGRATIONS[version - 1 :]:
        saved = migration(saved)
    for name, script in saved.setup.scripts.items():
        if name in script.kind.built_in:  # it would pass for one of ours
            raise UserError(f"{name!r} cannot be the name of a rule")
    return saved
