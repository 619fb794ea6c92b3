"""Draws the inputs of an orientation sheet: random lines, or the edges of a photograph.

The sheet is a grid of nodes that learn to prefer lines at different angles, and so grow a map of angles. It
is shown one frame at each step. Frames are boolean and wrap round at their sides. Angles are in radians,
anticlockwise from horizontal as seen on the screen; places are (row, column).

The setting "use first" limits the lines to the first so many of `ANGLES`. `uniforms(seed, step, count, width,
channel)` gives `width` numbers in [0, 1) for each of `count` steps, and they depend only on the seed, the
channel and the step's number.
"""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.stimuli.randomness import uniforms

WIDTH = 3  # pixels
LENGTH = 0.75  # of the frame's side
ANGLES = frozen(np.radians([90, 0, 45, 135, 22.5, 112.5, 67.5, 157.5]))  # in the order of "use first"
ANY_ANGLE = len(ANGLES) + 1  # the "use first" that sets no limit
# In pixels. Finer or shorter edges are texture, which is too crowded and crooked to grow a map.
CANVAS = 1024
EDGE_BLUR = 5
SHORTEST_EDGE = 90
MAX_PHOTOGRAPH = 2**25  # pixels
_PLACES, _NOISE, _NOISE_TABLES = range(3)  # channels of the random stream


class NoLongEdges(UserError):
    """A photograph holds nothing that a sheet could learn."""


def line_angles(seed: int, step: int, count: int, use_first: int = ANY_ANGLE) -> np.ndarray:
    """Return the angle of the line that `random_lines` shows at each step."""
    if not 1 <= use_first <= ANY_ANGLE:
        raise UserError(f"use first must be from 1 to {ANY_ANGLE} (any angle), not {use_first}")
    draws = uniforms(seed, step, count, width=3, channel=_PLACES)[:, 2]  # the first two place the line
    if use_first == ANY_ANGLE:
        return draws * np.pi
    return ANGLES[(draws * use_first).astype(int)]


def random_lines(seed: int, step: int, count: int, size: int, use_first: int = ANY_ANGLE) -> np.ndarray:
    """Draw one line at a random place for each of `count` steps from `step` on, (count, size, size)."""
    centres = uniforms(seed, step, count, width=3, channel=_PLACES)[:, :2] * size
    return draw_bars(size, centres, line_angles(seed, step, count, use_first), LENGTH * size, WIDTH)


