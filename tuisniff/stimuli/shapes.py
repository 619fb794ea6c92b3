"""Draws shapes of thin strokes at random places on frames that wrap round at their sides.

They are the input of a feature hierarchy, which is a network whose layers learn ever larger parts of shapes.
It is shown one frame at each step. Frames are (count, size, size) booleans, and places are (row, column).
`uniforms(seed, step, count, width, channel)` gives `width` numbers in [0, 1) for each of `count` steps, and
they depend only on the seed, the channel and the step's number.
"""

from collections.abc import Iterable

import numpy as np

from tuisniff.stimuli.randomness import uniforms
from tuisniff.stimuli.thinning import BOX, segments

SIDES = np.array([BOX - 2, BOX, BOX + 2])  # the heights and widths when sizes are mixed
WAVES = np.array([0.3, 0.6])  # of a shaky hand, in radians a pixel
TREMOR = 0.7  # the most that each wave moves a stroke, in pixels
HOLE = 5  # pixels a side
_CHOICE, _PLACES, _TREMORS, _NOISE, _HOLES = range(5)  # channels of the random stream


class Shapes:
    """A set of shapes, each given as (BOX, BOX) booleans, ready to be drawn at any place and size."""

    def __init__(self, strokes: Iterable[np.ndarray]) -> None:
        # Each shape is a list of links between touching pixels, measured from the middle of its box.
        shapes = [segments(shape) - BOX // 2 for shape in strokes]
        self._blank = np.array([len(links) == 0 for links in shapes])
        # Shorter lists are repeated to fill one array of (shapes, links, 2 ends, row and column).
        most_links = max(1, *map(len, shapes))
        self._ends = np.array([np.resize(links, (most_links, 2, 2)) for links in shapes], np.float32)

    def __len__(self) -> int:
        return len(self._ends)

    def frames(
        self, which: np.ndarray, seed: int, step: int, size: int, mixed: bool = False, wobbly: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw a frame for each of the shapes `which`, from `step` on. Return the frames and the places.

        `which` holds indices of shapes, and a place is where a shape's middle is put.
        With `mixed`, their heights and widths vary. With `wobbly`, they are drawn with a shaky hand.
        """
        ends = self._ends[which]
        draws = uniforms(seed, step, len(which), width=4, channel=_PLACES)
        if mixed:
            sides = SIDES[(draws[:, 2:] * len(SIDES)).astype(int)]
            ends = ends * ((sides - 1) / (BOX - 1))[:, None, None]
        if wobbly:
            ends = ends + _tremors(ends, seed, step)
        places = (draws[:, :2] * size).astype(int)
        start, stop = np.floor(ends + 0.5).transpose(2, 0, 1, 3)
        between = start + np.trunc((stop - start) / 2)  # where stretching has parted two pixels
        points = (np.concatenate([start, between, stop], axis=1).astype(int) + places[:, None]) % size
        frames = np.zeros((len(which), size, size), bool)
        frame_numbers = np.arange(len(which))[:, None]
        frames[frame_numbers, points[..., 0], points[..., 1]] = ~self._blank[which, None]
        return frames, places


def choose(seed: int, step: int, count: int, among: int) -> np.ndarray:
    """Return a random index below `among`, which picks a shape, for each of `count` steps from `step` on."""
    return (uniforms(seed, step, count, width=1, channel=_CHOICE)[:, 0] * among).astype(int)


def speckle(frames: np.ndarray, level: float, seed: int, step: int) -> np.ndarray:
    """Add noise: each lit pixel drops out with probability `level`, and twice as many specks are added."""
    if level == 0:
        return frames
    area = frames.shape[1] * frames.shape[2]
    draws = uniforms(seed, step, len(frames), width=area, channel=_NOISE).reshape(frames.shape)
    ink = frames.sum(axis=(1, 2), keepdims=True)
    speck_probability = 2 * level * ink / np.maximum(area - ink, 1)
    flipped = draws < np.where(frames, level, speck_probability)
    return frames ^ flipped


def holes(frames: np.ndarray, seed: int, step: int, side: int = HOLE) -> np.ndarray:
    """Return for each frame the mask of a square to rub out, round a random one of its lit pixels."""
    count, size, _ = frames.shape
    lit_so_far = frames.reshape(count, size**2).cumsum(axis=1)
    lit_in_all = lit_so_far[:, -1:]
    chosen = (lit_so_far > uniforms(seed, step, count, width=1, channel=_HOLES) * lit_in_all).argmax(axis=1)
    centre_rows, centre_columns = divmod(chosen, size)

    def near(centres: np.ndarray) -> np.ndarray:
        """Mark the `side` rows or columns round each frame's centre, as (count, size)."""
        return (np.arange(size) - centres[:, None] + side // 2) % size < side

    return near(centre_rows)[:, :, None] & near(centre_columns)[:, None]


def _tremors(ends: np.ndarray, seed: int, step: int) -> np.ndarray:
    """Return how far a smooth warp moves each end. Along each axis, two waves push down and two across.

    `ends` and the result are both (frames, links, 2 ends, row and column).
    """
    draws = uniforms(seed, step, len(ends), width=16, channel=_TREMORS).astype(np.float32)
    # Each is (frames, 1 for all links, 1 for both ends, way of the push, axis of the wave, wave).
    heights, phases = draws.reshape(-1, 2, 1, 1, 2, 2, 2).swapaxes(0, 1)
    waves = np.sin(ends[..., None, :, None] * WAVES.astype(np.float32) + 2 * np.pi * phases)
    return TREMOR * (heights * waves).sum(axis=(-2, -1))
