"""Renders cells as an image, the way a terminal would show them, at any size of type.

It is for exported pictures. A canvas's `cells` has a plane each for the glyphs (code points), the inks
(foreground colours) and the papers (background colours). A rule is a box-drawing character. `QUARTERS` lists
the quarter blocks by a bit for each inked quarter, and `EIGHTHS` the bars by their height in eighths.
`OVERHANG` is the glyph in the second cell of a wide character.
"""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tuisniff.drawing.braille import dots_of
from tuisniff.drawing.canvas import GLYPH, INK, OVERHANG, PAPER, Canvas
from tuisniff.drawing.charts import EIGHTHS
from tuisniff.drawing.clusters import text_of
from tuisniff.drawing.colours import channels
from tuisniff.drawing.quarters import QUARTERS

# The arms of each rule: left, right, up and down. A font's own do not meet at every size.
RULES = {"─": "lr", "│": "ud", "┤": "lud", "╵": "u", "╭": "rd", "╮": "ld", "╰": "ru", "╯": "lu", "┊": "ud"}
HEAVY_RULES = {"━": "lr", "╸": "l", "╋": "lrud"}
FULL_INK = 255
DOT_RADIUS = 0.45  # of a braille dot, as a share of the distance between dots
BASELINE = 1.5  # cell widths below the top of a cell
FONT_ADVANCE = 0.602  # the width of the font's characters, as a share of its size


def rasterise(canvas: Canvas, cell: int = 8) -> Image.Image:
    """Render a canvas with each cell `cell` pixels wide, and twice as high."""
    glyphs, which = np.unique(canvas.cells[GLYPH], return_inverse=True)

    def enlarged(colours: np.ndarray) -> Image.Image:
        size = (canvas.width * cell, canvas.height * 2 * cell)
        return Image.fromarray(channels(colours)).resize(size, Image.Resampling.NEAREST)

    mask = Image.fromarray(tiled(covers(glyphs, cell)[which]))
    return Image.composite(enlarged(canvas.cells[INK]), enlarged(canvas.cells[PAPER]), mask)


def tiled(tiles: np.ndarray) -> np.ndarray:
    """Join small images of bytes, given as (rows, columns, height, width), into one image."""
    rows, columns, height, width = tiles.shape
    lines = tiles.view(f"V{width}")  # each moves as one item, not byte by byte
    return np.ascontiguousarray(lines.swapaxes(1, 2)).view(np.uint8).reshape(rows * height, columns * width)


def covers(glyphs: np.ndarray, cell: int) -> np.ndarray:
    """Return how much ink, up to 255, each glyph puts on each pixel of a cell that is `cell` pixels wide.

    The result is (glyphs, 2 * cell, cell).
    """
    return np.array([_cover(glyph, cell) for glyph in glyphs.tolist()], np.uint8)


@lru_cache(2048)
def _cover(glyph: int, width: int) -> np.ndarray:
    """Render one glyph. Blocks, dots and rules are computed, not taken from the font, so that they join."""
    height = 2 * width
    y, x = np.ogrid[:height, :width]
    if glyph in QUARTERS:
        inked_quarters = QUARTERS.tolist().index(glyph)
        quarter = 2 * (y // width) + 2 * x // width
        return FULL_INK * ((inked_quarters >> quarter) & 1)
    if glyph in EIGHTHS:
        eighths = EIGHTHS.tolist().index(glyph)
        inked_rows = 8 * (height - y) <= eighths * height
        return np.broadcast_to(FULL_INK * inked_rows, (height, width))
    if (dots := dots_of(glyph)) is not None:
        pitch = width / 2
        from_centre = np.hypot((y + 0.5) % pitch - pitch / 2, (x + 0.5) % pitch - pitch / 2)
        every_dot = FULL_INK * np.clip(DOT_RADIUS * pitch + 0.5 - from_centre, 0, 1)
        return every_dot * dots[2 * y // width, 2 * x // width]
    if text_of(glyph) in RULES | HEAVY_RULES:
        return FULL_INK * _rule(text_of(glyph), y - width + 0.5, x - width // 2 + 0.5, width)
    image = Image.new("L", (width, height))
    if glyph != OVERHANG:
        origin = (0, round(BASELINE * width))
        ImageDraw.Draw(image).text(origin, text_of(glyph), FULL_INK, _font(width), anchor="ls")
    return np.asarray(image)


def _rule(glyph: str, y: np.ndarray, x: np.ndarray, width: int) -> np.ndarray:
    """Return a box-drawing glyph's ink, from 0 to 1, at pixels counted from the middle of the cell."""
    arms = (RULES | HEAVY_RULES)[glyph]
    thickness = max(width // 8, 1) * (3 if glyph in HEAVY_RULES else 1)
    if thickness % 2:  # centred on a pixel, not between two
        y = y - 0.5
        x = x - 0.5
    half = thickness / 2
    if glyph in "╭╮╰╯":  # a quarter of a circle, and its straight ends
        radius = width // 2 - 1
        y = radius - (y if "d" in arms else -y)
        x = radius - (x if "r" in arms else -x)
        return np.clip(half + 0.5 - abs(np.hypot(y.clip(0), x.clip(0)) - radius), 0, 1)
    level = abs(y) < half
    upright = abs(x) < half
    reach = {
        "l": level & (x < half),
        "r": level & (x > -half),
        "u": upright & (y < half),
        "d": upright & (y > -half),
    }
    drawn = np.any([reach[arm] for arm in arms], axis=0)
    if glyph == "┊":
        in_dash = y % (width / 2) < width / 4
        return drawn & in_dash
    return drawn


@cache
def _font(width: int) -> ImageFont.FreeTypeFont:
    """Return the bundled font, at the size whose characters are `width` pixels wide."""
    return ImageFont.truetype(Path(__file__).parent / "font" / "DejaVuSansMono.ttf", width / FONT_ADVANCE)
