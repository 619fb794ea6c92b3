"""The plane that points are shown in, and points that are painted on it."""

from typing import NamedTuple

import numpy as np

from tuisniff.stimuli.chance import uniforms

SPRAY = 6  # the points in a cell of full ink


class Plane(NamedTuple):
    """A square cut through the inputs' space. A place on it is (across, up), each from -1 to 1."""

    centre: np.ndarray  # (inputs,)
    axes: np.ndarray  # (2, inputs): from the centre to the right edge and to the top, at right angles

    def flatten(self, values: np.ndarray) -> np.ndarray:
        """The place nearest to each of `values`."""
        return (values - self.centre) @ self.axes.T / (self.axes**2).sum(axis=1)

    def lift(self, places: np.ndarray) -> np.ndarray:
        """The input at each place. Where the plane leaves the inputs' range, it is the nearest one."""
        values = self.centre + places[..., :1] * self.axes[0] + places[..., 1:] * self.axes[1]
        return np.clip(values, -1, 1).astype(np.float32)


FLAT = Plane(np.zeros(2), np.eye(2))  # two inputs are a plane already


def main_axes(values: np.ndarray) -> tuple[Plane, np.ndarray]:
    """The plane of the first two principal components, just large enough, and their shares of variance."""
    mean = values.mean(axis=0, dtype=float)
    variances, directions = np.linalg.eigh(np.cov(values.T))
    axes = directions.T[:-3:-1]
    axes *= np.sign(axes[[0, 1], np.abs(axes).round(6).argmax(axis=1)])[:, None]  # either sign would do
    places = (values - mean) @ axes.T
    low = places.min(axis=0)
    high = places.max(axis=0)
    centre = mean + (low + high) / 2 @ axes
    reach = 0.53 * (high - low).max()
    # Rounded, because processors differ in the last bits, and the plane counts in the digest.
    return Plane(centre.round(4) + 0, (reach * axes).round(4) + 0), variances[:-3:-1] / variances.sum()


def turned(points: np.ndarray, laps: np.ndarray | float) -> np.ndarray:
    """Points of two inputs, turned anticlockwise about the middle."""
    angle = 2 * np.pi * (np.asarray(laps) % 1)
    cos = np.cos(angle).round(6)  # rounded, to be the same on every processor
    sin = np.sin(angle).round(6)
    x, y = points.reshape(-1, 2).T
    moved = np.stack([x * cos - y * sin, x * sin + y * cos], axis=1)
    return np.clip(moved, -1, 1).astype(np.float32).reshape(points.shape)


def places_of(cells: np.ndarray | tuple[np.ndarray, np.ndarray], side: int) -> np.ndarray:
    """The middles of cells, given as rows and columns of a grid of `side` x `side` that covers the plane."""
    rows, columns = cells
    return np.stack([(columns + 0.5) / side * 2 - 1, 1 - (rows + 0.5) / side * 2], axis=-1)


def cells_of(places: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """The row and column of each place on such a grid. One beyond the plane gets the nearest cell."""
    cells = np.clip((places * [1, -1] + 1) / 2 * side, 0, side - 1).astype(int)
    return cells[..., 1], cells[..., 0]


def sprayed(drawing: np.ndarray) -> np.ndarray:
    """The places that a square drawing stands for: the darker a cell, the more lie in it."""
    rows, columns, nth = np.nonzero((drawing[..., None] + 1) / 2 * SPRAY > np.arange(SPRAY))
    scatter = uniforms(0, 0, drawing.size * SPRAY, 2).reshape(*drawing.shape, SPRAY, 2) - 0.5
    down, across = scatter[rows, columns, nth].T
    return places_of((rows + down, columns + across), len(drawing))
