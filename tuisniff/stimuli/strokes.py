"""Converts between a user's drawing and the frames that an orientation sheet is shown.

The sheet is a grid of nodes that learn the angles of lines, and a frame is a square of boolean pixels. The
pad is the coarser grid of cells on which the user draws, from -1 (blank) to 1 (full ink). A cell of the pad
is as wide as one of the sheet's lines, `WIDTH` pixels, so that a stroke looks like such a line.
"""

from functools import lru_cache

import numpy as np

from tuisniff.stimuli.lines import WIDTH

INKED = 0.45  # the ink that counts as a stroke; under a half, so that cells which touch at a corner join up


def to_frame(picture: np.ndarray, size: int) -> np.ndarray:
    """Enlarge a drawing to a boolean frame, with smooth strokes wherever it has any ink."""
    weights = _interpolation(size)
    has_ink = picture > -1
    return weights @ has_ink @ weights.T > INKED


def to_pad(frame: np.ndarray) -> np.ndarray:
    """Shrink a frame to a drawing, from -1 (blank) to 1."""
    return np.where(coarsen(frame) > INKED, 1, -1).astype(np.float32)


def coarsen(values: np.ndarray) -> np.ndarray:
    """Shrink a square array to the size of its pad, by taking the mean round each cell."""
    weights = _interpolation(len(values))
    weights = weights / weights.sum(axis=0)
    return weights.T @ values @ weights


@lru_cache(maxsize=4)
def _interpolation(size: int) -> np.ndarray:
    """Return the weights of a linear interpolation from cells to pixels along one side, (pixels, cells)."""
    cells = round(size / WIDTH)
    places = np.clip((np.arange(size) + 0.5) * cells / size - 0.5, 0, cells - 1)
    return np.maximum(1 - np.abs(places[:, None] - np.arange(cells)), 0)
