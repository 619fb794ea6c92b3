"""Draws artificial faults on good pictures, to test whether an anomaly detector would see one.

A fault is drawn as ink: a (height, width) array of how strongly each pixel is covered, from 0 to 1. A picture
is (height, width, colours), from 0 (black) to 1 (white).
"""

import numpy as np

from tuisniff.stimuli.randomness import uniforms

OPACITY = 0.6
SMALLEST = 2  # pixels, in length or width
_CHANNEL = 5  # keeps these random numbers independent of others from the same seed
# Length and width, as shares of the side of a square picture. Each is plain to the eye.
BLEMISHES = {"scratch": (0.3, 0.012), "spot": (0.07, 0.07), "stain": (0.2, 0.12)}


def blemish(kind: str, shape: tuple[int, ...], seed: int, number: int) -> np.ndarray:
    """Draw a fault as an ellipse of ink, from 0 to 1 at each pixel. Its number sets its place and angle."""
    # Three numbers in [0, 1), which depend only on the seed and on `number`.
    down, across, turn = uniforms(seed, number, count=1, width=3, channel=_CHANNEL)[0]
    centre_row = (0.15 + 0.7 * down) * (shape[0] - 1)  # away from the edges
    centre_column = (0.15 + 0.7 * across) * (shape[1] - 1)
    rows = (np.arange(shape[0]) - centre_row)[:, None]
    columns = np.arange(shape[1]) - centre_column
    sine = np.sin(np.pi * turn)
    cosine = np.cos(np.pi * turn)
    side = np.sqrt(shape[0] * shape[1])
    half_length, half_width = np.maximum(np.multiply(BLEMISHES[kind], side), SMALLEST) / 2
    lengthways = (rows * sine + columns * cosine) / half_length
    sideways = (rows * cosine - columns * sine) / half_width
    squared_distance = lengthways**2 + sideways**2  # 1 on the ellipse's edge
    return np.exp(-np.minimum(squared_distance**2, 50)).astype(np.float32)


def marked(picture: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """Paint ink on a (height, width, colours) picture: black if what is under it is light, or else white."""
    brightness_under_ink = (picture.mean(-1) * ink).sum() / max(ink.sum(), 1e-9)
    shade = 0 if brightness_under_ink > 0.5 else 1
    return (picture + OPACITY * ink[..., None] * (shade - picture)).astype(np.float32)


def planted(picture: np.ndarray, seed: int, number: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the picture with one blemish, and the ink that made it. Successive numbers take each kind."""
    kinds = list(BLEMISHES)
    ink = blemish(kinds[number % len(kinds)], picture.shape, seed, number)
    return marked(picture, ink), ink
