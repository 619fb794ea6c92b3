"""Operations on a whole image, of shape (height, width). Each image that they return is new, and float32."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.models.learner import kernels
from tuisniff.models.primitives.images.arguments import as_image, as_number

KERNELS = "primitives.images.filter_kernels"
WIDEST = 1000  # pixels, of a blur


def rms(image: ArrayLike) -> float:
    """The root mean square. No square overflows or vanishes, however large or small the numbers are."""
    return kernels(KERNELS).rms(as_image(image, "the image", dtype=np.float64).ravel())


def scaled(image: ArrayLike, unit: float) -> np.ndarray:
    """`image / unit`, held within a million either way so that it can be squared. A unit of 0 gives zeros."""
    return kernels(KERNELS).scaled(
        as_image(image, "the image", dtype=np.float64), as_number(unit, "the unit")
    )


def smooth(image: ArrayLike, width: float) -> np.ndarray:
    """A Gaussian blur, whose standard deviation is `width` pixels. The image is 0 beyond its edges."""
    bell = _bell(as_number(width, "the width of a blur", 0, WIDEST))
    return kernels(KERNELS).convolve(as_image(image, "the image"), bell)


def shrink(image: ArrayLike, share: float, floor: float = 0) -> np.ndarray:
    """Move every pixel a `share` of the way to the mean of them all, and add `floor`."""
    pixels = as_image(image, "the image")
    kept = 1 - np.float32(as_number(share, "the share"))
    mean = np.float32(np.add.reduce(pixels, None, np.float64) / pixels.size)
    return kept * pixels + (np.float32(share) * mean + np.float32(as_number(floor, "the floor")))


@lru_cache(16)
def _bell(width: float) -> np.ndarray:
    reach = round(3 * width)
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (width or 1)) ** 2)
    return (bell / bell.sum()).astype(np.float32)
