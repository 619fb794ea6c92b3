"""Says where the program's files live, and writes files safely.

A file is written whole or not at all. A user's file that is overwritten is first copied to the trash, which
is a folder under `home()`.
"""

import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp
from typing import BinaryIO

from platformdirs import user_data_path

from tuisniff.core.errors import UserError

HOUR = 3600  # seconds
DAY = 24 * HOUR
KEEP_DAYS = 30  # for which a replaced file stays in the trash
PARTIAL = f".{'[0-9a-f]' * 12}.partial"  # matches the names that `atomic_write` writes to first
WRITE_PERMISSIONS = 0o222  # bits of a file's mode
LOCK_TIMEOUT = 10  # seconds; a copy that was stopped while it held a lock must not freeze the others


def home() -> Path:
    """Return the folder of a user's data, such as numbered saves, autosaves and sets of patterns."""
    folder = os.environ.get("TUISNIFF_HOME") or user_data_path("tuisniff", appauthor=False)
    return Path(folder).expanduser()


def bundled(name: str) -> Path:
    """Return a folder of our own data, which is inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parent.parent
    if (package / "bundled").is_dir():
        return package / "bundled" / name
    return package.parent / name


def check_replaceable(path: Path) -> None:
    """Refuse a path that is a folder, a pipe, a device or a read-only file."""
    if path.is_dir():
        raise UserError(f"{path} is a folder; give the name of a file")
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is a pipe or a device, not an ordinary file; give another name")
    if path.exists() and not path.stat().st_mode & WRITE_PERMISSIONS:
        raise UserError(f"{path} is read-only; give another name")


def check_writable(path: Path) -> None:
    """Raise a UserError if `path` cannot be written, so that a long computation is not begun in vain."""
    check_replaceable(path)
    try:
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None


def overwrite(path: Path, change: Callable[[Path], object]) -> Path | None:
    """Write or delete a file that the user named, by calling `change`. Return where the old one is kept."""
    check_replaceable(path)
    if path.is_relative_to(home()):
        path.parent.mkdir(parents=True, exist_ok=True)
    kept = _back_up(path) if path.exists() else None
    try:
        change(path)
    except (UserError, OSError):
        if kept:
            kept.unlink()  # the write was atomic, so nothing was replaced
        raise
    return kept


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path`, and its mode, only once it is whole and on disk."""
    check_replaceable(path)
    target = path.resolve()  # write through a link, not over it
    partial = target.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        _delete_older_than(HOUR, target.parent, PARTIAL)  # what a killed program left
        mode = target.stat().st_mode & 0o777 if target.exists() else 0o666
        with _create_file(partial, mode) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        if partial.exists():
            partial.unlink()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other copies of the program from changing `path` between a read of it and a write.

    The lock is a hidden file beside `path`, whose folder is made if need be. It cannot be taken twice.
    """
    from filelock import FileLock, Timeout  # it is slow to import

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(path.with_name(f".{path.name}.lock")).acquire(LOCK_TIMEOUT)
    except Timeout:
        raise UserError(f"another copy of tuisniff is changing {shorten(path)}; try again") from None
    with held:
        yield


@contextmanager
def _create_file(path: Path, mode: int) -> Iterator[BinaryIO]:
    """Open a new file. Where the system can, it gets its name last, so that a kill leaves nothing behind.

    On Linux the file is written without a name, and is linked to `path` when the block ends.
    """
    try:
        links = f"/proc/{os.getpid()}/fd"
        os.stat(links)  # noqa: PTH116
        descriptor = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, mode)
    except (AttributeError, OSError):  # there is no /proc, or no O_TMPFILE
        path.touch(mode, exist_ok=False)
        with path.open("wb") as file:
            yield file
        return
    with os.fdopen(descriptor, "wb") as file:
        yield file
        os.link(f"{links}/{descriptor}", path, src_dir_fd=descriptor)  # `src_dir_fd` makes it follow links


def _back_up(path: Path) -> Path:
    """Copy a file to the trash, and return the copy's path."""
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}-{path.name[-50:]}"
    try:
        trash = home() / "trash"
        trash.mkdir(parents=True, exist_ok=True)
        _delete_older_than(KEEP_DAYS * DAY, trash, "*")
        return _duplicate(path.resolve(), trash / name)
    except OSError:  # a read-only home must not stop a save elsewhere
        return _duplicate(path.resolve(), Path(mkdtemp(prefix="tuisniff-")) / name)


def _duplicate(path: Path, copy: Path) -> Path:
    """Make `copy` a hard link to `path` or, failing that, a real copy, and return it."""
    try:
        copy.hardlink_to(path)
    except OSError:
        shutil.copy2(path, copy)
    return copy


def _delete_older_than(seconds: float, folder: Path, pattern: str) -> None:
    """Delete the files that match a glob `pattern` and were last changed more than `seconds` ago."""
    for path in folder.glob(pattern):
        with suppress(OSError):  # another copy of the program may be doing the same
            if path.lstat().st_ctime < time.time() - seconds:
                path.unlink()


def numbered_paths(path: Path) -> Iterator[Path]:
    """Yield `path`, then the same with -2, -3 and so on, from which to take the first that is free."""
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in count(2))


def shorten(path: Path) -> str:
    """Return a path as a user would write it: from the current folder, or from ~, if it lies under one."""
    for base, prefix in ((Path.cwd(), ""), (Path.home(), "~/")):
        is_root = base == base.parent
        if path.is_relative_to(base) and not is_root:
            return prefix + str(path.relative_to(base))
    return str(path)


def expand(typed: str) -> Path:
    """Expand the ~ in a typed path. Unlike `Path.expanduser`, an unknown `~name` is just a name."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def natural_order(name: str) -> str:
    """Return a key by which 2 sorts before 10, and capitals make no difference."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name.casefold())
