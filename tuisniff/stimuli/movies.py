"""Draws an endless movie of short clips. In each, a bar or a drawn shape drifts one way, a pixel a frame.

It is the input from which a layered network learns directions of motion. A position is a frame's number in
the movie. Frames are (size, size) booleans, and wrap round at their sides. Directions are in radians,
anticlockwise from rightwards as seen on the screen. The setting "use first" limits the clips to the first so
many of `DIRECTIONS`.
"""

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.stimuli.lines import draw_bars
from tuisniff.stimuli.randomness import uniforms

MOVING = 16  # frames in which the shape shows
CLIP = 20  # frames in a whole clip, of which the rest are blank
BAR_LENGTH = 14
BAR_WIDTH = 2
LANE = 6  # pixels across the square, in the middle of the frame, that a shape may be made to pass through
DIRECTIONS = frozen(np.radians([0, 180, 90, 270, 45, 225, 135, 315]))  # in the order of "use first"
DIRECTION_NAMES = ("right", "left", "up", "down", "up right", "down left", "up left", "down right")


def next_clip(position: int) -> int:
    """Return the first position, from `position` on, at which a new shape appears."""
    frames_left_in_clip = -position % CLIP
    return position + frames_left_in_clip


def plan(seed: int, position: int, count: int, size: int, use_first: int) -> tuple[np.ndarray, np.ndarray]:
    """Choose the clips of `count` frames from `position` on.

    Return for each frame the (row, column) at which its clip starts, and its index in `DIRECTIONS`.
    """
    if not 1 <= use_first <= len(DIRECTIONS):
        raise UserError(f"use first must be from 1 to {len(DIRECTIONS)} directions, not {use_first}")
    clips = (position % CLIP + np.arange(count)) // CLIP
    # Three numbers in [0, 1) for each clip, which depend only on the seed and the clip's number.
    draws = uniforms(seed, position // CLIP, count // CLIP + 2, width=3)[clips]
    return draws[:, :2] * size, (draws[:, 2] * use_first).astype(int)


def directions(seed: int, position: int, count: int, use_first: int = len(DIRECTIONS)) -> np.ndarray:
    """Return the direction of the clip that each of `count` frames from `position` on belongs to."""
    _, ways = plan(seed, position, count, 1, use_first)  # any size will do, since the places are not used
    return DIRECTIONS[ways]


def velocities(ways: np.ndarray) -> np.ndarray:
    """Return the rows and the columns that a shape moves in a frame, for each index in `DIRECTIONS`."""
    heading = DIRECTIONS[ways]
    # Rounded, or a shape that starts on a pixel's edge would be tipped over it by the error in a sine.
    return np.stack([-np.sin(heading), np.cos(heading)], axis=-1).round(12)


def through_middle(origins: np.ndarray, ways: np.ndarray, size: int, shape: tuple[int, ...]) -> np.ndarray:
    """Move a `plan`'s origins so that a picture of `shape` is near the frame's middle in mid-clip."""
    aside = (origins / size - 0.5) * LANE
    return size / 2 + aside - np.divide(shape, 2) - velocities(ways) * (CLIP - 1) / 2 + 0.5


def film(
    position: int,
    origins: np.ndarray,
    ways: np.ndarray,
    size: int,
    shapes: np.ndarray | None = None,
    moving: int = MOVING,
) -> np.ndarray:
    """Draw the boolean frames of a `plan`, with bars that move broadside or else with `shapes` in turn.

    `origins` are where each frame's clip starts, and `ways` are indices in `DIRECTIONS`.
    `shapes` is (shapes, height, width), and is lit where it is above 0. The result is (frames, size, size).
    A clip is blank after its first `moving` frames.
    """
    clips, age = np.divmod(position + np.arange(len(ways)), CLIP)
    centres = origins + age[:, None] * velocities(ways)
    if shapes is None:
        frames = draw_bars(size, centres, DIRECTIONS[ways] + np.pi / 2, BAR_LENGTH, BAR_WIDTH)
    else:
        shapes = shapes.reshape(-1, *shapes.shape[-2:])
        frame, *offsets = np.nonzero(shapes[clips % len(shapes)] > 0)  # of each lit pixel
        rows, columns = (np.floor(centres[frame].T).astype(int) + offsets) % size
        frames = np.zeros((len(ways), size, size), bool)
        frames[frame, rows, columns] = True
    frames[age >= moving] = False
    return frames


def movie(
    seed: int,
    position: int,
    count: int,
    size: int,
    use_first: int = len(DIRECTIONS),
    shapes: np.ndarray | None = None,
) -> np.ndarray:
    """Draw `count` frames from `position` on, with each clip in a random place and direction."""
    origins, ways = plan(seed, position, count, size, use_first)
    return film(position, origins, ways, size, shapes)


def disc(size: int, row: int, column: int, radius: float) -> np.ndarray:
    """Return the mask of a round patch of a frame. A radius of 0 is no patch."""
    down, right = (np.arange(size) - np.array([[row], [column]]) + size // 2) % size - size // 2
    return (down[:, None] ** 2 + right**2 <= radius**2) & (radius > 0)
