"""Turns cells, which are all painted for the dark theme, to the light one, for the screen and exports.

`cells` is (3, height, width): each terminal cell's glyph, ink (foreground colour) and paper (background
colour). A surface is one of the interface's own background colours. Oklab is a colour space of a lightness
and two axes of colour, `a` and `b`. `@ElementwiseCache` remembers a function's result for each element.
"""

import numpy as np

from tuisniff.drawing.canvas import GLYPH, INK, PAPER, SPACE
from tuisniff.drawing.colours import (
    BAR,
    CLASS_TERRITORIES,
    FADED,
    GOLD,
    MARKED_TERRITORIES,
    MAT,
    PANEL,
    PINK,
    REGIONS,
    TEAL_MAT,
    TERRITORIES,
    from_oklab,
    to_oklab,
)
from tuisniff.drawing.elementwise_cache import ElementwiseCache
from tuisniff.drawing.glyphs import is_block


def _mirrored(surfaces: np.ndarray, chroma: float) -> dict[int, int]:
    """Pair each dark surface with a light one of its hue, which keeps a share of its `chroma`."""
    dark = surfaces.ravel()
    lightness, a, b = to_oklab(dark).T
    light = from_oklab(np.stack([1.09 - 0.72 * lightness, chroma * a, chroma * b], axis=-1))
    return dict(zip(dark.tolist(), light.tolist(), strict=True))


LIGHT_SURFACES = {BAR: 0xEEEEEE, PANEL: 0xDADADA, MAT: 0x9E9E9E, TEAL_MAT: 0x87D7D7}
LIGHT_SURFACES |= _mirrored(REGIONS, 0.7) | _mirrored(np.append(TERRITORIES, CLASS_TERRITORIES), 0.4)
LIGHT_SURFACES |= {MARKED_TERRITORIES[GOLD]: 0xFFD787, MARKED_TERRITORIES[PINK]: 0xFFAFD7}
LIGHT_SURFACES |= dict(
    zip(FADED.tolist(), (0xEEEEEE, 0xE4E4E4, 0xD0D0D0, 0xC6C6C6, 0xBCBCBC, 0xB2B2B2), strict=True)
)
COLOURFUL = 0.06  # the chroma, in Oklab, above which a colour is no grey


def lighten(cells: np.ndarray) -> None:
    """Turn surfaces light and the words on them dark, in place. Pictures keep their colours."""
    glyphs = cells[GLYPH]
    ink, paper = _light_surfaces(cells[INK:])
    is_text = ~is_block(glyphs) & (glyphs != ord("■")) & (glyphs != SPACE)
    text_on_surface = is_text & (paper != cells[PAPER])
    ink[text_on_surface] = _inks_on_light(cells[INK][text_on_surface])
    cells[INK] = ink
    cells[PAPER] = paper


@ElementwiseCache
def _light_surfaces(colours: np.ndarray) -> np.ndarray:
    """Replace each dark surface's colour with its light one, and keep all other colours."""
    return np.array([LIGHT_SURFACES.get(colour, colour) for colour in colours.tolist()], np.uint32)


@ElementwiseCache
def _inks_on_light(inks: np.ndarray) -> np.ndarray:
    """Return inks that can be read on a light surface: colours are darkened, and greys inverted."""
    lightness, a, b = to_oklab(inks).T
    coloured = np.hypot(a, b) > COLOURFUL
    darkened = np.minimum(lightness, 0.5)
    inverted = np.clip(1.12 - lightness, 0.15, 0.78)
    return from_oklab(np.stack([np.where(coloured, darkened, inverted), a, b], axis=-1))
