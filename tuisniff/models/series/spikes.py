"""Spikes and dips: jumps that stand clear of all the series' ordinary ones, however often they have come.

This is part of the detector of incidents in a time series, whose level is the score that sets off alarms. Its
layers each watch one measurement, and know only whether they have seen it before, and not when. So a spike
that keeps no schedule (a stray) raises the level by itself. One that keeps a schedule is routine, and is
excused: the layers' surprise at it is ignored. The slow layers are those that watch running means.

`stats` is a record of the series' running statistics, where `spread` is that of recent values and `step` is
the seconds between rows, or 0. `tracker` is a record about the latest spike: its `baseline` is the value that
the spike left, and its `verdict` is on the present row. `log` has an entry for each stray or routine, and
`jumps` is a ring of the largest jump in each block of rows. `x` is the present value and `last` is the one
before. Values have been multiplied by `SHRINK`.
"""

import numpy as np

from tuisniff.models.series import schedule
from tuisniff.models.series.columns import INCIDENT_LIFE_CYCLES
from tuisniff.models.series.compiling import allocating, seldom, subroutine
from tuisniff.models.series.forecast import clip, cycle_rows
from tuisniff.models.series.layout import (
    AVERAGE,
    BIAS,
    BLOCK_ROWS,
    DEVIATION,
    ECHO,
    JUMP_BLOCKS,
    RESIDUAL,
    ROUGHNESS,
    ROUTINE,
    SHRINK,
    UNSCHEDULED,
    VALUE,
)
from tuisniff.models.series.schedule import NO_ROUTINE

# What counts as a spike.
MIN_RATIO = 2.5  # a spike is at least this many times the largest ordinary jump
MAX_RATIO = 6.0  # and need be no more than this many times, however long the tail
COMMON_QUANTILE = 0.75  # of jumps, which is surely ordinary
MIN_MOVING_SHARE = 0.08  # a series that is mostly flat ordinarily moves, if it does in this share of blocks
MIN_SPREAD_SHARE = 1 / 20  # of the series' spread: no smaller jump is a spike, however exact the forecast
MIN_ROWS_APART = 8  # jumps that are closer together are one spike

# What makes a series bursty, so that its large jumps are ordinary.
BURSTY_COUNT = 12  # large jumps; fewer never do
BURSTY_SHARE = 0.15  # large jumps in this share of blocks do
BURSTY_SHARE_IF_VARIED = 0.05  # and so do varied ones in this share
VARIED_RATIO = 4  # of the larger ones to the smaller

ROWS_BEFORE_LOGGING = 24  # after these, spikes count towards a schedule
ROWS_BEFORE_RAISING = 100  # after these, enough is known of ordinary jumps to raise the level
LEEWAY = 1.5  # a routine spike is excused up to this many times its size and its length so far
SLOW_LAYER_ROWS = 48  # for which the slow layers still show a spike
ENDING_SHARE = 1 / 8  # a spike has ended when the value is back within this share of its size
MAX_CROWD_DIVISOR = 12.0  # the most by which a crowd of recent spikes divides the level of the next
MAX_LEVEL = 5.0


@subroutine
def judge(
    stats: np.void,
    tracker: np.void,
    jumps: np.ndarray,
    log: np.ndarray,
    measurements: np.ndarray,
    last: float,
    expected: float,
) -> float:
    """Set the verdict on this row. Return the level of a spike that starts here unscheduled, or else 0."""
    x = measurements[VALUE]
    echo = x - measurements[ECHO]  # the forecast from one period ago
    tracker["rows"] += 1
    row = tracker["rows"]
    was_in_spike = tracker["in_spike"]
    jump = _jump_size(stats, tracker, x, last, expected, echo)

    level = 0.0
    if row > ROWS_BEFORE_LOGGING:
        if jump > tracker["jump_threshold"] or row >= tracker["review_row"]:  # too slow for every row
            tracker["review_row"] = row + min(row / 2, BLOCK_ROWS * JUMP_BLOCKS)
            threshold = _jump_threshold(jumps, row, x, last)
            tracker["jump_threshold"] = max(threshold, MIN_SPREAD_SHARE * stats["spread"])
        if abs(x - last) > tracker["jump_threshold"]:
            level = _classify_change(stats, tracker, log, x, last, jump)
    if tracker["in_spike"]:
        _track_spike(stats, tracker, log[int(tracker["log_index"])], x)

    # The noise on top of a wide spike, or a job that the forecast is learning, would fill the gap between
    # ordinary jumps and spikes. So those are not recorded as they are.
    if was_in_spike and jump > tracker["jump_threshold"]:
        jump = abs(x - tracker["baseline"])
    elif was_in_spike:
        jump = 0.0
    block = int(row) // BLOCK_ROWS % JUMP_BLOCKS
    if int(row) % BLOCK_ROWS == 0:
        jumps[block] = 0
    if tracker["verdict"] != ROUTINE:
        jumps[block] = max(jumps[block], jump)
    return level


