"""An online detector of incidents in a time series: eight layers, each with a memory of one measurement.

A row is one value of the series. Each layer is shown one measurement of it, such as the value itself or its
distance from a forecast, and remembers what it has seen as columns, which are intervals of that measurement.
A layer bursts when no column covers its measurement. The bursts add up to a level, and a high level raises an
alarm. With `schedule` on, sudden jumps are also logged as spikes, and those that recur on time are routine.

This class holds the state, and a kernel (a loop that numba compiles) does the work.

The layers, and what each notices:

    value      the value                                    spikes, outages
    residual   the value less the better forecast           a usual value at the wrong time
    echo       the value less that of a period ago          jumps, a broken rhythm
    average    the mean of about 32 values                  shifts, drifts
    roughness  the mean size of about 16 changes            flapping, sudden calm
    deviation  the residual over its usual for the hour     small events at quiet hours
    bias       the mean of about 8 deviations               a small, steady excess
    stillness  the rows since the value changed             a stuck sensor

A burst saturates, so several layers that agree count for more than one that is very surprised. The threshold
is 1 over `sensitivity`. After an alarm the next waits `quiet` rows, or 10 plus 3% of the rows so far if that
is fewer, unless the level leaves no doubt of a new incident. A nightly job is usually routine on its second
night, and a weekly one in its third week. Each stage has a module, which names its constants.
"""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters
from tuisniff.core.state import State, attributes
from tuisniff.models.learner import Learner, as_batch, kernels
from tuisniff.models.portrait import folded
from tuisniff.models.series import layout
from tuisniff.models.series.layout import LAYERS, LOG_ENTRY, SPIKE_TRACKER, STATS

__all__ = ["LAYERS", "Findings", "SeriesDetector", "Spike"]

_NO_TIMES = np.empty(0, np.int64)
_MICROSECONDS = np.dtype("datetime64[us]")
_MAX_COUNT = 2**53  # floats hold whole numbers exactly up to here
# The saved arrays, in the order in which the kernel takes them.
_MEMORY = ("numbers", "history", "steps", "mismatch", "hours", "columns", "usual")
_SPIKE_MEMORY = ("latest_spike", "jumps", "spike_log")  # in the state only while `schedule` is on


class Findings(NamedTuple):
    """What the detector made of each row, from that row and those before it."""

    level: np.ndarray  # 0 where all is familiar; an alarm needs the detector's `threshold`
    alarm: np.ndarray
    expected: np.ndarray  # NaN where there was no forecast yet, or no value
    surprise: np.ndarray  # (rows, layers): how hard each layer burst, from 0 to 1
    measured: np.ndarray  # (rows, layers): what each layer was shown


class Spike(NamedTuple):
    """A jump far beyond the series' ordinary ones."""

    size: float  # of a routine one, the largest so far; negative for a dip
    routine: bool  # whether it keeps a schedule


