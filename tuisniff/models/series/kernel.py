"""One row after another: measure it, see which layers burst, sound the alarm, and learn."""

import numpy as np

from tuisniff.models.jit import jit
from tuisniff.models.series import forecast, spikes
from tuisniff.models.series.columns import learn, match
from tuisniff.models.series.forecast import AVERAGED, FIRST_SURVEY
from tuisniff.models.series.layout import (
    AVERAGE,
    BIAS,
    DEVIATION,
    ECHO,
    ERROR,
    LARGEST,
    LATEST,
    LAYERS,
    MEAN,
    NO_SPIKE,
    NOW,
    RESIDUAL,
    ROUGHNESS,
    SHRINK,
    SPIKE,
    STILLNESS,
    UNITLESS,
    VALUE,
    VISITS,
)

DEPTH = len(LAYERS)
NO_TIME = np.iinfo(np.int64).min  # NaT
FIRST_ALARM = 24  # rows
LONG_GAP = 4  # missing rows, after which a jump is no surprise
HABIT = 9  # a layer's novelty counts beyond this many times its usual novelty
SATURATION = 0.03  # the novelty that gives half a layer's surprise, so that agreement counts more than size
STRANGE = 0.25  # a novelty that is an incident for its layer, whatever the others say
FADE = 7 / 8  # of the summed surprise, at each row
UNIT = 2.0  # the summed surprise that is a level of 1
YOUTH = 50  # rows at which the level is halved: at first, much is new
INCIDENT = 2.25  # a level that leaves no doubt
CALM = 12  # rows under the threshold that end an incident


@jit(error_model="numpy")
def run(
    values: np.ndarray,
    times: np.ndarray,
    numbers: np.ndarray,
    history: np.ndarray,
    steps: np.ndarray,
    mismatch: np.ndarray,
    hours: np.ndarray,
    columns: np.ndarray,
    usual: np.ndarray,
    latest_spike: np.ndarray,
    jumps: np.ndarray,
    spike_log: np.ndarray,
    schedule: bool,
    threshold: float,
    quiet: int,
    level: np.ndarray,
    alarm: np.ndarray,
    expected: np.ndarray,
    surprise: np.ndarray,
    measured: np.ndarray,
) -> None:
    """Fill the last five arrays, a row for each value. `times` is in microseconds, or is empty."""
    now = numbers.view(NOW)[0]
    latest = latest_spike.view(LATEST)[0]
    log = spike_log.view(SPIKE)
    seen = np.empty(DEPTH)
    scales = np.empty(DEPTH)
    news = np.empty(DEPTH)
    nearest = np.empty(DEPTH, np.int64)
    for t in range(len(values)):
        level[t] = 0
        alarm[t] = False
        expected[t] = np.nan
        for layer in range(DEPTH):
            surprise[t, layer] = 0
            measured[t, layer] = np.nan
        forecast.keep_time(
            now, history, steps, times[t] / 1e6 if len(times) and times[t] != NO_TIME else np.nan
        )
        if schedule:
            latest["position"] += 1
            latest["verdict"] = NO_SPIKE
        if np.isnan(values[t]):
            forecast.skip(now, history, 1.0)
            continue
        x = forecast.clip(values[t], -LARGEST, LARGEST) * SHRINK
        now["rows"] += 1
        row = now["rows"]
        if row <= FIRST_SURVEY:
            forecast.remember(now, history, x)
            continue
        if row < 64 or int(row) % (16 if row < 512 else 64) == 0:
            forecast.survey(now, history, steps, mismatch, hours)
        last = now["last"]
        forecasted = measure(now, history, mismatch, hours, x, seen)
        expected[t] = forecasted / SHRINK
        spike = spikes.judge(now, latest, jumps, log, seen, last, forecasted) if schedule else 0.0
        latest["level"] = max(spike, faded(latest["level"]))

        age = row - FIRST_SURVEY
        spread = now["spread"]
        untried = hours[VISITS, forecast.places(now)[0]] <= 2  # an hour's first forecast is bound to miss
        now["surprise"] *= FADE
        for layer in range(DEPTH):
            nearest[layer], distance, extent = match(columns, layer, seen[layer], row, spread)
            scales[layer] = max(extent, least_scale(layer, spread))
            novelty = min(distance / scales[layer], 1.0) if age > 1 and distance > 0 else 0.0
            news[layer] = excess = max(novelty - HABIT * usual[layer], 0.0)
            if untried and layer in (RESIDUAL, DEVIATION, BIAS):
                excess = 0.0
            if news[layer] and spikes.excuses(now, latest, log, layer):
                news[layer] = excess = 0.0
            usual[layer] += (min(novelty, SATURATION) - usual[layer]) / min((age + 1) / 2, 1000.0)
            surprise[t, layer] = share = excess / (excess + SATURATION)
            measured[t, layer] = seen[layer] / SHRINK if layer < UNITLESS else seen[layer]
            now["surprise"] += share + excess
        if now["surprise"] < 1e-9:  # fading on, it would turn denormal, which is very slow
            now["surprise"] = 0
        height = now["surprise"] / UNIT * age / (age + YOUTH)
        if row > FIRST_ALARM:
            level[t] = max(height, latest["level"])
            alarm[t] = sounds(now, level[t], spike, threshold, quiet)

        if x != now["tamed"]:
            spread = LARGEST
        cycle = forecast.cycle(now)
        for layer in range(DEPTH):
            incident = height > INCIDENT or news[layer] > STRANGE
            learn(columns, layer, nearest[layer], seen[layer], scales[layer], row, spread, cycle, incident)


