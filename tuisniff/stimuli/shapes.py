"""What a feature hierarchy sees: shapes of thin strokes, anywhere on a torus.

Frames are boolean, and places are (row, column).
"""

from collections.abc import Iterable

import numpy as np

from tuisniff.stimuli.chance import uniforms
from tuisniff.stimuli.thinning import BOX, segments

SIDES = np.array([BOX - 2, BOX, BOX + 2])  # the heights and widths when sizes are mixed
WAVES = np.array([0.3, 0.6])  # of a shaky hand, in radians a pixel
TREMOR = 0.7  # the most that each wave moves a stroke, in pixels
HOLE = 5  # pixels a side
_CHOICE, _PLACES, _TREMORS, _NOISE, _HOLES = range(5)  # channels of the random stream


class Shapes:
    """Strokes, each (BOX, BOX), ready to be drawn at any place and size."""

    def __init__(self, strokes: Iterable[np.ndarray]) -> None:
        links = [segments(shape) - BOX // 2 for shape in strokes]
        self._blank = np.array([not len(ends) for ends in links])
        longest = max(1, *map(len, links))
        self._ends = np.array([np.resize(ends, (longest, 2, 2)) for ends in links], np.float32)

    def __len__(self) -> int:
        return len(self._ends)

    def frames(
        self, which: np.ndarray, seed: int, step: int, size: int, mixed: bool = False, wobbly: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """A frame for each of the shapes `which`, as the steps from `step` on draw it, and where it lies."""
        ends = self._ends[which]
        chance = uniforms(seed, step, len(which), 4, _PLACES)
        if mixed:
            sides = SIDES[(chance[:, 2:] * len(SIDES)).astype(int)]
            ends = ends * ((sides - 1) / (BOX - 1))[:, None, None]
        if wobbly:
            ends = ends + _tremors(ends, seed, step)
        places = (chance[:, :2] * size).astype(int)
        start, stop = np.floor(ends + 0.5).transpose(2, 0, 1, 3)
        between = start + np.trunc((stop - start) / 2)  # where stretching has parted two pixels
        points = (np.concatenate([start, between, stop], axis=1).astype(int) + places[:, None]) % size
        frames = np.zeros((len(which), size, size), bool)
        frames[np.arange(len(which))[:, None], points[..., 0], points[..., 1]] = ~self._blank[which, None]
        return frames, places


def choose(seed: int, step: int, count: int, among: int) -> np.ndarray:
    """One of so many shapes for each of `count` steps from `step` on."""
    return (uniforms(seed, step, count, 1, _CHOICE)[:, 0] * among).astype(int)


def speckle(frames: np.ndarray, level: float, seed: int, step: int) -> np.ndarray:
    """Noise: each lit pixel drops out with probability `level`, and twice as many specks are added."""
    if level == 0:
        return frames
    area = frames.shape[1] * frames.shape[2]
    chance = uniforms(seed, step, len(frames), area, _NOISE).reshape(frames.shape)
    ink = frames.sum(axis=(1, 2), keepdims=True)
    return frames ^ (chance < np.where(frames, level, 2 * level * ink / np.maximum(area - ink, 1)))


def holes(frames: np.ndarray, seed: int, step: int, side: int = HOLE) -> np.ndarray:
    """For each frame, a square to rub out, round one of its lit pixels."""
    count, size, _ = frames.shape
    lit = frames.reshape(count, size**2).cumsum(axis=1)
    pixels = (lit > uniforms(seed, step, count, 1, _HOLES) * lit[:, -1:]).argmax(axis=1)
    rows, columns = ((np.arange(size) - at[:, None] + side // 2) % size < side for at in divmod(pixels, size))
    return rows[:, :, None] & columns[:, None]


def _tremors(ends: np.ndarray, seed: int, step: int) -> np.ndarray:
    """A smooth warp: along each axis, two waves push the strokes down and two push them across."""
    chance = uniforms(seed, step, len(ends), 16, _TREMORS).astype(np.float32)
    heights, phases = chance.reshape(-1, 2, 1, 1, 2, 2, 2).swapaxes(0, 1)
    waves = np.sin(ends[..., None, :, None] * WAVES.astype(np.float32) + 2 * np.pi * phases)
    return TREMOR * (heights * waves).sum(axis=(-2, -1))
