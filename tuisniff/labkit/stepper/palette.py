"""Chooses the colours and figures that suit an array, whatever it holds.

The arrays are those of a learning rule whose code the user is stepping through. A figure is a number as short
text. `key` makes a legend: a few swatches of a colour map, between the labels of its ends.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Text
from tuisniff.drawing.colours import DIVERGING, GOLD, GREYS, HEAT, PANEL, ramp, shade
from tuisniff.drawing.layout import key

LIGHT = ramp(0x000000, 0xFFFFFF)
WARM = HEAT[:-3]  # without its palest, which glares when it fills a pane
MASK = np.array([0x000000, GOLD], np.uint32)  # for False and True


class Palette(NamedTuple):
    """A colour map, the values at its ends, and a legend for it."""

    colour_map: np.ndarray
    low: float
    high: float
    legend: Text

    def colours(self, values: np.ndarray) -> np.ndarray:
        """Return the colour of each value. One that is not finite is left blank."""
        # In halves and in double precision, since a rule's numbers may be of any size.
        shares = (values / 2 - self.low / 2) / ((self.high / 2 - self.low / 2) or 1)
        return np.where(np.isfinite(values), shade(shares, self.colour_map, 0, 1), PANEL)


PATTERN = Palette(GREYS, -1, 1, key(GREYS, "-1", "1", 3))  # for input patterns: -1 is white, and 1 is black


def palette_for(values: np.ndarray, is_change: bool = False, colour_map: np.ndarray | None = None) -> Palette:
    """Return a palette that spans the values. Unless a `colour_map` is given, it suits their signs.

    Values of both signs, and differences (`is_change`), get a scale that is centred on 0.
    """
    if values.dtype == bool:
        return Palette(MASK, 0, 1, [("■", GOLD), f" {np.count_nonzero(values):,} of {values.size:,}"])
    finite = values[np.isfinite(values)]
    if not finite.size:
        return Palette(WARM, 0, 1, "")
    low = float(finite.min())
    high = float(finite.max())
    if colour_map is not None:
        return Palette(colour_map, low, high, key(colour_map, figure(low), figure(high), 3))
    if is_change or low < 0 <= high:
        most = max(-low, high)
        if not most:
            return Palette(DIVERGING, -1, 1, "no change")
        return Palette(DIVERGING, -most, most, key(DIVERGING, figure(-most), f"+{figure(most)}", 3))
    if low == high:
        return Palette(WARM, min(low, 0), max(2 * high, 0) or 1, f"all {figure(low)}")
    return Palette(WARM, low, high, key(WARM, figure(low), figure(high), 3))


def figure(number: np.ndarray | np.generic | float, digits: int = 3) -> str:
    """Format a number in a few characters. An integer is exact."""
    value = np.asarray(number).item()
    if isinstance(value, int):  # as True and False are
        return str(value)
    if 10**digits <= abs(value) < 10**6:
        return f"{value:.0f}"
    value += 0  # turns -0 into 0
    return f"{value:.{digits}g}".replace("e-0", "e-").replace("e+0", "e")
