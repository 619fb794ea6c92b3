"""Operations on a whole image, of shape (height, width). Each image that they return is new, and float32.

The learning rules of the error map, which finds faults in images, call these. `as_image` and `as_number`
check an argument, and name it in any error. `kernels(KERNELS)` imports the compiled loops on first use.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.models.learner import kernels
from tuisniff.models.primitives.arguments import as_image, as_number

KERNELS = "primitives.images.filter_kernels"
MAX_BLUR = 1000  # pixels


def rms(image: ArrayLike) -> float:
    """Return the root mean square. No square overflows or vanishes, however large or small the numbers."""
    pixels = as_image(image, "the image", dtype=np.float64)
    return kernels(KERNELS).rms(pixels.ravel())


def scaled(image: ArrayLike, unit: float) -> np.ndarray:
    """Return `image / unit`, clipped to a million either way so that it can be squared.

    A unit of 0 gives zeros.
    """
    pixels = as_image(image, "the image", dtype=np.float64)
    return kernels(KERNELS).scaled(pixels, as_number(unit, "the unit"))


def smooth(image: ArrayLike, width: float) -> np.ndarray:
    """Blur with a Gaussian whose standard deviation is `width` pixels. The image is 0 beyond its edges."""
    weights = _gaussian(as_number(width, "the width of a blur", 0, MAX_BLUR))
    return kernels(KERNELS).convolve(as_image(image, "the image"), weights)


def shrink(image: ArrayLike, share: float, floor: float = 0) -> np.ndarray:
    """Move every pixel a `share` of the way to the mean of them all, and add `floor`."""
    pixels = as_image(image, "the image")
    kept = 1 - np.float32(as_number(share, "the share"))
    mean = np.float32(np.add.reduce(pixels, None, np.float64) / pixels.size)
    added = np.float32(share) * mean + np.float32(as_number(floor, "the floor"))
    return kept * pixels + added


@lru_cache(16)
def _gaussian(width: float) -> np.ndarray:
    """Return the weights of a one-dimensional blur, out to three standard deviations. They sum to 1."""
    if width == 0:
        return np.ones(1, np.float32)
    reach = round(3 * width)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    return (weights / weights.sum()).astype(np.float32)
