"""Turns a picture into a sheet: a grid of places, each with its colour and the strength of its edges.

The texture layer, which finds defects in pictures, works on these features. A place stands for 4 x 4 pixels.
"""

from functools import lru_cache
from math import ceil

import numpy as np

DIRECTIONS = ((0, 1), (1, 1), (1, 0), (1, -1))  # (down, across), in which edges are sought
EDGES = 2 * len(DIRECTIONS)  # a sheet's last channels: each direction at a fine scale, then at a coarse one
DARK = 0.05  # added before the logarithm, so that the grain of shadows is not magnified


def describe(picture: np.ndarray) -> np.ndarray:
    """Turn (height, width, colours), where white is 1, into a sheet: (channels, height / 4, width / 4)."""
    colours = np.moveaxis(picture, -1, 0)
    colours = np.maximum(colours, -0.8 * DARK, dtype=np.float32, order="C")  # so that each has a logarithm
    light = np.log(colours + DARK)
    grey = light.mean(axis=0)
    fine_edges = halve(_edges(grey))
    coarse_edges = _edges(halve(grey))
    return halve(np.concatenate([halve(light), fine_edges, coarse_edges]))


def blur(planes: np.ndarray, width: float = 1, stride: int = 1) -> np.ndarray:
    """Blur the last two axes by a Gaussian whose deviation is `width`, and shrink them by `stride`."""
    down = _gaussian_matrix(planes.shape[-2], width, stride)
    across = _gaussian_matrix(planes.shape[-1], width, stride)
    return down @ planes @ across.T


def halve(planes: np.ndarray) -> np.ndarray:
    """Blur the last two axes, and halve their lengths."""
    return blur(planes, stride=2)


def _edges(grey: np.ndarray) -> np.ndarray:
    """Return the strength of edges, (directions, height, width): the squared slope plus squared curvature."""
    grey = blur(grey, 0.8)
    padded = np.pad(grey, 1, "edge")
    height, width = grey.shape
    energies = np.empty((len(DIRECTIONS), height, width), np.float32)
    for energy, (down, across) in zip(energies, DIRECTIONS, strict=True):
        ahead = padded[1 + down :, 1 + across :][:height, :width]
        behind = padded[1 - down :, 1 - across :][:height, :width]
        energy[:] = (ahead - behind) ** 2 + (ahead + behind - 2 * grey) ** 2
    return energies


@lru_cache(32)
def _gaussian_matrix(length: int, width: float, stride: int) -> np.ndarray:
    """Return the matrix that blurs a line of `length` values and shrinks it by `stride`."""
    count = ceil(length / stride)
    centres = (np.arange(count) + 0.5) * length / count - 0.5
    distance = np.abs(centres[:, None] - np.arange(length)) / width  # in deviations
    weights = np.where(distance <= 4, np.exp(-0.5 * distance**2), 0)
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)
