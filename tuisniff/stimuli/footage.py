"""Reads a real movie: an animation such as a GIF, a NumPy stack of frames, or a folder of numbered images.

Footage is (frames, height, width) bytes of brightness, in playing order, and at most `SIDE` pixels each way.
"""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.stimuli.images import check_pixels, decode, files_in, fit_within, image_suffixes, opened, resize
from tuisniff.stimuli.reading import naming_in_errors
from tuisniff.stimuli.stills import evenly_spread, stills_in

SIDE = 64  # that of the largest frame that a lab can show
MAX_FRAMES = 10_000
MAX_PIXELS = 4_000_000_000  # in all the frames together: about 2,000 of full HD
LEAST_SIDE = 16  # a stack or a folder of smaller pictures is a set of patterns
LEAST_SHORT_SIDE = 5  # and an array with fewer columns is one picture, in colour
CHANNELS = (1, 3, 4)
NUMBER = re.compile(r"(?<![\d.])\d+\.\d+(?![\d.])|\d+")  # in a frame's name, such as a time of 0.25
STILL_REACH = 8  # times the movie's greatest change; a still pixel that lies further out is clipped
SAMPLED_FRAMES = 100  # from which the grey of a colour movie is chosen


def read_footage(path: Path) -> np.ndarray | None:
    """Return the movie at `path`, or None if it holds one still picture, or a set of patterns."""
    with naming_in_errors(path):
        if path.is_dir():
            frames = _folder_frames(path)
        elif path.suffix.lower() == ".npy":
            frames = _stack_frames(path)
        elif path.suffix.lower() in image_suffixes():
            frames = _animation_frames(path)
        else:
            return None
        small = list(frames)
        return frozen(_as_bytes(_greys(small))) if small else None


def _check_extent(count: int, height: int, width: int) -> None:
    """Refuse a movie that is too long or too large, before any frame is read."""
    if count > MAX_FRAMES:
        raise UserError(f"it has {count:,} frames, and a movie may have {MAX_FRAMES:,}; cut it shorter")
    if count * height * width > MAX_PIXELS:
        raise UserError(
            f"its {count:,} frames of {width}x{height} have more than {MAX_PIXELS:,} pixels; shrink them"
        )


def _is_frame_sized(height: int, width: int) -> bool:
    return max(height, width) >= LEAST_SIDE and min(height, width) >= LEAST_SHORT_SIDE


# Each reader yields small frames as (height, width, channels), or none if what it was given is no movie.


def _animation_frames(path: Path) -> Iterator[np.ndarray]:
    """Pillow lays each frame of an animation over those before it, as the file's disposal says."""
    count = len(stills_in(path))
    if count < 2:
        return
    with opened(path) as (image, file):
        size = image.size
        _check_extent(count, image.height, image.width)
        for number in range(count):
            image.seek(number)
            check_pixels(image)
            if image.size != size:
                raise UserError(f"frame {number + 1} is not of the same size as the first")
            yield _small_image(image, file)


def _folder_frames(folder: Path) -> Iterator[np.ndarray]:
    files = _numbered_files(folder)
    first_size = None
    for path in files:
        with naming_in_errors(path.name), opened(path) as (image, file):
            if first_size is None:
                first_size = image.size
                if not _is_frame_sized(image.height, image.width):
                    return
                _check_extent(len(files), image.height, image.width)
            elif image.size != first_size:
                raise UserError(
                    f"it is {image.width}x{image.height}, but {files[0].name} is {first_size[0]}x"
                    f"{first_size[1]}; numbered images are the frames of a movie, and must be of one size"
                )
            yield _small_image(image, file)


def _numbered_files(folder: Path) -> list[Path]:
    """Return a folder's frames in natural order, or none if its images are not mostly one numbered run.

    The names of frames differ only in their digits. Any other file is left out.
    """
    images = files_in(folder, image_suffixes())
    patterns = {path: NUMBER.sub("0", path.stem.casefold()) for path in images}
    numbered = Counter(pattern for pattern in patterns.values() if "0" in pattern)
    if not numbered:
        return []
    [(commonest, count)] = numbered.most_common(1)
    if count < 2 or 3 * count <= 2 * numbered.total() or 2 * count < len(images):
        return []
    frames = [path for path in images if patterns[path] == commonest]
    [(stem, copies)] = Counter(path.stem.casefold() for path in frames).most_common(1)
    if copies > 1:
        raise UserError(f"{copies} images are called {stem}; keep one of each frame")
    numbers = {path: tuple(map(Decimal, NUMBER.findall(path.stem))) for path in frames}
    are_decimals = len(set(numbers.values())) == len(frames)  # and not such as 1.1 and 1.10
    return sorted(frames, key=numbers.__getitem__) if are_decimals else frames


