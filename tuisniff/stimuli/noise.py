"""The Pattern Sniffer's noise."""

import numpy as np


def degrade(patterns: np.ndarray, level: float, uniforms: np.ndarray) -> np.ndarray:
    """Add the Pattern Sniffer's noise, which moves each pixel by up to `2 * level` either way.

    `uniforms` has a number in [0, 1) for each pixel.
    """
    noisy = uniforms.astype(np.float32)
    noisy -= 0.5
    noisy *= 4 * level
    noisy += patterns
    return np.clip(noisy, -1, 1, out=noisy)
