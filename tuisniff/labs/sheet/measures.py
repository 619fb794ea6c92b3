"""How much a sheet looks like a map of the visual cortex. All comes from probing with lines, unsmoothed.

White noise has a pinwheel density near pi too, and a sheet with one angle is perfectly smooth: the measures
count only together.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from tuisniff.labs.sheet.probing import PROBE_ANGLES, tuning_curves
from tuisniff.models.sheet import OrientationSheet

FORMED_SELECTIVITY = 0.45
FORMED_DIFFERENCE = 12.0
RANDOM_DIFFERENCE = 45  # degrees between two random preferences


@dataclass(frozen=True)
class OrientationMap:
    """A sheet's answers to lines. Angles are anticlockwise from horizontal, as seen on the screen."""

    tuning: np.ndarray  # (size, size, PROBE_ANGLES): a node's mean output for lines that cover its pixel

    @cached_property
    def vectors(self) -> np.ndarray:
        """A complex number for each node: its selectivity, at twice its preferred angle. 0 if silent."""
        doubled = 2 * PROBE_ANGLES
        basis = np.stack([np.cos(doubled), np.sin(doubled), np.ones_like(doubled)], 1).astype(np.float32)
        real, imaginary, total = basis.T @ self.tuning.reshape(-1, len(basis)).T
        return ((real + 1j * imaginary) * (1 / np.maximum(total, 1e-9))).reshape(self.tuning.shape[:2])

    @cached_property
    def preferences(self) -> np.ndarray:
        """Each node's preferred angle, in radians from 0 to pi."""
        halves = np.angle(self.vectors) / 2
        return halves + halves.dtype.type(np.pi) * (halves < 0)  # `%` takes longer than the angles do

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
                differences[axis, is_silent | np.roll(is_silent, -1, axis)] = np.radians(RANDOM_DIFFERENCE)
        return float(np.degrees(differences.mean()))

    @cached_property
    def silence(self) -> float:
        """The share of nodes that answer no line."""
        return np.count_nonzero(self.selectivities == 0) / self.vectors.size

    @property
    def formed(self) -> bool:
        return self.selectivity >= FORMED_SELECTIVITY and self.neighbour_difference <= FORMED_DIFFERENCE

    @cached_property
    def bias(self) -> float:
        """From 0, if the nodes' preferences balance out, to 1 if all prefer the same angle."""
        return float(abs(self.vectors.mean()) / (self.selectivity or 1))

    @property
    def has_columns(self) -> bool:
        """Whether there are patches of differing angles, even rough ones, to measure the spacing of."""
        return self.selectivity >= 0.35 and self.neighbour_difference <= 16 and self.bias <= 0.5

    def histogram(self, bins: int = 8) -> np.ndarray:
        """The share of nodes that prefer each of `bins` angles, the first horizontal. Silent ones don't."""
        nearest = np.rint(self.preferences[self.selectivities > 0] * (bins / np.pi)).astype(int)
        counts = np.bincount(nearest, minlength=bins + 1)
        counts[0] += counts[bins]  # a half turn is horizontal again
        return counts[:bins] / self.vectors.size

    @property
    def coverage(self) -> float:
        """1 if eight angles have equal shares of the sheet, 0 if one has none."""
        return float(8 * self.histogram(8).min())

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
        cycles, rings, sizes = _frequencies(size)
        profile = np.bincount(rings, power) / sizes
        peak = 1 + profile[1 : size // 2].argmax()
        if profile[peak] < 1e-6:
            return 0.0
        near = (cycles >= peak / 2) & (cycles <= peak * 1.5)
        return float(size / np.average(cycles[near], weights=power[near]))

    @property
    def pinwheel_density(self) -> float:
        """Pinwheels in a square whose side is `spacing`. The cortex has about pi."""
        return float(np.count_nonzero(self.pinwheels) * self.spacing**2 / self.vectors.size)

    @cached_property
    def _turns(self) -> np.ndarray:
        """The shortest turn from each node's preference to that of the node below, and of that right."""
        turns = np.stack([np.roll(self.preferences, -1, axis) - self.preferences for axis in (0, 1)])
        return turns - np.pi * np.rint(turns / np.pi)


def probe(sheet: OrientationSheet) -> OrientationMap:
    """Show every node lines through its own pixel. The sheet is not changed."""
    return OrientationMap(np.moveaxis(tuning_curves(sheet), 0, -1))


@lru_cache(maxsize=4)
def _frequencies(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each cell of the flat spectrum, its cycles across the sheet and its ring; and each ring's size."""
    axis = np.fft.fftfreq(size, 1 / size)
    cycles = np.hypot(axis[:, None], axis).reshape(-1)
    rings = np.rint(cycles).astype(int)
    return cycles, rings, np.bincount(rings)
