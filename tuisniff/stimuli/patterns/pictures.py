"""Reads patterns from a strip or grid of tiles, a single image, a photograph or a folder. Writes strips.

A pattern is a small grey picture, from -1 (white) to 1 (black), and `Patterns` is a set of them with a name
each. A tile is one pattern within a larger image, and a strip is a single row or column of tiles. A still is
an image of a folder, or a frame of an animation. A `size` is the (width, height) that the user asked for.

With no size, an image is a strip if its short side is at most 64 and its long side a multiple of that. A
larger one is a grid if its seams are clear both ways, and is otherwise cut into patches. A folder is read in
natural order, without its hidden files. It is one of photographs if half of its images are. The stack, and
`load_patterns`, scale each of those to the size, and cut no patches.
"""

from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import numpy as np
from PIL import Image

from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import atomic_write
from tuisniff.core.parameters import Size
from tuisniff.stimuli.depth import Levels
from tuisniff.stimuli.images import MAX_IMAGE_PIXELS, files_in, image_suffixes, read_brightness, resized
from tuisniff.stimuli.patterns.content import Seams, is_drawing
from tuisniff.stimuli.patterns.photographs import are_photographs, on_one_scale, patches_of, read_photographs
from tuisniff.stimuli.patterns.sets import MAX_SIDE, Patterns, check_extent, numbered
from tuisniff.stimuli.stills import Still, read_stills, stills_in

STRIP_SUFFIXES = (".png", ".bmp", ".tif", ".tiff")  # lossless, and of any length


def read_pictures(path: Path, size: Size | None, prefer_patches: bool) -> Patterns:
    """Read an image, an animation or a folder.

    Several photographs with a size are each scaled to it, unless the caller would `prefer_patches`.
    """
    if classes := _class_folders(path):
        return _read_classes(classes, size)
    stills = stills_in(path)
    if len(stills) == 1 and not path.is_dir():
        return _read_single(path, size)
    if size is None:
        gives_patches = are_photographs(stills, drawings_too=True)
    else:
        gives_patches = prefer_patches and are_photographs(stills, drawings_too=False)
    return read_photographs(stills, size) if gives_patches else _read_each_whole(stills, size)


def _class_folders(path: Path) -> list[Path]:
    """Return the subfolders that hold images, if this is a folder that holds none itself."""
    suffixes = image_suffixes()
    if not path.is_dir() or files_in(path, suffixes):
        return []
    visible = [folder for folder in sorted(path.iterdir()) if not folder.name.startswith((".", "__MACOSX"))]
    return [folder for folder in visible if folder.is_dir() and files_in(folder, suffixes)]


def _read_classes(folders: list[Path], size: Size | None) -> Patterns:
    """Read each image as a pattern, named after its folder. The folders take turns."""
    each = [stills_in(folder) for folder in folders]
    stills = [still for turn in zip_longest(*each) for still in turn if still]
    return replace(
        _read_each_whole(stills, size), names=[printable(still.path.parent.name) for still in stills]
    )


def _read_single(path: Path, size: Size | None) -> Patterns:
    """Cut an image into its tiles or, if it is a photograph, take sample patches from it."""
    picture = 1 - 2 * read_brightness(path)  # -1 is white and 1 is black
    tile = _tile_size(picture, size)
    if tile is None:
        return patches_of([picture], [printable(path.stem)], size)
    width, height = tile
    if picture.shape[1] % width or picture.shape[0] % height:
        pixels = f"{picture.shape[1]}x{picture.shape[0]} pixels"
        raise UserError(f"it is no photograph, and its {pixels} do not divide into tiles of {width}x{height}")
    check_extent(picture.size // (width * height), height, width)  # refuses too many or too large
    grid = picture.reshape(-1, height, picture.shape[1] // width, width).swapaxes(1, 2)
    tiles = np.ascontiguousarray(grid.reshape(-1, height, width))
    names = numbered(len(tiles)) if len(tiles) > 1 else [printable(path.stem)]
    return Patterns(tiles, names)


def _read_each_whole(stills: list[Still], size: Size | None) -> Patterns:
    """Read each still as one pattern, named after its file. With a `size`, each is scaled to it."""
    pictures: list[Levels] = []
    for still, stored in zip(stills, read_stills(stills), strict=True):
        picture = resized(stored, (size[1], size[0])) if size else stored
        height, width = picture.values.shape
        advice = "give a size to scale them all to"
        if max(height, width) > MAX_SIDE:
            raise UserError(f"{still.label} is {width}x{height}, over {MAX_SIDE} a side; {advice}")
        if pictures and (height, width) != pictures[0].values.shape:
            raise UserError(f"{still.label} is {width}x{height}, unlike {stills[0].label}; {advice}")
        check_extent(len(stills), height, width)
        pictures.append(picture)
    return Patterns(np.stack(on_one_scale(pictures)), [still.name for still in stills])


def write_strip(patterns: Patterns, path: Path) -> None:
    """Write the patterns one under another."""
    column = patterns.values.reshape(-1, patterns.values.shape[2])
    if column.size > MAX_IMAGE_PIXELS:
        raise UserError(f"an image may have at most {MAX_IMAGE_PIXELS:,} pixels; save this set as .txt")
    image = Image.fromarray(np.rint((1 - np.clip(column, -1, 1)) * 127.5).astype(np.uint8))
    with atomic_write(path) as file:
        image.save(file, Image.registered_extensions()[path.suffix.lower()])


def _tile_size(picture: np.ndarray, size: Size | None) -> Size | None:
    """Return the size of a picture's patterns, or None if it is a photograph. `size` is the user's wish."""
    height, width = picture.shape
    if min(height, width) <= MAX_SIDE:
        return size or _natural_tile_size(width, height)
    seams = Seams(picture)
    if size is None:
        return seams.tile_size()
    is_grid = seams.show_at(size) or seams.tile_size() or is_drawing(picture)
    return size if is_grid else None


def _natural_tile_size(width: int, height: int) -> Size | None:
    """Return the size of the squares in a strip of them, or that of a whole small image, or else None."""
    short, long = sorted((width, height))
    if short <= MAX_SIDE and long % short == 0:
        return short, short
    if long <= MAX_SIDE:
        return width, height
    return None
