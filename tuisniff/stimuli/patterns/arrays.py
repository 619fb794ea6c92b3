"""Patterns as numbers: NumPy files, and the folding and scaling that tables share with them."""

from math import isqrt
from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Size
from tuisniff.stimuli.patterns.sets import Patterns, check_extent, numbered


def read_array(path: Path, size: Size | None) -> Patterns:
    try:
        array = np.lib.format.open_memmap(path, "r")  # reads the header alone, and never unpickles
    except OSError:
        raise
    except Exception:  # a damaged header fails in many ways
        raise UserError("it is empty, truncated or not a NumPy array of numbers") from None
    if array.dtype.kind not in "biuf" or not 1 <= array.ndim <= 3:
        raise UserError(f"expected numbers as (count, height, width), not {array.dtype} as {array.shape}")
    if array.ndim == 3:
        shape = array.shape[1:]
        if size and shape != size[::-1]:
            raise UserError(f"its patterns are {shape[1]}x{shape[0]}, not {size[0]}x{size[1]}")
    elif array.ndim == 2 and not folds(array.shape[1], size) and size in (None, array.shape[::-1]):
        shape = array.shape
    else:
        shape = folded(array.shape[-1], size)
    check_extent(array.size // max(1, shape[0] * shape[1]), *shape)
    with np.errstate(over="ignore"):
        values = np.array(array, np.float32, order="C").reshape(-1, *shape)
    if not np.isfinite(values).all():
        raise UserError("some of its values are not finite numbers")
    ready = -1 <= values.min() < 0 and values.max() <= 1
    return Patterns(values if ready else stretch(values), numbered(len(values)))


def folds(length: int, size: Size | None) -> bool:
    return length == (size[0] * size[1] if size else max(1, isqrt(length)) ** 2)


def folded(length: int, size: Size | None) -> tuple[int, int]:
    """The (height, width) of a pattern that comes as one row of `length` values."""
    if folds(length, size):
        return (size[1], size[0]) if size else (isqrt(length), isqrt(length))
    if size:
        raise UserError(f"a row has {length} values, but {size[0]}x{size[1]} needs {size[0] * size[1]}")
    raise UserError(f"a row's {length} values make no square; give a size, or head a column of names 'label'")


def stretch(values: np.ndarray) -> np.ndarray:
    """Scale in place, so that the lowest value is white and the highest black."""
    low = float(values.min())
    high = float(values.max())
    if low == high:
        values[:] = 1 if high > 0 else -1
    else:
        values -= (low + high) / 2
        np.divide(values, np.float64(high - low) / 2, out=values)
    return np.clip(values, -1, 1, out=values)
