"""What the anomaly lab shows: the layout of its panes, its inspector and its sentences.

A view is made anew for each frame. It lays panes out on the board, the part of the screen that the lab has,
of `width` x `height` cells. A tool is the drawing pad, the inspector or the tuning pane, which opens in a
sidebar. `look` is the state of the screen, such as the `drawing` in progress.

The lab's learner, the error map, has a node for each pixel, which predicts it. Pictures also have a second
detector, the texture layer. A probe is an image that is judged but never learned, and a `Finding` is the
verdict on an image.
"""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import HEAT, PINK, shade
from tuisniff.drawing.layout import Layout, Pane, column, leaves, row
from tuisniff.labkit.help import read_help
from tuisniff.labkit.layouts import BoardParts, charts_below, charts_in_sidebar, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.view import View
from tuisniff.labs.anomaly.detector import grey
from tuisniff.labs.anomaly.gauge import format_score, paint_verdict
from tuisniff.labs.anomaly.good_images import GoodImages
from tuisniff.labs.anomaly.heatmaps import BACKDROP, Heatmap, display_range, image_colours, overlay, resample
from tuisniff.labs.anomaly.image_panes import ImagePanes
from tuisniff.labs.anomaly.lab import AnomalyLab
from tuisniff.labs.anomaly.measures import auroc, caught, false_alarms
from tuisniff.labs.anomaly.panes import paint_good, paint_node
from tuisniff.labs.anomaly.verdict import Finding
from tuisniff.stimuli.depth import as_floats

HELP = read_help(__file__)
BORDERS = 2  # the rows or columns that a pane's frame takes
NARROWEST_PANE = 24  # columns for a picture or a chart
LOWEST_CHARTS = 5  # rows
WIDE_PANE_WEIGHT = 1.3  # of the verdict and, on a wide board, of the good images; a chart's is 1
WIDE_BOARD = 121
WIDTH_FOR_AUROC = 130
TOOL_TEXT_HEIGHT = 7  # what a tool needs besides its square picture
LOWEST_GOOD_PANE = 7  # rows, under a tool
LONGEST_NAME = 35
FEW_SHOWINGS = 100  # with fewer, a sentence warns that a pass means little
THUMBNAIL_SIDE = 48
VIEW_TITLES = {"mean": "Mean image", "usual": "Usual error", "weights": "Weights"}


