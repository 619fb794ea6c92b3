"""What the bank lab shows in place of pictures, when its patterns are points."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import brief, counted, meter
from tuisniff.drawing.colours import (
    BRIGHT,
    CATEGORIES,
    DARK,
    DIM,
    GOLD,
    PINK,
    TEXT,
    from_oklab,
    shade,
    to_oklab,
)
from tuisniff.drawing.layout import Layout, Pane, column
from tuisniff.drawing.lists import ScrollingList
from tuisniff.labkit.banks import panes
from tuisniff.labkit.banks.measures import spread
from tuisniff.labkit.banks.view import BankPanes
from tuisniff.labkit.banks.watch import accuracy, quantisation_error, recruited
from tuisniff.labkit.board import NARROWEST_CHART
from tuisniff.labkit.inspecting import (
    inspect_rows,
)
from tuisniff.labkit.layouts import BoardParts, charts_beside, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.pattern_view import category
from tuisniff.labkit.sources.cloud import PAD, Cloud, CloudSource
from tuisniff.labkit.sources.pattern_set import PatternSet
from tuisniff.labkit.sources.patterns import UNLISTED
from tuisniff.labs.bank.lab import BankLab
from tuisniff.labs.bank.plane import (
    MOST_DOTS,
    PlanePicture,
    axis_names,
    class_colours,
    dot_colours,
    legend,
)
from tuisniff.labs.bank.scatter import Scatter
from tuisniff.stimuli.patterns.plane import cells_of, places_of, sprayed

PAINT = np.array([0x5F005F, 0x870087, 0xAF0087, 0xD70087], np.uint32)  # the pad's inks, lightest first
TRACED = from_oklab(to_oklab(CATEGORIES) * [0.68, 0.6, 0.6])  # a cell of the pad with points of a class
TALL = 26  # rows below the input, from which the sidebar has room for the neurons' shares
KEY: list[tuple[Span, str]] = [
    (("╋ ", GOLD), "the input"),
    (("◆ ", GOLD), "the winner"),
    (("● ", BRIGHT), "a neuron"),
    (("○ ", DIM), "a naive one"),
    (("▒ ", DIM), "its territory"),
]


class PlanePanes(BankPanes[BankLab]):
    VIEWS = ("plane", *BankPanes.VIEWS)
    ENDS = ("low", "high")
    HINT = "Press ‹space› to watch the neurons share out the cloud, or ‹d› to paint your own"

    @property
    def source(self) -> CloudSource:
        return self.lab.source  # type: ignore[return-value]

    @cached_property
    def picture(self) -> PlanePicture:
        return PlanePicture(self.watch, self.source, self.look.running)

    @property
    def cursor(self) -> np.ndarray | None:
        """The input under the drawing pad's cursor."""
        if self.look.drawing is None:
            return None
        place = places_of(np.array(self.look.cursor), PAD)
        return self.source.cloud.plane.lift(place).reshape(self.patterns.shape)

    @property
    def compared(self) -> np.ndarray:
        return next(values for values in (self.cursor, self.seen, self.source.clean) if values is not None)

    def probe(self) -> np.ndarray | None:
        return self.cursor

    # The board.

    @property
    def sidebar_width(self) -> int:
        """The pad is as large as the plane, as far as whole cells allow."""
        if self.look.drawing is None:
            return min(max(self.width // 5, 23), 40)
        return 2 * PAD * max(min((self.height - 6) // PAD, self.width // (4 * PAD + 8)), 1) + 2

    def arrange(self, parts: BoardParts) -> Layout:
        """The plane is square and takes the whole height, so the charts go beside it."""
        if self.view != "plane":
            return super().arrange(parts)
        plane_width = 2 * self.height - 2
        spare = self.width - parts.sidebar_width - plane_width
        if spare < NARROWEST_CHART:
            return no_charts(parts)
        if len(parts.small_panes) > max(self.height // 6, 2):
            parts = parts.with_small_panes(*parts.small_panes[:2])
        return charts_beside(parts, spare)

    def plane(self) -> Pane:
        return Pane("Plane", self._plane, f"{self.lab.measures()['recruited']} of {self.units:,} recruited")

    def _plane(self, canvas: Canvas) -> Text:
        look = self.look
        cloud = self.source.cloud
        marks = self.marks()
        marks |= {} if look.selected is None else {look.selected: PINK}
        painted = None if look.drawing is None else sprayed(look.drawing)
        self.picture.paint(canvas, look.viewports["Plane"], marks, self.compared, painted, look.plain)
        if cloud.headings != ["x", "y"] or (np.abs(cloud.ends) != 1).any():
            across, up = axis_names(cloud, canvas.width - 4)
            canvas.text(0, 0, [(f"↑ {up} ", TEXT, DARK)])
            return [(f"{across} →", TEXT)]
        return legend(marks, bool(self.watch.bank.naive.any()), canvas.width)

    def pad_colours(self, drawing: np.ndarray) -> np.ndarray:
        """The plane again, with the ink over it."""
        picture = PlanePicture(self.watch, self.source)
        owners = picture.owners(places_of(np.mgrid[:PAD, :PAD], PAD), PAD)
        colours = np.full(owners.shape, DARK, np.uint32) if self.look.plain else picture.ground(owners, {})
        shown = spread(self.lab.settings["use_first"], MOST_DOTS)
        classes = np.maximum(self.source.cloud.classes[shown], 0)
        colours[cells_of(picture.dots()[0], PAD)] = TRACED[classes % len(TRACED)]
        return np.where(drawing > -1, shade(drawing, PAINT, -0.5, 1), colours)

    def stimuli(self) -> Layout:
        source = self.source
        cloud = self.source.cloud
        name = source.name(source.current)
        number = f"#{source.current + 1} " if name[0] == "“" and len(name) + 16 <= self.sidebar_width else ""
        in_use = f"{brief(self.lab.settings['use_first'])} of {brief(len(self.patterns))}"
        height = min(2 * len(cloud.headings), self.height * 3 // 5 - 2) + 2
        parts = [
            Pane("Input", self._input, number + name.strip("“”"), size=height),
            Pane("Points", self._classes_in_use, in_use),
        ]
        if self.height - height >= TALL:
            parts[1].size = min(len(cloud.class_names), 8) + len(KEY) + 4
            parts.append(Pane("Shares", self._shares, "of the inputs"))
        return column(*parts)

    def _shares(self, canvas: Canvas) -> Text:
        """How much of the cloud each neuron answers for, the busiest first."""
        shares = np.bincount(self.watch.answers(), minlength=self.units) / len(self.watch.answers())
        busy = np.count_nonzero(shares)
        neurons = np.argsort(-shares, kind="stable")[: min(canvas.height, busy)]
        inks = category(self.picture.among(neurons)).tolist()
        digits = len(str(self.units - 1))
        for y, (neuron, ink) in enumerate(zip(neurons.tolist(), inks, strict=True)):
            bar = meter(shares[neuron] / shares.max(), canvas.width - digits - 7, ink)
            canvas.text(0, y, [f"n{neuron:<{digits}} ", *bar, (f" {shares[neuron]:4.0%}", DIM)])
        inspect_rows(canvas, neurons.tolist())
        more = f"{busy - len(neurons):,} more · " if busy > len(neurons) else ""
        return f"{more}{self.units - busy:,} idle"

    def _input(self, canvas: Canvas) -> Text:
        return self._measurements(canvas, "Input", self.compared.ravel(), GOLD)

    def _measurements(self, canvas: Canvas, pane: str, values: np.ndarray, ink: int) -> Text:
        """Each column's value in its own units, above a bar of where in its range that lies."""
        cloud = self.source.cloud
        viewport = self.look.viewports[pane]
        pitch = 2 if 2 * len(values) <= canvas.height else 1
        amounts = cloud.in_units(values).tolist()
        listed = ScrollingList(canvas, len(values), viewport, pitch=pitch)
        for index, rows in listed.rows():
            amount = amounts[index]
            figure = f"{amount:,.0f}" if 100 <= abs(amount) < 1e7 else f"{amount:.3g}"
            rows.window(width=rows.width - len(figure) - 1).text(0, 0, cloud.headings[index], DIM)
            rows.text(rows.width - len(figure), 0, figure)
            if pitch == 2:
                rows.text(0, 1, meter((float(values[index]) + 1) / 2, rows.width, ink))
        return f"↕ {len(values)} columns" if listed.overflows else ""

    def _classes_in_use(self, canvas: Canvas) -> Text:
        """Each class with its colour and its count, and below them what else the plane holds."""
        cloud = self.source.cloud
        viewport = self.look.viewports["Points"]
        classes = cloud.classes[: self.lab.settings["use_first"]]
        unnamed, *counts = np.bincount(classes + 1, minlength=len(cloud.class_names) + 1).tolist()
        colours = class_colours(np.arange(len(counts))).tolist()
        lines = list(zip(cloud.class_names, counts, colours, strict=True))
        if unnamed:
            lines.append(("no class", unnamed, int(dot_colours(cloud, classes.argmin()))))
        listed = ScrollingList(canvas, len(lines), viewport)
        for index, line in listed.rows():
            name, count, colour = lines[index]
            figure = brief(count)
            line.window(width=line.width - len(figure) - 1).text(0, 0, [("⠶ ", colour), name])
            line.text(line.width - len(figure), 0, figure, DIM)
        if len(lines) + len(KEY) <= canvas.height and self.view == "plane":
            for y, (glyph, meaning) in enumerate(KEY, canvas.height - len(KEY)):
                canvas.text(0, y, [glyph, (meaning, DIM)])
        if listed.overflows:
            return f"↕ {len(counts):,} classes"
        return f"{counted(cloud.filled, 'gap')} filled" if cloud.filled else ""

    def charted(self) -> list[Measure]:
        if self.source.cloud.named:
            return [quantisation_error, accuracy]
        return [quantisation_error, replace(recruited, high=self.units)]

    @property
    def _classes(self) -> np.ndarray:
        dealt = self.source.dealt
        return np.where(dealt == UNLISTED, -1, self.source.cloud.classes.take(dealt, mode="clip"))

    def inspector(self, unit: int) -> Pane:
        bank = self.watch.bank
        inputs = self.source.clean.size

        def paint(canvas: Canvas) -> Text:
            meaning = self._class_of(unit)
            canvas.centre(0, "naive" if bank.naive[unit] else [("among ", DIM), meaning] if meaning else "")
            share = np.mean(self.watch.answers() == unit)
            canvas.centre(1, [("takes ", DIM), f"{share:.0%}", (" of inputs", DIM)])
            rows = min(2 * inputs, canvas.height - 9)
            more = self._measurements(
                canvas.window(0, 3, height=rows), "Inspector", bank.expectations[unit], PINK
            )
            history = canvas.window(0, 4 + max(rows, 0), height=12)
            panes.paint_confidence(history, 0, self.lab.curves.trace(unit), float(bank.confidence[unit]))
            return more

        return Pane("Inspector", paint, title=f"Neuron {unit}")

    # Words.

    def _class_of(self, neuron: int) -> str:
        (among,) = self.picture.among(np.array([neuron]))
        return f"“{self.source.cloud.class_names[among]}”" if among >= 0 else ""

    def sentence(self, fast: bool) -> str:
        winner = self.watch.winner
        measures = self.lab.measures()
        if fast or winner is None:
            error = f"An input lies {measures['mismatch']:.1%} off its neuron"
            if self.source.cloud.named:
                return f"{error}, and {measures['accuracy']:.0%} go to one among their own class"
            return f"{error} on average, with {measures['recruited']:,} recruited"
        shown = self.source.name(int(self.source.dealt[-1]))
        taken = f"a point of {shown}" if shown[0] == "“" else shown
        if self.watch.was_naive:
            return f"n{winner} was naive, and took {taken}"
        if (among := self._class_of(winner)) not in ("", shown):
            return f"n{winner} took {taken}, though it lies among {among}"
        off = np.abs(self.watch.bank.expectations[winner] - self.source.seen.ravel()).mean() / 2
        return f"n{winner} took {taken}, and now lies {off:.1%} off it"

    def answer(self, drawing: np.ndarray) -> str:
        count = len(sprayed(drawing))
        painted = f"a adds {counted(count, 'point')}" if count else "paint a cloud"
        if self.cursor is None:
            return f"‹enter› shows one point of your cloud; {painted}"
        neuron = self.watch.bank.respond(self.cursor.ravel())
        among = self._class_of(neuron)
        who = f"n{neuron}, naive," if self.watch.bank.naive[neuron] else f"n{neuron}"
        return f"{who} would answer here{f', from among {among}' if among else ''} · {painted}"

    def thumbnail(self) -> np.ndarray:
        side = 32
        picture = PlanePicture(self.watch, self.source)
        image = np.full((side, side), DARK, np.uint32)
        (places, colours) = picture.dots()
        image[cells_of(places, side)] = colours
        image[cells_of(picture.markers[~self.watch.bank.naive], side)] = BRIGHT
        return image


def preview_cloud(canvas: Canvas, data: State) -> str:
    patterns = PatternSet(data)
    cloud = Cloud(data, patterns)
    shown = spread(len(patterns), MOST_DOTS)
    scatter = Scatter(canvas)
    scatter.dots(
        cloud.plane.flatten(patterns.values[shown].reshape(len(shown), -1)), dot_colours(cloud, shown)
    )
    words = f"{counted(len(patterns), 'point')}, {len(cloud.headings)} columns"
    return f"{words}, {counted(cloud.filled, 'gap')} filled" if cloud.filled else words
