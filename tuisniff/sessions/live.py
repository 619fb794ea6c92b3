"""A session on a series that is still being written."""

from dataclasses import replace
from math import inf

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import nest
from tuisniff.labkit.board import SIDES
from tuisniff.labkit.sources.series import SeriesSource, pack
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import Snapshot
from tuisniff.stimuli.series.table import MAX_ROWS


class LiveSession(Session):
    """Rows are not commands: they join the data of every moment, as if they had been there from the start.

    So rewinding and undoing lose none, the log stays short, and a save is that of an ordinary series.
    """

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        source = self._sources()[0]
        self._names = source.names
        self._values = source.values  # with room to spare
        self._times = source.times  # likewise
        self.rows = len(self._values)

    @property
    def waiting(self) -> bool:
        return not self.in_past and any(source.turn >= self.rows for source in self._sources())

    @property
    def can_sleep(self) -> bool:
        return False  # rows go on arriving

    def advance(self, steps: float, seconds: float = inf) -> int:
        """Stop at the last row, where any other series would start over."""
        if self.in_past:
            return super().advance(min(steps, self.timeline.end.step - self.now.step), seconds)
        if self.waiting:
            return 0
        turns = [source.turn for source in self._sources() if source.settings["use_first"] >= self.rows]
        return super().advance(min([steps, *(self.rows - turn for turn in turns)]), seconds)

    def extend(self, values: np.ndarray, times: np.ndarray | None) -> None:
        """Add rows at the end. Call it when no seek is under way."""
        room = MAX_ROWS - self.rows
        setup = self.sides.setup
        sources = self._sources()
        old = self.sides.setup.data["values"]
        self._values = _extended(self._values, self.rows, values[:room])
        if self._times is not None and times is not None:
            self._times = _extended(self._times, self.rows, times[:room])
        self.rows += len(values[:room])
        clock = None if self._times is None else self._times[: self.rows]
        data = setup.data | pack(self._values[: self.rows], clock, self._names, setup.data["label"])

        def updated(snapshot: Snapshot) -> Snapshot:
            parts = [nest(f"{s}.data", data) for s in SIDES if snapshot.state.get(f"{s}.data.values") is old]
            return replace(snapshot, state=snapshot.state | {k: v for part in parts for k, v in part.items()})

        for snapshots in self.timeline.snapshots, *self.changes.snapshots():
            snapshots[:] = map(updated, snapshots)
        for source in sources:
            source.take(data)
        self.sides.setup = replace(setup, data=data)
        self.revision += 1
        self.edited = True
        if len(values) > room:
            raise UserError(f"the screen holds {MAX_ROWS:,} rows; to watch more, send the output to a pipe")

    def _sources(self) -> list[SeriesSource]:
        """Those on the live series, which the user may have left for other data."""
        return [lab.source for lab in self.sides.labs if lab.source.data.get("live")]


def _extended(store: np.ndarray, used: int, more: np.ndarray) -> np.ndarray:
    """The rows in use never change, so earlier views of them stay true."""
    if used + len(more) > len(store) or not store.flags.writeable:
        store = np.resize(store, (min(2 * (used + len(more)), MAX_ROWS), *store.shape[1:]))
    store[used : used + len(more)] = more
    return store
