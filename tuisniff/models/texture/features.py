"""A picture as a sheet of places, each with its colour and the strength of its edges and lines."""

from functools import lru_cache

import numpy as np

STEPS = ((0, 1), (1, 1), (1, 0), (1, -1))  # the directions in which edges are sought
EDGES = 2 * len(STEPS)  # a sheet's last channels: each direction at a fine scale, then at a coarse one
DARK = 0.05  # added before the logarithm, so that the grain of shadows is not magnified


def describe(picture: np.ndarray) -> np.ndarray:
    """From (height, width, colours), where white is 1, to (channels, height / 4, width / 4)."""
    light = np.log(np.maximum(np.moveaxis(picture, -1, 0), -0.8 * DARK, dtype=np.float32, order="C") + DARK)
    grey = light.mean(0)
    return halve(np.concatenate([halve(light), halve(_edges(grey)), _edges(halve(grey))]))


def blur(planes: np.ndarray, width: float = 1, stride: int = 1) -> np.ndarray:
    """A Gaussian blur of the last two axes."""
    return _bell(planes.shape[-2], width, stride) @ planes @ _bell(planes.shape[-1], width, stride).T


def halve(planes: np.ndarray) -> np.ndarray:
    return blur(planes, stride=2)


def _edges(grey: np.ndarray) -> np.ndarray:
    """The squared slope plus the squared curvature, in each direction."""
    grey = blur(grey, 0.8)
    padded = np.pad(grey, 1, "edge")
    (height, width) = grey.shape
    energies = np.empty((len(STEPS), height, width), np.float32)
    for energy, (down, across) in zip(energies, STEPS, strict=True):
        ahead = padded[1 + down :, 1 + across :][:height, :width]
        behind = padded[1 - down :, 1 - across :][:height, :width]
        energy[:] = (ahead - behind) ** 2 + (ahead + behind - 2 * grey) ** 2
    return energies


@lru_cache(32)
def _bell(length: int, width: float, stride: int) -> np.ndarray:
    count = -(-length // stride)
    centres = (np.arange(count) + 0.5) * length / count - 0.5
    distance = np.abs(centres[:, None] - np.arange(length)) / width
    weights = np.where(distance <= 4, np.exp(-0.5 * distance**2), 0)
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)
