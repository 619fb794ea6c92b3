"""Turns one value of a time series into the eight measurements that the detector's layers are shown.

There are two forecasts: the mean for the hour, and the echo, which is the value one period ago. The residual
is the value less the better forecast, and the deviation is the residual in units of the usual error. The
average, roughness and bias are running means of the values, the sizes of their changes and the deviations.
The stillness is how many rows the value has not changed for.

`stats` is a record of running statistics. Its `spread` is that of recent values, and values beyond its fences
are outliers. `hours` is (fields, slots), with a slot for each hour of the day and then of the week. `history`
is a ring of the latest values, and `mismatch` serves to find the period. `age` counts the rows since the
warm-up.
"""

import numpy as np

from tuisniff.models.series import forecast
from tuisniff.models.series.compiling import subroutine
from tuisniff.models.series.forecast import AVERAGE_SPAN, HOUR_SPAN, WARM_UP_ROWS
from tuisniff.models.series.layout import (
    AVERAGE,
    BIAS,
    DEVIATION,
    ECHO,
    ERROR,
    MEAN,
    RESIDUAL,
    ROUGHNESS,
    STILLNESS,
    VALUE,
    VISITS,
)

LONG_GAP = 4  # missing rows, after which a jump is no surprise
TRUSTED_DEVIATION = 2.0  # a value that deviates by more has less weight in its hour's mean

# Each running mean follows about this many rows.
BIAS_SPAN = 8.0
ROUGHNESS_SPAN = 16.0
FORECAST_ERROR_SPAN = 300.0
MEAN_ERROR_SPAN = 1000.0


@subroutine
def measure(
    stats: np.void,
    history: np.ndarray,
    mismatch: np.ndarray,
    hours: np.ndarray,
    x: float,
    measurements: np.ndarray,
) -> float:
    """Fill in each layer's measurement of `x`, and teach the forecasts. Return the forecast, or NaN."""
    age = stats["rows"] - WARM_UP_ROWS
    clipped = forecast.clip_to_fences(stats, x)  # only this goes into any mean
    _end_gap(stats, clipped, age)

    # Forecast by whichever way has missed less of late.
    day, week = forecast.hour_slots(stats)
    is_hour_known = hours[VISITS, day] > 0
    if not is_hour_known:
        hours[MEAN, day] = clipped  # with no forecast for this hour, there is no miss
    hourly = hours[MEAN, day] + hours[MEAN, week]
    echo = forecast.echo(stats, history)
    by_echo = stats["period"] > 1 and stats["echo_error"] < stats["hourly_error"]
    expected = echo if by_echo else hourly
    _score_forecasts(stats, abs(clipped - hourly), abs(clipped - echo), age)

    residual = clipped - expected
    miss = abs(residual)
    error_at_hour = hours[ERROR, day] if is_hour_known else miss
    deviation = _deviation(stats, residual, error_at_hour)

    # Learn from the value.
    # The last argument is the value's weight in its hour's mean.
    forecast.learn_hours(stats, hours, clipped, TRUSTED_DEVIATION / max(abs(deviation), TRUSTED_DEVIATION))
    hours[ERROR, day] += (miss - hours[ERROR, day]) / min(hours[VISITS, day], HOUR_SPAN)
    stats["mean_error"] += (miss - stats["mean_error"]) / min(age, MEAN_ERROR_SPAN)
    forecast.learn_lags(stats, history, mismatch, x)
    deviation /= np.sqrt(1 + abs(deviation) / 10)  # large ones grow only as their square root
    _update_slow_measurements(stats, x, clipped, deviation, age)
    # A sensor that is stuck on an outlier, such as -9999, must not move the fences.
    is_stuck = x != clipped and stats["stillness"] != 0
    forecast.add_to_history(stats, history, echo if is_stuck else x)

    # With no period, the echo is the median of the last three values, which must not span a gap.
    if stats["period"] == 1 and stats["rows_since_gap"] <= 3:
        echo = clipped
    measurements[VALUE] = x
    measurements[RESIDUAL] = x - expected
    measurements[ECHO] = x - echo
    measurements[AVERAGE] = stats["average"]
    measurements[ROUGHNESS] = stats["roughness"]
    measurements[DEVIATION] = deviation
    measurements[BIAS] = stats["bias"]
    measurements[STILLNESS] = stats["stillness"]
    return expected if is_hour_known or by_echo else np.nan


@subroutine
def _end_gap(stats: np.void, clipped: float, age: float) -> None:
    """Count a row that has a value. The first, or the first after a long gap, counts as no change."""
    if age == 1 or stats["missing_rows"] >= LONG_GAP:
        stats["rows_since_gap"] = 0
        stats["last_clipped"] = clipped
    stats["missing_rows"] = 0
    stats["rows_since_gap"] += 1


@subroutine
def _score_forecasts(stats: np.void, hourly_miss: float, echo_miss: float, age: float) -> None:
    """Update the mean error of each forecast. Misses are capped, so that incidents count for little."""
    cap = 2 * stats["spread"]
    span = min(age, FORECAST_ERROR_SPAN)
    stats["hourly_error"] += (min(hourly_miss, cap) - stats["hourly_error"]) / span
    stats["echo_error"] += (min(echo_miss, cap) - stats["echo_error"]) / span


@subroutine
def _deviation(stats: np.void, residual: float, error_at_hour: float) -> float:
    """Return the residual in units of the usual error: that of this hour, and half that of all hours."""
    unit = max(error_at_hour + stats["mean_error"] / 2, stats["spread"] / 1000)
    return residual / unit if unit else 0.0


@subroutine
def _update_slow_measurements(stats: np.void, x: float, clipped: float, deviation: float, age: float) -> None:
    """Update the measurements that sum up several rows, and keep `x` as the last value."""
    change = abs(clipped - stats["last_clipped"])
    stats["average"] += (clipped - stats["average"]) / min(age, AVERAGE_SPAN)
    stats["roughness"] += (change - stats["roughness"]) / min(age, ROUGHNESS_SPAN)
    stats["bias"] += (deviation - stats["bias"]) / min(age, BIAS_SPAN)
    if x == stats["last_value"]:
        stats["stillness"] += 1
    else:
        stats["stillness"] = 0
    stats["last_value"] = x
    stats["last_clipped"] = clipped
