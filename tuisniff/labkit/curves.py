"""A lab's measures over time, in bounded memory however long it runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, attributes, frozen

CAPACITY = 256


class Curves:
    """Samples at step numbers that depend on the command log alone, never on speed or batching.

    They are dense after each thing that the user does, when something is likely to happen, and then
    ever sparser, so that measuring costs almost nothing at full speed.
    """

    def __init__(self, measures: Sequence[str]) -> None:
        self.measures = list(measures)
        self.steps = frozen(np.empty(0, np.int64))
        self.values = frozen(np.empty((0, len(measures)), np.float32))
        self.traces = frozen(np.empty((0, 0), np.float16))  # a column for each unit that can be inspected
        self.marks = frozen(np.empty(0, np.int64))  # where each run of commands began, the latest of them
        self._last_command_step = 0

    @property
    def last_command_step(self) -> int:
        """The step of the last command."""
        return self._last_command_step

    @last_command_step.setter
    def last_command_step(self, step: int) -> None:
        if step > self._last_command_step + 1:
            self.marks = frozen(np.append(self.marks[1 - CAPACITY :], step))
        self._last_command_step = step

    def __getitem__(self, measure: str) -> np.ndarray:
        return self.values[:, self.measures.index(measure)]

    def trace(self, unit: int) -> np.ndarray:
        return self.traces[:, unit] if unit < self.traces.shape[1] else np.empty(0)

    def next_due(self, step: int, every: int, per_doubling: int) -> int:
        """The first step after `step` to be sampled, given the least number of steps between samples."""

        def stride(at: int) -> int:
            return every << max(((at - self.last_command_step) // (every * per_doubling)).bit_length() - 1, 0)

        due = step + 1
        while due % stride(due):
            due += -due % stride(due)
        return due

    def add(self, step: int, measures: dict[str, float], trace: np.ndarray) -> None:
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
        """A column for each measure, ending with its value `now`, at `step`.

        One that `now` lacks has a column only if it had a meaning for earlier data. Where it had none, its
        samples are NaN, or 0 in older saves.
        """
        steps = self.steps.tolist()
        past = len(steps) - (step in steps)
        names = [name for name in self.measures if name in now or np.nan_to_num(self[name][:past]).any()]
        columns = {name: [*self[name][:past], np.float32(now.get(name, np.nan))] for name in names}
        return {"step": [*steps[:past], step], **columns}

    def state(self) -> State:
        kept = attributes(self, ("steps", "values", "traces", "marks"))
        return kept | {"disturbed": self.last_command_step, "measures": " ".join(self.measures)}

    def restore(self, state: State) -> None:
        steps = state["steps"]
        values = state["values"]
        traces = state["traces"]
        saved = state["measures"].split()
        if steps.ndim != 1 or values.shape != (len(steps), len(saved)) or traces.shape[:-1] != steps.shape:
            raise UserError("the saved curves do not fit together")
        if not 0 <= state["disturbed"] < 2**62 or (steps.dtype, traces.dtype) != (np.int64, np.float16):
            raise UserError("the saved curves are not curves")
        marks = state.get("marks", steps[:0])  # early saves have none
        if not isinstance(marks, np.ndarray) or (marks.ndim, marks.dtype) != (1, np.int64):
            raise UserError("the saved curves' marks are not steps")
        if np.isinf(values).any() or np.isinf(traces).any() or (np.diff(steps, prepend=-1) <= 0).any():
            raise UserError("the saved curves hold impossible values")
        if saved != self.measures:  # columns go by name, so a release may add a measure
            columns = dict(zip(saved, values.T, strict=True))
            blank = np.full(len(steps), np.nan, np.float32)
            values = frozen(np.stack([columns.get(name, blank) for name in self.measures], axis=1))
        self.steps = steps
        self.values = values
        self.traces = traces
        self.marks = marks
        self._last_command_step = int(state["disturbed"])
