"""What was found at each row. Snapshots and autosaves share the pages that have not changed."""

from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, frozen
from tuisniff.models.series import LAYERS

PAGE = 2**14  # rows
# Each part of a page is (rows, columns of the table, numbers).
PARTS = {"values": (np.float64, 2), "levels": (np.float32, 4), "bursts": (np.uint8, len(LAYERS))}
Page = dict[str, np.ndarray]


class Stretch(NamedTuple):
    """Each is (rows, columns of the table)."""

    value: np.ndarray  # as it was shown, with any noise or incident
    expected: np.ndarray
    score: np.ndarray  # the mean of the layers' surprise
    level: np.ndarray
    threshold: np.ndarray
    alarm: np.ndarray
    bursts: np.ndarray  # with a last axis of layers, from 0 to 255

    @property
    def surprise(self) -> np.ndarray:
        """The bursts, from 0 to 1."""
        return self.bursts / np.float32(255)


class Record:
    """A page is copied when it is first written to after a snapshot, and from then on is changed in place."""

    def __init__(self, columns: int) -> None:
        self._columns = columns
        self._empty = {name: np.empty((0, columns, size), kind) for name, (kind, size) in PARTS.items()}
        self._pages: list[Page] = []
        self._drafts: dict[int, Page] = {}  # at full size, those that no snapshot shares
        self._marks: dict[int, np.ndarray] = {}  # where a page has alarms, in its flat rows and columns

    def __len__(self) -> int:
        return PAGE * (len(self._pages) - 1) + len(self._pages[-1]["values"]) if self._pages else 0

    def read(self, first: int, end: int) -> Stretch:
        """A copy of those of the rows that it has."""
        pages = [
            (self._pages[number], slice(max(first - number * PAGE, 0), end - number * PAGE))
            for number in range(first // PAGE, min(-(-end // PAGE), len(self._pages)))
        ]
        values, levels, bursts = (
            np.concatenate([page[name][rows] for page, rows in pages] or [empty])
            for name, empty in self._empty.items()
        )
        score, level, threshold, alarm = levels.transpose(2, 0, 1)
        return Stretch(values[..., 0], values[..., 1], score, level, threshold, alarm > 0, bursts)

    def write(self, first: int, stretch: Stretch) -> None:
        """Replace the rows from `first`, which is at most the number that it has."""
        parts = np.stack(stretch[:2], 2), np.stack(stretch[2:6], 2), stretch.bursts
        end = first + len(stretch.value)
        for number in range(first // PAGE, -(-end // PAGE)):
            start = number * PAGE
            old = self._pages[number] if number < len(self._pages) else self._empty
            if number not in self._drafts:
                self._drafts[number] = {name: _with_room(part) for name, part in old.items()}
            draft = self._drafts[number]
            stop = min(end - start, PAGE)
            for room, part in zip(draft.values(), parts, strict=True):
                room[max(first - start, 0) : stop] = part[max(start - first, 0) : start + PAGE - first]
            rows = max(len(old["values"]), stop)
            self._pages[number : number + 1] = [{name: room[:rows] for name, room in draft.items()}]
            self._marks.pop(number, None)

    def alarms(self) -> list[tuple[int, int]]:
        """The row and column of each. Format 1 marked every row of an alarm, so a run is one."""
        for number, page in enumerate(self._pages):
            if number not in self._marks:
                self._marks[number] = (
                    np.flatnonzero(page["levels"][..., 3] > 0) + number * PAGE * self._columns
                )
        marks = np.sort(np.concatenate([np.empty(0, int), *self._marks.values()]))
        goes_on = marks[np.searchsorted(marks, marks - self._columns)] == marks - self._columns
        rows, columns = np.divmod(marks[~goes_on], self._columns)
        return list(zip(rows.tolist(), columns.tolist(), strict=True))

    def state(self) -> State:
        while self._drafts:
            number, draft = self._drafts.popitem()
            rows = len(self._pages[number]["values"])
            self._pages[number] = {
                name: frozen(room if rows == PAGE else room[:rows].copy()) for name, room in draft.items()
            }
        return {f"{n}.{name}": part for n, page in enumerate(self._pages) for name, part in page.items()}

    def restore(self, state: State) -> None:
        pages = [{name: state[f"{n}.{name}"] for name in PARTS} for n in range(-(-len(state) // len(PARTS)))]
        for page in pages:
            rows = min(max(len(page["values"]), 1), PAGE) if page is pages[-1] else PAGE
            for name, empty in self._empty.items():
                if (page[name].shape, page[name].dtype) != ((rows, *empty.shape[1:]), empty.dtype):
                    raise UserError("the saved scores do not fit together")
        kept = [
            n
            for n, (old, new) in enumerate(zip(self._pages, pages, strict=False))
            if old["levels"] is new["levels"]
        ]
        self._pages = pages
        self._drafts = {}
        self._marks = {number: self._marks[number] for number in kept if number in self._marks}


def _with_room(part: np.ndarray) -> np.ndarray:
    room = np.empty((PAGE, *part.shape[1:]), part.dtype)
    room[: len(part)] = part
    return room
