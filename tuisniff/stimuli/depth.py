"""What counts as black and as white in pictures of more than 8 bits.

Their files do not say: a 12-bit camera fills a sixteenth of a 16-bit file's range, and floats may be
anything. So one scale is found for a whole set, and a dark picture stays darker than the rest.

Integers from 0 up get the least of 1, 8, 10, 12, 14 and 16 bits that holds them all. Floats get 0 to 1, 255
or 65,535 if they fit that within 10%, glints aside, and reach a quarter of it. Anything else runs from its
lowest value to its highest. In the anomaly lab and `check`, the good files set the scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, frozen, nest, unnest

# The usual values of white in each kind of deep picture.
WHITES = {"integer": (1, 255, 1023, 4095, 16383, 65535), "float": (1, 255, 65535)}
OUTLIERS = 0.1  # the percentage of a picture's floats that may lie anywhere outside a usual range
OVERSHOOT = 0.1  # of a usual range, by which filters and calibration push floats past its ends
MAX_BRIGHTNESS = 1e6  # either side of 0


@dataclass(frozen=True, eq=False)
class Levels:
    """A picture's pixels as its file has them. A deep picture is one of more than 8 bits."""

    values: np.ndarray  # float32; in an ordinary picture, from 0 to 1 or else bytes
    kind: str = ""  # "integer" or "float" for a deep picture, and empty for an ordinary one
    extremes: tuple[float, float] = (0, 1)  # the lowest and the highest value
    bulk: tuple[float, float] = (0, 1)  # the same without outliers, such as glints
    negative: bool = False  # whether its lowest value is white

    @classmethod
    def deep(cls, values: np.ndarray, kind: str, negative: bool) -> "Levels":
        """Describe a deep picture, by measuring the range of its values."""
        percentiles = np.percentile(values, (0, OUTLIERS, 100 - OUTLIERS, 100), method="nearest")
        lowest, low, high, highest = percentiles.tolist()
        return cls(values, kind, (lowest, highest), (low, high), negative)


@dataclass(frozen=True)
class BrightnessScale:
    """The values that are black and white, for each kind of deep picture in a set."""

    ends: dict[str, tuple[float, float]] = field(default_factory=dict)
    brightest: float = 1.0  # the set's highest brightness; it helps to scale a later picture of another kind

    @classmethod
    def of(cls, pictures: Sequence[Levels]) -> "BrightnessScale":
        """Find the scale that fits a set of pictures."""
        ends = {}
        for kind in WHITES:
            if of_this_kind := [picture for picture in pictures if picture.kind == kind]:
                ends[kind] = _black_and_white(kind, of_this_kind)
        return cls(ends)

    def brightness(self, picture: Levels) -> np.ndarray:
        """Scale a picture so that 0 is black and 1 is white. What lies beyond is kept: it may be a fault."""
        if not picture.kind:
            return as_floats(picture.values)
        if picture.kind in self.ends:
            black, white = self.ends[picture.kind]
        else:
            black = 0
            white = self._likeliest_white(picture)
        if picture.negative:
            black, white = white, black
        brightness = (picture.values.astype(float) - black) / (white - black)
        return brightness.clip(-MAX_BRIGHTNESS, MAX_BRIGHTNESS).astype(np.float32)

    def _likeliest_white(self, picture: Levels) -> float:
        """Return the usual value of white that makes a picture most nearly as bright as the set."""
        _, high = picture.bulk
        wanted = max(high, 1e-9) / max(self.brightest, 1e-9)
        return min(WHITES[picture.kind], key=lambda white: abs(np.log(white / wanted)))

    def state(self) -> State:
        """Return each kind's (black, white) as a read-only array named `scale.<kind>`, for saving."""
        return nest("scale", {kind: frozen(np.array(ends)) for kind, ends in self.ends.items()})

    @classmethod
    def from_state(cls, state: State, brightest: float) -> "BrightnessScale":
        """Restore a scale from what `state` saved, or refuse a damaged one."""
        ends = {}
        for kind, saved in unnest("scale", state).items():
            pair = np.ravel(saved).tolist()
            if len(pair) != 2 or not -np.inf < pair[0] < pair[1] < np.inf:
                raise UserError("the saved scale of the pictures is damaged")
            black, white = pair
            ends[kind] = black, white
        return cls(ends, brightest)


def as_floats(picture: np.ndarray) -> np.ndarray:
    """Scale bytes to run from 0 to 1. A picture of any other type is returned as it is."""
    return picture / np.float32(255) if picture.dtype == np.uint8 else picture


def _black_and_white(kind: str, pictures: list[Levels]) -> tuple[float, float]:
    """Return the values of black and white: the first usual range that the pictures fit, or their own."""
    extremes = [value for picture in pictures for value in picture.extremes]
    bulk = [value for picture in pictures for value in picture.bulk]
    lowest = min(extremes)
    highest = max(extremes)
    for white in WHITES[kind]:
        if kind == "integer":
            fits = lowest >= 0 and highest <= white
        else:
            fits = min(bulk) >= -OVERSHOOT * white and white / 4 <= max(bulk) <= (1 + OVERSHOOT) * white
        if fits:
            return 0.0, float(white)
    if lowest == highest:
        return lowest, lowest + max(abs(lowest), 1)
    return lowest, highest
