"""A folder that a command fills, and can fill again, without ever replacing a file that it did not write.

A hidden manifest in the folder has the hash of each file as it was written.
"""

import hashlib
import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write

Contents = bytes | Path  # a file's bytes, or another file to copy


class OutputFolder:
    """A folder that is new, is empty, or was filled before for the same purpose. Names are POSIX paths."""

    def __init__(self, path: Path, purpose: str) -> None:
        """Raise a UserError if the folder is any other. Nothing is written yet."""
        self.path = path
        self._manifest = path / f".tuisniff-{purpose}.json"
        self._written: dict[str, str] = {}
        if path.exists() and not path.is_dir():
            raise UserError(f"{path} is a file; give a new or empty folder")
        if self._manifest.exists():
            try:
                self._written = msgspec.json.decode(self._manifest.read_bytes(), type=dict[str, str])
            except msgspec.DecodeError:
                raise UserError(f"{self._manifest} is damaged; give a new or empty folder") from None
        elif other := min(path.glob("[!.]*"), default=None):
            raise UserError(f"{path} has other files in it, such as {other.name}; give a new or empty folder")

    def write(self, files: Mapping[str, Contents], prune: bool = True) -> list[str]:
        """Write all the files, or none. With `prune`, remove last time's others, and return their names."""
        hashes = {name: _hash(contents) for name, contents in files.items()}
        for name, wanted in hashes.items():
            self._check_replaceable(name, wanted)
        stale = [name for name in self._present() if prune and name not in files and self._is_ours(name)]
        self.path.mkdir(parents=True, exist_ok=True)
        self._save_manifest()  # so that a run which is cut short can be repeated
        for name in stale:
            self._remove(name)
        for name, contents in files.items():
            _write(self.path / name, contents)
        self._written |= hashes
        self._save_manifest()
        return stale

    def strangers(self) -> list[str]:
        """Return the files that someone else put here or changed, apart from hidden ones."""
        return [name for name in self._present() if not self._is_ours(name)]

    def _present(self) -> list[str]:
        paths = (path.relative_to(self.path) for path in self.path.rglob("*") if not path.is_dir())
        return sorted(path.as_posix() for path in paths if not any(part[0] == "." for part in path.parts))

    def _is_ours(self, name: str) -> bool:
        """Whether a file is just as it was written."""
        return name in self._written and self._hash_of(name) == self._written[name]

    def _hash_of(self, name: str) -> str | None:
        path = self.path / name
        return _hash(path) if path.is_file() and not self._is_linked(name) else None

    def _is_linked(self, name: str) -> bool:
        """Whether a name leads through a link, so that writing to it would change a file elsewhere."""
        return (self.path / name).resolve() != self.path.resolve() / name

    def _check_replaceable(self, name: str, wanted: str) -> None:
        path = self.path / name
        if self._is_linked(name):
            raise UserError(f"{path} leads through a link; remove that, or give another folder")
        if path.exists() and self._hash_of(name) not in (wanted, self._written.get(name, wanted)):
            raise UserError(
                f"{path} is not as tuisniff wrote it, so nothing was written; move it, or give another folder"
            )

    def _remove(self, name: str) -> None:
        """Delete a file, and the folders that this leaves empty."""
        path = self.path / name
        path.unlink()
        del self._written[name]
        while path.parent != self.path and not any(path.parent.iterdir()):
            path = path.parent
            path.rmdir()

    def _save_manifest(self) -> None:
        _write(self._manifest, msgspec.json.encode(self._written))


def _hash(contents: Contents) -> str:
    if isinstance(contents, bytes):
        return hashlib.sha256(contents).hexdigest()
    with contents.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write(path: Path, contents: Contents) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as file:
        if isinstance(contents, bytes):
            file.write(contents)
        else:
            with contents.open("rb") as source:
                shutil.copyfileobj(source, file)
