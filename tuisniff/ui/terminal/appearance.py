"""Everything is painted once, in true colour on dark. Here it is fitted to a theme and to a terminal."""

from itertools import product

import numpy as np

from tuisniff.drawing import quarters
from tuisniff.drawing.ansi import DEFAULT, NUMBERED, REVERSED
from tuisniff.drawing.canvas import GLYPH, INK, OVERHANG, PAPER, SPACE, UPPER_HALF
from tuisniff.drawing.colours import CUBE, FADED, GREYS, MAT, pack, to_oklab
from tuisniff.drawing.glyphs import is_block, look_alike
from tuisniff.drawing.memo import Memo
from tuisniff.drawing.themes import COLOURFUL, lighten

BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, SILVER, GREY = range(9)
WHITE = 15
FULL = ord("█")
PALETTE = to_oklab(pack(np.array([*product(CUBE, repeat=3), *((v, v, v) for v in range(8, 239, 10))])))

# Where each of the six hues begins on Oklab's circle, in degrees, and what stands for it without colour.
HUE_EDGES = (55, 115, 160, 225, 290, 350)
HUE_NUMBERS = np.array([RED, YELLOW, GREEN, CYAN, BLUE, MAGENTA, RED])
HUE_TEXTURES = np.array([ord(glyph) for glyph in "x@++▒%x"])
SHADES = np.array([ord(glyph) for glyph in " ·░▒█"])


def _polar(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lightness, whether it is a colour rather than a grey, and which of the six hues."""
    lightness, a, b = to_oklab(colours).T
    return lightness, np.hypot(a, b) > COLOURFUL, np.digitize(np.degrees(np.arctan2(b, a)) % 360, HUE_EDGES)


@Memo
def _lightness(colours: np.ndarray) -> np.ndarray:
    return to_oklab(colours)[:, 0]


@Memo
def _of_256(colours: np.ndarray) -> np.ndarray:
    distances = (PALETTE**2).sum(axis=1) - 2 * to_oklab(colours) @ PALETTE.T
    return (NUMBERED + 16 + distances.argmin(axis=1)).astype(np.uint32)


@Memo
def _of_16(colours: np.ndarray) -> np.ndarray:
    """Hue comes first: the nearest of so few colours would mostly be grey."""
    lightness, coloured, hue = _polar(colours)
    greys = np.array([BLACK, GREY, SILVER, WHITE])[np.digitize(lightness, (0.4, 0.68, 0.87))]
    numbers = np.where(coloured & (lightness > 0.3), HUE_NUMBERS[hue] + 8 * (lightness > 0.62), greys)
    return NUMBERED + np.where(colours == GREYS[-1], BLUE, numbers)  # a black pixel would be lost on black


@Memo
def _texture(colours: np.ndarray) -> np.ndarray:
    """A glyph for each colour. Legends get the same ones, so they still explain their pictures."""
    lightness, coloured, hue = _polar(colours)
    shades = SHADES[np.digitize(lightness, (0.33, 0.5, 0.68, 0.84))]
    textures = np.where(coloured & (lightness > 0.5), HUE_TEXTURES[hue], shades)
    textures[np.isin(colours, [MAT, *FADED[3:]])] = SPACE
    return np.where(colours == GREYS[-1], SHADES[2], textures)


@Memo
def _in_ascii(glyphs: np.ndarray) -> np.ndarray:
    alike = [None if glyph == OVERHANG else look_alike(chr(glyph)) for glyph in glyphs.tolist()]
    return np.array([ord(glyph or "?") for glyph in alike], np.uint32)


def adapt(cells: np.ndarray, colours: str, light: bool = False, ascii_only: bool = False) -> np.ndarray:
    """`cells` for `truecolor`, `256`, `16` or `none`, and in one form wherever two would look alike."""
    cells = cells.copy()
    if ascii_only or colours in ("16", "none"):
        quarters.to_halves(cells)
    if colours == "none":
        _without_colour(cells)
    else:
        if light:
            lighten(cells)
        if colours == "16":
            _in_16(cells)
        elif colours == "256":
            cells[INK:] = _of_256(cells[INK:])
        cells[GLYPH][is_block(cells[GLYPH]) & (cells[INK] == cells[PAPER])] = SPACE
        cells[INK][cells[GLYPH] == SPACE] = DEFAULT
    if ascii_only:
        cells[GLYPH] = _in_ascii(cells[GLYPH])
    return cells


def _in_16(cells: np.ndarray) -> None:
    """Where a cell is of one colour, a shade glyph shows how much darker that is than the nearest."""
    lightness = _lightness(cells[INK])
    flat = (cells[GLYPH] == UPPER_HALF) & (cells[INK] == cells[PAPER])
    flat &= (lightness > 0.3) & (lightness < 0.5) & ~np.isin(cells[INK], [MAT, *FADED])
    cells[INK:] = _of_16(cells[INK:])
    cells[INK][flat & (cells[INK] == NUMBERED + BLACK)] = NUMBERED + GREY
    cells[GLYPH][flat] = np.where(lightness[flat] < 0.42, ord("░"), ord("▒"))
    cells[PAPER][flat] = NUMBERED + BLACK


def _without_colour(cells: np.ndarray) -> None:
    glyphs = cells[GLYPH]
    lightness = _lightness(cells[INK:])
    lightness[cells[INK:] == GREYS[-1]] = 0.5  # a pattern's black still shows against the panel
    pixels = glyphs == UPPER_HALF
    brighter = np.where(lightness[0] >= lightness[1], cells[INK], cells[PAPER])
    textures = _texture(brighter)
    contrast = lightness[0] - lightness[1]
    edge = (np.abs(contrast) > 0.3) & (textures == SHADES[-1])
    highlighted = ~pixels & (glyphs != FULL) & (lightness[1] > 0.55)
    glyphs[pixels] = np.where(edge, np.where(contrast > 0, UPPER_HALF, ord("▄")), textures)[pixels]
    swatches = glyphs == ord("■")
    glyphs[swatches] = _texture(cells[INK][swatches])
    glyphs[(glyphs == ord("━")) & (np.abs(contrast) < 0.15)] = ord("─")  # the empty part of a meter
    cells[INK] = DEFAULT
    cells[PAPER] = np.where(highlighted, REVERSED, DEFAULT)
