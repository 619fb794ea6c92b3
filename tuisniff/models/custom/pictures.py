"""`tiles`, `angles` and `rgb`, with which a class's `pictures` says how an array is to be drawn.

A bare array is drawn in greys if it is like the input, from -1 to 1, and as tiles if it has rows of the
input's size and is not a symmetric matrix. Any other is one picture, on the scale that its legend gives.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError

Style = Literal["plain", "values", "tiles", "angles", "rgb"]  # "values" is "plain", but never in greys
BYTE = 255


@dataclass(frozen=True, eq=False)
class Figure:
    """An array, with the style in which it is drawn. numpy takes it for the array."""

    values: np.ndarray
    style: Style = "plain"
    strength: np.ndarray | None = None  # of each angle

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype)


def tiles(filters: ArrayLike, shape: tuple[int, int] | None = None) -> Figure:
    """Draw each of some filters as a tile, on a scale of its own, so that faint ones can be seen.

    `filters` is (count, height, width), or has a row for each. A row is folded into `shape`, which is
    (height, width), or else like the input, or else into about a square.
    """
    values = np.array(filters, float)
    if values.ndim == 1:
        values = values[None]
    if values.ndim not in (2, 3) or not values.size:
        raise UserError(f"tiles takes a row or a matrix for each tile, not shape {values.shape}")
    if shape is not None:
        if np.shape(shape) != (2,) or np.prod(shape) != values[0].size:
            raise UserError(f"a tile of {values[0].size} numbers cannot have the shape {shape}")
        values = values.reshape(-1, *shape)
    return Figure(values, "tiles")


def angles(radians: ArrayLike, strength: ArrayLike | None = None) -> Figure:
    """Draw orientations as hues, which go once round in a half turn. A weaker one is drawn dimmer."""
    values = np.array(radians, float)
    if values.ndim not in (1, 2) or not values.size:
        raise UserError(f"angles takes a vector or a matrix, not shape {values.shape}")
    if strength is None:
        return Figure(values, "angles")
    strengths = np.abs(np.array(strength, float))
    if strengths.shape != values.shape or not np.isfinite(strengths).all():
        raise UserError(f"angles needs a finite strength for each angle, in shape {values.shape}")
    return Figure(values, "angles", strengths)


def rgb(colours: ArrayLike) -> Figure:
    """Draw red, green and blue, which are the last axis of a colour, a row, an image or a stack.

    They run from 0 to 1, or from -1 to 1 if any is negative, or from 0 to 255 if they are whole numbers.
    Values that pass those ends widen the scale.
    """
    given = np.atleast_2d(colours)
    if given.ndim not in (2, 3, 4) or given.shape[-1] != 3 or not given.size:
        raise UserError(f"rgb takes red, green and blue as its last axis, not shape {given.shape}")
    values = given.astype(float)
    usual_high = BYTE if given.dtype.kind in "iu" and given.max() > 1 else 1
    high = max(np.abs(values).max(), usual_high)
    low = -high if values.min() < 0 else 0
    return Figure((values - low) / (high - low), "rgb")
