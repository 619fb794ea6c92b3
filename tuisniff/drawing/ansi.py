"""Encodes the escape sequences that turn one frame into the next.

A frame is the terminal's cells, as an array (3, height, width). Its planes are each cell's `GLYPH` (a code
point), `INK` (the foreground colour) and `PAPER` (the background). `OVERHANG` is the glyph in the second cell
of a wide character. `prose` is the number of rows of text at the bottom of the screen. SGR is the escape
sequence that sets colours. `@ElementwiseCache` remembers a function's result for each element.
"""

import numpy as np

from tuisniff.drawing.canvas import GLYPH, INK, OVERHANG, PAPER, SPACE
from tuisniff.drawing.clusters import FIRST_CLUSTER, is_spacing_mark, text_of
from tuisniff.drawing.elementwise_cache import ElementwiseCache

# Besides 0xRRGGBB, a colour may be one of these.
NUMBERED = 1 << 24  # plus its number in the terminal's palette
DEFAULT = NUMBERED + 256  # the terminal's own
REVERSED = DEFAULT + 1  # as paper: the terminal's own two, swapped
UNKNOWN = DEFAULT + 2  # in a cell whose contents cannot be relied on
KEPT = DEFAULT + 3  # as it already is

# A cell's text is looked up by one number, which has room for two colours and any glyph that draws.
COLOUR_BITS = 25
RARE = 1 << (64 - 2 * COLOUR_BITS)  # the first glyph that does not fit
# What goes between the ink's code and the paper's, by whether the ink is set and then whether the paper is.
JOINTS = np.array([["", "\x1b["], ["m", ";"]], object)

COLUMN_BITS = 32  # of the key of a cursor move. The row is in the bits above them

ERASE_CELL = "\x1b[X"

# The first of the SGR codes that set each colour.
FOREGROUND = 30
BACKGROUND = 40


def differences(old: np.ndarray, new: np.ndarray, prose: int = 0) -> np.ndarray:
    """Return a mask of the cells to send.

    If one of the last `prose` rows has changed, all its text goes, so that its words are whole in the stream.
    """
    changed = (old != new).any(axis=0)
    changed_rows = changed.any(axis=1)
    height = len(changed_rows)
    for y in range(max(height - prose, 0), height):
        if changed_rows[y]:
            last = np.flatnonzero(changed[y] | (new[GLYPH, y] != SPACE))[-1]
            changed[y, : last + 1] = True
    # Writing over half of a wide character would damage the other half, and a mark needs its letter.
    changed[changed_rows & (_is_joined(new[GLYPH]) | _is_joined(old[GLYPH])).any(axis=1)] = True
    return changed


def _is_joined(glyphs: np.ndarray) -> np.ndarray:
    return (glyphs == OVERHANG) | ((glyphs >= FIRST_CLUSTER) & (glyphs != UNKNOWN))


def encode(cells: np.ndarray, wanted: np.ndarray, prose: int = 0) -> str:
    """Return the text that draws the `wanted` cells alone. Those in the last `prose` rows come first."""
    places = wanted.ravel().nonzero()[0]  # indices in reading order
    if not len(places):
        return ""
    height, width = wanted.shape
    first_prose = places.searchsorted((height - prose) * width)
    places = np.concatenate([places[first_prose:], places[:first_prose]])

    chosen = cells.reshape(3, -1).take(places, axis=1)
    _mark_kept_colours(chosen)
    pieces = _cell_texts(chosen)
    moved, moves = _cursor_moves(places, width, is_cluster=chosen[GLYPH] >= FIRST_CLUSTER)
    pieces[moved] = moves + pieces[moved]
    return "".join([*pieces.tolist(), "\x1b[0m"])


def _mark_kept_colours(cells: np.ndarray) -> None:
    """In a run of cells, (3, count), replace with `KEPT` each colour that the cell before has set."""
    spaces = cells[GLYPH] == SPACE
    if spaces.any():  # they show no ink, so they keep whichever is set
        last_inked = np.maximum.accumulate(np.where(spaces, 0, np.arange(len(spaces))))
        cells[INK] = cells[INK].take(last_inked)
    colours = cells[INK:]
    np.copyto(colours[:, 1:], KEPT, where=colours[:, 1:] == colours[:, :-1])


