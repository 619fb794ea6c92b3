"""A learner's picture, for a notebook."""

from io import BytesIO
from math import isqrt

import numpy as np

MOST_TILES = 400
WIDTH = 640


def folded(rows: np.ndarray) -> np.ndarray:
    """Each row as a tile, as near to square as its length allows."""
    length = rows.shape[-1]
    height = max(side for side in range(1, isqrt(length) + 1) if length % side == 0)
    return rows.reshape(*rows.shape[:-1], height, -1)


def png(tiles: np.ndarray) -> bytes:
    """White is the lowest value and deep blue the highest, and the gaps are clear."""
    from PIL import Image

    tiles = np.asarray(tiles[:MOST_TILES], float)
    count, height, width = tiles.shape
    across = min(max(round((2 * count * (height + 1) / (width + 1)) ** 0.5), 1), count)
    shares = (tiles - tiles.min()) / (np.ptp(tiles) or 1)
    colours = np.stack(
        [np.interp(shares, (0, 1), ends) for ends in ((245, 0), (245, 65), (245, 140), (255, 255))], -1
    )
    padded = np.pad(colours, [(0, -count % across), (0, 1), (0, 1), (0, 0)]).astype(np.uint8)
    sheet = np.vstack([np.hstack(list(padded[first : first + across])) for first in range(0, count, across)])
    scale = max(WIDTH // max(sheet.shape[:2]), 1)
    Image.fromarray(sheet.repeat(scale, 0).repeat(scale, 1)).save(file := BytesIO(), "PNG")
    return file.getvalue()
