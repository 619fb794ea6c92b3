"""Fits a canvas, which is always painted in true colour on dark, to a theme and to a terminal.

A canvas's `cells` are (3, rows, columns). The planes are GLYPH (a code point), INK (the foreground) and PAPER
(the background), so `cells[INK:]` is both colours. A colour is 0xRRGGBB, or `NUMBERED` plus a number in the
terminal's palette, or `DEFAULT` for the terminal's own. Pictures have two pixels to a cell, as the ink and
paper of an upper half block. `MAT` and `FADED` are the greys behind patterns and unused neurons. Oklab is a
colour space in which equal distances look equally different.
"""

from itertools import product

import numpy as np

from tuisniff.drawing import quarters
from tuisniff.drawing.ansi import DEFAULT, NUMBERED, REVERSED
from tuisniff.drawing.canvas import GLYPH, INK, OVERHANG, PAPER, SPACE, UPPER_HALF
from tuisniff.drawing.clusters import text_of
from tuisniff.drawing.colours import CUBE, FADED, GREYS, MAT, pack, to_oklab
from tuisniff.drawing.elementwise_cache import ElementwiseCache
from tuisniff.drawing.glyphs import is_block, look_alike
from tuisniff.drawing.themes import COLOURFUL, lighten

BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, SILVER, GREY = range(9)
WHITE = 15
BRIGHTER = 8  # added to the number of a hue, it gives the bright one
FULL = ord("█")
LOWER_HALF = ord("▄")
PATTERN_BLACK = GREYS[-1]  # the black pixels of a pattern, which must show against a black screen

# Colours 16 to 255 of a terminal, in Oklab: a cube of colours, and then a ramp of greys.
FIRST_OF_CUBE = 16
GREY_RAMP = [(level, level, level) for level in range(8, 239, 10)]
PALETTE = to_oklab(pack(np.array([*product(CUBE, repeat=3), *GREY_RAMP])))

# Where each of the six hues begins on Oklab's circle, in degrees, and what stands for it without colour.
HUE_EDGES = (55, 115, 160, 225, 290, 350)
HUE_NUMBERS = np.array([RED, YELLOW, GREEN, CYAN, BLUE, MAGENTA, RED])
HUE_TEXTURES = np.array([ord(glyph) for glyph in "x@++▒%x"])
SHADES = np.array([ord(glyph) for glyph in " ·░▒█"])


