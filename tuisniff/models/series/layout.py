"""The shape of the detector's state, which the kernels and their owner share without importing numba."""

import numpy as np

# Each layer is shown one measurement of the series.
LAYERS = {
    "value": "the value itself",
    "residual": "the value less what was expected",
    "echo": "the value less that of one period ago; with no period, less the last few",
    "average": "the mean of the last 32 values",
    "roughness": "the mean size of the last 16 changes",
    "deviation": "the residual, in units of what is usual at this hour",
    "bias": "the mean of the last 8 deviations",
    "stillness": "how many rows the value has not changed for",
}
VALUE, RESIDUAL, ECHO, AVERAGE, ROUGHNESS, DEVIATION, BIAS, STILLNESS = range(len(LAYERS))
UNITLESS = DEVIATION  # the layers before this one measure in the values' own units
COLUMNS = 32  # in each layer

HISTORY = 2048  # values kept: a power of two, and more than three of the longest period
LONGEST_PERIOD = 680  # rows; a week of quarter hours fits
STEPS = 15  # intervals between rows that are kept, for their median
# Values are multiplied by this, so that sums and differences of finite numbers are finite.
SHRINK = 2.0**-16
LARGEST = np.finfo(np.float64).max

# The planes of `columns`.
LOW = 0  # the lower end of the measurements that a column answers to
HIGH = 1  # the upper end
UNTIL = 2  # the row at which it is forgotten, unless it is used again
SETTLES = 3  # the row from which using it again makes it last
SPREAD = 4  # the least spread that the series had when it was used; LARGEST if only wild values used it

# The planes of `hours`, which has a place for each hour of the day and then each hour of the week.
MEAN, VISITS, ERROR = range(3)

# The names of the numbers in `now`.
NOW = np.dtype(
    [
        (name, np.float64)
        for name in (
            "rows",  # with a value, so far
            "written",  # to the history, with stand-ins for missing rows
            "unbroken",  # rows since a long gap
            "missing",  # rows in the present gap
            "time",  # in seconds
            "timed",  # 1 once a row has had a time
            "intervals",  # between times, so far
            "step",  # the usual one, in seconds, or 0
            "period",  # in rows; 1 if there is none
            "spread",  # from the 10th to the 90th percentile of recent values
            "floor",  # values under this are wild
            "ceiling",  # as are those over this
            "last",  # the last value
            "tamed",  # the same, held between floor and ceiling
            "average",
            "roughness",
            "bias",
            "stillness",
            "error",  # the mean size of residuals
            "clock_error",  # that of the clock's forecasts
            "echo_error",  # that of the echo's
            "surprise",  # recent surprises, summed and fading
            "alarmed",  # the row of the last alarm, or 0
            "calm",  # rows under the threshold since then
        )
    ]
)

BLOCK = 4  # rows, of which only the largest jump is kept
JUMPS = 1024  # blocks kept
SPIKES = 64  # kept in the log

# A spike in the log, or a run of them that has become routine. A place whose size is 0 is free.
SPIKE = np.dtype(
    [
        (name, np.float64)
        for name in (
            "start",  # of the latest: in seconds or, without times, in rows
            "size",  # the furthest that the value went from where it was; negative for a dip
            "length",  # in rows
            "interval",  # at which it recurs, or 0 if it is not routine
            "slack",  # how early or late it may be
            "repeats",  # at that interval, so far
        )
    ]
)

# The search for spikes, and what is known of the latest one.
LATEST = np.dtype(
    [
        (name, np.float64)
        for name in (
            "rows",  # looked at for spikes, so far
            "position",  # the same, with missing rows: the clock of a series without times
            "bar",  # a jump beyond this is a spike
            "review",  # the row at which the bar is set afresh, even if no jump has passed it
            "began",  # the row at which the latest spike started
            "jumped",  # the row of its last jump beyond the bar
            "place",  # in the log
            "before",  # the value that it left
            "away",  # 1 until the value comes back
            "largest",  # the size up to which it is excused; 0 unless it is routine
            "excused",  # the row up to which it is
            "wake",  # the row up to which the slow layers are excused
            "level",  # of the last unscheduled spike, fading
            "verdict",  # on the last row
        )
    ]
)
NO_SPIKE, UNSCHEDULED, ROUTINE = range(3)  # the verdicts
