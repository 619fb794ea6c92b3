"""Checks and converts the arguments that a rule passes to a primitive.

A rule is a numpy class, perhaps a user's, that says how a network learns. A primitive is a heavy operation
that it calls, and that runs in a kernel: a function compiled by numba.

Kernels check nothing, not even their bounds, and are compiled again for each new type of array. So each
function here returns the one type that a kernel takes, or raises a `UserError` that calls the value `name`.
"""

from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen

BOOL = np.dtype(bool)
FLOAT32 = np.dtype(np.float32)
REAL_KINDS = "biuf"  # the `dtype.kind` of booleans, integers, unsigned integers and floats


def not_finite(name: str) -> UserError:
    """Return the error for a value called `name` that holds a NaN or an infinity."""
    return UserError(f"{name} has become NaN or infinite")


# Single numbers


def as_number(value: object, name: str, low: float = -inf, high: float = inf) -> float:
    """Return `value` as a float, if it is one number from `low` to `high`."""
    if not isinstance(value, int | float | np.integer | np.floating):
        raise UserError(f"{name} must be one number, not a {type(value).__name__}")
    if not low <= value <= high:
        raise UserError(f"{name} must be from {low:g} to {high:g}, not {value:g}")
    return float(value)


def as_share(value: Any, name: str) -> float:
    """Return `value` as a float, if it is from 0 to 1."""
    if not 0 <= value <= 1:
        raise UserError(f"{name} must be from 0 to 1, not {value}")
    return float(value)


def as_count(value: Any, most: int) -> int:
    """Return a whole number as an int, lowered to `most` if it is above that."""
    if not (value >= 0 and value % 1 == 0):
        raise UserError(f"count must be a whole number, 0 or more, not {value}; round it")
    return int(min(value, most))


# The columns and cells of a pooling layer. Its arrays are (inputs,), (columns,) or (cells, columns).


def as_mask(value: Any, name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Return `value` as contiguous booleans. Numbers are accepted if each is 0 or 1."""
    array = np.asarray(value, order="C")
    if array.shape != shape:
        raise UserError(f"{name} must be a mask of shape {shape}, True where on; it has shape {array.shape}")
    if array.dtype is BOOL:
        return array
    if array.dtype.kind not in REAL_KINDS or not ((array == 0) | (array == 1)).all():
        raise UserError(f"{name} must be a mask, of True and False; compare it with something, as in x > 0")
    return array.astype(bool)


def as_numbers(value: Any, name: str, shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """Return a contiguous copy. One number, or one for each column, is repeated to fill `shape`."""
    array = np.asarray(value)
    if array.dtype.kind not in REAL_KINDS:
        raise UserError(f"{name} must be real numbers, not {type(value).__name__} of {array.dtype}")
    if array.shape == shape:
        return array.astype(dtype, "C")
    if array.shape not in ((), shape[-1:]):
        raise UserError(f"{name} must have shape {shape}; it has shape {array.shape}")
    filled: np.ndarray = np.empty(shape, dtype)
    filled[...] = array
    return filled


# Images, and sheets: square arrays with a number for each node of a grid


def as_image(
    values: ArrayLike, name: str, shape: tuple[int, ...] | None = None, dtype: DTypeLike = np.float32
) -> np.ndarray:
    """Return a contiguous, read-only view or copy of a (height, width) array."""
    array = np.asarray(values)
    if array.dtype.kind not in REAL_KINDS:
        raise UserError(f"{name} must be real numbers, not {array.dtype}")
    if shape is not None and array.shape != shape:
        raise UserError(f"{name} must have shape {shape}, not {array.shape}")
    if array.ndim != 2 or not array.size:
        raise UserError(f"{name} must have a height and a width, not shape {array.shape}")
    return frozen(np.ascontiguousarray(array, dtype).view())


def as_sheet(values: ArrayLike, name: str, size: int | None = None) -> np.ndarray:
    """Return a contiguous float32 array of (size, size). Without a `size`, any square is accepted."""
    sheet = np.asarray(values)
    if sheet.dtype is not FLOAT32 or not sheet.flags.carray:
        if sheet.dtype.kind not in REAL_KINDS:
            found = sheet.dtype if sheet.ndim else type(values).__name__
            raise UserError(f"{name} must be an array of real numbers, not {found}")
        sheet = np.array(sheet, FLOAT32, order="C")
    if size is None:
        if sheet.ndim != 2 or not sheet.size or sheet.shape[0] != sheet.shape[1]:
            raise UserError(f"{name} must be a square array, but has shape {sheet.shape}")
    elif sheet.shape != (size, size):
        raise UserError(f"{name} must have the sheet's shape, {(size, size)}, but has {sheet.shape}")
    return sheet


# The places and features of a feature layer. It is convolutional: a feature is one of its filters, and a
# place is a position at which they are applied.


def as_array(value: Any, name: str, dtype: np.dtype) -> np.ndarray:
    """Return a contiguous, writable array of `dtype`. It is a copy only if `value` is not that already."""
    if type(value) is np.ndarray and value.dtype is dtype and value.flags.carray:
        return value
    array = np.asarray(value)
    if array.dtype.kind not in REAL_KINDS:
        raise UserError(f"{name} must be an array of real numbers, not {value!r:.40}")
    return np.array(array, dtype, order="C")


def as_table(value: Any, name: str, dtype: np.dtype, shape: tuple[int, int] | None = None) -> np.ndarray:
    """Return an array with a row for each place and a column for each feature."""
    table = as_array(value, name, dtype)
    if table.ndim != 2 or (shape and table.shape != shape):
        wanted = f", which is {shape}" if shape else ""
        raise UserError(f"{name} must have the shape (places, features){wanted}, not {table.shape}")
    return table


def per_place(value: Any, name: str, dtype: np.dtype, places: int) -> np.ndarray:
    """Return a flat array with a value for each place, given a row, a column, or one value for all."""
    array = as_array(value, name, dtype)
    if array.ndim == 0:
        return np.full(places, array)
    if len(array) != places or array.size != places:
        raise UserError(f"{name} needs a value for each of the {places} places, not the shape {array.shape}")
    return array.ravel()


# The neurons of a layered network


def per_neuron(values: ArrayLike, name: str, neurons: int) -> np.ndarray:
    """Return a contiguous float32 array with a value for each neuron. One number stands for all."""
    array = np.asarray(values)
    if array.shape == (neurons,) and array.dtype == FLOAT32 and array.flags.carray:
        return array
    if array.dtype.kind not in REAL_KINDS:
        raise UserError(f"{name} must be real numbers")
    if array.shape not in ((), (neurons,)):
        raise UserError(f"{name} must have shape ({neurons},), one for each neuron, not {array.shape}")
    return np.full(neurons, array, FLOAT32)