def _classify(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each colour's lightness, whether it is a colour and not a grey, and the index of its hue."""
    lightness, a, b = to_oklab(colours).T
    degrees = np.degrees(np.arctan2(b, a)) % 360
    return lightness, np.hypot(a, b) > COLOURFUL, np.digitize(degrees, HUE_EDGES)


@ElementwiseCache
def _lightness(colours: np.ndarray) -> np.ndarray:
    return to_oklab(colours)[:, 0]


@ElementwiseCache
def _nearest_of_256(colours: np.ndarray) -> np.ndarray:
    """Return the nearest palette colour to each colour, among numbers 16 to 255."""
    # The squared distance, less a term that is the same for the whole palette.
    distances = (PALETTE**2).sum(axis=1) - 2 * to_oklab(colours) @ PALETTE.T
    return (NUMBERED + FIRST_OF_CUBE + distances.argmin(axis=1)).astype(np.uint32)


@ElementwiseCache
def _nearest_of_16(colours: np.ndarray) -> np.ndarray:
    """Return one of the 16 basic terminal colours for each colour.

    It matches by hue first, since by distance the nearest of so few colours would mostly be a grey.
    """
    lightness, coloured, hue = _classify(colours)
    greys = np.array([BLACK, GREY, SILVER, WHITE])[np.digitize(lightness, (0.4, 0.68, 0.87))]
    hues = HUE_NUMBERS[hue] + np.where(lightness > 0.62, BRIGHTER, 0)
    numbers = np.where(coloured & (lightness > 0.3), hues, greys)
    return NUMBERED + np.where(colours == PATTERN_BLACK, BLUE, numbers)


@ElementwiseCache
def _texture(colours: np.ndarray) -> np.ndarray:
    """Return a glyph to stand for each colour. Legends get the same, so they still explain pictures."""
    lightness, coloured, hue = _classify(colours)
    shades = SHADES[np.digitize(lightness, (0.33, 0.5, 0.68, 0.84))]
    textures = np.where(coloured & (lightness > 0.5), HUE_TEXTURES[hue], shades)
    textures[np.isin(colours, [MAT, *FADED[3:]])] = SPACE
    return np.where(colours == PATTERN_BLACK, ord("░"), textures)


@ElementwiseCache
def _in_ascii(glyphs: np.ndarray) -> np.ndarray:
    """Return an ASCII look-alike for each glyph, or `?`."""
    alike = [None if glyph == OVERHANG else look_alike(text_of(glyph)[0]) for glyph in glyphs.tolist()]
    return np.array([ord(glyph or "?") for glyph in alike], np.uint32)


def adapt(cells: np.ndarray, colours: str, light: bool = False, ascii_only: bool = False) -> np.ndarray:
    """Return a copy of `cells` for the colour mode `truecolor`, `256`, `16` or `none`.

    Cells that would look alike are given one form, so that they do not count as a change.
    """
    cells = cells.copy()
    if ascii_only or colours in ("16", "none"):
        quarters.to_halves(cells)  # cells of four pixels become cells of two
    if colours == "none":
        _remove_colour(cells)
    else:
        if light:
            lighten(cells)
        if colours == "16":
            _reduce_to_16(cells)
        elif colours == "256":
            cells[INK:] = _nearest_of_256(cells[INK:])
        cells[GLYPH][is_block(cells[GLYPH]) & (cells[INK] == cells[PAPER])] = SPACE
        cells[INK][cells[GLYPH] == SPACE] = DEFAULT
    if ascii_only:
        cells[GLYPH] = _in_ascii(cells[GLYPH])
    return cells


def _reduce_to_16(cells: np.ndarray) -> None:
    """Reduce `cells` to 16 colours, in place. A cell of one dark colour becomes a shade glyph on black."""
    lightness = _lightness(cells[INK])
    one_colour = (cells[GLYPH] == UPPER_HALF) & (cells[INK] == cells[PAPER])
    dark = (lightness > 0.3) & (lightness < 0.5)
    shaded = one_colour & dark & ~np.isin(cells[INK], [MAT, *FADED])
    cells[INK:] = _nearest_of_16(cells[INK:])
    cells[INK][shaded & (cells[INK] == NUMBERED + BLACK)] = NUMBERED + GREY
    cells[GLYPH][shaded] = np.where(lightness[shaded] < 0.42, ord("░"), ord("▒"))
    cells[PAPER][shaded] = NUMBERED + BLACK


def _remove_colour(cells: np.ndarray) -> None:
    """Replace colours with textures, in place, and light backgrounds with reverse video."""
    glyphs = cells[GLYPH]
    lightness = _lightness(cells[INK:])
    lightness[cells[INK:] == PATTERN_BLACK] = 0.5  # so that it still shows against the panel
    ink_lightness, paper_lightness = lightness
    contrast = ink_lightness - paper_lightness
    pixels = glyphs == UPPER_HALF
    highlighted = ~pixels & (glyphs != FULL) & (paper_lightness > 0.55)

    # Two pixels become the texture of the brighter, or a half block where white meets a much darker one.
    textures = _texture(np.where(ink_lightness >= paper_lightness, cells[INK], cells[PAPER]))
    edge = (np.abs(contrast) > 0.3) & (textures == FULL)
    brighter_half = np.where(contrast > 0, UPPER_HALF, LOWER_HALF)
    glyphs[pixels] = np.where(edge, brighter_half, textures)[pixels]

    swatches = glyphs == ord("■")
    glyphs[swatches] = _texture(cells[INK][swatches])
    glyphs[(glyphs == ord("━")) & (np.abs(contrast) < 0.15)] = ord("─")  # the empty part of a meter
    cells[INK] = DEFAULT
    cells[PAPER] = np.where(highlighted, REVERSED, DEFAULT)
