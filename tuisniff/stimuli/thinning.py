"""Any pattern as thin strokes in a box, which is what a feature hierarchy is shown."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

BOX = 11  # pixels a side
STRETCH = 1.7  # how much more a narrow shape may be widened than heightened, to fill the box
SOLID = 0.4  # ink that holds a square this share of its extent is an area, not a stroke
_AROUND = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))  # anticlockwise from east


def to_strokes(pattern: np.ndarray) -> np.ndarray:
    """(BOX, BOX) booleans for a pattern from -1 (white) to 1 (black). An area is drawn as its outline."""
    light = float(pattern.min())
    dark = float(pattern.max())
    ink = pattern > ((light + dark) / 2 if light < dark else 0)
    box = np.zeros((BOX, BOX), bool)
    if not ink.any():
        return box
    ends = segments(thin(_outline(ink) if _is_solid(ink) else ink))
    ends -= ends.min(axis=(0, 1))
    scales = (BOX - 1) / np.maximum(ends.max(axis=(0, 1)), 1)
    scaled = ends * np.minimum(scales, STRETCH * scales.min())
    scaled = np.rint(scaled + (BOX - 1 - scaled.max(axis=(0, 1))) // 2)
    lengths = np.maximum(np.abs(scaled[:, 1] - scaled[:, 0]).max(axis=1), 1)
    along = np.minimum(np.arange(BOX)[:, None] / lengths, 1)[..., None]
    rows, columns = np.floor(scaled[:, 0] + along * (scaled[:, 1] - scaled[:, 0]) + 0.5).astype(int).T
    box[rows, columns] = True
    return thin(box)


def segments(strokes: np.ndarray) -> np.ndarray:
    """The links between touching pixels, (links, 2 ends, row and column). A lone pixel links to itself."""
    east, _, _, _, west, south_west, south, south_east = around = _neighbours(strokes)
    links = {
        (0, 0): ~around.any(axis=0),
        (0, 1): east,
        (1, 0): south,
        (1, 1): south_east & ~south & ~east,  # or it would cut a corner
        (1, -1): south_west & ~south & ~west,
    }
    return np.concatenate([np.argwhere(strokes & on)[:, None] + [(0, 0), way] for way, on in links.items()])


def thin(ink: np.ndarray) -> np.ndarray:
    """Peel pixels from each side in turn, wherever ink is two thick and no stroke would break."""
    ink = ink.copy()
    before = -1
    while before != (before := int(ink.sum())):
        for side in (2, 6, 0, 4):
            around = _neighbours(ink)
            sides = around[::2]
            corners = around[1::2]
            next_sides = np.roll(around[::2], -1, axis=0)
            thick = (sides & corners & next_sides).any(axis=0)
            pieces = (~sides & (corners | next_sides)).sum(axis=0)  # Yokoi's connectivity number
            ink &= ~(thick & (pieces == 1) & ~around[side])
    return ink


def _is_solid(ink: np.ndarray) -> bool:
    side = max(3, round(SOLID * (np.ptp(np.argwhere(ink), axis=0).max() + 1)))
    return side <= min(ink.shape) and bool(sliding_window_view(ink, (side, side)).all(axis=(2, 3)).any())


def _outline(ink: np.ndarray) -> np.ndarray:
    return ink & ~_neighbours(ink)[::2].all(axis=0)


def _neighbours(ink: np.ndarray) -> np.ndarray:
    height, width = ink.shape
    padded = np.zeros((height + 2, width + 2), bool)
    padded[1:-1, 1:-1] = ink
    return np.array([padded[1 + down :, 1 + right :][:height, :width] for down, right in _AROUND])
