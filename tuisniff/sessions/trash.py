"""Overwriting and deleting files so that it can be undone.

`overwrite` copies a file to the trash folder before it is changed, and returns the copy's path, or None if
there was no file. A `Change` is an entry for the undo stack. It has a label to show the user, and a function
that reverts it and returns the `Change` that would redo it.
"""

import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write, home, locked, overwrite, shorten
from tuisniff.sessions.undo import Change


def alter(path: Path, label: str, change: Callable[[Path], object]) -> Change | None:
    """Write or delete `path` by calling `change`. If there was a file, return how to get it back."""
    with _excluding_others(path):
        earlier = overwrite(path, change)
        return _undoing(path, label, earlier) if earlier else None


def _excluding_others(path: Path) -> AbstractContextManager[None]:
    """Return a context that locks `path` if it is one of the user's sets of patterns, or else does nothing.

    Other running copies of the program may add drawings to those sets. Elsewhere a lock file would be litter.
    """
    is_own_set = path.parent.resolve() == (home() / "patterns").resolve()
    return locked(path) if is_own_set else nullcontext()


def _undoing(path: Path, label: str, earlier: Path | None) -> Change:
    """Return the change that puts the file `earlier` back at `path` or, given None, deletes `path`."""
    as_left = _stamp(path)

    def put_back(path: Path) -> None:
        if earlier is None:
            path.unlink()
            return
        try:
            earlier.replace(path.resolve())  # a move needs no space, so this works on a full disk
        except OSError:
            with earlier.open("rb") as source, atomic_write(path) as file:
                shutil.copyfileobj(source, file)
            shutil.copystat(earlier, path)

    def revert() -> Change:
        """Put the earlier file back, unless `path` has changed since. Return the change that redoes it."""
        with _excluding_others(path):
            if _stamp(path) != as_left:
                kept = f"; the earlier one is {shorten(earlier)}" if earlier else ""
                raise UserError(f"{path.name} has been changed since, so it is left as it is{kept}")
            return _undoing(path, label, overwrite(path, put_back))

    return Change(label, revert, keeps_redo=True)  # `keeps_redo`: it does not clear the redo stack


def _stamp(path: Path) -> tuple[int, int] | None:
    """Return a file's time and size, by which to tell whether it has changed."""
    if not path.exists():
        return None
    status = path.stat()
    return status.st_mtime_ns, status.st_size
