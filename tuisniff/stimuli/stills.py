"""Lists and reads the still pictures in a folder or a file. Each frame of an animation is one."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from math import ceil, sqrt
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.stimuli.depth import Levels
from tuisniff.stimuli.images import check_pixels, decode, files_in, image_suffixes, opened

MAX_STILLS = 1_000_000
# What Pillow calls the further frames of these are a camera's previews, and a painting's layers.
_NEVER_ANIMATED = ("MPO", "PSD")

Item = TypeVar("Item")


class Still(NamedTuple):
    """A picture that has not been read yet."""

    path: Path
    frame: int | None  # from 0, if the file has several frames or pages
    side: int  # the longer one, in pixels; of an animation, that of its first frame
    in_folder: bool  # whether it was found in a folder, so that a message must say which file it is

    @property
    def name(self) -> str:
        """The file's name without its ending, and the frame's number, made safe to print."""
        return printable(self.path.stem + self._number)

    @property
    def label(self) -> str:
        """What a message calls it."""
        return self.path.name + self._number

    @property
    def _number(self) -> str:
        return "" if self.frame is None else f" #{self.frame + 1}"


def stills_in(path: Path) -> list[Still]:
    """List a folder's pictures in natural order, or a file's frames. Only their headers are read."""
    in_folder = path.is_dir()
    files = files_in(path, image_suffixes()) if in_folder else [path]
    if not files:
        raise UserError("the folder holds no images")
    stills: list[Still] = []
    for file in files:
        with _naming(file, in_folder), opened(file) as (image, _):
            count = 1 if image.format in _NEVER_ANIMATED else getattr(image, "n_frames", 1)
            side = max(image.size)
        if max(len(files), len(stills) + count) > MAX_STILLS:
            raise UserError(f"it holds more than {MAX_STILLS:,} images; split it")
        frames = range(count) if count > 1 else [None]
        stills += [Still(file, frame, side, in_folder) for frame in frames]
    return stills


def read_stills(stills: Iterable[Still], enough_pixels: int | None = None) -> Iterator[Levels]:
    """Read each in turn. A JPEG with far more than `enough_pixels` is read smaller, which is much quicker."""
    for (path, in_folder), frames in groupby(stills, lambda still: (still.path, still.in_folder)):
        with _naming(path, in_folder), opened(path) as (image, file):
            if enough_pixels:
                scale = sqrt(enough_pixels / (image.width * image.height))
                image.draft(None, (ceil(image.width * scale), ceil(image.height * scale)))
            for still in frames:
                if still.frame is not None:
                    image.seek(still.frame)
                    check_pixels(image)
                yield decode(image, file)


def evenly_spread(items: Sequence[Item], most: int) -> list[Item]:
    """Return at most so many of the items, in their order, from the first to the last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items)))
    return [items[round(place)] for place in places]


@contextmanager
def _naming(file: Path, in_folder: bool) -> Iterator[None]:
    """Put the name of a folder's file before the cause of an error in it."""
    try:
        yield
    except UserError as error:
        if in_folder:
            raise UserError(f"{file.name}: {error}") from None
        raise
