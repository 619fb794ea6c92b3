"""Checking the arrays that a rule hands over, since kernels do not check their bounds."""

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError

KERNELS = "primitives.rings.kernels"
FLOAT32 = np.dtype(np.float32)


def as_sheet(values: ArrayLike, name: str, size: int | None = None) -> np.ndarray:
    """`values` as the one type of array that the kernels are compiled for. Without a `size`, any square."""
    sheet = np.asarray(values)
    if sheet.dtype is not FLOAT32 or not sheet.flags.carray:
        if sheet.dtype.kind not in "biuf":
            what = sheet.dtype if sheet.ndim else type(values).__name__
            raise UserError(f"{name} must be an array of real numbers, not {what}")
        sheet = np.array(sheet, FLOAT32, order="C")
    if size is None:
        if sheet.ndim != 2 or not 0 < len(sheet) == sheet.shape[1]:
            raise UserError(f"{name} must be a square array, but has shape {sheet.shape}")
    elif sheet.shape != (size, size):
        raise UserError(f"{name} must have the sheet's shape, {(size, size)}, but has {sheet.shape}")
    return sheet
