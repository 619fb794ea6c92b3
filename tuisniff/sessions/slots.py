"""Where saves are kept: nine slots, named files and the bundled examples.

A slot is a save that is known by a number. A named save has a name that the user typed, which is stored
inside the file and may differ from the file's name. Both lie in `saves`, in the user's data folder (`home`).
"""

import re
from pathlib import Path, PureWindowsPath

from tuisniff.core.errors import FAILURES, UserError
from tuisniff.core.files import bundled, expand, home, numbered_paths
from tuisniff.sessions import savefile

SLOTS = range(1, 10)
SUFFIX = ".sniff"
LONGEST_NAME = 80  # characters in the name inside a save
LONGEST_STEM = 55  # characters in the name of its file


def slot(number: int) -> Path:
    """Return the path of a slot's file, which may not exist."""
    return home() / "saves" / f"slot-{number}{SUFFIX}"


def named() -> dict[Path, str]:
    """Return each named save, with the name inside it, which renaming changes."""

    def name_of(path: Path) -> str:
        """Return the name inside a save or, if it has none or cannot be read, that of its file."""
        try:
            return savefile.describe(path)[0].name or path.stem
        except FAILURES:
            return path.stem

    paths = set((home() / "saves").glob(f"*{SUFFIX}")) - set(map(slot, SLOTS))
    return {path: name_of(path) for path in sorted(paths)}


def by_name(name: str) -> Path | None:
    """Return the named save that holds this name, if there is one."""
    return next((path for path, held in named().items() if held == name[:LONGEST_NAME]), None)


def examples() -> list[Path]:
    return sorted(bundled("saves").glob(f"*{SUFFIX}"))


def is_path(typed: str) -> bool:
    """Whether what a user typed starts like a path, on any system, and so is not a save's name."""
    with_slashes = typed.replace("\\", "/")
    return with_slashes.startswith(("/", "./", "../", "~/")) or PureWindowsPath(typed).is_absolute()


def path_for(typed: str) -> Path:
    """Return where to save under a name or a path that a user typed."""
    if is_path(typed):
        path = expand(typed)
        if path.is_dir():
            raise UserError(f"{typed} is a folder; add the name of a file")
        return path if path.suffix.lower() == SUFFIX else Path(f"{path}{SUFFIX}")
    if existing := by_name(typed):
        return existing
    stem = re.sub(r"[^\w ()+-]", "_", typed.removesuffix(SUFFIX))[:LONGEST_STEM] or "_"
    reserved = set(map(slot, SLOTS))
    candidates = numbered_paths(home() / "saves" / f"{stem}{SUFFIX}")
    return next(path for path in candidates if not path.exists() and path not in reserved)


def find(wanted: str) -> Path:
    """Return the save that a slot's number, a path, or the name of a named save or an example stands for."""
    if wanted in map(str, SLOTS):
        if not slot(int(wanted)).exists():
            raise UserError(f"slot {wanted} is empty; press s in tuisniff to save")
        return slot(int(wanted))
    given = expand(wanted)
    example = [path for path in examples() if path.stem == wanted]
    for path in given, Path(f"{given}{SUFFIX}"), by_name(wanted), *example:
        if path and path.is_file():
            return path
    choices = ", ".join([*named().values(), *(path.stem for path in examples())])
    raise UserError(f"there is no save {wanted!r}; give a slot from 1 to 9, a file, or one of: {choices}")
