"""Paints the three large pictures of the anomaly lab: the input, the prediction and the error map.

The lab has two detectors. The error map has a node for each pixel, which predicts it from those around it.
The texture layer, for pictures only, compares colours and edges with the good pictures'. A `Finding` is the
verdict on an image: its `alarm` is the map of errors, scaled so that 1 is suspect, and its `spot` is the row
and column of the worst. A probe is an image that is judged but not learned. A `Look` is the state of the
screen: the `drawing` in progress, the `selected` node, and each pane's zoom and scroll (`viewports`).
"""

from functools import cached_property

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import BRIGHT, HEAT, shade
from tuisniff.drawing.layout import key
from tuisniff.labkit.inspecting import inspect_grid
from tuisniff.labkit.view import Look
from tuisniff.labs.anomaly.detector import grey
from tuisniff.labs.anomaly.gauge import badge
from tuisniff.labs.anomaly.heatmaps import BRIGHTNESS, LOUDNESS, MOVED, Heatmap, heat, image_colours, overlay
from tuisniff.labs.anomaly.lab import AnomalyLab
from tuisniff.labs.anomaly.panes import paint_blank
from tuisniff.labs.anomaly.verdict import Finding

# The widths from which the error map's legend has room for more.
WIDTH_FOR_BADGE = 34
WIDTH_FOR_WORST_SPOT = 46


