"""Reads patterns from a strip or grid of tiles, a single image, a photograph or a folder. Writes strips.

A pattern is a small grey picture, from -1 (white) to 1 (black), and `Patterns` is a set of them with a name
each. A tile is one pattern within a larger image, and a strip is a single row or column of tiles. An image
that is not made of tiles counts as a photograph. A `size` is the (width, height) that the user asked for.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import atomic_write
from tuisniff.core.parameters import Size
from tuisniff.stimuli.depth import BrightnessScale, Levels
from tuisniff.stimuli.images import (
    MAX_IMAGE_PIXELS,
    files_in,
    fit_within,
    image_suffixes,
    read_brightness,
    read_levels,
    resize,
    resized,
)
from tuisniff.stimuli.patterns.patches import cut_patches
from tuisniff.stimuli.patterns.sets import MAX_SIDE, Patterns, check_extent, numbered
from tuisniff.stimuli.randomness import uniforms

MAX_TILES = 64  # along a side of a grid
PHOTOGRAPH_SIDE = 1024  # in a finer picture, a small patch would hold little but grain
PATCH_SIZE = (8, 8)
SAMPLE_PATCHES = 48
STRIP_SUFFIXES = (".png", ".bmp", ".tif", ".tiff")  # lossless, and of any length


def read_picture(path: Path, size: Size | None) -> Patterns:
    """Cut an image into its tiles or, if it is a photograph, take sample patches from it."""
    picture = 1 - 2 * read_brightness(path)  # -1 is white and 1 is black
    tile = _tile_size(picture.shape[1], picture.shape[0], size)
    if tile is None:
        return _photograph(picture, size or PATCH_SIZE)
    width, height = tile
    check_extent(picture.size // (width * height), height, width)  # refuses too many or too large
    grid = picture.reshape(-1, height, picture.shape[1] // width, width).swapaxes(1, 2)
    tiles = np.ascontiguousarray(grid.reshape(-1, height, width))
    names = numbered(len(tiles)) if len(tiles) > 1 else [printable(path.stem)]
    return Patterns(tiles, names)


def read_folder(folder: Path, size: Size | None) -> Patterns:
    """Read each image as one pattern, named after its file. With a `size`, each is scaled to it."""
    paths = files_in(folder, image_suffixes())
    if not paths:
        raise UserError("the folder holds no images")
    pictures: list[Levels] = []
    for path in paths:
        try:
            picture = read_levels(path)
        except UserError as error:
            raise UserError(f"{path.name}: {error}") from None
        if size:
            picture = resized(picture, (size[1], size[0]))
        height, width = picture.values.shape
        advice = "give a size to scale them all to"
        if max(height, width) > MAX_SIDE:
            raise UserError(f"{path.name} is {width}x{height}, over {MAX_SIDE} a side; {advice}")
        if pictures and (height, width) != pictures[0].values.shape:
            raise UserError(f"{path.name} is {width}x{height}, unlike {paths[0].name}; {advice}")
        check_extent(len(paths), height, width)
        pictures.append(picture)
    scale = BrightnessScale.of(pictures)  # one black and one white for all, if they have over 8 bits
    values = np.stack([np.clip(1 - 2 * scale.brightness(picture), -1, 1) for picture in pictures])
    return Patterns(values, [printable(path.stem) for path in paths])


def write_strip(patterns: Patterns, path: Path) -> None:
    """Write the patterns one under another."""
    column = patterns.values.reshape(-1, patterns.values.shape[2])
    if column.size > MAX_IMAGE_PIXELS:
        raise UserError(f"an image may have at most {MAX_IMAGE_PIXELS:,} pixels; save this set as .txt")
    image = Image.fromarray(np.rint((1 - np.clip(column, -1, 1)) * 127.5).astype(np.uint8))
    with atomic_write(path) as file:
        image.save(file, Image.registered_extensions()[path.suffix.lower()])


def _tile_size(width: int, height: int, size: Size | None) -> Size | None:
    """Return the size of an image's patterns, or None if it is a photograph. `size` is the user's wish."""
    natural = _natural_tile_size(width, height)
    if size is None:
        return natural
    tile_width, tile_height = size
    if width % tile_width == 0 and height % tile_height == 0:
        across = width // tile_width
        down = height // tile_height
        is_strip = across == 1 or down == 1
        return size if is_strip or max(across, down) <= MAX_TILES else None
    if natural:
        raise UserError(f"its {width}x{height} pixels do not divide into tiles of {tile_width}x{tile_height}")
    return None


def _natural_tile_size(width: int, height: int) -> Size | None:
    """Return the size of the squares in a strip of them, or that of a whole small image, or else None."""
    short, long = sorted((width, height))
    if short <= MAX_SIDE and long % short == 0:
        return short, short
    if long <= MAX_SIDE:
        return width, height
    return None


def _photograph(picture: np.ndarray, size: Size) -> Patterns:
    """Return a fixed sample of patches, together with the photograph from which more can be cut."""
    width, height = size
    photograph = np.clip(resize(picture, fit_within(picture.shape, PHOTOGRAPH_SIDE)), -1, 1)
    if width > photograph.shape[1] or height > photograph.shape[0]:
        raise UserError(
            f"its {picture.shape[1]}x{picture.shape[0]} pixels are no strip of square tiles, "
            f"and too narrow for {width}x{height} patches; give the size of a tile"
        )
    # Two random numbers place each patch. The seed is always 0, so the sample is always the same.
    patches = cut_patches(photograph, (height, width), uniforms(0, step=0, count=SAMPLE_PATCHES, width=2))
    return Patterns(patches, [f"patch {number + 1}" for number in range(len(patches))], photograph)
