"""Reads photographs to cut patches from, shrunk so that any number of them take bounded memory.

A still is an image of a folder, or a frame of an animation. A `size` is the (width, height) of a patch.
"""

from math import sqrt

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Size
from tuisniff.stimuli.depth import BrightnessScale, Levels
from tuisniff.stimuli.images import fit_within, resize, resized
from tuisniff.stimuli.patterns.content import is_drawing
from tuisniff.stimuli.patterns.patches import PatchCutter, Photographs
from tuisniff.stimuli.patterns.sets import MAX_SIDE, Patterns
from tuisniff.stimuli.stills import Still, evenly_spread, read_stills

MAX_PHOTOGRAPHS = 10_000
PHOTOGRAPH_SIDE = 1024  # in a finer picture, a small patch would hold little but grain
SHARED_PIXELS = 2**23  # among all the photographs
LEAST_PIXELS = MAX_SIDE**2  # for each, however many there are
PATCH_SIZE = (8, 8)
JUDGED = 5  # stills that are looked at, to tell photographs from drawings


def are_photographs(stills: list[Still], drawings_too: bool) -> bool:
    """Whether half or more are too large to be patterns and, unless `drawings_too`, are no drawings."""
    large = [still for still in stills if still.side > MAX_SIDE]
    if 2 * len(large) < len(stills):
        return False
    if drawings_too:
        return True
    judged = read_stills(evenly_spread(large, JUDGED), PHOTOGRAPH_SIDE**2)
    drawings = [is_drawing(on_one_scale([picture])[0]) for picture in judged]
    return 2 * sum(drawings) <= len(drawings)


def read_photographs(stills: list[Still], size: Size | None) -> Patterns:
    """Return sample patches of the stills."""
    stills = without_icons(stills)
    pixels = min(max(SHARED_PIXELS // len(stills), LEAST_PIXELS), PHOTOGRAPH_SIDE**2)
    pictures = [resized(each, _shrunk(each.values.shape, pixels)) for each in read_stills(stills, pixels)]
    return patches_of(on_one_scale(pictures), [still.name for still in stills], size)


def patches_of(pictures: list[np.ndarray], names: list[str], size: Size | None) -> Patterns:
    """Return a fixed sample of patches, together with the photographs from which more can be cut."""
    width, height = size or PATCH_SIZE
    photographs = Photographs.of([resize(each, fit_within(each.shape, PHOTOGRAPH_SIDE)) for each in pictures])
    patches, patch_names = PatchCutter(photographs, (height, width)).sample()
    return Patterns(patches, patch_names, photographs, photograph_names=names)


def on_one_scale(pictures: list[Levels]) -> list[np.ndarray]:
    """Return pictures from -1 to 1. Those of over 8 bits share one black and one white."""
    scale = BrightnessScale.of(pictures)
    return [np.clip(1 - 2 * scale.brightness(picture), -1, 1) for picture in pictures]


def without_icons(stills: list[Still]) -> list[Still]:
    """Return those that are large enough to be photographs, or refuse them if they are too many."""
    large = [still for still in stills if still.side > MAX_SIDE]
    if len(large) > MAX_PHOTOGRAPHS:
        raise UserError(f"it holds more than {MAX_PHOTOGRAPHS:,} photographs; choose at most that many")
    return large


def _shrunk(shape: tuple[int, ...], pixels: int) -> tuple[int, int]:
    """Return `shape`, shrunk in proportion to about so many pixels, and to at most `PHOTOGRAPH_SIDE`."""
    side = round(sqrt(pixels * max(shape) / min(shape)))
    return fit_within(shape, min(side, PHOTOGRAPH_SIDE))
