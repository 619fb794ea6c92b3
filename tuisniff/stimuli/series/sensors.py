"""Notices that a table holds the rows of several sensors, which must not be taken for one series.

A sensor is any source of rows, such as a host or a room, and a label is a cell that may name one, such as
`web1`. Labels show several sensors if they take turns, if they share their times, or if time starts over when
the label changes. The top rows are the first `TOP_ROWS` that have a label.

The table's `Layout` gives each column's heading in lower case, and a `sample` of the first rows' cells as
(rows, columns).

A heading such as `host` or `device_id` is a sign too, if two labels come back, or there are no times and a
label gives way after ten rows. Weekdays and months are no labels, and one host that takes over from another
is one series.
"""

import re
from collections.abc import Collection
from itertools import pairwise

import numpy as np
import pandas as pd

from tuisniff.core.errors import printable
from tuisniff.stimuli.tables.headings import CALENDAR_HEADINGS
from tuisniff.stimuli.tables.kinds import NUMBER, WORD, kind, usual_kind
from tuisniff.stimuli.tables.layout import TOP_ROWS, Layout
from tuisniff.stimuli.tables.numbers import MISSING

MIN_ROWS = 10  # it takes so many rows to show a pattern in the labels
MIN_CYCLES = 3  # and so many rows for each different label
BLOCK_ROWS = 60  # rows that show a cycle further down, where chance has had many tries
BURST_GAP = 10  # rows come in bursts if the longest step in time is more than so many times the shortest
MAX_LABELS = 10_000  # more than this, and they name rows rather than sensors
_SOURCES = (
    "entity|sensor|device|host|hostname|server|node|instance|machine|station|site|location|room|meter|channel"
    "|metric|measurement|field|variable|series|symbol|ticker|name|interface|iface|uuid|topic|cpu|gpu|core"
)
_SENSOR_NAME_HEADING = re.compile(rf"(.* )?({_SOURCES}|id)")  # above words
_SENSOR_NUMBER_HEADING = re.compile(rf"(.* )?({_SOURCES}) id")  # above numbers
_POSSIBLE_SENSOR_NUMBER_HEADING = re.compile(
    rf"(.* )?({_SOURCES}|id|index|idx)"
)  # `cpu` may be a measurement
_DAY_OR_MONTH = re.compile(
    r"""
      (mon|tue|wed|thu|fri|sat|sun) ((s|nes|rs|ur)?day)?
    | jan(uary)? | feb(ruary)? | mar(ch)? | apr(il)? | may | june? | july? | aug(ust)?
    | sep(tember)? | oct(ober)? | (nov|dec)(ember)?
    | q[1-4]  # a quarter
    """,
    re.IGNORECASE | re.VERBOSE,
)


