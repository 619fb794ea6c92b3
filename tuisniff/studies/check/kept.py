"""What `check` learned from a folder, kept so that the next run need not learn it again.

A kept file serves only if the good files, the settings and the program are all just as they were, and it is
itself whole. Otherwise it is as if it were not there.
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

MOST = 8  # kept files; those used longest ago go


def place_for(paths: Iterable[Path], settings: Settings) -> Path:
    """A name that changes with anything that the learning depends on."""
    program = [*sorted(Path(__file__).parents[2].rglob("*.py")), bundled("rules") / f"{ERROR_MAP.default}.py"]
    stats = ((str(path.absolute()), path.stat()) for path in [*paths, *program])
    stamps = [(name, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
    key = hashlib.sha256(ascii((stamps, sorted(settings.items()))).encode()).hexdigest()[:32]
    return home() / "checks" / f"{key}.npz"


def recall(place: Path) -> State | None:
    try:
        with place.open("rb") as file, np.load(file, allow_pickle=False) as kept:
            state = {name: array if array.ndim else array.item() for name, array in kept.items()}
        if state.pop("seal") != _seal(state, place):
            return None
    except Exception:  # a damaged archive fails in many ways
        return None
    with suppress(OSError):
        place.touch()
    return state


def keep(state: State, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(place) as file:
        np.savez(file, seal=_seal(state, place), **state)
    with suppress(FileNotFoundError):  # another run is tidying too
        for old in sorted(place.parent.glob("*.npz"), key=lambda path: path.stat().st_mtime_ns)[:-MOST]:
            old.unlink()


def _seal(state: State, place: Path) -> str:
    return digest(state | {"place": place.name})
