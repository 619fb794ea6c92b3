"""The compiled loop of the detector of incidents in a time series. It judges each row, and learns from it.

Each of eight layers is shown one measurement of the row, such as its value or its distance from a forecast. A
layer remembers what it has seen as columns, which are intervals of that measurement. Its novelty is the
distance from the measurement to its nearest column, as a share of its range (its scale). Its excess is the
novelty beyond what is usual for it, and its surprise is that excess squashed to lie from 0 to 1. These add up
to the level, which is compared with the threshold.

With `schedule`, sudden jumps are also judged as spikes. One that recurs on time is routine and is excused,
and any other can raise the level by itself. Throughout, `stats` is a record of the series' running
statistics, `tracker` is one about the latest spike, and `log` lists the earlier spikes.
"""

import numba
import numpy as np

from tuisniff.models.jit import jit
from tuisniff.models.series import forecast, spikes
from tuisniff.models.series.columns import cover, find_nearest
from tuisniff.models.series.compiling import subroutine
from tuisniff.models.series.forecast import WARM_UP_ROWS
from tuisniff.models.series.layout import (
    BIAS,
    DEVIATION,
    FIRST_UNITLESS,
    LAYERS,
    LOG_ENTRY,
    MAX_FLOAT,
    NO_SPIKE,
    RESIDUAL,
    SHRINK,
    SPIKE_TRACKER,
    STATS,
    STILLNESS,
    VISITS,
)
from tuisniff.models.series.measurements import measure

LAYER_COUNT = len(LAYERS)
NO_TIME = np.iinfo(np.int64).min  # NaT

USUAL_NOVELTY_FACTOR = 9  # a layer's novelty counts beyond this many times its usual novelty
USUAL_NOVELTY_SPAN = 1000.0  # rows that the usual novelty follows
SATURATION = 0.03  # the excess that gives half a layer's surprise, so that agreement counts more than size
INCIDENT_EXCESS = 0.25  # this is an incident for its layer, whatever the others say

FADE = 7 / 8  # the share of the summed surprise that is kept at each row
NEGLIGIBLE = 1e-9  # what fades below this becomes 0, since denormal numbers are very slow
SURPRISE_PER_LEVEL = 2.0  # the summed surprise that is a level of 1
HALF_LEVEL_AGE = 50  # rows at which the level is halved: at first, much is new
INCIDENT_LEVEL = 2.25  # a level that leaves no doubt
SILENT_ROWS = 24  # at the start, in which the level is 0
CALM_ROWS = 12  # under the threshold, which end an incident


