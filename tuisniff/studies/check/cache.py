"""Caches what the `check` command learned from a folder of good files, so that it need not learn it again.

What is cached is a `State`: a flat dictionary of arrays and numbers. A cached file is used only if the good
files, the settings and the program are all just as they were, and it is itself undamaged. Otherwise it is
ignored.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from tuisniff.core.files import atomic_write, bundled, home
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, digest
from tuisniff.models.custom.kinds import ERROR_MAP

MOST_FILES = 8  # in the cache; the least recently used are deleted


def path_for(good_paths: Iterable[Path], settings: Settings) -> Path:
    """Return a path in the cache, whose name is a hash of everything that the learning depends on."""
    package = Path(__file__).parents[2]
    # The program is every module of the package, and the file of the learning rule that `check` uses.
    program = [*sorted(package.rglob("*.py")), bundled("rules") / f"{ERROR_MAP.default}.py"]
    stamps = [_stamp(path) for path in [*good_paths, *program]]
    description = ascii((stamps, sorted(settings.items())))
    key = hashlib.sha256(description.encode()).hexdigest()[:32]
    return home() / "checks" / f"{key}.npz"


def _stamp(path: Path) -> tuple[str, int, int, int, int]:
    """Return a value that changes whenever the file is moved, replaced or edited."""
    stat = path.stat()
    return str(path.absolute()), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def load(path: Path) -> State | None:
    """Return the cached state, or None if the file is missing or damaged."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            state = {name: array if array.ndim else array.item() for name, array in archive.items()}
        stored_checksum = state.pop("seal")
        if stored_checksum != _checksum(state, path):
            return None
    except Exception:  # a damaged archive fails in many ways
        return None
    with suppress(OSError):
        path.touch()  # it is now the most recently used
    return state


def store(state: State, path: Path) -> None:
    """Write `state` to the cache, and delete the oldest files if there are too many."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as file:
        np.savez(file, seal=_checksum(state, path), **state)
    with suppress(FileNotFoundError):  # another run is tidying too
        oldest_first = sorted(path.parent.glob("*.npz"), key=lambda cached: cached.stat().st_mtime_ns)
        for old in oldest_first[:-MOST_FILES]:
            old.unlink()


def _checksum(state: State, path: Path) -> str:
    """Hash the state with its file's name, so that a renamed file fails the check too."""
    return digest(state | {"place": path.name})
