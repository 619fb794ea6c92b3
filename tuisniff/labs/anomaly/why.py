"""The anomaly lab's last step, taken apart."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import HEAT
from tuisniff.drawing.layout import Pane, key, row
from tuisniff.labkit.exhibits import picture, signed
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.anomaly import panes
from tuisniff.labs.anomaly.detector import grey
from tuisniff.labs.anomaly.heatmaps import Heatmap, heat, levels, resample
from tuisniff.labs.anomaly.lab import AnomalyLab
from tuisniff.labs.anomaly.node import Node
from tuisniff.labs.anomaly.verdict import Finding


def stages(step: Step[AnomalyLab]) -> Iterator[Stage]:
    lab = step.after
    image = lab.seen()
    finding = lab.finding()
    probe = lab.source.probe_name
    shown = _image("Input", image, lab)
    words = f"This is a probe, which is never learned: {probe}."
    yield Stage(
        "Input", words if probe else f"This is {lab.good.name(lab.source.current)}, a good one.", shown
    )
    node = Node(step) if finding and finding.layer != "texture" else None
    if node:
        yield from node.guessing()
    elif finding:
        yield from _texture(lab, finding, shown)
    if node and node.learned:
        yield node.weighing()
    if finding:
        yield _verdict(lab, finding)


def _texture(lab: AnomalyLab, finding: Finding, shown: Pane) -> Iterator[Stage]:
    image = lab.seen()
    expected = lab.expected(image, finding, lab.shows_suspect)
    words = "The texture layer blends the good pictures to match this one's colours and edges."
    yield Stage("Expectation", words, row(shown, _image("Expected", expected, lab)))
    missed = resample(grey(image), lab.good.shape) - resample(grey(expected), lab.good.shape)
    errors = picture("Map", finding.alarm, heat, key(HEAT, "usual", "fault"), reduce=np.max)
    words = (
        "An error of colour or of edges counts by how far it exceeds what is usual "
        f"at that place. The worst here is {panes.figure(finding.scores.max())} times the usual."
    )
    yield Stage("Errors", words, row(signed("Input less expected", missed), errors))


def _image(title: str, values: np.ndarray, lab: AnomalyLab) -> Pane:
    def paint(canvas: Canvas) -> Text:
        heatmap = Heatmap(canvas, lab.good.shape, lab.good.is_sound)
        heatmap.paint(levels(heatmap.sample(values), lab.good.is_sound, heatmap.sample(grey(lab.seen()))))
        return ""

    return Pane(title, paint)


def _verdict(lab: AnomalyLab, finding: Finding) -> Stage:
    words = (
        f"The map scores {panes.figure(finding.score)}, which is {'above' if finding.suspect else 'below'} "
        f"the threshold of {panes.figure(finding.threshold)}, set by good ones that had not been learned."
    )
    if finding.verdict == "unsure":
        words += f" Yet it cannot tell: {finding.doubt}."
    gauge = partial(
        panes.paint_verdict, finding=finding, unseen=lab.marks.unseen_scores, wide=lab.good.textured
    )
    return Stage("Verdict", words, Pane("Verdict", gauge))
