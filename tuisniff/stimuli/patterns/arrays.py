"""Reads patterns from NumPy files. Tables share its shaping of rows into pictures, and its scaling.

A pattern is a small grey picture, from -1 (white) to 1 (black), and `Patterns` is a set of them with a name
each. A `size` is the (width, height) that the user asked for, or None.
"""

from math import isqrt
from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Size
from tuisniff.stimuli.patterns.sets import Patterns, check_extent, numbered


def read_array(path: Path, size: Size | None) -> Patterns:
    """Read a .npy file of pictures."""
    try:
        array = np.lib.format.open_memmap(path, "r")  # reads the header alone, and never unpickles
    except OSError:
        raise
    except Exception:  # a damaged header fails in many ways
        raise UserError("it is empty, truncated or not a NumPy array of numbers") from None
    return as_pictures(array, size)


def as_pictures(array: np.ndarray, size: Size | None) -> Patterns:
    """Copy an array's values, stretched from -1 to 1 unless they are on that scale already."""
    if array.dtype.kind not in "biuf" or not 1 <= array.ndim <= 3:
        raise UserError(f"expected numbers as (count, height, width), not {array.dtype} as {array.shape}")
    height, width = _shape_of_patterns_in(array, size)
    check_extent(array.size // max(1, height * width), height, width)  # refuses none, too many or too large
    with np.errstate(over="ignore"):
        values = np.array(array, np.float32, order="C").reshape(-1, height, width)
    if not np.isfinite(values).all():
        raise UserError("some of its values are not finite numbers")
    already_scaled = -1 <= values.min() < 0 and values.max() <= 1
    if already_scaled:
        return Patterns(values, numbered(len(values)), ends=(-1, 1))
    ends = float(values.min()), float(values.max())
    return Patterns(stretch_contrast(values), numbered(len(values)), ends=ends)


def _shape_of_patterns_in(array: np.ndarray, size: Size | None) -> tuple[int, int]:
    """Return the (height, width) of one pattern in the array.

    In a 2-D array, each row is a pattern if its length fits one. Otherwise the whole array is one pattern.
    """
    if array.ndim == 3:
        _, height, width = array.shape
        if size and size != (width, height):
            raise UserError(f"its patterns are {width}x{height}, not {size[0]}x{size[1]}")
        return height, width
    if array.ndim == 2:
        height, width = array.shape
        if not fills_a_pattern(width, size) and size in (None, (width, height)):
            return height, width
    return pattern_shape(array.shape[-1], size)


def fills_a_pattern(length: int, size: Size | None) -> bool:
    """Whether so many values make a pattern of that size or, with no size, a square."""
    if size:
        width, height = size
        return length == width * height
    return length > 0 and isqrt(length) ** 2 == length


def pattern_shape(length: int, size: Size | None) -> tuple[int, int]:
    """Return the (height, width) of a pattern that comes as one row of `length` values."""
    if size:
        width, height = size
        if not fills_a_pattern(length, size):
            raise UserError(f"a row has {length} values, but {width}x{height} needs {width * height}")
        return height, width
    if not fills_a_pattern(length, None):
        raise UserError(
            f"a row's {length} values make no square; give a size, or head a column of names 'label'"
        )
    side = isqrt(length)
    return side, side


def stretch_contrast(values: np.ndarray) -> np.ndarray:
    """Scale in place, so that the lowest value is white (-1) and the highest black (1)."""
    low = float(values.min())
    high = float(values.max())
    if low == high:
        values[:] = 1 if high > 0 else -1
    else:
        values -= (low + high) / 2
        np.divide(values, np.float64(high - low) / 2, out=values)
    return np.clip(values, -1, 1, out=values)