class LabelColumn:
    """Follows one column whose labels may tell sensors apart. How its rows are batched changes nothing.

    The more its heading suggests sensors, the less evidence is needed from its labels.
    """

    def __init__(self, column: int, holds_words: bool, heading: str) -> None:
        self.column = column
        self.seen: dict[str, None] = {}  # the labels, in the order of their first rows
        self._holds_words = holds_words
        sensor_heading = _SENSOR_NAME_HEADING if holds_words else _SENSOR_NUMBER_HEADING
        self._headed_as_sensors = bool(sensor_heading.fullmatch(heading))
        # Whether the column could well name sensors: it holds words, or numbers under a heading that fits.
        self._plausible = holds_words or bool(_POSSIBLE_SENSOR_NUMBER_HEADING.fullmatch(heading))

        self._top_labels: list[str] = []  # of the first rows
        self._top_times: list[int] = []

        self._unfinished_block: list[str] = []  # the labels since the last whole block
        self._all_differ = False  # whether those of any block did, as messages do

        # A run is successive rows with one label.
        self._run_label = ""
        self._run_length = 0
        self._run_first_time = 0
        self._run_last_time = 0
        self._returned: set[str] = set()  # labels that came back after another

    @property
    def ruled_out(self) -> bool:
        """Whether no later row could show several sensors."""
        if len(self._top_labels) < TOP_ROWS:
            return False
        if self._headed_as_sensors:
            return len(self.seen) > MAX_LABELS
        return self._all_differ or not self._plausible

    def shows_several_sensors(self, cells: np.ndarray, times: np.ndarray | None) -> bool:
        """Take the next rows, and say whether the table has now shown several sensors.

        `cells` is this column's text in those rows. `times` is None if the table has no times.
        """
        codes, distinct = pd.factorize(cells)
        labels = np.array([label_of(cell) for cell in distinct], object)[codes]
        milliseconds = np.zeros(len(labels), np.int64) if times is None else times.astype(np.int64)
        labelled = labels != ""
        labels = labels[labelled]
        milliseconds = milliseconds[labelled]
        if not len(labels):
            return False
        timed = times is not None
        several = (
            self._top_rows_show_several(labels, milliseconds, timed)
            or self._runs_show_several(labels, milliseconds, timed)
            or self._blocks_show_several(labels)
        )
        if several:
            self.seen |= dict.fromkeys(labels)
        return several

    def _top_rows_show_several(self, labels: np.ndarray, times: np.ndarray, timed: bool) -> bool:
        """Whether the labels of the first rows take turns or share their times. It checks after each row."""
        wanted = TOP_ROWS - len(self._top_labels)
        for label, time in zip(labels[:wanted], times[:wanted].tolist(), strict=True):
            self._top_labels.append(label)
            self._top_times.append(time)
            if self._top_labels_take_turns():
                return True
            if timed and self._holds_words and self._top_labels_share_times():
                return True
        return False

    def _top_labels_take_turns(self) -> bool:
        """Whether the same labels have come in the same order three times, from the first row on."""
        if not _is_cycle(self._top_labels):
            return False
        # Any number may cycle, as the hour does. Those of sensors come in a burst at each moment.
        steps = np.abs(np.diff(self._top_times))
        return self._plausible or bool(steps.max() > BURST_GAP * steps.min())

    def _top_labels_share_times(self) -> bool:
        """Whether there are few labels, and a third of the rows have the time of another label's row."""
        shared = 0
        rows = zip(self._top_labels, self._top_times, strict=True)
        for (label, time), (next_label, next_time) in pairwise(rows):
            if label != next_label and time == next_time:
                shared += 1
        row_count = len(self._top_labels)
        has_few_labels = row_count >= MIN_CYCLES * len(set(self._top_labels))
        return has_few_labels and shared >= max(MIN_ROWS, row_count / 3)

    def _runs_show_several(self, labels: np.ndarray, times: np.ndarray, timed: bool) -> bool:
        """Whether a change of label shows several sensors, as where one's rows all follow another's."""
        changes = (np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist()
        for start, end in pairwise([0, *changes, len(labels)]):
            if labels[start] != self._run_label:
                if not self._headed_as_sensors and len(self.seen) > 1:
                    break  # without such a heading, only the first change counts
                if self._is_another_sensor(labels[start], int(times[start]), timed):
                    return True
                self._run_label = labels[start]
                self._run_length = 0
                self._run_first_time = int(times[start])
                self.seen[self._run_label] = None
            self._run_length += end - start
            self._run_last_time = int(times[end - 1])
        return False

    def _is_another_sensor(self, label: str, time: int, timed: bool) -> bool:
        """Whether a new run, which starts with this label and time, is from another sensor.

        A new label is not enough, since one host may take over from another in a single series.
        """
        run_direction = self._run_last_time - self._run_first_time
        time_starts_over = (time - self._run_last_time) * run_direction < 0
        if not self._headed_as_sensors:
            return self._plausible and len(self.seen) == 1 and time_starts_over
        if label in self.seen:
            self._returned.add(label)
        follows_long_untimed_run = not timed and self._run_length >= MIN_ROWS
        return time_starts_over or len(self._returned) > 1 or follows_long_untimed_run

    def _blocks_show_several(self, labels: np.ndarray) -> bool:
        """Whether labels take turns in any block of rows, as when a second sensor is added later."""
        if not self._plausible:
            return False
        pending = self._unfinished_block + labels.tolist()
        end_of_blocks = len(pending) - len(pending) % BLOCK_ROWS
        self._unfinished_block = pending[end_of_blocks:]
        for start in range(0, end_of_blocks, BLOCK_ROWS):
            if self._all_differ:
                break
            block = pending[start : start + BLOCK_ROWS]
            if _is_cycle(block):
                return True
            self._all_differ = len(set(block)) == BLOCK_ROWS
        return False


def label_of(cell: str) -> str:
    """Return the cell's first line, or "" for a missing value."""
    first_line, _, _ = cell.strip().partition("\n")
    label = first_line.strip()
    return "" if MISSING.fullmatch(label) else printable(label)


def possible_label_columns(layout: Layout, taken: Collection[int]) -> list[LabelColumn]:
    """Return the columns of words or whole numbers, other than those `taken` and those of the calendar."""
    found = []
    for column, heading in enumerate(layout.headings):
        if column in taken or heading in CALENDAR_HEADINGS:
            continue
        cells = layout.sample[:, column]
        column_kind = usual_kind([kind(cell) for cell in cells[:MIN_ROWS]])
        if column_kind == WORD:
            possible = not all(map(_DAY_OR_MONTH.fullmatch, cells))
        elif column_kind == NUMBER:
            possible = all(cell.isdecimal() or kind(cell) != NUMBER for cell in cells)  # mpstat has `all`
        else:  # such as 1a and 1b
            possible = bool(_SENSOR_NAME_HEADING.fullmatch(heading))
        if possible:
            found.append(LabelColumn(column, column_kind == WORD, heading))
    return found


def _is_cycle(labels: list[str]) -> bool:
    """Whether several labels keep coming in the same order, as in a, b, c, a, b, c..."""
    period = len(set(labels))
    long_enough = len(labels) >= max(MIN_ROWS, MIN_CYCLES * period)
    return period > 1 and long_enough and labels[period:] == labels[:-period]
