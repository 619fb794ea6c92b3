"""The log of a time series' spikes (sudden jumps), and which of them keep a schedule.

A spike is routine if others like it came at the same time of day or week, more often than chance explains.
Without times, any even interval is a schedule. A spike that keeps none is a stray.

Each record of `log` is one stray or one routine. It has the `start` of its latest spike, a signed `size` that
is 0 if the entry is free, and a `length` in rows. Its `interval` is 0 for a stray. A routine also has its
`slack`, which is how early or late it may be, and its `repeats` so far. A turn is one interval.

Throughout, the arguments `start` and `size` are those of a new spike. `start` is in seconds and `step` is the
seconds between rows. If `step` is 0, `start` is in rows.
"""

import numpy as np

from tuisniff.models.series.compiling import allocating, seldom, subroutine
from tuisniff.models.series.forecast import DAY, HOUR

WEEK = 7 * DAY
NO_ROUTINE = -1
MIN_SIZE_RATIO = 1 / 4  # a spike is like another if it starts at this share of that one's size or more
MAX_SIZE_RATIO = 2  # and at no more than this
RECENT_ROWS = 300  # in which a stray's weight among the recent ones falls by a factor of e
LAPSE_DAYS = 15  # a routine ends after this many days without a spike, or intervals if those are longer
MAX_CHANCE = 0.003  # the highest probability of a coincidence that still counts as a schedule
LOOSE_ROWS = 2  # of extra slack for a job whose start wanders, which has to recur once more to be believed
SLACKS_PER_INTERVAL = 48  # so a daily spike may be half an hour early or late
INTERVAL_SPAN = 16  # repeats that the estimate of an interval follows


@subroutine
def row_duration(step: float) -> float:
    """Return how long a row lasts in the log's unit, which is seconds or, without times, rows."""
    return step if step else 1.0


@seldom
def continue_routine(log: np.ndarray, start: float, size: float, step: float) -> int:
    """Count a spike towards the routine that is due, and return that one's index, or `NO_ROUTINE`.

    A routine may skip some turns, as at a weekend.
    """
    strays, span = _count_similar_strays(log, start, size)
    for index in range(len(log)):
        routine = log[index]
        interval = routine["interval"]
        if not interval or not _is_similar(routine, size) or _has_lapsed(routine, start, step):
            continue
        turns = np.rint((start - routine["start"]) / interval)
        lateness = start - routine["start"] - turns * interval
        is_on_time = turns != 0 and abs(lateness) <= routine["slack"]
        chance = abs(turns) * _coincidence(strays, span, routine["slack"]) ** (routine["repeats"] + 1)
        if is_on_time and (turns == 1 or chance <= MAX_CHANCE):
            routine["repeats"] += 1
            routine["start"] = start - lateness / 2  # one late start moves the schedule only halfway
            if not step or interval < DAY:
                routine["interval"] += lateness / turns / min(routine["repeats"], INTERVAL_SPAN)
            return index
    return NO_ROUTINE


@allocating
def begin_routine(log: np.ndarray, start: float, size: float, step: float) -> int:
    """If a spike completes a run at even intervals, make that a routine. Return its index or `NO_ROUTINE`."""
    strays, span = _count_similar_strays(log, start, size)
    for extra_rows in (0, LOOSE_ROWS):
        is_loose = extra_rows > 0
        for entry in log:
            if not _is_similar_stray(entry, size):
                continue
            interval = _schedule_interval(abs(start - entry["start"]), step)
            slack = _slack(interval, step) + extra_rows * row_duration(step)
            if not interval or (is_loose and slack > interval / 8):
                continue
            run = _find_run(log, start, size, interval, slack)
            coincidence = _coincidence(strays - len(run), span, slack)
            if step and interval in (DAY, WEEK):
                chance = coincidence ** len(run)
            else:  # any stray could have set the interval, so the first is no evidence
                chance = strays * coincidence ** (len(run) - 1)
            if len(run) >= _min_run_length(interval, step, is_loose) and chance <= MAX_CHANCE:
                return _merge_into_routine(log, run, start, interval, slack, step)
    return NO_ROUTINE


@seldom
def is_beside_weekly_routine(log: np.ndarray, time: float, step: float) -> bool:
    """Whether `time` is in the hour before or after a weekly routine, which skews those hours' forecasts."""
    for routine in log:
        if step and routine["size"] and routine["interval"] > DAY and not _has_lapsed(routine, time, step):
            since_start = (time - routine["start"]) % routine["interval"]
            duration = max(routine["length"], 1) * step
            is_just_after = duration <= since_start < duration + HOUR - step
            is_just_before = since_start > routine["interval"] - HOUR
            if is_just_after or is_just_before:
                return True
    return False


@seldom
def count_recent_strays(log: np.ndarray, start: float, size: float, step: float) -> float:
    """Count the strays in the direction of `size`. Each counts for less as it ages."""
    count = 0.0
    for entry in log:
        if not entry["interval"] and np.sign(entry["size"]) == np.sign(size):
            rows_ago = abs(start - entry["start"]) / row_duration(step)
            count += np.exp(-rows_ago / RECENT_ROWS)
    return count


