"""Reads a folder of good pictures or sounds as one array, and reads suspects to match it.

They are for an anomaly detector, which learns from good examples, meaning those without faults. A suspect is
a file that it is then asked to judge. A sound becomes a spectrogram, so both kinds end up as images.

`Levels` holds a picture's pixels in `values`. A `BrightnessScale` says which values are black and white in
pictures of more than 8 bits, and its `brightness` maps those to 0 and 1.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.state import State, frozen, pack_names
from tuisniff.stimuli.depth import BrightnessScale, Levels
from tuisniff.stimuli.folders import good_files, is_sound
from tuisniff.stimuli.images import LUMA, fit_within, read_levels, resized
from tuisniff.stimuli.reading import naming_in_errors
from tuisniff.stimuli.sounds import read_sound
from tuisniff.stimuli.spectrograms import spectrogram

GREY_SIDE = 128  # pictures read in grey, for the detector that predicts each pixel, are shrunk to this side
COLOUR_PIXELS = 41_000  # those read in colour, for the detector of textures, are shrunk to so many pixels
COLOUR_SIDE = 512  # and to this on their longer side
MAX_STRETCH = 1.25  # between lengths or proportions that count as alike
SOUND_SHAPE = (64, 96)  # of a spectrogram: bands of pitch, and columns of time
TOP_PITCH = 16_000.0  # Hz
USABLE_PITCH = 0.45  # of the sample rate: recorders filter away what is nearer to a half


@dataclass(frozen=True, eq=False)
class Recordings:
    """Good examples, all of one shape and on one scale."""

    # (count, height, width), with an axis of channels after those in colour. Sounds are in dB. Pictures are
    # brightness with white at 1, except that those in colour are bytes if none has more than 8 bits.
    images: np.ndarray
    names: list[str]
    top_pitch: float  # in Hz, of a spectrogram's top row; 0 for pictures
    scale: BrightnessScale
    lengths: tuple[float, float]  # the least and the most: in seconds, or as width over height

    def state(self) -> State:
        """Return the images, top pitch, names and scale as named arrays and numbers, which can be saved."""
        return {
            "images": frozen(self.images),
            "top_pitch": self.top_pitch,
            "labels": pack_names(self.names),
            **self.scale.state(),
        }


def load_recordings(folder: str | Path, colour: bool = False, paths: Sequence[Path] = ()) -> Recordings:
    """Read a folder, or those `paths` in it. Duplicates are dropped, so that none passes for an unseen file.

    Each image is (height, width), but pictures read in `colour` are larger, and (height, width, 1 or 3).
    """
    folder = Path(folder).expanduser()
    paths = paths or good_files(folder)
    if is_sound(paths[0]):
        top_pitch = min(TOP_PITCH, USABLE_PITCH * min(map(_sample_rate, paths)))
        scale = BrightnessScale()
        images, lengths = zip(*(read_to_match(path, SOUND_SHAPE, top_pitch) for path in paths), strict=True)
    else:
        top_pitch = 0.0
        scale, images, lengths = _read_pictures(paths, colour)
    first_indices: dict[bytes, int] = {}
    for index, image in enumerate(images):
        first_indices.setdefault(image.tobytes(), index)
    kept = first_indices.values()
    names = [printable(paths[index].relative_to(folder).as_posix()) for index in kept]
    stack = np.stack([images[index] for index in kept])
    return Recordings(stack, names, top_pitch, scale, (min(lengths), max(lengths)))


def load_suspect(
    path: str | Path, shape: tuple[int, ...], top_pitch: float, scale: BrightnessScale | None = None
) -> np.ndarray:
    """Read one file as the good ones were, given their shape, `top_pitch` and `scale`.

    Without that scale, a picture of more than 8 bits gets one of its own.
    """
    image, _ = read_to_match(Path(path).expanduser(), shape, top_pitch, scale)
    return image


def read_to_match(
    path: Path, shape: tuple[int, ...], top_pitch: float, scale: BrightnessScale | None = None
) -> tuple[np.ndarray, float]:
    """Return a file's image in `shape`, and its seconds or its width over height before it was stretched.

    `top_pitch` is 0 if the file must be a picture. Otherwise it must be a sound, and its spectrogram goes up
    to that many Hz.
    """
    wants_sound = bool(top_pitch)
    with naming_in_errors(path):
        if is_sound(path) != wants_sound:
            raise UserError(
                f"the good files are {'recordings' if wants_sound else 'images'}, and this is not"
            )
        if not wants_sound:
            levels = read_levels(path, colour=len(shape) == 3)
            height, width = levels.values.shape[:2]
            return _fit_picture(levels, shape, scale or BrightnessScale.of([levels])), width / height
        rate, samples = read_sound(path)
        if rate / 2 < top_pitch:
            raise UserError(
                f"its sample rate of {rate:,} Hz cannot hold the good recordings' {top_pitch:,.0f} Hz; "
                "record it at their rate, or add a good recording at this one"
            )
        return spectrogram(rate, samples, (shape[0], shape[1]), top_pitch), len(samples) / rate


def _sample_rate(path: Path) -> int:
    with naming_in_errors(path):
        rate, _ = read_sound(path)
    return rate


def _read_pictures(
    paths: Sequence[Path], colour: bool
) -> tuple[BrightnessScale, tuple[np.ndarray, ...], tuple[float, ...]]:
    """Return the pictures' common scale, the pictures in one shape, and each one's width over height.

    Only small copies are kept, however large the files are.
    """
    small = []
    proportions = []
    for path in paths:
        with naming_in_errors(path):
            levels = read_levels(path, colour)
        height, width = levels.values.shape[:2]
        small.append(resized(levels, _reduced_size(height, width, colour)))
        proportions.append(width / height)
    size = _typical_size([levels.values.shape[:2] for levels in small])
    channels = max(levels.values.shape[2:] for levels in small)  # (), (1,) or (3,)
    shape = size + channels
    scale = BrightnessScale.of(small)
    scale = replace(scale, brightest=max(float(scale.brightness(levels).max()) for levels in small))

    pictures = []
    for path, levels in zip(paths, small, strict=True):
        if levels.values.shape[:2] == size:
            picture = _fit_picture(levels, shape, scale)
        else:  # resized twice, it would be smoother than the same file as a suspect
            picture = load_suspect(path, shape, top_pitch=0, scale=scale)
        if colour and not scale.ends:  # no picture has more than 8 bits
            picture = np.rint(255 * picture).astype(np.uint8)
        pictures.append(picture)
    return scale, tuple(pictures), tuple(proportions)


def _reduced_size(height: int, width: int, colour: bool) -> tuple[int, int]:
    """Return the (height, width) to which a picture is shrunk, if it is too large."""
    if not colour:
        return fit_within((height, width), GREY_SIDE)
    shrinkage = (COLOUR_PIXELS / (height * width)) ** 0.5
    longer_side = min(COLOUR_SIDE, int(max(height, width) * shrinkage))
    return fit_within((height, width), longer_side)


def _fit_picture(levels: Levels, shape: tuple[int, ...], scale: BrightnessScale) -> np.ndarray:
    """Return a picture's brightness in `shape`, turning colour to grey or grey to colour as need be."""
    picture = scale.brightness(resized(levels, (shape[0], shape[1])))
    if shape[2:] == (1,) and picture.shape[2] == 3:
        return (picture @ LUMA)[..., None]
    return np.broadcast_to(picture, shape).copy()


def _typical_size(sizes: list[tuple[int, ...]]) -> tuple[int, ...]:
    """Return the commonest (height, width), or that of median proportions if those are far from it."""
    [(commonest, _)] = Counter(sizes).most_common(1)
    by_proportions = sorted(sizes, key=lambda size: (size[1] / size[0], size))
    median = by_proportions[len(sizes) // 2]
    height, width = commonest
    median_height, median_width = median
    stretch = width / height * median_height / median_width
    return commonest if 1 / MAX_STRETCH <= stretch <= MAX_STRETCH else median
