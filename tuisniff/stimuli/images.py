"""Finds, reads and resizes image files. It reads any that Pillow does, and keeps their full depth.

A picture is read as `Levels`, whose `values` are its pixels. A deep picture has more than 8 bits to a sample.
Its file does not say which value is white, so its values stay as they are stored, until a `BrightnessScale`
is found for one picture or a set and maps them to 0 (black) and 1 (white).
"""

import re
import sys
import warnings
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageOps, TiffImagePlugin, UnidentifiedImageError
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, SAMPLEFORMAT, SAMPLESPERPIXEL

from tuisniff.core.errors import UserError
from tuisniff.stimuli.depth import BrightnessScale, Levels

MAX_IMAGE_PIXELS = 80_000_000
_TOO_LARGE = f"an image may have at most {MAX_IMAGE_PIXELS:,} pixels; shrink it"
LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # the shares of red, green and blue in brightness (BT.601)
_UNWANTED = {"EPS", "BUFR", "GRIB", "HDF5", "MPEG"}  # EPS is a program; Pillow only recognises the rest
# Pillow unpacks only the high bytes of 16-bit colour. Told the other byte order, it gives the low ones.
_LOW_BYTES = {"RGB;16B": "RGB;16L", "RGB;16L": "RGB;16B"}
_LOW_BYTES["RGB;16N"] = "RGB;16B" if sys.byteorder == "little" else "RGB;16L"
# Values of TIFF's tags and header.
_UNSIGNED = (1,)  # the default sample format
_SAMPLE_FORMATS = {1: "integers", 2: "signed integers", 3: "floats"}
_WHITE_IS_ZERO = 0
_BIG_TIFF = 43
# Pillow can unpack the 64-bit floats that NumPy's users save, but does not list them as a kind of TIFF.
TiffImagePlugin.OPEN_INFO.setdefault((b"II", 1, (3,), 1, (64,), ()), ("F", "F;64F"))


def image_suffixes() -> set[str]:
    """Return the endings of the files that can be read, such as `.png`."""
    known = Image.registered_extensions()
    return {suffix for suffix, kind in known.items() if kind in Image.OPEN and kind not in _UNWANTED}


def files_in(folder: Path, suffixes: Container[str]) -> list[Path]:
    """Return the visible files with one of `suffixes`, in natural order: 2 before 10."""
    wanted = (path for path in folder.iterdir() if path.suffix.lower() in suffixes)
    visible = (path for path in wanted if path.is_file() and not path.name.startswith("."))
    return sorted(visible, key=_natural_order)


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    """Return a sort key in which each run of digits counts as one number."""
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if part.isdecimal() else part for part in parts], path.name


def read_brightness(path: Path) -> np.ndarray:
    """Read a picture on a scale of its own, as (height, width) float32 from 0 (black) to 1 (white)."""
    levels = read_levels(path)
    return BrightnessScale.of([levels]).brightness(levels).clip(0, 1)


def read_levels(path: Path, colour: bool = False) -> Levels:
    """Read a picture upright and over white: its BT.601 brightness or, with `colour`, its 1 or 3 channels.

    A `UserError` gives the cause alone: the caller names the file.
    """
    with opened(path) as (image, file):
        return decode(image, file, colour)


@contextmanager
def opened(path: Path) -> Iterator[tuple[Image.Image, BinaryIO]]:
    """Open an image, and give it with its file. Whatever goes wrong while it is open is a `UserError`."""
    Image.init()
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(file, formats=[kind for kind in Image.ID if kind not in _UNWANTED]) as image:
                check_pixels(image)
                yield image, file
        except UserError:
            raise
        except Image.DecompressionBombError:
            raise UserError(_TOO_LARGE) from None
        except UnidentifiedImageError:
            if path.suffix.lower() in (".eps", ".ps"):
                raise UserError("EPS is a program, so it is never opened; save it as PNG") from None
            raise UserError(
                _explain_unsupported_tiff(file) or "it is empty, damaged or not an image"
            ) from None
        except Exception as error:  # each of Pillow's decoders fails in its own way
            raise UserError(f"the image is truncated or damaged ({error})") from None


def check_pixels(image: Image.Image) -> None:
    """Refuse an image, or its present frame, if it is too large to decode."""
    if image.width * image.height > MAX_IMAGE_PIXELS:
        raise UserError(_TOO_LARGE)


def has_more_pages(path: Path) -> bool:
    """Whether a readable image has further pages or frames. A camera's JPEG has only previews there."""
    with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
        return image.format != "MPO" and getattr(image, "is_animated", False)


def resized(levels: Levels, shape: tuple[int, int]) -> Levels:
    """Return a copy of `levels` with its pixels stretched to `shape`, which is (height, width)."""
    return replace(levels, values=resize(levels.values, shape))