@subroutine
def is_excused(stats: np.void, tracker: np.void, log: np.ndarray, layer: int) -> bool:
    """Whether a routine spike explains what a layer has found new."""
    if tracker["verdict"] == ROUTINE:
        return True
    if layer in (AVERAGE, ROUGHNESS, BIAS) and tracker["rows"] < tracker["slow_excused_until"]:
        return True
    if layer in (RESIDUAL, DEVIATION, BIAS):  # the layers that watch the forecast's misses
        return schedule.is_beside_weekly_routine(log, stats["time"], stats["step"])
    return False


@subroutine
def _jump_size(
    stats: np.void, tracker: np.void, x: float, last: float, expected: float, echo: float
) -> float:
    """Return how far `x` is beyond the last value and the forecasts. Coming back from a spike is no jump."""
    baseline = tracker["baseline"] if tracker["in_spike"] else last
    if np.isnan(expected):
        expected = last
    above = x - max(last, expected, echo, baseline)
    below = min(last, expected, echo, baseline) - x
    jump = max(above, below)
    if stats["rows_since_gap"] == 1:  # the series may have moved during the gap
        jump -= stats["spread"]
    return max(jump, 0.0)


@allocating
def _jump_threshold(jumps: np.ndarray, row: float, x: float, last: float) -> float:
    """Return the least jump that is a spike.

    Ordinary jumps are those from the common ones up to the first clear gap. A long tail has no such gap.
    """
    sizes = np.sort(jumps[: int(row) // BLOCK_ROWS + 1])
    common = sizes[int(COMMON_QUANTILE * len(sizes))]
    if common == 0:
        common = _common_jump_if_flat(sizes, x, last)
    largest_ordinary = common
    for index, size in enumerate(sizes):
        if size <= largest_ordinary:
            continue
        large = sizes[index:]
        if size <= _least_clear_of(largest_ordinary, common):
            largest_ordinary = size
        elif _is_bursty(large, len(sizes)):
            largest_ordinary = large[-1 - len(large) // 4]  # their upper quartile
        else:
            break
    return _least_clear_of(largest_ordinary, common)


@seldom
def _least_clear_of(largest: float, common: float) -> float:
    """Return the least jump that stands clear of `largest`. A longer tail has wider gaps by chance."""
    if not common:
        return 0.0
    return largest * clip(np.sqrt(largest / common), MIN_RATIO, MAX_RATIO)


@seldom
def _common_jump_if_flat(sizes: np.ndarray, x: float, last: float) -> float:
    """Return the ordinary jump of a series that is mostly flat, given its jumps in rising order."""
    moves = 0
    for size in sizes:
        moves += size != 0
    if moves > MIN_MOVING_SHARE * len(sizes):
        return sizes[-1 - int((1 - COMMON_QUANTILE) * moves)]
    # A gauge may waver by a tenth, and a count by one.
    is_count = x / SHRINK % 1 == 0 and last / SHRINK % 1 == 0
    return max(abs(last) / 10, SHRINK if is_count else 0.0)


@seldom
def _is_bursty(sizes: np.ndarray, blocks: int) -> bool:
    """Whether these large jumps, in rising order, are the series' nature rather than its incidents."""
    tail = len(sizes) // 6
    is_varied = sizes[-1 - tail] > VARIED_RATIO * sizes[tail]
    share = BURSTY_SHARE_IF_VARIED if is_varied else BURSTY_SHARE
    return len(sizes) >= max(BURSTY_COUNT, share * blocks)


@seldom
def _classify_change(
    stats: np.void, tracker: np.void, log: np.ndarray, x: float, last: float, jump: float
) -> float:
    """Log a large change as the start of a spike, if it is one. Return the level of an unscheduled one."""
    is_unforeseen = jump > tracker["jump_threshold"]
    is_apart = tracker["rows"] - tracker["last_jump_row"] >= MIN_ROWS_APART
    if is_unforeseen:
        tracker["last_jump_row"] = tracker["rows"]
    if not is_apart or (tracker["in_spike"] and not is_unforeseen):
        return 0.0

    step = stats["step"]
    start = stats["time"] if step else tracker["position"]
    size = x - last
    # A spike that the forecast has learned is logged too, since the forecast may miss the next one.
    routine = schedule.continue_routine(log, start, size, step)
    if routine == NO_ROUTINE:
        routine = schedule.begin_routine(log, start, size, step)
    if routine != NO_ROUTINE:
        _begin_spike(tracker, routine, last)
        if is_unforeseen:  # once the forecast has learned it, the layers can tell if it is a little off
            _excuse_spike(stats, tracker, log[routine])
        return 0.0

    if stats["rows_since_gap"] == 1 and not is_unforeseen:  # the last value is from before a gap
        return 0.0
    crowd = schedule.count_recent_strays(log, start, size, step)
    stray = schedule.add_stray(log, start, size, step)
    _begin_spike(tracker, stray, last)
    if not is_unforeseen or tracker["rows"] <= ROWS_BEFORE_RAISING:
        return 0.0
    # Spikes that crowd together are one spell of trouble, in which only the plainest are news.
    level = jump / tracker["jump_threshold"] / min(1 + crowd**2, MAX_CROWD_DIVISOR)
    if level < 1:
        return 0.0
    tracker["verdict"] = UNSCHEDULED
    return min(level, MAX_LEVEL)  # the threshold may be 0


@seldom
def _begin_spike(tracker: np.void, log_index: int, baseline: float) -> None:
    """Start tracking a spike that has left `baseline`, and whose entry in the log is at `log_index`."""
    tracker["log_index"] = log_index
    tracker["start_row"] = tracker["rows"]
    tracker["baseline"] = baseline
    tracker["in_spike"] = 1
    tracker["excused_until"] = 0


@seldom
def _excuse_spike(stats: np.void, tracker: np.void, routine: np.void) -> None:
    """Set the size and the length up to which the spike that has just begun counts as routine."""
    tracker["excused_size"] = LEEWAY * abs(routine["size"])
    tracker["excused_until"] = tracker["rows"] + LEEWAY * routine["length"] + 2
    column_life = INCIDENT_LIFE_CYCLES * cycle_rows(stats) * schedule.row_duration(stats["step"])
    if routine["interval"] > column_life and routine["repeats"] <= 3:
        # The layers have forgotten the earlier spikes by now, so it is all new to the slow layers too.
        tracker["slow_excused_until"] = tracker["excused_until"] + SLOW_LAYER_ROWS


@seldom
def _track_spike(stats: np.void, tracker: np.void, entry: np.void, x: float) -> None:
    """Measure the spike until the value comes back, or has stayed so long that it is the new level."""
    size = x - tracker["baseline"]
    height = size * np.sign(entry["size"])
    length = tracker["rows"] - tracker["start_row"]
    if abs(size) > tracker["excused_size"]:
        tracker["excused_until"] = 0
    excused = tracker["rows"] <= tracker["excused_until"]
    if excused:
        tracker["verdict"] = ROUTINE
    if excused or not entry["interval"]:  # a job that has overrun must not set the measure for the next
        entry["length"] = max(entry["length"], length)
        if height > abs(entry["size"]):
            entry["size"] = size
    if height < abs(entry["size"]) * ENDING_SHARE or length > cycle_rows(stats) / 2:
        tracker["in_spike"] = 0
