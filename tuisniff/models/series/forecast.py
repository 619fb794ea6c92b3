"""Two forecasts of the next value: the mean for its hour, and its echo, which is the value one period ago.

They serve the detector of incidents in a time series. This module also keeps what they need, in the record
`stats`. Its `step` is the usual seconds between rows, or 0, and its `period` is the rows after which the
series repeats, or 1. Its `spread` runs from the 10th to the 90th percentile of recent values, and a value
beyond its two fences is an outlier.

`history` is a ring of the latest values, and `intervals` is one of the seconds between rows. `mismatch` holds
the mean distance between values at each lag, from 1 up. `hours` is (fields, slots): the `MEAN`, the `VISITS`
(a count of rows) and the mean `ERROR` for each hour of the day, and then for each hour of the week.
"""

import numpy as np

from tuisniff.models.series.compiling import allocating, seldom, subroutine
from tuisniff.models.series.layout import (
    ERROR,
    HISTORY,
    HOURS_IN_DAY,
    HOURS_IN_WEEK,
    INTERVALS_KEPT,
    LONGEST_PERIOD,
    MEAN,
    VISITS,
)

HOUR = 3600
DAY = 86_400
WARM_UP_ROWS = 12  # these are only added to the history
GAP_STEPS = 1.75  # an interval of more than this many usual ones has rows missing

# Each running mean follows about this many rows.
AVERAGE_SPAN = 32.0
HOUR_SPAN = 50.0  # of those in its hour
MISMATCH_SPAN = 1000.0

MIN_DAILY_STEP = 10  # seconds; with rows closer together, a day is too many of them to be the cycle
MIN_DAY_ROWS = 9.0
MIN_CYCLE_ROWS = 24.0
DEFAULT_CYCLE_ROWS = 250.0

SPREAD_ROWS = 1024  # recent values from which the spread is taken
FENCE_SPREADS = 5  # a value this many spreads beyond the usual ones is an outlier

# A lag's score is its mismatch, as a share of the mean for all lags up to it. The lowest is the period.
MAX_PERIOD_SCORE = 0.8
PRESENT_PERIOD_FACTOR = 0.9  # favours the present period, since each change of period disturbs the echo
MULTIPLE_FACTOR = 0.97  # a multiple of the best lag so far must be clearly better


@subroutine
def clip(x: float, low: float, high: float) -> float:
    return min(max(x, low), high)


@subroutine
def clip_to_fences(stats: np.void, x: float) -> float:
    return clip(x, stats["lower_fence"], stats["upper_fence"])


@subroutine
def _history_index(stats: np.void, lag: int) -> int:
    """Where the value `lag` rows before the next is kept. The ring fills downwards, so lags run upwards."""
    return (lag - 1 - int(stats["history_rows"])) & (HISTORY - 1)


@subroutine
def add_to_history(stats: np.void, history: np.ndarray, x: float) -> None:
    stats["history_rows"] += 1
    history[_history_index(stats, 1)] = x


@subroutine
def echo(stats: np.void, history: np.ndarray) -> float:
    """Return the median of the values one, two and three periods ago, so that one incident is not echoed."""
    period = int(stats["period"])
    first = history[_history_index(stats, period)]
    second = history[_history_index(stats, 2 * period)]
    third = history[_history_index(stats, 3 * period)]
    median = clip(third, min(first, second), max(first, second))
    return clip_to_fences(stats, median)


@seldom
def fill_gap(stats: np.void, history: np.ndarray, rows: float) -> None:
    """Add echoes to the history in place of missing rows, so that the period keeps its phase."""
    stats["missing_rows"] += rows
    for _ in range(int(rows % stats["period"])):
        x = echo(stats, history)
        stats["last_clipped"] = x
        stats["average"] += (x - stats["average"]) / AVERAGE_SPAN
        add_to_history(stats, history, x)


@subroutine
def advance_clock(stats: np.void, history: np.ndarray, intervals: np.ndarray, time: float) -> None:
    """Move the clock to `time`, or on by one step if that is NaN, and fill any gap that it jumps over."""
    if np.isnan(time):
        stats["time"] += stats["step"]
        return
    interval = time - stats["time"]
    if stats["has_time"] and interval > 0:
        intervals[int(stats["interval_count"]) % INTERVALS_KEPT] = interval
        stats["interval_count"] += 1
        if 0 < GAP_STEPS * stats["step"] < interval:
            fill_gap(stats, history, np.rint(interval / stats["step"]) - 1)
    stats["time"] = time
    stats["has_time"] = 1


@subroutine
def cycle_rows(stats: np.void) -> float:
    """Return the rows in which the series' routine comes round: a day if that is of use, else its period."""
    if stats["step"] >= MIN_DAILY_STEP:
        return max(DAY / stats["step"], MIN_DAY_ROWS)
    if stats["period"] > 1:
        return max(stats["period"], MIN_CYCLE_ROWS)
    return DEFAULT_CYCLE_ROWS


@subroutine
def hour_slots(stats: np.void) -> tuple[int, int]:
    """Return the slots in `hours` of this hour of the day, and of this hour of the week."""
    hour = int(np.floor(stats["time"] / HOUR))
    return hour % HOURS_IN_DAY, HOURS_IN_DAY + hour % HOURS_IN_WEEK


