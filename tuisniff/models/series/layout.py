"""The layout of the detector's state, for its kernels and for code that must not import numba.

The detector finds incidents in a time series, a row (one value) at a time, and its kernels are its compiled
loops. Each of its layers remembers the measurements that it has seen as columns, which are intervals. It has
two forecasts: the mean for the hour, and the echo, which is the value one period ago. A spike is a jump far
beyond the ordinary ones. One that recurs on time is routine, and is excused from raising the level, the score
that sets off alarms.
"""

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
FIRST_UNITLESS = DEVIATION  # the layers before this one measure in the values' own units
COLUMNS = 32  # in each layer

HISTORY = 2048  # values kept: a power of two, and more than three of the longest period
LONGEST_PERIOD = 680  # rows; a week of quarter hours fits
INTERVALS_KEPT = 15  # between rows, for their median
# Values are multiplied by this, so that sums and differences of finite numbers are finite.
SHRINK = 2.0**-16
MAX_FLOAT = np.finfo(np.float64).max

# The fields of a column. `columns` is (layers, fields, columns).
LOW = 0  # the lower end of the measurements that it covers
HIGH = 1  # the upper end
EXPIRES = 2  # the row at which it is forgotten, unless it is used again
SETTLES = 3  # the row from which using it again makes it last
SPREAD = 4  # the least spread that the series had when it was used; MAX_FLOAT if only outliers used it
COLUMN_FIELDS = 5

# The fields of an hour. `hours` is (fields, slots): a slot for each hour of the day, then each of the week.
MEAN = 0  # of the values; for an hour of the week, of what the hour of the day leaves unexplained
VISITS = 1  # rows that fell in it
ERROR = 2  # the mean size of their residuals
HOUR_FIELDS = 3
HOURS_IN_DAY = 24
HOURS_IN_WEEK = 168


def _record(*fields: str) -> np.dtype:
    """Return a dtype with a float64 for each field. It is saved as a plain array, so the order must stay."""
    return np.dtype([(name, np.float64) for name in fields])


# The running statistics of the series. The kernels call this record `stats`.
STATS = _record(
    "rows",  # with a value, so far
    "history_rows",  # written to the history, with stand-ins for missing rows
    "rows_since_gap",  # since a long one
    "missing_rows",  # in the present gap
    "time",  # in seconds
    "has_time",  # 1 once a row has had a time
    "interval_count",  # between times, so far
    "step",  # the usual seconds between rows, or 0
    "period",  # in rows; 1 if there is none
    "spread",  # from the 10th to the 90th percentile of recent values
    "lower_fence",  # values under this are outliers
    "upper_fence",  # as are those over this
    "last_value",
    "last_clipped",  # the same, held between the fences
    "average",  # this and the next three are the measurements of the layers with these names
    "roughness",
    "bias",
    "stillness",
    "mean_error",  # the mean size of residuals
    "hourly_error",  # that of the hourly forecast's misses
    "echo_error",  # that of the echo's
    "total_surprise",  # recent surprises, summed and fading
    "last_alarm_row",  # or 0
    "calm_rows",  # under the threshold since then
)

BLOCK_ROWS = 4  # only the largest jump in each block of rows is kept
JUMP_BLOCKS = 1024  # blocks kept
LOG_LENGTH = 64  # spikes kept

# An entry in the log: a spike, or a run of them that has become routine. An entry whose size is 0 is free.
LOG_ENTRY = _record(
    "start",  # of the latest: in seconds or, without times, in rows
    "size",  # the furthest that the value went from where it was; negative for a dip
    "length",  # in rows
    "interval",  # at which it recurs, or 0 if it is not routine
    "slack",  # how early or late it may be
    "repeats",  # at that interval, so far
)

# The search for spikes, and what is known of the latest one. The kernels call this record `tracker`.
SPIKE_TRACKER = _record(
    "rows",  # looked at for spikes, so far
    "position",  # the same, with missing rows: the clock of a series without times
    "jump_threshold",  # a jump beyond this is a spike
    "review_row",  # at which the threshold is set afresh, even if no jump has passed it
    "start_row",  # of the latest spike
    "last_jump_row",  # of its last jump beyond the threshold
    "log_index",  # of its entry
    "baseline",  # the value that it left
    "in_spike",  # 1 until the value comes back
    "excused_size",  # the size up to which it is excused, if it is routine
    "excused_until",  # the row up to which it is; 0 unless it is routine
    "slow_excused_until",  # the row up to which the layers of running means are excused
    "level",  # of the last unscheduled spike, fading
    "verdict",  # on the last row: one of the three below
)
NO_SPIKE, UNSCHEDULED, ROUTINE = range(3)
