"""Faults to plant on good pictures, to learn whether a detector would see one."""

import numpy as np

from tuisniff.stimuli.chance import uniforms

OPACITY = 0.6
# Length and width, as shares of the side of a square picture. Each is plain to the eye.
BLEMISHES = {"scratch": (0.3, 0.012), "spot": (0.07, 0.07), "stain": (0.2, 0.12)}


def blemish(kind: str, shape: tuple[int, ...], seed: int, number: int) -> np.ndarray:
    """A fault as ink, from 0 to 1 at each pixel. Its place and angle depend on its number."""
    down, across, turn = uniforms(seed, number, 1, 3, channel=5)[0]
    rows = (np.arange(shape[0]) - (0.15 + 0.7 * down) * (shape[0] - 1))[:, None]
    columns = np.arange(shape[1]) - (0.15 + 0.7 * across) * (shape[1] - 1)
    sine = np.sin(np.pi * turn)
    cosine = np.cos(np.pi * turn)
    length, width = np.maximum(np.multiply(BLEMISHES[kind], np.sqrt(shape[0] * shape[1])), 2) / 2
    reach = ((rows * sine + columns * cosine) / length) ** 2 + ((rows * cosine - columns * sine) / width) ** 2
    return np.exp(-np.minimum(reach**2, 50)).astype(np.float32)


def marked(picture: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """A (height, width, colours) picture with a mark: black if what is under it is light, or white."""
    under = (picture.mean(-1) * ink).sum() / max(ink.sum(), 1e-9)
    return (picture + OPACITY * ink[..., None] * ((0 if under > 0.5 else 1) - picture)).astype(np.float32)


def planted(picture: np.ndarray, seed: int, number: int) -> tuple[np.ndarray, np.ndarray]:
    """A picture with each kind of blemish in turn, and the ink that made it."""
    ink = blemish(list(BLEMISHES)[number % len(BLEMISHES)], picture.shape, seed, number)
    return marked(picture, ink), ink
