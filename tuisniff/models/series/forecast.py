"""What the series should do next: by the clock, or as it did one period ago (its echo)."""

import numpy as np

from tuisniff.models.jit import jit
from tuisniff.models.series.layout import ERROR, HISTORY, LONGEST_PERIOD, MEAN, STEPS, VISITS

HOUR = 3600
DAY = 86_400
FIRST_SURVEY = 12  # rows
AVERAGED = 32.0  # rows
SURVEYED = 1024  # recent values from which the spread is taken
FENCE = 5  # a value this many spreads beyond the usual ones is wild
CLEAR_PERIOD = 0.8  # a period's mismatch is at most this share of the mean of all shorter ones
LOYALTY = 0.9  # favours the present period, since each change of period disturbs the echo


@jit(inline="always")
def clip(x: float, low: float, high: float) -> float:
    return min(max(x, low), high)


@jit(inline="always")
def past(now: np.void, history: np.ndarray, back: int) -> float:
    """The value `back` rows before the next. The ring fills downwards, so that lags run upwards."""
    return history[(back - 1 - int(now["written"])) & (HISTORY - 1)]


@jit(inline="always")
def remember(now: np.void, history: np.ndarray, x: float) -> None:
    now["written"] += 1
    history[-int(now["written"]) & (HISTORY - 1)] = x


@jit(inline="always")
def echo(now: np.void, history: np.ndarray) -> float:
    """The median of three periods, so that one incident does not come back as an expectation."""
    period = int(now["period"])
    a = past(now, history, period)
    b = past(now, history, 2 * period)
    c = past(now, history, 3 * period)
    return clip(clip(c, min(a, b), max(a, b)), now["floor"], now["ceiling"])


@jit()
def skip(now: np.void, history: np.ndarray, rows: float) -> None:
    """Stand in for missing rows, so that the period keeps its phase."""
    now["missing"] += rows
    for _ in range(int(rows % now["period"])):
        now["tamed"] = x = echo(now, history)
        now["average"] += (x - now["average"]) / AVERAGED
        remember(now, history, x)


@jit(inline="always")
def keep_time(now: np.void, history: np.ndarray, steps: np.ndarray, time: float) -> None:
    """Move the clock to `time`, or on by one step if that is NaN."""
    if np.isnan(time):
        now["time"] += now["step"]
        return
    interval = time - now["time"]
    if now["timed"] and interval > 0:
        steps[int(now["intervals"]) % STEPS] = interval
        now["intervals"] += 1
        if 0 < 1.75 * now["step"] < interval:
            skip(now, history, np.rint(interval / now["step"]) - 1)
    now["time"] = time
    now["timed"] = 1


@jit(inline="always")
def cycle(now: np.void) -> float:
    """The rows in which the series' routine comes round: a day if that is of any use, or else its period."""
    if now["step"] >= 10:
        return max(DAY / now["step"], 9.0)
    return max(now["period"], 24.0) if now["period"] > 1 else 250.0


@jit(inline="always")
def places(now: np.void) -> tuple[int, int]:
    """Where this hour of the day, and this hour of the week, are kept."""
    hour = int(np.floor(now["time"] / HOUR))
    return hour % 24, 24 + hour % 168


@jit(inline="always", error_model="numpy")
def learn_hours(now: np.void, hours: np.ndarray, x: float, trust: float) -> None:
    """The day's profile follows `x`, and the week's follows what that leaves."""
    day, week = places(now)
    span = max(50.0, 4 * HOUR / now["step"]) if now["step"] else 50.0
    off = x - hours[MEAN, day]
    hours[VISITS, day] += 1
    hours[VISITS, week] += 1
    hours[MEAN, day] += trust * off / min(hours[VISITS, day], span)
    hours[MEAN, week] += trust * (off - hours[MEAN, week]) / min(hours[VISITS, week] + 3, span)


@jit(inline="always", error_model="numpy")
def learn_periods(now: np.void, history: np.ndarray, mismatch: np.ndarray, x: float) -> None:
    """For each lag, follow the mean distance between a value and the one that many rows before."""
    lags = min(int(now["written"]), LONGEST_PERIOD)
    start = -int(now["written"]) & (HISTORY - 1)
    wrap = min(lags, HISTORY - start)
    rate = 1 / min(now["rows"] - FIRST_SURVEY, 1000.0)
    spread = now["spread"]
    _follow(mismatch[:wrap], history[start:], x, rate, spread)
    _follow(mismatch[wrap:lags], history, x, rate, spread)
    if 0 < lags < LONGEST_PERIOD:
        mismatch[lags] = mismatch[lags - 1]


@jit()
def _follow(mismatch: np.ndarray, before: np.ndarray, x: float, rate: float, spread: float) -> None:
    for lag in range(len(mismatch)):
        distance = min(abs(x - before[lag]), 2 * spread, 3 * mismatch[lag] + spread / 20)  # incidents aside
        mismatch[lag] += rate * (distance - mismatch[lag])


@jit(error_model="numpy")
def survey(
    now: np.void, history: np.ndarray, steps: np.ndarray, mismatch: np.ndarray, hours: np.ndarray
) -> None:
    """Take the step, the spread and the period afresh."""
    if now["intervals"]:
        kept = min(int(now["intervals"]), STEPS)
        now["step"] = np.sort(steps[:kept])[kept // 2]

    recent = np.empty(min(int(now["written"]), SURVEYED))
    for back in range(len(recent)):
        recent[back] = past(now, history, back + 1)
    recent.sort()
    tail = len(recent) // 10
    while tail and recent[tail] == recent[-1 - tail]:  # mostly constant
        tail //= 2
    now["spread"] = spread = recent[-1 - tail] - recent[tail]
    now["floor"] = recent[tail] - FENCE * spread
    now["ceiling"] = recent[-1 - tail] + FENCE * spread
    _drop_the_wild(now, mismatch, hours)

    total = 0.0
    best = CLEAR_PERIOD
    period = 1
    for lag in range(1, min(int(now["written"]) // 2, LONGEST_PERIOD) + 1):
        total += mismatch[lag - 1]
        share = mismatch[lag - 1] * lag * (LOYALTY if lag == now["period"] else 1.0)
        if share < best * total * (0.97 if lag > 1.5 * period else 1.0):  # a multiple must be clearly better
            best = share / total
            period = lag
    if 3 * period <= now["written"]:
        now["period"] = period


@jit()
def _drop_the_wild(now: np.void, mismatch: np.ndarray, hours: np.ndarray) -> None:
    """Means taken while the fence stood elsewhere could need millions of rows to fade."""
    floor = now["floor"]
    ceiling = now["ceiling"]
    width = ceiling - floor
    now["average"], now["tamed"] = clip(now["average"], floor, ceiling), clip(now["tamed"], floor, ceiling)
    now["roughness"], now["error"] = min(now["roughness"], width), min(now["error"], width)
    now["clock_error"], now["echo_error"] = min(now["clock_error"], width), min(now["echo_error"], width)
    for lag in range(len(mismatch)):
        mismatch[lag] = min(mismatch[lag], width)
    for place in range(hours.shape[1]):
        low, high = (floor, ceiling) if place < 24 else (-width, width)
        if hours[ERROR, place] > width or not low <= hours[MEAN, place] <= high:
            hours[:, place] = 0