def resize(picture: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Stretch a picture to (height, width). Shrinking averages, and no value overshoots."""
    if picture.ndim == 3:
        return np.stack([resize(plane, shape) for plane in np.moveaxis(picture, -1, 0)], -1)
    image = Image.fromarray(picture if picture.dtype == np.uint8 else np.asarray(picture, np.float32))
    return np.array(image.resize(shape[::-1], Image.Resampling.BILINEAR))


def fit_within(shape: tuple[int, ...], side: int) -> tuple[int, int]:
    """Return `shape`, shrunk in proportion if it is longer than `side`."""
    scale = min(1, side / max(shape))
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def decode(image: Image.Image, file: BinaryIO, colour: bool = False) -> Levels:
    """Read the pixels of an open image's present frame, in the way that its depth needs."""
    if _is_deep_colour(image):
        levels = Levels.deep(_deep_colour(image, file), "integer", negative=False)
        return levels if colour else replace(levels, values=levels.values @ LUMA)
    ImageOps.exif_transpose(image, in_place=True)
    is_deep_grey = image.mode.startswith(("I", "F"))
    levels = _deep_grey(image) if is_deep_grey else Levels(_over_white(image, colour))
    return replace(levels, values=np.atleast_3d(levels.values)) if colour else levels


def _over_white(image: Image.Image, colour: bool) -> np.ndarray:
    """Lay an 8-bit image over white. Return its bytes with `colour`, or else its brightness from 0 to 1."""
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data or image.mode == "LAB":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if colour:
        return np.asarray(image.convert(mode))
    return np.asarray(image.convert("L")) / np.float32(255)


def _deep_grey(image: Image.Image) -> Levels:
    """Read a grey image of more than 8 bits.

    Pillow's own conversion clips these at 255, and does not turn their negatives over.
    """
    tags = getattr(image, "tag_v2", {})
    stored = np.asarray(image)
    is_unsigned = tags.get(SAMPLEFORMAT, _UNSIGNED) == _UNSIGNED
    if image.mode == "I" and tags.get(BITSPERSAMPLE) == (32,) and is_unsigned:
        stored = stored.view(np.uint32)  # Pillow took them for signed
    values = stored.astype(np.float32)
    if not np.isfinite(values).all():
        raise UserError("some of its pixels are not finite numbers")
    if "transparency" in image.info:
        values[values == image.info["transparency"]] = 65535  # white
    kind = "float" if image.mode == "F" else "integer"
    return Levels.deep(values, kind, negative=tags.get(PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO)


def _is_deep_colour(image: Any) -> bool:
    """Whether it is an opaque PNG or TIFF with 16 bits for each of red, green and blue."""
    if image.format not in ("PNG", "TIFF") or image.has_transparency_data or not image.tile:
        return False
    decoder_arguments = image.tile[0].args
    raw_mode = decoder_arguments if image.format == "PNG" else decoder_arguments[0]
    return raw_mode in _LOW_BYTES


def _deep_colour(high: Image.Image, file: BinaryIO) -> np.ndarray:
    """Read 16-bit colour, by decoding the file a second time for the low bytes that `high` lacks."""

    def for_low_bytes(decoder_arguments: Any) -> Any:
        """Return the arguments of Pillow's decoder with the byte order swapped."""
        if high.format == "PNG":
            return _LOW_BYTES[decoder_arguments]
        raw_mode, *rest = decoder_arguments
        return (_LOW_BYTES[raw_mode], *rest)

    with Image.open(file, formats=["PNG", "TIFF"]) as low:
        low.seek(high.tell())
        low.tile = [tile._replace(args=for_low_bytes(tile.args)) for tile in low.tile]
        for image in low, high:
            ImageOps.exif_transpose(image, in_place=True)
        return np.asarray(high) * np.float32(256) + np.asarray(low)


def _explain_unsupported_tiff(file: BinaryIO) -> str:
    """Return a message if the file is an intact TIFF of a kind that Pillow cannot unpack, and otherwise "".

    Pillow gives up on such a file just as it does on a damaged one.
    """
    file.seek(0)
    header = file.read(16)
    try:
        tags = TiffImagePlugin.ImageFileDirectory_v2(header if header[2] == _BIG_TIFF else header[:8])
        file.seek(tags.next)
        tags.load(file)
        numbers = _SAMPLE_FORMATS[tags.get(SAMPLEFORMAT, _UNSIGNED)[0]]
        kind = f"{tags[BITSPERSAMPLE][0]:d}-bit {numbers}, {tags.get(SAMPLESPERPIXEL, 1):d} to a pixel"
    except Exception:  # it is damaged, or no TIFF
        return ""
    return f"this kind of TIFF ({kind}) cannot be read; save it as PNG, or as grey 32-bit floats"
