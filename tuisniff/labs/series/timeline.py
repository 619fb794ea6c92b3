"""Paints the two panes of the series lab that share a time axis: the series, and the layers' bursts.

The lab plays a table's rows to a detector for each column. Each of a detector's layers bursts when its own
measurement is unfamiliar, and bursts add to a level, which raises an alarm at a threshold. `lab.column` is
the column that the user has chosen. `lab.cursor` is the chosen row, or `FOLLOWING` to follow the latest;
`lab.row` is the row that results. The source has `stimulus_count` rows, of which `turn` have been played, and
is `live` if more are arriving. A `Window` is the `span` rows in view, from `first`.
"""

import math
from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.colours import BLUE, BORDER, DIM, GOLD, PINK
from tuisniff.drawing.layout import key
from tuisniff.drawing.scales import figures
from tuisniff.labkit.commands import Command
from tuisniff.labkit.inspecting import inspect_rows
from tuisniff.labkit.view import Look
from tuisniff.labs.series import chart
from tuisniff.labs.series.chart import ALARM, BURSTS, EXPECTED, LEVEL, VALUE, Window
from tuisniff.labs.series.lab import FOLLOWING, SeriesLab
from tuisniff.labs.series.record import RecordedRows
from tuisniff.models.series import LAYERS

MARGIN = 10  # cells on the left, for the layers' names and the scale
MOST_ROWS_AT_FIRST = 25_000  # in view
MOST_ROWS = 200_000  # in view, at any zoom
LOWEST_PLOT = 4  # screen rows for each column of the table, where several are plotted
AXIS_LABEL_GAP = 4
SERIES_LEGEND: list[Span] = [
    ("━", VALUE),
    " value ",
    ("━", EXPECTED),
    " expected ",
    ("-", GOLD),
    " threshold ",
    ("■", ALARM),
    " alarm",
]


