"""Any picture that Pillow reads, as brightness; and the files of a folder in natural order."""

import re
import sys
import warnings
from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageOps, TiffImagePlugin, UnidentifiedImageError
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, SAMPLEFORMAT, SAMPLESPERPIXEL

from tuisniff.core.errors import UserError
from tuisniff.stimuli.depth import Levels, Scale

MAX_IMAGE_PIXELS = 80_000_000
LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # BT.601
_UNWANTED = {"EPS", "BUFR", "GRIB", "HDF5", "MPEG"}  # EPS is a program; Pillow only recognises the rest
# Pillow unpacks only the high bytes of 16-bit colour. Told the other byte order, it gives the low ones.
_LOW_BYTES = {"RGB;16B": "RGB;16L", "RGB;16L": "RGB;16B"}
_LOW_BYTES["RGB;16N"] = "RGB;16B" if sys.byteorder == "little" else "RGB;16L"
# It can unpack the 64-bit floats that NumPy's users save, but does not list them among its kinds of TIFF.
TiffImagePlugin.OPEN_INFO.setdefault((b"II", 1, (3,), 1, (64,), ()), ("F", "F;64F"))


def image_suffixes() -> set[str]:
    known = Image.registered_extensions()
    return {suffix for suffix, kind in known.items() if kind in Image.OPEN and kind not in _UNWANTED}


def files_in(folder: Path, suffixes: Container[str]) -> list[Path]:
    """The visible files with one of `suffixes`, in natural order: 2 before 10."""

    def natural(path: Path) -> tuple[list[int | str], str]:
        parts = re.split(r"(\d+)", path.stem.casefold())
        return [int(part) if odd % 2 else part for odd, part in enumerate(parts)], path.name

    wanted = (path for path in folder.iterdir() if path.suffix.lower() in suffixes)
    return sorted((path for path in wanted if path.is_file() and path.name[0] != "."), key=natural)


def read_brightness(path: Path) -> np.ndarray:
    """A picture that stands alone, as (height, width) float32 from 0 (black) to 1 (white)."""
    levels = read_levels(path)
    return Scale.of([levels]).brightness(levels).clip(0, 1)


def read_levels(path: Path, colour: bool = False) -> Levels:
    """A picture over white, upright: its BT.601 brightness or, with `colour`, (height, width, 1 or 3).

    A `UserError` gives the cause alone: the caller names the file.
    """
    Image.init()
    too_large = UserError(f"an image may have at most {MAX_IMAGE_PIXELS:,} pixels; shrink it")
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(file, formats=[kind for kind in Image.ID if kind not in _UNWANTED]) as image:
                if image.width * image.height > MAX_IMAGE_PIXELS:
                    raise too_large
                if _is_deep_colour(image):
                    levels = Levels.deep(_deep_colour(image, file), "integer", False)
                    return levels if colour else replace(levels, values=levels.values @ LUMA)
                ImageOps.exif_transpose(image, in_place=True)
                levels = _deep_grey(image) if image.mode[0] in "IF" else Levels(_over_white(image, colour))
                return replace(levels, values=np.atleast_3d(levels.values)) if colour else levels
        except UserError:
            raise
        except Image.DecompressionBombError:
            raise too_large from None
        except UnidentifiedImageError:
            if path.suffix.lower() in (".eps", ".ps"):
                raise UserError("EPS is a program, so it is never opened; save it as PNG") from None
            raise UserError(_unknown_tiff(file) or "it is empty, damaged or not an image") from None
        except Exception as error:  # each of Pillow's decoders fails in its own way
            raise UserError(f"the image is truncated or damaged ({error})") from None


def has_more_pages(path: Path) -> bool:
    """Of a picture that has been read. A camera's JPEG holds only previews after the first."""
    with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
        return image.format != "MPO" and getattr(image, "is_animated", False)


def resized(levels: Levels, shape: tuple[int, int]) -> Levels:
    return replace(levels, values=resize(levels.values, shape))


def resize(picture: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """`picture` stretched to (height, width). Shrinking averages, and no value overshoots."""
    if picture.ndim == 3:
        return np.stack([resize(plane, shape) for plane in np.moveaxis(picture, -1, 0)], -1)
    image = Image.fromarray(picture if picture.dtype == np.uint8 else np.asarray(picture, np.float32))
    return np.array(image.resize(shape[::-1], Image.Resampling.BILINEAR))


def fit_within(shape: tuple[int, ...], side: int) -> tuple[int, int]:
    """`shape`, shrunk in proportion if it is longer than `side`."""
    scale = min(1, side / max(shape))
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def _over_white(image: Image.Image, colour: bool) -> np.ndarray:
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data or image.mode == "LAB":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.convert(mode)) if colour else np.asarray(image.convert("L")) / np.float32(255)


def _deep_grey(image: Image.Image) -> Levels:
    """Pillow's own conversion clips these modes at 255, and it does not turn their negatives over."""
    tags = getattr(image, "tag_v2", {})
    stored = np.asarray(image)
    if image.mode == "I" and tags.get(BITSPERSAMPLE) == (32,) and tags.get(SAMPLEFORMAT, (1,)) == (1,):
        stored = stored.view(np.uint32)
    values = stored.astype(np.float32)
    if not np.isfinite(values).all():
        raise UserError("some of its pixels are not finite numbers")
    if "transparency" in image.info:
        values[values == image.info["transparency"]] = 65535
    kind = "float" if image.mode == "F" else "integer"
    return Levels.deep(values, kind, tags.get(PHOTOMETRIC_INTERPRETATION) == 0)


def _is_deep_colour(image: Any) -> bool:
    if image.format not in ("PNG", "TIFF") or image.has_transparency_data or not image.tile:
        return False
    unpacking = image.tile[0].args
    return (unpacking if image.format == "PNG" else unpacking[0]) in _LOW_BYTES


def _deep_colour(high: Image.Image, file: BinaryIO) -> np.ndarray:
    def swapped(args: Any) -> Any:
        return _LOW_BYTES[args] if high.format == "PNG" else (_LOW_BYTES[args[0]], *args[1:])

    with Image.open(file, formats=["PNG", "TIFF"]) as low:
        low.tile = [tile._replace(args=swapped(tile.args)) for tile in low.tile]
        for image in low, high:
            ImageOps.exif_transpose(image, in_place=True)
        return np.asarray(high) * np.float32(256) + np.asarray(low)


def _unknown_tiff(file: BinaryIO) -> str:
    """Pillow gives up alike on a damaged file and on a sound TIFF of a kind that it cannot unpack."""
    file.seek(0)
    header = file.read(16)
    try:
        tags = TiffImagePlugin.ImageFileDirectory_v2(header if header[2] == 43 else header[:8])
        file.seek(tags.next)
        tags.load(file)
        numbers = {1: "integers", 2: "signed integers", 3: "floats"}[tags.get(SAMPLEFORMAT, (1,))[0]]
        kind = f"{tags[BITSPERSAMPLE][0]:d}-bit {numbers}, {tags.get(SAMPLESPERPIXEL, 1):d} to a pixel"
    except Exception:
        return ""
    return f"this kind of TIFF ({kind}) cannot be read; save it as PNG, or as grey 32-bit floats"