@subroutine
def learn_hours(stats: np.void, hours: np.ndarray, x: float, weight: float) -> None:
    """Move the mean for this hour of the day towards `x`, and that of the week towards what is left over."""
    day, week = hour_slots(stats)
    span = HOUR_SPAN
    if stats["step"]:
        span = max(span, 4 * HOUR / stats["step"])  # the hour's rows on at least four days
    residual = x - hours[MEAN, day]
    hours[VISITS, day] += 1
    hours[VISITS, week] += 1
    hours[MEAN, day] += weight * residual / min(hours[VISITS, day], span)
    # The week's mean starts as if it had seen three residuals of 0.
    hours[MEAN, week] += weight * (residual - hours[MEAN, week]) / min(hours[VISITS, week] + 3, span)


@subroutine
def learn_lags(stats: np.void, history: np.ndarray, mismatch: np.ndarray, x: float) -> None:
    """For each lag, follow the mean distance between a value and the one that many rows before."""
    lags = min(int(stats["history_rows"]), LONGEST_PERIOD)
    newest = _history_index(stats, 1)
    before_wrap = min(lags, HISTORY - newest)
    rate = 1 / min(stats["rows"] - WARM_UP_ROWS, MISMATCH_SPAN)
    spread = stats["spread"]
    _update_mismatch(mismatch[:before_wrap], history[newest:], x, rate, spread)
    _update_mismatch(mismatch[before_wrap:lags], history, x, rate, spread)
    if 0 < lags < LONGEST_PERIOD:
        mismatch[lags] = mismatch[lags - 1]  # the next lag starts from its neighbour's mean


@subroutine
def _update_mismatch(mismatch: np.ndarray, earlier: np.ndarray, x: float, rate: float, spread: float) -> None:
    """Move each mismatch towards the distance from `x` to the earlier value at the same index."""
    for i in range(len(mismatch)):
        # It is capped, so that incidents count for little.
        distance = min(abs(x - earlier[i]), 2 * spread, 3 * mismatch[i] + spread / 20)
        mismatch[i] += rate * (distance - mismatch[i])


@subroutine
def is_estimate_due(row: float) -> bool:
    """Whether to call `estimate` at this row. It sorts, so it is called less often as the series grows."""
    if row < 64:
        return True
    if row < 512:
        return int(row) % 16 == 0
    return int(row) % 64 == 0


@allocating
def estimate(
    stats: np.void, history: np.ndarray, intervals: np.ndarray, mismatch: np.ndarray, hours: np.ndarray
) -> None:
    """Estimate the step, the spread, the fences and the period afresh."""
    if stats["interval_count"]:
        kept = min(int(stats["interval_count"]), INTERVALS_KEPT)
        stats["step"] = np.sort(intervals[:kept])[kept // 2]
    _set_spread_and_fences(stats, history)
    _clip_running_means(stats, mismatch, hours)
    period = _best_period(stats, mismatch)
    if 3 * period <= stats["history_rows"]:  # the echo looks three periods back
        stats["period"] = period


@allocating
def _set_spread_and_fences(stats: np.void, history: np.ndarray) -> None:
    """Set the spread from the recent values, and the fences `FENCE_SPREADS` spreads beyond its two ends."""
    recent = np.empty(min(int(stats["history_rows"]), SPREAD_ROWS))
    for i in range(len(recent)):
        recent[i] = history[_history_index(stats, i + 1)]
    recent.sort()
    tail = len(recent) // 10  # values that are left out at each end
    while tail and recent[tail] == recent[-1 - tail]:  # the series is mostly constant
        tail //= 2
    low = recent[tail]
    high = recent[-1 - tail]
    spread = high - low
    stats["spread"] = spread
    stats["lower_fence"] = low - FENCE_SPREADS * spread
    stats["upper_fence"] = high + FENCE_SPREADS * spread


@subroutine
def _best_period(stats: np.void, mismatch: np.ndarray) -> int:
    """Return the lag with the lowest score, or 1 if none scores under `MAX_PERIOD_SCORE`."""
    period = 1
    best_score = MAX_PERIOD_SCORE
    total = 0.0
    longest = min(int(stats["history_rows"]) // 2, LONGEST_PERIOD)
    for lag in range(1, longest + 1):
        total += mismatch[lag - 1]
        # The score is `scaled / total`, but `total` may be 0.
        scaled = mismatch[lag - 1] * lag
        if lag == stats["period"]:
            scaled *= PRESENT_PERIOD_FACTOR
        to_beat = best_score * total
        if lag > 1.5 * period:
            to_beat *= MULTIPLE_FACTOR
        if scaled < to_beat:
            best_score = scaled / total
            period = lag
    return period


@seldom
def _clip_running_means(stats: np.void, mismatch: np.ndarray, hours: np.ndarray) -> None:
    """Bring every running mean within the fences, and every mean error within their width.

    A mean from when the fences stood elsewhere could otherwise need millions of rows to recover.
    """
    lower = stats["lower_fence"]
    upper = stats["upper_fence"]
    width = upper - lower
    stats["average"] = clip(stats["average"], lower, upper)
    stats["last_clipped"] = clip(stats["last_clipped"], lower, upper)
    stats["roughness"] = min(stats["roughness"], width)
    stats["mean_error"] = min(stats["mean_error"], width)
    stats["hourly_error"] = min(stats["hourly_error"], width)
    stats["echo_error"] = min(stats["echo_error"], width)
    for i in range(len(mismatch)):
        mismatch[i] = min(mismatch[i], width)
    for slot in range(hours.shape[1]):
        # An hour of the day holds a value, and an hour of the week holds a difference from that.
        low, high = (lower, upper) if slot < HOURS_IN_DAY else (-width, width)
        if hours[ERROR, slot] > width or not low <= hours[MEAN, slot] <= high:
            for field in range(len(hours)):
                hours[field, slot] = 0
