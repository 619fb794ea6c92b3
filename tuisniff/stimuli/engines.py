"""Synthetic engine run-ups: spectrograms in dB, with revs rising to the right and pitch upwards."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tuisniff.core.errors import UserError
from tuisniff.stimuli.chance import uniforms

SHAPE = (64, 96)
DECIBELS = (-12.0, 24.0)  # the range worth drawing
FAULTS = ("extra line", "missing line", "blob")

# An order is a multiple of the shaft's speed, so its line climbs as the revs do.
ORDERS = np.array([1, 2, 3, 4, 5, 6, 7, 8])
ORDER_LEVELS = np.array([14, 10, 13, 8, 12, 9, 11, 8])
RESONANCES = ((19, 5.0), (43, 4.0))  # pitch and level; these do not move with the revs
LINE_WIDTH = 0.7
# Standard deviations in dB: of a whole engine, of each of its lines, of each pixel, and of the broad swells
# that a room and a microphone's place add, one for each square of a coarse grid.
LEVEL_SPREAD = 3.0
LINE_SPREAD = 1.5
SPECKLE = 2.5
SWELL = 1.5
SWELL_SPACING = 10
EXTRA_LEVEL = 6.0
BLOB_LEVEL = 8.0
BLOB_WIDTH = 2.0
_CHANNELS = {"engine": 40, "speckle": 41, "swell": 42, "fault": 43}

_PITCH = np.arange(SHAPE[0] - 1, -1, -1.0)[:, None]
_SHAFT = 7.6 * np.linspace(0.4, 1, SHAPE[1])


def _bell(distance: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-0.5 * np.minimum((distance / width) ** 2, 50)).astype(np.float32)


def _line(order: float) -> np.ndarray:
    return _bell(_PITCH - order * _SHAFT, LINE_WIDTH)


_LINES = np.stack([_line(order) for order in ORDERS])
_NEAREST = _LINES.argmax(0)  # lines never cross, so each pixel belongs to one
_PROFILE = _LINES.max(0)
_TILT = (_PITCH / SHAPE[0] - 0.5).astype(np.float32)
_BACKGROUND = np.linspace(-2, 2, SHAPE[1], dtype=np.float32) - 6 * _TILT
_BACKGROUND += sum(level * _bell(_PITCH - pitch, 1.5) for pitch, level in RESONANCES)
_DOWN, _ACROSS = (
    _bell(np.arange(side)[:, None] - np.arange(0, side + 5, SWELL_SPACING), 0.56 * SWELL_SPACING)
    for side in SHAPE
)
# Each row's speckle is a stretch of one long table: far quicker than a random number for every pixel.
_GRAIN = sliding_window_view(SPECKLE * np.random.default_rng(0).standard_normal(2**17, np.float32), SHAPE[1])


def run_ups(seed: int, first: int, count: int, swell: float = SWELL) -> np.ndarray:
    """Good engines number `first` onwards, as (count, 64, 96) float32, the same however they are batched."""
    level, tilt, lines = _engines(seed, first, count)
    images = _GRAIN[(uniforms(seed, first, count, SHAPE[0], _CHANNELS["speckle"]) * len(_GRAIN)).astype(int)]
    grid = _DOWN.shape[1], _ACROSS.shape[1]
    swells = swell * _standard(uniforms(seed, first, count, grid[0] * grid[1], _CHANNELS["swell"]))
    # Not `@`: BLAS sums in an order that depends on the processor, and a replay would drift.
    across = np.einsum("nij,jx->nix", swells.reshape(count, *grid), _ACROSS.T.copy())
    images += np.einsum("yi,nix->nyx", _DOWN, across)
    images += _BACKGROUND
    images += level[:, None, None] + tilt[:, None, None] * _TILT
    images += lines.take(_NEAREST, axis=1) * _PROFILE
    return images


def fault(kind: str, seed: int, number: int) -> tuple[np.ndarray, np.ndarray]:
    """The change in dB that gives engine `number` a fault, and the mask of where it is at least half felt."""
    which, across = uniforms(seed, number, 1, 2, _CHANNELS["fault"])[0]
    if kind == "extra line":
        change = EXTRA_LEVEL * _line(ORDERS[int(which * (len(ORDERS) - 1))] + 0.4 + 0.2 * across)
    elif kind == "missing line":
        line = int(which * len(ORDERS))
        change = -_engines(seed, number, 1)[2][0, line] * _PROFILE * (line == _NEAREST)
    elif kind == "blob":
        row, column = 4 + (np.array(SHAPE) - 9) * (which, across)
        rows, columns = np.indices(SHAPE)
        change = BLOB_LEVEL * _bell(np.hypot(rows - row, columns - column), BLOB_WIDTH)
    else:
        raise UserError(f"there is no fault {kind!r}; choose from {', '.join(FAULTS)}")
    return change, np.abs(change) >= np.abs(change).max() / 2


def _engines(seed: int, first: int, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What sets each engine apart: its overall level, its tilt from low pitch to high, its lines' levels."""
    traits = _standard(uniforms(seed, first, count, 2 + len(ORDERS), _CHANNELS["engine"]))
    lines = (ORDER_LEVELS + LINE_SPREAD * traits[:, 2:]).astype(np.float32)
    return LEVEL_SPREAD * traits[:, 0], LEVEL_SPREAD * traits[:, 1], lines


def _standard(chance: np.ndarray) -> np.ndarray:
    """Uniforms moved to a mean of 0 and a standard deviation of 1."""
    return ((chance - 0.5) * 12**0.5).astype(np.float32)
