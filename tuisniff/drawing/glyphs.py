"""Kinds of glyph, and what stands for each where only ASCII can be shown."""

import unicodedata

import numpy as np

from tuisniff.drawing.braille import dots_of

ASCII = str.maketrans(
    "▀▄█▓▒░■▌▁▂▃▅▆▇━╸─│┤┊╵╋╭╮╯╰╱╲·•…°×±π–—−‖‘’“”←↑→↓↕↖↗↘↙▲▶▸◀◆◇○●◐★☆✎✓✗↺╌Δ",
    "\"o#@o:#|__.o##=--|+:'+++++/\\.*~ox~p---|''\"\"<^>v|\\/\\/^>><*oo@(*-/vx*-d",
)


def is_block(glyphs: np.ndarray) -> np.ndarray:
    return (glyphs >= ord("▀")) & (glyphs <= ord("▟"))


def look_alike(glyph: str) -> str | None:
    """One ASCII character, such as `#` for a block or `e` for `é`, if any will do."""
    if (dots := dots_of(ord(glyph[:1] or " "))) is not None:
        rows = [y for y, row in enumerate(dots) if row.any()]
        return " " if not rows else "|" if len(rows) > 2 else "'-._"[round(sum(rows) / len(rows))]
    bare = "".join(
        c for c in unicodedata.normalize("NFKD", glyph.translate(ASCII)) if not unicodedata.combining(c)
    )
    return bare if len(bare) == 1 and bare.isascii() else None