def _cell_texts(cells: np.ndarray) -> np.ndarray:
    """Return, for each of a run of cells, the text that sets its colours and writes its glyph."""
    glyphs = cells[GLYPH]
    rare = glyphs >= RARE
    keys = np.where(rare, OVERHANG, glyphs).astype(np.uint64)  # an overhang writes nothing
    keys = keys << COLOUR_BITS | cells[INK]
    keys = keys << COLOUR_BITS | cells[PAPER]
    texts = _cell(keys)
    if rare.any():
        texts[rare] += _glyph(glyphs[rare])
    return texts


def _cursor_moves(places: np.ndarray, width: int, is_cluster: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of those `places` that the cursor must jump to, and the sequence for each jump."""
    rows = places // width
    is_absolute = np.ones(len(places), bool)
    is_absolute[1:] = (rows[1:] != rows[:-1]) | is_cluster[:-1]  # terminals disagree about a cluster's width
    gaps = np.zeros_like(places)
    gaps[1:] = places[1:] - places[:-1] - 1
    moved = (is_absolute | (gaps > 0)).nonzero()[0]
    row_and_column = (rows[moved] + 1) << COLUMN_BITS | places[moved] % width
    return moved, _move(np.where(is_absolute[moved], row_and_column, gaps[moved]))


@ElementwiseCache
def _move(keys: np.ndarray) -> np.ndarray:
    """Encode moves to a row, counted from 1, and a column. With a row of 0, move so many columns forward."""
    pairs = (divmod(key, 1 << COLUMN_BITS) for key in keys.tolist())
    return np.array([f"\x1b[{y};{x + 1}H" if y else f"\x1b[{x}C" for y, x in pairs], object)


@ElementwiseCache
def _cell(keys: np.ndarray) -> np.ndarray:
    """Encode cells, each given as its glyph, ink and paper packed into one key."""
    rest, papers = np.divmod(keys, 1 << COLOUR_BITS)
    glyphs, inks = np.divmod(rest, 1 << COLOUR_BITS)
    joints = JOINTS[np.where(inks == KEPT, 0, 1), np.where(papers == KEPT, 0, 1)]
    return _ink(inks) + joints + _paper(papers) + _glyph(glyphs)


@ElementwiseCache
def _ink(colours: np.ndarray) -> np.ndarray:
    """Encode inks as the first half of an SGR sequence."""
    return np.array(["" if c == KEPT else f"\x1b[{_code(c, FOREGROUND)}" for c in colours.tolist()], object)


@ElementwiseCache
def _paper(colours: np.ndarray) -> np.ndarray:
    """Encode papers as the second half of an SGR sequence."""
    return np.array(["" if c == KEPT else f"{_code(c, BACKGROUND)}m" for c in colours.tolist()], object)


@ElementwiseCache
def _glyph(glyphs: np.ndarray) -> np.ndarray:
    return np.array(list(map(_written, glyphs.tolist())), object)


def _written(glyph: int) -> str:
    """Return what draws a glyph. Some terminals give a spacing mark no cell, so its own is cleared first."""
    if glyph == OVERHANG:
        return ""
    text = text_of(glyph)
    return ERASE_CELL + text if is_spacing_mark(text[0]) else text


def _code(colour: int, base: int) -> str:
    """Return the SGR parameters that set a colour. `base` is `FOREGROUND` or `BACKGROUND`."""
    if colour >= DEFAULT:
        if base == FOREGROUND:
            return "39"  # the terminal's own ink
        return "7" if colour == REVERSED else "27"  # reverse video, on or off
    if colour < NUMBERED:
        red, green, blue = colour.to_bytes(3, "big")
        return f"{base + 8};2;{red};{green};{blue}"
    number = colour - NUMBERED
    if number < 8:
        return str(base + number)
    if number < 16:  # the bright versions of the first eight
        return str(base + 60 + number - 8)
    return f"{base + 8};5;{number}"
