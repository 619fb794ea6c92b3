"""The `.sniff` format: a zip of JSON and `.npy`. See docs/reference/save-format.md.

It holds a session, which is an experiment with its history. `about.json` is a short label, `session.json` has
the rest, and each array is stored under its fingerprint, which is a hash of its contents.

An autosave is the same file, except that its large arrays lie in a folder beside it and are written once.
They are cut into pieces, and a recipe gives an array's shape and the fingerprints of its pieces.
"""

import shutil
import zipfile
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from tuisniff.core.errors import refusing_bad_data
from tuisniff.sessions.migrations import VERSION, migrate
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.savefile import pieces
from tuisniff.sessions.savefile.archive import About, Damaged, check_size, read_array, reading, writing
from tuisniff.sessions.savefile.contents import decode, encode

RECIPES = "pieces.json"
NPY_HEADER = 256  # bytes, at most


def save(saved: SavedSession, path: Path, *, apart: bool = False) -> None:
    """Write a session. With `apart`, large arrays go beside the file, unless they are there already."""
    contents, arrays = encode(saved)  # the JSON, and the arrays by fingerprint
    array_bytes = sum(array.nbytes + NPY_HEADER for array in arrays.values())
    check_size(array_bytes + 2 * len(contents), text=len(contents))
    about = About(
        format="tuisniff",
        version=VERSION,
        lab=saved.setup.lab,
        name=saved.name,
        step=saved.now.step,
        length=saved.end.step,
        saved=datetime.now(UTC),
    )

    recipes: dict[str, pieces.Recipe] = {}
    if apart:
        recipes, arrays = pieces.set_aside(path, arrays)  # writes pieces, and returns what goes in the zip
    with writing(path, about) as archive:
        archive.writestr("session.json", contents)
        if recipes:
            archive.writestr(RECIPES, msgspec.json.encode(recipes))
        members = {"thumbnail": saved.thumbnail} | {f"arrays/{key}": array for key, array in arrays.items()}
        for name, array in members.items():
            with archive.open(f"{name}.npy", "w", force_zip64=array.nbytes > 2**30) as member:
                np.save(member, array, allow_pickle=False)
    if apart:
        pieces.delete_unused(path, recipes)


def load(path: Path) -> SavedSession:
    """Read a save of any format. Raise `UserError` if it is damaged."""
    with reading(path) as (archive, about):
        members = set(archive.namelist())
        recipes = {}
        if RECIPES in members:
            recipes = msgspec.json.decode(archive.read(RECIPES), type=dict[str, pieces.Recipe])

        def stored(name: str) -> np.ndarray:
            """Read an array, or a piece of one, from the zip or from the folder beside it."""
            if f"arrays/{name}.npy" not in members:
                return pieces.read_beside(path, name)
            with archive.open(f"arrays/{name}.npy") as file:
                return read_array(file)

        @cache
        def array(key: str) -> np.ndarray:
            """Return the whole array that has this fingerprint."""
            return pieces.join(key, recipes[key], stored) if key in recipes else stored(key)

        saved = decode(archive.read("session.json"), about, _thumbnail(archive), array)
        with refusing_bad_data(f"it cannot be brought up from format {about.version}"):
            return migrate(saved, about.version)


def describe(path: Path) -> tuple[About, np.ndarray]:
    """Read only the label and the thumbnail of a save, which are what the list of saves shows."""
    with reading(path) as (archive, about):
        return about, _thumbnail(archive)


def rename(path: Path, name: str) -> None:
    """Change the name inside a save, and nothing else."""
    about, _ = describe(path)
    about = msgspec.structs.replace(about, name=name)
    # The old file is closed first, since Windows will not replace one that is open.
    with writing(path, about) as archive, reading(path) as (source, _):
        for member in source.infolist():
            if member.filename != "about.json":
                with source.open(member) as old, archive.open(member.filename, "w", force_zip64=True) as new:
                    shutil.copyfileobj(old, new)


def _thumbnail(archive: zipfile.ZipFile) -> np.ndarray:
    """Read the thumbnail, as a 24-bit colour for each pixel."""
    with archive.open("thumbnail.npy") as file:
        image = read_array(file)
    if image.ndim != 2 or not image.size or image.dtype.kind not in "iu":
        raise Damaged("its thumbnail is not a picture")
    return image.astype(np.uint32) & 0xFFFFFF
