"""Lets one cell hold a letter with its combining marks, such as the vowel signs of Hindi or Thai.

A cell's glyph is one number. Such a *cluster* is given a number beyond Unicode's, which lasts as long as the
process does.
"""

import unicodedata
from itertools import count

from rich.cells import get_character_cell_size

FIRST_CLUSTER = 0x110000
MOST_CLUSTERS = 50_000  # after which marks are left out
LONGEST = 4  # characters in a cell

_numbers = count(FIRST_CLUSTER)
_glyphs: dict[str, int] = {}
_texts: dict[int, str] = {}


def split(text: str) -> list[tuple[int, int]]:
    """Return the glyph of each cluster in a printable text, and how many cells it takes.

    A spacing mark has a cell of its own, as it does in most terminals.
    """
    clusters: list[str] = []
    for character in unicodedata.normalize("NFC", text):
        if get_character_cell_size(character) or is_spacing_mark(character):
            clusters.append(character)
        elif clusters and _is_accent(character) and len(clusters[-1]) < LONGEST:
            clusters[-1] += character
    return [(_glyph_for(cluster), get_character_cell_size(cluster[0]) or 1) for cluster in clusters]


def text_of(glyph: int) -> str:
    return _texts[glyph] if glyph >= FIRST_CLUSTER else chr(glyph)


def is_spacing_mark(character: str) -> bool:
    return unicodedata.category(character) == "Mc"


def _is_accent(character: str) -> bool:
    """Whether it is drawn on the letter before. A variation selector is not, and may change its width."""
    return unicodedata.category(character) == "Mn" and "VARIATION" not in unicodedata.name(character, "")


def _glyph_for(cluster: str) -> int:
    if len(cluster) == 1 and not is_spacing_mark(cluster):
        return ord(cluster)
    if cluster not in _glyphs:
        if len(_glyphs) >= MOST_CLUSTERS:
            return ord(" " if is_spacing_mark(cluster[0]) else cluster[0])
        glyph = next(_numbers)
        _texts[glyph] = cluster
        _glyphs[cluster] = glyph
    return _glyphs[cluster]
