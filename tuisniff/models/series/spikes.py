"""Spikes and dips: jumps that stand clear of all the series' ordinary ones, however often they have come.

The layers know only whether they have seen a measurement, and not when. So a spike that keeps no schedule
raises the level by itself, and one that keeps a schedule is excused from their bursts.
"""

import numpy as np

from tuisniff.models.jit import jit
from tuisniff.models.series import schedule
from tuisniff.models.series.columns import BRIEF
from tuisniff.models.series.forecast import clip, cycle
from tuisniff.models.series.layout import (
    AVERAGE,
    BIAS,
    BLOCK,
    DEVIATION,
    ECHO,
    JUMPS,
    RESIDUAL,
    ROUGHNESS,
    ROUTINE,
    SHRINK,
    UNSCHEDULED,
    VALUE,
)

CLEAR = 2.5  # a spike is at least this many times the largest ordinary jump
CLEAREST = 6.0  # and need be no more than this many times, however long the tail
COMMON = 0.75  # the quantile of jumps that is surely ordinary
RESTLESS = 0.08  # a series that is mostly flat ordinarily moves, if it does so in this share of blocks
MANY = 12  # large jumps; fewer never make a series bursty
CONSTANT = 0.15  # large jumps in this share of blocks do
FREQUENT = 0.05  # and so do varied ones in this share
VARIED = 4  # the ratio of the larger ones to the smaller
SLIGHT = 1 / 20  # of the series' spread: no smaller jump is a spike, however exact the forecast
FIRST_LOGGED = 24  # rows, after which spikes count towards a schedule
FIRST_RAISED = 100  # rows, after which enough is known of ordinary jumps to raise the level
APART = 8  # rows; jumps that are closer together are one spike
LEEWAY = 1.5  # a routine spike is excused up to this many times its size and its length so far
WAKE = 48  # rows for which the slow layers still show a spike
CROWDED = 12.0  # the most by which a crowd of recent spikes divides the level of the next
HIGHEST = 5.0  # the level of the largest spikes


@jit(inline="always", error_model="numpy")
def judge(
    now: np.void,
    latest: np.void,
    jumps: np.ndarray,
    log: np.ndarray,
    seen: np.ndarray,
    last: float,
    expected: float,
) -> float:
    """Set the verdict on this row. Return the level of a spike that starts here unscheduled, or else 0."""
    x = seen[VALUE]
    latest["rows"] += 1
    row = latest["rows"]
    was_away = latest["away"]
    jump = _jump(now, latest, x, last, expected, x - seen[ECHO])
    level = 0.0
    if row > FIRST_LOGGED:
        if jump > latest["bar"] or row >= latest["review"]:
            latest["review"] = row + min(row / 2, BLOCK * JUMPS)  # sorting is too slow for every row
            latest["bar"] = max(_bar(jumps, row, x, last), SLIGHT * now["spread"])
        if abs(x - last) > latest["bar"]:
            level = _consider(now, latest, log, x, last, jump)
    if latest["away"]:
        _follow(now, latest, log[int(latest["place"])], x)

    block = int(row) // BLOCK % JUMPS
    if int(row) % BLOCK == 0:
        jumps[block] = 0
    # The noise on top of a wide spike, or a job that the forecast is learning, would fill the gap below it.
    if was_away and jump > latest["bar"]:
        jump = abs(x - latest["before"])
    elif was_away:
        jump = 0.0
    if latest["verdict"] != ROUTINE:
        jumps[block] = max(jumps[block], jump)
    return level


@jit()
def excuses(now: np.void, latest: np.void, log: np.ndarray, layer: int) -> bool:
    """Whether a routine spike explains what a layer has found new."""
    if latest["verdict"] == ROUTINE:
        return True
    if layer in (AVERAGE, ROUGHNESS, BIAS) and latest["rows"] < latest["wake"]:
        return True
    if layer in (RESIDUAL, DEVIATION, BIAS):
        return schedule.beside_weekly_routine(log, now["time"], now["step"])
    return False


@jit(inline="always")
def _jump(now: np.void, latest: np.void, x: float, last: float, expected: float, echo: float) -> float:
    """How far `x` is beyond the last value and the forecasts. Coming back from a spike is no jump."""
    before = latest["before"] if latest["away"] else last
    if np.isnan(expected):
        expected = last
    jump = max(x - max(last, expected, echo, before), min(last, expected, echo, before) - x)
    if now["unbroken"] == 1:  # the series may have moved during the gap
        jump -= now["spread"]
    return max(jump, 0.0)


