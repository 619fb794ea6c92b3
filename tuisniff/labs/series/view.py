"""What the series lab shows."""

from functools import cached_property

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Text, length
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import BLUE, BORDER, DARK, DIM, GOLD, PINK, TEXT
from tuisniff.drawing.layout import Layout, Pane, column, key
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.scales import figures
from tuisniff.labkit.commands import Command
from tuisniff.labkit.help import read_help
from tuisniff.labkit.inspecting import inspect_rows
from tuisniff.labkit.layouts import BoardParts, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.sources.series import SeriesSource
from tuisniff.labkit.view import View
from tuisniff.labs.series import chart, measures
from tuisniff.labs.series.chart import ALARM, BURSTS, EXPECTED, LEVEL, VALUE, Window
from tuisniff.labs.series.lab import FOLLOWING, SeriesLab
from tuisniff.labs.series.record import Stretch
from tuisniff.models.series import LAYERS
from tuisniff.stimuli.series.wording import amount

HELP = read_help(__file__)
MARGIN = 10  # for the layers' names, and the scale
WHOLE = 25_000  # the most rows in view at first
WIDEST = 200_000  # the most rows in view at all
KNOWN = (0x5F87AF, 0x005F87)  # neighbouring columns take turns


class SeriesView(View[SeriesLab]):
    SUBJECT = "Eight layers learn what a series does, and burst when it does something else"
    HINT = "Press ‹space› to play the rows. ‹S›, ‹O› and ‹D› inject incidents; ‹j› visits alarms"
    GUIDE = HELP.guide
    PANES = HELP.panes

    @property
    def _layers_height(self) -> int:
        pitch = self.height // 20
        return 2 + (len(LAYERS) * min(pitch, 1 + self.height // 60) if pitch else len(LAYERS) // 2)

    def arrange(self, parts: BoardParts) -> Layout:
        return no_charts(parts)  # the series is itself a chart over time

    def learner(self) -> Layout:
        return column(self.series(), Pane("Layers", self._layers, size=self._layers_height))

    def series(self) -> Pane:
        source = self.lab.source
        title = source.data["label"] if "values" in source.data else "a shop's website"
        name = source.names[self.lab.column]
        detail = f"{name:.24} · row {source.turn:,} of {source.stimulus_count:,} · {title}"
        return Pane("Series", self._series, detail)

    def stimuli(self) -> Layout:
        return column(
            Pane("Alarms", self._alarms, f"{len(self.lab.alarms()):,}"),
            Pane(
                "Columns",
                self._columns,
                "" if self.lab.cursor == FOLLOWING else "now",
                size=self._layers_height,
            ),
        )

    def _window(self, width: int) -> Window:
        """The rows around the one in view, or all of a file until the user turns to one."""
        lab = self.lab
        source = self.lab.source
        viewport = self.look.viewports["Series"]
        whole = "values" in source.data and not source.live and lab.cursor == FOLLOWING
        usual = min(source.stimulus_count, WHOLE) if whole else 2 * width
        most = max(min(source.stimulus_count, WIDEST), usual)
        viewport.zoom = min(
            max(viewport.zoom, -((most - 1) // usual).bit_length()), (usual // width).bit_length()
        )
        span = max(min(int(usual / 2**viewport.zoom), most), 2)
        if viewport.revealed != (lab.row, viewport.zoom):
            viewport.revealed = (lab.row, viewport.zoom)
            viewport.x = 0
        # It moves by whole cells, so that the picture slides rather than shimmers.
        cell = max(span // width, 1)
        ahead = span // (8 if lab.cursor == FOLLOWING else 2)
        start = (lab.row + ahead - span) // cell * cell + cell
        end = max(source.stimulus_count - span + (ahead if source.live else 0), 0)
        start = min(max(start, 0), end)
        viewport.x = min(max(viewport.x, -start // cell), -((start - end) // cell))
        return Window(min(max(start + viewport.x * cell, 0), end), span)

    def _found(self, window: Window) -> Stretch:
        """Two panes show the same rows, and most frames of a paused lab do too."""
        if self.lab.step_cache.get(Window, (None,))[0] != window:
            self.lab.step_cache[Window] = (
                window,
                self.lab.record.read(window.first, window.first + window.span),
            )
        return self.lab.step_cache[Window][1]

    def _series(self, canvas: Canvas) -> Text:
        lab = self.lab
        source = self.lab.source
        plot = canvas.window(MARGIN, 0, height=canvas.height - 1)
        if plot.width < 2 or plot.height < 2:
            return ""
        window = self._window(plot.width)
        found = self._found(window)
        coming = source.values[window.first : window.first + window.span if "values" in source.data else 0]
        rows = plot.height - max(round(plot.height / 4), 1)
        others = [n for n in range(len(source.names)) if n != lab.column]
        shown = sorted([lab.column, *others[: max(rows // 4 - 1, 0)]])
        for place, number in enumerate(shown):
            top = place * rows // len(shown)
            height = (place + 1) * rows // len(shown) - top
            part = plot.window(0, top, height=height)
            scale = canvas.window(0, top, MARGIN - 1, height)
            later = np.concatenate([np.full(len(found.value), np.nan), coming[len(found.value) :, number]])
            ends = chart.limits(found.value[:, number], later)
            chart.marks(part, window, found.alarm[:, number], lab.cursor)
            chart.line(part, window, later, ends, BORDER)
            chart.line(part, window, found.expected[:, number], ends, EXPECTED)
            chart.line(part, window, found.value[:, number], ends, VALUE)
            beyond = (found.value[:, number] < ends[0]).any(), (found.value[:, number] > ends[1]).any()
            for y, label, arrow, off in zip((height - 1, 0), figures(list(ends)), "↓↑", beyond, strict=True):
                label = arrow + label if off else label
                scale.text(scale.width - len(label), y, label, DIM)
            if len(shown) > 1:
                scale.text(0, height // 2, source.names[number], BLUE if number == lab.column else DIM)
        below = plot.window(0, rows)
        chart.marks(below, window, found.alarm[:, lab.column], lab.cursor)
        chart.level(below, window, found, lab.column)
        canvas.text(MARGIN - 6, plot.height - 1, "level", LEVEL)
        self._axis(canvas.window(MARGIN, plot.height), window)
        last = (source.turn if source.live else source.stimulus_count) or 1
        plot.on("click", lambda x, y: Command("pick", {"number": min(window.row(x, plot.width) + 1, last)}))
        return [
            ("━", VALUE),
            " value ",
            ("━", EXPECTED),
            " expected ",
            ("-", GOLD),
            " threshold ",
            ("■", ALARM),
            " alarm",
        ]

    def _axis(self, canvas: Canvas, window: Window) -> None:
        source = self.lab.source
        x = 0
        while (at := window.row(x, canvas.width)) < source.stimulus_count:
            label = "╵" + source.when(at)
            if x + length(label) > canvas.width:
                break
            x = canvas.text(x, 0, label, DIM) + 4

    def _layers(self, canvas: Canvas) -> Text:
        plot = canvas.window(MARGIN)
        pitch = canvas.height // len(LAYERS)
        if plot.width < 2:
            return ""
        window = self._window(plot.width)
        chart.lanes(plot, window, self._found(window).bursts[:, self.lab.column])
        for layer, name in enumerate(LAYERS if pitch else ()):
            canvas.text(0, layer * pitch, name, PINK if layer == self.look.selected else DIM)
        lanes = [y // pitch if pitch else 2 * y for y in range(canvas.height)]
        inspect_rows(canvas, [min(lane, len(LAYERS) - 1) for lane in lanes])
        return key(BURSTS, "bursting a little", "hard")

    def _columns(self, canvas: Canvas) -> Text:
        pitch = canvas.height // len(LAYERS)
        for layer in range(len(LAYERS) if pitch else canvas.height):
            self._strip(canvas.window(0, layer * max(pitch, 1), height=1), layer if pitch else 2 * layer)
        return [("●", GOLD), " known ", ("█", ALARM), " burst"]

    def _strip(self, canvas: Canvas, layer: int) -> None:
        """A layer's columns along its range, and where the latest measurement fell."""
        lab = self.lab
        stretches = lab.learner[lab.column].stretches(list(LAYERS)[layer])
        if not len(stretches) or not canvas.width:
            canvas.fill(glyph="·", ink=BORDER)
            return
        seen = lab.measured[lab.column, layer]
        with np.errstate(all="ignore"):
            ends = np.append(stretches, seen) / 2  # halved, so that no difference overflows
            places = (ends - ends.min()) / (ends.max() - ends.min())
        *cells, here = np.rint(np.where(places >= 0, places, 0.5) * (canvas.width - 1)).astype(int).tolist()
        for number, (start, end) in enumerate(zip(cells[::2], cells[1::2], strict=True)):
            canvas.text(start, 0, "━" * (end - start + 1), KNOWN[number % 2])
        burst = self._bursts[layer] > 0
        canvas.text(here, 0, "█" if burst else "●", ALARM if burst else GOLD)

    @cached_property
    def _bursts(self) -> np.ndarray:
        """Each layer's, at the latest row."""
        if not (turn := self.lab.source.turn):
            return np.zeros(len(LAYERS))
        return self.lab.record.read(turn - 1, turn).bursts[0, self.lab.column]

    def _alarms(self, canvas: Canvas) -> Text:
        """The newest first."""
        lab = self.lab
        alarms = self.lab.alarms()[::-1]
        viewport = self.look.viewports["Alarms"]
        if not alarms:
            canvas.paragraph(max(canvas.height // 2 - 1, 0), "none so far", DIM)
            return ""
        here = lab.cursor, lab.column
        current = alarms.index(here) if here in alarms else 0
        listed = ScrollingList(canvas, len(alarms), viewport, reveal=current, reveal_key=here)
        for index, line in listed.rows():
            at, number = alarms[index]
            found = lab.record.read(at, at + 1)
            ink = GOLD if (at, number) == here else TEXT
            level = f" {found.level[0, number]:.1f}"
            x = line.text(0, 0, lab.source.when(at), ink) + 1
            what = f"{lab.source.names[number]} {amount(found.value[0, number], 4)}"
            if len(lab.learner) > 1 and canvas.width - x < 12:
                line.text(x, 0, lab.source.names[number], DIM)
            elif x + len(level) <= canvas.width + 1:
                line.window(x, 0, canvas.width - x - len(level)).text(
                    0, 0, what if canvas.width > 34 else "", DIM
                )
                line.text(canvas.width - len(level), 0, level, ALARM)
        listed.on_click(lambda index: _go_to(*alarms[index]))
        return [("j k", BLUE), " step"]

    @property
    def units(self) -> int:
        return len(LAYERS)

    def default_unit(self) -> int:
        return int(self._bursts.argmax())

    def inspector(self, unit: int) -> Pane:
        lab = self.lab
        (name, meaning) = list(LAYERS.items())[unit]
        stretches = lab.learner[lab.column].stretches(name)
        seen = lab.measured[lab.column, unit]

        def paint(canvas: Canvas) -> None:
            y = canvas.paragraph(0, f"Shown {meaning}", TEXT) + 1
            self._strip(canvas.window(0, y, height=1), unit)
            canvas.text(0, y + 1, [("now ", DIM), (amount(seen, 4), GOLD)])
            canvas.text(0, y + 3, counted(len(stretches), "column"), DIM)
            for line, (low, high) in enumerate(stretches[::-1].tolist(), y + 4):
                words = amount(low, 4) if low == high else f"{amount(low, 4)} to {amount(high, 4)}"
                canvas.text(0, line, words, GOLD if low <= seen <= high else TEXT)

        return Pane("Inspector", paint, title=f"Layer: {name}")

    def charted(self) -> list[Measure]:
        return [measures.foreseen, measures.alarms, measures.anomaly]

    def sentence(self, fast: bool) -> str:
        lab = self.lab
        source = self.lab.source
        alarms = f"{counted(len(lab.alarms()), 'alarm')} in {counted(len(lab.record), 'row')}"
        if not source.steps_left and not source.live:
            return f"{alarms} of {source.names[lab.column]:.14}. ‹j› visits them; ‹e› exports a .csv"
        if fast and source.steps_left:
            return f"{alarms} of {source.names[lab.column]:.24}"
        raised = lab.record.read(lab.row, lab.row + 1).alarm[:, lab.column].any()
        return ("Alarm! " if raised else "") + lab.describe(lab.row, lab.column)

    def answer(self, drawing: np.ndarray) -> str:
        lab = self.lab
        source = self.lab.source
        values = source.drawn(drawing)[:, lab.column]
        detector = lab.learner[lab.column]
        if source.lacks(drawing.shape[1]):
            return "A drawing uses up rows that have not come yet; rewind, or pause and wait"
        if not source.steps_left:
            return "That was the last row, so a drawing would start the series over. Rewind first"
        if not source.turn:
            return "Left to right is time, and up is more. Play some rows first, for it to learn from"
        found = detector.respond(
            values, None if source.times is None else source.times[source.turn :][: len(values)]
        )
        outcome = "raise an alarm" if found.alarm.any() else "raise no alarm"
        return (
            f"As the next {len(values)} rows, this would {outcome}: its level reaches {found.level.max():.1f}"
        )

    def thumbnail(self) -> np.ndarray:
        first = max(self.lab.row - 255, 0)
        found = self.lab.record.read(first, first + 256)
        values = found.value[:, 0] if len(found.value) else self.lab.source.values[:256, 0]
        window = Window(0, len(values))
        (low, high) = chart.limits(values)
        lows, highs = (
            window.joined(j, (values.clip(low, high) - low) / (high - low), 64) for j in (np.fmin, np.fmax)
        )
        heights = np.arange(39, -1, -1)[:, None]
        return np.where(
            (np.rint(39 * lows) <= heights) & (heights <= np.rint(39 * highs)), VALUE, DARK
        ).astype(np.uint32)

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        source = SeriesSource(0, {}, data)
        values = source.values[:, 0]
        if canvas.cells.size:
            chart.line(canvas, Window(0, len(values)), values, chart.limits(values), VALUE)
        return f"{counted(len(values), 'row')} of {source.names[0]}"


def _go_to(row: int, column: int) -> Command:
    return Command("pick", {"number": row + 1, "column": column})
