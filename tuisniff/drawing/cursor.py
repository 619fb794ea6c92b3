"""Draws a cursor that shows on any picture, in either theme.

A canvas is a grid of terminal cells, each a glyph in an ink (its colour) on a paper (its background). The
cursor takes one cell, whose paper is chosen to differ from the pixels beside it.
"""

import numpy as np

from tuisniff.drawing.canvas import GLYPH, INK, PAPER, Canvas
from tuisniff.drawing.colours import BRIGHT, PANEL, PINK, to_oklab
from tuisniff.drawing.glyphs import is_block
from tuisniff.drawing.themes import LIGHT_SURFACES

BLACK = 0x000000
DEEP_PINK = 0xAF0087
# Each paper that a cursor may have, with its ink. The earlier ones are preferred.
INKS_BY_PAPER = {PINK: BLACK, BLACK: PINK, BRIGHT: DEEP_PINK, DEEP_PINK: BRIGHT}
CLEAR_CONTRAST = 0.35  # a distance in Oklab, where black is 1 from white


def paint_cursor(canvas: Canvas, x: int, y: int, glyph: str = "◆") -> None:
    """Put the cursor on a cell, in the first colours that stand out there, or else in the best."""
    papers = list(INKS_BY_PAPER)
    distances = np.linalg.norm(to_oklab(papers)[:, None] - to_oklab(_colours_around(canvas, x, y)), axis=-1)
    contrasts = distances.min(axis=1, initial=CLEAR_CONTRAST)
    paper = papers[int(contrasts.argmax())]
    canvas.text(x, y, [(glyph, INKS_BY_PAPER[paper], paper)])


def _colours_around(canvas: Canvas, x: int, y: int) -> list[int]:
    """Return the colours that fill a cell and the four beside it, in both themes."""
    across = canvas.cells[:, y : y + 1, max(x - 1, 0) : x + 2].reshape(3, -1)
    down = canvas.cells[:, max(y - 1, 0) : y + 2, x : x + 1].reshape(3, -1)
    cells = np.hstack([across, down])
    colours = [*cells[PAPER].tolist(), *cells[INK][is_block(cells[GLYPH])].tolist()]
    if not (0 < x < canvas.width - 1 and 0 < y < canvas.height - 1):
        colours.append(PANEL)  # which lies beyond the edge
    return colours + [LIGHT_SURFACES[colour] for colour in colours if colour in LIGHT_SURFACES]
