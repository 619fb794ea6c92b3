"""Paints the series lab's sidebar: the list of alarms, what each layer knows, and the inspector.

The lab has a detector for each column of a table. Each of a detector's layers watches one measurement of the
series, and bursts when that is unfamiliar. Bursts add to a level, which raises an alarm at a threshold. A
lane is a layer's strip in the chart next to the sidebar. `lab.cursor` and `lab.column` are the row and the
table's column that the user has chosen, and `lab.measured` is each layer's latest measurement, by that
column.

A layer's columns are its units, each of which answers to a range of measurements. They are not the table's. A
detector's `stretches(layer)` returns those ranges, a (low, high) row for each.
"""

from functools import cached_property

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import BLUE, BORDER, DIM, PINK, TEAL, TEXT
from tuisniff.drawing.lists import ScrollingList
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Look
from tuisniff.labs.series.chart import ALARM, LEVEL
from tuisniff.labs.series.lab import SeriesLab
from tuisniff.models.series import LAYERS
from tuisniff.stimuli.series.wording import format_value

LAYER_NAMES = list(LAYERS)
RANGE_COLOURS = (0x5F8787, 0x005F5F)  # neighbouring columns of a layer take turns
WIDTH_FOR_ALARM_VALUE = 35
WIDTH_FOR_DESCRIPTION = 60
ROOM_FOR_ALARM_LEVEL = 12  # after an alarm's time; with less, a table of several columns gives only the name


class SidebarPanes:
    """Painters for one frame. Layers are those of the detector for the table's chosen column.

    `paint_alarms` and `paint_columns` return the legend for their pane's bottom edge.
    """

    def __init__(self, lab: SeriesLab, look: Look) -> None:
        self._lab = lab
        self._look = look
        self._detector = lab.learner[lab.column]

    @cached_property
    def latest_bursts(self) -> np.ndarray:
        """How hard each layer burst at the latest row, from 0 to 255."""
        played = self._lab.source.turn  # how many rows have been played
        if not played:
            return np.zeros(len(LAYERS))
        return self._lab.record.read(played - 1, played).bursts[0, self._lab.column]

    @cached_property
    def is_still_ringing(self) -> bool:
        """Whether the row in view is over the threshold, but counts as part of the alarm before it."""
        lab = self._lab
        found = lab.record.read(lab.row, lab.row + 1)
        return bool(((found.level >= found.threshold) & ~found.alarm)[:, lab.column].any())

    def paint_alarms(self, canvas: Canvas) -> Text:
        """List the alarms, the newest first. A click on one turns to it."""
        alarms = self._lab.alarms()[::-1]
        if not alarms:
            canvas.paragraph(max(canvas.height // 2 - 1, 0), "none so far", DIM)
            return ""
        in_view = (self._lab.cursor, self._lab.column)
        reveal = alarms.index(in_view) if in_view in alarms else 0
        viewport = self._look.viewports["Alarms"]
        listed = ScrollingList(canvas, len(alarms), viewport, reveal=reveal, reveal_key=in_view)
        for index, line in listed.rows():
            row, column = alarms[index]
            self._paint_alarm(line, row, column, PINK if (row, column) == in_view else TEXT)
        listed.on_click(lambda index: _turn_to(*alarms[index]))
        if self.is_still_ringing:
            return [
                ("still ringing", ALARM),
                ", so no new alarm" if canvas.width >= WIDTH_FOR_ALARM_VALUE else "",
            ]
        return [("j k", BLUE), " step"]

    def _paint_alarm(self, line: Canvas, row: int, column: int, ink: int) -> None:
        """Write an alarm's time, and as much as fits of its column's name, its value and its level."""
        if line.width >= WIDTH_FOR_DESCRIPTION:
            line.text(1, 0, [("■ ", ALARM), (self._lab.describe(row, column), ink)])
            return
        source = self._lab.source
        found = self._lab.record.read(row, row + 1)
        name = source.names[column]
        level = f" {found.level[0, column]:.1f}"
        x = line.text(0, 0, source.when(row), ink) + 1
        room = line.width - x
        if len(source.names) > 1 and room < ROOM_FOR_ALARM_LEVEL:
            line.text(x, 0, name, DIM)
        elif len(level) <= room + 1:  # its leading space may be the one after the time
            if line.width >= WIDTH_FOR_ALARM_VALUE:
                value = format_value(found.value[0, column], 4)
                line.window(x, 0, room - len(level)).text(0, 0, f"{name} {value}", DIM)
            line.text(line.width - len(level), 0, level, ALARM)

    def paint_columns(self, canvas: Canvas) -> Text:
        """Paint each layer's columns beside its lane. Where two lanes share a row, it shows the first."""
        rows_per_lane = canvas.height // len(LAYERS)
        if rows_per_lane:
            for layer in range(len(LAYERS)):
                self._paint_ranges(canvas.window(0, layer * rows_per_lane, height=1), layer)
        else:
            for y in range(canvas.height):
                self._paint_ranges(canvas.window(0, y, height=1), 2 * y)
        return [("●", TEAL), " known ", ("█", LEVEL), " new"]

    def _paint_ranges(self, line: Canvas, layer: int) -> None:
        """Draw the range of each of a layer's columns along a line, and where the latest measurement fell."""
        ranges = self._detector.stretches(LAYER_NAMES[layer])
        if not len(ranges) or not line.width:
            line.fill(glyph="·", ink=BORDER)
            return
        measurement = self._lab.measured[self._lab.column, layer]
        *end_xs, measurement_x = _spread_across(np.append(ranges, measurement), line.width)
        for index, (start, end) in enumerate(zip(end_xs[::2], end_xs[1::2], strict=True)):
            line.text(start, 0, "━" * (end - start + 1), RANGE_COLOURS[index % 2])
        if self.latest_bursts[layer] > 0:
            line.text(measurement_x, 0, "█", LEVEL)
        else:
            line.text(measurement_x, 0, "●", TEAL)

    def paint_inspector(self, layer: int, canvas: Canvas) -> None:
        """Say what a layer measures, and list its columns' ranges, the highest first."""
        name = LAYER_NAMES[layer]
        ranges = self._detector.stretches(name)
        measurement = self._lab.measured[self._lab.column, layer]
        top = (
            canvas.paragraph(0, f"It watches {LAYERS[name]}", TEXT) + 1
        )  # `LAYERS` describes each measurement
        self._paint_ranges(canvas.window(0, top, height=1), layer)
        canvas.text(0, top + 1, [("now ", DIM), (format_value(measurement, 4), TEAL)])
        canvas.text(0, top + 3, counted(len(ranges), "known range"), DIM)
        for y, (low, high) in enumerate(ranges[::-1].tolist(), top + 4):
            words = format_value(low, 4)
            if high != low:
                words += f" to {format_value(high, 4)}"
            canvas.text(0, y, words, TEAL if low <= measurement <= high else TEXT)


def _spread_across(values: np.ndarray, width: int) -> list[int]:
    """Return each value's x, with the least at 0 and the greatest at the end. Equal ones go in the middle."""
    with np.errstate(all="ignore"):
        halves = values / 2  # so that no difference overflows
        shares = (halves - halves.min()) / (halves.max() - halves.min())
    shares = np.where(np.isnan(shares), 0.5, shares)
    return np.rint(shares * (width - 1)).astype(int).tolist()


def _turn_to(row: int, column: int) -> Command:
    """Return the command that brings a row and a column of the table into view. It counts rows from 1."""
    return Command("pick", {"number": row + 1, "column": column})
