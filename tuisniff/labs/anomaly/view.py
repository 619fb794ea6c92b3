"""What the anomaly lab shows."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import BRIGHT, HEAT, PINK, shade
from tuisniff.drawing.layout import Layout, Pane, column, key, leaves, row
from tuisniff.labkit.help import read_help
from tuisniff.labkit.inspecting import (
    inspect_grid,
)
from tuisniff.labkit.layouts import BoardParts, charts_below, charts_in_sidebar, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.view import View
from tuisniff.labs.anomaly import panes
from tuisniff.labs.anomaly.detector import grey
from tuisniff.labs.anomaly.heatmaps import (
    BACKDROP,
    BRIGHTNESS,
    LOUDNESS,
    MOVED,
    Heatmap,
    heat,
    levels,
    overlay,
    resample,
    span,
)
from tuisniff.labs.anomaly.lab import AnomalyLab
from tuisniff.labs.anomaly.measures import auroc, caught, false_alarms
from tuisniff.labs.anomaly.specimens import Specimens
from tuisniff.labs.anomaly.verdict import Finding
from tuisniff.stimuli.depth import as_floats

HELP = read_help(__file__)
NARROWEST = 24  # columns for a picture or a chart
LONGEST_NAME = 35


class AnomalyView(View[AnomalyLab]):
    SUBJECT = "Learn what good looks like, then find faults that nobody described"
    HINT = "Press ‹space› to learn from good examples, then ‹h›, ‹j› or ‹k› to slip in a fault"
    GUIDE = HELP.guide
    PANES = HELP.panes
    VIEWS = ("errors", "overlay", "mean", "usual", "weights")

    @cached_property
    def _image(self) -> np.ndarray:
        return self.lab.seen(self.look.drawing)

    @cached_property
    def _grey(self) -> np.ndarray:
        return grey(self._image)

    @property
    def _by_texture(self) -> bool:
        return self._finding is not None and self._finding.layer == "texture"

    @cached_property
    def _finding(self) -> Finding | None:
        return self.lab.finding() if self.look.drawing is None else self.lab.judge(self._image)

    @property
    def _name(self) -> str:
        name = self.lab.source.probe_name or self.lab.good.name(self.lab.source.current)
        return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"

    def arrange(self, parts: BoardParts) -> Layout:
        """Input, prediction and error map side by side. A tool takes the room of what matters least."""
        (verdict,) = parts.extra_panes
        width = self.width - parts.sidebar_width if parts.tool else self.width
        if width < 2 * NARROWEST:
            return charts_below(parts.with_small_panes(verdict), height=5)

        source, good = leaves(self.stimuli())
        small = [replace(verdict, weight=1.3), *parts.charts]
        if not parts.tool:
            small.insert(0, replace(good, weight=1.3 if width > 120 else 1))
        pictures, rows = self._pictures(source, parts.learner, width)
        below = min(max(self.height - rows, 5, self.height // 5 + 1), self.height // 2)
        main = column(pictures, row(*small[: max(width // (NARROWEST + 2), 2)], size=below))
        if not parts.tool:
            return main

        parts = replace(parts, learner=main)
        room = self.height - parts.sidebar_width // 2 - 7  # what a tall screen has left under a picture
        if room >= 7 and parts.tool != "tune":
            return charts_in_sidebar(parts.with_small_panes(good), room)
        return no_charts(parts)

    def _pictures(self, source: Pane, errors: Layout, width: int) -> tuple[Layout, int]:
        """The pictures in so many columns, and the most rows that they can fill."""
        prediction = Pane("Prediction", self._prediction, title="Recalled" if self._by_texture else "")
        parts = [source, prediction, errors][:: 2 if width < 3 * NARROWEST else 1]
        height, across = self.lab.good.shape
        if self.lab.good.is_sound:
            return row(*parts), height // 2 + 2
        rows = round((width / len(parts) - 2) * height / across / 2) + 2
        if len(parts) == 3 and rows < self.height // 2:  # a row of three would leave most of the screen empty
            return row(column(*parts[:2]), column(errors, weight=2)), 2 * rows
        return row(*parts), rows

    def stimuli(self) -> Layout:
        lab = self.lab
        probing = lab.source.probe_name or self.look.drawing is not None
        return column(
            Pane("Input", self._input, [("probe", PINK)] if probing else self._name),
            Pane(
                "Good",
                lambda canvas: panes.paint_good(canvas, lab, self.look.running),
                f"{lab.settings['use_first']:,} of {len(lab.good.learnable):,}",
            ),
        )

    def learner(self) -> Layout:
        titles = {"mean": "Mean image", "usual": "Usual error", "weights": "Weights"}
        return Pane(
            "Error map", self._errors, title=titles.get(self.view, "Texture map" if self._by_texture else "")
        )

    def _heatmap(self, canvas: Canvas) -> Heatmap:
        """The three pictures zoom and scroll as one, and a click on any of them inspects a node."""
        look = self.look
        good = self.lab.good
        viewport = look.viewports["Input"] = look.viewports["Prediction"] = look.viewports["Error map"]
        followed = self._finding.spot if self._finding and not look.running else None
        if look.selected is not None:
            followed = divmod(look.selected, good.shape[1])
        heatmap = Heatmap(canvas, good.shape, good.is_sound, viewport, followed)
        inspect_grid(heatmap, good.shape[1])
        return heatmap

    def _paint(self, heatmap: Heatmap, colours: np.ndarray, pointing: bool = False) -> None:
        heatmap.paint(colours)
        if pointing and self._finding:
            heatmap.bracket(*self._finding.spot)
        if self.look.selected is not None:
            heatmap.mark(*divmod(self.look.selected, self.lab.good.shape[1]), "◆", PINK)

    def _levels(self, canvas: Canvas, values: np.ndarray, pointing: bool = False) -> Text:
        good = self.lab.good
        heatmap = self._heatmap(canvas)
        like = heatmap.sample(self._grey) if self.view != "mean" else None
        self._paint(heatmap, levels(heatmap.sample(values), good.is_sound, like), pointing)
        if values.shape[2:] == (3,):
            return ""
        return key(LOUDNESS, "quiet", "loud") if good.is_sound else key(BRIGHTNESS, "dark", "light")

    def _input(self, canvas: Canvas) -> Text:
        legend = self._levels(canvas, self._image, bool(self._finding and self._finding.suspect))
        if not self.lab.good.is_sound:
            return legend
        return f"{'revs' if self.lab.good.built_in else 'time'} → · pitch ↑"

    def _prediction(self, canvas: Canvas) -> Text:
        if self._finding is None:
            return panes.paint_blank(canvas, "It expects nothing yet")
        is_suspect = self.lab.shows_suspect and self.look.drawing is None
        return self._levels(canvas, self.lab.expected(self._image, self._finding, is_suspect))

    def _errors(self, canvas: Canvas) -> Text:
        learner = self.lab.learner
        finding = self._finding
        if finding is None:
            return panes.paint_blank(canvas, "Nothing seen yet")
        if self.view in ("mean", "usual"):
            return self._kept(canvas)
        heatmap = self._heatmap(canvas)
        if self.view == "weights":
            moved = heatmap.sample(learner.departure())
            self._paint(heatmap, shade(moved, MOVED, 0, 0.5))
            return key(MOVED, "moved 0", "50%")
        alarm = heatmap.sample(finding.alarm, peaks=True)
        if self.view == "overlay":
            self._paint(heatmap, overlay(alarm, heatmap.sample(self._grey)), True)
        else:  # a texture map's scores lie so far apart that only their roots show the usual ones
            self._paint(heatmap, heat(np.sqrt(alarm.clip(0)) if self._by_texture else alarm), True)
        legend = key(HEAT, "usual", "fault")
        if canvas.width < 46:
            return [panes.badge(finding), " ", *legend] if canvas.width >= 34 else legend
        return [panes.badge(finding), " ", ("▶◀", BRIGHT), " worst · ", *legend]

    def _kept(self, canvas: Canvas) -> Text:
        """The rule's mean image, or its usual error."""
        learner = self.lab.learner
        values = learner.mean_image if self.view == "mean" else learner.usual
        if values is None:
            return panes.paint_blank(canvas, f"This rule keeps no image called self.{self.view}")
        if self.view == "mean":
            return self._levels(canvas, values)
        heatmap = self._heatmap(canvas)
        self._paint(heatmap, shade(heatmap.sample(values), HEAT, 0, max(3 * float(values.mean()), 1e-12)))
        return key(HEAT, "easy", "hard")

    def charted(self) -> list[Measure]:
        return [caught, false_alarms, auroc] if self.width >= 130 else [caught, false_alarms]

    def extra_panes(self) -> list[Pane]:
        unseen = self.lab.marks.unseen_scores
        wide = self.lab.good.textured
        return [Pane("Verdict", lambda canvas: panes.paint_verdict(canvas, self._finding, unseen, wide))]

    @property
    def units(self) -> int:
        return self.lab.good.images[0].size

    def default_unit(self) -> int:
        height, width = self.lab.good.shape
        y, x = self._finding.spot if self._finding else (height // 2, width // 2)
        return y * width + x

    def inspector(self, unit: int) -> Pane:
        learner = self.lab.learner
        finding = self._finding
        spot = divmod(unit, self.lab.good.shape[1])
        form = "{:.1f} dB" if self.lab.good.is_sound else "{:.2f}"
        facts = [("weights moved", f"{learner.departure()[spot]:.0%}")]
        facts += [("pixel", form.format(self._grey[spot]))]
        if finding:
            facts += [("predicted", form.format(learner.predict(self._grey)[spot]))]
            facts += [
                ("texture" if self._by_texture else "error", f"{panes.figure(finding.scores[spot])}× usual")
            ]
        return Pane(
            "Inspector",
            lambda canvas: panes.paint_node(canvas, learner.annulus(*spot), facts),
            title=f"Row {spot[0]}, column {spot[1]}",
        )

    def sentence(self, fast: bool) -> str:
        lab = self.lab
        name = self._name
        if lab.source.probe_name:
            return self._report(name, lab.finding())
        if not lab.learner.showings:
            return f"Nothing is learned yet: ‹space› learns from good {lab.good.noun}s"
        standing = f"finds {lab.marks.caught:.0%} of test faults"
        if fast:
            return f"It {standing}, and flags {lab.marks.false_alarms:.0%} of unseen good {lab.good.noun}s"
        return f"Learned from {name}, and now {standing}"

    def answer(self, drawing: np.ndarray) -> str:
        if (drawing == -1).all():
            return f"Draw a fault on this good {self.lab.good.noun}: it is judged at once, and never learned"
        return self._report("your drawing", self.lab.judge(self.lab.seen(drawing)))

    def _report(self, subject: str, finding: Finding | None) -> str:
        if finding is None:
            return f"No verdict on {subject} yet: ‹space› starts the learning"
        if finding.verdict == "unsure":
            return f"Cannot tell: {finding.doubt}"
        if not finding.suspect:
            note = "it has seen little yet" if self.lab.learner.showings < 100 else "a probe is never learned"
            return f"Passes as good: {subject}; {note}"
        return f"Suspect: {subject}, {finding.trouble(self.lab.good.top_pitch)}"

    def pad_colours(self, drawing: np.ndarray) -> np.ndarray:
        good = self.lab.good
        beneath = resample(grey(good.probe(self.lab.source.probe_number)), drawing.shape)
        ink = shade(drawing, HEAT[len(HEAT) // 3 :], -1, 1.3)
        return np.where(drawing > -1, ink, shade(beneath, BACKDROP, *span(beneath)))

    def thumbnail(self) -> np.ndarray:
        good = self.lab.good
        finding = self._finding
        shape = tuple(-(-side * 48 // max(good.shape)) for side in good.shape)
        if finding and finding.suspect:
            return overlay(resample(finding.alarm, shape, peaks=True), resample(self._grey, shape))
        return levels(resample(self._image, shape), good.is_sound)

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        good = Specimens(data, 0)
        heatmap = Heatmap(canvas, good.shape, good.is_sound)
        heatmap.paint(levels(heatmap.sample(as_floats(good.originals[0])), good.is_sound))
        return f"{len(good.images):,} good {good.noun}s"
