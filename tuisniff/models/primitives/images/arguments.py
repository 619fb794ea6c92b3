"""Checking what a rule passes to a kernel, which checks nothing itself."""

from math import inf

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen


def as_image(
    values: ArrayLike, name: str, shape: tuple[int, ...] | None = None, dtype: DTypeLike = np.float32
) -> np.ndarray:
    """A contiguous, read-only view or copy. A kernel is compiled again for any other kind of array."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise UserError(f"{name} must be real numbers, not {array.dtype}")
    if shape is not None and array.shape != shape:
        raise UserError(f"{name} must have shape {shape}, not {array.shape}")
    if array.ndim != 2 or not array.size:
        raise UserError(f"{name} must have a height and a width, not shape {array.shape}")
    return frozen(np.ascontiguousarray(array, dtype).view())


def as_number(value: object, name: str, low: float = -inf, high: float = inf) -> float:
    if not isinstance(value, int | float | np.integer | np.floating):
        raise UserError(f"{name} must be one number, not a {type(value).__name__}")
    if not low <= value <= high:
        raise UserError(f"{name} must be from {low:g} to {high:g}, not {value:g}")
    return float(value)
