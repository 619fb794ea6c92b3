"""Chooses which changed cells to send when a slow link cannot take them all: text first, then pictures.

Every array here is (rows, columns) of the screen, and is either a mask or the glyphs' code points. `room` is
a number of cells, and `focus` is the region in which the user is working, such as a dialog.
"""

import numpy as np
from textual.geometry import Region

from tuisniff.drawing.canvas import SPACE

TEXT_ROWS = 3  # the rows at the bottom that say what is happening
PICTURES_SHARE = 0.4  # of a frame's cells, however many the text takes
BLOCKS = (ord("─"), ord("◿"))  # lines, blocks and geometric shapes
BRAILLE = (ord("⠀"), ord("⣿"))


class CellChooser:
    """Chooses each frame's cells. It remembers where it stopped, so that every row gets its turn."""

    def __init__(self) -> None:
        self._next_row = 0

    def choose(
        self, changed: np.ndarray, old: np.ndarray, new: np.ndarray, focus: Region, room: float
    ) -> list[np.ndarray]:
        """Return masks of the cells to send now, in order: all that have `changed`, or about `room` of them.

        `old` and `new` are the glyphs before and after. All the text goes together, even beyond the room,
        since old words beside new ones would mislead.
        """
        if np.count_nonzero(changed) <= room:
            return [changed]
        text = _changed_text(changed, old, new) if room > 0 else np.zeros_like(changed)
        text[-TEXT_ROWS:] = changed[-TEXT_ROWS:]
        # Text that changes at every frame must not shut the pictures out.
        picture_room = max(room - np.count_nonzero(text), room * PICTURES_SHARE)
        return [text, self._choose_pictures(changed & ~text, focus, picture_room)]

    def _choose_pictures(self, changed: np.ndarray, focus: Region, room: float) -> np.ndarray:
        """Return about `room` cells: first of the top row and `focus`, and then of the other rows in turn."""
        in_focus = np.zeros_like(changed)
        in_focus[0] = True
        in_focus[focus.y : focus.bottom, focus.x : focus.right] = True
        in_focus &= changed

        chosen = np.zeros_like(changed)
        rows = _rows_that_fit(in_focus, 0, room)
        chosen[rows] = in_focus[rows]

        rows = _rows_that_fit(changed & ~chosen, self._next_row, room - chosen.sum())
        chosen[rows] = changed[rows]
        if len(rows):
            self._next_row = int(rows[-1]) + 1
        return chosen


def _rows_that_fit(cells: np.ndarray, first_row: int, room: float) -> np.ndarray:
    """Return the rows that have `cells`, from `first_row` on and wrapping round, until `room` is used up."""
    rows = np.roll(np.arange(len(cells)), -first_row)
    counts = cells.sum(axis=1)[rows]
    used_before = np.cumsum(counts) - counts
    return rows[(used_before < room) & (counts > 0)]


def _changed_text(changed: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Return which of the `changed` cells write text or erase it, given the glyphs before and after."""
    text = changed & (_is_text(old) | _is_text(new))
    blanks = changed & (new == SPACE)  # or an old picture would show between the words
    return text | (blanks & text.any(axis=1, keepdims=True))


def _is_text(glyphs: np.ndarray) -> np.ndarray:
    """Return which glyphs are neither spaces nor of the kinds that pictures are drawn with."""
    text = glyphs != SPACE
    for first, last in BLOCKS, BRAILLE:
        text &= (glyphs < first) | (glyphs > last)
    return text
