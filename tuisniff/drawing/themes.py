"""Everything is painted on dark. Here it is turned light, for the screen and for exports alike."""

import numpy as np

from tuisniff.drawing.canvas import GLYPH, INK, PAPER, SPACE
from tuisniff.drawing.colours import BAR, FADED, MAT, PANEL, from_oklab, to_oklab
from tuisniff.drawing.glyphs import is_block
from tuisniff.drawing.memo import Memo

LIGHT_SURFACES = {BAR: 0xEEEEEE, PANEL: 0xDADADA, MAT: 0x9E9E9E}
LIGHT_SURFACES |= dict(
    zip(FADED.tolist(), (0xEEEEEE, 0xE4E4E4, 0xD0D0D0, 0xC6C6C6, 0xBCBCBC, 0xB2B2B2), strict=True)
)
COLOURFUL = 0.06  # the chroma, in Oklab, above which a colour is no grey


def lighten(cells: np.ndarray) -> None:
    """Surfaces turn light and the words on them dark. Pictures keep their colours."""
    glyphs = cells[GLYPH]
    lit = _as_surface(cells[INK:])
    words = ~is_block(glyphs) & (glyphs != ord("■")) & (glyphs != SPACE) & (lit[1] != cells[PAPER])
    lit[0][words] = _on_light(cells[INK][words])
    cells[INK:] = lit


@Memo
def _as_surface(colours: np.ndarray) -> np.ndarray:
    return np.array([LIGHT_SURFACES.get(colour, colour) for colour in colours.tolist()], np.uint32)


@Memo
def _on_light(inks: np.ndarray) -> np.ndarray:
    lightness, a, b = to_oklab(inks).T
    coloured = np.hypot(a, b) > COLOURFUL
    opposite = np.clip(1.12 - lightness, 0.15, 0.78)
    return from_oklab(np.stack([np.where(coloured, np.minimum(lightness, 0.5), opposite), a, b], axis=-1))
