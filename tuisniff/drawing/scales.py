"""Axes that end and are labelled at round numbers."""

from collections.abc import Iterator
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

ENDS = (1, 1.5, 2, 3, 4, 5, 6, 8, 10)
STRIDES = (1, 2, 5, 10)
SHORTEST = 20  # steps on an axis
LONG_RUN = 5000  # steps, past which an even axis would squeeze the learning into its first cells


class Scale(NamedTuple):
    low: float
    high: float
    logarithmic: bool = False

    def share(self, values: ArrayLike) -> np.ndarray:
        """How far along it values lie, from 0 to 1."""
        if self.logarithmic:
            return np.log(np.maximum(values, self.low / 10) / self.low) / np.log(self.high / self.low)
        return (np.asarray(values, float) - self.low) / (self.high - self.low)

    def ticks(self, most: int) -> Iterator[list[float]]:
        """Sets of evenly spaced round values: the first has about `most`, and each has fewer."""
        if self.logarithmic:
            powers = range(ceil(log10(self.low)), floor(log10(self.high)) + 1)
            for every in range(1, len(powers) + 1):
                yield [10.0**power for power in powers[::-every]][::-1]
            return
        stride = round_up((self.high - self.low) / max(most, 1), STRIDES)
        for _ in range(4):
            first = ceil(self.low / stride - 1e-9)
            last = floor(self.high / stride + 1e-9)
            yield [count * stride for count in range(first, last + 1)]
            stride = round_up(1.5 * stride, STRIDES)


def round_up(number: float, round_numbers: tuple[float, ...] = ENDS) -> float:
    unit = 10.0 ** floor(log10(number))
    return unit * next(size for size in round_numbers if size * unit >= number * (1 - 1e-9))


def value_scale(values: np.ndarray, low: float | None, high: float | None) -> Scale:
    """From `low` to `high`. An end that is None, or that a value passes, is a round one past the values."""
    given = [end for end in (low, high) if end is not None]
    known = np.concatenate([values[np.isfinite(values)], given])
    least, most = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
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
    """An axis for a run that was `first` sampled after 0, and in which the user last acted at `action`.

    Its end is round, so a line grows across it and is seldom redrawn.
    """
    since = max(4 * (end - action), 200, 50 * first)
    if 0 < action <= end and 4 * since < end:  # what came of the action would be lost in the whole run
        half = round_up(since / 2, STRIDES)
        start = (action - half / 2) // (half / 2) * (half / 2)
        return Scale(start, start + 2 * half)
    high = round_up(max(end, SHORTEST))
    if end > max(LONG_RUN, 300 * first, 20 * action):
        return Scale(10 ** floor(log10(max(first, 1))), high, True)
    return Scale(0, high)


def figures(numbers: list[float]) -> list[str]:
    """Labels in the fewest characters that tell the numbers apart."""

    def short(number: float, digits: int) -> str:
        number = float(f"{number:.{digits}g}") + 0
        for unit, size in ("G", 1e9), ("M", 1e6), ("k", 1e3):
            if size <= abs(number) < 1000 * size:
                return min(f"{number / size:.10g}{unit}", f"{number:,.10g}", key=len)
        return f"{number:.10g}".replace("e-0", "e-").replace("e+", "e")

    gap = float(np.diff(numbers).min()) if len(numbers) > 1 else 1e-3
    sizes = [floor(log10(abs(number) / gap)) if number else 0 for number in numbers]
    return [short(number, max(size + 3, 2)) for number, size in zip(numbers, sizes, strict=True)]
