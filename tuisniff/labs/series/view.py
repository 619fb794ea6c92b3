"""What the series lab shows: the layout of its panes, and its sentences.

The lab plays a table, a row at each step, to a detector for each column; `lab.column` is the one in view.
Each of a detector's layers watches one measurement, and bursts when that is unfamiliar. Bursts add to a
level, which raises an alarm at a threshold. A lane is a layer's strip in a chart. `source.turn` counts the
rows played, and a `live` source's rows are still arriving. A view is made anew for each frame, for a board of
`width` x `height` cells.
"""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import DARK
from tuisniff.drawing.layout import Layout, Pane, column
from tuisniff.labkit.help import read_help
from tuisniff.labkit.layouts import BoardParts, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.sources.series import SeriesSource
from tuisniff.labkit.view import View
from tuisniff.labs.series import chart, measures
from tuisniff.labs.series.chart import VALUE, Window
from tuisniff.labs.series.lab import FOLLOWING, SeriesLab
from tuisniff.labs.series.sidebar import LAYER_NAMES, SidebarPanes
from tuisniff.labs.series.timeline import TimelinePanes
from tuisniff.models.series import LAYERS

HELP = read_help(__file__)
BORDERS = 2  # the rows that a pane's frame takes
HEIGHT_FOR_WHOLE_LANES = 20  # on a lower board, each layer's lane has half a row
HEIGHT_PER_EXTRA_LANE_ROW = 60
LOWEST_ALARMS = 5  # rows of their list, under the series
THUMBNAIL_ROWS = 256  # of the series
THUMBNAIL_WIDTH = 64
THUMBNAIL_HEIGHT = 40


