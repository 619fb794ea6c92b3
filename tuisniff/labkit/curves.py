"""The history of a lab's measures (its named scores), in bounded memory however long it runs.

A command is something that the user does to the lab, and a mark is the step at which a run of commands began.
A trace is the history of one number for one unit of the learner, such as a neuron's confidence.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, attributes, frozen

CAPACITY = 256  # the most samples that are kept, and the most marks


class Curves:
    """Samples at step numbers that depend on the command log alone, never on speed or batching.

    They are dense after each thing that the user does, when something is likely to happen, and then
    ever sparser, so that measuring costs almost nothing at full speed.
    """

    def __init__(self, measures: Sequence[str]) -> None:
        self.measures = list(measures)
        self.steps = frozen(np.empty(0, np.int64))
        self.values = frozen(np.empty((0, len(measures)), np.float32))  # (samples, measures)
        self.traces = frozen(np.empty((0, 0), np.float16))  # (samples, units)
        self.marks = frozen(np.empty(0, np.int64))  # only the latest `CAPACITY` are kept
        self._last_command_step = 0

    @property
    def last_command_step(self) -> int:
        """The step of the last command. Setting it more than one step later also adds a mark."""
        return self._last_command_step

    @last_command_step.setter
    def last_command_step(self, step: int) -> None:
        if step > self._last_command_step + 1:  # it begins a new run of commands
            latest = self.marks[-(CAPACITY - 1) :]
            self.marks = frozen(np.append(latest, step))
        self._last_command_step = step

    def __getitem__(self, measure: str) -> np.ndarray:
        return self.values[:, self.measures.index(measure)]

    def trace(self, unit: int) -> np.ndarray:
        """Return one unit's value at each sample, or no values if it has no trace."""
        return self.traces[:, unit] if unit < self.traces.shape[1] else np.empty(0)

    def next_due(self, step: int, every: int, per_doubling: int) -> int:
        """Return the first step after `step` that is to be sampled.

        Samples fall on the multiples of a stride. It is `every` at first, and grows so that there are about
        `per_doubling` samples each time that the steps since the last command double.
        """

        def stride(at: int) -> int:
            periods = (at - self.last_command_step) // (every * per_doubling)
            doublings = max(periods.bit_length() - 1, 0)
            return every * 2**doublings

        due = step + 1
        while due % stride(due):
            due += stride(due) - due % stride(due)
        return due

    def add(self, step: int, measures: dict[str, float], trace: np.ndarray) -> None:
        """Append a sample. When the curves are full, first drop every other sample of their older half.

        `trace` has a number for each unit. If the number of units has changed, the earlier traces become NaN.
        """
        if self.traces.shape[1] != len(trace):
            self.traces = np.full((len(self.steps), len(trace)), np.nan, np.float16)
        kept: slice | np.ndarray = slice(None)
        if len(self.steps) >= CAPACITY:
            kept = np.r_[0 : CAPACITY // 2 : 2, CAPACITY // 2 : len(self.steps)]

        def extended(array: np.ndarray, row: object) -> np.ndarray:
            return frozen(np.concatenate([array[kept], np.array([row], array.dtype)]))

        self.steps = extended(self.steps, step)
        self.traces = extended(self.traces, trace)
        self.values = extended(self.values, [measures.get(name, np.nan) for name in self.measures])

    def table(self, step: int, now: dict[str, float]) -> dict[str, Sequence[Any]]:
        """Return a column of steps and a column for each measure, ending with its value `now`, at `step`.

        A measure that `now` lacks has a column only if it had a meaning for earlier data. Where it had none,
        its samples are NaN, or 0 in older saves.
        """
        steps = self.steps.tolist()
        if step in steps:
            steps.pop()  # `now` takes the place of the last sample
        columns: dict[str, Sequence[Any]] = {"step": [*steps, step]}
        for name in self.measures:
            past = self[name][: len(steps)]
            if name in now or np.nan_to_num(past).any():
                columns[name] = [*past, np.float32(now.get(name, np.nan))]
        return columns

    def state(self) -> State:
        """Return the samples and marks to save. "disturbed" is the saved name of `last_command_step`."""
        kept = attributes(self, ("steps", "values", "traces", "marks"))
        return kept | {"disturbed": self.last_command_step, "measures": " ".join(self.measures)}

    def restore(self, state: State) -> None:
        """Take what `state` returned, after checking it, since it may have come from a file."""
        _check(state)
        self.values = self._columns_by_name(state["values"], state["measures"].split())
        self.steps = state["steps"]
        self.traces = state["traces"]
        self.marks = _marks_of(state)
        self._last_command_step = int(state["disturbed"])

    def _columns_by_name(self, values: np.ndarray, names: list[str]) -> np.ndarray:
        """Put saved columns in the order of `measures`. A measure that a later release added gets NaN."""
        if names == self.measures:
            return values
        columns = dict(zip(names, values.T, strict=True))
        blank = np.full(len(values), np.nan, np.float32)
        return frozen(np.stack([columns.get(name, blank) for name in self.measures], axis=1))


def _marks_of(state: State) -> np.ndarray:
    return state.get("marks", state["steps"][:0])  # early saves have none


def _check(state: State) -> None:
    """Raise `UserError` unless a saved state is one that `Curves` could have had."""
    steps = state["steps"]
    values = state["values"]
    traces = state["traces"]
    names = state["measures"].split()
    if steps.ndim != 1 or values.shape != (len(steps), len(names)) or traces.shape[:-1] != steps.shape:
        raise UserError("the saved curves do not fit together")
    if not 0 <= state["disturbed"] < 2**62 or steps.dtype != np.int64 or traces.dtype != np.float16:
        raise UserError("the saved curves are not curves")
    marks = _marks_of(state)
    if not isinstance(marks, np.ndarray) or marks.ndim != 1 or marks.dtype != np.int64:
        raise UserError("the saved curves' marks are not steps")
    steps_rise = (np.diff(steps, prepend=-1) > 0).all()
    if np.isinf(values).any() or np.isinf(traces).any() or not steps_rise:
        raise UserError("the saved curves hold impossible values")
