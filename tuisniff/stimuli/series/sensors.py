"""Noticing that a table holds the rows of several sensors, which must not be taken for one series."""

import re
from collections.abc import Collection
from itertools import pairwise

import numpy as np
import pandas as pd

from tuisniff.core.errors import printable
from tuisniff.stimuli.series.columns import CALENDAR
from tuisniff.stimuli.tables.kinds import NUMBER, WORD, kind, usual_kind
from tuisniff.stimuli.tables.layout import HEAD, Layout
from tuisniff.stimuli.tables.numbers import MISSING

TURNS = 10  # rows, at least, that show labels taking turns
BLOCK = 60  # rows that show it further down, where chance has had many tries
MAX_LABELS = 10_000  # more than this, and they name rows rather than sensors
_SOURCES = (
    "entity|sensor|device|host|hostname|server|node|instance|machine|station|site|location|room|meter|channel"
    "|metric|measurement|field|variable|series|symbol|ticker|name|interface|iface|uuid|topic|cpu|gpu|core"
)
_NAMES_SOURCE = re.compile(rf"(.* )?({_SOURCES}|id)")
_NUMBERS_SOURCE = re.compile(rf"(.* )?({_SOURCES}) id")
_MAY_NUMBER_SOURCE = re.compile(rf"(.* )?({_SOURCES}|id|index|idx)")  # or `cpu` may be a measurement
_DAY_OR_MONTH = re.compile(
    r"(?i)(mon|tue|wed|thu|fri|sat|sun)((s|nes|rs|ur)?day)?|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may"
    r"|june?|july?|aug(ust)?|sep(tember)?|oct(ober)?|(nov|dec)(ember)?|q[1-4]"
)


class Labels:
    """Follows one column that may tell sensors apart. How its rows are batched changes nothing."""

    def __init__(self, column: int, worded: bool, heading: str) -> None:
        self.column = column
        self.seen: dict[str, None] = {}  # in the order of their first rows
        self._worded = worded
        self._named = bool((_NAMES_SOURCE if worded else _NUMBERS_SOURCE).fullmatch(heading))
        self._hinted = worded or bool(_MAY_NUMBER_SOURCE.fullmatch(heading))
        self._head: list[str] = []  # the labels of the first rows
        self._head_times: list[int] = []
        self._block: list[str] = []  # the labels since the last whole block
        self._all_differ = False  # whether those of any block did, as messages do
        self._returned: set[str] = set()  # labels that came back after another
        self._label = ""  # the latest
        self._run = 0  # how many rows it has had on end
        self._run_start = 0  # the time of the first of them
        self._time = 0  # and of the last

    @property
    def cleared(self) -> bool:
        """Whether no later row could show several sensors."""
        if len(self._head) < HEAD:
            return False
        if self._named:
            return len(self.seen) > MAX_LABELS
        return self._all_differ or not self._hinted

    def show_several(self, cells: np.ndarray, times: np.ndarray | None) -> bool:
        """Take the next rows, and say whether the table has now shown several sensors."""
        codes, distinct = pd.factorize(cells)
        labels = np.array([label_of(cell) for cell in distinct], object)[codes]
        ticks = np.zeros(len(labels), np.int64) if times is None else times.astype(np.int64)
        labelled = labels != ""
        labels = labels[labelled]
        ticks = ticks[labelled]
        if not len(labels):
            return False
        timed = times is not None
        several = (
            self._head_shows(labels, ticks, timed)
            or self._changes_show(labels, ticks, timed)
            or self._blocks_show(labels)
        )
        if several:
            self.seen |= dict.fromkeys(labels)
        return several

    def _head_shows(self, labels: np.ndarray, ticks: np.ndarray, timed: bool) -> bool:
        room = HEAD - len(self._head)
        for label, tick in zip(labels[:room], ticks[:room].tolist(), strict=True):
            self._head.append(label)
            self._head_times.append(tick)
            if self._take_turns() or (timed and self._worded and self._share_times()):
                return True
        return False

    def _take_turns(self) -> bool:
        """Whether the same labels have come in the same order three times, from the first row on."""
        if not _go_round(self._head):
            return False
        # Any number may go round, as the hour does. Those of sensors come in a burst at each moment.
        steps = np.abs(np.diff(self._head_times))
        return self._hinted or bool(10 * steps.min() < steps.max())

    def _blocks_show(self, labels: np.ndarray) -> bool:
        """Whether labels take turns in any block of rows, as when a second sensor is added later."""
        if not self._hinted:
            return False
        rows = self._block + labels.tolist()
        whole = len(rows) - len(rows) % BLOCK
        self._block = rows[whole:]
        for start in range(0, whole, BLOCK):
            block = rows[start : start + BLOCK]
            if self._all_differ:
                break
            if _go_round(block):
                return True
            self._all_differ = len(set(block)) == BLOCK
        return False

    def _share_times(self) -> bool:
        """Whether a few labels keep coming at the same moment as each other."""
        rows = pairwise(zip(self._head, self._head_times, strict=True))
        shared = sum(label != before and time == then for (before, then), (label, time) in rows)
        return shared >= TURNS and 3 * shared >= len(self._head) >= 3 * len(set(self._head))

    def _changes_show(self, labels: np.ndarray, ticks: np.ndarray, timed: bool) -> bool:
        starts = [0, *(np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist(), len(labels)]
        for start, end in pairwise(starts):
            if labels[start] != self._label:
                if not self._named and len(self.seen) > 1:
                    break
                if self._is_another_sensor(labels[start], int(ticks[start]), timed):
                    return True
                self._label = labels[start]
                self._run = 0
                self._run_start = int(ticks[start])
                self.seen[self._label] = None
            self._run += end - start
            self._time = int(ticks[end - 1])
        return False

    def _is_another_sensor(self, label: str, time: int, timed: bool) -> bool:
        """Whether a change of label shows it. One host may take over from another, in one series."""
        time_starts_over = (time - self._time) * (self._time - self._run_start) < 0
        if not self._named:
            return self._hinted and len(self.seen) == 1 and time_starts_over
        if label in self.seen:
            self._returned.add(label)
        return time_starts_over or len(self._returned) > 1 or (not timed and self._run >= TURNS)


def _go_round(labels: list[str]) -> bool:
    count = len(set(labels))
    return count > 1 and len(labels) >= max(TURNS, 3 * count) and labels[count:] == labels[:-count]


def label_of(cell: str) -> str:
    """The cell's first line, or nothing for a missing value."""
    label = cell.strip().partition("\n")[0].strip()
    return "" if MISSING.fullmatch(label) else printable(label)


def possible_labels(layout: Layout, taken: Collection[int]) -> list[Labels]:
    """For the columns of words or whole numbers, other than those `taken` and those of the calendar."""
    found = []
    for column, heading in enumerate(layout.headings):
        if column in taken or heading in CALENDAR:
            continue
        cells = layout.sample[:, column]
        held = usual_kind([kind(cell) for cell in cells[:TURNS]])
        if held == WORD:
            possible = not all(map(_DAY_OR_MONTH.fullmatch, cells))
        elif held == NUMBER:
            possible = all(cell.isdecimal() or kind(cell) != NUMBER for cell in cells)  # mpstat has `all`
        else:  # such as 1a and 1b
            possible = bool(_NAMES_SOURCE.fullmatch(heading))
        if possible:
            found.append(Labels(column, held == WORD, heading))
    return found
