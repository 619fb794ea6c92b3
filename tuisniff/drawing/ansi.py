"""The escape sequences that turn one frame into the next."""

import numpy as np

from tuisniff.drawing.canvas import GLYPH, OVERHANG, SPACE
from tuisniff.drawing.memo import Memo

# Besides 0xRRGGBB, a colour may be one of these.
NUMBERED = 1 << 24  # plus its number in the terminal's palette
DEFAULT = NUMBERED + 256  # the terminal's own
REVERSED = DEFAULT + 1  # as paper: the terminal's own two, swapped
UNKNOWN = DEFAULT + 2  # in a cell whose contents cannot be relied on
KEPT = DEFAULT + 3  # as it already is

# A cell's text is looked up by one number, which has room for two colours and any glyph that draws.
COLOUR_BITS = 25
RARE = 1 << 64 - 2 * COLOUR_BITS  # the first glyph that does not fit
JOINTS = np.array(["", "\x1b[", "m", ";"], object)  # for neither colour, the paper, the ink, and both


def differences(old: np.ndarray, new: np.ndarray, prose: int = 0) -> np.ndarray:
    """Which cells to send. The last `prose` rows go whole, so that their words are whole in the stream."""
    changed = (old != new).any(axis=0)
    rows = changed.any(axis=1)
    for y in range(max(len(rows) - prose, 0), len(rows)):
        if rows[y]:
            changed[y, : np.flatnonzero(changed[y] | (new[GLYPH, y] != SPACE))[-1] + 1] = True
    # Writing over half of a wide character would damage the other half.
    changed[rows & ((new[GLYPH] == OVERHANG) | (old[GLYPH] == OVERHANG)).any(axis=1)] = True
    return changed


def encode(cells: np.ndarray, wanted: np.ndarray, prose: int = 0) -> str:
    """What draws the `wanted` cells, and no others. Those in the last `prose` rows come first."""
    places = wanted.ravel().nonzero()[0]
    (height, width) = wanted.shape
    if not len(places):
        return ""
    first = places.searchsorted((height - prose) * width)
    places = np.concatenate([places[first:], places[:first]])
    chosen = cells.reshape(3, -1).take(places, axis=1)
    glyphs = chosen[GLYPH]
    colours = chosen[1:]
    if (spaces := glyphs == SPACE).any():  # they show no ink, so they keep whichever is set
        colours[0] = colours[0].take(np.maximum.accumulate(np.arange(len(places)) * ~spaces))
    np.copyto(colours[:, 1:], KEPT, where=colours[:, 1:] == colours[:, :-1])

    rare = glyphs >= RARE
    keys = (glyphs * ~rare).astype(np.uint64)
    pieces = _cell((keys << COLOUR_BITS | colours[0]) << COLOUR_BITS | colours[1])
    if rare.any():
        pieces[rare] += _glyph(glyphs[rare])
    moved, moves = _moves(places, width)
    pieces[moved] = moves + pieces[moved]
    return "".join([*pieces.tolist(), "\x1b[0m"])


def _moves(places: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Before which of `places` the cursor must move, and how."""
    rows = places // width
    new_row = np.ones(len(places), bool)
    gaps = np.zeros_like(places)
    new_row[1:] = rows[1:] != rows[:-1]
    gaps[1:] = places[1:] - places[:-1] - 1
    moved = (new_row | (gaps > 0)).nonzero()[0]
    return moved, _move(np.where(new_row[moved], rows[moved] + 1 << 32 | places[moved] % width, gaps[moved]))


@Memo
def _move(keys: np.ndarray) -> np.ndarray:
    """To a row, counted from 1, and a column; or, with no row, forward by so many columns."""
    pairs = (divmod(key, 1 << 32) for key in keys.tolist())
    return np.array([f"\x1b[{y};{x + 1}H" if y else f"\x1b[{x}C" for y, x in pairs], object)


@Memo
def _cell(keys: np.ndarray) -> np.ndarray:
    rest, papers = np.divmod(keys, 1 << COLOUR_BITS)
    glyphs, inks = np.divmod(rest, 1 << COLOUR_BITS)
    return _ink(inks) + JOINTS.take(2 * (inks != KEPT) + (papers != KEPT)) + _paper(papers) + _glyph(glyphs)


@Memo
def _ink(colours: np.ndarray) -> np.ndarray:
    return np.array(["" if c == KEPT else f"\x1b[{_code(c, 30)}" for c in colours.tolist()], object)


@Memo
def _paper(colours: np.ndarray) -> np.ndarray:
    return np.array(["" if c == KEPT else f"{_code(c, 40)}m" for c in colours.tolist()], object)


@Memo
def _glyph(glyphs: np.ndarray) -> np.ndarray:
    return np.array(["" if glyph == OVERHANG else chr(glyph) for glyph in glyphs.tolist()], object)


def _code(colour: int, base: int) -> str:
    if colour >= DEFAULT:
        return "39" if base == 30 else "7" if colour == REVERSED else "27"
    if colour < NUMBERED:
        return f"{base + 8};2;{colour >> 16};{colour >> 8 & 255};{colour & 255}"
    number = colour - NUMBERED
    return f"{base + 8};5;{number}" if number >= 16 else str(base + number % 8 + 60 * (number >= 8))