def central_line(size: int, angle: float) -> np.ndarray:
    """Draw one frame, with a line through its middle."""
    return draw_bars(size, np.full((1, 2), size // 2), np.array([angle]), LENGTH * size, WIDTH)[0]


def draw_bars(size: int, centres: np.ndarray, angles: np.ndarray, length: float, width: float) -> np.ndarray:
    """Draw a frame for each centre and angle, lit at the pixels whose own centres lie inside the bar.

    It walks along the axis that the bar is nearer to, which is the major one, and at each stop tries only
    the few pixels across the bar.
    """
    down = -np.sin(angles)
    right = np.cos(angles)
    steep = np.abs(down) > np.abs(right)
    slope = (np.where(steep, right, down) / np.where(steep, down, right)).astype(np.float32)[:, None]
    centre_major, centre_minor = np.where(steep, centres.T, centres.T[::-1]).astype(np.float32)[:, :, None]
    stretch = np.sqrt(1 + slope**2)  # the bar's length for each pixel along the major axis

    reach = int(np.hypot(length, width) / 2) + 1
    major = np.floor(centre_major) + np.arange(-reach, reach + 1, dtype=np.float32)  # (bars, stops)
    midline = centre_minor + slope * (major - centre_major)
    tries = np.arange(np.ceil(width * 2**0.5), dtype=np.float32)[:, None, None]
    minor = np.ceil(midline - width / 2 * stretch) + tries  # (tries, bars, stops)
    inside = minor < midline + width / 2 * stretch
    inside &= np.abs(major - centre_major + slope * (minor - centre_minor)) <= length / 2 * stretch

    def flat_offsets(coordinates: np.ndarray, stride: np.ndarray) -> np.ndarray:
        """Wrap coordinates round the frame, and multiply them by each bar's stride in a flattened frame."""
        wrapped = coordinates - size * np.floor(coordinates / size)
        return (wrapped * stride.astype(np.float32)[:, None]).astype(int)

    frame_starts = np.arange(len(angles))[:, None] * size**2
    pixels = flat_offsets(minor, np.where(steep, 1, size))
    pixels += flat_offsets(major, np.where(steep, size, 1)) + frame_starts
    frames = np.zeros((len(angles), size, size), bool)
    frames.reshape(-1)[pixels[inside]] = True
    return frames


def scatter(frames: np.ndarray, level: float, seed: int, step: int) -> np.ndarray:
    """Add noise: each lit pixel jumps to a random place with probability `level`. `frames` starts at `step`.

    The amount of ink stays about the same, so noise costs a learner no time, and at 1 no shape is left.
    """
    if level == 0:
        return frames
    area = frames.shape[1] * frames.shape[2]
    draws, destinations = _noise_tables(seed, area)
    shifts = (uniforms(seed, step, len(frames), width=2, channel=_NOISE) * (len(draws) - area)).astype(int)
    draw_shifts, destination_shifts = shifts.T
    noisy = frames.astype(bool, order="C")
    lit = np.flatnonzero(noisy)
    frame = lit // area
    pixel = lit - frame * area
    jumps = np.flatnonzero(draws[draw_shifts[frame] + pixel] < level)
    frame = frame[jumps]
    pixel = pixel[jumps]
    noisy.reshape(-1)[lit[jumps]] = False
    noisy.reshape(-1)[frame * area + destinations[destination_shifts[frame] + pixel]] = True
    return noisy


@lru_cache(maxsize=4)
def _noise_tables(seed: int, area: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a table of random numbers in [0, 1), and one of random indices into a frame of `area` pixels.

    Each step reads them at its own shifts, which is far quicker than a random number for every pixel.
    """
    draws, places = uniforms(seed, step=0, count=area + 2**14, width=2, channel=_NOISE_TABLES).T
    return draws.astype(np.float32), (places * area).astype(np.int32)


def find_edges(photograph: ArrayLike) -> np.ndarray:
    """Return the long, strong edges of a grey image, as lines `WIDTH` wide on a canvas `CANVAS` long.

    They say where brightness changes, but not in which direction: that is for the sheet to find out.
    """
    from scipy import ndimage

    edges = _steepest_pixels(_on_canvas(photograph))
    pieces, _ = ndimage.label(edges, np.ones((3, 3)))
    is_long = np.bincount(pieces.reshape(-1)) >= SHORTEST_EDGE
    edges &= is_long[pieces]
    if not edges.any():
        raise NoLongEdges("the photograph has no long edges; choose one with clear outlines")
    return frozen(ndimage.binary_dilation(edges, iterations=WIDTH // 2))


def _on_canvas(photograph: ArrayLike) -> np.ndarray:
    """Check a grey image, scale its values from 0 to 1, and resize its longer side to `CANVAS`."""
    from PIL import Image

    image = np.asarray(photograph)
    if image.ndim != 2 or not 0 < image.size <= MAX_PHOTOGRAPH or image.dtype.kind not in "biuf":
        raise UserError(f"a photograph must be a 2-D array of 1 to {MAX_PHOTOGRAPH:,} grey levels")
    darkest = float(image.min())
    lightest = float(image.max())
    if not np.isfinite(lightest - darkest):
        raise UserError("every grey level of a photograph must be a finite number")
    contrast = lightest - darkest if lightest > darkest else 1
    grey = Image.fromarray(((image - darkest) / contrast).astype(np.float32))
    width, height = (max(1, side * CANVAS // max(grey.size)) for side in grey.size)
    return np.asarray(grey.resize((width, height), Image.Resampling.BICUBIC))


def _steepest_pixels(image: np.ndarray) -> np.ndarray:
    """Mark where brightness changes steeply, and more so than just uphill and downhill, as Canny does."""
    from scipy import ndimage

    gradient = np.array([ndimage.gaussian_filter(image, EDGE_BLUR, order) for order in ((1, 0), (0, 1))])
    steepness = np.hypot(*gradient)
    steep = steepness > max(np.quantile(steepness, 0.85), steepness.max() / 20)
    places = np.argwhere(steep).T
    uphill = gradient[:, steep] / steepness[steep]
    above = ndimage.map_coordinates(steepness, places + uphill, order=1)
    below = ndimage.map_coordinates(steepness, places - uphill, order=1)
    steepest = np.zeros_like(steep)
    steepest[steep] = steepness[steep] >= np.maximum(above, below)
    return steepest


class Views:
    """Random squares of a photograph's edges, each centred on some edge so that none is blank."""

    def __init__(self, edges: np.ndarray, size: int) -> None:
        """`edges` is a boolean image, as `find_edges` returns, and `size` is the side of a square."""
        self.size = size
        if edges.ndim != 2 or edges.dtype != bool or not edges.any():
            raise UserError("a photograph's edges must be a 2-D array of booleans, not all false")
        self._centres = np.argwhere(edges)
        self._squares = sliding_window_view(np.pad(edges, size // 2), (size, size))

    def frames(self, seed: int, step: int, count: int) -> np.ndarray:
        """Return a square for each of `count` steps from `step` on, (count, size, size)."""
        draws = uniforms(seed, step, count, width=3, channel=_PLACES)
        rows, columns = self._centres[(draws[:, 2] * len(self._centres)).astype(int)].T
        # Each is rolled round the torus at random, or the sheet would learn where its middle and sides fall.
        down, right = (draws[:, :2] * self.size).astype(int).T
        repeated = np.tile(self._squares[rows, columns], (2, 2))
        every_roll = sliding_window_view(repeated, (self.size, self.size), axis=(1, 2))
        return every_roll[np.arange(count), down, right]
