"""Synthetic engine run-ups: spectrograms in dB, with revs rising to the right and pitch upwards.

They are what the anomaly detector learns from when the user gives no files. A run-up is a recording of an
engine as it speeds up. Engines are numbered, and each depends only on the seed and its number.
`uniforms(seed, first, count, width, channel)` gives `width` numbers in [0, 1) for each of `count` engines
from `first` on, and each channel is an independent stream of them.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tuisniff.core.errors import UserError
from tuisniff.stimuli.randomness import uniforms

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

_PITCH = np.arange(SHAPE[0] - 1, -1, -1.0)[:, None]  # of each row
_SHAFT = 7.6 * np.linspace(0.4, 1, SHAPE[1])  # the pitch of order 1 in each column


def _bell(distance: np.ndarray, width: float) -> np.ndarray:
    """Return a Gaussian that is 1 at a distance of 0."""
    return np.exp(-0.5 * np.minimum((distance / width) ** 2, 50)).astype(np.float32)


def _line(order: float) -> np.ndarray:
    """Draw the line of one order, from 0 to 1 at each pixel."""
    return _bell(_PITCH - order * _SHAFT, LINE_WIDTH)


def _swell_weights(side: int) -> np.ndarray:
    """Return how much each point of the coarse grid adds to each pixel along one side, (pixels, points)."""
    points = np.arange(0, side + SWELL_SPACING // 2, SWELL_SPACING)
    return _bell(np.arange(side)[:, None] - points, 0.56 * SWELL_SPACING)


_LINES = np.stack([_line(order) for order in ORDERS])
_NEAREST_LINE = _LINES.argmax(0)  # lines never cross, so each pixel belongs to one
_ALL_LINES = _LINES.max(0)
_TILT = (_PITCH / SHAPE[0] - 0.5).astype(np.float32)  # from -0.5 at the lowest pitch to 0.5 at the highest
_BACKGROUND = np.linspace(-2, 2, SHAPE[1], dtype=np.float32) - 6 * _TILT  # loudest at high revs and low pitch
_BACKGROUND += sum(level * _bell(_PITCH - pitch, 1.5) for pitch, level in RESONANCES)
_SWELL_DOWN = _swell_weights(SHAPE[0])
_SWELL_ACROSS = _swell_weights(SHAPE[1])
# Each row's speckle is a stretch of one long table: far quicker than a random number for every pixel.
_SPECKLE_TABLE = SPECKLE * np.random.default_rng(0).standard_normal(2**17, np.float32)
_SPECKLE_ROWS = sliding_window_view(_SPECKLE_TABLE, SHAPE[1])


def run_ups(seed: int, first: int, count: int, swell: float = SWELL) -> np.ndarray:
    """Return good engines from number `first` on, as (count, 64, 96) float32. Batching changes nothing.

    `swell` is the standard deviation of the broad swells, in dB.
    """
    level, tilt, line_levels = _traits(seed, first, count)
    images = _speckle(seed, first, count)
    images += _swells(seed, first, count, swell)
    images += _BACKGROUND
    images += level[:, None, None] + tilt[:, None, None] * _TILT
    images += line_levels.take(_NEAREST_LINE, axis=1) * _ALL_LINES
    return images


def fault(kind: str, seed: int, number: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the change in dB that gives engine `number` a fault, and a mask of where the fault is.

    The mask marks the pixels that change by at least half as much as any does.
    """
    which, across = uniforms(seed, number, count=1, width=2, channel=_CHANNELS["fault"])[0]
    if kind == "extra line":
        order_below = ORDERS[int(which * (len(ORDERS) - 1))]
        change = EXTRA_LEVEL * _line(order_below + 0.4 + 0.2 * across)  # about halfway to the next
    elif kind == "missing line":
        line = int(which * len(ORDERS))
        _, _, line_levels = _traits(seed, number, 1)
        change = -line_levels[0, line] * _ALL_LINES * (line == _NEAREST_LINE)
    elif kind == "blob":
        row, column = 4 + (np.array(SHAPE) - 9) * (which, across)  # 4 pixels or more from the edges
        rows, columns = np.indices(SHAPE)
        change = BLOB_LEVEL * _bell(np.hypot(rows - row, columns - column), BLOB_WIDTH)
    else:
        raise UserError(f"there is no fault {kind!r}; choose from {', '.join(FAULTS)}")
    return change, np.abs(change) >= np.abs(change).max() / 2


def _traits(seed: int, first: int, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each engine's overall level, its tilt from low pitch to high, and its lines' levels."""
    traits = _standardised(uniforms(seed, first, count, width=2 + len(ORDERS), channel=_CHANNELS["engine"]))
    line_levels = (ORDER_LEVELS + LINE_SPREAD * traits[:, 2:]).astype(np.float32)
    return LEVEL_SPREAD * traits[:, 0], LEVEL_SPREAD * traits[:, 1], line_levels


def _speckle(seed: int, first: int, count: int) -> np.ndarray:
    """Return each engine's noise from pixel to pixel, as (count, 64, 96)."""
    draws = uniforms(seed, first, count, width=SHAPE[0], channel=_CHANNELS["speckle"])
    return _SPECKLE_ROWS[(draws * len(_SPECKLE_ROWS)).astype(int)]


def _swells(seed: int, first: int, count: int, spread: float) -> np.ndarray:
    """Return each engine's broad swells: random levels on a coarse grid, blurred over the picture."""
    rows = _SWELL_DOWN.shape[1]
    columns = _SWELL_ACROSS.shape[1]
    levels = spread * _standardised(
        uniforms(seed, first, count, width=rows * columns, channel=_CHANNELS["swell"])
    )
    # Not `@`: BLAS sums in an order that depends on the processor, and a replay would drift.
    across = np.einsum("nij,jx->nix", levels.reshape(count, rows, columns), _SWELL_ACROSS.T.copy())
    return np.einsum("yi,nix->nyx", _SWELL_DOWN, across)


def _standardised(draws: np.ndarray) -> np.ndarray:
    """Move uniforms to a mean of 0 and a standard deviation of 1."""
    return ((draws - 0.5) * 12**0.5).astype(np.float32)
