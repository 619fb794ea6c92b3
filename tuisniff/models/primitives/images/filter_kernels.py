"""The compiled loops behind the image filters that learning rules call. An image is (height, width)."""

import math

import numpy as np

from tuisniff.models.jit import jit

LIMIT = 1e6  # small enough that a scaled pixel can be squared in float32


@jit(error_model="numpy")
def rms(values: np.ndarray) -> float:
    """Return the root mean square of a flat array. It is divided by its peak first, so nothing overflows."""
    peak = 0.0
    for i in range(len(values)):
        peak = max(peak, abs(values[i]))
    unit = peak if peak else 1.0
    total = 0.0
    for i in range(len(values)):
        total += (values[i] / unit) ** 2
    return peak * math.sqrt(total / len(values))


@jit(error_model="numpy")
def scaled(image: np.ndarray, unit: float) -> np.ndarray:
    """Return `image / unit` as float32, clipped to `LIMIT` either way, or zeros if `unit` is 0."""
    result = np.zeros(image.shape, np.float32)
    if unit:
        for y in range(image.shape[0]):
            for x in range(image.shape[1]):
                result[y, x] = min(max(image[y, x] / unit, -LIMIT), LIMIT)
    return result


@jit()
def convolve(image: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Filter an image down its columns and then along its rows, by an odd number of `weights`.

    The image is 0 beyond its edges.
    """
    height, width = image.shape
    reach = len(weights) // 2
    # The rows lie end to end with zeros between them, so that the second pass is one long loop.
    stride = width + reach
    down = np.zeros(height * stride + 2 * reach, np.float32)
    for y in range(height):
        row = down[y * stride + reach :]
        for source in range(max(0, y - reach), min(height, y + reach + 1)):
            weight = weights[source - y + reach]
            for x in range(width):
                row[x] += weight * image[source, x]

    across = np.zeros(height * stride, np.float32)
    for shift in range(len(weights)):
        shifted = down[shift:]
        weight = weights[shift]
        for i in range(len(across)):
            across[i] += weight * shifted[i]

    result = np.empty((height, width), np.float32)
    for y in range(height):
        row = across[y * stride :]
        for x in range(width):
            result[y, x] = row[x]
    return result
