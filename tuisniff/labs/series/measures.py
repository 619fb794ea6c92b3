"""The series lab's measures, which are read from the record of the rows that have been played."""

from typing import NamedTuple

import numpy as np

from tuisniff.labkit.measure import Measures, measure
from tuisniff.labs.series.record import Record, Stretch
from tuisniff.models.series.layout import SHRINK

BURST_ROWS = 64  # rows over which bursts are averaged
FORECAST_ROWS = 512  # rows over which the forecast is judged


class Played(NamedTuple):
    """What the measures are taken from."""

    record: Record
    rows: int  # how many have been played in this pass
    alarms: list[tuple[int, int]]  # the row and column of each

    def latest(self, count: int) -> Stretch:
        """Read the last `count` rows that were played, or as many as there are."""
        return self.record.read(max(self.rows - count, 0), self.rows)


def forecast_skill(values: np.ndarray, expected: np.ndarray) -> float:
    """How much nearer to the values the forecasts were than the values' own median, from 0 to 1.

    A row with no forecast counts as missed by as much as the median misses it.
    """
    known = np.isfinite(values)
    if not known.any():
        return 0.0
    values = values[known] * SHRINK  # so that no sum overflows
    expected = expected[known] * SHRINK
    variation = np.abs(values - np.median(values))
    missed = np.where(np.isfinite(expected), np.abs(values - expected), variation)
    if missed.sum() >= variation.sum():
        return 0.0
    return float(1 - missed.sum() / variation.sum())


@measure(label="Bursting", high=None)
def anomaly(played: Played) -> float:
    """How hard the layers burst, from 0 to 1, over the last 64 rows."""
    scores = played.latest(BURST_ROWS).score
    return float(np.nan_to_num(scores).clip(0, 1).mean()) if scores.size else 0.0


@measure(form="{:.0f}", high=None)
def alarms(played: Played) -> int:
    """How many alarms there have been."""
    return len(played.alarms)


@measure(form="{:.0f}", high=None)
def rows_scored(played: Played) -> int:
    """How many rows have been scored."""
    return len(played.record)


@measure()
def foreseen(played: Played) -> float:
    """1 less the forecast's mean miss over that of the values' own median, in the last 512 rows, and at least
    0. A row with no forecast misses as the median does.
    """
    rows = played.latest(FORECAST_ROWS)
    columns = zip(rows.value.T, rows.expected.T, strict=True)
    return float(np.mean([forecast_skill(values, expected) for values, expected in columns]))


MEASURES = Measures(anomaly, alarms, rows_scored, foreseen)
