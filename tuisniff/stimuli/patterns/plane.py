"""Projects points of many inputs onto the plane that shows them, and turns a drawing on it into points.

A point is one example for a network, with a value from -1 to 1 for each of the network's inputs. The plane is
how such points are shown on the screen. A drawing is a square grid of cells that covers the plane, each from
-1 (blank) to 1 (full ink).
"""

from typing import NamedTuple

import numpy as np

from tuisniff.stimuli.randomness import uniforms

SPRAY = 6  # the points in a cell of full ink
HALF_SIDE = 0.53  # of the points' extent: a little over a half, to leave a margin


class Plane(NamedTuple):
    """A square cut through the inputs' space. A place on it is (across, up), each from -1 to 1."""

    centre: np.ndarray  # (inputs,)
    axes: np.ndarray  # (2, inputs): from the centre to the right edge and to the top, at right angles

    def flatten(self, values: np.ndarray) -> np.ndarray:
        """Project each of `values` onto the plane, and return its place."""
        return (values - self.centre) @ self.axes.T / (self.axes**2).sum(axis=1)

    def lift(self, places: np.ndarray) -> np.ndarray:
        """Return the input at each place, clipped where the plane leaves the inputs' range."""
        values = self.centre + places[..., :1] * self.axes[0] + places[..., 1:] * self.axes[1]
        return np.clip(values, -1, 1).astype(np.float32)


FLAT = Plane(np.zeros(2), np.eye(2))  # two inputs are a plane already


def main_axes(values: np.ndarray) -> tuple[Plane, np.ndarray]:
    """Return the plane of the first two principal components, and their shares of the variance.

    The plane is just large enough to hold the points.
    """
    mean = values.mean(axis=0, dtype=float)
    variances, directions = np.linalg.eigh(np.cov(values.T))  # from the least to the greatest
    shares = variances[::-1][:2] / variances.sum()
    axes = directions.T[::-1][:2]
    for axis in axes:  # either sign would do, so the largest component is made positive
        largest = np.abs(axis).round(6).argmax()
        axis *= np.sign(axis[largest])
    places = (values - mean) @ axes.T
    low = places.min(axis=0)
    high = places.max(axis=0)
    centre = mean + (low + high) / 2 @ axes
    half_side = HALF_SIDE * (high - low).max()
    # Rounded, because processors differ in the last bits, and the plane is part of a run's hashed state.
    # Adding 0 turns -0.0 into 0.0.
    return Plane(centre.round(4) + 0, (half_side * axes).round(4) + 0), shares


def turned(points: np.ndarray, laps: np.ndarray | float) -> np.ndarray:
    """Rotate points of two inputs anticlockwise about the middle, by so many whole turns."""
    angle = 2 * np.pi * (np.asarray(laps) % 1)
    cos = np.cos(angle).round(6)  # rounded, to be the same on every processor
    sin = np.sin(angle).round(6)
    x, y = points.reshape(-1, 2).T
    moved = np.stack([x * cos - y * sin, x * sin + y * cos], axis=1)
    return np.clip(moved, -1, 1).astype(np.float32).reshape(points.shape)


def places_of(cells: np.ndarray | tuple[np.ndarray, np.ndarray], side: int) -> np.ndarray:
    """Return the middles of cells, given as rows and columns of a square grid that covers the plane."""
    rows, columns = cells
    across = (columns + 0.5) / side * 2 - 1
    up = 1 - (rows + 0.5) / side * 2
    return np.stack([across, up], axis=-1)


def cells_of(places: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and column of each place on a square grid that covers the plane, or the nearest."""
    cells = np.clip((places * [1, -1] + 1) / 2 * side, 0, side - 1).astype(int)
    return cells[..., 1], cells[..., 0]


def sprayed(drawing: np.ndarray) -> np.ndarray:
    """Return the places of the points that a square drawing stands for: the darker a cell, the more."""
    points_wanted = (drawing[..., None] + 1) / 2 * SPRAY
    rows, columns, nth = np.nonzero(points_wanted > np.arange(SPRAY))
    # Each point's offset from the middle of its cell. The seed is fixed, so a drawing's points are too.
    scatter = uniforms(0, step=0, count=drawing.size * SPRAY, width=2).reshape(*drawing.shape, SPRAY, 2) - 0.5
    down, across = scatter[rows, columns, nth].T
    return places_of((rows + down, columns + across), len(drawing))
