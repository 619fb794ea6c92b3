"""Checking what a rule hands to a kernel, since kernels do not check their bounds."""

from typing import Any

import numpy as np

from tuisniff.core.errors import UserError

FLOAT = np.dtype(np.float32)
BOOL = np.dtype(bool)


def as_array(name: str, value: Any, dtype: np.dtype) -> np.ndarray:
    """`value` in the one form that the kernels are compiled for. It is copied only if it has another."""
    if type(value) is np.ndarray and value.dtype is dtype and value.flags.carray:
        return value
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise UserError(f"{name} must be an array of real numbers, not {value!r:.40}")
    return np.array(array, dtype, order="C")


def as_table(name: str, value: Any, dtype: np.dtype, shape: tuple[int, int] | None = None) -> np.ndarray:
    """An array with a row for each place and a column for each feature."""
    table = as_array(name, value, dtype)
    if table.ndim != 2 or (shape and table.shape != shape):
        wanted = f", which is {shape}" if shape else ""
        raise UserError(f"{name} must have the shape (places, features){wanted}, not {table.shape}")
    return table


def for_each_place(name: str, value: Any, dtype: np.dtype, places: int) -> np.ndarray:
    """A value for each place, from a row or a column of them, or from one that holds for all."""
    array = as_array(name, value, dtype)
    if array.ndim == 0:
        return np.full(places, array)
    if len(array) != places or array.size != places:
        raise UserError(f"{name} needs a value for each of the {places} places, not the shape {array.shape}")
    return array.ravel()
