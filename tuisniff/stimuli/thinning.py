"""Redraws a small picture as strokes one pixel wide, which fill a square box.

The result is shown to a feature hierarchy, which is a network that learns the parts of shapes. Ink is a
boolean image of the dark pixels. A link joins two touching pixels of ink, and an array of links is (links, 2
ends, row and column).
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

BOX = 11  # pixels a side
STRETCH = 1.7  # how much more a narrow shape may be widened than heightened, to fill the box
SOLID = 0.4  # ink that holds a square this share of its extent is an area, not a stroke
_AROUND = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))  # anticlockwise from east
_EAST, _NORTH, _WEST, _SOUTH = range(0, 8, 2)  # indices in `_AROUND`


def to_strokes(pattern: np.ndarray) -> np.ndarray:
    """Return (BOX, BOX) booleans for a pattern from -1 (white) to 1 (black). An area becomes its outline."""
    light = float(pattern.min())
    dark = float(pattern.max())
    threshold = (light + dark) / 2 if light < dark else 0
    ink = pattern > threshold
    if not ink.any():
        return np.zeros((BOX, BOX), bool)
    if _is_solid(ink):
        ink = _outline(ink)
    links = segments(thin(ink))
    return thin(_draw_links(_fit_to_box(links)))


def _fit_to_box(links: np.ndarray) -> np.ndarray:
    """Scale and centre the links' ends to fill the box, and round them to pixels."""
    links = links - links.min(axis=(0, 1))
    scales = (BOX - 1) / np.maximum(links.max(axis=(0, 1)), 1)
    scaled = links * np.minimum(scales, STRETCH * scales.min())
    margins = (BOX - 1 - scaled.max(axis=(0, 1))) // 2
    return np.rint(scaled + margins)


def _draw_links(links: np.ndarray) -> np.ndarray:
    """Draw a straight line between the two ends of each link, in an empty box."""
    starts = links[:, 0]
    offsets = links[:, 1] - starts
    lengths = np.maximum(np.abs(offsets).max(axis=1), 1)
    progress = np.minimum(np.arange(BOX)[:, None] / lengths, 1)[..., None]  # from 0 to 1, a pixel at a time
    rows, columns = np.floor(starts + progress * offsets + 0.5).astype(int).T
    box = np.zeros((BOX, BOX), bool)
    box[rows, columns] = True
    return box


def segments(strokes: np.ndarray) -> np.ndarray:
    """Return the links between touching pixels, as (links, 2 ends, row and column).

    A lone pixel links to itself.
    """
    around = _neighbours(strokes)
    east, _, _, _, west, south_west, south, south_east = around
    linked = {  # by the offset to the other end
        (0, 0): ~around.any(axis=0),
        (0, 1): east,
        (1, 0): south,
        (1, 1): south_east & ~south & ~east,  # or it would cut a corner
        (1, -1): south_west & ~south & ~west,
    }
    links = []
    for offset, has_link in linked.items():
        starts = np.argwhere(strokes & has_link)
        links.append(starts[:, None] + [(0, 0), offset])
    return np.concatenate(links)


def thin(ink: np.ndarray) -> np.ndarray:
    """Return the ink as thin strokes.

    Pixels are peeled from each side in turn, wherever ink is two thick and no stroke would break.
    """
    ink = ink.copy()
    while True:
        count_before = ink.sum()
        for side in _NORTH, _SOUTH, _EAST, _WEST:
            ink &= ~_removable(ink, side)
        if ink.sum() == count_before:
            return ink


def _removable(ink: np.ndarray, side: int) -> np.ndarray:
    """Mark the pixels that are bare on one side, lie in a 2x2 block of ink, and hold no pieces together."""
    around = _neighbours(ink)
    sides = around[::2]
    corners = around[1::2]
    next_sides = np.roll(sides, -1, axis=0)
    thick = (sides & corners & next_sides).any(axis=0)
    pieces = (~sides & (corners | next_sides)).sum(axis=0)  # Yokoi's connectivity number
    return thick & (pieces == 1) & ~around[side]


def _is_solid(ink: np.ndarray) -> bool:
    """Whether the ink holds a filled square large enough to make it an area, and not strokes."""
    extent = np.ptp(np.argwhere(ink), axis=0).max() + 1
    side = max(3, round(SOLID * extent))
    if side > min(ink.shape):
        return False
    return bool(sliding_window_view(ink, (side, side)).all(axis=(2, 3)).any())


def _outline(ink: np.ndarray) -> np.ndarray:
    """Return the pixels of ink that have a blank pixel above, below or beside them."""
    enclosed = _neighbours(ink)[[_EAST, _NORTH, _WEST, _SOUTH]].all(axis=0)
    return ink & ~enclosed


def _neighbours(ink: np.ndarray) -> np.ndarray:
    """Return each pixel's eight neighbours, anticlockwise from the east, as (8, height, width)."""
    height, width = ink.shape
    padded = np.zeros((height + 2, width + 2), bool)
    padded[1:-1, 1:-1] = ink
    return np.array([padded[1 + down :, 1 + right :][:height, :width] for down, right in _AROUND])
