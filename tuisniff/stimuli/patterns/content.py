"""Tells a photograph from a drawing, and from a grid of tiles, by what its pixels show.

A picture runs from -1 (white) to 1 (black). A step is the difference between two neighbouring pixels, and a
seam is the line between two tiles.
"""

import numpy as np

from tuisniff.core.parameters import Size
from tuisniff.stimuli.patterns.sets import MAX_SIDE

FEW_GREYS = 17  # as many as a pattern has in text
MOST_OF_IT = 0.9  # of a drawing's pixels, which have those greys; the rest may be its smoothed outlines
ABRUPT = 0.12  # the steps of a photograph's shading are smaller
ABRUPT_SHARE = 0.75  # of the sum of a drawing's steps
SAMPLED_PIXELS = 2**20
GRAIN = 0.02  # a step that counts as next to none
BLOCKINESS = 0.05  # the step between the blocks of a poor JPEG, which is no seam
SEAM = 1.8  # how many times larger, or smaller, the steps over a seam are than those inside the tiles
SMALLEST_TILE = 4  # pixels a side, of a grid that is found unasked
FEWEST_TILES = 4  # along a side of such a grid


def is_drawing(picture: np.ndarray) -> bool:
    """Whether it is mostly a few greys, with abrupt steps between them."""
    rows = picture[:: picture.size // SAMPLED_PIXELS + 1]
    _, counts = np.unique(rows, return_counts=True)
    if np.sort(counts)[-FEW_GREYS:].sum() < MOST_OF_IT * rows.size:
        return False
    steps = np.abs(np.diff(rows))
    return bool(steps[steps > ABRUPT].sum() >= ABRUPT_SHARE * steps.sum())


class Seams:
    """Looks for seams. Tiles that are filled clash there, and tiles that have margins are blank there."""

    def __init__(self, picture: np.ndarray) -> None:
        self._across = _mean_steps(picture)
        self._down = _mean_steps(picture.T)

    def show_at(self, size: Size) -> bool:
        """Whether the picture divides into tiles of this size, and has seams between them."""
        width, height = size
        return _strength(self._across, width) * _strength(self._down, height) > SEAM**2

    def tile_size(self) -> Size | None:
        """Return the size of the tiles, if there are clear seams both ways."""
        width = _period(self._across)
        height = _period(self._down)
        return (width, height) if width and height else None


def _mean_steps(picture: np.ndarray) -> np.ndarray:
    """Return the mean step from each column to the next."""
    rows = picture[:: picture.size // (16 * SAMPLED_PIXELS) + 1]
    return np.abs(np.diff(rows)).mean(axis=0)


def _period(steps: np.ndarray) -> int | None:
    """Return the least distance at which seams repeat, if they do."""
    longest = min(MAX_SIDE, (len(steps) + 1) // FEWEST_TILES)
    return next((side for side in range(SMALLEST_TILE, longest + 1) if _strength(steps, side) > SEAM), None)


def _strength(steps: np.ndarray, side: int) -> float:
    """Return by what factor three seams in four stand out, if tiles have this side, or 0 if they cannot."""
    length = len(steps) + 1
    if length % side:
        return 0
    if side in (1, length):  # nothing is inside a tile, or there is no seam
        return 1
    tiles = np.append(steps, 0).reshape(-1, side)
    seams = tiles[:-1, -1]
    inside = tiles[:, :-1].mean(axis=1)
    clash = np.quantile(seams / (np.maximum(inside[:-1], inside[1:]) + BLOCKINESS), 0.25)
    blankness = np.quantile(np.minimum(inside[:-1], inside[1:]) / (seams + GRAIN), 0.25)
    return float(max(clash, blankness, 1))
