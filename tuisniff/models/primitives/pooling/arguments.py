"""Checking what a rule hands to a primitive, since kernels check nothing."""

from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.models.primitives.pooling.compiled import UPPER

BOOL = np.dtype(bool)


def as_mask(value: Any, shape: tuple[int, ...], name: str) -> np.ndarray:
    """`value` as contiguous booleans. Numbers will do if each is 0 or 1."""
    array = np.asarray(value, order="C")
    if array.shape != shape:
        raise UserError(f"{name} must be a mask of shape {shape}, True where on; it has shape {array.shape}")
    if array.dtype is BOOL:
        return array
    if array.dtype.kind not in "biuf" or not ((array == 0) | (array == 1)).all():
        raise UserError(f"{name} must be a mask, of True and False; compare it with something, as in x > 0")
    return array.astype(bool)


def as_numbers(value: Any, shape: tuple[int, ...], dtype: type, name: str) -> np.ndarray:
    """A contiguous copy of `value`. One number, or one for each column, is repeated to fill `shape`."""
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise UserError(f"{name} must be real numbers, not {type(value).__name__} of {array.dtype}")
    if array.shape == shape:
        return array.astype(dtype, "C")
    if array.shape not in ((), shape[-1:]):
        raise UserError(f"{name} must have shape {shape}; it has shape {array.shape}")
    filled: np.ndarray = np.empty(shape, dtype)
    filled[...] = array
    return filled


def as_amounts(value: Any, shape: tuple[int, ...], name: str) -> np.ndarray:
    """`value` as finite float32 numbers of `shape`, in a copy that cannot be changed."""
    amounts = as_numbers(value, shape, np.float32, name)
    if not UPPER.is_finite(amounts.ravel()):
        raise not_finite(name)
    amounts.setflags(write=False)
    return amounts


def as_share(value: Any, name: str) -> float:
    if not 0 <= value <= 1:
        raise UserError(f"{name} must be from 0 to 1, not {value}")
    return float(value)


def as_count(value: Any, most: int) -> int:
    if not (value >= 0 and value % 1 == 0):
        raise UserError(f"count must be a whole number, 0 or more, not {value}; round it")
    return int(min(value, most))


def not_finite(name: str) -> UserError:
    return UserError(f"{name} has become NaN or infinite")
