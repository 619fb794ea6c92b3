"""The series lab's measures, which are read from the record of the rows that have been played.

The lab plays a table, a row at each step, to a detector for each column. A pass is one run through the table.
A detector forecasts each value. It also has layers, each of which watches one measurement of the series, and
bursts, from 0 to 1, when that is unfamiliar. A measure is a number that is charted; its docstring is its
definition in the manual.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.labkit.measure import Measures, measure
from tuisniff.labs.series.record import Record, RecordedRows
from tuisniff.models.series.layout import SHRINK

BURST_ROWS = 64  # rows over which bursts are averaged
FORECAST_ROWS = 512  # rows over which the forecast is judged


class Played(NamedTuple):
    """What the measures are taken from."""

    record: Record
    rows: int  # how many have been played in this pass
    alarms: list[tuple[int, int]]  # the row and column of each

    def latest(self, count: int) -> RecordedRows:
        """Read the last `count` rows that were played, or as many as there are."""
        return self.record.read(max(self.rows - count, 0), self.rows)


def forecast_skill(values: np.ndarray, expected: np.ndarray) -> float:
    """Return how much nearer to the values the forecasts were than the values' own median, from 0 to 1.

    A row with no forecast counts as missed by as much as the median misses it.
    """
    known = np.isfinite(values)
    if not known.any():
        return 0.0
    values = values[known] * SHRINK  # scaled down, so that no sum overflows
    expected = expected[known] * SHRINK
    median_misses = np.abs(values - np.median(values))
    forecast_misses = np.where(np.isfinite(expected), np.abs(values - expected), median_misses)
    if forecast_misses.sum() >= median_misses.sum():
        return 0.0
    return float(1 - forecast_misses.sum() / median_misses.sum())


@measure(label="Bursting", high=None)
def anomaly(played: Played) -> float:
    """How hard the layers burst, from 0 to 1, over the last 64 rows."""
    scores = played.latest(BURST_ROWS).score  # (rows, columns): the mean of the layers' bursts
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
    # That is the `forecast_skill` of each of the table's columns, averaged over the columns.
    rows = played.latest(FORECAST_ROWS)
    columns = zip(rows.value.T, rows.expected.T, strict=True)
    return float(np.mean([forecast_skill(values, expected) for values, expected in columns]))


MEASURES = Measures(anomaly, alarms, rows_scored, foreseen)
