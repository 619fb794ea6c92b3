"""The files in which our kernels, the functions that numba compiles, are kept. This does not import numba.

A kernel has the functions and constants of other files compiled into it. So each module's kernels go in a
folder that is named after a hash of all the sources that it imports.

`tuisniff compile` fills a shared cache in the installation, which is only ever read here. Whatever that lacks
goes in the first of `roots` that can be written to. A cache only saves time, so a file that is damaged, or
cannot be read or written, is passed over.
"""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from tuisniff.core.files import home

PACKAGE = Path(__file__).resolve().parents[1]
MIN_FREE_BYTES = 2**24  # several times what the largest module's kernels take
CHECKSUM_BYTES = 32
CLAIM_SECONDS = 10  # the longest wait for another process, which may have been stopped

# Parsing the sources would add tens of milliseconds to every start.
COMMENT = re.compile(r"#.*")
FROM_IMPORT = re.compile(r"^ *from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
PLAIN_IMPORT = re.compile(r"^ *import ([\w.]+)", re.MULTILINE)


class Entry:
    """The place of one compiled function of the file `source`. `key` has all else that it depends on."""

    is_patient = True  # until a wait for another process has been in vain

    def __init__(self, source: str, name: str, key: str) -> None:
        self._folder = _folder_of(source)
        self._name = f"{name}.{short_hash(key.encode())}.code"

    def read(self) -> bytes | None:
        """Return what was written, or None if no cache has it whole."""
        for file in self._files():
            with suppress(OSError):
                content = file.read_bytes()
                data = content[CHECKSUM_BYTES:]
                if content[:CHECKSUM_BYTES] == hashlib.sha256(data).digest():
                    return data
        return None

    def write(self, data: bytes) -> None:
        """Keep `data` if there is anywhere to. A reader that comes too soon sees that it is not whole."""
        with suppress(OSError):
            if file := self._own_file():
                delete_other_versions(file.parent)
                file.write_bytes(hashlib.sha256(data).digest() + data)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Wait for any other process that is compiling this, and keep others waiting during the block."""
        with ExitStack() as held:
            with suppress(OSError, NotImplementedError):  # some file systems have no locks
                if Entry.is_patient and self.read() is None and (file := self._own_file()):
                    from filelock import FileLock, Timeout  # it is slow to import

                    lock = FileLock(file.with_suffix(".lock"))
                    try:
                        held.enter_context(lock.acquire(CLAIM_SECONDS, poll_interval=0.005))
                    except Timeout:
                        Entry.is_patient = False
            yield

    def _files(self) -> Iterator[Path]:
        """Yield the files that may hold it. A user's own folder is looked for only if it is needed."""
        if self._folder:
            yield shared_root() / self._folder / self._name
            if root := own_root():
                yield root / self._folder / self._name

    def _own_file(self) -> Path | None:
        """Return the file to write it to, and create its folder."""
        root = own_root()
        if root is None or self._folder is None:
            return None
        (root / self._folder).mkdir(parents=True, exist_ok=True)
        return root / self._folder / self._name


def shared_root() -> Path:
    """Return the cache that `tuisniff compile` fills for every user of this installation."""
    return PACKAGE / "models" / "__pycache__" / "shared-kernels"


@cache
def own_root() -> Path | None:
    """Return the cache that this user writes to, or None if there can be none."""
    return next(filter(make_writable, roots()), None)


def roots() -> Iterator[Path]:
    """Yield the places for a user's own cache of this installation's kernels, the best first."""
    installation = short_hash(os.fsencode(PACKAGE))  # so that two of them do not delete each other's kernels
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen) / f"tuisniff-{installation}"
    yield PACKAGE / "models" / "__pycache__" / "kernels"
    yield home() / "cache" / f"kernels-{installation}"


def make_writable(folder: Path) -> bool:
    """Create `folder` if need be, and return whether kernels can be written there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(4096))  # a full quota may still allow an empty file
        return shutil.disk_usage(folder).free >= MIN_FREE_BYTES
    except OSError:
        return False


@cache
def _folder_of(filename: str) -> Path | None:
    """Return where in a cache the kernels of one source file go, or None if they cannot be cached."""
    source = Path(filename).resolve()
    try:
        texts = [file.read_bytes() for file in sorted(sources_of(source))]
    except OSError:  # it was installed without its sources
        return None
    module = os.path.relpath(source.with_suffix(""), PACKAGE).replace(os.sep, ".")
    return Path(module, short_hash(b"\0".join(texts)))


def sources_of(source: Path) -> set[Path]:
    """Return `source` and every file of the package that it imports, directly or not."""
    decorator = PACKAGE / "models" / "jit.py"
    found = {source}
    unread = [source]
    while unread:
        imported = _imported_files(unread.pop()) - found
        found |= imported
        unread.extend(imported - {decorator})
    if decorator in found:  # of what that imports, only this has a bearing on the code
        found.add(decorator.with_name("linking.py"))
    return found


def short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@cache
def _imported_files(source: Path) -> frozenset[Path]:
    """Return the package's files that the import statements of `source` name."""
    text = COMMENT.sub("", source.read_text(encoding="utf-8"))
    files = [_file_of(module, source) for module in PLAIN_IMPORT.findall(text)]
    for module, names in FROM_IMPORT.findall(text):
        module_file = _file_of(module, source)
        if module_file is None:
            continue
        if module_file.name != "__init__.py":
            files.append(module_file)
            continue
        for name in re.findall(r"([\w*]+)(?: as \w+)?", names):
            submodule = _module_at(module_file.parent / name)
            files.append(submodule or module_file)
    return frozenset(file for file in files if file is not None)


def _file_of(module: str, importer: Path) -> Path | None:
    """Return the file of a module, by its absolute or relative name, or None if it is not ours."""
    name = module.lstrip(".")
    levels_up = len(module) - len(name)
    parts = name.split(".")
    if levels_up:
        return _module_at(importer.parents[levels_up - 1].joinpath(*parts))
    if parts[0] == PACKAGE.name:
        return _module_at(PACKAGE.joinpath(*parts[1:]))
    return None


def _module_at(path: Path) -> Path | None:
    """Return the file of the package or module that has this path, less any `.py`."""
    for file in path / "__init__.py", path.with_suffix(".py"):
        if file.is_file():
            return file
    return None


def delete_other_versions(folder: Path) -> None:
    """Delete the folders beside `folder`, which hold the kernels of other versions of the same module."""
    for sibling in folder.parent.iterdir():
        if sibling != folder:
            shutil.rmtree(sibling, ignore_errors=True)