class SeriesView(View[SeriesLab]):
    """The series lab's view. The units that the user can inspect are the detector's layers."""

    SUBJECT = "A detector learns what a series usually does, and raises an alarm at the rest"
    HINT = "Press ‹space› to play the rows. ‹S›, ‹O› and ‹D› inject incidents; ‹j› visits alarms"
    GUIDE = HELP.guide
    PANES = HELP.panes

    @cached_property
    def _timeline(self) -> TimelinePanes:
        return TimelinePanes(self.lab, self.look)

    @cached_property
    def _sidebar(self) -> SidebarPanes:
        return SidebarPanes(self.lab, self.look)

    @property
    def _layers_height(self) -> int:
        """The height of the two panes that have a lane for each layer."""
        if self.height < HEIGHT_FOR_WHOLE_LANES:
            return len(LAYERS) // 2 + BORDERS
        rows_per_lane = 1 + self.height // HEIGHT_PER_EXTRA_LANE_ROW
        return len(LAYERS) * rows_per_lane + BORDERS

    def arrange(self, parts: BoardParts) -> Layout:
        """Lay out the board. It has no charts of the measures, since the series is itself one over time."""
        if not self.look.calm:
            return no_charts(parts)
        if parts.tool == "inspect":  # a layer is inspected, so its lane must show
            return no_charts(replace(parts, learner=column(parts.learner, self._layers_pane())))
        alarms = replace(self._alarms_pane(), size=max(self.height // 6, LOWEST_ALARMS))
        main = column(parts.learner, alarms)
        return no_charts(replace(parts, learner=main)) if parts.tool else main

    def learner(self) -> Layout:
        """Return the main panes: the chart of the series and, unless calm, the layers' bursts under it."""
        return self.series() if self.look.calm else column(self.series(), self._layers_pane())

    def _layers_pane(self) -> Pane:
        return Pane("Layers", self._timeline.paint_layers, size=self._layers_height)

    def _alarms_pane(self) -> Pane:
        return Pane("Alarms", self._sidebar.paint_alarms, f"{len(self.lab.alarms()):,}")

    def series(self) -> Pane:
        """Return the pane that charts the series, titled with its column, the rows played and its origin."""
        source = self.lab.source
        # Data with no "values" stands for the built-in series.
        title = source.data["label"] if "values" in source.data else "a shop's website"
        name = source.names[self.lab.column]
        detail = f"{name:.24} · row {source.turn:,} of {source.stimulus_count:,} · {title}"
        return Pane("Series", self._timeline.paint_series, detail)

    def stimuli(self) -> Layout:
        """Return the sidebar: the alarms, above each layer's "columns", the ranges that it knows."""
        # The columns are always the latest, even while the user has turned to an earlier row.
        columns_detail = "" if self.lab.cursor == FOLLOWING else "now"
        return column(
            self._alarms_pane(),
            Pane("Columns", self._sidebar.paint_columns, columns_detail, size=self._layers_height),
        )

    @property
    def units(self) -> int:
        return len(LAYERS)

    def default_unit(self) -> int:
        """Return the layer that burst hardest at the latest row."""
        return int(self._sidebar.latest_bursts.argmax())

    def inspector(self, unit: int) -> Pane:
        """Return the pane that shows one layer in detail."""
        paint = partial(self._sidebar.paint_inspector, unit)
        return Pane("Inspector", paint, title=f"Layer: {LAYER_NAMES[unit]}")

    def charted(self) -> list[Measure]:
        """Return the measures, the most telling first: the forecast's skill, the alarms, and the bursting."""
        return [measures.foreseen, measures.alarms, measures.anomaly]

    def sentence(self, fast: bool) -> str:
        """Return the status line: the row in view, or a count of alarms at the end or if steps are `fast`."""
        lab = self.lab
        source = lab.source
        name = source.names[lab.column]
        tally = f"{counted(len(lab.alarms()), 'alarm')} in {counted(len(lab.record), 'row')}"
        if not source.steps_left and not source.live:
            return f"{tally} of {name:.14}. ‹j› visits them; ‹e› exports a .csv"
        if fast and source.steps_left:
            return f"{tally} of {name:.24}"
        description = lab.describe(lab.row, lab.column)
        if self._sidebar.is_still_ringing:
            return f"Still ringing: {description}"
        has_alarm = lab.record.read(lab.row, lab.row + 1).alarm[:, lab.column].any()
        return f"Alarm! {description}" if has_alarm else description

    def answer(self, drawing: np.ndarray) -> str:
        """Return the status line while the user draws the next rows: whether they would raise an alarm.

        Each column of the drawing is one row of the series. The detector learns nothing from it.
        """
        lab = self.lab
        source = lab.source
        if source.lacks(drawing.shape[1]):
            return "A drawing uses up rows that have not come yet; rewind, or pause and wait"
        if not source.steps_left:
            return "That was the last row, so a drawing would start the series over. Rewind first"
        if not source.turn:
            return "Left to right is time, and up is more. Play some rows first, for it to learn from"
        values = source.drawn(drawing)[:, lab.column]
        times = lab.times_of(source.turn, source.turn + len(values))
        found = lab.learner[lab.column].respond(values, times)
        outcome = "raise an alarm" if found.alarm.any() else "raise no alarm"
        highest = found.level.max()
        return f"As the next {len(values)} rows, this would {outcome}: its level reaches {highest:.1f}"

    def thumbnail(self) -> np.ndarray:
        """Return a small coloured plot of the table's first column, up to the row in view."""
        first = max(self.lab.row + 1 - THUMBNAIL_ROWS, 0)
        values = self.lab.record.read(first, first + THUMBNAIL_ROWS).value[:, 0]
        if not len(values):
            values = self.lab.source.values[:THUMBNAIL_ROWS, 0]
        lows, highs = Window(0, len(values)).envelope(values, chart.limits(values), THUMBNAIL_WIDTH)
        return np.where(chart.band_mask(lows, highs, THUMBNAIL_HEIGHT), VALUE, DARK).astype(np.uint32)

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        """Plot the first column of some data that the user may open, and return a caption."""
        source = SeriesSource(0, {}, data)  # with the seed 0, and no settings
        values = source.values[:, 0]
        if canvas.cells.size:
            chart.paint_line(canvas, Window(0, len(values)), values, chart.limits(values), VALUE)
        return f"{counted(len(values), 'row')} of {source.names[0]}"
