"""Cells as an image, the way a terminal would show them, at any size of type."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tuisniff.drawing.braille import dots_of
from tuisniff.drawing.canvas import GLYPH, INK, OVERHANG, PAPER, Canvas
from tuisniff.drawing.charts import EIGHTHS
from tuisniff.drawing.colours import channels
from tuisniff.drawing.quarters import QUARTERS

# The arms of each rule: left, right, up and down. A font's own do not meet at every size.
RULES = {"─": "lr", "│": "ud", "┤": "lud", "╵": "u", "╭": "rd", "╮": "ld", "╰": "ru", "╯": "lu", "┊": "ud"}
HEAVY_RULES = {"━": "lr", "╸": "l", "╋": "lrud"}


def rasterise(canvas: Canvas, cell: int = 8) -> Image.Image:
    """Each cell is `cell` pixels wide, and twice as high."""
    glyphs, which = np.unique(canvas.cells[GLYPH], return_inverse=True)

    def spread(colours: np.ndarray) -> Image.Image:
        size = (canvas.width * cell, canvas.height * 2 * cell)
        return Image.fromarray(channels(colours)).resize(size, Image.Resampling.NEAREST)

    mask = Image.fromarray(tiled(covers(glyphs, cell)[which]))
    return Image.composite(spread(canvas.cells[INK]), spread(canvas.cells[PAPER]), mask)


def tiled(tiles: np.ndarray) -> np.ndarray:
    """Rows and columns of small images of bytes, as one."""
    rows, columns, height, width = tiles.shape
    lines = tiles.view(f"V{width}")  # each moves as one item, not byte by byte
    return np.ascontiguousarray(lines.swapaxes(1, 2)).view(np.uint8).reshape(rows * height, columns * width)


def covers(glyphs: np.ndarray, cell: int) -> np.ndarray:
    """How much ink, up to 255, each glyph puts on each pixel of its cell."""
    return np.array([_cover(glyph, cell) for glyph in glyphs.tolist()], np.uint8)


@lru_cache(2048)
def _cover(glyph: int, width: int) -> np.ndarray:
    """Blocks, dots and rules are exact, so that they join."""
    height = 2 * width
    y, x = np.ogrid[:height, :width]
    if glyph in QUARTERS:
        return 255 * (QUARTERS.tolist().index(glyph) >> (2 * (y // width) + 2 * x // width) & 1)
    if glyph in EIGHTHS:
        return np.broadcast_to(
            255 * (8 * (height - y) <= EIGHTHS.tolist().index(glyph) * height), (height, width)
        )
    if (dots := dots_of(glyph)) is not None:
        pitch = width / 2
        apart = np.hypot((y + 0.5) % pitch - pitch / 2, (x + 0.5) % pitch - pitch / 2)
        return 255 * np.clip(0.45 * pitch + 0.5 - apart, 0, 1) * dots[2 * y // width, 2 * x // width]
    if chr(glyph) in RULES | HEAVY_RULES:
        return 255 * _rule(chr(glyph), y - width + 0.5, x - width // 2 + 0.5, width)
    image = Image.new("L", (width, height))
    if glyph != OVERHANG:
        ImageDraw.Draw(image).text((0, round(1.5 * width)), chr(glyph), 255, _font(width), anchor="ls")
    return np.asarray(image)


def _rule(glyph: str, y: np.ndarray, x: np.ndarray, width: int) -> np.ndarray:
    """`y` and `x` are counted from the middle of the cell."""
    arms = (RULES | HEAVY_RULES)[glyph]
    thickness = max(width // 8, 1) * (3 if glyph in HEAVY_RULES else 1)
    y = y - thickness % 2 / 2
    x = x - thickness % 2 / 2
    half = thickness / 2
    if glyph in "╭╮╰╯":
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
    return drawn & (y % (width / 2) < width / 4) if glyph == "┊" else drawn


@cache
def _font(width: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(__file__).parent / "font" / "DejaVuSansMono.ttf", width / 0.602)
