"""Keeps what the detectors found at each row, in pages. Snapshots and autosaves share unchanged pages.

The series lab has a detector for each column of a table. Each of a detector's layers bursts when its own
measurement of the series is unfamiliar, and how hard it does so is its surprise. Bursts add to a fading
level, which raises an alarm at a threshold. A snapshot is a copy of the lab's state, which `state` helps to
make.
"""

import math
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, frozen
from tuisniff.models.series import LAYERS

PAGE = 2**14  # rows
FULL_BURST = 255  # bursts are kept as bytes

# A page has three arrays, each (rows, columns of the table, fields). These are their types and field counts.
PARTS = {
    "values": (np.float64, 2),  # value, expected
    "levels": (np.float32, 4),  # score, level, threshold, alarm
    "bursts": (np.uint8, len(LAYERS)),
}
ALARM_FIELD = 3  # of "levels"
Page = dict[str, np.ndarray]


class RecordedRows(NamedTuple):
    """What was found at some consecutive rows. Each array is (rows, columns of the table)."""

    value: np.ndarray  # as it was shown, with any noise or incident
    expected: np.ndarray  # the forecast of the value, or NaN if there was none
    score: np.ndarray  # the mean of the layers' surprise
    level: np.ndarray
    threshold: np.ndarray
    alarm: np.ndarray
    bursts: np.ndarray  # with a last axis of layers, from 0 to `FULL_BURST`

    @property
    def surprise(self) -> np.ndarray:
        """The bursts, from 0 to 1."""
        return self.bursts / np.float32(FULL_BURST)


class Record:
    """The results for every row that has been scored, in pages of `PAGE` rows.

    A page is copied when it is first written to after a snapshot, and from then on is changed in place.
    """

    def __init__(self, columns: int) -> None:
        self._columns = columns
        self._empty_page = {
            name: np.empty((0, columns, fields), dtype) for name, (dtype, fields) in PARTS.items()
        }
        self._pages: list[Page] = []
        # By page number: the full-size buffer behind each page that no snapshot shares.
        self._buffers: dict[int, Page] = {}
        # By page number: where it has alarms, as row * columns + column.
        self._alarm_cache: dict[int, np.ndarray] = {}

    def __len__(self) -> int:
        if not self._pages:
            return 0
        return PAGE * (len(self._pages) - 1) + _row_count(self._pages[-1])

    def read(self, first: int, end: int) -> RecordedRows:
        """Return a copy of the rows from `first` up to `end`, or of as many of them as it has."""
        pieces = {name: [empty] for name, empty in self._empty_page.items()}
        for number in range(first // PAGE, min(math.ceil(end / PAGE), len(self._pages))):
            page_start = number * PAGE
            rows = slice(max(first - page_start, 0), end - page_start)
            for name, part in self._pages[number].items():
                pieces[name].append(part[rows])
        value, expected = np.concatenate(pieces["values"]).transpose(2, 0, 1)
        score, level, threshold, alarm = np.concatenate(pieces["levels"]).transpose(2, 0, 1)
        bursts = np.concatenate(pieces["bursts"])
        return RecordedRows(value, expected, score, level, threshold, alarm > 0, bursts)

    def write(self, first: int, rows: RecordedRows) -> None:
        """Replace or add rows, starting at `first`, which is at most the number that it has."""
        parts = {
            "values": np.stack([rows.value, rows.expected], axis=2),
            "levels": np.stack([rows.score, rows.level, rows.threshold, rows.alarm], axis=2),
            "bursts": rows.bursts,
        }
        end = first + len(rows.value)
        for number in range(first // PAGE, math.ceil(end / PAGE)):
            page_start = number * PAGE
            start = max(first, page_start)
            stop = min(end, page_start + PAGE)
            on_page = {name: part[start - first : stop - first] for name, part in parts.items()}
            self._write_page(number, start - page_start, on_page)

    def _write_page(self, number: int, start: int, parts: Page) -> None:
        """Write rows into one page, from its own row `start`. It may be the next page after the last."""
        if number == len(self._pages):
            self._pages.append(self._empty_page)
        page = self._pages[number]
        if number not in self._buffers:
            self._buffers[number] = {name: _full_size_copy(part) for name, part in page.items()}
        buffer = self._buffers[number]
        stop = start + _row_count(parts)
        for name, part in parts.items():
            buffer[name][start:stop] = part
        row_count = max(_row_count(page), stop)
        self._pages[number] = {name: part[:row_count] for name, part in buffer.items()}
        self._alarm_cache.pop(number, None)

    def alarms(self) -> list[tuple[int, int]]:
        """Return the row and column of each alarm, in order.

        A run of marked rows counts once, since saves in the old format 1 marked every row that an alarm
        lasted.
        """
        for number, page in enumerate(self._pages):
            if number not in self._alarm_cache:
                on_page = np.flatnonzero(page["levels"][..., ALARM_FIELD] > 0)
                self._alarm_cache[number] = on_page + number * PAGE * self._columns
        marked = np.sort(np.concatenate([np.empty(0, int), *self._alarm_cache.values()]))
        a_row_earlier = marked - self._columns
        continues_a_run = marked[np.searchsorted(marked, a_row_earlier)] == a_row_earlier
        rows, columns = np.divmod(marked[~continues_a_run], self._columns)
        return list(zip(rows.tolist(), columns.tolist(), strict=True))

    def state(self) -> State:
        """Make the pages read-only, and return their arrays under keys such as "0.values", for page 0."""
        while self._buffers:
            number, buffer = self._buffers.popitem()
            row_count = _row_count(self._pages[number])
            if row_count < PAGE:  # a copy lets go of the unused rows
                buffer = {name: part[:row_count].copy() for name, part in buffer.items()}
            self._pages[number] = {name: frozen(part) for name, part in buffer.items()}
        state = {}
        for number, page in enumerate(self._pages):
            for name, part in page.items():
                state[f"{number}.{name}"] = part
        return state

    def restore(self, state: State) -> None:
        """Replace the pages with those that `state` returned. Cached alarms are kept for unchanged pages."""
        pages = []
        for number in range(math.ceil(len(state) / len(PARTS))):
            pages.append({name: state[f"{number}.{name}"] for name in PARTS})
        for page in pages:
            self._check_page(page, is_last=page is pages[-1])
        self._alarm_cache = {
            number: marked
            for number, marked in self._alarm_cache.items()
            if number < len(pages) and pages[number]["levels"] is self._pages[number]["levels"]
        }
        self._pages = pages
        self._buffers = {}

    def _check_page(self, page: Page, is_last: bool) -> None:
        """Refuse a saved page of the wrong shape or type. Only the last may be short, and none is empty."""
        row_count = min(max(_row_count(page), 1), PAGE) if is_last else PAGE
        for name, empty in self._empty_page.items():
            if page[name].shape != (row_count, *empty.shape[1:]) or page[name].dtype != empty.dtype:
                raise UserError("the saved scores do not fit together")


def _row_count(page: Page) -> int:
    return len(page["values"])


def _full_size_copy(part: np.ndarray) -> np.ndarray:
    """Copy an array into the start of a new one that has room for a whole page of rows."""
    copy = np.empty((PAGE, *part.shape[1:]), part.dtype)
    copy[: len(part)] = part
    return copy
