"""Colours, as 0xRRGGBB, and colour maps, which are arrays of them from low values to high.

Most users' terminals have 256 colours, so the named ones are all in that palette. A surface is a background
colour that the light theme replaces.
"""

import numpy as np
from numpy.typing import ArrayLike

# Surfaces, which the light theme replaces. Each is a shade off the palette, so that no picture has it.
BAR = 0x121213  # behind the tabs, the status lines and dialogs
PANEL = 0x262627  # behind the panes: light enough for a black pixel to show
MAT = 0x58585A  # behind small patterns, so that both black and white stand out
TEAL_MAT = 0x005F60  # the same, for what has been learned: a sure neuron, and a pattern that one holds
PLANE = 0x121214  # behind points

DARK = 0x121212  # behind a picture, or words on a bright ground
TRACK = 0x3A3A3A
BORDER = 0x585858
DIM = 0x8A8A8A
TEXT = 0xD0D0D0
BRIGHT = 0xFFFFFF
GOLD = 0xFFAF00  # the winner, and whatever is happening now
BLUE = 0x5FAFFF  # keys, and the pane in focus
TEAL = 0x5FD7AF
PINK = 0xFF87D7  # the user's own choice: the cursor and the inspected neuron
ORANGE = 0xFF875F  # mistakes

CUBE = np.array([0, 95, 135, 175, 215, 255])  # the levels of each channel in the 256-colour palette

CATEGORIES = np.array(
    [0x5FAFFF, 0xFFAF5F, 0x5FD7AF, 0xD787FF, 0xD7D75F, 0xFF87AF, 0x87D7FF, 0xAFAFFF, 0xAFD787, 0xD7AF87],
    np.uint32,
)

_TO_LMS = np.array([[0.41222, 0.53633, 0.05145], [0.21190, 0.68070, 0.10740], [0.08830, 0.28172, 0.62998]])
_TO_LAB = np.array([[0.21045, 0.79362, -0.00407], [1.97800, -2.42859, 0.45059], [0.02590, 0.78277, -0.80867]])


def channels(colours: ArrayLike) -> np.ndarray:
    """Split colours into red, green and blue bytes, along a new last axis."""
    return (np.asarray(colours, np.uint32)[..., None] >> np.array([16, 8, 0], np.uint32)).astype(np.uint8)


def pack(rgb: np.ndarray) -> np.ndarray:
    """Join red, green and blue, along the last axis, into 0xRRGGBB."""
    return rgb.astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32)


def to_oklab(colours: ArrayLike) -> np.ndarray:
    """Convert colours to Björn Ottosson's Oklab, where equal distances look equally different."""
    rgb = channels(colours) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)  # undoes sRGB's gamma
    return np.cbrt(linear @ _TO_LMS.T) @ _TO_LAB.T


def from_oklab(lab: np.ndarray) -> np.ndarray:
    """Convert Oklab to 0xRRGGBB, clipping what lies outside sRGB."""
    linear = np.clip((lab @ np.linalg.inv(_TO_LAB).T) ** 3 @ np.linalg.inv(_TO_LMS).T, 0, 1)
    rgb = np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
    return pack(np.rint(rgb * 255))


def darker(colour: int) -> int:
    """Return a darker colour, with each channel one level lower in the 256-colour palette's `CUBE`.

    That keeps the hue better than the nearest match to a blend with black would.
    """
    levels = np.searchsorted(CUBE, channels(colour))
    return int(pack(CUBE[np.maximum(levels - 1, 0)]))


def ramp(*stops: int, levels: int = 17) -> np.ndarray:
    """Return a colour map of `levels` colours that goes through `stops` in even steps.

    With few levels, fewer cells change colour between frames, so less is sent to the terminal.
    """
    lab = to_oklab(stops)
    at = np.linspace(0, len(stops) - 1, levels)
    return from_oklab(np.stack([np.interp(at, range(len(stops)), axis) for axis in lab.T], axis=-1))


def shade(values: ArrayLike, colour_map: np.ndarray, low: float = -1, high: float = 1) -> np.ndarray:
    """Return the colour of each value, with `low` at the start of the map and `high` at its end."""
    top = len(colour_map) - 1
    level = (np.asarray(values, np.float32) - low) * (top / ((high - low) or 1)) + 0.5
    return colour_map.take(np.fmin(np.fmax(level, 0), top).astype(np.intp))


GREYS = np.linspace(255, 0, 17).round().astype(np.uint32) * 0x010101  # patterns: -1 is white, 1 is black
GREYS[-1] = 0x000001  # not quite 0, so that a terminal of few colours can treat a pattern's black apart
FADED = np.uint32(0x626263) - np.arange(6, dtype=np.uint32) * 0x0A0A0A  # surfaces: untrained, or unused
DIVERGING = ramp(0xFF875F, 0xAF5F5F, 0x444444, 0x5F87AF, 0x5FD7FF)  # negative, zero, positive
HEAT = ramp(0x000000, 0x5F0087, 0xD7005F, 0xFF8700, 0xFFFF87, levels=25)

# The surfaces of the plane, on which points are drawn. First come the shades of neurons' territories.
TERRITORIES = np.array([PLANE, 0x303032, 0x1C1C1E, 0x3A3A3C, 0x262628], np.uint32)
# Those again for each class, with so little of its hue that 256 colours still show them apart, as greys.
CLASS_TERRITORIES = from_oklab(to_oklab(TERRITORIES) + to_oklab(CATEGORIES)[:, None] * [0, 0.33, 0.33])
MARKED_TERRITORIES = {GOLD: 0x765200, PINK: 0x5F0060}  # by the colour of the neuron's mark
# For each of `CATEGORIES`, a classifier's region, from where the class barely leads to where it leads
# clearly. The last is dark enough for the points to show, and keeps its hue among 256 colours.
_CLEAR = (0x0A4F80, 0x804A08, 0x06594F, 0x54207A, 0x56560A, 0x7A1F4F, 0x0A5A66, 0x3A3A8A, 0x2A5A0A, 0x664A3A)
REGIONS = np.array([ramp(PLANE, colour, levels=7) for colour in _CLEAR])