@jit(error_model="numpy")
def run(
    values: np.ndarray,
    times: np.ndarray,
    # The state, which is changed in place.
    numbers: np.ndarray,
    history: np.ndarray,  # a ring of the latest values
    intervals: np.ndarray,  # a ring of the latest seconds between rows
    mismatch: np.ndarray,  # the mean distance between values, for each lag
    hours: np.ndarray,  # (fields, slots): statistics for each hour of the day and of the week
    columns: np.ndarray,  # (layers, fields, columns)
    usual_novelty: np.ndarray,
    latest_spike: np.ndarray,
    jumps: np.ndarray,  # a ring of the largest jump in each block of rows
    spike_log: np.ndarray,
    # The settings.
    schedule: bool,
    threshold: float,
    quiet: int,  # the most rows after an alarm in which small surprises are ignored
    # The outputs, which are the fields of `Findings`.
    level: np.ndarray,
    alarm: np.ndarray,
    expected: np.ndarray,  # the forecast
    surprise: np.ndarray,
    measured: np.ndarray,  # (rows, layers), as `surprise` is
) -> None:
    """Fill the outputs, with a row for each value. `times` is in microseconds, or is empty."""
    stats = numbers.view(STATS)[0]
    tracker = latest_spike.view(SPIKE_TRACKER)[0]
    log = spike_log.view(LOG_ENTRY)
    # These hold a number for each layer, about the present row.
    measurements = np.empty(LAYER_COUNT)
    scales = np.empty(LAYER_COUNT)
    excesses = np.empty(LAYER_COUNT)
    nearest = np.empty(LAYER_COUNT, np.int64)

    for t in range(len(values)):
        # These outputs stand if the row is missing, or is part of the warm-up.
        level[t] = 0
        alarm[t] = False
        expected[t] = np.nan
        for layer in range(LAYER_COUNT):
            surprise[t, layer] = 0
            measured[t, layer] = np.nan

        forecast.advance_clock(stats, history, intervals, _seconds(times, t))
        if schedule:
            tracker["position"] += 1
            tracker["verdict"] = NO_SPIKE
        if np.isnan(values[t]):
            forecast.fill_gap(stats, history, 1.0)
            continue
        x = forecast.clip(values[t], -MAX_FLOAT, MAX_FLOAT) * SHRINK  # scaled down, so that no sum overflows
        stats["rows"] += 1
        if stats["rows"] <= WARM_UP_ROWS:
            forecast.add_to_history(stats, history, x)
            continue
        if forecast.is_estimate_due(stats["rows"]):
            forecast.estimate(stats, history, intervals, mismatch, hours)

        last_value = stats["last_value"]
        prediction = measure(stats, history, mismatch, hours, x, measurements)
        expected[t] = prediction / SHRINK
        for layer in range(LAYER_COUNT):
            measured[t, layer] = _in_users_units(measurements[layer], layer)

        spike_level = 0.0
        if schedule:
            spike_level = spikes.judge(stats, tracker, jumps, log, measurements, last_value, prediction)
        tracker["level"] = max(spike_level, _faded(tracker["level"]))

        _compare_with_columns(stats, columns, usual_novelty, measurements, nearest, scales, excesses)
        layers_level = _add_up_surprise(stats, tracker, log, hours, excesses, surprise, t)
        if stats["rows"] > SILENT_ROWS:
            level[t] = max(layers_level, tracker["level"])
            alarm[t] = _decide_alarm(stats, level[t], spike_level, threshold, quiet)
        _teach_columns(stats, columns, measurements, nearest, scales, excesses, layers_level)


@subroutine
def _seconds(times: np.ndarray, t: int) -> float:
    """Return the time of row `t`, or NaN if it has none."""
    if len(times) == 0 or times[t] == NO_TIME:
        return np.nan
    return times[t] / 1e6


@subroutine
def _in_users_units(measurement: float, layer: int) -> float:
    """Undo the scaling by `SHRINK`, for the layers that measure in the values' own units."""
    return measurement / SHRINK if layer < FIRST_UNITLESS else measurement


@subroutine
def _faded(level: float) -> float:
    """Return a level as it is one row later."""
    return FADE * level if level > NEGLIGIBLE else 0.0


@subroutine
def _compare_with_columns(
    stats: np.void,
    columns: np.ndarray,
    usual_novelty: np.ndarray,
    measurements: np.ndarray,
    nearest: np.ndarray,
    scales: np.ndarray,
    excesses: np.ndarray,
) -> None:
    """Fill in each layer's nearest column, its scale and its excess, and update its usual novelty."""
    row = stats["rows"]
    spread = stats["spread"]
    age = row - WARM_UP_ROWS
    span = min((age + 1) / 2, USUAL_NOVELTY_SPAN)
    for layer in range(LAYER_COUNT):
        nearest[layer], distance, width = find_nearest(columns, layer, measurements[layer], row, spread)
        scales[layer] = max(width, _least_scale(layer, spread))
        novelty = 0.0
        if age > 1 and distance > 0:
            novelty = min(distance / scales[layer], 1.0)
        excesses[layer] = max(novelty - USUAL_NOVELTY_FACTOR * usual_novelty[layer], 0.0)
        usual_novelty[layer] += (min(novelty, SATURATION) - usual_novelty[layer]) / span