@seldom
def add_stray(log: np.ndarray, start: float, size: float, step: float) -> int:
    """Log a spike that keeps no schedule, and return its index."""
    index = _entry_to_replace(log, start, step)
    stray = log[index]
    stray["start"] = start
    stray["size"] = size
    stray["length"] = 0
    stray["interval"] = 0
    return index


@seldom
def _min_run_length(interval: float, step: float, is_loose: bool) -> int:
    """Return how many earlier spikes a schedule needs."""
    if is_loose:
        return 3
    if step and interval == DAY:  # so usual an interval that one will do
        return 1
    return 2


@allocating
def _find_run(log: np.ndarray, start: float, size: float, interval: float, slack: float) -> list[int]:
    """Return the indexes of the strays that came one, two and more intervals ago, with none left out."""
    run = []
    for turn in range(1, len(log) + 1):
        found = False
        for index in range(len(log)):
            gap = abs(start - log[index]["start"])
            if abs(gap - turn * interval) <= slack and _is_similar_stray(log[index], size):
                run.append(index)
                found = True
                break
        if not found:
            break
    return run


@allocating
def _merge_into_routine(
    log: np.ndarray, run: list[int], start: float, interval: float, slack: float, step: float
) -> int:
    """Replace a run of strays by one routine, and return its index."""
    routine = log[run[0]]
    for index in run[1:]:
        stray = log[index]
        if abs(stray["size"]) > abs(routine["size"]):
            routine["size"] = stray["size"]
        routine["length"] = max(routine["length"], stray["length"])
        stray["size"] = 0  # which frees its entry
    if 0 < step <= HOUR and interval > DAY and interval % WEEK:
        interval = DAY  # such as Monday, Wednesday and Friday
    if step and interval >= DAY:
        slack = max(slack, HOUR)  # the clocks may change
    routine["start"] = start
    routine["interval"] = interval
    routine["slack"] = slack
    routine["repeats"] = len(run)
    return run[0]


@seldom
def _schedule_interval(gap: float, step: float) -> float:
    """Return the interval of a schedule that has this gap, or 0. With times, it is days or divides a day."""
    if not step or not gap:
        return gap
    whole_days = np.rint(gap / DAY) * DAY
    part_of_day = DAY / np.rint(DAY / gap)
    rounded = whole_days if gap > DAY else part_of_day
    if abs(gap - rounded) > _slack(rounded, step):
        return 0.0
    return rounded if rounded >= HOUR else gap


@seldom
def _slack(interval: float, step: float) -> float:
    """Return how early or late a spike may be."""
    slack = interval / SLACKS_PER_INTERVAL
    if not step:
        return min(max(slack, 1.0), 6.0)  # rows
    slack = min(max(slack, 0.9 * step), HOUR / 2)
    return max(slack, step / 2)


@seldom
def _coincidence(strays: int, span: float, slack: float) -> float:
    """Return the probability that a moment is within `slack` of one of so many spikes, spread over `span`."""
    if strays <= 0:
        return 0.0
    return min(strays * 2 * slack / span, 1.0)


@seldom
def _count_similar_strays(log: np.ndarray, start: float, size: float) -> tuple[int, float]:
    """Return how many strays are like this spike, and how long ago the first of them was."""
    count = 0
    span = 0.0
    for entry in log:
        if _is_similar_stray(entry, size):
            count += 1
            span = max(span, abs(start - entry["start"]))
    return count, span


@seldom
def _entry_to_replace(log: np.ndarray, start: float, step: float) -> int:
    """Return the index of a free or lapsed entry, else of the oldest stray, else of the oldest routine."""
    chosen = 0
    highest_rank = (False, 0.0)
    for index in range(len(log)):
        entry = log[index]
        is_stray = entry["interval"] == 0
        if not entry["size"] or (not is_stray and _has_lapsed(entry, start, step)):
            return index
        age = abs(start - entry["start"])
        if (is_stray, age) > highest_rank:
            chosen = index
            highest_rank = (is_stray, age)
    return chosen


@seldom
def _has_lapsed(routine: np.void, start: float, step: float) -> bool:
    """Whether a routine has gone so long without a spike that it has ended."""
    unit = routine["interval"]
    if step:
        unit = max(unit, DAY)
    return abs(start - routine["start"]) > LAPSE_DAYS * unit


@seldom
def _is_similar_stray(entry: np.void, size: float) -> bool:
    return entry["interval"] == 0 and _is_similar(entry, size)


@seldom
def _is_similar(entry: np.void, size: float) -> bool:
    """Whether an entry is in use, and holds a spike of about this size in the same direction."""
    return entry["size"] != 0 and MIN_SIZE_RATIO <= size / entry["size"] <= MAX_SIZE_RATIO