def _stack_frames(path: Path) -> Iterator[np.ndarray]:
    """A stack is (frames, height, width), and may have a channel of colour last, or second."""
    try:
        stack: np.ndarray = np.lib.format.open_memmap(path, "r")  # it never unpickles
    except OSError:
        raise
    except Exception:  # a damaged header fails in many ways
        raise UserError("it is empty, truncated or not a NumPy array of numbers") from None
    if stack.ndim == 3 and len(stack) > 1 and _is_frame_sized(*stack.shape[1:]):
        stack = stack[..., None]
    elif stack.ndim != 4:
        return
    elif stack.shape[3] not in CHANNELS:
        stack = np.moveaxis(stack, 1, 3)
    count, height, width, channels = stack.shape
    if stack.dtype.kind not in "biuf" or channels not in CHANNELS or count < 2 or not stack.size:
        raise UserError(
            "a movie is two or more frames of numbers, as (frames, height, width) or with colours"
        )
    _check_extent(count, height, width)
    for number, frame in enumerate(stack, 1):
        with np.errstate(over="ignore"):
            values = np.asarray(frame, np.float32)
        if not np.isfinite(values).all():
            raise UserError(f"some values of frame {number} are not finite numbers")
        yield resize(values, fit_within((height, width), SIDE))


def _small_image(image: Image.Image, file: BinaryIO) -> np.ndarray:
    """Return the present frame of an open image, upright and shrunk, with its opacity as a fourth channel."""
    if image.mode.startswith(("I", "F")):  # grey of more than 8 bits
        values = decode(image, file).values
        return resize(values, fit_within(values.shape, SIDE))[..., None]
    image.draft(None, (2 * SIDE, 2 * SIDE))  # a JPEG is far quicker to read small
    upright = ImageOps.exif_transpose(image).convert("RGBA").convert("RGBa")  # what is clear has no colour
    height, width = fit_within((upright.height, upright.width), SIDE)
    small = upright.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)
    return np.frombuffer(small.tobytes(), np.uint8).reshape(height, width, 4)


def _greys(frames: list[np.ndarray]) -> np.ndarray:
    """Mix the channels in the way that gives the movie most contrast, which is their principal component.

    Plain brightness would lose red on green, or a white shape on a clear ground.
    """
    if len({frame.shape for frame in frames}) > 1:
        raise UserError("its frames are not all of one kind: some are deeper, or turned another way")
    pixels = np.concatenate(evenly_spread(frames, SAMPLED_FRAMES), dtype=float).reshape(
        -1, frames[0].shape[2]
    )
    _, directions = np.linalg.eigh(np.atleast_2d(np.cov(pixels.T)))
    mix = directions[:, -1]
    if mix[:3].sum() < 0:  # keep light things light
        mix = -mix
    return np.array([frame @ mix for frame in frames], np.float32)


def _as_bytes(greys: np.ndarray) -> np.ndarray:
    """Stretch the greys from 0 to 255. One frame in 100 may go beyond, so that a glint dims no other."""
    darkest = greys.min(axis=(1, 2))
    lightest = greys.max(axis=(1, 2))
    has_contrast = darkest < lightest
    if not has_contrast.any():
        raise UserError("each of its frames is one flat colour, and so has no edges")
    black = np.percentile(darkest[has_contrast], 1, method="nearest")
    white = np.percentile(lightest[has_contrast], 99, method="nearest")
    black, white = _near_what_moves(greys, black, white)
    greys -= black
    greys /= white - black
    return np.rint(255 * greys.clip(0, 1, out=greys)).astype(np.uint8)


def _near_what_moves(greys: np.ndarray, black: float, white: float) -> tuple[float, float]:
    """Bring black and white within reach of the pixel that changes most, so that a stuck one dims nothing."""
    liveliest = greys.reshape(len(greys), -1)[:, np.ptp(greys, axis=0).argmax()]
    low = liveliest.min()
    high = liveliest.max()
    if low == high or high <= black or white <= low:
        return black, white
    reach = STILL_REACH * (high - low)
    return max(black, low - reach), min(white, high + reach)