@subroutine
def _least_scale(layer: int, spread: float) -> float:
    """Return the least width of a layer's range, so that one with next to no variety ignores rounding."""
    if layer == STILLNESS:  # it measures how long the value has not changed for
        return 60.0  # rows
    if layer in (DEVIATION, BIAS):  # they measure the forecast's misses, in units of its usual error
        return 1.0  # the usual error
    return spread / 20


@subroutine
def _add_up_surprise(
    stats: np.void,
    tracker: np.void,
    log: np.ndarray,
    hours: np.ndarray,
    excesses: np.ndarray,
    surprise: np.ndarray,
    t: int,
) -> float:
    """Fill in row `t` of `surprise`, and return the layers' level. Clear excesses that a routine explains."""
    day, _ = forecast.hour_slots(stats)
    is_hour_new = hours[VISITS, day] <= 2  # an hour's first forecast is bound to miss
    total = stats["total_surprise"] * FADE
    for layer in range(LAYER_COUNT):
        if excesses[layer] and spikes.is_excused(stats, tracker, log, layer):
            excesses[layer] = 0.0
        excess = excesses[layer]
        if is_hour_new and layer in (RESIDUAL, DEVIATION, BIAS):
            excess = 0.0
        saturated = excess / (excess + SATURATION)
        surprise[t, layer] = saturated
        total += saturated + excess
    if total < NEGLIGIBLE:
        total = 0.0
    stats["total_surprise"] = total
    age = stats["rows"] - WARM_UP_ROWS
    return total / SURPRISE_PER_LEVEL * age / (age + HALF_LEVEL_AGE)


@subroutine
def _decide_alarm(stats: np.void, level: float, spike_level: float, threshold: float, quiet: int) -> bool:
    """Return whether this row raises an alarm, and note it if so. One incident raises only one.

    `spike_level` is that of an unscheduled spike that starts at this row, which is an incident of its own.
    """
    if level < threshold:
        stats["calm_rows"] += 1
        return False
    rows_since_alarm = stats["rows"] - stats["last_alarm_row"]
    quiet_rows = min(quiet, 10 + 0.03 * stats["rows"])  # it grows with the series, which may be a short one
    is_quiet_over = stats["last_alarm_row"] == 0 or rows_since_alarm > quiet_rows
    is_new_incident = stats["calm_rows"] >= CALM_ROWS and level >= INCIDENT_LEVEL * threshold
    is_new_spike = spike_level >= INCIDENT_LEVEL * threshold and rows_since_alarm >= spikes.MIN_ROWS_APART
    if (is_quiet_over and stats["calm_rows"]) or is_new_incident or is_new_spike:
        stats["last_alarm_row"] = stats["rows"]
        stats["calm_rows"] = 0
        return True
    return False


@subroutine
def _teach_columns(
    stats: np.void,
    columns: np.ndarray,
    measurements: np.ndarray,
    nearest: np.ndarray,
    scales: np.ndarray,
    excesses: np.ndarray,
    layers_level: float,
) -> None:
    """Have a column in each layer cover that layer's measurement."""
    row = stats["rows"]
    is_outlier = stats["last_value"] != stats["last_clipped"]  # the present value had to be clipped
    spread = MAX_FLOAT if is_outlier else stats["spread"]
    cycle = forecast.cycle_rows(stats)  # the rows in a day, or in the series' period
    for layer in range(LAYER_COUNT):
        is_incident = layers_level > INCIDENT_LEVEL or excesses[layer] > INCIDENT_EXCESS
        x = measurements[layer]
        cover(columns, layer, nearest[layer], x, scales[layer], row, spread, cycle, is_incident)


def compile_spikes() -> None:
    """Compile the half of `run` that judges spikes, so that another process need only link it in."""
    stats = numba.from_dtype(STATS)
    tracker = numba.from_dtype(SPIKE_TRACKER)
    log = numba.from_dtype(LOG_ENTRY)[::1]
    number = numba.float64
    spikes.judge.compile((stats, tracker, number[::1], log, number[::1], number, number))
    spikes.is_excused.compile((stats, tracker, log, numba.int64))
