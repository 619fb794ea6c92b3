"""The `.sniff` format: a zip of JSON and `.npy`. See docs/reference/save-format.md.

An autosave is the same file, except that its large arrays lie in a folder beside it and are written once.
"""

import shutil
import warnings
import zipfile
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import IO

import msgspec
import numpy as np

from tuisniff.core.errors import UserError, refusing_misfits
from tuisniff.core.files import atomic_write
from tuisniff.core.state import fingerprint, frozen
from tuisniff.sessions.migrations import VERSION, migrate
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.savefile.archive import About, Damaged, check_size, reading, writing
from tuisniff.sessions.savefile.contents import decode, encode

LARGE = 2**17  # bytes, from which an autosave keeps an array outside the zip


def save(saved: SavedSession, path: Path, *, apart: bool = False) -> None:
    """Write a session. With `apart`, large arrays go beside the file, unless they are there already."""
    contents, arrays = encode(saved)
    check_size(sum(array.nbytes + 256 for array in arrays.values()) + 2 * len(contents), len(contents))
    steps = saved.now.step, saved.end.step
    about = About("tuisniff", VERSION, saved.setup.lab, saved.name, *steps, datetime.now(UTC))

    outside = {
        _beside(path, key): arrays.pop(key) for key in list(arrays) if apart and arrays[key].nbytes >= LARGE
    }
    for target, array in outside.items():
        if not target.exists():
            target.parent.mkdir(exist_ok=True)
            with atomic_write(target) as file:
                np.save(file, array, allow_pickle=False)
    with writing(path, about) as archive:
        archive.writestr("session.json", contents)
        members = {"thumbnail": saved.thumbnail} | {f"arrays/{key}": array for key, array in arrays.items()}
        for name, array in members.items():
            with archive.open(f"{name}.npy", "w", force_zip64=array.nbytes > 2**30) as member:
                np.save(member, array, allow_pickle=False)
    if apart:
        for unused in set(arrays_folder(path).glob("*")) - outside.keys():
            unused.unlink()


def load(path: Path) -> SavedSession:
    with reading(path) as (archive, about):
        members = set(archive.namelist())

        @cache
        def array(key: str) -> np.ndarray:
            if f"arrays/{key}.npy" not in members:
                return _read_beside(path, key)
            with archive.open(f"arrays/{key}.npy") as file:
                return _read_array(file)

        saved = decode(archive.read("session.json"), about, _thumbnail(archive), array)
        with refusing_misfits(f"it cannot be brought up from format {about.version}"):
            return migrate(saved, about.version)


def describe(path: Path) -> tuple[About, np.ndarray]:
    """What a browser shows of a save, with its thumbnail. It reads nothing else."""
    with reading(path) as (archive, about):
        return about, _thumbnail(archive)


def rename(path: Path, name: str) -> None:
    """Change the name inside a save, and nothing else."""
    about = msgspec.structs.replace(describe(path)[0], name=name)
    # The old file is closed first, since Windows will not replace one that is open.
    with writing(path, about) as archive, reading(path) as (source, _):
        for member in source.infolist():
            if member.filename != "about.json":
                with source.open(member) as old, archive.open(member.filename, "w", force_zip64=True) as new:
                    shutil.copyfileobj(old, new)


def arrays_folder(path: Path) -> Path:
    return path.with_suffix(".arrays")


def _beside(path: Path, key: str) -> Path:
    return arrays_folder(path) / f"{key}.npy"


def _read_array(file: IO[bytes]) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # numpy takes a garbled header for one of Python 2's
        array = np.lib.format.read_array(file, allow_pickle=False)
    if file.read(1):
        raise Damaged("an array is longer than its header says")
    return frozen(array)


def _read_beside(path: Path, key: str) -> np.ndarray:
    """No zip's checksum guards such an array, but its name is its fingerprint."""
    if not _beside(path, key).is_file():
        raise UserError(
            f"an array is missing; an autosave needs its folder {arrays_folder(path).name} beside it"
        )
    with _beside(path, key).open("rb") as file:
        array = _read_array(file)
    if fingerprint(array) != key:
        raise Damaged(f"an array in {arrays_folder(path).name} has changed")
    return array


def _thumbnail(archive: zipfile.ZipFile) -> np.ndarray:
    with archive.open("thumbnail.npy") as file:
        image = _read_array(file)
    if image.ndim != 2 or not image.size or image.dtype.kind not in "iu":
        raise Damaged("its thumbnail is not a picture")
    return image.astype(np.uint32) & 0xFFFFFF
