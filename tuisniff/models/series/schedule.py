"""The log of spikes, and which of them keep a schedule.

A spike is routine if others like it came at the same time of day or week, more often than chance explains.
Without times, any even interval is a schedule. A spike that keeps none is a stray.

Throughout, `start` is in seconds and `step` is the seconds between rows. If `step` is 0, `start` is in rows.
"""

import numpy as np

from tuisniff.models.jit import jit
from tuisniff.models.series.forecast import DAY, HOUR

WEEK = 7 * DAY
SMALLEST = 1 / 4  # a spike is like another if it starts at this share of that one's size or more
LARGEST = 2  # and at no more than this
RECENT = 300  # rows, in which a stray's share of a crowd falls by a factor of e
LAPSE = 15  # a routine ends after this many days without a spike, or intervals if those are longer
CHANCE = 0.003  # the highest probability of a coincidence that still counts as a schedule
LOOSE = 2  # rows of extra slack for a job whose start wanders, which has to recur once more to be believed


@jit(error_model="numpy")
def keep_routine(log: np.ndarray, start: float, size: float, step: float) -> int:
    """Count a spike towards the routine that is due, and return that one's place, or -1 if none is.

    A routine may skip some turns, as at a weekend.
    """
    strays, span = _strays(log, start, size)
    for place in range(len(log)):
        routine = log[place]
        interval = routine["interval"]
        if not interval or not _alike(routine, size) or _lapsed(routine, start, step):
            continue
        turns = np.rint((start - routine["start"]) / interval)
        late = start - routine["start"] - turns * interval
        chance = abs(turns) * _coincidence(strays, span, routine["slack"]) ** (routine["repeats"] + 1)
        if turns and abs(late) <= routine["slack"] and (turns == 1 or chance <= CHANCE):
            routine["repeats"] += 1
            routine["start"] = start - late / 2  # one late start moves the schedule only halfway
            if not step or interval < DAY:
                routine["interval"] += late / turns / min(routine["repeats"], 16)
            return place
    return -1


@jit(error_model="numpy")
def begin_routine(log: np.ndarray, start: float, size: float, step: float) -> int:
    """If a spike completes a run at even intervals, make a routine of that and return its place, or -1."""
    strays, span = _strays(log, start, size)
    for extra in (0, LOOSE):
        for spike in log:
            interval = _on_the_clock(abs(start - spike["start"]), step) if _stray(spike, size) else 0.0
            slack = _slack(interval, step) + extra * (step or 1.0)
            if not interval or (extra and slack > interval / 8):
                continue
            run = _run(log, start, size, interval, slack)
            coincidence = _coincidence(strays - len(run), span, slack)
            if step and interval in (DAY, WEEK):
                chance = coincidence ** len(run)
            else:  # any stray could have set the interval, so the first is no evidence
                chance = strays * coincidence ** (len(run) - 1)
            if len(run) >= _fewest(interval, step, extra > 0) and chance <= CHANCE:
                return _merge(log, run, start, interval, slack, step)
    return -1


@jit(error_model="numpy")
def beside_weekly_routine(log: np.ndarray, time: float, step: float) -> bool:
    """Whether `time` is in the hour before or after a weekly routine, which skews those hours' forecasts."""
    for routine in log:
        if step and routine["size"] and routine["interval"] > DAY and not _lapsed(routine, time, step):
            since = (time - routine["start"]) % routine["interval"]
            duration = max(routine["length"], 1) * step
            if duration <= since < duration + HOUR - step or since > routine["interval"] - HOUR:
                return True
    return False


@jit(error_model="numpy")
def crowd(log: np.ndarray, start: float, size: float, step: float) -> float:
    """The number of recent strays in the direction of `size`. Each counts for less as it ages."""
    count = 0.0
    for spike in log:
        if not spike["interval"] and np.sign(spike["size"]) == np.sign(size):
            rows_ago = abs(start - spike["start"]) / (step or 1.0)
            count += np.exp(-rows_ago / RECENT)
    return count


