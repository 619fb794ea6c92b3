"""Choosing one feature at each place. Drives that differ by less than 1/4096 may count as equal."""

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.features.arguments import BOOL, FLOAT, as_table, for_each_place

MOST_FEATURES = 1024  # an index takes ten bits of a kernel's whole numbers


def loudest(drive: ArrayLike) -> np.ndarray:
    """A mask like `drive`, (places, features), with the greatest of each row on. Of equals, the first."""
    drive = _as_drive(drive)
    mask = np.zeros(drive.shape, bool)
    kernels("primitives.features.contest_kernels").loudest(drive, mask)
    return mask


def take_turns(
    drive: ArrayLike,
    busy: np.ndarray,
    where: ArrayLike = True,
    fatigue: float = 0,
    vigilance: float = -np.inf,
    tiring: float = -np.inf,
) -> np.ndarray:
    """Give each place of `where` in turn to one feature, and return a mask of the winners.

    A place goes to the greatest `drive - fatigue * busy / busy.mean()`, or to the least busy if no drive
    there reaches `vigilance`. If any is above `tiring`, the winner's `busy` gains 1 before the next turn.
    """
    drive = _as_drive(drive)
    places, features = drive.shape
    if not isinstance(busy, np.ndarray) or busy.shape != (features,) or busy.dtype.kind != "f":
        raise UserError(f"busy must be an array of {features} floats, one for each feature of this layer")
    if not busy.flags.writeable:
        raise UserError("busy is read-only")
    tally = np.ascontiguousarray(busy, FLOAT)
    mask = np.zeros(drive.shape, bool)
    kernels("primitives.features.contest_kernels").take_turns(
        drive,
        tally,
        for_each_place("where", where, BOOL, places),
        float(fatigue),
        float(vigilance),
        float(tiring),
        mask,
    )
    if tally is not busy:
        busy[:] = tally
    return mask


def _as_drive(drive: ArrayLike) -> np.ndarray:
    table = as_table("the drive", drive, FLOAT)
    if not 1 <= table.shape[1] <= MOST_FEATURES:
        raise UserError(f"a contest takes 1 to {MOST_FEATURES} features, not {table.shape[1]}")
    return table
