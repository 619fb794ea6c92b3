"""Turns a real movie into frames of edges, which is what a network of spiking neurons can be shown.

Footage is (frames, height, width) bytes of brightness. All the arithmetic is exact, so that a saved run
replays alike on any machine.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import fingerprint, frozen

FAINTEST = 0.3  # the least contrast of an edge, as a share of a typical frame's greatest
MOST_LIT = 0.15  # the share of pixels above which only the stronger edges are kept
MOST_MOVING = 0.05  # the same, for the fainter edges that are lit because they move
STILL = 0.1  # the quantile, over time, of a pixel's contrast that is taken for the still background's
FLICKER = 0.05  # of the greatest contrast; a smaller change is noise
HELD_OUT = 5  # the last of so many equal parts of a movie is never learned from
CHUNK = 256  # frames that are resized at once


class EdgeMovie(NamedTuple):
    """A movie in the middle of square frames. The arrays are (frames, size, size)."""

    greys: np.ndarray  # bytes
    edges: np.ndarray  # booleans
    repeats: bool = False  # whether most held-out frames are also among those that are learned from

    @property
    def held_out(self) -> np.ndarray:
        """The numbers of the last frames, which are kept for testing, since the movie comes round again."""
        count = len(self.edges)
        return np.arange(count - max(count // HELD_OUT, 1), count)

    def is_held_out(self, positions: np.ndarray) -> np.ndarray:
        """Tell which frames must not be learned from. A position counts frames, round and round the movie."""
        return np.asarray(positions % len(self.edges) >= self.held_out[0])

    def at(self, positions: np.ndarray) -> np.ndarray:
        """Return the edges at some positions."""
        return self.edges[positions % len(self.edges)]


def runs(flags: np.ndarray) -> list[tuple[bool, slice]]:
    """Split a row of booleans into runs that are alike, and return each run's value and its slice."""
    changes = (np.flatnonzero(np.diff(flags)) + 1).tolist()
    return [(bool(flags[start]), slice(start, stop)) for start, stop in pairwise([0, *changes, len(flags)])]


_latest: dict[tuple[str, int, bool], EdgeMovie] = {}  # a lab is rebuilt often, on the same footage


def edge_movie(footage: np.ndarray, size: int, thin: bool = False) -> EdgeMovie:
    """Fit footage into frames of `size`, and light both sides of each edge or, if `thin`, one side."""
    if footage.ndim != 3 or footage.dtype != np.uint8 or not footage.size:
        raise UserError("the saved movie is not one")
    key = fingerprint(footage), size, thin
    movie = _latest.get(key)
    if movie is None:
        greys = _resized(footage, size)
        movie = EdgeMovie(_centred(greys, size), _centred(_edges(greys, thin), size))
        movie = movie._replace(repeats=_repeats(movie))
        _latest.clear()
        _latest[key] = movie
    return movie


def _repeats(movie: EdgeMovie) -> bool:
    frames = [frame.tobytes() for frame in movie.edges]
    learned = set(frames[: movie.held_out[0]])
    return 2 * sum(frames[number] in learned for number in movie.held_out) > len(movie.held_out)


def _resized(footage: np.ndarray, size: int) -> np.ndarray:
    """Scale frames so that their longer side is `size`. Each new pixel is the mean of the area under it."""
    _, height, width = footage.shape
    scale = size / max(height, width)
    rows = _overlaps(height, max(round(height * scale), 1))
    columns = _overlaps(width, max(round(width * scale), 1))
    chunks = [footage[start : start + CHUNK] for start in range(0, len(footage), CHUNK)]
    return np.concatenate(
        [(rows @ chunk @ columns.T // (height * width)).astype(np.uint8) for chunk in chunks]
    )


def _overlaps(old: int, new: int) -> np.ndarray:
    """Return (new, old): how much of each old pixel lies under each new one, out of `old` in all."""
    new_starts = np.arange(new)[:, None] * old
    old_starts = np.arange(old) * new
    overlaps = np.minimum(new_starts + old, old_starts + new) - np.maximum(new_starts, old_starts)
    return overlaps.clip(0).astype(float)


def _edges(greys: np.ndarray, thin: bool) -> np.ndarray:
    """Light each pixel that differs enough from a neighbour. One level serves the whole movie."""
    padded = np.pad(greys, ((0, 0), (1, 1), (1, 1)), "edge")
    neighbours = [greys, padded[:, :-2, 1:-1], padded[:, 2:, 1:-1], padded[:, 1:-1, :-2], padded[:, 1:-1, 2:]]
    darker_by = np.maximum.reduce(neighbours) - greys
    lighter_by = greys - np.minimum.reduce(neighbours)
    if not thin:
        contrast = np.maximum(darker_by, lighter_by)
    elif greys.mean() > np.median(
        greys
    ):  # the figure is lighter than the ground, and it is the one to outline
        contrast = lighter_by
    else:
        contrast = darker_by

    if not contrast.any():
        return np.zeros(greys.shape, bool)
    edges = contrast >= _level(contrast, MOST_LIT)
    # Still edges, such as a black border, must not outshine all that moves.
    still = np.quantile(contrast[:: len(contrast) // CHUNK + 1], STILL, axis=0, method="lower")
    moving = np.maximum(contrast, still) - still
    if moving.any():
        edges |= moving >= max(_level(moving, MOST_MOVING), FLICKER * contrast.max())
    return edges


def _level(contrast: np.ndarray, most_lit: float) -> float:
    """Return the contrast that makes an edge. It is raised if that would light over a share `most_lit`."""
    greatest = contrast.max(axis=(1, 2))
    faintest = FAINTEST * np.median(greatest[greatest > 0])
    return float(max(faintest, np.quantile(contrast, 1 - most_lit, method="higher")))


def _centred(frames: np.ndarray, size: int) -> np.ndarray:
    """Return read-only square frames, with these in their middle."""
    spare = [size - side for side in frames.shape[1:]]
    return frozen(np.pad(frames, [(0, 0), *((gap // 2, gap - gap // 2) for gap in spare)]))
