"""An online detector of incidents in a time series: eight layers, each with a memory of one measurement."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, attributes
from tuisniff.models.learner import Learner, as_batch, kernels
from tuisniff.models.portrait import folded
from tuisniff.models.series import layout
from tuisniff.models.series.layout import COLUMNS, LATEST, LAYERS, NOW, SPIKE
from tuisniff.models.series.parameters import PARAMETERS

__all__ = ["LAYERS", "Findings", "SeriesDetector", "Spike"]

_NO_TIMES = np.empty(0, np.int64)
_MICROSECONDS = np.dtype("datetime64[us]")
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
    """

    PARAMETERS = PARAMETERS
    _arrays = attrgetter(*_MEMORY, *_SPIKE_MEMORY)

    def __init__(self, seed: int = 0, **settings: Any) -> None:
        super().__init__(seed, **settings)
        self.brainwash()

    def ponder(self, values: ArrayLike, times: ArrayLike | None = None) -> Findings:
        """Judge the next row, or each of the next rows, and learn from it."""
        return self._run(values, times, self._arrays(self))

    def respond(self, values: ArrayLike, times: ArrayLike | None = None) -> Findings:
        """What `ponder` would find, leaving the detector as it was."""
        return self._run(values, times, [array.copy() for array in self._arrays(self)])

    @property
    def period(self) -> int | None:
        """The rows after which the series repeats itself, if it has been found to."""
        period = int(self.numbers.view(NOW)["period"][0])
        return period if period > 1 else None

    @property
    def spike(self) -> Spike | None:
        """The unscheduled spike that began at the last row, or the routine one that it was part of."""
        latest = self.latest_spike.view(LATEST)[0]
        if latest["verdict"] == layout.NO_SPIKE:
            return None
        size = float(self.spike_log.view(SPIKE)["size"][int(latest["place"])]) / layout.SHRINK
        return Spike(size, routine=bool(latest["verdict"] == layout.ROUTINE))

    def stretches(self, layer: str) -> np.ndarray:
        """What a layer knows: the lowest and highest measurement of each column in use, in rising order."""
        index = list(LAYERS).index(layer)
        columns = self.columns[index]
        rows = self.numbers.view(NOW)["rows"][0]
        ends = columns[[layout.LOW, layout.HIGH]].T[columns[layout.UNTIL] > rows]
        unit = layout.SHRINK if index < layout.UNITLESS else 1
        return ends[ends[:, 0].argsort()].clip(-layout.LARGEST * unit, layout.LARGEST * unit) / unit

    def brainwash(self) -> None:
        self.numbers = np.zeros(1, NOW).view(np.float64)
        self.numbers.view(NOW)["period"] = 1
        self.history = np.zeros(layout.HISTORY)
        self.steps = np.zeros(layout.STEPS)
        self.mismatch = np.zeros(layout.LONGEST_PERIOD)
        self.hours = np.zeros((3, 24 + 168))
        self.columns = np.zeros((len(LAYERS), 5, COLUMNS))
        self.usual = np.zeros(len(LAYERS))
        self._forget_spikes()

    def restore(self, state: State) -> None:
        """A state from before `schedule`, or from a detector that had it off, knows of no spikes."""
        if self.settings["schedule"] and not any(name in state for name in _SPIKE_MEMORY):
            self._forget_spikes()
            state = state | attributes(self, _SPIKE_MEMORY)
        super().restore(state)

    def check(self) -> None:
        super().check()
        now = self.numbers.view(NOW)[0]
        counted = 0 <= now["rows"] <= now["written"] < 2**53 and 0 <= now["intervals"] < 2**53
        whole = all(now[name] % 1 == 0 for name in ("rows", "written", "intervals", "period"))
        latest = self.latest_spike.view(LATEST)[0]
        logged = 0 <= latest["rows"] < 2**53 and 0 <= latest["place"] < layout.SPIKES
        if not (counted and whole and logged and 1 <= now["period"] <= layout.LONGEST_PERIOD):
            raise UserError("the saved detector's counts are damaged")  # the kernels index by them

    def _portrait(self) -> np.ndarray:
        """What each layer's columns hold."""
        return folded(self.columns.reshape(len(self.columns), -1) != 0)

    def _prepare(self) -> None:
        self.threshold = 1 / self.settings["sensitivity"]
        # With `schedule` off, the state is what it was in saves from before there was one.
        self.STATE = _MEMORY + _SPIKE_MEMORY if self.settings["schedule"] else _MEMORY  # type: ignore[misc]
        if not self.settings["schedule"]:
            self._forget_spikes()  # what is not saved must not matter

    def _forget_spikes(self) -> None:
        self.latest_spike = np.zeros(1, LATEST).view(np.float64)
        self.jumps = np.zeros(layout.JUMPS)
        self.spike_log = np.zeros(layout.SPIKES, SPIKE).view(np.float64)

    def _run(self, values: ArrayLike, times: ArrayLike | None, state: Sequence[np.ndarray]) -> Findings:
        batch, _ = as_batch(values, (), np.float64)
        batch = batch if batch.flags.writeable else batch.copy()  # or numba would compile a second kernel
        rows = len(batch)
        ticks = _NO_TIMES if times is None else _microseconds(times, rows)
        level = np.empty(rows)
        alarm = np.empty(rows, bool)
        expected = np.empty(rows)
        surprise = np.empty((rows, len(LAYERS)), np.float32)
        measured = np.empty((rows, len(LAYERS)))
        found = level, alarm, expected, surprise, measured
        settings = self.settings["schedule"], self.threshold, self.settings["quiet"]
        kernels("series.kernel").run(batch, ticks, *state, *settings, *found)
        if rows == 1 and np.asarray(values).ndim == 0:
            return Findings(level[0], alarm[0], expected[0], surprise[0], measured[0])
        return Findings(*found)


def _microseconds(times: ArrayLike, rows: int) -> np.ndarray:
    given = np.array(times, ndmin=1, copy=None)
    if given.size and given.dtype.kind not in "MOUS":
        raise UserError("times must be datetime64; numbers could be in any unit")
    if given.shape != (rows,):
        raise UserError(f"there must be one time for each of the {rows:,} values, not {given.size:,}")
    try:
        return given.astype(_MICROSECONDS).view(np.int64)
    except (TypeError, ValueError) as error:
        raise UserError(f"the times cannot be read: {error}") from None