class ImagePanes:
    """The image in view during one frame, the finding on it, and their painters, which return legends.

    `view` is what the error map's pane shows: "errors", "overlay", "mean", "usual" or "weights".
    """

    def __init__(self, lab: AnomalyLab, look: Look, view: str) -> None:
        self._lab = lab
        self._look = look
        self._view = view

    @cached_property
    def image(self) -> np.ndarray:
        """The lab's input or, while the user draws, the probe with the drawing on it."""
        return self._lab.seen(self._look.drawing)

    @cached_property
    def grey(self) -> np.ndarray:
        """The image as the error map sees it, with one value for each node."""
        return grey(self.image)

    @cached_property
    def finding(self) -> Finding | None:
        """The verdict on `image`, or None if nothing has been learned yet."""
        return self._lab.finding() if self._look.drawing is None else self._lab.judge(self.image)

    @property
    def by_texture(self) -> bool:
        """Whether the finding is the texture layer's, and not the error map's."""
        return self.finding is not None and self.finding.layer == "texture"

    def paint_input(self, canvas: Canvas) -> Text:
        """Paint the image, with arrows at its worst spot if it is suspect."""
        is_suspect = self.finding is not None and self.finding.suspect
        legend = self._paint_image(canvas, self.image, point_at_worst=is_suspect)
        if not self._lab.good.is_sound:
            return legend
        across = "revs" if self._lab.good.built_in else "time"
        return f"{across} → · pitch ↑"

    def paint_prediction(self, canvas: Canvas) -> Text:
        """Paint what the detector that made the finding expected in place of the image."""
        if self.finding is None:
            return paint_blank(canvas, "It expects nothing yet")
        is_suspect_file = self._lab.shows_suspect and self._look.drawing is None
        return self._paint_image(canvas, self._lab.expected(self.image, self.finding, is_suspect_file))

    def paint_error_map(self, canvas: Canvas) -> Text:
        """Paint the errors, or whatever else the view puts in their pane."""
        if self.finding is None:
            return paint_blank(canvas, "Nothing seen yet")
        match self._view:
            case "mean":
                return self._paint_mean(canvas)
            case "usual":
                return self._paint_usual_error(canvas)
            case "weights":
                return self._paint_weights_moved(canvas)
            case _:
                return self._paint_errors(canvas, self.finding)

    def _paint_errors(self, canvas: Canvas, finding: Finding) -> Text:
        """Paint the errors as a heat map, alone or, in the "overlay" view, over the image."""
        heatmap = self._heatmap(canvas)
        alarm = heatmap.sample(finding.alarm, peaks=True)
        if self._view == "overlay":
            colours = overlay(alarm, heatmap.sample(self.grey))
        elif self.by_texture:  # its scores lie so far apart that only their roots show the usual ones
            colours = heat(np.sqrt(alarm.clip(0)))
        else:
            colours = heat(alarm)
        self._paint_with_markers(heatmap, colours, point_at_worst=True)

        legend = key(HEAT, "usual", "fault")
        if canvas.width >= WIDTH_FOR_WORST_SPOT:
            return [badge(finding), " ", ("▶◀", BRIGHT), " worst · ", *legend]
        if canvas.width >= WIDTH_FOR_BADGE:
            return [badge(finding), " ", *legend]
        return legend

    def _paint_mean(self, canvas: Canvas) -> Text:
        """Paint the mean of the images learned lately, if the learning rule keeps one."""
        mean = self._lab.learner.mean_image
        if mean is None:
            return paint_blank(canvas, "This rule keeps no image called self.mean")
        return self._paint_image(canvas, mean)

    def _paint_usual_error(self, canvas: Canvas) -> Text:
        """Paint how large each pixel's error usually is in good images, if the learning rule keeps that."""
        usual = self._lab.learner.usual
        if usual is None:
            return paint_blank(canvas, "This rule keeps no image called self.usual")
        heatmap = self._heatmap(canvas)
        hottest = max(3 * float(usual.mean()), 1e-12)
        self._paint_with_markers(heatmap, shade(heatmap.sample(usual), HEAT, 0, hottest))
        return key(HEAT, "easy", "hard")

    def _paint_weights_moved(self, canvas: Canvas) -> Text:
        """Paint how far each node's weights have moved from their first values, as a share of those."""
        heatmap = self._heatmap(canvas)
        moved = heatmap.sample(self._lab.learner.departure())
        self._paint_with_markers(heatmap, shade(moved, MOVED, 0, 0.5))
        return key(MOVED, "moved 0", "50%")

    def _paint_image(self, canvas: Canvas, image: np.ndarray, point_at_worst: bool = False) -> Text:
        """Paint a picture or a spectrogram. Outside the mean's view, all take the input's colour range."""
        is_sound = self._lab.good.is_sound
        heatmap = self._heatmap(canvas)
        range_of = None if self._view == "mean" else heatmap.sample(self.grey)
        colours = image_colours(heatmap.sample(image), is_sound, range_of)
        self._paint_with_markers(heatmap, colours, point_at_worst)
        is_in_colour = image.shape[2:] == (3,)
        if is_in_colour:
            return ""
        return key(LOUDNESS, "quiet", "loud") if is_sound else key(BRIGHTNESS, "dark", "light")

    def _heatmap(self, canvas: Canvas) -> Heatmap:
        """Lay out one of the pictures. They zoom and scroll as one, and a click on any inspects a node."""
        good = self._lab.good
        viewports = self._look.viewports
        viewports["Input"] = viewports["Prediction"] = viewports["Error map"]
        reveal = self._inspected_spot()
        if reveal is None and self.finding and not self._look.running:
            reveal = self.finding.spot
        heatmap = Heatmap(canvas, good.shape, good.is_sound, viewports["Error map"], reveal)
        inspect_grid(heatmap, good.shape[1])
        return heatmap

    def _paint_with_markers(
        self, heatmap: Heatmap, colours: np.ndarray, point_at_worst: bool = False
    ) -> None:
        """Paint the colours, and mark the inspected node and, if asked, the worst spot."""
        heatmap.paint(colours)
        if point_at_worst and self.finding:
            heatmap.bracket(*self.finding.spot)
        if spot := self._inspected_spot():
            heatmap.cursor(*spot)

    def _inspected_spot(self) -> tuple[int, int] | None:
        """Return the row and column of the node that the user is inspecting, if any."""
        if self._look.selected is None:
            return None
        return divmod(self._look.selected, self._lab.good.shape[1])
