"""Finds what a model makes of every place in the plane, within the time that a frame can spare.

A user's model answers one input at a time, in plain Python, which is too slow to ask about each pixel. So it
is asked on as fine a grid as there is time for, and the pixels between are interpolated.
"""

from collections.abc import Callable
from time import thread_time
from typing import NamedTuple

import numpy as np

SIDES = (6, 12, 24, 48, 96)  # of the grid; with few to choose from, the picture seldom changes between them
RUNNING_SECONDS = 0.006
PAUSED_SECONDS = 0.03
TRUSTED_SIDE = 24
PATIENCE = 8  # times as long that a paused lab may take, to reach that side

Respond = Callable[[np.ndarray], np.ndarray]  # from inputs to a row of numbers for each


class Field(NamedTuple):
    values: np.ndarray  # (numbers, rows, columns)
    is_rough: bool  # whether the grid was so coarse that it may miss a bend


def sample_field(respond: Respond, inputs: np.ndarray, seconds: float) -> Field:
    """Return the numbers for a grid of `inputs`, (rows, columns, size), in about so many `seconds`."""
    began = thread_time()
    values = _on_grid(respond, inputs, SIDES[0])
    cost = (thread_time() - began) / SIDES[0] ** 2
    side = SIDES[0]
    for finer in SIDES[1:]:
        patience = PATIENCE if finer <= TRUSTED_SIDE and seconds >= PAUSED_SECONDS else 1
        if finer**2 * cost <= patience * seconds:
            side = finer
    if side > SIDES[0]:
        values = _on_grid(respond, inputs, side)
    return Field(values, is_rough=side < min(TRUSTED_SIDE, max(inputs.shape[:2])))


def _on_grid(respond: Respond, inputs: np.ndarray, side: int) -> np.ndarray:
    """Ask about at most `side` rows and columns of the inputs, and interpolate the rest."""
    height, width, size = inputs.shape
    rows = _evenly(height, side)
    columns = _evenly(width, side)
    answers = respond(inputs[np.ix_(rows, columns)].reshape(-1, size))
    finite = answers[np.isfinite(answers)]
    ends = (finite.min(), finite.max()) if finite.size else (0, 0)
    answers = np.clip(np.nan_to_num(answers), *ends)  # a class that is ruled out may score minus infinity
    grids = answers.T.reshape(-1, len(rows), len(columns))
    return _interpolation(rows, height) @ grids @ _interpolation(columns, width).T


def _evenly(length: int, most: int) -> np.ndarray:
    return np.linspace(0, length - 1, min(most, length)).round().astype(int)


def _interpolation(known: np.ndarray, length: int) -> np.ndarray:
    """Return the matrix that takes values at the `known` indices to values at all of `length`."""
    return np.stack([np.interp(np.arange(length), known, one_hot) for one_hot in np.eye(len(known))], axis=1)
