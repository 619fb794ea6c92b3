"""Contests that choose one feature at each place of a convolutional layer. Learning rules call them.

A feature is one of the layer's filters, and a place is a position at which they are applied. A drive is a
feature's weighted input, and `drive` is (places, features). Drives that differ by less than 1/4096 may count
as equal. `kernels(KERNELS)` imports the compiled loops, which fill a boolean mask in place.
"""

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.arguments import BOOL, FLOAT32, as_table, per_place

KERNELS = "primitives.features.contest_kernels"
MAX_FEATURES = 1024  # the kernels pack a feature's index into ten bits


def loudest(drive: ArrayLike) -> np.ndarray:
    """Return a mask like `drive` in which the greatest of each row is on. Of equals, the first wins."""
    drive = _as_drive(drive)
    mask = np.zeros(drive.shape, bool)
    kernels(KERNELS).loudest(drive, mask)
    return mask


def take_turns(
    drive: ArrayLike,
    busy: np.ndarray,
    where: ArrayLike = True,
    fatigue: float = 0,
    vigilance: float = -np.inf,
    tiring: float = -np.inf,
) -> np.ndarray:
    """Choose a winning feature at each place at which `where` is true, in turn. Return a mask like `drive`.

    `busy` has how much each feature has won lately, and is changed in place. A place goes to the greatest
    `drive - fatigue * busy / busy.mean()`, or to the least busy if no drive there reaches `vigilance`. If any
    is above `tiring`, the winner's `busy` gains 1 before the next turn.
    """
    drive = _as_drive(drive)
    places, features = drive.shape
    if not isinstance(busy, np.ndarray) or busy.shape != (features,) or busy.dtype.kind != "f":
        raise UserError(f"busy must be an array of {features} floats, one for each feature of this layer")
    if not busy.flags.writeable:
        raise UserError("busy is read-only")
    busy32 = np.ascontiguousarray(busy, FLOAT32)
    mask = np.zeros(drive.shape, bool)
    kernels(KERNELS).take_turns(
        drive,
        busy32,
        per_place(where, "where", BOOL, places),  # one boolean for each place
        float(fatigue),
        float(vigilance),
        float(tiring),
        mask,
    )
    if busy32 is not busy:
        busy[:] = busy32
    return mask


def _as_drive(drive: ArrayLike) -> np.ndarray:
    """Return `drive` as a float32 table, refusing one with no features or too many."""
    table = as_table(drive, "the drive", FLOAT32)
    if not 1 <= table.shape[1] <= MAX_FEATURES:
        raise UserError(f"a contest takes 1 to {MAX_FEATURES} features, not {table.shape[1]}")
    return table
