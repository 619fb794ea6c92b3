"""Colours for orientations. Hue goes once round the Oklab colour circle as a line makes a half turn.

An orientation is given as a vector, which is a complex number: its angle is twice the line's, and its length
is a selectivity, from 0 (no favourite) to 1.
"""

import numpy as np
from numpy.typing import ArrayLike

# Sixteen hues from horizontal anticlockwise, each dim, middling and bright. All are in the 256-colour
# palette, at steps of hue and lightness as even as it allows: its nearest matches to a computed wheel turn
# the dark hues grey.
_SHADES = """
    875F87 875F5F 875F5F 875F00 875F00 5F5F00 5F5F00 005F00
    005F5F 005F5F 005F87 005F87 5F5F87 5F5F87 5F5F87 875F87
    AF5F87 AF5F5F AF5F00 AF5F00 AF8700 878700 5F8700 00875F
    00875F 008787 0087AF 0087D7 5F5FD7 875FD7 875FAF AF5FAF
    FF87AF FF8787 FF875F FFAF5F D7AF00 AFAF00 87AF00 5FAF5F
    00AF87 00AFAF 00AFD7 5FAFFF 8787FF AF87FF D787FF FF87D7
"""
_GREYS = [0x303030] * 16  # for a node with no favourite
# (brightness, hue): the rows are grey, dim, middling and bright.
WHEEL = np.array(_GREYS + [int(shade, 16) for shade in _SHADES.split()], np.uint32).reshape(4, 16)
HUES = WHEEL[-1]
# The selectivities from which a node takes each row of the wheel after the grey one.
DIM_SELECTIVITY = 0.1
MIDDLING_SELECTIVITY = 0.25
BRIGHT_SELECTIVITY = 0.42


def nearest_angle(vectors: ArrayLike, count: int) -> np.ndarray:
    """Return which of `count` evenly spaced angles each vector is nearest to."""
    return np.rint(np.angle(np.asarray(vectors)) * (count / (2 * np.pi))).astype(int) % count


def angle_colours(vectors: np.ndarray) -> np.ndarray:
    """Colour vectors with the preferred angle as hue, and the selectivity as brightness."""
    brightness = np.digitize(np.abs(vectors), (DIM_SELECTIVITY, MIDDLING_SELECTIVITY, BRIGHT_SELECTIVITY))
    return WHEEL[brightness, nearest_angle(vectors, len(HUES))]