@jit(inline="always", error_model="numpy")
def measure(
    now: np.void, history: np.ndarray, mismatch: np.ndarray, hours: np.ndarray, x: float, seen: np.ndarray
) -> float:
    """Fill `seen` with each layer's measurement of `x`, teach the forecasts, and return what was expected."""
    age = now["rows"] - FIRST_SURVEY
    most = 2 * now["spread"]
    tamed = forecast.clip(x, now["floor"], now["ceiling"])  # only this goes into any mean
    if age == 1 or now["missing"] >= LONG_GAP:
        now["unbroken"] = 0
        now["tamed"] = tamed
    now["missing"] = 0
    now["unbroken"] += 1

    day, week = forecast.places(now)
    echo = forecast.echo(now, history)
    known = hours[VISITS, day] > 0
    if not known:
        hours[MEAN, day] = tamed  # with no forecast for this hour, there is no miss
    clock = hours[MEAN, day] + hours[MEAN, week]
    by_echo = now["period"] > 1 and now["echo_error"] < now["clock_error"]
    expected = echo if by_echo else clock
    now["clock_error"] += (min(abs(tamed - clock), most) - now["clock_error"]) / min(age, 300.0)
    now["echo_error"] += (min(abs(tamed - echo), most) - now["echo_error"]) / min(age, 300.0)

    miss = abs(tamed - expected)
    unit = max((hours[ERROR, day] if known else miss) + now["error"] / 2, most / 2000)
    deviation = (tamed - expected) / unit if unit else 0.0
    forecast.learn_hours(now, hours, tamed, trust=2 / max(abs(deviation), 2.0))
    deviation /= np.sqrt(1 + abs(deviation) / 10)
    hours[ERROR, day] += (miss - hours[ERROR, day]) / min(hours[VISITS, day], 50.0)
    now["error"] += (miss - now["error"]) / min(age, 1000.0)
    forecast.learn_periods(now, history, mismatch, x)

    now["average"] += (tamed - now["average"]) / min(age, AVERAGED)
    now["roughness"] += (abs(tamed - now["tamed"]) - now["roughness"]) / min(age, 16.0)
    now["bias"] += (deviation - now["bias"]) / min(age, 8.0)
    now["stillness"] = now["stillness"] + 1 if x == now["last"] else 0
    now["last"] = x
    now["tamed"] = tamed
    # A sensor that is stuck on a wild value, such as -9999, must not move the fence.
    forecast.remember(now, history, echo if x != tamed and now["stillness"] else x)

    seen[VALUE] = x
    seen[RESIDUAL] = x - expected
    seen[ECHO] = x - (tamed if now["period"] == 1 and now["unbroken"] <= 3 else echo)
    seen[AVERAGE] = now["average"]
    seen[ROUGHNESS] = now["roughness"]
    seen[DEVIATION] = deviation
    seen[BIAS] = now["bias"]
    seen[STILLNESS] = now["stillness"]
    return expected if known or by_echo else np.nan


@jit(inline="always")
def faded(level: float) -> float:
    """A level one row later. It ends at 0, since denormal numbers are very slow."""
    return FADE * level if level > 1e-9 else 0.0


@jit(inline="always")
def least_scale(layer: int, spread: float) -> float:
    """A layer that has seen next to no variety must not take rounding for news."""
    if layer == STILLNESS:
        return 60.0
    return 1.0 if layer in (DEVIATION, BIAS) else spread / 20


@jit(inline="always")
def sounds(now: np.void, level: float, spike: float, threshold: float, quiet: int) -> bool:
    """One alarm for one incident. The quiet time grows with the series, which may be a short one.

    `spike` is the level of an unscheduled spike that starts at this row, which is an incident of its own.
    """
    if level < threshold:
        now["calm"] += 1
        return False
    rested = not now["alarmed"] or now["rows"] - now["alarmed"] > min(quiet, 10 + 0.03 * now["rows"])
    plain = now["calm"] >= CALM and level >= INCIDENT * threshold
    another_spike = spike >= INCIDENT * threshold and now["rows"] - now["alarmed"] >= spikes.APART
    if (rested and now["calm"]) or plain or another_spike:
        now["alarmed"] = now["rows"]
        now["calm"] = 0
        return True
    return False
