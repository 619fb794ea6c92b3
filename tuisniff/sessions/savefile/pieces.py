"""An autosave's arrays, cut into pieces that lie in a folder beside it, and are each written only once.

The pieces' lengths are the powers of two that add up to the array's length, longest first. So an array has
few pieces, and one that grows at its end keeps all but the last of them.

A fingerprint is a hash of an array's type, shape and contents. Arrays and pieces are both named by theirs.
`path` is always the autosave itself, which is a zip.

An array of 16 kB or more is cut. The zip's `pieces.json` gives each such array's `shape`, and the
fingerprints of its flat `pieces`. A piece is `NAME.arrays/HASH.npy` beside the zip or, if it is under 16 kB,
lies in it. If one is missing or changed, the autosave is refused.
"""

import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write
from tuisniff.core.state import fingerprint, frozen
from tuisniff.sessions.savefile.archive import Count, Damaged, check_size, read_array

SMALLEST = 2**14  # bytes in a piece; what is left over stays in the zip

Fingerprint = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{32}$")]


class Recipe(msgspec.Struct):
    """How to put an array together again."""

    shape: list[Count]
    pieces: list[Fingerprint]


_recipes: dict[str, Recipe] = {}  # by fingerprint, so that an array that has not changed is not hashed again


def arrays_folder(path: Path) -> Path:
    """Return the folder that holds the pieces of the autosave at `path`."""
    return path.with_suffix(".arrays")


def set_aside(path: Path, arrays: dict[str, np.ndarray]) -> tuple[dict[str, Recipe], dict[str, np.ndarray]]:
    """Write to the folder each large piece of `arrays` that is not there yet.

    Return the recipes of the arrays that were cut, and the small arrays and pieces that are left for the zip.
    These, like `arrays`, are keyed by fingerprint.
    """
    recipes = {}
    left = {}
    for key, array in arrays.items():
        if array.nbytes < SMALLEST:
            left[key] = array
            continue
        pieces = _cut(array)
        recipes[key] = _recipe(key, array, pieces)
        for name, piece in zip(recipes[key].pieces, pieces, strict=True):
            if piece.nbytes < SMALLEST:
                left[name] = piece
            elif not _file(path, name).exists():
                arrays_folder(path).mkdir(exist_ok=True)
                with atomic_write(_file(path, name)) as file:
                    np.save(file, piece, allow_pickle=False)
    return recipes, left


def delete_unused(path: Path, recipes: dict[str, Recipe]) -> None:
    """Delete the pieces beside `path` that no recipe names."""
    used = {_file(path, name) for recipe in recipes.values() for name in recipe.pieces}
    for unused in set(arrays_folder(path).glob("*")) - used:
        unused.unlink()


def join(key: str, recipe: Recipe, read_piece: Callable[[str], np.ndarray]) -> np.ndarray:
    """Put an array together from its pieces, and check it against its fingerprint, `key`."""
    pieces = []
    size = 0
    for name in recipe.pieces:
        pieces.append(read_piece(name))
        size += pieces[-1].nbytes
        check_size(size)
    array = frozen(np.concatenate(pieces).reshape(recipe.shape))
    if fingerprint(array) != key:
        raise Damaged("the pieces of an array do not fit together")
    return array


def read_beside(path: Path, name: str) -> np.ndarray:
    """Read a piece from the folder. No zip's checksum guards it, so check it against its name."""
    folder = arrays_folder(path).name
    if not _file(path, name).is_file():
        raise UserError(f"an array is missing; an autosave needs its folder {folder} beside it")
    with _file(path, name).open("rb") as file:
        array = read_array(file)
    if fingerprint(array) != name:
        raise Damaged(f"an array in {folder} has changed")
    return array


def _cut(array: np.ndarray) -> list[np.ndarray]:
    """Flatten an array and cut it into pieces, of which only the last may be under `SMALLEST`."""
    pieces = []
    rest = array.reshape(-1)
    while rest.nbytes >= SMALLEST:
        length = 1 << (len(rest).bit_length() - 1)  # the largest power of two that fits
        pieces.append(rest[:length])
        rest = rest[length:]
    if len(rest):
        pieces.append(rest)
    return pieces


def _recipe(key: str, array: np.ndarray, pieces: list[np.ndarray]) -> Recipe:
    """Return an array's recipe, which is cached for as long as the array lives."""
    recipe = _recipes.get(key)
    if recipe is None:
        recipe = Recipe(list(array.shape), [fingerprint(piece) for piece in pieces])
        _recipes[key] = recipe
        weakref.finalize(array, _recipes.pop, key, None)
    return recipe


def _file(path: Path, name: str) -> Path:
    return arrays_folder(path) / f"{name}.npy"
