"""The folders in which numba keeps our kernels, the functions that it compiles. This does not import numba.

numba notices a change to a kernel's own file, but not to the files whose functions and constants it compiles
in. So each module's kernels go in a folder that is named after a hash of all the sources that it imports.

A cache only saves time, but numba raises an error at a file that it cannot read or write. So damaged files
are deleted before it sees them, and a folder that cannot be written to is passed over.
"""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from io import BytesIO
from pathlib import Path

from tuisniff.core.files import home

PACKAGE = Path(__file__).resolve().parents[1]
MIN_FREE_BYTES = 2**24  # several times what the largest module's kernels take
MIN_FILE_BYTES = 64  # an index that is shorter was cut off after its first pickle, which is numba's version

# Parsing the sources would add tens of milliseconds to every start.
COMMENT = re.compile(r"#.*")
FROM_IMPORT = re.compile(r"^ *from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
PLAIN_IMPORT = re.compile(r"^ *import ([\w.]+)", re.MULTILINE)


def roots(numba_cache_dir: str) -> Iterator[Path]:
    """Yield the places for this installation's cache, the best first. `numba_cache_dir` may be empty."""
    installation = _short_hash(os.fsencode(PACKAGE))  # so that two of them do not delete each other's kernels
    if numba_cache_dir:
        yield Path(numba_cache_dir) / f"tuisniff-{installation}"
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
def prepare_folder(filename: str, numba_cache_dir: str) -> Path | None:
    """Return a sound, writable folder for the kernels of one source file, or None if there can be none."""
    source = Path(filename).resolve()
    try:
        version = _hash_sources(source)
    except OSError:  # it was installed without its sources
        return None
    module = os.path.relpath(source.with_suffix(""), PACKAGE).replace(os.sep, ".")
    for root in roots(numba_cache_dir):
        folder = root / module / version
        with suppress(OSError):
            if make_writable(folder):
                _delete_other_versions(folder)
                _delete_damaged_files(folder)
                return folder
    return None


def sources_of(source: Path) -> set[Path]:
    """Return `source` and every file of the package that it imports, directly or not."""
    decorator = PACKAGE / "models" / "jit.py"  # its options matter, but nothing that it imports is compiled
    found = {source}
    unread = [source]
    while unread:
        imported = _imported_files(unread.pop()) - found
        found |= imported
        unread.extend(imported - {decorator})
    return found


def _hash_sources(source: Path) -> str:
    """Return a hash of the path of `source`, its text, and the text of each of our files that it imports.

    The path counts because numba does not reuse the kernels of a file that has moved.
    """
    texts = [file.read_bytes() for file in sorted(sources_of(source))]
    return _short_hash(b"\0".join([os.fsencode(source), *texts]))


def _short_hash(data: bytes) -> str:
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


def _delete_other_versions(folder: Path) -> None:
    """Delete the folders beside `folder`, which hold the kernels of other versions of the same module."""
    for sibling in folder.parent.iterdir():
        if sibling != folder:
            shutil.rmtree(sibling, ignore_errors=True)


def _delete_damaged_files(folder: Path) -> None:
    """Delete each file of numba's that is cut short or garbled, so that its kernel is compiled again.

    Reading them all is slow, so those that pass are listed, and are not read again until they change.
    """
    listing = folder / "checked.txt"
    passed_before = set()
    with suppress(FileNotFoundError):
        passed_before = set(listing.read_text(errors="replace").splitlines())

    passed = set()
    for file in folder.glob("*/*.nb[ic]"):
        with suppress(FileNotFoundError):  # another process has just deleted it
            status = file.stat()
            entry = f"{file.name} {status.st_size} {status.st_ctime_ns}"
            if entry in passed_before or _is_intact(file):
                passed.add(entry)
            else:
                file.unlink()
    if passed != passed_before:
        listing.write_text("\n".join(sorted(passed)), errors="replace")


def _is_intact(file: Path) -> bool:
    """Whether a cache file holds only whole pickles.

    They are parsed and not loaded, since loading would import the module that is being imported.
    """
    import pickletools  # a warm start does not need it

    try:
        data = file.read_bytes()
        stream = BytesIO(data)
        while stream.tell() < len(data):
            list(pickletools.genops(stream))
    except (OSError, ValueError):
        return False
    return len(data) >= MIN_FILE_BYTES
