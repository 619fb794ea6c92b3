"""Draws what a learner has learned as a PNG, which a notebook shows for it.

The picture is a grid of tiles. A tile is a small matrix, such as one neuron's weights.
"""

from io import BytesIO
from math import isqrt

import numpy as np

MAX_TILES = 400
MAX_SIDE = 640  # pixels, up to which a small picture is enlarged
LOW_COLOUR = (245, 245, 245, 255)  # white, as RGBA
HIGH_COLOUR = (0, 65, 140, 255)  # deep blue


def folded(rows: np.ndarray) -> np.ndarray:
    """Reshape each row into a tile, as near to square as its length allows."""
    length = rows.shape[-1]
    height = max(side for side in range(1, isqrt(length) + 1) if length % side == 0)
    return rows.reshape(*rows.shape[:-1], height, -1)


def png(tiles: np.ndarray) -> bytes:
    """Draw (tiles, height, width) as a grid, from white for the lowest value to deep blue for the highest."""
    from PIL import Image

    grid = _arranged(_coloured(np.asarray(tiles[:MAX_TILES], float)))
    scale = max(MAX_SIDE // max(grid.shape[:2]), 1)
    enlarged = grid.repeat(scale, axis=0).repeat(scale, axis=1)
    file = BytesIO()
    Image.fromarray(enlarged).save(file, "PNG")
    return file.getvalue()


def _coloured(tiles: np.ndarray) -> np.ndarray:
    """Return the RGBA bytes of each value, along a new last axis."""
    shares = (tiles - tiles.min()) / (np.ptp(tiles) or 1)
    channels = [np.interp(shares, (0, 1), ends) for ends in zip(LOW_COLOUR, HIGH_COLOUR, strict=True)]
    return np.stack(channels, axis=-1).astype(np.uint8)


def _arranged(tiles: np.ndarray) -> np.ndarray:
    """Join coloured tiles into one picture, about twice as wide as high, with clear gaps between them."""
    count, height, width, _ = tiles.shape
    across = round((2 * count * (height + 1) / (width + 1)) ** 0.5)
    across = min(max(across, 1), count)
    blanks = -count % across  # to fill the last row
    padded = np.pad(tiles, [(0, blanks), (0, 1), (0, 1), (0, 0)])
    rows = [np.hstack(list(padded[first : first + across])) for first in range(0, count, across)]
    return np.vstack(rows)
