"""The layers now, and over time."""

from abc import abstractmethod
from functools import partial

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.charts import counted, meter
from tuisniff.drawing.colours import BORDER, DARK, DIM, GREYS, HEAT, TEXT, shade
from tuisniff.drawing.layout import Layout, Pane, column, key, row
from tuisniff.drawing.pictures import Picture
from tuisniff.labkit.view import View
from tuisniff.labs.pooling import maps
from tuisniff.labs.pooling.inspector import paint_column
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.labs.pooling.lanes import lanes

# A bit that is off, that noise turned off, that noise turned on, and that is on.
BITS = np.array([DARK, BORDER, maps.BURST, TEXT], np.uint32)


class LayerPanes(View[PoolingLab]):
    VIEWS = ("columns", "excitation", "tape")

    @property
    def heights(self) -> range:
        """The layers from the top down."""
        return range(self.lab.settings["layers"])[::-1]

    def learner(self) -> Layout:
        raster = Pane("Tape", self._raster, weight=3)
        if self.view == "tape":
            return raster
        return row(raster, column(*map(self._map, self.heights), weight=2))

    @abstractmethod
    def _tape(self, canvas: Canvas, steps: int, pitch: int) -> int:
        """Paint the inputs of the latest `steps`, each `pitch` cells wide. Return the rows taken."""

    def _raster(self, canvas: Canvas) -> Text:
        viewport = self.look.viewports["Tape"]
        layers = len(self.heights)
        viewport.zoom = min(max(viewport.zoom, 0), 3)
        pitch = viewport.zoom + 1 + canvas.width // len(self.lab.activity)
        steps = canvas.width // pitch
        y = self._tape(canvas.window(canvas.width - steps * pitch), steps, pitch) if steps else 0
        for height in self.heights:
            rows = -(-(canvas.height - y) // (height + 1))
            maps.paint_raster(
                canvas.window(0, y, height=rows), self.lab, height, self.look, pitch, layers > 1
            )
            y += rows
        legend = maps.KEY[: 4 if layers == 1 else None]
        return _fitting(canvas, ["time → · ", *legend], legend, legend[2:])

    def _map(self, height: int) -> Pane:
        layer = self.lab.learner.layers[height]
        excitation = self.view == "excitation"

        def paint(canvas: Canvas) -> Text:
            maps.paint_map(canvas, self.lab, height, self.look, excitation)
            if not height:
                swatch = "■", maps.EXPECTED
                if excitation:
                    return key(HEAT, "input", "most", 3)
                return _fitting(canvas, [swatch, " expected next"], [swatch, " next"])
            heat = key(HEAT if excitation else [*maps.EMBERS, *maps.FLAMES], "charge", "most", 4)
            lamp = words, ink = maps.LAMPS[layer.now.engagement]
            brief = words.replace("starting a word", "starting"), ink
            return _fitting(canvas, [*heat, " · ", lamp], heat if excitation else [lamp], [brief])

        name = maps.layer_name(height, len(self.heights))
        return Pane(
            name,
            paint,
            [(f"{len(layer.now.columns)} of {layer.columns:,} columns on", DIM)] if self.width >= 100 else "",
        )

    def _paint_input(self, canvas: Canvas, lines: list[Text], score: float) -> None:
        """The input's bits above some lines and its anomaly score or, in a low pane, beside them."""
        rows = len(lines) + 1
        width = self.lab.source.pad.shape[1]
        if 2 * (canvas.height - rows) >= len(self.lab.source.pad):
            self._paint_bits(canvas.window(height=canvas.height - rows))
            canvas = canvas.window(0, canvas.height - rows)
        else:
            if canvas.width > 2 * width:
                self._paint_bits(canvas.window(width=width))
                canvas = canvas.window(width + 1)
            canvas = canvas.window(0, (canvas.height - rows) // 2)
        figure = f" {max(score, 0):.2f}", maps.BURST if score > 0 else DIM
        anomaly: list[Span] = [("surprise ", DIM), *meter(score, canvas.width - 14, maps.BURST), figure]
        for y, line in enumerate([*lines, anomaly]):
            canvas.text(0, y, line)

    def _paint_bits(self, canvas: Canvas) -> None:
        grid = self.lab.source.picture(2 * self.lab.source.seen + self.lab.source.clean)
        picture = Picture(canvas, grid.shape)
        picture.paint(BITS[picture.sample(grid, np.max)])

    def pad_colours(self, drawing: np.ndarray) -> np.ndarray:
        return shade(np.where(drawing >= 0, 1, -1), GREYS)

    @property
    def units(self) -> int:
        return len(self.heights) * self.lab.settings["columns"]

    def default_unit(self) -> int:
        """The most excited column of the highest layer that has one."""
        for height in self.heights:
            now = self.lab.learner.layers[height].now
            if len(now.columns):
                excitation = (now.from_input + now.from_pooling)[now.columns]
                return maps.unit_of(self.lab, height, int(now.columns[excitation.argmax()]))
        top = self.heights[0]
        return maps.unit_of(self.lab, top, int(self.lab.merits[top].argmax()))

    def inspector(self, unit: int) -> Pane:
        height, number = maps.locate(self.lab, unit)
        viewport = self.look.viewports["Inspector"]
        paint = partial(paint_column, lab=self.lab, height=height, column=number, viewport=viewport)
        return Pane("Inspector", paint, title=f"{maps.layer_name(height, len(self.heights))} column {number}")

    def thumbnail(self) -> np.ndarray:
        lab = self.lab
        rows = 24 // len(self.heights)
        shown = {height: lanes(lab.ranks[height], lab.merits[height], rows) for height in self.heights}
        return np.vstack([maps.KINDS[lab.activity[-36:, height, some].T] for height, some in shown.items()])

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        words = data["words"].split()
        canvas.paragraph(0, " ".join(words[:200]), TEXT)
        return counted(len(words), "word")


def _fitting(canvas: Canvas, *legends: list[Span]) -> list[Span]:
    """The first legend that fits under a pane, or else the last."""
    return next((legend for legend in legends if length(legend) + 2 <= canvas.width), legends[-1])
