"""The built-in series: twenty made-up weeks of visits to a shop's website, with six incidents.

An incident is a stretch of unusual values, which an anomaly detector should find.
"""

import numpy as np

from tuisniff.core.state import frozen
from tuisniff.stimuli.randomness import uniforms
from tuisniff.stimuli.series.table import Series

DAY = 24  # rows
ROWS = 20 * 7 * DAY
# The hour in which each starts, and how many it lasts.
INCIDENTS = {
    "outage": (23 * DAY + 11, 5),
    "rush": (44 * DAY + 15, 3),
    "busy night": (66 * DAY, 5),
    "stuck counter": (85 * DAY + 9, 30),
    "holiday": (107 * DAY + 8, 12),
    "flapping": (128 * DAY + 10, 12),
}
# Tens of visits in each hour of a working day, and of a day off.
WORKING = np.array(
    [22, 15, 12, 11, 12, 18, 34, 58, 80, 92, 96, 98, 104, 99, 93, 90, 88, 86, 90, 97, 94, 76, 52, 34]
)
RESTING = np.array(
    [30, 21, 15, 12, 11, 12, 16, 24, 36, 48, 57, 61, 62, 61, 60, 60, 61, 63, 67, 72, 70, 60, 46, 33]
)
_CHANNEL = 60  # keeps these random numbers independent of others from the same seed


def shop(seed: int) -> Series:
    """Return the hourly visits, as read-only values and times. The seed changes only the noise."""
    hour = np.arange(ROWS)
    during = {name: slice(start, start + hours) for name, (start, hours) in INCIDENTS.items()}
    weekday = hour // DAY % 7  # from Monday
    day_off = weekday >= 5
    day_off[during["holiday"]] = True

    expected = 10.0 * np.where(day_off, RESTING[hour % DAY], WORKING[hour % DAY])
    expected[during["outage"]] = 0
    expected[during["rush"]] *= 1.7
    expected[during["busy night"]] += 350
    _, flapping_hours = INCIDENTS["flapping"]
    expected[during["flapping"]] *= np.resize([1.1, 0.55], flapping_hours)  # high and low by turns

    # The sum of 12 uniforms, less 6, is nearly a standard normal. A count's variance equals its mean.
    noise = uniforms(seed, step=0, count=ROWS, width=12, channel=_CHANNEL).sum(axis=1) - 6
    values = np.rint(expected + np.sqrt(expected) * noise)
    stuck = during["stuck counter"]
    values[stuck] = values[stuck.start]
    times = np.datetime64("2024-01-01", "ms") + hour.astype("timedelta64[h]")
    return Series(frozen(values), frozen(times), "visits")
