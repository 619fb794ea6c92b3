"""A folder of good pictures or sounds as one array, and suspects read to match it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.state import State, frozen, pack_names
from tuisniff.stimuli.depth import Levels, Scale
from tuisniff.stimuli.folders import good_files, is_sound
from tuisniff.stimuli.images import LUMA, fit_within, read_levels, resized
from tuisniff.stimuli.reading import naming_faults
from tuisniff.stimuli.sounds import read_sound
from tuisniff.stimuli.spectrograms import spectrogram

GREY_SIDE = 128  # larger pictures are shrunk to this for the error map,
PIXELS = 41_000
LONGEST = 512  # and to these for the texture layer
MAX_STRETCH = 1.25  # between lengths or proportions that count as alike
SOUND_SHAPE = (64, 96)
TOP_PITCH = 16_000.0
USABLE = 0.45  # of the sample rate: recorders filter away what is nearer to a half


@dataclass(frozen=True, eq=False)
class Recordings:
    """Good examples, all of one shape and on one scale."""

    images: np.ndarray  # dB; or brightness with white at 1; or, in colour, the same or bytes
    names: list[str]
    top_pitch: float  # in Hz, of a spectrogram's top row; 0 for pictures
    scale: Scale
    lengths: tuple[float, float]  # the least and the most: in seconds, or as width over height

    def state(self) -> State:
        """What a lab needs of them, and saves."""
        images = {"images": frozen(self.images), "top_pitch": self.top_pitch}
        return images | {"labels": pack_names(self.names)} | self.scale.state()


def load_recordings(folder: str | Path, colour: bool = False, paths: Sequence[Path] = ()) -> Recordings:
    """Read a folder, or those `paths` in it. Copies are dropped: a copy of a learned file is not unseen.

    Each image is (height, width), but pictures read in `colour` are larger, and (height, width, 1 or 3).
    """
    folder = Path(folder).expanduser()
    paths = paths or good_files(folder)
    if is_sound(paths[0]):
        top_pitch = min(TOP_PITCH, USABLE * min(map(_rate, paths)))
        scale = Scale()
        images, lengths = zip(*(read_to_match(path, SOUND_SHAPE, top_pitch) for path in paths), strict=True)
    else:
        top_pitch = 0.0
        (scale, images, lengths) = _pictures(paths, colour)
    different: dict[bytes, int] = {}
    for index, image in enumerate(images):
        different.setdefault(image.tobytes(), index)
    kept = different.values()
    names = [printable(paths[i].relative_to(folder).as_posix()) for i in kept]
    stack = np.stack([images[i] for i in kept])
    return Recordings(stack, names, top_pitch, scale, (min(lengths), max(lengths)))


def load_suspect(
    path: str | Path, shape: tuple[int, ...], top_pitch: float, scale: Scale | None = None
) -> np.ndarray:
    """Read one file as the good ones were, given their shape, `top_pitch` and `scale`.

    Without that scale, a picture of more than 8 bits gets one of its own.
    """
    return read_to_match(Path(path).expanduser(), shape, top_pitch, scale)[0]


def read_to_match(
    path: Path, shape: tuple[int, ...], top_pitch: float, scale: Scale | None = None
) -> tuple[np.ndarray, float]:
    """A file's image, and its length before it was stretched."""
    with naming_faults(path):
        if is_sound(path) != bool(top_pitch):
            raise UserError(f"the good files are {'recordings' if top_pitch else 'images'}, and this is not")
        if not top_pitch:
            levels = read_levels(path, colour=len(shape) == 3)
            height, width = levels.values.shape[:2]
            return _match(levels, shape, scale or Scale.of([levels])), width / height
        rate, samples = read_sound(path)
        if rate / 2 < top_pitch:
            raise UserError(
                f"its sample rate of {rate:,} Hz cannot hold the good recordings' {top_pitch:,.0f} Hz; "
                "record it at their rate, or add a good recording at this one"
            )
        return spectrogram(rate, samples, (shape[0], shape[1]), top_pitch), len(samples) / rate


def _rate(path: Path) -> int:
    with naming_faults(path):
        return read_sound(path)[0]


def _pictures(paths: Sequence[Path], colour: bool) -> tuple[Scale, tuple[np.ndarray, ...], tuple[float, ...]]:
    """Only small copies are kept, however large the files are."""
    small = []
    proportions = []
    for path in paths:
        with naming_faults(path):
            levels = read_levels(path, colour)
        height, width = levels.values.shape[:2]
        side = min(LONGEST, int(max(height, width) * (PIXELS / (height * width)) ** 0.5))
        small.append(resized(levels, fit_within((height, width), side if colour else GREY_SIDE)))
        proportions.append(width / height)
    size = _typical([levels.values.shape[:2] for levels in small])
    shape = size + max(levels.values.shape[2:] for levels in small)
    scale = Scale.of(small)
    scale = replace(scale, brightest=max(float(scale.brightness(levels).max()) for levels in small))

    def matched(path: Path, levels: Levels) -> np.ndarray:
        # Resized twice, a picture would be smoother than the same file as a suspect.
        fits = levels.values.shape[:2] == size
        picture = _match(levels, shape, scale) if fits else load_suspect(path, shape, 0, scale)
        return np.rint(255 * picture).astype(np.uint8) if colour and not scale.ends else picture

    return scale, tuple(map(matched, paths, small)), tuple(proportions)


def _match(levels: Levels, shape: tuple[int, ...], scale: Scale) -> np.ndarray:
    picture = scale.brightness(resized(levels, (shape[0], shape[1])))
    if shape[2:] == (1,) and picture.shape[2] == 3:
        return (picture @ LUMA)[..., None]
    return np.broadcast_to(picture, shape).copy()


def _typical(sizes: list[tuple[int, ...]]) -> tuple[int, ...]:
    """The commonest size, unless its proportions are far from the median's."""
    commonest = Counter(sizes).most_common(1)[0][0]
    median = sorted(sizes, key=lambda size: (size[1] / size[0], size))[len(sizes) // 2]
    stretch = commonest[1] / commonest[0] * median[0] / median[1]
    return commonest if 1 / MAX_STRETCH <= stretch <= MAX_STRETCH else median
