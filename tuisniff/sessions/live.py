"""A session on a series that is still being written.

A session is a lab (a learner and its source of inputs) with a history that can be rewound. It has two labs,
called sides, while two learners are compared. Each step plays one row of the series. A source's `turn` counts
the rows that it has played, and its `use_first` setting is how many it plays before it starts over.
"""

from dataclasses import replace
from math import inf

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, nest
from tuisniff.labkit.charts import SIDES
from tuisniff.labkit.sources.series import SeriesSource, pack
from tuisniff.sessions.notes import Note
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import Future, Moment, Snapshot
from tuisniff.stimuli.series.table import MAX_ROWS


class LiveSession(Session):
    """Takes new rows as they arrive, and waits at the last one.

    Rows are not commands: they join the data of every moment, as if they had been there from the start.
    So rewinding and undoing lose none, the log stays short, and a save is that of an ordinary series.
    """

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        source = self._sources()[0]
        self._names = source.names
        # Both arrays get room to spare as they grow. Only the first `rows` are in use.
        self._values = source.values
        self._times = source.times
        self.rows = len(self._values)

    @property
    def waiting(self) -> bool:
        """Whether every row has been played, so that the next step must wait for a new one."""
        return not self.in_past and any(source.turn >= self.rows for source in self._sources())

    @property
    def can_sleep(self) -> bool:
        """Whether the labs may be freed while the session is set aside. They may not, as rows keep coming."""
        return False

    def advance(self, steps: float, seconds: float = inf) -> int:
        """Take up to `steps` steps within `seconds`, and return how many were taken.

        It stops at the last row, where any other series would start over.
        """
        if self.in_past:
            return super().advance(min(steps, self.timeline.end.step - self.now.step), seconds)
        if self.waiting:
            return 0
        for source in self._sources():
            if source.settings["use_first"] >= self.rows:
                steps = min(steps, self.rows - source.turn)
        return super().advance(steps, seconds)

    def rewrite(self, label: str, future: Future, notes: dict[Moment, Note]) -> None:
        """Edit the past, unless that would take more steps than there have been rows for."""
        if future.end.step > self.timeline.end.step:
            raise UserError("a live series cannot be given more steps than it has had; shorten a run first")
        super().rewrite(label, future, notes)

    def extend(self, values: np.ndarray, times: np.ndarray | None) -> None:
        """Add rows at the end. `values` is (rows, columns), and `times` has a time for each row.

        Call it only when the session is not seeking, that is, replaying its way to another step.
        """
        room = MAX_ROWS - self.rows
        self._values = _extended(self._values, self.rows, values[:room])
        if self._times is not None and times is not None:
            self._times = _extended(self._times, self.rows, times[:room])
        self.rows += min(len(values), room)
        self._share_rows()
        self.mark_edited()
        if len(values) > room:
            raise UserError(f"the screen holds {MAX_ROWS:,} rows; to watch more, send the output to a pipe")

    def _share_rows(self) -> None:
        """Give the rows that are now in use to the setup, the labs and every snapshot."""
        setup = self.sides.setup
        times = None if self._times is None else self._times[: self.rows]
        data = setup.data | pack(self._values[: self.rows], times, self._names, setup.data["label"])
        # `changes` is the undo stack, which holds the snapshots of history that was undone or cut off.
        for snapshots in self.timeline.snapshots, *self.changes.snapshots():
            snapshots[:] = [_with_data(snapshot, setup.data, data) for snapshot in snapshots]
        for source in self._sources():
            source.take(data)
        self.sides.setup = replace(setup, data=data)

    def _sources(self) -> list[SeriesSource]:
        """Return the sources that are on the live series. The user may have left it for other data."""
        return [lab.source for lab in self.sides.labs if lab.source.data.get("live")]


def _with_data(snapshot: Snapshot, old: State, new: State) -> Snapshot:
    """Return a snapshot in which each side that had the `old` series has the `new` one."""
    state = dict(snapshot.state)
    for side in SIDES:
        if state.get(f"{side}.data.values") is old["values"]:
            state |= nest(f"{side}.data", new)
    return replace(snapshot, state=state)


def _extended(store: np.ndarray, used: int, more: np.ndarray) -> np.ndarray:
    """Write `more` after the rows in use, in a larger array if need be, and return the array.

    The rows in use never change, so earlier views of them stay true.
    """
    if used + len(more) > len(store) or not store.flags.writeable:
        store = np.resize(store, (min(2 * (used + len(more)), MAX_ROWS), *store.shape[1:]))
    store[used : used + len(more)] = more
    return store