@jit()
def _bar(jumps: np.ndarray, row: float, x: float, last: float) -> float:
    """The least jump that is a spike.

    Ordinary jumps are those from the common ones up to the first clear gap. A long tail has no such gap.
    """
    sizes = np.sort(jumps[: int(row) // BLOCK + 1])
    common = sizes[int(COMMON * len(sizes))] or _flicker(sizes, x, last)
    largest = common
    for index, size in enumerate(sizes):
        if size <= largest:
            continue
        large = sizes[index:]
        if size <= _clear_of(largest, common):
            largest = size
        elif _bursty(large, len(sizes)):
            largest = large[-1 - len(large) // 4]
        else:
            break
    return _clear_of(largest, common)


@jit()
def _clear_of(largest: float, common: float) -> float:
    """The least jump that stands clear of `largest`. The longer a tail, the wider its gaps are by chance."""
    if not common:
        return 0.0
    return largest * clip(np.sqrt(largest / common), CLEAR, CLEAREST)


@jit()
def _flicker(sizes: np.ndarray, x: float, last: float) -> float:
    """The ordinary jump of a series that is mostly flat."""
    moves = np.count_nonzero(sizes)
    if moves > RESTLESS * len(sizes):
        return sizes[-1 - int((1 - COMMON) * moves)]
    counts = x / SHRINK % 1 == 0 and last / SHRINK % 1 == 0
    return max(abs(last) / 10, SHRINK if counts else 0.0)  # a gauge may waver by a tenth, and a count by one


@jit()
def _bursty(sizes: np.ndarray, blocks: int) -> bool:
    """Whether these large jumps, in rising order, are the series' nature rather than its incidents."""
    tail = len(sizes) // 6
    varied = sizes[-1 - tail] > VARIED * sizes[tail]
    share = FREQUENT if varied else CONSTANT
    return len(sizes) >= max(MANY, share * blocks)


@jit(error_model="numpy")
def _consider(now: np.void, latest: np.void, log: np.ndarray, x: float, last: float, jump: float) -> float:
    """Take a large change as the start of a spike, if it is one. Return the level of an unscheduled one."""
    unforeseen = jump > latest["bar"]
    apart = latest["rows"] - latest["jumped"] >= APART
    if unforeseen:
        latest["jumped"] = latest["rows"]
    if not apart or (latest["away"] and not unforeseen):
        return 0.0

    step = now["step"]
    start = now["time"] if step else latest["position"]
    # A spike that the forecast has learned is logged too, since the forecast may miss the next one.
    place = schedule.keep_routine(log, start, x - last, step)
    if place < 0:
        place = schedule.begin_routine(log, start, x - last, step)
    if place >= 0:
        _begin(latest, place, last)
        if unforeseen:  # once the forecast has learned it, the layers can tell if it is a little off
            _excuse(now, latest, log[place])
        return 0.0
    if now["unbroken"] == 1 and not unforeseen:  # the last value is from before a gap
        return 0.0
    crowd = schedule.crowd(log, start, x - last, step)
    _begin(latest, schedule.add_stray(log, start, x - last, step), last)
    if not unforeseen or latest["rows"] <= FIRST_RAISED:
        return 0.0
    # Spikes that crowd together are one spell of trouble, in which only the plainest are news.
    level = jump / latest["bar"] / min(1 + crowd**2, CROWDED)
    if level < 1:
        return 0.0
    latest["verdict"] = UNSCHEDULED
    return min(level, HIGHEST)  # the bar may be 0


@jit()
def _begin(latest: np.void, place: int, last: float) -> None:
    latest["place"] = place
    latest["began"] = latest["rows"]
    latest["before"] = last
    latest["away"] = 1
    latest["excused"] = 0


@jit()
def _excuse(now: np.void, latest: np.void, routine: np.void) -> None:
    latest["largest"] = LEEWAY * abs(routine["size"])
    latest["excused"] = latest["rows"] + LEEWAY * routine["length"] + 2
    forgotten = routine["interval"] > BRIEF * cycle(now) * (now["step"] or 1.0)
    if forgotten and routine["repeats"] <= 3:  # the columns of the earlier ones have gone, so it is all new
        latest["wake"] = latest["excused"] + WAKE


@jit()
def _follow(now: np.void, latest: np.void, spike: np.void, x: float) -> None:
    """Measure the spike until the value comes back, or has stayed so long that it is the new level."""
    size = x - latest["before"]
    height = size * np.sign(spike["size"])
    length = latest["rows"] - latest["began"]
    if abs(size) > latest["largest"]:
        latest["excused"] = 0
    excused = latest["rows"] <= latest["excused"]
    if excused:
        latest["verdict"] = ROUTINE
    if excused or not spike["interval"]:  # a job that has run wild must not set the measure for the next
        spike["length"] = max(spike["length"], length)
        if height > abs(spike["size"]):
            spike["size"] = size
    if height < abs(spike["size"]) / 8 or length > cycle(now) / 2:
        latest["away"] = 0
