"""Chooses the axes of charts, so that they end and are labelled at round numbers.

A chart plots values against the steps of a learning run. A stride is the distance between two ticks.
"""

from collections.abc import Iterator
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

# Times any power of ten, these are where an axis may end, and how far apart its ticks may be.
ENDS = (1, 1.5, 2, 3, 4, 5, 6, 8, 10)
STRIDES = (1, 2, 5, 10)
SHORTEST = 20  # steps on an axis
LONG_RUN = 5000  # steps, past which an even axis would squeeze the learning into its first cells
ROUNDING = 1e-9  # the relative error that is forgiven when a number is rounded up or down


class Scale(NamedTuple):
    """The range of an axis."""

    low: float
    high: float
    logarithmic: bool = False

    def share(self, values: ArrayLike) -> np.ndarray:
        """Return how far along the axis values lie: 0 at its low end, and 1 at its high end."""
        if self.logarithmic:
            return np.log(np.maximum(values, self.low / 10) / self.low) / np.log(self.high / self.low)
        return (np.asarray(values, float) - self.low) / (self.high - self.low)

    def ticks(self, most: int) -> Iterator[list[float]]:
        """Yield sets of evenly spaced round values: the first has about `most`, and each has fewer."""
        if self.logarithmic:
            powers = range(ceil(log10(self.low)), floor(log10(self.high)) + 1)
            for every in range(1, len(powers) + 1):
                from_the_top = powers[::-every]
                yield [10.0**power for power in reversed(from_the_top)]
            return
        stride = round_up((self.high - self.low) / max(most, 1), STRIDES)
        for _ in range(4):
            first = ceil(self.low / stride - ROUNDING)
            last = floor(self.high / stride + ROUNDING)
            yield [count * stride for count in range(first, last + 1)]
            stride = round_up(1.5 * stride, STRIDES)


def round_up(number: float, round_numbers: tuple[float, ...] = ENDS) -> float:
    """Round up to one of `round_numbers` times a power of ten."""
    unit = 10.0 ** floor(log10(number))
    return unit * next(size for size in round_numbers if size * unit >= number * (1 - ROUNDING))


def value_scale(values: np.ndarray, low: float | None, high: float | None) -> Scale:
    """Return an axis from `low` to `high` that holds all the values.

    An end that is None, or that a value passes, becomes a round number beyond the values.
    """
    given = [end for end in (low, high) if end is not None]
    known = np.concatenate([values[np.isfinite(values)], given])
    least = float(known.min()) if len(known) else 0.0
    most = float(known.max()) if len(known) else 0.0
    span = most - least
    if span <= 1e-6 * abs(most):  # a level line
        most += abs(most) or 1
        span = most - least
    stride = round_up(span / 5, STRIDES)
    slack = 1e-4  # of a stride: samples are kept in single precision
    if low is None or least < low - slack * stride:
        low = floor(least / stride + slack) * stride
    if high is None or most > high + slack * stride:
        high = ceil(most / stride - slack) * stride
    return Scale(low, high)


def step_scale(first: int, end: int, action: int) -> Scale:
    """Return an axis for a run of `end` steps.

    `first` is the first step after 0 that was sampled, and `action` is the step at which the user last acted.
    The axis ends at a round number, so a line grows across it and is seldom redrawn.
    """
    # What came of a recent action would be lost in a long run, so the axis then covers only steps near it.
    near_action = max(4 * (end - action), 200, 50 * first)
    if 0 < action <= end and 4 * near_action < end:
        span = 2 * round_up(near_action / 2, STRIDES)
        quarter = span / 4
        start = (action - quarter) // quarter * quarter
        return Scale(start, start + span)

    high = round_up(max(end, SHORTEST))
    is_long_and_undisturbed = end > max(LONG_RUN, 300 * first, 20 * action)
    if is_long_and_undisturbed:
        return Scale(10 ** floor(log10(max(first, 1))), high, logarithmic=True)
    return Scale(0, high)


def figures(numbers: list[float]) -> list[str]:
    """Return labels for rising numbers, in the fewest characters that tell them apart."""
    gap = float(np.diff(numbers).min()) if len(numbers) > 1 else 1e-3
    labels = []
    for number in numbers:
        digits_above_gap = floor(log10(abs(number) / gap)) if number else 0
        labels.append(_shortest_label(number, max(digits_above_gap + 3, 2)))
    return labels


def _shortest_label(number: float, digits: int) -> str:
    """Format a number to so many significant digits, with k, M or G unless that is longer."""
    number = float(f"{number:.{digits}g}") + 0  # adding 0 turns -0 into 0
    for unit, size in ("G", 1e9), ("M", 1e6), ("k", 1e3):
        if size <= abs(number) < 1000 * size:
            return min(f"{number / size:.10g}{unit}", f"{number:,.10g}", key=len)
    return f"{number:.10g}".replace("e-0", "e-").replace("e+", "e")