class TimelinePanes:
    """Painters for one frame. Both panes show the same window of rows, which the user can zoom and pan.

    `look` holds that zoom and pan, in `viewports`. The two `paint_` methods return their pane's legend.
    """

    def __init__(self, lab: SeriesLab, look: Look) -> None:
        self._lab = lab
        self._source = lab.source
        self._look = look
        self._is_users_data = "values" in lab.source.data  # and not the built-in series

    def paint_series(self, canvas: Canvas) -> Text:
        """Plot as many of the table's columns as fit, above the chosen one's level and the time axis."""
        lab = self._lab
        plot = canvas.window(MARGIN, 0, height=canvas.height - 1)
        if plot.width < 2 or plot.height < 2:
            return ""
        window = self._window(plot.width)
        rows = self._rows_in(window)
        level_height = max(round(plot.height / 4), 1)
        values_height = plot.height - level_height

        columns = self._columns_to_plot(values_height)
        for index, column in enumerate(columns):
            top = index * values_height // len(columns)
            bottom = (index + 1) * values_height // len(columns)
            area = canvas.window(0, top, height=bottom - top)
            self._paint_column(area, window, rows, column, named=len(columns) > 1)

        level_plot = plot.window(0, values_height)
        chart.paint_highlights(level_plot, window, rows.alarm[:, lab.column], lab.cursor)
        chart.paint_level(level_plot, window, rows, lab.column)
        if level_height > 1:
            canvas.text(MARGIN - len("alarm "), plot.height - 2, "alarm", LEVEL)
        canvas.text(MARGIN - len("level "), plot.height - 1, "level", LEVEL)
        self._paint_time_axis(canvas.window(MARGIN, plot.height), window)
        plot.on("click", partial(self._pick_row, window, plot.width))
        return SERIES_LEGEND

    def _columns_to_plot(self, height: int) -> list[int]:
        """Return the chosen column of the table, and as many others as there is height for, in order."""
        chosen = self._lab.column
        others = [column for column in range(len(self._source.names)) if column != chosen]
        room_for_others = max(height // LOWEST_PLOT - 1, 0)
        return sorted([chosen, *others[:room_for_others]])

    def _paint_column(
        self, canvas: Canvas, window: Window, rows: RecordedRows, column: int, named: bool
    ) -> None:
        """Plot one column's values, those to come and its forecasts, with a scale in the margin."""
        played = rows.value[:, column]
        to_come = self._values_to_come(window, column, len(played))
        low, high = ends = chart.limits(played, to_come)
        plot = canvas.window(MARGIN)
        chart.paint_highlights(plot, window, rows.alarm[:, column], self._lab.cursor)
        chart.paint_line(plot, window, to_come, ends, BORDER)
        chart.paint_line(plot, window, rows.expected[:, column], ends, EXPECTED)
        chart.paint_line(plot, window, played, ends, VALUE)

        scale = canvas.window(width=MARGIN - 1)
        low_label, high_label = figures([low, high])
        if (played < low).any():  # an arrow says that some values are off the chart
            low_label = "↓" + low_label
        if (played > high).any():
            high_label = "↑" + high_label
        scale.text(scale.width - len(low_label), scale.height - 1, low_label, DIM)
        scale.text(scale.width - len(high_label), 0, high_label, DIM)
        if named:
            ink = BLUE if column == self._lab.column else DIM
            scale.text(0, scale.height // 2, self._source.names[column], ink)

    def _values_to_come(self, window: Window, column: int, played: int) -> np.ndarray:
        """Return NaN for the `played` rows of the window and then, for a user's data only, the rest."""
        blanks = np.full(played, np.nan)
        if not self._is_users_data:
            return blanks
        unplayed = slice(window.first + played, window.first + window.span)
        return np.concatenate([blanks, self._source.values[unplayed, column]])

    def _paint_time_axis(self, canvas: Canvas, window: Window) -> None:
        """Write the times of rows along the axis, as many as fit from left to right."""
        x = 0
        while (row := window.row_at(x, canvas.width)) < self._source.stimulus_count:
            label = "╵" + self._source.when(row)
            if x + length(label) > canvas.width:
                break
            x = canvas.text(x, 0, label, DIM) + AXIS_LABEL_GAP

    def _pick_row(self, window: Window, width: int, x: int, y: int) -> Command:
        """Answer a click with the command that turns to the row under it. Commands count rows from 1."""
        last = self._source.turn if self._source.live else self._source.stimulus_count
        return Command("pick", {"number": min(window.row_at(x, width) + 1, max(last, 1))})

    def paint_layers(self, canvas: Canvas) -> Text:
        """Paint a lane (a horizontal strip) of bursts for each layer. A click on one inspects its layer."""
        plot = canvas.window(MARGIN)
        if plot.width < 2:
            return ""
        window = self._window(plot.width)
        chart.paint_lanes(plot, window, self._rows_in(window).bursts[:, self._lab.column])
        rows_per_lane = canvas.height // len(LAYERS)
        if rows_per_lane:
            for layer, name in enumerate(LAYERS):
                canvas.text(0, layer * rows_per_lane, name, PINK if layer == self._look.selected else DIM)
            layers_by_row = [y // rows_per_lane for y in range(canvas.height)]
        else:  # two lanes share each row
            layers_by_row = [2 * y for y in range(canvas.height)]
        inspect_rows(canvas, [min(layer, len(LAYERS) - 1) for layer in layers_by_row])
        return key(BURSTS, "a little new", "very new")

    def _window(self, width: int) -> Window:
        """Choose the rows to show in `width` cells: those around the lab's row, as zoomed and panned."""
        lab = self._lab
        viewport = self._look.viewports["Series"]
        span = self._span(width)
        if viewport.revealed != (lab.row, viewport.zoom):  # a new row or zoom undoes the panning
            viewport.revealed = (lab.row, viewport.zoom)
            viewport.x = 0

        rows_ahead = span // 8 if lab.cursor == FOLLOWING else span // 2
        last_start = self._source.stimulus_count - span
        if self._source.live:
            last_start += rows_ahead
        last_start = max(last_start, 0)

        # It moves by whole cells, so that the picture slides rather than shimmers.
        rows_per_cell = max(span // width, 1)
        start_cell = (lab.row + rows_ahead - span) // rows_per_cell + 1
        start = _clamp(start_cell * rows_per_cell, 0, last_start)
        cells_before = math.ceil(start / rows_per_cell)
        cells_after = math.ceil((last_start - start) / rows_per_cell)
        viewport.x = _clamp(viewport.x, -cells_before, cells_after)
        return Window(_clamp(start + viewport.x * rows_per_cell, 0, last_start), span)

    def _span(self, width: int) -> int:
        """Return how many rows are in view, and keep the zoom within its useful range.

        Unzoomed, that is all of a file until the user turns to a row, and otherwise two rows to a cell.
        """
        row_count = self._source.stimulus_count
        shows_whole_file = self._is_users_data and not self._source.live and self._lab.cursor == FOLLOWING
        unzoomed = min(row_count, MOST_ROWS_AT_FIRST) if shows_whole_file else 2 * width
        widest = max(min(row_count, MOST_ROWS), unzoomed)
        doublings_out = ((widest - 1) // unzoomed).bit_length()  # until the widest span is in view
        doublings_in = (unzoomed // width).bit_length()  # until there are fewer rows than cells
        viewport = self._look.viewports["Series"]
        viewport.zoom = _clamp(viewport.zoom, -doublings_out, doublings_in)
        return max(min(int(unzoomed / 2**viewport.zoom), widest), 2)

    def _rows_in(self, window: Window) -> RecordedRows:
        """Read a window's rows. The last are cached, since both panes show them, often for many frames."""
        cached_window, rows = self._lab.step_cache.get("rows in view", (None, None))
        if cached_window != window:
            rows = self._lab.record.read(window.first, window.first + window.span)
            self._lab.step_cache["rows in view"] = (window, rows)
        return rows


def _clamp(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)
