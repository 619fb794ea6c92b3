"""What counts as black and as white in pictures of more than 8 bits.

Their files do not say: a 12-bit camera fills a sixteenth of a 16-bit file's range, and floats may be
anything. So one scale is found for a whole set, and a dark picture stays darker than the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, frozen, nest, unnest

# The usual values of white in each kind of deep picture.
WHITES = {"integer": (1, 255, 1023, 4095, 16383, 65535), "float": (1, 255, 65535)}
GLINTS = 0.1  # the percentage of a picture's floats that may lie anywhere outside a usual range
OVERSHOOT = 0.1  # of a usual range, by which filters and calibration push floats past its ends
FAR = 1e6  # no brightness is further from 0


@dataclass(frozen=True, eq=False)
class Levels:
    """A picture's pixels as its file has them. An ordinary picture is of no `kind`."""

    values: np.ndarray  # float32; if ordinary, from 0 to 1 or else bytes
    kind: str = ""
    extremes: tuple[float, float] = (0, 1)
    bulk: tuple[float, float] = (0, 1)  # the extremes without glints
    negative: bool = False  # its lowest value is white

    @classmethod
    def deep(cls, values: np.ndarray, kind: str, negative: bool) -> "Levels":
        ends = np.percentile(values, (0, GLINTS, 100 - GLINTS, 100), method="nearest").tolist()
        return cls(values, kind, (ends[0], ends[3]), (ends[1], ends[2]), negative)


@dataclass(frozen=True)
class Scale:
    """Black and white, for each kind of deep picture in a set."""

    ends: dict[str, tuple[float, float]] = field(default_factory=dict)
    brightest: float = 1.0  # in the set, which guides the reading of a newcomer of another kind

    @classmethod
    def of(cls, pictures: Sequence[Levels]) -> "Scale":
        kinds = {kind: [picture for picture in pictures if picture.kind == kind] for kind in WHITES}
        return cls({kind: _black_and_white(kind, alike) for kind, alike in kinds.items() if alike})

    def brightness(self, picture: Levels) -> np.ndarray:
        """0 is black and 1 is white. What lies beyond them is kept: it may be the fault."""
        if not picture.kind:
            return as_floats(picture.values)
        ends = self.ends.get(picture.kind) or (0, self._likeliest_white(picture))
        black, white = ends[::-1] if picture.negative else ends
        return ((picture.values.astype(float) - black) / (white - black)).clip(-FAR, FAR).astype(np.float32)

    def _likeliest_white(self, picture: Levels) -> float:
        wanted = max(picture.bulk[1], 1e-9) / max(self.brightest, 1e-9)
        return min(WHITES[picture.kind], key=lambda white: abs(np.log(white / wanted)))

    def state(self) -> State:
        return nest("scale", {kind: frozen(np.array(ends)) for kind, ends in self.ends.items()})

    @classmethod
    def from_state(cls, state: State, brightest: float) -> "Scale":
        ends = {kind: np.ravel(ends).tolist() for kind, ends in unnest("scale", state).items()}
        if not all(len(pair) == 2 and -np.inf < pair[0] < pair[1] < np.inf for pair in ends.values()):
            raise UserError("the saved scale of the pictures is damaged")
        return cls({kind: (black, white) for kind, (black, white) in ends.items()}, brightest)


def as_floats(picture: np.ndarray) -> np.ndarray:
    return picture / np.float32(255) if picture.dtype == np.uint8 else picture


def _black_and_white(kind: str, pictures: list[Levels]) -> tuple[float, float]:
    """The usual range that the pictures fit, or else their own."""
    lowest = min(p.extremes[0] for p in pictures)
    highest = max(p.extremes[1] for p in pictures)
    low = min(p.bulk[0] for p in pictures)
    high = max(p.bulk[1] for p in pictures)
    for white in WHITES[kind]:
        if kind == "integer":
            fits = lowest >= 0 and highest <= white
        else:
            fits = low >= -OVERSHOOT * white and white / 4 <= high <= (1 + OVERSHOOT) * white
        if fits:
            return 0.0, float(white)
    if lowest == highest:
        return lowest, lowest + max(abs(lowest), 1)
    return lowest, highest
