"""How much a sheet looks like a map of the visual cortex. All comes from probing with lines, unsmoothed.

The sheet is a square grid of *nodes* whose edges join up, and each node comes to prefer lines at one angle.
To *probe* it is to show it test lines with learning off. A *column* is a patch of nodes that prefer the same
angle, and a *pinwheel* is a point at which all the angles meet. In the measures' definitions, `z` is
`OrientationMap.vectors`.

White noise has a pinwheel density near pi too, and a sheet with one angle is perfectly smooth: the measures
count only together.

A node's tuning is its mean output over 34 lines that cover its pixel, at each of 16 angles; a rule that is
not pointwise is shown fewer. There is a map once selectivity is at least 0.35, neighbours are within 16°, and
no angle rules: the mean of `z` is at most half as long as the selectivity.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from tuisniff.labkit.measure import Measures, measure
from tuisniff.labs.sheet.probing import PROBE_ANGLES, tuning_curves
from tuisniff.models.sheet import OrientationSheet

FORMED_SELECTIVITY = 0.45
FORMED_DIFFERENCE = 12.0
RANDOM_DIFFERENCE = 45  # degrees between two random preferences
# What a sheet needs for patches of differing angles, even rough ones:
COLUMNS_SELECTIVITY = 0.35
COLUMNS_DIFFERENCE = 16
ONE_ANGLE_BIAS = 0.5  # above this, one angle rules the sheet
COVERAGE_BINS = 8


@dataclass(frozen=True)
class OrientationMap:
    """A sheet's answers to lines. Angles are anticlockwise from horizontal, as seen on the screen."""

    tuning: np.ndarray  # (size, size, PROBE_ANGLES): a node's mean output for lines that cover its pixel

    @cached_property
    def vectors(self) -> np.ndarray:
        """A complex number for each node: its selectivity, at twice its preferred angle. 0 if silent."""
        doubled = 2 * PROBE_ANGLES
        basis = np.stack([np.cos(doubled), np.sin(doubled), np.ones_like(doubled)], 1).astype(np.float32)
        curves = self.tuning.reshape(-1, len(PROBE_ANGLES))
        real, imaginary, total = basis.T @ curves.T
        vectors = (real + 1j * imaginary) * (1 / np.maximum(total, 1e-9))
        return vectors.reshape(self.tuning.shape[:2])

    @cached_property
    def preferences(self) -> np.ndarray:
        """Each node's preferred angle, in radians from 0 to pi."""
        angles = np.angle(self.vectors) / 2
        half_turn = angles.dtype.type(np.pi)
        # This is `angles % pi`, which would take longer than finding the angles does.
        return angles + half_turn * (angles < 0)

    @cached_property
    def selectivities(self) -> np.ndarray:
        """From 0 (every angle alike, or silent) to 1 (one angle only)."""
        return np.abs(self.vectors)

    @cached_property
    def selectivity(self) -> float:
        return float(self.selectivities.mean())

    @cached_property
    def neighbour_difference(self) -> float:
        """The mean angle between adjacent nodes' preferences, in degrees.

        A silent node has no preference, so it differs from its neighbours as a random one would.
        """
        differences = np.abs(self._turns)
        if self.silence:
            is_silent = self.selectivities == 0
            for axis in 0, 1:
                either_is_silent = is_silent | np.roll(is_silent, -1, axis)
                differences[axis, either_is_silent] = np.radians(RANDOM_DIFFERENCE)
        return float(np.degrees(differences.mean()))

    @cached_property
    def silence(self) -> float:
        """The share of nodes that answer no line."""
        return np.count_nonzero(self.selectivities == 0) / self.vectors.size

    @property
    def is_mostly_silent(self) -> bool:
        return self.silence > 0.5

    @property
    def formed(self) -> bool:
        """Whether the nodes are selective enough, and the map smooth enough, for it to count as grown."""
        return self.selectivity >= FORMED_SELECTIVITY and self.neighbour_difference <= FORMED_DIFFERENCE

    @cached_property
    def bias(self) -> float:
        """From 0, if the nodes' preferences balance out, to 1 if all prefer the same angle."""
        return float(abs(self.vectors.mean()) / (self.selectivity or 1))

    @property
    def has_columns(self) -> bool:
        """Whether there are patches of differing angles, even rough ones, to measure the spacing of."""
        return (
            self.selectivity >= COLUMNS_SELECTIVITY
            and self.neighbour_difference <= COLUMNS_DIFFERENCE
            and self.bias <= ONE_ANGLE_BIAS
        )

    def histogram(self, bins: int = 8) -> np.ndarray:
        """Return the share of nodes that prefer each of `bins` angles, from horizontal.

        Silent nodes are in no bin, so the shares may add up to less than 1.
        """
        nearest = np.rint(self.preferences[self.selectivities > 0] * (bins / np.pi)).astype(int)
        counts = np.bincount(nearest, minlength=bins + 1)
        counts[0] += counts[bins]  # a half turn is horizontal again
        return counts[:bins] / self.vectors.size

    @property
    def coverage(self) -> float:
        """1 if eight angles have equal shares of the sheet, 0 if one has none."""
        return float(COVERAGE_BINS * self.histogram(COVERAGE_BINS).min())

    @cached_property
    def pinwheels(self) -> np.ndarray:
        """1 or -1 where preference makes a half turn round a node and those below and right of it, else 0."""
        down, right = self._turns
        circuit = down + np.roll(right, -1, 0) - np.roll(down, -1, 1) - right
        return np.rint(circuit / np.pi).astype(np.int8)

    @cached_property
    def spacing(self) -> float:
        """The distance at which preferences repeat, from the peak in the map's spectrum. 0 if it is flat."""
        size = len(self.vectors)
        power = np.abs(np.fft.fft2(self.vectors - self.vectors.mean())).reshape(-1) ** 2
        cycles, rings, ring_sizes = _frequencies(size)
        radial_power = np.bincount(rings, power) / ring_sizes
        peak = 1 + radial_power[1 : size // 2].argmax()
        if radial_power[peak] < 1e-6:
            return 0.0
        near_peak = (cycles >= peak / 2) & (cycles <= peak * 1.5)
        return float(size / np.average(cycles[near_peak], weights=power[near_peak]))

    @property
    def pinwheel_density(self) -> float:
        """Pinwheels in a square whose side is `spacing`. The cortex has about pi."""
        return float(np.count_nonzero(self.pinwheels) * self.spacing**2 / self.vectors.size)

    @cached_property
    def _turns(self) -> np.ndarray:
        """The shortest turn from each node's preference to the next node's: down, and to the right."""
        turns = np.stack([np.roll(self.preferences, -1, axis) - self.preferences for axis in (0, 1)])
        return turns - np.pi * np.rint(turns / np.pi)


def probe(sheet: OrientationSheet) -> OrientationMap:
    """Show every node lines through its own pixel. The sheet is not changed."""
    return OrientationMap(np.moveaxis(tuning_curves(sheet), 0, -1))


@lru_cache(maxsize=4)
def _frequencies(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the frequency of each cell of the flat spectrum, its ring, and the size of each ring.

    A frequency is in cycles across the sheet, and a ring is the cells whose frequencies round to one number.
    """
    axis = np.fft.fftfreq(size, 1 / size)
    cycles = np.hypot(axis[:, None], axis).reshape(-1)
    rings = np.rint(cycles).astype(int)
    return cycles, rings, np.bincount(rings)


@measure(
    short_label="Selective",
    form="{:.2f}",
    help="How choosy the average node is. At 0 it answers every angle alike, or none; at 1, one angle only.",
)
def selectivity(found: OrientationMap) -> float:
    """The mean of `abs(z)`."""
    return found.selectivity


@measure(
    label="Neighbours",
    form="{:.0f}° apart",
    short_form="{:.0f}°",
    high=RANDOM_DIFFERENCE,
    help="How far apart the favourite angles of nodes side by side are. Random ones differ by 45°, and those "
    "of a map by about 10°. A silent node counts as 45°, and a sheet with only one angle scores near 0°.",
)
def neighbour_difference(found: OrientationMap) -> float:
    """The mean angle between adjacent nodes' preferences. Random ones differ by 45°, and so does a node that
    answers no line.
    """
    return found.neighbour_difference


@measure()
def coverage(found: OrientationMap) -> float:
    """8 times the smallest share among 8 bins of angle."""
    return found.coverage


@measure()
def vertical(found: OrientationMap) -> float:
    """The share of nodes that prefer an angle within 22.5° of vertical."""
    _horizontal, _rising, upright, _falling = found.histogram(4)
    return float(upright)


@measure(form="{:.0f}")
def formed(found: OrientationMap) -> int:
    """1 if selectivity is at least 0.45, and neighbours differ by at most 12°."""
    return int(found.formed)


# Until the sheet has columns, the next three would measure only noise.


@measure(
    form="{:.1f}",
    zero_text="–",
    high=25,
    help="How many nodes you cross before the same colour comes round again. It is shown once there is a "
    "map.",
)
def spacing(found: OrientationMap) -> float:
    """The sheet's side, divided by the power-weighted centre of the peak in the spectrum of `z`."""
    return found.spacing if found.has_columns else 0.0


@measure(form="{:.0f}", zero_text="–", high=None)
def pinwheels(found: OrientationMap) -> int:
    """The windings of `z` around 2x2 squares."""
    return int(np.count_nonzero(found.pinwheels)) if found.has_columns else 0


@measure(
    short_label="Density",
    form="{:.1f}",
    zero_text="–",
    high=6,
    help="How many pinwheels, the points where all angles meet, lie in a square whose side is the spacing. "
    "The visual cortex has about π.",
)
def pinwheel_density(found: OrientationMap) -> float:
    """Pinwheels in a square whose side is the spacing. The cortex has about π."""
    return found.pinwheel_density if found.has_columns else 0.0


MEASURES = Measures(
    selectivity,
    neighbour_difference,
    coverage,
    vertical,
    formed,
    spacing,
    pinwheels,
    pinwheel_density,
    introduction="""
    With `r(t)` for a node's mean output over lines at angle `t`, and `z = sum r e^(2it) / sum r`, its
    preferred angle is half that of `z`. Read these together, because a sheet with one angle is perfectly
    smooth. The last three are 0 until there is a map.
    """,
)
