"""Tells kinds of glyph apart, and finds stand-ins for them where only ASCII can be shown.

A glyph is the character in one terminal cell. An array of glyphs holds their code points.
"""

import unicodedata

import numpy as np

from tuisniff.drawing.braille import dots_of

ASCII = str.maketrans(
    "▀▄█▓▒░■▌▁▂▃▅▆▇━╸─│┤┊╵╋╭╮╯╰╱╲·•…°×±π–—−‖‘’“”←↑→↓↕↖↗↘↙▲▶▸◀◆◇○●◐★☆✎✓✗↺╌Δ",
    "\"o#@o:#|__.o##=--|+:'+++++/\\.*~ox~p---|''\"\"<^>v|\\/\\/^>><*oo@(*-/vx*-d",
)
MARKS_BY_ROW = "'-._"  # for each row of a braille glyph's dots, from the top


def is_block(glyphs: np.ndarray) -> np.ndarray:
    """Return which glyphs are block elements, of which pictures and bars are made."""
    return (glyphs >= ord("▀")) & (glyphs <= ord("▟"))


def look_alike(glyph: str) -> str | None:
    """Return one ASCII character, such as `#` for a block or `e` for `é`, or None if none will do."""
    dots = dots_of(ord(glyph[:1] or " "))  # a 4 x 2 mask if the glyph is braille, and otherwise None
    if dots is not None:
        return _braille_look_alike(dots)
    decomposed = unicodedata.normalize("NFKD", glyph.translate(ASCII))
    bare = "".join(character for character in decomposed if not unicodedata.combining(character))
    return bare if len(bare) == 1 and bare.isascii() else None


def _braille_look_alike(dots: np.ndarray) -> str:
    """Return a mark at the mean height of the dots, or an upright if they span most of the cell."""
    rows = [y for y, row in enumerate(dots) if row.any()]
    if not rows:
        return " "
    if len(rows) > 2:
        return "|"
    return MARKS_BY_ROW[round(sum(rows) / len(rows))]