@jit()
def add_stray(log: np.ndarray, start: float, size: float, step: float) -> int:
    place = _least_needed(log, start, step)
    stray = log[place]
    stray["start"] = start
    stray["size"] = size
    stray["length"] = 0
    stray["interval"] = 0
    return place


@jit()
def _fewest(interval: float, step: float, loose: bool) -> int:
    """How many earlier spikes a schedule needs. A day is so usual an interval that one will do."""
    if loose:
        return 3
    return 1 if step and interval == DAY else 2


@jit(error_model="numpy")
def _run(log: np.ndarray, start: float, size: float, interval: float, slack: float) -> list[int]:
    """The places of the strays that came one, two and more intervals ago, with none left out."""
    run = [0][:0]  # empty, in a way that shows numba the type
    for turn in range(1, len(log) + 1):
        for place in range(len(log)):
            gap = abs(start - log[place]["start"])
            if abs(gap - turn * interval) <= slack and _stray(log[place], size):
                run.append(place)
                break
        if len(run) < turn:
            break
    return run


@jit()
def _merge(log: np.ndarray, run: list[int], start: float, interval: float, slack: float, step: float) -> int:
    """Replace a run of strays by one routine, and return its place."""
    routine = log[run[0]]
    for place in run[1:]:
        if abs(log[place]["size"]) > abs(routine["size"]):
            routine["size"] = log[place]["size"]
        routine["length"] = max(routine["length"], log[place]["length"])
        log[place]["size"] = 0
    if 0 < step <= HOUR and interval > DAY and interval % WEEK:
        interval = DAY  # such as Monday, Wednesday and Friday
    if step and interval >= DAY:
        slack = max(slack, HOUR)  # the clocks may change
    routine["start"] = start
    routine["interval"] = interval
    routine["slack"] = slack
    routine["repeats"] = len(run)
    return run[0]


@jit(error_model="numpy")
def _on_the_clock(gap: float, step: float) -> float:
    """The interval of a schedule that has this gap, or 0. With times, it is whole days or divides a day."""
    if not step or not gap:
        return gap
    even = np.rint(gap / DAY) * DAY if gap > DAY else DAY / np.rint(DAY / gap)
    if abs(gap - even) > _slack(even, step):
        return 0.0
    return even if even >= HOUR else gap


@jit()
def _slack(interval: float, step: float) -> float:
    """How early or late a spike may be."""
    if not step:
        return min(max(interval / 48, 1.0), 6.0)
    return max(min(max(interval / 48, 0.9 * step), HOUR / 2), step / 2)


@jit(error_model="numpy")
def _coincidence(strays: int, span: float, slack: float) -> float:
    """The probability that a moment is within `slack` of one of so many spikes, scattered over `span`."""
    return min(strays * 2 * slack / span, 1.0) if strays > 0 else 0.0


@jit(error_model="numpy")
def _strays(log: np.ndarray, start: float, size: float) -> tuple[int, float]:
    """How many strays are like this spike, and how long ago the first of them was."""
    count = 0
    span = 0.0
    for spike in log:
        if _stray(spike, size):
            count += 1
            span = max(span, abs(start - spike["start"]))
    return count, span


@jit()
def _least_needed(log: np.ndarray, start: float, step: float) -> int:
    """A free place or a lapsed routine's; else the oldest stray's; else the oldest routine's."""
    chosen = 0
    best = (False, 0.0)
    for place in range(len(log)):
        spike = log[place]
        if not spike["size"] or (spike["interval"] and _lapsed(spike, start, step)):
            return place
        rank = (spike["interval"] == 0, abs(start - spike["start"]))
        if rank > best:
            chosen = place
            best = rank
    return chosen


@jit()
def _lapsed(routine: np.void, start: float, step: float) -> bool:
    return abs(start - routine["start"]) > LAPSE * max(routine["interval"], DAY if step else 0)


@jit(error_model="numpy")
def _stray(spike: np.void, size: float) -> bool:
    return spike["interval"] == 0 and _alike(spike, size)


@jit(error_model="numpy")
def _alike(spike: np.void, size: float) -> bool:
    return spike["size"] != 0 and SMALLEST <= size / spike["size"] <= LARGEST
