"""The loops behind `filters.py`."""

import math

import numpy as np

from tuisniff.models.jit import jit

FAR = 1e6


@jit(error_model="numpy")
def rms(values: np.ndarray) -> float:
    peak = 0.0
    for i in range(len(values)):
        peak = max(peak, abs(values[i]))
    unit = peak or 1.0
    total = 0.0
    for i in range(len(values)):
        total += (values[i] / unit) ** 2
    return peak * math.sqrt(total / len(values))


@jit(error_model="numpy")
def scaled(image: np.ndarray, unit: float) -> np.ndarray:
    result = np.zeros(image.shape, np.float32)
    if unit:
        for y in range(image.shape[0]):
            for x in range(image.shape[1]):
                result[y, x] = min(max(image[y, x] / unit, -FAR), FAR)
    return result


@jit()
def convolve(image: np.ndarray, bell: np.ndarray) -> np.ndarray:
    """Down, and then across."""
    height, width = image.shape
    reach = len(bell) // 2
    # The rows lie end to end with zeros between them, so that the second pass is one long loop.
    stride = width + reach
    down = np.zeros(height * stride + 2 * reach, np.float32)
    for y in range(height):
        out = down[y * stride + reach :]
        for source in range(max(0, y - reach), min(height, y + reach + 1)):
            weight = bell[source - y + reach]
            for x in range(width):
                out[x] += weight * image[source, x]

    across = np.zeros(height * stride, np.float32)
    for shift in range(len(bell)):
        shifted = down[shift:]
        weight = bell[shift]
        for i in range(len(across)):
            across[i] += weight * shifted[i]

    result = np.empty((height, width), np.float32)
    for y in range(height):
        row = across[y * stride :]
        for x in range(width):
            result[y, x] = row[x]
    return result
