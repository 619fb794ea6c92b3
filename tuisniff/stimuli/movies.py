"""An endless movie of short clips. In each, a bar or a drawn shape drifts one way, a pixel a frame.

Directions are in radians, anticlockwise from rightwards as seen on the screen.
"""

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.stimuli.chance import uniforms
from tuisniff.stimuli.lines import draw_bars

MOVING = 16  # frames in which the shape shows
CLIP = 20  # frames in a whole clip, of which the rest are blank
BAR_LENGTH = 14
BAR_WIDTH = 2
DIRECTIONS = frozen(np.radians([0, 180, 90, 270, 45, 225, 135, 315]))  # in the order of "use first"
DIRECTION_NAMES = ("right", "left", "up", "down", "up right", "down left", "up left", "down right")


def next_clip(position: int) -> int:
    """The first position, from `position` on, at which a new shape appears."""
    return -(-position // CLIP) * CLIP


def plan(seed: int, position: int, count: int, size: int, use_first: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of `count` frames from `position` on, where its clip starts, and its index in `DIRECTIONS`."""
    if not 1 <= use_first <= len(DIRECTIONS):
        raise UserError(f"use first must be from 1 to {len(DIRECTIONS)} directions, not {use_first}")
    clips = (position % CLIP + np.arange(count)) // CLIP
    chance = uniforms(seed, position // CLIP, count // CLIP + 2, 3)[clips]
    return chance[:, :2] * size, (chance[:, 2] * use_first).astype(int)


def directions(seed: int, position: int, count: int, use_first: int = len(DIRECTIONS)) -> np.ndarray:
    """The direction of the clip that each of `count` frames from `position` on belongs to."""
    return DIRECTIONS[plan(seed, position, count, 1, use_first)[1]]


def film(
    position: int, origins: np.ndarray, ways: np.ndarray, size: int, shapes: np.ndarray | None = None
) -> np.ndarray:
    """The boolean frames of a `plan`: of bars that move broadside, or of one shape, or of several in turn."""
    clips, age = np.divmod(position + np.arange(len(ways)), CLIP)
    heading = DIRECTIONS[ways]
    # Rounded, or a shape that starts on a pixel's edge would be tipped over it by the error in a sine.
    centres = origins + age[:, None] * np.stack([-np.sin(heading), np.cos(heading)], axis=1).round(12)
    if shapes is None:
        frames = draw_bars(size, centres, heading + np.pi / 2, BAR_LENGTH, BAR_WIDTH)
    else:
        shapes = shapes.reshape(-1, *shapes.shape[-2:])
        frame, *within = np.nonzero(shapes[clips % len(shapes)] > 0)
        rows, columns = ((centres[frame].T // 1).astype(int) + within) % size
        frames = np.zeros((len(ways), size, size), bool)
        frames[frame, rows, columns] = True
    frames[age >= MOVING] = False
    return frames


def movie(
    seed: int,
    position: int,
    count: int,
    size: int,
    use_first: int = len(DIRECTIONS),
    shapes: np.ndarray | None = None,
) -> np.ndarray:
    """`count` frames from `position` on, each clip in a random place and direction."""
    return film(position, *plan(seed, position, count, size, use_first), size, shapes)