class SeriesDetector(Learner):
    """Learns what a series usually does, and raises an alarm when it does something else.

    Values are any numbers, with NaN for a missing one. Times are optional, and are datetime64 or anything
    that numpy reads as such. Nothing in it is random, so every seed gives the same results.

    For example:

        times = np.datetime64("2024-01-01T00") + np.arange(1000)
        values = 100 + 40 * np.sin(np.arange(1000) * np.pi / 12)
        values[800:805] = 0
        found = SeriesDetector(sensitivity=1).ponder(values, times)
        assert np.flatnonzero(found.alarm).tolist() == [800]
        found.level, found.expected
        found.surprise, found.measured  # these have a column for each layer
    """

    PARAMETERS = Parameters(
        Parameter("sensitivity", 1.0, "Higher misses less, and raises more false alarms", 0.1, 10, 0.1),
        Parameter("quiet", 144, "Most rows after an alarm that ignore small surprises", 0, 100_000, 12),
        Parameter(
            "schedule", True, "Only spikes at the same time of day or week are routine", formerly=False
        ),
    )
    _get_arrays = attrgetter(*_MEMORY, *_SPIKE_MEMORY)

    def __init__(self, seed: int = 0, **settings: Any) -> None:
        super().__init__(seed, **settings)
        self.brainwash()

    def ponder(self, values: ArrayLike, times: ArrayLike | None = None) -> Findings:
        """Judge the next row, or each of the next rows, and learn from it."""
        return self._run(values, times, self._get_arrays(self))

    def respond(self, values: ArrayLike, times: ArrayLike | None = None) -> Findings:
        """What `ponder` would find, leaving the detector as it was."""
        return self._run(values, times, [array.copy() for array in self._get_arrays(self)])

    @property
    def period(self) -> int | None:
        """The rows after which the series repeats itself, if it has been found to."""
        period = int(self._stats["period"])
        return period if period > 1 else None

    @property
    def spike(self) -> Spike | None:
        """The unscheduled spike that began at the last row, or the routine one that it was part of."""
        verdict = self._tracker["verdict"]
        if verdict == layout.NO_SPIKE:
            return None
        # Values are stored multiplied by `SHRINK`, so that their sums cannot overflow.
        entry = self.spike_log.view(LOG_ENTRY)[int(self._tracker["log_index"])]
        return Spike(float(entry["size"]) / layout.SHRINK, routine=bool(verdict == layout.ROUTINE))

    def stretches(self, layer: str) -> np.ndarray:
        """Return what a layer knows, as (columns in use, 2): the ends of each interval, in rising order."""
        index = list(LAYERS).index(layer)
        columns = self.columns[index]  # (fields, columns)
        in_use = columns[layout.EXPIRES] > self._stats["rows"]  # a column is forgotten at that row
        ends = columns[[layout.LOW, layout.HIGH]].T[in_use]
        ends = ends[ends[:, 0].argsort()]
        unit = layout.SHRINK if index < layout.FIRST_UNITLESS else 1  # only the first layers are scaled
        limit = layout.MAX_FLOAT * unit
        return ends.clip(-limit, limit) / unit

    def brainwash(self) -> None:
        """Forget everything, by making the state of a detector that has seen no rows."""
        # The running statistics, such as the count of rows. `_stats` gives them their names.
        self.numbers = np.zeros(1, STATS).view(np.float64)
        self._stats["period"] = 1
        self.history = np.zeros(layout.HISTORY)  # a ring of the latest values
        self.steps = np.zeros(layout.INTERVALS_KEPT)  # a ring of the latest seconds between rows
        self.mismatch = np.zeros(layout.LONGEST_PERIOD)  # the mean distance between values, for each lag
        # The mean, count and error of the values in each hour of the day, and then of the week.
        self.hours = np.zeros((layout.HOUR_FIELDS, layout.HOURS_IN_DAY + layout.HOURS_IN_WEEK))
        self.columns = np.zeros((len(LAYERS), layout.COLUMN_FIELDS, layout.COLUMNS))
        self.usual = np.zeros(len(LAYERS))  # each layer's usual novelty
        self._forget_spikes()

    def restore(self, state: State) -> None:
        """Take on a saved state. One that was saved without `schedule` starts with no spikes."""
        if self.settings["schedule"] and not any(name in state for name in _SPIKE_MEMORY):
            self._forget_spikes()
            state = state | attributes(self, _SPIKE_MEMORY)
        super().restore(state)

    def check(self) -> None:
        """Raise `UserError` if a restored state holds a value that learning could not have made."""
        super().check()
        if not self._counts_are_valid():
            raise UserError("the saved detector's counts are damaged")

    def _counts_are_valid(self) -> bool:
        """Whether the numbers that the kernels index by are within their bounds."""
        stats = self._stats
        return bool(
            all(stats[name] % 1 == 0 for name in ("rows", "history_rows", "interval_count", "period"))
            and 0 <= stats["rows"] <= stats["history_rows"] < _MAX_COUNT
            and 0 <= stats["interval_count"] < _MAX_COUNT
            and 1 <= stats["period"] <= layout.LONGEST_PERIOD
            and 0 <= self._tracker["rows"] < _MAX_COUNT
            and 0 <= self._tracker["log_index"] < layout.LOG_LENGTH
        )

    @property
    def _stats(self) -> np.void:
        """A live view of `numbers`, with a name for each."""
        return self.numbers.view(STATS)[0]

    @property
    def _tracker(self) -> np.void:
        """A live view of `latest_spike`, with a name for each number."""
        return self.latest_spike.view(SPIKE_TRACKER)[0]

    def _portrait(self) -> np.ndarray:
        """Return a tile for each layer, which shows how much of its memory is in use."""
        return folded(self.columns.reshape(len(self.columns), -1) != 0)

    def _prepare(self) -> None:
        """Derive the threshold and the names of the saved arrays. It is called when the settings change."""
        self.threshold = 1 / self.settings["sensitivity"]
        # With `schedule` off, the state is what it was in saves from before there was one.
        self.STATE = _MEMORY + _SPIKE_MEMORY if self.settings["schedule"] else _MEMORY  # type: ignore[misc]
        if not self.settings["schedule"]:
            self._forget_spikes()  # what is not saved must not matter

    def _forget_spikes(self) -> None:
        self.latest_spike = np.zeros(1, SPIKE_TRACKER).view(np.float64)
        self.jumps = np.zeros(layout.JUMP_BLOCKS)  # a ring of the largest jump in each block of rows
        self.spike_log = np.zeros(layout.LOG_LENGTH, LOG_ENTRY).view(np.float64)

    def _run(self, values: ArrayLike, times: ArrayLike | None, state: Sequence[np.ndarray]) -> Findings:
        """Run the kernel over the rows. It changes `state`, which is the saved arrays or copies of them."""
        batch, _ = as_batch(values, (), np.float64)
        if not batch.flags.writeable:
            batch = batch.copy()  # or numba would compile a second kernel
        rows = len(batch)
        microseconds = _NO_TIMES if times is None else _microseconds(times, rows)
        level = np.empty(rows)
        alarm = np.empty(rows, bool)
        expected = np.empty(rows)
        surprise = np.empty((rows, len(LAYERS)), np.float32)
        measured = np.empty((rows, len(LAYERS)))
        outputs = level, alarm, expected, surprise, measured
        settings = self.settings["schedule"], self.threshold, self.settings["quiet"]
        kernels("series.kernel").run(batch, microseconds, *state, *settings, *outputs)
        if rows == 1 and np.asarray(values).ndim == 0:
            return Findings(level[0], alarm[0], expected[0], surprise[0], measured[0])
        return Findings(*outputs)


def _microseconds(times: ArrayLike, rows: int) -> np.ndarray:
    """Return one time for each row, as whole microseconds since 1970."""
    given = np.array(times, ndmin=1, copy=None)
    if given.size and given.dtype.kind not in "MOUS":  # datetimes, objects or strings
        raise UserError("times must be datetime64; numbers could be in any unit")
    if given.shape != (rows,):
        raise UserError(f"there must be one time for each of the {rows:,} values, not {given.size:,}")
    try:
        return given.astype(_MICROSECONDS).view(np.int64)
    except (TypeError, ValueError) as error:
        raise UserError(f"the times cannot be read: {error}") from None
