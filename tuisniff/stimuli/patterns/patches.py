"""Cuts small patches from a photograph, and filters them as a retina might."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

BLUR = 3 / 16  # of a patch's side
CONTRAST = 2  # a pixel that is half the usual distance from the patch's mean turns black or white
FAINT = 0.01  # a patch with less spread than this is mostly grain, and stays near mid grey


def cut_patches(photograph: np.ndarray, shape: tuple[int, ...], uniforms: np.ndarray) -> np.ndarray:
    """Cut a patch of (height, width) for each row of `uniforms`, whose two numbers place it down and across.

    Those numbers are in [0, 1), and the result is (patches, height, width), from -1 to 1. Each patch is
    blurred, loses its mean and has its contrast raised. From raw patches, competing neurons would learn
    shades of grey and scraps of texture instead of edges.
    """
    windows = sliding_window_view(photograph, shape)
    top, left = (uniforms * windows.shape[:2]).astype(np.intp).T
    patches = windows[top, left].astype(np.float32, copy=False)
    patches = _blur(shape[0]) @ patches @ _blur(shape[1]).T
    patches -= patches.mean(axis=(1, 2), keepdims=True)
    spread = np.abs(patches).mean(axis=(1, 2), keepdims=True)
    patches *= CONTRAST / (spread + FAINT)
    return np.clip(patches, -1, 1, out=patches)


@cache
def _blur(side: int) -> np.ndarray:
    """Return the matrix of a Gaussian blur along one side."""
    pixels = np.arange(side)
    weights = np.exp(-0.5 * ((pixels[:, None] - pixels) / (BLUR * side)) ** 2)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