class AnomalyView(View[AnomalyLab]):
    """The anomaly lab's view. The units that the user can inspect are the nodes, in reading order."""

    SUBJECT = "Learn what good looks like, then find faults that nobody described"
    HINT = "Press ‹space› to learn from good examples, then ‹h›, ‹j› or ‹k› to slip in a fault"
    GUIDE = HELP.guide
    PANES = HELP.panes
    VIEWS = ("errors", "overlay", "mean", "usual", "weights")  # `v` chooses one as `self.view`

    @cached_property
    def _shown(self) -> ImagePanes:
        """The image in view, the verdict on it, and the painters of the three large pictures."""
        return ImagePanes(self.lab, self.look, self.view)

    @property
    def _image_name(self) -> str:
        """The name of the probe or the good image in view, shortened if it is long."""
        name = self.lab.source.probe_name or self.lab.good.name(self.lab.source.current)
        return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"

    # The board.

    def arrange(self, parts: BoardParts) -> Layout:
        """Lay out the board: the pictures side by side, above a row of small panes.

        `parts` holds the panes to place. Where room is short, as when a tool is open, some are left out.
        """
        (verdict,) = parts.extra_panes
        width = self.width - parts.sidebar_width if parts.tool else self.width
        if width < 2 * NARROWEST_PANE:
            return charts_below(parts.with_small_panes(verdict), height=LOWEST_CHARTS)

        input_pane, good_pane = leaves(self.stimuli())
        charts = parts.charts[:1] if self.look.calm else parts.charts
        small_panes = [replace(verdict, weight=WIDE_PANE_WEIGHT), *charts]
        if not parts.tool and not self.look.calm:
            small_panes.insert(0, replace(good_pane, weight=WIDE_PANE_WEIGHT if width >= WIDE_BOARD else 1))
        fitting = max(width // (NARROWEST_PANE + BORDERS), 2)
        pictures, pictures_height = self._arrange_pictures(input_pane, parts.learner, width)
        small_height = max(self.height - pictures_height, LOWEST_CHARTS, self.height // 5 + 1)
        small_height = min(small_height, self.height // 2)
        main = column(pictures, row(*small_panes[:fitting], size=small_height))
        if not parts.tool:
            return main

        parts = replace(parts, learner=main)
        height_under_tool = self.height - parts.sidebar_width // 2 - TOOL_TEXT_HEIGHT
        if height_under_tool >= LOWEST_GOOD_PANE and parts.tool != "tune" and not self.look.calm:
            return charts_in_sidebar(parts.with_small_panes(good_pane), height_under_tool)
        return no_charts(parts)

    def _arrange_pictures(self, input_pane: Pane, errors: Layout, width: int) -> tuple[Layout, int]:
        """Lay the pictures out in `width` columns. Also return the most rows that they can fill."""
        title = "Recalled" if self._shown.by_texture else ""
        prediction = Pane("Prediction", self._shown.paint_prediction, title=title)
        has_prediction = width >= 3 * NARROWEST_PANE and not self.look.calm
        pictures = [input_pane, prediction, errors] if has_prediction else [input_pane, errors]

        image_height, image_width = self.lab.good.shape
        if self.lab.good.is_sound:
            return row(*pictures), image_height // 2 + BORDERS
        picture_width = width / len(pictures) - BORDERS
        rows = round(picture_width * image_height / image_width / 2) + BORDERS  # a row is two pixels
        if has_prediction and rows < self.height // 2:  # a row of three would leave most of the screen empty
            return row(column(input_pane, prediction), column(errors, weight=2)), 2 * rows
        return row(*pictures), rows

    def stimuli(self) -> Layout:
        """Return the panes of what the learner is shown: the input, and the list of good images."""
        lab = self.lab
        probing = lab.source.probe_name or self.look.drawing is not None
        in_use = f"{lab.settings['use_first']:,} of {len(lab.good.learnable):,}"
        return column(
            Pane("Input", self._shown.paint_input, [("on test", PINK)] if probing else self._image_name),
            Pane("Good", lambda canvas: paint_good(canvas, lab, self.look.running), in_use),
        )

    def learner(self) -> Layout:
        """Return the pane of the errors, or of whatever else the user has chosen from `VIEWS`."""
        usual_title = "Texture map" if self._shown.by_texture else ""
        return Pane("Error map", self._shown.paint_error_map, title=VIEW_TITLES.get(self.view, usual_title))

    def charted(self) -> list[Measure]:
        """Return the measures to chart. The AUROC is left out on a narrow board."""
        return [caught, false_alarms, auroc] if self.width >= WIDTH_FOR_AUROC else [caught, false_alarms]

    def extra_panes(self) -> list[Pane]:
        """Return the pane of the verdict, which shows the score among those of unlearned good images."""
        unseen = self.lab.evaluation.unseen_scores
        wide = self.lab.good.textured
        return [Pane("Verdict", lambda canvas: paint_verdict(canvas, self._shown.finding, unseen, wide))]

    # The inspector.

    @property
    def units(self) -> int:
        """How many nodes can be inspected: one for each pixel."""
        return self.lab.good.images[0].size

    def default_unit(self) -> int:
        """Return the node at the worst spot or, before there is one, in the middle."""
        height, width = self.lab.good.shape
        finding = self._shown.finding
        y, x = finding.spot if finding else (height // 2, width // 2)
        return y * width + x

    def inspector(self, unit: int) -> Pane:
        """Return a pane with one node's weights and, below them, its pixel, prediction and error."""
        learner = self.lab.learner
        shown = self._shown
        y, x = divmod(unit, self.lab.good.shape[1])
        form = "{:.1f} dB" if self.lab.good.is_sound else "{:.2f}"
        facts = [
            ("weights moved", f"{learner.departure()[y, x]:.0%}"),
            ("pixel", form.format(shown.grey[y, x])),
        ]
        if shown.finding:
            score = format_score(shown.finding.scores[y, x])
            facts.append(("predicted", form.format(learner.predict(shown.grey)[y, x])))
            facts.append(("texture" if shown.by_texture else "error", f"{score}× usual"))
        return Pane(
            "Inspector",
            lambda canvas: paint_node(canvas, learner.annulus(y, x), facts),
            title=f"Row {y}, column {x}",
        )

    # Sentences.

    def sentence(self, fast: bool) -> str:
        """Return the status line: a probe's verdict, or else how many test faults the learner finds.

        It names the image that was just learned, unless the steps are too `fast` to read.
        """
        lab = self.lab
        if lab.source.probe_name:
            return self._verdict_sentence(self._image_name, lab.finding())
        if not lab.learner.showings:
            return f"Nothing is learned yet: ‹space› learns from good {lab.good.noun}s"
        finds = f"finds {lab.evaluation.caught:.0%} of test faults"
        if fast:
            return f"It {finds}, and flags {lab.evaluation.false_alarms:.0%} of unseen good {lab.good.noun}s"
        return f"Learned from {self._image_name}, and now {finds}"

    def answer(self, drawing: np.ndarray) -> str:
        """Return the status line while the user draws: the verdict on the probe with the drawing on it."""
        is_blank = (drawing == -1).all()
        if is_blank:
            return f"Draw a fault on this good {self.lab.good.noun}: it is judged at once, and never learned"
        return self._verdict_sentence("your drawing", self.lab.judge(self.lab.seen(drawing)))

    def _verdict_sentence(self, subject: str, finding: Finding | None) -> str:
        if finding is None:
            return f"No verdict on {subject} yet: ‹space› starts the learning"
        if finding.verdict == "unsure":
            return f"Cannot tell: {finding.doubt}"
        if finding.suspect:
            return f"Suspect: {subject}, {finding.trouble(self.lab.good.top_pitch)}"
        if self.lab.learner.showings < FEW_SHOWINGS:
            return f"Passes as good: {subject}; it has seen little yet"
        return f"Passes as good: {subject}; it is judged, not learned"

    # Small pictures.

    def pad_colours(self, drawing: np.ndarray) -> np.ndarray:
        """Return the drawing pad's colours: the ink (above -1), over a dim copy of the probe under it."""
        probe = resample(grey(self.lab.good.probe(self.lab.source.probe_number)), drawing.shape)
        ink = shade(drawing, HEAT[len(HEAT) // 3 :], -1, 1.3)  # neither the darkest nor the lightest heat
        return np.where(drawing > -1, ink, shade(probe, BACKDROP, *display_range(probe)))

    def thumbnail(self) -> np.ndarray:
        """Return a small coloured copy of the image in view, with its errors overlaid if it is suspect."""
        good = self.lab.good
        finding = self._shown.finding
        shape = tuple(math.ceil(side * THUMBNAIL_SIDE / max(good.shape)) for side in good.shape)
        if finding and finding.suspect:
            return overlay(resample(finding.alarm, shape, peaks=True), resample(self._shown.grey, shape))
        return image_colours(resample(self._shown.image, shape), good.is_sound)

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        """Paint the first good image of some data that the user may open, and return a caption."""
        good = GoodImages(data, 0)  # 0 is the seed
        heatmap = Heatmap(canvas, good.shape, good.is_sound)
        heatmap.paint(image_colours(heatmap.sample(as_floats(good.originals[0])), good.is_sound))
        return f"{len(good.images):,} good {good.noun}s"
