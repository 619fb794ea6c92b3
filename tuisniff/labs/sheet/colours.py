"""The sheet lab's colours, beyond the wheel of hues for angles.

Each *node* of the sheet prefers lines at one angle. Its *vector* is a complex number: the angle is twice the
preferred one, and the length is its *selectivity*, from 0 (no favourite) to 1.
"""

from functools import lru_cache

import numpy as np

from tuisniff.drawing.colours import BRIGHT, ramp
from tuisniff.drawing.wheel import DIM_SELECTIVITY, HUES, nearest_angle

PALE_HUES = np.array(
    [0xFFAFD7, 0xFFD7AF, 0xD7D787, 0xAFD787, 0x87D7AF, 0x87D7FF, 0xAFAFFF, 0xD7AFFF], np.uint32
)
LINE_GLYPHS = "─╱│╲"

BLACK = 0x000000
UNANSWERED = 0x808080  # a pixel that is lit, where nothing else is drawn
LIGHT = ramp(BLACK, 0xFFFFFF, levels=9)
BACKDROP = np.array([0x080808, 0x121212, 0x1C1C1C, 0x262626, 0x303030], np.uint32)  # the map, behind firing
SUPPRESSION = np.array([0x121212, 0x00005F, 0x000087, 0x005FAF, 0x0087D7], np.uint32)


def pale_colours(vectors: np.ndarray) -> np.ndarray:
    """Colour vectors in the same hues as tints of white, for black ink to be drawn on."""
    tints = PALE_HUES[nearest_angle(vectors, len(PALE_HUES))]
    return np.where(np.abs(vectors) < DIM_SELECTIVITY, BRIGHT, tints)


@lru_cache(16)
def angle_glyph(angle: float) -> tuple[str, int]:
    """Return the small line and the hue that stand for an angle in radians."""
    vector = np.exp(2j * angle)
    glyph = LINE_GLYPHS[int(nearest_angle(vector, len(LINE_GLYPHS)))]
    return glyph, int(HUES[nearest_angle(vector, len(HUES))])
