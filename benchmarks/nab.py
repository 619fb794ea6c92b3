"""The Numenta Anomaly Benchmark's files, and its standard score.

0 is a detector that never fires, and 100 one that fires on the first row of each window and nowhere else.
"""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

FALSE_ALARM = 0.11  # what one costs; a miss costs 1, and a find is worth up to 1


class Labelled(NamedTuple):
    values: np.ndarray
    times: np.ndarray | None
    windows: list[tuple[int, int]]  # the first and last row of each incident


class Tally(NamedTuple):
    points: float
    found: int
    windows: int
    false: int

    @property
    def score(self):
        return 50 * self.points / self.windows


def load(folder):
    """Each file that labels/combined_windows.json names, from data/."""
    corpus = {}
    for name, spans in sorted(
        json.loads((Path(folder) / "labels/combined_windows.json").read_text()).items()
    ):
        cells = np.loadtxt(Path(folder) / "data" / name, str, delimiter=",", skiprows=1)
        times = cells[:, 0].astype("datetime64[s]")
        windows = [
            tuple(int((times == np.datetime64(end)).argmax()) for end in span) for span in sorted(spans)
        ]
        corpus[name] = Labelled(cells[:, 1].astype(float), times, windows)
    return corpus


def worth(widths_past_the_end):
    return -1.0 if widths_past_the_end > 3 else -np.tanh(2.5 * widths_past_the_end)


def tally(file, alarm):
    """Only a window's first alarm counts. A false one costs less just after a window."""
    probation = min(int(0.15 * len(alarm)), 750)
    points = 0.0
    found = set()
    false = 0
    for row in probation + np.flatnonzero(alarm[probation:]):
        first, last = max((window for window in file.windows if window[0] <= row), default=(0, -np.inf))
        if row > last:
            points += FALSE_ALARM * worth((row - last) / max(last - first, 1))
            false += 1
        elif first not in found:
            points += 1 + worth((row - last - 1) / (last - first + 1)) / worth(-1)
            found.add(first)
    return Tally(points, len(found), sum(last >= probation for _, last in file.windows), false)


def total(tallies):
    return Tally(*map(sum, zip(*tallies, strict=True)))
