"""Where saves are kept: nine slots, named files and the bundled examples."""

import re
from pathlib import Path, PureWindowsPath

from tuisniff.core.errors import FAILURES, UserError
from tuisniff.core.files import bundled, expand, home, numbered_paths
from tuisniff.sessions import savefile

SLOTS = range(1, 10)
SUFFIX = ".sniff"
LONGEST_NAME = 80


def slot(number: int) -> Path:
    return home() / "saves" / f"slot-{number}{SUFFIX}"


def named() -> dict[Path, str]:
    """Each named save, with the name inside it, which renaming changes."""

    def name_of(path: Path) -> str:
        try:
            return savefile.describe(path)[0].name or path.stem
        except FAILURES:
            return path.stem

    paths = set((home() / "saves").glob(f"*{SUFFIX}")) - set(map(slot, SLOTS))
    return {path: name_of(path) for path in sorted(paths)}


def by_name(name: str) -> Path | None:
    return next((path for path, held in named().items() if held == name[:LONGEST_NAME]), None)


def examples() -> list[Path]:
    return sorted(bundled("saves").glob(f"*{SUFFIX}"))


def is_path(typed: str) -> bool:
    return (
        typed.replace("\\", "/").startswith(("/", "./", "../", "~/")) or PureWindowsPath(typed).is_absolute()
    )


def path_for(typed: str) -> Path:
    """Where to save under a name that a user typed. Only one that starts like a path is taken as one."""
    if is_path(typed):
        path = expand(typed)
        if path.is_dir():
            raise UserError(f"{typed} is a folder; add the name of a file")
        return path if path.suffix.lower() == SUFFIX else Path(f"{path}{SUFFIX}")
    stem = re.sub(r"[^\w ()+-]", "_", typed.removesuffix(SUFFIX))[:55] or "_"
    paths = numbered_paths(home() / "saves" / f"{stem}{SUFFIX}")
    return by_name(typed) or next(p for p in paths if not p.exists() and p not in map(slot, SLOTS))


def find(wanted: str) -> Path:
    """The save that a slot's number, a path, or the name of a named save or an example stands for."""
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
