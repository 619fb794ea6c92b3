"""Telling words from pictures, so that a slow link can carry the words first."""

import numpy as np

from tuisniff.drawing.canvas import SPACE

BLOCKS = (ord("─"), ord("◿"))  # lines, blocks and geometric shapes
BRAILLE = (ord("⠀"), ord("⣿"))


def changed_words(changed: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Which of the `changed` cells write words or erase them, given the glyphs before and after."""
    words = changed & (_is_text(old) | _is_text(new))
    blanks = changed & (new == SPACE)  # or an old picture would show between the words
    return words | (blanks & words.any(axis=1, keepdims=True))


def _is_text(glyphs: np.ndarray) -> np.ndarray:
    text = glyphs != SPACE
    for first, last in BLOCKS, BRAILLE:
        text &= (glyphs < first) | (glyphs > last)
    return text
